"""Onitama (Shimpei Sato), on 5 by 5, with the 16 cards of the base game.

Each player has a master (M) on the middle square of the home row, the temple, and two students (S) on each side of it.
Five cards are dealt face up: two to each player, and a spare. The spare's stamp names the colour that starts. The
colours are alike in all else, so here that colour is always the first seat's, which plays in capitals from row 1.

A turn moves one piece by a step shown on one of the mover's cards, who then exchanges that card for the spare. Nothing
blocks a step, but it may not end off the board or on one's own piece. An enemy piece there is captured. A player who
has no step, and only then, passes, and still exchanges a card. Capturing the master wins, and so does moving one's own
master to the enemy's temple. Repetition is not a draw, but a match is capped at 1,000 moves.

Moves are named like tiger:c1c3 and tiger:pass.
"""

import numpy as np

from simulate.compiler.bits import count, has, lowest, nth, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below, scramble
from simulate.games import functions_in
from simulate.games._shared.seats import sign_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.text import grid, square_name

# Each card's steps, as squares forward and to the right.
CARDS = {
    "boar": ((1, 0), (0, -1), (0, 1)),
    "cobra": ((1, 1), (0, -1), (-1, 1)),
    "crab": ((1, 0), (0, -2), (0, 2)),
    "crane": ((1, 0), (-1, -1), (-1, 1)),
    "dragon": ((1, -2), (1, 2), (-1, -1), (-1, 1)),
    "eel": ((1, -1), (0, 1), (-1, -1)),
    "elephant": ((1, -1), (1, 1), (0, -1), (0, 1)),
    "frog": ((1, -1), (0, -2), (-1, 1)),
    "goose": ((1, -1), (0, -1), (0, 1), (-1, 1)),
    "horse": ((1, 0), (0, -1), (-1, 0)),
    "mantis": ((1, -1), (1, 1), (-1, 0)),
    "monkey": ((1, -1), (1, 1), (-1, -1), (-1, 1)),
    "ox": ((1, 0), (0, 1), (-1, 0)),
    "rabbit": ((1, 1), (0, 2), (-1, -1)),
    "rooster": ((1, 1), (0, -1), (0, 1), (-1, -1)),
    "tiger": ((2, 0), (-1, 0)),
}
NAMES = list(CARDS)
DECK = (1 << len(CARDS)) - 1
MOST_STEPS = 4  # on one card

# A square is 5 * row + column.
PIECES = BODY  # by seat, the set of its squares
MASTER = PIECES + 2  # by seat, a square
HAND = MASTER + 2  # by seat, the set of its cards
SPARE = HAND + 2  # a set of one card
LEAD = SPARE + 1  # the result, for `award`

FIRST_ROW = 0b11111
TEMPLES = np.array([2, 22])  # by seat
TRIES = 12  # at drawing a legal move, before listing them all


def _targets() -> Ints:
    """Return the target by seat, card, origin and step.

    A step that the card lacks, or that leaves the board, stays on its origin. It is illegal, as the mover is there.
    """
    targets = np.zeros((2, len(CARDS), 25, MOST_STEPS), np.int64)
    for seat, card, origin in np.ndindex(2, len(CARDS), 25):
        targets[seat, card, origin] = origin
        for step, (forward, right) in enumerate(CARDS[NAMES[card]]):
            row = origin // 5 + sign_of(seat) * forward
            column = origin % 5 + sign_of(seat) * right
            if 0 <= row < 5 and 0 <= column < 5:
                targets[seat, card, origin, step] = 5 * row + column
    return targets


TARGETS = _targets()


def build() -> Game:
    start = new_state(LEAD + 1, CHANCE)
    start[PIECES] = FIRST_ROW
    start[PIECES + 1] = FIRST_ROW << 20
    start[MASTER : MASTER + 2] = TEMPLES
    return Game(start=start, width=2 * 5 * MOST_STEPS, chance=True, cap=1000, identity=LEAD, **functions_in(globals()))


@inlined
def _move(card: int, origin: int, target: int) -> int:
    """Return the number of a move, which is 1024 * card + 32 * origin + target. A pass has 0 for both squares."""
    return card << 10 | origin << 5 | target


@inlined
def _parts_of(move: int) -> tuple[int, int, int]:
    """Return a move's card, origin and target."""
    return move >> 10, (move >> 5) & 31, move & 31


@inlined
def _undealt(state: Ints) -> int:
    """Return the set of cards that are in neither hand."""
    return DECK ^ state[HAND] ^ state[HAND + 1]


@kernel
def _list_moves(state: Ints, moves: Ints) -> int:
    """Write the mover's steps, or a pass with each card if there is none, and return how many."""
    seat = state[TURN]
    ours = pieces = state[PIECES + seat]
    n = 0
    while pieces:
        origin = lowest(pieces)
        pieces = without_lowest(pieces)
        for held in range(2):
            card = nth(state[HAND + seat], held)
            for step in range(MOST_STEPS):
                target = TARGETS[seat, card, origin, step]
                # Every step is written, and only a legal one is counted, which spares an unpredictable branch.
                moves[n] = _move(card, origin, target)
                n += 0 if has(ours, target) else 1
    if n:
        return n
    for held in range(2):
        moves[held] = _move(nth(state[HAND + seat], held), 0, 0)
    return 2


def legal(state: Ints, moves: Ints) -> int:
    if state[TURN] == CHANCE:
        return list_word(_undealt(state), 0, moves, 0)
    return _list_moves(state, moves)


def sample(state: Ints, moves: Ints, number: int) -> int:
    """Draw a piece, a card and a step until they make a move."""
    seat = state[TURN]
    if seat == CHANCE:
        return pick_from_word(_undealt(state), number)
    ours = state[PIECES + seat]
    for _ in range(TRIES):
        index = below(number, 8 * count(ours))  # 8 * piece + 4 * card in hand + step
        origin = nth(ours, index >> 3)
        card = nth(state[HAND + seat], (index >> 2) & 1)
        target = TARGETS[seat, card, origin, index & 3]
        if not has(ours, target):
            return _move(card, origin, target)
        number = scramble(number)
    return moves[below(number, _list_moves(state, moves))]


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    if seat == CHANCE:
        dealt = count(state[HAND] | state[HAND + 1])
        state[HAND + dealt // 2] |= 1 << move  # the fifth card falls in SPARE
        state[TURN] = 0 if dealt == 4 else CHANCE
        return
    card, origin, target = _parts_of(move)
    state[HAND + seat] ^= 1 << card | state[SPARE]
    state[SPARE] = 1 << card
    state[TURN] = 1 - seat
    if origin == target:  # a pass
        return
    state[PIECES + seat] ^= 1 << origin | 1 << target
    state[PIECES + 1 - seat] &= ~(1 << target)
    if state[MASTER + seat] == origin:
        state[MASTER + seat] = target
    if target == state[MASTER + 1 - seat] or state[MASTER + seat] == TEMPLES[1 - seat]:
        state[TURN] = OVER
        state[LEAD] = sign_of(seat)


def payoffs(state: Ints, out: Floats) -> None:
    award(out, state[LEAD])


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the lead in pieces."""
    return prospects(float(count(state[PIECES]) - count(state[PIECES + 1])), seat)


def picture(state: Ints) -> str:
    def mark(row: int, column: int) -> str:
        square = 5 * row + column
        for seat, (student, master) in enumerate([("S", "M"), ("s", "m")]):
            if has(state[PIECES + seat], square):
                return master if state[MASTER + seat] == square else student
        return "."

    lines = [grid(5, 5, mark)]
    for label, cell in (("seat 1:", HAND), ("seat 2:", HAND + 1), ("spare:", SPARE)):
        cards = [name for card, name in enumerate(NAMES) if has(state[cell], card)]
        lines.append(" ".join([label, *cards]))
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return NAMES[move]
    card, origin, target = _parts_of(move)
    if origin == target:
        return f"{NAMES[card]}:pass"
    return f"{NAMES[card]}:{square_name(*divmod(origin, 5))}{square_name(*divmod(target, 5))}"
