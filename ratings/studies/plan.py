"""What the study plays: which measures of which games, and on what budgets."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.defaults import MATCHES, POOL_WORK, WORK
from ratings.engine.game_measure import budget_for
from ratings.engine.selfplay_pools import SELFPLAY_SPREAD, Field
from ratings.loading.published import published_measures
from ratings.verdicts.from_rules import SCALE
from reports.ranking.method_info import HALF_CHESS
from simulate.core.game import Game
from simulate.errors import SpecError
from simulate.experiments import NO_LIMIT, Budget, experiment_names
from simulate.forecast.reference import playable, reference_games
from simulate.games import game_names, game_options, load_game
from simulate.learning.td_features import has_features


class Order(NamedTuple):
    """One step of a study: some measures of one game, which may share their matches and so are made together."""

    game: str
    methods: tuple[str, ...]
    budget: Budget
    agent: str | None = None
    """The agent that plays, in place of the method's own."""
    skills: tuple[float | None, ...] = (None,)
    """For a measure of the game's pool: the shares of its results that are kept, where None is the pool as it is."""
    field: Field | None = None
    """For a measure of a pool: the engines that play, in place of the usual ones."""
    precision: float | None = None
    """The half-width against which the figure's interval is judged, if the budget has no precision to play for."""
    sources: tuple[str, ...] = ()
    """For 50%-chess: the published sources on whose scales it is measured."""


ON_THE_SPOT = ("connect-four", "kuhn-poker")  # one without chance and one with, both quick to compile and to measure
FROM_RULES = ("forecast", "choice-share")
SHARING_MATCHES = (
    ("order", "weak-link"),
    ("borm", "dreef"),
    ("branching", "convergence"),
    ("move-spread", "drama", "security"),
)
PLAYER_COUNTS = range(2, 6)

BALANCE = Budget(4000, 200_000_000)  # for a game that the user names

# The full study plays each figure until its interval is within the precision, or until its cap on work. So most of the
# work goes to the figures whose intervals are widest. The caps are what keeps the whole within hours.
PRECISION = 0.045  # of a score or a share
MOST_MATCHES = 10_000
MAIN = Budget(MOST_MATCHES, 1_000_000_000, PRECISION)
OTHER = Budget(MOST_MATCHES, 100_000_000, PRECISION)
DESCRIPTIVE = Budget(MOST_MATCHES, 30_000_000, PRECISION)
BUDGETS = {  # by the first of the methods that share their matches; the rest have OTHER
    "order": MAIN,
    "random-vs-search": MAIN,
    "cheater": MAIN,
    "borm": Budget(MOST_MATCHES, 300_000_000, 0.03),
    "ladder": Budget(MOST_MATCHES, 200_000_000, 10),  # in Elo points
    "balance": Budget(1000, OTHER.work),
    "branching": Budget(1000, DESCRIPTIVE.work),
    "fairness": DESCRIPTIVE,
    "move-spread": DESCRIPTIVE,
}
JUDGED_BY = {"balance": PRECISION}  # it chooses its players for a fixed number of matches, so it plays for no precision
WITHOUT_CHANCE = {  # in a game without chance, their definitions settle these measures
    "cheater": Budget(MOST_MATCHES, None, PRECISION),
    "seed-effect": Budget(MOST_MATCHES, None, PRECISION),
    "borm": Budget(100, 500_000_000, 0.03),
}
WITH_NETWORK = {"borm": Budget(MOST_MATCHES, WORK, 0.03)}  # its training would be wasted on a few matches
RESERVE = 4  # times the cap, for a figure that would otherwise say nothing. That halves its interval
POOL = Budget(MATCHES, 2_000_000_000)
TABLE_ROW = Budget(1000, 200_000_000)  # of the tables of van Agt et al., whose counts are set beside ours

FEWEST_MATCHES = 20  # however small the effort
FULL_SEARCH = 0.1  # the least effort on which agents search as long as usual
LEAST_TRAINING = 0.001  # the least effort on which an agent is trained
HOLDEM_PLAYERS = 60

# Its engines have a budget of their own, in `ladder_pool`.
BENCHMARK = Order("chess", (HALF_CHESS,), POOL, sources=tuple(MEASURED_AS))


def orders(full: bool, own_games: Sequence[Game] = (), effort: float = 1.0) -> list[Order]:
    """List what a study plays, on `effort` times the usual budgets.

    If there are `own_games`, only they are played, and only with `full` does anything follow their `first_order`s.
    Otherwise the study plays two known games and the benchmark, or with `full` every game.
    """
    specs = [game.spec for game in own_games]
    if specs and full:
        planned = [*from_rules(*specs), *_every_method(specs), *map(_pool_order, specs)]
        planned = [order for order in planned if order.methods != ("balance",)]  # it has been played on more work
    elif specs:
        planned = []
    elif full:
        planned = _full_study(effort)
    else:
        planned = [*from_rules(*ON_THE_SPOT), BENCHMARK._replace(sources=(SCALE,))]  # no verdict rests on another
    return [order._replace(budget=scaled(order.budget, effort)) for order in planned]


def first_order(spec: str, method: str, effort: float) -> Order:
    """Order one of the measures with which the study of a user's game begins, on `effort` times its budget."""
    budget = BALANCE if method == "balance" else budget_for(method)
    return Order(spec, (method,), scaled(budget, effort))


def scaled(budget: Budget, effort: float) -> Budget:
    """Multiply a budget's matches and work by `effort`. The precision becomes what that many matches can reach."""
    matches = budget.matches
    if matches != NO_LIMIT:
        matches = max(FEWEST_MATCHES, round(matches * effort))
    work = None if budget.work is None else math.ceil(budget.work * effort)
    precision = None if budget.precision is None else budget.precision / math.sqrt(effort)
    return Budget(matches, work, precision)


def with_reserve(budget: Budget) -> Budget:
    """Multiply a budget's cap on work, if it has one, by RESERVE."""
    if budget.work is None:
        return budget
    return dataclasses.replace(budget, work=RESERVE * budget.work)


def search_factor(effort: float) -> float:
    """Return the share of their usual search that agents get on this `effort`.

    A match is always played to its end, and one match of a long game can cost more than a small effort's whole budget.
    So below `FULL_SEARCH`, the further saving is split evenly between fewer matches and shorter searches.
    """
    return min(1.0, math.sqrt(effort / FULL_SEARCH))


def scaled_training(length: int, effort: float) -> int:
    """Multiply the matches or iterations of an agent's training by `effort`."""
    return round(length * max(effort, LEAST_TRAINING))


def to_ship() -> list[Order]:
    """List what the shipped table holds: the full study, and the forecasts of the example games."""
    examples = [playable(game.spec) for game in reference_games() if not game.built_in]
    return [*_full_study(1.0), *from_rules(*examples)]


def from_rules(*specs: str) -> list[Order]:
    """Order the forecast and the share of choice of each game."""
    return [usual_order(spec, method) for spec in specs for method in FROM_RULES]


def usual_order(spec: str, method: str) -> Order:
    """Order one measure, on the budget that its command has by default."""
    budget = budget_for(method) if method in experiment_names() else Budget(MATCHES, POOL_WORK)
    return Order(spec, (method,), budget)


def holdem_fields(effort: float = 1.0) -> list[Order]:
    """Order the edge and the horizon in three fields of hold'em engines, which train on this `effort`."""
    # The strongest trains for a few seconds, so none needs kept weights.
    weak, middling, strong = (
        f"cfr:iterations={scaled_training(iterations, effort)}" for iterations in (100_000, 300_000, 1_000_000)
    )
    fields = (  # the closer the engines, the more hands it takes to measure them
        ("mixed", 200_000, ("random", "always-call", "always-raise", strong)),
        ("learners", 400_000, (weak, middling, strong)),
        ("careless", 800_000, (f"{strong},blunder=0.1", f"{strong},blunder=0.05", strong)),
    )
    return [
        Order("holdem", ("edge", "horizon"), Budget(hands), field=Field(name, agents, HOLDEM_PLAYERS))
        for name, hands, agents in fields
    ]


def _full_study(effort: float) -> list[Order]:
    """Order every measure of every built-in game, and of the variants by which people played."""
    games = list(dict.fromkeys([*game_names(), *(game.spec for game in reference_games() if game.built_in)]))
    planned = [
        *map(_pool_order, games),
        *_every_method(games),
        *from_rules(*games),
        *_published_scores(),
        *_other_player_counts(),
        *holdem_fields(effort),
        BENCHMARK,
    ]
    # A measure that is ordered twice is played once, on the larger cap.
    distinct: dict[tuple[object, ...], Order] = {}
    for order in planned:
        key = (order.game, order.methods, order.agent, order.field)
        distinct[key] = max(distinct.get(key, order), order, key=lambda order: order.budget.work or 0)
    return list(distinct.values())


def _pool_order(spec: str) -> Order:
    """Order the spread of a game's engines. Chess, which is the others' yardstick, also gets half skill and none."""
    if spec == "chess":
        return Order(spec, (SELFPLAY_SPREAD, "elo-fit"), POOL, skills=(None, 0.5, 0.0))
    return Order(spec, (SELFPLAY_SPREAD,), POOL)


def _every_method(specs: Sequence[str]) -> Iterator[Order]:
    """Order every measure from self-play of each game, but for the forecast and the share of choice.

    The measures with the largest budgets come first, so that a study which is stopped has those.
    """
    grouped = {method for group in (*SHARING_MATCHES, FROM_RULES) for method in group}
    groups = [*SHARING_MATCHES, *((method,) for method in experiment_names() if method not in grouped)]
    groups.sort(key=lambda methods: BUDGETS.get(methods[0], OTHER).work or 0, reverse=True)
    games = [load_game(spec) for spec in specs]
    for methods in groups:
        for spec, game in zip(specs, games, strict=True):
            yield Order(spec, methods, _budget(game, methods[0]), precision=JUDGED_BY.get(methods[0]))


def _budget(game: Game, method: str) -> Budget:
    """Return the full study's budget for one method in one game."""
    if method in WITHOUT_CHANCE and not (game.chance or game.hidden):
        return WITHOUT_CHANCE[method]
    if method in WITH_NETWORK and has_features(game) and not game.hidden:
        return WITH_NETWORK[method]
    return BUDGETS.get(method, OTHER)


def _published_scores() -> Iterator[Order]:
    """Order the rows of Tables 1 to 3 of van Agt et al."""
    for key, _ in published_measures():
        if key.method in experiment_names():
            yield Order(key.game, (key.method,), TABLE_ROW, agent=key.setting or None)


def _other_player_counts() -> Iterator[Order]:
    """Order the measure `order` for each other number of players that a game's rules allow."""
    for name in game_names():
        usual_count = game_options(name).get("players")
        if usual_count is None:
            continue
        for players in PLAYER_COUNTS:
            if players != usual_count:
                with contextlib.suppress(SpecError):  # the game is not played by that many
                    yield Order(load_game(f"{name}:players={players}").spec, ("order",), OTHER)
