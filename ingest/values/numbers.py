"""Numbers as people write them, with either decimal mark and with or without thousands; and their currencies."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError

_WHOLE = r"^-?\d{1,18}$"
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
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
    """Text that should hold numbers. In a `large` column, such as ratings, 2,043 is two thousand and more."""

    name: str
    text: pa.Array
    large: bool = False


class Numbers:
    """Parses the columns of one table, chunk after chunk. They share one decimal mark."""

    def __init__(self, mark: str | None = None) -> None:
        self._mark = mark

    def __call__(self, column: NumberColumn, beside: Iterable[NumberColumn] = ()) -> np.ndarray:
        """The values, with NaN for whatever is not a finite number. The columns `beside` it may show the mark."""
        coded = pc.fill_null(column.text, "").dictionary_encode()
        texts = coded.dictionary
        plain = pc.match_substring_regex(texts, r"^-?\d{1,18}(\.\d+)?$" if self._mark == "." else _WHOLE)
        values = pc.if_else(plain, texts, None).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        rest = np.flatnonzero(np.isnan(values))
        others = [_bare(text) for text in texts.take(rest).to_pylist()]
        if not self._mark and any("." in text or "," in text for text in others):
            self._mark = _find_mark([column._replace(text=texts), *beside])
        mark = self._mark or "."
        for index, text in zip(rest, others, strict=True):
            half = text.endswith("½")
            text = text[:-1] or "0" if half else text
            if _WITH_MARK[mark].fullmatch(text):
                number = float(text.replace("," if mark == "." else ".", "").replace(",", "."))
                values[index] = number + np.copysign(half / 2, number)
            elif _WITH_MARK["," if mark == "." else "."].fullmatch(text):
                raise IngestError(
                    f"{column.name} has '{text}', but the table's decimal mark is '{mark}'. "
                    "Write all its numbers one way."
                )
        return np.asarray(np.where(np.isfinite(values), values, np.nan)[np.asarray(coded.indices)])


def _find_mark(columns: list[NumberColumn]) -> str | None:
    """The mark that any number shows. Failing that, 2,043 among large numbers has a comma for its thousands."""
    doubts = []
    for name, cells, large in columns:
        texts, either = cells.drop_null().unique(), None
        whole = pc.match_substring_regex(texts, _WHOLE)
        for text in map(_bare, texts.filter(pc.invert(whole)).to_pylist()):
            fitting = [mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(text)]
            if len(fitting) == 1:
                return fitting[0]
            either = either or re.fullmatch(_EITHER, text)
        if either:
            hundreds = (np.abs(np.asarray(texts.filter(whole).cast(pa.int64()))) >= 100).any()
            doubts.append((name, either[0], large or hundreds))
    if any(large and "," in text for _, text, large in doubts):
        return "."
    if doubts:
        raise IngestError(
            f"{doubts[0][0]} has numbers such as '{doubts[0][1]}', whose mark may set off decimals or thousands. "
            "Name the decimal mark: --decimal . or --decimal ,"
        )
    return None


def _bare(text: str) -> str:
    """Without the spaces or apostrophes that set off thousands, and without the signs of a place: 1st, =2, 3."""
    text = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}(\D|$))", "", text.strip()).translate(_SIGNS)
    text = text.removesuffix(".") if text[:-1].isdigit() else text
    return re.sub(r"^['=#T](?=\d)|(?<=\d)(st|nd|rd|th|=)$", "", text)[:400]


@functools.lru_cache(4096)
def currency_in(text: str) -> str | None:
    """The currency that a text names: its code where that is certain, and else its sign."""
    if code := _CODE.search(text):
        return code[0]
    found = re.search(r"[A-Z]{0,2}\$|zł|(?<![A-Za-z])kr(?![a-z])", text)
    sign = found[0] if found else next((sign for sign in text if unicodedata.category(sign) == "Sc"), None)
    return sign and _CURRENCIES.get(sign, sign)


def without_currency(header: str) -> str:
    """A header such as `Net (EUR)` or `net_in_usd` without its currency's code."""
    return re.sub(rf"(?i)(?:[ _]in)?[\W_]+(?:{'|'.join(_CODES.split())})\W*$", "", header)


def currency_of_header(header: str) -> str | None:
    """The currency in a header, whose code may be in small letters at its end."""
    bare = without_currency(header)
    return currency_in(bare + header[len(bare) :].upper())
