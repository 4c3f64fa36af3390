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

from simulate.compiler.bits import shr
from simulate.compiler.hints import part
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.agent import Agent, Mind, asked, tell
from simulate.core.game import CHANCE, MAX_SEATS, TURN, Game
from simulate.core.rng import below, draw, fraction, number_at
from simulate.core.rules import NO_TAPE, Rules, next_number, pick, running, step
from simulate.search.counts import log_of
from simulate.search.mcts import EXPLORATION, RESULTS, finish, iterations_for, settings
from simulate.search.views import Viewer, cache_cells, copy_fresh, extended, look_alike, node_of

# The tree is a hash table with an edge for each move that has been tried at a node. An edge's counts are how often it
# was chosen and how often it could have been, the seat that moves, and the edge before it in this iteration.
VISITS, AVAILABLE, MOVER, ABOVE, COUNTS = range(5)
# Its scores are its MEAN worth to that seat, a tiny random number that is fixed for the edge, and the upper BOUND that
# it will have when it is next available. With that worked out beforehand, a choice need not wait for a square root.
MEAN, TIE_BREAK, BOUND, SCORES = range(4)

MOST_SLOTS = 2**22  # 270 MB; a half-full table stops growing, and the search goes on from its leaves
EMPTY = -1  # the key of a free slot
NO_EDGE = -1
TREE_STEP = 5  # the work of a step in the tree, in steps of a playout
UNTRIED = 1e6  # the bound of a move that was never tried, which is above every other
TIE = 1e-9  # the most that TIE_BREAK can be


class SearchTree(NamedTuple):
    """The slots of the hash table."""

    keys: Ints
    counts: Ints  # COUNTS cells for each slot
    scores: Floats  # SCORES cells for each slot
    exploration: float


def build(iterations: int = 1000, exploration: float = 0.7, per_move: bool = False, clairvoyant: bool = False) -> Agent:
    def scratch(game: Game) -> tuple[int, int]:
        size = len(game.start)
        slots = _slots(iterations * game.width if per_move else iterations)
        return 3 * size + game.width + cache_cells(size) + slots * (1 + COUNTS), RESULTS + slots * SCORES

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
    trial = part(mind.ints, 0, size)
    moves = part(mind.ints, 3 * size, rules.width)
    payoffs = part(mind.floats, 0, MAX_SEATS)
    worths = part(mind.floats, MAX_SEATS, MAX_SEATS)
    n = rules.legal(state, moves)
    if n == 1 and not asked(mind):
        return moves[0]
    iterations = iterations_for(mind, n)
    viewer = Viewer(
        seat=seat,
        honest=tape == NO_TAPE,
        salt=draw(mind.stream),
        seen=part(mind.ints, size, size),
        spare=part(mind.ints, 2 * size, size),
        cache=part(mind.ints, 3 * size + rules.width, cache_cells(size)),
    )
    tree = _empty_tree(mind, 3 * size + rules.width + cache_cells(size), _slots(iterations))
    room = len(tree.keys) // 2
    root_path = number_at(viewer.salt, seat)

    for _ in range(iterations):
        copy_fresh(state, trial)
        if viewer.honest:
            rules.resample(trial, seat, mind.stream)
        path = root_path
        last_edge = NO_EDGE
        in_tree = True
        while in_tree and running(trial):
            mover = trial[TURN]
            if mover == CHANCE:
                move = pick(rules, trial, moves, next_number(trial, mind.stream, tape))
            else:
                node = node_of(rules, trial, viewer, path)
                n = rules.legal(trial, moves)
                move = _select(tree, node, part(moves, 0, n))
                edge = _find(tree, node, move)
                in_tree = tree.keys[edge] != EMPTY
                if not in_tree and room:
                    _add(tree, edge, node, move, mover)
                    room -= 1
                if tree.keys[edge] != EMPTY:
                    tree.counts[edge * COUNTS + ABOVE] = last_edge
                    last_edge = edge
                if rules.hidden and viewer.honest and mover != seat:  # another seat's concealed move is random
                    other = moves[below(draw(mind.stream), n)]
                    if look_alike(rules, trial, viewer, move, other):
                        move = other
            step(rules, trial, move)
            path = extended(path, move)
            mind.work[0] += TREE_STEP
        finish(rules, trial, moves, mind, tape, payoffs, worths)
        _back_up(tree, last_edge, worths)
    root = node_of(rules, state, viewer, root_path)
    return _most_visited(tree, root, part(moves, 0, rules.legal(state, moves)), mind)


@inlined
def _slots(iterations: int) -> int:
    """Return the size of the hash table: a power of two, with two slots for each iteration."""
    slots = 2
    while slots < min(2 * iterations, MOST_SLOTS):
        slots *= 2
    return slots


@inlined
def _empty_tree(mind: Mind, at: int, slots: int) -> SearchTree:
    """Return a tree without edges, in the scratch space from the cell `at` on."""
    keys = part(mind.ints, at, slots)
    for slot in range(slots):
        keys[slot] = EMPTY
    counts = part(mind.ints, at + slots, slots * COUNTS)
    return SearchTree(keys, counts, part(mind.floats, RESULTS, slots * SCORES), mind.settings[EXPLORATION])


@inlined
def _find(tree: SearchTree, node: int, move: int) -> int:
    """Return the slot that holds the edge of this move, or the empty slot where it belongs."""
    key = extended(node, move)
    mask = len(tree.keys) - 1  # `x & mask` is x modulo the size of the table, which is a power of two
    slot = shr(key, 32) & mask
    while tree.keys[slot] != key and tree.keys[slot] != EMPTY:
        slot = (slot + 1) & mask
    return slot


@inlined
def _lot(node: int, move: int) -> float:
    """Return a share from 0 to 1 that is random, but fixed for each move at a node."""
    return fraction(number_at(node, move))


@inlined
def _add(tree: SearchTree, edge: int, node: int, move: int, mover: int) -> None:
    """Enter a new edge in the empty slot `edge`. It has no BOUND until its first visit is backed up."""
    counts, scores = part(tree.counts, edge * COUNTS, COUNTS), part(tree.scores, edge * SCORES, SCORES)
    tree.keys[edge] = extended(node, move)
    counts[MOVER] = mover
    counts[VISITS] = 0
    counts[AVAILABLE] = 1
    scores[MEAN] = 0.0
    scores[TIE_BREAK] = TIE * _lot(node, move)


@inlined
def _renew_bound(counts: Ints, scores: Floats, exploration: float) -> None:
    """Work out the BOUND of the edge with these counts and scores."""
    uncertainty = math.sqrt(log_of(counts[AVAILABLE] + 1) / counts[VISITS])
    scores[BOUND] = scores[MEAN] + exploration * uncertainty + scores[TIE_BREAK]


@inlined
def _select(tree: SearchTree, node: int, moves: Ints) -> int:
    """Return an untried move at random, else the one with the best upper bound. Count all the moves as available."""
    best = moves[0]
    best_bound = -1.0
    for move in moves:
        edge = _find(tree, node, move)
        if tree.keys[edge] == EMPTY:
            bound = UNTRIED + _lot(node, move)
        else:
            counts, scores = part(tree.counts, edge * COUNTS, COUNTS), part(tree.scores, edge * SCORES, SCORES)
            bound = scores[BOUND]
            counts[AVAILABLE] += 1
            _renew_bound(counts, scores, tree.exploration)
        if bound > best_bound:
            best = move
            best_bound = bound
    return best


@inlined
def _back_up(tree: SearchTree, edge: int, worths: Floats) -> None:
    """Add a playout's `worths`, by seat, to the means of `edge` and of all the edges above it."""
    while edge != NO_EDGE:
        counts, scores = part(tree.counts, edge * COUNTS, COUNTS), part(tree.scores, edge * SCORES, SCORES)
        counts[VISITS] += 1
        scores[MEAN] += (worths[counts[MOVER]] - scores[MEAN]) / counts[VISITS]
        _renew_bound(counts, scores, tree.exploration)
        edge = counts[ABOVE]


@inlined
def _most_visited(tree: SearchTree, root: int, moves: Ints, mind: Mind) -> int:
    """Return the most visited move, with ties settled by the mean. Tell the mean of each move that was tried."""
    best = moves[0]
    told = 0
    best_rank = -1.0
    for move in moves:
        edge = _find(tree, root, move)
        if tree.keys[edge] != EMPTY:
            scores = part(tree.scores, edge * SCORES, SCORES)
            tell(mind, told, move, scores[MEAN])
            told += 1
            rank = tree.counts[edge * COUNTS + VISITS] + scores[MEAN] / 2 + scores[TIE_BREAK]
            if rank > best_rank:
                best = move
                best_rank = rank
    return best
