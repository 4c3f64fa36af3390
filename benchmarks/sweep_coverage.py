"""How often the 95% interval of a sweep's difference holds the truth, and how much the shared tapes narrow it.

python -m benchmarks.sweep_coverage
"""

import numpy as np
import pandas as pd

from reports.tables import render
from simulate.agents import load_agent
from simulate.experiments import Budget, load_experiment
from simulate.games import load_game
from simulate.play.series import PlayConditions
from simulate.sweeps import difference, replicated

SWEEPS = 300
LONG = 400_000  # matches, for a truth

# The measure, its agent, the game, its two variants, and the matches of each.
CASES = [
    ("balance", "random", "pig", "target=10", "target=11", 30),
    ("balance", "random", "pig", "target=10", "target=11", 500),
    ("balance", "random", "pig", "target=5", "target=40", 500),
    ("balance", "random", "tic-tac-toe", "skill=0.9", "skill=0.91", 200),
    ("order", "pipmc:rollouts=2", "pig", "target=10", "target=12", 200),
    ("fairness", "random", "pig", "target=10", "target=12", 200),
    ("seed-effect", "random", "pig", "target=10", "target=12", 400),
]


def measured(experiment, agent, games, matches, seed):
    conditions = PlayConditions(seed, 1, tapes_of="shared")
    return [experiment.measure(game, load_agent(agent), Budget(matches), conditions)[""] for game in games]


def case(method, agent, name, first, second, matches):
    games, experiment = [load_game(f"{name}:{options}") for options in (second, first)], load_experiment(method)
    truth, found, apart = difference(*measured(experiment, agent, games, LONG, -1)).value, [], []
    for seed in range(SWEEPS):
        rows = measured(replicated(experiment), agent, games, matches, seed)
        found.append(difference(*rows))
        apart.append(difference(*(row._replace(details={}) for row in rows)))
    (_, low, high), (_, wide_low, wide_high) = (np.array(gaps, float).T for gaps in (found, apart))
    return {"measure": method, "variants": f"{name}: {first}, {second}", "matches": matches} | {
        "covers": np.mean((low <= truth) & (truth <= high)),
        "width, against unpaired": np.mean(high - low) / np.mean(wide_high - wide_low),
    }


if __name__ == "__main__":
    print(render(pd.DataFrame(case(*one) for one in CASES), "markdown"))
