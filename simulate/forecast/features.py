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
COMPETENT_MATCHES = 60  # the most matches that the competent agent plays
COMPETENT_PART = 1 / 16  # their part of the work
EXTERNAL_PART = 1 / 2  # their part in an external game, whose steps are slow
COMPETENT_PROGRESS = 0.3  # their part of the progress bar
FIRST_MATCHES = 50  # the first round of random matches
LEAST_GROWTH, MOST_GROWTH = 1.5, 6  # the factor from one round of random matches to the next
CLOSE_ENOUGH = 0.09  # the wanted half-width of the random share's interval, relative to the share
LEAST_SHARE = 0.15  # a smaller share need be known no more closely than this one


class Measured(NamedTuple):
    """A game's features. Each has its value first, and then many draws of what it might be."""

    features: dict[str, Floats]
    matches: int
    cut_short: bool  # whether a cap ended play before the features were known closely
    always_alike: bool  # whether every match had the same result
    summary: dict[str, Any]  # of the competent matches


def measure(game: Game, agent: Agent, matches: int, work: int | None, conditions: PlayConditions) -> Measured:
    """Measure a game's features: play the agent against itself, and then at random, within `matches` and `work`."""
    competent_work = random_work = None
    if work:
        part = EXTERNAL_PART if isinstance(game, ExternalGame) else COMPETENT_PART
        competent_work = max(1, int(work * part))
        random_work = work - competent_work
    competent_matches = min(matches, COMPETENT_MATCHES)
    competent = survey(
        game, agent, competent_matches, competent_work, conditions.during(0, COMPETENT_PROGRESS), weighed=False
    )
    random, cut_short = _at_random(game, matches, random_work, conditions.during(COMPETENT_PROGRESS, 1))
    payoffs = np.vstack([competent.payoffs, random.payoffs])
    return Measured(
        features=_features(competent, random),
        matches=len(payoffs),
        cut_short=cut_short or len(competent.counts) < FEWEST,
        always_alike=not np.ptp(payoffs, axis=0).any(),
        summary=competent.summary,
    )


def _features(competent: Survey, random: Survey) -> dict[str, Floats]:
    """Work out the features from the surveys of competent and of random play."""
    counts = competent.mean_counts()
    random_counts = random.mean_counts()
    share = random.shares()
    competent_rate = counts[:, BITS] / (1 + counts[:, SURPRISES])
    random_rate = random_counts[:, BITS] / (1 + random_counts[:, SURPRISES])
    # Engines end a match sooner than people do, and random players later, so people are put between the two.
    bits_per_surprise = np.sqrt(competent_rate * random_rate)
    weighting = (1 + counts[:, SURPRISES]) / (1 + counts[:, SURPRISES] * (1 - share))
    drawn = np.ptp(competent.payoffs, axis=1) == 0
    return {
        "turns": counts[:, TURNS],
        "bits": counts[:, BITS],
        "random_bits": random_counts[:, BITS],
        "bits_per_surprise": bits_per_surprise,
        "competent_bits_per_surprise": competent_rate,
        "random_bits_per_surprise": random_rate,
        "bits_per_weighted_surprise": bits_per_surprise * weighting,
        "random_choice_share": share,
        "surprises": counts[:, SURPRISES],
        "chance_bits": counts[:, CHANCE_BITS],
        "chance": np.full_like(share, competent.by_chance),
        "draws": np.full_like(share, drawn.mean()),
    }


def _at_random(game: Game, most: int, work: int | None, conditions: PlayConditions) -> tuple[Survey, bool]:
    """Survey ever more random matches, up to `most`, until their share of choice is known closely.

    Returns the survey, and whether a cap ended it first.
    """
    matches = min(most, FIRST_MATCHES)
    while True:
        played = survey(game, load_agent("random"), matches, work, conditions)
        shares = played.shares()
        half_width = np.ptp(np.quantile(shares, [0.025, 0.975])) / 2
        excess = half_width / max(shares[0], LEAST_SHARE) / CLOSE_ENOUGH
        if excess <= 1 or matches == most or played.summary["stopped_at_work_cap"]:
            return played, bool(excess > 1)
        growth = np.clip(1.2 * excess**2, LEAST_GROWTH, MOST_GROWTH)  # a fifth more than should be needed
        matches = min(most, int(matches * growth))
