"""A database of each schema version opens whole, and can be used."""

import io
import json
import lzma
import re
import shutil
import sys
from pathlib import Path

import duckdb
import pytest

import ratings
from ratings.store import schema
from ratings.store.database import reading, writing
from tests.fixtures.make import FOLDER, contents, layout
from tests.ingest.loading import query

VERSIONS = range(1, schema.current_version() + 1)
ADVICE = "a change of schema needs a step in MIGRATIONS and a fixture: see docs/development/architecture.md"


def recorded(version):
    return json.loads((FOLDER / f"schema-{version}.json").read_text())


def unpacked(version):
    return lzma.decompress((FOLDER / f"schema-{version}.duckdb.xz").read_bytes())


def described(con):
    return con.sql(
        """SELECT table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal
        UNION ALL SELECT table_name, NULL, comment FROM duckdb_tables()
        UNION ALL SELECT view_name, sql, comment FROM duckdb_views() WHERE NOT internal ORDER BY ALL"""
    ).fetchall()


@pytest.fixture(params=VERSIONS)
def record(request, db):
    """What a fixture held when it was made. A copy of it is the test's database."""
    db.write_bytes(unpacked(request.param))
    return recorded(request.param)


def test_the_schema_is_that_of_the_newest_fixture(db):
    assert {path.stem for path in FOLDER.glob("*.json")} == {f"schema-{version}" for version in VERSIONS}, ADVICE
    with writing(db) as con:
        assert layout(con) == recorded(VERSIONS[-1])["layout"], ADVICE


def test_it_opens_whole_and_is_laid_out_as_a_new_database(record, db):
    ratings.ingest(db="new.duckdb")
    with reading(db) as con, reading("new.duckdb") as new:
        assert contents(con, record["layout"]) == record["contents"]
        assert con.sql("FROM schema_version").fetchall() == [(schema.current_version(),)]
        assert layout(con) == layout(new) and described(con) == described(new), ADVICE
        assert con.sql("SELECT DISTINCT kind FROM pools ORDER BY 1").fetchall() == [
            (kind,) for kind in ("histogram", "matches", "ratings")
        ]
    assert [name for name, held in record["contents"].items() if held.startswith("0 ")] == []


def test_it_can_be_used(record, rows, monkeypatch):
    for question, answer in record["answers"].items():
        for row, then in zip(rows(*question.split()), answer, strict=True):
            assert {name: row[name] for name in then} == pytest.approx(then)
    for pool, text in record["loaded"].items():
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        (again,) = rows("ingest", "file", "-", "--pool", pool)
        assert again["added"] == 0 < again["duplicates"]
    assert rows("sql", "SELECT count(*) = count(DISTINCT ingest_id) AS unique_ids FROM ingests")[0]["unique_ids"]
    stored = rows("sql", "SELECT pool, value FROM measures WHERE source = 'file' AND method IN ('latent', 'rating-sd')")
    measured = [*rows("spread", "club", "--method", "latent"), *rows("spread", "list", "--method", "rating-sd")]
    fresh = {row["pool"]: row["value"] for row in measured}
    assert fresh == pytest.approx({row["pool"]: row["value"] for row in stored})
    compared = {row["game"]: row["latent@file"] for row in rows("compare", "latent@file")}
    assert compared["backgammon"] == fresh["club"]


@pytest.mark.slow
def test_a_report_is_written_from_the_oldest(db, rows):
    db.write_bytes(unpacked(1))
    assert "club" in Path(rows("report", "--out", "report")[0]["path"]).read_text()


@pytest.mark.parametrize("version", VERSIONS)
def test_it_names_no_path_and_no_host(version, db):
    db.write_bytes(unpacked(version))
    with duckdb.connect(db, read_only=True) as con:  # the bytes alone would not do, as text is compressed
        texts = [str(con.sql(f"FROM {name}").fetchall()) for name in layout(con)]
    text = db.read_bytes().decode("latin-1") + "".join(texts) + json.dumps(recorded(version))
    assert not re.findall(r"/(?:tmp|home|root|work|Users|var|usr)/", text)
    assert set(re.findall(r"https?://([a-z0-9.-]+)", "".join(texts))) <= {"127.0.0.1", "github.com"}


def test_a_migration_that_is_only_in_the_log_is_replayed(db):
    """The files as a kill leaves them just after the migration's commit."""
    db.write_bytes(unpacked(1))
    with writing(db):
        for ending in ("", ".wal"):
            shutil.copy(f"{db}{ending}", f"killed.duckdb{ending}")
    with reading(db) as con:
        expected = described(con)
    for opened in (reading, writing):
        with opened("killed.duckdb") as con:
            assert (described(con), contents(con, recorded(1)["layout"])) == (expected, recorded(1)["contents"])


def test_a_failed_migration_changes_nothing(db, monkeypatch):
    db.write_bytes(unpacked(1))
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS | {VERSIONS.stop: ["DELETE FROM matches", "FROM nil"]})
        with pytest.raises(duckdb.CatalogException):
            ratings.pools()
    with duckdb.connect(db, read_only=True) as con:
        assert (layout(con), contents(con, layout(con))) == (recorded(1)["layout"], recorded(1)["contents"])


def test_a_dropped_pools_revision_is_not_given_out_again(rows):
    revisions = []
    for loser in ("Bob", "Cy"):
        Path("last.csv").write_text(f"winner,loser\nAnn,{loser}\n")
        rows("ingest", "file", "last.csv", "--pool", "last")
        revisions += rows("sql", "SELECT revision FROM pools WHERE pool = 'last'")
        ratings.drop_pool("last")
    assert revisions[0] != revisions[1]


def upgraded(db, *statements):
    """Make the test's database the fixture of version 5, changed by these statements."""
    db.write_bytes(unpacked(5))
    with duckdb.connect(db) as con:
        for statement in statements:
            con.execute(statement)


def test_settings_are_respelled_once_and_the_latest_of_one_meaning_stays(db):
    measures = [
        ("club", "system=elo:k=32.0", 1),
        ("club", "k=32,since=2020-01", 2),
        ("club", "k=32.0", 3),
        ("list", "k=20,reference=club", 4),
        ("list", "reference=club", 5),
    ]
    rows = ", ".join(
        f"('go', '{pool}', 'any', '{setting}', 'file', {day}, NULL, NULL, 1, '{{}}', '2024-01-0{day}')"
        for pool, setting, day in measures
    )
    upgraded(db, f"INSERT INTO measures VALUES {rows}")
    assert query("SELECT setting, value FROM measures WHERE method = 'any' ORDER BY value") == [
        ("k=32,since=2020", 2),
        ("k=32", 3),
        ("k=20,reference=club", 4),
        ("reference=club", 5),
    ]


@pytest.mark.parametrize(("amount", "pools_left"), [("NULL", 0), ("score", 1)])
def test_a_selfplay_pool_of_a_game_for_amounts_is_dropped_if_it_has_none(db, amount, pools_left):
    upgraded(
        db,
        "UPDATE pools SET game = 'kuhn-poker' WHERE source = 'selfplay'",
        f"UPDATE participants SET amount = {amount}",
    )
    assert query("SELECT count(*) FROM pools WHERE source = 'selfplay'") == [(pools_left,)]
    assert query("FROM participants ANTI JOIN matches USING (arrival)") == []


@pytest.mark.parametrize(
    ("options", "state", "restarted"),
    [
        ({"rated": True}, {"since": 1}, True),
        ({"variant": "atomic"}, {"since": 1}, True),
        ({"rated": True}, {"since": 1, "unfiltered": True}, False),
        ({}, {"since": 1}, False),
    ],
)
def test_a_pull_that_lichess_filtered_starts_again(db, options, state, restarted):
    request = f"json_merge_patch(request, '{json.dumps({'options': options})}')"
    upgraded(db, f"UPDATE sources SET request = {request}, state = '{json.dumps(state)}'")
    assert query("SELECT source FROM sources WHERE state = '{}'") == ([("lichess user ann",)] if restarted else [])


def test_a_list_from_before_version_3_belongs_to_its_load(db):
    db.write_bytes(unpacked(2))
    assert query("SELECT count(*) FROM ratings JOIN ingests USING (ingest_id, pool) WHERE pool = 'list'") == [(30,)]


def test_a_remembered_address_loses_its_replace(db):
    upgraded(db, """UPDATE sources SET request = json_merge_patch(request, '{"options": {"replace": true}}')""")
    assert list(ratings.sources()["options"]) == [row["options"] for row in recorded(5)["answers"]["ingest sources"]]
