"""Parsing numbers as people write them, with either decimal mark and with or without thousands, and currencies."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError

_WHOLE = r"^-?\d{1,18}$"
_AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_SIGNS = {0x2212: "-"} | {code + 0xFEE0: chr(code) for code in b"0123456789.,+-"}  # minus, and full-width forms
_WITH_MARK = {
    ".": re.compile(r"[-+]?(([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII),
    ",": re.compile(r"[-+]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d*)?|,\d+)([eE][-+]?\d+)?", re.ASCII),
}
_CODES = """USD EUR GBP CAD AUD NZD CHF SEK NOK DKK PLN CZK HUF RON RUB UAH TRY ILS INR CNY JPY KRW HKD SGD PHP THB
BRL MXN ARS ZAR BTC ETH USDT"""
_CODE = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(_CODES.split())})(?![A-Za-z])")
# $, ¥ and kr are each several currencies, and stay as they are.
_CURRENCIES = {"€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₩": "KRW", "₪": "ILS", "zł": "PLN", "R$": "BRL"}
_CURRENCIES |= {"US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD"}


class NumberColumn(NamedTuple):
    """A column of text that should hold numbers. In a `large` column, such as ratings, 2,043 means 2043."""

    name: str
    text: pa.Array
    large: bool = False


class Numbers:
    """A parser for the numeric columns of one table, which share one decimal mark. It is called chunk after chunk."""

    def __init__(self, mark: str | None = None) -> None:
        self._mark = mark

    def __call__(self, column: NumberColumn, beside: Iterable[NumberColumn] = ()) -> np.ndarray:
        """Return a column's values, with NaN for whatever is not a finite number.

        `beside` are other columns of the table, which may show the decimal mark where this one does not.
        """
        coded = pc.fill_null(column.text, "").dictionary_encode()
        texts = coded.dictionary
        plain = pc.match_substring_regex(texts, r"^-?\d{1,18}(\.\d+)?$" if self._mark == "." else _WHOLE)
        values = pc.if_else(plain, texts, None).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        unparsed = np.flatnonzero(np.isnan(values))
        others = [_without_decoration(text) for text in texts.take(unparsed).to_pylist()]
        if not self._mark and any("." in text or "," in text for text in others):
            self._mark = _find_mark([column._replace(text=texts), *beside])
        for index, text in zip(unparsed, others, strict=True):
            values[index] = self._parse(text, column.name)
        return np.asarray(np.where(np.isfinite(values), values, np.nan)[np.asarray(coded.indices)])

    def _parse(self, text: str, column_name: str) -> float:
        mark = self._mark or "."
        other_mark = "," if mark == "." else "."
        half = 0.0
        if text.endswith("½"):
            half = 0.5
            text = text[:-1] or "0"
        if _WITH_MARK[mark].fullmatch(text):
            number = float(text.replace(other_mark, "").replace(",", "."))
            return number + math.copysign(half, number)
        if _WITH_MARK[other_mark].fullmatch(text):
            raise IngestError(
                f"{column_name} has '{text}', but the table's decimal mark is '{mark}'. Write all its numbers one way."
            )
        return math.nan


def _find_mark(columns: list[NumberColumn]) -> str | None:
    """Return the decimal mark that any number shows. Failing that, 2,043 among large numbers is taken for 2043."""
    doubts = []  # for each ambiguous column: its name, an example, and whether its numbers are large
    for name, cells, large in columns:
        texts = cells.drop_null().unique()
        whole = pc.match_substring_regex(texts, _WHOLE)
        example = None
        for text in map(_without_decoration, texts.filter(pc.invert(whole)).to_pylist()):
            fitting = [mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(text)]
            if len(fitting) == 1:
                return fitting[0]
            if not example and re.fullmatch(_AMBIGUOUS, text):
                example = text
        if example:
            has_hundreds = (np.abs(np.asarray(texts.filter(whole).cast(pa.int64()))) >= 100).any()
            doubts.append((name, example, large or has_hundreds))
    if any(large and "," in example for _, example, large in doubts):
        return "."
    if doubts:
        name, example, _ = doubts[0]
        raise IngestError(
            f"{name} has numbers such as '{example}', whose mark may set off decimals or thousands. "
            "Name the decimal mark: --decimal . or --decimal ,"
        )
    return None


def _without_decoration(text: str) -> str:
    """Remove the spaces or apostrophes that set off thousands, and the signs of a place: 1st, =2, 3."""
    text = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}(\D|$))", "", text.strip()).translate(_SIGNS)
    text = text.removesuffix(".") if text[:-1].isdigit() else text
    return re.sub(r"^['=#T](?=\d)|(?<=\d)(st|nd|rd|th|=)$", "", text)[:400]


@functools.lru_cache(4096)
def currency_in(text: str) -> str | None:
    """Return the currency that a text names: its code where that is certain, and else its sign."""
    if code := _CODE.search(text):
        return code[0]
    if written := re.search(r"[A-Z]{0,2}\$|zł|(?<![A-Za-z])kr(?![a-z])", text):
        return _CURRENCIES.get(written[0], written[0])
    for character in text:
        if unicodedata.category(character) == "Sc":  # Unicode's currency symbols
            return _CURRENCIES.get(character, character)
    return None


def without_currency(header: str) -> str:
    """Remove the currency's code from a header such as `Net (EUR)` or `net_in_usd`."""
    return re.sub(rf"(?i)(?:[ _]in)?[\W_]+(?:{'|'.join(_CODES.split())})\W*$", "", header)


def currency_of_header(header: str) -> str | None:
    """Return the currency that a header names. A code at its end may be in lower case."""
    bare = without_currency(header)
    return currency_in(bare + header[len(bare) :].upper())
