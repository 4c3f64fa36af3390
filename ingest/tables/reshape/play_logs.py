"""The plays that game groups log in the BG Stats app and on BoardGameGeek, as plain records."""

from typing import Any

from ingest.tables.reshape.nested import Record, cell
from ingest.values.outcomes import word
from ingest.values.wording import YES


def logged_plays(document: Any) -> list[Record] | None:
    """Return the plays in an export of BG Stats or BoardGameGeek, or None if the document is something else."""
    plays = document.get("plays") if isinstance(document, dict) else None
    if isinstance(plays, dict) and any("item" in play for play in _objects(plays.get("play"))):
        return [_of_boardgamegeek(play) for play in _objects(plays["play"])]
    if not any("playerScores" in play for play in _objects(plays)):
        return None
    players = {_key(player.get("id")): player for player in _objects(document.get("players"))}
    games = {_key(game.get("id")): game for game in _objects(document.get("games"))}
    return [_of_bg_stats(play, players, games.get(_key(play.get("gameRefId")), {})) for play in _objects(plays)]


def _of_bg_stats(play: Record, players: dict[str, Record], game: Record) -> Record:
    entries = []
    for entry in _objects(play.get("playerScores")):
        player = players.get(_key(entry.get("playerRefId")), {})
        team = entry.get("team") if _yes(play.get("usesTeams")) else None
        name = None if _yes(player.get("isAnonymous")) else player.get("name")
        place = entry.get("rank") if _key(entry.get("rank")) != "0" else None
        entries.append(_entry(name, entry.get("score"), entry.get("winner")) | {"team": team, "place": place})
    if game.get("highestWins") is False and not any(entry["won"] or entry["place"] for entry in entries):
        entries = [entry | {"place": entry["score"]} for entry in entries]
    return {
        "match_id": play.get("uuid"),
        "date": play.get("playDate"),
        "game": game.get("name"),
        "status": _status(entries, _yes(play.get("ignored")), _yes(game.get("cooperative"))),
        "players": entries,
    }


def _of_boardgamegeek(play: Record) -> Record:
    entries = [
        _entry(player.get("name") or player.get("username"), player.get("score"), player.get("win"))
        for group in _objects(play.get("players"))
        for player in _objects(group.get("player"))
    ]
    return {
        "match_id": f"bgg:{cell(play['id']):0>8}" if play.get("id") else None,
        "date": play.get("date"),
        "game": next((item.get("name") for item in _objects(play.get("item"))), None),
        "count": play.get("quantity"),
        "status": _status(entries, _yes(play.get("incomplete")) or _yes(play.get("nowinstats")), False),
        "players": entries,
    }


def _entry(name: Any, score: Any, won: Any) -> Record:
    """Return a player's part in a play. An anonymous player is many people, and so is nobody."""
    known = name and not cell(name).lower().startswith("anonymous")
    return {"name": name if known else "?", "score": score, "won": _yes(won) or None}


def _status(entries: list[Record], ignored: bool, cooperative: bool) -> str:
    """Return why a play is no match between its players, or the empty text if it is one."""
    if ignored:
        return "incomplete"
    if cooperative:
        return "cooperative"
    if len(entries) < 2 or len({entry.get("place") for entry in entries}) > 1:
        return ""
    # Where all won despite their scores, or nothing sets them apart, the players were on one side against the game.
    outcomes = {bool(entry["won"]) for entry in entries}
    scores = {cell(entry["score"]) for entry in entries}
    are_alike = len(outcomes) == 1 and scores <= {"", "0"}
    all_won_anyway = outcomes == {True} and len(scores) > 1
    return "no result" if are_alike or all_won_anyway else ""


def _objects(value: Any) -> list[Record]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _key(value: Any) -> str:
    return word(cell(value))


def _yes(value: Any) -> bool:
    return _key(value) in YES
