"""What an agent must provide, and the form in which the match loop takes it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba import types

from simulate.compiler.jit import BOOL, FLOAT, FLOATS, INT, INTS, Floats, Ints, inlined
from simulate.compiler.pointers import PointerType, pointer
from simulate.core.game import Game
from simulate.core.rules import RULES, Rules


class Mind(NamedTuple):
    """All that an agent has to work with. A choice must not depend on what an earlier one left in the scratch space."""

    settings: Floats  # the numbers in `Agent.settings`
    stream: Ints  # the agent's own random numbers
    work: Ints  # one cell, to which the agent adds the moves that it simulates
    ints: Ints  # scratch space
    floats: Floats  # scratch space
    keys: Ints  # `Knowledge.keys`, which all threads share
    learned: Floats  # `Knowledge.learned`, which all threads share
    moves: Ints  # the moves whose values the agent reports with `tell`. Empty unless the agent is `asked`
    values: Floats  # the value of each of those moves


class Knowledge(NamedTuple):
    """What an agent knows of a game beforehand, such as a solution or a network's weights."""

    keys: Ints
    learned: Floats
    digest: str = ""  # differs between two trainings under the same options, so that stored measures go stale


_NOTHING = Knowledge(np.zeros(0, np.int64), np.zeros(0))

EXACTLY = -1  # the `Agent.foresight` of an agent that knows the other agents' random streams
_PADDING = 16  # cells on either side of an array from `apart`: two cache lines

Choose = Callable[[Rules, Ints, Mind, int], int]

MIND = types.NamedTuple([FLOATS, INTS, INTS, INTS, FLOATS, INTS, FLOATS, INTS, FLOATS], Mind)
_CHOOSE = INT(RULES, INTS, MIND, INT)


class Player(NamedTuple):
    """An agent in a seat, in the form that kernels take. The last three fields are those of `Agent`."""

    choose: Choose
    mind: Mind
    blunder: float
    clairvoyant: bool
    foresight: int


PLAYER = types.NamedTuple([PointerType(_CHOOSE), MIND, FLOAT, BOOL, INT], Player)


class Program(Protocol):
    """A running program that plays by the names of moves."""

    def new_match(self) -> None:
        """Forget the last match."""

    def choose(self, history: list[str]) -> tuple[str, int]:
        """Return the name of the move that follows `history`, and the work that choosing it took."""

    def close(self) -> None:
        """End the program."""


@dataclass(frozen=True, kw_only=True)
class Agent:
    """An agent with its options set. It has either `choose` or `external`."""

    choose: Choose | None = None
    """`(rules, state, mind, tape)`: return the move, and leave `state` as it is. An honest agent is given its seat's
    view as the state, and NO_TAPE."""
    external: Callable[[], Program] | None = None
    """`()`: start the outside program that plays for the agent."""
    scratch: Callable[[Game], tuple[int, int]] = lambda game: (0, 0)
    """`(game)`: return the lengths of `Mind.ints` and `Mind.floats`."""
    settings: tuple[float, ...] = ()
    """The options that `choose` reads from `Mind.settings`."""
    knowledge: Callable[[Game], Knowledge] = lambda game: _NOTHING
    """`(game)`: return what the agent knows beforehand. This is called often, so it must cache what is slow to make."""
    budget: str | None = None
    """The name of the option that sets how much the agent searches, if any."""
    refuses: Callable[[Game], str | None] = lambda game: None
    """`(game)`: return the reason why the agent cannot play the game, or None if it can."""
    clairvoyant: bool = False
    """Whether the agent is handed the tape and the whole position."""
    plays_out: bool = False
    """Whether most of the agent's work is playouts, so that a long run gains by `with_own_playout`."""
    steady: bool = False
    """Whether chance enters the agent's play only through ties, so that two such agents may repeat one match."""
    foresight: int = 0
    """Set by `dreef` and `borm`. Unless it is 0, the match loop tries each move against the very agents at the table,
    on the match's tape: with this many guesses at their random streams, or knowing them EXACTLY."""
    version: int = 1
    """A number to raise whenever the agent would play differently, which makes stored measures stale."""
    blunder: float = 0.0
    """Set by the registry: the probability of a random move."""
    name: str = ""
    """Set by the registry: the name, with the options that differ from the defaults."""

    def compile(self) -> Choose:
        """Compile `choose`, and return it in the form that the match loop takes."""
        assert self.choose
        return pointer(self.choose, _CHOOSE)

    def full_version(self, game: Game) -> str:
        """Return `version` and the digest of what the agent knows. The text changes whenever its play would."""
        return f"{self.version} {self.knowledge(game).digest}".strip()

    def seated(self, game: Game, choose: Choose, asked: bool = False) -> Player:
        """Return a new player of the game. Each seat of each thread needs its own.

        `choose` comes from `compile`, or talks to an outside program. An `asked` player reports its moves' values.
        """
        int_cells, float_cells = self.scratch(game)
        knowledge = self.knowledge(game)
        reported_moves = game.width if asked else 0
        mind = Mind(
            settings=np.array(self.settings, np.float64),
            stream=apart(1),
            work=apart(1),
            ints=apart(int_cells),
            floats=apart(float_cells, np.float64),
            keys=knowledge.keys,
            learned=knowledge.learned,
            moves=apart(reported_moves),
            values=apart(reported_moves, np.float64),
        )
        return Player(choose, mind, self.blunder, self.clairvoyant, self.foresight)


@inlined
def asked(mind: Mind) -> bool:
    """Return whether the agent is to `tell` the value of every move that it can, even of a forced one."""
    return len(mind.values) > 0


@inlined
def tell(mind: Mind, index: int, move: int, value: float) -> None:
    """Report a move's value to the mover, from 0 to 1, if the agent is `asked`. Indices run from 0 without gaps."""
    if asked(mind):
        mind.moves[index] = move
        mind.values[index] = value


def apart(length: int, kind: type = np.int64) -> Any:
    """Return an array of zeros that shares no cache line with another array, as sharing would slow threads down."""
    return np.zeros(length + 2 * _PADDING, kind)[_PADDING:-_PADDING]


def needs_open_game(clairvoyant: bool) -> Callable[[Game], str | None]:
    """Return the `Agent.refuses` of a search that needs the whole position, and cannot work from a seat's view."""
    reason = "the game hides information. Use ismcts, pimc or pipmc, or cheat with clairvoyant=true"
    return lambda game: reason if game.hidden and not clairvoyant else None
