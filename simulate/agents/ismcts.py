"""`ismcts`: single-observer information set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

Each iteration deals afresh what the seat cannot see, walks down one tree by upper confidence bounds, adds one move and
plays out at random. A move's bound counts the iterations in which it was available. The most visited move is played.
With `per_move`, `iterations` counts for each legal move.

A node is known by the seat's view, and not by the steps that led there. So a hidden card or a concealed move never
splits the seat's later choices, and chance needs no nodes. At another seat's turn, all that that seat cannot see is
left out too, so that it never answers a concealed move. Its own concealed moves are random, as in the paper's variant
for partially observable moves: bounds rise and fall so regularly that the searching seat would learn to foretell them.
"""

import math
from typing import NamedTuple

from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.agent import Agent, Mind, asked, tell
from simulate.core.game import CHANCE, MAX_SEATS, TURN, Game
from simulate.core.rng import below, draw, fraction, number_at
from simulate.core.rules import NO_TAPE, Rules, copy, next_number, pick, running, step
from simulate.search.mcts import EXPLORATION, RESULTS, finish, iterations_for, log_of, settings

# The tree is a hash table with an edge for each move that has been tried at a node.
KEY, VISITS, AVAILABLE, MOVER, ABOVE, FIELDS = range(6)  # ABOVE is the edge before it in this iteration

MOST_SLOTS = 1 << 22  # 200 MB; a half-full table stops growing, and the search goes on from its leaves
EMPTY = NO_EDGE = -1
TREE_STEP = 5  # the work of a step that hashes a view, in steps of a playout
UNTRIED = 1e6  # above every bound
TIE = 1e-9  # times a number that is random but fixed for each edge


class SearchTree(NamedTuple):
    """The edges, and the mean worth of each to its mover."""

    edges: Ints  # a row per slot
    means: Floats


def build(iterations: int = 1000, exploration: float = 0.7, per_move: bool = False, clairvoyant: bool = False) -> Agent:
    def scratch(game: Game) -> tuple[int, int]:
        slots = _slots(iterations * (game.width if per_move else 1))
        return 3 * len(game.start) + game.width + slots * FIELDS, RESULTS + slots

    return Agent(
        choose=choose,
        scratch=scratch,
        settings=settings(iterations, exploration, per_move),
        budget="iterations",
        plays_out=True,
        clairvoyant=clairvoyant,
    )


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    size, seat, table_at = len(state), state[TURN], 3 * len(state) + rules.width
    trial, view, spare = mind.ints[:size], mind.ints[size : 2 * size], mind.ints[2 * size : 3 * size]
    moves = mind.ints[3 * size : table_at]
    payoffs, worths = mind.floats[:MAX_SEATS], mind.floats[MAX_SEATS:]
    n = rules.legal(state, moves)
    if n == 1 and not asked(mind):
        return moves[0]
    iterations = iterations_for(mind, n)
    slots = _slots(iterations)
    tree = SearchTree(mind.ints[table_at : table_at + slots * FIELDS].reshape(slots, FIELDS), mind.floats[RESULTS:])
    for slot in range(slots):
        tree.edges[slot, KEY] = EMPTY
    salt, room = draw(mind.stream), slots // 2
    for _ in range(iterations):
        copy(state, trial)
        if tape == NO_TAPE:
            rules.resample(trial, seat, mind.stream)
        last, known = NO_EDGE, True
        while known and running(trial):
            if trial[TURN] == CHANCE:
                move = pick(rules, trial, moves, next_number(trial, mind.stream, tape))
            else:
                node, n = _node(rules, trial, view, seat, tape, salt), rules.legal(trial, moves)
                move = _select(tree, node, moves, n, mind.settings[EXPLORATION])
                edge = _find(tree, number_at(node, move))
                known = tree.edges[edge, KEY] != EMPTY
                if not known and room:
                    _add(tree, edge, number_at(node, move), trial[TURN])
                    room -= 1
                if tree.edges[edge, KEY] != EMPTY:
                    tree.edges[edge, ABOVE], last = last, edge
                if rules.hidden and tape == NO_TAPE and trial[TURN] != seat:
                    other = moves[below(draw(mind.stream), n)]
                    move = other if _look_alike(rules, trial, move, other, seat, view, spare) else move
            step(rules, trial, move)
            mind.work[0] += TREE_STEP
        finish(rules, trial, moves, mind, tape, payoffs, worths)
        _back_up(tree, last, worths)
    return _most_visited(tree, _node(rules, state, view, seat, tape, salt), moves, rules.legal(state, moves), mind)


@inlined
def _slots(iterations: int) -> int:
    slots = 2
    while slots < min(2 * iterations, MOST_SLOTS):
        slots *= 2
    return slots


@inlined
def _node(rules: Rules, state: Ints, view: Ints, seat: int, tape: int, salt: int) -> int:
    """A key for what both the searching seat and the mover see. It holds the count of moves, so no walk can loop."""
    copy(state, view)
    if tape == NO_TAPE:
        rules.conceal(view, seat)
    if state[TURN] != seat:
        rules.conceal(view, state[TURN])
    key = salt
    for i in range(rules.identity):
        key = number_at(key, view[i])
    return key


@inlined
def _look_alike(rules: Rules, state: Ints, move: int, other: int, seat: int, view: Ints, spare: Ints) -> bool:
    """Whether the seat cannot tell which of two moves was made."""
    if move == other:
        return True
    for after, made in ((view, move), (spare, other)):
        copy(state, after)
        step(rules, after, made)
        rules.conceal(after, seat)
    cell = 0
    while cell < len(view) and view[cell] == spare[cell]:
        cell += 1
    return cell == len(view)


@inlined
def _find(tree: SearchTree, key: int) -> int:
    """The slot that holds the edge, or the empty one where it belongs."""
    mask = len(tree.edges) - 1
    slot = key & mask
    while tree.edges[slot, KEY] != key and tree.edges[slot, KEY] != EMPTY:
        slot = (slot + 1) & mask
    return slot


@inlined
def _add(tree: SearchTree, edge: int, key: int, mover: int) -> None:
    tree.edges[edge, KEY], tree.edges[edge, MOVER] = key, mover
    tree.edges[edge, VISITS], tree.edges[edge, AVAILABLE], tree.means[edge] = 0, 1, 0.0


@inlined
def _select(tree: SearchTree, node: int, moves: Ints, n: int, exploration: float) -> int:
    """An untried move at random, else the one with the best upper bound. All are counted as available."""
    best, best_bound = 0, -1.0
    for i in range(n):
        key = number_at(node, moves[i])
        edge = _find(tree, key)
        if tree.edges[edge, KEY] == EMPTY:
            bound = UNTRIED + fraction(key)
        else:
            tree.edges[edge, AVAILABLE] += 1
            doubt = math.sqrt(log_of(tree.edges[edge, AVAILABLE]) / tree.edges[edge, VISITS])
            bound = tree.means[edge] + exploration * doubt + TIE * fraction(key)
        if bound > best_bound:
            best, best_bound = i, bound
    return moves[best]


@inlined
def _back_up(tree: SearchTree, edge: int, worths: Floats) -> None:
    while edge != NO_EDGE:
        tree.edges[edge, VISITS] += 1
        tree.means[edge] += (worths[tree.edges[edge, MOVER]] - tree.means[edge]) / tree.edges[edge, VISITS]
        edge = tree.edges[edge, ABOVE]


@inlined
def _most_visited(tree: SearchTree, root: int, moves: Ints, n: int, mind: Mind) -> int:
    """The move to play; the mean settles ties. Tells the mean of each move that was tried."""
    best, best_rank, told = 0, -1.0, 0
    for i in range(n):
        key = number_at(root, moves[i])
        edge = _find(tree, key)
        if tree.edges[edge, KEY] != EMPTY:
            tell(mind, told, moves[i], tree.means[edge])
            told += 1
            rank = tree.edges[edge, VISITS] + tree.means[edge] / 2 + TIE * fraction(key)
            if rank > best_rank:
                best, best_rank = i, rank
    return moves[best]
