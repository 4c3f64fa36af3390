"""The values of games without hidden information, under best play. The latest solutions are kept."""

import importlib
import threading

import numpy as np

from simulate.compiler.jit import Ints
from simulate.core.agent import Mind
from simulate.core.game import TURN, Game, SelfSolving
from simulate.core.rules import Rules, copy, running, settle, step, worth
from simulate.errors import SpecError
from simulate.solvers.bounds import DRAW, Bounds, bound
from simulate.solvers.graph import CHOICES, FOUND, UNFINISHED, Graph, explore
from simulate.solvers.hash_table import fold_of, folded, position_key, position_slot
from simulate.solvers.size_check import exceeds
from simulate.solvers.solution import Progress, Solution, TooLargeError

LIMIT = 5_000_000  # positions
MOST_POSITIONS = 100_000_000  # they take about 30 GB
KEPT = 8  # the solutions that stay in memory
TOLERANCE = 1e-9  # the widest that the bounds on a worth may be

FOLD, FIRST_KEY = 1, 2  # the cells of `Solution.keys` that hold the game's fold, and begin the positions' keys

_LOCK = threading.RLock()
_SOLVED: dict[object, Solution] = {}
_UNSOLVABLE: dict[tuple[object, int], SpecError] = {}


def _unreported(share: float) -> None:
    pass


def solvable(game: Game, positions: int) -> bool:
    """Return whether the game can be solved by valuing at most `positions` positions.

    It cannot if it hides information, nor with three sides or more, where best play is not defined.
    """
    return obstacle(game, positions) is None


def obstacle(game: Game, limit: int = LIMIT) -> str | None:
    """Return the reason why the game cannot be solved within `limit` positions, or None if it can."""
    try:
        solution(game, limit)
    except SpecError as error:
        return str(error)
    return None


def solution(game: Game, limit: int = LIMIT, progress: Progress = _unreported) -> Solution:
    """Solve the game, or return its kept solution. Raises a SpecError whose text is a clause that says why not."""
    if game.hidden:
        raise SpecError("it hides information")
    if game.sides > 2:
        raise SpecError("best play is not defined among three sides or more")
    traits = game.seats, game.teams, game.amounts, game.identity
    key = (game.start.tobytes(), game.legal, game.apply, game.payoffs, game.weight, game.fold, type(game), *traits)
    with _LOCK:
        if key not in _SOLVED and (key, limit) not in _UNSOLVABLE:
            solve = importlib.import_module(game.solver).solve if isinstance(game, SelfSolving) else _enumerate
            try:
                _SOLVED[key] = solve(game, limit, progress)
            except TooLargeError:
                _UNSOLVABLE[key, limit] = TooLargeError(limit)  # a new one, as the old one's traceback holds the graph
            except SpecError as error:
                _UNSOLVABLE[key, limit] = SpecError(str(error))
        if key not in _SOLVED:
            raise _UNSOLVABLE[key, limit].with_traceback(None)
        if len(_SOLVED) > KEPT:
            del _SOLVED[next(iter(_SOLVED))]
        if _SOLVED[key].positions > limit:
            raise TooLargeError(limit)
        return _SOLVED[key]


def by_seat(game: Game, solved: Solution) -> list[float]:
    """Return each seat's expected score, with a draw as ½, or its expected amount."""
    least, most = game.amounts or (0, 1)
    worths = solved.worth, 1 - solved.worth
    return [least + (most - least) * worths[seat % game.sides] for seat in range(game.seats)]


def _enumerate(game: Game, limit: int, progress: Progress) -> Solution:
    """Solve a game by listing its positions.

    Where nobody has a choice, the positions may be endless. The listing then stops once those left out cannot matter.
    """
    if exceeds(game, limit):
        raise TooLargeError(limit)
    for graph in explore(game, limit, lambda share: progress(share / 2)):
        if graph.whole:
            bounds = bound(graph, lambda share: progress((1 + share) / 2))
            gap = (bounds.high - bounds.low).max()
        elif graph.counts[CHOICES] == 0:
            bounds = bound(graph, _unreported)
            gap = bounds.high[0] - bounds.low[0]
        else:
            continue
        if gap <= TOLERANCE:
            return _solved(game, graph, bounds)
    raise SpecError("its play can go round for ever through chance events, which leaves the value open")


def _solved(game: Game, graph: Graph, bounds: Bounds) -> Solution:
    """Pack a graph and its bounds as a solution."""
    worths = (bounds.low + bounds.high) / 2
    return Solution(
        worth=float(worths[0]),
        error=float(bounds.high[0] - bounds.low[0]) / 2,
        positions=int(graph.counts[UNFINISHED]),
        method="value iteration" if bounds.repeats.any() else "expectiminimax",
        appraise=_appraise,
        keys=np.concatenate([[0, fold_of(game)], graph.keys[: 2 * graph.counts[FOUND]], graph.slots]),
        learned=np.column_stack([worths, bounds.delays]).ravel(),
        scratch=(2 * len(game.start), game.seats),
    )


def _appraise(rules: Rules, state: Ints, mind: Mind, n: int) -> None:
    """Write the worth and the delay of each of `n` moves, as `Solution.appraise` describes.

    `mind.keys` holds the fold, and then the keys and the slots of the hash table. `mind.learned` holds a worth and a
    delay for each position.
    """
    size = len(state)
    child = mind.ints[-2 * size : -size]
    spare = mind.ints[-size:]
    payoffs = mind.floats[-rules.seats :]
    slots_at = FIRST_KEY + len(mind.learned)  # a position has two cells in both arrays
    keys = mind.keys[FIRST_KEY:slots_at]
    slots = mind.keys[slots_at:]
    is_first_side = state[TURN] % rules.sides == 0
    for i in range(n):
        copy(state, child)
        step(rules, child, mind.ints[i])
        value = DRAW  # stands for a position that was left out as too unlikely to matter
        delay = 0.0
        if running(child):
            first, second = position_key(rules, folded(mind.keys[FOLD], child, spare))
            position = slots[position_slot(slots, keys, first, second)] - 1
            if position >= 0:
                value = mind.learned[2 * position]
                delay = mind.learned[2 * position + 1]
        else:
            settle(rules, child, payoffs)
            value = worth(rules, payoffs, 0)
        mind.floats[i] = value if is_first_side else 1 - value
        mind.floats[n + i] = delay
    mind.work[0] += n
