"""Write the shipped table, `data/shipped_measures.csv`: `python -m ratings.studies.ship`, from a checkout."""

import csv
import logging
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.engine.selfplay_pools import ladder_pool
from ratings.loading import shipped
from ratings.results.pool_measure import SOURCE
from ratings.store.database import Location, reading
from ratings.store.measures import Measure
from ratings.store.pools import all_pools
from ratings.store.recipes import played_by, why_stale
from ratings.studies import plan as study_plan
from ratings.studies.orders import carry_out, now_stored
from ratings.studies.plan import Order
from reports.ranking.columns import SHIPPED
from reports.ranking.method_info import HALF_CHESS
from simulate.atomic_files import atomic_write
from simulate.games import load_game

TABLE = Path(__file__).parents[2] / "data" / shipped.FILE


def ship(
    games: Annotated[list[str] | None, typer.Argument(help="Only these. Default: all that are planned.")] = None,
    method: Annotated[list[str] | None, typer.Option(help="Only these. With games, also unplanned ones.")] = None,
    renew: Annotated[bool, typer.Option("--renew", help="Play them again, even if they seem up to date.")] = False,
    db: Annotated[Path | None, typer.Option(help="Reuse this database's pools and rows. Default: a new one.")] = None,
    jobs: Annotated[int | None, typer.Option(help="Threads. Default: all cores.")] = None,
    table: Annotated[Path, typer.Option(help="The file to write.", show_default=False)] = TABLE,
) -> None:
    """Play the rows that the table lacks, or whose game, agents or budget have changed. The others stay as they are."""
    rows = shipped.from_table(csv.DictReader(table.read_text().splitlines())) if table.exists() else []
    with tempfile.TemporaryDirectory() as folder:
        for order in chosen(games or (), method or ()):
            if renew or not _is_done(order, [row for row in rows if _answers(row, order)]):
                fresh = played(order, db or Path(folder) / "ratings.duckdb", Run(SEED, jobs))
                rows = [row for row in rows if not _answers(row, order)] + fresh
                with atomic_write(table) as file:
                    file.write(shipped.as_table(rows).encode())


def chosen(games: Sequence[str], methods: Sequence[str]) -> Iterator[Order]:
    """The planned orders for these games and methods, and new ones for pairs that the plan lacks."""
    specs, planned = [load_game(game).spec for game in games], study_plan.to_ship()
    for order in planned:
        wanted = tuple(name for name in order.methods if not methods or name in methods)
        if wanted and (not specs or order.game in specs):
            yield order._replace(methods=wanted)
    known = {(order.game, name) for order in planned for name in order.methods}
    yield from (study_plan.usual_order(spec, name) for spec in specs for name in methods if (spec, name) not in known)


def played(order: Order, db: Location, run: Run) -> list[Measure]:
    """The order's rows as they are shipped. One of a pool has the recipe of the pool's matches, and no pool."""
    carry_out(order, now_stored(db), db, run)
    with reading(db) as con:
        pools = all_pools(con)
    rows = []
    for key, estimate in (row for row in now_stored(db).values() if row.key.source == SOURCE and _answers(row, order)):
        pool = ladder_pool(db, run).name if key.method == HALF_CHESS else key.pool
        if recipe := played_by(Measure(key._replace(pool=pool), estimate), pools):
            rows.append(Measure(key._replace(pool=None, source=SHIPPED), estimate.noting(recipe=recipe.json())))
    return rows


def _is_done(order: Order, rows: Sequence[Measure]) -> bool:
    """Whether these rows have each of its methods, by today's rules and agents and with its budget."""
    budgets = {(row.recipe["matches"], row.recipe["work"]) for row in rows if row.key.method != HALF_CHESS}
    whole = {row.key.method for row in rows} == set(order.methods)
    return (
        whole and budgets <= {(order.budget.matches, order.budget.work)} and not any(why_stale(row, {}) for row in rows)
    )


def _answers(row: Measure, order: Order) -> bool:
    of_its_field = not order.field or row.key.setting == order.field.setting
    return of_its_field and row.key.method in order.methods and row.key.game == load_game(order.game).name


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("ratings").setLevel(logging.INFO)
    typer.run(ship)
