"""PHH: stated results, replayed ones, and the order of hands at a showdown."""

import collections
import itertools
import json
from pathlib import Path

import pytest

import ratings
from ingest.formats.poker import showdown
from ratings.errors import RatingsError
from tests.ingest.loading import put, query

DEAL = "d dh p1 AsAd, d dh p2 KsKd, d dh p3 QsQd"
ALL_IN = f"{DEAL}, p3 cbr 100, p1 cc, p2 cc, d db 2c7h9c, d db 3d, d db Jh"


def hand(actions=ALL_IN, **fields):
    usual = {"variant": "NT", "antes": [0, 0, 0], "blinds_or_straddles": [1, 2, 0], "min_bet": 2}
    usual |= {"starting_stacks": [20, 50, 100], "actions": actions.split(", "), "players": ["a", "b", "c"]}
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in (usual | fields).items() if value is not None)


HEADS_UP = {"starting_stacks": [50, 50], "antes": [0, 0], "blinds_or_straddles": [1, 2], "players": ["a", "b"]}
CHECKS = "p2 cc, p1 cc, d db 2c3h7c, p1 cc, p2 cc, d db Kd, p1 cc, p2 cc, d db Qh, p1 cc, p2 cc"
STUD = "d dh p1 As2s3d, d dh p2 KcKhQd, p2 pb, p1 cbr 4, p2 cc, " + ", ".join(
    f"d dh p1 {one}, d dh p2 {two}, p1 cc, p2 cc"
    for one, two in [("4c", "Qh"), ("7h", "9c"), ("Jd", "9d"), ("Jc", "8s")]
)


@pytest.mark.parametrize(
    "text, nets, rake",
    [
        (hand(), [40, 10, -50], 0),
        (hand(f"{ALL_IN}, p1 sm"), [-20, 70, -50], 0),
        (hand(finishing_stacks=[58.5, 59, 50]), [38.5, 9, -50], 2.5),
        (hand(winnings=[58, 59, 0]), [38, 9, -50], 3),
        (hand(f"{DEAL}, p3 f, p1 f # a walk", antes=[0, 3, 0], winnings=[0, 0, 0]), [-1, 1, 0], 0),
        (hand("d dh p1 ????, d dh p2 ????, p2 f", **HEADS_UP), [1, -1], 0),
        (hand(f"d dh p1 AsTd, d dh p2 AdTs, {CHECKS}", **HEADS_UP | {"antes": [0, 1]}), [0, 0], 0),
        (hand(f"d dh p1 KsKc9d9s, d dh p2 As4dJdJs, {CHECKS}", **HEADS_UP, variant="PO"), [2, -2], 0),
        (hand(f"d dh p1 KsKc9d9s, d dh p2 As4dJdJs, {CHECKS}", **HEADS_UP, variant="FO/8"), [0, 0], 0),
        (hand(STUD, **HEADS_UP | {"blinds_or_straddles": None}, variant="F7S", bring_in=1, small_bet=4), [-4, 4], 0),
        (hand(STUD, **HEADS_UP | {"blinds_or_straddles": None}, variant="FR", bring_in=1, small_bet=4), [4, -4], 0),
        (
            hand(
                "d dh p1 7c5d4h3sKc, d dh p2 8c6d4s3h2d, p2 cc, p1 cc, p1 sd Kc, p2 sd, d dh p1 2s, p1 cbr 5, p2 cc",
                **HEADS_UP,
                variant="N2L1D",
            ),
            [7, -7],
            0,
        ),
    ],
    ids=range(12),
)
def test_results(text, nets, rake):
    assert put(text) == (1, 1, 0, 0)
    assert [net for (net,) in query("SELECT amount FROM results ORDER BY player")] == nets
    assert query("SELECT rake FROM matches") == [(rake,)]


@pytest.mark.parametrize(
    "text, reason",
    [
        (hand(finishing_stacks=[61, 60, 50]), "does not add up"),
        (hand(finishing_stacks=[60, 10, 50]), "does not add up"),
        (hand(ALL_IN.replace("cbr 100", "cbr 101")), "does not add up"),
        (hand(ALL_IN.removesuffix(", d db Jh")), "cut off"),
        (hand(f"d dh p1 AsTd, d dh p2 AdTs, {CHECKS.removesuffix(', p2 cc')}", **HEADS_UP), "cut off"),
        (hand(ALL_IN.replace("KsKd", "????")), "the winner is not known"),
        (hand(players=None), "the players are not named; give --players"),
        (hand(players=["a", "a", "c"]), "player against themselves"),
        (hand(ALL_IN.replace("p2 cc", "p9 cc")), "not valid PHH"),
        (hand()[:-9], "not valid PHH"),
    ],
    ids=range(10),
)
def test_faults(text, reason, caplog):
    assert put(f"[1]\n{hand(hand=1)}\n[2]\n{text}") == (2, 1, 0, 1)
    assert f"skipped 1 ({reason}): file hand 2" in caplog.text


def test_what_is_said_of_a_hand():
    when = {"year": 2009, "month": 7, "day": 1, "time_zone_abbreviation": "ET"}
    put(hand(players=None, currency_symbol="€", venue="Club", hand=7, **when) + "time = 20:30:00\n", players="x,y,z")
    columns = "played_at::VARCHAR, stake, currency, variant, event, round"
    assert query(f"SELECT {columns} FROM matches") == [
        ("2009-07-02 00:30:00", 2, "EUR", "no-limit hold'em", "Club", "7")
    ]
    put(hand(level=3, currency="USD"), name="final")
    assert query("SELECT pool FROM matches WHERE currency = 'tournament chips'") == [("p/tournament-chips",)]
    with pytest.raises(RatingsError, match="--players"):
        put(hand(players=None), name="nameless")


def test_an_anonymous_player_is_left_out_and_is_no_rake():
    put(hand(players=["a", "", ""]))
    assert query("SELECT player, amount, rake FROM matches JOIN participants USING (arrival)") == [("a", 40, 0)]


@pytest.mark.parametrize(
    "text",
    [
        hand(ALL_IN.replace("KsKd", "Ks" * 200)),
        hand(year=2024, time="12:00:00", time_zone="America/" + "x" * 400),
    ],
    ids=["cards", "zone"],
)
def test_an_absurd_hand_is_skipped(text, caplog):
    assert put(f"[1]\n{hand()}[2]\n{text}") == (2, 1, 0, 1) and "not valid PHH" in caplog.text


def test_a_hand_is_known_by_its_play_in_any_file():
    texts = [hand(ALL_IN.replace("100", f"{60 + number // 2}"), hand=number % 2) for number in range(60)]
    Path("hands").mkdir()
    for number, text in enumerate(texts):
        Path(f"hands/{number}.phh").write_text(text)
    assert ratings.ingest_file("hands", pool="p")["added"][0] == 60
    assert put("".join(f"[{number}]\n{text}" for number, text in enumerate(texts))) == (60, 0, 60, 0)


def test_there_are_as_many_different_hands_of_each_kind_as_is_known():
    fives = [ranks for ranks in itertools.combinations_with_replacement("23456789TJQKA", 5) if len(set(ranks)) > 1]
    hands = [[rank + suit for rank, suit in zip(ranks, "cdhsc", strict=True)] for ranks in fives]
    hands += [[rank + "c" for rank in ranks] for ranks in fives if len(set(ranks)) == 5]
    kinds = collections.Counter(strength[0] for strength in set(map(showdown.high, hands)))
    assert [kinds[kind] for kind in range(9)] == [1277, 2860, 858, 858, 10, 1277, 156, 156, 10]
    assert len(set(map(showdown.eight_or_better, hands)) - {()}) == 56


@pytest.mark.parametrize(
    "ranking, best_first",
    [
        (showdown.high, "6c5d4h3s2c As5d4h3s2c AsAdAh3s2c KsKd2h2sAc KsKd2h2sQc"),
        (showdown.short_deck, "AcJc9c7c6c AsAdAhKsKc Tc9d8h7s6c Ac9d8h7s6c"),
        (showdown.deuce_to_seven, "7c5d4h3s2c Kc5d4h3s2c Ac5d4h3s2c 2d2h5d4h3s 6c5d4h3s2c"),
        (showdown.ace_to_five, "Ac2c3c4c5c 6c4d3h2sAc KcQdJhTs9c AcAd2h3s4c"),
        (showdown.badugi, "Ac2d3h4s KcQdJhTs Ac2d3h4h Ac2d3d4d"),
    ],
)
def test_the_order_of_hands(ranking, best_first):
    strengths = [ranking([text[at : at + 2] for at in range(0, len(text), 2)]) for text in best_first.split()]
    assert all(better > worse for better, worse in itertools.pairwise(strengths))
