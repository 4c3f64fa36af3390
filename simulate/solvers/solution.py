"""What solving a game yields."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from simulate.compiler.addresses import handle, reader
from simulate.compiler.jit import INT, INTS, VOID, Floats, Ints
from simulate.core.agent import MIND, Knowledge, Mind
from simulate.core.rules import RULES, Rules
from simulate.errors import SpecError

Progress = Callable[[float], None]
Appraise = Callable[[Rules, Ints, Mind, int], None]

_APPRAISE = VOID(RULES, INTS, MIND, INT)
appraise_at = reader(_APPRAISE)


class TooLargeError(SpecError):
    """A game has more positions than the limit."""

    def __init__(self, limit: int) -> None:
        super().__init__(f"it has more than the limit of {limit:,} positions")


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """The value of a game under best play, and all that it takes to play so."""

    worth: float
    """The worth of the first position to the first side, from 0 to 1, as in `rules.worth`."""
    error: float
    """The most that `worth` can be off by, rounding aside."""
    positions: int
    """The number of positions valued. Finished ones do not count, and mirror images count once."""
    method: str
    """The name of the algorithm, for the user."""
    appraise: Appraise
    """`(rules, state, mind, n)`: for the moves in `mind.ints[:n]`, write their worth to the mover to `mind.floats[:n]`,
    and to the next n cells how many steps each leaves before play is out of a cycle."""
    keys: Ints
    """The whole numbers that `appraise` finds in `mind.keys`. The first cell is kept free for its own handle."""
    learned: Floats
    """The values that `appraise` finds in `mind.learned`."""
    scratch: tuple[int, int]
    """The cells that `appraise` needs at the end of `mind.ints` and `mind.floats`."""

    @functools.cached_property
    def knowledge(self) -> Knowledge:
        """The solution as an agent takes it."""
        self.keys[0] = handle(self.appraise, _APPRAISE)
        return Knowledge(self.keys, self.learned)
