"""Tables with a row per match between two sides."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ingest.batches import Item, Note, duels, flags
from ingest.errors import IngestError
from ingest.tables.headers import parse, spelling
from ingest.tables.reading import SCORES, WINNERS, Doubt, Offer
from ingest.tables.reshape.query import sql_name
from ingest.tables.rows.reader import Cells, Reader, blank, blank_as_null, filled
from ingest.tables.rows.spread import with_teams
from ingest.values.outcomes import DRAWS, LOSSES, UNPLAYED, WINS, Results, ResultWords, compared, word
from ingest.values.players import tidy_names
from ingest.values.spellings import folded
from ingest.values.teams import PARTNERS, parts
from ingest.values.wording import DISAGREEING, among, marked, mentions, plain_result, reworded, unrated, winner_in

_EVEN = DRAWS | {"1/2-1/2", "½-½", "0.5-0.5"}
_NOBODY = pa.array(["draw", "tie"])
_WORDS = WINS | LOSSES | _EVEN | UNPLAYED
_CODED_RESULT = r"[BW]\+.*|[\d\W]*|[HA]"  # B+R, a scoreline, or home or away


class Duels:
    """Turns the rows of one table into matches. The `first` rows show how its results are written."""

    def __init__(self, reader: Reader, first: Cells) -> None:
        self._reader = reader
        self._shape = reader.reading.shape
        self._pair = reader.reading.pair
        self._has_compared = self._has_warned = False
        # Where one wins and several lose, those are no team.
        self._has_teams = self._shape != WINNERS or mentions(first.text["winner"], PARTNERS)
        sides = reader.reading.sides
        self._seated = self._shape != WINNERS and any(sides)
        self._mirror = _Mirror(reader) if sides == ("", "") else None
        self._seats = [1, 0] if sides == ("white", "black") and self._is_black_first(first) else [0, 1]
        self._by_name = False  # whether the results are the winners' names
        if "result" in first.text:
            self._learn_results(self._reworded(first))

    def _learn_results(self, first: Cells) -> None:
        reader = self._reader
        sides = [reader.reading.sides[seat] for seat in self._seats] if reader.reading.sides else []
        outcomes = {side: 1.0 - seat for seat, side in enumerate(sides) if side}
        if "home" in outcomes:
            outcomes |= {"h": outcomes["home"], "a": 1 - outcomes["home"]}
        shares_points = reader.options.draughts or "chess" in reader.options.game
        self._results = Results(reader.column_name("result"), outcomes, True if shares_points else None)
        results = first.text["result"]
        named = np.logical_or(*self._named(first))
        headed_winner = spelling(reader.header("result")).startswith("winner")
        if self._shape != WINNERS and not named.any():
            _refuse_points(reader, results, headed_winner)
        # Players may be numbered, and a result of 1 does not then name player 1.
        are_words = not headed_winner and among(results, WINS | LOSSES | DRAWS | UNPLAYED).all()
        decided = np.count_nonzero(~among(results, DRAWS | UNPLAYED))
        self._by_name = bool(not are_words and named.any() and named.sum() >= 0.9 * decided)
        names_both_sides = all(mask.any() for mask in self._named(first))
        if names_both_sides and not self._by_name and not among(results, _WORDS).all():
            _refuse_number_of_nobody(reader, results.filter(~named & ~among(results, UNPLAYED)))

    def _is_black_first(self, first: Cells) -> bool:
        """Return whether Black has seat 1, and so the first number of a result."""
        reader = self._reader
        if "player1" in reader.options.columns:
            return False
        if "result" not in first.text:
            return reader.options.black_first
        results = first.text["result"]
        black_first = reader.options.black_first or flags(pc.match_substring_regex(results, r"^[BW]\+")).any()
        names_no_side = flags(pc.match_substring_regex(results, r"^(\d|(?i:l|los[est]+)$)")).any()
        white, black = (reader.columns[role] for role in self._pair)
        has_convention = "chess" in reader.options.game or "reversi" in reader.options.game
        if names_no_side and black_first != (black < white) and not has_convention:
            raise Doubt(
                f"{reader.column_name('result')} could give White's result or Black's.",
                Offer("the game is chess", game="chess"),
                reader.sample.offer("it is White's", player1=white),
                reader.sample.offer("it is Black's", player1=black),
            )
        return bool(black_first)

    def _reworded(self, cells: Cells) -> Cells:
        """Return rows whose results are in plain words, and name a winner just as that side is written."""
        results = reworded(cells.text["result"], plain_result)
        sides = [cells.text[role] for role in self._pair]
        odd = marked(results, lambda text: word(text) not in _WORDS and not re.fullmatch(_CODED_RESULT, text))
        if odd.any():
            odd &= ~flags(pc.equal(results, sides[0])) & ~flags(pc.equal(results, sides[1]))
        if odd.any():
            rows = zip(*(text.filter(odd).to_pylist() for text in (results, *sides)), strict=True)
            results = pc.replace_with_mask(results, pa.array(odd), pa.array([self._side_in(*row) for row in rows]))
        return cells.replaced(result=results)

    def _side_in(self, result: str, *sides: str) -> str:
        """Return the side that a result names: in any letter case, by one of its partners, or as the headers do."""
        name = winner_in(result)
        for names in ({folded(result)}, {folded(name)}, set(map(folded, parts(name)))):
            fitting = [side for side in sides if names <= {folded(side), *map(folded, side.split(PARTNERS))}]
            if len(fitting) == 1:
                return fitting[0]
        header = parse(name)
        side_words = self._reader.reading.sides
        if header.side and header.side in side_words and header.may_name_players and not header.member:
            return sides[side_words.index(header.side)]
        return result

    def _by_seat(self, cells: Cells, role: str) -> list[str]:
        """Return the two sides' roles, such as score1 and score2, in the order of the seats. Or none, if both lack."""
        roles = [f"{role}{seat + 1}" for seat in self._seats]
        return roles if cells.text.keys() & roles else []

    def __call__(self, cells: Cells) -> Iterator[Item]:
        """Yield the matches in some rows."""
        reader = self._reader
        if "result" in cells.text:
            cells = self._reworded(cells)
        first, second = (cells.text[self._pair[seat]] for seat in self._seats)
        missing = blank(first) | blank(second)
        won, scores, faults = self._outcomes(cells, ~missing)
        ratings = [_rated(reader.numbers(cells, role)) for role in self._by_seat(cells, "rating")]
        names = [blank_as_null(cells.text.get(role)) for role in self._by_seat(cells, "name")]
        attributes = reader.attributes(cells, ~missing & ~np.isnan(won))
        batch = duels(
            first,
            second,
            won,
            seated=self._seated,
            scores=scores,
            ratings=ratings or None,
            names=names or None,
            **attributes,
        )
        faults = {"missing player": missing} | {reason: mask & np.isnan(won) for reason, mask in faults.items()}
        has_sets = cells.each or len(reader.reading.of("result")) > 1
        if has_sets and (won == 0.5).any():
            yield Note("are level in sets, and count as draws", int(np.count_nonzero(won == 0.5)))
        if self._mirror:
            faults["the same match from the other side"] = self._mirror.repeats(cells, won)
        yield from reader.sifted(with_teams(batch, self._has_teams), faults)

    def _outcomes(self, cells: Cells, usable: np.ndarray) -> ResultWords:
        """Return who won each row, and the scores to store: the table's own, or else the outcomes."""
        both_scores = self._scores(cells)
        one, two = (both_scores[seat] for seat in self._seats)
        scored = ~np.isnan(one - two)
        by_score = compared(self._reader.merit(cells, one), self._reader.merit(cells, two))
        if self._shape == SCORES:
            faults = {"no score": ~scored}
            if not scored.all() and "score1" in cells.text:
                faults = {"unknown result": filled(cells.text["score1"]) & filled(cells.text["score2"])} | faults
            won, scores, faults = ResultWords(by_score, (one, two), faults)
        elif self._shape == WINNERS:
            won, scores, faults = self._of_winners(cells)
        else:
            won, scores, faults = self._stated(cells, by_score)
        if (drawn := self._reader.truths(cells, "draw", usable)) is not None:
            won = np.where(flags(drawn), 0.5, won)
            scores = (np.where(flags(drawn), 0.5, scores[0]), np.where(flags(drawn), 0.5, scores[1]))
        if self._shape != SCORES and scored.any():
            scores = (np.where(scored, one, scores[0]), np.where(scored, two, scores[1]))
            self._compare(cells, won, by_score)
        return ResultWords(won, scores, faults)

    def _scores(self, cells: Cells) -> list[np.ndarray]:
        """Return each side's score. Where each has a column for every set, it is the number of sets that they won."""
        reader = self._reader
        roles = ("score1", "score2")
        if not cells.each:
            return [reader.numbers(cells, role) for role in roles]
        if len(reader.reading.of("score1")) != len(reader.reading.of("score2")):
            raise IngestError(f"{reader.sample.name}: give score1 and score2 a column each for every set.")
        one, two = (reader.each_numbers(role, cells.each[role], cells.records) for role in roles)
        played = ~np.isnan(one - two).all(axis=1)
        return [np.where(played, won.sum(axis=1), np.nan) for won in (one > two, one < two)]

    def _of_winners(self, cells: Cells) -> ResultWords:
        won = np.ones(len(cells.records))
        if "result" in cells.text:
            won[among(cells.text["result"], _EVEN)] = 0.5
            won[among(cells.text["result"], UNPLAYED - {"", "-"})] = np.nan
        won[flags(pc.is_in(pc.ascii_lower(cells.text["winner"]), _NOBODY))] = np.nan
        return ResultWords(won, (won, 1 - won), {"no result": np.isnan(won)})

    def _stated(self, cells: Cells, by_score: np.ndarray) -> ResultWords:
        """Return the outcomes in the column of results. Where it is blank, they are those `by_score`."""
        results = cells.text["result"]
        if self._by_name:
            won = np.where(among(results, _EVEN), 0.5, np.nan)
            faults = {"no result": among(results, UNPLAYED), "unknown result": np.isnan(won)}
            stated = ResultWords(won, (won, won), faults)
        else:
            stated = self._results(results)
        other = np.select([*self._named(cells), blank(results)], [1, 0, by_score], np.nan)
        use_other = ~np.isnan(other) & (self._by_name | np.isnan(stated.won))
        scores = (np.where(use_other, other, stated.scores[0]), np.where(use_other, 1 - other, stated.scores[1]))
        return ResultWords(np.where(use_other, other, stated.won), scores, stated.faults)

    def _named(self, cells: Cells) -> list[np.ndarray]:
        """Return for each seat a mask of the rows whose result is that side's name."""
        results = blank_as_null(tidy_names(cells.text["result"]))
        return [flags(pc.equal(results, tidy_names(cells.text[self._pair[seat]]))) for seat in self._seats]

    def _compare(self, cells: Cells, won: np.ndarray, by_score: np.ndarray) -> None:
        """Stop if the scores often name another winner than the result does, and warn if they sometimes do."""
        reader = self._reader
        decided = np.isin(won, (0, 1)) & np.isin(by_score, (0, 1))
        opposed = decided & (won != by_score)
        lowest_wins = (self._shape == WINNERS or self._by_name) and opposed.sum() == decided.sum()
        is_settled = self._has_compared or lowest_wins or reader.options.columns.keys() & {"result", "winner"}
        if not is_settled and opposed.sum() > DISAGREEING * decided.sum():
            role = "winner" if self._shape == WINNERS else "result"
            scores = {score: reader.columns[score] for score in ("score1", "score2")}
            if self._shape == WINNERS:
                scores |= {"player1": reader.columns["winner"], "player2": reader.columns["loser"]}
            raise Doubt(
                f"{reader.column_name(role)} and the scores disagree about who won, first in "
                f"{reader.place(cells.records[opposed.argmax()])}.",
                reader.sample.offer("that column is right", **{role: reader.columns[role]}),
                reader.sample.offer("the scores decide", **scores),
            )
        self._has_compared = True
        odd = ~np.isnan(won - by_score) & (by_score != won)
        if odd.any() and not self._has_warned:
            self._has_warned = True
            reader.warn(
                f"{reader.sample.name}: the winner does not always have the higher score, first in "
                f"{reader.place(cells.records[odd.argmax()])}. The stated result counts."
            )


class _Mirror:
    """Finds the second view of each match in a table of players and their opponents, if most stand in it twice."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._is_mirrored: bool | None = None  # the first rows settle it
        self._leads = pd.Series(dtype=np.int64)  # for each match, how much more often one side has listed it

    def repeats(self, cells: Cells, won: np.ndarray) -> np.ndarray:
        """Return a mask of the rows that repeat a match which the other side has listed."""
        if self._is_mirrored is False:
            return np.zeros(len(won), dtype=bool)
        first, second = (cells.text[role] for role in self._reader.reading.pair)
        turned = flags(pc.greater(first, second))
        key = {"one": pc.if_else(turned, second, first), "two": pc.if_else(turned, first, second)}
        key |= {role: cells.text[role] for role in ("date", "round", "event", "game", "match") if role in cells.text}
        key["won"] = np.where(turned, 1 - won, won)
        match = pd.util.hash_pandas_object(pa.table(key).to_pandas(), index=False)
        side = pd.Series(np.where(turned, -1, 1))
        lead = side.groupby(match).cumsum() + match.map(self._leads).fillna(0)
        repeats = (lead * side <= 0).to_numpy() & ~np.isnan(won)
        leads = lead.groupby(match).last().combine_first(self._leads)
        self._leads = leads[leads != 0]
        if self._is_mirrored is None:
            self._is_mirrored = bool(repeats.any() and repeats.sum() >= 0.45 * np.count_nonzero(~np.isnan(won)))
            if not self._is_mirrored:
                name = self._reader.sample.name
                self._reader.warn(f"{name}: each row is taken as a match. One listed from both sides counts twice.")
        return np.asarray(repeats & self._is_mirrored)


def _refuse_number_of_nobody(reader: Reader, unnamed: pa.Array) -> None:
    """Stop if the results name the winner, and the rest, which are `unnamed`, are all 0 or all -1."""
    codes = unnamed.unique().to_pylist()
    if codes not in (["0"], ["-1"]):
        return
    name = sql_name(reader.sample.title(reader.columns["result"][:1]))

    def offer(meaning: str, result: str) -> Offer:
        replaced = f"if({name}::VARCHAR = '{codes[0]}', '{result}', {name}::VARCHAR)"
        return Offer(f"{codes[0]} is {meaning}", query=f"SELECT * REPLACE ({replaced} AS {name}) FROM file")

    raise Doubt(
        f"{reader.column_name('result')} names the winner, or has {codes[0]}, which is neither side.",
        offer("a draw", "draw"),
        offer("a match without a result", "*"),
    )


def _refuse_points(reader: Reader, results: pa.Array, headed_winner: bool) -> None:
    """Stop at results that are numbers other than 1, 0.5 and 0, or 1 and 2, since they could mean several things."""
    sample = reader.sample
    texts = {word(text) for text in results.unique().to_pylist()}
    numbers = {float(text) for text in texts if re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", text)}
    are_outcomes = numbers <= {0, 0.5, 1} and not (headed_winner and 0 in numbers)
    if are_outcomes or numbers <= {1, 2} or numbers == {-1, 1} or 2 * len(numbers) < len(texts - _WORDS):
        return
    result = reader.columns["result"][0]
    for other in sample.of_kind("number", sample.others(reader.reading.used())):
        if other - result in (1, 2) and not sample.header[other].strip("-: "):
            raise Doubt(
                f"{reader.column_name('result')} has one number, and the next has no header.",
                sample.offer("they are the two scores", score1=result, score2=other),
            )
    if len(numbers) > 3:
        meaning = "the first side's margin"
        win, loss = "> 0", "< 0"
    elif headed_winner:
        first_side = 1 if 2 in numbers else 0
        meaning = f"the winner's number, with {first_side} for the first side"
        win, loss = f"= {first_side}", f"= {first_side + 1}"
    else:
        meaning = f"the first side's points, with {max(numbers):g} for a win and {min(numbers):g} for a loss"
        win, loss = f"= {max(numbers):g}", f"= {min(numbers):g}"
    name = sql_name(sample.names[result])
    outcome = f"CASE WHEN {name} {win} THEN 'W' WHEN {name} {loss} THEN 'L' WHEN {name} NOTNULL THEN 'draw' END"
    examples = ", ".join(f"{number:g}" for number in sorted(numbers)[:5])
    offers = [Offer(f"it is {meaning}", query=f"SELECT * REPLACE ({outcome} AS {name}) FROM file")]
    if len(numbers) > 3 and min(numbers) >= 0:  # a margin would sometimes be negative
        offers = []
    raise Doubt(
        f"{reader.column_name('result')} has {examples}, which could be points or the winner's number.", *offers
    )


def _rated(ratings: np.ndarray) -> np.ndarray:
    return np.where(unrated(ratings), np.nan, ratings)
