"""Hex: the first seat (X) must join the top and bottom of a rhombus of hexagons, and the second (O) its two sides.

With `swap`, the second seat may answer the first stone by taking it over: it changes colour and is mirrored in the long
diagonal. That counts as a move. There are no draws.

A move is size * row + column. Each hexagon touches six others:

      a b c d
     1 . * * .
      2 * X * .
       3 * * . .

Each seat has a word for each of its *ranks*, which are rows for the first seat and columns for the second, so that both
work from rank 1 to rank `size`. The low half of the word holds the seat's stones in that rank. The high half holds
those of them that are *linked* to its starting edge, which is rank 0.
"""

from simulate.compiler.bits import has, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, MOVES, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.sets import list_set, nth_of_pair, nth_of_set, toggle
from simulate.games._shared.text import FILES, square_name
from simulate.specs import within

# The cells of a position.
MAY_SWAP = BODY  # 1 if the mover may swap now
SIZE = MAY_SWAP + 1  # the length of the board's side
RECIPROCAL = SIZE + 1  # 2**RECIPROCAL_SHIFT / size, rounded up: multiplying by it is quicker than dividing by the size
WORDS = RECIPROCAL + 1  # the number of cells that the set of the vacant hexagons takes
SWAP_RULE = WORDS + 1  # 1 if the game is played with the swap
SWAPPED = SWAP_RULE + 1  # 1 once a swap has been played, which is a move that fills no hexagon
LEAD = SWAPPED + 1  # the result: 1 if the first seat has won, and -1 if the second has
RANKS = LEAD + 1  # three blocks of the ranks 0 to size + 1, and then the set of the vacant hexagons

# Blocks 0 and 1 are the seats' own.
SCRATCH_BLOCK = 2  # the evaluation works in this one
BLOCKS = 3

SWAP = 1 << 10  # the move
HALF = 32
LOW_HALF = (1 << HALF) - 1
RECIPROCAL_SHIFT = 16
THREE_IN_FOUR = 2  # the lead in stones that the evaluation takes to score 75%


def build(size: int = 11, swap: bool = True) -> Game:
    within("size", size, 2, 19)
    hexagons = size * size
    words = (hexagons + 63) // 64
    start = new_state(RANKS + BLOCKS * (size + 2) + words)
    start[SIZE] = size
    start[RECIPROCAL] = (1 << RECIPROCAL_SHIFT) // size + 1
    start[WORDS] = words
    start[SWAP_RULE] = swap
    whole_rank = (1 << size) - 1
    for seat in range(2):
        start[_rank_zero(start, seat)] = whole_rank << HALF  # the starting edge counts as linked
    for hexagon in range(hexagons):
        toggle(start, _vacant_set(start), hexagon)
    return Game(start=start, width=hexagons, identity=int(_rank_zero(start, SCRATCH_BLOCK)), **functions_in(globals()))


@inlined
def _rank_zero(state: Ints, block: int) -> int:
    """Return the first cell of a block of ranks."""
    return RANKS + block * (state[SIZE] + 2)


@inlined
def _vacant_set(state: Ints) -> int:
    """Return the first cell of the set of the vacant hexagons."""
    return _rank_zero(state, BLOCKS)


def legal(state: Ints, moves: Ints) -> int:
    n = list_set(state, _vacant_set(state), state[WORDS], moves)
    if state[MAY_SWAP]:
        moves[n] = SWAP
        n += 1
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    stones = state[MOVES] - state[SWAPPED]
    vacancies = state[SIZE] * state[SIZE] - stones
    index = below(number, vacancies + state[MAY_SWAP])
    if index == vacancies:
        return SWAP
    vacant = _vacant_set(state)
    if state[WORDS] == 2:  # the usual size
        return nth_of_pair(state[vacant], state[vacant + 1], index)
    return nth_of_set(state, vacant, state[WORDS], index)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    size = state[SIZE]
    state[TURN] = 1 - seat
    state[MAY_SWAP] = state[SWAP_RULE] if state[MOVES] == 1 else 0
    if move == SWAP:
        _swap(state)
        return

    toggle(state, _vacant_set(state), move)
    row = (move * state[RECIPROCAL]) >> RECIPROCAL_SHIFT  # move // size
    column = move - row * size
    if seat == 1:
        row, column = column, row
    rank = row + 1
    stone = 1 << column
    rank_zero = _rank_zero(state, seat)
    cell = rank_zero + rank
    linked = stone & (_beside(state, cell) >> HALF)  # the stone if it touches a linked one, and else 0
    state[cell] |= stone | linked << HALF
    waiting = _ranks_to_link(state, cell, linked) << (rank - 1)
    if waiting:
        _link(state, rank_zero, waiting)
    linked_in_last_rank = state[rank_zero + size] >> HALF
    if linked_in_last_rank:
        state[TURN] = OVER
        state[LEAD] = 1 if seat == 0 else -1


@inlined
def _touching(before: int, here: int, after: int) -> int:
    """Return the hexagons of a rank that touch a member of it, or of the rank before it, or of the rank after it.

    Both halves of the words are handled at once. The result may have stray bits off the board.
    """
    return before | after | ((before | here) >> 1) | ((here | after) << 1)


@inlined
def _beside(state: Ints, cell: int) -> int:
    """Return the hexagons of the rank in `cell` that touch a member of that rank or of its two neighbours."""
    return _touching(state[cell - 1], state[cell], state[cell + 1])


@inlined
def _unlinked(rank_word: int) -> int:
    """Return the stones of a rank that are not linked to the starting edge."""
    return rank_word & LOW_HALF & ~(rank_word >> HALF)


@inlined
def _ranks_to_link(state: Ints, cell: int, linked: int) -> int:
    """Return which ranks have an unlinked stone beside the stones `linked` of the rank in `cell`.

    Bits 0, 1 and 2 stand for the previous rank, this one and the next.
    """
    before = _unlinked(state[cell - 1]) & (linked | (linked << 1))
    here = _unlinked(state[cell]) & ((linked << 1) | (linked >> 1))
    after = _unlinked(state[cell + 1]) & (linked | (linked >> 1))
    return int(before != 0) | int(here != 0) << 1 | int(after != 0) << 2


@inlined
def _link(state: Ints, rank_zero: int, waiting: int) -> None:
    """Link all the stones that connect to the starting edge, beginning with those in the set of ranks `waiting`."""
    while waiting:
        rank = lowest(waiting)
        cell = rank_zero + rank
        newly_linked = _unlinked(state[cell]) & (_beside(state, cell) >> HALF)
        state[cell] |= newly_linked << HALF
        waiting = without_lowest(waiting) | (_ranks_to_link(state, cell, newly_linked) << (rank - 1))


@kernel
def _swap(state: Ints) -> None:
    """Give the only stone to the second seat. Its ranks are columns, so handing the word over mirrors the stone."""
    size = state[SIZE]
    first_ranks = _rank_zero(state, 0) + 1
    second_ranks = _rank_zero(state, 1) + 1
    for row in range(size):
        rank_word = state[first_ranks + row]
        if rank_word:
            column = lowest(rank_word)
            state[first_ranks + row] = 0
            state[second_ranks + row] = rank_word
            toggle(state, _vacant_set(state), size * row + column)
            toggle(state, _vacant_set(state), size * column + row)
    state[SWAPPED] = 1


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Compare how many more stones each side needs, with half a stone for having the move."""
    tempo = 0.5 if state[TURN] == 0 else -0.5
    lead = stones_needed(state, 1) - stones_needed(state, 0) + tempo
    return prospects(lead / THREE_IN_FOUR, seat)


@kernel
def stones_needed(state: Ints, seat: int) -> int:
    """Return the fewest stones that would complete the seat's connection, while that is possible.

    This is a breadth-first search, by whole ranks at a time. It works in the scratch block, where a rank has the
    hexagons reached in its low half and the opponent's stones in its high half. The block is left empty again.
    """
    size = state[SIZE]
    whole_rank = (1 << size) - 1
    ours = _rank_zero(state, seat)
    scratch = _rank_zero(state, SCRATCH_BLOCK)
    _prepare_search(state, seat)

    needed = 0
    while (state[scratch + size] & whole_rank) == 0 and needed < size * size:
        # One more stone reaches any hexagon beside those reached, unless the opponent has it.
        needed += 1
        before = whole_rank  # the previous rank, as it was before this step
        for cell in range(scratch + 1, scratch + size + 1):
            here = state[cell]
            blocked = here >> HALF
            state[cell] |= _touching(before, here, state[cell + 1]) & whole_rank & ~blocked
            before = here

        # The seat's own stones beside those cost nothing.
        spreading = True
        while spreading:
            spreading = False
            for rank in range(1, size + 1):
                unreached_stones = state[ours + rank] & whole_rank & ~state[scratch + rank]
                newly_reached = _beside(state, scratch + rank) & unreached_stones
                state[scratch + rank] |= newly_reached
                spreading |= newly_reached != 0

    for rank in range(size + 1):
        state[scratch + rank] = 0
    return needed


@inlined
def _prepare_search(state: Ints, seat: int) -> None:
    """Fill the scratch block with the seat's edge and linked stones as reached, and with the opponent's stones."""
    size = state[SIZE]
    ours = _rank_zero(state, seat)
    theirs = _rank_zero(state, 1 - seat)
    scratch = _rank_zero(state, SCRATCH_BLOCK)
    state[scratch] = (1 << size) - 1
    for rank in range(1, size + 1):
        state[scratch + rank] |= state[ours + rank] >> HALF
        stones = state[theirs + rank] & LOW_HALF
        while stones:  # the opponent's ranks run across ours, so its stones are transposed
            our_rank = 1 + lowest(stones)
            state[scratch + our_rank] |= 1 << (HALF + rank - 1)
            stones = without_lowest(stones)


def picture(state: Ints) -> str:
    size = state[SIZE]
    lines = ["  " + " ".join(FILES[:size])]
    for row in range(size):
        label = str(row + 1).rjust(row + 2)  # each row is indented one step further
        marks = " ".join(_mark(state, row, column) for column in range(size))
        lines.append(f"{label} {marks}")
    return "\n".join(lines)


def _mark(state: Ints, row: int, column: int) -> str:
    if has(state[_rank_zero(state, 0) + 1 + row], column):
        return "X"
    if has(state[_rank_zero(state, 1) + 1 + column], row):
        return "O"
    return "."


def move_name(state: Ints, move: int) -> str:
    if move == SWAP:
        return "swap"
    return square_name(*divmod(move, state[SIZE]))
