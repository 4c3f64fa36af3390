"""The names under which a database holds its games."""

from duckdb import DuckDBPyConnection

from ratings.common.game_names import GameNames, game_key, game_name, is_known


def stored_game_names(con: DuckDBPyConnection) -> GameNames:
    """Return the names of the games of all pools and measures, for new rows to take the same."""
    return GameNames(_spellings(con))


def bga_titles(con: DuckDBPyConnection) -> dict[str, str]:
    """Map the short names in Board Game Arena's stored list of games, such as `arnak`, to the names of their titles."""
    rows = con.execute("SELECT name, title FROM bga_games").fetchall()
    return {game_key(name): game_name(title) for name, title in rows if not is_known(name)}


def unify_game_names(con: DuckDBPyConnection) -> None:
    """Give each stored game one name. Of several spellings, the one with the most words wins. Pools keep theirs."""
    titles = bga_titles(con)
    for pool, game in con.execute("SELECT pool, game FROM pools WHERE source = 'bga'").fetchall():
        if game_key(game) in titles:
            for table in ("pools", "measures"):
                con.execute(f"UPDATE {table} SET game = ? WHERE pool = ?", [titles[game_key(game)], pool])

    spellings = _spellings(con)
    names = GameNames(sorted(spellings, key=lambda spelling: -game_name(spelling).count("-")))
    for spelling in spellings:
        name = names.name_of(spelling)
        if name != spelling:
            for table in ("pools", "measures"):
                con.execute(f"UPDATE {table} SET game = ? WHERE game = ?", [name, spelling])


def _spellings(con: DuckDBPyConnection) -> list[str]:
    rows = con.execute("SELECT game FROM pools UNION SELECT game FROM measures ORDER BY game").fetchall()
    return [game for (game,) in rows]
