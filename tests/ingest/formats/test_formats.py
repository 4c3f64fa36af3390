"""Every format and packing."""

import bz2
import gzip
import io
import sys
import tarfile
import types
import zipfile

import pandas as pd
import pytest
import zstandard

import ratings
from tests.ingest.loading import put, query, stored, times

CSV = b"winner,loser\nNA,007\nb,NA\n"
FRAME = pd.DataFrame({"winner": ["NA", "b"], "loser": ["007", "NA"]})
GAME = '[Event "E"]\n[Date "2024.01.13"]\n[White "a"]\n[Black "b"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n\n'
OTHER = GAME.replace('"a"', '"c"').replace("1-0", "0-1")
SGF = "(;GM[1]PB[b]PW[w\\]]DT[2002-01-01,02]HA[2]RE[B+R]C[(;RE[W+R\\])];W[aa](;B[bb])(;B[cc]))"
FIDE = "".join(
    f"{id:15}{name:61}{'Fed Sex Tit  WTit OTit' if id[0] == 'I' else 'NOR M':33}{rest}\n"
    for id, name, rest in [
        ("ID Number", "Name", "SEP14 Gms K  B-day Flag"),
        ("11", "A, B", "2043  9   20 1974      "),
        ("12", "A, B", "0     0   20 0000      "),
        ("13", "Long Titles", " 1860  12  20 1990      "),
    ]
)
XML = "<playerslist><player><fideid>11</fideid><rating>2043</rating><games>9</games></player></playerslist>"


def saved(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def zipped(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../results.csv", CSV)
        archive.writestr("README", "These are our results.")


def tarred(file):
    with tarfile.open(fileobj=file, mode="w") as archive:
        member = tarfile.TarInfo("results.csv")
        member.size = len(CSV)
        archive.addfile(member, io.BytesIO(CSV))


PACKED = {
    "gz": gzip.compress(CSV, mtime=0),
    "bz2": bz2.compress(CSV),
    "zst": b"\x50\x2a\x4d\x18\2\0\0\0ab" + zstandard.compress(CSV[:15]) + zstandard.compress(CSV[15:]),
    "zip": saved(zipped),
    "tar.gz": gzip.compress(saved(tarred), mtime=0),
    "xlsx": saved(FRAME.to_excel, index=False, startrow=2),
    "parquet": saved(FRAME.to_parquet),
}
TEXTS = {
    "json": FRAME.to_json(orient="records"),
    "jsonl": FRAME.to_json(orient="records", lines=True),
    "json below a comment": "// Results\n" + FRAME.to_json(orient="records", indent=1),
    "jsonl with comments": '# Results\n\n{"winner": "NA", "loser": "007"}\n# May\n{"winner": "b", "loser": "NA"}\n',
    "html": "<table><tr><th>Winner<th>Loser<tr><td><a>NA</a><td>007<tr><td>b<sup>1</sup></td><td>NA</td></tr></table>",
    "md": "# Results\n\n| **Winner** | Loser |\n|:-|--|\n| NA | 007 |\n| [b](b.md) | NA |\n",
}


@pytest.mark.parametrize("kind", [*PACKED, *TEXTS])
def test_a_table_in_each_format(kind):
    assert stored((PACKED | TEXTS)[kind]) == ["NA:1 007:2", "b:1 NA:2"]


@pytest.mark.parametrize("space", ["", " "])
def test_json_below_a_title_is_not_taken_for_csv(space):
    with pytest.raises(ratings.DataError, match="line 2 is JSON"):
        put("Club results\n" + TEXTS["jsonl"].replace(":", ":" + space).replace(",", "," + space))


@pytest.mark.parametrize(
    "content", [*(data[:-5] for data in PACKED.values()), saved(tarred)[:1024]], ids=[*PACKED, "tar"]
)
def test_a_cut_off_file_stores_nothing(content, db):
    with pytest.raises(ratings.DataError, match="cut off or damaged"):
        put(content)
    assert not db.exists()


def test_limits():
    nested = CSV
    for _ in range(6):
        nested = gzip.compress(nested)
    for content, message in [
        (nested, "more than 5 levels"),
        (zstandard.compress(b"a" * 30_000_000), "line longer than 16 MiB"),
        (zstandard.compress(b"[{" + b" " * 80_000_000), "more than 250 times"),
        ("[" * 100_000, "nested more than"),
    ]:
        with pytest.raises(ratings.DataError, match=message):
            put(content)


def test_a_folder_and_standard_input(tmp_path, monkeypatch, rows):
    (tmp_path / "f").mkdir()
    for name, text in {
        "week10.pgn": OTHER + GAME,
        "week2.pgn": GAME.replace("e4", "e4 {good} 1..."),
        "a.md": "Hello to you",
    }.items():
        (tmp_path / "f" / name).write_text(text)
    assert rows("ingest", "file", "f", "--pool=p") == [
        {"pool": "p", "read": 3, "added": 2, "duplicates": 1, "skipped": 0}
    ]
    for added in (2, 0):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PACKED["gz"])))
        assert rows("ingest", "file", "-", "--pool=q")[0]["added"] == added


@pytest.mark.parametrize(
    "content",
    [
        (GAME + OTHER).replace("\n\n", "\n"),
        (GAME + OTHER).replace("\n", " \r\n\r\n"),
        (GAME + OTHER).replace("\n", " "),
        GAME.replace("e4", 'e4 {\n[%clk 0:01]\n[Event "no"]\n[White "x"]\n[Black "y"]\n[Result "1-0"]\n}') + OTHER,
        GAME.replace("1. e4 e5 1-0", "") + OTHER,
    ],
)
def test_pgn_gives_every_game_once(content):
    assert stored(content) == ["a:1 b:2", "c:2 b:1"]


def test_small_blocks_change_nothing(monkeypatch):
    monkeypatch.setattr("ingest.io.text.BLOCK", 997)
    monkeypatch.setattr("ingest.formats.pgn_tags.MIB", 0)
    assert put((GAME.replace("e4", 'e4 {a\n\n[Event "no"]\n}') + OTHER) * 50) == (100, 100, 0, 0)
    assert put("winner,loser,note\n" + 'a,b,"x\ny"\nb,c,\n' * 500, pool="q") == (1000, 1000, 0, 0)


def test_games_keep_their_own_moves_when_many_blocks_are_joined(monkeypatch):
    games = "".join(GAME.replace("e5", f"e5 2. a{number}") for number in range(400))
    assert put(games) == (400, 400, 0, 0)
    monkeypatch.setattr("ingest.io.text.BLOCK", 997)
    monkeypatch.setattr("ingest.formats.pgn_tags.MIB", 0)
    assert put(games, pool="in-blocks") == (400, 400, 0, 0)
    assert query("SELECT count(DISTINCT match_id) FROM matches") == [(400,)]


def test_pgn_attributes_and_best_date():
    tags = '"????.??.??"]\n[UTCDate "2024.05.06"]\n[UTCTime "07:08:09"]\n[WhiteElo "1500"]\n[TimeControl "60+0"]\n'
    game = GAME.replace('"2024.01.13"]\n', tags + '[Site "https://lichess.org/abcd1234"]\n')
    assert put(game * 2) == (2, 1, 1, 0)
    assert times() == ["2024-05-06 07:08:09"]
    assert query(
        "SELECT match_id, time_control, rating FROM matches JOIN participants USING (arrival) WHERE seat = 1"
    ) == [("abcd1234", "60+0", 1500)]


@pytest.mark.parametrize(
    ("moves", "result", "expected"),
    [
        ("F5 D6", "38-26", "b:1 a:2"),
        ("32-28", "2-0", "a:1 b:2"),
        ("32-28", "1-1", "a:1 b:1"),
        ("11-15", "0-1", "b:2 a:1"),
    ],
)
def test_othello_and_draughts(moves, result, expected):
    assert stored(GAME.replace("e4 e5", moves).replace("1-0", result)) == [expected]


def test_sgf():
    assert stored(SGF + "(;PB[b]PW[x]RE[0])(;PB[b]PW[x]RE[Void])") == ["w]:2 b:1", "b:1 x:1"]
    assert query("SELECT handicap FROM matches ORDER BY arrival") == [(2,), (0,)]


def test_fide_lists():
    assert put(FIDE) == (3, 2, 0, 1)
    put(XML, "standard_oct14frl_xml.xml")
    put("\n      11  A, B                              m   NOR  2000    3  17.01.72\n", "JAN04FRL.TXT")
    assert query("SELECT strftime(as_of, '%Y-%m'), player, rating, games FROM ratings ORDER BY ALL") == [
        ("2004-01", "11", 2000, 3),
        ("2014-09", "11", 2043, 9),
        ("2014-09", "13", 1860, 12),
        ("2014-10", "11", 2043, 9),
    ]


def test_an_endless_line_on_standard_input_is_refused(monkeypatch):
    class Endless(io.RawIOBase):
        given = 0

        def read(self, size):
            self.given += size
            assert self.given < 20 << 20
            return b"a" * size

    monkeypatch.setattr(sys, "stdin", types.SimpleNamespace(buffer=Endless()))
    with pytest.raises(ratings.DataError, match="line longer than 16 MiB"):
        ratings.ingest_file("-", pool="p")


def test_archives_of_archives_are_refused_by_their_number_of_files():
    content = b""
    for _ in range(4):
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(40):
                archive.writestr(str(number), content)
        content = file.getvalue()
    with pytest.raises(ratings.DataError, match=r"holds more than 1\d,\d+ files"):
        put(content)
