"""Tables that have a column, or a group of columns, for each side: singles, doubles, and any number of seats."""

from collections.abc import Iterator

from ingest.tables.headers import Header, seat_order
from ingest.tables.reading import ACROSS, RESULT, SCORES, SIDE_ROLES, WINNERS, Columns, Reading
from ingest.tables.sample import Sample
from ingest.tables.shapes.headed import settled, usual_headers, usual_sides, with_match_roles
from ingest.tables.vocabulary import CHAMPIONS, FAMILIES, SCORING
from ingest.values.outcomes import DRAWS

Sides = dict[str, list[int]]  # the columns of each side, by its word in the headers


def two_sides(sample: Sample) -> Reading | None:
    """Propose two sides under their usual headers, together with any partners or further seats."""
    usual = usual_sides(sample, sample.free)
    if not usual:
        return None
    if (
        usual.has("player1")
        and not sample.is_given("player1")
        and usual_headers(sample, sample.free).has_third_player()
    ):
        return None
    if any(len(columns) > 1 for columns in usual.columns.values()):
        return sides_by_words(sample) or settled(sample, usual)
    players = set(usual.of(*SIDE_ROLES))
    more_names = any(sample.parsed(column).may_name_players for column in sample.free if column not in players)
    if sample.is_given(*SIDE_ROLES) or not more_names:
        return usual
    fuller = Groups(sample, sample.free).first_reading(more_than=players)
    if not fuller:
        return usual
    if fuller.shape in (RESULT, usual.shape) and usual.has("result"):
        fuller.columns["result"] = usual.columns["result"]
    return with_match_roles(sample, fuller)


def sides_by_words(sample: Sample) -> Reading | None:
    """Propose the sides that the words of the headers tell apart, or the two that the user named."""
    reading = sides_among(sample, sample.free)
    return with_match_roles(sample, reading) if reading else None


def sides_among(sample: Sample, columns: list[int]) -> Reading | None:
    """Return the sides and their result among some columns, without the roles of the whole match."""
    groups = Groups(sample, columns)
    named = [role for role in SIDE_ROLES if sample.is_given(role)]
    if sample.is_given("player") or len(named) not in (0, 2):
        return None
    if not named:
        return groups.first_reading(more_than=set())
    players = [sample.given[role] for role in named]
    if "winner" in named:
        return groups.reading("outcome", dict(zip(FAMILIES["outcome"], players, strict=True)))
    first, second = (sample.parsed(members[0]) for members in players)
    if first.family == second.family != "" and first.side != second.side and len(players[0]) == 1:
        return groups.reading(first.family, {first.side: players[0], second.side: players[1]})
    return groups.reading("number", {"1": players[0], "2": players[1]})


class Groups:
    """Some `columns` of a table, grouped by the side that their headers name."""

    def __init__(self, sample: Sample, columns: list[int]) -> None:
        self._sample = sample
        self._headers = {column: sample.parsed(column) for column in columns}
        self._nouns = {column: self._noun(column) for column in columns if self._headers[column].noun != "other"}

    def _noun(self, column: int) -> str:
        """Return what a column holds. Where the header says only whose it is, as `Home` does, the cells tell."""
        header = self._headers[column]
        kind = self._sample.kind(column)
        if header.noun == "score" and kind not in ("number", "blank"):
            return "other"
        if header.words in (("first", "name"), ("last", "name")):  # the parts of one name, and no finishing order
            return "other"
        if not header.side:
            return header.noun
        if header.noun == "result" and kind == "number":
            return "score" if self._has_two_results() or not self._sample.holds_flags(column) else "result"
        if header.may_name_players and kind == "number":
            return "name" if header.noun == "name" and not header.part else "score"
        if header.may_name_players:
            return "name" if kind in ("text", "blank") and not header.part else "other"
        if header.noun == "place" and kind == "text":  # as in `Second place`
            return "name"
        return header.noun

    def _has_two_results(self) -> bool:
        return [header.noun for header in self._headers.values()].count("result") > 1

    def _of(self, noun: str, family: str) -> Sides:
        """Return the columns with a noun, for each side of a family. Equal headers go to one side after another."""
        sides: Sides = {}
        columns = [column for column, its_noun in self._nouns.items() if its_noun == noun]
        for column in columns:
            header = self._headers[column]
            if family == "ordinal" and header.side == "winner":  # the winner of a row that has a second is its first
                sides.setdefault("first", []).append(column)
            elif header.family == family:
                sides.setdefault(header.side, []).append(column)
        sideless = [column for column in columns if not self._headers[column].side]
        if family == "opponent" and sides and sideless:
            sides["self"] = sideless
        repeated = len(sideless) > 1 and len({self._headers[column].words for column in sideless}) == 1
        if family == "number" and not sides and repeated:
            sides = {str(seat): [column] for seat, column in enumerate(sideless, 1)}
        return {side: sides[side] for side in sorted(sides, key=seat_order)}

    def families(self) -> Iterator[tuple[str, Sides]]:
        """Yield each family of words that names two sides or more, with the columns of each side's players."""
        for family in ("number", *FAMILIES):
            sides = {side: self._members(columns) for side, columns in self._of("name", family).items()}
            kinds = set(map(self._sample.kind, players_of(sides)))
            if len(sides) > 1 and not kinds >= {"number", "text"}:  # an id cannot meet a name
                yield family, sides

    def first_reading(self, more_than: set[int]) -> Reading | None:
        """Return the first reading of a family whose players stand in the columns `more_than`, and in others."""
        for family, sides in self.families():
            if more_than < set(players_of(sides)) and (reading := self.reading(family, sides)):
                return reading
        return None

    def _members(self, columns: list[int]) -> list[int]:
        """Choose a column for each member of a side: their id before their name, and either before the team's name."""
        sample = self._sample

        def names_team(column: int) -> bool:
            return "team" in self._headers[column].words and "player" not in self._headers[column].words

        def drawbacks(column: int) -> tuple[bool, ...]:
            kind = sample.kind(column)
            return kind == "blank", names_team(column), "id" not in self._headers[column].words, kind == "number"

        members: dict[tuple[str, ...], list[int]] = {}
        for column in columns:
            members.setdefault(self._headers[column].member, []).append(column)
        chosen = [min(alike, key=drawbacks) for alike in members.values()]
        if len(chosen) == 2 and sample.values(chosen[0]) & sample.values(chosen[1]):
            return chosen
        return [column for column in chosen if self._headers[column].member or not names_team(column)] or chosen

    def _beside(self, noun: str, family: str, sides: Sides) -> list[list[int]]:
        """Return each side's columns with a noun: one, or one for each set. Return none unless all have as many."""
        own = self._of(noun, family)
        groupings = [[own[side] for side in sides]] if own.keys() >= sides.keys() else []
        if family not in ("outcome", "ordinal"):  # `score1` may go with `home`, but not with `winner`
            groupings += [
                list(self._of(noun, other).values()) for other in ("number", "letter", "venue") if other != family
            ]
        for grouping in groupings:
            chosen = [self._deciding(columns) for columns in grouping]
            if len(chosen) == len(sides) and len(set(map(len, chosen))) == 1 and chosen[0]:
                return chosen
        return []

    def _deciding(self, columns: list[int]) -> list[int]:
        """Choose among a side's columns. Sets won count before points, and either before the scores of each set."""

        def rank(column: int) -> tuple[bool, int]:
            header = self._headers[column]
            ranks = [SCORING.index(word) for word in header.words if word in SCORING]
            return bool(header.part), min(ranks, default=len(SCORING))

        best_rank = min(map(rank, columns))
        best = [column for column in columns if rank(column) == best_rank]
        sets = [self._headers[column].part for column in best]
        return best if sets != ["last"] and (len(best) == 1 or all(sets)) else []

    def result(self, players: list[int]) -> list[int]:
        """Return the column of the result for a whole row, or those of its sets."""
        sample = self._sample
        if "result" in sample.given:
            return sample.given["result"]
        names = DRAWS.union(*map(sample.values, players))
        headers = {column: header for column, header in self._headers.items() if column not in players}
        ranks = {column: self._result_rank(column, header, names) for column, header in headers.items()}
        for rank in sorted(set(ranks.values()) - {0}):
            columns = [column for column in ranks if ranks[column] == rank]
            if not headers[columns[0]].part:
                return columns[:1]
            if headers[columns[0]].part != "last" or len(columns) > 1:
                return columns
        return []

    def _result_rank(self, column: int, header: Header, names: set[str]) -> int:
        """Return 1 for the best kind of result column, a higher number for a lesser kind, and 0 for any other."""
        sample = self._sample
        kind = sample.kind(column)
        is_line = kind in ("scoreline", "clock")  # 21:15 looks like a time of day
        names_winner = header.side == "winner" and not header.member and header.may_name_players
        is_own_score = self._nouns.get(column) == "score" and self._has_two_results() and not sample.holds_flags(column)
        kinds = [
            names_winner and not sample.holds_flags(column),
            header.noun == "result" and not header.side,
            header.noun in ("won", "result") and header.side in ("", "1", "a", "home", "white") and not is_own_score,
            is_line and header.noun == "score" and not header.part,
            is_line and header.noun == "" and bool(header.part),
            not CHAMPIONS.isdisjoint(header.words) and sample.values(column) <= names,
            kind == "scoreline" and header.words in ((), ("vs",), ("v",)),
        ]
        return kinds.index(True) + 1 if any(kinds) and kind != "blank" else 0

    def reading(self, family: str, sides: Sides) -> Reading | None:
        """Return the reading with these sides, if something says who won."""
        players = players_of(sides)
        each = {noun: self._beside(noun, family, sides) for noun in ("score", "place", "result", "rating", "seat")}
        each["result"] = self._beside("won", family, sides) or each["result"]
        result = [] if family == "outcome" or each["result"] else self.result(players)
        has_scoreline = bool(result) and self._sample.kind(result[0]) == "scoreline"
        singles = len(players) == len(sides)
        from_list = singles and "[" in self._sample.header[players[0]] and not has_scoreline
        ranked = family == "ordinal" and "player" not in self._sample.words(players[0])
        if family == "opponent" and len(set(map(len, sides.values()))) > 1:
            return None
        if len(sides) == 2 and not (each["place"] or each["result"] or ranked or from_list):
            return _of_two(family, sides, each, result)
        if result and len(sides) > 2 and "team" in self._headers[result[0]].words:
            return None  # nothing says who is in the team that won
        columns: Columns = {"player": players}
        for noun, grouping in each.items():
            if grouping and len(grouping[0]) == 1:  # partners share their side's column
                columns[noun] = [own for (own,), members in zip(grouping, sides.values(), strict=True) for _ in members]
        if result and not has_scoreline:
            columns["result"] = result
        if not ranked and not columns.keys() & {"score", "place", "result"}:
            return None
        if len(players) > 2 and (teams := self._teams(family, players)):
            columns["team"] = teams
        words = tuple(side for side, members in sides.items() for _ in members)
        return Reading(ACROSS, columns, words, () if singles else words, ranked)

    def _teams(self, family: str, players: list[int]) -> list[int]:
        """Return the column of each player's team, if every player has one."""
        teams = []
        for columns in self._of("name", family).values():
            own = [column for column in columns if "team" in self._headers[column].words[-2:]]
            if len(own) != 1 or own[0] in players:
                return []
            teams += own
        return teams if len(teams) == len(players) else []


def players_of(sides: Sides) -> list[int]:
    """Return the columns of all the sides."""
    return [column for members in sides.values() for column in members]


def _of_two(family: str, sides: Sides, each: dict[str, list[list[int]]], result: list[int]) -> Reading | None:
    """Return the reading of two sides, given `each` side's columns by their noun, and the column of the result."""
    if family == "outcome":
        shape = WINNERS
    elif result:
        shape = RESULT
    elif each["score"]:
        shape = SCORES
    else:
        return None
    reading = Reading(shape, {}, ("", "") if family == "opponent" else tuple(sides))
    reading.columns = dict(zip(reading.pair, sides.values(), strict=True))
    singles = len(players_of(sides)) == 2
    for noun in ("score", "rating") if singles else ("score",):
        reading.columns |= {f"{noun}{seat}": columns for seat, columns in enumerate(each[noun], 1)}
    reading.columns["result"] = result
    return reading
