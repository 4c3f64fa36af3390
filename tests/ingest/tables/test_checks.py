"""What the cells say against a reading, the advice that follows, and the ways out: --query and --sheet."""

import io
import json
import re
import shlex
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import ratings
from tests.ingest.loading import advice, put, query, times, told

STRESS = Path(__file__).parents[1] / "cases/stress"


@pytest.mark.parametrize(
    ("content", "cause", "choice", "expected"),
    [
        ((STRESS / "rank-and-result.csv").read_text(), "disagree", 0, ["Ann > Bob", "Ann > Cara"]),
        ((STRESS / "position-and-score.csv").read_text(), "disagree", 0, ["Bob > Cara > Ann", "Cara > Bob > Ann"]),
        ((STRESS / "position-and-score.csv").read_text(), "disagree", 1, ["Ann > Bob > Cara"] * 2),
        (
            (STRESS / "points-3-1-0.csv").read_text(),
            "points",
            0,
            ["Ann > Bob", "Dan > Cara", "Ann = Cara", "Bob > Dan"],
        ),
        ("player1,player2,winner\na,b,0\na,b,1\n", "winner's number", 0, ["a > b", "b > a"]),
        ("home,away,result\na,b,-7\na,b,3\na,b,0\na,b,10\n", "margin", 0, ["b > a", "a > b", "a = b", "a > b"]),
        ("home,away,score1,score2,result\na,b,1,2,W\n", "disagree", 0, ["a > b"]),
        ("home,away,score1,score2,result\na,b,1,2,W\n", "disagree", 1, ["b > a"]),
        ("winner,loser,winner_score,loser_score\na,b,1,2\na,b,2,1\n", "disagree", 1, ["b > a", "a > b"]),
        ("player1,player2,result,winner\na,b,1-0,b\na,b,0-1,a\n", "disagree", 0, ["b > a", "a > b"]),
        ("winner,loser,with,vs\na,b,c,d\nc,d,b,a\n", "more players", 0, ["a+c > b+d", "b+c > a+d"]),
        ("winner,loser,with,vs\na,b,c,d\nc,d,b,a\n", "more players", 1, ["a > b", "c > d"]),
        ("winner,loser,n\na,b,2\n", "how often", 0, ["a > b", "a > b"]),
        ("winner,loser,n\na,b,2\n", "how often", 1, ["a > b"]),
        ("Game,Al,Bo,Cy\n1,2,1,3\n2,1,2,\n", "places or points", 0, ["Bo > Al > Cy", "Al > Bo"]),
        ("2024-01-13,a,b,1,3\n2024-01-14,b,c,2,0\n", "no header", 0, ["b > a", "b > c"]),
        ("Us,Them,Ours,Theirs\na,b,1,3\nb,c,2,0\n", "cannot tell", 0, ["b > a", "b > c"]),
        (
            "player1,player2,player3,player4,score1,score2\na,b,c,d,1,2\nc,a,d,b,3,0\n",
            "",
            0,
            ["c+d > a+b", "a+c > b+d"],
        ),
        (
            "home_1,away_1,home_score_1,away_score_1,home_2,away_2,home_score_2,away_score_2\na,b,1,2,c,d,3,0\n",
            "2 matches",
            0,
            ["b > a", "c > d"],
        ),
        ("winner,Al,Bo,Cy\nElves,Orcs,Elves,\nOrcs,Orcs,,Men\n", "column per player", 0, ["Bo > Al", "Al > Cy"]),
        ("winner,Al,Bo,Cy\nBo,Orcs,Elves,\nAl,Orcs,,Men\n", "column per player", 0, ["Bo > Al", "Al > Cy"]),
        ("Game,Al,Bo,Cy99\n1,5,7,9\n", "one more", 0, ["Cy99 > Bo > Al"]),
        ("Winner,Partner,Loser,Partner\na,b,c,d\n", "more players", 0, ["a+b > c+d"]),
        ("player1,player2,score1,score2,champ\na,b,1,2,a\nc,a,5,2,c\n", "disagree", 0, ["a > b", "c > a"]),
        ("p1,p2,p3,p4,winning_team\na,b,c,d,1\nc,a,d,b,2\n", "two sides", 0, ["a+b > c+d", "b+d > a+c"]),
        ("Date,Winner,Al,Bo,Cy\n2024-01-13,Bo,x,x,\n2024-01-14,Cy,x,,x\n", "per player", 0, ["Bo > Al", "Cy > Al"]),
        ("2024-01-13,a,b,0.\n2024-01-14,b,c,1.\n", "no header", 0, ["b > a", "b > c"]),
        (
            "WO,WD,LO,LD,Score\na,b,c,d,9\nc,a,d,b,2\nd,c,b,a,4\nb,d,a,c,0\n",
            "first side",
            0,
            ["a+b > c+d", "a+c > b+d", "c+d > a+b", "b+d > a+c"],
        ),
        ("Home,Score,,Away\na,1,2,b\nb,3,0,c\n", "two scores", 0, ["b > a", "b > c"]),
        ("player1,player2,wins1,wins2,draws\na,b,2,1,1\n", "counts wins", 0, ["a > b", "a > b", "b > a", "a = b"]),
        ("player1,player2,wins1,wins2,draws\na,b,2,1,1\n", "counts wins", 1, ["a > b"]),
        ("Name,Game 1,Game 2\na,5,\nb,7,2\nc,,3\n", "column for each game", 0, ["b > a", "c > b"]),
        (",a,b,c\na,,1,0.5\nb,0,,1\nc,0.5,0,\n", "cross-table", 0, ["a > b", "a = c", "b > c"]),
        (
            "date,name,place\n2024-01-13,a,1\n2024-01-13,b,2\n2024-01-13,b,1\n2024-01-13,a,2\n",
            "twice",
            0,
            ["a > b", "b > a"],
        ),
    ],
)
def test_the_advice_in_a_refusal_leads_to_a_right_load(content, cause, choice, expected, cli, db):
    Path("file").write_text(content)
    refused = cli("ingest", "file", "file", "--pool=p")
    assert refused.code == 1 and cause in refused.err.rpartition("error:")[2] and not db.exists()
    run = cli("ingest", "file", "file", "--pool=p", *advice(refused.err, choice))
    assert run.code == 0, refused.err + run.err
    assert told() == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Team,P,W,D,L,Pts\na,3,2,1,0,7\nb,3,0,1,2,1\n", "standings"),
        ("Pos,Club,Won,Lost\n1,a,3,0\n2,b,0,3\n", "standings"),
        ("player1,player2,result\na,b,bien\na,b,mal\na,b,draw\n", "unknown result in 2 of 3"),
        ("match,player,result\n1,a,bien\n1,b,mal\n", "unknown result in 1 of 1"),
        ("Round,Al,Bo,Cy\n" + "".join(f"{n},{3 * n},{4 * n},{2 * n + 5}\n" for n in range(1, 6)), "running totals"),
        ("Date,Al,Bo\n2024-01-01,1500,1500\n2024-01-02,1516,1484\n2024-01-03,1499,1501\n", "ratings over time"),
        ("Name,Rating,1,2\na,1500,x,1\nb,1400,0,x\n", "suggests matches"),
        ("Heim,Gast\na,b\nb,c\n", "no column is known to hold a result"),
        ("winner,loser,count\na,b,99999999\n", "more than 10,000,000"),
        ((STRESS / "far-row.xlsx").read_bytes(), "beyond 1,048,576"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ("when,who,what\nnow,me,this\n", "from the columns 'when', 'who', 'what'. Name the columns"),
    ],
)
def test_a_refusal_names_its_cause(content, cause, db):
    with pytest.raises(ratings.DataError, match=cause):
        put(content)
    assert not db.exists()


@pytest.mark.parametrize(("cell", "loads"), [("", True), (' office:value-type="float" office:value="1"', False)])
def test_an_ods_file_may_repeat_empty_cells_without_end_but_not_filled_ones(cell, loads):
    row = '<table:table-row table:number-rows-repeated="900000"><table:table-cell table:number-columns-repeated="99"'
    end = "</table:table>"
    with (
        zipfile.ZipFile(STRESS.parent / "workbook/results.ods") as book,
        zipfile.ZipFile(file := io.BytesIO(), "w") as copy,
    ):
        for name in book.namelist():
            copy.writestr(name, book.read(name).decode().replace(end, f"{row}{cell}/></table:table-row>{end}"))
    if loads:
        assert put(file.getvalue()) == (3, 3, 0, 0)
    else:
        with pytest.raises(ratings.DataError, match="more than 10,000,000 cells"):
            put(file.getvalue())


def test_a_rating_of_zero_among_high_ones_is_none():
    assert put((STRESS / "unrated-zero.csv").read_text()) == (5, 4, 0, 1)
    assert query("SELECT round(stddev_samp(rating)) FROM ratings") == [(112,)]


def test_undated_rows_are_counted(caplog):
    put((STRESS / "date-once-a-day.csv").read_text())
    assert "2 of the matches have no date" in caplog.text


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Year,Month,Day", "2024,3,14", "2024-03-14 00:00:00"),
        ("Day,Gespielt am,Kick-off", "Thu,14.03.2024,7:30 pm", "2024-03-14 19:30:00"),
        ("Born,finished_at", "1990-01-01,1710444600", "2024-03-14 19:30:00"),
        ("Date,Duration", "2024-03-14,12:30", "2024-03-14 00:00:00"),
    ],
)
def test_a_date_under_any_header(header, cells, expected):
    put(f"{header},winner,loser\n{cells},a,b\n")
    assert times() == [expected]


def test_every_load_shows_how_it_was_read(cli, tmp_path):
    (tmp_path / "club").mkdir()
    for name in ("a.csv", "b.csv"):
        (tmp_path / "club" / name).write_text("Played,Venue,Home,Away,Result\n2024-03-01,Hall,Bob,Ann,1-3\n")
    assert cli("ingest", "file", "club", "--pool=p").err.splitlines() == [
        "a.csv is read as two sides and a result.",
        "  columns: player1 = Home, player2 = Away, result = Result, date = Played",
        "  unused: Venue",
        "  first: 2024-03-01: Ann beat Bob, 3 to 1",
    ]


def test_a_query_sees_numbers_as_numbers_and_names_as_text():
    sql = "SELECT if(x > y, u, v) AS winner, if(x > y, v, u) AS loser, d + 1 AS date FROM file"
    content = "Our games\nu;v;x;y;d\n007;7;10;9;2024-01-13\nb;c;1;2;2024-01-13\n"
    assert told(content, query=sql) == ["007 > 7", "c > b"]
    assert times() == ["2024-01-14 00:00:00"] * 2
    assert put(content, query=sql) == (2, 0, 2, 0)


@pytest.mark.parametrize("form", ["json", "parquet", "frame"])
def test_a_query_sees_lists_whole(form):
    games = [{"no": 1, "seats": [{"who": "a", "vp": 5, "coins": 1}, {"who": "b", "vp": 5, "coins": 2}]}]
    sql = "SELECT no AS match, s.who AS player, 100 * s.vp + s.coins AS score FROM file, unnest(seats) AS t(s)"
    if form == "frame":
        ratings.ingest_file(pd.DataFrame(games), pool="p", query=sql)
    else:
        put(json.dumps(games) if form == "json" else pd.DataFrame(games).to_parquet(), query=sql)
    assert told() == ["b > a"]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT nosuch FROM file", "the query failed.*nosuch.*columns 'winner', 'loser'"),
        ("DROP TABLE file", "takes a SELECT"),
        ("FROM read_csv('file')", "disabled"),
    ],
)
def test_a_bad_query(sql, cause):
    with pytest.raises(ratings.DataError, match=cause):
        put("winner,loser\na,b\n", query=sql)


def test_sheets(caplog):
    with pd.ExcelWriter("club.xlsx") as book:
        pd.DataFrame({"name": ["a"], "elo": [1500]}).to_excel(book, sheet_name="Ladder", index=False)
        pd.DataFrame({"winner": ["a"], "loser": ["b"]}).to_excel(book, sheet_name="Spring", index=False)
        pd.DataFrame({"winner": ["c"], "loser": ["a"]}).to_excel(book, sheet_name="Autumn", index=False)
    content = Path("club.xlsx").read_bytes()
    assert told(content, sheet="autumn") == ["c > a"]
    assert put(content, pool="all") == (2, 2, 0, 0) and "'Ladder'" in caplog.text
    assert put(content, pool="list", sheet=1) == (1, 1, 0, 0)
    with pytest.raises(ratings.DataError, match=r"no sheet 'Winter'\. It has 'Ladder', 'Spring', 'Autumn'"):
        put(content, sheet="Winter")
    with pytest.raises(ratings.DataError, match="no sheets"):
        put("winner,loser\na,b\n", sheet="Spring")


@pytest.mark.parametrize(
    "table",
    [
        "game,player,points\n1,Ann,30\n1,Bob,55\n2,Ann,5\n2,Bob,80",
        "date,Ann,Bob\n2024-01-21,30,55\n2024-01-22,5,80",
        "player1,score1,player2,score2,player3,score3\nAnn,30,Bob,55,Cy,70\nBob,80,Cy,9,Ann,5",
        "home,away,home_score,away_score\nAnn,Bob,30,55\nBob,Ann,80,5",
    ],
)
def test_where_scores_decide_the_load_says_how_to_let_the_lowest_win(cli, rows, tmp_path, table):
    (tmp_path / "golf.csv").write_text(table)
    (advice,) = re.findall("if the lowest does, give (.*)", cli("ingest", "file", "golf.csv", "--pool=high").err)
    rows("ingest", "file", "golf.csv", "--pool=low", *shlex.split(advice))
    assert rows("sql", "SELECT player FROM results WHERE pool = 'low' AND place = 1") == [{"player": "Ann"}] * 2
