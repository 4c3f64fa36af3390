"""Gathering the report on some pools. Verdicts that are stored and current are reused, and the rest are made."""

import json
import shlex
from collections.abc import Sequence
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
from ratings.results.pool_measure import SOURCE, Matches, PoolMeasure
from ratings.store.aliases import stored_aliases
from ratings.store.database import Location, reading
from ratings.store.matches import RatingList, Selection
from ratings.store.measures import Key, Measure, setting_of, store_rows, stored_measures
from ratings.store.pools import Pool, all_pools
from ratings.store.recipes import PoolRecipe
from ratings.store.winnings import Winnings
from ratings.verdicts.judge import PoolJudge, verdict_method
from ratings.verdicts.published import published_verdicts
from ratings.verdicts.reference import published_spreads
from ratings.verdicts.rows import CHESS_SHARE
from ratings.verdicts.sensitivity import other_choices, other_references
from reports.report_data import PoolData

MOST_NAMED = 12  # files, in a command


def pool_data(db: Location, job: PoolJudge, reported: Sequence[str], command: str, run: Run) -> PoolData:
    """All about one of the `reported` pools. `command` makes the report."""
    pool, data, verdicts = job.spread.pool, job.spread.read(db), _with_choices(db, job, run)
    if not isinstance(data, RatingList):
        log = data.log if isinstance(data, Matches) else data.amounts.log
        matches, players = log.matches, log.players
        days = np.unique(np.floor(log.day[~np.isnan(log.day)])).astype("int64").astype("datetime64[D]")
        period = f", played from {days[0]} to {days[-1]}" if len(days) else ", without dates"
    else:
        matches, players = None, int(data.players.sum())
        period = "" if pd.isna(data.as_of) else f", as of {data.as_of:%Y-%m-%d}"
    if filters := as_flags(**job.spread.selection._asdict()):
        period += f" (chosen by {shlex.join(filters)})"
    with reading(job.reference.db) as con:
        references = [all_pools(con)[name] for name in (job.reference.name, *other_references(job)) if name]
    commands = [line for source in (pool, *references) for line in _ingest_commands(db, source)]
    commands += [f"{job.command} --sensitivity", command]
    loads = _loads(db, pool)
    files = loads[["file", "sha256", "read", "added", "duplicates", "skipped"]]
    others = pd.DataFrame(_other_evidence(db, job, reported, run))
    money = money_shown(data) if isinstance(data, Winnings) and not data.unit.refusal else None
    return PoolData(
        pool.name,
        pool.game,
        matches,
        players,
        period,
        files,
        _skipped(loads),
        verdicts,
        others,
        commands,
        described(pool),
        money,
    )


def _flat(row: Measure, **more: Any) -> dict[str, Any]:
    return {**row.estimate.details, **dict(zip(("value", "low", "high"), row.estimate, strict=False)), **more}


def _stored(db: Location, key: Key, recipe: PoolRecipe) -> Measure | None:
    with reading(db) as con:
        row = stored_measures(con).get(key)
    return row if row and row.recipe == recipe.json() else None


def _with_choices(db: Location, job: PoolJudge, run: Run) -> pd.DataFrame:
    """The other choices are kept in the verdict's own row, with the pools of chess that they drew on."""
    row, references = _stored(db, job.key, job.recipe) or job.run(db, run), [*map(list, other_references(job).items())]
    details = row.estimate.details
    if details.get("references") != references:
        choices = [_flat(other, curve=None, recipe=None) for other in other_choices(db, job, row, run)[1:]]
        details |= {"references": references, "choices": choices}
        store_rows(db, [row])
    return pd.DataFrame([_flat(row, choice="as given"), *details["choices"]])


def _other_evidence(db: Location, job: PoolJudge, reported: Sequence[str], run: Run) -> list[dict[str, Any]]:
    """The same game's other pools of people and published figures, against the same chess."""
    game, reference, found = job.key.game, job.reference, []
    with reading(db) as con:
        pools = [pool for pool in all_pools(con).values() if pool.game == game and pool.source != SOURCE]
    for pool in (pool for pool in pools if pool.name not in reported):
        spread = PoolMeasure(pool, Method(verdict_method(db, pool)), Selection(), run.seed)
        other = PoolJudge(db, spread, reference, job.series)
        found.append(_flat(_stored(db, other.key, other.recipe) or other.run(db, run), label=pool.name))
    setting = setting_of({"reference": reference.name, "series": job.series}, {})
    for source in (source for source in MEASURED_AS if any(key.game == game for key, _ in published_spreads(source))):
        key, recipe = Key(game, None, CHESS_SHARE, setting, source), reference.recipe(PoolRecipe(seed=run.seed))
        row = _stored(db, key, recipe) or next(
            row for row in published_verdicts(db, source, reference, run, job.series) if row.key == key
        )
        found.append(_flat(row, label=f"{source} (published)"))
    return found


def _loads(db: Location, pool: Pool) -> pd.DataFrame:
    """A file that was loaded again without effect is listed once."""
    with reading(db) as con:
        loads = con.execute(
            "FROM ingests WHERE pool = ? AND origin != 'published' ORDER BY ingest_id", [pool.name]
        ).df()
    loads = loads[(loads["added"] > 0) | ~loads.duplicated(["origin", "sha256"])]
    names = [origin if "://" in origin else PurePath(origin).name for origin in loads["origin"]]
    return loads.assign(file=names, details=loads["details"].fillna("{}").map(json.loads))


def _skipped(loads: pd.DataFrame) -> list[str]:
    reasons = pd.DataFrame(
        [item for details in loads["details"] for item in details.get("skipped", [])], columns=["reason", "records"]
    )
    lines = [f"Skipped, {count:,}: {reason}" for reason, count in reasons.groupby("reason")["records"].sum().items()]
    removed = sum(details.get("removed") or 0 for details in loads["details"])
    return lines + [f"Removed again by a later version of their file: {removed:,}"] * (removed > 0)


def _ingest_commands(db: Location, pool: Pool) -> list[str]:
    if pool.source != "file":
        return [f"# {pool.name} came from {pool.source}, whose data may change. 'ratings export' writes it to a file."]
    loads, lines = _loads(db, pool), []
    with reading(db) as con:
        aliases = ["--aliases", "aliases.csv"] * bool(stored_aliases(con, pool.name))
    if aliases:
        query = "SELECT alias, player FROM aliases WHERE pool = '{}'".format(pool.name.replace("'", "''"))
        lines.append(
            f"# aliases.csv holds the names that were joined: {shlex.join(['ratings', 'sql', query])} --format csv"
        )
    by_flags: dict[tuple[str, ...], list[str]] = {}
    for name, details in zip(loads["file"], loads["details"], strict=True):
        by_flags.setdefault(tuple(details.get("flags", ())), []).append(name)
    for flags, names in by_flags.items():
        files = dict.fromkeys(names) if len(names) <= MOST_NAMED else [f"FOLDER_OF_{len(names)}_FILES"]
        words = [*files, "--pool", pool.name, "--game", pool.game, *flags, *aliases]
        lines.append(shlex.join(["ratings", "ingest", "file", *words]))
    return lines
