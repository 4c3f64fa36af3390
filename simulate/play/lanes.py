"""Random matches of a `BranchFree` game, of which many are under way at once, each in a *lane*.

A *sheet* has a column for each lane. Its first rows hold what the loop keeps for a match, and the others the cells of
the position. So one cell of neighbouring lanes lies side by side, and the compiler makes their moves together, by
vector instructions. The matches are the very same as in any other loop.
"""

import functools
from collections.abc import Callable

from simulate.compiler.bits import lowest, shl, without_lowest
from simulate.compiler.jit import FLOAT, INT, INTS, VOID, Floats, Ints, compiled, inlined
from simulate.compiler.local_arrays import local_array
from simulate.compiler.pointers import named_apart
from simulate.compiler.tuning import for_random_play
from simulate.core.game import CHANCE, MOVES
from simulate.core.rng import number_at, scramble
from simulate.core.rules import Rules, pick, running
from simulate.core.turns import Course, Scratch, advance
from simulate.play.match import SCRATCH, conclude

LANES = 64  # a set of lanes is a word

# The rows of a sheet begin at these cells: the match's row in the batch, the key of its agents' streams, the random
# number for its next move, that move, the fields of its `Course`, and the first cell of its position.
ROW, STREAMS, NUMBER, MOVE, STEPS, TURNS, LAST_MOVER, TRACE, POSITION = range(0, 9 * LANES, LANES)


@functools.cache
def loop_in_lanes(rules: Rules, cells: int) -> Callable[..., None]:
    """Compile the loop with these rules built in, for positions of so many cells."""
    sheet_cells = POSITION + cells * LANES

    def in_lanes(start: Ints, agents_key: int, indices: Ints, scratch: Scratch, payoffs: Floats, facts: Ints) -> None:
        sheet = local_array(sheet_cells)
        state = local_array(cells)
        unfinished = len(indices)
        next_row = 0
        free = -1  # the set of the lanes without a match
        while unfinished and not scratch.stop[0]:
            while free:
                lane = lowest(free)
                free = without_lowest(free)
                # Once all matches have begun, a lane plays the last one again, and nobody reads its result.
                sheet[ROW + lane] = next_row
                sheet[STREAMS + lane] = number_at(agents_key, indices[min(next_row, len(indices) - 1)])
                next_row += 1
                for cell in range(cells):
                    state[cell] = start[cell]
                _write(sheet, lane, state, Course(0, 0, CHANCE, 0))

            for lane in range(LANES):
                _read(sheet, lane, state)
                sheet[NUMBER + lane] = scramble(number_at(sheet[STREAMS + lane], state[MOVES]))
            for lane in range(LANES):  # apart from the others, since picking has no vector instruction
                _read(sheet, lane, state)
                sheet[MOVE + lane] = pick(rules, state, scratch.moves, sheet[NUMBER + lane])
            for lane in range(LANES):
                course = _read(sheet, lane, state)
                _write(sheet, lane, state, advance(rules, state, sheet[MOVE + lane], course))
                free |= shl(not running(state), lane)

            finished = free
            while finished:
                lane = lowest(finished)
                finished = without_lowest(finished)
                row = sheet[ROW + lane]
                if row < len(indices):
                    course = _read(sheet, lane, state)
                    conclude(rules, state, course, payoffs[row], facts[row])
                    unfinished -= 1

    with for_random_play():
        return compiled(named_apart(in_lanes), VOID(INTS, INT, INTS, SCRATCH, FLOAT[:, ::1], INT[:, ::1]))


@inlined
def _read(sheet: Ints, lane: int, state: Ints) -> Course:
    """Copy a lane's position to `state`, and return its course."""
    for cell in range(len(state)):
        state[cell] = sheet[POSITION + cell * LANES + lane]
    return Course(sheet[STEPS + lane], sheet[TURNS + lane], sheet[LAST_MOVER + lane], sheet[TRACE + lane])


@inlined
def _write(sheet: Ints, lane: int, state: Ints, course: Course) -> None:
    """Put a position and its course into a lane."""
    for cell in range(len(state)):
        sheet[POSITION + cell * LANES + lane] = state[cell]
    sheet[STEPS + lane], sheet[TURNS + lane], sheet[LAST_MOVER + lane], sheet[TRACE + lane] = course
