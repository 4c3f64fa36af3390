"""What a way of learning must provide, for its training to be kept, stopped and resumed like any other."""

from collections.abc import Callable, Generator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulate.compiler.jit import Floats, Ints
from simulate.core.game import NO_CAP, Game


class Plan(NamedTuple):
    """How to train: for so many `matches`, or to the end of the round that reaches the `work` or the `choices`.

    Work is counted in simulated moves. A choice is a step with more than one legal move, and only `td` counts them.
    """

    seed: int = 1
    matches: int = 120_000
    work: int = 2_000_000_000
    choices: int = NO_CAP


class Trained(NamedTuple):
    """How far training has got. Later rounds change none of its arrays, so it can be saved at any moment."""

    weights: Floats  # packed vectors: all that the agent needs to play
    memory: Mapping[str, NDArray[Any]]  # all else that it takes to go on
    matches: int = 0
    work: int = 0
    choices: int = 0

    def share(self, plan: Plan) -> float:
        """Return the share of the plan that is done, from 0 to 1."""
        return min(1.0, max(self.matches / plan.matches, self.work / plan.work, self.choices / plan.choices))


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
    """`(game, plan, stage, jobs)`: yields the stage after each further round, or after every few."""
    own_plan: Callable[[Game], Plan] | None = None
    """Gives a game's plan for first use, where that is not `plan` for all games."""
    keys: Callable[[Game], Ints] = lambda game: np.zeros(0, np.int64)
    """Gives what the agent needs besides its weights. It follows from the game, and is not kept."""

    def plan_for(self, game: Game, seed: int, matches: int = 0, choices: int = 0) -> Plan:
        """Return the plan of so many `matches` or `choices`, whichever come first. With neither, that of first use."""
        if matches or choices:
            return Plan(seed, matches or NO_CAP, NO_CAP, choices or NO_CAP)
        plan = self.own_plan(game) if self.own_plan else self.plan
        return plan._replace(seed=seed)
