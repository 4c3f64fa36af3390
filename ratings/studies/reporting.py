"""`report` and `figures`: the report on some pools, or on all the stored measures."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from ratings.common.arguments import Day, as_list
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.errors import UsageError
from ratings.store.database import Location
from ratings.store.matches import Selection
from ratings.studies.pool_report import pool_report_data
from ratings.studies.study_report import write_report
from reports.document import Plot
from reports.html.page import write_document
from reports.sections.pools import pool_document


@public
def report(
    pools: str | Sequence[str] = (),
    *,
    out: str | os.PathLike[str] | None = None,
    reference: str | None = None,
    series: int | None = None,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    unit: str | None = None,
    note: str | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Write a report as `index.html`, with its tables and figures in files beside it.

    A report on pools computes what is missing. Without pools, it shows all the stored measures and computes nothing.

    Args:
        pools: The pool to report on, or several to set side by side. The options from `reference` to `note` need one.
        out: The folder to write in. By default, `report` for pools and otherwise `study`.
        reference: A pool of chess to set the pools against, in place of the engines' chess.
        series: The number of matches that count as one contest. By default, 1.
        since: The first year, month, day or time whose matches count.
        until: The last year, month, day or time whose matches count.
        where: A condition in SQL that the matches, or the players of a list, must meet.
        unit: What one match is called, such as `frame`. By default `hand` for poker hands, and otherwise `match`.
        note: Your own remark on the pools, which is printed under the answer.
        seed: The seed of all random numbers.
        jobs: The number of threads. By default, all cores.
        db: The database. By default, `RATINGS_DB` or else `./ratings.duckdb`.

    Returns:
        A row for each file, with the one column `path`. The page comes first.

    Example:
        ratings.report("club", out="club-report", series=3)
    """
    names = as_list(pools)
    selection = Selection.of(since, until, where)
    if out is None:
        out = "report" if names else "study"
    if names:
        data = pool_report_data(db, names, reference, series, selection, Run(seed, jobs), unit, note)
        paths = write_document(Path(out).expanduser(), pool_document(data))
    elif reference or series or unit or note or any(selection):
        raise UsageError(
            "--reference, --series, --unit, --note and the filters apply to a report on pools. "
            "Name one, as in 'ratings report club'."
        )
    else:
        paths = write_report(Path(out), db).paths
    return pd.DataFrame({"path": [str(path) for path in paths]})


@public
def figures(
    pools: str | Sequence[str],
    *,
    reference: str | None = None,
    series: int | None = None,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    unit: str | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    db: Location = None,
) -> dict[str, Figure]:
    """Draw the figures of the `report` on some pools, for a notebook or a paper. No file is written.

    Args:
        pools: The pool to draw, or several to set side by side.
        reference: A pool of chess to set the pools against, in place of the engines' chess.
        series: The number of matches that count as one contest. By default, 1.
        since: The first year, month, day or time whose matches count.
        until: The last year, month, day or time whose matches count.
        where: A condition in SQL that the matches, or the players of a list, must meet.
        unit: What one match is called, such as `frame`. By default `hand` for poker hands, and otherwise `match`.
        seed: The seed of all random numbers.
        jobs: The number of threads. By default, all cores.
        db: The database. By default, `RATINGS_DB` or else `./ratings.duckdb`.

    Returns:
        Matplotlib's figures, by the names that their files have in the report, such as `horizons`.

    Example:
        ratings.figures("club")["horizons"].savefig("horizons.pdf")
    """
    names = as_list(pools)
    if not names:
        raise UsageError("figures are of a pool. Name one.")
    data = pool_report_data(db, names, reference, series, Selection.of(since, until, where), Run(seed, jobs), unit)
    plots = [part for part in pool_document(data).walk() if isinstance(part, Plot)]
    return {plot.name: plot.draw(*plot.arguments) for plot in plots}
