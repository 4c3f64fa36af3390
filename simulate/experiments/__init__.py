"""The simulation-based measures: one module each, found by its name."""

from collections.abc import Callable
from dataclasses import dataclass

from simulate import specs
from simulate.agent import Agent
from simulate.estimates import Estimate
from simulate.protocol import Game
from simulate.series import Conditions


@dataclass(frozen=True)
class Budget:
    """The most matches to play, and the most moves to simulate."""

    matches: int
    work: int | None


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """A measure from self-play."""

    agent: str
    """The agent of the default setting."""
    run: Callable[[Game, Agent, Budget, Conditions], Estimate]
    least_sides: int = 2

    def refuses(self, game: Game, agent: Agent) -> str | None:
        """Why the measure does not apply, or None."""
        if game.sides < self.least_sides:
            return "it needs an opponent"
        reason = agent.refuses(game)
        return reason and f"{agent.name} cannot play it: {reason}"


def experiment_names() -> list[str]:
    """Every measure in the registry."""
    return specs.names_in(__name__)


def load_experiment(name: str) -> Experiment:
    """The measure called `name`."""
    return specs.builder(__name__, "method", name)()
