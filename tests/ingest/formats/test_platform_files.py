"""What the files of Lichess, PlayStrategy and FIDE say in their own way."""

from pathlib import Path

import pytest

import ratings
from tests.ingest.loading import put, query, stored, told


def pgn(*games):
    tags = ("".join(f'[{tag} "{value}"]\n' for tag, value in ({"Event": "E"} | game).items()) for game in games)
    return "".join(f"{text}\n1. e4 e5 2. a{number + 3} 1-0\n\n" for number, text in enumerate(tags))


def duel(white, black, **more):
    return {"White": white, "Black": black, "Result": "1-0", **more}


def test_bots_in_pgn():
    text = pgn(duel("a", "b", BlackTitle="BOT"), duel("a", "c", WhiteTitle="GM"))
    assert put(text) == (2, 1, 0, 1)
    assert put(text, bots=True) == (2, 1, 1, 0)


def test_a_stand_in_for_a_name_is_nobody_unless_it_is_an_account_or_its_own_alias():
    text = pgn(duel("a", "NN"), duel("a", "b"), duel("Unknown", "b", Site="https://lichess.org/abcdefgh"))
    assert put(text) == (3, 2, 0, 1)
    Path("names.csv").write_text("alias,player\nNN,NN\n")
    assert put(text, pool="q", aliases="names.csv") == (3, 3, 0, 0)


def test_abandoned_means_never_begun_only_on_lichess_and_its_forks():
    sites = ("https://lichess.org/abcdefgh", "https://lidraughts.org/abcdefgi", "Leiden")
    assert stored(pgn(*(duel("a", site[8:12] or "b", Site=site, Termination="Abandoned") for site in sites))) == [
        "a:1 b:2"
    ]


def test_fide_ids_join_spellings_and_part_namesakes_across_files():
    put(pgn(duel("Li, W", "Roe, A")), "none.pgn")
    first = pgn(
        duel("Li, W", "Roe, A", WhiteFideId=11, BlackFideId=0),
        duel("Li, Wei", "Li, W", WhiteFideId=11, BlackFideId=22),
    )
    assert put(first, "first.pgn") == (2, 1, 1, 0)
    put(pgn(duel("Li, W.", "Wei Li", WhiteFideId=22, BlackFideId=11)), "second.pgn")
    assert told() == ["Li, W > Roe, A", "Li, W > Li, W (FIDE 22)", "Li, W (FIDE 22) > Li, W"]
    assert put(first, "copy.pgn") == (2, 0, 2, 0)


def test_playstrategys_pgn():
    games = [
        {"P1": "a", "P2": "b", "Result": "1-0", "P1Elo": 1600, "P2Elo": 1500, "Variant": variant}
        | {"Site": f"https://playstrategy.org/abcdefg{number}"}
        for number, variant in enumerate(["Othello", "American/English", "Backgammon", "Lines Of Action"])
    ]
    put(pgn(*games, games[0] | {"P2Title": "BOT", "Site": "?"}), game=None, pool="reversi")
    found = "SELECT game, coalesce(seat, 0), place, rating FROM results WHERE player = 'a'"
    assert sorted(query(found)) == [
        ("backgammon", 0, 1, 1600),
        *((game, 1, 1, 1600) for game in ("checkers", "lines-of-action", "reversi")),
    ]


@pytest.mark.parametrize(
    ("properties", "game", "expected"),
    [
        ("GM[2]SZ[8]GN[b vs. w]RE[1-0]", "reversi", "b:1 w:2"),
        ("GM[18]GN[w vs. b]RE[1-0]", "amazons", "w:1 b:2"),
        ("GM[7]SU[MiniXiangqi]RE[0-1]", "minixiangqi", "w:2 b:1"),
        ("GM[8]SU[Standard]RE[1/2-1/2]", "shogi", "b:1 w:1"),
    ],
)
def test_playstrategys_sgf(properties, game, expected):
    assert stored(f"(;FF[4]PC[PlayStrategy: https://playstrategy.org/abcdefgh]PB[b]PW[w]{properties})") == [expected]
    assert query("SELECT game, match_id FROM pools, matches") == [(game, "abcdefgh")]


@pytest.mark.parametrize("match", ["", "MI[length:1][game:0][ws:0][bs:0]"])
def test_playstrategys_backgammon_has_its_id_and_is_known_if_it_was_stored_without(match):
    game = f"(;FF[4]GM[6]{match}PC[https://playstrategy.org/abcdefgh]DT[2024-01-02]PB[b]PW[w]RE[W+1];W[31ab])"
    put(game, pool="q")
    assert query("SELECT match_id FROM matches") == [("abcdefgh",)]
    put(game.replace("/abcdefgh", ""))
    assert put(game) == put(game, name="copy") == (1, 0, 1, 0)


def test_playstrategys_go_files_point_to_the_api():
    with pytest.raises(ratings.DataError, match="--site playstrategy"):
        put("(;FF[4]PC[PlayStrategy: https://playstrategy.org/abcdefgh]PB[b]PW[w]GM[1];B[aa])")


@pytest.mark.parametrize("match", ["", "MI[length:1][game:0][ws:0][bs:0]"])
def test_backgammon_has_no_seats(match):
    assert told(f"(;FF[4]GM[6]{match}PB[b]PW[w]RE[W+1])") == ["w > b"]
    assert query("SELECT count(seat) FROM results") == [(0,)]


def test_a_fide_list_keeps_k_and_who_is_inactive():
    rows = [(1, 1500, 40, ""), (2, 1700, 40, "w"), (3, 2500, 10, "i"), (4, 2100, 20, "wi")]
    each = "<player><fideid>{}</fideid><rating>{}</rating><k>{}</k><flag>{}</flag></player>"
    put(f"<playerslist>{''.join(each.format(*row) for row in rows)}</playerslist>")
    assert query("SELECT k, inactive FROM ratings ORDER BY player") == [
        (40, False),
        (40, False),
        (10, True),
        (20, True),
    ]
    (active,) = ratings.spread("p", method="rating-sd", where="NOT inactive").itertuples()
    assert (active.n, active.value, active.details["k"]) == (2, pytest.approx(200 / 2**0.5), 40)
    assert ratings.spread("p", method="rating-sd", k=20)["details"][0]["k"] == 20


def test_the_inactive_on_a_real_list(shared):
    ratings.ingest_file(shared / "platforms/samples/fide/rapid_mar14frl_first2000.txt", pool="p")
    assert query("SELECT count(*) FILTER (inactive), count(k), mode(k) FROM ratings") == [(382, 1999, 20)]
