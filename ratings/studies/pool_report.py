"""Gathering the data for a report on some pools. Verdicts that are stored and current are reused, and the rest made."""

import functools
import importlib.metadata
import itertools
import json
import math
import shlex
from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from ratings.benchmark.assumptions import MEASURED_AS
from ratings.common.arguments import as_flags
from ratings.common.run import Run
from ratings.loading.routes import described
from ratings.methods import Method
from ratings.results.pool_amounts import money_shown
from ratings.results.pool_measure import SOURCE, Data, Matches, PoolMeasure, pool_measures, usual_spread
from ratings.store.aliases import stored_aliases
from ratings.store.database import Location, reading
from ratings.store.matches import RatingList, Selection
from ratings.store.measures import Key, Measure, setting_of, store_rows, stored_measures
from ratings.store.pools import Pool, all_pools, find_pool
from ratings.store.recipes import PoolRecipe
from ratings.store.winnings import Winnings
from ratings.verdicts.judge import PoolJudge
from ratings.verdicts.published import published_verdicts
from ratings.verdicts.reference import Reference, published_spreads
from ratings.verdicts.rows import CHESS_SHARE, verdict_of
from ratings.verdicts.sensitivity import other_choices, other_references
from reports.report_data import Difference, PoolData, PoolReportData
from reports.verdict import Verdict
from simulate.cluster.job import versions
from simulate.estimates import newcombe_difference

MOST_NAMED_FILES = 12  # in one command
SPREADS_OF_SKILLS = ("latent", "drifting")  # unlike spreads of ratings, these compare across pools


def pool_report_data(
    db: Location, names: Sequence[str], reference: str | None, series: int | None, selection: Selection, run: Run
) -> PoolReportData:
    """Judge the named pools against one chess, and gather all that the report on them shows."""
    names = list(dict.fromkeys(names))
    with reading(db) as con:
        pools = [find_pool(con, name) for name in names]
    spreads = pool_measures(pools, (), {}, selection, run.seed, usual=functools.partial(usual_spread, db))
    chess = Reference(db, reference, run)
    judged_pools = [_pool_data(db, PoolJudge(db, spread, chess, series), names, run) for _, spread in spreads]
    flags = as_flags(reference=reference, series=series, **selection._asdict(), seed=run.seed, out="report")
    return PoolReportData(
        pools=judged_pools,
        differences=[_difference(first, second) for first, second in itertools.combinations(judged_pools, 2)],
        command=shlex.join(["ratings", "report", *names, *flags]),
        version=f"{importlib.metadata.version('chance-skill')} (code {versions('ratings')['chance-skill code']})",
    )


def _pool_data(db: Location, judge: PoolJudge, reported_pools: Collection[str], run: Run) -> PoolData:
    pool = judge.spread.pool
    data = judge.spread.read(db)
    row = _stored_verdict(db, judge.key, judge.recipe) or judge.run(db, run)
    matches, players, period = _extent(data)
    filters = as_flags(**judge.spread.selection._asdict())
    if filters:
        period += f" (chosen by {shlex.join(filters)})"
    loads = _loads(db, pool)
    return PoolData(
        name=pool.name,
        game=pool.game,
        matches=matches,
        players=players,
        period=period,
        loads=loads[["file", "sha256", "read", "added", "duplicates", "skipped"]],
        skipped=_skipped(loads),
        routes=described(pool),
        verdict=verdict_of(row),
        alternatives=_alternatives(db, judge, row, run),
        other_evidence=_other_pools(db, judge, reported_pools, run) | _published_figures(db, judge, run),
        money=money_shown(data) if isinstance(data, Winnings) and not data.unit.refusal else None,
        commands=_commands(db, judge),
    )


def _extent(data: Data) -> tuple[int | None, int, str]:
    """Return the number of matches (None for a list), the number of players, and their period in words."""
    if isinstance(data, RatingList):
        period = "" if pd.isna(data.as_of) else f", as of {data.as_of:%Y-%m-%d}"
        return None, int(data.players.sum()), period
    log = data.log if isinstance(data, Matches) else data.amounts.log
    days = np.floor(log.day[~np.isnan(log.day)]).astype("int64").astype("datetime64[D]")
    period = f", played from {days.min()} to {days.max()}" if len(days) else ", without dates"
    return log.matches, log.players, period


def _difference(first: PoolData, second: PoolData) -> Difference:
    def share(verdict: Verdict) -> tuple[float, float, float]:
        return _with_nan(verdict.share, verdict.low, verdict.high)

    def spread(verdict: Verdict) -> tuple[float, float, float]:
        return _with_nan(verdict.spread, verdict.spread_low, verdict.spread_high)

    share_difference = newcombe_difference(share(first.verdict), share(second.verdict))
    spread_difference = None
    if first.verdict.method in SPREADS_OF_SKILLS and second.verdict.method in SPREADS_OF_SKILLS:
        spread_difference = newcombe_difference(spread(first.verdict), spread(second.verdict))
    return Difference(first.name, second.name, share_difference, spread_difference)


def _with_nan(*estimate: float | None) -> tuple[float, float, float]:
    """Put NaN for a missing value or end of an interval, so that whatever is computed from it is missing too."""
    value, low, high = (math.nan if figure is None else figure for figure in estimate)
    return value, low, high


def _stored_verdict(db: Location, key: Key, recipe: PoolRecipe) -> Measure | None:
    """Return the row with this key, if it is stored and was made by this very recipe."""
    with reading(db) as con:
        row = stored_measures(con).get(key)
    if row is None or row.recipe != recipe.json():
        return None
    return row


def _alternatives(db: Location, judge: PoolJudge, row: Measure, run: Run) -> list[Verdict]:
    """Return the verdicts under other reasonable choices.

    They are kept in the details of the verdict's own `row`, with the revisions of the pools of chess that they drew
    on. So they are worked out again only when the verdict is, or when those pools change.
    """
    references = [[name, revision] for name, revision in other_references(judge).items()]
    if row.estimate.details.get("references") != references:
        _, *other_rows = other_choices(db, judge, row, run)
        choices = [_as_choice(other) for other in other_rows]
        row = row._replace(estimate=row.estimate.noting(references=references, choices=choices))
        store_rows(db, [row])
    return [
        Verdict.from_row(choice["value"], choice["low"], choice["high"], choice.get("n", row.estimate.n), choice)
        for choice in row.estimate.details["choices"]
    ]


def _as_choice(row: Measure) -> dict[str, Any]:
    """Flatten a verdict's row for keeping within another's, without its bulky curve and recipe."""
    share = row.estimate
    figures = {"value": share.value, "low": share.low, "high": share.high, "n": share.n}
    return share.details | figures | {"curve": None, "recipe": None}


def _other_pools(db: Location, judge: PoolJudge, reported_pools: Collection[str], run: Run) -> dict[str, Verdict]:
    """Judge the same game's other pools of people against the same chess."""
    with reading(db) as con:
        pools = all_pools(con).values()
    verdicts = {}
    for pool in pools:
        if pool.game == judge.key.game and pool.source != SOURCE and pool.name not in reported_pools:
            spread = PoolMeasure(pool, Method(usual_spread(db, pool)), Selection(), run.seed)
            other = PoolJudge(db, spread, judge.reference, judge.series)
            verdicts[pool.name] = verdict_of(_stored_verdict(db, other.key, other.recipe) or other.run(db, run))
    return verdicts


def _published_figures(db: Location, judge: PoolJudge, run: Run) -> dict[str, Verdict]:
    """Judge the same game's published spreads against the same chess."""
    game = judge.key.game
    setting = setting_of({"reference": judge.reference.name, "series": judge.series}, {})
    recipe = judge.reference.recipe(PoolRecipe(seed=run.seed))
    verdicts = {}
    for source in MEASURED_AS:
        if any(spread.key.game == game for spread in published_spreads(source)):
            key = Key(game, None, CHESS_SHARE, setting, source)
            row = _stored_verdict(db, key, recipe)
            if row is None:
                rows = published_verdicts(db, source, judge.reference, run, judge.series)
                row = next(row for row in rows if row.key == key)
            verdicts[f"{source} (published)"] = verdict_of(row)
    return verdicts


def _loads(db: Location, pool: Pool) -> pd.DataFrame:
    """Read a pool's rows of the table `ingests`. A file that was loaded again without effect is listed once."""
    query = "FROM ingests WHERE pool = ? AND origin != 'published' ORDER BY ingest_id"
    with reading(db) as con:
        loads = con.execute(query, [pool.name]).df()
    loads = loads[(loads["added"] > 0) | ~loads.duplicated(["origin", "sha256"])]
    names = [origin if "://" in origin else PurePath(origin).name for origin in loads["origin"]]
    return loads.assign(file=names, details=loads["details"].fillna("{}").map(json.loads))


def _skipped(loads: pd.DataFrame) -> list[str]:
    """Write a line for each reason why records were skipped, and one for those that were removed again."""
    skips = [skip for details in loads["details"] for skip in details.get("skipped", [])]
    counts = pd.DataFrame(skips, columns=["reason", "records"]).groupby("reason")["records"].sum()
    lines = [f"Skipped, {count:,}: {reason}" for reason, count in counts.items()]
    removed = sum(details.get("removed") or 0 for details in loads["details"])
    if removed:
        lines.append(f"Removed again by a later version of their file: {removed:,}")
    return lines


def _commands(db: Location, judge: PoolJudge) -> list[str]:
    """Write the commands that load a pool and each pool of chess that it was set against, and then judge it."""
    with reading(db) as con:
        pools = all_pools(con)
    references = [pools[name] for name in (judge.reference.name, *other_references(judge)) if name]
    commands = []
    for pool in (judge.spread.pool, *references):
        commands += _ingest_commands(db, pool)
    commands.append(f"{judge.command} --sensitivity")
    return commands


def _ingest_commands(db: Location, pool: Pool) -> list[str]:
    """Write the commands that load a pool's files: one for each set of flags that they were loaded with."""
    if pool.source != "file":
        return [f"# {pool.name} came from {pool.source}, whose data may change. 'ratings export' writes it to a file."]

    lines = []
    alias_flags = []
    with reading(db) as con:
        has_aliases = bool(stored_aliases(con, pool.name))
    if has_aliases:
        quoted_name = pool.name.replace("'", "''")
        export = shlex.join(["ratings", "sql", f"SELECT alias, player FROM aliases WHERE pool = '{quoted_name}'"])
        lines.append(f"# aliases.csv holds the names that were joined: {export} --format csv")
        alias_flags = ["--aliases", "aliases.csv"]

    files_by_flags: dict[tuple[str, ...], list[str]] = {}
    for name, details in _loads(db, pool)[["file", "details"]].values:
        files_by_flags.setdefault(tuple(details.get("flags", ())), []).append(name)
    for flags, names in files_by_flags.items():
        files = list(dict.fromkeys(names)) if len(names) <= MOST_NAMED_FILES else [f"FOLDER_OF_{len(names)}_FILES"]
        words = ["ratings", "ingest", "file", *files, "--pool", pool.name, "--game", pool.game, *flags, *alias_flags]
        lines.append(shlex.join(words))
    return lines
