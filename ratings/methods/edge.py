"""`edge`: the spread of players' true mean results per match, where results are amounts.

Its interval holds the spreads that the results do not reject. It reaches further down where something other than skill
could have made most of the spread.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ratings.common.run import Run
from ratings.methods import MethodTraits
from ratings.stats.money.amounts import Amounts
from ratings.stats.money.products import Products
from ratings.stats.money.variance import Variance
from ratings.stats.money.winners import FittedPlayers, winners
from simulate.estimates import Estimate

TRAITS = MethodTraits("the pool's unit", spread=True, fitted=True, amounts=True)
KEPT = 0.7  # of the edge, which is half of its variance
ALL_OF_IT = "all of it, so the interval reaches 0"
UNLIKELY = 0.01  # the chance that luck alone gives anyone in the pool so one-sided a record


def estimate(amounts: Amounts, run: Run, *, min_games: int = 1) -> Estimate:
    unit, given = amounts.unit, amounts.from_match(min_games)
    amounts = amounts.with_even_rake().from_match(min_games)
    if reason := _unmeasurable(amounts, min_games):
        return Estimate.undefined(reason, amounts.log.players, "players")
    products = Products(amounts)
    variance, scale = Variance(products), products.unit
    value, (mean, mean_error) = scale * math.sqrt(variance.best), products.mean(variance.best)
    details: dict[str, Any] = {"unit": "players", "amount_unit": unit, "noise": scale * math.sqrt(products.noise)}
    details |= {"mean": mean, "matches": amounts.log.matches}
    if not run.interval:
        return Estimate(value, None, None, amounts.log.players, details)
    least, most = variance.low(), variance.high()
    low, high, warnings = scale * math.sqrt(least), None if most is None else scale * math.sqrt(most), []
    if not low and high:
        shown, growth = _next_to_show(variance, most or 0)
        more, edge = math.ceil((growth - 1) * amounts.log.matches), scale * math.sqrt(shown)
        details |= {"more_matches": more, "to_show": edge}
        warnings.append(
            f"no skill shows, but the edge may be up to {high:.3g} {unit} a match. To tell an edge of {edge:.3g} "
            f"from none would take about {float(f'{more:.2g}'):,.0f} more matches among these players"
        )
    noise_error, skew = products.noise_error / 2, FittedPlayers.around(*products.skew(variance.best))
    del products, variance  # the other explanations need the memory
    for doubt, other in _other_explanations(given, amounts) if low else ():
        if (left := _least_left(other, value)) < low:
            low, warnings = left, [doubt.format("most of it, so the interval is widened" if left else ALL_OF_IT)]
    shares = winners(FittedPlayers.around(mean, mean_error), FittedPlayers(value, low, high or math.inf), skew)
    details |= dict(zip(("winners", "winners_low", "winners_high"), shares, strict=True))
    details |= {"skew": skew.value, "noise_error": noise_error, "warnings": warnings}
    return Estimate(value, low, high, amounts.log.players, details)


def _unmeasurable(amounts: Amounts, min_games: int) -> str | None:
    if (amounts.log.games() > 1).sum() < 2:
        enough = "twice" if min_games <= 1 else f"more than {min_games} matches"
        return f"fewer than two players have played {enough}, so skill cannot be told from luck. Load more matches"
    return "every result is the same" if np.ptp(amounts.amount) <= 1e-12 * abs(amounts.amount).max() else None


def _next_to_show(variance: Variance, most: float) -> tuple[float, float]:
    """A variance that these matches are too few to show, and by what factor: the estimate, or half the top edge."""
    shown = max(variance.best, most / 4)
    while (growth := variance.growth_to_show(shown)) <= 1:
        shown /= 4
    return shown, growth


def _other_explanations(given: Amounts, amounts: Amounts) -> Iterator[tuple[str, Amounts]]:
    """What else spreads the means, with a gap for how much, and the results without it. `given` has the raw rake."""
    if given.amount.sum() < -1e-9 * abs(given.amount).sum():
        yield (
            "those who bet more may pay more rake, which spreads their results. That could be {}. "
            "Load the amounts before rake, or each match's stake",
            given.before_rake_on_bets().with_even_rake(),
        )
    above, games = given.amount > 0, amounts.log.games()
    times, share = amounts.by_player(above), above.mean()
    chance = np.where(times == games, share**games, np.where(times == 0, (1 - share) ** games, 1))
    one_sided = chance * len(games) < UNLIKELY
    if 0 < games[one_sided].sum() < 0.75 * games.sum():
        yield (
            f"the spread rests on players who always won or always lost ({one_sided.sum():,} of {len(games):,}). "
            "A rare large result that they have yet to meet could undo {}. "
            "Load more of their matches",
            amounts.entries(~one_sided[amounts.log.player]),
        )


def _least_left(amounts: Amounts, edge: float) -> float:
    """The lower end of these results' edge, unless they show skill and keep much of this `edge`."""
    if _unmeasurable(amounts, 1):
        return 0.0
    products = Products(amounts)
    variance, kept = Variance(products), (KEPT * edge / products.unit) ** 2
    if variance.plainly_above(kept) or (variance.rejects() and variance.best > kept):
        return math.inf
    return products.unit * math.sqrt(variance.low())
