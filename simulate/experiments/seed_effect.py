"""`seed-effect`: the share of the variance in results that the deal or the dice explain, among equal agents.

Each tape is played several times, with fresh random streams for the agents. The value is the correlation between a
seat's results in two matches on one tape.
"""

import math

import numpy as np

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Caution, Estimate, Means, Rows
from simulate.experiments import Budget, Experiment
from simulate.play.series import PlayConditions, Series
from simulate.play.series import run as play

REPLAYS = 4  # the matches on each tape


def build() -> Experiment:
    return Experiment(agent=lambda game: "pipmc", run=run)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    if budget.precision and not game.chance:  # there is no tape, so no match is needed
        return Estimate.exactly(0.0)
    tapes = max(2, math.ceil(budget.matches / REPLAYS))
    series = Series(game, [agent], np.zeros((1, game.seats), np.int64), tapes * REPLAYS, REPLAYS)
    outcomes = play(series, conditions, budget.work)
    results = outcomes.payoffs[:, : game.sides]
    if not game.amounts:  # only the order counts, so take the sides beaten less those lost to
        results = np.sign(results[:, :, None] - results[:, None, :]).sum(axis=2)
    if not np.ptp(results, axis=0).any():
        return Estimate.undefined("every match had the same result", len(results), "matches")
    by_tape = (results - results.mean(axis=0)).reshape(-1, REPLAYS, game.sides)
    count = len(by_tape)
    if count < 2:
        return Estimate.undefined("the cap on work left room for one tape only", len(results), "matches")
    # One-way analysis of variance, with a term per tape:
    between = (by_tape.mean(axis=1) ** 2).sum(axis=1) * count / (count - 1)
    within = by_tape.var(axis=1, ddof=1).sum(axis=1)
    scale = max(between.max(), within.max())
    figures = Means(np.c_[between, within], (0, scale)).of(_share)
    row = Estimate(*figures, len(results), {"unit": "matches", **series.summary(outcomes)})
    if agent.steady and not agent.blunder and game.chance:
        return row.warned(
            Caution(f"{agent.name} plays almost alike each time, so the tape gets the credit for its choices too")
        )
    return row


def _share(means: Rows) -> Rows:
    """Return the intraclass correlation, for each row of mean variances between tapes and within them."""
    between, within = means.T
    explained = between - within / REPLAYS
    return np.clip(explained / (explained + within), 0, 1)
