"""`latent`: the spread of skills that makes the results most likely, with the skills themselves integrated out.

Skills are normal and fixed, and results follow Bradley-Terry. Draws follow an ordered logit, or count as half a win.
The interval holds the spreads whose log likelihood is within 1.92 of the best.
"""

import math
from typing import Any

import numpy as np

from ratings.common.arguments import one_of
from ratings.common.run import Run
from ratings.methods import MethodTraits
from ratings.stats.drift.profile import DriftProfile
from ratings.stats.match_log import LOGIT, MatchLog
from ratings.stats.posterior import Posterior
from ratings.stats.profile import MOST, Point, Profile
from simulate.estimates import Estimate

TRAITS = MethodTraits("Elo points", spread=True, fitted=True)
PLAIN_CHANGE = 8.0  # the gain in log likelihood from letting skills drift, above which they plainly do
UNBOUNDED = "the results put no upper bound on the spread"
TESTED_ENTRIES = 2_000_000


def estimate(
    log: MatchLog, run: Run, *, min_games: int = 1, draws: str = "ordered", advantage: bool = True
) -> Estimate:
    half = one_of("--draws", draws, ("ordered", "half")) == "half"
    log = log.among_regulars(min_games)
    if reason := unmeasurable(log, min_games):
        return Estimate.undefined(reason, log.players, "players")
    profile = Profile(log, Posterior(log, half, advantage))
    peak, warnings = profile.peak(), []
    if run.interval and _plainly_change(log, profile, peak, half, advantage):
        warnings.append(
            "skills change over this history, and latent takes them as fixed. "
            "--method drifting gives their spread at one moment"
        )
    found = at_peak(log, profile, peak, run.interval, warnings)
    return found._replace(details=found.details | {"hides_skill": warnings}) if warnings else found


def _plainly_change(log: MatchLog, profile: Profile, peak: Point, half: bool, advantage: bool) -> bool:
    """Whether the dated matches show that skills change. A very large log is thinned for the test, to save memory."""
    tested = ~np.isnan(log.day)
    if not tested.any():
        return False
    tested &= np.arange(log.matches) % math.ceil(tested.mean() * len(log.player) / TESTED_ENTRIES) == 0
    if not tested.all():
        log = log.only(tested).among_regulars(1)
        if unmeasurable(log, 1):
            return False
        profile = Profile(log, Posterior(log, half, advantage))
        peak = profile.peak()
    return np.ptp(log.day) > 0 and peak.at < profile.top and DriftProfile(log, profile, peak).gain > PLAIN_CHANGE


def unmeasurable(log: MatchLog, min_games: int) -> str | None:
    """Why these matches among regulars have no spread, if they have none."""
    if log.matches == 0:
        return f"no match is between players with {min_games} games or more"
    if log.games().max() < 2:
        return "nobody has played twice, so skill cannot be told from luck. Load more matches"
    return "every match is a draw" if log.draw_rate() == 1 else None


def at_peak(log: MatchLog, profile: Profile, peak: Point, interval: bool, warnings: list[str]) -> Estimate:
    """The estimate from a profile whose last fit was at its peak."""
    posterior = profile.posterior
    details: dict[str, Any] = {
        "unit": "players",
        "matches": log.matches,
        "advantage": posterior.means[-1] / LOGIT if posterior.design.seated else None,
        "draw_threshold": posterior.threshold / LOGIT,
    }
    low, high = (profile.bound(peak, -1) or 0.0, profile.bound(peak, 1)) if interval else (None, None)
    warnings = warnings + ([] if posterior.converged else ["the fit did not converge, so the figure is rough"])
    details |= {"converged": posterior.converged, "warnings": warnings}
    if peak.at == profile.top:
        reason = f"the results are too perfectly ordered for a finite spread: it is above {MOST:g} or has no bound"
        return Estimate(None, low, None, log.players, details | {"reason": reason})
    if interval and high is None:
        warnings.append(UNBOUNDED)
    return Estimate(profile.spread(peak.at), low, high, log.players, details)
