"""Every population that was tried for `selfplay-spread`, and how well each orders games as people's ratings do.

python -m benchmarks.population

The leave-one-out figure ranks each game by the population that agrees best on all the other games.

python -m benchmarks.population fallback

sets the rungs of `uct`, which games without an evaluation get, against the usual ones, in games that have one.
Rungs of `alphabeta` that value a position by a few random playouts agreed with the usual ones less well than those of
`uct`, and so are not offered.
"""

import sys

import numpy as np
import pandas as pd

from ratings.common.run import Run
from ratings.loading.published import published_measures
from ratings.methods import Method
from ratings.stats.match_log import duel_log
from reports.ranking.agreement import rank_correlations
from reports.tables import render
from simulate.agents import load_agent
from simulate.games import load_game
from simulate.play.population import RUNGS, rungs_of, season
from simulate.play.series import PlayConditions

PLAYERS, MATCHES, WORK = 24, 400, 1_000_000_000
SEED = 2  # not the study's, whose matches are thus a fresh sample
QUICK_MATCHES = 600
QUICK_GAMES = (
    "connect-four kalah tic-tac-toe tic-tac-toe-misere quantik quarto ultimate-tic-tac-toe reversi pig ur squadro "
    "checkers pylos"
)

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


def spread(name, agents, matches=MATCHES):
    """The latent spread of the rungs themselves, which is less noisy than that of so few players."""
    played = season(load_game(name), agents, PLAYERS, matches, PlayConditions(SEED), WORK)
    pairs, lead = played.seating % RUNGS, played.outcomes.payoffs @ [1, -1]
    unlike = pairs[:, 0] != pairs[:, 1]
    found = Method("latent")(duel_log(RUNGS, pairs[unlike], (np.sign(lead[unlike]) + 1) / 2), Run(SEED).quick())
    print(name, agents[0].name, found.value, file=sys.stderr, flush=True)
    return np.inf if found.value is None else found.value


def left_out(spreads, human):
    """Each game's rank under the population that is best without it, and that population's name."""
    best = {game: spreads.drop(game).corrwith(human.drop(game), method="spearman").idxmax() for game in human.index}
    return pd.Series({game: spreads[name].rank()[game] for game, name in best.items()}), pd.Series(best)


def main():
    human = pd.Series({key.game: row.value for key, row in published_measures() if key.source == "shepherd2026"})
    human = human[[key.game for key, _ in published_measures() if key.method == "rating-sd"]]  # the 23 it was chosen on
    dice = pd.Series({name: load_game(name).chance for name in human.index})
    spreads = pd.DataFrame(
        {label: {name: spread(name, rungs(options)) for name in human.index} for label, options in POPULATIONS.items()}
    )
    ranks, chosen = left_out(spreads, human)
    columns = spreads.assign(**{"leave-one-out": ranks, "knowing which have dice": -1.0 * dice})

    def rho(column, games):
        found = rank_correlations(pd.DataFrame({"ours": column, "human": human})[games]).iloc[0]
        return "" if pd.isna(found.spearman) else f"{found.spearman:.2f} [{found.low:.2f}, {found.high:.2f}]"

    rows = [(label, rho(column, human > 0), rho(column, ~dice)) for label, column in columns.items()]
    print(render(pd.DataFrame(rows, columns=["population", "all games", "without dice"]), "markdown"))
    print(chosen.value_counts().to_string())


def fallback():
    spreads = pd.DataFrame(
        {"game": name} | {search: spread(name, rungs_of(search), QUICK_MATCHES) for search in ("alphabeta", "uct")}
        for name in QUICK_GAMES.split()
    )
    print(render(spreads, "markdown"))
    print(f"Spearman's rho: {spreads.uct.corr(spreads.alphabeta, method='spearman'):.2f}")
    print(f"root mean square difference: {np.sqrt(((spreads.uct - spreads.alphabeta) ** 2).mean()):.0f}")


if __name__ == "__main__":
    fallback() if sys.argv[1:] == ["fallback"] else main()
