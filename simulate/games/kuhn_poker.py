"""Kuhn poker: three cards, one each, an ante of 1 and a single bet of 1.

The first seat checks or bets. After a check the second seat checks, for a showdown, or bets. Whoever faces a bet calls
or folds. The higher card wins a showdown. Payoffs are the chips won.
"""

from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, CHANCE, DRAWS, MOVES, NO_MOVE, OVER, TURN, Game, new_state
from simulate.core.rng import below, draw
from simulate.games import functions_in
from simulate.games._shared.seats import both_sides, set_both_sides

# The cells of a position.
CARD = BODY  # each seat's card, or UNKNOWN
STAKE = CARD + 2  # each seat's chips in the pot
SIZE = STAKE + 2

RANKS = "JQK"  # a card is its place in this order
CARDS = len(RANKS)
QUEEN = RANKS.index("Q")
UNKNOWN = -1
ANTE = 1

# A move is the number of chips that it adds to the mover's stake.
PASS = 0  # check, or fold when facing a bet
BET = 1  # bet, or call when facing a bet


def build() -> Game:
    start = new_state(SIZE, CHANCE)
    start[CARD : CARD + 2] = UNKNOWN
    start[STAKE : STAKE + 2] = ANTE
    return Game(start=start, width=CARDS, chance=True, amounts=(-2, 2), **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    if state[TURN] != CHANCE:
        moves[0] = PASS
        moves[1] = BET
        return 2
    n = 0
    for card in range(CARDS):
        if card != state[CARD]:  # the first seat may already hold it
            moves[n] = card
            n += 1
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        return NO_MOVE
    return below(number, 2)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        deal(state, move)
        return
    seat = state[TURN]
    stake, other_stake = both_sides(state, STAKE, seat)
    set_both_sides(state, STAKE, seat, stake + move, other_stake)
    other_has_not_acted = state[MOVES] == 1
    other_faces_bet = stake + move > other_stake
    answer_is_due = other_has_not_acted | other_faces_bet  # `or`, without a branch that random play would mispredict
    state[TURN] = 1 - seat if answer_is_due else OVER


@inlined
def deal(state: Ints, card: int) -> None:
    """Give a card to the next seat. Once both have one, the first seat acts."""
    receiver = state[DRAWS] - 1  # the engine has already counted this draw
    state[CARD + receiver] = card
    state[TURN] = CHANCE if receiver == 0 else 0


def payoffs(state: Ints, out: Floats) -> None:
    showdown = state[STAKE] == state[STAKE + 1]
    decider = CARD if showdown else STAKE  # the higher card wins a showdown, and else the seat that did not fold
    first_wins = state[decider] > state[decider + 1]
    losers_stake = min(state[STAKE], state[STAKE + 1])
    out[0] = losers_stake * (2 * first_wins - 1)  # won or lost, without a branch that the deal would make unpredictable
    out[1] = -out[0]


def evaluate(state: Ints, seat: int) -> float:
    """Value the seat's own card: a king is good, and a jack is bad."""
    card = state[CARD + seat]
    if card == UNKNOWN:
        return 0.0
    return (card - QUEEN) / 2


def conceal(state: Ints, seat: int) -> None:
    state[CARD + 1 - seat] = UNKNOWN


def resample(state: Ints, seat: int, stream: Ints) -> None:
    """Give the opponent either of the two cards that the seat does not hold."""
    ranks_on = 1 + below(draw(stream), CARDS - 1)
    state[CARD + 1 - seat] = (state[CARD + seat] + ranks_on) % CARDS


def picture(state: Ints) -> str:
    lines = []
    for seat in range(2):
        card = state[CARD + seat]
        card_name = "?" if card == UNKNOWN else RANKS[card]
        lines.append(f"seat {seat + 1}: card {card_name}, stake {state[STAKE + seat]}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return RANKS[move]
    if state[STAKE] == state[STAKE + 1]:
        return "bet" if move == BET else "check"
    return "call" if move == BET else "fold"
