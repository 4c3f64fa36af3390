"""Random numbers that depend only on a key and a position, so that no result depends on threads or batches.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). A *number* is 63 random bits. A *stream* is an array of one
cell that `draw` advances. A match's *tape* is a key: its k-th chance event takes `number_at(tape, k)`. Matches on one
tape therefore meet the same luck, which is the method of common random numbers.
"""

import hashlib

from simulate.compiler.bits import add, mul, shr, word
from simulate.compiler.jit import Ints, inlined

_STEP = word(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = word(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = word(0x94D049BB133111EB)


def key_for(*parts: object) -> int:
    """Return a key made from names and numbers, the same on every machine."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1  # 63 bits, so that it fits a cell


@inlined
def scramble(x: int) -> int:
    """Return a number that looks unrelated to `x`. This also turns one random number into the next."""
    x = add(x, _STEP)
    x = mul(x ^ shr(x, 30), _FIRST_MULTIPLIER)
    x = mul(x ^ shr(x, 27), _SECOND_MULTIPLIER)
    return shr(x ^ shr(x, 31), 1)


@inlined
def number_at(key: int, position: int) -> int:
    """Return the number at `position` of the sequence that `key` names."""
    return scramble(add(key, mul(position, _STEP)))


@inlined
def draw(stream: Ints) -> int:
    """Take the next random number from a stream.

    Args:
        stream: The stream that `resample` was given. It is advanced by one step.

    Returns:
        A random number of 63 bits, which `below` brings into a range.

    Example:
        face = 1 + below(draw(stream), 6)
    """
    position = stream[0]
    stream[0] = add(position, _STEP)
    return scramble(position)


@inlined
def skip(stream: Ints, draws: int) -> None:
    """Advance the stream by so many draws. The numbers skipped are `number_at(stream[0], k)`, for k from 0."""
    stream[0] = add(stream[0], mul(draws, _STEP))


@inlined
def below(number: int, limit: int) -> int:
    """Turn a random number into a whole number below a limit, each equally likely.

    Args:
        number: A random number of 63 bits, as from `draw`.
        limit: How many values there are to choose from. It must be under 2**31.

    Returns:
        A number from 0 to `limit` - 1.

    Example:
        card = below(draw(stream), 52)
    """
    return ((number >> 31) * limit) >> 32  # the top 32 bits as a share of 2**32, times the limit: no division


@inlined
def fraction(number: int) -> float:
    """Turn a random number into a share from 0 up to, but not including, 1."""
    return (number >> 10) * 2.0**-53  # the top 53 bits, which a float holds exactly


@inlined
def shuffle(items: Ints, length: int, stream: Ints) -> None:
    """Put the first cells of an array in random order.

    Args:
        items: The array, or a slice of `state`.
        length: How many cells to shuffle, from the first.
        stream: The stream that `resample` was given.

    Returns:
        Nothing. The array is changed in place.

    Example:
        shuffle(state[ROLES:], 4, stream)
    """
    for i in range(length - 1, 0, -1):
        j = below(draw(stream), i + 1)
        items[i], items[j] = items[j], items[i]
