"""No Thanks!, by Thorsten Gimmler, for 3 to 6 `players`: one deal of 24 of the cards 3 to 35.

Each player starts with 11 chips, or 9 with six players. A card is turned up. The player in turn either puts a chip on
it, which passes the turn, or takes it with its chips, turns up the next card and chooses again. A player without chips
must take. When 24 cards are taken, a player counts the lowest card of each run of consecutive cards, less the chips in
hand. The lowest count wins, and payoffs are the counts negated.

Chips change hands openly and can be counted, and nobody sees the nine cards left over, so nothing is hidden.
Moves read `take` and `pass`.
"""

from simulate.compiler.bits import count, has, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, CHANCE, MAX_SEATS, OVER, TURN, Game, new_state
from simulate.games import functions_in
from simulate.games._shared.seats import next_seat
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

PLAYERS, MOVER = BODY, BODY + 1
UNSEEN = MOVER + 1  # a bit for each card that has not been turned up
CARD = UNSEEN + 1  # the card on offer, or 0
POT = CARD + 1  # the chips on that card
HOLDINGS = POT + 1  # each seat has HOLDING cells from here:
CARDS = 0  # a bit for each card that it took
CHIPS = 1
HOLDING = 2

TAKE, PASS = 0, 1
DECK = range(3, 36)
LEFT_OVER = 9  # the cards that are never turned up


def build(players: int = 3) -> Game:
    within("players", players, 3, MAX_SEATS)
    start = new_state(HOLDINGS + HOLDING * players, CHANCE)
    start[PLAYERS] = players
    start[UNSEEN] = sum(1 << card for card in DECK)
    start[HOLDINGS + CHIPS :: HOLDING] = 11 if players < 6 else 9
    return Game(start=start, width=len(DECK), seats=players, chance=True, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_options(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_options(state), number)


@inlined
def _options(state: Ints) -> int:
    """Return the set of cards that can be turned up, or of moves that can be made."""
    if state[TURN] == CHANCE:
        return state[UNSEEN]
    if state[HOLDINGS + HOLDING * state[MOVER] + CHIPS] == 0:
        return 1 << TAKE
    return 1 << TAKE | 1 << PASS


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    holding = HOLDINGS + HOLDING * seat
    if state[TURN] == CHANCE:
        state[UNSEEN] ^= 1 << move
        state[CARD] = move
        state[TURN] = seat
    elif move == PASS:
        state[holding + CHIPS] -= 1
        state[POT] += 1
        state[MOVER] = state[TURN] = next_seat(seat, state[PLAYERS])
    else:
        state[holding + CARDS] |= 1 << state[CARD]
        state[holding + CHIPS] += state[POT]
        state[CARD] = state[POT] = 0
        state[TURN] = CHANCE if count(state[UNSEEN]) > LEFT_OVER else OVER


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[PLAYERS]):
        holding = HOLDINGS + HOLDING * seat
        out[seat] = state[holding + CHIPS]
        cards = state[holding + CARDS]
        run_starts = cards & ~(cards << 1)
        while run_starts:
            out[seat] -= lowest(run_starts)
            run_starts = without_lowest(run_starts)


running_score = payoffs


def picture(state: Ints) -> str:
    lines = []
    for seat, (cards, chips) in enumerate(state[HOLDINGS:].reshape(-1, HOLDING)):
        taken = " ".join(str(card) for card in DECK if has(cards, card))
        lines.append(f"seat {seat + 1}: chips {chips}, cards {taken or 'none'}")
    if state[CARD]:
        lines.append(f"card {state[CARD]}, chips on it: {state[POT]}, to come: {count(state[UNSEEN]) - LEFT_OVER}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return str(move)
    return "take" if move == TAKE else "pass"
