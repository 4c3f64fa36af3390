"""Matches among equals with every decision noted, for CardStock's design heuristics."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simulate.agents import load_agent
from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate, Means
from simulate.experiments import Budget, needs_opponent
from simulate.play.head_to_head import opening_needed
from simulate.play.match import BEST, NOTED, NUMBER, OPTIONS, SEAT
from simulate.play.series import PlayConditions, Series, run

TRIAL_MATCHES = 20
MOST_POINTS = 400  # of a curve by move number
STAGES = 20  # of a lead history


class Decisions:
    """The decisions of some matches. `notes` has a row for each, as in `Outcomes`, and `match` says whose it is."""

    def __init__(self, game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> None:
        opening = opening_needed(game, [agent] * game.seats, conditions)
        lineup = np.zeros((1, game.seats), np.int64)
        self._series = Series(game, [agent], lineup, budget.matches, opening=opening, watched=True)
        self._outcomes = run(self._series, conditions, budget.work)
        self.notes, self.matches = self._outcomes.notes, len(self._outcomes.facts)
        self.match = np.repeat(np.arange(self.matches), self._outcomes.facts[:, NOTED])

    def totals(self, *figures: ArrayLike) -> Floats:
        """Each match's sum of each figure, which has a value per decision."""
        columns = (np.broadcast_to(np.asarray(figure, float), len(self.match)) for figure in figures)
        return np.column_stack([np.bincount(self.match, column, self.matches) for column in columns])

    def mean(self, figure: Floats, among: np.ndarray, lacking: str, **details: Any) -> Estimate:
        """The mean of a figure over the decisions `among`. `lacking` says why there may be none."""
        if not among.any():
            return Estimate.undefined(lacking, self.matches, "matches")
        totals = self.totals(np.where(among, figure, 0), among)
        value = totals[:, 0].sum() / totals[:, 1].sum()
        # The ratio errs by the mean of each match's excess over it, in units of a match's mean count.
        _, low, high = Means((totals @ [1, -value])[:, None] / totals[:, 1].mean()).column(0)
        return self.estimate((value, value + min(low, 0), value + max(high, 0)), **details)

    def estimate(self, figures: tuple[float, float, float], **details: Any) -> Estimate:
        """A value and its interval, with what was played for it."""
        if self.matches < 2:
            return Estimate.undefined("one match gives no interval. Raise --matches or --work", 1, "matches")
        return Estimate(*figures, self.matches, {"unit": "matches", **details, **self._series.summary(self._outcomes)})

    def options_by(self, group: np.ndarray) -> list[float | None]:
        """The mean number of legal moves for each group from 0 up."""
        counts, sums = np.bincount(group)[:MOST_POINTS], np.bincount(group, self.notes[:, OPTIONS])
        return [total / count if count else None for total, count in zip(sums, counts, strict=False)]

    def by_winners(self) -> np.ndarray:
        """Which decisions were made by a seat that finished first, where not all sides tied."""
        payoffs = self._outcomes.payoffs
        won = (payoffs == payoffs.max(axis=1, keepdims=True)) & (np.ptp(payoffs, axis=1, keepdims=True) > 0)
        return won[self.match, self.notes[:, SEAT].astype(int)]

    def shortfall(self) -> Floats:
        """How far each decision's best estimate lies below the lead: halfway between first and second place."""
        sides = self._series.game.sides
        return (1 + (sides - 2) / (sides - 1)) / 2 - self.notes[:, BEST]

    def lead_history(self) -> dict[str, list[float | None]]:
        """The mean best estimate of the winners and of the others, in equal stages of a match."""
        ends = np.zeros(self.matches)
        np.maximum.at(ends, self.match, self.notes[:, NUMBER] + 1)
        stage, winners = (STAGES * self.notes[:, NUMBER] / ends[self.match]).astype(int), self.by_winners()
        return {
            name: [self.notes[at, BEST].mean() if (at := own & (stage == k)).any() else None for k in range(STAGES)]
            for name, own in (("winners", winners), ("others", ~winners))
        }


def has_choices(game: Game) -> bool:
    """Whether random play ever meets two legal moves."""
    trial = Decisions(game, load_agent("random"), Budget(TRIAL_MATCHES), PlayConditions(0, 1))
    return bool((trial.notes[:, OPTIONS] > 1).any())


def needs_choices(game: Game, agent: Agent) -> str | None:
    """`Experiment.unfit` for a measure of decisions."""
    return None if has_choices(game) else "nobody ever has a choice"


def needs_estimates(game: Game, agent: Agent) -> str | None:
    """`Experiment.unfit` for a measure of how a seat rates its moves."""
    if agent.blunder or not agent.budget:
        return f"{agent.name} does not value every move. Use a search without blunders"
    return needs_choices(game, agent)


def needs_winner(game: Game, agent: Agent) -> str | None:
    """`Experiment.unfit` for a measure of the winner's lead."""
    return needs_opponent(game, agent) or needs_estimates(game, agent)
