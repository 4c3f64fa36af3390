"""`ingest_figures`: loading a user's table of figures, and judging the spreads among them."""

import collections
import logging
from collections.abc import Mapping

import pandas as pd

from ingest.files import FileSource
from ingest.options import Options
from ratings.common.arguments import one_of
from ratings.common.public import public
from ratings.errors import UsageError
from ratings.loading.figures import ELO_FIT, USUAL_HEADERS, is_own_source, read_figures, store_figures
from ratings.loading.files import check_text_options
from ratings.store.database import Location, writing

log = logging.getLogger(__name__)


@public
def ingest_figures(
    file: FileSource,
    *,
    source: str,
    method: str | None = None,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    replace: bool = False,
    db: Location = None,
) -> pd.DataFrame:
    """Load a table with a row for each game. Each column of numbers becomes a measure, named as its header.

    Args:
        file: A spreadsheet or another table: a path, a web address, a frame, or `-` for standard input.
        source: A name for the figures, as in the column `weight@NAME` of `compare`.
        method: `elo-fit` if a column holds published spreads of Elo ratings. Each spread then gets a verdict.
        columns: The header for each of the roles `game`, `spread` and `players`, where it is not found by itself.
        decimal: The decimal mark, `.` or `,`.
        encoding: The encoding of the text, such as `cp1251`.
        sheet: The name or number of the sheet or table to load, in a file that has several.
        replace: Keep nothing under this source but this table.
        db: The database. Default: `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        One row, which counts figures: `pool, read, added, duplicates, skipped`. The source stands in for the pool.

    Example:
        ratings.ingest_figures("weights.csv", source="bgg")
    """
    source = source.strip()
    if not source or "@" in source or not is_own_source(source.lower()):
        raise UsageError(f"the name '{source}' is empty, has an @ or is taken. Give --source another, such as bgg.")
    if method is not None:
        one_of("method", method, [ELO_FIT])
    headers = {one_of("role", role, USUAL_HEADERS): header for role, header in (columns or {}).items()}
    if method is None and headers.keys() - {"game"}:
        raise UsageError(f"only a table of spreads has the roles spread and players. Add --method {ELO_FIT}.")
    check_text_options(decimal, encoding)
    options = Options(
        columns={"game": headers.get("game") or "game"},
        decimal=decimal,
        encoding=encoding,
        sheet=None if sheet is None else str(sheet),
    )

    rows, skipped = read_figures(file, source, headers, method is not None, options)
    with writing(db) as con:
        counts = store_figures(con, source, rows, skipped, replace)
    if any(row.key.method == ELO_FIT for row in rows):
        _judge(db, source)
    return pd.DataFrame([counts])


def _judge(db: Location, source: str) -> None:
    """Store a verdict on each spread of a source, and say how they came out."""
    from ratings.verdicts.own_spreads import own_spreads, own_verdicts  # imports numba, which other figures do not need

    verdicts = own_verdicts(db, own_spreads(db)[source])
    outcomes = collections.Counter(row.estimate.details["verdict"] for row in verdicts)
    summary = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    log.info("Verdicts: %s. They are in the view ranking, and 'ratings verdict %s' shows them.", summary, source)
