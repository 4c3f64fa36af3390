"""The tables of van Agt et al. (2021), played anew."""

import pandas as pd
import pytest

import ratings
from ratings.studies import replication


def test_every_row_of_the_tables_is_planned_with_the_published_number_of_matches():
    rows = replication.table_rows()
    assert pd.Series([row.key.method for row in rows]).value_counts().to_dict() == {
        "cheater": 28,
        "forecast": 23,
        "random-vs-search": 13,
    }
    assert [row.budget.matches for row in rows[:4]] == [20, 2000, 50, 20]


@pytest.mark.slow
def test_our_counts_stand_beside_theirs_in_their_order(monkeypatch, tmp_path, db):
    quick = ("pasa", "tic-tac-toe", "tic-tac-toe:skill=0.5", "kalah")
    rows = [row for row in replication.table_rows() if row.key.game in quick]
    monkeypatch.setattr(replication, "table_rows", lambda: rows)
    ratings.replicate(out=tmp_path / "out", jobs=1)
    first, _, third, fourth, fifth = (
        pd.read_csv(tmp_path / "out" / "tables" / f"study-table-{number}.csv", index_col=0) for number in range(1, 6)
    )
    assert list(first.index[:5]) == ["Royal Game of Ur", "Pasa", "Backgammon", "Chess", "Tic-Tac-Toe 3x3"]
    assert list(first.loc["Tic-Tac-Toe 3x3"][:7]) == [100, 0, 20, 0, 0, 20, 0]  # perfect play draws
    wins, draws, losses = first.loc["Pasa"][4:7]
    assert wins + draws + losses == 2000 and wins == losses  # without choices, foresight is of no use
    assert list(third.index[3:7]) == ["3D Tic-Tac-Toe", "Ultimate Tic-Tac-Toe", "Reversi", "Kalah"]
    random_wins, draws, search_wins = third.loc["Tic-Tac-Toe"][3:6]
    assert random_wins == 0 and third["score here"]["Tic-Tac-Toe"] == pytest.approx((search_wins + draws / 2) / 200)
    assert fourth.index[0] == "Hex" and fourth["forecast (here)"].count() == 1
    assert list(fifth.index) == ["Chess", "Reversi", "Kalah", "Checkers", "Gomoku", "Backgammon"]
    assert list(fifth["game (ratings, 2021)"][3:5]) == ["Gomoku", "Checkers"]
    assert not db.exists()
