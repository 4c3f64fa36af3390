"""What the games of placing marks in a line on a square board share.

Every row, column and diagonal is one word: the first seat's marks in its low half and the second's in its high half.
Along a column a mark's bit is its row, and along the other lines its column. A move is 32 * row + column.

On a board of size n, the four lines through a square are these words, counted from the cell LINES:

    its row                 row
    its column              n + column
    its rising diagonal     3n - 1 + row - column
    its falling diagonal    4n + row + column
"""

from simulate.compiler.bits import bit, count, highest, lowest, nth, shl, without_lowest, word
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, MOVES, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below, fraction, scramble
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.text import grid, square_name, stone_mark
from simulate.specs import within

SIZE, LINE, SKILL, EXACT, MISERE = range(BODY, BODY + 5)  # the options
LEAD = MISERE + 1  # the result, for `award`
EMPTY = LEAD + 1  # on a board that fits a word, its empty squares as the bits 8 * row + column; else 0
LINES = EMPTY + 1

HALF = 32
EITHER_MARK = 1 << HALF | 1  # the first place of a line, in both halves
FREE = 1 << 10  # the outcome that lets the mover choose
CERTAIN = 1 << 40  # SKILL is a share of this
MOST_FOLDED = 7  # the largest size at which a bit for each square fits a word, below its sign
FLIP_ROWS, FLIP_COLUMNS, TRANSPOSE = 1, 2, 4  # a symmetry of the board is a sum of these

TEMPO = 1.5  # in the evaluation, the mover's lines are multiplied by this, and the other seat's divided


def in_a_row(size: int, line: int, skill: float = 1.0, exact: bool = False, misere: bool = False) -> Game:
    """Build the game of `line` marks in a row on a board of `size` by `size`.

    `skill` is the probability that the mover, and not chance, chooses the square. With `exact`, a longer line does not
    count. With `misere`, a line loses.
    """
    within("size", size, 2, 25)
    within("line", line, 2, size)
    within("skill", skill, 0, 1)
    start = new_state(LINES + 6 * size, CHANCE if skill < 1 else 0)
    start[SIZE] = size
    start[LINE] = line
    start[SKILL] = round(skill * CERTAIN)
    start[EXACT] = exact
    start[MISERE] = misere
    if size <= 8:
        full_row = (1 << size) - 1
        start[EMPTY] = word(sum(full_row << 8 * row for row in range(size)))
    return Game(
        start=start,
        width=size * size + 1,
        fold=_fold if size <= MOST_FOLDED else None,
        chance=skill < 1,
        identity=LINES + size,
        **functions_in(globals()),
    )


def legal(state: Ints, moves: Ints) -> int:
    n = 0
    if state[TURN] == CHANCE and state[SKILL] > 0:
        moves[0] = FREE
        n = 1
    for row in range(state[SIZE]):
        marks = state[LINES + row]
        empty = ~(marks | marks >> HALF) & ((1 << state[SIZE]) - 1)
        while empty:  # `list_word` is a third slower here
            moves[n] = HALF * row + lowest(empty)
            n += 1
            empty = without_lowest(empty)
    return n


def weight(state: Ints, outcome: int) -> float:
    skill = state[SKILL] / CERTAIN
    if outcome == FREE:
        return skill
    empty_squares = state[SIZE] * state[SIZE] - state[MOVES]
    return (1 - skill) / empty_squares


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        if fraction(number) * CERTAIN < state[SKILL]:
            return FREE
        number = scramble(number)
    return _empty_square(state, number)


@inlined
def _empty_square(state: Ints, number: int) -> int:
    """Return the move to the empty square that a random `number` selects."""
    if state[EMPTY]:
        square = nth(state[EMPTY], below(number, count(state[EMPTY])))
        return HALF * (square >> 3) + (square & 7)
    # A large board keeps no set of empty squares, so draw squares until one is empty.
    size = state[SIZE]
    while True:
        row = below(number, size)
        column = below((number & 0x7FFFFFFF) << 32, size)  # from the bits that the row did not use
        if not (state[LINES + row] >> column) & EITHER_MARK:
            return HALF * row + column
        number = scramble(number)


def apply(state: Ints, move: int) -> None:
    if move == FREE:
        state[TURN] = state[MOVES] & 1
        return
    if state[TURN] == CHANCE:
        state[MOVES] += 1  # the engine counts only the marks that a player chose
    if (state[SIZE] == 3) & (state[LINE] == 3):  # the usual game, for which the compiler can work out much beforehand
        _make_move(state, move, 3, 3)
    else:
        _make_move(state, move, state[SIZE], state[LINE])


@inlined
def _make_move(state: Ints, move: int, size: int, line: int) -> None:
    """Place a mark that has been counted in MOVES, and end the match or pass the turn."""
    marks = state[MOVES]
    seat = (marks - 1) & 1
    too_few_marks = marks < 2 * line - 1  # for any line, so the compiler can skip looking for one
    completed = _place(state, seat, move, size, line)
    if not too_few_marks and completed:
        winner = 1 - seat if state[MISERE] else seat
        state[TURN] = OVER
        state[LEAD] = sign_of(winner)
    elif marks == size * size:
        state[TURN] = OVER
    else:
        state[TURN] = CHANCE if state[SKILL] < CERTAIN else 1 - seat


@inlined
def place(state: Ints, seat: int, move: int) -> bool:
    """Put the seat's mark on a square, and return whether that completes a line."""
    return _place(state, seat, move, state[SIZE], state[LINE])


@inlined
def _place(state: Ints, seat: int, move: int, size: int, line: int) -> bool:
    """Do as `place` does, with the size and the winning length given."""
    row, column = move >> 5, move & 31
    counted = 1 if state[EXACT] else -1  # a mask for the lengths from `line` up: only the first, or all
    by_column, by_row = HALF * seat + column, HALF * seat + row
    state[EMPTY] &= ~bit((8 * row + column) & 63)
    across = _mark(state, row, by_column)
    down = _mark(state, size + column, by_row)
    rising = _mark(state, 3 * size - 1 + row - column, by_column)
    falling = _mark(state, 4 * size + row + column, by_column)
    if line == size:  # then only a full line wins, which is quicker to see
        full = ((1 << size) - 1) << (HALF * seat)
        return (across & full == full) | (down & full == full) | (rising & full == full) | (falling & full == full)
    run_lengths = _run(across, by_column) | _run(down, by_row) | _run(rising, by_column) | _run(falling, by_column)
    return (run_lengths >> line) & counted != 0


@inlined
def _mark(state: Ints, line: int, at: int) -> int:
    """Add a mark at bit `at` of a line, and return the line."""
    marks = state[LINES + line] | 1 << at
    state[LINES + line] = marks
    return marks


@inlined
def _run(marks: int, at: int) -> int:
    """Return the length of the run through bit `at` of a line, as the bit 1 << length."""
    upwards = lowest(~(marks >> at))
    downwards = 63 - highest(~shl(marks, 63 - at))
    return bit(upwards + downwards - 1)  # both count the mark itself


def _fold(state: Ints) -> None:
    """Replace the board by that of its eight mirror images whose marks make the smallest words."""
    least = _image(state, 0)
    state[EMPTY] |= least[0] | least[1]
    for symmetry in range(1, 8):
        image = _image(state, symmetry)
        if image < least:
            least = image
    for index in range(6 * state[SIZE]):
        state[LINES + index] = 0
    for seat in range(2):
        marks = least[seat]
        while marks:
            square = lowest(marks)
            place(state, seat, HALF * (square >> 3) + (square & 7))
            marks = without_lowest(marks)


@kernel
def _image(state: Ints, symmetry: int) -> tuple[int, int]:
    """Return each seat's marks under a symmetry of the board, as the bits 8 * row + column."""
    last = state[SIZE] - 1
    first = second = 0
    for row in range(last + 1):
        marks = state[LINES + row]
        while marks:
            at = lowest(marks)
            marks = without_lowest(marks)
            column = at % HALF
            new_row = last - row if symmetry & FLIP_ROWS else row
            new_column = last - column if symmetry & FLIP_COLUMNS else column
            square = 8 * new_column + new_row if symmetry & TRANSPOSE else 8 * new_row + new_column
            if at < HALF:
                first |= 1 << square
            else:
                second |= 1 << square
    return first, second


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    lead = open_lines(state, state[MOVES] & 1)
    return prospects(-lead if state[MISERE] else lead, seat)


@kernel
def open_lines(state: Ints, mover: int) -> float:
    """Return the first seat's lead in stretches of the winning length that only one side has marks in.

    A stretch with n marks is worth 4 ** n - 1.
    """
    size = state[SIZE]
    line = state[LINE]
    first_worth = second_worth = 0
    for index in range(6 * size):
        marks = state[LINES + index]
        if marks == 0:
            continue
        low, high = 0, size  # the bits that lie on the board
        if index >= 2 * size:  # a diagonal, which is the shorter the further it lies from the longest
            offset = 3 * size - 1 - index if index < 4 * size else index - 5 * size + 1
            low, high = max(0, offset), min(size, size + offset)
        for at in range(low, high - line + 1):
            stretch = ((1 << line) - 1) << at
            first_marks = count(marks & stretch)
            second_marks = count((marks >> HALF) & stretch)
            first_worth += (1 << 2 * first_marks) - 1 if second_marks == 0 else 0
            second_worth += (1 << 2 * second_marks) - 1 if first_marks == 0 else 0
    tempo = TEMPO if mover == 0 else 1 / TEMPO
    return (first_worth * tempo - second_worth / tempo) / (1 << 2 * line)


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        marks = state[LINES + row]
        return stone_mark(marks, marks >> HALF, column)

    return grid(state[SIZE], state[SIZE], mark)


def move_name(state: Ints, move: int) -> str:
    return "free" if move == FREE else square_name(*divmod(move, HALF))
