"""The figures of a game that a forecast may rest on. All come from its rules, and none from its evaluation."""

from typing import Any, NamedTuple

import numpy as np

from simulate.agents import load_agent
from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.forecast.survey import FEWEST, Survey, survey
from simulate.forecast.turns import BITS, CHANCE_BITS, SURPRISES, TURNS
from simulate.play.series import PlayConditions

AGENT = "softmax"
WORK = 1_200_000_000  # simulated moves, at most
COMPETENT_MATCHES, COMPETENT_PART = 60, 1 / 16  # at most, and their part of the work
EXTERNAL_PART = 1 / 2  # where each step is dear
FIRST_MATCHES, MOST_GROWTH = 50, 6  # at random
CLOSE_ENOUGH = 0.09  # half the interval of the random share, over the share
LEAST_SHARE = 0.15  # a smaller one is wanted no closer than this


class Measured(NamedTuple):
    """A game's features. Each has its value first, and then many draws of what it might be."""

    features: dict[str, Floats]
    matches: int
    cut_short: bool
    always_alike: bool  # whether every match had the same result
    summary: dict[str, Any]  # of the competent matches


def measure(game: Game, agent: Agent, matches: int, work: int | None, conditions: PlayConditions) -> Measured:
    """Play the agent against itself, and then at random."""
    part = work and max(1, int(work * (EXTERNAL_PART if isinstance(game, ExternalGame) else COMPETENT_PART)))
    competent = survey(game, agent, min(matches, COMPETENT_MATCHES), part, conditions.during(0, 0.3), weighed=False)
    random, cut_short = _at_random(game, matches, work and part and work - part, conditions.during(0.3, 1))
    counts, random_counts, share = competent.mean_counts(), random.mean_counts(), random.shares()
    drawn = np.ptp(competent.payoffs, axis=1) == 0
    ahead, random_ahead = (each[:, BITS] / (1 + each[:, SURPRISES]) for each in (counts, random_counts))
    between = np.sqrt(ahead * random_ahead)  # engines end a match sooner than people do, and random players later
    weighted = (1 + counts[:, SURPRISES]) / (1 + counts[:, SURPRISES] * (1 - share))
    features = {
        "turns": counts[:, TURNS],
        "bits": counts[:, BITS],
        "random_bits": random_counts[:, BITS],
        "bits_per_surprise": between,
        "competent_bits_per_surprise": ahead,
        "random_bits_per_surprise": random_ahead,
        "bits_per_weighted_surprise": between * weighted,
        "random_choice_share": share,
        "surprises": counts[:, SURPRISES],
        "chance_bits": counts[:, CHANCE_BITS],
        "chance": np.full_like(share, competent.by_chance),
        "draws": np.full_like(share, drawn.mean()),
    }
    payoffs = np.vstack([competent.payoffs, random.payoffs])
    few = len(competent.counts) < FEWEST
    return Measured(features, len(payoffs), cut_short or few, not np.ptp(payoffs, axis=0).any(), competent.summary)


def _at_random(game: Game, most: int, work: int | None, conditions: PlayConditions) -> tuple[Survey, bool]:
    """Ever more random matches, until their share of choice is known closely. Also whether a cap ended them first."""
    matches = min(most, FIRST_MATCHES)
    while True:
        played = survey(game, load_agent("random"), matches, work, conditions)
        shares = played.shares()
        excess = np.ptp(np.quantile(shares, [0.025, 0.975])) / 2 / max(shares[0], LEAST_SHARE) / CLOSE_ENOUGH
        if excess <= 1 or matches == most or played.summary["stopped_at_work_cap"]:
            return played, bool(excess > 1)
        matches = min(most, int(matches * np.clip(1.2 * excess**2, 1.5, MOST_GROWTH)))
