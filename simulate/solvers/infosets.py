"""A table from a seat's view to the rows that its moves have in other arrays, and a strategy kept that way."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.agent import Knowledge
from simulate.core.game import TURN, Game
from simulate.core.rng import scramble
from simulate.core.rules import Rules, copy

UNSEEN = 0  # no view's moves begin at this row
KEPT = 4  # the results that `per_game` keeps

T = TypeVar("T")


def new_index(views: int) -> Ints:
    """Return an empty table for `views` views, a power of two. A slot is two cells: a view's first row and key."""
    return np.zeros(4 * views, np.int64)


@inlined
def view_key(view: Ints) -> int:
    """Return a hash of all that the view holds, its history too."""
    key = 0
    for cell in view:
        key = scramble(key ^ cell)
    return key


@inlined
def key_of(rules: Rules, state: Ints, view: Ints) -> int:
    """Return the key of what the acting seat can see. `view` is scratch space."""
    copy(state, view)
    rules.conceal(view, state[TURN])
    return view_key(view)


@inlined
def slot_of(index: Ints, key: int) -> int:
    """Return the cell where the key's slot begins, or would begin. It holds the view's first row, or UNSEEN."""
    mask = len(index) - 2  # `x & mask` is x modulo the length of the table, rounded down to an even cell
    slot = key & mask
    while index[slot] != UNSEEN and index[slot + 1] != key:
        slot = (slot + 2) & mask
    return slot


@inlined
def drawn(shares: Floats, left: float) -> int:
    """Return the first index at which the running sum of `shares` passes `left`, a uniform number from 0 to 1."""
    for i in range(len(shares) - 1):
        left -= shares[i]
        if left < 0:
            return i
    return len(shares) - 1


@inlined
def in_proportion(weights: Floats, shares: Floats, first: int, n: int) -> None:
    """Make `n` shares from row `first` on proportional to the positive weights, or equal if there are none."""
    total = 0.0
    for row in range(first, first + n):
        total += max(weights[row], 0.0)
    for row in range(first, first + n):
        shares[row] = max(weights[row], 0.0) / total if total > 0 else 1 / n


def strategy(index: Ints, shares: Floats, worths: Floats) -> Knowledge:
    """Pack a strategy as the agent takes it: the table of views, the shares of all rows, and then their worths."""
    return Knowledge(index, np.concatenate([shares, worths]))


def per_game(function: Callable[..., T]) -> Callable[..., T]:
    """Keep the last few results of `function(game, *arguments)`, also for a game that is loaded anew."""
    kept: dict[tuple[Any, ...], T] = {}

    @functools.wraps(function)
    def cached(game: Game, *arguments: Any) -> T:
        traits = (getattr(game, field.name) for field in dataclasses.fields(game) if field.name != "start")
        key = (game.start.tobytes(), *traits, *arguments)
        if key not in kept:
            if len(kept) == KEPT:
                del kept[next(iter(kept))]
            kept[key] = function(game, *arguments)
        return kept[key]

    return cached
