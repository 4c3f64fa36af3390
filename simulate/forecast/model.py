"""From a game's features to the spread of people: a product of powers, and the choice of the features in it.

Errors grow about as the root of the spread. So the fit is a Poisson regression, and errors are taken between roots.
"""

import itertools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Features = Mapping[str, Any]  # by name: a figure, or an array of them

# Every model has an amount of choice and the share of choice, so that it gives 0 where choices are absent or idle.
AMOUNTS = (
    "turns",
    "bits",
    "random_bits",
    "bits_per_surprise",
    "competent_bits_per_surprise",
    "random_bits_per_surprise",
    "bits_per_weighted_surprise",
)
SHARE = "random_choice_share"
LUCK = ("surprises", "chance_bits", "chance")
THIRD_GAINS = 0.05  # the part of the error that a third feature must remove, as some always does a little by chance
COVERAGE = 0.95
NEWTON_STEPS = 8


class Model(NamedTuple):
    """The spread is `scale` times each feature's term to its power."""

    scale: float
    powers: dict[str, float]

    def predict(self, features: Features) -> Floats:
        """Return the forecast spread: one figure, or an array of them if the features are arrays."""
        factors = [term(name, features[name]) ** power for name, power in self.powers.items()]
        return self.scale * np.prod(factors, axis=0)


def term(name: str, value: Any) -> Floats:
    """Return a feature as the model takes it. Counts span a thousandfold, so they go by their logarithms."""
    values = np.asarray(value, float)
    if name == SHARE:
        return values
    if name in AMOUNTS:
        return np.log2(1 + values)  # 0 where there is nothing to choose
    return np.log2(2 + values)  # 1 where there is no luck


def logs(names: tuple[str, ...], features: Features) -> Floats:
    """Return the logarithms of the terms, with a column for each name."""
    return np.stack([np.log(np.maximum(term(name, features[name]), 1e-9)) for name in names], axis=-1)


def candidates() -> list[tuple[str, ...]]:
    """Return every set of features that is tried: an amount of choice, the share of choice, and perhaps a third."""
    pairs = [(amount, SHARE) for amount in AMOUNTS]
    with_third = [*itertools.combinations(AMOUNTS, 2), *itertools.product(AMOUNTS, LUCK)]
    triples = [(amount, SHARE, third) for amount, third in with_third]
    return [*pairs, *triples]


def fit(features: Features, people: Floats) -> Model:
    """Choose the candidate that best predicts each game's spread among `people` from the others, and fit it to all."""
    n_games = len(people)
    all_then_each_left_out = np.vstack([np.ones(n_games), 1 - np.eye(n_games)])
    best_model = Model(0, {})
    best_error = math.inf
    for names in candidates():
        design = np.c_[np.ones(n_games), logs(names, features)]
        (intercept, *powers), *without_each = _regress(design, people, all_then_each_left_out)
        forecasts = np.exp((design * without_each).sum(axis=1))
        errors = np.sqrt(forecasts) - np.sqrt(people)
        error = np.sqrt(np.mean(errors**2)) / (1 - THIRD_GAINS) ** (len(names) - 2)
        model = Model(math.exp(intercept), {name: float(power) for name, power in zip(names, powers, strict=True)})
        vanishes_without_choice = all(power > 0 for name, power in model.powers.items() if name not in LUCK)
        if vanishes_without_choice and error < best_error:
            best_model = model
            best_error = error
    return best_model


def left_out(features: Features, people: Floats) -> Floats:
    """Return each game's forecast from a model that was both chosen and fitted without it."""
    forecasts = []
    for game in range(len(people)):
        model = fit({name: np.delete(values, game) for name, values in features.items()}, np.delete(people, game))
        forecasts.append(model.predict({name: values[game] for name, values in features.items()}))
    return np.array(forecasts)


def margin(forecasts: Floats, people: Floats) -> float:
    """Return the error between roots that a further game stays within with probability COVERAGE (conformal)."""
    errors = np.sort(np.abs(np.sqrt(forecasts) - np.sqrt(people)))
    rank = min(len(errors), math.ceil(COVERAGE * (len(errors) + 1)))
    return float(errors[rank - 1])


def interval(forecast: float, error: float, measured: tuple[float, float]) -> tuple[float, float]:
    """Return the prediction interval: the model's `error`, widened by the `measured` interval from sampling."""
    root = math.sqrt(forecast)
    below, above = (math.hypot(error, math.sqrt(end) - root) for end in measured)
    return max(0.0, root - below) ** 2, (root + above) ** 2


def _regress(design: Floats, people: Floats, weights: Floats) -> Floats:
    """Return the coefficients of a Poisson regression by Newton's method, for each row of the games' weights."""
    coefficients = np.tile(np.linalg.lstsq(design, np.log(people), rcond=None)[0], (len(weights), 1))
    for _ in range(NEWTON_STEPS):
        fitted = np.exp(coefficients @ design.T)
        curvature = (design.T * (weights * fitted)[:, None, :]) @ design + 1e-9 * np.eye(design.shape[1])
        gradient = (weights * (people - fitted)) @ design
        coefficients += np.linalg.solve(curvature, gradient[..., None])[..., 0]
    return coefficients
