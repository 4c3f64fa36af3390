"""`edge`: the spread of players' true mean results per match, where results are amounts.

Its interval holds the spreads that the results do not reject. It reaches further down where something other than skill
could have made most of the spread.

Where no skill shows, `more_matches` is the number that would tell an edge of `to_show` from none, four times in five,
among the same players. `to_show` starts as the estimate or half the interval's upper end, whichever is greater, and is
halved for as long as the matches at hand should already have shown it.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ratings.common.run import Run
from ratings.methods import MethodTraits
from ratings.stats.match_log import Array
from ratings.stats.money.amounts import Amounts
from ratings.stats.money.fit import EdgeFit, fit_edge, has_repeat_players, is_measurable
from ratings.stats.money.interval import Interval
from ratings.stats.money.products import Products
from ratings.stats.money.rare import OneSided, one_sided_players, rare_large_results, with_rare_results
from ratings.stats.money.variance import Variance
from ratings.stats.money.winners import winners
from simulate.estimates import Caution, Estimate

TRAITS = MethodTraits("the pool's unit", spread=True, fitted=True, amounts=True)
KEPT = 0.7  # another explanation does not matter if it leaves this much of the edge, which is half of its variance
NEARLY_ALL = 0.9  # one-sided players stay in if the others have this much of the edge
FAR_APART = 3.5  # in edges of the others: one-sided players who are nearer are just the best or worst of one crowd
RISK_IS_KNOWN = 10  # once one-sided players have met this many rare results, their means can be taken as they are

STREAKS = Caution(
    "a player's neighbouring results are alike. That may be skill that changes, or luck that they share, so the "
    "interval reaches up to allow for it. To tell which, load results with dates, from many different days"
)
SORTED_AND_CHANGING = Caution(
    "the tables are sorted by strength and skills change too, which hides a part of the spread. "
    "Measure a shorter time, with --since and --until",
    rules_out=("chance",),
)


class _Doubt(NamedTuple):
    """A cause other than skill that could spread the means."""

    text: str  # with a `{}` for how much of the spread the cause could explain
    without_it: Amounts


def estimate(amounts: Amounts, run: Run, *, min_games: int = 1) -> Estimate:
    """Estimate the standard deviation of players' true mean results, in the pool's unit.

    Args:
        amounts: What each player won or lost in each match.
        run: Says whether an interval is wanted.
        min_games: Each player's results count from this match of theirs on.
    """
    with_raw_rake = amounts.from_match(min_games)
    amounts = amounts.with_even_rake().from_match(min_games)
    players = amounts.log.players
    if not is_measurable(amounts):
        return Estimate.undefined(_why_unmeasurable(amounts, min_games), players, "players")

    fit = fit_edge(amounts)
    rare = rare_large_results(amounts)
    one_sided = _players_of_unknown_risk(with_raw_rake, rare, fit)
    cautions = []
    if one_sided and (without_them := _fit_the_others(amounts, rare, fit, one_sided)):
        fit = without_them
        cautions.append(
            Caution(
                f"some players always won or always lost ({one_sided.players.sum():,} of {players:,}), but for any "
                "rare large result. Their true means are unknown, so the edge is that of the others. "
                "Load more of their matches"
            )
        )
        with_raw_rake = with_raw_rake.without_players(one_sided.players, fit.closed)
        one_sided = None
    else:
        fit = _steadied(fit, amounts, rare)

    edge = fit.variance.root()
    details = _details(fit, amounts)
    if not run.interval:
        return Estimate(edge.value, None, None, players, details)

    if fit.shortfall:
        more_matches = math.ceil((fit.shortfall.growth - 1) * amounts.log.matches)
        to_show = math.sqrt(fit.shortfall.variance)
        details |= {"more_matches": more_matches, "to_show": to_show}
        cautions.append(_no_skill_shows(edge.high, to_show, more_matches, amounts.unit))
    if fit.streaks:
        cautions.append(STREAKS)
    if fit.sorted_tables and fit.skills_change:
        cautions.append(SORTED_AND_CHANGING)
    if edge.low > 0:
        edge, doubted = _lowered(edge, fit, _doubts(with_raw_rake, one_sided, fit.closed))
        cautions += doubted

    winning = winners(fit.mean, edge, fit.skew)
    details |= {"winners": winning.value, "winners_low": winning.low, "winners_high": winning.high}
    details |= {"skew": fit.skew.value, "noise_error": fit.noise_error / 2}
    high = None if math.isinf(edge.high) else edge.high
    return Estimate(edge.value, edge.low, high, players, details, tuple(cautions))


def _why_unmeasurable(amounts: Amounts, min_games: int) -> str:
    if has_repeat_players(amounts):
        return "every result is the same"
    enough = "twice" if min_games <= 1 else f"more than {min_games} matches"
    return f"fewer than two players have played {enough}, so skill cannot be told from luck. Load more matches"


def _details(fit: EdgeFit, amounts: Amounts) -> dict[str, Any]:
    details = {
        "unit": "players",
        "amount_unit": amounts.unit,
        "noise": math.sqrt(fit.noise),
        "mean": fit.mean.value,
        "matches": amounts.log.matches,
    }
    if fit.skills_change:
        details["skills_change"] = True
    if fit.sorted_tables:
        details["sorted_tables"] = True
    return details


def _no_skill_shows(greatest: float, to_show: float, more_matches: int, unit: str) -> Caution:
    rounded = float(f"{more_matches:.2g}")
    return Caution(
        f"no skill shows, but the edge may be up to {greatest:.3g} {unit} a match. To tell an edge of "
        f"{to_show:.3g} from none would take about {rounded:,.0f} more matches among these players"
    )


def _players_of_unknown_risk(with_raw_rake: Amounts, rare: Array, fit: EdgeFit) -> OneSided | None:
    """Find the one-sided players, unless they cannot matter or have met enough rare results to be measured."""
    shows_skill = fit.variance.low > 0
    if not shows_skill and not rare.any():
        return None
    one_sided = one_sided_players(with_raw_rake, rare)
    rare_results_met = np.count_nonzero(one_sided.players[with_raw_rake.log.player[rare]])
    if not one_sided.players.any() or (shows_skill and rare_results_met >= RISK_IS_KNOWN):
        return None
    return one_sided


def _fit_the_others(amounts: Amounts, rare: Array, whole: EdgeFit, one_sided: OneSided) -> EdgeFit | None:
    """Fit the pool without its one-sided players, or return None if that is not called for or not possible.

    The interval is still for the whole pool. Its lower end holds even if all who are left out are average.
    """
    if not one_sided.is_clear:
        return None
    others = amounts.without_players(one_sided.players, whole.closed)
    if not is_measurable(others):
        return None
    fit = _steadied(fit_edge(others), others, rare_large_results(others))
    spread_by_them = fit.variance.value < NEARLY_ALL**2 * whole.variance.value
    if not rare.any() and not (spread_by_them and _stand_apart(amounts, one_sided.players, fit.variance.value)):
        return None
    low = fit.variance.low
    if low > 0 and (one_sided.players != one_sided.everyone).any():  # short records leave their number in doubt
        low = min(low, _least_left(amounts.without_players(one_sided.everyone, whole.closed), fit) ** 2)
    low *= others.log.players / amounts.log.players
    variance = Interval(fit.variance.value, low, max(fit.variance.high, whole.variance.high))
    return fit._replace(
        variance=variance, noise=whole.noise, noise_error=whole.noise_error, mean=whole.mean, shortfall=None
    )


def _stand_apart(amounts: Amounts, players: Array, variance_of_others: float) -> bool:
    """Return whether the means of the marked players are too far from the others' to be the tail of their skills."""
    games = amounts.log.games()
    means = amounts.by_player(amounts.amount) / games
    distances = means[players] - np.average(means[~players], weights=games[~players])
    return bool(np.average(distances**2, weights=games[players]) > FAR_APART**2 * variance_of_others)


def _steadied(fit: EdgeFit, amounts: Amounts, rare: Array) -> EdgeFit:
    """Replace an estimate that a few `rare` results have drowned by one that rests on the ordinary results."""
    if fit.variance.low > 0 or not rare.any():
        return fit
    seats = amounts.seats()
    in_rare_match = np.repeat(amounts.by_match(rare.astype(np.int32)) > 0, seats)
    ordinary = amounts.only(~(in_rare_match if fit.closed else rare))
    value = 0.0
    if is_measurable(ordinary):
        value = with_rare_results(amounts, rare, fit_edge(ordinary).variance.value)
    return fit._replace(variance=fit.variance._replace(value=min(value, fit.variance.high)))


def _doubts(with_raw_rake: Amounts, one_sided: OneSided | None, closed: bool) -> Iterator[_Doubt]:
    """Yield each cause other than skill that could have spread these players' means."""
    is_raked = with_raw_rake.amount.sum() < -1e-9 * abs(with_raw_rake.amount).sum()
    if is_raked:
        yield _Doubt(
            "those who bet more may pay more rake, which spreads their results. That could be {}. "
            "Load the amounts before rake, or each match's stake",
            with_raw_rake.before_rake_on_bets().with_even_rake(),
        )
    if one_sided:
        yield _Doubt(
            "the spread rests on players who always won or always lost "
            f"({one_sided.players.sum():,} of {len(one_sided.players):,}). "
            "A rare large result that they have yet to meet could undo {}. Load more of their matches",
            with_raw_rake.without_players(one_sided.players, closed).with_even_rake(),
        )


def _lowered(edge: Interval, fit: EdgeFit, doubts: Iterator[_Doubt]) -> tuple[Interval, list[Caution]]:
    """Lower the edge's interval to the least that any doubt leaves, and give the caution about that doubt."""
    cautions = []
    for doubt in doubts:
        least = _least_left(doubt.without_it, fit)
        if least < edge.low:
            edge = edge._replace(low=least)
            extent = "most of it, so the interval is widened" if least else "all of it, so the interval reaches 0"
            cautions = [Caution(doubt.text.format(extent))]
    return edge, cautions


def _least_left(amounts: Amounts, fit: EdgeFit) -> float:
    """Return the lower bound on the edge in `amounts`, or infinity if they show skill and keep most of the fit's."""
    if not is_measurable(amounts):
        return 0.0
    most = KEPT**2 * fit.variance.value
    if fit.skills_change or fit.sorted_tables:
        left = fit_edge(amounts).variance
        return math.inf if left.low > 0 and left.value > most else math.sqrt(left.low)
    products = Products(amounts)
    variance = Variance(products)
    most /= products.unit**2
    if variance.plainly_above(most) or (variance.rejects() and variance.best > most):
        return math.inf
    return products.unit * math.sqrt(variance.low())
