"""How firm a verdict is: the same verdict under each other reasonable choice, one choice at a time."""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ratings.common.run import Run
from ratings.errors import DataError
from ratings.methods import Method
from ratings.methods.horizon import usual_fit
from ratings.results.pool_measure import SOURCE, Data, Matches, PoolMeasure
from ratings.stats.match_log import Array, MatchLog
from ratings.store.database import Location, reading
from ratings.store.matches import RatingList, Selection
from ratings.store.measures import Measure
from ratings.store.pools import all_pools
from ratings.store.winnings import Winnings
from ratings.verdicts.judge import PoolJudge
from ratings.verdicts.reference import Reference

log = logging.getLogger(__name__)

AS_GIVEN = "as given"
DUERSCH_LINE = 45.0  # the elo-fit of 50%-chess among regulars, as reported of Duersch, Lambrecht and Oechssler (2020)
LEAST_GAMES = (1, 10, 25)
MOST_REFERENCES = 3


class Alternative(NamedTuple):
    """What differs from the verdict as given. `line` is a published 50% line, in place of the simulated one."""

    label: str
    method: Method
    selection: Selection
    reference: Reference
    line: float | None = None


def other_choices(db: Location, job: PoolJudge, given: Measure, run: Run) -> list[Measure]:
    """The verdict `given` by a job, then the others, each with its `choice`. The others are not stored."""
    rows, spread, data = [labelled(given, AS_GIVEN)], job.spread, job.spread.read(db)
    measured = {}
    for choice in _choices(job, data, run) if spread.pool.source != SOURCE else ():
        other = PoolMeasure(spread.pool, choice.method, choice.selection, run.seed)
        own = data if not isinstance(data, RatingList) and choice.selection == spread.selection else other.read(db)
        if other.key not in measured:
            measured[other.key] = other.measure(own, run).estimate
        try:
            row = PoolJudge(db, other, choice.reference, job.series).judge(own, measured[other.key], run, choice.line)
        except DataError as error:  # such as a pool of chess that is too small for a reference
            log.info("Left out the choice '%s': %s", choice.label, error)
        else:
            rows.append(labelled(row, choice.label))
    return rows


def labelled(row: Measure, choice: str) -> Measure:
    """The row with its `choice`."""
    return row._replace(estimate=row.estimate._replace(details=row.estimate.details | {"choice": choice}))


def _choices(job: PoolJudge, data: Data, run: Run) -> Iterator[Alternative]:
    method, selection = job.spread.method, job.spread.selection
    given = Alternative("", method, selection, job.reference)

    def changed(**options: Any) -> Method:
        return Method(method.name, **method.given | options)

    if isinstance(data, Matches):
        for name in Method.spreads():
            if name not in (method.name, "edge") and (name != "drifting" or usual_fit(data.log) == name):
                yield given._replace(label=f"method {name}", method=Method(name))
        if method.options.get("draws") == "ordered" and data.log.duels and data.log.draw_rate() > 0.02:
            yield given._replace(label="draws as half a win", method=changed(draws="half"))
        for label, window in _windows(job.spread, data.log, data.arrivals):
            yield given._replace(label=label, selection=window)
    elif isinstance(data, Winnings):  # ranks are no reasonable choice
        for label, window in _windows(job.spread, data.amounts.log, data.arrivals):
            yield given._replace(label=label, selection=window)
    games = (
        data.games
        if isinstance(data, RatingList)
        else (data if isinstance(data, Matches) else data.amounts).log.games()
    )
    for least in LEAST_GAMES if games is not None else ():
        if games is not None and least != method.options["min_games"] and (games >= least).sum() >= 2:
            yield given._replace(label=f"least games {least}", method=changed(min_games=least))
    for pool in other_references(job):
        chess = Reference(job.reference.db, pool, run)
        yield given._replace(
            label=f"reference {pool or 'engines'}" + " (a selected pool)" * chess.is_narrow, reference=chess
        )
    if isinstance(data, Matches):
        label = f"reference Duersch et al. (elo-fit {DUERSCH_LINE:g})"
        yield given._replace(label=label, method=Method("elo-fit"), line=DUERSCH_LINE)


def other_references(job: PoolJudge) -> dict[str | None, int]:
    """The engines, and the last few pools of people's chess, with their revisions."""
    with reading(job.reference.db) as con:
        pools = sorted(all_pools(con).values(), key=lambda pool: -pool.revision)
    used = (job.spread.pool.name, job.reference.name)
    chess = [p for p in pools if (p.game, p.kind) == ("chess", "matches") and p.source != SOURCE and p.name not in used]
    engines: dict[str | None, int] = {None: 0} if job.reference.name else {}
    return engines | {pool.name: pool.revision for pool in chess[:MOST_REFERENCES]}


def _windows(spread: PoolMeasure, matches: MatchLog, arrivals: Array) -> Iterator[tuple[str, Selection]]:
    """The earlier and the later half: by date, or else in the order of loading."""
    selection = spread.selection
    days = np.floor(matches.day[~np.isnan(matches.day)])
    if usual_fit(matches) == "drifting" and days[0] < days[-1]:
        middle = np.datetime64(int(max(days[len(days) // 2], days[0] + 1)), "D")
        yield f"window until {middle - 1}", selection._replace(until=str(middle - 1))
        yield f"window since {middle}", selection._replace(since=str(middle))
    elif matches.matches > 1:
        arrival = np.sort(arrivals)[matches.matches // 2]
        within = f"({selection.where}) AND " if selection.where else ""
        yield "window first half", selection._replace(where=f"{within}arrival < {arrival}")
        yield "window second half", selection._replace(where=f"{within}arrival >= {arrival}")
