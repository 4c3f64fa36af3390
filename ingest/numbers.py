"""Numbers as people write them, with either decimal mark and with or without thousands."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ingest.errors import IngestError

_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_SIGNS = {0x2212: "-"} | {code + 0xFEE0: chr(code) for code in b"0123456789.,+-"}  # minus, and full-width forms
_WITH_MARK = {
    ".": re.compile(r"[-+]?(([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII),
    ",": re.compile(r"[-+]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d*)?|,\d+)([eE][-+]?\d+)?", re.ASCII),
}


class Numbers:
    """Parses one column, chunk after chunk. In a `large` one, such as ratings, 2,043 is two thousand and more."""

    def __init__(self, name: str, mark: str | None = None, large: bool = False) -> None:
        self._name = name
        self._mark = mark
        self._large = large

    def __call__(self, column: pa.Array) -> np.ndarray:
        """The values, with NaN for whatever is not a finite number."""
        coded = pc.fill_null(column, "").dictionary_encode()
        return np.asarray(self._distinct(coded.dictionary)[np.asarray(coded.indices)])

    def _distinct(self, texts: pa.Array) -> np.ndarray:
        plain = pc.match_substring_regex(texts, r"^-?\d{1,18}(\.\d+)?$" if self._mark == "." else r"^-?\d{1,18}$")
        values = pc.if_else(plain, texts, None).cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        rest = np.flatnonzero(np.isnan(values))
        others = [_bare(text) for text in texts.take(rest).to_pylist()]
        self._mark = self._mark or self._find_mark(others, bool((np.abs(values) >= 100).any()))
        mark = self._mark or "."
        for index, text in zip(rest, others, strict=True):
            half = text.endswith("½")
            text = text[:-1] or "0" if half else text
            if _WITH_MARK[mark].fullmatch(text):
                number = float(text.replace("," if mark == "." else ".", "").replace(",", "."))
                values[index] = number + np.copysign(half / 2, number)
            elif _WITH_MARK["," if mark == "." else "."].fullmatch(text):
                raise IngestError(
                    f"{self._name} has '{text}', but its decimal mark is '{mark}'. Write all its numbers one way."
                )
        return np.where(np.isfinite(values), values, np.nan)

    def _find_mark(self, texts: list[str], hundreds: bool) -> str | None:
        for text in texts:
            fitting = [mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(text)]
            if len(fitting) == 1:
                return fitting[0]
        either = next((text for text in texts if re.fullmatch(_EITHER, text)), None)
        if either is None:
            return None
        if ("," in either) == (self._large or hundreds):
            return "."
        raise IngestError(
            f"{self._name} has numbers such as '{either}', whose mark may set off decimals or thousands. "
            "Name the decimal mark: --decimal . or --decimal ,"
        )


def _bare(text: str) -> str:
    """Without the spaces or apostrophes that set off thousands, and without the ending of 1st or =2."""
    text = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}(\D|$))", "", text.strip()).translate(_SIGNS)
    return re.sub(r"^['=#T](?=\d)|(?<=\d)(st|nd|rd|th|=)$", "", text)[:400]
