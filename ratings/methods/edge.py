"""`edge`: the spread of players' true mean results per match, where results are amounts.

Its interval holds the spreads that the results do not reject. It reaches further down where something other than skill
could have made most of the spread.
"""

import math
from collections.abc import Iterator

import numpy as np

from ratings.common.run import Run
from ratings.methods import MethodTraits
from ratings.stats.money.amounts import Amounts
from ratings.stats.money.products import Products
from ratings.stats.money.variance import Variance
from ratings.stats.money.winners import Interval, winners
from simulate.estimates import Caution, Estimate

TRAITS = MethodTraits("the pool's unit", spread=True, fitted=True, amounts=True)
KEPT = 0.7  # another explanation does not matter if it leaves this much of the edge, which is half of its variance
UNLIKELY = 0.01  # the chance that luck alone gives anyone in the pool so one-sided a record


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
    if reason := _why_unmeasurable(amounts, min_games):
        return Estimate.undefined(reason, players, "players")
    products = Products(amounts)
    variance = Variance(products)
    scale = products.unit
    value = scale * math.sqrt(variance.best)
    mean, mean_error = products.mean(variance.best)
    details = {
        "unit": "players",
        "amount_unit": amounts.unit,
        "noise": scale * math.sqrt(products.noise),
        "mean": mean,
        "matches": amounts.log.matches,
    }
    if not run.interval:
        return Estimate(value, None, None, players, details)

    low = scale * math.sqrt(variance.low())
    greatest_variance = variance.high()
    high = None if greatest_variance is None else scale * math.sqrt(greatest_variance)
    cautions = []
    if not low and greatest_variance:
        hidden_variance, growth = _next_to_show(variance, greatest_variance)
        more_matches = math.ceil((growth - 1) * amounts.log.matches)
        hidden_edge = scale * math.sqrt(hidden_variance)
        details |= {"more_matches": more_matches, "to_show": hidden_edge}
        rounded = float(f"{more_matches:.2g}")
        cautions.append(
            Caution(
                f"no skill shows, but the edge may be up to {high:.3g} {amounts.unit} a match. To tell an edge of "
                f"{hidden_edge:.3g} from none would take about {rounded:,.0f} more matches among these players"
            )
        )
    noise_error = products.noise_error / 2
    skew = Interval.around(*products.skew(variance.best))
    del products, variance  # the other explanations need the memory

    if low:
        for doubt, without_it in _other_explanations(with_raw_rake, amounts):
            least_left = _least_left(without_it, value)
            if least_left < low:
                low = least_left
                extent = "most of it, so the interval is widened" if low else "all of it, so the interval reaches 0"
                cautions = [Caution(doubt.format(extent))]
    winning = winners(Interval.around(mean, mean_error), Interval(value, low, high or math.inf), skew)
    details |= {"winners": winning.value, "winners_low": winning.low, "winners_high": winning.high}
    details |= {"skew": skew.value, "noise_error": noise_error}
    return Estimate(value, low, high, players, details, tuple(cautions))


def _why_unmeasurable(amounts: Amounts, min_games: int) -> str | None:
    if (amounts.log.games() > 1).sum() < 2:
        enough = "twice" if min_games <= 1 else f"more than {min_games} matches"
        return f"fewer than two players have played {enough}, so skill cannot be told from luck. Load more matches"
    if np.ptp(amounts.amount) <= 1e-12 * abs(amounts.amount).max():
        return "every result is the same"
    return None


def _next_to_show(variance: Variance, greatest: float) -> tuple[float, float]:
    """Pick a variance that the matches are too few to show, and return it with the factor by which they must grow.

    It is the estimate, or that of half the greatest possible edge, or less if the matches would have shown that.
    """
    hidden = max(variance.best, greatest / 4)
    while (growth := variance.growth_to_show(hidden)) <= 1:
        hidden /= 4
    return hidden, growth


def _other_explanations(with_raw_rake: Amounts, amounts: Amounts) -> Iterator[tuple[str, Amounts]]:
    """Yield each cause other than skill that could spread the means: a warning, and the results without that cause.

    The warning has a `{}` for how much of the spread the cause could explain.
    """
    is_raked = with_raw_rake.amount.sum() < -1e-9 * abs(with_raw_rake.amount).sum()
    if is_raked:
        yield (
            "those who bet more may pay more rake, which spreads their results. That could be {}. "
            "Load the amounts before rake, or each match's stake",
            with_raw_rake.before_rake_on_bets().with_even_rake(),
        )
    won = with_raw_rake.amount > 0
    games = amounts.log.games()
    wins = amounts.by_player(won)
    chance_of_record = np.select([wins == games, wins == 0], [won.mean() ** games, (1 - won.mean()) ** games], 1)
    one_sided = chance_of_record * len(games) < UNLIKELY
    if 0 < games[one_sided].sum() < 0.75 * games.sum():
        yield (
            f"the spread rests on players who always won or always lost ({one_sided.sum():,} of {len(games):,}). "
            "A rare large result that they have yet to meet could undo {}. "
            "Load more of their matches",
            amounts.only(~one_sided[amounts.log.player]),
        )


def _least_left(amounts: Amounts, edge: float) -> float:
    """Return the lower bound on the edge in `amounts`, or infinity if they show skill and keep most of `edge`."""
    if _why_unmeasurable(amounts, 1):
        return 0.0
    products = Products(amounts)
    variance = Variance(products)
    kept = (KEPT * edge / products.unit) ** 2
    if variance.plainly_above(kept) or (variance.rejects() and variance.best > kept):
        return math.inf
    return products.unit * math.sqrt(variance.low())
