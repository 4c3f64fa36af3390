"""Telling functions apart in the compile cache."""

from simulate.compiler.cache import fingerprint


def with_constant(constant):
    def function():
        return None

    inner = function.__code__.replace(co_consts=(None, (constant, 0)))
    function.__code__ = function.__code__.replace(co_consts=(None, inner))
    return function


def test_slices_among_the_constants_count():
    """Python 3.14 puts them there, as for `book[:, 0]`."""
    first, same, other = (fingerprint(with_constant(slice(end))) for end in (1, 1, 2))
    assert first == same != other
