"""The cost of a verdict on ten million amounts. Run as a script, it prints the bias and coverage of `edge` instead."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import ratings
from benchmarks import money_pools as made_up
from benchmarks import synthetic
from benchmarks.harness import Result, peak_memory
from ratings.common.run import Run
from ratings.methods import Method
from ratings.stats.money.amounts import Amounts
from reports.tables import render

ROWS = 10_000_000
USUAL = {"players": 300, "games": 60, "uneven": 0.8, "rake": 0.02}
CASES = {
    "heavy tails, six seats": {"luck": made_up.heavy},
    "the same, and losers quit": {"luck": made_up.heavy, "stop": 12},
    "the same, and they quit soon": {"luck": made_up.heavy, "stop": 5},
    "heavy tails, two seats, losers quit": {"luck": made_up.heavy, "stop": 12, "seats": 2},
    "habits, against the house": {"luck": made_up.habits, "seats": 1},
    "habits, six seats, losers quit": {"luck": made_up.habits, "stop": 12},
    "prizes": {"luck": made_up.prizes, "seats": 1},
    "prizes, losers quit": {"luck": made_up.prizes, "seats": 1, "stop": 12},
    "rare large losses": {"luck": made_up.rare_losses, "seats": 1},
    "12 players with 200 matches each": {"luck": made_up.heavy, "players": 12, "games": 200, "uneven": 0},
}


def run():
    return list(_at_scale())


def _at_scale():
    rng = np.random.default_rng(0)
    for seats, players in ((6, 100_000), (6, 1_000_000), (1, 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            db = Path(folder) / "money.duckdb"
            chess = synthetic.write_duels(Path(folder) / "chess.csv", synthetic.pool(rng, 100, 50, 250))
            ratings.ingest_file(chess, pool="chess", db=db)
            made_up.store(db, "poker", _large(rng, seats, players), stake=1.0)
            before = os.times()
            memory = peak_memory("verdict", "poker", "--reference", "chess", "--db", db)
            seconds = sum(os.times()[2:4]) - sum(before[2:4])
        name = f"verdict on ten million amounts, {seats} to a match, of {players:,} players"
        yield from (Result(name, seconds, "processor s", at_most=30), Result("its memory", memory, "GB", at_most=2))


def _large(rng, seats, players):
    """Each seat has its own players, so that nobody sits twice at a table."""
    who = (rng.random((ROWS // seats, seats)) ** 2 * (players // seats)).astype(np.int32) * seats + np.arange(seats)
    won = rng.normal(0, 0.05, players)[who] + rng.standard_t(3, who.shape)
    won -= (seats > 1) * won.mean(axis=1, keepdims=True) + 0.02
    return Amounts.of(np.full(len(who), seats), who.ravel(), won.ravel())


def accuracy(repeats, edge=0.2):
    """For each case, with this edge and with none."""
    rng, rows = np.random.default_rng(0), []

    def estimates(edge, case):
        pools = (made_up.pool(rng, edge=edge, **USUAL | case) for _ in range(repeats))
        return np.array([Method("edge")(pool, Run(0))[:3] for pool in pools], float).T

    for name, case in CASES.items():
        (value, low, high), lottery = estimates(edge, case), estimates(0, case)
        figures = (
            np.sqrt(np.mean(value**2)) / edge - 1,
            np.mean((low <= edge) & ~(high < edge)),
            np.mean(lottery[1] == 0),
        )
        rows.append([name, *(f"{figure:{form}}" for figure, form in zip(figures, ("+.0%", ".0%", ".0%"), strict=True))])
    return pd.DataFrame(rows, columns=["Pool", "Bias", "Covers the edge", "A lottery's reaches 0"])


if __name__ == "__main__":
    print(render(accuracy(int(sys.argv[1]) if sys.argv[1:] else 400), "markdown"))
