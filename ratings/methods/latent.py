"""`latent`: the spread of skills that makes the results most likely, with the skills themselves integrated out.

Skills are normal and fixed, and results follow Bradley-Terry. Draws follow an ordered logit, or count as half a win.
The interval holds the spreads whose log likelihood is within 1.92 of the best. Where the matches came with
ratings, `stats.site_ratings` gives the spread from those.
"""

import math
from collections.abc import Callable

import numpy as np

from ratings.common.arguments import one_of
from ratings.common.run import Run
from ratings.methods import MethodTraits, _list_spread
from ratings.methods._site_ratings import UNBOUNDED, with_site_ratings
from ratings.stats.drift.profile import DriftProfile
from ratings.stats.lists.listed import Listed
from ratings.stats.match_log import LOGIT, MatchLog
from ratings.stats.posterior import Posterior
from ratings.stats.profile import MOST, Point, Profile
from simulate.estimates import Caution, Estimate

TRAITS = MethodTraits("Elo points", spread=True, fitted=True, pools=("matches", "ratings", "histogram"))
PLAIN_CHANGE = 8.0  # the gain in log likelihood from letting skills drift, above which they plainly do
TESTED_ENTRIES = 2_000_000  # a larger log is thinned to this size for the test of change, to save memory

NOT_CONVERGED = Caution("the fit did not converge. Try --min-games 5, or --method elo-fit", ("skill", "chance"))
SKILLS_CHANGE = Caution(
    "skills change over this history, and latent takes them as fixed. "
    "--method drifting gives their spread at one moment",
    rules_out=("chance",),
)


def estimate(
    log: MatchLog,
    run: Run,
    *,
    min_games: int = 1,
    draws: str = "ordered",
    advantage: bool = True,
    site_ratings: bool = True,
) -> Estimate:
    """Fit the spread of fixed skills, in Elo points.

    Args:
        log: The matches.
        run: Says whether an interval is wanted.
        min_games: Only matches among players with at least this many count.
        draws: "ordered" fits a threshold for draws, and "half" counts a draw as half a win and half a loss.
        advantage: Whether to fit an advantage for the first seat.
        site_ratings: Whether to use the ratings that came with the matches, where they are known to be from before.
    """
    half_draws = counts_draws_as_half(draws)
    log = log.among_regulars(min_games)
    if reason := why_unmeasurable(log, min_games):
        return Estimate.undefined(reason, log.players, "players")
    return run.once(_fit, log, half_draws, advantage, site_ratings)


def _fit(log: MatchLog, half_draws: bool, advantage: bool, site_ratings: bool, run: Run) -> Estimate:
    """Fit the spread to all the matches of a log that can be measured."""
    profile, peak = run.take(fixed_peak, log, half_draws, advantage)
    cautions = []
    if run.interval and _skills_plainly_change(log, profile, peak, half_draws, advantage, run):
        cautions.append(SKILLS_CHANGE)
    spread = at_peak(log, profile, peak, run.interval)
    if site_ratings:
        spread = with_site_ratings(log, spread, half_draws, advantage)
    return spread._replace(cautions=(*cautions, *spread.cautions))


def fixed_peak(log: MatchLog, half_draws: bool, advantage: bool) -> tuple[Profile, Point]:
    """Return the likelihood profile of the spread of fixed skills, and its peak, at which it was last fitted."""
    profile = Profile(log, Posterior(log, half_draws, advantage))
    return profile, profile.peak()


def counts_draws_as_half(draws: str) -> bool:
    """Check the option `draws`, and return whether it is "half"."""
    return one_of("--draws", draws, ("ordered", "half")) == "half"


def why_unmeasurable(log: MatchLog, min_games: int) -> str | None:
    """Say why a log, already cut down to players with `min_games`, has no spread. Return None if it has one."""
    if log.matches == 0:
        return f"no match is between players with {min_games} games or more"
    if log.games().max() < 2:
        return "nobody has played twice, so skill cannot be told from luck. Load more matches"
    if log.draw_rate() == 1:
        return "every match is a draw"
    return None


def at_peak(log: MatchLog, profile: Profile, peak: Point, interval: bool) -> Estimate:
    """Read the estimate off a likelihood profile. The profile's last fit must have been at its `peak`."""
    posterior = profile.posterior
    details = {
        "unit": "players",
        "matches": log.matches,
        "advantage": posterior.means[-1] / LOGIT if posterior.design.seated else None,
        "draw_threshold": posterior.threshold / LOGIT,
    }
    low = high = None
    if interval:
        low = profile.bound(peak, -1) or 0.0
        high = profile.bound(peak, 1)
    details["converged"] = posterior.converged
    spread = Estimate(profile.spread(peak.at), low, high, log.players, details)
    if not posterior.converged:
        spread = spread.warned(NOT_CONVERGED)
    if peak.at == profile.top:
        reason = f"the results are too perfectly ordered for a finite spread: it is above {MOST:g} or has no bound"
        return spread._replace(value=None, high=None).noting(reason=reason)
    if interval and high is None:
        return spread.warned(UNBOUNDED)
    return spread


def _skills_plainly_change(
    log: MatchLog, profile: Profile, peak: Point, half_draws: bool, advantage: bool, run: Run
) -> bool:
    """Test whether the dated matches are far likelier under changing skills than under fixed ones."""
    tested = ~np.isnan(log.day)
    if not tested.any():
        return False
    stride = math.ceil(tested.mean() * len(log.player) / TESTED_ENTRIES)
    tested &= np.arange(log.matches) % stride == 0
    if not tested.all():
        log = log.only(tested).among_regulars(1)
        if why_unmeasurable(log, 1):
            return False
        profile, peak = fixed_peak(log, half_draws, advantage)
    if np.ptp(log.day) == 0 or peak.at == profile.top:
        return False
    return (
        run.once(gain_from_change, log, half_draws, advantage, fit=lambda: DriftProfile(log, profile, peak))
        > PLAIN_CHANGE
    )


def gain_from_change(
    log: MatchLog, half_draws: bool, advantage: bool, run: Run, fit: Callable[[], DriftProfile]
) -> float:
    """Return the `gain` of the profile that `fit` gives for this log and these options.

    Both `latent` and `drifting` ask for it through `run.once`, so that whichever comes second need not fit it.
    """
    return fit().gain


def estimate_list(
    listed: Listed, run: Run, *, min_games: int = 1, system: str = "elo", k: str | float = ""
) -> Estimate:
    """Estimate the spread of true skills behind a rating list, from its players with `min_games`.

    `system` and `k` say how the list was made. What they leave open is worked out from the list.
    """
    return _list_spread.estimate(listed.regulars(min_games), run, system, k)
