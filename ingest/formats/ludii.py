"""What the general game system Ludii writes: trials, and the `raw_results.csv` of an experiment."""

import collections
import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ingest.batches import Item, Layout, Note, of_records
from ingest.errors import IngestError, Unrecognised
from ingest.formats.csv import Delimited
from ingest.io.text import Text
from ingest.options import Options

_TRIAL = re.compile(r"^\s*game=.*[\r\n]\s*(START GAME OPTIONS|RNG internal state=|Move=\[)", re.MULTILINE)
_HEADER = re.compile(r"""^[ "]*agents[ "]*[,;\t][ "]*(utilities|scores)\b[^(]{0,200}\(\s*'""", re.MULTILINE | re.I)
_SWAP = re.compile(r"\[(?:Action)?Swap(?:Players)?:[^]]*?player1=(\d{1,4}),player2=(\d{1,4})")


def recognises(start: str) -> bool:
    """Return whether a text opens as a trial, or as a table of Ludii's agents."""
    return bool(_TRIAL.search(start[:4000]) or _HEADER.search(start[:4000]))


def read_ludii(text: Text, options: Options) -> Iterator[Item]:
    """Read the matches in a trial or in raw results. An agent's seat is the one in which it started."""
    header = _HEADER.search(text.start[:4000])
    if header and header[1].lower() == "scores":
        raise Unrecognised(f"{text.name} holds Ludii's averages, not matches. Load its raw_results.csv.")
    return _raw_results(text) if header else _trials(text, options.players)


def _raw_results(text: Text) -> Iterator[Item]:
    grid = Delimited(text).under(lambda row: [cell.lower() for cell in row[:2]] == ["agents", "utilities"])
    if grid is None:
        raise IngestError(f"{text.name} must have the header agents,utilities in its first lines.")
    by_seating: dict[str, list[dict[str, Any]]] = collections.defaultdict(list)
    for chunk in grid.chunks:
        cells = (map(str.strip, column.to_pylist()) for column in chunk.columns[:2])
        for line, agents, utilities in zip(chunk.records.tolist(), *cells, strict=True):
            if not (agents or utilities) or agents.lower() == "agents":
                continue
            names = agents.removeprefix("('").removesuffix("')").split("' / '")
            values = _numbers(utilities.replace(",", "."), ";")
            if len(values) != len(names):
                raise IngestError(f"{text.name} line {line} does not give each agent a utility. Fix that line.")
            players = _players(names, [-value for value in values])
            by_seating[agents].append({"players": players, "part": text.part, "record": line})
    # Ludii groups its rows by seating. An Elo replay in that order would end on one seat's advantage, so the groups
    # are interleaved: each row is placed by how far through its own group it stands.
    placed = [((index + 0.5) / len(rows), row) for rows in by_seating.values() for index, row in enumerate(rows)]
    placed.sort(key=lambda pair: pair[0])
    first = next(iter(by_seating), "")
    yield Layout(text.name, "Ludii's raw results", {"player": ("agents", first), "result": ("utilities", "")})
    yield from of_records([row for _, row in placed], "line")


def _trials(text: Text, agents: Sequence[str]) -> Iterator[Item]:
    trials: list[list[str]] = []
    for _, line in text.lines():
        line = line.strip()
        if line.startswith("game="):
            trials.append([])
        if trials and line:
            trials[-1].append(line)
    records: list[dict[str, Any]] = [
        _trial(lines, agents, text.name) | {"part": text.part, "record": number}
        for number, lines in enumerate(trials, 1)
    ]
    yield Layout(
        text.name, "Ludii's trials", {"game": ("game", records[0]["game"]), "place": ("rankings", "")}, "trial"
    )
    if stopped := sum(record.get("stopped", False) for record in records):
        yield Note(
            "stopped at Ludii's limit on moves or turns, and count as Ludii placed them, mostly as draws", stopped
        )
    yield from of_records(records, "trial")


def _trial(lines: list[str], agents: Sequence[str], name: str) -> dict[str, Any]:
    """Return the match in the lines of one trial, or under `fault` the reason why it has none."""
    values = dict(line.partition("=")[::2] for line in lines)
    game = re.split(r"[/\\]", values["game"])[-1].removesuffix(".lud")
    ranks = _numbers(values.get("rankings", ""), ",")[1:]
    winner = _numbers(values.get("winner", ""), ",")
    if not winner or not ranks:
        return {"game": game, "fault": "unfinished"}
    if winner[0] < 0:
        return {"game": game, "fault": "abandoned"}
    if values.get("SANDBOX") == "true":
        return {"game": game, "fault": "board edited by hand"}
    if len(ranks) < 2:
        return {"game": game, "fault": "fewer than two players"}
    if len(agents) != len(ranks):
        example = ",".join(f"AGENT{seat}" for seat in range(1, min(len(ranks), 16) + 1))
        raise IngestError(
            f"{name} is a Ludii trial of {len(ranks)} players, and does not say who they were. Name them in the order "
            f"of their starting seats, with --players {example}"
        )
    ranks = _completed_ranks(ranks, winner[0])
    moves = [line for line in lines if line.startswith(("Move=", "RNG"))]
    roles = _final_roles(moves, len(ranks), name)
    game_options = lines[2 : lines.index("END GAME OPTIONS")] if "END GAME OPTIONS" in lines else []
    return {
        "game": game,
        "players": _players(agents, [ranks[role - 1] for role in roles]),
        "variant": "; ".join(game_options) or None,
        "moves": int(hashlib.sha256("\n".join([*game_options, *moves]).encode()).hexdigest()[:13], 16),
        "stopped": values.get("endtype") in ("MoveLimit", "TurnLimit"),
    }


def _completed_ranks(ranks: list[float], winner: float) -> list[float]:
    """Rank the roles that Ludii left at 0. The winner comes first, and the others share the ranks that are left."""
    ranks = [1.0 if not rank and role == winner else rank for role, rank in enumerate(ranks, 1)]
    left = len(ranks) * (len(ranks) + 1) / 2 - sum(ranks)
    return [rank or left / ranks.count(0) for rank in ranks]


def _final_roles(moves: list[str], seats: int, name: str) -> list[int]:
    """Return the role in which each starting seat ends, since a move may swap two players."""
    roles = list(range(1, seats + 1))
    for move in moves:
        for swap in _SWAP.findall(move):
            one, other = map(int, swap)
            if not {one, other} <= set(roles):
                raise IngestError(f"{name} swaps the players {one} and {other}, but has {seats}. Save it again.")
            roles = [{one: other, other: one}.get(role, role) for role in roles]
    return roles


def _players(names: Sequence[str], ranks: list[float]) -> list[dict[str, Any]]:
    """Return the agents by seat, with their places. The lowest rank is best."""
    places = [1 + sum(other < rank for other in ranks) for rank in ranks]
    players: list[dict[str, Any]] = [
        {"player": name, "seat": seat, "place": place}
        for seat, (name, place) in enumerate(zip(names, places, strict=True), 1)
    ]
    if len(players) == 2:
        players[0]["score"] = (1 + places[1] - places[0]) / 2
        players[1]["score"] = 1 - players[0]["score"]
    return players


def _numbers(text: str, separator: str) -> list[float]:
    """Parse a list of numbers. Return an empty list if any of them is unreadable."""
    try:
        values = [float(cell) for cell in text.split(separator)]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) and len(values) <= 1000 else []
