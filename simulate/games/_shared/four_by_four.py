"""What Quantik and Quarto share: four boards of 4 by 4 in one word, a *lane* of 16 bits for each shape or trait.

Within a lane, a square is bit 4 * row + column.
"""

from simulate.compiler.bits import add, mul, word
from simulate.compiler.jit import inlined

LANE = 0xFFFF  # all squares of the first lane
LANE_BITS = 16
EACH_LANE = 0x0001000100010001  # the lowest bit of each lane
TOPS = word(EACH_LANE << 15)  # the highest bit of each lane

ROWS = [0x000F << 4 * row for row in range(4)]
COLUMNS = [0x1111 << column for column in range(4)]


@inlined
def in_each_lane(squares: int) -> int:
    """Return a word with a copy of the board `squares` in each of its four lanes."""
    return mul(squares, EACH_LANE)


@inlined
def empty_lanes(lanes: int) -> int:
    """Return a word with the highest bit of each lane that has no bit set in `lanes`."""
    # Adding 0x7FFF to a lane's lower 15 bits carries into its highest bit if any of them is set.
    carries = add(lanes & ~TOPS, ~TOPS)
    return ~(carries | lanes) & TOPS
