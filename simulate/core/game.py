"""What a game must provide. `docs/reference/protocol.md` walks through it.

A position is a flat int64 array. Its first cells are the same in every game, and the game's own begin at `BODY`. A game
with options keeps them in the array too, so that it is compiled once for all of them. Moves and chance outcomes are
numbers from 0 up. Games hold no random generator.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulate.compiler.jit import Floats, Ints, inlined

MOVES = 0  # moves made. The engine counts decisions; where the dice make a move for a player, the game adds it
DRAWS = 1  # chance events so far, counted by the engine: the position on the tape
TURN = 2  # who acts, set by the game: a seat from 0 up, CHANCE or OVER
BODY = 3  # the first of the game's own cells

# What state[TURN] holds when no seat is to act.
CHANCE = -1  # a die is thrown, or a card dealt
OVER = -2  # the match has ended
CAPPED = -3  # set by the engine at the move cap

NO_MOVE = -1
MAX_SEATS = 6
NO_CAP = 1 << 62  # the `cap` of a game that always ends


# The defaults of the optional functions of `Game`.


def _cells(state: Ints) -> str:
    return " ".join(map(str, state[BODY:]))


def _number(state: Ints, move: int) -> str:
    return str(move)


def _equal_weight(state: Ints, outcome: int) -> float:
    return 1.0


def _no_evaluation(state: Ints, seat: int) -> float:
    return 0.0


def _no_score(state: Ints, out: Floats) -> None:
    pass


def _no_sample(state: Ints, moves: Ints, number: int) -> int:
    return NO_MOVE


def _no_features(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
    return 0


def _nothing_hidden(state: Ints, seat: int) -> None:
    pass


def _nothing_to_deal(state: Ints, seat: int, stream: Ints) -> None:
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game with its options set: its traits as data, and its rules as functions that numba can compile.

    Args:
        start: The first position, from `new_state`.
        width: The most moves or chance outcomes in any position.
        legal: `legal(state, moves)` writes the moves or outcomes into `moves`, and returns how many there are.
        apply: `apply(state, move)` makes a move or an outcome, and sets `state[TURN]`.
        payoffs: `payoffs(state, out)` writes each seat's result of a finished match. Higher is better.
        picture: `picture(state)` returns the position as text.
        move_name: `move_name(state, move)` returns a name without spaces or commas.
        weight: `weight(state, outcome)` returns the relative likelihood of a chance outcome.
        evaluate: `evaluate(state, seat)` returns a guess at the seat's prospects, from -1 to 1.
        running_score: `running_score(state, out)` writes each seat's points so far, which helps `td` to learn.
        sample: `sample(state, moves, number)` returns a random move without listing them all.
        conceal: `conceal(state, seat)` blanks all that the seat cannot see.
        resample: `resample(state, seat, stream)` fills those blanks at random.
        features: `features(state, seat, inputs, amounts)` describes a position to the network of `td`.
        fold: `fold(state)` turns a position into the one that stands for its mirror images.
        parse: `parse(text)` returns a position from the game's notation.
        seats: The number of players, from 1 to 6.
        teams: The number of teams, in a game with partnerships.
        tricks: Whether all moves come in tricks, of one by each seat.
        chance: Whether CHANCE ever acts.
        amounts: The least and the most that a payoff can be, where payoffs are chips or points.
        inputs: How many inputs `features` may name.
        cap: The number of moves at which a match is drawn.
        identity: How many leading cells tell positions apart.
        version: The version of the rules. The engine sets it for a game file.
        name: The game's name with its options. The engine sets it.
        spec: The text that loads the game again. The engine sets it.
        text: The code of a game file. The engine sets it.

    Example:
        Game(start=new_state(BODY + 9), width=9, legal=legal, apply=apply, payoffs=payoffs)
    """

    start: Ints
    """The first position."""
    width: int
    """The length of the `moves` buffer: at least the most moves or outcomes in any position."""
    legal: Callable[[Ints, Ints], int]
    """`(state, moves)`: write the moves, or at a chance node the outcomes, and return how many. There is at least one,
    so a game must offer a pass or skip the turn itself. It leaves `state` as it found it."""
    apply: Callable[[Ints, int], None]
    """`(state, move)`: make a move or an outcome, and set `state[TURN]`."""
    payoffs: Callable[[Ints, Floats], None]
    """`(state, out)`: write each seat's result of a finished match. Higher is better, and partners get the same."""

    picture: Callable[[Ints], str] = _cells
    """`(state)`: the position as text. Not compiled."""
    move_name: Callable[[Ints, int], str] = _number
    """`(state, move)`: a name without spaces or commas, unique among the legal moves. Not compiled."""
    weight: Callable[[Ints, int], float] = _equal_weight
    """`(state, outcome)`: the outcome's relative likelihood, above 0."""
    evaluate: Callable[[Ints, int], float] = _no_evaluation
    """`(state, seat)`: a guess at the seat's prospects, from -1 (lost) to 1 (won), also at chance nodes."""
    running_score: Callable[[Ints, Floats], None] = _no_score
    """`(state, out)`: write each seat's points so far, in any position but a view. It is often `payoffs` itself.
    It is only a hint to `td`, which still plays for the payoffs."""
    sample: Callable[[Ints, Ints, int], int] = _no_sample
    """`(state, moves, number)`: a shortcut that turns a random number into a uniform move or a weighted outcome, or
    returns NO_MOVE to leave that to the engine. `moves` is scratch space."""
    conceal: Callable[[Ints, int], None] = _nothing_hidden
    """`(state, seat)`: turn the position into the seat's view, by blanking all that it cannot see. Honest agents get
    nothing else, so `legal` must work on the view of the seat that acts."""
    resample: Callable[[Ints, int, Ints], None] = _nothing_to_deal
    """`(state, seat, stream)`: fill the blanks of the seat's view at random, in keeping with all that it has seen."""
    features: Callable[[Ints, int, Ints, Floats], int] = _no_features
    """`(state, seat, inputs, amounts)`: describe a position between turns, as the seat sees it, to the network of `td`.
    List the inputs that are not 0, each once, with their amounts, and return how many."""
    fold: Callable[[Ints], None] | None = None
    """`(state)`: turn the position into the one that stands for all its mirror images, which have the same values."""
    parse: Callable[[str], Ints] | None = None
    """`(text)`: a position from the game's notation, such as FEN. It raises ValueError. Not compiled."""

    seats: int = 2
    """The number of players, from 1 to MAX_SEATS."""
    teams: int | None = None
    """The number of teams, in a game with partnerships. Seat s then belongs to team s % teams."""
    tricks: bool = False
    """Whether all moves come in tricks, of one by each seat."""
    chance: bool = False
    """Whether CHANCE ever acts."""
    amounts: tuple[float, float] | None = None
    """The least and the most that a payoff can be, where payoffs are chips or points. Else only their order counts."""
    inputs: int = 0
    """How many inputs `features` may name."""
    cap: int = NO_CAP
    """The number of moves at which a match that could go on for ever is drawn."""
    identity: int | None = None
    """How many leading cells identify a position for search, where the rest hold history or follow from them.
    MOVES and DRAWS never count."""
    version: int = 1
    """A number to raise whenever matches would go differently, which makes stored measures stale."""
    name: str = ""
    """Set by the registry: the name, with the options that differ from the defaults."""
    spec: str = ""
    """Set by the registry: the text that loads the game again. It is the name, with the whole path for a file."""
    text: str | None = None
    """Set by the registry: the code of a game that came from a user's file."""

    @property
    def has_evaluation(self) -> bool:
        """Whether the game has an `evaluate` of its own."""
        return self.evaluate is not _no_evaluation

    @property
    def hidden(self) -> bool:
        """Whether a seat can lack information that another has."""
        return self.conceal is not _nothing_hidden

    @property
    def sides(self) -> int:
        """The number of teams, or of seats where everyone plays alone."""
        return self.teams or self.seats


def new_state(size: int, turn: int = 0) -> Ints:
    """Make a position whose cells are all 0, except the one that says who acts.

    Args:
        size: The number of cells in all, counting the engine's cells before BODY.
        turn: Who acts first: a seat from 0 up, or CHANCE.

    Returns:
        The position, an array of 64-bit integers.

    Example:
        start = new_state(BODY + 9, CHANCE)
    """
    state = np.zeros(size, np.int64)
    state[TURN] = turn
    return state


@inlined
def award(out: Floats, lead: int) -> None:
    """Write the payoffs of a game of two seats: 1 for a win, 0 for a loss and 0.5 for a draw.

    Args:
        out: The array that `payoffs` was given.
        lead: The first seat's lead. Above 0 the first seat wins, below 0 the second, and 0 is a draw.

    Returns:
        Nothing. The payoffs are written into `out`.

    Example:
        award(out, state[SCORE] - state[SCORE + 1])
    """
    if lead > 0:
        out[0] = 1.0
    elif lead < 0:
        out[0] = 0.0
    else:
        out[0] = 0.5
    out[1] = 1.0 - out[0]


@inlined
def prospects(lead: float, seat: int) -> float:
    """Turn the first seat's lead into a value for `evaluate` to return, in a game of two seats.

    Args:
        lead: The first seat's lead, scaled so that a lead of 1 wins three matches in four.
        seat: The seat whose prospects are wanted. With more than two seats, pass 0 and that seat's own lead.

    Returns:
        A number between -1 (lost) and 1 (won).

    Example:
        return prospects((state[SCORE] - state[SCORE + 1]) / 10, seat)
    """
    value = lead / (1.0 + abs(lead))
    return value if seat == 0 else -value


@dataclass(frozen=True, eq=False, kw_only=True)
class SelfSolving(Game):
    """A game that is too large to enumerate, but has a solver of its own."""

    solver: str
    """The module whose `solve(game, limit, progress)` returns the `Solution`, or raises TooLargeError."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BranchFree(Game):
    """A small game without chance or secrets, whose `apply` the compiler can turn into vector instructions.

    For that it must have no loop of varying length, and name each cell by a constant. Then random matches are played
    many at once, which is quicker.
    """
