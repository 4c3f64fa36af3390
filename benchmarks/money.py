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
USUAL = {"players": 300, "games": 60, "uneven": 0.8, "rake": 0.02, "dated": True}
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
    "rare large losses, six seats": {"luck": made_up.rare_losses},
    "rare large losses for all": {"luck": made_up.rare_losses_for_all, "seats": 1},
    "skills drawn afresh every 20 weeks": {"luck": made_up.heavy, "change": made_up.seasons(20)},
    "skills drift, with a half-life of 10 weeks": {"luck": made_up.heavy, "change": made_up.drift(10)},
    "tables loosely sorted by skill": {"luck": made_up.heavy, "seating": made_up.by_skill(1)},
    "tables closely sorted by skill": {"luck": made_up.heavy, "seating": made_up.by_skill(0.3)},
    "tables sorted by winnings so far": {"luck": made_up.heavy, "seating": made_up.by_winnings},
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
        yield Result(name, seconds, "processor s", at_most=30)
        yield Result("its memory", memory, "GB", at_most=2)


def _large(rng, seats, players):
    """Make a pool of ten million results. Each seat has its own players, so that nobody sits twice at a table."""
    who = (rng.random((ROWS // seats, seats)) ** 2 * (players // seats)).astype(np.int32) * seats + np.arange(seats)
    won = rng.normal(0, 0.05, players)[who] + rng.standard_t(3, who.shape)
    if seats > 1:
        won -= won.mean(axis=1, keepdims=True)
    won -= 0.02
    return Amounts.of(np.full(len(who), seats), who.ravel(), won.ravel())


def accuracy(repeats, edge=0.2):
    """Tabulate the bias and coverage in each case, from so many pools with this edge and as many with none."""
    rows = []
    for seed, (name, case) in enumerate(CASES.items()):
        rng = np.random.default_rng(seed)
        value, low, high = _estimates(made_up.pool(rng, edge=edge, **USUAL | case) for _ in range(repeats))
        _, low_if_fair, _ = _estimates(made_up.pool(rng, edge=0, **USUAL | case) for _ in range(repeats))
        bias = np.sqrt(np.mean(value**2)) / edge - 1
        covered = np.mean((low <= edge) & ~(high < edge))
        rows.append([name, f"{bias:+.0%}", f"{covered:.0%}", f"{np.mean(low_if_fair == 0):.0%}"])
    return pd.DataFrame(rows, columns=["Pool", "Bias", "Covers the edge", "A lottery's reaches 0"])


def lotteries(repeats):
    """Tabulate how often the interval reaches 0 in a fair lottery of 30 players, half of whom risk a rare loss."""
    rng = np.random.default_rng(0)
    rows = []
    for games in (5, 20):
        row = [games]
        for losses in (0, 1, 2):
            _, low, _ = _estimates(made_up.unmet_losses(rng, 30, games, 0.5, losses) for _ in range(repeats))
            row.append(f"{np.mean(low == 0):.0%}")
        rows.append(row)
    return pd.DataFrame(rows, columns=["Matches each", "The loss never came", "It came once", "It came twice"])


def _estimates(pools):
    """Return the values, lower ends and upper ends of the pools' edges. A missing upper end is NaN."""
    edges = (Method("edge")(pool, Run(0)) for pool in pools)
    return np.array([(edge.value, edge.low, edge.high) for edge in edges], float).T


if __name__ == "__main__":
    pools_of_each_kind = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    print(render(accuracy(pools_of_each_kind), "markdown"))
    print(render(lotteries(pools_of_each_kind), "markdown"))
