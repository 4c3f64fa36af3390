"""What an agent must provide, and the form in which the match loop takes it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import types

from simulate.jit import BOOL, FLOAT, FLOATS, INT, INTS, Floats, Ints
from simulate.pointers import PointerType, pointer
from simulate.protocol import Game
from simulate.rules import RULES, Rules


class Mind(NamedTuple):
    """All that an agent has to work with. A choice must not depend on what an earlier one left in the scratch space."""

    settings: Floats
    stream: Ints
    work: Ints  # one cell, to which the agent adds the moves that it simulates
    ints: Ints
    floats: Floats


Choose = Callable[[Rules, Ints, Mind, int], int]

MIND = types.NamedTuple([FLOATS, INTS, INTS, INTS, FLOATS], Mind)
_CHOOSE = INT(RULES, INTS, MIND, INT)


class Player(NamedTuple):
    """An agent in a seat."""

    choose: Choose
    mind: Mind
    blunder: float
    clairvoyant: bool


PLAYER = types.NamedTuple([PointerType(_CHOOSE), MIND, FLOAT, BOOL], Player)


@dataclass(frozen=True, kw_only=True)
class Agent:
    """An agent with its options set."""

    choose: Choose
    """`(rules, state, mind, tape)`: the move. It leaves `state` as it is. An honest agent gets its view and NO_TAPE."""
    scratch: Callable[[Game], tuple[int, int]]
    """The lengths of `Mind.ints` and `Mind.floats` for a game."""
    settings: tuple[float, ...] = ()
    clairvoyant: bool = False
    """Whether it is handed the tape and the whole position."""
    needs_open_game: bool = False
    """Whether it searches the position as given, and so cannot play from a view."""
    steady: bool = False
    """Whether chance enters its play only through ties, so that two such agents may repeat one match."""
    version: int = 1
    """Rises whenever it would play differently, which makes stored measures stale."""
    blunder: float = 0.0
    """Set by the registry: the probability of a random move."""
    name: str = ""
    """Set by the registry: the name, with the options that differ from the defaults."""

    def plays(self, game: Game) -> bool:
        """Whether it can play the game."""
        return self.clairvoyant or not (game.hidden and self.needs_open_game)

    def seated(self, game: Game) -> Player:
        """A new player of the game, compiled on first use. Each seat of each thread needs its own."""
        ints, floats = self.scratch(game)
        stream, work = np.zeros(16, np.int64)[8:9], np.zeros(16, np.int64)[8:9]  # padded: threads share no cache line
        mind = Mind(
            np.array(self.settings, np.float64), stream, work, np.zeros(ints + 8, np.int64), np.zeros(floats + 8)
        )
        return Player(pointer(self.choose, _CHOOSE), mind, self.blunder, self.clairvoyant)
