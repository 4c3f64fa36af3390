"""Play the ladders that a list from Board Game Arena is compared with, and write them to `data/bga_ladders.csv`.

python -m benchmarks.bga_ladders
"""

import math
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import qmc

from ratings.stats.lists import shelter
from ratings.systems import System

LADDERS = 2048
MOST_PLAYERS = 6000
SEATS = 600_000  # a ladder of very active players has fewer of them, so as to take about this many


def played_ladder(index: int) -> dict[str, float]:
    """Play one of the ladders, which together cover spreads, activity and its link with skill evenly."""
    of_spread, of_games, of_unevenness, of_link = qmc.Sobol(4, scramble=False).fast_forward(index + 1).random(1)[0]
    lowest, highest = shelter.position_of(0), shelter.position_of(shelter.WIDEST)
    spread = shelter.spread_at(lowest + of_spread * (highest - lowest))
    median_games = 1.5 * 80**of_games
    unevenness = 2.4 * of_unevenness
    link = 0.6 * of_link

    players = int(np.clip(SEATS / (median_games * math.exp(unevenness**2 / 2)), 2000, MOST_PLAYERS))
    games = median_games * np.exp(unevenness * ndtri((np.arange(players) + 0.5) / players))
    games = np.clip(games.round(), 1, shelter.MOST_GAMES).astype(int)
    rule = System("bga")
    ratings = shelter.play(games, spread, link, lambda log: rule(log).ratings, np.random.default_rng(index))
    below_shelter, height, beginners = shelter.shape(ratings)
    made_with = {"ladder": index, "spread": spread, "games": median_games, "unevenness": unevenness, "link": link}
    return made_with | {"below_shelter": below_shelter, "height": height, "beginners": beginners}


if __name__ == "__main__":
    table = pd.DataFrame([played_ladder(index) for index in range(LADDERS)]).dropna()
    table.to_csv(Path(__file__).parents[1] / "data" / "bga_ladders.csv", index=False, float_format="%.4g")
