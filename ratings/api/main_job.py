"""The study: published tables, self-play, the coin-flip benchmark, the comparison and the report."""

import logging
import os
from pathlib import Path

import pandas as pd

from ratings.arguments import at_least
from ratings.comparing import current_measures, overview
from ratings.defaults import MATCHES, SEED, WORK
from ratings.errors import public
from ratings.judging import CHESS_SHARE, MEASURED_AS, Judge
from ratings.methods import Method, Run
from ratings.progress import task
from ratings.published import citations, load_published
from ratings.simulated import SOURCE, Trial, chess_pool
from ratings.store.database import Location, reading
from ratings.store.logs import Selection
from ratings.store.measures import Key, Measure, stored_measures
from ratings.store.pools import Pool, all_pools
from ratings.surveys import Survey
from reports.page import write_page
from simulate.experiments import Budget
from simulate.games import game_names, load_game

log = logging.getLogger(__name__)

GAMES = (
    *("tic-tac-toe", "tic-tac-die", "tic-tac-toe-misere", "connect-four", "chess", "reversi", "kalah", "checkers"),
    *("gomoku", "backgammon", "ur", "pasa", "kuhn-poker"),
)
METHODS = ("order", "random-vs-search")
QUICK, FULL = Budget(matches=1000, work=400_000_000), Budget(MATCHES, WORK)


@public
def study(
    *,
    full: bool = False,
    out: str | os.PathLike[str] = "study",
    seed: int = SEED,
    jobs: int | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Measure 13 games by self-play, and all the pools; write `index.html` in `out`; return the comparison.

    `full` takes all the engine's games, with larger budgets. Stored measures that are up to date are reused.
    """
    at_least(1, jobs=jobs)
    load_published(db)
    with reading(db) as con:
        stored = stored_measures(con)
    _simulate(game_names() if full else list(GAMES), FULL if full else QUICK, stored, seed, jobs, db)
    run = Run(seed, jobs)
    _benchmark(chess_pool(db, seed, jobs), stored, run, db)
    with reading(db) as con:
        pools = [pool for pool in all_pools(con).values() if pool.source != SOURCE]
    for pool in pools:
        for method in ("latent", "elo-fit") if pool.kind == "matches" else ("rating-sd",):
            _survey(Survey(pool, Method(method), Selection(), run), stored, db)
    measures = current_measures(db)
    comparison = overview(measures)
    for note in comparison.notes:
        log.info("%s", note)
    log.info("The report is %s", write_page(Path(out), measures, comparison, citations()))
    return comparison.ordering()


def _simulate(
    games: list[str], budget: Budget, stored: dict[Key, Measure], seed: int, jobs: int | None, db: Location
) -> None:
    trials = [Trial(load_game(game), method, None, budget, seed) for game in games for method in METHODS]
    trials = [trial for trial in trials if not trial.refusal]
    due = [trial for trial in trials if not trial.answered_by(stored.get(trial.key))]
    log.info(
        "%s simulated measures to make, %s reused. A game's first use compiles it.", len(due), len(trials) - len(due)
    )
    for number, trial in enumerate(due, 1):
        trial.run(db, jobs, f"[{number}/{len(due)}] ")


def _benchmark(chess: Pool, stored: dict[Key, Measure], run: Run, db: Location) -> None:
    """Engine chess at full, half and no skill, and the published games against it."""
    rows = [
        _survey(Survey(chess, Method("elo-fit"), Selection(), run, skill), stored, db) for skill in (None, 0.5, 0.0)
    ]
    spreads = ("none" if row.estimate.value is None else f"{row.estimate.value:.0f}" for row in rows)
    log.info("elo-fit of %s: %s at 100%% skill, %s at 50%%, %s at 0%%", chess.name, *spreads)
    judge = Judge(db, None, run)
    for source in MEASURED_AS:
        known = stored.get(Key("chess", None, CHESS_SHARE, "", source))
        if not known or known.recipe != judge.recipe():
            with task(f"x%-chess for {source}"):
                judge.published(source)


def _survey(survey: Survey, stored: dict[Key, Measure], db: Location) -> Measure:
    known = stored.get(survey.key)
    return known if known and known.recipe == survey.recipe else survey.measure(db)
