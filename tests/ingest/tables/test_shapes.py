"""Doubles, many seats, wide tables and nested lists, under the headers that people give them."""

import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ratings
from ingest.files import origins
from ingest.options import Options
from tests.ingest.loading import put, query, told

DOUBLES = ["a+b > c+d", "b+d > a+c"]
THREE = ["Bo > Cy > Al", "Al > Bo"]


@pytest.mark.parametrize(
    "content",
    [
        "red_attack,red_defense,blue_attack,blue_defense,red_score,blue_score\na,b,c,d,10,4\na,c,b,d,8,10\n",
        "Team 1 Player 1,Team 1 Player 2,Team 2 Player 1,Team 2 Player 2,Winner\na,b,c,d,Team 1\na,c,b,d,2\n",
        "player1_team1,player2_team1,player1_team2,player2_team2,score_team1,score_team2\na,b,c,d,2,1\na,c,b,d,0,2\n",
        "A1,A2,B1,B2,Score\na,b,c,d,21-15 21-9\na,c,b,d,21-3 19-21 20-22\n",
        "t1p1,t1p2,t2p1,t2p2,t1score,t2score\na,b,c,d,2,1\na,c,b,d,0,2\n",
        "Player,Partner,Opponent 1,Opponent 2,Result\na,b,c,d,W\na,c,b,d,L\n",
        "player1,partner1,player2,partner2,winner\na,b,c,d,a\na,c,b,d,D & B\n",
        "winner,winner_partner,loser,loser_partner\na,b,c,d\nb,d,a,c\n",
        'Winners,Losers\n"a, b","c, d"\n"d, b","a, c"\n',
        "Heim;Gast;Ergebnis\na und b;c und d;3:1\nc und a;d und b;2:3 (1:0)\n",
        "match,player,score\n1,a / b,9\n1,c / d,1\n2,a / c,0\n2,d / b,3\n",
        '[{"winners": ["a", "b"], "losers": ["c", "d"]}, {"winners": ["b", "d"], "losers": ["a", "c"]}]',
        json.dumps(
            [
                {"teams": [{"players": list(one), "score": 5}, {"players": list(two), "score": score}]}
                for one, two, score in [("ab", "cd", 1), ("ac", "bd", 7)]
            ]
        ),
    ],
)
def test_doubles(content):
    assert told(content) == DOUBLES


@pytest.mark.parametrize(
    "content",
    [
        "P1,P2,P3,P1 Score,P2 Score,P3 Score\nAl,Bo,Cy,1,9,5\nAl,,Bo,4,,3\n",
        "Player,Score,Player,Score,Player,Score\nAl,1,Bo,9,Cy,5\nAl,4,Bo,3,,\n",
        "East,South,West,East Score,South Score,West Score\nAl,Bo,Cy,-10,9,1\nAl,Bo,-,4,-4,-\n",
        "Date,1st,2nd,3rd\n2024-01-13,Bo,Cy,Al\n2024-01-14,Al,Bo,\n",
        "Winner,Second place,Third place\nBo,Cy,Al\nAl,Bo,\n",
        "player1,place1,player2,place2,player3,place3\nAl,DNF,Bo,1,Cy,2\nAl,1,Bo,2,Cy,DNS\n",
        "Date,Al,Bo,Cy\n2024-01-13,-$5,$4,$1\n2024-01-14,$2,($2),\nTotal,-$3,$2,$1\n",
        "Game,Al,Bo,Cy,Winner\n1,90,70,80,Bo\n2,71,72,-,Al\n",
        'Players,Scores\n"Al, Bo, Cy","1, 9, 5"\n"Al, Bo","4, 3"\n',
        "Datum;Spieler;Punkte\n13.1.2024;Al;1\n13.1.2024;Bo;9\n13.1.2024;Cy;5\n14.1.2024;Al;4\n14.1.2024;Bo;3\n",
        "Game #,Name,Final Score\n1,Al,1\n,Bo,9\n,Cy,5\n2,Al,4\n,Bo,3\n",
        "match,player,score,winner\n1,Al,1,\n1,Bo,9,x\n1,Cy,5,\n2,Al,3,x\n2,Bo,3,\n",
        '[{"players": ["Al", "Bo", "Cy"], "scores": [1, 9, 5]}, {"players": ["Al", "Bo"], "scores": [4, 3]}]',
        '[{"game": 1, "scores": {"Al": 1, "Bo": 9, "Cy": 5}}, {"game": 2, "scores": {"Al": 4, "Bo": 3}}]',
        json.dumps(
            {
                "season": {
                    "rounds": [
                        {"name": "One", "games": [{"results": [{"player": n, "rank": r} for r, n in enumerate(o, 1)]}]}
                        for o in (["Bo", "Cy", "Al"], ["Al", "Bo"])
                    ]
                }
            }
        ),
        '<log><game><player score="1">Al</player><player score="9">Bo</player><player score="5">Cy</player></game>'
        '<game><player score="4">Al</player><player score="3">Bo</player></game></log>',
    ],
)
def test_any_number_of_players(content):
    assert told(content) == THREE


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("player1,player2,player3,winner\na,b,c,c\n", ["c > a = b"]),
        ("winner,loser1,loser2\nc,a,b\n", ["c > a = b"]),
        ('Players,Winner\n"a, b, c",C\n', ["c > a = b"]),
        ("Match,Result\na vs b,1-3\nb vs c,b\n", ["b > a", "b > c"]),
        ("Matchup,Result\na vs b,Loss\nb vs c,2-2\n", ["b > a", "b = c"]),
        (
            "Date,Nick,Victor,Bo\n2024-01-13,5,6.1E+1,7\n2024-01-14,9,,1\nTotal,14,61,8",
            ["Victor > Bo > Nick", "Nick > Bo"],
        ),
        ("Date,Al,Bo,Cy\n2024-01-13,#REF!,6,7\n2024-01-14,9,,1\n", ["Al > Cy"]),
        ("p1,s1,p2,s2,p3,s3,winner\na,,b,,NA,,b\n", ["b > a"]),
        ("player1,score1,player2,score2,player3,score3\n,9,b,1,c,2\na,1,b,2,,0\n", ["b > a"]),
        ("winner,winner2,loser,loser2\na,NA,b,NA\nA/S,b,c,d\n", ["a > b", "A/S+b > c+d"]),
        ("winner,loser,note\na,b,Draw\na,b,close\n", ["a = b", "a > b"]),
        ("match,player,score\n1,a,1\n1,b,2\n,c,9\n2,a,1\n\uff12,b,0\n", ["b > a", "a > b"]),
        ("<matches><match><winner>a</winner><loser>b</loser></match></matches>", ["a > b"]),
        ('[{"player1": "a", "player2": "b", "sets": [[11, 0], [9, 11], [9, 11]]}]', ["b > a"]),
        ('Winner,Other players\na,"b, c"\nb,"a, c"\n', ["a > b = c", "b > a = c"]),
        ("white,black,result\na,b,0-1 on time\na,b,1-0 forfeit\n", ["b > a"]),
        ("finish,notes\nc > a = b,\n", ["c > a = b"]),
        ("Spieler 1,Spieler 2,Satz 1,Satz 2,Tie-Break\na,b,4:0,3:4,5:7\na,c,4:0,4:1,\n", ["b > a", "a > c"]),
        ("Player 1,Score,Player 2,Score\na,1,b,3\n", ["b > a"]),
        ("Home Team,Away Team,Home,Away\na,b,1,3\n", ["b > a"]),
        ("HomeTeam,AwayTeam,FTHG,FTAG,HTHG,HTAG\na,b,1,3,1,0\n", ["b > a"]),
        ("p1,p2,p1_set1,p2_set1,p1_set2,p2_set2,p1_set3,p2_set3\na,b,11,0,9,11,9,11\n", ["b > a"]),
        ("player1,player2,winner,result\na,b,b,6-4 6-4\na,c,a,6-0 6-1\n", ["b > a", "a > c"]),
        ("player1,player2,winner,result\na,b,b,resigned\n", ["b > a"]),
        ("Player,Opponent,Result\na,b,W\nb,a,L\nb,c,D\nc,b,D\na,b,W\nb,a,L\n", ["a > b", "b = c", "a > b"]),
        ("home,away,result,forfeit\na,b,3-0,yes\na,b,0-1,no\n", ["b > a"]),
        ("winner,loser,score\na,b,W/O\nb,a,6-1 2-0 RET\n", ["b > a"]),
        ("No,Name,R1\n1,a,L2\n2,b,W1\n3,c,B\n", ["b > a"]),
        ('winner,loser\n"Lee, A","Lee, B"\n"Kim, A","Kim, B"\n', ["Lee, A > Lee, B", "Kim, A > Kim, B"]),
        ("winner,loser\nTexas A&M,Florida A&M\n", ["Texas A&M > Florida A&M"]),
        ("winner,loser,referee\na,b,c\nb,c,a\n", ["a > b", "b > c"]),
        ("match,player,place,status\n1,a,,DNF\n1,b,1,\n1,c,,DNS\n", ["b > a"]),
    ],
)
def test_other_shapes(content, expected):
    assert told(content) == expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"player1": "W+X", "player2": "Y+Z", "score1": "m", "score2": "n"}, "c+d > a+b"),
        ({"player": "W+X+Y+Z", "count": ""}, "a > b > c > d"),
        ({"player": "W+X", "score": "m+n", "unused": "Y+Z"}, "b > a"),
        ({"place": "m+n"}, "m > n"),
    ],
)
def test_a_role_takes_several_columns(columns, expected):
    assert told("W,X,Y,Z,m,n\na,b,c,d,1,2\n", columns=columns) == [expected]


def test_a_role_needs_a_column_for_each_player():
    with pytest.raises(ratings.DataError, match="each of the 3 players"):
        put("p1,p2,p3,winner,x\na,b,c,a,1\n", columns={"seat": "x"})


def test_lists_in_a_frame_and_in_parquet():
    frame = pd.DataFrame({"players": [["Al", "Bo", "Cy"], ["Al", "Bo"]], "scores": [[1, 9, 5], [4, 3]]})
    assert told(frame.to_parquet()) == THREE
    assert [ratings.ingest_file(frame, pool="q").added[0] for _ in range(2)] == [2, 0]


def test_an_export_of_bg_stats():
    def play(game, *entries, **more):
        keys = ("playerRefId", "score", "winner", "team")
        scores = [dict(zip(keys, entry, strict=False), rank=0) for entry in entries]
        return {"playDate": "2024-03-14 20:00:00", "gameRefId": game, "playerScores": scores, **more}

    export = {
        "players": [*({"id": n, "name": name} for n, name in enumerate("abcd")), {"id": 9, "isAnonymous": True}],
        "games": [{"id": 1, "name": "x", "highestWins": False}, {"id": 2, "name": "y", "cooperative": True}],
        "plays": [
            play(1, (0, "30", False), (1, "10", True), (2, "20", False)),
            play(1, (0, "5", False), (1, "7", False)),
            play(1, (0, "", True, "0"), (1, "", False, "1"), (2, "", True, "0"), (3, "", False, "1"), usesTeams=True),
            play(1, (0, "5", True), (1, "7", False), ignored=True),
            play(1, (0, "5", True), (9, "7", False)),
            play(2, (0, "", True), (1, "", True)),
        ],
    }
    assert told(json.dumps(export)) == ["b > c > a", "a > b", "a+c > b+d"]
    assert query("SELECT read, skipped FROM ingests") == [(6, 3)]


def test_plays_on_boardgamegeek_are_counted_and_load_once():
    players = '<players><player name="a" score="" win="0"/><player name="" username="b" score="" win="1"/></players>'
    plays = (
        f'<plays><play id="7" date="2024-03-14" quantity="2" incomplete="0"><item name="x"/>{players}</play>'
        f'<play id="8" date="2024-03-15" quantity="1" incomplete="1"><item name="x"/>{players}</play></plays>'
    )
    assert told(plays) == ["b > a", "b > a"]
    assert put(plays, "again") == (3, 0, 2, 1)


def test_the_round_and_the_names_beside_ids_are_kept():
    put("Week,winner_id,winner_name,loser_id,loser_name\n3,1,Al,2,Bo\n")
    put("match,Rd,player_id,player_name,place\n1,4,1,Al,1\n1,4,2,Bo,2\n", pool="q")
    kept = query("SELECT round, player, name FROM matches JOIN participants USING (arrival) ORDER BY ALL")
    assert kept == [("3", "1", "Al"), ("3", "2", "Bo"), ("4", "1", "Al"), ("4", "2", "Bo")]


GAMES = st.lists(
    st.dictionaries(st.sampled_from(["Al", "Bo", "Cy", "Di"]), st.integers(-9, 99), min_size=2), min_size=1, max_size=5
)


@settings(max_examples=20)
@given(games=GAMES)
def test_every_shape_gives_the_same_places(games, tmp_path_factory):
    """The places are worked out here by counting who scored more."""
    expected = [{name: 1 + sum(s > own for s in game.values()) for name, own in game.items()} for game in games]
    seats = [
        {f"{k}{n}": v for n, p in enumerate(g.items(), 1) for k, v in zip(("player", "score"), p, strict=True)}
        for g in games
    ]
    rows = [{"match": n, "player": name, "score": score} for n, g in enumerate(games) for name, score in g.items()]
    path = Path(tmp_path_factory.getbasetemp(), "games.json")
    path.write_text(json.dumps([{"players": [{"name": k, "points": v} for k, v in g.items()]} for g in games]))
    wide = Options(columns={"score": "*"})
    for source, options in [
        (pd.DataFrame(seats), None),
        (pd.DataFrame(rows), None),
        (pd.DataFrame(games), wide),
        (path, None),
    ]:
        batches = [i for origin in origins(source, options or Options()) for i in origin.items if hasattr(i, "schema")]
        found = [
            {p["player"]: p["place"] for p in match} for batch in batches for match in batch["players"].to_pylist()
        ]
        assert found == expected
