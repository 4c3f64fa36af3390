"""SGF, for Go and the other games that it records.

A game is first a dictionary. Its keys in capitals are SGF's properties, such as PB and PW for the players. `length`,
`turn`, `bs` and `ws` come from a backgammon match's MI: its points, the game's number, and both sides' scores.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ingest.batches import Item, Layout, duels, of_records, sifted, unseated
from ingest.errors import IngestError
from ingest.io.streams import damaged
from ingest.io.text import Text
from ingest.options import Options
from ingest.values.dates import Dates
from ingest.values.outcomes import Results
from ingest.values.variants import playstrategy_game

BATCH_GAMES = 10_000

_VALUE = r"\[(?:[^\]\\]++|\\.)*+\]"
_ROOT = re.compile(rf"\(\s*;((?:[^\[;()]++|{_VALUE})*+)", re.DOTALL)
_RUN = re.compile(rf"(?:[^\[()]++|{_VALUE})*+", re.DOTALL)
_PROPERTY = re.compile(rf"(?<![A-Za-z])([A-Za-z]++)\s*+({_VALUE})(?:\s*+{_VALUE})*+", re.DOTALL)
_MOVE = re.compile(r";\s*([BW]\[\w*\])")
_WANTED = ("PB", "PW", "RE", "DT", "HA", "EV", "RO", "TM", "SZ", "BR", "WR", "GM", "GN", "PC", "SU")
_MATCH_INFO = re.compile(r"\[\s*(length|game|ws|bs)\s*:\s*(\d{1,6})\s*\]")
_SHOWN = {"player1": "PB", "player2": "PW", "result": "RE", "date": "DT", "handicap": "HA"}
_BACKGAMMON = "6"
_PLAYSTRATEGY = {  # by GM: the game, and the colour of the side that the site calls P1
    **{"1": ("go", "B"), "2": ("reversi", "B"), "8": ("shogi", "B"), "9": ("lines-of-action", "B")},
    **{_BACKGAMMON: ("backgammon", "W"), "7": ("xiangqi", "W"), "18": ("amazons", "W"), "41": ("breakthrough", "W")},
}
_NO_GO_RESULT = "PlayStrategy's Go files hold no result: use 'ratings ingest lichess user NAME --site playstrategy'"


def recognises(start: str) -> bool:
    """Return whether a text opens with a game tree, or has one below other lines."""
    return bool(re.search(r"\A\s*\(\s*;|^\(;(GM|FF)\[", start, re.MULTILINE))


def read_sgf(text: Text, options: Options) -> Iterator[Item]:
    """Yield each game as a dictionary, which must then go through `batched`. Backgammon matches come as a batch."""
    text.use_declared_encoding(r"\bCA\[([\w-]+)\]")
    in_matches: list[dict[str, Any]] = []
    for number, game in enumerate(_games(text.whole(), text.name), 1):
        game |= {"part": text.part, "record": number}
        if "playstrategy" in game.get("PC", "").lower():
            game |= _of_playstrategy(game)
        continues_a_match = in_matches and not game.keys() & {"length", "PB", "PW"}
        if game.get("length") or continues_a_match:
            in_matches.append(game)
        else:
            yield game
    if in_matches:
        records = list(_matches(in_matches))
        days = Dates(text.name, options.dates).leniently([_day(record.get("DT")) for record in records])
        shown = {role: (key, in_matches[0].get(key, "")) for role, key in _SHOWN.items() if role != "handicap"}
        yield Layout(text.name, "backgammon matches in SGF", shown, "game")
        yield from of_records([record | {"played_at": day} for record, day in zip(records, days, strict=True)], "game")


def _of_playstrategy(game: dict[str, Any]) -> dict[str, Any]:
    """Translate what PlayStrategy's files say in their own way. A result is for P1, whom the game's name has first."""
    name, first = _PLAYSTRATEGY.get(game.get("GM", "1"), (None, "B"))
    if game.get("GN") == f"{game.get('PW')} vs. {game.get('PB')}":
        first = "W"
    elif game.get("GN") == f"{game.get('PB')} vs. {game.get('PW')}":
        first = "B"
    second = "B" if first == "W" else "W"
    result = game.get("RE", "")
    result = {"1-0": f"{first}+", "0-1": f"{second}+", "1/2-1/2": "draw", "*": "?"}.get(result, result)
    if game.get("SU", "Standard") != "Standard":
        name = playstrategy_game(game["SU"])
    elif name == "reversi" and game.get("SZ") == "10":
        name = playstrategy_game("flipello10")
    address = re.search(r"/([A-Za-z0-9]{8})$", game["PC"])
    return {
        "game": name,
        "white_first": first == "W",
        "RE": result,
        "rating_scale": f"playstrategy {name}" if name else None,
        "no_go_result": name == "go" and not result,
        "id": address[1] if address else None,
    }


def _matches(games: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yield the matches that backgammon games add up to. A game takes what it does not state from those before it."""
    match: dict[str, Any] = {}
    for game in games:
        if match and _begins_another_match(game, match):
            yield match | {"fault": "unfinished match"}
            match = {}
        # A match keeps the properties of its first game, but the score and the moves of its latest.
        latest = {key: game[key] for key in ("bs", "ws", "moves") if key in game}
        match = {"bs": 0, "ws": 0} | game | match | latest
        if result := re.match(r"(?i)([bw])\s*\+\s*(\d{0,6})", game.get("RE", "")):
            colour, points = result.groups()
            match[f"{colour.lower()}s"] += int(points or 1)
        scores = [min(match[key], match.get("length", 0)) for key in ("bs", "ws")]
        if max(scores) == match.get("length"):
            players = [
                {"player": match.get(key), "place": 1 if score == max(scores) else 2, "score": score}
                | _rating(match.get(rating_key))
                for key, rating_key, score in zip(("PB", "PW"), ("BR", "WR"), scores, strict=True)
            ]
            round_name = match.get("RO") or None
            yield match | {
                "match_id": match.get("id"),
                "players": players,
                "event": match.get("EV") or None,
                "round": round_name,
                "label": round_name,
            }
            match = {}
    if match:
        yield match | {"fault": "unfinished match"}


def _begins_another_match(game: dict[str, Any], match: dict[str, Any]) -> bool:
    differs = any(key in game and game[key] != match.get(key) for key in ("PB", "PW", "length"))
    score_falls = any(key in game and game[key] < match[key] for key in ("bs", "ws"))
    return differs or score_falls or game.get("turn") == 0


def _day(text: str | None) -> str:
    """Return the first of the dates in the property DT, or the empty string."""
    date = re.search(r"\d{4}([-./]\d\d?){0,2}", text or "")
    return date[0] if date else ""


def _rating(text: str | None) -> dict[str, Any]:
    """Read the property BR or WR as a rating and its provisional mark. A grade, such as 3k or 12, is no rating."""
    match = re.fullmatch(r"([1-9][0-9]{2,4}(?:\.[0-9]+)?)(\?)?", text or "")
    return {"rating": float(match[1]), "provisional": True if match[2] else None} if match else {}


def _result(text: str | None) -> str:
    """Spell the property RE for `Results`, which must not take a score such as 3-1 for Black's."""
    if text == "0":
        return "draw"
    if text and not re.match(r"(?i)[bw]|draw|jigo|void|\?", text):
        return "unread"
    return text or ""


def batched(items: Iterable[Item], name: str, options: Options) -> Iterator[Item]:
    """Yield `items`, with the SGF games among them gathered into batches. An archive often has one game to a file."""
    dates = Dates(name, options.dates)
    games = []
    for item in items:
        if isinstance(item, dict):
            games.append(item)
        else:
            yield item
        if len(games) == BATCH_GAMES:
            yield from _batch(games, name, dates)
            games = []
    if games:
        yield from _batch(games, name, dates)


def _batch(games: list[dict[str, Any]], name: str, dates: Dates) -> Iterator[Item]:
    yield Layout(name, "SGF", {role: (key, games[0].get(key, "")) for role, key in _SHOWN.items()}, "game")

    def column(key: str) -> list[Any]:
        return [game.get(key) or None for game in games]

    def of_ratings(field: str) -> list[np.ndarray]:
        return seated(*(np.array([_rating(text).get(field) for text in column(key)], object) for key in ("BR", "WR")))

    results = pa.array(map(_result, column("RE")), pa.string())
    black_won, _, faults = Results(name, {"black": 1, "white": 0}, points=True)(results)
    handicap = np.array([int(text) if re.fullmatch(r"[0-9]{1,5}", text or "") else 0 for text in column("HA")])
    # After handicap stones are placed for Black, White moves.
    white_first = (handicap >= 2) | np.array(column("white_first"), bool)

    def seated(black: Any, white: Any) -> list[np.ndarray]:
        return [np.where(white_first, white, black), np.where(white_first, black, white)]

    first, second = seated(np.array(column("PB"), object), np.array(column("PW"), object))
    batch = duels(
        first,
        second,
        np.where(white_first, 1 - black_won, black_won),
        ratings=of_ratings("rating"),
        provisional=of_ratings("provisional"),
        played_at=dates.leniently([_day(text) for text in column("DT")]),
        rating_scale=column("rating_scale"),
        handicap=handicap,
        time_control=column("TM"),
        variant=[_board(size) if size else None for size in column("SZ")],
        event=column("EV"),
        round=column("RO"),
        label=column("RO"),
        moves=column("moves"),
        part=column("part"),
        record=column("record"),
        match_id=column("id"),
        game=column("game"),
    )
    batch = unseated(batch, np.array([game.get("GM") == _BACKGAMMON for game in games]))
    yield from sifted(batch, {_NO_GO_RESULT: np.array(column("no_go_result"), bool)} | faults, "game")


def _board(size: str) -> str:
    """Turn the property SZ, such as 19 or 9:13, into 19x19 or 9x13."""
    return size.replace(":", "x") if ":" in size else f"{size}x{size}"


def _games(text: str, name: str) -> Iterator[dict[str, Any]]:
    """Yield the properties of each game tree, with a checksum of its main line under `moves`."""
    tree_end = 0
    while root := _ROOT.search(text, tree_end):
        main_end, tree_end = _ends_of_tree(text, root, name)
        # A game's properties are usually in its first node, but may be in any of the main line.
        game: dict[str, Any] = _properties(text, root.start(), root.end())
        if not {"PB", "PW", "RE"} <= game.keys():
            game = _properties(text, root.start(), main_end)
        if info := re.search(rf"(?<![A-Z])MI((?:\s*{_VALUE})+)", root[1]):
            game |= {key.replace("game", "turn"): int(value) for key, value in _MATCH_INFO.findall(info[1])}
        moves = "".join(_MOVE.findall(text, root.start(), main_end))
        yield game | {"moves": zlib.crc32(moves.encode())}
    if re.search(r"\(\s*$|\]\s*;", text[tree_end:]):
        raise IngestError(f"{name} has moves or an open bracket after its last game. Fix its brackets.")


def _ends_of_tree(text: str, root: re.Match[str], name: str) -> tuple[int, int]:
    """Return where a game's main line ends, which is at its first closing bracket, and where its whole tree ends."""
    position = root.end()
    depth = 1
    main_end = 0
    while depth:
        if run := _RUN.match(text, position):
            position = run.end()
        if text.startswith("(", position):
            depth += 1
        elif text.startswith(")", position):
            depth -= 1
            main_end = main_end or position
        else:
            line = text.count("\n", 0, root.start()) + 1
            raise damaged(name, f"the game at line {line} never ends")
        position += 1
    return main_end, position


def _properties(text: str, start: int, end: int) -> dict[str, str]:
    """Return the first value of each wanted property in a part of a text, without its escapes."""
    properties: dict[str, str] = {}
    for spelling, value in _PROPERTY.findall(text, start, end):
        key = re.sub("[a-z]", "", spelling)  # old files write PB as PlayerBlack
        if key in _WANTED:
            properties.setdefault(key, " ".join(re.sub(r"\\\r?\n|\\(.)", r"\1", value[1:-1]).split()))
    return properties
