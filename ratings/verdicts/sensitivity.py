"""How firm a verdict is: the same verdict under each other reasonable choice, and for each length of series."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ratings.common.run import Run
from ratings.errors import DataError
from ratings.methods import Method
from ratings.methods.horizon import usual_fit
from ratings.results.pool_measure import Data, Matches, PoolMeasure
from ratings.stats.match_log import Array, MatchLog
from ratings.store.database import Location, reading
from ratings.store.matches import RatingList, Selection
from ratings.store.measures import Measure
from ratings.store.pools import all_pools
from ratings.verdicts.judge import PoolJudge
from ratings.verdicts.reference import NARROW_REFERENCE, Reference
from reports.ranking.columns import SELFPLAY
from reports.verdict import Verdict
from simulate.estimates import Estimate

log = logging.getLogger(__name__)

AS_GIVEN = "as given"
DUERSCH_LINE = 45.0  # the elo-fit of 50%-chess among regulars, as reported of Duersch, Lambrecht and Oechssler (2020)
LEAST_GAMES = (1, 10, 25)
MANY_DRAWS = 0.02  # the rate of draws from which it matters how they are counted
MOST_REFERENCES = 3
SHORT_SERIES = (1, 2, 3, 5, 10, 20, 50, 100)  # the lengths to show where the break-even is within `SOON`
LONG_SERIES = (1, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000, 1_000_000)
SOON = 20


class Alternative(NamedTuple):
    """One other way to reach a verdict. `line` is a published spread of 50%-chess, in place of the simulated one."""

    label: str
    method: Method
    selection: Selection
    reference: Reference
    line: float | None = None


def by_length_of_series(judge: PoolJudge, data: Data, spread: Estimate, run: Run) -> list[Verdict]:
    """Judge series of rising length, from a single match until the chess share is 1.

    The lengths are round numbers, with the break-even and the judge's own length among them.
    """
    single = judge.for_series(1).judge(data, spread, run)
    if single.share is None:
        return [single]
    break_even = single.break_even or 1
    round_lengths = SHORT_SERIES if single.break_even and break_even <= SOON else LONG_SERIES
    needed = {break_even, judge.series or 1}
    verdicts = [single]
    for length in sorted({*round_lengths, *needed} - {1}):
        if length in needed or not _is_final(verdicts[-1]):
            verdicts.append(judge.for_series(length).judge(data, spread, run))
    return verdicts


def _is_final(verdict: Verdict) -> bool:
    """Tell whether a longer series would show nothing new: skill is sure, or the interval takes in every share."""
    if verdict.low == 0 and verdict.high == 1:
        return True
    return verdict.share == 1 and verdict.outcome == "skill"


def other_choices(
    db: Location,
    judge: PoolJudge,
    data: Data,
    as_given: Measure,
    run: Run,
    references: Sequence[Reference] | None = None,
) -> list[Measure]:
    """Return a judge's verdict `as_given` on its `data`, and then the verdict under each other choice. None is stored.

    `references` are the other bodies of chess to try. By default they are those of `other_references`.
    """
    rows = [labelled(as_given, AS_GIVEN)]
    if judge.spread.pool.source == SELFPLAY:
        return rows
    if references is None:
        references = [Reference(judge.reference.db, name, run) for name in other_references(judge)]
    spreads = {}
    for choice in _alternatives(judge, data, references):
        measure = PoolMeasure(judge.spread.pool, choice.method, choice.selection, run.seed)
        chosen_data = data if choice.selection == judge.spread.selection else measure.read(db)
        if measure.key not in spreads:
            spreads[measure.key] = measure.estimate(chosen_data, run)
        other_judge = PoolJudge(db, measure, choice.reference, judge.series, judge.usual_method)
        try:
            verdict = other_judge.judge(chosen_data, spreads[measure.key], run, choice.line)
        except DataError as error:  # such as a pool of chess that is too small for a reference
            log.info("Left out the choice '%s': %s", choice.label, error)
        else:
            rows.append(other_judge.row(replace(verdict, choice=choice.label)))
    return rows


def labelled(row: Measure, choice: str) -> Measure:
    """Mark a verdict's row with the choice that it was made under."""
    return row._replace(estimate=row.estimate.noting(choice=choice))


def _alternatives(judge: PoolJudge, data: Data, references: Sequence[Reference]) -> Iterator[Alternative]:
    """Yield the choices that differ from the judge's own in one respect each."""
    method = judge.spread.method
    as_given = Alternative(AS_GIVEN, method, judge.spread.selection, judge.reference)

    def with_options(**options: Any) -> Method:
        return type(method)(method.name, **method.given | options)

    if isinstance(data, Matches):  # amounts get no other method, since ranking them is no reasonable choice
        for name in _other_methods(method, data.log):
            yield as_given._replace(label=f"method {name}", method=Method(name))
        if method.options.get("draws") == "ordered" and data.log.duels and data.log.draw_rate() > MANY_DRAWS:
            yield as_given._replace(label="draws as half a win", method=with_options(draws="half"))

    if isinstance(data, RatingList):
        games = data.games
    else:
        matches = data.log if isinstance(data, Matches) else data.amounts.log
        games = matches.games()
        for label, window in _halves(judge.spread.selection, matches, data.arrivals):
            yield as_given._replace(label=label, selection=window)
    if games is not None:
        for least in LEAST_GAMES:
            if least != method.options["min_games"] and (games >= least).sum() >= 2:
                yield as_given._replace(label=f"least games {least}", method=with_options(min_games=least))

    for chess in references:
        label = f"reference {chess.name or 'engines'}"
        if NARROW_REFERENCE in chess.cautions:
            label += " (a selected pool)"
        yield as_given._replace(label=label, reference=chess)
    if isinstance(data, Matches):
        label = f"reference Duersch et al. (elo-fit {DUERSCH_LINE:g})"
        yield as_given._replace(label=label, method=Method("elo-fit"), line=DUERSCH_LINE)


def _other_methods(method: Method, matches: MatchLog) -> list[str]:
    """Name the other spreads that these matches can be measured by."""
    left_out = {method.name, "edge"}
    if usual_fit(matches) != "drifting":
        left_out.add("drifting")
    return [name for name in Method.spreads() if name not in left_out]


def other_references(judge: PoolJudge) -> list[str | None]:
    """Name the other pools of chess to try: None for the engines, and the latest few of people's."""
    with reading(judge.reference.db) as con:
        latest_first = sorted(all_pools(con).values(), key=lambda pool: -pool.revision)
    in_use = (judge.spread.pool.name, judge.reference.name)
    candidates = [
        pool
        for pool in latest_first
        if pool.game == "chess" and pool.kind == "matches" and pool.source != SELFPLAY and pool.name not in in_use
    ]
    names: list[str | None] = [pool.name for pool in candidates[:MOST_REFERENCES]]
    if judge.reference.name is not None:
        names.insert(0, None)
    return names


def _halves(selection: Selection, matches: MatchLog, arrivals: Array) -> Iterator[tuple[str, Selection]]:
    """Yield the earlier and the later half of the matches with a label: by date, or else in the order of loading."""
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
