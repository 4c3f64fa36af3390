"""What the rounds of `td_loop` need of a source of inputs: playing matches to get examples, and fitting them."""

import abc
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints
from simulate.core.game import Game
from simulate.core.rng import key_for, number_at
from simulate.core.rules import rules_of
from simulate.learning.methods import Plan, Trained


class Examples(NamedTuple):
    """Positions to learn from and their targets, a row each, with the matches and the work that it took to get them."""

    states: Ints
    targets: Floats
    matches: int
    work: int


class Learner(abc.ABC):
    """Plays a game against itself and learns from it, on one thread. Setting `stop[0]` abandons play."""

    PLAN: ClassVar[Plan]
    """The plan of a training on first use."""

    def __init__(self, game: Game, seed: int, stop: Ints) -> None:
        self._game = game
        self._rules = rules_of(game)
        self._stop = stop
        self._key = key_for(seed, game.name, "training")

    @staticmethod
    @abc.abstractmethod
    def layout(game: Game) -> Ints:
        """Return what it takes besides the weights to value a position."""

    @staticmethod
    @abc.abstractmethod
    def vectors(game: Game) -> int:
        """Return the number of vectors in the game's weights."""

    @staticmethod
    @abc.abstractmethod
    def untrained(game: Game, key: int) -> tuple[Floats, Floats]:
        """Return random weights, seeded by `key`, and the array in which `fit` counts the use of their inputs."""

    @staticmethod
    @abc.abstractmethod
    def round_size(stage: Trained) -> int:
        """Return the number of matches in the next round. Rounds start small, while the network changes fast."""

    @abc.abstractmethod
    def play(self, weights: Floats, matches: range, share: float) -> Iterator[Examples]:
        """Play the matches with these numbers, when `share` of the training is done, and yield their examples."""

    @abc.abstractmethod
    def _step(self, weights: Floats, use: Floats, states: Ints, targets: Floats, share: float, stream: Ints) -> None:
        """Take a step of learning for each example, in an order that `stream` decides."""

    def fit(self, weights: Floats, use: Floats, parts: list[Examples], share: float, order: int) -> None:
        """Change `weights` and `use` by a step for each example. The number `order` decides how they are shuffled."""
        states = np.concatenate([part.states for part in parts])
        targets = np.concatenate([part.targets for part in parts])
        stream = np.array([number_at(~self._key, order)])  # the complement of a key is an unrelated key
        self._step(weights, use, states, targets, share, stream)

    def compile(self, weights: Floats, use: Floats) -> None:
        """Compile everything, by a round without matches."""
        self.fit(weights, use.copy(), list(self.play(weights, range(0), 0.0)), 0.0, 0)


def between(ends: tuple[float, float], share: float) -> float:
    """Return the value that lies `share` of the way from the first of `ends` to the second."""
    start, end = ends
    return start + share * (end - start)
