"""How far `latent` is from the truth on made-up rating lists, and on Board Game Arena's real ones.

python -m benchmarks.rating_lists made-up [LISTS]   # the bias and coverage of each kind, over LISTS lists of it
python -m benchmarks.rating_lists site FOLDER       # fit the two constants for the site to its lists in FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.made_up_lists import played_list
from ratings.common.run import Run
from ratings.methods import ListMethod
from ratings.stats.lists import shelter
from ratings.stats.lists.listed import Listed
from ratings.stats.lists.spread import played_ladders
from reports.tables import render

# Markus Shepherd's figures from the site's match logs (see data/README.md), by how the file of each list is named.
FROM_MATCH_LOGS = {
    "Agricola": 155.6,
    "Azul": 104.5,
    "Carcassonne": 118.9,
    "Catan": 56.7,
    "Quoridor": 191.3,
    "TicketToRide": 82.2,
    "Yatzy": 21.4,
}

# Each kind's name, true spread, options of `played_list`, and options of `as_published`.
KINDS = [
    ("Elo, 15 games", 180, {"games": 15}, {}),
    ("Elo, 25 games for everyone", 180, {"games": 25, "unevenness": 0}, {}),
    ("Elo, 100 games", 300, {"games": 100}, {}),
    ("A lucky game, 40 games", 50, {"games": 40}, {}),
    ("A coin flip, K = 32", 0, {"k": 32}, {}),
    ("K = 32", 180, {"k": 32}, {}),
    ("K = 40, then 20", 180, {"rule": "falling"}, {}),
    ("Glicko", 200, {"rule": "glicko"}, {}),
    ("300 players", 180, {"players": 300, "games": 40}, {}),
    ("Paired by rating", 180, {"paired": True, "games": 40}, {}),
    ("30% draws", 180, {"draws": 0.3}, {}),
    ("Better players play more", 180, {"link": 0.5}, {}),
    ("A floor 100 below the start", 200, {"games": 50, "floor": 1400}, {}),
    ("The lowest 40% cut off", 250, {"games": 60}, {"cut": 0.4}),
    ("Board Game Arena's rules", 150, {"rule": "bga"}, {}),
    ("The same, paired by rating", 150, {"rule": "bga", "paired": True}, {}),
    ("No games given: 500 each", 200, {"games": 500, "unevenness": 0}, {"with_games": False}),
    ("No games given: 500 each, 40% cut off", 200, {"games": 500, "unevenness": 0}, {"with_games": False, "cut": 0.4}),
    ("No games given: 100", 200, {"games": 100}, {"with_games": False}),
    ("No games given: 15", 180, {"games": 15}, {"with_games": False}),
    ("No games given: a coin flip", 0, {"games": 40}, {"with_games": False}),
    ("No games given: Board Game Arena's rules", 150, {"rule": "bga"}, {"with_games": False}),
    ("A histogram in bins of 50: 300 games", 200, {"games": 300, "unevenness": 0.7}, {"bins": 50}),
]


def as_published(made_up, *, with_games=True, cut=0.0, bins=0):
    """Turn a made-up list into what a site shows of it: without its lowest share `cut`, or in `bins` of that width."""
    shown = made_up.ratings >= np.quantile(made_up.ratings, cut)
    ratings = made_up.ratings[shown]
    if bins:
        lows, players = np.unique(ratings // bins * bins, return_counts=True)
        return Listed(lows + bins / 2, players.astype(float), np.full(len(lows), float(bins)))
    return Listed(ratings, np.ones(len(ratings)), np.zeros(len(ratings)), made_up.games[shown] if with_games else None)


def row_of_kind(number, lists):
    """Measure some lists of one kind, with no option given."""
    name, spread, played, published = KINDS[number]
    plain, figures = [], []
    for index in range(lists):
        listed = as_published(played_list(np.random.default_rng([24, number, index]), spread, **played), **published)
        plain.append(ListMethod("rating-sd")(listed, Run(index)).value)
        estimate = ListMethod("latent")(listed, Run(index))
        if estimate.value is not None:
            figures.append((estimate.value, estimate.low, estimate.high or np.inf))
    row = {"List": name, "Truth": spread, "rating-sd": f"{np.mean(plain):.0f}"}
    row["Figures"] = f"{len(figures)} of {lists}"
    if figures:
        value, low, high = np.array(figures).T
        row["latent"] = f"{value.mean():.0f}"
        row["Range"] = f"{value.min():.0f} to {value.max():.0f}"
        row["Usual interval"] = f"{np.median(low):.0f} to {np.median(high):.0f}"
        row["Covered"] = str(np.sum((low <= spread) & (spread <= high)))
    return row


def site_table(folder):
    """Fit the line from the ladders' reading of a list to the figure from match logs, and print its numbers."""
    readings = []
    for game in FROM_MATCH_LOGS:
        (path,) = Path(folder).glob(f"{game}_*")
        ratings = pd.read_csv(path, keep_default_na=False).drop_duplicates("Name")["ELO"].to_numpy(float)
        readings.append(shelter.read_as_the_site(ratings, played_ladders()))
    readings = np.array(readings)
    truths = shelter.position_of(np.array(list(FROM_MATCH_LOGS.values())))
    line = np.polyfit(readings, truths, 1)
    residuals = truths - np.polyval(line, readings)
    print(f"slope {line[0]:.3f}, intercept {line[1]:.3f}, residual error {np.sqrt(residuals @ residuals / 5):.3f}")
    print(f"the readings' mean {readings.mean():.3f}, and variance {readings.var():.3f}")

    rows = []
    for index, (game, figure) in enumerate(FROM_MATCH_LOGS.items()):
        without_it = np.polyfit(np.delete(readings, index), np.delete(truths, index), 1)
        positions = {
            "Ladders alone": readings[index],
            "latent": np.polyval(line, readings[index]),
            "Fitted without it": np.polyval(without_it, readings[index]),
        }
        spreads = {name: f"{shelter.spread_at(position):.0f}" for name, position in positions.items()}
        rows.append({"Game": game, "Match logs": f"{figure:.0f}", **spreads})
    return rows


if __name__ == "__main__":
    if sys.argv[1] == "site":
        table = site_table(sys.argv[2])
    else:
        table = [row_of_kind(number, int(sys.argv[2]) if sys.argv[2:] else 4) for number in range(len(KINDS))]
    print(render(pd.DataFrame(table).fillna(""), "markdown"))
