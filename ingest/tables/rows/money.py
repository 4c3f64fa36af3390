"""The money in rows of players: each one's net result, and each match's stake, rake and currency."""

import collections
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import TOURNAMENT_CHIPS, Note
from ingest.errors import IngestError
from ingest.tables.headers import spelling
from ingest.tables.rows.places import Runs
from ingest.tables.rows.reader import Cells, Reader, blank, filled
from ingest.values.numbers import currency_in, currency_of_header
from ingest.values.spellings import folded
from ingest.values.wording import mentions, plain_number, reworded

DECIMALS = 9  # sums are rounded to these, so that 0.3 less 0.1 is 0.2
MAX_AMOUNT = 1e15
_TOLERANCE = 1e-6
_NUMBER = r"\d[\d.,]*|[.,]\d+"
_CODES_OF_SIGN = {"$": "..D|MXN|ARS", "¥": "JPY|CNY", "kr": ".[EOK]K"}


class Ledger(NamedTuple):
    """Rows with one for each player of a match, and their money. A match has an amount for all its players, or none."""

    cells: Cells
    runs: Runs
    amounts: np.ndarray
    of_match: dict[str, Any]  # the stake, rake and currency
    faults: dict[str, np.ndarray]  # the matches without amounts, by reason
    remarks: dict[str, np.ndarray]

    def notes(self, stored: np.ndarray) -> Iterator[Note]:
        """Yield what a user should know of the matches that are `stored`."""
        bare = {f"are stored without amounts ({reason})": mask for reason, mask in self.faults.items()}
        for remark, mask in (bare | self.remarks).items():
            if count := int((mask & stored).sum()):
                yield Note(remark, count)


def ledger_of(reader: Reader, cells: Cells, runs: Runs) -> Ledger:
    """Return the money in some rows, with NaN for amounts if they have none. It decides where nothing else does."""
    without_money = Ledger(cells, runs, np.full(len(cells.records), np.nan), {}, {}, {})
    if not cells.text.keys() & {"amount", "buy_in"}:
        return without_money
    decides = not cells.text.keys() & {"place", "score", "result"}
    try:
        ledger = _read(reader, cells, runs)
    except IngestError as error:
        if decides or reader.options.columns.keys() & {"amount", "buy_in"}:
            raise
        reader.warn(f"{error} Until then its matches are stored without amounts.")
        return without_money
    if decides:
        ledger.cells.text["score"] = pa.array(ledger.amounts).cast(pa.string())
    return ledger


def _read(reader: Reader, cells: Cells, runs: Runs) -> Ledger:
    amounts = _sums(reader, cells, "amount") if "amount" in cells.text else _nets(reader, cells, runs)
    currency, mixed = _currencies(reader, cells, runs)
    faults = {"mixed currencies": mixed, "no amount": runs.any(np.isnan(amounts)) & ~mixed}
    known = ~(mixed | faults["no amount"])
    amounts = np.where(known[runs.match], amounts, np.nan)
    totals = runs.sum(amounts)
    of_match: dict[str, Any] = {"currency": pc.if_else(known, currency, None)}
    remarks = {}
    if "stake" in cells.text:
        stakes = _sums(reader, cells, "stake")
        stakes[stakes <= 0] = np.nan
        of_match["stake"] = runs.min(stakes)
        remarks["have several stakes, of which the lowest is kept"] = runs.max(stakes) > of_match["stake"]
    if "rake" in cells.text:
        of_match["rake"] = _rakes(_sums(reader, cells, "rake"), totals, runs, reader.exported)
    if reader.exported:
        return Ledger(cells, runs, amounts, of_match | {"currency": currency}, {}, {})
    several = runs.sizes > 1
    remarks["pay out more than was paid in. A row may be missing or mistyped"] = several & (totals > _TOLERANCE)
    if "cash_out" in cells.text and not cells.text.keys() & {"place", "score", "result"}:
        is_short = totals + np.nan_to_num(of_match.get("rake", 0)) < -_TOLERANCE
        has_blank = runs.any(blank(pc.replace_substring(cells.text["cash_out"], "\n", "")))
        remarks["pay out less than was paid in, and have a blank cash-out, which counts as 0"] = (
            several & is_short & has_blank
        )
    if "score" in cells.text and reader.columns.get("amount") == reader.columns.get("score"):
        return Ledger(cells, runs, amounts, of_match, faults, remarks)
    cells, kept, amounts = _one_row_each(reader, cells, runs, amounts)
    merged = Runs(np.r_[True, np.diff(runs.match[kept]) > 0])
    remarks["have a player in several rows, whose amounts are added up"] = merged.sizes < runs.sizes
    return Ledger(cells, merged, amounts, of_match, faults, remarks)


def _terms_of(reader: Reader, cells: Cells, role: str) -> tuple[np.ndarray, np.ndarray, Runs]:
    """Return the numbers in all of a role's columns, row after row, which of them are blank, and each row's run."""
    text = reworded(cells.text[role], _big_blind if role == "stake" else _terms, only=r"[^\d.,\n-]")
    lists = pc.split_pattern(text, "\n")
    terms = reworded(lists.flatten(), plain_number, only=r"[^\d.,-]|[\d,]-")
    rows = Runs(np.r_[True, np.diff(pc.list_parent_indices(lists)) > 0])
    values = reader.money(role, terms)
    reader.refuse(cells, role, rows.any(np.abs(values) > MAX_AMOUNT), f"an amount below {MAX_AMOUNT:,.0f}")
    is_blank = np.isnan(values)
    if is_blank.any():
        is_blank &= ~filled(terms)
    return values, is_blank, rows


def _sums(reader: Reader, cells: Cells, role: str) -> np.ndarray:
    """Return for each row the sum of a role's columns. It is NaN if all are blank, or if any is no number."""
    values, is_blank, rows = _terms_of(reader, cells, role)
    sums = np.where(rows.all(is_blank), np.nan, rows.sum(np.where(is_blank, 0, values)))
    return sums.round(DECIMALS) if len(values) > len(sums) else sums


def _terms(text: str) -> str:
    """Rewrite a cell such as $10 + $1 with a line for each term. `Free` is 0, and so is a spreadsheet's `$ -`."""
    lines = re.sub(r"(\d[^\w\n]*?) *\+ *", "\\1\n", text)
    return re.sub(r"(?im)^(free(roll)?|[^\w\s] *-|- *[^\w\s])$", "0", lines)


def _big_blind(text: str) -> str:
    """Rewrite stakes such as `$1/$2 NL`, `25c/50c` or `NL200` as their big blind, and a buy-in as its terms."""
    if re.fullmatch(r"\d+/\d+/\d{4}", text):  # a spreadsheet has taken the blinds for a date
        return "?"
    if cents := re.search(r"(?i)(?:^|/) ?(\d+) ?(?:[c¢p]|cents?|ct)(?![a-z]| ?/)", text):
        return f"{cents[1]}e-2"
    if blinds := re.search(rf"(?:{_NUMBER})\D{{0,3}}/\D{{0,3}}?({_NUMBER})", text):
        return blinds[1]
    if hundred_blinds := re.fullmatch(r"(?i)(?:NL|PLO) ?(\d+)|(\d+) ?(?:NL|PLO)", text):
        return f"{hundred_blinds[1] or hundred_blinds[2]}e-2"
    return _terms(text)


def _nets(reader: Reader, cells: Cells, runs: Runs) -> np.ndarray:
    """Return what came back less what was paid. A buy-in may stand in a match's first row only."""
    paid = _sums(reader, cells, "buy_in")
    terms, _, rows = _terms_of(reader, cells, "buy_in")
    entry = terms[rows.starts]  # without fees or add-ons
    has_entry = filled(pc.replace_substring_regex(cells.text["buy_in"], r"(?s)\n.*", ""))
    stands_once = (runs.sum(has_entry) == 1) & has_entry[runs.starts]
    inherits = stands_once[runs.match] & ~has_entry
    entry = np.where(inherits, entry[runs.starts][runs.match], entry)
    paid = np.select([inherits, has_entry], [entry + np.nan_to_num(paid), paid], np.nan)
    if "rebuys" in cells.text:
        rebuys, _ = _sums_or_zero(reader, cells, "rebuys")
        paid += entry * rebuys
    returned, stated = _sums_or_zero(reader, cells, "cash_out")
    is_settled = runs.any(stated) | (runs.sizes == 1)  # else the match is yet to be played
    nets = (returned - np.abs(paid)).round(DECIMALS) + 0.0  # adding 0 turns -0 into 0
    return np.where(is_settled[runs.match], nets, np.nan)


def _sums_or_zero(reader: Reader, cells: Cells, role: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a role's sums with 0 for a blank, and a mask of the rows that are not blank."""
    values = _sums(reader, cells, role)
    stated = ~np.isnan(values) | filled(pc.replace_substring_regex(cells.text[role], r"[\n-]", ""))
    return np.where(stated, values, 0), stated


def _rakes(rakes: np.ndarray, totals: np.ndarray, runs: Runs, exported: bool) -> np.ndarray:
    """Return each match's rake. A column may give each player's share or repeat the whole: the `totals` show which."""
    whole = runs.max(rakes)
    shares = runs.sum(np.nan_to_num(rakes)).round(DECIMALS)
    is_repeated = (runs.min(rakes) == whole) & (exported | (np.abs(totals + whole) < np.abs(totals + shares)))
    return np.where(is_repeated | np.isnan(whole), whole, shares)


def _currencies(reader: Reader, cells: Cells, runs: Runs) -> tuple[pa.Array, np.ndarray]:
    """Return each match's currency, by its own column or by the signs in cells or headers, and where these differ."""
    none = np.zeros(len(runs.starts), dtype=bool)
    matches_in: dict[str, np.ndarray] = collections.defaultdict(none.copy)  # for each currency, a mask
    for role in ("currency", "amount", "buy_in", "cash_out"):
        if role not in cells.text:
            continue
        signed = np.zeros(len(cells.records), dtype=bool)
        for currency, rows in _currencies_in_cells(cells.text[role], role == "currency", reader.exported):
            matches_in[currency] |= runs.any(rows)
            signed |= rows
        for column in reader.columns[role]:
            header = reader.sample.header[column]
            is_chips = "chips" in spelling(header) and "tourn" in "".join(reader.sample.header).lower()
            if of_header := TOURNAMENT_CHIPS if is_chips else currency_of_header(header):
                matches_in[of_header] |= runs.any(~signed)
    for sign, codes in _CODES_OF_SIGN.items():  # a code says which currency a sign stands for
        for code in matches_in:
            if sign in matches_in and re.fullmatch(codes, code):
                matches_in[sign] &= ~matches_in[code]
    table = np.array([none, *matches_in.values()])
    return pa.array([None, *matches_in], pa.string()).take(table.argmax(axis=0)), table.sum(axis=0) > 1


def _currencies_in_cells(column: pa.Array, holds_currencies: bool, exported: bool) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each currency that the cells of a column name, with a mask of those cells."""
    if not holds_currencies:
        if not mentions(column, r"[^\d.,()\s+-]"):
            return
        column = pc.replace_substring_regex(column, r"[\d.,()+-]+", " ")
    lists = pc.split_pattern(column, "\n")
    coded = lists.flatten().dictionary_encode()
    rows = np.asarray(pc.list_parent_indices(lists))
    for code, text in enumerate(coded.dictionary.to_pylist()):
        if not holds_currencies:
            currency = currency_in(text)
        elif exported:
            currency = text
        else:
            currency = currency_in(text.upper()) or text
        if currency:
            yield currency, np.bincount(rows[np.asarray(coded.indices) == code], minlength=len(column)) > 0


def _one_row_each(
    reader: Reader, cells: Cells, runs: Runs, amounts: np.ndarray
) -> tuple[Cells, np.ndarray, np.ndarray]:
    """Merge the rows of each player who bought in or entered several times, keeping their best result.

    Return the merged rows, the index of the first row of each, and the sums of their amounts.
    """
    names = cells.text["player"]
    if "player" in reader.columns and spelling(reader.header("player")) == "entryname":  # as in `ann (2/3)`
        names = pc.replace_substring_regex(names, r" \(\d+/\d+\)$", "")
    cells = cells.replaced(player=names)
    coded = (names if "name" in cells.text else reworded(names, folded)).dictionary_encode()
    rows = np.arange(len(names))
    match_and_player = runs.match * len(names) + np.asarray(coded.indices)
    entrant, distinct = pd.factorize(np.where(blank(names), -1 - rows, match_and_player))
    if len(distinct) == len(rows):
        return cells, rows, amounts
    order = np.lexsort((-reader.numbers(cells, "score"), reader.numbers(cells, "place"), entrant))
    best = order[np.r_[True, np.diff(entrant[order]) > 0]]
    _, first = np.unique(entrant, return_index=True)  # a match's date may be in its first row only
    results = {role: cells.text[role].take(best) for role in cells.text.keys() & {"place", "score", "result"}}
    return cells.take(first).replaced(**results), first, np.bincount(entrant, amounts).round(DECIMALS)
