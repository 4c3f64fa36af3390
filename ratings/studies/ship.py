"""Writing the shipped table, `data/shipped_measures.csv`. Run `python -m ratings.studies.ship` in a checkout."""

import csv
import dataclasses
import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ratings.benchmark.known_chess import write_known_chess
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.engine.chess_ladder import ladder_pool, ship_ladder
from ratings.loading import shipped
from ratings.store.database import Location, in_memory, reading
from ratings.store.measures import Measure, stored_measures
from ratings.store.pools import all_pools
from ratings.store.recipes import played_by, why_stale
from ratings.studies import plan
from ratings.studies.orders import OrderRunner
from ratings.studies.plan import Order
from ratings.verdicts.reference import Reference
from reports.ranking.columns import SELFPLAY, SHIPPED
from reports.ranking.method_info import HALF_CHESS
from simulate.atomic_files import atomic_write
from simulate.forecast.reference import CHECKOUT, playable, reference_games
from simulate.games import load_game
from simulate.specs import game_file

TABLE = Path(__file__).parents[2] / "data" / shipped.FILE


def ship(
    games: Annotated[list[str] | None, typer.Argument(help="Only these games. Default: all planned.")] = None,
    method: Annotated[list[str] | None, typer.Option(help="Only these methods, planned or not.")] = None,
    renew: Annotated[bool, typer.Option("--renew", help="Play them again, even if they seem up to date.")] = False,
    db: Annotated[Path | None, typer.Option(help="Reuse this database's pools and rows. Default: a new one.")] = None,
    jobs: Annotated[int | None, typer.Option(help="Threads. Default: all cores.")] = None,
    table: Annotated[Path, typer.Option(help="The file to write.", show_default=False)] = TABLE,
) -> None:
    """Play the rows that the table lacks, or whose game, agents or budget have changed. The others stay as they are."""
    rows = []
    if table.exists():
        rows = shipped.from_table(csv.DictReader(table.read_text(encoding="utf-8").splitlines()))
    with tempfile.TemporaryDirectory() as folder:
        for order in chosen(games or (), method or ()):
            if renew or not _is_done(order, [row for row in rows if _answers(row, order)]):
                if HALF_CHESS in order.methods:
                    ship_ladder(table.parent, Run(SEED, jobs))
                    with in_memory() as scratch:
                        engines = Reference(scratch, None, Run(SEED, jobs)).fitted_engines()
                    write_known_chess(engines, table.parent, jobs)
                other_rows = [row for row in rows if not _answers(row, order)]
                rows = other_rows + played(order, db or Path(folder) / "ratings.duckdb", Run(SEED, jobs))
                with atomic_write(table) as file:  # after each order, so that a stopped run loses little
                    file.write(shipped.as_table(rows).encode())


def chosen(games: Sequence[str], methods: Sequence[str]) -> Iterator[Order]:
    """Yield the planned orders for these games and methods, and then new orders for the pairs that the plan lacks.

    No games stands for all the planned games, and no methods for all the planned methods.
    """
    specs = [load_game(game).spec for game in games]
    planned = plan.to_ship()
    for order in planned:
        wanted_methods = tuple(method for method in order.methods if not methods or method in methods)
        if wanted_methods and (not specs or order.game in specs):
            yield order._replace(methods=wanted_methods)

    planned_pairs = {(order.game, method) for order in planned for method in order.methods}
    for spec in specs:
        for method in methods:
            if (spec, method) not in planned_pairs:
                yield plan.usual_order(spec, method)


def played(order: Order, db: Location, run: Run) -> list[Measure]:
    """Carry out an order, and return its rows as they are shipped.

    The pools are not shipped. So the row of a pool loses the pool's name, and takes the recipe of its matches.
    """
    OrderRunner(db, run).carry_out(order)
    with reading(db) as con:
        pools = all_pools(con)
        stored = stored_measures(con).values()
    rows = []
    for row in stored:
        if row.key.source != SELFPLAY or not _answers(row, order):
            continue
        pool = ladder_pool(db, run).name if row.key.method == HALF_CHESS else row.key.pool
        recipe = played_by(Measure(row.key._replace(pool=pool), row.estimate), pools)
        if recipe:
            estimate = row.estimate.noting(recipe=recipe.json())
            name = shipped_name(order.game)
            if name != row.key.game:  # a reference game's file, which must not pass for one of the user's own
                estimate = estimate.noting(
                    recipe=dataclasses.replace(recipe, external_game=None).json(),
                    command=estimate.details["command"].replace(f"{CHECKOUT}{os.sep}", ""),
                )
            rows.append(Measure(row.key._replace(game=name, pool=None, source=SHIPPED), estimate))
    return rows


def shipped_name(spec: str) -> str:
    """Return the name of a game's rows in the table. A reference game's file has the name of its published figure."""
    names = {playable(game.spec): game.shipped_as for game in reference_games()}
    return names.get(spec) or load_game(spec).name


def _is_done(order: Order, rows: Sequence[Measure]) -> bool:
    """Tell whether these rows have each method of an order, by today's rules and agents and on the order's budget."""
    if {row.key.method for row in rows} != set(order.methods):
        return False
    for row in rows:
        if game_file(order.game) and row.recipe["game_version"] != load_game(order.game).version:
            return False
        caps = (order.budget.work, plan.with_reserve(order.budget).work)
        has_the_budget = row.recipe["matches"] == order.budget.matches and row.recipe["work"] in caps
        if why_stale(row, {}) or (row.key.method != HALF_CHESS and not has_the_budget):
            return False
    return True


def _answers(row: Measure, order: Order) -> bool:
    """Tell whether a row is one that the order asks for."""
    if order.field and row.key.setting != order.field.setting:
        return False
    if row.key.method not in order.methods:
        return False
    return row.key.game == (shipped_name(order.game) if row.key.source == SHIPPED else load_game(order.game).name)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("ratings").setLevel(logging.INFO)
    typer.run(ship)
