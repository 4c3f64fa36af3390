"""The inputs of a network that is given no features: the bare cells of a seat's view, each read as what it seems to be.

A game's *layout* says how to read each cell for each seat. `td_survey` makes it from random matches. It is one array of
integers: a head, and then a *reading* for each seat and cell. A cell that holds its usual value adds nothing to the
network's sums, so a view has few inputs that are not 0.
"""

from simulate.compiler.bits import count, has, lowest, shl, shr, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import TURN

# The head of a layout. The last three cells hold the bits of a float.
VERSION = 0  # of the learner, so that kept weights follow it
INPUTS = 1  # the number of inputs of each seat's network
REVEALS = 2  # whether a move can show its maker something that was hidden
OVERTIME = 3  # the number of moves after which a match may be going round in circles
RESULT_MEAN = 4  # of `td_values.lead` in the payoffs of random matches
RESULT_SCALE = 5  # 1 over its standard deviation
SCORE_SCALE = 6  # the same for the running score, or 0 if the game declares none
HEAD = 7

# A reading.
KIND = 0
FIRST = 1  # the cell's first input
USUAL = 2  # the value that adds nothing
LOW = 3  # the least value of the first bucket
BUCKETS = 4  # how many there are. Values beyond them count as the first or the last
WIDTH = 5  # the values in a bucket
UNIT = 6  # the distance from the usual value at which the amount is 1, in sixteenths
READING = 7

# The kinds of cell, and their inputs from FIRST on.
NUMBER = 0  # a count, a score or a name: an input for each bucket, and then one for its amount
SET = 1  # an input for each bit, and then one for how many are set
PACKED = 2  # several small numbers in one word: those, and then one for each value of each hexadecimal digit

SCORE_INPUT = 0  # the lead in the running score. The cells' inputs follow it
BITS = 64
DIGIT_BITS = 4
DIGIT_VALUES = 1 << DIGIT_BITS
FIRST_DIGIT = BITS + 1
LARGEST_AMOUNT = 8.0
MOST_PER_CELL = FIRST_DIGIT + 2 * BITS // DIGIT_BITS  # inputs that can change with one cell


@inlined
def write_usual(readings: Ints, view: Ints) -> None:
    """Write the view that has no inputs."""
    for cell in range(len(readings) // READING):
        view[cell] = readings[cell * READING + USUAL]


@kernel
def list_changes(readings: Ints, old: Ints, new: Ints, score: float, inputs: Ints, amounts: Floats) -> int:
    """List how the inputs of the view `new` differ from those of `old`, and return the length of the list.

    `score` is the change of the lead in the running score.
    """
    n = _append(SCORE_INPUT, score, inputs, amounts, 0)
    for cell in range(TURN, len(readings) // READING):
        if old[cell] != new[cell]:
            reading = readings[cell * READING :]
            if reading[KIND] == NUMBER:
                n = _list_number(reading, old[cell], new[cell], inputs, amounts, n)
            else:
                n = _list_bits(reading, old[cell], new[cell], inputs, amounts, n)
    return n


@inlined
def _append(index: int, amount: float, inputs: Ints, amounts: Floats, n: int) -> int:
    """Append an input unless its amount is 0. It is written either way, which spares a branch."""
    inputs[n] = index
    amounts[n] = amount
    return n + (amount != 0)


@inlined
def _list_number(reading: Ints, old: int, new: int, inputs: Ints, amounts: Floats, n: int) -> int:
    """Append the changes of a cell of the kind NUMBER."""
    first, usual = reading[FIRST], reading[USUAL]
    n = _append(first + _bucket(reading, old), -1.0 if old != usual else 0.0, inputs, amounts, n)
    n = _append(first + _bucket(reading, new), 1.0 if new != usual else 0.0, inputs, amounts, n)
    change = _amount(reading, float(new) - usual) - _amount(reading, float(old) - usual)
    return _append(first + reading[BUCKETS], change, inputs, amounts, n)


@inlined
def _bucket(reading: Ints, value: int) -> int:
    low, width = reading[LOW], reading[WIDTH]
    above = min(max(value, low), low + reading[BUCKETS] * width - 1) - low
    return above if width == 1 else above // width


@inlined
def _amount(reading: Ints, distance: float) -> float:
    return min(max(16 * distance / reading[UNIT], -LARGEST_AMOUNT), LARGEST_AMOUNT)


@inlined
def _list_bits(reading: Ints, old: int, new: int, inputs: Ints, amounts: Floats, n: int) -> int:
    """Append the changes of a cell of the kind SET or PACKED. A bit counts where it differs from the usual one."""
    first, usual = reading[FIRST], reading[USUAL]
    changed = old ^ new
    while changed:
        place = lowest(changed)
        changed = without_lowest(changed)
        inputs[n] = first + place
        amounts[n] = 2 * has(new ^ usual, place) - 1
        n += 1
    if reading[KIND] == SET:
        return _append(first + BITS, 16 * (count(new) - count(old)) / reading[UNIT], inputs, amounts, n)

    changed = old ^ new
    while changed:
        place = lowest(changed) & -DIGIT_BITS  # where the digit begins
        changed &= ~shl(DIGIT_VALUES - 1, place)
        first_value = first + FIRST_DIGIT + place * (DIGIT_VALUES // DIGIT_BITS)
        # A digit with a single bit is told by that bit's input.
        digit = shr(old ^ usual, place) & (DIGIT_VALUES - 1)
        n = _append(first_value + digit, -1.0 if without_lowest(digit) else 0.0, inputs, amounts, n)
        digit = shr(new ^ usual, place) & (DIGIT_VALUES - 1)
        n = _append(first_value + digit, 1.0 if without_lowest(digit) else 0.0, inputs, amounts, n)
    return n
