"""What a way of learning must provide, for its training to be kept, stopped and resumed like any other."""

from collections.abc import Callable, Generator, Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from simulate.compiler.jit import Floats
from simulate.core.game import Game


class Plan(NamedTuple):
    """How to train: for so many `matches`, or to the end of the round in which the simulated moves reach `work`."""

    seed: int = 1
    matches: int = 120_000
    work: int = 2_000_000_000


class Trained(NamedTuple):
    """How far training has got. Later rounds change none of its arrays, so it can be saved at any moment."""

    weights: Floats  # packed vectors: all that the agent needs to play
    memory: Mapping[str, NDArray[Any]]  # all else that it takes to go on
    matches: int = 0
    work: int = 0

    def share(self, plan: Plan) -> float:
        """Return the share of the plan that is done, from 0 to 1."""
        return min(1.0, max(self.matches / plan.matches, self.work / plan.work))


class TrainingMethod(NamedTuple):
    """How an agent learns."""

    agent: str
    """The name of the agent that plays by the weights."""
    version: int
    """Rises whenever the same plan would give other weights."""
    plan: Plan
    """The plan by which weights are trained on their first use."""
    refuses: Callable[[Game], str | None]
    """Gives the reason why a game cannot be learned, or None."""
    vectors: Callable[[Game], int]
    """Gives the number of vectors in a game's weights."""
    first: Callable[[Game, Plan], Trained]
    """Gives the stage before any training."""
    rounds: Callable[[Game, Plan, Trained, int | None], Generator[Trained, None, None]]
    """`(game, plan, stage, jobs)`: yields the stage after each further round."""
