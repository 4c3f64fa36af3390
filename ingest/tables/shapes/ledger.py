"""Ledgers: each player's net result, or what they paid and got back, and the stake and the rake."""

import collections
import re

import numpy as np

from ingest.tables import vocabulary
from ingest.tables.headers import spelling
from ingest.tables.reading import ACROSS, BINS, LIST, MONEY_ROLES, PLAYERS, SIDE_ROLES, WIDE, Columns, Doubt, Reading
from ingest.tables.sample import Sample
from ingest.tables.shapes.headed import meaning, settled, usual_headers, usual_sides
from ingest.tables.shapes.sides import sides_among
from ingest.tables.vocabulary import MONEY_HEADERS, PART_OF_RETURN
from ingest.values.numbers import currency_in, currency_of_header, without_currency

_PRICE = re.compile(r"(?i)\W{0,3}[\d.,]+\W{0,3}\+\W{0,3}[\d.,]+\W{0,3}|free(roll)?|\W{1,4}")
_LOSS = re.compile(r"[^\d]*[-(\u2212\u2013][^\d]*\d|.*\d-$")
_PLACES = {"place", "rank", "finish", "position"}


def ledger(sample: Sample) -> Reading | None:
    """Propose a row per player with their money. A table that the usual headers explain keeps those roles."""
    money = {} if sample.is_given(*SIDE_ROLES) else _money_columns(sample)
    if not money:
        return None
    spent = {column for columns in money.values() for column in columns}
    rest = [column for column in sample.free if column not in spent or sample.spelling(column) in ("score", "total")]
    # A position in words is a seat at the table, such as the button.
    rest = [column for column in rest if sample.parsed(column).noun != "place" or sample.kind(column) != "text"]
    if usual_sides(sample, rest):
        return None
    reading = usual = usual_headers(sample, rest).first_reading([PLAYERS, LIST, BINS])
    if not usual or (usual.shape == LIST and sample.given.keys() & money.keys()):
        if sides_among(sample, rest):
            return None
        plain = [column for column in rest if not _is_money(sample, column)]
        reading = usual_headers(sample, plain, lambda column: _meaning(sample, column)).reading(PLAYERS, needed=())
    if not reading or reading.shape != PLAYERS:
        return None
    reading = settled(sample, reading)
    if doubt := _doubt_of_returns(sample, money.get("cash_out", [])):
        if not usual:
            raise doubt
        reading.reservations.append(Doubt(f"{doubt} Its matches are stored without amounts.", *doubt.offers))
        return reading
    if not reading.has("player") and len(sample.options.players) != 1:
        if set(money.get("amount", sample.free)) <= set(rest):  # a total beside a column per player
            return None
        texts = sample.of_kind("text", rest)
        raise Doubt(
            f"{sample.name} has amounts, but no column is known to hold the players. If all the rows are one player's, "
            "give their name as --players NAME.",
            *(sample.offer(f"'{sample.names[column]}' holds the players", player=column) for column in texts),
        )
    reading.columns |= money
    return reading


def _meaning(sample: Sample, column: int) -> str:
    """Return the key of a ledger's column in the vocabulary's usual headers."""
    key = meaning(sample, column)
    if sample.words(column) <= {"id", "number"} and len(sample.values(column)) == len(sample.cells(column)):
        return "" if key == "*match" else key  # it numbers the rows
    if key in ("", "*", "*other", "*seat"):
        for ledger_key, pattern in vocabulary.LEDGER_HEADERS.items():
            if re.fullmatch(pattern, sample.spelling(column)):
                return ledger_key
    return key


def _bare(sample: Sample, column: int) -> str:
    """Return a header's spelling without its currency."""
    return spelling(without_currency(sample.header[column]))


def _is_money(sample: Sample, column: int) -> bool:
    """Return whether a header is one of money, and so not that of a score."""
    patterns = [pattern for kind, pattern in MONEY_HEADERS.items() if kind != "signed"]
    return any(re.fullmatch(pattern, _bare(sample, column)) for pattern in patterns)


def _money_keys(sample: Sample) -> list[str]:
    """Return what each column is looked up by among the headers of money, which is nothing if it means otherwise."""
    spellings = [_bare(sample, column) for column in sample.others(())]
    keys = []
    for column, key in enumerate(spellings):
        is_golf = key in ("in", "out") and not {"total", "score", "gross", "par"}.isdisjoint(spellings)
        is_chips = key.endswith("stack") and not _PLACES.isdisjoint(spellings)
        is_flag = key in ("won", "result", "outcome", "winloss") and sample.values(column) <= {"-1", "0", "0.5", "1"}
        if sample.header[column] in ("+/-", "±"):
            key = "balance"
        keys.append("" if is_golf or is_chips or is_flag else key)
    return keys


def _money_columns(sample: Sample) -> Columns:
    """Return the roles of money in a table with a row per player, or none unless they give each one's net result."""
    given = sample.given
    keys = _money_keys(sample)
    if "storedid" in keys:  # an export
        return {keys[column]: [column] for column in sample.free if keys[column] in MONEY_ROLES and "amount" in keys}
    named = {
        kind: [column for column in sample.free if re.fullmatch(pattern, keys[column])]
        for kind, pattern in MONEY_HEADERS.items()
    }
    if not any(named.values()) and not sample.is_given("amount", "buy_in", "score"):
        return {}
    held = {kind: [column for column in columns if _holds_money(sample, column)] for kind, columns in named.items()}
    returns = [column for column in held["prize"] + held["cash_out"] if not _has_loss(sample, [column])]
    if returns:
        returns += [column for column in held["bounty"] if _has_currency(sample, [column])]
    money: Columns = {"stake": named["stake"][:1], "rake": held["rake"][:1], "currency": named["currency"][:1]}
    entry = (held["buy_in"] or held["entry"])[:1]
    if entry:
        money["rake"] = money["rake"] or held["fee"][:1]
    entry = given.get("buy_in") or entry + held["fee"][:1]
    if returns and not entry:
        entry = held["stake"][:1]
    is_contest = set(returns) & set(held["prize"]) or held["entry"] or _PLACES.intersection(keys)
    if is_contest:
        money["stake"] = money["stake"] or entry
    net = given.get("amount", [] if "buy_in" in given else _net(sample, keys, bool(entry)))
    if net and keys[net[0]].endswith(("bb", "bbs")):  # it is in big blinds already, and needs no stake
        money = {"amount": net}
    elif net:
        money["amount"] = net
    elif entry and given.get("cash_out", returns) and given.get("buy_in", entry) and "amount" not in given:
        returns = _without_repeated_stack(returns, keys)
        counts = [column for column in held["more"] if _counts_rebuys(sample, column, entry[0], returns)]
        prices = [column for column in held["more"] if column not in counts]
        money |= {"buy_in": entry + prices, "rebuys": counts, "cash_out": returns}
    else:
        return {}
    money = {role: given.get(role, columns) for role, columns in money.items()}
    return {role: columns for role, columns in money.items() if columns}


def _net(sample: Sample, keys: list[str], bought_in: bool) -> list[int]:
    """Return the column of net results: that under the plainest header, and in money where there is a choice."""
    if "gross" in keys:  # golf
        return []
    score = sample.given.get("score", [])
    for kind in ("profit", "net", "prize", "signed"):
        headed = [column for column in sample.free + score if re.fullmatch(MONEY_HEADERS[kind], keys[column])]
        if kind == "signed":
            headed += score
        if nets := [column for column in headed if _is_net(sample, column, kind, bought_in)]:
            return [min(nets, key=lambda column: ([column] != score, keys[column].endswith(("bb", "bbs", "chips"))))]
    return []


def _is_net(sample: Sample, column: int, kind: str, bought_in: bool) -> bool:
    """Return whether a column holds net results. The vaguer its header is, the more its cells must show."""
    if sample.kind(column) != "number":
        return False
    key = sample.spelling(column)
    has_loss = _has_loss(sample, [column])
    has_currency = _has_currency(sample, [column])
    if kind == "signed":
        balances = key in ("", "result", "balance") and _sums_to_nothing(sample.numbers(column))
        return has_loss and (has_currency or balances or (bought_in and key not in ("score", "total")))
    return has_loss or kind == "profit" or (has_currency and key.startswith("net"))


def _without_repeated_stack(returns: list[int], keys: list[str]) -> list[int]:
    """Leave out a stack beside a cash-out, which says the same again. Beside a buy-out it is what is still in play."""
    wholes = [column for column in returns if not re.search(PART_OF_RETURN, keys[column])]
    if not wholes or keys[wholes[0]].startswith("buyout"):
        return returns
    return [column for column in returns if "stack" not in keys[column]]


def _doubt_of_returns(sample: Sample, returns: list[int]) -> Doubt | None:
    """Doubt several columns of returns, unless they are known to be parts of a sum, as a prize and bounties are."""
    wholes = [column for column in returns if not re.search(PART_OF_RETURN, sample.spelling(column))]
    if len(wholes) < 2 or "cash_out" in sample.given:
        return None
    first, second = (sample.names[column] for column in wholes[:2])
    return Doubt(
        f"{sample.name}: both '{first}' and '{second}' could be what a player got back.",
        *(sample.offer(f"it is '{sample.names[column]}'", cash_out=column) for column in wholes[:2]),
        sample.offer("they are to be added up", cash_out=returns),
    )


def _counts_rebuys(sample: Sample, column: int, entry: int, returns: list[int]) -> bool:
    """Return whether a column of rebuys or add-ons counts them, and does not give their price."""
    extras = np.nan_to_num(sample.numbers(column))
    entries = np.nan_to_num(sample.numbers(entry))
    if "buy_in" in sample.given or not (extras > 0).any() or (extras % 1).any() or _has_currency(sample, [column]):
        return False
    least = extras[extras > 0].min()
    price = min(entries[entries > 0], default=0)
    if least == 1:
        return price > 1
    if least >= price / 2 or (least > 3 and sample.spelling(column).startswith("addon")):
        return False
    # Both are possible, so the column is read in the way in which the money adds up.
    surplus = sum(np.nansum(sample.numbers(returned)) for returned in returns) - entries.sum()
    return bool(abs(surplus - extras.sum()) > 0.1 * entries.sum() or abs(surplus - extras @ entries) < 1e-6)


def _holds_money(sample: Sample, column: int) -> bool:
    cells = [cell for cell in sample.cells(column) if cell]
    prices = [cell for cell in cells if _PRICE.fullmatch(cell)]
    return sample.kind(column) in ("number", "blank") or 2 * len(prices) > len(cells)


def _has_loss(sample: Sample, columns: list[int]) -> bool:
    return any(_LOSS.match(cell) for column in columns for cell in sample.values(column))


def _has_currency(sample: Sample, columns: list[int]) -> bool:
    in_header = any(currency_of_header(sample.header[column]) for column in columns)
    return in_header or any(currency_in(cell) for column in columns for cell in sample.cells(column)[:50])


def _sums_to_nothing(numbers: np.ndarray | list[float]) -> bool:
    return bool(abs(np.nansum(numbers)) < 1e-6)


def settle_money(sample: Sample, reading: Reading) -> None:
    """Finish the money of a reading in any shape, once its other roles are known."""
    if reading.shape in (ACROSS, WIDE) and reading.has("score"):
        _scores_as_amounts(sample, reading)
    has_nets = reading.has("amount") or (reading.has("buy_in") and reading.has("cash_out"))
    if has_nets and reading.shape == PLAYERS:
        if not reading.has("match", "id"):
            _settle_matches(sample, reading)
    elif reading.has(*MONEY_ROLES) and not (has_nets and reading.shape in (ACROSS, WIDE)):
        stray = next(role for role in MONEY_ROLES if reading.has(role))
        raise Doubt(
            f"{sample.name}: --column {stray}= needs an amount, or a buy_in and a cash_out, in a row per player. "
            "Several players in a row need a column of amounts each."
        )


def _scores_as_amounts(sample: Sample, reading: Reading) -> None:
    """Take the scores of several players in a row as amounts too, if they are money or the rows sum to nothing."""
    scores = reading.columns["score"]
    if "amount" not in sample.given and _has_loss(sample, scores):
        headed_net = all("net" in sample.words(column) for column in scores)
        rows = np.column_stack([sample.numbers(column) for column in scores])
        balanced = reading.shape == WIDE and np.mean([_sums_to_nothing(row) for row in rows]) >= 0.8
        if headed_net or balanced or _has_currency(sample, scores):
            reading.columns["amount"] = scores
    if not reading.has("amount"):
        return
    for role in ("stake", "rake", "currency"):
        unused = sample.others(reading.used())
        headed = [column for column in unused if re.fullmatch(MONEY_HEADERS[role], _bare(sample, column))]
        if headed and role not in sample.given:
            reading.columns[role] = headed[:1]


def _settle_matches(sample: Sample, reading: Reading) -> None:
    """Settle which rows of a ledger are one match, where no column numbers the matches."""
    if _is_one_evening(sample, reading):
        reading.keys = ()
        return
    keys = [role for role in ("date", "time", "game", "event", "round", "currency") if reading.has(role)]
    if reading.has("stake") and re.fullmatch(vocabulary.BLINDS, _bare(sample, reading.columns["stake"][0])):
        keys.append("stake")
    reading.keys = tuple(keys)
    if not reading.has("player"):
        reading.apart = True
        return
    rows = sample.rows(reading.columns[role][0] for role in ("player", *keys))
    players = {player for player, *_ in rows if player}
    rows = [row for row in rows if row[0] and (any(row[1:]) or not keys)]
    reading.apart = len(players) < 2 or 3 * len(set(rows)) < 2 * len(rows)


def _is_one_evening(sample: Sample, reading: Reading) -> bool:
    """Return whether the dates say when each player sat down: all the rows balance, and those of one time do not."""
    if not reading.has("date") or not reading.has("amount") or reading.has("event", "round"):
        return False
    nets = sample.numbers(reading.columns["amount"][0])
    nets_by_time = collections.defaultdict(list)
    for time, net in zip(sample.cells(reading.columns["date"][0]), nets, strict=True):
        nets_by_time[time].append(net)
    times = [time for time in nets_by_time if time]
    if len({time[:10] for time in times}) > 2 or not all(":" in time for time in times):
        return False
    return _sums_to_nothing(nets) and not all(map(_sums_to_nothing, nets_by_time.values()))
