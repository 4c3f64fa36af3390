"""Engine play that is stored: measures and self-play pools."""

import logging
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
from simulate.estimates import Estimate
from simulate.experiments import Budget, experiment_names
from simulate.play.population import usual_agents

log = logging.getLogger(__name__)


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
    """Measure games by self-play, by one method or several, and store the rows. Where one does not apply, it is null.

    Play ends after `matches` matches of each pairing, after `work` simulated moves, or once the interval is within
    ± `precision`. Given `matches` or `precision`, only the limits that are given hold. `beginner` and `opponent` are
    for `borm` and `dreef`. The only `agent` that `selfplay-spread` takes is `uct`.
    """
    methods = [one_of("method", name, [*experiment_names(), SELFPLAY_SPREAD]) for name in as_list(method)]
    if SELFPLAY_SPREAD in methods:  # the matches of a pool are all drawn up beforehand
        check_ranges({"matches": matches})
    run, chosen = Run(seed, jobs, scheduler=scheduler), engine_games(games)
    others = [name for name in dict.fromkeys(methods) if name != SELFPLAY_SPREAD]
    if SELFPLAY_SPREAD in methods and (
        (agent and load_agent(agent).name != UCT) or (not others and (beginner or opponent or precision))
    ):
        raise UsageError(
            f"{SELFPLAY_SPREAD} takes only --matches, --work and --agent {UCT}. "
            "For other agents, run 'ratings selfplay' first."
        )
    takes = {name: specs.defaults(specs.builder("simulate.experiments", "method", name)) for name in others}
    planned = {
        name: [
            GameMeasure(game, name, agent, budget_for(name, matches, work, precision), seed, **own) for game in chosen
        ]
        for name, own in shared_out({"beginner": beginner, "opponent": opponent}, takes).items()
    }
    if (every := [job for group in planned.values() for job in group]) and all(job.refusal for job in every):
        raise UsageError(f"{every[0].key.method} does not apply to {every[0].key.game}: {every[0].refusal}.")
    with writing(db):  # a database that cannot be used should fail now, not after the matches
        pass
    rows, budget, exactly = [], _pool_budget(matches, work), bool(matches or work)
    for name in dict.fromkeys(methods):
        for game in chosen if name == SELFPLAY_SPREAD else ():
            rows.append(uct_spread(db, game, budget, run) if agent else selfplay_spread(db, game, budget, run, exactly))
        for job in planned.get(name, ()):
            if job.refusal:
                log.warning("%s does not apply to %s: %s", name, job.key.game, job.refusal)
                rows.append(Measure(job.key, Estimate.undefined(job.refusal, 0, "matches")))
            else:
                with Checkpoints(db) as journal:
                    rows += job.run(db, run, journal)
    return measure_frame(rows)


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
    """Play a population of engines into the pool `selfplay/GAME`. Rows: `pool, players, matches`.

    `agents` are dealt out in turn to the players; by default they are the ladder of `selfplay-spread`. `matches` and
    `work` are as in `measure`.
    """
    run, rows = Run(seed, jobs, scheduler=scheduler), []
    for game in engine_games(games):
        roster = [load_agent(agent) for agent in as_list(agents)] or usual_agents(game, players)
        pool = selfplay_pool(db, game, roster, players, _pool_budget(matches, work), run)
        rows.append((pool.name, pool.details["players"], pool.details["matches"]))
    return pd.DataFrame(rows, columns=["pool", "players", "matches"])


def _pool_budget(matches: int | None, work: int | None) -> Budget:
    return Budget(matches or MATCHES, work or (None if matches else POOL_WORK))
