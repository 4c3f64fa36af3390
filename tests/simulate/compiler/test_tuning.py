"""Only the built-in games lose the indices that count from the end."""

import numba
import numpy as np
import pytest

from simulate.games import pig


def lookup_in(module):
    """Compile lookups with bounds checks, as if they were written in a module of that name."""
    namespace = {"__name__": module}
    exec("def lookup(table, row):\n    return table[row, 0] + table[-1, -1]", namespace)
    return numba.njit(namespace["lookup"], boundscheck=True)


def test_a_computed_index_counts_from_the_end_except_in_a_built_in_game():
    table = np.array([[1, 2], [30, 400]])
    built_in, other = lookup_in(pig.__name__), lookup_in(__name__)
    assert built_in(table, 1) == other(table, 1) == other(table, -1) == 430
    with pytest.raises(IndexError):
        built_in(table, -1)
