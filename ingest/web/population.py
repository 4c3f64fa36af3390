"""The games among the players whom a crawl has fetched. Games against anyone else wait in the crawl's log."""

import datetime
from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from ingest.batches import PLACES_SHOWN, Item, Note, Skipped
from ingest.web.filters import GameFilter
from ingest.web.frontier import Frontier
from ingest.web.records import HANDICAP, Match, Side, match_items
from ingest.web.sources import Source, State


class Population:
    """A crawl's players and games, rebuilt from its log, `state["journal"]`, which has an entry for each player.

    A site gives only a player's newest games, so an opponent's own list may not reach back to a game. Such a game is
    therefore held until that opponent is fetched, if the opponent is among those `awaited`. None stands for anyone.
    """

    def __init__(self, source: Source, state: State, game: str, awaited: Collection[str] | None) -> None:
        self.frontier = Frontier()
        self._state = state
        self._game = game
        self._awaited = awaited
        self._selection = GameFilter({**source.options, "limit": None})
        self._held: dict[str, dict[str, Sequence[Any]]] = {}  # by opponent and by the match's id
        self._log: list[Any] = state.setdefault("journal", [])
        for entry in self._log:
            self._enter(*entry)

    def join(self, player: str, matches: Sequence[Match]) -> list[Item]:
        """Take in a player with their matches. Return the matches between them and those who were taken in before."""
        new = {match_id: self._unpacked(row) for match_id, row in self._held.get(player, {}).items()}
        games = []
        held = []
        for match in self._passing(player, matches):
            own, other = match.sides if _keys(match)[0] == player else reversed(match.sides)
            opponent = str(other.player).lower()
            games.append((own.rating, opponent, other.rating))
            if opponent in self.frontier.fetched:
                new[match.match_id] = match
            elif self._awaited is None or opponent in self._awaited:
                held.append((opponent, _packed(match)))
        self._log.append((player, games, held))
        self._enter(player, games, held)
        handicaps = sum(1 for match in new.values() if match.handicap)
        self._state["handicaps"] = self._state.get("handicaps", 0) + handicaps
        return list(match_items(list(new.values()), bots=True))

    def remarks(self) -> list[Item]:
        """Return the counts of skipped and handicap games since the last call.

        They are gathered, since a line for each player would bury the progress.
        """
        skipped = self._state.pop("skipped", {})
        remarks: list[Item] = [Skipped(reason, count, tuple(places)) for reason, (count, places) in skipped.items()]
        if handicaps := self._state.pop("handicaps", 0):
            remarks.append(Note(HANDICAP, handicaps))
        return remarks

    def facts(self) -> dict[str, Any]:
        """Return what the pool records of the crawl.

        `outside` counts the games against players who were not fetched.
        """
        return {
            "players": len(self.frontier.fetched),
            "outside": sum(games for games, _ in self.frontier.met.values()),
            "pairing": self.frontier.pairing(),
            "site_rating_sd": self.frontier.site_rating_sd(),
        }

    def _enter(self, player: str, games: Sequence[Any], held: Sequence[tuple[str, Sequence[Any]]]) -> None:
        """Apply one entry of the log."""
        self._held.pop(player, None)
        for opponent, row in held:
            self._held.setdefault(opponent, {})[row[0]] = row
        if player not in self.frontier.fetched:  # else only a part of their games came the first time
            self.frontier.add(player, games)

    def _passing(self, player: str, matches: Sequence[Match]) -> list[Match]:
        """Return those of a player's matches that pass the filters, and count the others in the state."""
        marked = [match._replace(fault=self._fault(player, match)) for match in matches]
        passing = []
        for item in self._selection(match_items(marked, self._selection.bots)):
            if isinstance(item, pa.RecordBatch):
                passing += [marked[record - 1]._replace(fault=None) for record in item["record"].to_pylist()]
            else:
                count, places = self._state.setdefault("skipped", {}).get(item.reason, (0, []))
                places = [*places, *(f"{player} {place}" for place in item.places)][:PLACES_SHOWN]
                self._state["skipped"][item.reason] = (count + item.records, places)
        return passing

    def _fault(self, player: str, match: Match) -> str | None:
        if match.sides and match.game != self._game:
            return f"another game: {match.game}"
        if match.sides and ("" in _keys(match) or _keys(match).count(player) != 1):
            return "missing player"
        return match.fault

    def _unpacked(self, row: Sequence[Any]) -> Match:
        """Rebuild a match from what `_packed` made of it."""
        match_id, time, sides, *rest = row
        played_at = datetime.datetime.fromisoformat(time)
        return Match(self._game, match_id, played_at, [Side(*side) for side in sides], None, *rest)


def _packed(match: Match) -> list[Any]:
    """Convert a match to JSON values for the log, which leaves out its game and its fault."""
    _game, match_id, played_at, sides, _fault, *rest = match
    return [match_id, str(played_at), sides, *rest]


def _keys(match: Match) -> list[str]:
    """Return a match's players as a crawl knows them, in lower case."""
    return [(side.player or "").lower() for side in match.sides]
