"""What the report on a pool adds where its results are amounts."""

from collections.abc import Iterator

import pandas as pd

from reports.document import Part, Plot, TableBlock, slug
from reports.figures import money as figures
from reports.report_data import PoolData, PoolMoney
from reports.sections.pool_words import MatchWord
from reports.verdict import Verdict

EDGE = "edge"  # the method of a verdict on amounts


def spread_unit(verdict: Verdict) -> str:
    """Return the unit of a verdict's spread: that of the amounts for an edge, and otherwise Elo points."""
    if verdict.method == EDGE:
        return str(verdict.spread_details["amount_unit"])
    return "Elo"


def money_parts(pool: PoolData, word: MatchWord) -> list[Part]:
    """Show winnings over time, win rates, and where there is a rake who can beat it. Other pools have no such parts."""
    if pool.money is None:
        return []
    parts = [*_winnings_over_time(pool, pool.money, word), *_win_rates(pool, word)]
    if pool.money.has_rake:
        parts += _against_the_rake(pool, pool.money, word)
    return parts


def _winnings_over_time(pool: PoolData, money: PoolMoney, word: MatchWord) -> Iterator[Part]:
    edge_details = pool.verdict.spread_details
    unit = spread_unit(pool.verdict)
    players_shown = money.totals["player"].nunique()
    whose = "Every player's" if players_shown == pool.players else f"The {players_shown} busiest players'"
    caption = f"{whose} running total."
    luck = None
    if edge_details.get("noise") is not None:
        luck = (edge_details["mean"], edge_details["noise"])
        caption += " With no skill, about 19 in 20 players of average risk would end in the band."
    if players_shown < pool.players:
        caption += " Where losers quit, the busiest have also been the luckier."

    undated = money.totals.drop(columns="date", errors="ignore")
    by_match = (f"Winnings in {pool.name}", undated, word.many, unit, luck)
    yield Plot(slug(f"winnings-{pool.name}"), caption, figures.winnings, by_match)
    if "date" in money.totals:
        by_date = (f"Winnings in {pool.name}, by date", money.totals, None, unit, None)
        yield Plot(slug(f"winnings-by-date-{pool.name}"), "The same totals by date.", figures.winnings, by_date)


def _win_rates(pool: PoolData, word: MatchWord) -> Iterator[Part]:
    """Tabulate the win rates of the few accounts that the pool is built around, if it is such a pool."""
    accounts = pool.verdict.spread_details.get("accounts")
    if accounts:
        table = pd.DataFrame(accounts).astype({"low": float, "high": float})
        table = table.rename(columns={"win_rate": "win rate", "low": "win rate low", "high": "win rate high"})
        table = table.rename(columns={"matches": word.many})
        caption = f"The accounts that {pool.name} is built around, in {spread_unit(pool.verdict)} per {word.one}."
        yield TableBlock(slug(f"win-rates-{pool.name}"), caption, table)


def _against_the_rake(pool: PoolData, money: PoolMoney, word: MatchWord) -> Iterator[Part]:
    verdict = pool.verdict
    edge_details = verdict.spread_details
    if edge_details.get("winners") is None:
        return
    unit = spread_unit(verdict)
    mean = edge_details["mean"]
    interval = f"between {edge_details['winners_low']:.0%} and {edge_details['winners_high']:.0%}"
    edge = f"{verdict.spread:.3g}"
    if verdict.spread_low == 0:
        winners = f"No skill shows, so the share of players who can expect to beat the rake lies anywhere {interval}"
        if verdict.spread_high is not None:
            edge = f"at most {verdict.spread_high:.3g}"
    else:
        winners = f"About {edge_details['winners']:.0%} of the players ({interval}) can expect to beat the rake"
    yield (
        f"In {pool.name}, the average player can expect {mean:.3g} {unit} per {word.one} after the rake. True means "
        f"lie around that with a standard deviation of {edge} and a skewness of {edge_details['skew']:.2f}. "
        f"{winners}. "
        f"So far {money.ahead:.0%} are ahead, by skill or by luck."
    )

    spreads = {
        "at the estimated edge": verdict.spread,
        "at its upper end": verdict.spread_high,
        "at its lower end": verdict.spread_low,
    }
    edges = [(label, spread) for label, spread in spreads.items() if spread is not None]
    if any(spread > 0 for _, spread in edges):
        caption = (
            "Those who beat the rake are where a line crosses breaking even. True means are taken to follow a "
            "bell curve, as lopsided as the results show (Pearson's type III)."
        )
        rate_unit = f"{unit} per {word.one}"
        arguments = (f"Who can beat the rake in {pool.name}", rate_unit, mean, edge_details["skew"], edges, money.ahead)
        yield Plot(slug(f"winners-{pool.name}"), caption, figures.winners, arguments)
