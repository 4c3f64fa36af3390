"""`ladder`: the Elo gained per doubling of an agent's search budget."""

import itertools

import numpy as np

from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Caution, Estimate, Rows
from simulate.experiments import Budget, Experiment, tree_search
from simulate.experiments._pairings import Pairing, meet, points
from simulate.play.series import PlayConditions

DOUBLINGS = 6


def build() -> Experiment:
    return Experiment(agent=tree_search(256), run=run, unfit=unfit)


def unfit(game: Game, agent: Agent) -> str | None:
    if agent.budget is None:
        return f"{agent.name} has no search budget to double"
    if len(_budgets(agent)) < 2:
        return f"give the top of the ladder as {agent.budget}=N, with N from 2 up"
    return None


def _budgets(agent: Agent) -> list[int]:
    """Return the search budgets of the rungs, lowest first: the agent's own, halved up to DOUBLINGS times."""
    top = agent_options(agent.name)[agent.budget or ""]
    return sorted({max(1, round(top / 2**step)) for step in range(DOUBLINGS + 1)})


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    budgets = _budgets(agent)
    rungs = [load_agent(agent.name, **{agent.budget or "": size}) for size in budgets]
    meetings = meet(game, [Pairing(upper, lower) for lower, upper in itertools.pairwise(rungs)], budget, conditions)
    scores = meetings.mean_scores()
    margin = 0.5 / (meetings.matches + 1)  # a clean sweep counts as dropping half a point

    def heights(means: Rows) -> Rows:
        """Return the Elo of each rung above the lowest, for each row of mean scores."""
        kept = np.clip(means, margin, 1 - margin)
        return np.cumsum(400 * np.log10(kept / (1 - kept)), axis=1)

    def height(rung: int) -> tuple[float, float, float]:
        return scores.of(lambda means: heights(means)[:, rung])

    doublings = np.log2(budgets) - np.log2(budgets).mean()
    slope = scores.of(lambda means: heights(means) @ doublings[1:] / (doublings @ doublings))
    elo, low, high = zip(*map(height, range(len(rungs) - 1)), strict=True)
    curve = points(scores, budget=budgets[1:], against=budgets[:-1], elo=elo, elo_low=low, elo_high=high)
    if game.sides == 1:
        for point, mean in zip(curve, meetings.amounts.mean(axis=0), strict=True):
            point["points"] = float(mean)
    row = meetings.estimate(slope, curve=curve)
    if (scores.means == 1).any():
        return row.warned(Caution("a rung won every match against the one below, so the value is a lower bound"))
    return row
