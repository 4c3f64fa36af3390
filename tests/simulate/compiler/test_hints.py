"""The compiler's hints change no result."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulate.compiler.hints import no_vectors, part
from simulate.compiler.jit import entry


def _double_part(array, first, length):
    cells = part(array, first, length)
    for i in range(len(cells)):
        no_vectors()
        cells[i] *= 2
    return len(cells)


@pytest.mark.parametrize("double_part", [_double_part, entry(_double_part)], ids=["plain", "compiled"])
@given(kind=st.sampled_from([np.int64, np.float64]), first=st.integers(0, 20), length=st.integers(0, 20))
def test_a_part_is_a_slice(double_part, kind, first, length):
    array, expected = np.arange(40, dtype=kind), np.arange(40, dtype=kind)
    expected[first : first + length] *= 2
    assert double_part(array, first, length) == length
    assert array.tolist() == expected.tolist()
