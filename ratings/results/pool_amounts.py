"""A pool of amounts: its measure with the cautions and win rates that go with it, and what its report draws."""

from typing import Any

import numpy as np
import pandas as pd

from ratings.common.run import Run
from ratings.methods import Method
from ratings.results.cautions import few_players, never_met
from ratings.results.hidden_skill import few_accounts
from ratings.stats.match_log import Array
from ratings.stats.money.win_rate import win_rate
from ratings.stats.selection import own_accounts
from ratings.store.winnings import BIG_BLINDS, Winnings
from reports.report_data import PoolMoney
from simulate.estimates import Caution, Estimate

MOST_WIN_RATES = 3  # central accounts whose win rates are given
MOST_LINES = 40  # players in a figure of winnings
MOST_POINTS = 400  # in one player's line
LEAST_RAKE = 0.001  # as a share of all that is won and lost; a smaller shortfall is rounding
WHOLE_TABLES = "Load other players' records too, or a site's records of whole tables"
NO_MONEY = Caution(
    "these chips are not money: a tournament pays by its places, and play money pays nothing. "
    "Load the buy-ins and prizes, or hands that were played for money",
    rules_out=("chance", "skill"),
)


def of_winnings(data: Winnings, method: Method, run: Run) -> Estimate:
    """Apply a method to a pool's amounts, and add the cautions that the pool calls for."""
    log = data.amounts.log
    unit = data.unit
    if unit.refusal:
        return Estimate.undefined(unit.refusal, log.players, "players").noting(amount_unit="")
    estimate = method(data.amounts, run).noting(amount_unit=unit.name)

    cautions = [] if unit.is_money else [NO_MONEY]
    if central := own_accounts(log):
        busiest = np.argsort(-log.games(), kind="stable")[: min(central.accounts, MOST_WIN_RATES)]
        accounts = [_account(data, player) for player in busiest]
        estimate = estimate.noting(accounts=accounts)
        cautions += few_accounts(log, central, WHOLE_TABLES)
        cautions += [Caution(_win_rate_in_words(account, unit.name)) for account in accounts]
    elif np.diff(log.first_side).min() > 1:  # against the house, nobody needs to meet anybody
        cautions += [caution for caution in never_met(log) if caution.rules_out]
    cautions += estimate.cautions
    cautions += [Caution(text) for text in unit.cautions]
    cautions += few_players(log.players)
    return estimate._replace(cautions=tuple(cautions))


def engine_win_rates(data: Winnings) -> list[dict[str, Any]]:
    """Return what each engine of a self-play pool won in a match, over all its players. Best first."""
    from simulate.play.population import agent_of  # imports the engine, which people's pools can do without

    agents, agent_of_player = np.unique([agent_of(name) for name in data.names], return_inverse=True)
    agent_of_entry = agent_of_player[data.amounts.log.player]
    rates = []
    for number, agent in enumerate(agents):
        rates.append({"agent": str(agent), **_win_rate(data.amounts.amount[agent_of_entry == number])})
    return sorted(rates, key=lambda rate: -rate["win_rate"])


def money_shown(data: Winnings) -> PoolMoney:
    """Gather what a report draws: the running totals of the busiest players, and the share of all who are ahead."""
    amounts = data.amounts
    log = amounts.log
    dated = not np.isnan(log.day).any() and np.ptp(log.day) > 0
    lines = []
    for player in np.argsort(-log.games(), kind="stable")[:MOST_LINES]:
        entries = np.flatnonzero(log.player == player)
        played = np.unique(np.linspace(0, len(entries), MOST_POINTS).round().astype(int))
        totals = np.append(0, np.cumsum(amounts.amount[entries]))
        line = {"player": data.names[player], "matches": played, "total": totals[played]}
        if dated:
            last_match = np.searchsorted(log.first_side, entries[np.maximum(played - 1, 0)], "right") - 1
            line["date"] = (log.day[last_match] * 86400).round().astype("datetime64[s]")
        lines.append(pd.DataFrame(line))
    share_ahead = float((amounts.by_player(amounts.amount) > 0).mean())
    has_rake = bool(amounts.amount.sum() < -LEAST_RAKE * np.abs(amounts.amount).sum())
    return PoolMoney(pd.concat(lines, ignore_index=True), share_ahead, has_rake)


def _account(data: Winnings, player: int) -> dict[str, Any]:
    return {"player": str(data.names[player]), **_win_rate(data.amounts.amount[data.amounts.log.player == player])}


def _win_rate(amounts: Array) -> dict[str, Any]:
    mean, low, high = win_rate(amounts)
    return {"matches": len(amounts), "win_rate": mean, "low": low, "high": high}


def _win_rate_in_words(account: dict[str, Any], unit: str) -> str:
    if unit == BIG_BLINDS:
        scale, per, matches = 100, "per 100 hands", "hands"
    else:
        scale, per, matches = 1, "a match", "matches"
    rate = (
        f"the win rate of {account['player']} over {account['matches']:,} {matches} "
        f"is {scale * account['win_rate']:+.4g} {unit} {per}"
    )
    if account["low"] is None:
        return f"{rate}, with no interval, as every result was the same"
    return f"{rate}, with a 95% interval from {scale * account['low']:+.4g} to {scale * account['high']:+.4g}"
