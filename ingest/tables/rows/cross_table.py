"""A Swiss tournament's cross-table becomes a row per game."""

import re
from typing import NamedTuple

from ingest.errors import IngestError
from ingest.tables.grid import Grid, Row, chunked
from ingest.tables.reading import Reading
from ingest.values.outcomes import word

# The opponent's number, the colour and the result, as in 12w½. Or the result first, as in W12 and +B12.
PAIRING = re.compile(r"(\d{1,4}) ?([wbs]) ?([10½=+-]|0[.,]5)|([WLDXF+=-]) ?([WB]?)(\d{1,4})")
HEADER = ["round", "player1", "player2", "result", "rating1", "rating2"]
_POINTS = {"1": 1, "W": 1, "0": 0, "L": 0, "½": 0.5, "=": 0.5, "D": 0.5, "0.5": 0.5, "0,5": 0.5}


class _Entrant(NamedTuple):
    """A player's line, with their cell for each round."""

    record: int
    name: str
    rating: str
    rounds: list[str]


class _Pairing(NamedTuple):
    """A cell of a round: the opponent's number, the player's colour, and their points, which a forfeit lacks."""

    opponent: str
    colour: str
    points: float | None


def games_of(grid: Grid, reading: Reading) -> tuple[Grid, bool]:
    """Return each game once, round by round, under `HEADER`, and whether the colours are known. White stands first."""
    field = _entrants(grid, reading)
    games: list[Row] = []
    has_colours = False
    for turn, column in enumerate(reading.columns["round"]):
        for number, player in field.items():
            own = _pairing(player.rounds[turn])
            if own.opponent not in field:
                if player.rounds[turn]:
                    games.append((player.record, [str(turn + 1), player.name, "bye", "", "", ""]))
                continue
            opponent = field[own.opponent]
            other = _pairing(opponent.rounds[turn])
            points = [pairing.points for pairing in (own, other) if pairing.points is not None]
            if other.opponent != number or (len(points) == 2 and sum(points) != 1):
                raise IngestError(
                    f"{grid.name} is a cross-table, but {grid.unit} {player.record} has '{player.rounds[turn]}' under "
                    f"'{grid.header[column]}' where number {own.opponent} has '{opponent.rounds[turn]}'. "
                    "Make them agree."
                )
            has_colours = has_colours or bool(own.colour)
            if own.colour == "w" or (not own.colour and player.record < opponent.record):
                result = str(own.points) if len(points) == 2 else "walkover"
                cells = [str(turn + 1), player.name, opponent.name, result, player.rating, opponent.rating]
                games.append((player.record, cells))
    return grid._replace(header=HEADER, chunks=chunked(games, len(HEADER))), has_colours


def _entrants(grid: Grid, reading: Reading) -> dict[str, _Entrant]:
    """Return the players by their numbers, which are the positions of their lines if the table gives none."""
    [name] = reading.of("player")
    field: dict[str, _Entrant] = {}
    for chunk in grid.chunks:
        for record, *row in zip(chunk.records, *(column.to_pylist() for column in chunk.columns), strict=True):
            cells = [cell.strip() for cell in row]
            if cells[name] in ("", grid.header[name]):
                continue
            number = word(cells[reading.of("match")[0]]).rstrip(".") if reading.has("match") else str(len(field) + 1)
            rating = cells[reading.of("rating")[0]] if reading.has("rating") else ""
            field[number] = _Entrant(
                int(record), cells[name], rating, [cells[column] for column in reading.of("round")]
            )
    return field


def _pairing(cell: str) -> _Pairing:
    match = PAIRING.fullmatch(cell)
    if not match:
        return _Pairing("", "", None)
    if match[1]:
        return _Pairing(str(int(match[1])), match[2], _POINTS.get(match[3]))
    return _Pairing(str(int(match[6])), match[5].lower(), (_POINTS | {"+": 1, "-": 0}).get(match[4]))
