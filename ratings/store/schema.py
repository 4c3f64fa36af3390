"""The tables of the database, with their comments, and the steps from older versions of them.

Users query these tables directly, so they are a public interface. The big ones have no keys: an index over ten million
matches would not fit in memory, and loads find duplicates with an anti-join instead.
"""

import json
from collections.abc import Callable
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ratings.store import views
from ratings.store.games import unify_game_names


class Relation(NamedTuple):
    """A table, or with `query` a view. Each column is its name, its type and its comment."""

    comment: str
    columns: list[tuple[str, str, str]]
    query: str | None = None


_POOL = ("pool", "VARCHAR NOT NULL", "The pool's name.")
_MATCH_ID = ("match_id", "VARCHAR NOT NULL", "The platform's id, or else a hash of the content. Unique in its pool.")
_ARRIVAL = ("arrival", "BIGINT NOT NULL", "The match's number in order of arrival. Unique in the database.")
_LOAD = ("ingest_id", "BIGINT", "The load that added the row. Null in a replay, and in some from before version 3.")
_NAME = ("name", "VARCHAR", "The player's name, where the source gives one beside the id.")
_AMOUNT = ("amount", "DOUBLE", "What the player won less what they paid, in the match's currency. Null if not given.")
_PROVISIONAL = ("provisional", "BOOLEAN", "True if the source marks the rating as provisional. Null if it has no mark.")
_GAME = ("game", "VARCHAR NOT NULL", "The game's name, after aliases.")
_PLAYED_AT = ("played_at", "TIMESTAMP", "In UTC where the source gives a zone. A bare year or month is its first day.")
_PLAYER = ("player", "VARCHAR NOT NULL", "The player's id, as text.")
_OUTCOME = [
    _PLAYER,
    ("seat", "SMALLINT", "1 for who moves first or plays at home, then 2 and so on. Null when unknown."),
    ("team", "VARCHAR", "Equal for partners within a match. Null when everyone plays alone."),
    ("place", "SMALLINT NOT NULL", "1 for the winner, and equal for ties."),
    ("score", "DOUBLE", "Goals, points or chips where the source gives them; else 1, 0.5 or 0 between two sides."),
    ("rating", "DOUBLE", "The source's own rating of the player at the time."),
]

RELATIONS = {
    "schema_version": Relation(
        "One row: the version of this layout.",
        [("version", "INTEGER NOT NULL", "Rises with each migration.")],
    ),
    "counters": Relation(
        "One row: what keeps a pool's revision from being given out twice.",
        [("last_ingest_id", "BIGINT NOT NULL", "The number of the last load, even if its pool is gone.")],
    ),
    "pools": Relation(
        "One row per body of results for one game.",
        [
            _POOL,
            _GAME,
            ("source", "VARCHAR NOT NULL", "file, selfplay or a platform's name."),
            ("kind", "VARCHAR NOT NULL", "matches, ratings or histogram."),
            ("revision", "BIGINT NOT NULL", "Rises with each change. After a load, its ingest_id."),
            ("details", "JSON", "How the pool was made, such as the recipe of a self-play pool."),
        ],
    ),
    "matches": Relation(
        "One row per match. Replay order is played_at, then arrival.",
        [
            _POOL,
            _MATCH_ID,
            _PLAYED_AT,
            _ARRIVAL,
            ("ingest_id", "BIGINT NOT NULL", "The load that added the match, or stored it afresh."),
            ("neutral", "BOOLEAN", "True when seat 1 had no home advantage."),
            ("length", "INTEGER", "The points that the match was played to, as in backgammon."),
            ("handicap", "INTEGER", "Handicap stones or the like."),
            ("time_control", "VARCHAR", "As the source writes it."),
            ("variant", "VARCHAR", "The variant of the game."),
            ("event", "VARCHAR", "The tournament or competition."),
            ("round", "VARCHAR", "As the source writes it, such as 3 or QF."),
            ("stake", "DOUBLE", "The big blind or the buy-in, in the match's currency. Null when unknown."),
            ("rake", "DOUBLE", "All that the house kept of the match, less what it paid in. Null when unknown."),
            ("currency", "VARCHAR", "Such as $ or EUR; or tournament chips or play money. Null when unknown."),
            ("rating_scale", "VARCHAR", "The scale of the players' ratings, such as lichess blitz. Null when unknown."),
        ],
    ),
    "participants": Relation(
        "One row per player in a match. The view results adds the pool and the match's id.",
        [_ARRIVAL, *_OUTCOME, _NAME, _AMOUNT, _PROVISIONAL],
    ),
    "results": Relation(
        "One row per player in a match.",
        [_POOL, _MATCH_ID, *_OUTCOME, _ARRIVAL, _NAME, _AMOUNT, _PROVISIONAL, _GAME, _PLAYED_AT],
        views.RESULTS,
    ),
    "ratings": Relation(
        "One row per player in a rating list or a replay.",
        [
            _POOL,
            ("system", "VARCHAR NOT NULL", "listed for a loaded list; else the replay, such as elo or elo:k=32."),
            ("as_of", "TIMESTAMP", "The date of the list, or of the last match replayed."),
            _PLAYER,
            ("rating", "DOUBLE NOT NULL", "On the Elo scale."),
            ("games", "BIGINT", "Matches played, where known."),
            ("deviation", "DOUBLE", "The rating's standard error, where the system or the list gives one."),
            _LOAD,
            _NAME,
            ("k", "DOUBLE", "The player's K factor, where the list gives it."),
            ("inactive", "BOOLEAN", "True if the list marks the player as inactive. Null where it has no such mark."),
        ],
    ),
    "histograms": Relation(
        "One row per bin of a rating histogram.",
        [
            _POOL,
            ("as_of", "TIMESTAMP NOT NULL", "The date of the histogram."),
            ("low", "DOUBLE NOT NULL", "The lowest rating in the bin."),
            ("high", "DOUBLE NOT NULL", "The rating at which the next bin starts."),
            ("players", "BIGINT NOT NULL", "How many players the bin holds."),
            _LOAD,
        ],
    ),
    "aliases": Relation(
        "One row per other spelling of a player. Every load into the pool applies them.",
        [
            _POOL,
            ("alias", "VARCHAR NOT NULL", "The spelling in the source."),
            ("player", "VARCHAR NOT NULL", "The name that is stored. Empty when the spelling stands for nobody."),
            ("merged", "BOOLEAN", "True if pools merge made it, so that matches' ids rest on the old spelling."),
        ],
    ),
    "measures": Relation(
        "The latest estimate for each game, pool, method, setting and source.",
        [
            ("game", "VARCHAR NOT NULL", "The game's name, with any options that differ from its defaults."),
            ("pool", "VARCHAR", "The pool that was measured. Null for published figures and for experiments."),
            ("method", "VARCHAR NOT NULL", "The measure, such as elo-fit."),
            ("setting", "VARCHAR NOT NULL", "Empty for the method's default; else what differs, such as skill=0.5."),
            ("source", "VARCHAR NOT NULL", "A published source, selfplay, file or a platform's name."),
            ("value", "DOUBLE", "The estimate. Null when undefined, with the reason in details."),
            ("low", "DOUBLE", "The lower end of a 95% interval."),
            ("high", "DOUBLE", "The upper end of a 95% interval."),
            ("n", "BIGINT", "The size of the sample, in the unit that details names."),
            ("details", "JSON NOT NULL", "Side figures, and under recipe the settings, seed and input."),
            ("measured_at", "TIMESTAMP NOT NULL", "When the row was written, in UTC."),
        ],
    ),
    "sources": Relation(
        "One row per source that a bare ratings ingest refreshes.",
        [
            ("source_id", "BIGINT NOT NULL", "The source's number."),
            ("source", "VARCHAR NOT NULL", "The platform and what is fetched from it."),
            ("request", "JSON NOT NULL", "What was asked for, with its options. Never a token."),
            ("state", "JSON NOT NULL", "How far the source has been read. Its content may change between releases."),
            ("pools", "JSON NOT NULL", "The pools that it feeds: the name first given, and the name now."),
            ("fetched_at", "TIMESTAMP NOT NULL", "When its progress was last stored, in UTC."),
        ],
    ),
    "journals": Relation(
        "One row per player whom a crawl or a club has fetched: what it needs in order to go on.",
        [
            ("source_id", "BIGINT NOT NULL", "The source's number."),
            ("step", "BIGINT NOT NULL", "The entry's number within its source, from 1."),
            ("entry", "JSON NOT NULL", "The player's opponents and games. Its content may change between releases."),
        ],
    ),
    "bga_games": Relation(
        "One row per game on Board Game Arena, from the game lists that were loaded.",
        [
            ("id", "BIGINT NOT NULL", "The site's number for the game."),
            ("name", "VARCHAR NOT NULL", "The site's short name, as in its addresses."),
            ("title", "VARCHAR NOT NULL", "The English title."),
            ("games_played", "BIGINT", "Matches played on the site."),
            ("ranked", "BOOLEAN NOT NULL", "False where the site has switched ranking off, so ratings may be frozen."),
        ],
    ),
    "ingests": Relation(
        "One row per load of one origin.",
        [
            ("ingest_id", "BIGINT NOT NULL", "The load's number."),
            _POOL,
            ("origin", "VARCHAR NOT NULL", "The file or address that was read."),
            ("ingested_at", "TIMESTAMP NOT NULL", "In UTC."),
            ("read", "BIGINT NOT NULL", "Records found: added + duplicates + skipped."),
            ("added", "BIGINT NOT NULL", "Records that were new."),
            ("duplicates", "BIGINT NOT NULL", "Records that the pool already held."),
            ("skipped", "BIGINT NOT NULL", "Records that hold no usable result."),
            ("details", "JSON", "The skipped records by reason, with their first places; and how many it removed."),
            ("sha256", "VARCHAR", "The digest of the file, before any unpacking. Null if no single file was read."),
            ("encoding", "VARCHAR", "How the file's text was decoded, such as utf-8 or cp1252. Null if it has none."),
            ("size", "BIGINT", "The size of the file, in bytes."),
        ],
    ),
    "standings": Relation(
        "One row per player in a pool of matches, the most points first.",
        [
            _POOL,
            _PLAYER,
            ("matches", "BIGINT", "Matches played: wins + draws + losses."),
            ("wins", "BIGINT", "Matches finished first and ahead of someone. Playing alone, those with a gain."),
            ("draws", "BIGINT", "Matches in which all were tied. Playing alone, those with neither gain nor loss."),
            ("losses", "BIGINT", "Matches finished behind someone. Playing alone, those with a loss."),
            ("amount", "DOUBLE", "The sum of the player's amounts. Null if there are none, or in several currencies."),
            ("currency", "VARCHAR", "The currency of amount. Null when unknown."),
            ("stakes_won", "DOUBLE", "The sum of the amounts in big blinds or buy-ins. Null if a stake is unknown."),
            ("rating", "DOUBLE", "From the pool's latest replay; without one, the last that came with the matches."),
            ("system", "VARCHAR", "The replay that rating is from, such as elo. Null if the pool has none."),
            _NAME,
            ("last_played", "TIMESTAMP", "The time of the player's latest dated match."),
        ],
        views.STANDINGS,
    ),
    "head_to_head": Relation(
        "One row per player and opponent in a pool, so two rows for each pair. Partners are not opponents.",
        [
            _POOL,
            _PLAYER,
            ("opponent", "VARCHAR", "The opponent's id, as text."),
            ("matches", "BIGINT", "Matches in which the two met: wins + draws + losses."),
            ("wins", "BIGINT", "Matches in which the player finished ahead of the opponent."),
            ("draws", "BIGINT", "Matches in which the two were tied."),
            ("losses", "BIGINT", "Matches in which the player finished behind the opponent."),
        ],
        views.HEAD_TO_HEAD,
    ),
    "ranking": Relation(
        "One row per pool, published spread and forecast with an up-to-date default verdict, the most skill first.",
        [
            _GAME,
            ("pool", "VARCHAR", "The pool; for a published spread, its source; for a forecast, the word rules."),
            ("evidence", "VARCHAR", "matches, amounts, list, published or rules."),
            ("spread", "DOUBLE", "The spread of skills by method: in Elo points, but for amounts in their unit."),
            ("chess_share", "DOUBLE", "From 0, pure chance, to 1, as much skill as chess. Null if not to be trusted."),
            ("low", "DOUBLE", "The lower end of the chess share's 95% interval."),
            ("high", "DOUBLE", "The upper end of the chess share's 95% interval."),
            ("verdict", "VARCHAR", "skill, chance or undecided."),
            ("break_even", "BIGINT", "The shortest series whose chess share is at least 0.5. Null when unknown."),
            ("forecast", "DOUBLE", "The game's spread as forecast from its rules, in Elo points."),
            ("forecast_share", "DOUBLE", "The chess share of that forecast, where it has been judged."),
            ("times_chess", "DOUBLE", "The spread divided by that of chess, measured alike. It orders equal shares."),
            ("method", "VARCHAR", "The measure that gave the spread."),
            ("n", "BIGINT", "The size of the sample behind the spread: players, or for a forecast, matches."),
            ("source", "VARCHAR", "file, a platform, a published source; for a forecast, selfplay or shipped."),
            ("cautions", "VARCHAR[]", "What to bear in mind about the verdict, as sentences."),
            ("reason", "VARCHAR", "Why the row has no chess share."),
            ("position", "BIGINT", "The row's place in the ranking, from 1. Rows without a share come last."),
        ],
        views.RANKING,
    ),
}


def _respell_settings(con: DuckDBPyConnection) -> None:
    """Give each stored setting its standard spelling. Of rows that then share a key, the latest stays."""
    from ratings.store.recipes import respelled  # that module needs this one

    # On a rating list even the default K is a choice, so a setting that names one there is left as it is.
    rows = con.execute(
        """SELECT measures.rowid, pool, method, setting FROM measures JOIN pools USING (pool)
        WHERE kind = 'matches' OR NOT regexp_matches(setting, '(^|,)k=') ORDER BY measured_at DESC"""
    ).fetchall()
    keys = set()
    for row_id, pool, method, setting in rows:
        standard = respelled(setting)
        if (pool, method, standard) in keys:
            con.execute("DELETE FROM measures WHERE rowid = ?", [row_id])
        elif standard != setting:
            con.execute("UPDATE measures SET setting = ? WHERE rowid = ?", [standard, row_id])
        keys.add((pool, method, standard))


def _drop_selfplay_without_amounts(con: DuckDBPyConnection) -> None:
    """Drop the self-play pools of games for amounts that hold none. They are played again when they are needed."""
    # OpenSpiel's games are not known by name. One for amounts has other scores than those of a win, a draw and a loss.
    rows = con.execute(
        """SELECT pool FROM pools JOIN matches USING (pool) JOIN participants USING (arrival)
        WHERE source = 'selfplay' GROUP BY pool, game
        HAVING count(amount) = 0 AND (
            regexp_matches(game, '^(kuhn-poker|leduc-poker|yahtzee:.*players=1)')
            OR starts_with(game, 'openspiel/') AND (count(DISTINCT score) > 3 OR max(score) > 1))"""
    ).fetchall()
    for (pool,) in rows:
        con.execute("DELETE FROM participants WHERE arrival IN (SELECT arrival FROM matches WHERE pool = ?)", [pool])
        for table in ("matches", "ratings", "aliases", "measures", "ingests", "pools"):
            con.execute(f"DELETE FROM {table} WHERE pool = ?", [pool])


def _forget_replace(con: DuckDBPyConnection) -> None:
    """Take --replace out of the remembered addresses, or a refresh would delete whatever a cut-off download lacks."""
    query = "SELECT source_id, request FROM sources WHERE (request->'options'->'replace') NOTNULL"
    for source_id, text in con.execute(query).fetchall():
        request = json.loads(text)
        del request["options"]["replace"]
        text = json.dumps(request, sort_keys=True)
        con.execute("DELETE FROM sources WHERE request::VARCHAR = ?", [text])
        con.execute("UPDATE sources SET request = ? WHERE source_id = ?", [text, source_id])


# A list from before version 3 does not name its load. If one file gave all such rows of a pool, they are its own.
_NAME_THE_LOADS_OF_LISTS = """
    UPDATE {table} SET ingest_id = first_load FROM (
        SELECT pool, min(ingest_id) AS first_load FROM ingests WHERE added > 0 AND (details->'part') IS NULL
        GROUP BY pool HAVING count(DISTINCT origin) = 1
    ) AS loads WHERE {table}.pool = loads.pool AND ingest_id IS NULL AND {listed}"""

# A pull that had Lichess apply --rated or --variant may have missed games, so it starts again.
_RESTART_FILTERED_PULLS = """
    UPDATE sources SET state = '{}'
    WHERE (request->>'platform') IN ('lichess', 'playstrategy', 'lidraughts') AND (request->>'what') = 'user'
    AND json_keys(request, 'options') && ['rated', 'variant'] AND (state->>'unfiltered') IS NULL"""

# Among the players whom a crawl or a club has given up are some who only gave 404, so all are asked for once more.
_ASK_AGAIN_FOR_PLAYERS = """
    UPDATE sources SET state = json_merge_patch(state, '{"gone": []}')
    WHERE (request->>'what') IN ('crawl', 'club') AND json_array_length(state, 'gone') > 0"""

Change = str | Callable[[DuckDBPyConnection], None]

# For each version, the changes that lead to it from the one before, in order: SQL, or a function of the connection.
# They change only tables and rows: views and comments are made anew from RELATIONS. A released step is never edited.
MIGRATIONS: dict[int, list[Change]] = {
    2: [
        "CREATE TABLE counters (last_ingest_id BIGINT NOT NULL)",
        "INSERT INTO counters SELECT coalesce(max(ingest_id), 0) FROM ingests",
    ],
    3: [
        "ALTER TABLE ingests ADD COLUMN sha256 VARCHAR",
        "ALTER TABLE ingests ADD COLUMN encoding VARCHAR",
        "ALTER TABLE ingests ADD COLUMN size BIGINT",
        "ALTER TABLE ratings ADD COLUMN ingest_id BIGINT",
        "ALTER TABLE histograms ADD COLUMN ingest_id BIGINT",
        "ALTER TABLE matches ADD COLUMN round VARCHAR",
        "ALTER TABLE participants ADD COLUMN name VARCHAR",
        "ALTER TABLE ratings ADD COLUMN name VARCHAR",
        "ALTER TABLE aliases ADD COLUMN merged BOOLEAN",
    ],
    4: [
        "ALTER TABLE participants ADD COLUMN amount DOUBLE",
        "ALTER TABLE matches ADD COLUMN stake DOUBLE",
        "ALTER TABLE matches ADD COLUMN rake DOUBLE",
        "ALTER TABLE matches ADD COLUMN currency VARCHAR",
        "ALTER TABLE ratings ADD COLUMN k DOUBLE",
        "ALTER TABLE ratings ADD COLUMN inactive BOOLEAN",
    ],
    5: ["CREATE TABLE journals (source_id BIGINT NOT NULL, step BIGINT NOT NULL, entry JSON NOT NULL)"],
    6: [
        _respell_settings,
        _drop_selfplay_without_amounts,
        unify_game_names,
        _forget_replace,
        _RESTART_FILTERED_PULLS,
        _NAME_THE_LOADS_OF_LISTS.format(table="ratings", listed="system = 'listed'"),
        _NAME_THE_LOADS_OF_LISTS.format(table="histograms", listed="true"),
        _ASK_AGAIN_FOR_PLAYERS,
        "ALTER TABLE matches ADD COLUMN rating_scale VARCHAR",
        "ALTER TABLE participants ADD COLUMN provisional BOOLEAN",
    ],
}


def current_version() -> int:
    """Return the version of the schema that this release writes."""
    return max(MIGRATIONS)


def create(con: DuckDBPyConnection) -> None:
    """Create every relation in an empty database."""
    for name, relation in RELATIONS.items():
        if not relation.query:
            typed = ", ".join(f'"{column}" {sql_type}' for column, sql_type, _ in relation.columns)
            con.execute(f"CREATE TABLE {name} ({typed})")
    _describe(con)
    con.execute("INSERT INTO counters VALUES (0); INSERT INTO schema_version VALUES (?)", [current_version()])


def migrate(con: DuckDBPyConnection, version: int) -> None:
    """Bring a database from `version` to the current one, inside the caller's transaction."""
    for next_version in range(version + 1, current_version() + 1):
        for change in MIGRATIONS[next_version]:
            if isinstance(change, str):
                con.execute(change)
            else:
                change(con)
    _describe(con)
    con.execute("UPDATE schema_version SET version = ?", [current_version()])


def _describe(con: DuckDBPyConnection) -> None:
    """Create the views, and put a comment on every relation and column."""
    from ratings.store.recipes import VERDICT_VERSION  # that module needs this one

    for name, relation in RELATIONS.items():
        if relation.query:
            query = relation.query.format(verdict_version=VERDICT_VERSION)
            names = ", ".join(f'"{column}"' for column, _, _ in relation.columns)
            con.execute(f"CREATE OR REPLACE VIEW {name} AS SELECT {names} FROM ({query})")
        con.execute(f"COMMENT ON {'VIEW' if relation.query else 'TABLE'} {name} IS $${relation.comment}$$")
        for column, _, comment in relation.columns:
            con.execute(f'COMMENT ON COLUMN {name}."{column}" IS $${comment}$$')
