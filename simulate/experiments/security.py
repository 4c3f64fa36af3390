"""`security`: the share of the winner's moves at which it was in the lead, after CardStock."""

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget, Experiment
from simulate.experiments._decisions import Decisions, needs_winner
from simulate.play.series import PlayConditions


def build() -> Experiment:
    return Experiment(agent=lambda game: "pipmc", run=run, unfit=needs_winner)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    decisions = Decisions(game, agent, budget, conditions)
    leading = (decisions.shortfall() <= 0).astype(float)
    return decisions.mean(
        leading, decisions.by_winners(), "no match had a winner", lead_history=decisions.lead_history()
    )
