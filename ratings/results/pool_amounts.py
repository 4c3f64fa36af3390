"""A pool of amounts: its measure with the warnings and win rates that go with it, and what its report draws."""

from typing import Any

import numpy as np
import pandas as pd

from ratings.common.run import Run
from ratings.methods import Method
from ratings.results import hidden_skill, pool_warnings
from ratings.stats.match_log import Array
from ratings.stats.money.win_rate import win_rate
from ratings.store.winnings import BIG_BLINDS, Winnings
from reports.report_data import PoolMoney
from simulate.estimates import Estimate

MOST_WIN_RATES = 3
MOST_LINES, MOST_POINTS = 40, 400  # in a figure of winnings, and in one of its lines
WHOLE_TABLES = "Load other players' records too, or a site's records of whole tables"
NO_MONEY = (
    "these chips are not money: a tournament pays by its places, and play money pays nothing. "
    "Load the buy-ins and prizes, or hands that were played for money"
)


def of_winnings(data: Winnings, method: Method, run: Run) -> Estimate:
    """The estimate, with all its warnings."""
    log, unit = data.amounts.log, data.unit
    if unit.refusal:
        return Estimate(None, None, None, log.players, {"unit": "players", "amount_unit": "", "reason": unit.refusal})
    estimate, central = method(data.amounts, run), hidden_skill.own_accounts(log)
    hiding, unsound = hidden_skill.few_accounts(log, central, WHOLE_TABLES), [] if unit.is_money else [NO_MONEY]
    if not central and np.diff(log.first_side).min() > 1:  # against the house, nobody needs to meet anybody
        hiding += pool_warnings.never_met(log, 2 / 3)
    busiest = np.argsort(-log.games(), kind="stable")[: min(central[0], MOST_WIN_RATES) if central else 0]
    accounts = [_account(data, player) for player in busiest]
    warnings = [*unsound, *hiding, *(_in_words(account, unit.name) for account in accounts)]
    warnings += [*estimate.details.get("warnings", []), *unit.cautions, *pool_warnings.few_players(log.players)]
    found = {"hides_skill": hiding + unsound, "feigns_skill": unsound, "accounts": accounts}
    details = estimate.details | {"amount_unit": unit.name} | {name: value for name, value in found.items() if value}
    return estimate._replace(details=details).noting(warnings=warnings)


def engine_win_rates(data: Winnings) -> list[dict[str, Any]]:
    """For a pool from self-play: what each engine won a match, over all its players. Best first."""
    from simulate.play.population import agent_of  # imports the engine, which people's pools can do without

    agents, of_player = np.unique([agent_of(name) for name in data.names], return_inverse=True)
    of_entry = of_player[data.amounts.log.player]
    rates = ({"agent": str(name), **_rate(data.amounts.amount[of_entry == i])} for i, name in enumerate(agents))
    return sorted(rates, key=lambda rate: -rate["win_rate"])


def money_shown(data: Winnings) -> PoolMoney:
    """For the report."""
    amounts, log, lines = data.amounts, data.amounts.log, []
    dated = not np.isnan(log.day).any() and np.ptp(log.day) > 0
    for player in np.argsort(-log.games(), kind="stable")[:MOST_LINES]:
        own = np.flatnonzero(log.player == player)
        played = np.unique(np.linspace(0, len(own), MOST_POINTS).round().astype(int))
        line = {"player": data.names[player], "matches": played}
        line["total"] = np.append(0, np.cumsum(amounts.amount[own]))[played]
        if dated:
            match = np.searchsorted(log.first_side, own[np.maximum(played - 1, 0)], "right") - 1
            line["date"] = (log.day[match] * 86400).round().astype("datetime64[s]")
        lines.append(pd.DataFrame(line))
    return PoolMoney(pd.concat(lines, ignore_index=True), float((amounts.by_player(amounts.amount) > 0).mean()))


def _account(data: Winnings, player: int) -> dict[str, Any]:
    return {"player": str(data.names[player]), **_rate(data.amounts.amount[data.amounts.log.player == player])}


def _rate(amounts: Array) -> dict[str, Any]:
    return {"matches": len(amounts), **dict(zip(("win_rate", "low", "high"), win_rate(amounts), strict=True))}


def _in_words(account: dict[str, Any], unit: str) -> str:
    times, per, matches = (100, "per 100 hands", "hands") if unit == BIG_BLINDS else (1, "a match", "matches")
    rate = (
        f"the win rate of {account['player']} over {account['matches']:,} {matches} "
        f"is {times * account['win_rate']:+.4g} {unit} {per}"
    )
    if account["low"] is None:
        return f"{rate}, with no interval, as every result was the same"
    return f"{rate}, with a 95% interval from {times * account['low']:+.4g} to {times * account['high']:+.4g}"
