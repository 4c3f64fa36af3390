"""`uct`: Monte Carlo tree search (Kocsis and Szepesvári, 2006), with chance nodes and any number of seats.

Each iteration walks down the tree by upper confidence bounds, adds one node and plays out at random. Results are on a
scale of 0 to 1. The most visited move is played. With `per_move`, `iterations` counts for each legal move.
"""

import math

from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.agent import Agent, Mind, asked, needs_open_game, tell
from simulate.core.game import CHANCE, MAX_SEATS, TURN, Game
from simulate.core.rng import below, draw
from simulate.core.rules import Rules, copy, next_number, pick, running, step
from simulate.search.mcts import EXPLORATION, RESULTS, finish, iterations_for, log_of, settings

# The tree is two flat arrays, with INT_FIELDS and FLOAT_FIELDS cells for each node. A node holds the MOVE that leads to
# it and that move's MOVER, its FIRST child, the number of its CHILDREN and how many of them were TRIED.
# A node's children stand side by side: the tried ones first, then those that are so far only a move.
MOVE, VISITS, PARENT, MOVER, FIRST, CHILDREN, TRIED, INT_FIELDS = range(8)
MEAN, UNCERTAINTY, FLOAT_FIELDS = range(3)  # UNCERTAINTY is 1 / sqrt(visits)

MOST_NODES = 2**22  # 300 MB; a full tree stops growing, and the search goes on from its leaves
NO_NODE = -1


def build(iterations: int = 1000, exploration: float = 0.7, per_move: bool = False, clairvoyant: bool = False) -> Agent:
    def scratch(game: Game) -> tuple[int, int]:
        most_iterations = iterations * game.width if per_move else iterations
        nodes = _capacity(most_iterations, game.width)
        return len(game.start) + game.width + nodes * INT_FIELDS, RESULTS + nodes * FLOAT_FIELDS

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
    trial = mind.ints[:size]
    moves = mind.ints[size : size + rules.width]
    tree = mind.ints[size + rules.width :]
    payoffs = mind.floats[:MAX_SEATS]
    worths = mind.floats[MAX_SEATS:]
    scores = mind.floats[RESULTS:]
    n = rules.legal(state, moves)
    if n == 1 and not asked(mind):
        return moves[0]
    iterations = iterations_for(mind, n)
    capacity = _capacity(iterations, rules.width)
    _open(tree, scores, 0, NO_NODE, CHANCE)
    used = 1
    for _ in range(iterations):
        copy(state, trial)
        node = 0
        while running(trial):
            if tree[node * INT_FIELDS + CHILDREN] == 0:
                if used + rules.width > capacity:
                    break
                used += _expand(rules, trial, moves, tree, node, used)
            if trial[TURN] == CHANCE:
                outcome = pick(rules, trial, moves, next_number(trial, mind.stream, tape))
                node = _outcome_child(tree, scores, node, outcome)
            else:
                node = _move_child(tree, scores, node, trial[TURN], mind)
            step(rules, trial, tree[node * INT_FIELDS + MOVE])
            mind.work[0] += 1
            if tree[node * INT_FIELDS + VISITS] == 0:
                break
        finish(rules, trial, moves, mind, tape, payoffs, worths)
        _back_up(tree, scores, node, worths)
    return _most_visited(tree, scores, mind)


@inlined
def _capacity(iterations: int, width: int) -> int:
    """Return the most nodes that a tree may have. Only those that a search writes take memory."""
    return min(1 + iterations * width, MOST_NODES)


@inlined
def _open(tree: Ints, scores: Floats, node: int, parent: int, mover: int) -> None:
    """Make `node` a new leaf, with no visits and no children."""
    at = node * INT_FIELDS
    tree[at + VISITS] = tree[at + CHILDREN] = tree[at + TRIED] = 0
    tree[at + PARENT] = parent
    tree[at + MOVER] = mover
    scores[node * FLOAT_FIELDS + MEAN] = 0.0


@inlined
def _expand(rules: Rules, state: Ints, moves: Ints, tree: Ints, node: int, first: int) -> int:
    """Give `node` an untried child for each legal move, from the index `first` on. Return how many."""
    n = rules.legal(state, moves)
    for i in range(n):
        tree[(first + i) * INT_FIELDS + MOVE] = moves[i]
    tree[node * INT_FIELDS + FIRST] = first
    tree[node * INT_FIELDS + CHILDREN] = n
    return n


@inlined
def _outcome_child(tree: Ints, scores: Floats, node: int, outcome: int) -> int:
    """Return the child of a chance node for this outcome, which is opened if it is new."""
    first = tree[node * INT_FIELDS + FIRST]
    tried = tree[node * INT_FIELDS + TRIED]
    for child in range(first, first + tried):
        if tree[child * INT_FIELDS + MOVE] == outcome:
            return child
    child = first + tried
    tree[node * INT_FIELDS + TRIED] += 1
    tree[child * INT_FIELDS + MOVE] = outcome
    _open(tree, scores, child, node, CHANCE)
    return child


@inlined
def _move_child(tree: Ints, scores: Floats, node: int, mover: int, mind: Mind) -> int:
    """Return an untried child at random, which also breaks all later ties; else the one with the best upper bound."""
    at = node * INT_FIELDS
    first = tree[at + FIRST]
    tried = tree[at + TRIED]
    n = tree[at + CHILDREN]
    if tried < n:
        child = first + tried
        chosen = child + below(draw(mind.stream), n - tried)
        here = child * INT_FIELDS + MOVE
        there = chosen * INT_FIELDS + MOVE
        tree[here], tree[there] = tree[there], tree[here]
        tree[at + TRIED] += 1
        _open(tree, scores, child, node, mover)
        return child
    bonus = mind.settings[EXPLORATION] * math.sqrt(log_of(tree[at + VISITS]))
    best = first
    best_bound = -1.0
    for child in range(first, first + n):
        bound = scores[child * FLOAT_FIELDS + MEAN] + bonus * scores[child * FLOAT_FIELDS + UNCERTAINTY]
        if bound > best_bound:
            best = child
            best_bound = bound
    return best


@inlined
def _back_up(tree: Ints, scores: Floats, node: int, worths: Floats) -> None:
    """Add a playout's `worths`, by seat, to the means of `node` and of all its ancestors."""
    while node != NO_NODE:
        at = node * INT_FIELDS
        mean_at = node * FLOAT_FIELDS + MEAN
        tree[at + VISITS] += 1
        if tree[at + MOVER] != CHANCE:
            share = 1.0 / tree[at + VISITS]
            scores[mean_at] += (worths[tree[at + MOVER]] - scores[mean_at]) * share
            scores[node * FLOAT_FIELDS + UNCERTAINTY] = math.sqrt(share)
        node = tree[at + PARENT]


@kernel
def _most_visited(tree: Ints, scores: Floats, mind: Mind) -> int:
    """Return the most visited move, with ties settled by the mean. Tell the mean of each move that was tried."""
    best = 0
    best_rank = -1.0
    for child in range(tree[FIRST], tree[FIRST] + tree[TRIED]):  # the root is node 0
        mean = scores[child * FLOAT_FIELDS + MEAN]
        tell(mind, child - tree[FIRST], tree[child * INT_FIELDS + MOVE], mean)
        rank = tree[child * INT_FIELDS + VISITS] + mean / 2
        if rank > best_rank:
            best = child
            best_rank = rank
    return tree[best * INT_FIELDS + MOVE]
