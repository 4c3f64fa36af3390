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
        """How much of the plan is done."""
        return min(1.0, max(self.matches / plan.matches, self.work / plan.work))


class TrainingMethod(NamedTuple):
    """How an agent learns."""

    agent: str
    version: int
    """Rises whenever the same plan would give other weights."""
    plan: Plan
    """That of its first use."""
    refuses: Callable[[Game], str | None]
    """Why it cannot learn a game, if it cannot."""
    vectors: Callable[[Game], int]
    """How many make up the weights."""
    first: Callable[[Game, Plan], Trained]
    """Before any training."""
    rounds: Callable[[Game, Plan, Trained, int | None], Generator[Trained, None, None]]
    """`(game, plan, stage, jobs)`: the stage after each further round."""
