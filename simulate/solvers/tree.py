"""The whole tree of a small game with hidden information.

A seat is shown its view at each of its turns, and an agent keeps nothing in between. So an information set is a view,
and a game is refused unless each view tells the seat's earlier views and moves: it must have perfect recall.

A *row* is a move at an information set: a sequence, in the sense of von Stengel (1996). A set's rows lie together, in
the order of `legal`, and the first one names the set. Row 0 stands for having made no move yet.
"""

from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined
from simulate.core.game import CHANCE, DRAWS, MOVES, TURN, Game
from simulate.core.position import Position
from simulate.core.rng import below, number_at
from simulate.core.rules import Rules, copy, rules_of, running, settle, step, total_weight, worth
from simulate.errors import SpecError
from simulate.solvers.infosets import UNSEEN, key_of, new_index, slot_of

MOST_NODES = 2**20
MOST_STEPS = 200  # in one match
_ROOMS = (MOST_NODES // 64, MOST_NODES // 8, MOST_NODES)  # the sizes tried in turn, so that a small tree stays cheap
_HOPELESS = 10_000 * MOST_NODES  # an estimate of the tree beyond which it is not even tried
_TOO_LARGE, _FORGETFUL = -1, -2  # failures, in place of a number of nodes
NODE, LEVEL, MOVE, WAITING = range(4)  # the columns of `_Walk.waiting`, and their number


class NoTree(SpecError):
    """The game has no tree that can be solved."""

    def __init__(self, game: Game, reason: str, advice: str) -> None:
        super().__init__(f"{game.name} cannot be solved: {reason}. {advice}.")
        self.reason = reason


class Nodes(NamedTuple):
    """The tree's nodes, one for each history. The root is node 0, and a node's children lie together, after it."""

    turn: Ints
    number: Ints  # the chance events before a chance node, or the moves before a decision
    child: Ints  # the first child
    children: Ints  # the number of children
    row: Ints  # the row of a decision's first move
    share: Floats  # the probability of the chance outcome that led here, else 1
    chance: Floats  # the product of those from the root
    lines: Ints  # by seat: the row of its last move
    payoffs: Floats  # by seat, at the end of a match
    worths: Floats  # the payoffs on a scale from 0 to 1


class Rows(NamedTuple):
    """The information sets. Each array has an entry per row, which is filled in at the first row of each set."""

    seat: Ints
    options: Ints
    parent: Ints  # the row of the seat's move before. It is always an earlier one


class Tree(NamedTuple):
    """A game's histories and information sets. `views` finds a set by its view."""

    nodes: Nodes
    rows: Rows
    views: Ints

    def sets(self, seat: int) -> Ints:
        """Return the seat's information sets, each after those that lead to it."""
        return np.flatnonzero((self.rows.options > 0) & (self.rows.seat == seat))


class _Walk(NamedTuple):
    """Scratch space: a position per level, and the nodes still to visit, each with its level and the move to it."""

    states: Ints
    seen: Ints
    moves: Ints
    waiting: Ints


def tree_of(game: Game) -> Tree:
    """Build the game's tree. Raises NoTree if the game is open or too large, or if its views forget."""
    if not game.hidden:
        raise NoTree(game, "it hides nothing, so it has no information sets", "Solve it as an open game")
    if not _hopeless(game):
        for room in _ROOMS:
            tree, walk = _empty(game, room)
            nodes, rows = _grow(rules_of(game), tree, walk)
            if nodes == _FORGETFUL:
                reason = "a seat's view forgets what it saw or did at an earlier turn"
                raise NoTree(game, reason, "Keep the history of play in the position, where `conceal` leaves it")
            if nodes != _TOO_LARGE:
                used_nodes = Nodes._make(array[:nodes] for array in tree.nodes)
                used_rows = Rows._make(array[:rows] for array in tree.rows)
                return Tree(used_nodes, used_rows, tree.views)
    reason = f"its tree is beyond the limit of {MOST_NODES:,} histories and {MOST_STEPS} steps a match"
    raise NoTree(game, reason, "Estimate its value with: ratings play")


def _hopeless(game: Game) -> bool:
    """Return whether Knuth's estimate of the tree, from one match, is far beyond the limit. This compiles nothing."""
    position = Position(game)
    estimate = 1
    for steps in range(MOST_STEPS):
        if position.over or estimate > _HOPELESS:
            break
        moves = position.legal()
        estimate *= len(moves)
        position = position.after(moves[below(number_at(0, steps), len(moves))])
    return estimate > _HOPELESS


def _empty(game: Game, room: int) -> tuple[Tree, _Walk]:
    """Return an empty tree with `room` nodes and rows, and the scratch space for growing it."""

    def ints(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    nodes = Nodes(
        turn=ints(room),
        number=ints(room),
        child=ints(room),
        children=ints(room),
        row=ints(room),
        share=np.ones(room),
        chance=np.ones(room),
        lines=ints(room, game.seats),
        payoffs=np.zeros((room, game.seats)),
        worths=np.zeros((room, game.seats)),
    )
    rows = Rows(seat=ints(room), options=ints(room), parent=ints(room))
    walk = _Walk(
        states=np.tile(game.start, (MOST_STEPS + 1, 1)),
        seen=game.start.copy(),
        moves=ints(game.width),
        waiting=ints(room, WAITING),
    )
    return Tree(nodes, rows, new_index(room)), walk


@entry
def _grow(rules: Rules, tree: Tree, walk: _Walk) -> tuple[int, int]:
    """Fill the tree, depth first. Return the numbers of nodes and rows; on failure, the first says why."""
    nodes, rows, index = tree
    waiting = walk.waiting
    size = next_row = top = 1
    while top:
        top -= 1
        node = waiting[top, NODE]
        level = waiting[top, LEVEL]
        state = walk.states[level]
        if level:
            copy(walk.states[level - 1], state)
            step(rules, state, waiting[top, MOVE])
        seat = nodes.turn[node] = state[TURN]
        if not running(state):
            settle(rules, state, nodes.payoffs[node])
            for any_seat in range(rules.seats):
                nodes.worths[node, any_seat] = worth(rules, nodes.payoffs[node], any_seat)
            continue
        n = rules.legal(state, walk.moves)
        if size + n > len(nodes.turn) or level == MOST_STEPS:
            return _TOO_LARGE, 0
        if seat != CHANCE:
            key = key_of(rules, state, walk.seen)
            slot = slot_of(index, key)
            if index[slot] == UNSEEN:
                index[slot] = next_row
                index[slot + 1] = key
                rows.seat[next_row] = seat
                rows.options[next_row] = n
                rows.parent[next_row] = nodes.lines[node, seat]
                next_row += n
            row = nodes.row[node] = index[slot]
            if rows.parent[row] != nodes.lines[node, seat]:
                return _FORGETFUL, 0
            if rows.options[row] != n:
                raise ValueError("a seat's view does not tell which moves it has")
        nodes.child[node] = size
        nodes.children[node] = n
        _branch(rules, nodes, node, state, walk.moves)
        for i in range(n):
            waiting[top + i, NODE] = size + i
            waiting[top + i, LEVEL] = level + 1
            waiting[top + i, MOVE] = walk.moves[i]
        size += n
        top += n
    return size, next_row


@inlined
def _branch(rules: Rules, nodes: Nodes, node: int, state: Ints, moves: Ints) -> None:
    """Hand the node's past down to its children."""
    seat = state[TURN]
    n = nodes.children[node]
    nodes.number[node] = state[DRAWS] if seat == CHANCE else state[MOVES]
    total = total_weight(rules, state, moves, n) if seat == CHANCE else 1.0
    for i in range(n):
        child = nodes.child[node] + i
        copy(nodes.lines[node], nodes.lines[child])
        if seat == CHANCE:
            nodes.share[child] = rules.weight(state, moves[i]) / total
        else:
            nodes.lines[child, seat] = nodes.row[node] + i
        nodes.chance[child] = nodes.chance[node] * nodes.share[child]
