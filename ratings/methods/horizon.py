"""`horizon`: the number of matches after which skill explains half the variance of a player's total.

It follows from the spread of skills, by `edge` for amounts, `drifting` for other matches that are dated, and else
`latent`. So does its interval. Lower means more skill.
"""

import math
from typing import Any

import numpy as np
from scipy.special import expit, ndtri

from ratings.common.run import Run
from ratings.methods import Method, MethodTraits
from ratings.methods.elo_fit import matches_needed
from ratings.stats.match_log import LOGIT, MatchLog
from ratings.stats.money.amounts import Amounts
from ratings.stats.skill_share import SkillShare
from simulate.estimates import Estimate, Z

TRAITS = MethodTraits("matches")
DATED = 0.9  # the share of matches that must have a date for skills to be followed over time
NO_SKILL = "the results do not show skill for sure, so no number of matches is known to be enough"


def estimate(
    log: MatchLog | Amounts, run: Run, *, min_games: int = 1, advantage: bool = True, site_ratings: bool = True
) -> Estimate:
    """Fit the spread of skills, and turn it into a number of matches. The options go to that fit."""
    if isinstance(log, Amounts):
        return of_edge(Method("edge", min_games=min_games)(log, run))
    method = Method(usual_fit(log), min_games=min_games, advantage=advantage, site_ratings=site_ratings)
    return of_spread(log, method(log, run)).noting(method=method.name)


def usual_fit(log: MatchLog) -> str:
    """Name the method that gives this log's spread of skills at one moment."""
    days = log.day[~np.isnan(log.day)]
    if len(days) >= DATED * log.matches and np.ptp(days) > 0:
        return "drifting"
    return "latent"


def skill_share(log: MatchLog, spread: Estimate) -> SkillShare:
    """Return skill's share of one match as a function of the spread, under the draws and advantage of a fit."""
    return SkillShare(log, spread.details["draw_threshold"], spread.details["advantage"] or 0.0)


def of_spread(log: MatchLog, spread: Estimate) -> Estimate:
    """Turn a fitted spread, whose draws follow the ordered logit, into a horizon."""
    if "draw_threshold" not in spread.details:  # nothing could be fitted
        return spread
    share_at = skill_share(log, spread)

    def matches_at(elo_points: float | None) -> float | None:
        return None if elo_points is None else matches_for(share_at(elo_points))

    value = matches_at(spread.value)
    low = matches_at(spread.high)  # the wider the spread, the fewer the matches
    high = matches_at(spread.low)
    details: dict[str, Any] = {
        key: spread.details[key] for key in ("unit", "reason", "converged", "site_ratings") if key in spread.details
    }
    if spread.value is None:
        return Estimate(None, 0.0, high, spread.n, details, spread.cautions)
    if spread.high is None and spread.low is not None:
        low = 0.0
    if value is None or spread.low == 0:  # with no upper end there is only a lower bound
        details |= {"skill_share": share_at(spread.value), "reason": NO_SKILL}
        return Estimate(None, low, None, spread.n, details, spread.cautions)
    needed = _matches_to_lead(log, spread.value, spread.details["draw_threshold"])
    figures = {"skill_share": 1 / (1 + value), "matches_needed": needed, "spread": spread.value}
    return Estimate(value, low, high, spread.n, figures | details, spread.cautions)


def _matches_to_lead(log: MatchLog, spread: float, draw_threshold: float) -> int | None:
    """Count the matches, draws included, after which a player one spread better is ahead three times in four."""
    lead = spread * LOGIT * len(log.place) / len(log.player)  # a team shares out its member's lead
    win = expit(lead - draw_threshold * LOGIT)
    loss = expit(-lead - draw_threshold * LOGIT)
    decided = matches_needed(float(win / (win + loss)))
    if decided is None:
        return None
    return math.ceil(decided / float(win + loss) - 1e-9)


def of_edge(edge: Estimate) -> Estimate:
    """Turn an edge into a horizon: the square of the noise over the edge. The interval allows for errors in both."""
    if edge.value is None:
        return edge
    noise = edge.details["noise"]
    noise_half_width = Z * edge.details.get("noise_error", 0)

    def matches_at(bound: float | None, direction: int) -> float | None:
        if not bound:
            return None
        edge_half_width = abs(math.log(bound / edge.value)) if edge.value else 0.0
        widening = math.hypot(edge_half_width, noise_half_width) - edge_half_width
        return float((noise / bound * math.exp(direction * widening)) ** 2)

    value = None if edge.low == 0 else matches_at(edge.value, 0)  # with no upper end there is only a lower bound
    low = matches_at(edge.high, -1)
    high = matches_at(edge.low, 1)
    if low is None and edge.low is not None:
        low = 0.0
    figures: dict[str, object] = {"skill_share": edge.value**2 / (edge.value**2 + noise**2), "reason": NO_SKILL}
    if value is not None:
        figures = {"skill_share": 1 / (1 + value), "matches_needed": max(math.ceil(ndtri(0.75) ** 2 * value), 1)}
    details = figures | {"spread": edge.value, "method": "edge"} | edge.details
    return Estimate(value, low, high, edge.n, details, edge.cautions)


def matches_for(skill_share: float) -> float | None:
    """Return the horizon of a game in which skill has this share of one match, or None if it has none."""
    return 1 / skill_share - 1 if skill_share > 0 else None
