"""Carrying out the study's orders. What is stored and up to date is not played again.

A figure that says nothing is played again on a reserve of work if that is likely to help. Otherwise it is stored
without a value, and with the reason.

On an effort below 1, three rules keep rough figures in their place. Each new row is marked with the effort and a
warning. No row or pool of a larger budget is replaced. And a later study on the usual budgets plays marked rows again.
"""

import functools
import logging
import math
import shlex
from collections.abc import Callable, Sequence

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.common.game_names import game_name
from ratings.common.progress import only_from
from ratings.common.run import Run
from ratings.engine.game_measure import GameMeasure
from ratings.engine.selfplay_pools import SELFPLAY_SPREAD, field_job, kept_pool, pool_name, spread_job
from ratings.methods import Method
from ratings.results.pool_measure import PoolMeasure
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.matches import Selection
from ratings.store.measures import Key, Measure, measured, store_rows, stored_measures
from ratings.store.pools import all_pools
from ratings.store.recipes import PlayRecipe, PoolRecipe, why_stale
from ratings.studies.leaving_out import (
    TOO_LONG,
    is_too_long_for_a_rough_figure,
    playouts_are_too_long,
    reserve_would_do,
    says_nothing,
    without_figure,
)
from ratings.studies.plan import FROM_RULES, Order, scaled_training, search_factor, with_reserve
from ratings.verdicts import half_chess
from ratings.verdicts.reference import Reference
from reports.ranking.columns import EFFORT, SELFPLAY
from reports.ranking.method_info import HALF_CHESS
from reports.ranking.plain_names import plain_name
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, load_experiment
from simulate.games import load_game
from simulate.learning.td_loop import TD
from simulate.play.population import usual_agents


class OrderRunner:
    """Plays orders into one database. It goes by the rows and pools that were stored when it was made."""

    def __init__(self, db: Location, run: Run) -> None:
        self._db = db
        self._run = run
        self._is_rough = run.effort < 1
        self.too_long: set[str] = set()
        """The games whose searches were left out, because a small effort cannot pay for one match."""
        with writing(db) as con:  # which also creates a new database
            self._rows = stored_measures(con)
            self._pools = all_pools(con)

    def steps(self, orders: Sequence[Order]) -> list[tuple[str, Callable[[], None]]]:
        """Turn orders into the labelled steps that `in_steps` takes.

        The steps log no warnings, as those are kept in the rows and are shown beside their figures.
        """

        def carry_out_quietly(order: Order) -> None:
            with only_from(logging.ERROR):
                self.carry_out(order)

        return [(label_of(order), functools.partial(carry_out_quietly, order)) for order in orders]

    def carry_out(self, order: Order) -> None:
        """Play and store the rows that an order asks for. A method that does not apply to the game has none."""
        game = load_game(order.game)
        if self._is_rough and is_too_long_for_a_rough_figure(game, order):
            self.too_long.add(game.name)
            return
        with Checkpoints(self._db) as checkpoints:
            self._play(game, order, checkpoints)
            if not self._is_rough:
                self._play(game, self._on_reserve(game, order), checkpoints)

    def is_stored(self, key: Key, recipe: PoolRecipe) -> bool:
        """Tell whether a measure of a pool is stored already, by this very recipe."""
        row = self._rows.get(key)
        return row is not None and row.recipe == recipe.json()

    def _on_reserve(self, game: Game, order: Order) -> Order:
        """Order again, on a larger cap, those methods whose figures were left out and are likely to be saved by it."""
        rows = [row for key, row in self._rows.items() if (key.game, key.source) == (game.name, SELFPLAY)]
        savable = {row.key.method for row in rows if reserve_would_do(row, order)}
        methods = tuple(method for method in order.methods if method in savable)
        return order._replace(methods=methods, budget=with_reserve(order.budget))

    def _play(self, game: Game, order: Order, checkpoints: Checkpoints) -> None:
        for method in order.methods:
            if method == HALF_CHESS:
                self._simulate_benchmark(order.sources)
            elif method == SELFPLAY_SPREAD or method in Method.names():
                self._measure_pool(game, method, order)
            else:
                self._measure_game(game, method, order, checkpoints)

    def _measure_game(self, game: Game, method: str, order: Order, checkpoints: Checkpoints) -> None:
        agent = order.agent
        if self._is_rough and agent is None and load_experiment(method).agent(game) == TD.agent:
            # This agent trains for the occasion, and leaves the kept weights alone.
            agent = f"{TD.agent}:matches={scaled_training(TD.plan.matches, self._run.effort)}"
        job = GameMeasure(game, method, agent, order.budget, self._run.seed)
        job.shorten_search(search_factor(self._run.effort))
        if job.refusal or self._keeps(self._rows.get(job.key), job, order.budget):
            return
        if not self._is_rough and method not in FROM_RULES and playouts_are_too_long(game, job.agent, order.budget):
            self._leave_out(job.key, job.recipe, job.command)
        else:
            self._review(job.run(self._db, self._run, checkpoints, warn=False), order)

    def _keeps(self, row: Measure | None, job: GameMeasure, budget: Budget) -> bool:
        """Tell whether a stored row makes it needless, or harmful, to play a measure on this budget."""
        if row is None:
            return False
        if not self._is_rough:
            return job.answered_by(row) and EFFORT not in row.estimate.details
        is_better = _exceeds(PlayRecipe.read(row.recipe), budget) and not why_stale(row, self._pools)
        return is_better or job.answered_by(row)

    def _measure_pool(self, game: Game, method: str, order: Order) -> None:
        if game.sides < 2 or self._would_replace_larger_pool(game, order):
            return
        if order.field:
            jobs = [field_job(self._db, game, order.field, Method(method), order.budget, self._run)]
        elif self._pool_is_too_long(game, order.budget):
            key = Key(game.name, None, method, "", SELFPLAY)
            recipe = PlayRecipe.of(game, usual_agents(game), self._run.seed, order.budget)
            self._leave_out(key, recipe, shlex.join(["ratings", "measure", game.spec, "--method", SELFPLAY_SPREAD]))
            return
        else:
            pool = kept_pool(self._db, game, order.budget, self._run)
            if method == SELFPLAY_SPREAD:
                jobs = [spread_job(game, pool, self._run.seed, skill) for skill in order.skills]
            else:
                jobs = [PoolMeasure(pool, Method(method), Selection(), self._run.seed, skill) for skill in order.skills]
        for job in jobs:
            if not self.is_stored(job.key, job.recipe):
                self._review([job.run(self._db, self._run)], order)

    def _pool_is_too_long(self, game: Game, budget: Budget) -> bool:
        """Tell whether a game has no pool yet, and its usual engines cannot play one within the budget."""
        if self._is_rough or pool_name(game) in self._pools:
            return False
        return playouts_are_too_long(game, usual_agents(game)[0], budget)

    def _would_replace_larger_pool(self, game: Game, order: Order) -> bool:
        """Tell whether a small effort's order is for a pool that is stored on a larger budget, by today's rules."""
        pool = self._pools.get(pool_name(game, order.field))
        if not self._is_rough or pool is None or "recipe" not in pool.details:
            return False
        recipe = PlayRecipe.read(pool.details["recipe"])
        return recipe.game_version == game.version and _exceeds(recipe, order.budget)

    def _simulate_benchmark(self, sources: Sequence[str]) -> None:
        """Store the spread of 50%-chess on the scale of each of these published sources, and renew any other's row."""
        reference = Reference(self._db, None, self._run)
        recipe = reference.recipe(PoolRecipe(seed=self._run.seed))
        for source in MEASURED_AS:
            key = half_chess.key_of(source)
            if (source in sources or key in self._rows) and not self.is_stored(key, recipe):
                store_rows(self._db, [half_chess.half_chess(source, reference, self._run)])

    def _review(self, rows: Sequence[Measure], order: Order) -> None:
        """Mark the rows that were just stored as rough on a small effort, and else blank any that say nothing."""
        if self._is_rough:
            store_rows(self._db, [marked_as_rough(row, self._run.effort) for row in rows])
        elif uninformative := [without_figure(row) for row in rows if says_nothing(row, order)]:
            store_rows(self._db, uninformative)
            self._rows |= {row.key: row for row in uninformative}

    def _leave_out(self, key: Key, recipe: PlayRecipe, command: str) -> None:
        """Store a row without a figure for a measure that is too costly to play. A figure that is stored stays."""
        stored = self._rows.get(key)
        if stored is None or stored.estimate.value is None:
            store_rows(self._db, [measured(key, Estimate.undefined(TOO_LONG, 0, "matches"), recipe.json(), command)])


def marked_as_rough(row: Measure, effort: float) -> Measure:
    """Note in a row that its engines played on a small effort, both as a figure and as a warning."""
    warning = f"the engines played on a small effort ({effort:g}), so the figure is rough"
    return row._replace(estimate=row.estimate.noting(**{EFFORT: effort}, warnings=[*row.warnings, warning]))


def _exceeds(played: PlayRecipe, budget: Budget) -> bool:
    """Tell whether some matches had a higher limit than the budget's, on their number or on their work."""
    has_more_work = played.work is not None and played.work > (budget.work or math.inf)
    return played.matches > budget.matches or has_more_work


def label_of(order: Order) -> str:
    """Say what an order plays, for the display of progress."""
    if order.methods == (HALF_CHESS,):
        return "Playing 50%-chess"
    return f"Playing {game_name(order.game)}: {', '.join(map(plain_name, order.methods))}"
