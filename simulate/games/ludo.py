"""Ludo for 2 to 4 `players`, with four pieces each, no safe squares and no blocks.

The track has 52 squares. The players start 13 apart, and two sit opposite each other. A piece's route is 51 squares of
the track, five of its own home column, and home, which takes an exact throw. A piece leaves the yard for its first
square on a 6. One piece must move by the whole throw if any can; else the turn passes. A piece may pass any other, may
not stop on a friend, and sends an enemy that it stops on back to the yard. A 6 that is played earns another throw, but
a third 6 running is not played and ends the turn. The first with all pieces home wins, and the rest play on for places.

Moves count squares along the mover's own route: `yard-1`, `3-7` and `55-home`.
"""

from simulate.compiler.bits import has
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, new_state
from simulate.games import functions_in
from simulate.games._shared.seats import next_seat
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

PLAYERS, MOVER = BODY, BODY + 1
THROW = MOVER + 1  # 0 until there is one to play
SIXES = THROW + 1  # the sixes played so far in this turn
OPTIONS = SIXES + 1  # a bit for each face of the die, or for each square to leave, with 0 for the yard
RACING = OPTIONS + 1  # how many seats have yet to finish
SIDES = RACING + 1  # each seat has SIDE cells from here:
PIECES = 0  # a bit for each square of its route that it holds, and from bit YARD up how many pieces wait
BEATEN = 1  # how many seats it finished before
SIDE = 2

PIECES_EACH = 4
TRACK, HOME, YARD = 52, 57, 58
ROUTE = (1 << HOME) - 2  # the set of the squares 1 to 56
FACES = 0b1111110  # the set of 1 to 6
ENTER = 0  # the move from the yard to square 1


def build(players: int = 2) -> Game:
    within("players", players, 2, 4)
    start = new_state(SIDES + SIDE * players, CHANCE)
    start[PLAYERS] = start[RACING] = players
    start[OPTIONS] = FACES
    start[SIDES + PIECES :: SIDE] = PIECES_EACH << YARD
    return Game(start=start, width=6, seats=players, chance=True, cap=20_000, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_word(state[OPTIONS], 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(state[OPTIONS], number)


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] == CHANCE:
        options = _options(state[SIDES + SIDE * seat + PIECES], move)
        third_six = move == 6 and state[SIXES] == 2
        if options and not third_six:
            state[OPTIONS] = options
            state[THROW] = move
            state[TURN] = seat
            return
        _pass_die(state)
    else:
        _advance(state, seat, move)
        if state[THROW] == 6 and state[SIDES + SIDE * seat + PIECES]:
            state[SIXES] += 1
        else:
            _pass_die(state)
    state[THROW] = 0
    state[OPTIONS] = FACES
    state[TURN] = CHANCE if state[RACING] > 1 else OVER


@inlined
def _options(pieces: int, throw: int) -> int:
    """Return the set of squares from which one of a seat's pieces can move by the throw."""
    landings = (ROUTE & ~pieces) | 1 << HOME
    options = pieces & ROUTE & (landings >> throw)
    if throw == 6 and pieces >> YARD and not has(pieces, 1):
        options |= 1 << ENTER
    return options


@inlined
def _advance(state: Ints, seat: int, origin: int) -> None:
    """Move a piece by the throw, and give the seat its place if that brings its last piece home."""
    side = SIDES + SIDE * seat
    if origin == ENTER:
        target = 1
        state[side + PIECES] -= 1 << YARD
    else:
        target = origin + state[THROW]
        state[side + PIECES] -= 1 << origin
    state[side + PIECES] += (1 << target) & ROUTE  # a piece that is home has no bit
    if target < TRACK:
        _hit(state, seat, target)
    if not state[side + PIECES]:
        state[RACING] -= 1
        state[side + BEATEN] = state[RACING]


@inlined
def _pass_die(state: Ints) -> None:
    """Give the die to the next seat that has yet to finish."""
    seat = next_seat(state[MOVER], state[PLAYERS])
    while not state[SIDES + SIDE * seat + PIECES]:
        seat = next_seat(seat, state[PLAYERS])
    state[MOVER] = seat
    state[SIXES] = 0


@inlined
def _hit(state: Ints, seat: int, target: int) -> None:
    """Send back any enemy on a square of the track, given by its number on the seat's route."""
    apart = TRACK // 2 if state[PLAYERS] == 2 else TRACK // 4
    for other in range(state[PLAYERS]):
        square = (target + (seat - other) * apart + TRACK) % TRACK  # 0 is the one square that its route leaves out
        cell = SIDES + SIDE * other + PIECES
        if other != seat and has(state[cell], square):
            state[cell] += (1 << YARD) - (1 << square)


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[PLAYERS]):
        out[seat] = state[SIDES + SIDE * seat + BEATEN]


def picture(state: Ints) -> str:
    lines = []
    for seat, pieces in enumerate(state[SIDES + PIECES :: SIDE]):
        places = ["yard"] * (pieces >> YARD)
        places += [str(square) for square in range(1, HOME) if has(pieces, square)]
        places += ["home"] * (PIECES_EACH - len(places))
        throw = f", to play {state[THROW]}" if state[TURN] == seat else ""
        lines.append(f"seat {seat + 1}: {' '.join(places)}{throw}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return str(move)
    if move == ENTER:
        return "yard-1"
    target = move + state[THROW]
    return f"{move}-{'home' if target == HOME else target}"
