"""The spread of true skills behind a list, as an estimate, or the reason why the list cannot tell."""

import functools
import math

import numpy as np

from ratings.common.game_names import shipped_table
from ratings.common.run import Run
from ratings.stats.lists import fit, ladder, shelter
from ratings.stats.lists.listed import FEWEST_GAMES, Listed, tabulate, with_careers, without_unplayed
from simulate.estimates import Caution, Estimate, Z

FEWEST_PLAYERS = 20
FEWEST_BINS = 4
FEWEST_CLEAR = 30  # players above Board Game Arena's shelter
MOST_MISSING = 0.75  # a list that lacks more of the players is only a leaderboard
MOST_MISFIT = 0.25  # in deviance for each player
LEAST_K = 6.0  # a fitted K below this means that the ratings are on some other scale
MODEL_ERROR = 0.04  # the relative standard error for what no account covers, such as skills that are not normal
ROUGH_ERROR = 0.15  # the same for pairing by rating, and for a list that fades out, which are modelled only roughly
NOISE_DOUBT = 25.0  # at the usual K, so much of a spread may be noise that the model lacks, as near a floor
# A list without games gives no figure if the upper end of its interval is this many times the lower end, or the noise
# in a coin flip's ratings if that is more.
OPEN_RATIO = 4.0
NOISE = 42.0

ONLY_THE_TOP = "the list holds only the best players, who say nothing about the spread of all. Load the whole list"
TOO_FEW = (
    "too few players have played enough for their ratings to show the spread of skills. "
    "Load the matches, or use --method rating-sd for the spread of the ratings themselves"
)
TOO_COARSE = "the ratings take too few different values to show a spread in Elo points. Load the matches"
NOT_ELO = "no Elo ladder gives ratings like these, so their scale is unknown. Load the matches"
UNBOUNDED = "the ratings are as far apart as so few games can put them, so the spread has no bound. Load the matches"
CANNOT_TELL = (
    "the list does not say how much people played, and its shape fits both a lucky game and a skilful one that is "
    "little played. Load it with a column of games, or load the matches"
)
FADING = Caution(
    "the list thins out towards its cut-off, so the spread rests on its upper part. Prefer the matches",
    rules_out=("chance",),
)
UNKNOWN_K = Caution("the list leaves its K open, which widens the interval. Give --k if you know it")
K_RULES: dict[fit.KRule, str] = {
    ladder.constant_k: "Elo",
    ladder.falling_k: "Elo with a higher K at first",
    ladder.glicko_k: "Glicko",
}


def of_elo_list(listed: Listed, rule: fit.KnownRule, run: Run) -> Estimate:
    """Estimate the spread behind a list of Elo ratings, or of ratings on the same scale."""
    listed = without_unplayed(with_careers(listed))
    telling = listed.size if listed.games is None else np.sum(listed.games >= FEWEST_GAMES)
    if telling < FEWEST_PLAYERS:
        return _no_figure(TOO_FEW, listed)
    if len(np.unique(listed.ratings)) < FEWEST_BINS:
        return _no_figure(TOO_COARSE, listed)
    table = tabulate(listed)
    if len(table.edges) <= FEWEST_BINS:
        return _no_figure(TOO_COARSE, listed)

    fitted = fit.fit_spread(table, rule, run.interval)
    if reason := _why_no_figure(fitted, rule):
        return _no_figure(reason, listed)
    account = fitted.best.model.account
    value = fitted.best.spread
    margin = Z * (ROUGH_ERROR if account.fading or account.pairing else MODEL_ERROR) * value
    low = max(value - math.hypot(value - fitted.low, margin), 0.0)
    noise_variance = NOISE_DOUBT**2 * max(fitted.highest_k / fit.USUAL_K, 1.0)  # it grows in proportion to K
    low = math.sqrt(max(low**2 - noise_variance, 0.0))
    high = None if fitted.high is None else value + math.hypot(fitted.high - value, margin)
    details = {
        "unit": "players",
        "account": _in_words(fitted),
        "k": fitted.best.k,
        "cut_off": fitted.missing if account.cut_below or account.cut_above else None,
    }
    estimate = Estimate(value, low, high, listed.size, details)
    if account.fading:
        return estimate.warned(FADING)
    if _is_wide_open(fitted) and not rule.k_is_known:
        return estimate.warned(UNKNOWN_K)
    return estimate


def _is_wide_open(fitted: fit.LadderSpread) -> bool:
    return (fitted.high or fit.WIDEST) > OPEN_RATIO * max(fitted.low, NOISE)


def _why_no_figure(fitted: fit.LadderSpread, rule: fit.KnownRule) -> str | None:
    best = fitted.best
    if fitted.most_missing > MOST_MISSING:
        return ONLY_THE_TOP
    if fitted.misfit > MOST_MISFIT or (best.k < LEAST_K and not rule.k_is_known):
        return NOT_ELO
    if best.spread > 0.98 * fit.WIDEST:
        return UNBOUNDED
    if best.model.table.games is None and _is_wide_open(fitted):
        return CANNOT_TELL
    return None


def _in_words(fitted: fit.LadderSpread) -> str:
    """Describe the best account of a list."""
    model = fitted.best.model
    account = model.account
    if account.k_after is None:
        parts = ["ratings that have settled"]
    else:
        parts = [K_RULES[account.k_after], "paired by rating" if account.pairing else "paired at random"]
    parts.insert(1, f"K = {fitted.best.k:.0f}")
    if "games" in fitted.best.numbers:
        parts.append(f"a median of about {math.exp(fitted.best.numbers['games']):.0f} games")
    if account.cut_below:
        parts.append(f"cut off below {model.table.edges[0]:.0f}")
    if account.fading:
        parts.append("thinned out above that")
    if account.cut_above:
        parts.append(f"cut off above {model.table.edges[-1]:.0f}")
    return ", ".join(parts)


def of_sheltered_list(listed: Listed, replay: shelter.Replay, run: Run) -> Estimate:
    """Estimate the spread behind a list under Board Game Arena's rules. `replay` rates a log by those rules."""
    listed = with_careers(shelter.as_shown(listed))
    if listed.size < FEWEST_PLAYERS:
        return _no_figure(TOO_FEW, listed)
    ratings = shelter.even_sample(listed)
    if ratings[0] > shelter.CLEAR:
        return _no_figure(ONLY_THE_TOP, listed)
    if np.sum(ratings > shelter.CLEAR) < FEWEST_CLEAR:
        return _no_figure(TOO_FEW, listed)
    if listed.width[listed.ratings < 2 * shelter.SHELTER].max() > shelter.WIDEST_BIN:
        return _no_figure(TOO_COARSE, listed)
    if listed.games is None and ratings[0] >= shelter.SHELTER - 0.5:  # only those below it show how much people play
        return _no_figure(CANNOT_TELL, listed)

    account = "Board Game Arena's rules"
    if listed.games is not None:
        rng = np.random.default_rng(run.seed % 2**63)
        reading = shelter.read_with_games(listed.ratings, listed.games, replay, rng)
    else:
        reading = shelter.read_plainly(ratings, played_ladders())
    highest = reading.position + math.hypot(Z * reading.error, shelter.PAIRING_BIAS)
    if listed.games is None and np.mean(ratings < 2) > shelter.SITE_BEGINNERS:
        # The list is like the site's own. Its interval reaches up to what it reads without the calibration.
        account += ", calibrated on seven of its games"
        uncalibrated = shelter.read_as_the_site(ratings, played_ladders())
        highest = max(uncalibrated, reading.position)
        reading = shelter.calibrated(uncalibrated, ratings)
        highest = max(highest, reading.position + Z * reading.error)

    value = shelter.spread_at(reading.position)
    if value > shelter.WIDEST:
        return _no_figure(UNBOUNDED, listed)
    low = shelter.spread_at(reading.position - Z * reading.error)
    return Estimate(value, low, shelter.spread_at(highest), listed.size, {"unit": "players", "account": account})


@functools.cache
def played_ladders() -> shelter.PlayedLadders:
    """Read the shipped table of ladders that were played under Board Game Arena's rules."""
    rows = shipped_table("bga_ladders.csv")
    columns = ("spread", "unevenness", "below_shelter", "height", "beginners")
    table = np.array([[row[column] for column in columns] for row in rows], float)
    return shelter.PlayedLadders(table[:, 0], table[:, 1], table[:, 2:])


def _no_figure(reason: str, listed: Listed) -> Estimate:
    return Estimate.undefined(reason, listed.size, "players")
