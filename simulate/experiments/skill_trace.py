"""`skill-trace`: how long more search keeps paying (Browne, 2022), as Ludii measures it."""

import numpy as np

from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Caution, Estimate, Rows
from simulate.experiments import Budget, Experiment, by_sight
from simulate.experiments._pairings import Pairing, meet, points
from simulate.play.series import PlayConditions

LEVELS, FEWEST_LEVELS = 8, 3
AHEAD = 9  # the level at which the regression line is read
LEAST_TAPES = 12  # levels that the cap on work would leave with fewer are dropped


def build() -> Experiment:
    return Experiment(agent=by_sight("uct", "ismcts"), run=run, unfit=unfit)


def unfit(game: Game, agent: Agent) -> str | None:
    return None if "per_move" in agent_options(agent.name) else "it needs a tree search, uct or ismcts"


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    searches = [load_agent(agent.name, iterations=2 ** (level + 1), per_move=True) for level in range(LEVELS + 1)]
    pairings = [Pairing(searches[level + 1], searches[level]) for level in range(LEVELS)]
    levels = LEVELS
    if budget.work:  # each level costs twice the one before
        trial = meet(game, pairings[:1], Budget(1), conditions.aside())
        affordable = budget.work / (LEAST_TAPES * trial.summary["work"])
        levels = int(np.clip(np.log2(affordable + 1), FEWEST_LEVELS, LEVELS))
    meetings = meet(game, pairings[:levels], budget, conditions)
    scores = meetings.mean_scores()
    (line,), (area,) = _line_and_area(scores.means[None])
    curve = points(scores, level=range(levels))
    row = meetings.estimate(scores.of(_trace), line=float(line), area=float(area), levels=levels, curve=curve)
    if levels < LEVELS:
        text = f"the cap on work left room for {levels} of the {LEVELS} levels, so it may not compare with other games'"
        return row.warned(Caution(text))
    return row


def _line_and_area(scores: Rows) -> tuple[Rows, Rows]:
    """Return, for each row of scores by level, the regression line's utility at level AHEAD, and the mean utility."""
    utility = 2 * scores - 1
    levels = np.arange(scores.shape[1])
    slope, start = np.polyfit(levels, utility.T, 1)
    return np.clip(start + AHEAD * slope, 0, 1), np.maximum(utility, 0).mean(axis=1)


def _trace(scores: Rows) -> Rows:
    """Return the skill trace for each row of scores by level."""
    line, area = _line_and_area(scores)
    return line + (1 - line) * area
