"""`drifting`: the spread of skills at one moment, where skills change.

Each skill is a stationary process whose memory fades, with a lasting part if the results ask for one. The spread and
the memory make the results most likely, with the skills integrated out. All else is as in `latent`, and so is the value
where the results show no change. The interval allows for change even then.
"""

import numpy as np

from ratings.common.run import Run
from ratings.methods import MethodTraits, latent
from ratings.methods._site_ratings import FIXED_SKILLS, UNBOUNDED, with_site_ratings
from ratings.stats.drift.chains import Drift
from ratings.stats.drift.profile import DriftProfile
from ratings.stats.match_log import MatchLog
from simulate.estimates import Caution, Estimate

TRAITS = MethodTraits("Elo points", spread=True, fitted=True)
NO_CHANGE = {"half_life_days": None, "lasting_share": 1.0}
NO_DATES = "no match has a date, so drifting cannot follow skills over time. Use --method latent"


def estimate(
    log: MatchLog,
    run: Run,
    *,
    min_games: int = 1,
    draws: str = "ordered",
    advantage: bool = True,
    site_ratings: bool = True,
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
    spread = run.once(_fit, log, half_draws, advantage, site_ratings)
    return spread._replace(cautions=(*cautions, *spread.cautions))


def _fit(log: MatchLog, half_draws: bool, advantage: bool, site_ratings: bool, run: Run) -> Estimate:
    """Fit the spread to all the matches of a dated log that can be measured."""
    spread, drift = _by_results(log, half_draws, advantage, run)
    if site_ratings:
        spread = with_site_ratings(log, spread, half_draws, advantage, drift)
    if drift.half_life is None:
        return spread.noting(**NO_CHANGE)
    return spread.noting(half_life_days=drift.half_life, lasting_share=drift.lasting)


def _by_results(log: MatchLog, half_draws: bool, advantage: bool, run: Run) -> tuple[Estimate, Drift]:
    """Fit the spread to the results alone, and return it with the way in which skills change."""
    interval = run.interval
    fixed, peak = run.take(latent.fixed_peak, log, half_draws, advantage)
    if np.ptp(log.day) == 0 or peak.at == fixed.top:
        return latent.at_peak(log, fixed, peak, interval), FIXED_SKILLS

    changing = DriftProfile(log, fixed, peak)
    run.once(latent.gain_from_change, log, half_draws, advantage, fit=lambda: changing)
    if changing.changes:
        run.leave((fixed, peak), latent.fixed_peak, log, half_draws, advantage)  # for `latent`, which may come next
        peak = changing.best()
        drift = changing.drift  # before the search for the interval moves it
        return latent.at_peak(log, changing, peak, interval), drift

    spread = latent.at_peak(log, fixed, peak, interval)
    if interval:
        spread = _widened(spread, latent.at_peak(log, changing, changing.best(), interval))
    return spread, FIXED_SKILLS


def _widened(fixed: Estimate, changing: Estimate) -> Estimate:
    """Return the estimate for fixed skills, with an interval that also holds the one for skills that may change."""
    low = min(fixed.low or 0.0, changing.low or 0.0)
    cautions = [*fixed.cautions, *changing.cautions]
    if fixed.high is None or changing.high is None:
        high = None
        cautions.append(UNBOUNDED)
    else:
        high = max(fixed.high, changing.high)
    converged = fixed.details["converged"] and changing.details["converged"]
    return fixed._replace(low=low, high=high, cautions=tuple(dict.fromkeys(cautions))).noting(converged=converged)
