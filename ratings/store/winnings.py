"""Reading what a pool's players won and lost, with all amounts in one unit."""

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

MOSTLY = 0.5  # a pool is one of amounts if at least this share of its results have an amount
STAKES = "stakes"
BIG_BLINDS = "big blinds"

_LARGEST_AMOUNT = 1e50  # far above any sum of money, and far below what would overflow in the statistics
_MOST_NAMED = 5  # currencies or stakes in a message
_SMALL_BLIND_SHARE = 0.02  # in poker, more than this share of the results lose less than one big blind


class Unit(NamedTuple):
    """What amounts are counted in, and what a reader should bear in mind about that."""

    name: str
    cautions: list[str]
    refusal: str | None = None  # why the amounts cannot be added up, such as that they have no unit in common
    is_money: bool = True


class Winnings(NamedTuple):
    """Amounts, with their players' names and their matches' numbers in the database."""

    amounts: Amounts
    names: Array
    arrivals: Array
    unit: Unit


class _Mixture(NamedTuple):
    """Currencies or stakes that a pool mixes, in words, and the flag that picks one of them."""

    description: str
    flag: str


def amount_share(con: DuckDBPyConnection, pool: Pool) -> float:
    """Return the share of a pool's results that have an amount."""
    query = "SELECT count(*) FROM results WHERE pool = ?"
    ((with_amount,),) = con.execute(f"{query} AND amount IS NOT NULL", [pool.name]).fetchall()
    if not with_amount:
        return 0.0
    ((total,),) = con.execute(query, [pool.name]).fetchall()
    return float(with_amount / total)


def read_winnings(con: DuckDBPyConnection, pool: Pool, selection: Selection) -> Winnings:
    """Read the amounts of the chosen matches, in replay order. If every match has a stake, they are counted in it."""
    matches = matches_in_order(con, pool, selection, "coalesce(stake, 0) AS stake")
    entries, names = read_entries(con, matches["arrival"], "coalesce(amount, 'nan') AS amount")
    chosen = entries["match"] >= 0
    order = np.flatnonzero(chosen & np.isfinite(entries["amount"]))
    if not len(order):
        raise UsageError(f"no match of '{pool.name}' that passes the filters has amounts. Choose others.")
    order = order[np.argsort(entries["match"][order], kind="stable")]
    seats = np.bincount(entries.pop("match")[order], minlength=len(matches["arrival"]))
    player, names = numbered(entries.pop("player")[order], names)
    amount = entries.pop("amount")[order]

    has_amounts = seats > 0
    seats = seats[has_amounts]
    arrivals = matches["arrival"][has_amounts]
    stakes = matches["stake"][has_amounts]
    currencies, like_hands = _currencies(con, pool, selection, arrivals)
    unit = _common_unit(currencies, np.unique(stakes))
    if stakes.min() > 0:
        amount /= stakes.repeat(seats)
        unit = unit._replace(name=_kind_of_stake(amount, like_hands))
    largest = np.argmax(abs(amount))
    if abs(amount[largest]) > _LARGEST_AMOUNT:
        reason = (
            f"a result of {names[player[largest]]} is {amount[largest]:.3g} {unit.name}, which is too large to be an "
            "amount of money. Correct the file, and load it again with --replace"
        )
        unit = unit._replace(refusal=reason)
    without_amount = int(chosen.sum()) - len(order)
    if without_amount:
        unit.cautions.insert(0, f"{without_amount:,} results have no amount, and are left out")
    amounts = Amounts.of(seats, player, amount, unit.name, matches["day"][has_amounts])
    return Winnings(amounts, names, arrivals, unit)


def _currencies(
    con: DuckDBPyConnection, pool: Pool, selection: Selection, arrivals: Array
) -> tuple[list[str | None], bool]:
    """Return the currencies of some matches, and whether all have a rake and a variant, as poker hands do."""
    con.register("counted", pd.DataFrame({"arrival": arrivals}, copy=False))
    chosen, parameters = chosen_matches(pool, selection)
    query = f"""SELECT currency, bool_and(rake IS NOT NULL AND variant IS NOT NULL) {chosen}
        AND arrival IN (FROM counted) GROUP BY currency ORDER BY currency"""
    like_hands = dict(con.execute(query, parameters).fetchall())
    con.unregister("counted")
    return list(like_hands), all(like_hands.values())


def _kind_of_stake(amount: Array, like_hands: bool) -> str:
    """Name the stake in which `amount` is counted. A hand often costs a small blind, and a buy-in caps a loss."""
    small_losses = (amount > -1) & (amount < 0)
    if like_hands and small_losses.mean() > _SMALL_BLIND_SHARE:
        return BIG_BLINDS
    return "buy-ins" if abs(amount.min() + 1) < 1e-9 else STAKES


def _common_unit(currencies: Sequence[str | None], stakes: Array) -> Unit:
    """Choose the unit: the stake if every match has one, and else the currency. An unknown stake is 0 in `stakes`."""
    known_currencies = [currency for currency in currencies if currency]
    known_stakes = stakes[stakes > 0]
    mixtures = _mixtures(known_currencies, known_stakes)
    is_money = set(known_currencies).isdisjoint(NOT_MONEY)
    if len(known_stakes) == len(stakes):
        cautions = [
            f"the matches have several {mixture.description}, so each amount is counted in its own big blind or "
            f"buy-in. Measure one alone with {mixture.flag}"
            for mixture in mixtures
        ]
        return Unit(STAKES, cautions, None, is_money)

    name = known_currencies[0] if len(known_currencies) == 1 else "units"
    if mixtures:
        reason = (
            f"the matches have several {mixtures[0].description} and not all have a stake, so their amounts cannot be "
            f"added up. Measure one alone with {mixtures[0].flag}"
        )
        if len(known_stakes):
            reason += ', or those with a stake with --where "stake > 0"'
        return Unit(name, [], reason, is_money)

    partly_known = []
    if 0 < len(known_currencies) < len(currencies):
        partly_known.append("currency")
    if len(known_stakes):
        partly_known.append("stake")
    cautions = [
        f"some matches have no {column}, and are taken to be like the rest. "
        f'Leave them out with --where "{column} IS NOT NULL"'
        for column in partly_known
    ]
    return Unit(name, cautions, None, is_money)


def _mixtures(currencies: list[str], stakes: Array) -> list[_Mixture]:
    mixtures = []
    if len(currencies) > 1:
        example = currencies[0].replace("'", "''")
        mixtures.append(_Mixture(f"currencies ({_first_few(currencies)})", f"--where \"currency = '{example}'\""))
    if len(stakes) > 1:
        texts = [f"{stake:.10g}" for stake in stakes]
        mixtures.append(_Mixture(f"stakes ({_first_few(texts)})", f'--where "stake = {texts[0]}"'))
    return mixtures


def _first_few(words: list[str]) -> str:
    text = ", ".join(words[:_MOST_NAMED])
    if len(words) > _MOST_NAMED:
        text += f" and {len(words) - _MOST_NAMED:,} more"
    return text
