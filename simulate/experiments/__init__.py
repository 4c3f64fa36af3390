"""The simulation-based measures: one module each, found by its name."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from simulate import specs
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.errors import OverBudget, SpecError
from simulate.estimates import Caution, Estimate
from simulate.play.series import PlayConditions
from simulate.play.td_trial import dependable

FIRST_ROUND = 100  # the matches of the first round, on the way to a precision
LEAST_GROWTH, MOST_GROWTH = 1.2, 8  # the factor from one round's matches to the next's
NO_LIMIT = 2**40  # matches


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
    own_players: Callable[..., Estimate] | None = None
    """For a measure that chooses its players: takes the place of `run` unless the user names an agent. It notes the
    `agent` in its details, and its further argument `like` names the kind of agent to keep to."""
    unfit: Callable[[Game, Agent], str | None] = lambda game, agent: None
    """Gives the reason why the measure does not apply, or None. The agent's own reasons are checked apart."""
    precision: float | None = None
    """What to play for when the user names neither matches nor a precision."""
    matches: int | None = None
    """The most matches when the user names neither them nor a precision, if that is not the usual number."""
    work: int | None = None
    """The cap on work when the user names no limit, if it is not the usual one."""
    version: str | None = None
    """Changes whenever the same matches would give another value, which makes stored measures stale."""

    def refuses(self, game: Game, agent: Agent) -> str | None:
        """Return the reason why the measure does not apply to this game and agent, or None."""
        if reason := agent.refuses(game):
            return f"{agent.name} cannot play it: {reason}"
        return self.unfit(game, agent)

    def measure(self, game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> dict[str, Estimate]:
        """Play within the budget, and return the estimates by setting. A search stands in for a failed learner."""
        agent, failure = dependable(game, agent, conditions.jobs)
        rows = self._play(game, agent, budget, conditions.within(budget.work))
        if failure:
            return _all_warned({setting: row.noting(fallback=agent.name) for setting, row in rows.items()}, failure)
        if is_blind(game, agent):
            return _all_warned(rows, no_evaluation(agent.name))
        return rows

    def _play(self, game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> dict[str, Estimate]:
        """Play the budget's matches, or for a precision ever longer series. Checkpoints save playing a match twice."""
        matches = min(budget.matches, FIRST_ROUND) if budget.precision else budget.matches
        needed = matches
        while True:
            try:
                this_round = replace(budget, matches=matches)
                result = self.run(game, agent, this_round, conditions.during(0, matches / needed))
            except OverBudget as error:
                result = Estimate.undefined(str(error), 0, "matches")
            rows = by_setting(result)
            if not budget.precision:
                return rows
            excess = max(_half_width(row) for row in rows.values()) / budget.precision
            if excess <= 1:
                return rows
            if matches == budget.matches or any(row.details.get("stopped_at_work_cap") for row in rows.values()):
                caution = Caution(f"play ended at its cap, short of ±{budget.precision:g}. Raise --work or --matches")
                return _all_warned(rows, caution)
            growth = max(LEAST_GROWTH, 1.05 * excess**2)  # an interval narrows with the root of the matches
            needed = min(budget.matches, math.ceil(matches * growth))
            matches = min(needed, MOST_GROWTH * matches)


def _half_width(row: Estimate) -> float:
    """Return the longer side of the estimate's interval, or 0 if it has none."""
    if row.value is None or row.low is None or row.high is None:
        return 0.0
    return max(row.value - row.low, row.high - row.value)


def _all_warned(rows: dict[str, Estimate], caution: Caution) -> dict[str, Estimate]:
    return {setting: row.warned(caution) for setting, row in rows.items()}


def no_evaluation(player: str) -> Caution:
    """Return the caution that `player` searches by an evaluation which the game lacks."""
    return Caution(
        f"the game has no evaluation for {player} to go by. "
        "The value does not compare with those of games that have one"
    )


def by_setting(result: Estimate | dict[str, Estimate]) -> dict[str, Estimate]:
    """Return the result of `Experiment.run` as estimates by setting. A single estimate has the empty setting."""
    if isinstance(result, Estimate):
        return {"": result}
    return result


def is_blind(game: Game, agent: Agent) -> bool:
    """Return whether the agent searches by an evaluation that the game lacks."""
    return not game.has_evaluation and specs.split(agent.name)[0] in ("alphabeta", "pimc")


def by_sight(open_game: str, hidden: str) -> Callable[[Game], str]:
    """Return an `Experiment.agent` that names one agent for open games, and another for those that hide anything."""
    return lambda game: hidden if game.hidden else open_game


def tree_search(iterations: int) -> Callable[[Game], str]:
    """Return an `Experiment.agent` that names the tree search that suits the game. It needs no evaluation."""
    return by_sight(f"uct:iterations={iterations}", f"ismcts:iterations={iterations}")


def search_by_evaluation(game: Game) -> str:
    """Name the search that goes by the game's evaluation: `alphabeta`, or `pimc` where something is hidden."""
    return "pimc" if game.hidden else "alphabeta"


def needs_opponent(game: Game, agent: Agent) -> str | None:
    """Serve as `Experiment.unfit` for a measure that has no meaning for a lone player."""
    return "it needs an opponent" if game.sides < 2 else None


def experiment_names() -> list[str]:
    """Return the names of all the measures in this package."""
    return specs.names_in(__name__)


def load_experiment(name: str, **options: str | None) -> Experiment:
    """Build the measure called `name`. Options that are None are left at their defaults."""
    build = specs.builder(__name__, "method", name)
    chosen = {option: value for option, value in options.items() if value is not None}
    for option in chosen:
        if option not in specs.defaults(build):
            raise SpecError(f"{name} takes no --{option}.")
    return build(**chosen)
