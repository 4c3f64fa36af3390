"""Each bit operation is written twice, as an instruction and as Python. They must agree."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from simulate.compiler import bits
from simulate.compiler.jit import entry
from simulate.core import rng

words = st.integers(-(2**63), 2**63 - 1)


def everything(x, y, index):
    nth = bits.nth(x, index % bits.count(x)) if x else 0
    return (
        *(bits.bit(index), bits.has(x, index), bits.shl(x, index), bits.shr(x, index), nth),
        *(bits.add(x, y), bits.sub(x, y), bits.mul(x, y), bits.count(x), bits.lowest(x), bits.highest(x)),
        *(bits.without_lowest(x), bits.either(index & 2, x, y), bits.either(x < y, x, y), rng.number_at(x, y)),
    )


@given(words, words, st.integers(0, 63))
def test_compiled_and_plain_agree(x, y, index):
    assert entry(everything)(x, y, index) == everything(x, y, index)


def test_the_generator_is_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]  # for the seed 1234567
    stream = np.array([1234567])
    assert [rng.draw(stream) for _ in published] == [number >> 1 for number in published]


def test_shuffles_are_uniform():
    stream, seen = np.array([1]), {}
    for _ in range(6000):
        items = np.arange(4)
        rng.shuffle(items, 3, stream)
        seen[tuple(items)] = seen.get(tuple(items), 0) + 1
    assert len(seen) == 6 and stats.chisquare(list(seen.values())).pvalue > 0.001
