"""Choosing between the spread that the results alone show and the one from the ratings that came with the matches."""

import math

from ratings.stats.drift.chains import Drift
from ratings.stats.match_log import MatchLog
from ratings.stats.profile import MOST
from ratings.stats.site_ratings.spread import SiteSpread, site_spread
from simulate.estimates import Caution, Estimate

UNBOUNDED = Caution("the results put no upper bound on the spread")
FIXED_SKILLS = Drift(variance=0.0)
RESULTS_SHOW_MORE = "the results alone show a wider spread"
RESULTS_ARE_SURER = "the results alone give a far narrower interval"
FAR_WIDER = 3.0  # an interval of over this many times the width of another adds little to it
LITTLE_WIDER = 1.5  # an interval of up to this many times the width of another is about as precise


def with_site_ratings(
    log: MatchLog, by_results: Estimate, half_draws: bool, advantage: bool, drift: Drift = FIXED_SKILLS
) -> Estimate:
    """Return the spread from a log's ratings where it has usable ones, and else the spread `by_results`.

    A spread from the ratings comes without the cautions of `by_results`, which are about that fit.
    """
    if len(log.rating) == 0:
        return by_results
    site = site_spread(log, half_draws, advantage, drift)
    if isinstance(site, str):
        return by_results.noting(site_ratings=False, site_ratings_unused=site)
    if _results_are_far_surer(by_results, site):
        return by_results.noting(site_ratings=False, site_ratings_unused=RESULTS_ARE_SURER)
    if _results_show_more(by_results, site):
        return by_results.noting(site_ratings=False, site_ratings_unused=RESULTS_SHOW_MORE)

    details = {name: value for name, value in by_results.details.items() if name != "reason"}
    details |= {
        "advantage": None if details["advantage"] is None else site.advantage,
        "draw_threshold": site.draw_threshold,
        "converged": True,
        "site_ratings": True,
        "rating_timing": site.timing,
        "rating_slope": site.slope,
        "results_alone": by_results.value,
    }
    if site.high > MOST:
        return Estimate(site.value, site.low, None, by_results.n, details, (UNBOUNDED,))
    return Estimate(site.value, site.low, site.high, by_results.n, details)


def _results_are_far_surer(by_results: Estimate, site: SiteSpread) -> bool:
    """Test whether the ratings add little, as in a league whose ratings come from these very matches.

    The results must plainly show skill themselves, and no pairing by rating may hide a part of it.
    """
    if site.paired or not by_results.low or by_results.high is None or not by_results.details["converged"]:
        return False
    relative_width = math.log(by_results.high / by_results.low)
    return site.low > 0 and math.log(site.high / site.low) > FAR_WIDER * relative_width


def _results_show_more(by_results: Estimate, site: SiteSpread) -> bool:
    """Test whether the results alone give the better figure.

    Either fit errs low where its model fails, as that of the ratings does in a Swiss tournament with poor ratings. So
    the results' figure stands if it is surely higher, or if it is higher, about as precise, and not hidden by pairing.
    """
    if by_results.low is None or not by_results.details["converged"]:
        return False
    if by_results.low > site.value:
        return True
    if site.paired or by_results.value is None or by_results.high is None:
        return False
    is_precise = by_results.high - by_results.low <= LITTLE_WIDER * (site.high - site.low)
    return is_precise and by_results.value > site.value


def rests_on_site_ratings(estimate: Estimate) -> bool:
    """Test whether a spread, or a horizon, was worked out with the ratings that came with the matches."""
    return bool(estimate.details.get("site_ratings"))
