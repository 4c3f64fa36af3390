"""The figures of a game that a forecast may rest on. All come from its rules, and none from its evaluation."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simulate.agents import load_agent
from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.forecast.model import CAREFUL_SHARE, PLAN, SHARE, careful, term
from simulate.forecast.survey import FEWEST, Survey, survey
from simulate.forecast.turns import BITS, CHANCE_BITS, DICE_BITS, GAMBLES, PLAN_BITS, SURPRISES, TURNS
from simulate.play.series import PlayConditions

AGENT = "softmax"
WORK = 600_000_000  # simulated moves, at most
SAMPLING = 5e5  # the simulated moves that weigh the choices of one random match against its chance
COMPETENT_MATCHES = 60  # the most matches that the competent agent plays
COMPETENT_PART = 1 / 8  # their part of the work
EXTERNAL_PART = 1 / 2  # their part in an external game, whose steps are slow
COMPETENT_PROGRESS = 0.3  # their part of the progress bar
FIRST_COMPETENT, FIRST_RANDOM = 6, 100  # the matches of the first round
MATCHES_PER_TURN = 2  # in the first round of random matches, at least
LEAST_GROWTH, MOST_GROWTH = 1.25, 3  # the factor from one round of matches to the next

# Errors of sampling, as the half-width of a 95% interval over the forecast. The model's own is from 0.4 to over 1.
CLOSE_ENOUGH = 0.05  # play stops here
TOO_ROUGH = 0.15  # if a cap leaves more, the forecast warns
LEAST_SHARE = 0.15  # a smaller share need be known no more closely than this one
OFTEN_DRAWN = 0.5  # more draws may make a game unlike the known ones, which a few matches must not decide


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

    def competent_survey(matches: int) -> Survey:
        return survey(game, agent, matches, competent_work, conditions.during(0, COMPETENT_PROGRESS), sampling=0)

    def random_survey(matches: int) -> Survey:
        rest = conditions.during(COMPETENT_PROGRESS, 1)
        return survey(game, load_agent("random"), matches, random_work, rest, SAMPLING)

    most_competent = min(matches, COMPETENT_MATCHES)
    competent = _until_close(competent_survey, _error_by_plan, FIRST_COMPETENT, most_competent)
    if _drawn(competent) > OFTEN_DRAWN:
        competent = competent_survey(most_competent)
    first_random = FIRST_RANDOM
    if competent.by_chance:  # a few long matches may miss the rare large steps, and so seem to agree closely
        first_random = max(FIRST_RANDOM, round(MATCHES_PER_TURN * competent.counts[:, TURNS].mean()))
    random = _until_close(random_survey, _error_by_share, first_random, matches)
    payoffs = np.vstack([competent.payoffs, random.payoffs])
    return Measured(
        features=_features(competent, random),
        matches=len(payoffs),
        cut_short=_error_by_share(random) > TOO_ROUGH or len(competent.counts) < FEWEST,
        always_alike=not np.ptp(payoffs, axis=0).any(),
        summary=competent.summary,
    )


def _features(competent: Survey, random: Survey) -> dict[str, Floats]:
    """Work out the features from the surveys of competent and of random play."""
    counts = competent.mean_counts()
    random_counts = random.mean_counts()
    share = random.shares()

    def per_surprise(column: int) -> Floats:
        # Engines end a match sooner than people do, and random players later, so people are put between the two.
        return np.sqrt(_per_surprise(counts, column) * _per_surprise(random_counts, column))

    def part(column: int, whole: int) -> Floats:
        return (counts + random_counts)[:, column] / np.maximum((counts + random_counts)[:, whole], 1e-9)

    return {
        "turns": counts[:, TURNS],
        "bits": counts[:, BITS],
        "bits_per_surprise": per_surprise(BITS),
        PLAN: per_surprise(PLAN_BITS),
        SHARE: share,
        CAREFUL_SHARE: careful(share),
        "gambles": part(GAMBLES, TURNS),
        "dice": part(DICE_BITS, CHANCE_BITS),
        "chance": np.full_like(share, competent.by_chance),
        "draws": np.full_like(share, _drawn(competent)),
    }


def _drawn(played: Survey) -> float:
    """Return the share of the matches that were drawn."""
    return float(np.mean(np.ptp(played.payoffs, axis=1) == 0))


def _per_surprise(counts: Floats, column: int) -> Floats:
    return counts[:, column] / (1 + counts[:, SURPRISES])


def _until_close(play: Callable[[int], Survey], error: Callable[[Survey], float], first: int, most: int) -> Survey:
    """Survey ever more matches, from `first` up to `most`, until their `error` is small or a cap on work ends play."""
    matches = min(most, first)
    while True:
        played = play(matches)
        excess = error(played) / CLOSE_ENOUGH
        if excess <= 1 or matches == most or played.summary["stopped_at_work_cap"]:
            return played
        growth = np.clip(excess**2, LEAST_GROWTH, MOST_GROWTH)  # an interval narrows with the root of the matches
        matches = min(most, int(matches * growth))


def _error_by_plan(competent: Survey) -> float:
    """Return about how far the error in the bits of a plan may move the forecast, as a part of it."""
    terms = term(PLAN, _per_surprise(competent.mean_counts(), PLAN_BITS))
    return _half_width(terms) / max(terms[0], 1)


def _error_by_share(random: Survey) -> float:
    """Return about how far the error in the share of choice may move the forecast, as a part of it."""
    shares = random.shares()
    return _half_width(shares) / max(shares[0], LEAST_SHARE) / 2  # the forecast goes about by the share's root


def _half_width(draws: Floats) -> float:
    return float(np.ptp(np.quantile(draws, [0.025, 0.975])) / 2)
