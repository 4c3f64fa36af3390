"""`drifting`: the spread of skills at one moment, where skills change.

Each skill is a stationary process whose memory fades, with a lasting part if the results ask for one. The spread and
the memory make the results most likely, with the skills integrated out. All else is as in `latent`, and so is the value
where the results show no change. The interval allows for change even then.
"""

import numpy as np

from ratings.common.run import Run
from ratings.methods import MethodTraits, latent
from ratings.stats.drift.profile import DriftProfile
from ratings.stats.match_log import MatchLog
from ratings.stats.posterior import Posterior
from ratings.stats.profile import Profile
from simulate.estimates import Caution, Estimate

TRAITS = MethodTraits("Elo points", spread=True, fitted=True)
NO_CHANGE = {"half_life_days": None, "lasting_share": 1.0}
NO_DATES = "no match has a date, so drifting cannot follow skills over time. Use --method latent"


def estimate(
    log: MatchLog, run: Run, *, min_games: int = 1, draws: str = "ordered", advantage: bool = True
) -> Estimate:
    """Fit the spread of changing skills, in Elo points. The options are those of `latent.estimate`.

    The details add `half_life_days`, the memory of a skill, and `lasting_share`, the part of it that never changes.
    """
    half_draws = latent.counts_draws_as_half(draws)
    undated = np.isnan(log.day)
    if undated.all():
        return Estimate.undefined(NO_DATES, log.players, "players")
    cautions = []
    if undated.any():
        left_out = f"{undated.sum():,} of {log.matches:,}"
        cautions.append(Caution(f"matches without a date are left out: {left_out}. latent uses all"))
        log = log.only(~undated)
    log = log.among_regulars(min_games)
    if reason := latent.why_unmeasurable(log, min_games):
        return Estimate.undefined(reason, log.players, "players").warned(*cautions)

    fixed = Profile(log, Posterior(log, half_draws, advantage))
    peak = fixed.peak()
    if np.ptp(log.day) == 0 or peak.at == fixed.top:
        return latent.at_peak(log, fixed, peak, run.interval, cautions).noting(**NO_CHANGE)

    changing = DriftProfile(log, fixed, peak)
    if changing.changes:
        peak = changing.best()
        memory = NO_CHANGE
        if changing.drift.half_life:
            memory = {"half_life_days": changing.drift.half_life, "lasting_share": changing.drift.lasting}
        return latent.at_peak(log, changing, peak, run.interval, cautions).noting(**memory)

    spread = latent.at_peak(log, fixed, peak, run.interval, cautions)
    if run.interval:
        spread = _widened(spread, latent.at_peak(log, changing, changing.best(), True, cautions))
    return spread.noting(**NO_CHANGE)


def _widened(fixed: Estimate, changing: Estimate) -> Estimate:
    """Return the estimate for fixed skills, with an interval that also holds the one for skills that may change."""
    low = min(fixed.low or 0.0, changing.low or 0.0)
    cautions = [*fixed.cautions, *changing.cautions]
    if fixed.high is None or changing.high is None:
        high = None
        cautions.append(latent.UNBOUNDED)
    else:
        high = max(fixed.high, changing.high)
    converged = fixed.details["converged"] and changing.details["converged"]
    return fixed._replace(low=low, high=high, cautions=tuple(dict.fromkeys(cautions))).noting(converged=converged)
