"""Who finished ahead of whom, by a place, a stated result or a score. Where a table has several, they must agree."""

import itertools

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ingest.batches import flags
from ingest.tables.reading import Doubt
from ingest.tables.rows.reader import Cells, Reader, blank, filled
from ingest.values.outcomes import DRAWS, LOSSES, WINS
from ingest.values.spellings import folded
from ingest.values.wording import (
    DISAGREEING,
    LAST,
    NO,
    WAYS_TO_DRAW,
    WAYS_TO_LOSE,
    YES,
    among,
    plain_result,
    reworded,
    winner_in,
)

_WON, _DREW, _LOST = 1, 2, 3
_OUT = 1e300  # behind all who finished


class Runs:
    """Rows of players that stand match by match. The mask `opens` marks the first row of each match.

    The methods reduce a value for each row to a value for each match. Indexing that by `match` spreads it out again.
    """

    def __init__(self, opens: np.ndarray) -> None:
        self.starts = np.flatnonzero(opens)
        self.match = np.cumsum(opens) - 1  # for each row
        self.sizes = np.diff(np.r_[self.starts, len(opens)])

    def any(self, mask: np.ndarray) -> np.ndarray:
        """Return which matches have a marked row."""
        return np.asarray(np.logical_or.reduceat(mask, self.starts))

    def all(self, mask: np.ndarray) -> np.ndarray:
        """Return which matches have only marked rows."""
        return np.asarray(np.logical_and.reduceat(mask, self.starts))

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Return each match's sum, which is NaN if any of its values is."""
        return np.asarray(np.add.reduceat(values, self.starts, dtype=np.float64))

    def min(self, values: np.ndarray) -> np.ndarray:
        """Return each match's least value, passing over NaN."""
        return np.asarray(np.fmin.reduceat(values, self.starts))

    def max(self, values: np.ndarray) -> np.ndarray:
        """Return each match's greatest value, passing over NaN."""
        return np.asarray(np.fmax.reduceat(values, self.starts))

    def is_least(self, values: np.ndarray) -> np.ndarray:
        """Return a mask of the rows that have the least value of their match."""
        return np.asarray(values == self.min(values)[self.match])


class Places:
    """Orders the players of one table's matches, chunk after chunk."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._has_compared = reader.exported

    def __call__(
        self, cells: Cells, runs: Runs, sides: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return for each row a number that is lower for a better result, and whether its cell was not understood.

        `sides` has a code that partners share. A place counts before a result, and that before a score.
        """
        orders = {}
        if "place" in cells.text:
            orders["place"] = self._by_place(cells)
        if "result" in cells.text:
            orders["result"] = self._by_result(cells, runs)
        if "score" in cells.text:
            orders["score"] = -self._reader.merit(
                cells, _of_sides(scores, runs, sides) if "team" in cells.text else scores
            )
        retired = np.zeros(len(sides), dtype=bool)
        for role in cells.text.keys() & {*orders, "status"}:
            retired |= flags(pc.equal(cells.text[role], LAST))
        if not self._has_compared:
            self._has_compared = True
            self._compare({role: np.where(retired, np.nan, order) for role, order in orders.items()}, cells, runs)
        if "result" in orders and "score" in orders:
            orders["result"] = _losers_by_score(orders["result"], orders["score"], runs)
        behind = np.full(len(sides), np.nan)
        unknown = np.zeros(len(sides), dtype=bool)
        for role, order in reversed(orders.items()):  # a match in which a column is all blank goes by the next
            stated = ~np.isnan(order)
            if not stated.all():
                stated |= filled(cells.text[role]) & ~retired
            decides = runs.any(stated)[runs.match]
            behind = np.where(decides, order, behind)
            unknown = np.where(decides, stated & np.isnan(order), unknown)
        if retired.any():
            last = retired & ~runs.all(retired)[runs.match]
            if "place" in orders:  # a race may rank those who retire
                last &= np.isnan(orders["place"])
            behind = np.where(last, _OUT, behind)
        if unknown.any() and "result" in orders:
            unknown &= ~among(cells.text["result"], LOSSES)
        return behind, unknown

    def _by_place(self, cells: Cells) -> np.ndarray:
        reader = self._reader
        places = reader.numbers(cells, "place")
        if "place" in reader.options.columns or not (places < 1).any():
            return places
        if cells.text.keys() & {"result", "score"} and not np.nanmax(np.abs(places)):
            return np.full(len(places), np.nan)  # an app writes 0 for no place
        raise Doubt(
            f"{reader.column_name('place')} has places below 1.",
            reader.sample.offer("the lowest number wins", place=reader.columns["place"]),
            reader.sample.offer("it holds no places", place=[]),
        )

    def _by_result(self, cells: Cells, runs: Runs) -> np.ndarray:
        reader = self._reader
        results = reworded(cells.text["result"], plain_result)
        if among(results, {"2", "3"}).any():
            raise Doubt(
                f"{reader.column_name('result')} could hold places or scores.",
                reader.sample.offer("the lowest number wins", place=reader.columns["result"]),
                reader.sample.offer("the highest number wins", score=reader.columns["result"]),
            )
        won = among(results, WINS | (YES - DRAWS))
        drew = among(results, DRAWS | WAYS_TO_DRAW)
        lost = among(results, LOSSES | NO | WAYS_TO_LOSE)
        if not (won | drew | lost | blank(results)).all():  # then it may name the winner, or the winning team
            winners = reworded(results, lambda text: folded(winner_in(text)))
            named = np.zeros(len(won), dtype=bool)
            for role in cells.text.keys() & {"player", "team", "name"}:
                named |= flags(pc.equal(winners, reworded(cells.text[role], folded))) & ~blank(results)
            won |= named
            lost |= runs.any(named)[runs.match] & ~named
        if among(results, {"x", ""}).all():
            won, drew = drew, won  # a cross marks the winner
        if not lost.any():
            lost = runs.any(won)[runs.match] & ~filled(results)
        order = np.select([won, drew, lost], [_WON, _DREW, _LOST], np.nan)
        return np.where(runs.any(won | drew)[runs.match], order, np.nan)  # where all lost, nobody drew

    def _compare(self, orders: dict[str, np.ndarray], cells: Cells, runs: Runs) -> None:
        """Stop or warn where none of the players whom one column puts first is first by another."""
        reader = self._reader
        for role, other in itertools.combinations(orders, 2):
            complete = runs.all(~np.isnan(orders[role] + orders[other]))
            first = runs.is_least(orders[role])
            opposed = complete & ~runs.any(first & runs.is_least(orders[other]))
            if not opposed.any():
                continue
            names = [f"'{reader.header(own)}'" if own in reader.columns else "the order" for own in (role, other)]
            where = reader.place(cells.records[runs.starts[opposed.argmax()]])
            cause = f"{reader.sample.name}: {names[0]} and {names[1]} disagree about who won, first in {where}."
            # A column of winners says what it is, and games differ in which score wins. `position` may be a seat.
            lowest_wins = runs.any(first & runs.is_least(-orders[other]))[complete].mean() > 0.95
            are_places = len(runs.starts) > 2 and (runs.min(orders[role]) == 1).all()
            beats_score = other == "score" and ("result" in orders or (lowest_wins and are_places))
            is_sure = beats_score or role in reader.options.columns or role not in reader.columns
            if not is_sure and opposed.sum() > DISAGREEING * complete.sum():
                raise Doubt(
                    cause,
                    reader.sample.offer(f"{names[1]} decides", **{role: []}),
                    reader.sample.offer(f"{names[0]} does", **{role: reader.columns[role]}),
                )
            reader.warn(f"{cause} The first counts.")
        is_unchecked = orders.keys() == {"place"} and "place" not in reader.options.columns
        if is_unchecked and 1 < len(runs.starts) < len(runs.match) and np.mean(runs.min(orders["place"]) > 1) > 0.5:
            reader.warn(
                f"{reader.column_name('place')} has no 1 in most matches. The lowest number wins, which is wrong if it "
                "is a place on a ladder."
            )


def _of_sides(scores: np.ndarray, runs: Runs, sides: np.ndarray) -> np.ndarray:
    """Return the score of each row's side. Either partners all show their team's score, or each shows a share of it."""
    by_side = pd.Series(scores).groupby([runs.match, sides])
    are_shares = runs.any(by_side.transform("nunique").to_numpy() > 1)[runs.match]
    return np.where(are_shares, by_side.transform("sum", skipna=False), by_side.transform("max"))


def _losers_by_score(results: np.ndarray, by_score: np.ndarray, runs: Runs) -> np.ndarray:
    """Order those who lost by their scores, in whichever direction puts the winner first."""
    complete = runs.all(~np.isnan(by_score))
    best = np.where(complete, runs.min(by_score), np.nan)[runs.match]
    worst = np.where(complete, runs.max(by_score), np.nan)[runs.match]
    winner_is_at = [runs.any((results == _WON) & (by_score == end))[runs.match] for end in (best, worst)]
    share = np.divide(by_score - best, worst - best, out=np.zeros(len(by_score)), where=worst > best)
    return np.where(results == _LOST, results + np.select(winner_is_at, [share, 1 - share], 0), results)
