"""Choosing who plays when `balance` asks for strong play: a solver where one can be had, and else a long search."""

import math
from typing import NamedTuple

import numpy as np

from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.external_game import cost_of
from simulate.core.game import Game
from simulate.errors import SpecError
from simulate.play.match import WORK
from simulate.play.series import PlayConditions, Series, run
from simulate.solvers import cfr, values
from simulate.solvers.infosets import per_game

USUAL_WORK = 200_000_000  # that the players are chosen for, if play has no cap on work
MOST_POSITIONS = 2_000_000  # of a game that is solved. They take a few seconds
WORK_PER_POSITION = 100  # what solving costs, in simulated moves
NEARLY_EXACT = 1e-4  # the exploitability of an equilibrium that counts as found, as a share of the range of payoffs

MOST_ITERATIONS = 100_000
USUAL_MATCHES = 30  # of a long search, that USUAL_WORK is to pay for. A hundred times the work pays for 300
WEAK_ITERATIONS = 20
PILOT_MATCHES = 10  # of weak play, which show what a search costs
PILOT_SHARE = 0.01  # of the work, at most


class StrongPlay(NamedTuple):
    """The player of every seat, and what is known exactly of its play."""

    agent: Agent
    values: list[float] | None = None
    """If the game is solved: each seat's expected score, or its expected amount where payoffs are amounts."""


def strong_play(game: Game, search: Agent, work: int | None, conditions: PlayConditions) -> StrongPlay:
    """Return the strongest play that `work` simulated moves can pay for. It is no weaker than the tree `search`."""
    work = work or USUAL_WORK
    solved = _equilibrium(game) if game.hidden else _best_play(game, work, conditions)
    if solved:
        return solved
    if game.chance or game.hidden:  # luck blurs each result, so more matches gain more than a longer search
        return StrongPlay(search)
    return StrongPlay(_long_search(game, search, work, conditions))


def weak_play(search: Agent) -> Agent:
    """Return the tree `search` cut so short that it does little more than to take a win that lies at hand."""
    return load_agent(search.name, iterations=min(WEAK_ITERATIONS, _iterations(search)))


def _iterations(search: Agent) -> int:
    return int(agent_options(search.name)["iterations"])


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


def _long_search(game: Game, search: Agent, work: int, conditions: PlayConditions) -> Agent:
    """Return the search with as many iterations as the work allows. More work buys matches and iterations alike."""
    weak = weak_play(search)
    series = Series(game, [weak], np.zeros((1, game.seats), np.int64), PILOT_MATCHES)
    pilot = run(series, conditions.aside(), math.ceil(PILOT_SHARE * work))
    work_per_iteration = pilot.facts[:, WORK].mean() / _iterations(weak)  # in a whole match
    matches = USUAL_MATCHES * math.sqrt(work / USUAL_WORK)
    affordable = int(float(f"{work / matches / work_per_iteration:.1g}"))  # rounded, so that like variants get the same
    return load_agent(search.name, iterations=max(_iterations(search), min(affordable, MOST_ITERATIONS)))
