"""Reading a pool's amounts, all in one unit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from ingest.batches import NOT_MONEY
from ratings.errors import UsageError
from ratings.stats.match_log import Array
from ratings.stats.money.amounts import Amounts
from ratings.store.matches import Selection, chosen_matches, matches_in_order, numbered, read_entries
from ratings.store.pools import Pool

MOSTLY = 0.5  # the share of its results that have an amount, from which a pool is one of amounts
STAKES, BIG_BLINDS = "stakes", "big blinds"
MOST_NAMED = 5


class Unit(NamedTuple):
    """What amounts are counted in, and what to bear in mind. With a `refusal` they have nothing in common."""

    name: str
    cautions: list[str]
    refusal: str | None = None
    is_money: bool = True


class Winnings(NamedTuple):
    """Amounts, with their players' names and their matches' numbers in the database."""

    amounts: Amounts
    names: Array
    arrivals: Array
    unit: Unit


def amount_share(con: DuckDBPyConnection, pool: Pool) -> float:
    """The share of a pool's results that have an amount."""
    query = "SELECT count(*) FROM results WHERE pool = ?"
    ((given,),) = con.execute(f"{query} AND amount IS NOT NULL", [pool.name]).fetchall()
    return float(given and given / con.execute(query, [pool.name]).fetchall()[0][0])


def read_winnings(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> Winnings:
    """The chosen matches' amounts, in replay order."""
    matches = matches_in_order(con, pool, selection, "coalesce(stake, 0) AS stake")
    entries, names = read_entries(con, matches["arrival"], "coalesce(amount, 'nan') AS amount")
    chosen = entries["match"] >= 0
    order = np.flatnonzero(chosen & np.isfinite(entries["amount"]))
    if not len(order):
        raise UsageError(f"no match of '{pool.name}' that passes the filters has amounts. Choose others.")
    bare = int(chosen.sum()) - len(order)
    notes = [f"{bare:,} results have no amount, and are left out"] * bool(bare)
    order = order[np.argsort(entries["match"][order], kind="stable")]
    match, player, amount = (entries.pop(name)[order] for name in ("match", "player", "amount"))
    seats = np.bincount(match, minlength=len(matches["arrival"]))
    arrivals, stakes, days, seats = (
        column[seats > 0] for column in (matches["arrival"], matches["stake"], matches["day"], seats)
    )
    con.register("counted", pd.DataFrame({"arrival": arrivals}, copy=False))
    chosen_by, values = chosen_matches(pool, selection)
    query = f"""SELECT currency, bool_and(rake IS NOT NULL AND variant IS NOT NULL) {chosen_by}
        AND arrival IN (FROM counted) GROUP BY currency ORDER BY currency"""
    currencies, like_hands = zip(*con.execute(query, values).fetchall(), strict=True)
    con.unregister("counted")
    unit = _unit(currencies, np.unique(stakes))
    if stakes.min() > 0:
        amount /= stakes.repeat(seats)
        unit = unit._replace(name=_kind_of_stake(amount, all(like_hands)))
    player, names = numbered(player, names)
    amounts = Amounts.of(seats, player, amount, unit.name, days)
    return Winnings(amounts, names, arrivals, unit._replace(cautions=notes + unit.cautions))


def _kind_of_stake(amount: Array, like_hands: bool) -> str:
    """The store does not say. A hand has a rake and a variant, and often costs a small blind; a buy-in caps a loss."""
    if like_hands and ((amount > -1) & (amount < 0)).mean() > 0.02:
        return BIG_BLINDS
    return "buy-ins" if abs(amount.min() + 1) < 1e-9 else STAKES


def _unit(currencies: Sequence[str | None], stakes: Array) -> Unit:
    """Stakes where every one is known, and else the currency. A stake that is not known is 0."""
    named, known = [currency for currency in currencies if currency], stakes[stakes > 0]
    mixed = []
    if len(named) > 1:
        example = named[0].replace("'", "''")
        mixed.append((f"currencies ({_some(named)})", f"--where \"currency = '{example}'\""))
    if len(known) > 1:
        mixed.append((f"stakes ({_some([f'{stake:.10g}' for stake in known])})", f'--where "stake = {known[0]:.10g}"'))
    is_money = not set(named) & set(NOT_MONEY)
    if len(known) == len(stakes):
        each = "so each amount is counted in its own big blind or buy-in. Measure one alone with"
        return Unit(STAKES, [f"the matches have several {what}, {each} {how}" for what, how in mixed], None, is_money)
    name = named[0] if len(named) == 1 else "units"
    if mixed:
        what, how = mixed[0]
        how += ', or those with a stake with --where "stake > 0"' * bool(len(known))
        why = f"the matches have several {what} and not all have a stake, so their amounts cannot be added up"
        return Unit(name, [], f"{why}. Measure one alone with {how}", is_money)
    gaps = {"currency": bool(named) and len(named) < len(currencies), "stake": bool(len(known))}
    cautions = [
        f"some matches have no {what}, and are taken to be like the rest. "
        f'Leave them out with --where "{what} IS NOT NULL"'
        for what, gap in gaps.items()
        if gap
    ]
    return Unit(name, cautions, None, is_money)


def _some(words: list[str]) -> str:
    return ", ".join(words[:MOST_NAMED]) + f" and {len(words) - MOST_NAMED:,} more" * (len(words) > MOST_NAMED)
