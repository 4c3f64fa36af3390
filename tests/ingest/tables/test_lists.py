"""Rating tables load without flags, whatever their format and their other columns."""

import json

import pandas as pd
import pytest

import ratings
from tests.ingest.loading import advice, put, query

LISTED = {"Ann": 1700, "Bob": 1600, "Cy": 1500}


def table(header, *patterns):
    """A line for each player and pattern. In a pattern, {0} is the name, {1} the rating and {2} the rank."""
    lines = [pattern.format(*entry, rank) for pattern in patterns for rank, entry in enumerate(LISTED.items(), 1)]
    return "\n".join([header, *lines]) + "\n"


def records(**more):
    return [{"rank": rank, "name": name, "elo": elo, **more} for rank, (name, elo) in enumerate(LISTED.items(), 1)]


@pytest.mark.parametrize(
    "content",
    [
        table("Rank,Club,Country,Elo", "{2},{0},NO,{1}"),
        table(",Elo Rating", "{0},{1}"),
        table("Name,Won,Lost,Rating", "{0},1{2},{2},{1}"),
        table("game,rank,name,elo", "Azul,{2},{0},{1}"),
        table("Driver,Team,Elo", "{0},Reds,{1}"),
        table("No,Spieler,Punkte,DWZ", "{2},{0},2{2},{1}"),
        table("Spieler,Punkte,Elo,Zuletzt", "{0},2{2},{1},2024-01-1{2}"),
        table("name,rating,date", "{0},{1},2024-01-1{2}"),
        table("name,nickname,rating,played", "{0},,{1},yes"),
        table("player,peak_elo,elo_change,elo_rank,current_elo_rating", "{0},1900,-{2},{2},{1}"),
        table("name,blitz,standard", "{0},140{2},{1}"),
        table("Country,Elo,Attack,Defence,Date", "{0},{1},7{2},6{2},2024-01-13"),
        table("Name,Rating", "{0},{1}?"),
        table("Name,Rating", "{0},{1} ± 30"),
        table("| # | Engine | Glicko-2 | Games |\n|-|-|-|-|", "| {2} | {0} | {1} | 40 |"),
        table("<table><tr><th>Nation</th><th>Elo points</th></tr>", "<tr><td>{0}</td><td>{1}</td></tr>") + "</table>",
        json.dumps({"updated": "today", "players": records()}),
        json.dumps({"season": 3, "players": records(wins=4)}),
        json.dumps({name: {"elo": elo, "wins": 2} for name, elo in LISTED.items()}),
        json.dumps({"ratings": LISTED}),
        pd.DataFrame(records()).rename(columns={"elo": "trueskill"}).to_parquet(),
    ],
)
def test_a_list_loads_whatever_its_other_columns(content):
    put(content)
    assert dict(query("SELECT player, rating FROM ratings")) == LISTED
    assert query("SELECT count(DISTINCT as_of) FROM ratings") == [(1,)]


@pytest.mark.parametrize(
    "content",
    [
        table("date,name,rating", "2023-01-01,{0},{1}", "2024-01-01,{0},{1}"),
        table("date,Club,Elo rating", "2023-01-01,{0},{1}", "2024-01-01,{0},{1}") + "Total,,9600",
        table("Season,Team,Elo", "2023,{0},{1}", "2024,{0},{1}"),
        table("Stand;Spieler;Elo", "1.1.2023;{0};{1}", "1.1.2024;{0};{1}"),
        json.dumps({name: [{"date": f"{y}-01-01", "elo": elo} for y in (2023, 2024)] for name, elo in LISTED.items()}),
    ],
)
def test_a_list_with_dates_is_a_series(content):
    put(content)
    stored = query("SELECT year(as_of), player, rating FROM ratings ORDER BY ALL")
    assert stored == [(year, *entry) for year in (2023, 2024) for entry in LISTED.items()]


def test_weekly_rankings_with_ratings_are_lists_and_not_matches():
    weeks = [
        {"date": f"2024-01-0{day}", "players": [{"rank": n, "model": f"m{n}", "elo": 2000 - n} for n in range(1, 7)]}
        for day in (1, 8)
    ]
    put(json.dumps(weeks))
    put(pd.json_normalize(weeks, "players", "date").to_csv(index=False), pool="q")
    assert query("SELECT pool, count(*), count(DISTINCT as_of) FROM ratings GROUP BY 1 ORDER BY 1") == [
        ("p", 12, 2),
        ("q", 12, 2),
    ]


def test_given_names_and_surnames_are_joined_and_ids_tell_namesakes_apart():
    put("First name,Last name,Elo\nAnn,Lee,1700\nAnn,Kim,1600\n")
    put("id,name,elo\n" + "".join(f"{n},p{n % 9},{1500 + n}\n" for n in range(10)), pool="q")
    assert query("SELECT player FROM ratings WHERE pool = 'p' ORDER BY 1") == [("Ann Kim",), ("Ann Lee",)]
    assert query("SELECT count(*), count(DISTINCT name) FROM ratings WHERE pool = 'q'") == [(10, 9)]


@pytest.mark.parametrize(
    "content",
    [
        table("name,rapid,blitz", "{0},{1},140{2}"),
        table("Model,Arena Score,Licence", "{0},{1},MIT"),
        table("name,2024-01-01,2024-02-01,2024-03-01", "{0},{1},{1},{1}"),
        "Date,Ann,Bob,Cy\n2024-01-01,1500,1650,1650\n2024-01-02,1500,1800,1500\n2024-01-03,1700,1600,1500\n",
    ],
)
def test_ratings_in_doubt_load_as_offered(content, cli):
    with pytest.raises(ratings.DataError) as refusal:
        put(content)
    assert cli("ingest", "file", "file", "--pool=p", *advice(str(refusal.value))).code == 0
    assert dict(query("SELECT player, arg_max(rating, as_of) FROM ratings GROUP BY 1")) == LISTED


def test_a_log_of_games_with_ratings_is_no_list():
    with pytest.raises(ratings.DataError, match="suggests matches"):
        put(table("date,name,elo,outcome", "2024-01-1{2},{0},{1},W", "2024-02-1{2},{0},{1},L"))
