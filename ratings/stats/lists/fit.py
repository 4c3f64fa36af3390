"""The spread of skills at which an Elo ladder gives a list like the one at hand.

A list seldom says how it was made, so several *accounts* of it are fitted: other rules for K, other pairing, a floor or
a cut-off. Each is scored by its deviance from the table of ratings, plus penalties for being unusual, which stand for
what is known of ladders in general. The best gives the value. The interval holds every spread at which some account
scores within 3.84 of the best, so what the list leaves open widens it.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit, xlogy

from ratings.stats.lists import ladder
from ratings.stats.lists.listed import RatingCounts
from ratings.stats.match_log import LOGIT, Array
from simulate.estimates import Z

USUAL_K = 20.0
WIDEST = 800.0  # the widest spread that is tried
SOFTENING = 30.0  # the fit moves in log(hypot(spread, this)), which is smooth at a spread of 0
# A longer list counts as this many, since no real ladder follows the model more closely. Without games the fit rests
# on finer points of the shape, which skills that are not quite normal would also give.
MOST_PLAYERS = 5000
MOST_PLAYERS_WITHOUT_GAMES = 2000
PAIRED = 0.9  # the correlation of opponents' ratings where pairing follows them
ACTIVITY = np.linspace(-3, 3, 11)  # the classes of a list without games, in standard deviations of the log of games
STEP = 1e-4  # for derivatives
SAME_FIT = 0.1  # two fits whose spreads are this close, in the logarithm, have found the same optimum
POOR_FIT = 1.5  # the deviance, as a multiple of what chance gives, from which a list counts as fewer players

KRule = Callable[[Array, Array], Array]

# How unusual each feature of an account is, in units of deviance: 2 stands for odds of about 1 to 3, and 6 for 1 to 20.
K_RULE_PENALTIES: Mapping[KRule, float] = {ladder.constant_k: 0.0, ladder.falling_k: 2.0, ladder.glicko_k: 4.5}
PAIRED_PENALTY = 2.0
UNSETTLED_PENALTY = 1.0
IGNORED_GAMES_PENALTY = 10.0
CUT_BELOW_PENALTY = 2.0
CUT_ABOVE_PENALTY = 6.0
FADING_PENALTY = 4.0


class Account(NamedTuple):
    """One way in which a list may have come about.

    Attributes:
        penalty: How unusual it is, in units of deviance.
        k_after: The rule for K, or None if all ratings have settled, whatever the games.
        pairing: The correlation between the ratings of opponents.
        cut_below: Whether players below the lowest rating are left out. If not, any such are held at a floor.
        cut_above: Whether players above the highest rating are left out.
        fading: Whether players also go missing gradually towards the bottom, as where the cut-off once was higher.
    """

    penalty: float
    k_after: KRule | None
    pairing: float = 0.0
    cut_below: bool = False
    cut_above: bool = False
    fading: bool = False


class KnownRule(NamedTuple):
    """What is known of a list's rating rule: its K, whether that is sure or a guess, and how K changes with games."""

    k: float = USUAL_K
    k_is_known: bool = False
    k_after: KRule | None = None


class Unknown(NamedTuple):
    """A number to fit: its usual value, its standard deviation below and above that, and its limits."""

    usual: float
    below: float
    above: float
    least: float
    most: float


class Fit(NamedTuple):
    """An account at its best: the fitted numbers by name, and the score, which is lower for a better fit."""

    model: "ListModel"
    numbers: Mapping[str, float]
    score: float

    @property
    def spread(self) -> float:
        """The standard deviation of skills, in Elo points."""
        return float(_spread_at(self.numbers["spread"]))

    @property
    def k(self) -> float:
        """The K of an established player."""
        return math.exp(self.numbers["k"])


class Check(NamedTuple):
    """A fit's deviance, the deviance that chance alone would give, and the share of players who are cut off."""

    deviance: float
    by_chance: float
    missing: float


class LadderSpread(NamedTuple):
    """What the fit finds.

    Attributes:
        best: The best account, with its spread.
        low: The lower end of the interval.
        high: The upper end, or None if there is none.
        missing: The share of the players whom a cut-off has left out, by the best account.
        most_missing: The largest such share by any account that fits nearly as well.
        highest_k: The highest K by any such account.
        misfit: The deviance for each player that chance does not explain.
    """

    best: Fit
    low: float
    high: float | None
    missing: float
    most_missing: float
    highest_k: float
    misfit: float


def _spread_at(position: Array | float) -> Array:
    spread: Array = np.sqrt(np.maximum(np.exp(2 * np.asarray(position)) - SOFTENING**2, 0))
    return spread


def _position_of(spread: float) -> float:
    return math.log(math.hypot(spread, SOFTENING))


class ListModel:
    """One account of a table of ratings. `weight` is how much each of its players counts."""

    def __init__(self, table: RatingCounts, account: Account, rule: KnownRule, weight: float) -> None:
        self.table = table
        self.account = account
        self.weight = weight
        self._counts = np.pad(table.counts, ((0, 0), (0, 1)))  # nobody is beyond a sharp end
        self.unknowns = self._unknowns(rule)

    def _unknowns(self, rule: KnownRule) -> dict[str, Unknown]:
        """List the numbers to fit.

        `start`, `fades_at`, `fades_over` and `inflation` are in standard deviations of the list, the first two from its
        mean. `k`, `haste`, `noise` and the median `games` are logarithms. `unevenness` is the standard deviation of the
        logarithm of the games. `ladder.Ladders` explains the others.
        """
        k_below, k_above = (0.02, 0.02) if rule.k_is_known else (0.35, 0.6)
        log_k = math.log(rule.k)
        unknowns = {
            "spread": Unknown(_position_of(300), math.inf, 0.35, _position_of(1), _position_of(WIDEST)),
            "start": Unknown(0, math.inf, math.inf, -12, 4),
            "k": Unknown(log_k, k_below, k_above, log_k - 2, log_k + 2),
        }
        if self.account.fading:
            unknowns["fades_at"] = Unknown(-1, 2, 2, -5, 2)
            unknowns["fades_over"] = Unknown(0.3, 0.3, 0.3, 0.05, 1)
        if self.account.k_after is None:
            if not self.account.fading:
                unknowns["skew"] = Unknown(0, 0.03, 0.03, -0.12, 0.12)
            return unknowns
        if self.account.k_after is not ladder.constant_k:
            unknowns["haste"] = Unknown(0, 0.4, 0.4, -2, 2)
        unknowns["link"] = Unknown(0, 0.15, 0.3, -0.8, 0.8)
        unknowns["noise"] = Unknown(0, 0.2, 0.03, -1.2, 0.2)
        if self.table.floor and not self.account.cut_below:
            unknowns["inflation"] = Unknown(0, 0.05, 1, -0.5, 6)
        if self.table.games is None:
            # Fewer games and a wider spread give nearly the same list. Of those, the narrower spread is preferred.
            unknowns["spread"] = unknowns["spread"]._replace(usual=_position_of(100), above=0.6)
            unknowns["games"] = Unknown(math.log(30), 1.3, 3, math.log(2), math.log(1000))
            unknowns["unevenness"] = Unknown(1, 0.8, 0.6, 0, 2.5)
        return unknowns

    def fit(self, start: Mapping[str, float] | None = None, spread_at: float | None = None) -> Fit:
        """Find the best numbers, beginning at `start`. With `spread_at`, the spread is held at that position."""
        numbers = {name: unknown.usual for name, unknown in self.unknowns.items()}
        numbers["spread"] = _position_of(min(1.3 * self.table.deviation, WIDEST / 2))
        numbers |= start or {}
        free = list(self.unknowns)
        if spread_at is not None:
            numbers["spread"] = spread_at
            free.remove("spread")

        def residuals(points: Array) -> Array:
            columns = {name: np.full(len(points), value) for name, value in numbers.items()}
            return self._residuals(columns | dict(zip(free, points.T, strict=True)))

        def derivatives(point: Array) -> Array:
            around = residuals(np.vstack([point, point + STEP * np.eye(len(free))]))
            slopes: Array = (around[1:] - around[0]).T / STEP
            return slopes

        def residuals_at(point: Array) -> Array:
            return residuals(point[None]).ravel()

        least = [self.unknowns[name].least for name in free]
        most = [self.unknowns[name].most for name in free]
        solution = least_squares(
            residuals_at,
            [numbers[name] for name in free],
            derivatives,
            bounds=(least, most),
            ftol=5e-4,
            max_nfev=30,
        )
        numbers |= dict(zip(free, solution.x.tolist(), strict=True))
        return Fit(self, numbers, 2 * float(solution.cost) + self.account.penalty)

    def check(self, numbers: Mapping[str, float]) -> Check:
        """Set the table that these numbers give against the real one."""
        shares = self._listed_shares({name: np.array([value]) for name, value in numbers.items()})
        expected = self._expected(shares)
        by_chance = np.minimum(np.sqrt(2 * expected), 1).sum()  # a cell adds about 1, unless it is nearly empty
        population = self.table.shares / np.maximum(shares[0].sum(axis=-1), 1e-9)
        return Check(float(self._deviances(expected).sum()), float(by_chance), float(1 - 1 / population.sum()))

    def _residuals(self, numbers: Mapping[str, Array]) -> Array:
        """Return a row for each set of numbers, whose sum of squares is the deviance plus the numbers' penalties."""
        expected = self._expected(self._listed_shares(numbers))
        of_cells = np.sign(self._counts - expected) * np.sqrt(self.weight * self._deviances(expected))
        penalties = []
        for name, unknown in self.unknowns.items():
            gap = numbers[name] - unknown.usual
            penalties.append(gap / np.where(gap < 0, unknown.below, unknown.above))
        return np.column_stack([of_cells.reshape(len(expected), -1), *penalties])

    def _deviances(self, expected: Array) -> Array:
        counts = self._counts
        deviances: Array = 2 * np.maximum(xlogy(counts, counts) - xlogy(counts, expected) - counts + expected, 0)
        return deviances

    def _expected(self, shares: Array) -> Array:
        """Share out each class's players among the bins. One in a thousand is a stray, who may be anywhere."""
        in_list = (shares + 1e-12) / (shares + 1e-12).sum(axis=-1, keepdims=True)
        anywhere = self._counts.sum(axis=0) / self._counts.sum()
        expected: Array = self._counts.sum(axis=-1, keepdims=True) * (0.999 * in_list + 0.001 * anywhere)
        return expected

    def _listed_shares(self, numbers: Mapping[str, Array]) -> Array:
        """Return, for each set of numbers and each class, the share of all its players who are listed in each bin.

        A last column has the share who should be listed beyond a sharp end, which counts against the account.
        """
        edges = self.table.edges
        ratings, class_shares = self._ratings({name: values[:, None, None] for name, values in numbers.items()})
        below = ratings.share_below(edges - self._rating_at(numbers["start"])[:, None])
        if self.table.games is None:
            below = (below * class_shares).sum(axis=1, keepdims=True)
        beyond = np.zeros_like(below[..., :1])
        if not self.account.cut_below:
            if self.table.floor or not self.table.sharp_bottom:
                below[..., 0] = 0
            beyond += below[..., :1]
        if not self.account.cut_above:
            if not self.table.sharp_top:
                below[..., -1] = 1
            beyond += np.maximum(1 - below[..., -1:], 0)
        shares = np.maximum(np.diff(below), 0)
        if self.account.fading:
            above_fading = (edges[1:] + edges[:-1]) / 2 - self._rating_at(numbers["fades_at"])[:, None]
            shares = shares * expit(above_fading / (self.table.deviation * numbers["fades_over"][:, None]))[:, None]
        in_bins = (shares[:, :, None] @ self.table.blend)[:, :, 0]
        return np.concatenate([in_bins, np.broadcast_to(beyond, (*in_bins.shape[:2], 1))], axis=-1)

    def _rating_at(self, deviations: Array) -> Array:
        return self.table.mean + self.table.deviation * deviations

    def _ratings(self, numbers: Mapping[str, Array]) -> tuple[ladder.Ratings, Array]:
        """Work out the ratings of each class, and return them with the share of the players in each."""
        spread = _spread_at(numbers["spread"])
        k = np.exp(numbers["k"])
        if self.account.k_after is None:
            return ladder.settled_ratings(spread, k, numbers.get("skew", 0.0)), np.ones((1, 1, 1))
        if self.table.games is None:
            games = np.maximum(np.exp(numbers["games"] + numbers["unevenness"] * ACTIVITY[:, None]), 1)
            shares = ladder.normal_weights(ACTIVITY)[None, :, None]
        else:
            games = self.table.games[None, :, None]
            shares = self.table.shares[None, :, None]
        ladders = ladder.Ladders(
            spread=spread,
            link=numbers["link"],
            k=k,
            noise=np.exp(numbers["noise"]),
            inflation=self.table.deviation * numbers.get("inflation", np.zeros(1)),
            games=games,
            shares=shares,
            k_after=self.account.k_after,
            haste=np.exp(numbers.get("haste", np.zeros(1))),
            pairing=self.account.pairing,
        )
        return ladder.final_ratings(ladders), shares


def accounts_of(table: RatingCounts, rule: KnownRule) -> list[Account]:
    """List the ways in which a table may have come about. Plain Elo with random pairing is the usual one."""
    k_rules = K_RULE_PENALTIES if rule.k_after is None else {rule.k_after: 0.0}
    # A list without games is taken as settled unless its shape says otherwise.
    settled = 0.0 if table.games is None else IGNORED_GAMES_PENALTY
    unsettled = UNSETTLED_PENALTY if table.games is None else 0.0
    histories = [Account(settled, None)]
    for k_after, penalty in k_rules.items():
        histories.append(Account(unsettled + penalty, k_after))
        histories.append(Account(unsettled + penalty + PAIRED_PENALTY, k_after, PAIRED))

    accounts = list(histories)
    if table.sharp_bottom:
        accounts += [whole._replace(penalty=whole.penalty + CUT_BELOW_PENALTY, cut_below=True) for whole in accounts]
    if table.sharp_top:
        accounts += [whole._replace(penalty=whole.penalty + CUT_ABOVE_PENALTY, cut_above=True) for whole in accounts]
    if table.sharp_bottom:
        accounts.append(Account(settled + FADING_PENALTY, None, cut_below=True, fading=True))
    return accounts


def fit_spread(table: RatingCounts, rule: KnownRule, interval: bool) -> LadderSpread:
    """Fit every account of a table. Without `interval`, both ends of the interval are the value."""
    players = table.counts.sum()
    most_players = MOST_PLAYERS_WITHOUT_GAMES if table.games is None else MOST_PLAYERS
    weight = min(most_players / players, 1.0)
    fits = [fit for account in accounts_of(table, rule) for fit in _best_fits(ListModel(table, account, rule, weight))]
    best = min(fits, key=lambda fit: fit.score)

    # Where even the best account fits badly, the list is weaker evidence between the accounts than its size suggests.
    deviance, by_chance, _ = best.model.check(best.numbers)
    dispersion = weight * deviance / by_chance
    if dispersion > POOR_FIT:
        weight /= dispersion
        fits = [ListModel(table, fit.model.account, rule, weight).fit(fit.numbers) for fit in fits]
        best = min(fits, key=lambda fit: fit.score)

    limit = best.score + Z**2
    # Any list with a cut-off can be read as fading below it, so that account counts only where it is the best.
    plausible = [fit for fit in fits if fit.score < limit and (fit is best or not fit.model.account.fading)]
    low = high = best.numbers["spread"]
    if interval:
        low = min(_furthest(fit, limit, -1) for fit in plausible)
        high = max(_furthest(fit, limit, 1) for fit in plausible)
    return LadderSpread(
        best=best,
        low=0.0 if low <= _position_of(1) else float(_spread_at(low)),
        high=None if high >= _position_of(WIDEST) - STEP else float(_spread_at(high)),
        missing=best.model.check(best.numbers).missing,
        most_missing=max(fit.model.check(fit.numbers).missing for fit in plausible),
        highest_k=max(fit.k for fit in plausible),
        misfit=max(deviance - 2 * by_chance, 0) / players,
    )


def _best_fits(model: ListModel) -> list[Fit]:
    """Fit a model from two sides: as a game of skill, and as a lucky one with a large K. Both may be optima."""
    as_skill = model.fit()
    k = model.unknowns["k"]
    k_of_coin_flip = math.log(2 * LOGIT * model.table.deviation**2)
    if not k.usual < k_of_coin_flip < k.usual + 3 * k.above:
        return [as_skill]
    as_luck = model.fit({"spread": _position_of(10), "k": k_of_coin_flip})
    if abs(as_luck.numbers["spread"] - as_skill.numbers["spread"]) < SAME_FIT:
        return [min(as_skill, as_luck, key=lambda fit: fit.score)]
    return [as_skill, as_luck]


def _furthest(fit: Fit, limit: float, direction: int) -> float:
    """Move the spread up or down, refitting the other numbers, and return its position where the score is `limit`.

    The root of the rise in the score is nearly proportional to the distance, so a few steps are enough.
    """
    unknown = fit.model.unknowns["spread"]
    origin = fit.numbers["spread"]
    end = unknown.most if direction > 0 else unknown.least
    room = abs(end - origin)
    wanted_rise = math.sqrt(limit - fit.score)
    inside = (0.0, 0.0)  # a distance and its rise
    outside = None
    distance = min(0.15, room)
    numbers = fit.numbers
    for _ in range(6):
        moved = fit.model.fit(numbers, spread_at=origin + direction * distance)
        rise = math.sqrt(max(moved.score - fit.score, 0))
        if rise >= wanted_rise:
            outside = (distance, rise)
        elif distance >= room:
            return end
        else:
            inside = (distance, rise)
            numbers = moved.numbers
        if outside is None:
            distance = min(distance * wanted_rise / max(rise, wanted_rise / 3), room)
        else:
            distance = float(np.interp(wanted_rise, (inside[1], outside[1]), (inside[0], outside[0])))
        if abs(rise - wanted_rise) < 0.15 * wanted_rise:
            break
    return origin + direction * distance
