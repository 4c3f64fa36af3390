"""The database file, and SQL on it."""

import io
import subprocess
import sys

import duckdb
import pytest

import ratings
from ratings.store import schema
from ratings.store.database import writing

REQUIRED = {
    "pools": "pool game source kind",
    "matches": "pool match_id played_at handicap time_control",
    "results": "pool match_id player seat team place score",
    "ratings": "pool system as_of player rating games",
    "measures": "game pool method setting source value low high n details",
    "ingests": "pool origin ingested_at read added duplicates skipped",
}


def test_every_relation_and_column_is_there_with_a_comment(rows):
    rows("ingest")
    columns = rows("sql", "SELECT table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal")
    assert all(column["comment"] for column in columns)
    found = {(column["table_name"], column["column_name"]) for column in columns}
    assert found >= {(table, column) for table, names in REQUIRED.items() for column in names.split()}
    relations = "SELECT comment FROM duckdb_tables() UNION ALL SELECT comment FROM duckdb_views() WHERE NOT internal"
    assert all(row["comment"] for row in rows("sql", relations))


def test_the_file_is_in_the_format_of_older_clients(rows, db):
    rows("ingest")
    with duckdb.connect(db, read_only=True) as con:
        (tags,) = con.sql("SELECT tags FROM duckdb_databases() WHERE NOT internal").fetchall()[0]
    assert tags["storage_version"].startswith("v1.2.0")


def test_the_published_tables_load_once(rows):
    assert [(row["pool"], row["added"]) for row in rows("ingest")] == [("agt2021", 64), ("shepherd2026", 63)]
    assert [(row["added"], row["duplicates"]) for row in rows("ingest")] == [(0, 64), (0, 63)]
    mixed = {
        row["game"]: row["details"]["mixed_players"] for row in rows("sql", "FROM measures WHERE method = 'elo-fit'")
    }
    assert mixed["ludo"] is True and mixed["chess"] is False
    (kalah,) = rows("sql", "FROM measures WHERE game = 'kalah' AND method = 'random-vs-search'")
    assert (kalah["value"], kalah["n"]) == (186.5 / 205, 205) and "Maastricht" in kalah["details"]["citation"]
    assert kalah["low"] < kalah["value"] < kalah["high"]


def test_the_shipped_figures_are_those_of_the_study(rows, shared):
    rows("ingest")
    text = (shared / "reading" / "chance-and-skill-in-games.txt").read_text()
    for row in rows("sql", "FROM measures WHERE source = 'agt2021'"):
        record = [row["details"].get(name) for name in ("wins", "draws", "losses")]
        figures = {"rating-sd": [f"{row['value']:.2f}", row["n"]], "cheater": record, "random-vs-search": record[::-1]}
        assert "\t".join(map(str, figures[row["method"]])) in text


def test_an_older_database_is_migrated_even_by_a_query(rows, monkeypatch):
    rows("ingest")
    step = {schema.current_version() + 1: ["ALTER TABLE measures ADD COLUMN extra INT DEFAULT 7"]}
    monkeypatch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS | step)
    assert rows("sql", "SELECT count(*) AS n, min(extra) AS extra FROM measures") == [{"n": 127, "extra": 7}]
    assert rows("sql", "FROM schema_version") == [{"version": schema.current_version()}]


def test_a_failed_write_leaves_nothing(rows, db):
    rows("ingest")
    with pytest.raises(KeyboardInterrupt), writing(db) as con:
        con.execute("DELETE FROM measures")
        raise KeyboardInterrupt
    assert rows("sql", "SELECT count(*) AS n FROM measures") == [{"n": 127}]


def newer(path):
    ratings.ingest(db=path)
    with duckdb.connect(path) as con:
        con.execute("UPDATE schema_version SET version = 999")


def foreign(path):
    with duckdb.connect(path) as con:
        con.execute("CREATE TABLE accounts AS SELECT 1")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer, "newer version"),
        (foreign, "not one of ratings"),
        (lambda path: path.write_text("a,b\n"), "not a DuckDB"),
    ],
)
@pytest.mark.parametrize("command", [["ingest"], ["sql", "SELECT 1"]])
def test_an_unusable_file_gives_one_line_and_is_left_alone(cli, db, make, message, command):
    make(db)
    before = db.read_bytes()
    result = cli(*command)
    assert (result.code, result.err.count("\n")) == (1, 1) and message in result.err
    assert db.read_bytes() == before


def test_a_locked_database_is_waited_for_and_then_named(cli, rows, db, monkeypatch):
    rows("ingest")
    script = "import duckdb, sys; con = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script, db], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        monkeypatch.setenv("RATINGS_LOCK_WAIT", "0.2")
        result = cli("ingest")
        assert result.code == 1 and "locked by another process" in result.err
        holder.stdin.write(b"\n")
        holder.stdin.flush()
        monkeypatch.setenv("RATINGS_LOCK_WAIT", "60")
        assert rows("ingest")[0]["duplicates"] == 64


def test_a_lock_is_known_in_any_language_of_windows(cli, rows, monkeypatch):
    def locked(path, **options):
        raise duckdb.IOException(
            f'IO Error: Cannot open file "{path}": Der Prozess kann nicht auf die Datei zugreifen.\n\n'
            "File is already open in \nC:\\Python\\python.exe (PID 7)"
        )

    rows("ingest")
    monkeypatch.setenv("RATINGS_LOCK_WAIT", "0.1")
    monkeypatch.setattr(duckdb, "connect", locked)
    messages = cli("sql", "SELECT 1").err
    assert "Waiting for another process" in messages and "locked by another process" in messages


@pytest.mark.parametrize("command", [["ingest"], ["sql", "SELECT 1"]])
def test_a_table_is_no_database(cli, tmp_path, command):
    (tmp_path / "results.csv").write_text("a,b\n1,2\n")
    result = cli(*command, "--db", "results.csv")
    assert result.code == 1 and "not a DuckDB" in result.err


def test_a_refused_call_leaves_this_programs_lock_in_place(rows, cli, db):
    rows("ingest")
    with duckdb.connect(db):
        assert "already has" in cli("sql", "SELECT 1").err
        script = "import duckdb, sys; duckdb.connect(sys.argv[1])"
        other = subprocess.run([sys.executable, "-c", script, db], capture_output=True, text=True)
    assert "set lock" in other.stderr


def test_a_query_writes_no_file(cli, rows, tmp_path):
    rows("ingest")
    for query in (
        "COPY pools TO 'x.csv'",
        "SELECT 'é'; /* a */ copy (FROM pools) to 'x.csv'; SELECT 2",
        "SELECT 1; EXPORT DATABASE 'x'; SELECT 2",
        "EXPLAIN ANALYZE COPY pools TO 'x.csv'",
        "WITH é AS (COPY main.pools (pool) TO 'x.csv') FROM é",
        "ATTACH 'x.duckdb' (READ_WRITE); SELECT 1",
        "SET log_query_path = 'x.log'; SELECT 1",
        "FROM enable_logging(storage_path = 'x')",
        """CALL "enable_logging" (storage_path = 'x')""",
        "PRAGMA profiling_output = 'x.json'; SELECT 1",
        "PREPARE saving AS COPY pools TO 'x.csv'; EXECUTE saving",
        "CREATE TEMP TABLE t AS WITH c AS (COPY (FROM pools) TO 'x.csv') FROM c; FROM t",
        "EXPLAIN (ANALYZE, FORMAT json) COPY pools TO 'x.csv'",
        "CREATE TABLE t AS SELECT 1; FROM t",
    ):
        result = cli("sql", query)
        assert result.code == 2 and "only reads" in result.err, query
    assert not list(tmp_path.glob("x*"))


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 'a' AS copy, 'b' AS c FROM (SELECT 1) WHERE 'x' SIMILAR TO 'x'",
        "SELECT max(copy) AS enable_logging FROM (SELECT 1 AS copy) export WHERE (copy::VARCHAR SIMILAR TO '1')",
        "EXPLAIN SELECT 1 AS copy FROM pools WHERE pool SIMILAR TO 'x'",
        "SET search_path = 'main'; CALL pragma_version()",
    ],
)
def test_a_query_is_not_refused_for_its_words(rows, query):
    rows("ingest")
    assert rows("sql", query)


def test_a_query_may_read_files_and_keep_things_in_memory(rows, tmp_path):
    rows("ingest")
    (tmp_path / "a.csv").write_text("copy\n7\n")
    query = "SET VARIABLE path = 'copy a to b'; CREATE TEMP TABLE t AS SELECT copy FROM 'a.csv'; PIVOT t ON copy"
    assert rows("sql", query) == [{"7": 1}]


@pytest.mark.parametrize(
    ("query", "message"), [("DELETE FROM measures", "only reads"), ("FROM measure", "measures"), ("", "no rows")]
)
def test_a_bad_query_changes_nothing(cli, rows, query, message):
    rows("ingest")
    result = cli("sql", query)
    assert result.code == 2 and message in result.err
    assert rows("sql", "SELECT count(*) AS n FROM measures") == [{"n": 127}]


def test_a_name_that_the_terminal_cannot_show_is_escaped(cli, rows, monkeypatch):
    rows("ingest")
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    terminal.isatty = lambda: True
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", terminal)
        assert cli("sql", "SELECT '柯洁' AS player").code == 0
    assert rb"\u67ef\u6d01" in terminal.buffer.getvalue()


@pytest.mark.parametrize("style", ["table", "csv", "markdown"])
def test_redirected_output_is_utf_8_whatever_the_systems_encoding(cli, rows, monkeypatch, style):
    rows("ingest")
    out, err = (io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n", write_through=True) for _ in range(2))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", out)
        patch.setattr(sys, "stderr", err)
        assert cli("sql", "SELECT 'Łukasz 柯洁' AS player", "--format", style).code == 0
        assert cli("sql", "FROM Łukasz").code == 2
    assert "Łukasz 柯洁".encode() in out.buffer.getvalue() and b"\r" not in out.buffer.getvalue()
    assert "Łukasz".encode() in err.buffer.getvalue()


def test_a_query_makes_no_database(cli, db):
    result = cli("sql", "SELECT 1")
    assert result.code == 1 and "ratings ingest" in result.err and not db.exists()


def test_types_survive_a_query(rows):
    rows("ingest")
    query = """SELECT x, sum(x) OVER () AS total, 1.5 AS share, DATE '2020-01-02' AS day, [x] AS list, 'NA' AS text,
        '{"a": 1}'::JSON AS details, INTERVAL 2 DAY AS span FROM (VALUES (9007199254740993), (NULL)) AS t(x)"""
    first, second = rows("sql", query)
    big = 9007199254740993
    assert list(first.values()) == [big, big, 1.5, "2020-01-02", [big], "NA", {"a": 1}, "P0M2DT0S"]
    assert second["x"] is None


@pytest.mark.parametrize("command", [["--help"], ["sql", "SELECT 1"]])
def test_light_commands_import_neither_numba_nor_matplotlib(rows, command):
    rows("ingest")
    script = "from ratings.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", script, *command], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "typer" in imported and not imported & {"numba", "matplotlib"}
