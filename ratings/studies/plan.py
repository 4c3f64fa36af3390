"""What the study plays: which measures of which games, and with what budgets."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ratings.defaults import MATCHES, POOL_WORK, WORK
from ratings.engine.game_measure import budget_for
from ratings.engine.selfplay_pools import SELFPLAY_SPREAD, Field
from ratings.loading.published import published_measures
from reports.ranking.method_info import HALF_CHESS
from simulate.core.game import Game
from simulate.experiments import NO_LIMIT, Budget, experiment_names, load_experiment
from simulate.forecast.reference import reference_games
from simulate.games import game_names, game_options, load_game
from simulate.learning.td_loop import TD

COMPARED = (  # the games whose other measures are shipped
    *("tic-tac-toe", "tic-tac-die", "tic-tac-toe-misere", "connect-four", "chess", "reversi", "kalah", "checkers"),
    *("gomoku", "backgammon", "xii-scripta", "ur", "pasa", "kuhn-poker"),
)
ON_THE_SPOT = ("connect-four", "kuhn-poker")  # one without chance and one with, both quick to compile and to measure
FROM_RULES = ("forecast", "choice-share")
QUICK = {
    **dict.fromkeys(("order", "random-vs-search"), Budget(1000, 200_000_000)),
    **dict.fromkeys(("cheater", "ladder", "branching", "security"), Budget(400, 30_000_000)),
}
BALANCE = Budget(400, 200_000_000)
QUICK_POOL, FULL_POOL = Budget(1000, 1_000_000_000), Budget(MATCHES, POOL_WORK)
FULL, TABLE_ROW = Budget(MATCHES, 100_000_000), Budget(MATCHES, 400_000_000)
SHARING = (
    ("order", "weak-link"),
    ("borm", "dreef"),
    ("branching", "convergence"),
    ("move-spread", "drama", "security"),
)
SEATS = range(2, 6)


class Order(NamedTuple):
    """Measures of one game that may share matches, and so are made together."""

    game: str
    methods: tuple[str, ...]
    budget: Budget
    agent: str | None = None
    skills: tuple[float | None, ...] = (None,)  # for a measure of the game's pool: its shares of results that are kept
    field: Field | None = None  # for such a measure: the engines that play, in place of the usual ones


BENCHMARK = Order("chess", (HALF_CHESS,), QUICK_POOL)
_CFR = "cfr:iterations=1000000"  # a few seconds' worth, which needs no kept weights
HOLDEM = tuple(  # the closer the engines, the more hands it takes to measure them
    Order("holdem", ("edge", "horizon"), Budget(hands), field=Field(name, agents, 60))
    for name, hands, agents in (
        ("mixed", 200_000, ("random", "always-call", "always-raise", _CFR)),
        ("learners", 400_000, ("cfr:iterations=100000", "cfr:iterations=300000", _CFR)),
        ("careless", 800_000, (f"{_CFR},blunder=0.1", f"{_CFR},blunder=0.05", _CFR)),
    )
)


def orders(full: bool, own: Sequence[Game] = ()) -> list[Order]:
    """What a study plays. Without `full` that is the user's `own` games, or else the benchmark and a few known ones."""
    specs = [game.spec for game in own]
    if not full:
        mine = [
            order for spec in specs for order in (*from_rules(spec), Order(spec, ("balance",), BALANCE), *_quick(spec))
        ]
        return mine or [*from_rules(*ON_THE_SPOT), BENCHMARK]
    names = dict.fromkeys([*specs, *game_names()])
    rated = {key.game for key, _ in published_measures() if key.method == "rating-sd"}  # van Agt et al.'s Table 4
    pools = [_pool(name, FULL_POOL if name in rated else Budget(MATCHES, QUICK_POOL.work)) for name in names]
    planned = (*_forecasts(names), *_all_methods(names), *_table_rows(), *_seats(), *pools, *HOLDEM, BENCHMARK)
    return list({(order.game, order.methods, order.agent, order.field): order for order in planned}.values())


def to_ship() -> list[Order]:
    """What the shipped table holds."""
    return [BENCHMARK, *_forecasts(game_names()), *HOLDEM, *(order for name in COMPARED for order in _quick(name))]


def from_rules(*specs: str) -> list[Order]:
    """The forecast and the share of choice of each game."""
    return [usual_order(spec, method) for spec in specs for method in FROM_RULES]


def _forecasts(specs: Iterable[str]) -> list[Order]:
    return from_rules(*dict.fromkeys([*specs, *(game.spec for game in reference_games())]))


def usual_order(spec: str, method: str) -> Order:
    """For one method, with the budget that its command has by default."""
    return Order(spec, (method,), budget_for(method) if method in experiment_names() else FULL_POOL)


def _quick(spec: str) -> list[Order]:
    return [*(Order(spec, (method,), budget) for method, budget in QUICK.items()), _pool(spec, QUICK_POOL)]


def _pool(spec: str, budget: Budget) -> Order:
    """The other games' pools are set against chess's, at full, half and no skill."""
    if spec == "chess":
        return Order(spec, (SELFPLAY_SPREAD, "elo-fit"), budget, skills=(None, 0.5, 0.0))
    return Order(spec, (SELFPLAY_SPREAD,), budget)


def _all_methods(names: Iterable[str]) -> Iterator[Order]:
    alone = [(method,) for method in experiment_names() if not any(method in group for group in (*SHARING, FROM_RULES))]
    for name in names:
        game = load_game(name)
        for methods in (*SHARING, *alone):
            precision = load_experiment(methods[0]).precision
            if precision and game.chance:  # the skill ratio, which without chance is 1 anyway
                yield Order(name, methods, Budget(NO_LIMIT, TABLE_ROW.work if TD.refuses(game) else WORK, precision))
            else:
                yield Order(name, methods, FULL)


def _table_rows() -> Iterator[Order]:
    """The rows of van Agt et al.'s Tables 1 to 3."""
    for key, _ in published_measures():
        if key.method in experiment_names():
            yield Order(key.game, (key.method,), TABLE_ROW, key.setting or None)


def _seats() -> Iterator[Order]:
    for name in game_names():
        usual = game_options(name).get("players")
        for players in SEATS if usual else ():
            if players != usual:
                yield Order(f"{name}:players={players}", ("order",), FULL)
