"""Qwinto, by Bernhard Lach and Uwe Rapp, for 2 to 6 `players`, each with a sheet of three coloured rows.

The player in turn picks any of the orange, yellow and purple dice and throws them, and may throw them all once more.
Everyone may then write the sum in one empty cell of a row whose die was thrown. A row's numbers must rise from left to
right, with any cells left between them, and no column may hold a number twice. A thrower who writes nothing marks a
misthrow. The match ends after a turn in which someone fills a second row or marks a fourth misthrow.

A full row scores its last number, and any other a point a number. A full column of three scores the number in its
pentagon. A misthrow costs 5, and the highest total wins. At the table all write at once; here they do so openly and in
order, from the thrower on.

Moves read `orange+purple`, then `keep` or `again`, then `pass` or a row and a column from 1 to 12, such as `yellow-4`.
"""

import itertools

import numpy as np

from simulate.compiler.bits import count, has, nth
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, CHANCE, MAX_SEATS, OVER, TURN, Game, new_state
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.seats import next_seat
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

COLOURS = ("orange", "yellow", "purple")
PRINTED = (  # the sheet: o is a cell, and P a pentagon
    "  oPo oPoooo",
    " ooooo oPoo ",
    "ooPo ooooP  ",
)

PLAYERS, THROWER, STEP = range(BODY, BODY + 3)
DICE = STEP + 1  # a bit for each colour that was picked
SUM = DICE + 1  # of the throw, or 0
OPTIONS = SUM + 1  # a bit for each move or outcome
SHEETS = OPTIONS + 1  # each seat has SHEET cells from here: three rows, and then its misthrows
MISTHROWS, SHEET = 3, 4

# A row has a bit for each filled column, with 0 and 13 as its ends, and from bit ROW up one for each number written.
# As numbers rise, the nth number stands in the nth filled column. A move is ROW times its row, plus its column.
ROW = 16
ENDS = 1 | 1 << 13
CELLS = np.array([sum(1 << column for column, mark in enumerate(row, 1) if mark != " ") for row in PRINTED])
PENTAGONS = np.array([(row, column + 1) for row in range(3) for column in range(12) if PRINTED[row][column] == "P"])
FULL_ROW = 9  # numbers
MOST_MISTHROWS, MISTHROW_COST = 4, 5

PICK, FIRST_THROW, SECOND_THROW, WRITE = range(4)  # the steps of a turn
KEEP, AGAIN = 0, 1  # the moves after the first throw
PASS = 0
ANY_DICE = 0b11111110  # the moves 1 to 7, which are the sets of dice that can be picked

# By the number of dice picked: the sum for each of the throws of three dice, and how many of those give each sum.
THROWS = 6**3
SUMS = np.array([[sum(faces[:n]) for faces in itertools.product(range(1, 7), repeat=3)] for n in range(4)], np.int8)
WEIGHTS = np.array([np.bincount(sums, minlength=19) for sums in SUMS], np.float64)


def build(players: int = 2) -> Game:
    within("players", players, 2, MAX_SEATS)
    start = new_state(SHEETS + SHEET * players)
    start[PLAYERS] = players
    start[OPTIONS] = ANY_DICE
    start[SHEETS:] = [ENDS, ENDS, ENDS, 0] * players
    return Game(start=start, width=3 * FULL_ROW + 1, seats=players, chance=True, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_word(state[OPTIONS], 0, moves, 0)


def weight(state: Ints, outcome: int) -> float:
    return WEIGHTS[count(state[DICE]), outcome]


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        return int(SUMS[count(state[DICE]), below(number, THROWS)])
    return pick_from_word(state[OPTIONS], number)


def apply(state: Ints, move: int) -> None:
    thrower = state[THROWER]
    if state[STEP] == PICK:
        state[DICE] = move
        _throw(state, FIRST_THROW)
    elif state[STEP] == WRITE:
        _write(state, move)
    elif state[TURN] == CHANCE:
        state[SUM] = move
        if state[STEP] == FIRST_THROW:
            state[TURN] = thrower
            state[OPTIONS] = 1 << KEEP | 1 << AGAIN
        else:
            _offer_cells(state, thrower)
    elif move == AGAIN:
        _throw(state, SECOND_THROW)
    else:
        _offer_cells(state, thrower)


@inlined
def _throw(state: Ints, step: int) -> None:
    """Let chance throw the dice that were picked."""
    dice = count(state[DICE])
    state[TURN] = CHANCE
    state[STEP] = step
    state[SUM] = 0
    state[OPTIONS] = (2 << 6 * dice) - (1 << dice)  # the sums from `dice` to 6 * dice


@inlined
def _offer_cells(state: Ints, seat: int) -> None:
    """Give the seat its turn to write the sum, with the cells that can take it as its options."""
    number = state[SUM]
    cells = 0
    barred_columns = 0  # those that hold the number already
    for row in range(3):
        marks = state[SHEETS + SHEET * seat + row]
        smaller_numbers = count((marks >> ROW) & ((1 << number) - 1))
        left, right = nth(marks, smaller_numbers), nth(marks, smaller_numbers + 1)  # the filled columns on either side
        if has(marks, ROW + number):
            barred_columns |= 1 << right
        elif has(state[DICE], row):
            between = (1 << right) - (2 << left)
            cells |= (between & CELLS[row]) << ROW * row
    barred_cells = barred_columns | barred_columns << ROW | barred_columns << 2 * ROW
    state[TURN] = seat
    state[STEP] = WRITE
    state[OPTIONS] = (cells & ~barred_cells) | 1 << PASS


@inlined
def _write(state: Ints, move: int) -> None:
    """Write the sum in a cell or pass, and go on to the next seat."""
    seat = state[TURN]
    sheet = SHEETS + SHEET * seat
    if move != PASS:
        row, column = move // ROW, move % ROW
        state[sheet + row] |= 1 << column | 1 << (ROW + state[SUM])
    elif seat == state[THROWER]:
        state[sheet + MISTHROWS] += 1
    following = next_seat(seat, state[PLAYERS])
    if following == state[THROWER]:
        _end_turn(state)
    else:
        _offer_cells(state, following)


@inlined
def _end_turn(state: Ints) -> None:
    """Pass the dice on, or end the match."""
    state[TURN] = state[THROWER] = next_seat(state[THROWER], state[PLAYERS])
    state[STEP] = PICK
    state[OPTIONS] = ANY_DICE
    state[DICE] = state[SUM] = 0
    for sheet in range(SHEETS, len(state), SHEET):
        full_rows = 0
        for row in range(3):
            if count(state[sheet + row] >> ROW) == FULL_ROW:
                full_rows += 1
        if full_rows >= 2 or state[sheet + MISTHROWS] == MOST_MISTHROWS:
            state[TURN] = OVER


@inlined
def _number_in(marks: int, column: int) -> int:
    """Return the number in a filled cell of a row."""
    filled_to_the_left = count(marks & ((1 << column) - 2))
    return nth(marks >> ROW, filled_to_the_left)


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[PLAYERS]):
        sheet = SHEETS + SHEET * seat
        out[seat] = -MISTHROW_COST * state[sheet + MISTHROWS]
        for row in range(3):
            numbers = state[sheet + row] >> ROW
            out[seat] += nth(numbers, FULL_ROW - 1) if count(numbers) == FULL_ROW else count(numbers)
        full_columns = state[sheet] & state[sheet + 1] & state[sheet + 2]
        for i in range(len(PENTAGONS)):
            row, column = PENTAGONS[i, 0], PENTAGONS[i, 1]
            if has(full_columns, column):
                out[seat] += _number_in(state[sheet + row], column)


running_score = payoffs


def _colours(dice: int) -> str:
    """Return a set of dice as text, such as `orange+purple`."""
    return "+".join(colour for row, colour in enumerate(COLOURS) if has(dice, row))


def picture(state: Ints) -> str:
    def cell(marks: int, column: int, printed: str) -> str:
        if printed == " ":
            return "    "
        text = str(_number_in(marks, column)) if has(marks, column) else "."
        return f"[{text:>2}]" if printed == "P" else f" {text:>2} "

    lines = []
    for seat, sheet in enumerate(state[SHEETS:].reshape(-1, SHEET)):
        lines.append(f"seat {seat + 1}, misthrows: {sheet[MISTHROWS]}")
        for row, colour in enumerate(COLOURS):
            cells = "".join(cell(sheet[row], column, printed) for column, printed in enumerate(PRINTED[row], 1))
            lines.append(f"  {colour} {cells}".rstrip())
    if state[SUM]:
        lines.append(f"seat {state[THROWER] + 1} threw {state[SUM]} with {_colours(state[DICE])}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return str(move)
    if state[STEP] == PICK:
        return _colours(move)
    if state[STEP] == WRITE:
        return "pass" if move == PASS else f"{COLOURS[move // ROW]}-{move % ROW}"
    return "keep" if move == KEEP else "again"
