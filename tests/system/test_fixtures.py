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

VERSIONS = range(1, schema.current_version() + 1)
ADVICE = "a change of schema needs a step in MIGRATIONS and a fixture: see docs/reference/database.md"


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
    fresh = {row["pool"]: row["value"] for row in rows("spread", "club", "list")}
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
        patch.setattr(
            schema, "MIGRATIONS", schema.MIGRATIONS | {VERSIONS.stop: ["DELETE FROM matches", "FROM nil"]}
        )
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
