"""Board Game Arena's game list."""

from collections.abc import Sequence

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ingest.platforms.bga.games import BgaGame
from ratings.loading.loader import Counts


def stored_games(con: DuckDBPyConnection) -> list[BgaGame]:
    """Every game, the most played first."""
    query = f"SELECT {', '.join(BgaGame._fields)} FROM bga_games ORDER BY games_played DESC, id"
    return [BgaGame(*row) for row in con.execute(query).fetchall()]


def save_games(con: DuckDBPyConnection, games: Sequence[BgaGame]) -> Counts:
    """Add games, and renew the rows of those that are known. The counts stand under the table's name."""
    latest = {game.id: game for game in games}
    added = len(latest.keys() - {game.id for game in stored_games(con)})
    con.register("fresh", pa.Table.from_pylist([game._asdict() for game in latest.values()]))
    con.execute("DELETE FROM bga_games WHERE id IN (SELECT id FROM fresh); INSERT INTO bga_games BY NAME FROM fresh")
    return Counts("bga_games", len(games), added, len(games) - added, 0)
