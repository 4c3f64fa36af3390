"""The games among the players whom a crawl has fetched. Those against anyone else wait in its journal."""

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
    """A view of a crawl's state, made by replaying its journal, which has an entry for each player fetched.

    A site gives only a player's newest games, so an opponent's own list may not reach back to a game. It is therefore
    held until that opponent is fetched, if they are among those `awaited`. None stands for anyone.
    """

    def __init__(self, source: Source, state: State, game: str, awaited: Collection[str] | None) -> None:
        self.frontier = Frontier()
        self._state, self._game, self._awaited = state, game, awaited
        self._selection = GameFilter({**source.options, "limit": None})
        self._held: dict[str, dict[str, Sequence[Any]]] = {}  # by opponent and by the match's id
        self._journal: list[Any] = state.setdefault("journal", [])
        for entry in self._journal:
            self._enter(*entry)

    def join(self, player: str, matches: Sequence[Match]) -> list[Item]:
        """Take in a player with their matches. Gives the matches between them and those who are in already."""
        new = {match_id: self._unpacked(row) for match_id, row in self._held.get(player, {}).items()}
        games, held = [], []
        for match in self._passing(player, matches):
            own, other = match.sides if _keys(match)[0] == player else match.sides[::-1]
            opponent = str(other.player).lower()
            games.append((own.rating, opponent, other.rating))
            if opponent in self.frontier.fetched:
                new[match.match_id] = match
            elif self._awaited is None or opponent in self._awaited:
                held.append((opponent, [match.match_id, str(match.played_at), match.sides, *match[5:]]))
        self._journal.append((player, games, held))
        self._enter(player, games, held)
        self._state["handicaps"] = self._state.get("handicaps", 0) + sum(bool(m.handicap) for m in new.values())
        return list(match_items(list(new.values()), bots=True))

    def remarks(self) -> list[Item]:
        """What has been skipped since this was last asked. One line for each player would bury the progress."""
        skipped = [Skipped(why, n, tuple(places)) for why, (n, places) in self._state.pop("skipped", {}).items()]
        return [*skipped, *([Note(HANDICAP, n)] if (n := self._state.pop("handicaps", 0)) else [])]

    def facts(self) -> dict[str, Any]:
        """What the pool records. `outside` counts the games against players who were not fetched."""
        return {
            "players": len(self.frontier.fetched),
            "outside": sum(games for games, _ in self.frontier.met.values()),
            "pairing": self.frontier.pairing(),
        }

    def _enter(self, player: str, games: Sequence[Any], held: Sequence[tuple[str, Sequence[Any]]]) -> None:
        self._held.pop(player, None)
        for opponent, row in held:
            self._held.setdefault(opponent, {})[row[0]] = row
        if player not in self.frontier.fetched:  # else only a part of their games came the first time
            self.frontier.add(player, games)

    def _passing(self, player: str, matches: Sequence[Match]) -> list[Match]:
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
        match_id, time, sides, *rest = row
        return Match(
            self._game, match_id, datetime.datetime.fromisoformat(time), [*map(Side._make, sides)], None, *rest
        )


def _keys(match: Match) -> list[str]:
    return [(side.player or "").lower() for side in match.sides]
