"""Numbering a game's positions breadth first, with the steps between them.

No position is stored. Each is played afresh from its nearest ancestor on the line that led to the one before, so it has
true counts of moves and draws, and memory does not depend on its length. Finished positions of one worth are one.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulate.compiler.bits import add
from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.core.game import CHANCE, NO_CAP, OVER, TURN, Game
from simulate.core.rng import scramble
from simulate.core.rules import Rules, copy, rules_of, running, step, total_weight, worth
from simulate.errors import SpecError
from simulate.solvers.hash_table import fold_of, folded, position_key, position_slot, refill
from simulate.solvers.solution import Progress, TooLargeError

# The cells of `Graph.counts`: the positions found, those whose children are listed, those in which play goes on, those
# with a choice, and the fault that was met, if any.
FOUND, EXPANDED, UNFINISHED, CHOICES, FAULT = range(5)
HISTORY, SHARED_GAINS = 1, 2  # the faults that keep a game from being solved
_FAULTS = {
    HISTORY: "its legal moves depend on how a position was reached",
    SHARED_GAINS: "one side's gain is not the other's loss, so best play is not defined",
}
PARENT, MOVE, DEPTH, OPTIONS, ORIGIN = range(5)  # the columns of `origins`. OPTIONS is a hash of the legal moves

_FIRST_ROOM = 1024  # positions
_MOST_STEPS = 2_000_000_000  # SciPy counts them in 32 bits
_STEPS_PER_CALL = 200_000  # then Python gets a turn, so that Ctrl-C works


class Graph(NamedTuple):
    """The positions found so far. Those from `counts[EXPANDED]` on have no children listed yet."""

    counts: Ints
    slots: Ints  # with `keys`, the hash table that numbers the positions
    keys: Ints
    sides: NDArray[np.int8]  # who acts: a side, CHANCE or OVER
    worths: Floats  # of finished positions, to the first side
    origins: Ints  # a row per position: how it was first reached
    first: Ints  # a position's steps run from first[position] up to first[position + 1]
    children: NDArray[np.int32]
    shares: Floats  # the probability of each step from a chance node
    line: Ints  # by depth, the position last played there
    states: Ints  # a row for each of `line`

    @property
    def whole(self) -> bool:
        """Whether every position has been found."""
        return bool(self.counts[EXPANDED] == self.counts[FOUND])


class _Scratch(NamedTuple):
    """Scratch space for listing a position's children."""

    child: Ints
    spare: Ints
    moves: Ints
    replies: Ints
    payoffs: Floats


def explore(game: Game, limit: int, progress: Progress) -> Iterator[Graph]:
    """Yield the graph each time that it has doubled, and last the whole of it. The move cap is ignored."""
    rules = rules_of(game)._replace(cap=NO_CAP)
    fold = fold_of(game)
    graph = _empty(game)
    scratch = _Scratch(
        child=game.start.copy(),
        spare=game.start.copy(),
        moves=np.zeros(game.width, np.int64),
        replies=np.zeros(game.width, np.int64),
        payoffs=np.zeros(game.seats),
    )
    while True:
        _expand(rules, fold, graph, scratch)
        found, expanded, unfinished, _, fault = graph.counts.tolist()
        if fault:
            raise SpecError(_FAULTS[fault])
        if unfinished > limit:
            raise TooLargeError(limit)
        if graph.first[expanded] > _MOST_STEPS:
            raise SpecError(f"it has more than the limit of {_MOST_STEPS:,} steps between positions")
        progress(expanded / found)
        if graph.whole or found + game.width > len(graph.sides):
            yield graph
        if graph.whole:
            return
        graph = _with_room(graph, game.width)


def _empty(game: Game) -> Graph:
    room = max(_FIRST_ROOM, 2 ** (game.width.bit_length() + 1))  # a power of two, over twice the width
    return Graph(
        counts=np.zeros(FAULT + 1, np.int64),
        slots=np.zeros(2 * room, np.int64),
        keys=np.zeros(2 * room, np.int64),
        sides=np.zeros(room, np.int8),
        worths=np.zeros(room),
        origins=np.zeros((room, ORIGIN), np.int64),
        first=np.zeros(room + 1, np.int64),
        children=np.zeros(room, np.int32),
        shares=np.zeros(room),
        line=np.zeros(1, np.int64),
        states=game.start[None].copy(),
    )


def _with_room(graph: Graph, width: int) -> Graph:
    """Return the graph with each array doubled that is too short for one more position's children."""
    found = graph.counts[FOUND]
    expanded = graph.counts[EXPANDED]
    if found + width > len(graph.sides):
        graph = _doubled(graph, "keys", "sides", "worths", "origins", "first")
        graph = graph._replace(slots=np.zeros(2 * len(graph.slots), np.int64))
        refill(graph.slots, graph.keys, found)
    if graph.first[expanded] + width > len(graph.children):
        graph = _doubled(graph, "children", "shares")
    if graph.origins[expanded, DEPTH] >= len(graph.line):
        graph = _doubled(graph, "line", "states")
    return graph


def _doubled(graph: Graph, *names: str) -> Graph:
    """Return the graph with the named arrays padded with zeros to twice their length."""
    longer: dict[str, Any] = {}
    for name in names:
        array = getattr(graph, name)
        longer[name] = np.zeros((2 * len(array), *array.shape[1:]), array.dtype)
        longer[name][: len(array)] = array
    return graph._replace(**longer)


@entry
def _expand(rules: Rules, fold: int, graph: Graph, scratch: _Scratch) -> None:
    """List the children of further positions, for as long as there is room."""
    counts = graph.counts
    moves = scratch.moves
    if counts[FOUND] == 0:
        _number(rules, fold, graph, scratch, graph.states[0])
    stop = graph.first[counts[EXPANDED]] + _STEPS_PER_CALL
    for at in range(counts[EXPANDED], len(graph.sides)):
        first = graph.first[at]
        depth = graph.origins[at, DEPTH]
        full = counts[FOUND] + rules.width > len(graph.sides) or first + rules.width > len(graph.children)
        if at == counts[FOUND] or full or depth >= len(graph.line) or first > stop:
            return
        _replay(rules, graph, at)
        state = graph.states[depth]
        n = rules.legal(state, moves) if running(state) else 0
        total = total_weight(rules, state, moves, n) if state[TURN] == CHANCE else 0.0
        for i in range(n):
            copy(state, scratch.child)
            step(rules, scratch.child, moves[i])
            next_number = counts[FOUND]
            child = _number(rules, fold, graph, scratch, scratch.child)
            if child == next_number:
                origin = graph.origins[child]
                origin[PARENT] = at
                origin[MOVE] = moves[i]
                origin[DEPTH] = depth + 1
            graph.children[first + i] = child
            graph.shares[first + i] = rules.weight(state, moves[i]) / total if total else 0.0
        graph.first[at + 1] = first + n
        if n > 1 and state[TURN] != CHANCE:
            counts[CHOICES] += 1
        counts[EXPANDED] += 1


@inlined
def _replay(rules: Rules, graph: Graph, at: int) -> None:
    """Put position `at` in the row of `graph.states` for its depth, by playing on from the nearest ancestor there."""
    line = graph.line
    states = graph.states
    depth = shared = graph.origins[at, DEPTH]
    while line[shared] != at:
        line[shared] = at
        at = graph.origins[at, PARENT]
        shared -= 1
    for level in range(shared + 1, depth + 1):
        copy(states[level - 1], states[level])
        step(rules, states[level], graph.origins[line[level], MOVE])


@kernel
def _number(rules: Rules, fold: int, graph: Graph, scratch: _Scratch, state: Ints) -> int:
    """Return the number of a position. A new position is entered under the next free number."""
    counts = graph.counts
    result = 0.0
    options = 0
    if running(state):
        state = folded(fold, state, scratch.spare)
        first, second = position_key(rules, state)
        for i in range(rules.legal(state, scratch.replies)):
            options = add(options, scramble(scratch.replies[i]))
    else:
        rules.payoffs(state, scratch.payoffs)
        result = worth(rules, scratch.payoffs, 0)
        if rules.sides == 2 and abs(result + worth(rules, scratch.payoffs, 1) - 1) > 1e-12:
            counts[FAULT] = SHARED_GAINS
        # A finished position is known by its worth alone. The key is negative, and so unlike any from `position_key`.
        second = -1 - int(result * 2.0**60)
        first = scramble(second)
    slot = position_slot(graph.slots, graph.keys, first, second)
    if graph.slots[slot] == 0:
        at = counts[FOUND]
        counts[FOUND] += 1
        graph.slots[slot] = at + 1
        graph.keys[2 * at] = first
        graph.keys[2 * at + 1] = second
        if state[TURN] >= 0:
            graph.sides[at] = state[TURN] % rules.sides
        else:
            graph.sides[at] = CHANCE if state[TURN] == CHANCE else OVER
        graph.worths[at] = result
        graph.origins[at, OPTIONS] = options
        if running(state):
            counts[UNFINISHED] += 1
    elif graph.origins[graph.slots[slot] - 1, OPTIONS] != options:
        counts[FAULT] = HISTORY
    return int(graph.slots[slot] - 1)
