"""Tournament tables, backgammon matches, unplayed games in PGN, and Ludii's files."""

from pathlib import Path

import pytest

import ratings
from tests.ingest.formats.test_formats import GAME
from tests.ingest.loading import put, query, stored, times


def trf(*players):
    lines = [
        f"001 {at:4} m    {name:33} 1900 NOR {'':22}  1.0 {at:4}{games}" for at, (name, games) in enumerate(players, 1)
    ]
    return "\r".join(["012 Open", "042 2024/03/16", f"{'132':91}24/03/16  24/03/17  18/03/24", *lines])


TRF = trf(
    ("Åsh, Ada", "     3 w 1     2 b =  0000 - H"),
    ("Birch, Bram", "     4 b 1     1 w =     3 w 0"),
    ("Cole, Cleo", "     1 b 0     4 w +     2 b 1"),
    ("Cole, Cleo", "     2 w 0     3 b -"),
)
H9 = """; EV[Go Day]
; DT[2024-03-16,2024-03-17]
; HA[h9]
1 van_Ash Ada  2d NL Oakf 2  3=  3+/w4  2+/b  0=     |12345678
2 Birch Bram   1d NL Oakf 1  0   0+     1-/w  3=/b
2 Cole Cleo    3k BE Pine 1  2=  1-/b4  4+!w0 2=/w
4 Dunn Dov     5k BE Pine 0  0   0=     3-!b0 0=
"""
TRIAL = """game=C:\\My games\\Hex.lud
START GAME OPTIONS
Board Size/5x5
END GAME OPTIONS
RNG internal state=1,2,3
Move=[Move:mover=1,from=4,to=4,actions=[Add:type=Cell,to=4,what=1,decision=true]]
NEW LEGAL MOVES LIST
[Move:mover=2,actions=[Swap:player1=2,player2=1,decision=true]]
END LEGAL MOVES LIST
winner=1
endtype=NaturalEnd
rankings=0.0,1.0,2.0
SANDBOX=false
"""
RAW = "agents,utilities\n" + "\"('A' / 'B, it's')\",\"1.0;-1.0\"\n" * 2 + "\"('B, it's' / 'A')\",\"0.0;0.0\"\n" * 2


def backgammon(length, *games, names="PW[Ada]PB[Bram]DT[2024-03-14]"):
    return "".join(
        f"(;GM[6]MI[length:{length}][game:{at}][ws:{white}][bs:{black}]{names * (at == 0)}RE[{result}];W[31qtst])\n"
        for at, (white, black, result) in enumerate(games)
    )


def skipped():
    return {item["reason"]: item["records"] for item in query("SELECT details FROM ingests")[0][0]["skipped"]}


def test_trf_gives_each_played_game_once():
    assert stored(TRF) == [
        "Åsh, Ada:1 Cole, Cleo (3):2",
        "Cole, Cleo (4):2 Birch, Bram:1",
        "Birch, Bram:1 Åsh, Ada:1",
        "Birch, Bram:2 Cole, Cleo (3):1",
    ]
    assert skipped() == {"forfeit": 1, "bye": 1}
    assert [time[8:10] for time in times()] == ["16", "16", "17", "18"]
    assert query("SELECT DISTINCT event, round FROM matches ORDER BY 2") == [("Open", turn) for turn in "123"]


def test_lines_that_disagree_give_no_game():
    assert put(TRF.replace("1 b 0", "1 b 1")) == (6, 3, 0, 3)
    assert skipped()["the two players' lines disagree"] == 1
    with pytest.raises(ratings.DataError, match="each tournament a file"):
        put(TRF + "\r" + TRF)


def test_h9_with_a_handicap_a_shared_place_and_a_tie_break_that_looks_like_a_game():
    assert stored(H9) == ["van Ash Ada:1 Cole Cleo:2", "van Ash Ada:1 Birch Bram:2", "Birch Bram:1 Cole Cleo:1"]
    assert query("SELECT round, handicap FROM matches ORDER BY arrival") == [("1", 4), ("2", 0), ("3", 0)]
    assert skipped() == {"bye": 4, "forfeit": 1}


@pytest.mark.parametrize(
    ("rule", "game", "reply", "expected"),
    [
        ("HA[h0]", "2+", "1-", (4, 1)),
        ("HA[h3]", "2+", "1-", (1, 2)),
        ("HA[h5]", "2+", "1-", (0, 0)),
        ("HA[h0]", "2+/w", "1-/b", (0, 2)),
        ("HA[h0]", "2+/w2", "1-/b2", (2, 1)),
        ("EV[Cup]", "2+", "1-", (-1, 0)),
    ],
)
def test_h9_takes_a_handicap_that_is_not_stated_from_the_grades(rule, game, reply, expected):
    put(f"; {rule}\n1 Ash Ada 2d NL Oak {game}\n2 Cole Cleo 3k BE Pine {reply}\n")
    ada = "FROM matches JOIN participants USING (arrival) WHERE player = 'Ash Ada'"
    assert query(f"SELECT coalesce(handicap, -1), coalesce(seat, 0) {ada}") == [expected]


def test_trf_goes_by_fide_ids():
    def report(*players):
        lines = trf((players[0][0], "     2 w 1"), (players[1][0], "     1 b 0")).split("\r")
        lines[3:] = [f"{line[:57]}{key:11}{line[68:]}" for line, (_, key) in zip(lines[3:], players, strict=True)]
        return "\r".join(lines)

    put(report(("Mueller, Jo", 4600001), ("Li, Wei", 8600001)))
    later = report(("Muller, Jo", 4600001), ("Li, Wei", 8600002))
    assert stored(later, name="later") == ["Mueller, Jo:1 Li, Wei:2", "Mueller, Jo:1 Li, Wei (FIDE 8600002):2"]


@pytest.mark.parametrize("text", [H9, backgammon(1, (0, 0, "B+1")), "(;PB[b]PW[w]DT[2024-03-14]RE[B+R])"], ids=range(3))
def test_a_date_in_the_year_zero_is_named_and_left_out(text, caplog):
    put(text.replace("2024", "0000"))
    assert "'0000-03-1" in caplog.text and query("SELECT count(played_at) FROM matches") == [(0,)]


def test_a_backgammon_match_goes_to_whoever_reaches_its_length():
    won = backgammon(3, (0, 0, "B+1"), (0, 1, "B+1R"), (0, 2, "W+4"))
    assert stored(backgammon(7, (0, 0, "B+2")) + won + backgammon(5, (0, 0, "B+2"))) == ["Ada:1 Bram:2"]
    assert query("SELECT length, played_at::DATE::VARCHAR FROM matches") == [(3, "2024-03-14")]
    assert skipped() == {"unfinished match": 2}


def test_each_backgammon_game_for_money_is_a_match():
    assert put(backgammon(0, (0, 0, "B+1")) + backgammon(0, (0, 1, "W+2"))) == (2, 2, 0, 0)


@pytest.mark.parametrize(
    ("termination", "moves", "played"),
    [
        ("Abandoned", "1. e4 { and 1... e5 never came }", False),
        ("forfeit", "", False),
        ("Abandoned", "1.e4 e5", True),
        ("Time forfeit", "", True),
        ("Normal", "", True),
    ],
)
def test_pgn_games_that_were_never_played(termination, moves, played):
    game = GAME.replace("\n\n1. e4 e5", f'\n[Termination "{termination}"]\n\n{moves}')
    assert put(GAME.replace('"a"', '"c"') + game) == (2, 1 + played, 0, 1 - played)


def test_a_file_says_how_it_was_read_even_if_its_first_game_lacks_a_player(caplog):
    caplog.set_level("INFO", "ingest")
    put(TRF)
    assert "a TRF tournament report" in caplog.text and "2024-03-16: Åsh, Ada beat Cole, Cleo (3)" in caplog.text
    assert put(GAME.replace('[White "a"]\n', "") + GAME, pool="q") == (2, 1, 0, 1)


def test_a_trial_needs_its_players(rows):
    with pytest.raises(ratings.DataError, match="--players AGENT1,AGENT2"):
        put(TRIAL)
    rows("ingest", "file", "file", "--pool", "p", "--players", "A, B")
    assert stored(TRIAL, name="copy", players=["A", "B"]) == ["A:1 B:2"]
    assert query("SELECT game, variant FROM pools, matches") == [("hex", "Board Size/5x5")]
    assert put(TRIAL.replace("1,2,3", "3,2,1"), "other", players="A,B")[1] == 1


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("LIST\n[Move", "LIST\nMove=[Move", "A:2 B:1"),
        ("winner=1\nendtype=NaturalEnd\nrankings=0.0,1.0,2.0", "winner=3\nrankings=0.0,0.0,0.0", "A:1 B:1"),
        ("0.0,1.0,2.0", "0.0,1.5,3.0,1.5", "A:1 B:3 C:1"),
    ],
    ids=["a swap", "a tie", "three players"],
)
def test_a_trials_places(old, new, expected):
    assert stored(TRIAL.replace(old, new), players=[side[0] for side in expected.split()]) == [expected]


def test_unfinished_trials_are_no_draws_and_stopped_ones_are_counted(caplog):
    Path("t").mkdir()
    edits = [("winner=1\n", ""), ("winner=1", "winner=-1"), ("=false", "=true"), ("NaturalEnd", "MoveLimit")]
    for at, edit in enumerate(edits):
        Path(f"t/{at}.txt").write_text(TRIAL.replace(*edit))
    assert tuple(ratings.ingest_file("t", pool="p", players="A,B").iloc[0, 1:]) == (4, 1, 0, 3)
    assert "1 of the matches stopped at Ludii's limit" in caplog.text


def test_raw_results_take_turns_between_seatings():
    assert stored(RAW) == ["A:1 B, it's:2", "B, it's:1 A:1"] * 2
    with pytest.raises(ratings.DataError, match="averages"):
        put("agents,scores\n\"('A', 'B')\",\"(0.5, -0.5)\"\n")


def test_real_trials(shared):
    folder = shared / "data/ludii"
    ratings.ingest_file([*sorted(folder.glob("*.trl")), folder / "illustration/swap.trl"], pool="l", players="1,2")
    winners = query("SELECT player FROM results WHERE place = 1 ORDER BY pool, arrival")
    assert "".join(player for (player,) in winners) == "11222"
    ratings.ingest_file(folder / "illustration/raw_results.csv", pool="raw")
    totals = "SELECT sum(score) FILTER (player = 'UCT'), sum(score) FILTER (seat = 1) FROM results WHERE pool = 'raw'"
    assert query(totals) == [(4.5, 3.5)]
