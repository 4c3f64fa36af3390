"""The spread of skills behind a list under Board Game Arena's rules, where nobody loses points below 100.

That shelter pours points into the ladder, so the ratings are far from normal. Ladders are therefore played under the
same rules, at many spreads. A few figures sum up each, and the spread is regressed on them among the ladders that are
most like the list (approximate Bayesian computation; Beaumont, Zhang and Balding, 2002).

Spreads are handled as *positions*, log(spread + 30), whose errors are about the same at every spread.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from ratings.stats.lists.listed import Listed
from ratings.stats.match_log import LOGIT, Array, MatchLog, duel_log
from simulate.estimates import Z

SHELTER = 100.0
CLEAR = 110.0  # ratings above this are clear of the pile at the shelter
WIDEST_BIN = 25.0  # a first win gives 30, so a first bin up to this wide holds those who have won nothing
RAW_START = 1300.0  # the site keeps its ratings this much higher than it shows them
OFFSET = 30.0
WIDEST = 600.0
GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples fill the unit interval evenly

LADDERS = 96  # played for a list that gives its players' games
MOST_PLAYERS = 4000
MOST_SEATS = 300_000
MOST_GAMES = 3000
MODEL_ERROR = 0.05  # the standard error of a position for not knowing the seats or the draws
PAIRING_BIAS = 0.25  # pairing by rating makes a position read about this much too low

# The site's own lists read wider than the same games' match logs. A line through the seven games that have both turns
# the one position into the other. Its two constants are the only ones fitted to them, by `benchmarks.rating_lists`.
SITE_SLOPE = 0.738
SITE_INTERCEPT = 0.975
# What the prediction interval of that line needs: its points, their mean and variance, and their error around it.
SITE_GAMES = 7
SITE_MEAN = 5.19
SITE_VARIANCE = 0.358
SITE_ERROR = 0.128
SITE_BEGINNERS = 0.05  # the site's own lists have more than this share of their players at 0 or 1
SITE_UNEVENNESS = 1.2  # and the logarithm of their players' games has a larger standard deviation than this

Replay = Callable[[MatchLog], Array]


class ListPosition(NamedTuple):
    """A position with its standard error."""

    position: float
    error: float


class PlayedLadders(NamedTuple):
    """Ladders that were played: the spread of each, how uneven its activity was, and a row of its `shape`."""

    spreads: Array
    unevenness: Array
    shapes: Array


def position_of(spread: Array | float) -> Array:
    """Return the position of a spread."""
    position: Array = np.log(np.asarray(spread) + OFFSET)
    return position


def spread_at(position: float) -> float:
    """Return the spread at a position."""
    return max(math.exp(position) - OFFSET, 0.0)


def as_shown(listed: Listed) -> Listed:
    """Put a list on the scale that the site shows, if it is on the site's raw one."""
    if listed.ratings.min() >= RAW_START:
        return listed._replace(ratings=listed.ratings - RAW_START)
    return listed


def is_sheltered(listed: Listed) -> bool:
    """Test whether a list has the marks of these rules: a start at 0, and a pile of players at 100."""
    shown = as_shown(listed)
    lowest, median, highest = shown.quantiles(np.array([0, 0.5, 1]))
    if lowest < -0.5 or highest <= CLEAR:
        return False
    if shown.width.max() > 1:  # wide bins hide the pile
        return bool(listed.ratings.min() < RAW_START and lowest <= 1 and median < 3 * SHELTER)
    if lowest >= SHELTER and (median > 4 * SHELTER or listed.ratings.min() >= RAW_START):  # an ordinary floor
        return False
    at_shelter = shown.players[np.abs(shown.ratings - SHELTER) <= 0.5].sum()
    just_above = shown.players[(shown.ratings > SHELTER + 0.5) & (shown.ratings <= CLEAR + 0.5)].sum()
    return bool(at_shelter >= max(3, 0.005 * shown.size, 0.4 * just_above))


def even_sample(listed: Listed) -> Array:
    """Return a rating for each player, or for an even sample of very many. A bin's players are spread over it."""
    size = min(listed.size, 100_000)
    ratings = listed.quantiles((np.arange(size) + 0.5) / size)
    first_width = listed.width[np.argmin(listed.ratings)]
    ratings[ratings < first_width] = 1
    return ratings


def shape(ratings: Array) -> Array:
    """Sum up a list by the share below the shelter, the height of the best above it, and the share at 0 or 1.

    The first tells how much people play, the second how far skill takes them, and the third how uneven their play is.
    """
    clear = np.sort(ratings[ratings > CLEAR]) - SHELTER
    best = clear[int(0.85 * len(clear)) : math.ceil(0.97 * len(clear))]
    height = math.log(best.mean()) if len(best) else math.nan
    return np.array([math.asin(math.sqrt(np.mean(ratings < SHELTER - 0.5))), height, math.sqrt(np.mean(ratings < 2))])


def play(games: Array, spread: float, link: float, replay: Replay, rng: np.random.Generator) -> Array:
    """Play a ladder with random pairing, and return its ratings. `link` correlates skill with the log of the games."""
    players = len(games)
    activity = np.log(games) - np.log(games).mean()
    linked = link * activity / math.sqrt(activity.var() + 0.1)  # nearly equal activity explains nothing
    talent = np.empty(players)
    talent[np.argsort(games, kind="stable")] = ndtri((rng.random() + GOLDEN * np.arange(players)) % 1)
    skills = spread * (linked + math.sqrt(1 - linked.var()) * talent)

    seats = rng.permutation(np.repeat(np.arange(players, dtype=np.int32), games))
    pairs = seats[: len(seats) // 2 * 2].reshape(-1, 2)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    first_wins = rng.logistic(size=len(pairs)) < LOGIT * (skills[pairs[:, 0]] - skills[pairs[:, 1]])
    return replay(duel_log(players, pairs, first_wins.astype(float)))


def read_with_games(ratings: Array, games: Array, replay: Replay, rng: np.random.Generator) -> ListPosition:
    """Read the spread of a list that gives its players' games, from ladders of players who are as active."""
    games = np.minimum(games, MOST_GAMES)
    size = int(min(len(games), MOST_PLAYERS, max(MOST_SEATS / games.mean(), 400)))
    sampled_games = np.sort(games)[((np.arange(size) + 0.5) * len(games) / size).astype(int)]
    busy_from = np.quantile(games, 0.6)

    def summary(of_ratings: Array, of_games: Array) -> Array:
        busy = of_ratings[of_games >= busy_from]
        figures: Array = np.log([busy.std() + 1, busy.mean() + 1, of_ratings.mean() + 1])
        return figures

    positions = np.linspace(position_of(0), position_of(WIDEST), LADDERS)
    links = 0.9 * (GOLDEN * np.arange(LADDERS) % 1) - 0.2
    summaries = [
        summary(play(sampled_games, spread_at(position), link, replay, rng), sampled_games)
        for position, link in zip(positions, links, strict=True)
    ]
    reading = _regress(positions, np.array(summaries), summary(ratings, games), neighbours=LADDERS // 3)
    return reading._replace(error=math.hypot(reading.error, MODEL_ERROR))


def read_plainly(ratings: Array, ladders: PlayedLadders) -> ListPosition:
    """Read the spread of a list without games from ladders of every kind of activity."""
    reading = _regress(position_of(ladders.spreads), ladders.shapes, shape(ratings), neighbours=80)
    return reading._replace(error=math.hypot(reading.error, MODEL_ERROR, sampling_error(ratings)))


def read_as_the_site(ratings: Array, ladders: PlayedLadders) -> float:
    """Return the position of a list among ladders as uneven as the site's, before it is calibrated.

    The share at 0 or 1 is left out, since on the site it also depends on the number of seats.
    """
    uneven = ladders.unevenness >= SITE_UNEVENNESS
    positions = position_of(ladders.spreads[uneven])
    return _regress(positions, ladders.shapes[uneven, :2], shape(ratings)[:2], neighbours=120).position


def calibrated(position: float, ratings: Array) -> ListPosition:
    """Turn the position of one of the site's lists into the one that its match logs would give."""
    leverage = (1 + (position - SITE_MEAN) ** 2 / SITE_VARIANCE) / SITE_GAMES
    error = SITE_ERROR * math.sqrt(1 + leverage) * stdtrit(SITE_GAMES - 2, 0.975) / Z  # Student's, for so few games
    return ListPosition(SITE_INTERCEPT + SITE_SLOPE * position, math.hypot(error, SITE_SLOPE * sampling_error(ratings)))


def sampling_error(ratings: Array) -> float:
    """Return the standard error of a position that comes of a list's having few players above the shelter."""
    return 1.3 / math.sqrt(np.sum(ratings > CLEAR))


def _regress(positions: Array, summaries: Array, observed: Array, neighbours: int) -> ListPosition:
    """Fit the position as a linear function of the summaries near the observed one, and return its value there."""
    gaps = (summaries - observed) / np.maximum(summaries.std(axis=0), 1e-9)
    distances = np.linalg.norm(gaps, axis=1)
    weights = np.maximum(1 - (distances / np.sort(distances)[neighbours]) ** 2, 0)
    design = np.column_stack([np.ones(len(gaps)), gaps])
    solver = np.linalg.pinv(design * np.sqrt(weights)[:, None]) * np.sqrt(weights)
    coefficients = solver @ positions
    variance = np.average((positions - design @ coefficients) ** 2, weights=weights)
    variance *= neighbours / (neighbours - 2 * design.shape[1])
    leverage = solver[0] @ solver[0]  # large where the list is unlike every ladder
    return ListPosition(float(coefficients[0]), math.sqrt(variance * (1 + leverage)))
