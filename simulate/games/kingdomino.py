"""Kingdomino, by Bruno Cathala, for 2 to 4 `players`: twelve dominoes each, in a kingdom of at most 5 by 5 squares.

Each player has a king, or two with two players. Dominoes are turned up in lines of one for each king. Kings claim the
first line in a random order. Then, each time a new line is up, the kings act in the order of their dominoes'
numbers: the owner lays that domino, and claims one of the new line. A domino must touch the castle, or have a half
touch its own terrain, along a side. It is discarded if it cannot be laid, and only then.

Each connected area of one terrain scores its squares times its crowns. Ties go to the largest area, and then to the
most crowns. The optional bonuses for a full kingdom and a central castle are not played.

The terrains are Wheat, Forest, Lake, Grass, Swamp and Mine, and `W1F0` is wheat with one crown beside forest with none.
Moves read `claim-19`, `discard`, or the squares of the first and second half, such as `e6-e7`. The castle is on e5.
"""

import numpy as np

from simulate.compiler.bits import count, has, highest, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, new_state
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.sets import list_set, nth_of_set
from simulate.games._shared.text import grid, square_name
from simulate.specs import within

TERRAINS = "WFLGSM"
DOMINOES = (  # a domino is its index here, which is its printed number less 1
    *("W0W0", "W0W0", "F0F0", "F0F0", "F0F0", "F0F0", "L0L0", "L0L0", "L0L0", "G0G0", "G0G0", "S0S0"),
    *("W0F0", "W0L0", "W0G0", "W0S0", "F0L0", "F0G0", "W1F0", "W1L0", "W1G0", "W1S0", "W1M0", "F1W0"),
    *("F1W0", "F1W0", "F1W0", "F1L0", "F1G0", "L1W0", "L1W0", "L1F0", "L1F0", "L1F0", "L1F0", "W0G1"),
    *("L0G1", "W0S1", "G0S1", "M1W0", "W0G2", "L0G2", "W0S2", "G0S2", "M2W0", "S0M2", "S0M2", "W0M3"),
)
TERRAIN_OF = np.array([[TERRAINS.index(letter) for letter in domino[::2]] for domino in DOMINOES])  # by domino and half
CROWNS_OF = np.array([[int(digit) for digit in domino[1::2]] for domino in DOMINOES])
DOMINOES_EACH = 12

# A set of squares is a word, in which a square is bit 8 * row + column. A kingdom is kept shifted so that its first row
# and column are 2, which leaves room for a domino on every side within 7 by 7 squares.
STRIDE = 8
MARGIN = 2
FRAME = 7
KINGDOM_SIDE = 5
FIRST_SQUARE = STRIDE * MARGIN + MARGIN

# A move that lays a domino is 64 * direction + the square of its first half. Other moves are dominoes or kings.
STEPS = np.array([1, STRIDE, -1, -STRIDE])  # from the first half to the second, by direction
DIRECTIONS = len(STEPS)
DISCARD = 7  # the move, which is never a square

# The cells of a position.
PLAYERS = BODY
PHASE = PLAYERS + 1
UNSEEN = PHASE + 1  # the set of the dominoes that have not been turned up
LINE = UNSEEN + 1  # the set of the dominoes that can be claimed
TO_TURN_UP = LINE + 1  # the number of dominoes that will yet be turned up
KINGS = TO_TURN_UP + 1  # the set of the kings that have yet to be drawn for the first line
OPTIONS = KINGS + 1  # the set of the legal moves or outcomes, in a word for each direction
KINGDOMS = OPTIONS + DIRECTIONS  # each seat's kingdom

# The cells of a kingdom, counted from its first. It begins with a set of squares for each terrain.
CROWNS = len(TERRAINS)  # two sets of squares: those whose number of crowns has the binary digit for 1, and for 2
CASTLE = CROWNS + 2  # the set that holds the castle's square
LAND = CASTLE + 1  # the set of all squares in use
HELD = LAND + 1  # the set of its dominoes in the old line, which it has yet to lay
CLAIMED = HELD + 1  # the set of its dominoes in the new line
KINGDOM_CELLS = CLAIMED + 1

TURN_UP, DRAW_KING, CLAIM, LAY = range(4)  # the phases

PICTURE_SIDE = 9
PICTURE_CENTRE = 4


def _room(last_row: int, last_column: int) -> int:
    """Return the squares on which a kingdom that ends in this row and column can grow and stay within 5 by 5."""
    rows = range(max(last_row - KINGDOM_SIDE + 1, 0), FRAME)
    columns = range(max(last_column - KINGDOM_SIDE + 1, 0), FRAME)
    return sum(1 << (STRIDE * row + column) for row in rows for column in columns)


ROOM = np.array([[_room(last_row, last_column) for last_column in range(FRAME)] for last_row in range(FRAME)])


def build(players: int = 2) -> Game:
    within("players", players, 2, 4)
    start = new_state(KINGDOMS + KINGDOM_CELLS * players, CHANCE)
    start[PLAYERS] = players
    start[TO_TURN_UP] = DOMINOES_EACH * players
    start[KINGS] = (1 << _king_count(start)) - 1
    start[UNSEEN] = start[OPTIONS] = (1 << len(DOMINOES)) - 1
    for seat in range(players):
        kingdom = _kingdom_of(seat)
        start[kingdom + CASTLE] = start[kingdom + LAND] = 1 << FIRST_SQUARE
    width = DIRECTIONS * FRAME * (FRAME - 1)
    return Game(start=start, width=width, seats=players, chance=True, **functions_in(globals()))


@inlined
def _king_count(state: Ints) -> int:
    """Return the number of kings, which is also the length of a line. King k belongs to seat k % players."""
    return 3 if state[PLAYERS] == 3 else 4


@inlined
def _kingdom_of(seat: int) -> int:
    """Return the first cell of a seat's kingdom."""
    return KINGDOMS + KINGDOM_CELLS * seat


def legal(state: Ints, moves: Ints) -> int:
    return list_set(state, OPTIONS, DIRECTIONS, moves)


def sample(state: Ints, moves: Ints, number: int) -> int:
    options = 0
    for direction in range(DIRECTIONS):
        options += count(state[OPTIONS + direction])
    return nth_of_set(state, OPTIONS, DIRECTIONS, below(number, options))


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    phase = state[PHASE]
    if phase == DRAW_KING:
        state[KINGS] ^= 1 << move
        _offer(state, move % state[PLAYERS], CLAIM, state[LINE])
        return
    if phase == TURN_UP:
        state[UNSEEN] ^= 1 << move
        state[LINE] |= 1 << move
        state[TO_TURN_UP] -= 1
        if count(state[LINE]) < _king_count(state):
            state[OPTIONS] = state[UNSEEN]
            return
    elif phase == CLAIM:
        state[LINE] ^= 1 << move
        state[_kingdom_of(seat) + CLAIMED] |= 1 << move
    else:
        kingdom = _kingdom_of(seat)
        if move != DISCARD:
            _lay(state, kingdom, move)
        state[kingdom + HELD] = without_lowest(state[kingdom + HELD])
        if state[LINE]:
            _offer(state, seat, CLAIM, state[LINE])
            return
    _next_king(state)


@inlined
def _offer(state: Ints, turn: int, phase: int, options: int) -> None:
    """Begin a phase in which a seat, or chance, picks from a set of dominoes or kings."""
    state[TURN] = turn
    state[PHASE] = phase
    state[OPTIONS] = options
    for direction in range(1, DIRECTIONS):
        state[OPTIONS + direction] = 0


@inlined
def _next_king(state: Ints) -> None:
    """Go on with a new line if this one is claimed, or else with the next king, or end the match."""
    if not state[LINE]:
        for seat in range(state[PLAYERS]):
            kingdom = _kingdom_of(seat)
            state[kingdom + HELD] |= state[kingdom + CLAIMED]
            state[kingdom + CLAIMED] = 0
        if state[TO_TURN_UP]:
            _offer(state, CHANCE, TURN_UP, state[UNSEEN])
            return

    owner = 0
    first_domino = len(DOMINOES)  # above every domino, until one is found
    for seat in range(state[PLAYERS]):
        domino = lowest(state[_kingdom_of(seat) + HELD])
        if domino < first_domino:
            owner = seat
            first_domino = domino
    if first_domino < len(DOMINOES):
        _offer_places(state, owner, first_domino)
    else:  # nobody holds a domino: either the first line is being claimed, or all have been laid
        turn = CHANCE if state[KINGS] else OVER
        _offer(state, turn, DRAW_KING, state[KINGS])


@inlined
def _beside(squares: int) -> int:
    """Return the squares that share a side with any of these."""
    return (squares << 1) | (squares >> 1) | (squares << STRIDE) | (squares >> STRIDE)


@inlined
def _free_squares(land: int) -> int:
    """Return the empty squares that a kingdom can cover and stay within 5 by 5."""
    columns = 0
    for row in range(MARGIN, FRAME):
        columns |= land >> (STRIDE * row)
    last_row = highest(land) // STRIDE
    last_column = highest(columns & 0xFF)
    return ROOM[last_row, last_column] & ~land


@inlined
def _offer_places(state: Ints, seat: int, domino: int) -> None:
    """Let the seat lay a domino wherever it fits, or discard it if it fits nowhere."""
    kingdom = _kingdom_of(seat)
    free = _free_squares(state[kingdom + LAND])
    first_terrain, second_terrain = TERRAIN_OF[domino, 0], TERRAIN_OF[domino, 1]
    first_connects = free & _beside(state[kingdom + first_terrain] | state[kingdom + CASTLE])
    second_connects = free & _beside(state[kingdom + second_terrain] | state[kingdom + CASTLE])

    # Both halves need a free square, and one of them must connect. Directions 2 and 3 reverse directions 0 and 1.
    all_places = 0
    for direction in range(2):
        step = STEPS[direction]
        forward = (first_connects & (free >> step)) | (free & (second_connects >> step))
        backward = (first_connects & (free << step)) | (free & (second_connects << step))
        if first_terrain == second_terrain:  # such a domino is the same either way round
            backward = 0
        state[OPTIONS + direction] = forward
        state[OPTIONS + direction + 2] = backward
        all_places |= forward | backward
    state[TURN] = seat
    state[PHASE] = LAY
    if not all_places:
        state[OPTIONS] = 1 << DISCARD


@inlined
def _squares_of(move: int) -> tuple[int, int]:
    """Return the squares on which a move lays the first and the second half of a domino."""
    first = move % 64
    return first, first + STEPS[move // 64]


@inlined
def _lay(state: Ints, kingdom: int, move: int) -> None:
    """Add a kingdom's lowest held domino to it, and shift the kingdom if it has grown into the margin."""
    domino = lowest(state[kingdom + HELD])
    first, second = _squares_of(move)
    for half in range(2):
        square = first if half == 0 else second
        crowns = CROWNS_OF[domino, half]
        state[kingdom + TERRAIN_OF[domino, half]] |= 1 << square
        state[kingdom + CROWNS] |= (crowns % 2) << square
        state[kingdom + CROWNS + 1] |= (crowns // 2) << square
        state[kingdom + LAND] |= 1 << square

    corner = min(first, second)
    rows_short = max(MARGIN - corner // STRIDE, 0)
    columns_short = max(MARGIN - corner % STRIDE, 0)
    for cell in range(kingdom, kingdom + LAND + 1):
        state[cell] <<= STRIDE * rows_short + columns_short


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[PLAYERS]):
        out[seat] = _score(state, _kingdom_of(seat))


running_score = payoffs


@kernel
def _score(state: Ints, kingdom: int) -> float:
    """Return a kingdom's points. The decimals break ties: two for its largest area, and then two for its crowns."""
    points = 0
    largest_area = 0
    all_crowns = 0
    for terrain in range(len(TERRAINS)):
        unscored = state[kingdom + terrain]
        while unscored:
            area = _first_area(unscored)
            unscored ^= area
            crowns = _crowns_on(state, kingdom, area)
            points += count(area) * crowns
            largest_area = max(largest_area, count(area))
            all_crowns += crowns
    return points + largest_area / 100 + all_crowns / 10_000


@inlined
def _first_area(squares: int) -> int:
    """Return the connected part of a set of squares that holds the lowest of them."""
    area = 0
    grown = 1 << lowest(squares)
    while grown != area:
        area = grown
        grown = (area | _beside(area)) & squares
    return area


@inlined
def _crowns_on(state: Ints, kingdom: int, squares: int) -> int:
    """Count the crowns on a set of a kingdom's squares."""
    return count(squares & state[kingdom + CROWNS]) + 2 * count(squares & state[kingdom + CROWNS + 1])


def picture(state: Ints) -> str:
    lines = []
    for seat in range(state[PLAYERS]):
        kingdom = _kingdom_of(seat)
        held = _dominoes_text(state[kingdom + HELD])
        claimed = _dominoes_text(state[kingdom + CLAIMED])
        lines.append(f"seat {seat + 1}: {int(_score(state, kingdom))} points, to lay {held}, claimed {claimed}")
        lines.append(_kingdom_picture(state, kingdom))
    lines.append(f"to claim: {_dominoes_text(state[LINE])}")
    return "\n".join(lines)


def _dominoes_text(dominoes: int) -> str:
    """Write a set of dominoes, each with its number, such as `19:W1F0`."""
    texts = [f"{domino + 1}:{halves}" for domino, halves in enumerate(DOMINOES) if has(dominoes, domino)]
    return " ".join(texts) or "none"


def _kingdom_picture(state: Ints, kingdom: int) -> str:
    marks = {(PICTURE_CENTRE, PICTURE_CENTRE): "##"}
    for terrain, letter in enumerate(TERRAINS):
        for square in range(STRIDE * FRAME):
            if has(state[kingdom + terrain], square):
                marks[_place(state, kingdom, square)] = f"{letter}{_crowns_on(state, kingdom, 1 << square)}"
    return grid(PICTURE_SIDE, PICTURE_SIDE, lambda row, column: marks.get((row, column), "."))


def _place(state: Ints, kingdom: int, square: int) -> tuple[int, int]:
    """Return the row and column of a square as people see it, on a board with the castle in the centre."""
    castle_row, castle_column = divmod(lowest(state[kingdom + CASTLE]), STRIDE)
    row, column = divmod(square, STRIDE)
    return PICTURE_CENTRE + row - castle_row, PICTURE_CENTRE + column - castle_column


def move_name(state: Ints, move: int) -> str:
    phase = state[PHASE]
    if phase == TURN_UP:
        return str(move + 1)
    if phase == DRAW_KING:
        return f"king-{move + 1}"
    if phase == CLAIM:
        return f"claim-{move + 1}"
    if move == DISCARD:
        return "discard"
    kingdom = _kingdom_of(state[TURN])
    return "-".join(square_name(*_place(state, kingdom, square)) for square in _squares_of(move))
