"""The views, read as any DuckDB client would."""

import collections
import itertools
import random

import duckdb
import numpy as np
import pandas as pd
import pytest

import ratings
from ingest.batches import Origin, matches
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.loading.stage import load
from ratings.stats.curves import Curve
from ratings.store.measures import Key, Measure, store_rows
from ratings.store.recipes import VERDICT_VERSION
from ratings.verdicts.decide import decide
from ratings.verdicts.rows import verdict_row
from simulate.estimates import Estimate


def select(db, query):
    with duckdb.connect(db, read_only=True) as con:
        return con.sql(query).fetchall()


def test_standings_and_head_to_head_equal_a_plain_count(db):
    draw = random.Random(1)
    played = []
    for _ in range(80):
        players = draw.sample("abcdefg", draw.randint(2, 4))
        points = [draw.randint(0, 2) for _ in players]
        places = [1 + sum(other > own for other in points) for own in points]
        played.append(dict(zip(players, places, strict=True)))
    rows = [(number, *seat) for number, match in enumerate(played) for seat in match.items()]
    ratings.ingest_file(pd.DataFrame(rows, columns=["match", "player", "place"]), pool="night", game="Othello")

    records = collections.defaultdict(lambda: [0, 0, 0])
    meetings = collections.defaultdict(lambda: [0, 0, 0])
    for match in played:
        for player, place in match.items():
            if place > 1:
                records[player][2] += 1
            else:
                records[player][0 if max(match.values()) > 1 else 1] += 1
        for player, opponent in itertools.permutations(match, 2):
            meetings[player, opponent][1 + np.sign(match[player] - match[opponent])] += 1
    assert sorted(select(db, "SELECT player, matches, wins, draws, losses FROM standings")) == sorted(
        (player, sum(record), *record) for player, record in records.items()
    )
    assert sorted(select(db, "SELECT player, opponent, matches, wins, draws, losses FROM head_to_head")) == sorted(
        (*pair, sum(record), *record) for pair, record in meetings.items()
    )
    assert select(db, "SELECT DISTINCT game, played_at FROM results") == [("reversi", None)]


def test_partners_both_win_and_are_not_opponents(db):
    hand = matches([4], {"player": list("abcd"), "team": list("1212"), "place": [1, 2, 1, 2]})
    load(db, [Origin("hand", [hand])], pool="whist", game="whist", source="file")
    assert select(db, "SELECT player FROM standings WHERE wins = 1") == [("a",), ("c",)]
    assert select(db, "SELECT opponent FROM head_to_head WHERE player = 'a' ORDER BY 1") == [("b",), ("d",)]


def test_amounts_in_different_currencies_are_not_added(db):
    seats = {"player": list("abac"), "place": [1, 2, 1, 1], "amount": [4.0, -4.0, -10.0, 3.0]}
    hands = matches([2, 1, 1], seats, stake=[2.0, 10.0, None], currency=["EUR", "GBP", "GBP"])
    load(db, [Origin("hands", [hands])], pool="hands", game="poker", source="file")
    assert select(db, "SELECT player, wins, losses, amount, currency, stakes_won FROM standings ORDER BY player") == [
        ("a", 1, 1, None, None, 1),
        ("b", 0, 1, -4, "EUR", -2),
        ("c", 1, 0, 3, "GBP", None),
    ]


def test_the_rating_is_the_last_that_came_with_the_matches_until_the_pool_is_rated(db):
    games = [("2024-03-01", "a", "b", 1700, 1400), ("2024-01-01", "a", "b", 1600, 1500)]
    frame = pd.DataFrame(games, columns=["date", "winner", "loser", "winner_rating", "loser_rating"])
    ratings.ingest_file(frame, pool="club")
    assert select(db, "SELECT rating, system FROM standings") == [(1700, None), (1400, None)]
    rated = ratings.rate("club")
    assert select(db, "SELECT rating, system FROM standings") == [(rating, "elo") for rating in rated["rating"]]


def judged(key, evidence, spread, recipe, chess=200.0, **details):
    """A verdict against a chess whose spread is `chess`, and in proportion to its share."""
    curve = ChessCurve(Curve(np.array([0, 0.5, 1]), np.array([0, chess / 2, chess])), 0.01, 0.2)
    verdict = decide(key.game, evidence, Estimate(spread, None, None, 5000, {}), "elo-fit", [curve], [], "")
    row = verdict_row(key, verdict, recipe, "ratings verdict")
    return row._replace(estimate=row.estimate.noting(**details))


def published(game, spread, source="paper", setting="", chess=200.0):
    return judged(Key(game, None, "chess-share", setting, source), "published", spread, {"seed": 1}, chess)


def test_the_ranking_has_the_most_skill_first_also_beyond_chess(db):
    rows = [published("a", 50), published("b", 500, chess=400), published("c", 300), published("d", None)]
    store_rows(db, [*rows, published("e", 90, "agt2021"), published("a", 50, setting="series=3")])
    assert select(db, "SELECT game, pool, round(chess_share, 3), times_chess, verdict, position FROM ranking") == [
        ("c", "paper", 1, 1.5, "skill", 1),
        ("b", "paper", 1, 1.25, "skill", 2),
        ("a", "paper", 0.25, 0.25, "chance", 3),
        ("d", "paper", None, None, "undecided", 4),
    ]


@pytest.mark.parametrize(
    ("change", "shown"),
    [({}, 1), ({"revision": 99}, 0), ({"reference_revision": 99}, 0), ({"version": VERDICT_VERSION - 1}, 0)],
)
def test_the_ranking_leaves_out_a_verdict_that_is_out_of_date(db, change, shown):
    ratings.ingest_file(pd.DataFrame({"winner": ["a"], "loser": ["b"]}), pool="club")
    ((revision,),) = select(db, "SELECT revision FROM pools")
    recipe = {"revision": revision, "reference_revision": revision, "seed": 1, "version": VERDICT_VERSION}
    store_rows(db, [judged(Key("club", "club", "chess-share", "", "file"), "matches", 80, recipe | change)])
    assert len(select(db, "FROM ranking")) == shown


@pytest.mark.parametrize(("details", "expected"), [({}, 60), ({"effort": 0.1}, 40)])
def test_a_forecast_that_was_played_here_in_full_comes_before_the_shipped_one(db, details, expected):
    rows = [published("pig", 150)]
    for source, spread, about in (("shipped", 40.0, {}), ("selfplay", 60.0, details)):
        rows.append(Measure(Key("pig", None, "forecast", "", source), Estimate(spread, None, None, 1, about)))
        rows.append(judged(Key("pig", None, "chess-share", "method=forecast", source), "rules", spread, {}, **about))
    store_rows(db, rows)
    assert select(db, "SELECT pool, spread, forecast, round(forecast_share, 3) FROM ranking") == [
        ("paper", 150, expected, expected / 200),
        ("rules", expected, expected, expected / 200),
    ]
