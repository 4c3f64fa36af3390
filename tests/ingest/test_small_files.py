"""Small files that are read together give what they give one by one."""

import shutil
from pathlib import Path

import pytest

import ratings
from ingest import small_files
from tests.ingest.formats.test_formats import GAME
from tests.ingest.formats.test_game_records import TRIAL

HAND = """variant = 'NT'
blinds_or_straddles = [1, 2, 0]
starting_stacks = [9, 9, 9]
actions = []
hand = %s
players = ['a', %s]
finishing_stacks = [8, 10, 9]
"""
# Each has a file's number for its first %s, and for its second something that may spoil the file.
KINDS = {
    "phh": (HAND, "'b', 'c'", "'b'"),
    "csv": ("winner,loser\r\na,é%s\r\na,b\r\na,%s", "c", ""),
    "a row per player": ("match,player,place\n1,a,1\n1,b%s,2\n2,a,2\n2,c,%s\n", "1", ""),
    "pgn": (GAME.replace('"a"', '"a%s"') + GAME.replace("1-0", "%s", 1), "0-1", "*"),
    "sgf": ("(;PB[a%s]PW[b]RE[%s];B[aa])", "B+R", "Void"),
    "trial": (TRIAL.replace("1,2,3", "%s").replace("winner=1", "%s"), "winner=1", ""),
}
STORED = [
    "SELECT * EXCLUDE (ingested_at) FROM ingests ORDER BY ingest_id",
    "FROM matches JOIN participants USING (arrival) ORDER BY arrival, player",
]


def write(template, good, bad):
    Path("f").mkdir()
    for number in range(9):
        Path(f"f/{number}").write_text(template % (number, bad if number == 5 else good), "utf-8", newline="")


def test_a_folder_s_files_are_recorded_under_their_real_paths_and_hidden_ones_are_left():
    for number, name in enumerate(["f/a.csv", "f/.git/b.csv", "f/in/__MACOSX/c.csv", "f/in/~$d.csv", "far.csv"]):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"winner,loser\na,b{number}\n")
    Path("f/in/link.csv").symlink_to("../../far.csv")
    Path("f/in/broken.csv").symlink_to("nowhere")
    Path("way").symlink_to("f")
    ratings.ingest_file("way", pool="p")
    origins = ratings.sql("SELECT origin FROM ingests ORDER BY ingest_id")["origin"]
    assert list(origins) == [str(Path(name).resolve()) for name in ("f/a.csv", "far.csv")]


@pytest.mark.parametrize("given", ["folder", "zip", "names"])
@pytest.mark.parametrize("kind", KINDS)
def test_together_as_alone(kind, given, monkeypatch):
    write(*KINDS[kind])
    source = {"folder": "f", "zip": shutil.make_archive("f", "zip", "f"), "names": sorted(Path("f").iterdir())}[given]
    ratings.ingest_file(source, pool="p", players="A,B", db="alone.duckdb")
    joined, shares = small_files._joined, []
    monkeypatch.setattr(small_files, "FEWEST_JOINED", 2)
    monkeypatch.setattr(small_files, "MOST_JOINED", 4)
    monkeypatch.setattr(small_files, "_joined", lambda *given: shares.append(joined(*given)) or shares[-1])
    ratings.ingest_file(source, pool="p", players="A,B")
    for query in STORED:
        assert ratings.sql(query).equals(ratings.sql(query, db="alone.duckdb"))
    taken = [complete for run in shares if run for complete in run.complete]
    assert taken == ([] if (kind, given) == ("sgf", "zip") else [number != 5 for number in range(8)])


@pytest.mark.parametrize(
    "odd",
    ["'b', 'c'", "'b', '?'", "'B ', 'b'", "'b', 'c']\nlevel = 1\n_more = [1"],
    ids=["none", "nobody", "twice", "chips"],
)
def test_hands_that_travel_as_one_origin_are_screened_and_pooled_as_if_alone(odd, monkeypatch, cli):
    write(HAND, "'b', 'c'", odd)
    Path("f/9").write_text(Path("f/2").read_text())
    alone = cli("ingest", "file", "f", "--pool", "p", "--db", "alone.duckdb")
    dry_run = ratings.ingest_file("f", pool="p", dry_run=True)
    monkeypatch.setattr(small_files, "FEWEST_JOINED", 2)
    assert ratings.ingest_file("f", pool="p", dry_run=True).equals(dry_run)
    assert cli("ingest", "file", "f", "--pool", "p") == alone and alone.code == 0
    for query in STORED:
        assert ratings.sql(query).equals(ratings.sql(query, db="alone.duckdb"))
    assert ratings.ingest_file("f", pool="p")["added"].sum() == 0


def test_an_error_names_its_own_file_and_line(monkeypatch):
    monkeypatch.setattr(small_files, "FEWEST_JOINED", 2)
    write("winner,loser,date\na,b%s,2024-01-13\na,c,%s\n", "2024-01-14", "soon")
    with pytest.raises(ratings.DataError, match="f/5 line 3: 'soon'"):
        ratings.ingest_file("f", pool="p")
