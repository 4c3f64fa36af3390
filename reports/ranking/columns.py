"""A column of a comparison, `METHOD[:SETTING][@SOURCE]`, and the measure rows that it takes."""

from typing import NamedTuple

import pandas as pd

from ratings_data.catalogue import Family, measure_names
from reports.errors import ColumnError
from reports.verdict import Verdict

SELFPLAY = "selfplay"  # the source of engines' measures that were played here
SHIPPED = "shipped"  # the source of engines' measures that come with the package
EFFORT = "effort"  # a key in the details of a row that a study played on less than its usual budget
FITTED = "fitted"  # a key in the details of a forecast that was made without its game: the full model's figure
UNLISTED = "unlisted"  # a key in the details of a verdict on a forecast that has no row of its own in the ranking


class Column(NamedTuple):
    """One measure from one source. An empty setting is the method's default. A pool's name may stand for the source."""

    method: str
    setting: str = ""
    source: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Column":
        """Read a column from its written form."""
        measure, at_sign, source = text.partition("@")
        method, _, setting = measure.partition(":")
        if not method or (at_sign and not source):
            raise ColumnError(f"'{text}' is not a column. Write METHOD[:SETTING][@SOURCE], as in elo-fit@shepherd2026.")
        return cls(method.lower(), setting, source or None)

    def __str__(self) -> str:
        text = self.method
        if self.setting:
            text += f":{self.setting}"
        if self.source:
            text += f"@{self.source}"
        return text

    def rows(self, measures: pd.DataFrame) -> pd.DataFrame:
        """Select the measures that fit. Shipped rows stand in for those of self-play, but never join other sources.

        A measure of people's results leaves out the engines' pools, which have a scale of their own.
        """
        rows = measures[(measures["method"] == self.method) & (measures["setting"] == self.setting)]
        if self.source == SELFPLAY or (self.source is None and by_engines(rows).all()):
            return local_first(rows[by_engines(rows)])
        if self.source:
            return rows[(rows["source"] == self.source) | (rows["pool"] == self.source)]
        if self.method in measure_names(Family.RESULTS):
            return rows[~by_engines(rows)]
        return rows[rows["source"] != SHIPPED]


def by_engines(measures: pd.DataFrame) -> pd.Series:
    """Tell for each row whether it is from self-play, played here or shipped."""
    return measures["source"].isin([SELFPLAY, SHIPPED])


def local_first(measures: pd.DataFrame) -> pd.DataFrame:
    """Keep one side of each measure that was both shipped and played here.

    The row that was played here stays, unless a study played it on less than the usual budget.
    """
    keys = list(zip(measures["game"], measures["method"], measures["setting"], strict=True))
    rows = list(zip(keys, measures["source"], measures["details"], strict=True))
    shipped = {key for key, source, _ in rows if source == SHIPPED}
    played_in_full = {key for key, source, details in rows if source == SELFPLAY and EFFORT not in details}
    kept = []
    for key, source, details in rows:
        if source == SHIPPED:
            kept.append(key not in played_in_full)
        else:
            kept.append(EFFORT not in details or key not in shipped)
    return measures.loc[kept]


def verdicts_in(rows: pd.DataFrame) -> list[Verdict]:
    """Read each of some `chess-share` rows as a verdict."""
    columns = (rows[name] for name in ("value", "low", "high", "n", "details"))
    return list(map(Verdict.from_row, *columns))
