"""`uct`: Monte Carlo tree search (Kocsis and Szepesvári, 2006), with chance nodes and any number of seats.

Each iteration walks down the tree by upper confidence bounds, adds one node and plays out at random. Results are on a
scale of 0 to 1. The most visited move is played. With `per_move`, `iterations` counts for each legal move.
"""

from typing import NamedTuple

from simulate.compiler.hints import no_vectors, part
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.agent import Agent, Mind, asked, needs_open_game, tell
from simulate.core.game import CHANCE, MAX_SEATS, TURN, Game
from simulate.core.rng import below, draw
from simulate.core.rules import Rules, copy, next_number, pick, running, step
from simulate.search.counts import inverse_and_root, root_of_log
from simulate.search.mcts import EXPLORATION, RESULTS, finish, iterations_for, settings

# A node's row holds its VISITS and the number of its CHILDREN. Once it has any, it also holds their MOVER, the FIRST of
# them and how many were TRIED, and once all were, the one with the BEST upper bound.
VISITS, CHILDREN, MOVER, FIRST, TRIED, BEST, FIELDS = range(7)

MOST_NODES = 2**22  # 300 MB; a full tree stops growing, and the search goes on from its leaves
ROOT = 0


class UctTree(NamedTuple):
    """The nodes. A node's children stand side by side: the tried ones first, then those that are so far only a move."""

    rows: Ints  # FIELDS cells for each node
    moves: Ints  # the move that leads to each node
    means: Floats  # the mean worth of that move to its mover
    uncertainties: Floats  # 1 / sqrt(visits)


def build(iterations: int = 1000, exploration: float = 0.7, per_move: bool = False, clairvoyant: bool = False) -> Agent:
    def scratch(game: Game) -> tuple[int, int]:
        most_iterations = iterations * game.width if per_move else iterations
        nodes = _capacity(most_iterations, game.width)
        longest_trail = min(most_iterations, nodes)  # each iteration makes the tree deeper by one node at most
        return len(game.start) + game.width + nodes * (FIELDS + 1) + longest_trail, RESULTS + 2 * nodes

    return Agent(
        choose=choose,
        scratch=scratch,
        settings=settings(iterations, exploration, per_move),
        budget="iterations",
        plays_out=True,
        clairvoyant=clairvoyant,
        refuses=needs_open_game(clairvoyant),
    )


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Search from the position, and return the most visited move."""
    size = len(state)
    trial = part(mind.ints, 0, size)
    moves = part(mind.ints, size, rules.width)
    payoffs = part(mind.floats, 0, MAX_SEATS)
    worths = part(mind.floats, MAX_SEATS, MAX_SEATS)
    n = rules.legal(state, moves)
    if n == 1 and not asked(mind):
        return moves[0]
    iterations = iterations_for(mind, n)
    exploration = mind.settings[EXPLORATION]
    capacity = _capacity(iterations, rules.width)
    tree_at = size + rules.width
    tree = UctTree(
        rows=part(mind.ints, tree_at, capacity * FIELDS),
        moves=part(mind.ints, tree_at + capacity * FIELDS, capacity),
        means=part(mind.floats, RESULTS, capacity),
        uncertainties=part(mind.floats, RESULTS + capacity, capacity),
    )
    trail = part(mind.ints, tree_at + capacity * (FIELDS + 1), min(iterations, capacity))  # a walk's nodes, after ROOT
    _open(tree, ROOT)
    used = 1

    for _ in range(iterations):
        copy(state, trial)
        row = part(tree.rows, ROOT * FIELDS, FIELDS)
        depth = 0
        while running(trial):
            if row[CHILDREN] == 0:
                if used + rules.width > capacity:
                    break
                _expand(rules, trial, tree, row, used)
                used += row[CHILDREN]
            if trial[TURN] == CHANCE:
                node = _outcome_child(tree, row, pick(rules, trial, moves, next_number(trial, mind.stream, tape)))
            elif row[TRIED] < row[CHILDREN]:
                node = _untried_child(tree, row, mind.stream)
            else:
                node = row[BEST]
            step(rules, trial, tree.moves[node])
            trail[depth] = node
            depth += 1
            row = part(tree.rows, node * FIELDS, FIELDS)
            if row[VISITS] == 0:
                break
        mind.work[0] += depth
        finish(rules, trial, moves, mind, tape, payoffs, worths)
        _back_up(tree, part(trail, 0, depth), worths)
        _renew_best(tree, part(trail, 0, depth), exploration)
    return _most_visited(tree, mind)


@inlined
def _capacity(iterations: int, width: int) -> int:
    """Return the most nodes that a tree may have. Only those that a search writes take memory."""
    return min(1 + iterations * width, MOST_NODES)


@inlined
def _open(tree: UctTree, node: int) -> None:
    """Make `node` a new leaf, with no visits and no children."""
    row = part(tree.rows, node * FIELDS, FIELDS)
    row[VISITS] = row[CHILDREN] = 0
    tree.means[node] = 0.0


@inlined
def _expand(rules: Rules, state: Ints, tree: UctTree, row: Ints, first: int) -> None:
    """Give the node with this row an untried child for each legal move, from the index `first` on."""
    row[CHILDREN] = rules.legal(state, part(tree.moves, first, rules.width))
    row[MOVER] = state[TURN]
    row[FIRST] = first
    row[TRIED] = 0


@inlined
def _outcome_child(tree: UctTree, row: Ints, outcome: int) -> int:
    """Return the child of a chance node for this outcome, which is opened if it is new."""
    child = row[FIRST]
    for tried_outcome in part(tree.moves, row[FIRST], row[TRIED]):
        if tried_outcome == outcome:
            return child
        child += 1
    row[TRIED] += 1
    tree.moves[child] = outcome
    _open(tree, child)
    return child


@inlined
def _untried_child(tree: UctTree, row: Ints, stream: Ints) -> int:
    """Open an untried child at random, which also breaks all later ties, and return it."""
    child = row[FIRST] + row[TRIED]
    untried = part(tree.moves, child, row[CHILDREN] - row[TRIED])
    chosen = below(draw(stream), len(untried))
    untried[0], untried[chosen] = untried[chosen], untried[0]
    row[TRIED] += 1
    _open(tree, child)
    return child


@inlined
def _back_up(tree: UctTree, trail: Ints, worths: Floats) -> None:
    """Count a visit to each node of a walk, and add a playout's `worths`, by seat, to their means."""
    parent = part(tree.rows, ROOT * FIELDS, FIELDS)
    parent[VISITS] += 1
    for node in trail:
        row = part(tree.rows, node * FIELDS, FIELDS)
        row[VISITS] += 1
        if parent[MOVER] != CHANCE:
            share, uncertainty = inverse_and_root(row[VISITS])
            tree.means[node] += (worths[parent[MOVER]] - tree.means[node]) * share
            tree.uncertainties[node] = uncertainty
        parent = row


@inlined
def _renew_best(tree: UctTree, trail: Ints, exploration: float) -> None:
    """Find the BEST child of each node that a walk has passed through. No other node's bounds have changed.

    Doing so now, and not on the next walk, lets the processor work on all levels of the tree at the same time.
    """
    parent = part(tree.rows, ROOT * FIELDS, FIELDS)
    for node in trail:
        if parent[MOVER] != CHANCE and parent[TRIED] == parent[CHILDREN]:
            parent[BEST] = _best_child(tree, parent, exploration)
        parent = part(tree.rows, node * FIELDS, FIELDS)


@inlined
def _best_child(tree: UctTree, row: Ints, exploration: float) -> int:
    """Return the child with the best upper bound, of a node whose children have all been tried."""
    means = part(tree.means, row[FIRST], row[CHILDREN])
    uncertainties = part(tree.uncertainties, row[FIRST], row[CHILDREN])
    bonus = exploration * root_of_log(row[VISITS])
    best = 0
    best_bound = -1.0
    for i in range(len(means)):
        no_vectors()
        bound = means[i] + bonus * uncertainties[i]
        if bound > best_bound:
            best = i
            best_bound = bound
    return row[FIRST] + best


@inlined
def _most_visited(tree: UctTree, mind: Mind) -> int:
    """Return the most visited move, with ties settled by the mean. Tell the mean of each move that was tried."""
    root = part(tree.rows, ROOT * FIELDS, FIELDS)
    best = 0
    best_rank = -1.0
    for i in range(root[TRIED]):
        child = root[FIRST] + i
        tell(mind, i, tree.moves[child], tree.means[child])
        rank = tree.rows[child * FIELDS + VISITS] + tree.means[child] / 2
        if rank > best_rank:
            best = child
            best_rank = rank
    return tree.moves[best]
