"""What the report on a pool adds where its results are amounts."""

from collections.abc import Iterator

import pandas as pd

from reports.document import Part, Plot, TableBlock, slug
from reports.figures import money
from reports.report_data import PoolData, PoolMoney

METHOD = (
    "Where results are amounts, the spread is the edge: the standard deviation of players' true mean results per "
    "match, against the opponents that they met. It comes from products of a player's results in different matches, in "
    "which luck cancels out, so a taste for risk does not pass for skill. The noise is the standard deviation of one "
    "result. The horizon is the square of the noise over the edge, and the chess share is the mixture of chess that "
    "has as much skill in one game. Where stakes are known, amounts are in each match's own big blind or buy-in."
)


def parts(pool: PoolData) -> list[Part]:
    """Winnings over time, win rates, and who can beat the rake."""
    if pool.money is None:
        return []
    return [*_over_time(pool, pool.money), *_win_rates(pool), *_against_the_rake(pool, pool.money)]


def _over_time(pool: PoolData, found: PoolMoney) -> Iterator[Part]:
    row, shown = pool.verdict, found.totals["player"].nunique()
    whose = "Every player's" if shown == pool.players else f"The {shown} busiest players'"
    luck = None if pd.isna(row.get("noise")) else (row["mean"], row["noise"])
    band = " With no skill, about 19 in 20 players of average risk would end in the band." * bool(luck)
    band += " Where losers quit, the busiest have also been the luckier." * (shown < pool.players)
    totals = found.totals.drop(columns="date", errors="ignore")
    drawn = f"Winnings in {pool.name}", totals, "matches", row["amount_unit"], luck
    yield Plot(slug(f"winnings-{pool.name}"), f"{whose} total, match by match.{band}", money.winnings, drawn)
    if "date" in found.totals:
        drawn = f"Winnings in {pool.name}, by date", found.totals, "date", row["amount_unit"], None
        yield Plot(slug(f"winnings-by-date-{pool.name}"), "The same totals by date.", money.winnings, drawn)


def _win_rates(pool: PoolData) -> Iterator[Part]:
    if isinstance(accounts := pool.verdict.get("accounts"), list):
        frame = pd.DataFrame(accounts).astype({"low": float, "high": float})
        frame = frame.rename(columns={"win_rate": "win rate", "low": "win rate low", "high": "win rate high"})
        caption = f"The accounts that {pool.name} is built around, in {pool.verdict['amount_unit']} a match."
        yield TableBlock(slug(f"win-rates-{pool.name}"), caption, frame)


def _against_the_rake(pool: PoolData, found: PoolMoney) -> Iterator[Part]:
    row = pool.verdict
    if pd.isna(row.get("winners")):
        return
    unit, mean = row["amount_unit"], row["mean"]
    ends = f"between {row['winners_low']:.0%} and {row['winners_high']:.0%}"
    share = f"About {row['winners']:.0%} of the players ({ends}) can expect to beat the rake"
    if not row["spread_low"]:
        share = f"No skill shows, so the share of players who can expect to beat the rake lies anywhere {ends}"
    edge = (
        f"{row['spread']:.3g}"
        if row["spread_low"] or pd.isna(row["spread_high"])
        else f"at most {row['spread_high']:.3g}"
    )
    yield (
        f"In {pool.name}, the edge is {edge} {unit} a match, beside a noise of {row['noise']:.3g}. "
        f"The average player can expect {mean:.3g} a match, after any rake. {share}. "
        f"So far {found.ahead:.0%} are ahead, by skill or by luck."
    )
    named = {"spread": "at the estimated edge", "spread_high": "at its upper end", "spread_low": "at its lower end"}
    edges = [(label, float(row[name])) for name, label in named.items() if pd.notna(row[name])]
    if any(spread for _, spread in edges):
        caption = (
            "Those who beat the rake are where a line crosses breaking even. True means are taken to follow a "
            "bell curve, as lopsided as the results show."
        )
        drawn = f"Who can beat the rake in {pool.name}", unit, mean, row["skew"], edges, found.ahead
        yield Plot(slug(f"winners-{pool.name}"), caption, money.winners, drawn)
