"""Tables with a row per match between two sides."""

import logging
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, Note, duels, flags
from ingest.errors import IngestError
from ingest.tables.cells import Cells, Sheet, blank, blank_as_null, filled
from ingest.tables.columns import SCORES, WINNERS, spelling
from ingest.tables.reshape.rows import with_teams
from ingest.tables.roles.advice import query_flag, sql_name
from ingest.tables.roles.headers import parse
from ingest.values.outcomes import DRAWS, LOSSES, UNPLAYED, WINS, Results, ResultWords, compared, word
from ingest.values.players import tidy_names
from ingest.values.spellings import folded
from ingest.values.teams import PARTNERS, parts
from ingest.values.wording import DISAGREEING, among, marked, mentions, plain_result, reworded, unrated, winner_in

log = logging.getLogger(__name__)

_EVEN = DRAWS | {"1/2-1/2", "½-½", "0.5-0.5"}
_NOBODY = pa.array(["draw", "tie"])
_WORDS = WINS | LOSSES | _EVEN | UNPLAYED


class Sides:
    """Turns the rows of one table into matches. The first rows show how its results are written."""

    def __init__(self, sheet: Sheet, first: Cells) -> None:
        self._sheet = sheet
        self._pair = ("winner", "loser") if sheet.reading.shape == WINNERS else ("player1", "player2")
        self._warned = self._compared = False
        # Where one wins and several lose, those are no team.
        self._teams = sheet.reading.shape != WINNERS or mentions(first.text["winner"], PARTNERS)
        options, sides = sheet.options, sheet.reading.sides
        self._seated = sheet.reading.shape != WINNERS and any(sides)
        self._mirrored: bool | None = None if sides == ("", "") else False
        self._unmatched = pd.Series(dtype=np.int64)
        self._swapped = sides == ("white", "black") and self._black_first(first)
        if "result" not in first.text:
            return
        first = self._reworded(first)
        words = {side: 1.0 - index for index, side in enumerate(sides[::-1] if self._swapped else sides) if side}
        if "home" in words:
            words |= {"h": words["home"], "a": 1 - words["home"]}
        points = True if options.draughts or "chess" in options.game else None
        self._results = Results(sheet.column_name("result"), words, points)
        results, named = first.text["result"], np.logical_or(*self._named(first))
        of_winner = spelling(sheet.header("result")).startswith("winner")
        if sheet.reading.shape != WINNERS and not named.any():
            self._refuse_points(results, of_winner)
        # Players may be numbered, and a result of 1 does not then name player 1.
        plain = not of_winner and among(results, WINS | LOSSES | DRAWS | UNPLAYED).all()
        self._by_name = not plain and named.any() and named.sum() >= 0.9 * (~among(results, DRAWS | UNPLAYED)).sum()

    def _refuse_points(self, results: pa.Array, of_winner: bool) -> None:
        """Numbers other than 1, 0.5 and 0, or 1 and 2, could mean several things. A query says which."""
        sheet = self._sheet
        texts = {word(text) for text in results.unique().to_pylist()}
        numbers = sorted({float(text) for text in texts if re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", text)})
        usual = set(numbers) <= {1, 2} or (set(numbers) <= {0, 0.5, 1} and not (of_winner and 0 in numbers))
        if usual or set(numbers) == {-1, 1} or 2 * len(numbers) < len(texts - _WORDS):
            return
        at = sheet.columns["result"][0]
        for other in {at + 1, at + 2} & set(sheet.sample.others(sheet.reading.used())):
            if sheet.sample.kind(other) == "number" and not sheet.grid.header[other].strip("-: "):
                raise IngestError(
                    f"{sheet.column_name('result')} has one number, and the next has no header. If they are the two "
                    f"scores, give {sheet.sample.flag('score1', at)} {sheet.sample.flag('score2', other)}."
                )
        column = sql_name(sheet.header("result"))
        if len(numbers) > 3:
            meaning, cases = "the first side's margin", f"WHEN {column} > 0 THEN 'W' WHEN {column} < 0 THEN 'L'"
        elif of_winner:
            meaning = f"the winner's number, with {int(2 in numbers)} for the first side"
            cases = f"WHEN {column} = {int(2 in numbers)} THEN 'W' WHEN {column} = {1 + (2 in numbers)} THEN 'L'"
        else:
            meaning = f"the first side's points, with {numbers[-1]:g} for a win and {numbers[0]:g} for a loss"
            cases = f"WHEN {column} = {numbers[-1]:g} THEN 'W' WHEN {column} = {numbers[0]:g} THEN 'L'"
        query = f"SELECT * REPLACE (CASE {cases} WHEN {column} NOTNULL THEN 'draw' END AS {column}) FROM file"
        raise IngestError(
            f"{sheet.column_name('result')} has {', '.join(f'{number:g}' for number in numbers[:5])}, which could be "
            f"points or the winner's number. If it is {meaning}, give {query_flag(query)}"
        )

    def _reworded(self, cells: Cells) -> Cells:
        """With the result in the plain vocabulary, and a winner's name written as their side is."""
        column = reworded(cells.text["result"], plain_result)
        odd = marked(column, lambda text: word(text) not in _WORDS and not re.fullmatch(r"[BW]\+.*|[\d\W]*|[HA]", text))
        sides = [cells.text[role] for role in self._pair]
        if odd.any() and (odd := odd & ~flags(pc.equal(column, sides[0])) & ~flags(pc.equal(column, sides[1]))).any():
            rows = list(zip(*(text.filter(odd).to_pylist() for text in (column, *sides)), strict=True))
            column = pc.replace_with_mask(column, pa.array(odd), pa.array([self._side_in(*row) for row in rows]))
        return cells._replace(text=cells.text | {"result": column})

    def _side_in(self, result: str, *sides: str) -> str:
        """The side that a result names: in any letter case, by one of its partners, or as the headers do."""
        name = winner_in(result)
        for said in ({folded(result)}, {folded(name)}, set(map(folded, parts(name)))):
            found = [side for side in sides if said <= {folded(side), *map(folded, side.split(PARTNERS))}]
            if len(found) == 1:
                return found[0]
        header, words = parse(name), self._sheet.reading.sides
        if header.side in words and header.side and header.noun in ("", "name") and not header.member:
            return sides[words.index(header.side)]
        return result

    def _black_first(self, first: Cells) -> bool:
        """Whether Black has seat 1, and so the first number of a result."""
        sheet = self._sheet
        if "player1" in sheet.options.columns:
            return False
        results = first.text.get("result")
        black = sheet.options.black_first
        if results is not None:
            black = black or bool(flags(pc.match_substring_regex(results, r"^[BW]\+")).any())
            numeric = flags(pc.match_substring_regex(results, r"^(\d|(?i:l|los[est]+)$)")).any()
            black_leads = sheet.columns["player2"] < sheet.columns["player1"]
            if (
                numeric
                and black != black_leads
                and not any(game in sheet.options.game for game in ("chess", "reversi"))
            ):
                raise IngestError(
                    f"{sheet.column_name('result')} could give White's result or Black's. For chess give --game chess; "
                    "else name the side that it "
                    f'puts first: --column "player1={sheet.header("player1")}" or '
                    f'--column "player1={sheet.header("player2")}".'
                )
        return bool(black)

    def __call__(self, cells: Cells) -> Iterator[Item]:
        """The matches in some rows."""
        sheet = self._sheet
        step = -1 if self._swapped else 1
        cells = self._reworded(cells) if "result" in cells.text else cells
        first, second = [cells.text[role] for role in self._pair][::step]
        one, two = self._scores(cells)[::step]
        scored = ~np.isnan(one - two)
        if sheet.reading.shape == SCORES:
            won, scores, faults = compared(one, two), (one, two), {"no score": ~scored}
            if not scored.all() and "score1" in cells.text:
                faults = {"unknown result": filled(cells.text["score1"]) & filled(cells.text["score2"])} | faults
        else:
            won, scores, faults = (
                self._winners(cells) if sheet.reading.shape == WINNERS else self._stated(cells, one, two)
            )
        missing = blank(first) | blank(second)
        if (drawn := sheet.truths(cells, "draw", ~missing)) is not None:
            won = np.where(flags(drawn), 0.5, won)
            scores = (np.where(flags(drawn), 0.5, scores[0]), np.where(flags(drawn), 0.5, scores[1]))
        if sheet.reading.shape != SCORES and scored.any():
            scores = (np.where(scored, one, scores[0]), np.where(scored, two, scores[1]))
            self._check(cells, won, compared(one, two))
        rated = "rating1" in cells.text or "rating2" in cells.text
        ratings = [_rated(sheet.numbers(cells, role)) for role in ("rating1", "rating2")][::step] if rated else None
        named = "name1" in cells.text or "name2" in cells.text
        names = [blank_as_null(cells.text.get(role)) for role in ("name1", "name2")][::step] if named else None
        attributes = sheet.attributes(cells, ~missing & ~np.isnan(won))
        batch = duels(
            first, second, won, seated=self._seated, scores=scores, ratings=ratings, names=names, **attributes
        )
        faults = {"missing player": missing} | {reason: mask & np.isnan(won) for reason, mask in faults.items()}
        if (cells.each or len(sheet.columns.get("result", ())) > 1) and (level := int((won == 0.5).sum())):
            yield Note("are level in sets, and count as draws", level)
        if self._mirrored is not False:
            faults["the same match from the other side"] = self._repeats(cells, won)
        yield from sheet.sifted(with_teams(batch, self._teams), faults)

    def _scores(self, cells: Cells) -> list[np.ndarray]:
        """Each side's score. Where each has a column for every set, it is the sets that they won."""
        sheet, roles = self._sheet, ("score1", "score2")
        if not cells.each:
            return [sheet.numbers(cells, role) for role in roles]
        if len({len(cells.each.get(role, ())) for role in roles}) > 1:
            raise IngestError(f"{sheet.grid.name}: give score1 and score2 a column each for every set.")
        one, two = (
            np.array([sheet.numbers(Cells({role: column}, cells.records), role) for column in cells.each[role]])
            for role in roles
        )
        played = ~np.isnan(one - two).all(axis=0)
        return [np.where(played, won.sum(axis=0), np.nan) for won in (one > two, one < two)]

    def _repeats(self, cells: Cells, won: np.ndarray) -> np.ndarray:
        """In a table of players and their opponents, the second view of each match, if most stand in it twice."""
        first, second = (cells.text[role] for role in self._pair)
        turned = flags(pc.greater(first, second))
        key = {"one": pc.if_else(turned, second, first), "two": pc.if_else(turned, first, second)}
        key |= {role: cells.text[role] for role in ("date", "round", "event", "game", "match") if role in cells.text}
        views = pa.table({**key, "won": np.where(turned, 1 - won, won)}).to_pandas()
        views = pd.DataFrame({"match": pd.util.hash_pandas_object(views, index=False), "side": 1 - 2 * turned})
        # A view is a repeat if the other side has so far listed the match more often.
        lead = views.groupby("match")["side"].cumsum() + views["match"].map(self._unmatched).fillna(0)
        repeats = (lead * views["side"] <= 0).to_numpy() & ~np.isnan(won)
        self._unmatched = lead.groupby(views["match"]).last().combine_first(self._unmatched).loc[lambda n: n != 0]
        if self._mirrored is None:
            self._mirrored = bool(repeats.any() and repeats.sum() >= 0.45 * (~np.isnan(won)).sum())
            if not self._mirrored:
                log.warning(
                    "%s: each row is taken as a match. One listed from both sides counts twice.", self._sheet.grid.name
                )
        return np.asarray(repeats & self._mirrored)

    def _winners(self, cells: Cells) -> ResultWords:
        won = np.ones(len(cells.records))
        if "result" in cells.text:
            won[among(cells.text["result"], _EVEN)] = 0.5
            won[among(cells.text["result"], UNPLAYED - {"", "-"})] = np.nan
        won[flags(pc.is_in(pc.ascii_lower(cells.text["winner"]), _NOBODY))] = np.nan
        return ResultWords(won, (won, 1 - won), {"no result": np.isnan(won)})

    def _stated(self, cells: Cells, one: np.ndarray, two: np.ndarray) -> ResultWords:
        column = cells.text["result"]
        first, second = self._named(cells)
        if self._by_name:
            won = np.where(among(column, _EVEN), 0.5, np.nan)
            stated = ResultWords(
                won, (won, won), {"no result": among(column, UNPLAYED), "unknown result": np.isnan(won)}
            )
        else:
            stated = self._results(column)
        other = np.where(first, 1, np.where(second, 0, np.where(blank(column), compared(one, two), np.nan)))
        use = ~np.isnan(other) & (self._by_name | np.isnan(stated.won))
        scores = (np.where(use, other, stated.scores[0]), np.where(use, 1 - other, stated.scores[1]))
        return ResultWords(np.where(use, other, stated.won), scores, stated.faults)

    def _named(self, cells: Cells) -> list[np.ndarray]:
        """For each side, where the result is its name."""
        result = blank_as_null(tidy_names(cells.text["result"]))
        sides = [flags(pc.equal(result, tidy_names(cells.text[role]))) for role in self._pair]
        return sides[::-1] if self._swapped else sides

    def _check(self, cells: Cells, won: np.ndarray, by_score: np.ndarray) -> None:
        """Where the scores often name another winner than the result does, the user must choose."""
        sheet = self._sheet
        decided, opposed = np.isin(won + by_score, (0, 1, 2)) & (won != 0.5), (won + by_score == 1) & (won != 0.5)
        named = sheet.reading.shape == WINNERS or self._by_name
        lowest_wins = named and opposed.sum() == decided.sum()
        chosen = sheet.options.columns.keys() & {"result", "winner"}
        if not (self._compared or chosen or lowest_wins) and opposed.sum() > DISAGREEING * decided.sum():
            role = "winner" if sheet.reading.shape == WINNERS else "result"
            scores = f"{sheet.flag('score1', 'score1')} {sheet.flag('score2', 'score2')}"
            if role == "winner":
                scores = f"{sheet.flag('player1', 'winner')} {sheet.flag('player2', 'loser')} {scores}"
            raise IngestError(
                f"{sheet.column_name(role)} and the scores disagree about who won, first in {sheet.grid.unit} "
                f"{cells.records[opposed.argmax()]}. If that column is right, give {sheet.flag(role, role)}. If the "
                f"higher score wins, give {scores}."
            )
        self._compared = True
        if (odd := ~np.isnan(won - by_score) & (by_score != won)).any() and not self._warned:
            self._warned = True
            log.warning(
                "%s: the winner does not always have the higher score, first in %s %d. The stated result counts.",
                *(sheet.grid.name, sheet.grid.unit, cells.records[odd.argmax()]),
            )


def _rated(ratings: np.ndarray) -> np.ndarray:
    return np.where(unrated(ratings), np.nan, ratings)
