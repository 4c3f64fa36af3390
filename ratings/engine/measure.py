"""The commands whose engine play is stored: `measure` and `selfplay`."""

from collections.abc import Sequence

import pandas as pd

from ratings.common.arguments import GameSpec, as_list, engine_games, one_of
from ratings.common.by_name import shared_out
from ratings.common.public import public
from ratings.common.ranges import check_ranges
from ratings.common.run import Run
from ratings.defaults import MATCHES, POOL_WORK, SEED
from ratings.engine.game_measure import OPEN_ENDED, GameMeasure, budget_for
from ratings.engine.selfplay_pools import SELFPLAY_SPREAD, UCT, selfplay_pool, selfplay_spread, uct_spread
from ratings.errors import UsageError
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.measures import Measure, measure_frame
from simulate import specs
from simulate.agents import load_agent
from simulate.core.game import Game
from simulate.experiments import Budget, experiment_names
from simulate.play.population import usual_agents


@public(ranges=OPEN_ENDED)
def measure(
    games: GameSpec | Sequence[GameSpec],
    method: str | Sequence[str],
    *,
    agent: str | None = None,
    beginner: str | None = None,
    opponent: str | None = None,
    matches: int | None = None,
    work: int | None = None,
    precision: float | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Measure games by self-play, by one method or several, and store the rows.

    Play ends at whichever of `matches`, `work` and `precision` is reached first. Given `matches` or `precision`, only
    the limits that are given hold. Otherwise each method has its usual budget.

    Args:
        games: One game or several. Each is a name from `games()`, with any options as in `"pig:target=50"`, or the
            path of a game file.
        method: One measure or several, such as `"forecast"`. `ratings measure --help` lists them.
        agent: The agent that plays, in place of the method's own. `selfplay-spread` takes only `"uct"`.
        beginner: For `borm` and `dreef`, the agent that stands for a beginner. By default it is `"random"`.
        opponent: For `borm` and `dreef`, the agent in the other seats. By default it is `agent`.
        matches: The most matches to play of each pairing.
        work: The most moves to simulate, those of the agents' searches included.
        precision: Stop once the 95% interval is within ± this.
        seed: The seed of the matches. The same seed gives the same rows.
        jobs: The number of threads, by default one for each core. Results do not depend on it.
        scheduler: The address of a Dask cluster to play on, such as `"tcp://host:8786"`.
        db: The database. By default it is `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        Measure rows, with the columns `game, pool, method, setting, source, value, low, high, n, details`. Where a
        method does not apply to a game, the value is null and `details["reason"]` says why.

    Example:
        ratings.measure(["ur", "backgammon"], "borm", precision=0.03)
    """
    known = [*experiment_names(), SELFPLAY_SPREAD]
    methods = list(dict.fromkeys(one_of("method", name, known) for name in as_list(method)))
    experiments = [name for name in methods if name != SELFPLAY_SPREAD]
    if SELFPLAY_SPREAD in methods:
        check_ranges({"matches": matches})  # the matches of a pool are all drawn up beforehand
        has_other_agent = agent and load_agent(agent).name != UCT
        has_unused_option = not experiments and (beginner or opponent or precision)
        if has_other_agent or has_unused_option:
            raise UsageError(
                f"{SELFPLAY_SPREAD} takes only --matches, --work and --agent {UCT}. "
                "For other agents, run 'ratings selfplay' first."
            )
    run = Run(seed, jobs, scheduler=scheduler)
    loaded_games = engine_games(games)

    planned = {}
    for name, options in _options_by_method(experiments, beginner=beginner, opponent=opponent).items():
        budget = budget_for(name, matches, work, precision)
        planned[name] = [GameMeasure(game, name, agent, budget, seed, **options) for game in loaded_games]
    _check_that_any_applies([job for method_jobs in planned.values() for job in method_jobs])
    with writing(db):  # a database that cannot be used should fail now, not after the matches
        pass

    rows = []
    for name in methods:
        if name == SELFPLAY_SPREAD:
            rows += [_spread_row(game, agent, matches, work, db, run) for game in loaded_games]
        else:
            for job in planned[name]:
                rows += _experiment_rows(job, db, run)
    return measure_frame(rows)


def _options_by_method(experiments: list[str], **options: str | None) -> dict[str, dict[str, str | None]]:
    """Give each experiment those of `options` that are meant for it."""
    accepted = {name: specs.defaults(specs.builder("simulate.experiments", "method", name)) for name in experiments}
    return shared_out(options, accepted)


def _check_that_any_applies(planned: list[GameMeasure]) -> None:
    """Raise a `UsageError` if measures are planned and none of them applies to its game."""
    if planned and all(job.refusal for job in planned):
        first = planned[0]
        raise UsageError(f"{first.key.method} does not apply to {first.key.game}: {first.refusal}.")


def _experiment_rows(job: GameMeasure, db: Location, run: Run) -> list[Measure]:
    """Play and store one measure, or give the row that says why it does not apply."""
    if job.refusal:
        return [job.skip()]
    with Checkpoints(db) as checkpoints:
        return job.run(db, run, checkpoints)


def _spread_row(
    game: Game, agent: str | None, matches: int | None, work: int | None, db: Location, run: Run
) -> Measure:
    """Measure and store a game's `selfplay-spread`. `agent` is None or `uct`."""
    budget = _pool_budget(matches, work)
    if agent:
        return uct_spread(db, game, budget, run)
    return selfplay_spread(db, game, budget, run, replay=bool(matches or work))


@public
def selfplay(
    games: GameSpec | Sequence[GameSpec],
    *,
    agents: Sequence[str] = (),
    players: int | None = None,
    matches: int | None = None,
    work: int | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Let a population of engines play each game, and store its matches as the pool `selfplay/GAME`.

    A pool of that name that was played with other settings is replaced, and its measures are deleted.

    Args:
        games: One game or several. Each is a name from `games()`, with any options as in `"pig:target=50"`, or the
            path of a game file.
        agents: The agents, which are dealt out in turn to the players. By default they are the ladder of strengths
            that `selfplay-spread` uses.
        players: The size of the population. By default it is as many players as get 33 matches each.
        matches: The matches in the pool. By default there are 2,000, as far as `work` allows.
        work: The most moves to simulate. By default it is ten billion, or no cap if `matches` is given.
        seed: The seed of the schedule and the matches. The same seed gives the same pool.
        jobs: The number of threads, by default one for each core. Results do not depend on it.
        scheduler: The address of a Dask cluster to play on, such as `"tcp://host:8786"`.
        db: The database. By default it is `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each game, with the columns `pool, players, matches`.

    Example:
        ratings.selfplay("connect-four", agents=["random", "alphabeta"], matches=400)
    """
    run = Run(seed, jobs, scheduler=scheduler)
    rows = []
    for game in engine_games(games):
        roster = [load_agent(agent) for agent in as_list(agents)] or usual_agents(game, players)
        pool = selfplay_pool(db, game, roster, players, _pool_budget(matches, work), run)
        rows.append((pool.name, pool.details["players"], pool.details["matches"]))
    return pd.DataFrame(rows, columns=["pool", "players", "matches"])


def _pool_budget(matches: int | None, work: int | None) -> Budget:
    """Return the budget of a self-play pool. The usual cap on work applies only if `matches` is not given."""
    if matches:
        return Budget(matches, work)
    return Budget(MATCHES, work or POOL_WORK)
