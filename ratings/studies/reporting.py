"""Reports: on all the stored measures, or on some pools alone."""

import functools
import importlib.metadata
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from ratings.common.arguments import Day, as_flags, as_list
from ratings.common.public import public
from ratings.defaults import SEED
from ratings.errors import UsageError
from ratings.store.database import Location, reading
from ratings.store.matches import Selection
from ratings.store.pools import find_pool
from reports.document import Plot, Section
from reports.html.page import write_document
from reports.sections import pools as pool_sections


@public
def report(
    out: str | os.PathLike[str] = "study",
    *,
    pools: str | Sequence[str] = (),
    reference: str | None = None,
    series: int | None = None,
    since: Day = None,
    until: Day = None,
    where: str | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Write `index.html` in the folder `out`, with its tables and figures as files. Rows: `path`, the page first.

    Without `pools` it shows all the stored measures, and computes nothing. With them it is on those pools alone, and
    computes what is missing. The other arguments are then as in `verdict`.
    """
    selection = Selection.of(since, until, where)
    if as_list(pools):
        paths = write_document(
            Path(out).expanduser(), _on_pools(as_list(pools), reference, series, selection, seed, jobs, db)
        )
    elif reference or series or any(selection):
        raise UsageError(
            "--reference, --series and the filters apply to a report on pools. Name one, as in 'ratings report club'."
        )
    else:
        from ratings.studies.study_report import write_report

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
    seed: int = SEED,
    jobs: int | None = None,
    db: Location = None,
) -> dict[str, Figure]:
    """The figures of the `report` on these pools, as Matplotlib's, by the names of their files."""
    if not as_list(pools):
        raise UsageError("figures are of a pool. Name one.")
    document = _on_pools(as_list(pools), reference, series, Selection.of(since, until, where), seed, jobs, db)
    return {plot.name: plot.draw(*plot.arguments) for plot in document.walk() if isinstance(plot, Plot)}


def _on_pools(
    names: list[str],
    reference: str | None,
    series: int | None,
    selection: Selection,
    seed: int,
    jobs: int | None,
    db: Location,
) -> Section:
    from ratings.common.run import Run
    from ratings.results.pool_measure import pool_measures  # imports numba, which published figures can do without
    from ratings.studies.pool_report import pool_data
    from ratings.verdicts.judge import PoolJudge, verdict_method
    from ratings.verdicts.reference import Reference
    from simulate.cluster.job import versions

    run, names = Run(seed, jobs), list(dict.fromkeys(names))
    with reading(db) as con:
        pools = [find_pool(con, name) for name in names]
    planned = pool_measures(pools, (), {}, selection, seed, usual=functools.partial(verdict_method, db))
    words = as_flags(reference=reference, series=series, **selection._asdict(), seed=seed, out="report")
    chess, command = Reference(db, reference, run), shlex.join(["ratings", "report", *names, *words])
    found = [pool_data(db, PoolJudge(db, spread, chess, series), names, command, run) for _, spread in planned]
    version = f"{importlib.metadata.version('chance-skill')} (code {versions('ratings')['chance-skill code']})"
    return pool_sections.report(found, version)
