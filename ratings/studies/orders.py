"""Carrying out the study's orders. What is stored and up to date is not played again.

On an effort below 1, three rules keep rough figures in their place. Each new row is marked with the effort and a
warning. No row or pool of a larger budget is replaced. And a later study on the usual budgets plays marked rows again.
"""

import functools
import logging
import math
from collections.abc import Callable, Sequence

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.common.game_names import game_name
from ratings.common.progress import only_from
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.engine.game_measure import GameMeasure
from ratings.engine.selfplay_pools import SELFPLAY_SPREAD, field_job, kept_pool, pool_name, spread_job
from ratings.methods import Method
from ratings.results.pool_measure import PoolMeasure
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.matches import Selection
from ratings.store.measures import Key, Measure, store_rows, stored_measures
from ratings.store.pools import all_pools
from ratings.store.recipes import PlayRecipe, PoolRecipe, why_stale
from ratings.studies.plan import FROM_RULES, Order, scaled_training, search_factor
from ratings.verdicts import half_chess
from ratings.verdicts.reference import Reference
from reports.ranking.columns import EFFORT
from reports.ranking.method_info import HALF_CHESS
from reports.ranking.plain_names import plain_name
from simulate.agents import load_agent
from simulate.core.game import Game
from simulate.experiments import Budget, load_experiment
from simulate.games import load_game
from simulate.learning.td_loop import TD
from simulate.play.series import PlayConditions

# A cap on work is checked only between matches. So on a small effort, a game is left out if one match would cost more
# than both this many times the cap, and this many simulated moves.
MOST_OVERRUN = 100
ALWAYS_AFFORDABLE = 1_500_000
SAMPLED_MATCHES = 8  # the random matches from which that cost is estimated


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
        if self._is_rough and _is_too_long(game, order):
            self.too_long.add(game.name)
            return
        with Checkpoints(self._db) as checkpoints:
            for method in order.methods:
                if method == HALF_CHESS:
                    self._simulate_benchmark()
                elif method == SELFPLAY_SPREAD or method in Method.names():
                    self._measure_pool(game, method, order)
                else:
                    self._measure_game(game, method, order, checkpoints)

    def is_stored(self, key: Key, recipe: PoolRecipe) -> bool:
        """Tell whether a measure of a pool is stored already, by this very recipe."""
        row = self._rows.get(key)
        return row is not None and row.recipe == recipe.json()

    def _measure_game(self, game: Game, method: str, order: Order, checkpoints: Checkpoints) -> None:
        agent = order.agent
        if self._is_rough and agent is None and load_experiment(method).agent(game) == TD.agent:
            # This agent trains for the occasion, and leaves the kept weights alone.
            agent = f"{TD.agent}:matches={scaled_training(TD.plan.matches, self._run.effort)}"
        job = GameMeasure(game, method, agent, order.budget, self._run.seed)
        job.shorten_search(search_factor(self._run.effort))
        if not job.refusal and not self._keeps(self._rows.get(job.key), job, order.budget):
            self._mark_if_rough(job.run(self._db, self._run, checkpoints, warn=False))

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
        else:
            pool = kept_pool(self._db, game, order.budget, self._run)
            if method == SELFPLAY_SPREAD:
                jobs = [spread_job(game, pool, self._run.seed, skill) for skill in order.skills]
            else:
                jobs = [PoolMeasure(pool, Method(method), Selection(), self._run.seed, skill) for skill in order.skills]
        for job in jobs:
            if not self.is_stored(job.key, job.recipe):
                self._mark_if_rough([job.run(self._db, self._run)])

    def _would_replace_larger_pool(self, game: Game, order: Order) -> bool:
        """Tell whether a small effort's order is for a pool that is stored on a larger budget, by today's rules."""
        pool = self._pools.get(pool_name(game, order.field))
        if not self._is_rough or pool is None or "recipe" not in pool.details:
            return False
        recipe = PlayRecipe.read(pool.details["recipe"])
        return recipe.game_version == game.version and _exceeds(recipe, order.budget)

    def _simulate_benchmark(self) -> None:
        """Store the spread of 50%-chess on the scale of each published source."""
        reference = Reference(self._db, None, self._run)
        recipe = reference.recipe(PoolRecipe(seed=self._run.seed))
        for source in MEASURED_AS:
            if not self.is_stored(half_chess.key_of(source), recipe):
                store_rows(self._db, [half_chess.half_chess(source, reference, self._run)])

    def _mark_if_rough(self, rows: Sequence[Measure]) -> None:
        if self._is_rough:
            store_rows(self._db, [marked_as_rough(row, self._run.effort) for row in rows])


def marked_as_rough(row: Measure, effort: float) -> Measure:
    """Note in a row that its engines played on a small effort, both as a figure and as a warning."""
    warning = f"the engines played on a small effort ({effort:g}), so the figure is rough"
    return row._replace(estimate=row.estimate.noting(**{EFFORT: effort}, warnings=[*row.warnings, warning]))


def _is_too_long(game: Game, order: Order) -> bool:
    """Tell whether one match between searches would cost far more than the order's cap on work."""
    if order.budget.work is None or order.methods[0] in (*FROM_RULES, HALF_CHESS):
        return False
    return _cost_of_searching(game.spec) > max(MOST_OVERRUN * order.budget.work, ALWAYS_AFFORDABLE)


@functools.cache
def _cost_of_searching(spec: str) -> float:
    """Estimate the simulated moves in one match, if every legal move at every turn gets one random playout."""
    game = load_game(spec)
    branching = load_experiment("branching")
    agent = load_agent(branching.agent(game))
    if branching.refuses(game, agent):
        return 0.0
    legal_moves = branching.measure(game, agent, Budget(SAMPLED_MATCHES), PlayConditions(SEED, jobs=1))[""]
    length: float = legal_moves.details["work"] / SAMPLED_MATCHES
    return length * (legal_moves.value or 0) * length


def _exceeds(played: PlayRecipe, budget: Budget) -> bool:
    """Tell whether some matches had a higher limit than the budget's, on their number or on their work."""
    has_more_work = played.work is not None and played.work > (budget.work or math.inf)
    return played.matches > budget.matches or has_more_work


def label_of(order: Order) -> str:
    """Say what an order plays, for the display of progress."""
    if order.methods == (HALF_CHESS,):
        return "Playing 50%-chess"
    return f"Playing {game_name(order.game)}: {', '.join(map(plain_name, order.methods))}"
