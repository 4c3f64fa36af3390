"""XII Scripta, by Murray's rules as Ludii encodes them: fifteen pieces a side race over three rows of twelve points.

Both routes start along the middle row, 1 to 12. They then take the outer rows in opposite directions, so that from 13
to 36 one side's point n is the other's 49 - n. A turn starts with three dice. A move takes one piece on by one unused
die or by the sum of several, and moves go on while any is legal. Two or more enemy pieces close a point, and a lone one
is hit. A hit piece must enter again before its owner moves any other. A piece leaves by reaching exactly 37, wherever
the others are, and the first with all fifteen off wins.

Moves read `0+3` to enter and `14+6+2`. A position is written as each side's points, such as `0:12 7:2 hit / 0:14 30`;
the pieces left out are off, and the first seat is to throw.
"""

import itertools

import numpy as np

from simulate.compiler.bits import count, has, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.features import BLOCKS, PER_PILE, block, list_amount, list_piles
from simulate.games._shared.piles import height, pile, read_sides
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, nth_of_set

# The first seat's points. The second seat's 13 to 24 are the bottom row, and its 25 to 36 the top row.
#
#     24 23 22 21 20 19 18 17 16 15 14 13
#      1  2  3  4  5  6  7  8  9 10 11 12
#     25 26 27 28 29 30 31 32 33 34 35 36
MOVER = BODY  # who throws or moves
DICE = MOVER + 1  # the unused dice, three bits each, the largest lowest
PILES = DICE + 1  # three words a seat; point 0 holds the pieces that have never entered
HELD = PILES + 6  # by seat, a bit for each of its points that has a piece
CLOSED = HELD + 2  # by seat, a bit for each of its points where the other has two or more
SIZE = CLOSED + 2

PIECES = 15
OFF = 37
HIT = 38  # the point on which hit pieces wait
LANDINGS = (2 << OFF) - 2  # the set of the points 1 to OFF
NOWHERE = 62  # a distance that no piece can go, and the other side's number for a point that is not on the board
OPPOSITE = np.array([NOWHERE, *range(1, 13), *range(36, 12, -1), NOWHERE, NOWHERE])  # the other side's number, by point
WAYS = 7  # to use some of three dice. A move is 64 * way + the point to leave
BLOCK = PER_PILE * (HIT + 1)  # a side's inputs, by point. Those of OFF hold its pips and its pieces off

# The evaluation counts in pips.
MEAN_THROW = 10.5
EXACT_THROW_WAIT = 6  # what each piece loses in waiting for the throw that bears it off
MOVER_RISK, OTHER_RISK = 0.15, 0.3  # the share of its pips that a lone piece stands to lose


def _packed(dice: tuple[int, ...]) -> int:
    """Return dice as one number, in the form of the cell DICE."""
    return sum(die << 3 * i for i, die in enumerate(sorted(dice, reverse=True)))


def _unpacked(dice: int) -> tuple[int, ...]:
    """Return the faces of packed dice, the largest first."""
    return tuple((dice >> shift) & 7 for shift in (0, 3, 6) if dice >> shift)


def _ways(dice: tuple[int, ...]) -> list[tuple[int, ...]]:
    """List the different choices of one or more of the dice."""
    return list(dict.fromkeys(used for n in (1, 2, 3) for used in itertools.combinations(dice, n)))


def _tables() -> tuple[Ints, Ints]:
    """Return, by packed dice and way, how far the piece goes, and the dice that remain."""
    distance = np.full((512, WAYS), NOWHERE)
    rest = np.zeros((512, WAYS), np.int64)
    for n in (1, 2, 3):
        for dice in itertools.combinations_with_replacement(range(6, 0, -1), n):
            for way, used in enumerate(_ways(dice)):
                unused = list(dice)
                for die in used:
                    unused.remove(die)
                distance[_packed(dice), way] = sum(used)
                rest[_packed(dice), way] = _packed(tuple(unused))
    return distance, rest


DISTANCE, REST = _tables()
THROWS = np.array([_packed(dice) for dice in itertools.product(range(1, 7), repeat=3)])  # all 216, with repeats
OUTCOMES = np.unique(THROWS)
WEIGHTS = np.bincount(THROWS).astype(np.float64)


def build() -> Game:
    return Game(
        start=parse(f"0:{PIECES} / 0:{PIECES}"),
        width=WAYS * PIECES,
        chance=True,
        inputs=BLOCKS * BLOCK,
        cap=20_000,
        identity=HELD,
        **functions_in(globals()),
    )


@inlined
def _sources(state: Ints, seat: int, distance: int) -> int:
    """Return the set of points from which a piece can go so far. A hit piece leaves from 0, and no other may move."""
    held = state[HELD + seat]
    movable = 1 if held >> HIT else held
    return movable & ((LANDINGS & ~state[CLOSED + seat]) >> distance)


def legal(state: Ints, moves: Ints) -> int:
    if state[TURN] == CHANCE:
        for i in range(len(OUTCOMES)):
            moves[i] = OUTCOMES[i]
        return len(OUTCOMES)
    n = 0
    for way in range(WAYS):
        n = list_word(_sources(state, state[TURN], DISTANCE[state[DICE], way]), 64 * way, moves, n)
    return n


def weight(state: Ints, outcome: int) -> float:
    return WEIGHTS[outcome]


def sample(state: Ints, moves: Ints, number: int) -> int:
    seat = state[TURN]
    if seat == CHANCE:
        return THROWS[below(number, len(THROWS))]
    # The sources of all the ways make the set of moves, with a word for each way.
    dice = state[DICE]
    n = 0
    for way in range(WAYS):
        moves[way] = _sources(state, seat, DISTANCE[dice, way])
        n += count(moves[way])
    return nth_of_set(moves, 0, WAYS, below(number, n))


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] == CHANCE:
        dice = move
    else:
        way, source = move >> 6, move & 63
        target = source + DISTANCE[state[DICE], way]
        dice = REST[state[DICE], way]
        _lift(state, seat, HIT if state[HELD + seat] >> HIT else source)
        if target != OFF:
            _land(state, seat, target)
        elif state[HELD + seat] == 0:
            state[DICE] = 0
            state[TURN] = OVER
            return
    if _can_use(state, seat, dice):
        state[DICE] = dice
        state[TURN] = seat
    else:
        state[DICE] = 0
        state[MOVER] = 1 - seat
        state[TURN] = CHANCE


@inlined
def _can_use(state: Ints, seat: int, dice: int) -> bool:
    """Return whether the seat has a move with any of the packed dice."""
    if dice:
        for way in range(WAYS):
            if _sources(state, seat, DISTANCE[dice, way]):
                return True
    return False


@inlined
def _lift(state: Ints, seat: int, point: int) -> None:
    """Take one of the seat's pieces off a point."""
    left = pile(state, PILES + 3 * seat, point, -1)
    # The point is no longer held if none is left, and no longer closed if one is. Shifts stand in for two branches.
    state[HELD + seat] ^= (left == 0) << point
    state[CLOSED + 1 - seat] &= ~((left == 1) << OPPOSITE[point])


@inlined
def _land(state: Ints, seat: int, point: int) -> None:
    """Put one of the seat's pieces on a point, and hit any enemy there."""
    other = 1 - seat
    opposite = OPPOSITE[point]
    pieces = pile(state, PILES + 3 * seat, point, 1)
    state[HELD + seat] |= 1 << point
    state[CLOSED + other] |= (pieces == 2) << opposite  # a second piece closes the point
    # Move the enemies here, 0 or 1, to the point HIT. A branch on whether there is one would be unpredictable.
    enemies = has(state[HELD + other], opposite)
    pile(state, PILES + 3 * other, opposite, -enemies)
    pile(state, PILES + 3 * other, HIT, enemies)
    state[HELD + other] = (state[HELD + other] ^ (enemies << opposite)) | enemies << HIT


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[HELD + 1] - state[HELD])  # the winner's cell is 0, as it has no piece left


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the lead in the race, which counts for more near the end."""
    first, second = _way_to_go(state, 0), _way_to_go(state, 1)
    dice = state[DICE]
    to_play = (dice & 7) + ((dice >> 3) & 7) + (dice >> 6) if dice else MEAN_THROW
    lead = second - first + sign_of(state[MOVER]) * (to_play - MEAN_THROW / 2)
    three_in_four = 10 + 0.05 * (first + second)  # the lead that is taken to score 75%
    return prospects(lead / three_in_four, seat)


@kernel
def _way_to_go(state: Ints, seat: int) -> float:
    """Return the pips that the seat has yet to cover, with those that it loses in waiting and risks by being hit."""
    risk = MOVER_RISK if state[MOVER] == seat else OTHER_RISK
    way = 0.0
    held = state[HELD + seat]
    while held:
        point = lowest(held)
        held = without_lowest(held)
        pieces = height(state, PILES + 3 * seat, point)
        covered = 0 if point == HIT else point
        at_risk = risk * covered if pieces == 1 else 0.0
        way += pieces * (OFF + EXACT_THROW_WAIT - covered) + at_risk
    return way


def features(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
    n = 0
    for side in range(2):
        first = BLOCK * block(side, seat, state[MOVER])
        piles = PILES + 3 * side
        n, pieces, points = list_piles(state, piles, state[HELD + side], first, inputs, amounts, n)
        pips = OFF * pieces - points + HIT * height(state, piles, HIT)  # a hit piece starts from 0
        # Both amounts are scaled to lie near 0.
        n = list_amount(first + PER_PILE * OFF, (pips - 256) / 128, inputs, amounts, n)
        n = list_amount(first + PER_PILE * OFF + 1, (PIECES - pieces) / 8, inputs, amounts, n)
    return n


def parse(text: str) -> Ints:
    state = new_state(SIZE, CHANCE)
    sides = read_sides(text, {str(point): point for point in range(OFF)} | {"hit": HIT}, PIECES)
    for seat, side in enumerate(sides):
        for point, pieces in side.items():
            if OPPOSITE[point] in sides[1 - seat]:
                raise ValueError(f"both sides are on the first seat's point {point}")
            pile(state, PILES + 3 * seat, point, pieces)
            state[HELD + seat] |= 1 << point
            if pieces > 1 and 0 < point < OFF:
                state[CLOSED + 1 - seat] |= 1 << OPPOSITE[point]
    return state


def picture(state: Ints) -> str:
    def pieces(point: int) -> str:
        first = height(state, PILES, point)
        second = height(state, PILES + 3, OPPOSITE[point])
        if first:
            return f"X{first}"
        return f"O{second}" if second else "."

    rows = (range(24, 12, -1), range(1, 13), range(25, OFF))
    lines = [f"{row[0]:2} " + "".join(f"{pieces(point):>4}" for point in row) + f"  {row[-1]}" for row in rows]
    for seat, mark in enumerate("XO"):
        heights = [height(state, PILES + 3 * seat, point) for point in range(HIT + 1)]
        dice = f", to play {' '.join(map(str, _unpacked(state[DICE])))}" if state[TURN] == seat else ""
        lines.append(f"{mark}: waiting {heights[0]}, hit {heights[HIT]}, off {PIECES - sum(heights)}{dice}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return "-".join(map(str, _unpacked(move)))
    way, source = divmod(move, 64)
    used = _ways(_unpacked(state[DICE]))[way]
    return "+".join(map(str, (source, *used)))
