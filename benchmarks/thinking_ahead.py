"""Whether the Elo of thinking ahead, or any other candidate, would sharpen the forecast. It prints two Markdown tables.

python -m benchmarks.thinking_ahead, which takes about ten processor minutes.

In each reference game with chance, `td` is trained with two seeds, and plays with and without looking ahead. Each
candidate is then offered to the forecast's fit, and judged by nested leave-one-out.
"""

import math

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from reports.tables import render
from simulate.agents import load_agent
from simulate.forecast import model
from simulate.forecast.reference import known, playable, reference_games
from simulate.games import load_game
from simulate.play.series import PlayConditions
from simulate.play.td_trial import duel

SEEDS = 2, 3
CHOICES = 1_500_000  # of each training
MATCHES, WORK = 6000, 100_000_000  # of each duel
THINKING = model.Candidate({"thinking": 1, "chance": 0})  # only games with chance have it, so they get their own level


def elo_of_thinking(spec, seed):
    game = load_game(playable(spec))
    habit = load_agent("td", choices=CHOICES, seed=seed, features=False)
    thinker = load_agent(habit.name, lookahead=True)
    score = np.clip(duel(game, thinker, habit, MATCHES, PlayConditions(seed), WORK).score, 0.01, 0.99)
    return 400 * math.log10(score / (1 - score))


def scores(games, elo):
    """Tabulate the errors among the games with chance, when each candidate is on offer. `elo` is by game."""
    table = known(games)
    thinking = [2 + math.sqrt(max(elo[game.game], 0)) if game.chance else 0 for game in games]
    table = table._replace(features=table.features | {"thinking": np.array(thinking)})
    candidates = [THINKING, *model.CANDIDATES]
    offers = {"none": [], **{next(iter(one.signs)): [one] for one in candidates}, "all": candidates}
    chance = table.features["chance"] > 0
    people = table.people[chance]
    rows = []
    for name, offered in offers.items():
        forecasts = model.left_out(table, offered)[chance]
        error = math.sqrt(np.mean((forecasts - people) ** 2))
        rows.append({"on offer": name, "rho": f"{spearmanr(forecasts, people).statistic:.2f}", "error": f"{error:.1f}"})
    return pd.DataFrame(rows)


def main():
    games = reference_games()
    by_seed = {game.game: [elo_of_thinking(game.spec, seed) for seed in SEEDS] for game in games if game.chance}
    elos = pd.DataFrame.from_dict(by_seed, "index", columns=[f"seed {seed}" for seed in SEEDS])
    print(render(elos.round().astype(int).reset_index(names="game"), "markdown"))
    print(render(scores(games, elos.mean(axis=1)), "markdown"))


if __name__ == "__main__":
    main()
