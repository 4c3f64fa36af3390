"""Choosing who plays when `balance` asks for strong play: a solver where one can be had, and else `td` or a search.

The choice follows from the game and the budget. It is the same for every seed, so all seeds measure one thing.
"""

import contextlib
import dataclasses
import math
from typing import NamedTuple

import numpy as np

from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.external_game import cost_of
from simulate.core.game import Game
from simulate.errors import EngineError, OverBudget, SpecError
from simulate.estimates import Z
from simulate.experiments import Budget, _trainings
from simulate.experiments._trainings import USUAL_WORK
from simulate.play import td_trial
from simulate.play.match import WORK
from simulate.play.series import PlayConditions, Series, run
from simulate.solvers import cfr, values
from simulate.solvers.infosets import per_game

MOST_POSITIONS = 2_000_000  # of a game that is solved. They take a few seconds
WORK_PER_POSITION = 100  # what solving costs, in simulated moves
NEARLY_EXACT = 1e-4  # the exploitability of an equilibrium that counts as found, as a share of the range of payoffs

WEAK_ITERATIONS = 20
FEWEST_ITERATIONS = 100  # of a strong search, which is the rival in the trial of `td`
MOST_ITERATIONS = 100_000
MATCHES_WITHOUT_LUCK = 47  # that USUAL_WORK is to pay for. A hundred times the work pays for ten times as many
MATCHES_WITH_LUCK = 1500  # that the work is to pay for. With 1,100 a score is known to 3 points
PILOT_MATCHES = 10  # of weak play, which show what a search costs
PILOT_SHARE = 0.01  # of the work, at most
DUEL_SHARE = 0.02  # of the work, for setting `td` against the search
SEARCH_SHARE = 0.7  # of the work, for the matches of a search in a game with luck. The rest may go on trying `td`
TD_SHARE = 0.2  # of the work, for the matches of `td` after its trainings
LEAST_TO_LEARN = 100_000_000  # simulated moves. If the search's matches take fewer, `td` is not tried


class StrongPlay(NamedTuple):
    """The player of every seat, and what is known exactly of its play."""

    agent: Agent
    values: list[float] | None = None
    """If the game is solved: each seat's expected score, or its expected amount where payoffs are amounts."""
    trainings: int = 0
    """For `td`: how many times it is to be trained."""
    share: float = 1.0
    """The share of the cap on work that is left for the matches."""
    failure: str | None = None
    """If a search stands in for `td`: how that has failed to learn, in words that follow "it"."""


def weak_play(search: Agent) -> Agent:
    """Return the tree `search` cut so short that it does little more than to take a win that lies at hand."""
    return _with_iterations(search, min(WEAK_ITERATIONS, _iterations(search)))


def strong_play(game: Game, search: Agent, budget: Budget, conditions: PlayConditions, like: str | None) -> StrongPlay:
    """Return the strongest play that the budget can pay for. `search` is the usual tree search.

    `like` is "td" or "mcts" to keep to that player where there is a choice, as in all the variants of a sweep.
    """
    work = budget.work or USUAL_WORK
    solved = _equilibrium(game) if game.hidden else _best_play(game, work, conditions)
    if solved:
        return solved
    trials = dataclasses.replace(conditions.aside(), seed=0)
    cost = _cost_of_iteration(game, search, work, trials)
    if game.chance or game.hidden:
        return _with_luck(game, search, budget, cost, trials, like)
    # Without luck, best play ends the same way every time. So a longer search gains as much as more matches do.
    matches = MATCHES_WITHOUT_LUCK * math.sqrt(work / USUAL_WORK)
    affordable = min(_rounded(work / matches / cost), MOST_ITERATIONS)
    return StrongPlay(_with_iterations(search, max(_iterations(search), affordable)))


def _best_play(game: Game, work: int, conditions: PlayConditions) -> StrongPlay | None:
    """Solve a game that hides nothing, if it is small enough."""
    positions = min(MOST_POSITIONS, work // WORK_PER_POSITION) // cost_of(game)
    try:
        solution = values.solution(game, positions, conditions.progress)
    except SpecError:
        return None
    return StrongPlay(load_agent("perfect"), values.by_seat(game, solution))


@per_game
def _equilibrium(game: Game) -> StrongPlay | None:
    """Solve a small game with hidden information, if all its equilibria have the same values."""
    if game.seats != 2 or cost_of(game) > 1:
        return None
    try:
        solver = cfr.solved(game)
    except SpecError:
        return None
    found = solver.result()
    least, most = game.amounts or (0, 1)
    if not solver.has_fixed_sum() or found.exploitability > NEARLY_EXACT * (most - least):
        return None
    return StrongPlay(load_agent("cfr"), list(found.values))


def _with_luck(
    game: Game, search: Agent, budget: Budget, cost: float, trials: PlayConditions, like: str | None
) -> StrongPlay:
    """Choose between `td` and the search that takes as long. Luck blurs each result, so many matches are needed."""
    matches = (Z / 2 / budget.precision) ** 2 if budget.precision else budget.matches
    work = min(budget.work or USUAL_WORK, math.ceil(matches * cost * _iterations(search)))
    if budget.work:
        affordable = _rounded(SEARCH_SHARE * budget.work / min(matches, MATCHES_WITH_LUCK) / cost)
        search = _with_iterations(search, min(_iterations(search), max(FEWEST_ITERATIONS, affordable)))
    by_search = StrongPlay(search, share=SEARCH_SHARE)
    if like == "mcts" or cost_of(game) > 1 or (work < LEAST_TO_LEARN and like != "td"):
        return by_search

    try:
        learner, trainings = _trainings.planned(game, load_agent("td"), max(work, LEAST_TO_LEARN), budget.precision)
        failure = td_trial.trial_of(game, learner, trials.jobs).failure
    except (EngineError, SpecError):  # its network is too large, or has diverged
        failure = "cannot be trained on its cells"
    if failure:
        return by_search._replace(failure=failure)
    if like != "td" and _iterations(search) > FEWEST_ITERATIONS:
        with contextlib.suppress(OverBudget):  # a search that is too slow for one duel is of no use either
            duel = td_trial.duel(game, learner, search, MATCHES_WITH_LUCK, trials, math.ceil(DUEL_SHARE * work))
            if duel.high < 0.5:
                return by_search
    return StrongPlay(learner, trainings=trainings, share=TD_SHARE)


def _cost_of_iteration(game: Game, search: Agent, work: int, trials: PlayConditions) -> float:
    """Return the simulated moves that a match takes for each iteration of the search."""
    weak = weak_play(search)
    series = Series(game, [weak], np.zeros((1, game.seats), np.int64), PILOT_MATCHES)
    pilot = run(series, trials, math.ceil(PILOT_SHARE * work))
    return float(pilot.facts[:, WORK].mean() / _iterations(weak))


def _rounded(iterations: float) -> int:
    """Round to one digit, so that variants of a game mostly get the same search."""
    return int(float(f"{iterations:.1g}"))


def _iterations(search: Agent) -> int:
    return int(agent_options(search.name)["iterations"])


def _with_iterations(search: Agent, iterations: int) -> Agent:
    return load_agent(search.name, iterations=iterations)
