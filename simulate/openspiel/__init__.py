"""OpenSpiel's games, for the same compiled agents and experiments as the engine's own.

`loading` makes a `Game`, once `trial` has found in a process of its own that the game can be played. That game's rules
are the `kernels`, which hand each step to OpenSpiel through `steps`. The manual is `docs/reference/engine.md`.

Importing this package imports neither OpenSpiel nor numba, so that the process of a trial starts quickly.
"""

import importlib.util
from typing import TYPE_CHECKING

from simulate.errors import SpecError

if TYPE_CHECKING:
    from simulate.core.game import Game


def load(spec: str) -> "Game":
    """Return the OpenSpiel game that `spec` names, such as `openspiel/go:board_size=5`."""
    if importlib.util.find_spec("pyspiel") is None:
        raise SpecError(f"{spec} needs OpenSpiel. Install it with: pip install 'chance-skill[openspiel]'")
    from simulate.openspiel import loading

    return loading.load(spec)
