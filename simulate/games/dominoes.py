"""Dominoes for two: the draw game with a double-six set, to `target` points.

Each player is dealt seven tiles. Every round opens by itself with the highest double in either hand, or failing that
the heaviest tile, and the other player goes on. A turn adds a matching tile to either end of the line; a move names the
matching half first. A player without one draws until one fits, and passes when the stock is used up. The round ends
when a hand is empty or neither can play. Whoever went out, or else has fewer pips, scores the opponent's pips less its
own.

A player who has to draw shows that its tiles lack the numbers at the ends, but later tiles may have them. So for each
number the position counts how many of a hand's newest tiles could have it. Fresh deals are just those that agree with
these counts, though not all equally likely.
"""

import numpy as np

from simulate.compiler.bits import count, has, highest, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import CHANCE, OVER, TURN, Game
from simulate.core.rng import draw
from simulate.games import functions_in
from simulate.games._shared import hands
from simulate.games._shared.hands import BLANKS, STOCK, STRIDE, hand
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

# The cells of a position, after those of `hands`.
TARGET = hands.after(2)
OPENING = TARGET + 1  # the round's first tile, or DEALING
MOVER = OPENING + 1  # the seat that plays or draws
ENDS = MOVER + 1  # the numbers at the two ends of the line, the lower first
SCORE = ENDS + 2  # for each seat
COULD_HAVE = SCORE + 2  # for each seat, eight counts of a byte each
SIZE = COULD_HAVE + 2

NUMBERS = 7  # from the blank to the six
HAND_SIZE = 7
DEALING = -1
HIGHER_END = 32  # a move is a tile, plus this if it goes to the end with the higher number

# In COULD_HAVE, byte n counts how many of a hand's newest tiles could have the number n, as far as the opponent knows.
# The last byte counts how many could rank above the opening tile, which none of the dealt tiles does.
ABOVE_OPENING = NUMBERS
EACH_COUNT = 0x0101_0101_0101_0101  # 1 in every byte
EACH_NUMBER = EACH_COUNT >> 8  # 1 in the byte of every number


def _opening_rank(halves: tuple[int, int]) -> tuple[bool, int, int]:
    """Rank a tile by its claim to open a round: doubles come above all others, and then weight and the higher half."""
    high, low = halves
    return high == low, high + low, high


# A tile is its index in TILES, so the highest tile in the hands opens. A set of tiles is a word.
TILES = sorted(((high, low) for high in range(NUMBERS) for low in range(high + 1)), key=_opening_rank)
PACK = (1 << len(TILES)) - 1
STOCK_AFTER_DEAL = len(TILES) - 2 * HAND_SIZE
HIGH = np.array([high for high, _ in TILES])
LOW = np.array([low for _, low in TILES])


def _tiles_with(number: int) -> int:
    return sum(1 << tile for tile, halves in enumerate(TILES) if number in halves)


TILES_WITH = np.array([_tiles_with(number) for number in range(NUMBERS)])


def build(target: int = 100) -> Game:
    within("target", target, 1, 1000)
    start = hands.with_stock(SIZE, PACK, 2, 2)
    start[TARGET] = target
    start[OPENING] = DEALING
    return Game(start=start, width=len(TILES), chance=True, conceal=hands.conceal, **functions_in(globals()))


@inlined
def _choices(state: Ints) -> int:
    """Return the set of the tiles that can be drawn, or of the moves that can be made."""
    if state[TURN] == CHANCE:
        return state[STOCK]
    tiles = hand(state, state[TURN])
    lower_end, higher_end = state[ENDS], state[ENDS + 1]
    choices = tiles & TILES_WITH[lower_end]
    if higher_end != lower_end:
        choices |= (tiles & TILES_WITH[higher_end]) << HIGHER_END
    return choices


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_choices(state), number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        _draw(state, state[MOVER], move)
    else:
        _play(state, state[MOVER], move)


@inlined
def _draw(state: Ints, seat: int, tile: int) -> None:
    """Give the seat a tile from the stock, during the deal or because it cannot play."""
    hands.deal(state, seat, tile)
    if state[OPENING] != DEALING:
        state[COULD_HAVE + seat] += EACH_COUNT  # the new tile could be any
        _offer_turn(state, seat)
    elif count(state[STOCK]) > STOCK_AFTER_DEAL:
        state[MOVER] = 1 - seat
    else:
        _open(state)


@inlined
def _play(state: Ints, seat: int, move: int) -> None:
    """Add a tile to the line."""
    tile = move % HIGHER_END
    end = move // HIGHER_END
    other_end = state[ENDS + 1 - end]
    new_end = HIGH[tile] + LOW[tile] - state[ENDS + end]  # the half that does not match
    state[ENDS] = min(other_end, new_end)
    state[ENDS + 1] = max(other_end, new_end)
    _give_up(state, seat, tile)
    if hand(state, seat):
        _offer_turn(state, 1 - seat)
    else:
        _end_round(state, seat)


@inlined
def _could_have(state: Ints, seat: int, number: int) -> int:
    """Return how many of the seat's newest tiles could have a number, or could be ABOVE_OPENING."""
    return (state[COULD_HAVE + seat] >> (8 * number)) & 0xFF


@inlined
def _give_up(state: Ints, seat: int, tile: int) -> None:
    """Take a tile out of a hand, and update what the opponent knows of the rest.

    The tile is taken to have been the oldest that it could be, which rules out no hand that is still possible. The
    newest tile has age 1.
    """
    hands.give_up(state, seat, 1 << tile)
    age = min(_could_have(state, seat, HIGH[tile]), _could_have(state, seat, LOW[tile]))
    if tile > state[OPENING]:
        age = min(age, _could_have(state, seat, ABOVE_OPENING))
    # Every count that is at least `age` included this tile, and goes down by 1. Adding 64 - age to all counts at once
    # sets bit 6 in just those.
    raised_counts = state[COULD_HAVE + seat] + (64 - age) * EACH_COUNT
    state[COULD_HAVE + seat] -= (raised_counts >> 6) & EACH_COUNT


@kernel
def _open(state: Ints) -> None:
    """Play the highest tile of either hand, to begin a round."""
    tile = highest(hand(state, 0) | hand(state, 1))
    seat = 0 if has(hand(state, 0), tile) else 1
    state[OPENING] = tile
    state[ENDS] = LOW[tile]
    state[ENDS + 1] = HIGH[tile]
    state[COULD_HAVE] = state[COULD_HAVE + 1] = HAND_SIZE * EACH_NUMBER
    _give_up(state, seat, tile)
    _offer_turn(state, 1 - seat)


@inlined
def _offer_turn(state: Ints, first: int) -> None:
    """Let the seat `first` play or draw. If it can do neither, the other seat may, and otherwise the round ends."""
    lower_end, higher_end = state[ENDS], state[ENDS + 1]
    fitting = TILES_WITH[lower_end] | TILES_WITH[higher_end]
    for seat in (first, 1 - first):
        state[MOVER] = seat
        if hand(state, seat) & fitting:
            state[TURN] = seat
            return
        counts_of_ends = (0xFF << (8 * lower_end)) | (0xFF << (8 * higher_end))
        state[COULD_HAVE + seat] &= ~counts_of_ends  # it has shown that it lacks both numbers
        if state[STOCK]:
            state[TURN] = CHANCE
            return
    winner = 1 if _pips(hand(state, 1)) < _pips(hand(state, 0)) else 0
    _end_round(state, winner)


@inlined
def _pips(tiles: int) -> int:
    """Count the pips on a set of tiles."""
    total = 0
    while tiles:
        tile = lowest(tiles)
        tiles = without_lowest(tiles)
        total += HIGH[tile] + LOW[tile]
    return total


@kernel
def _end_round(state: Ints, winner: int) -> None:
    """Score the round, and then end the match or deal again."""
    state[SCORE + winner] += _pips(hand(state, 1 - winner)) - _pips(hand(state, winner))
    if state[SCORE + winner] >= state[TARGET]:
        state[TURN] = OVER
    else:
        hands.gather(state, PACK)
        state[TURN] = CHANCE
        state[OPENING] = DEALING
        state[MOVER] = 0


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(2):
        out[seat] = state[SCORE + seat]


running_score = payoffs


def resample(state: Ints, seat: int, stream: Ints) -> None:
    """Deal the opponent's tiles from the oldest on. A newer tile can be any that an older one can, so none runs out."""
    other = 1 - seat
    for age in range(state[BLANKS + STRIDE * other], 0, -1):
        possible = state[STOCK] & ~_ruled_out(state, other, age)
        hands.deal(state, other, pick_from_word(possible, draw(stream)))
    state[BLANKS + STRIDE * other] = 0


@inlined
def _ruled_out(state: Ints, seat: int, age: int) -> int:
    """Return the tiles that the seat's tile of the given age is known not to be."""
    if state[OPENING] == DEALING:
        return 0
    tiles = 0
    if _could_have(state, seat, ABOVE_OPENING) < age:
        up_to_opening = (2 << state[OPENING]) - 1
        tiles |= PACK & ~up_to_opening
    for number in range(NUMBERS):
        if _could_have(state, seat, number) < age:
            tiles |= TILES_WITH[number]
    return tiles


def picture(state: Ints) -> str:
    lines = []
    for seat in range(2):
        seen = [f"{high}-{low}" for tile, (high, low) in enumerate(TILES) if has(hand(state, seat), tile)]
        hidden = ["?"] * (hands.hand_size(state, seat) - len(seen))
        tiles = " ".join(seen + hidden) or "-"
        lines.append(f"seat {seat + 1}, score {state[SCORE + seat]}: {tiles}")
    if state[OPENING] != DEALING:
        lines.append(f"ends: {state[ENDS]} and {state[ENDS + 1]}, stock: {hands.stock_size(state)}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    end, tile = divmod(move, HIGHER_END)
    high, low = TILES[tile]
    if state[TURN] != CHANCE and state[ENDS + end] == low:
        return f"{low}-{high}"
    return f"{high}-{low}"
