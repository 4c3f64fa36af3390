"""Which reference games a game is like, and how it differs from them all."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from simulate.core.game import Game
from simulate.forecast.model import SHARE, Features, Floats, term
from simulate.forecast.reference import features_of, reference_games, shipped_model

NEAREST = 3  # the reference games that are named
MUCH_LESS = 0.75  # of the fewest bits of choice in a reference game
LITTLE_CHANCE = 0.9  # a share of choice. Below it, a game with little to choose is forecast low anyway
MOST_SIDES = 4  # in the reference games


def nearest(game: Game, features: Mapping[str, float]) -> list[str]:
    """Return the reference games closest in the model's features. Those that agree in having chance come first."""
    games = reference_games()
    differs_in_chance = features_of(games)["chance"] != features["chance"]
    order = np.lexsort((_distances(features), differs_in_chance))
    return [games[index].game for index in order if Path(games[index].spec).name != game.name][:NEAREST]


def ways_unlike(game: Game, features: Mapping[str, float]) -> Iterator[str]:
    """Yield a clause for each way in which the game lies outside the reference games."""
    known = features_of(reference_games())
    between_references = np.array([_distances(reference.features) for reference in reference_games()])
    to_nearest_other = np.sort(between_references)[:, 1]  # the first column is each game's distance to itself
    if _distances(features).min() > to_nearest_other.max():
        yield "none has a similar mix of choice and chance"
    if features["bits"] < known["bits"].min() * MUCH_LESS and features[SHARE] > LITTLE_CHANCE:
        yield "it offers much less choice, so people may simply solve it"
    if features["draws"] > (1 + known["draws"].max()) / 2:
        yield "far more of its matches are drawn"
    if game.sides > MOST_SIDES:
        yield "it has more players"
    if game.amounts:
        yield "it is played for amounts, and they for a win"


def _distances(features: Mapping[str, float]) -> Floats:
    """Return the distance to each reference game, with each feature in units of its deviation among them."""
    known = _place(features_of(reference_games()))
    return np.linalg.norm((known - _place(features)) / known.std(axis=0), axis=1)


def _place(features: Features) -> Floats:
    """Return the coordinates by which games are compared: the terms of the model's features and of the share."""
    model, _ = shipped_model()
    names = list(model.powers)
    if SHARE not in names:
        names.append(SHARE)
    return np.stack([term(name, features[name]) for name in names], axis=-1)
