"""The games with a figure from people, the model that was fitted to them, and how well it predicts each from the rest.

`refit` writes the tables that are read here. Nothing here needs numba.
"""

import csv
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np

from simulate import specs
from simulate.forecast.model import Floats, Known, Model

GAMES, MODEL = "forecast_games.csv", "forecast_model.csv"
SCALE, MARGIN = "scale", "margin"  # the rows of MODEL beside its powers
CHECKOUT = Path(__file__).parents[2]  # which has the games that are not built in


@dataclass(frozen=True)
class ReferenceGame:
    """A game with a spread measured among `people`.

    `forecast`, `low` and `high` come from a model that was chosen and fitted without this game.
    """

    game: str
    spec: str  # the rules as they are rated: a built-in game, or a file of the checkout
    version: int
    people: float
    weight: float  # in the fit. It is 1 for a figure that is beyond doubt
    forecast: float
    low: float
    high: float
    features: dict[str, float]

    @property
    def chance(self) -> bool:
        """Whether the game has chance, or hides anything."""
        return bool(self.features["chance"])

    @property
    def built_in(self) -> bool:
        """Whether the engine has the game. If not, only a checkout can play it."""
        return specs.game_file(self.spec) is None

    @property
    def shipped_as(self) -> str:
        """The name of the game's rows in the shipped table. That of a file is the one by which people know it."""
        return self.spec if self.built_in else self.game


@dataclass(frozen=True)
class Accuracy:
    """How well each reference game is forecast by a model that left it out.

    The baseline gives a game the mean of the other games that are like it in having chance or not.
    """

    n: int
    spearman: float
    spearman_with_chance: float
    spearman_without_chance: float
    rmse: float
    rmse_with_chance: float
    coverage: float
    baseline_spearman: float
    baseline_rmse: float


def rows_of(table: str) -> list[dict[str, str]]:
    """Read the rows of a CSV file that ships with the package."""
    return list(csv.DictReader((resources.files("ratings_data") / table).read_text("utf-8").splitlines()))


@functools.cache
def reference_games() -> Sequence[ReferenceGame]:
    """Return the shipped reference games, from the widest spread down."""
    games = []
    for row in rows_of(GAMES):
        game = ReferenceGame(
            game=row.pop("game"),
            spec=row.pop("spec"),
            version=int(row.pop("version")),
            people=float(row.pop("people")),
            weight=float(row.pop("weight")),
            forecast=float(row.pop("forecast")),
            low=float(row.pop("low")),
            high=float(row.pop("high")),
            features={name: float(value) for name, value in row.items()},  # all the other columns
        )
        games.append(game)
    return tuple(games)


def features_of(games: Sequence[ReferenceGame]) -> dict[str, Floats]:
    """Return the games' features by name, each as an array with an entry for each game."""
    return {name: np.array([game.features[name] for game in games]) for name in games[0].features}


def known(games: Sequence[ReferenceGame]) -> Known:
    """Return the games in the form to which a model is fitted."""
    people, weights = np.array([(game.people, game.weight) for game in games]).T
    return Known(features_of(games), people, weights)


def playable(spec: str) -> str:
    """Return a reference game's spec in a form that loads from any folder."""
    return str(CHECKOUT / spec) if specs.game_file(spec) else spec


@functools.cache
def shipped_model() -> tuple[Model, float]:
    """Return the shipped model, and its margin of error."""
    numbers = {row["term"]: float(row["value"]) for row in rows_of(MODEL)}
    scale = numbers.pop(SCALE)
    margin = numbers.pop(MARGIN)
    return Model(scale, numbers), margin


def accuracy(games: Sequence[ReferenceGame] = ()) -> Accuracy:
    """Compare the forecasts of `games`, by default the shipped ones, with their spreads among people."""
    games = games or reference_games()
    people, forecast, low, high = np.array([(game.people, game.forecast, game.low, game.high) for game in games]).T
    chance = np.array([game.chance for game in games])
    others_alike = (chance[:, None] == chance) & ~np.eye(len(games), dtype=bool)
    baseline = others_alike @ people / others_alike.sum(axis=1)

    def spearman(one: Floats, other: Floats) -> float:  # scipy.stats is slow to import
        wins = [np.sign(np.subtract.outer(values, values, dtype=float)).sum(axis=1) for values in (one, other)]
        return float(np.corrcoef(wins)[0, 1])

    def rmse(errors: Floats) -> float:
        return float(np.sqrt(np.mean(errors**2)))

    return Accuracy(
        n=len(games),
        spearman=spearman(forecast, people),
        spearman_with_chance=spearman(forecast[chance], people[chance]),
        spearman_without_chance=spearman(forecast[~chance], people[~chance]),
        rmse=rmse(forecast - people),
        rmse_with_chance=rmse((forecast - people)[chance]),
        coverage=float(np.mean((low <= people) & (people <= high))),
        baseline_spearman=spearman(~chance, people),
        baseline_rmse=rmse(baseline - people),
    )
