"""Making a step, and hiding a position from a seat, also while the seats act together. Positions come as addresses.

While the seats act together, the position is followed by a copy of itself from before they began, and by a log of the
steps since. To hide what the others have done, go back to that copy and play on, with other steps in place of theirs.
"""

from typing import Any

from simulate.core.game import CHANCE, DRAWS, MOVES, TURN
from simulate.scripts.library.primitives import (
    ACTING,
    GATHERING,
    TABLE,
    VIEWER,
    native,
    need,
    operation,
    peek,
    poke,
    scratch,
    size,
)
from simulate.scripts.library.streams import draw

MOST_STEPS = 50_000  # in a match, and ten more for each move of its cap
MOST_REPLAYS = 1000  # in search of other seats' steps that agree with a seat's own
HIDE_EVERY = 8  # steps of a trial match, on average
_ENDLESS = f"a match has not ended after {MOST_STEPS:,} steps. Let play return, or draw it with table.setup(cap=...)."
ENTANGLED = "what a seat may do in table.together depends on what another does there. Carry it out after the loop."


def _log(state: int) -> Any:
    """Return the address of the log: the number of its steps, and then for each who was ACTING, and the move."""
    return state + 16 * size("cells")


def step(state: int, move: int) -> int:
    if peek(state, MOVES) + peek(state, DRAWS) > MOST_STEPS + 10 * (TABLE.cap or 0):
        raise ValueError(_ENDLESS)
    if not TABLE.acts_together:
        return native("apply", state, move)
    cells, log, acting = size("cells"), _log(state), peek(state, ACTING)
    if acting:
        count = peek(log, 0) + 1
        need(count, "log")
        poke(log, 0, count)
        poke(log, 2 * count - 1, acting)
        poke(log, 2 * count, move)
    native("apply", state, move)
    while peek(state, ACTING) == GATHERING:
        acting = GATHERING
        operation("copy", state + 8 * cells, state, cells)
        operation("clear", log, 1 + 2 * size("log"))
        native("apply", state, 0)
    if acting and not peek(state, ACTING):
        operation("clear", state + 8 * cells, cells + 1 + 2 * size("log"))
    return 0


def conceal(state: int, seat: int) -> int:
    _hide(state, seat, 0)
    poke(state, VIEWER, 1 + seat)
    if seat != peek(state, TURN):  # blank the variables that hold what only the mover knows
        private = size("private")
        for stretch in range(peek(private, 0)):
            operation("clear", state + 8 * peek(private, 1 + 2 * stretch), peek(private, 2 + 2 * stretch))
    return 0


def resample(state: int, seat: int, stream: int) -> int:
    _hide(state, seat, stream)
    poke(state, VIEWER, 0)
    return 0


def _hide(state: int, seat: int, stream: int) -> None:
    if not (TABLE.acts_together and peek(state, ACTING)):
        native("redeal", state, seat, stream)
        return
    before, spare_stream = scratch(size("total")), scratch(1)
    operation("copy", before, state, size("total"))
    poke(spare_stream, 0, 1)
    for attempt in range(MOST_REPLAYS):
        if _replay(state, before, seat, spare_stream if attempt and not stream else stream):
            poke(state, TURN, peek(before, TURN))
            return
    raise ValueError(ENTANGLED)


def _replay(state: int, before: int, seat: int, stream: int) -> Any:
    """Play from where the seats began to act together, as far as `before`. Return whether the seat's own steps fit."""
    cells, log, acting, mark = size("cells"), _log(before), peek(before, ACTING), scratch(0)
    operation("copy", state, before + 8 * cells, cells)
    native("redeal", state, seat, stream)
    operation("copy", state + 8 * cells, state, cells)
    operation("clear", _log(state), 1 + 2 * size("log"))
    native("apply", state, 0)
    entry = 1
    while True:
        operation("rewind", mark)
        moves, now = scratch(size("width")), peek(state, ACTING)
        while entry <= peek(log, 0) and peek(log, 2 * entry - 1) != 1 + seat:
            entry += 1
        has_own = entry <= peek(log, 0)
        if now == 1 + seat and has_own:
            move = peek(log, 2 * entry)
            entry += 1
            if all(peek(moves, place) != move for place in range(native("legal", state, moves))):
                return False
        elif now == 0 or now >= acting:
            return not has_own and (now == acting or acting != 1 + seat)
        else:
            move = native("sample", state, moves, draw(stream) if stream else 0)
        _count_and_step(state, move)


def _count_and_step(state: int, move: int) -> None:
    counter = DRAWS if peek(state, TURN) == CHANCE else MOVES
    poke(state, counter, peek(state, counter) + 1)
    native("step", state, move)


def trial(state: int, stream: int) -> int:
    """Play a random match, with a fresh deal now and then, to find the sizes that are too small. Count its steps."""
    moves, deal = scratch(size("width")), scratch(size("total"))
    steps = 0
    while peek(state, TURN) >= CHANCE and not (TABLE.cap and peek(state, MOVES) >= TABLE.cap):
        turn = peek(state, TURN)
        if turn != CHANCE and draw(stream) % HIDE_EVERY == 0:
            native("evaluate", state, turn)
            if TABLE.hides:
                operation("copy", deal, state, size("total"))
                native("conceal", deal, turn)
                native("resample", deal, turn, stream)
        _count_and_step(state, native("sample", state, moves, draw(stream)))
        steps += 1
    return steps
