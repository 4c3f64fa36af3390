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

# The tree is a hash table with an edge for each move that has been tried at a node. An edge holds its key, how often it
# was chosen and how often it could have been, the seat that moves, and the edge before it in this iteration.
KEY, VISITS, AVAILABLE, MOVER, ABOVE, FIELDS = range(6)

MOST_SLOTS = 2**22  # 200 MB; a half-full table stops growing, and the search goes on from its leaves
EMPTY = -1  # the key of a free slot
NO_EDGE = -1
TREE_STEP = 5  # the work of a step that hashes a view, in steps of a playout
UNTRIED = 1e6  # the bound of a move that was never tried, which is above every other
TIE = 1e-9  # breaks ties, when multiplied by a number that is random but fixed for each edge


class SearchTree(NamedTuple):
    """The edges of the search tree, and the mean worth of each to its mover."""

    edges: Ints  # a row per slot
    means: Floats


def build(iterations: int = 1000, exploration: float = 0.7, per_move: bool = False, clairvoyant: bool = False) -> Agent:
    def scratch(game: Game) -> tuple[int, int]:
        most_iterations = iterations * game.width if per_move else iterations
        slots = _slots(most_iterations)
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
    """Search from the seat's view, and return the most visited move."""
    size = len(state)
    seat = state[TURN]
    table_at = 3 * size + rules.width
    trial = mind.ints[:size]
    view = mind.ints[size : 2 * size]
    spare = mind.ints[2 * size : 3 * size]
    moves = mind.ints[3 * size : table_at]
    payoffs = mind.floats[:MAX_SEATS]
    worths = mind.floats[MAX_SEATS:]

    n = rules.legal(state, moves)
    if n == 1 and not asked(mind):
        return moves[0]
    iterations = iterations_for(mind, n)
    slots = _slots(iterations)
    tree = SearchTree(mind.ints[table_at : table_at + slots * FIELDS].reshape(slots, FIELDS), mind.floats[RESULTS:])
    for slot in range(slots):
        tree.edges[slot, KEY] = EMPTY
    salt = draw(mind.stream)
    room = slots // 2

    for _ in range(iterations):
        copy(state, trial)
        if tape == NO_TAPE:
            rules.resample(trial, seat, mind.stream)
        last_edge = NO_EDGE
        in_tree = True
        while in_tree and running(trial):
            if trial[TURN] == CHANCE:
                move = pick(rules, trial, moves, next_number(trial, mind.stream, tape))
            else:
                node = _node(rules, trial, view, seat, tape, salt)
                n = rules.legal(trial, moves)
                move = _select(tree, node, moves, n, mind.settings[EXPLORATION])
                edge = _find(tree, number_at(node, move))
                in_tree = tree.edges[edge, KEY] != EMPTY
                if not in_tree and room:
                    _add(tree, edge, number_at(node, move), trial[TURN])
                    room -= 1
                if tree.edges[edge, KEY] != EMPTY:
                    tree.edges[edge, ABOVE] = last_edge
                    last_edge = edge
                if rules.hidden and tape == NO_TAPE and trial[TURN] != seat:  # another seat's concealed move is random
                    other = moves[below(draw(mind.stream), n)]
                    if _look_alike(rules, trial, move, other, seat, view, spare):
                        move = other
            step(rules, trial, move)
            mind.work[0] += TREE_STEP
        finish(rules, trial, moves, mind, tape, payoffs, worths)
        _back_up(tree, last_edge, worths)
    root = _node(rules, state, view, seat, tape, salt)
    return _most_visited(tree, root, moves, rules.legal(state, moves), mind)


@inlined
def _slots(iterations: int) -> int:
    """Return the size of the hash table: a power of two, with two slots for each iteration."""
    slots = 2
    while slots < min(2 * iterations, MOST_SLOTS):
        slots *= 2
    return slots


@inlined
def _node(rules: Rules, state: Ints, view: Ints, seat: int, tape: int, salt: int) -> int:
    """Hash what both the searching seat and the mover see. That includes the count of moves, so no walk can loop."""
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
    """Return whether the seat cannot tell which of two moves was made. `view` and `spare` are scratch space."""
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
    """Return the slot that holds the edge with this key, or the empty slot where it belongs."""
    mask = len(tree.edges) - 1  # `x & mask` is x modulo the size of the table, which is a power of two
    slot = key & mask
    while tree.edges[slot, KEY] != key and tree.edges[slot, KEY] != EMPTY:
        slot = (slot + 1) & mask
    return slot


@inlined
def _add(tree: SearchTree, edge: int, key: int, mover: int) -> None:
    """Enter a new edge in the empty slot `edge`."""
    tree.edges[edge, KEY] = key
    tree.edges[edge, MOVER] = mover
    tree.edges[edge, VISITS] = 0
    tree.edges[edge, AVAILABLE] = 1
    tree.means[edge] = 0.0


@inlined
def _select(tree: SearchTree, node: int, moves: Ints, n: int, exploration: float) -> int:
    """Return an untried move at random, else the one with the best upper bound. Count all the moves as available."""
    best = 0
    best_bound = -1.0
    for i in range(n):
        key = number_at(node, moves[i])
        edge = _find(tree, key)
        if tree.edges[edge, KEY] == EMPTY:
            bound = UNTRIED + fraction(key)
        else:
            tree.edges[edge, AVAILABLE] += 1
            uncertainty = math.sqrt(log_of(tree.edges[edge, AVAILABLE]) / tree.edges[edge, VISITS])
            bound = tree.means[edge] + exploration * uncertainty + TIE * fraction(key)
        if bound > best_bound:
            best = i
            best_bound = bound
    return moves[best]


@inlined
def _back_up(tree: SearchTree, edge: int, worths: Floats) -> None:
    """Add a playout's `worths`, by seat, to the means of `edge` and of all the edges above it."""
    while edge != NO_EDGE:
        tree.edges[edge, VISITS] += 1
        tree.means[edge] += (worths[tree.edges[edge, MOVER]] - tree.means[edge]) / tree.edges[edge, VISITS]
        edge = tree.edges[edge, ABOVE]


@inlined
def _most_visited(tree: SearchTree, root: int, moves: Ints, n: int, mind: Mind) -> int:
    """Return the most visited move, with ties settled by the mean. Tell the mean of each move that was tried."""
    best = told = 0
    best_rank = -1.0
    for i in range(n):
        key = number_at(root, moves[i])
        edge = _find(tree, key)
        if tree.edges[edge, KEY] != EMPTY:
            tell(mind, told, moves[i], tree.means[edge])
            told += 1
            rank = tree.edges[edge, VISITS] + tree.means[edge] / 2 + TIE * fraction(key)
            if rank > best_rank:
                best = i
                best_rank = rank
    return moves[best]
