"""From a game's features to the spread of people: a product of powers, and the choice of the features in it.

Errors grow about as the root of the spread. So the fit is a Poisson regression, and errors are taken between roots.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Features = Mapping[str, Any]  # by name: a figure, or an array of them

# Every model has an amount of choice and a share of choice, so that it gives 0 where choices are absent or idle.
PLAN = "plan_bits"
AMOUNTS = ("turns", "bits", PLAN)
SHARE = "random_choice_share"
CAREFUL_SHARE = "careful_choice_share"
CARE = 4.5  # the odds of the share under random play over those under `softmax`, in the median built-in game
LEAST_GAIN = 0.1  # the part of the error among games with chance that a candidate must remove
COVERAGE = 0.95
NEWTON_STEPS = 8


class Candidate(NamedTuple):
    """A change that is tried on a model."""

    signs: dict[str, int]  # the features that it adds, each with the sign that its power must have, or 0 for either
    replaces: str | None = None


CANDIDATES = (
    Candidate({CAREFUL_SHARE: 1}, replaces=SHARE),
    Candidate({"gambles": -1}),
    Candidate({"dice": -1}),
)


class Known(NamedTuple):
    """The games that a model is fitted to. Each array has an entry for each game."""

    features: Mapping[str, Floats]
    people: Floats  # the spread among them
    weights: Floats

    def without(self, game: int) -> "Known":
        """Return all the games but the one with this index."""
        features = {name: np.delete(values, game) for name, values in self.features.items()}
        return Known(features, np.delete(self.people, game), np.delete(self.weights, game))


class Model(NamedTuple):
    """The spread is `scale` times each feature's term to its power."""

    scale: float
    powers: dict[str, float]

    def predict(self, features: Features) -> Floats:
        """Return the forecast spread: one figure, or an array of them if the features are arrays."""
        factors = [term(name, features[name]) ** power for name, power in self.powers.items()]
        return self.scale * np.prod(factors, axis=0)


class _Trial(NamedTuple):
    """A model, and its errors when each game is predicted from the others."""

    model: Model
    signs: dict[str, int]  # of its features, but for the amount of choice
    error: float  # between roots, over all games
    error_with_chance: float  # in Elo points


def careful(share: Floats) -> Floats:
    """Return the share of choice among players whose choices vary CARE times less than those behind `share`."""
    return share / (share + CARE * (1 - share))


def term(name: str, value: Any) -> Floats:
    """Return a feature as the model takes it."""
    values = np.asarray(value, float)
    if name in (SHARE, CAREFUL_SHARE):
        return values
    if name in AMOUNTS:
        return np.log2(1 + values)  # counts span a thousandfold. This is 0 where there is nothing to choose
    return 1 + values


def fit(known: Known, candidates: Sequence[Candidate] = CANDIDATES) -> Model:
    """Choose a model's features, and fit it.

    The candidates are added one at a time, the best first, for as long as one removes LEAST_GAIN of the error among the
    games with chance. Each error is that of predicting every game from the others.
    """
    best = _with_best_amount(known, {SHARE: 1})
    if best is None:
        raise ValueError("people's spreads do not rise with the amount and the share of choice")
    while True:
        trials = []
        for candidate in candidates:
            kept = {name: sign for name, sign in best.signs.items() if name != candidate.replaces}
            trial = _with_best_amount(known, kept | candidate.signs)
            if trial and trial.error_with_chance < (1 - LEAST_GAIN) * best.error_with_chance:
                trials.append(trial)
        if not trials:
            return best.model
        best = min(trials, key=lambda trial: trial.error_with_chance)


def left_out(known: Known, candidates: Sequence[Candidate] = CANDIDATES) -> Floats:
    """Return each game's forecast from a model that was both chosen and fitted without it."""
    forecasts = []
    for game in range(len(known.people)):
        model = fit(known.without(game), candidates)
        forecasts.append(model.predict({name: values[game] for name, values in known.features.items()}))
    return np.array(forecasts)


def _with_best_amount(known: Known, signs: dict[str, int]) -> _Trial | None:
    """Fit these features with each amount of choice, and return the best model whose powers have the right signs."""
    trials = []
    for amount in AMOUNTS:
        trial = _tried(known, amount, signs)
        if all(sign * trial.model.powers[name] >= 0 for name, sign in ({amount: 1} | signs).items()):
            trials.append(trial)
    return min(trials, key=lambda trial: trial.error, default=None)


def _tried(known: Known, amount: str, signs: dict[str, int]) -> _Trial:
    """Fit a model to all the games, and find its errors by fitting it without each."""
    names = [amount, *signs]
    n_games = len(known.people)
    logs = [np.log(np.maximum(term(name, known.features[name]), 1e-9)) for name in names]
    design = np.column_stack([np.ones(n_games), *logs])
    all_then_each_left_out = np.vstack([np.ones(n_games), 1 - np.eye(n_games)])
    (intercept, *powers), *without_each = _regress(design, known.people, all_then_each_left_out * known.weights)
    forecasts = np.exp((design * without_each).sum(axis=1))
    between_roots = np.sqrt(forecasts) - np.sqrt(known.people)
    in_points = forecasts - known.people
    return _Trial(
        model=Model(math.exp(intercept), {name: float(power) for name, power in zip(names, powers, strict=True)}),
        signs=signs,
        error=math.sqrt(np.average(between_roots**2, weights=known.weights)),
        error_with_chance=math.sqrt(np.average(in_points**2, weights=known.weights * known.features["chance"])),
    )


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
