"""Skills that change over time, each with a standard error: the fit behind the spread `drifting`.

A rating draws on the matches after it as well as those before. The spread of skills, their memory, the draws and the
first seat's advantage are all fitted.
"""

import itertools
import logging

import numpy as np

from ratings.common.blas import one_thread
from ratings.errors import DataError, UsageError
from ratings.stats.drift.chains import Chains, Drift
from ratings.stats.drift.forecasts import forecasts
from ratings.stats.drift.posterior import DriftingPosterior
from ratings.stats.drift.profile import DriftProfile
from ratings.stats.match_log import LOGIT, Array, MatchLog
from ratings.stats.posterior import Posterior
from ratings.stats.profile import USUAL, Profile
from ratings.systems import Given, Rated, Trace

log = logging.getLogger(__name__)

WIDEST = 700.0  # the spread that holds the ratings of a perfectly ordered pool, in Elo points
REFITS = 10  # how often the skills are fitted afresh, for forecasts
TOLERANCE = 2e-3


def rate(
    matches: MatchLog, given: Given, trace: Trace, *, start: float = 1500.0, advantage: str | float = "fit"
) -> Rated:
    """Fit changing skills around a mean of `start`. An `advantage` of 0 leaves the first seat's advantage out."""
    if len(given.player):
        raise UsageError("drifting fits all matches at once, so it takes no starting ratings.")
    if advantage not in ("fit", "0", 0):
        raise UsageError("drifting fits the first seat's advantage itself. Give --advantage 0 to leave it out.")
    if undated := int(np.isnan(matches.day).sum()):
        if undated < matches.matches:
            remedy = 'Leave them out with --where "played_at IS NOT NULL".'
        else:
            remedy = "Use --system bradley-terry."
        raise DataError(f"drifting needs dates, and {undated:,} of {matches.matches:,} matches have none. {remedy}")
    with one_thread():
        posterior = _fit(matches, advantage == "fit")
        expected = _forecasts(matches, advantage == "fit") if trace is True else None
    if not posterior.converged:
        log.warning("the drifting fit did not converge, so the ratings are rough")
    if posterior.drift.half_life:
        log.info("Changes in skill fade by half in %s days", f"{posterior.drift.half_life:,.0f}")
    else:
        log.info("Skills show no change")

    # Each player has a chain of nodes, one for each period in which they played.
    chains = posterior.chains
    ratings = start + posterior.means[:-1] / LOGIT
    errors = np.sqrt(posterior.variances[:-1]) / LOGIT
    last_nodes = chains.last_nodes()
    final_ratings = np.full(matches.players, float(start))
    final_ratings[chains.player[last_nodes]] = ratings[last_nodes]
    final_errors = np.full(matches.players, posterior.drift.variance**0.5 / LOGIT)
    final_errors[chains.player[last_nodes]] = errors[last_nodes]
    nodes = chains.node_of_entry
    return Rated(final_ratings, expected, ratings[nodes], {"error": final_errors}, errors=errors[nodes])


def _fit(matches: MatchLog, advantage: bool) -> DriftingPosterior:
    """Fit the skills under the best drift. Where the spread is left open, a moderate one keeps the errors honest."""
    if matches.draw_rate() == 1 or matches.games().max() < 2:
        return _fit_at(matches, Drift((USUAL * LOGIT) ** 2), advantage)
    fixed = Profile(matches, Posterior(matches, False, advantage, whole_matches=True))
    peak = fixed.peak()
    if peak.at < fixed.top and np.ptp(matches.day) > 0 and (profile := DriftProfile(matches, fixed, peak)).changes:
        profile.best()
        return profile.posterior
    spread = WIDEST
    if peak.at < fixed.top:
        upper_bound = fixed.bound(peak, 1) or WIDEST
        spread = max(fixed.spread(peak.at), upper_bound / 2)
    return _fit_at(matches, Drift((spread * LOGIT) ** 2), advantage)


def _fit_at(matches: MatchLog, drift: Drift, advantage: bool) -> DriftingPosterior:
    """Fit the skills under a given spread and memory."""
    start = Posterior(matches, False, advantage, whole_matches=True)
    start.fit(drift.variance, 0.1)
    posterior = DriftingPosterior(matches, Chains(matches, drift.longest_period), start, drift)
    posterior.fit_drift(drift, TOLERANCE)
    return posterior


def _forecasts(matches: MatchLog, advantage: bool) -> Array:
    """Forecast the second half. The drift is fitted to the first, and the skills are refitted now and then."""
    number = np.arange(matches.matches)
    half = matches.matches // 2
    match_of_pair = matches.match_of_side()[matches.pairs()[0]]
    expected = np.full(len(match_of_pair), 0.5)
    if half:
        drift = _fit(matches.only(number < half), advantage).drift
        cuts = np.unique(np.linspace(half, matches.matches, REFITS + 1).astype(int))
        for now, until in itertools.pairwise(cuts):
            past = _fit_at(matches.only(number < now), drift, advantage)
            expected[(now <= match_of_pair) & (match_of_pair < until)] = forecasts(past, matches, now, until)
    return expected
