"""The simulation-based measures: one module each, found by its name."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from simulate import specs
from simulate.core.agent import Agent
from simulate.core.external_game import within_work
from simulate.core.game import Game
from simulate.errors import OverBudget, SpecError
from simulate.estimates import Caution, Estimate
from simulate.play.series import PlayConditions

FIRST_ROUND = 100  # matches, on the way to a precision
MOST_GROWTH = 8
NO_LIMIT = 1 << 40
UNLIKE = "The value does not compare with those of games that have one"


@dataclass(frozen=True)
class Budget:
    """Play ends at whichever comes first: matches of each pairing, simulated moves, or an interval of ± `precision`."""

    matches: int
    work: int | None = None
    precision: float | None = None


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """A measure from self-play."""

    agent: Callable[[Game], str]
    """The agent of the default setting."""
    run: Callable[[Game, Agent, Budget, PlayConditions], Estimate | dict[str, Estimate]]
    """Plays the budget's matches. It gives one estimate, or one for each of several settings."""
    unfit: Callable[[Game, Agent], str | None] = lambda game, agent: None
    """Why it does not apply, beyond the agent's own refusal."""
    precision: float | None = None
    """What to play for when the user names neither matches nor a precision."""
    work: int | None = None
    """The cap on work when the user names no limit, if it is not the usual one."""
    version: str | None = None
    """Changes whenever the same matches would give another value, which makes stored measures stale."""

    def refuses(self, game: Game, agent: Agent) -> str | None:
        """Why the measure does not apply, or None."""
        reason = agent.refuses(game)
        return f"{agent.name} cannot play it: {reason}" if reason else self.unfit(game, agent)

    def measure(self, game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> dict[str, Estimate]:
        """The estimates by setting. For a precision it plays ever longer series, which a journal saves replaying."""
        rows = self._play(within_work(game, budget.work), agent, budget, conditions)
        if is_blind(game, agent):
            blind = f"the game has no evaluation for {agent.name} to go by. {UNLIKE}"
            return {setting: warned(row, blind) for setting, row in rows.items()}
        return rows

    def _play(self, game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> dict[str, Estimate]:
        matches = needed = min(budget.matches, FIRST_ROUND) if budget.precision else budget.matches
        while True:
            try:
                found = self.run(game, agent, Budget(matches, budget.work), conditions.during(0, matches / needed))
            except OverBudget as error:
                found = Estimate.undefined(str(error), 0, "matches")
            rows = {"": found} if isinstance(found, Estimate) else found
            excess = max(map(_reach, rows.values())) / budget.precision if budget.precision else 0
            if excess <= 1:
                return rows
            if matches == budget.matches or any(row.details.get("stopped_at_work_cap") for row in rows.values()):
                caution = f"play ended at its cap, short of ±{budget.precision:g}. Raise --work or --matches"
                return {setting: warned(row, caution) for setting, row in rows.items()}
            needed = min(budget.matches, math.ceil(matches * max(1.2, 1.05 * excess**2)))
            matches = min(needed, MOST_GROWTH * matches)


def _reach(row: Estimate) -> float:
    if row.value is None or row.low is None or row.high is None:
        return 0.0
    return max(row.value - row.low, row.high - row.value)


def warned(row: Estimate, *warnings: str) -> Estimate:
    """The estimate with more warnings."""
    return row.warned(*map(Caution, warnings))


def by_setting(result: Estimate | dict[str, Estimate]) -> dict[str, Estimate]:
    """Return the result of `Experiment.run` as estimates by setting. A single estimate has the empty setting."""
    if isinstance(result, Estimate):
        return {"": result}
    return result


def is_blind(game: Game, agent: Agent) -> bool:
    """Whether the agent searches by an evaluation that the game lacks."""
    return game.evaluate is Game.evaluate and specs.split(agent.name)[0] in ("alphabeta", "pimc")


def by_sight(open_game: str, hidden: str) -> Callable[[Game], str]:
    """`Experiment.agent` for one agent where all is in view, and another where it is not."""
    return lambda game: hidden if game.hidden else open_game


def tree_search(iterations: int) -> Callable[[Game], str]:
    """`Experiment.agent` for the tree search that suits the game. It needs no evaluation."""
    return by_sight(f"uct:iterations={iterations}", f"ismcts:iterations={iterations}")


def needs_opponent(game: Game, agent: Agent) -> str | None:
    """`Experiment.unfit` for a measure that has no meaning for a lone player."""
    return "it needs an opponent" if game.sides < 2 else None


def experiment_names() -> list[str]:
    """Every measure in the registry."""
    return specs.names_in(__name__)


def load_experiment(name: str, **options: str | None) -> Experiment:
    """The measure called `name`, with those of `options` that are given."""
    build = specs.builder(__name__, "method", name)
    given = {option: value for option, value in options.items() if value is not None}
    for option in given.keys() - specs.defaults(build).keys():
        raise SpecError(f"{name} takes no --{option}.")
    return build(**given)
