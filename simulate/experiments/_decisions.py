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

TRIAL_MATCHES = 20  # played at random, to see whether the game has choices
MOST_POINTS = 400  # of a curve by move number
STAGES = 20  # of a lead history


class Decisions:
    """The decisions of some matches in which one agent takes all seats. Making the object plays them.

    `notes` has a row for each decision, as in `Outcomes`, and `match` gives the match in which it was made.
    """

    def __init__(self, game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> None:
        opening = opening_needed(game, [agent] * game.seats, conditions)
        lineup = np.zeros((1, game.seats), np.int64)
        self._series = Series(game, [agent], lineup, budget.matches, opening=opening, watched=True)
        self._outcomes = run(self._series, conditions, budget.work)
        self.notes = self._outcomes.notes
        self.matches = len(self._outcomes.facts)
        self.match = np.repeat(np.arange(self.matches), self._outcomes.facts[:, NOTED])

    def totals(self, *figures: ArrayLike) -> Floats:
        """Sum figures that have a value per decision. The result has a row per match and a column per figure."""
        columns = (np.broadcast_to(np.asarray(figure, float), len(self.match)) for figure in figures)
        return np.column_stack([np.bincount(self.match, column, self.matches) for column in columns])

    def mean(self, figure: Floats, among: np.ndarray, lacking: str, **details: Any) -> Estimate:
        """Estimate a figure's mean over the decisions marked in `among`. `lacking` says why there may be none."""
        if not among.any():
            return Estimate.undefined(lacking, self.matches, "matches")
        totals = self.totals(np.where(among, figure, 0), among)
        sums, counts = totals.T
        value = sums.sum() / counts.sum()
        # The ratio errs by the mean of each match's excess over it, in units of a match's mean count.
        excess = totals @ [1, -value]
        _, low, high = Means(excess[:, None] / counts.mean()).column(0)
        return self.estimate((value, value + min(low, 0), value + max(high, 0)), **details)

    def estimate(self, figures: tuple[float, float, float], **details: Any) -> Estimate:
        """Return `figures`, a value and its interval, as an estimate whose details say what was played."""
        if self.matches < 2:
            return Estimate.undefined("one match gives no interval. Raise --matches or --work", 1, "matches")
        return Estimate(*figures, self.matches, {"unit": "matches", **details, **self._series.summary(self._outcomes)})

    def options_by(self, group: np.ndarray) -> list[float | None]:
        """Return the mean number of legal moves in each group, given each decision's group from 0 up."""
        counts = np.bincount(group)[:MOST_POINTS]
        sums = np.bincount(group, self.notes[:, OPTIONS])
        return [total / count if count else None for total, count in zip(sums, counts, strict=False)]

    def by_winners(self) -> np.ndarray:
        """Mark the decisions of seats that finished first, in matches where not all sides tied."""
        payoffs = self._outcomes.payoffs
        won = (payoffs == payoffs.max(axis=1, keepdims=True)) & (np.ptp(payoffs, axis=1, keepdims=True) > 0)
        return won[self.match, self.notes[:, SEAT].astype(int)]

    def shortfall(self) -> Floats:
        """Return how far each decision's best estimate lies below the lead, midway between the first two places."""
        sides = self._series.game.sides
        second_place = (sides - 2) / (sides - 1)
        return (1 + second_place) / 2 - self.notes[:, BEST]

    def lead_history(self) -> dict[str, list[float | None]]:
        """Return the mean best estimate of the winners and of the others, in each of STAGES equal parts of a match."""
        lengths = np.zeros(self.matches)
        np.maximum.at(lengths, self.match, self.notes[:, NUMBER] + 1)
        stage_of = (STAGES * self.notes[:, NUMBER] / lengths[self.match]).astype(int)

        def history(among: np.ndarray) -> list[float | None]:
            by_stage = [self.notes[among & (stage_of == stage), BEST] for stage in range(STAGES)]
            return [estimates.mean() if len(estimates) else None for estimates in by_stage]

        winners = self.by_winners()
        return {"winners": history(winners), "others": history(~winners)}


def has_choices(game: Game) -> bool:
    """Return whether random play ever meets two legal moves."""
    trial = Decisions(game, load_agent("random"), Budget(TRIAL_MATCHES), PlayConditions(0, 1))
    return bool((trial.notes[:, OPTIONS] > 1).any())


def needs_choices(game: Game, agent: Agent) -> str | None:
    """Serve as `Experiment.unfit` for a measure of decisions."""
    return None if has_choices(game) else "nobody ever has a choice"


def needs_estimates(game: Game, agent: Agent) -> str | None:
    """Serve as `Experiment.unfit` for a measure of how a seat rates its moves."""
    if agent.blunder or not agent.budget:
        return f"{agent.name} does not value every move. Use a search without blunders"
    return needs_choices(game, agent)


def needs_winner(game: Game, agent: Agent) -> str | None:
    """Serve as `Experiment.unfit` for a measure of the winner's lead."""
    return needs_opponent(game, agent) or needs_estimates(game, agent)
