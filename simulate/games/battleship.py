"""Battleship on seas of ten by ten, with ships of 5, 4, 3, 3 and 2 squares that may touch.

The seats take turns to place their ships in secret, the longest first, and then to fire one shot, never twice at one
square. Hits are announced, and so is each ship that sinks. The first to sink the whole fleet wins.

A placement reads `a1-e1` and a shot `c7`.
"""

from simulate.compiler.bits import count
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, MOVES, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared.fleet_guesses import likely_fleet
from simulate.games._shared.fleets import (
    BERTHS,
    HIGH,
    HITS,
    HULLS,
    KNOWN,
    LENGTHS,
    LOW,
    SEA_HIGH,
    SEA_LOW,
    SHIPS,
    SIDE,
    STRIDE,
    UNSHOT,
    UPRIGHT,
    WRECKS,
    any_berth,
    berth_in,
    fits,
    with_ship,
    wreck,
)
from simulate.games._shared.sets import holds, list_set, pick_from_pair, toggle
from simulate.games._shared.text import grid, square_name

# A position is two seas, one for each seat. A sea begins with the cells that both seats know, which `fleets.py`
# explains, and goes on with these, which only its owner knows. They are counted from the sea's first cell.
FLEET = KNOWN  # the berths of the ships
OCCUPIED = FLEET + 1  # the set of the squares that the ships cover, in two words
SEA_CELLS = OCCUPIED + 2
SIZE = BODY + 2 * SEA_CELLS

PLACEMENTS = 2 * SHIPS  # this many moves are berths, and all later moves are the squares shot at
HITS_TO_WIN = int(LENGTHS.sum())
NO_SHIP = -1
THREE_IN_FOUR = 5  # the lead in hits that the evaluation takes to score 75%


def build() -> Game:
    start = new_state(SIZE)
    for seat in range(2):
        start[sea_of(seat) + UNSHOT + LOW] = SEA_LOW
        start[sea_of(seat) + UNSHOT + HIGH] = SEA_HIGH
    return Game(start=start, width=2 * SIDE * SIDE, **functions_in(globals()))


@inlined
def sea_of(seat: int) -> int:
    """Return the first cell of the sea on which a seat's own ships lie."""
    return BODY + SEA_CELLS * seat


@inlined
def _open_water(state: Ints) -> tuple[int, int]:
    """Return the two words of the set of squares where the mover has no ship."""
    occupied = sea_of(state[TURN]) + OCCUPIED
    return SEA_LOW & ~state[occupied + LOW], SEA_HIGH & ~state[occupied + HIGH]


def legal(state: Ints, moves: Ints) -> int:
    if state[MOVES] >= PLACEMENTS:
        return list_set(state, sea_of(1 - state[TURN]) + UNSHOT, 2, moves)
    ship = state[MOVES] // 2
    low, high = _open_water(state)
    n = 0
    for berth in range(BERTHS):
        moves[n] = berth  # the next berth overwrites this one, unless it is counted
        if fits(ship, berth, low, high):
            n += 1
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[MOVES] >= PLACEMENTS:
        return pick_from_pair(state, sea_of(1 - state[TURN]) + UNSHOT, number)
    low, high = _open_water(state)
    berth, _ = any_berth(state[MOVES] // 2, low, high, number)
    return berth


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    state[TURN] = 1 - seat
    earlier_moves = state[MOVES] - 1  # the engine has already counted this move
    if earlier_moves < PLACEMENTS:
        _place(state, sea_of(seat), earlier_moves // 2, move)
        return
    sea = sea_of(1 - seat)
    toggle(state, sea + UNSHOT, move)
    if holds(state, sea + OCCUPIED, move):
        _hit(state, sea, move)


@inlined
def _place(state: Ints, sea: int, ship: int, berth: int) -> None:
    """Put a ship on a sea."""
    state[sea + FLEET] = with_ship(state[sea + FLEET], ship, berth)
    state[sea + OCCUPIED + LOW] |= HULLS[ship, berth, LOW]
    state[sea + OCCUPIED + HIGH] |= HULLS[ship, berth, HIGH]


@inlined
def _hits(state: Ints, sea: int) -> int:
    """Count the hits that the ships on a sea have taken."""
    return count(state[sea + HITS + LOW]) + count(state[sea + HITS + HIGH])


@kernel
def _hit(state: Ints, sea: int, square: int) -> None:
    """Record a hit, announce the ship if it sinks, and end the match if it was the last."""
    toggle(state, sea + HITS, square)
    hits_low, hits_high = state[sea + HITS + LOW], state[sea + HITS + HIGH]
    sunk = NO_SHIP
    for ship in range(SHIPS):
        was_afloat = state[sea + WRECKS + ship] == 0
        all_hit = fits(ship, berth_in(state[sea + FLEET], ship), hits_low, hits_high)
        if was_afloat and all_hit:
            sunk = ship
    if sunk != NO_SHIP:
        state[sea + WRECKS + sunk] = wreck(state, sea, sunk, square)
        if _hits(state, sea) == HITS_TO_WIN:
            state[TURN] = OVER


@inlined
def _lead(state: Ints) -> int:
    """Return how many more hits the first seat has scored than the second."""
    return _hits(state, sea_of(1)) - _hits(state, sea_of(0))


def payoffs(state: Ints, out: Floats) -> None:
    award(out, _lead(state))


def evaluate(state: Ints, seat: int) -> float:
    return prospects(_lead(state) / THREE_IN_FOUR, seat)


def conceal(state: Ints, seat: int) -> None:
    for cell in range(FLEET, SEA_CELLS):
        state[sea_of(1 - seat) + cell] = 0


def resample(state: Ints, seat: int, stream: Ints) -> None:
    sea = sea_of(1 - seat)
    opponent_moves = (state[MOVES] + seat) // 2
    ships = min(opponent_moves, SHIPS)
    fleet = likely_fleet(state, sea, ships, stream)
    for cell in range(FLEET, SEA_CELLS):
        state[sea + cell] = 0
    for ship in range(ships):
        _place(state, sea, ship, berth_in(fleet, ship))


def picture(state: Ints) -> str:
    return "\n".join(_sea_picture(state, seat) for seat in range(2))


def _sea_picture(state: Ints, seat: int) -> str:
    """Draw a seat's sea, with `#` for a ship, `X` for a hit and `o` for a miss."""
    sea = sea_of(seat)

    def mark(row: int, column: int) -> str:
        square = STRIDE * row + column
        if holds(state, sea + UNSHOT, square):
            return "#" if holds(state, sea + OCCUPIED, square) else "."
        return "X" if holds(state, sea + HITS, square) else "o"

    sunk_lengths = [str(length) for ship, length in enumerate(LENGTHS) if state[sea + WRECKS + ship]]
    sunk = " ".join(sunk_lengths) or "none"
    return f"seat {seat + 1}, sunk: {sunk}\n{grid(SIDE, SIDE, mark, first_row_on_top=True)}"


def move_name(state: Ints, move: int) -> str:
    row, column = divmod(move % UPRIGHT, STRIDE)
    first_square = square_name(row, column)
    if state[MOVES] >= PLACEMENTS:
        return first_square
    length = LENGTHS[state[MOVES] // 2]
    if move >= UPRIGHT:
        return f"{first_square}-{square_name(row + length - 1, column)}"
    return f"{first_square}-{square_name(row, column + length - 1)}"
