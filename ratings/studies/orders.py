"""Carrying out the study's orders. What is stored and up to date is not played again."""

import functools
import logging
from collections.abc import Callable, Iterator, Sequence

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.common.game_names import game_name
from ratings.common.progress import only_from
from ratings.common.run import Run
from ratings.engine.game_measure import GameMeasure
from ratings.engine.selfplay_pools import SELFPLAY_SPREAD, field_job, kept_pool, spread_job
from ratings.methods import Method
from ratings.results.pool_measure import PoolMeasure
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.matches import Selection
from ratings.store.measures import Key, Measure, store_rows, stored_measures
from ratings.store.recipes import PoolRecipe
from ratings.studies.plan import Order
from ratings.verdicts import half_chess
from ratings.verdicts.reference import Reference
from reports.ranking.method_info import HALF_CHESS
from reports.ranking.plain_names import plain_name
from simulate.games import load_game

Stored = dict[Key, Measure]


def as_steps(orders: Sequence[Order], db: Location, run: Run) -> list[tuple[str, Callable[[], None]]]:
    """For `in_steps`. They give no warnings: those are in the rows, to be shown beside their figures."""
    stored = now_stored(db)

    def quietly(order: Order) -> None:
        with only_from(logging.ERROR):
            carry_out(order, stored, db, run)

    return [(_label(order), functools.partial(quietly, order)) for order in orders]


def _label(order: Order) -> str:
    if order.methods == (HALF_CHESS,):
        return "Playing 50%-chess"
    return f"Playing {game_name(order.game)}: {', '.join(map(plain_name, order.methods))}"


def carry_out(order: Order, stored: Stored, db: Location, run: Run) -> None:
    """Store the order's rows. A method that does not apply to the game has none."""
    game = load_game(order.game)
    with Checkpoints(db) as journal:
        for method in order.methods:
            if method == HALF_CHESS:
                _benchmark(stored, db, run)
            elif method == SELFPLAY_SPREAD or method in Method.names():
                for pool_job in _of_pool(order, method, db, run):
                    renewed(pool_job, stored, db, run)
            else:
                job = GameMeasure(game, method, order.agent, order.budget, run.seed)
                if not job.refusal and not job.answered_by(stored.get(job.key)):
                    job.run(db, run, journal)


def now_stored(db: Location) -> Stored:
    """All the rows, from a database that may be new."""
    with writing(db) as con:
        return stored_measures(con)


def renewed(job: PoolMeasure, stored: Stored, db: Location, run: Run) -> None:
    """Run the job, unless its row is stored."""
    if job.key not in stored or stored[job.key].recipe != job.recipe.json():
        job.run(db, run)


def _of_pool(order: Order, method: str, db: Location, run: Run) -> Iterator[PoolMeasure]:
    game = load_game(order.game)
    if order.field:
        yield field_job(db, game, order.field, Method(method), order.budget, run)
    elif game.sides > 1:
        pool = kept_pool(db, game, order.budget, run)
        for skill in order.skills:
            if method == SELFPLAY_SPREAD:
                yield spread_job(game, pool, run.seed, skill)
            else:
                yield PoolMeasure(pool, Method(method), Selection(), run.seed, skill)


def _benchmark(stored: Stored, db: Location, run: Run) -> None:
    reference = Reference(db, None, run)
    for source in MEASURED_AS:
        known = stored.get(half_chess.key_of(source))
        if not known or known.recipe != reference.recipe(PoolRecipe(seed=run.seed)).json():
            store_rows(db, [half_chess.half_chess(source, reference, run)])
