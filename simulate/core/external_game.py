"""Games whose rules live in another engine, such as OpenSpiel. They are slow, and hold Python's GIL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from simulate.compiler.jit import Ints
from simulate.core.game import Game


@dataclass(frozen=True, eq=False, kw_only=True)
class ExternalGame(Game):
    """A `Game` whose kernels call Python."""

    rollout: Callable[[Ints, int], int]
    """`(state, position)`: play at random to the end in one go, by the number at that position of a stream, and return
    what that counts as in steps. It leaves only what `payoffs` needs."""
    cost: int
    """The simulated moves that each of its steps counts as: more than 1."""
    playing: Callable[[Ints], AbstractContextManager[None]]
    """`(stop)`: the context of a batch of matches. It lets in one thread at a time, and ends once `stop[0]` is set."""


def cost_of(game: Game) -> int:
    """Return the number of simulated moves that each step of a game counts as."""
    return game.cost if isinstance(game, ExternalGame) else 1
