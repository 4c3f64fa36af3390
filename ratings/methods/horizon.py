"""`horizon`: the number of matches after which skill explains half the variance of a player's total.

It follows from the spread of skills, by `edge` for amounts, `drifting` for other matches that are dated, and else
`latent`. So does its interval. Lower means more skill.
"""

import math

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
NO_SKILL = "the results show no skill, so no number of matches is known to be enough"


def estimate(log: MatchLog | Amounts, run: Run, *, min_games: int = 1, advantage: bool = True) -> Estimate:
    if isinstance(log, Amounts):
        return of_edge(Method("edge", min_games=min_games)(log, run))
    method = Method(usual_fit(log), min_games=min_games, advantage=advantage)
    spread = method(log, run)
    found = of_spread(log, spread)
    return found._replace(details=found.details | {"method": method.name})


def usual_fit(log: MatchLog) -> str:
    """The method that gives the spread of skills at one moment."""
    days = log.day[~np.isnan(log.day)]
    return "drifting" if len(days) >= DATED * log.matches and np.ptp(days) > 0 else "latent"


def skill_share(log: MatchLog, spread: Estimate) -> SkillShare:
    """For matches like the log's, with the draws and the advantage that came with the spread."""
    return SkillShare(log, spread.details["draw_threshold"], spread.details["advantage"] or 0.0)


def of_spread(log: MatchLog, spread: Estimate) -> Estimate:
    """The horizon of a fitted spread, whose draws follow the ordered logit."""
    if "draw_threshold" not in spread.details:
        return spread
    share = skill_share(log, spread)
    value, high, low = (None if end is None else matches_for(share(end)) for end in spread[:3])
    kept = {key: value for key, value in spread.details.items() if key in ("unit", "reason", "warnings", "converged")}
    if spread.value is None:
        return Estimate(None, 0.0, high, spread.n, kept)
    low = 0.0 if low is None and spread.high is None and spread.low is not None else low
    if value is None:
        return Estimate(None, low, None, spread.n, kept | {"skill_share": 0.0, "reason": NO_SKILL})
    lead, threshold = spread.value * LOGIT * len(log.place) / len(log.player), spread.details["draw_threshold"] * LOGIT
    win, loss = expit(lead - threshold), expit(-lead - threshold)
    decided = matches_needed(float(win / (win + loss)))
    figures = {"skill_share": 1 / (1 + value), "matches_needed": decided and math.ceil(decided / (win + loss) - 1e-9)}
    return Estimate(value, low, high, spread.n, figures | {"spread": spread.value} | kept)


def of_edge(edge: Estimate) -> Estimate:
    """The square of the noise over the edge. The interval allows for the errors of both."""
    if edge.value is None:
        return edge
    noise, reach = edge.details["noise"], Z * edge.details.get("noise_error", 0)

    def matches(end: float | None, side: int) -> float | None:
        if not end:
            return None
        apart = abs(math.log(end / edge.value)) if edge.value else 0.0
        return float((noise / end * math.exp(side * (math.hypot(apart, reach) - apart))) ** 2)

    value, low, high = matches(edge.value, 0), matches(edge.high, -1), matches(edge.low, 1)
    low = 0.0 if low is None and edge.low is not None else low
    figures = {"skill_share": 0.0, "reason": NO_SKILL}
    if value is not None:
        figures = {"skill_share": 1 / (1 + value), "matches_needed": max(math.ceil(ndtri(0.75) ** 2 * value), 1)}
    return Estimate(value, low, high, edge.n, figures | {"spread": edge.value, "method": "edge"} | edge.details)


def matches_for(skill_share: float) -> float | None:
    """The horizon at which skill has this share of one match. Without skill there is none."""
    return 1 / skill_share - 1 if skill_share > 0 else None
