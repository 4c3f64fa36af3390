"""How a xiangqi position is stored, and where its pieces may go.

A point is 9 * row + column, with Red at row 0. A piece is 8 * seat + kind, and 0 is none. Every row and every column is
a *line*: a word with a nibble, which is four bits, for the piece on each point. A set of a line's points has the lowest
bit of each one's nibble. A piece's *options* are a word too: bit i stands for `TARGETS[piece, point, i]`.

A *window* is a set of the points that are at most an elephant's step from one point, which is at bit MIDDLE.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from simulate.compiler.bits import has, highest, lowest, shl, shr, without_lowest, word
from simulate.compiler.jit import Ints, inlined
from simulate.core.game import BODY
from simulate.core.rng import number_at
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import toggle

SOLDIER, ADVISOR, ELEPHANT, HORSE, GENERAL, CANNON, CHARIOT = range(1, 8)
KIND = 7  # the mask for a piece's kind
BLACK = 8  # added to the kind for the second seat's pieces
POINTS = 90

ROWS = BODY  # ten words, which identify the position
COLUMNS = ROWS + 10  # nine words
ARMIES = COLUMNS + 9  # for each seat, the set of its points, in two words
GENERALS = ARMIES + 4  # for each seat, a point
CHECKS = GENERALS + 2  # for each seat, how many of its latest moves in a row gave check
CLOCK = CHECKS + 2  # plies since the last capture
LEAD = CLOCK + 1  # the result, for `award`
KEY = LEAD + 1  # a Zobrist hash of the pieces
HISTORY = KEY + 1  # that hash for each value of the clock
SIXTY_MOVES = 120  # in plies
SIZE = HISTORY + SIXTY_MOVES

MIDDLE = 20  # of a window
MOST_STEPS = 8  # a horse's
NIBBLES = 0x1111111111  # the ten points of a column
ROW_NIBBLES = NIBBLES >> 4  # the nine points of a row
ZOBRIST = np.array([number_at(0, index) for index in range(16 * POINTS)], np.int64).reshape(16, POINTS)
ZOBRIST[0] = 0

_STRAIGHT = [(1, 0), (-1, 0), (0, 1), (0, -1)]
_DIAGONAL = list(itertools.product((1, -1), repeat=2))
_HORSE_STEPS = [(1, 2), (2, 1), (1, -2), (2, -1), (-1, 2), (-2, 1), (-1, -2), (-2, -1)]


def _steps(seat: int, kind: int, row: int, column: int) -> list[tuple[int, int]]:
    """List the targets of a piece that does not slide, each with its *leg*, which is the point that must be empty.

    A step that nothing can block has its origin for a leg.
    """
    own_half = range(5 * seat, 5 * seat + 5)
    palace = range(7 * seat, 7 * seat + 3), range(3, 6)
    soldier_steps = [(1 if seat == 0 else -1, 0)]
    if row not in own_half:
        soldier_steps += [(0, 1), (0, -1)]
    # By kind: the steps, and the rows and columns that the piece must stay in.
    rules: dict[int, tuple[Sequence[tuple[int, ...]], range, range]] = {
        SOLDIER: (soldier_steps, range(10), range(9)),
        ADVISOR: (_DIAGONAL, *palace),
        ELEPHANT: ([(2 * up, 2 * right) for up, right in _DIAGONAL], own_half, range(9)),
        HORSE: (_HORSE_STEPS, range(10), range(9)),
        GENERAL: (_STRAIGHT, *palace),
    }
    steps, rows, columns = rules[kind]
    targets_and_legs = []
    for up, right in steps:
        if row + up in rows and column + right in columns:
            target = 9 * (row + up) + column + right
            leg = 9 * (row + int(up / 2)) + column + int(right / 2)
            targets_and_legs.append((target, leg))
    return targets_and_legs


def _tables() -> tuple[Ints, Ints, Ints]:
    """Return, by piece and point, each option's target, each step's leg, and the number of steps."""
    targets = np.zeros((16, POINTS, 40), np.int64)
    legs = np.zeros((16, POINTS, MOST_STEPS), np.int64)
    step_counts = np.zeros((16, POINTS), np.int64)
    for seat, point in itertools.product(range(2), range(POINTS)):
        row, column = divmod(point, 9)
        for kind in (SOLDIER, ADVISOR, ELEPHANT, HORSE, GENERAL):
            piece = BLACK * seat + kind
            for option, (target, leg) in enumerate(_steps(seat, kind, row, column)):
                targets[piece, point, option] = target
                legs[piece, point, option] = leg
                step_counts[piece, point] += 1
        for kind in (CANNON, CHARIOT):
            # A slider's option 4 * i is column i of its row, and option 4 * i + 1 is row i of its column.
            piece = BLACK * seat + kind
            targets[piece, point, 0:36:4] = range(9 * row, 9 * row + 9)
            targets[piece, point, 1::4] = range(column, POINTS, 9)
    return targets, legs, step_counts


TARGETS, LEGS, STEP_COUNTS = _tables()


def _step_windows() -> tuple[Ints, Ints]:
    """Return two tables of windows: the targets of the steps by piece and point, and those blocked by `_neighbours`."""
    targets = np.zeros((16, POINTS), np.int64)
    blocked_by_leg: dict[int, int] = {}
    for piece, point in np.ndindex(targets.shape):
        for option in range(STEP_COUNTS[piece, point]):
            target = 1 << (MIDDLE + TARGETS[piece, point, option] - point)
            leg = 1 << (MIDDLE + LEGS[piece, point, option] - point)
            targets[piece, point] |= target
            if leg != 1 << MIDDLE:
                blocked_by_leg[leg] = blocked_by_leg.get(leg, 0) | target
    neighbours = np.arange(1 << 9)
    blocked = np.zeros_like(neighbours)
    for leg, steps in blocked_by_leg.items():
        blocked[neighbours & _neighbours(leg) != 0] |= steps
    return targets, blocked


@inlined
def _neighbours(window: int) -> int:
    """Return the three by three points in the middle of a window, as nine bits."""
    left = MIDDLE - 1
    return (window >> (left - 9)) & 7 | ((window >> left) & 7) << 3 | ((window >> (left + 9)) & 7) << 6


def _nearby(point: int) -> tuple[int, int]:
    """Return the two words of the set of the points in a point's window."""
    points = sum(1 << near for near in range(POINTS) if abs(near - point) <= MIDDLE)
    return word(points), points >> 64


_STEP_TARGETS, _BLOCKED = _step_windows()
_NEARBY = np.array([_nearby(point) for point in range(POINTS)])
ROW, COLUMN = np.divmod(np.arange(POINTS), 9)
_ROWS_APART = np.abs(ROW[:, None] - ROW)
_COLUMNS_APART = np.abs(COLUMN[:, None] - COLUMN)
# By a general's point, the points whose contents can decide a check on it: its row, its column and the horses' legs.
SHIELDS = (_ROWS_APART * _COLUMNS_APART <= 1).astype(np.int64)


@inlined
def piece_at(state: Ints, point: int) -> int:
    """Return the piece on a point, or 0 if it is empty."""
    return (state[ROWS + ROW[point]] >> 4 * COLUMN[point]) & 15


@inlined
def _alter(state: Ints, point: int, change: int) -> None:
    """Flip the bits `change` in a point's nibble, in both its row and its column."""
    state[ROWS + ROW[point]] ^= change << 4 * COLUMN[point]
    state[COLUMNS + COLUMN[point]] ^= change << 4 * ROW[point]


@inlined
def toggle_piece(state: Ints, piece: int, point: int) -> None:
    """Put a piece on a point, or take it off."""
    seat = piece >> 3
    _alter(state, point, piece)
    toggle(state, ARMIES + 2 * seat, point)
    state[KEY] ^= ZOBRIST[piece, point]
    if piece & KIND == GENERAL:
        state[GENERALS + seat] = point


@inlined
def _scan(line: int, index: int) -> tuple[int, int, int]:
    """Look both ways along a line from its point `index`.

    Return three sets of points: the empty ones before any piece, those of the first pieces, and those of the second.
    """
    occupied = (line | line >> 1 | line >> 2) & NIBBLES
    here = 1 << 4 * index
    above = occupied & (-2 * here)
    below = occupied & (here - 1)
    first_above = above & -above  # x & -x is the lowest bit of x
    end_below = 1 << highest(below | 1)  # the first piece below, or else the end of the line
    further_above = without_lowest(above)
    further_below = below & ~end_below
    second_above = further_above & -further_above
    second_below = (1 << highest(further_below | 1)) & further_below
    free = (first_above - end_below) & NIBBLES & ~occupied
    return free, first_above | (end_below & below), second_above | second_below


@inlined
def _slides(line: int, index: int, piece: int) -> int:
    """Return the points of a line to which a chariot or cannon on its point `index` can go."""
    free, first, second = _scan(line, index)
    enemies = (line >> 3) ^ -(piece >> 3)  # the seat's bit of each nibble, inverted if the mover is Black
    victims = first if piece & KIND == CHARIOT else second
    return free | (victims & enemies)


@inlined
def is_slider(piece: int) -> bool:
    """Return whether a piece is a cannon or a chariot."""
    return piece & KIND >= CANNON


@inlined
def slides(state: Ints, piece: int, origin: int) -> int:
    """Return the options of a cannon or a chariot."""
    row, column = ROW[origin], COLUMN[origin]
    along_row = _slides(state[ROWS + row], column, piece) & ROW_NIBBLES
    along_column = _slides(state[COLUMNS + column], row, piece)
    return along_row | along_column << 1


@inlined
def _window(low: int, high: int, point: int) -> int:
    """Return the window of a point on the set with these two words."""
    overlaid = (low & _NEARBY[point, 0]) | (high & _NEARBY[point, 1])  # no two of these points are 64 apart
    turn = (point - MIDDLE) & 63
    return shr(overlaid, turn) | shl(overlaid, -turn & 63)


@inlined
def steps(state: Ints, seat: int, piece: int, origin: int) -> int:
    """Return the window of the points that one of the seat's pieces can step to. It is empty for a slider."""
    ours = _window(state[ARMIES + 2 * seat], state[ARMIES + 2 * seat + 1], origin)
    occupied = _window(state[ARMIES] | state[ARMIES + 2], state[ARMIES + 1] | state[ARMIES + 3], origin)
    return _STEP_TARGETS[piece, origin] & ~(ours | _BLOCKED[_neighbours(occupied)])


@inlined
def options(state: Ints, piece: int, origin: int) -> int:
    """Return a piece's options: where it can go, if the safety of its general is ignored."""
    if is_slider(piece):
        return slides(state, piece, origin)
    window = steps(state, piece >> 3, piece, origin)
    found = 0
    for option in range(MOST_STEPS):
        found |= has(window, (MIDDLE + TARGETS[piece, origin, option] - origin) & 63) << option
    return found & ((1 << STEP_COUNTS[piece, origin]) - 1)


@inlined
def _holding(line: int, piece: int) -> int:
    """Return the points of a line that hold this piece."""
    differences = line ^ (piece * NIBBLES)
    return ~(differences | differences >> 1 | differences >> 2 | differences >> 3) & NIBBLES


@inlined
def _aimed_at(line: int, index: int, enemy: int, soldier_points: int) -> int:
    """Return the points of the enemy pieces that attack a general on the point `index` of a line.

    `enemy` is BLACK or 0, and `soldier_points` are the points from which a soldier would attack.
    """
    _, first, second = _scan(line, index)
    direct = _holding(line, enemy + CHARIOT) | _holding(line, enemy + GENERAL)
    soldiers = soldier_points & _holding(line, enemy + SOLDIER)
    return (first & (direct | soldiers)) | (second & _holding(line, enemy + CANNON))


@inlined
def in_check(state: Ints, seat: int, general: int) -> bool:
    """Return whether the seat's general, standing on the point `general`, is attacked or faces the other."""
    row, column = ROW[general], COLUMN[general]
    enemy = BLACK * (1 - seat)
    beside = 0x101 << 4 * (column - 1)
    ahead = 1 << 4 * (row + sign_of(seat))
    attackers = _aimed_at(state[ROWS + row], column, enemy, beside)
    attackers |= _aimed_at(state[COLUMNS + column], row, enemy, ahead)
    for option in range(STEP_COUNTS[HORSE, general]):
        horse = TARGETS[HORSE, general, option]
        if piece_at(state, horse) == enemy + HORSE:
            # Coming the other way, the horse's leg is the same step back from its own point.
            leg = horse + general - LEGS[HORSE, general, option]
            if not piece_at(state, leg):
                return True
    return attackers != 0


@inlined
def is_safe(state: Ints, piece: int, origin: int, target: int) -> bool:
    """Return whether a move among a piece's options leaves its own general out of check."""
    seat = piece >> 3
    general = state[GENERALS + seat]
    at_risk = state[CHECKS + 1 - seat] | SHIELDS[general, origin] | SHIELDS[general, target]
    if not at_risk:
        return True
    # Make the move, look, and take it back.
    change = piece ^ piece_at(state, target)
    _alter(state, origin, piece)
    _alter(state, target, change)
    safe = not in_check(state, seat, target if origin == general else general)
    _alter(state, origin, piece)
    _alter(state, target, change)
    return safe


@inlined
def can_move(state: Ints, seat: int) -> bool:
    """Return whether the seat has a legal move."""
    for half in range(2):
        points = state[ARMIES + 2 * seat + half]
        while points:
            origin = 64 * half + lowest(points)
            piece = piece_at(state, origin)
            left = options(state, piece, origin)
            while left:
                if is_safe(state, piece, origin, TARGETS[piece, origin, lowest(left)]):
                    return True
                left = without_lowest(left)
            points = without_lowest(points)
    return False
