"""Backgammon for a single point: no doubling cube and no gammons.

Each seat throws one die until they differ, and the higher plays those two numbers. A move here is one checker by one
die, so a turn has up to two moves, or four after a double. Both dice must be played if any order allows it; if only one
or the other can be, it must be the larger. A throw that cannot be played passes the turn.

Each side counts its points from 24 down to 1. Moves read `13/8`, `bar/22` and `4/off`, and `4/off(6)` where the die is
larger than needed. A position is written as each side's points, such as `6:5 8:3 bar / 24:2 13`; the checkers left out
are off, and the first seat is to throw.
"""

import itertools

import numpy as np

from simulate.compiler.bits import count, has, highest, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.features import BLOCKS, PER_PILE, block, list_amount, list_piles
from simulate.games._shared.piles import height, pile, read_sides
from simulate.games._shared.sets import list_word, pick_from_word

# Each side numbers the points for itself, so one side's point p is the other's BAR - p. This is the first seat's view:
#
#     13 14 15 16 17 18 | 19 20 21 22 23 24    <- checkers enter here from the bar, which is point 25
#     12 11 10  9  8  7 |  6  5  4  3  2  1    -> and are borne off here
#
# A set of points is a word with bit p for point p. Shifting it left by a die gives the points that die further back.
BAR = 25
HOME_POINTS = 6
BOARD = (1 << BAR) - 2  # the set of the points 1 to 24
OUTSIDE_HOME = 1 << (HOME_POINTS + 1)  # a set of points is below this just when all of them are in the home board
SIX_POINTS = 0b111111
CHECKERS = 15
START = "24:2 13:5 8:3 6:5"

# The cells of a position.
MOVER = BODY  # the seat that throws or moves, or NOBODY before the opening throw
DICE = MOVER + 1  # the dice still to play, as octal digits with the largest die last: 0o35 or 0o4444
PILES = DICE + 1  # for each seat, two cells with the heights of its piles, as `piles.py` keeps them
HELD = PILES + 4  # for each seat, the set of the points where it has a checker, including the bar
CLOSED = HELD + 2  # for each seat, the set of its points where the opponent has two or more checkers
OPTIONS = CLOSED + 2  # the set of the legal moves
SIZE = OPTIONS + 1

NOBODY = -1
DIE_BITS = 3
DIE_MASK = 0b111
SMALLER = 32  # a move is the point to leave, plus this to play the smaller of two different dice


def _dice_to_play(first: int, second: int) -> int:
    """Return the value of DICE after a throw."""
    if first == second:
        return first * 0o1111
    return 8 * min(first, second) + max(first, second)


# An outcome is 8 * one die + the other. The larger die comes first, but in the opening throw the first seat's does.
_PAIRS = list(itertools.product(range(1, 7), repeat=2))
OPENINGS = np.array([8 * first + second for first, second in _PAIRS if first != second])
THROWS = np.array([8 * max(pair) + min(pair) for pair in _PAIRS])
DISTINCT_THROWS = sum(1 << outcome for outcome in set(THROWS.tolist()))  # as a set
TO_PLAY = np.array([_dice_to_play(*divmod(outcome, 8)) for outcome in range(64)])

# The evaluation counts in pips. A blot is a lone checker, which can be hit.
MEAN_THROW = 8.17
POINT_WORTH = np.array([0, 1, 3, 5, 8, 10, 10, 7, 5, 4, 3, 2, 1, 2, 1, 1, 1, 1, 4, 3, 6, 5, 3, 2, 1])  # if it is made
DIRECT_HIT = np.array([0, 0.36, 0.58, 0.72, 0.8, 0.84, 0.86])  # a blot's risk, by the enemy's points within six pips
INDIRECT_HIT = 0.1  # the further risk from each enemy point that is seven to twelve pips away
MOVER_EXPOSURE = 0.4  # the share of that risk that counts for the mover, who may yet cover the blot
LOST_TEMPO = 8  # what a hit costs besides the pips
WASTAGE = 1.5  # for each checker yet to bear off
BAR_WAIT = 2  # for each checker on the bar
SHUT_OUT = 0.5  # for each checker on the bar, times the square of the number of entry points that are closed
EVEN_MARGIN = 3  # the lead that is taken to score 75% is this, plus MARGIN_PER_PIP for each pip that both have left
MARGIN_PER_PIP = 0.07

# A side's block of network inputs goes by point. Point 0 has no pile, so its inputs hold the pips and the checkers off.
BLOCK_SIZE = PER_PILE * (BAR + 1)
PIPS_INPUT, OFF_INPUT = 0, 1
TYPICAL_PIPS = 96  # these three keep the amounts near 1
PIPS_SCALE = 64
OFF_SCALE = 8


def build() -> Game:
    start = parse(f"{START} / {START}")
    start[MOVER] = NOBODY
    return Game(
        start=start,
        width=2 * CHECKERS,
        chance=True,
        inputs=BLOCKS * BLOCK_SIZE,
        cap=10_000,
        identity=HELD,
        **functions_in(globals()),
    )


@inlined
def _piles_of(seat: int) -> int:
    """Return the first cell of a seat's piles."""
    return PILES + 2 * seat


@inlined
def _two_dice(outcome: int) -> tuple[int, int]:
    """Return the first and the second die of an outcome."""
    return outcome >> DIE_BITS, outcome & DIE_MASK


def legal(state: Ints, moves: Ints) -> int:
    if state[MOVER] == NOBODY:
        for i in range(len(OPENINGS)):
            moves[i] = OPENINGS[i]
        return len(OPENINGS)
    choices = DISTINCT_THROWS if state[TURN] == CHANCE else state[OPTIONS]
    return list_word(choices, 0, moves, 0)


def weight(state: Ints, outcome: int) -> float:
    first, second = _two_dice(outcome)
    return 1.0 if first == second else 2.0


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] != CHANCE:
        return pick_from_word(state[OPTIONS], number)
    if state[MOVER] == NOBODY:
        return OPENINGS[below(number, len(OPENINGS))]
    return THROWS[below(number, len(THROWS))]


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] == CHANCE:
        if seat == NOBODY:
            first, second = _two_dice(move)
            seat = 0 if first > second else 1
        dice = TO_PLAY[move]
    else:
        die, dice = _take_die(state[DICE], move)
        source = move & (SMALLER - 1)  # move % SMALLER
        _move_checker(state, seat, source, source - die)
        if state[HELD + seat] == 0:  # all its checkers are off
            state[TURN] = OVER
            state[DICE] = 0
            return

    options = _options(state, seat, dice)
    state[OPTIONS] = options
    state[DICE] = dice if options else 0
    state[MOVER] = seat if options else 1 - seat
    state[TURN] = seat if options else CHANCE


@inlined
def _take_die(dice: int, move: int) -> tuple[int, int]:
    """Return the die that a move plays, and the dice that are then left."""
    largest = dice & DIE_MASK
    others = dice >> DIE_BITS
    plays_smaller = move >= SMALLER
    die = others if plays_smaller else largest
    left = largest if plays_smaller else others
    return die, left


@inlined
def _move_checker(state: Ints, seat: int, source: int, target: int) -> None:
    """Move a checker, and hit any blot on its target. A target of 0 or less bears it off."""
    other = 1 - seat
    left_behind = pile(state, _piles_of(seat), source, -1)
    # Heights are too random to predict, so each test is shifted into place as a bit, without a branch.
    vacated = (left_behind == 0) << source
    opened = (left_behind == 1) << (BAR - source)
    state[HELD + seat] ^= vacated
    state[CLOSED + other] &= ~opened
    if target <= 0:
        return

    their_point = BAR - target
    state[HELD + seat] |= 1 << target
    new_height = pile(state, _piles_of(seat), target, 1)
    closed = (new_height == 2) << their_point
    state[CLOSED + other] |= closed

    # Hits are too frequent to predict, so this always moves the number of checkers hit, 0 or 1, to the bar.
    checkers_hit = has(state[HELD + other], their_point)
    pile(state, _piles_of(other), their_point, -checkers_hit)
    pile(state, _piles_of(other), BAR, checkers_hit)
    state[HELD + other] = (state[HELD + other] ^ (checkers_hit << their_point)) | (checkers_hit << BAR)


@inlined
def _options(state: Ints, seat: int, dice: int) -> int:
    """Return the set of the moves that a seat may make next with these dice."""
    if dice == 0:
        return 0
    largest = dice & DIE_MASK
    others = dice >> DIE_BITS
    by_largest = _sources(state[HELD + seat], state[CLOSED + seat], largest)
    if others != 0 and others & DIE_MASK != largest:
        return _options_of_two(state, seat, by_largest, largest, others)
    return by_largest


@inlined
def _sources(held: int, closed: int, die: int) -> int:
    """Return the points from which a checker can move by `die`, given a side's sets HELD and CLOSED."""
    on_the_bar = held >> BAR
    movable = 1 << BAR if on_the_bar else held
    open_points = BOARD & ~closed
    sources = movable & (open_points << die)
    if held < OUTSIDE_HOME:  # a checker bears off from the die's own point, or from the furthest if the die is larger
        furthest = highest(held | 1)
        sources |= held & (1 << min(die, furthest))
    return sources


@inlined
def _options_of_two(state: Ints, seat: int, by_large: int, large: int, small: int) -> int:
    """Return the first moves of a throw that is no double. `by_large` has the sources for the larger die."""
    by_small = _sources(state[HELD + seat], state[CLOSED + seat], small)
    if without_lowest(by_large) and without_lowest(by_small):
        # Each die has two sources or more, so whichever checker moves, another can play the other die.
        return by_large | (by_small << SMALLER)
    playing_both = _leaving_a_move(state, seat, by_large, large, small)
    playing_both |= _leaving_a_move(state, seat, by_small, small, large) << SMALLER
    if playing_both:
        return playing_both
    return by_large if by_large else by_small << SMALLER


@kernel
def _leaving_a_move(state: Ints, seat: int, sources: int, die: int, other_die: int) -> int:
    """Return the points among `sources` from which a move by `die` leaves a way to play `other_die`."""
    good_sources = 0
    while sources:
        source = lowest(sources)
        sources = without_lowest(sources)
        source_bit = 1 << source
        held_after = state[HELD + seat] | ((source_bit >> die) & BOARD)
        if height(state, _piles_of(seat), source) == 1:
            held_after ^= source_bit
        if _sources(held_after, state[CLOSED + seat], other_die):
            good_sources |= source_bit
    return good_sources


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[HELD + 1] - state[HELD])  # the winner holds no points


def evaluate(state: Ints, seat: int) -> float:
    """Value the race in pips, the points made, the risk to blots, and having the turn."""
    if state[MOVER] == NOBODY:
        return 0.0
    tempo = _tempo(state[DICE])
    lead = tempo if state[MOVER] == 0 else -tempo
    total_pips = 0.0
    for side in range(2):
        pips = _pips(state, side)
        worth = _structure(state, side) - pips
        lead += worth if side == 0 else -worth
        total_pips += pips
    return prospects(lead / (EVEN_MARGIN + MARGIN_PER_PIP * total_pips), seat)


@inlined
def _tempo(dice: int) -> float:
    """Return what the turn is worth to the mover. Dice in hand count as played, and the next throw as half played."""
    if dice == 0:
        return MEAN_THROW / 2
    pips_in_hand = 0
    for place in range(4):
        pips_in_hand += (dice >> (DIE_BITS * place)) & DIE_MASK
    return pips_in_hand - MEAN_THROW / 2


@kernel
def _pips(state: Ints, seat: int) -> float:
    """Count the pips that a seat needs to bear off, with an allowance for those that it will waste."""
    pips = 0.0
    held = state[HELD + seat]
    while held:
        point = lowest(held)
        held = without_lowest(held)
        pips += (point + WASTAGE) * height(state, _piles_of(seat), point)
    return pips


@kernel
def _structure(state: Ints, seat: int) -> float:
    """Return what the seat's points are worth, less the risk to its blots and the wait on the bar."""
    closed_entries = count(state[CLOSED + seat] >> (BAR - HOME_POINTS))
    on_the_bar = height(state, _piles_of(seat), BAR)
    worth = -on_the_bar * (BAR_WAIT + SHUT_OUT * closed_entries * closed_entries)

    # Only the points that an enemy checker has yet to pass matter.
    enemy_held = state[HELD + 1 - seat]
    rearmost_enemy = BAR - highest(enemy_held | 1)
    up_to_rearmost = (2 << rearmost_enemy) - 1
    in_contact = state[HELD + seat] & BOARD & ~up_to_rearmost

    exposure = MOVER_EXPOSURE if state[MOVER] == seat else 1.0
    while in_contact:
        point = lowest(in_contact)
        in_contact = without_lowest(in_contact)
        their_point = BAR - point
        if has(state[CLOSED + 1 - seat], their_point):
            worth += POINT_WORTH[point]
        else:
            shooters = enemy_held >> (their_point + 1)  # bit 0 is one pip away
            direct_risk = DIRECT_HIT[count(shooters & SIX_POINTS)]
            risk = direct_risk + (1 - direct_risk) * INDIRECT_HIT * count((shooters >> 6) & SIX_POINTS)
            pips_lost = BAR - point
            worth -= exposure * risk * (pips_lost + LOST_TEMPO)
    return worth


def features(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
    n = 0
    for side in range(2):
        first = BLOCK_SIZE * block(side, seat, state[MOVER])
        n, checkers, pips = list_piles(state, _piles_of(side), state[HELD + side], first, inputs, amounts, n)
        n = list_amount(first + PIPS_INPUT, (pips - TYPICAL_PIPS) / PIPS_SCALE, inputs, amounts, n)
        n = list_amount(first + OFF_INPUT, (CHECKERS - checkers) / OFF_SCALE, inputs, amounts, n)
    return n


def parse(text: str) -> Ints:
    places = {str(point): point for point in range(1, BAR)} | {"bar": BAR}
    sides = read_sides(text, places, CHECKERS)
    state = new_state(SIZE, CHANCE)
    for seat, side in enumerate(sides):
        for point, checkers in side.items():
            if BAR - point in sides[1 - seat]:
                raise ValueError(f"both sides are on the first seat's point {point}")
            pile(state, _piles_of(seat), point, checkers)
            state[HELD + seat] |= 1 << point
            if checkers > 1 and point != BAR:
                state[CLOSED + 1 - seat] |= 1 << (BAR - point)
    if _is_shut_out(state, 0) and _is_shut_out(state, 1):
        raise ValueError("neither side could ever move")
    return state


def _is_shut_out(state: Ints, seat: int) -> bool:
    """Tell whether a seat has a checker on the bar while all six of its entry points are closed."""
    closed_entries = state[CLOSED + seat] >> (BAR - HOME_POINTS)
    return has(state[HELD + seat], BAR) == 1 and closed_entries == SIX_POINTS


def picture(state: Ints) -> str:
    """Draw the board as the first seat (X) numbers it."""
    top_points = range(13, 25)
    bottom_points = range(12, 0, -1)
    lines = [
        _row_text([str(point) for point in top_points]),
        _row_text([_pile_text(state, point) for point in top_points]),
        _row_text([_pile_text(state, point) for point in bottom_points]),
        _row_text([str(point) for point in bottom_points]),
    ]
    for seat, mark in enumerate("XO"):
        heights = [height(state, _piles_of(seat), point) for point in range(BAR + 1)]
        line = f"{mark}: bar {heights[BAR]}, off {CHECKERS - sum(heights)}"
        if state[TURN] == seat:
            octal_digits = f"{state[DICE]:o}"
            line += f", to play {' '.join(reversed(octal_digits))}"
        lines.append(line)
    return "\n".join(lines)


def _row_text(entries: list[str]) -> str:
    """Set out the twelve entries of a row, with the bar in the middle."""
    columns = [entry.rjust(4) for entry in entries]
    return "".join(columns[:6]) + " |" + "".join(columns[6:])


def _pile_text(state: Ints, point: int) -> str:
    """Write what stands on one of the first seat's points, such as `X5`."""
    first_checkers = height(state, _piles_of(0), point)
    second_checkers = height(state, _piles_of(1), BAR - point)
    if first_checkers:
        return f"X{first_checkers}"
    if second_checkers:
        return f"O{second_checkers}"
    return "."


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        first, second = _two_dice(move)
        return f"{first}-{second}"
    source = move % SMALLER
    die, _ = _take_die(state[DICE], move)
    source_name = "bar" if source == BAR else str(source)
    if source > die:
        return f"{source_name}/{source - die}"
    if source == die:
        return f"{source_name}/off"
    return f"{source_name}/off({die})"
