"""How often the 95% intervals of `balance` under `td` hold the truth, which is the mean over all trainings.

The trainings are very short, so that there can be many runs. It takes about four minutes.

python -m benchmarks.training_luck
"""

import sys

import numpy as np
import pandas as pd

from reports.tables import render
from simulate.agents import load_agent
from simulate.estimates import Z
from simulate.experiments import Budget, balance
from simulate.games import load_game
from simulate.play.series import PlayConditions
from simulate.sweeps import difference

RUNS = 200
AGENT = "td:choices=6000"
MATCHES = 2000
CASES = [("no-thanks", "players=3", "players=4"), ("agram", "players=2", "players=3")]


def share_held(intervals):
    """Return the share of the intervals that hold the mean of all their values."""
    values, lows, highs = np.transpose(intervals)
    return np.mean((lows <= values.mean()) & (values.mean() <= highs))


def of_matches_alone(row):
    """Return the interval that takes no notice of the luck of training."""
    half_width = Z * np.sqrt(row.value * (1 - row.value) / row.n)
    return row.value, row.value - half_width, row.value + half_width


def case(name, *variants, runs):
    games = [load_game(f"{name}:{options}") for options in variants]
    pairs = []
    for seed in range(runs):
        conditions = PlayConditions(seed, 1, tapes_of=name)
        pairs.append([balance.run(game, load_agent(AGENT), Budget(MATCHES), conditions) for game in games])
    by_variant = list(zip(*pairs, strict=True))
    return {
        "variants": f"{name}: {', '.join(variants)}",
        "runs": runs,
        "scores": np.mean([share_held([row[:3] for row in rows]) for rows in by_variant]),
        "difference": share_held([difference(second, first) for first, second in pairs]),
        "scores, by the matches alone": np.mean([share_held(list(map(of_matches_alone, rows))) for rows in by_variant]),
    }


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else RUNS
    print(render(pd.DataFrame(case(*one, runs=runs) for one in CASES), "markdown"))
