"""Saying how each file was read, so that a wrong reading can be seen."""

import logging
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from ingest.batches import Item, Layout, kind_of
from ingest.values.variants import letters

log = logging.getLogger(__name__)

MAX_LAYOUTS = 5
_MAX_PLAYERS = 6
_MAX_UNUSED = 12


class Shown:
    """Logs the roles of a load's columns and its first record. Later files show only their other headers."""

    def __init__(self) -> None:
        self._seen: set[object] = set()
        self._roles: set[str] = set()  # each with its header
        self._files = 0  # that differ from those before them
        self._last: Layout | None = None  # without its file's name

    def __call__(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield `items`, unchanged."""
        awaits_record = False
        for item in items:
            if isinstance(item, Layout):
                awaits_record = self._show_if_new(item)
            elif awaits_record and isinstance(item, pa.RecordBatch) and item.num_rows and kind_of(item) != "histogram":
                log.info("  first: %s", without_controls(record_in_words(item[:1].to_pylist()[0])))
                awaits_record = False
            yield item

    def _show_if_new(self, layout: Layout) -> bool:
        nameless = layout._replace(name="")
        if nameless == self._last:  # a shortcut for folders of many small files
            return False
        self._last = nameless
        roles = [f"{role} = {'+'.join(_once(header.split('+')))}" for role, (header, _) in layout.columns.items()]
        key = (layout.shape, frozenset(layout.columns), layout.lowest_wins)
        new_roles = [role for role in roles if letters(role) not in self._roles]
        self._roles.update(map(letters, roles))
        if key in self._seen:
            if new_roles and layout.unused is not None and self._has_room():
                log.info(
                    "%s has %s.", without_controls(PurePath(layout.name).name), without_controls(", ".join(new_roles))
                )
            return False
        self._seen.add(key)
        if not self._has_room():
            return False
        log.info("%s is read as %s.", without_controls(PurePath(layout.name).name), layout.shape)
        if layout.unused is not None:
            log.info("  columns: %s", without_controls(", ".join(roles)))
        if layout.unused:
            log.info("  unused: %s", without_controls(first_few(_once(layout.unused), _MAX_UNUSED)))
        if direction := _direction(layout):
            log.info("  %s", without_controls(direction))
        return True

    def _has_room(self) -> bool:
        """Count a file that is read in a new way, and return whether it is among the few that are shown."""
        self._files += 1
        if self._files == MAX_LAYOUTS + 1:
            log.info("More files are read in other ways. --dry-run lists them all.")
        return self._files <= MAX_LAYOUTS


def _direction(layout: Layout) -> str | None:
    """Say which way the scores count, if they alone decide. No table says so, but some games are known to."""
    headers = {role: header for role, (header, _) in layout.columns.items()}
    if layout.unused is None or headers.keys() & {"place", "result", "winner", "amount"}:
        return None
    if layout.lowest_wins:
        return "the lowest score wins, as it does in this game"
    if "score" in headers:
        flags = ["--column", f"place={headers['score']}"]
    elif "score1" in headers and "score2" in headers:
        flags = ["--column", f"score1={headers['score2']}", "--column", f"score2={headers['score1']}"]
    else:
        return None
    return f"the highest score wins; if the lowest does, give {shlex.join(flags)}"


def record_in_words(record: dict[str, Any]) -> str:
    """Put a row of a batch into words: `2024-03-01: Ann beat Bob`, or `Ann is rated 1500`."""
    if "rating" in record:
        return f"{_name(record)} is rated {record['rating']:g}"
    if "low" in record:
        return f"{record['players']} players are rated from {record['low']:g}"
    players = sorted(record["players"], key=lambda player: player["place"] or 0)
    if players[0]["amount"] is None:
        text = _order_in_words(players)
    else:
        text = first_few([f"{_name(player)} {player['amount']:+,.12g}" for player in players], _MAX_PLAYERS)
        if record["currency"]:
            text += f" ({record['currency']})"
    if not record["played_at"]:
        return text
    time = f"{record['played_at']:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return f"{time}: {text}"


def _order_in_words(players: list[dict[str, Any]]) -> str:
    """Put the result of a match into words, given its players from the first place to the last."""
    sides: dict[object, list[dict[str, Any]]] = {}
    for index, player in enumerate(players):
        sides.setdefault(player["team"] or index, []).append(player)
    names = [" & ".join(map(_name, side)) for side in sides.values()]
    places = [side[0]["place"] for side in sides.values()]
    scores = [side[0]["score"] for side in sides.values()]
    if len(sides) != 2:
        entries = [
            f"{place}. {name}" if score is None else f"{place}. {name} ({score:g})"
            for place, name, score in zip(places, names, scores, strict=True)
        ]
        return first_few(entries, _MAX_PLAYERS)
    verb = "drew with" if places[0] == places[1] else "beat"
    text = f"{names[0]} {verb} {names[1]}"
    if None not in scores and sum(scores) != 1:
        text += f", {scores[0]:g} to {scores[1]:g}"
    return text


def _name(player: dict[str, Any]) -> str:
    return str(player["name"] or player["player"] or "?")


def _once(headers: Iterable[str]) -> list[str]:
    """Return distinct headers, with `players[].name` for that key in all the objects of a list."""
    return list(dict.fromkeys(re.sub(r"\[\d+\](?=[^[]*$)", "[]", header) for header in headers))


def first_few(texts: list[str], most: int) -> str:
    """Join the first `most` texts, and count the others, as in `Ann, Bob and 3 more`."""
    text = ", ".join(texts[:most])
    return f"{text} and {len(texts) - most:,} more" if len(texts) > most else text


def without_controls(text: str) -> str:
    """Return the start of a text, with its control characters spelt out."""
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text[:600])
