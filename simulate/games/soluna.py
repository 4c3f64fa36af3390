"""Soluna (Bruno Cathala): the first to win `target` rounds wins the match.

Twelve discs show two of four symbols, one on each face, with two discs for each pair of symbols. A round begins by
tossing them all, which makes twelve stacks of one. A move puts a whole stack on another that has the same height or
the same symbol on top. A player who cannot move loses the round, and starts the next.

The symbols are alike but for their names, so after each toss they are lettered from a, the commonest, to d. That leaves
16 tosses, named like 4-3-3-2. A stack is named by its symbol and height, and a2/b2 puts a2 on b2. Moves that leave the
same stacks are one move: of two stacks with the same symbol, the lower goes on top.
"""

import itertools
from collections import Counter

import numpy as np

from simulate.compiler.bits import lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, CHANCE, NO_MOVE, OVER, TURN, Game, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared.sets import list_word
from simulate.specs import within

# A kind of stack is 16 * symbol + height, and a move is 64 * the kind on top + the kind beneath.
STACKS = BODY  # by symbol, four bits for each height: the number of such stacks
KINDS = STACKS + 4  # the set of kinds on the table
STARTER = KINDS + 1  # between rounds, who starts the next
TARGET = STARTER + 1  # the option
WON = TARGET + 1  # by seat, its rounds

SYMBOLS = "abcd"
DISCS = 2 * list(itertools.combinations(range(4), 2))


def _toss(faces: tuple[int, ...]) -> tuple[int, ...]:
    """Return how many discs show each symbol, from the commonest down."""
    return tuple(sorted((faces.count(symbol) for symbol in range(4)), reverse=True))


# An outcome is an index in TOSSES, and WAYS has the number of ways in which the discs can fall to give it.
_WAYS = Counter(_toss(faces) for faces in itertools.product(*DISCS))
TOSSES = np.array(list(_WAYS))
WAYS = np.array(list(_WAYS.values()))
_TOSS_OF_WAY = np.repeat(np.arange(len(WAYS)), WAYS)


def _may_go_on(top: int, beneath: int) -> bool:
    """Return whether one kind of stack may be put on another."""
    same_height = top % 16 == beneath % 16
    same_symbol = top // 16 == beneath // 16
    return same_height or (same_symbol and top < beneath)


_EVERY_KIND = [16 * symbol + height for symbol in range(4) for height in range(1, len(DISCS) + 1)]
# By kind, the set of kinds that it may go on.
BENEATH = np.array([sum(1 << kind for kind in _EVERY_KIND if _may_go_on(top, kind)) for top in range(64)])


def build(target: int = 4) -> Game:
    within("target", target, 1, 100)
    start = new_state(WON + 2, CHANCE)
    start[TARGET] = target
    return Game(start=start, width=32, chance=True, **functions_in(globals()))


@inlined
def _stacks(state: Ints, kind: int) -> int:
    """Return the number of stacks of a kind."""
    symbol, height = kind >> 4, kind & 15
    return (state[STACKS + symbol] >> 4 * height) & 15


@inlined
def _add(state: Ints, kind: int, stacks: int) -> None:
    """Put stacks of a kind on the table, or with a negative number take them off."""
    symbol, height = kind >> 4, kind & 15
    state[STACKS + symbol] += stacks << 4 * height
    others = state[KINDS] & ~(1 << kind)
    state[KINDS] = others | 1 << kind if _stacks(state, kind) else others


@inlined
def _places(state: Ints, top: int) -> int:
    """Return the kinds that a stack can go on. Its own is among them only if there is a second such stack."""
    places = state[KINDS] & BENEATH[top]
    return places ^ (1 << top) if _stacks(state, top) == 1 else places


@inlined
def _can_move(state: Ints) -> bool:
    """Return whether any stack can be put on another."""
    tops = state[KINDS]
    while tops:
        if _places(state, lowest(tops)):
            return True
        tops = without_lowest(tops)
    return False


def legal(state: Ints, moves: Ints) -> int:
    if state[TURN] == CHANCE:
        return list_word((1 << len(WAYS)) - 1, 0, moves, 0)
    tops = state[KINDS]
    n = 0
    while tops:
        top = lowest(tops)
        n = list_word(_places(state, top), 64 * top, moves, n)
        tops = without_lowest(tops)
    return n


def weight(state: Ints, outcome: int) -> float:
    return float(WAYS[outcome])


def sample(state: Ints, moves: Ints, number: int) -> int:
    return _TOSS_OF_WAY[below(number, len(_TOSS_OF_WAY))] if state[TURN] == CHANCE else NO_MOVE


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    if seat == CHANCE:
        for symbol in range(4):
            _add(state, 16 * symbol + 1, TOSSES[move, symbol])
        state[TURN] = state[STARTER]
        state[STARTER] = 0
        return
    top, beneath = move >> 6, move & 63
    _add(state, top, -1)
    _add(state, beneath, -1)
    _add(state, top + (beneath & 15), 1)  # the symbol on top, with both heights
    if _can_move(state):
        state[TURN] = 1 - seat
        return
    for cell in range(STACKS, KINDS + 1):
        state[cell] = 0
    state[WON + seat] += 1
    state[STARTER] = 1 - seat
    state[TURN] = OVER if state[WON + seat] == state[TARGET] else CHANCE


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(2):
        out[seat] = state[WON + seat]


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the lead in rounds."""
    return prospects((state[WON] - state[WON + 1]) / 2, seat)


def picture(state: Ints) -> str:
    stacks = []
    for kind in _EVERY_KIND:
        stacks += [_name(kind)] * _stacks(state, kind)
    return f"rounds: {state[WON]} to {state[WON + 1]}\n" + " ".join(["stacks:", *stacks])


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return "-".join(map(str, TOSSES[move]))
    top, beneath = divmod(move, 64)
    return f"{_name(top)}/{_name(beneath)}"


def _name(kind: int) -> str:
    symbol, height = divmod(kind, 16)
    return f"{SYMBOLS[symbol]}{height}"
