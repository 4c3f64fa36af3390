"""The share of choice in a small game, worked out over all its positions. The module `steps` says what is measured."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from simulate.compiler.jit import Floats, Ints, entry
from simulate.core.external_game import ExternalGame
from simulate.core.game import CHANCE, Game
from simulate.errors import SpecError
from simulate.solvers.graph import FOUND, explore
from simulate.solvers.size_check import exceeds
from simulate.solvers.solution import TooLargeError
from simulate.solvers.tree import tree_of

Indices = NDArray[np.integer]

MOST_POSITIONS = 2_500_000
MOST_SWEEPS = 2000
SETTLED = 1e-8  # a sweep that changes no value by this much is the last


class Steps(NamedTuple):
    """All the steps of a game, an entry each, in the order of their parents. The first position is the start."""

    parent: Ints
    child: Ints
    mover: Ints  # a side, or CHANCE
    odds: Floats  # of a chance outcome
    move: Ints | None  # in a hidden game: alike for one move from positions that the mover cannot tell apart
    results: Floats  # by position and side: the worth of a finished match, else 0


@functools.lru_cache(1)  # a sweep asks many times over, and finding that a game is too large takes time
def exact_variances(game: Game, temperature: float, blunder: float) -> tuple[float, float] | None:
    """Return the variances by choice and by chance among `softmax` players with exact values, or None if too large."""
    if isinstance(game, ExternalGame):
        return None
    try:
        steps = _hidden_steps(game) if game.hidden else _open_steps(game)
        if steps is None:
            return None
        return _variances(steps, temperature, blunder)
    except (SpecError, TooLargeError):
        return None


def _open_steps(game: Game) -> Steps | None:
    """List the steps of a game without hidden information, or return None if it cannot be enumerated."""
    if game.sides > 2 or exceeds(game, MOST_POSITIONS):
        return None
    *_, graph = explore(game, MOST_POSITIONS, lambda share: None)
    positions = graph.counts[FOUND]
    n_steps = graph.first[positions]
    parent = np.repeat(np.arange(positions), np.diff(graph.first[: positions + 1]))
    worths = graph.worths[:positions]
    worths_by_side = np.column_stack([worths, 1 - worths])[:, : game.sides]
    over = graph.sides[:positions] < CHANCE
    return Steps(
        parent=parent,
        child=graph.children[:n_steps].astype(np.int64),
        mover=graph.sides[parent].astype(np.int64),
        odds=graph.shares[:n_steps],
        move=None,
        results=np.where(over[:, None], worths_by_side, 0.0),
    )


def _hidden_steps(game: Game) -> Steps:
    """List the steps of a game with hidden information. Raises NoTree if it is too large."""
    nodes = tree_of(game).nodes
    parent = np.repeat(np.arange(len(nodes.turn)), nodes.children)
    among_siblings = np.arange(len(parent)) - np.searchsorted(parent, parent)
    child = nodes.child[parent] + among_siblings
    turn = nodes.turn[parent]
    move = np.where(turn == CHANCE, 0, nodes.row[parent] + among_siblings)
    mover = np.where(turn == CHANCE, CHANCE, turn % game.sides)
    return Steps(parent, child, mover, nodes.share[child], move, nodes.worths[:, : game.sides])


def _variances(steps: Steps, temperature: float, blunder: float) -> tuple[float, float]:
    """Return the variance of a match's expected result that is due to choice, and that which is due to chance."""
    by_chance = steps.mover == CHANCE
    random_odds = np.where(by_chance, steps.odds, 1 / np.bincount(steps.parent)[steps.parent])

    # What each step is worth if all play on at random: in truth, and in its mover's view.
    values = _values_after(steps, random_odds, steps.results.T)
    in_view = values if steps.move is None else _mean(values, _visits(steps, random_odds), steps.move)
    odds = (1 - blunder) * _softmax_odds(steps, in_view, temperature) + blunder * random_odds

    # A chance event is valued after the move that answers it.
    choice_odds = np.where(by_chance, 0.0, odds)
    chosen = np.stack([np.bincount(steps.parent, choice_odds * side, len(steps.results)) for side in values.T])
    answered = _values_after(steps, np.where(by_chance, odds, 0.0), chosen + steps.results.T)
    in_truth = np.where(by_chance[:, None], answered, values)

    times_made = _visits(steps, odds) * odds

    def variance_of_each(step_values: Floats) -> Floats:
        deviations = step_values - _mean(step_values, odds, steps.parent)
        return times_made * (deviations**2).mean(axis=1)

    by_choice = float(variance_of_each(in_view)[~by_chance].sum())
    in_all = float(variance_of_each(in_truth).sum())
    return by_choice, max(0.0, in_all - by_choice)


def _softmax_odds(steps: Steps, values: Floats, temperature: float) -> Floats:
    """Return each step's probability if movers choose by the softmax of `values`, which are by step and side."""
    own = values[np.arange(len(steps.parent)), np.maximum(steps.mover, 0)]
    best = np.zeros(len(steps.results))
    np.maximum.at(best, steps.parent, own)
    weights = np.exp((own - best[steps.parent]) / temperature)
    return np.where(steps.mover == CHANCE, steps.odds, weights / np.bincount(steps.parent, weights)[steps.parent])


def _values_after(steps: Steps, odds: Floats, rewards: Floats) -> Floats:
    """Return, by step and side, the expected sum of `rewards` from that step's child on, if steps have these odds.

    `rewards` is by side and position.
    """
    matrix = _matrix(steps, odds)
    by_position = np.stack([_summed(matrix, side.copy(), backwards=True) for side in rewards], axis=1)
    return by_position[steps.child]


def _mean(values: Floats, weights: Floats, group: Ints) -> Floats:
    """Return, for each row of `values`, the weighted mean of the rows in its group."""
    sums = np.stack([np.bincount(group, weights * column) for column in values.T], axis=1)
    return sums[group] / np.maximum(np.bincount(group, weights), 1e-300)[group, None]


def _matrix(steps: Steps, odds: Floats) -> csr_array:
    """Return the matrix of the probabilities of going from each position to each other in one step."""
    return csr_array((odds, (steps.parent, steps.child)), shape=(len(steps.results),) * 2)


def _visits(steps: Steps, odds: Floats) -> Floats:
    """Return how often a match comes to each step's parent, on average."""
    start = np.zeros(len(steps.results))
    start[0] = 1
    return _summed(_matrix(steps, odds).T.tocsr(), start, backwards=False)[steps.parent]


def _summed(matrix: csr_array, terms: Floats, backwards: bool) -> Floats:
    """Solve x = terms + matrix @ x by sweeps, which go from the last row to the first if `backwards`."""
    solution = np.zeros_like(terms)
    for _ in range(MOST_SWEEPS):
        if _sweep(matrix.indptr, matrix.indices, matrix.data, terms, backwards, solution) < SETTLED:
            return solution
    raise SpecError("its matches need not end")


@entry
def _sweep(first: Indices, columns: Indices, odds: Floats, terms: Floats, backwards: bool, solution: Floats) -> float:
    """Make one Gauss-Seidel sweep over `solution`, and return the greatest change."""
    change = 0.0
    for i in range(len(terms)):
        row = len(terms) - 1 - i if backwards else i
        total = terms[row]
        for at in range(first[row], first[row + 1]):
            total += odds[at] * solution[columns[at]]
        change = max(change, abs(total - solution[row]))
        solution[row] = total
    return change
