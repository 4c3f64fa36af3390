"""`drifting`: the spread of skills at one moment, where skills change.

Each skill is a stationary process whose memory fades, with a lasting part if the results ask for one. The spread and
the memory make the results most likely, with the skills integrated out. All else is as in `latent`, and so is the value
where the results show no change. The interval allows for change even then.
"""

import numpy as np

from ratings.common.arguments import one_of
from ratings.common.run import Run
from ratings.methods import MethodTraits, latent
from ratings.stats.drift.profile import DriftProfile
from ratings.stats.match_log import MatchLog
from ratings.stats.posterior import Posterior
from ratings.stats.profile import Profile
from simulate.estimates import Estimate

TRAITS = MethodTraits("Elo points", spread=True, fitted=True)
NO_DATES = "no match has a date, so drifting cannot follow skills over time. Use --method latent"


def estimate(
    log: MatchLog, run: Run, *, min_games: int = 1, draws: str = "ordered", advantage: bool = True
) -> Estimate:
    half = one_of("--draws", draws, ("ordered", "half")) == "half"
    undated, warnings = np.isnan(log.day), []
    if undated.all():
        return Estimate.undefined(NO_DATES, log.players, "players")
    if undated.any():
        warnings.append(f"matches without a date are left out: {undated.sum():,} of {log.matches:,}. latent uses all")
        log = log.only(~undated)
    log = log.among_regulars(min_games)
    if reason := latent.unmeasurable(log, min_games):
        undefined = Estimate.undefined(reason, log.players, "players")
        return undefined._replace(details=undefined.details | {"warnings": warnings})
    fixed = Profile(log, Posterior(log, half, advantage))
    peak = fixed.peak()
    memory = {"half_life_days": None, "lasting_share": 1.0}
    if np.ptp(log.day) == 0 or peak.at == fixed.top:
        found = latent.at_peak(log, fixed, peak, run.interval, warnings)
    elif (profile := DriftProfile(log, fixed, peak)).changes:
        peak = profile.best()
        if half_life := profile.drift.half_life:
            memory = {"half_life_days": half_life, "lasting_share": profile.drift.lasting}
        found = latent.at_peak(log, profile, peak, run.interval, warnings)
    elif run.interval:
        found = latent.at_peak(log, fixed, peak, True, warnings)
        found = _widened(found, latent.at_peak(log, profile, profile.best(), True, warnings))
    else:
        found = latent.at_peak(log, fixed, peak, False, warnings)
    return found._replace(details=found.details | memory)


def _widened(fixed: Estimate, drifting: Estimate) -> Estimate:
    """The estimate for fixed skills, with an interval that also holds the one for skills that may change."""
    high = None if fixed.high is None or drifting.high is None else max(fixed.high, drifting.high)
    warnings = [*fixed.details["warnings"], *drifting.details["warnings"], *[latent.UNBOUNDED] * (high is None)]
    converged = fixed.details["converged"] and drifting.details["converged"]
    details = fixed.details | {"converged": converged, "warnings": list(dict.fromkeys(warnings))}
    return fixed._replace(low=min(fixed.low or 0.0, drifting.low or 0.0), high=high, details=details)
