"""Every population that was tried for `selfplay-spread`, and how well each orders games as people's ratings do.

python -m benchmarks.population

The leave-one-out figure ranks each game by the population that agrees best on all the other games.
"""

import sys

import numpy as np
import pandas as pd

from ratings.matchlog import duel_log
from ratings.methods import Method, Run
from ratings.published import published_measures
from reports.agreement import agreement
from reports.tables import render
from simulate.agents import load_agent
from simulate.games import load_game
from simulate.population import RUNGS, season
from simulate.series import Conditions

PLAYERS, MATCHES, WORK = 24, 400, 1_000_000_000
SEED = 2  # not the study's, whose matches are thus a fresh sample

# Each option's value on the weakest and on the strongest rung.
POPULATIONS = {
    "blunders": {"nodes": (400, 400), "blunder": (0.24, 0.015)},
    "budgets": {"nodes": (200, 1600)},
    "careless moves": {"nodes": (600, 600), "careless": (0.3, 0.02)},
    "budgets per legal move, careless moves": {"nodes": (4, 32), "careless": (0.2, 0.025), "per_move": (1, 1)},
    "budgets, careless moves": {"nodes": (200, 1600), "careless": (0.2, 0.025)},
}


def rungs(options):
    steps = {option: np.geomspace(*ends, RUNGS).round(4 * (ends[0] < 1)) for option, ends in options.items()}
    return [
        load_agent("alphabeta:" + ",".join(f"{key}={steps[key][rung]:g}" for key in steps)) for rung in range(RUNGS)
    ]


def spread(name, options):
    """The latent spread of the rungs themselves, which is less noisy than that of so few players."""
    played = season(load_game(name), rungs(options), PLAYERS, MATCHES, Conditions(SEED), WORK)
    pairs, lead = played.seating % RUNGS, played.outcomes.payoffs @ [1, -1]
    unlike = pairs[:, 0] != pairs[:, 1]
    found = Method("latent")(duel_log(RUNGS, pairs[unlike], (np.sign(lead[unlike]) + 1) / 2), Run(SEED).quick())
    print(name, options, found.value, file=sys.stderr, flush=True)
    return np.inf if found.value is None else found.value


def left_out(spreads, human):
    """Each game's rank under the population that is best without it, and that population's name."""
    best = {game: spreads.drop(game).corrwith(human.drop(game), method="spearman").idxmax() for game in human.index}
    return pd.Series({game: spreads[name].rank()[game] for game, name in best.items()}), pd.Series(best)


def main():
    human = pd.Series({key.game: row.value for key, row in published_measures() if key.source == "shepherd2026"})
    dice = pd.Series({name: load_game(name).chance for name in human.index})
    spreads = pd.DataFrame(
        {label: {name: spread(name, options) for name in human.index} for label, options in POPULATIONS.items()}
    )
    ranks, chosen = left_out(spreads, human)
    columns = spreads.assign(**{"leave-one-out": ranks, "knowing which have dice": -1.0 * dice})

    def rho(column, games):
        found = agreement(pd.DataFrame({"ours": column, "human": human})[games]).iloc[0]
        return "" if pd.isna(found.spearman) else f"{found.spearman:.2f} [{found.low:.2f}, {found.high:.2f}]"

    rows = [(label, rho(column, human > 0), rho(column, ~dice)) for label, column in columns.items()]
    print(render(pd.DataFrame(rows, columns=["population", "all games", "without dice"]), "markdown"))
    print(chosen.value_counts().to_string())


if __name__ == "__main__":
    main()
