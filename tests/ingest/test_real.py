"""Real files, against the counts that their publishers' data gives."""

import pytest

import ratings
from tests.ingest.loading import query


@pytest.mark.parametrize(
    ("path", "read", "added", "players"),
    [
        ("football-international/results.csv.gz", 49_520, 49_520, 337),
        ("nfl-538-elo/nfl_games.csv.gz", 16_810, 16_810, 123),
        # Nobody played in 167 of these: 162 scores are W/O and 5 Walkover. One player has no other match.
        ("tennis-atp", 27_672, 27_672 - 167, 1_176),
        ("race-for-the-galaxy/condensed_games.json.gz", 46_511, 46_511, 1_556 - 6),  # six differ only in letter case
        ("backgammon-bangkok/MatchList.md", 2_802, 2_801, 71),
        ("chess-lichess-dump", 438, 438 - 6, 876 - 12),  # three were abandoned unplayed, and three have a bot
        ("chess-twic", 1_110, 1_110, 658),
        ("chess-fide-lists/JAN04FRL.TXT.gz", 50_458, 50_458, 50_458),
        ("chess-fide-lists/blitz_sep14frl.txt.gz", 31_342, 31_342, 31_342),
        ("draughts-pdn", 438, 438, 126 - 1),  # one name stands in two letter cases
        ("othello-wthor", 47_229, 47_222, 2_554),
        ("jerdee-newman/cs_depts.txt.gz", 4_388, 4_388 - 355, 205),
    ],
)
@pytest.mark.slow
def test_counts(shared, path, read, added, players):
    counts = ratings.ingest_file(shared / "data/matches" / path, pool="p")
    assert (counts["read"][0], counts["added"][0], ratings.pools()["players"][0]) == (read, added, players)


def test_yatzy(shared):
    ratings.ingest_file(shared / "data/matches/bga-leaderboards/Yatzy_full_leaderboard.csv.gz", pool="Yatzy")
    assert query("SELECT count(*), round(stddev_samp(rating), 2) FROM ratings") == [(50_181, 72.51)]
    assert query("SELECT game, kind FROM pools") == [("yahtzee", "ratings")]
