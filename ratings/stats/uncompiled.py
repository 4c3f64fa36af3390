"""Running a replay's kernel as the plain Python that it is, while that is quicker than starting the compiler.

Both ways give the same ratings to the last bit, so nothing but the wait depends on the choice.
"""

import inspect

from simulate.compiler.jit import F

_steps_left = 24_000  # Python takes about this many in the time that the compiler needs to load one cached kernel


def is_quicker(steps: int) -> bool:
    """Tell whether to take so many steps, such as entries and pairs, in plain Python. A process has only a few."""
    global _steps_left
    _steps_left -= steps
    return _steps_left >= 0


def plain(kernel: F) -> F:
    """Return the Python function behind an `entry`."""
    function: F = inspect.unwrap(kernel)
    return function
