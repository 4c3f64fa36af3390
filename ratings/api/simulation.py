"""Engine play that is stored: measures and self-play pools."""

import logging
from collections.abc import Sequence

import pandas as pd

from ratings.arguments import at_least, engine_game, listed, one_of
from ratings.defaults import MATCHES, PLAYERS, SEED, WORK
from ratings.errors import UsageError, public
from ratings.simulated import Trial, selfplay_pool
from ratings.store.database import Location, writing
from ratings.store.measures import Measure, measure_frame
from simulate.agents import load_agent
from simulate.estimates import Estimate
from simulate.experiments import Budget, experiment_names
from simulate.population import ladder

log = logging.getLogger(__name__)


@public
def measure(
    games: str | Sequence[str],
    method: str,
    *,
    agent: str | None = None,
    matches: int | None = None,
    work: int | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Measure games by self-play, and store the rows. A game that the measure does not apply to gets a null value.

    Play ends after `matches` matches or `work` simulated moves. Given `matches` alone, it plays them all.
    """
    at_least(1, matches=matches, work=work, jobs=jobs)
    method = one_of("method", method, experiment_names())
    budget = Budget(matches or MATCHES, work or (None if matches else WORK))
    trials = [Trial(engine_game(game), method, agent, budget, seed) for game in listed(games)]
    if trials and all(trial.refusal for trial in trials):
        raise UsageError(f"{method} does not apply to {trials[0].key.game}: {trials[0].refusal}.")
    with writing(db):  # a database that cannot be used should fail now, not after the matches
        pass
    rows = []
    for trial in trials:
        if trial.refusal:
            log.warning("%s does not apply to %s: %s", method, trial.key.game, trial.refusal)
            rows.append(Measure(trial.key, Estimate.undefined(trial.refusal, 0, "matches")))
        else:
            rows.append(trial.run(db, jobs))
    return measure_frame(rows)


@public
def selfplay(
    games: str | Sequence[str],
    *,
    agents: Sequence[str] = (),
    players: int = PLAYERS,
    matches: int = MATCHES,
    seed: int = SEED,
    jobs: int | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Play a population of engines into the pool `selfplay/GAME`. Rows: `pool, players, matches`.

    `agents` are dealt out in turn to the players; by default they are a ladder of search budgets and blunder rates.
    """
    at_least(1, players=players, matches=matches, jobs=jobs)
    rows = []
    for game in [engine_game(game) for game in listed(games)]:
        roster = [load_agent(agent) for agent in listed(agents) or ladder(game, players)]
        pool = selfplay_pool(db, game, roster, players, matches, seed, jobs)
        rows.append((pool.name, min(players, matches * game.seats), matches))
    return pd.DataFrame(rows, columns=["pool", "players", "matches"])
