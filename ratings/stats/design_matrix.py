"""A match log as a sparse linear model, with one row for each two sides that met. A row's value is the first's lead.

Both Bradley-Terry and the latent spread come down to solving (prior + X' W X) x = b for this matrix X.
"""

import functools
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ratings.stats.match_log import Array, MatchLog, spans, starts
from simulate.compiler.jit import entry, inlined

MOST_STEPS = 5000  # of conjugate gradients


class _Duels(NamedTuple):
    """The rows of a log without teams, in a form that is far quicker to multiply by. With teams it is empty."""

    one: Array  # the first side's player
    other: Array  # the second side's
    home: Array  # the cell of the advantage: 1, 0 or -1


class Design:
    """The design matrix of a log. Its columns are the players, and last the first seat's advantage.

    A team has the mean of its players' skills. A tie within a larger match has no row, since it mostly says that the
    game does not rank its losers.

    Attributes:
        first: Each row's first side.
        second: Each row's second side.
        results: Each row's result for its first side: 1, 0.5 or 0.
        sides: For each row, one more than the opponents that a side of its match is paired with.
        rematches: For each row, the number of rows between the same two players.
        seated: Whether any row has an advantage to fit.
        cells: The matrix in compressed rows, for kernels: each row's first cell, and the cells' columns and values.
    """

    def __init__(self, log: MatchLog, advantage: bool) -> None:
        first, second = log.pairs()
        results = log.results(first, second)
        sides = 1 + log.opponents()[log.match_of_side()[first]]
        kept = (sides == 2) | (results != 0.5)
        self.players = log.players
        self.first = first[kept]
        self.second = second[kept]
        self.results = results[kept]
        self.sides = sides[kept]
        self.rematches = _rematches(log, self.first, self.second)

        home = log.home[self.first] - log.home[self.second]
        if not advantage:
            home = np.zeros_like(home)
        self.seated = bool(home.any())
        self.matrix = _matrix(log, self.first, self.second, home)
        # Unsigned indices spare the kernels a test for negative ones.
        self.cells = (self.matrix.indptr.view(np.uint32), self.matrix.indices.view(np.uint32), self.matrix.data)
        self._has_teams = len(log.player) > len(log.place)
        if self._has_teams:
            self._duels = _Duels(np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0, np.int8))
        else:
            players = log.player.astype(np.uint32)
            self._duels = _Duels(players[self.first], players[self.second], home)

    def times(self, weights: Array, x: Array) -> Array:
        """Return X' W X x, where W has the rows' `weights` on its diagonal."""
        product = np.zeros(len(x))
        _call_add_product(self.cells, self._duels, weights, x, product)
        return product

    def by_column(self, values: Array) -> Array:
        """Return X' v, for a value in each row."""
        if self._has_teams:
            return np.asarray(values @ self.matrix)
        sums = np.zeros(self.players + 1)
        _add_by_column(self._duels, values, False, sums)
        return sums

    def diagonal(self, weights: Array) -> Array:
        """Return the diagonal of X' W X."""
        if self._has_teams:
            return np.asarray(weights @ self._squares)
        sums = np.zeros(self.players + 1)
        _add_by_column(self._duels, weights, True, sums)
        return sums

    def dense(self, weights: Array) -> Array:
        """Return X' W X as a dense matrix, which suits few players only."""
        dense = np.zeros((self.players + 1, self.players + 1))
        _add_rows(*self.cells, weights, dense)
        return dense

    def solve(self, prior: Array, weights: Array, b: Array, guess: Array, tolerance: float) -> tuple[Array, bool]:
        """Solve (prior + X' W X) x = b by conjugate gradients, scaled by the diagonal.

        Returns x, and whether the residual of `guess` was reduced to the share `tolerance` of itself.
        """
        image = prior * guess + self.times(weights, guess)
        shrink = float(guess @ b) / max(float(guess @ image), 1e-300)
        if shrink >= 0.5:  # only a guess from a far wider prior needs shrinking
            shrink = 1.0
        x = shrink * guess
        residual = b - shrink * image
        scale = 1 / (prior + self.diagonal(weights))
        scratch = np.zeros((2, len(x)))
        solved = _conjugate_gradients(self.cells, self._duels, prior, weights, scale, tolerance, x, residual, scratch)
        return x, solved

    @functools.cached_property
    def _squares(self) -> sparse.csr_array:
        matrix = self.matrix
        return sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)


@entry
def _conjugate_gradients(
    cells: tuple[Array, Array, Array],
    duels: _Duels,
    prior: Array,
    weights: Array,
    scale: Array,
    tolerance: float,
    x: Array,
    residual: Array,
    scratch: Array,
) -> bool:
    """Improve `x` and its `residual` in place, and return whether that shrank to the share `tolerance` of itself.

    A verdict solves thousands of small systems, on which SciPy's solver spends most of its time in Python.
    """
    direction, image = scratch[0], scratch[1]
    last_error = small_enough = 0.0
    for step in range(MOST_STEPS):
        error = 0.0
        for i in range(len(x)):
            error += scale[i] * residual[i] * residual[i]
        if step == 0:
            last_error = error
            small_enough = tolerance * tolerance * error
        if error <= small_enough:
            return True
        for i in range(len(x)):
            direction[i] = scale[i] * residual[i] + error / last_error * direction[i]
            image[i] = prior[i] * direction[i]
        _add_product(cells, duels, weights, direction, image)
        curvature = 0.0
        for i in range(len(x)):
            curvature += direction[i] * image[i]
        for i in range(len(x)):
            x[i] += error / curvature * direction[i]
            residual[i] -= error / curvature * image[i]
        last_error = error
    return False


@inlined
def _add_product(cells: tuple[Array, Array, Array], duels: _Duels, weights: Array, x: Array, product: Array) -> None:
    """Add X' W X x to `product`, in one pass over the matrix."""
    if len(duels.home):
        advantage = x[-1]
        of_advantage = 0.0
        for row in range(len(weights)):
            one, other, home = duels.one[row], duels.other[row], duels.home[row]
            lead = (x[one] - x[other] + home * advantage) * weights[row]
            product[one] += lead
            product[other] -= lead
            of_advantage += home * lead
        product[-1] += of_advantage
        return

    offsets, columns, values = cells
    for row in range(len(weights)):
        lead = 0.0
        for cell in range(offsets[row], offsets[row + 1]):
            lead += values[cell] * x[columns[cell]]
        lead *= weights[row]
        for cell in range(offsets[row], offsets[row + 1]):
            product[columns[cell]] += values[cell] * lead


_call_add_product = entry(_add_product)


@entry
def _add_by_column(duels: _Duels, values: Array, squared: bool, sums: Array) -> None:
    """Add X' v to `sums`, for a value in each row. With `squared`, each cell of X is squared first."""
    of_advantage = 0.0
    for row in range(len(values)):
        one, other, home = duels.one[row], duels.other[row], duels.home[row]
        value = values[row]
        sums[one] += value
        sums[other] += value if squared else -value
        of_advantage += value * (home * home if squared else home)
    sums[-1] += of_advantage


@entry
def _add_rows(offsets: Array, columns: Array, values: Array, weights: Array, dense: Array) -> None:
    """Add X' W X to a dense matrix."""
    for row in range(len(weights)):
        for cell in range(offsets[row], offsets[row + 1]):
            for other in range(offsets[row], offsets[row + 1]):
                dense[columns[cell], columns[other]] += weights[row] * values[cell] * values[other]


def _matrix(log: MatchLog, first: Array, second: Array, home: Array) -> sparse.csr_array:
    """Build the matrix. A row's cells are the first side's players, the second side's, and any advantage."""
    team_size = np.diff(log.first_entry)
    has_advantage = home != 0
    has_teams = len(log.player) > len(log.place)
    offsets = starts(team_size[first] + team_size[second] + has_advantage.astype(np.int32))
    columns = np.full(offsets[-1], log.players, np.int32)
    values = np.zeros(offsets[-1])
    values[offsets[1:][has_advantage] - 1] = home[has_advantage]

    def fill(side: Array, first_cell: Array, sign: int) -> None:
        if has_teams:
            size = team_size[side]
            cells = spans(first_cell, size)
            columns[cells] = log.player[spans(log.first_entry[side], size)]
            values[cells] = np.repeat(sign / size, size)
        else:
            columns[first_cell] = log.player[side]
            values[first_cell] = sign

    fill(first, offsets[:-1], 1)
    fill(second, offsets[:-1] + team_size[first], -1)
    return sparse.csr_array((values, columns, offsets), (len(first), log.players + 1))


def _rematches(log: MatchLog, first: Array, second: Array) -> Array:
    """For each row, count the rows between the same two players. Teams are taken never to meet again."""
    pair = pair_numbers(log.player[log.first_entry[first]], log.player[log.first_entry[second]], log.players)
    team_size = np.diff(log.first_entry)
    is_single = team_size[first] + team_size[second] == 2
    return np.where(is_single, np.bincount(pair, is_single)[pair], 1).astype(np.float32)


def pair_numbers(one: Array, other: Array, players: int) -> Array:
    """Number the pairs of players from 0, so that the same two have the same number in either order."""
    numbers: Array = pd.factorize(np.minimum(one, other).astype(np.int64) * players + np.maximum(one, other))[0]
    return numbers
