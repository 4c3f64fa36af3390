"""Random numbers in the library. They are those of `simulate.core.rng`, with a stream given by its address."""

from typing import Any

from simulate.scripts.library.primitives import operation, peek, poke

_STEP = 0x9E3779B97F4A7C15 - 2**64


def draw(stream: int) -> Any:
    """Return the next number of a stream, of 63 bits."""
    position = peek(stream, 0)
    poke(stream, 0, position + _STEP)
    return operation("scramble", position)


def scaled(number: int, limit: int) -> int:
    """Turn a random number into one below a limit."""
    return (number >> 32) * limit >> 31


def below(stream: int, limit: int) -> int:
    """Return a random number below a limit, or 0 if there is no stream."""
    return scaled(draw(stream), limit) if stream else 0
