"""Heads-up limit Texas hold'em. A match is one hand, and payoffs are the chips won.

The first seat is the dealer and posts 1 chip. The other posts the big blind of 2. Each gets two hole cards, the dealer
first. Four rounds of betting follow 0, 3, 1 and 1 new shared cards. The dealer opens the first round, and the big blind
the others. A bet or raise is 2 in the first two rounds and 4 in the last two. A round has at most four, with the big
blind as the first. If the dealer only calls it, the big blind may still raise. Only a player who faces a bet may fold.
At a showdown the best five of seven cards win. The ace is also low in a straight, suits are equal, and a tie splits the
pot. There is no rake, and nobody runs out of chips. A seat's view holds all that it has seen, in order.
"""

from simulate.compiler.bits import count, highest, lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, CHANCE, DRAWS, OVER, TURN, Game, new_state
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared import cards
from simulate.games._shared.cards import PACK, names, ranks_of, some_of
from simulate.games._shared.features import list_amount
from simulate.games._shared.poker_hands import KIND, RANK_COUNT, outs, strength, suit_with, value_of
from simulate.games._shared.sets import list_word, pick_from_word

# The cells of a position.
HOLE = BODY  # each seat's cards as a set, which is empty if they are unknown
BOARD = HOLE + 2  # the shared cards, as a set
LATE_CARDS = BOARD + 1  # the order of the fourth and fifth shared cards: a byte for each, with the card plus 1
STAKE = LATE_CARDS + 1  # each seat's chips in the pot
LINE = STAKE + 2  # all the betting so far
SIZE = LINE + 1

# LINE has a decimal digit for each round. The digit is the round's number of bets, plus CHECKED if its first move was a
# check or a call. So 260 is a raise and a call before the flop, then a check, a bet and a call, and a new third round.
CHECKED = 5
ONLY_BLINDS = 1  # the line before the first move

FOLD, CALL, RAISE = range(3)  # with no bet to face, CALL is a check and RAISE is a bet
PREFLOP, FLOP, TURN_ROUND, RIVER = range(4)
ROUNDS = 4
DEALER_SEAT, BIG_BLIND_SEAT = 0, 1

SMALL_BLIND = 1
BIG_BLIND = 2
MOST_BETS = 4  # in a round
MOST_CHIPS = 48  # that a seat can stake
HOLE_CARDS = 2
CARDS_BEFORE_FLOP = 2 * HOLE_CARDS
CARDS_WITH_FLOP = CARDS_BEFORE_FLOP + 3

# The inputs that describe a position to a network. Each name is the first of a group.
KNOTS = 16  # the hand's strength is shared between the two nearest of KNOTS + 1 inputs
STRENGTH_INPUTS = KNOTS + 2  # those inputs, and one for the strength itself
DIGITS = 0  # for each round, its digit of the line
POT = DIGITS + ROUNDS * 10  # the seat's stake
SITUATION = POT + 1  # for each round, the seat and whether it faces a bet
STRENGTH = SITUATION + ROUNDS * 4  # for each round, the hand's strength
OUTS = STRENGTH + ROUNDS * STRENGTH_INPUTS  # for each round: 0 to 3 outs, 4 to 7, 8 to 11, or more
HOLE_RANKS = OUTS + ROUNDS * 4  # for each round, the higher hole card's rank and then the lower one's
SUITED = HOLE_RANKS + ROUNDS * 2 * RANK_COUNT  # before the flop, whether the hole cards are of one suit
MADE = SUITED + 1  # the kind of the hand so far, from a high card to a straight flush
TEXTURE = MADE + 9  # whether the board has a pair, and whether it has three of a suit
INPUTS = TEXTURE + 4
TYPICAL_STAKE = 16  # the stake whose input has the amount 1


def build() -> Game:
    start = new_state(SIZE, CHANCE)
    start[STAKE + DEALER_SEAT] = SMALL_BLIND
    start[STAKE + BIG_BLIND_SEAT] = BIG_BLIND
    start[LINE] = ONLY_BLINDS
    return Game(
        start=start,
        width=count(PACK),
        chance=True,
        amounts=(-MOST_CHIPS, MOST_CHIPS),
        inputs=INPUTS,
        **functions_in(globals()),
    )


@inlined
def round_of(line: int) -> int:
    """Return the round that the betting has reached, from PREFLOP to RIVER. The line has a digit for each round."""
    betting_round = PREFLOP
    if line >= 10:
        betting_round = FLOP
    if line >= 100:
        betting_round = TURN_ROUND
    if line >= 1000:
        betting_round = RIVER
    return betting_round


@inlined
def _bets_this_round(state: Ints) -> int:
    return state[LINE] % CHECKED


@inlined
def _facing_a_bet(state: Ints) -> bool:
    return state[STAKE] != state[STAKE + 1]


@inlined
def _choices(state: Ints) -> int:
    """Return the set of the cards that can be dealt, or of the moves that can be made."""
    if state[TURN] == CHANCE:
        return PACK ^ state[HOLE] ^ state[HOLE + 1] ^ state[BOARD]
    choices = 1 << CALL
    if _facing_a_bet(state):
        choices |= 1 << FOLD
    if _bets_this_round(state) < MOST_BETS:
        choices |= 1 << RAISE
    return choices


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    choices = _choices(state)
    if state[TURN] == CHANCE:
        return pick_from_word(choices, number)
    return lowest(choices) + below(number, count(choices))  # the moves are consecutive numbers


@inlined
def _deal(state: Ints, card: int) -> None:
    """Deal a hole card or a shared card, and open a round of betting if one is due."""
    dealt = state[DRAWS]  # the engine has already counted this card
    cell = min(HOLE + (dealt - 1) // HOLE_CARDS, BOARD)  # two cards to each seat, and all later ones to the board
    state[cell] |= 1 << card
    if dealt > CARDS_WITH_FLOP:
        state[LATE_CARDS] = (state[LATE_CARDS] << 8) | (card + 1)
    if dealt >= CARDS_WITH_FLOP:
        state[TURN] = BIG_BLIND_SEAT
        state[LINE] *= 10
    elif dealt == CARDS_BEFORE_FLOP:
        state[TURN] = DEALER_SEAT


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    line = state[LINE]
    if seat == CHANCE:
        _deal(state, move)
    elif move == FOLD:
        state[TURN] = OVER
    elif move == RAISE:
        bet = BIG_BLIND if round_of(line) <= FLOP else 2 * BIG_BLIND
        state[STAKE + seat] = state[STAKE + 1 - seat] + bet
        state[LINE] = line + 1
        state[TURN] = 1 - seat
    else:
        state[STAKE + seat] = state[STAKE + 1 - seat]
        opens_the_round = line == ONLY_BLINDS or line % 10 == 0
        if opens_the_round:
            state[LINE] = line + CHECKED
            state[TURN] = 1 - seat
        else:
            state[TURN] = OVER if round_of(line) == RIVER else CHANCE


@inlined
def _dealer_lead(state: Ints) -> int:
    """Return 1 if the dealer's hand is the better one so far, -1 if it is the worse, and 0 for a tie."""
    difference = value_of(state[HOLE] | state[BOARD]) - value_of(state[HOLE + 1] | state[BOARD])
    return max(-1, min(difference, 1))


def payoffs(state: Ints, out: Floats) -> None:
    dealer_stake, other_stake = state[STAKE], state[STAKE + 1]
    if dealer_stake == other_stake:  # a showdown
        chips = dealer_stake * _dealer_lead(state)
    elif dealer_stake > other_stake:  # the big blind has folded
        chips = other_stake
    else:
        chips = -dealer_stake
    out[0] = chips
    out[1] = -chips


def evaluate(state: Ints, seat: int) -> float:
    """Return what the seat would win at a showdown now, as a share of the most that it could."""
    chips = _dealer_lead(state) * min(state[STAKE], state[STAKE + 1])
    if seat != DEALER_SEAT:
        chips = -chips
    return chips / MOST_CHIPS


def conceal(state: Ints, seat: int) -> None:
    state[HOLE + 1 - seat] = 0


def resample(state: Ints, seat: int, stream: Ints) -> None:
    other = 1 - seat
    dealt_to_other = max(0, min(state[DRAWS] - HOLE_CARDS * other, HOLE_CARDS))
    unseen = PACK ^ state[HOLE + seat] ^ state[BOARD]
    state[HOLE + other] = some_of(unseen, dealt_to_other, stream)


def features(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
    hole = state[HOLE + seat]
    board = state[BOARD]
    this_round = round_of(state[LINE])
    n = _list_betting(state, seat, inputs, amounts)

    first_rank = HOLE_RANKS + 2 * RANK_COUNT * this_round
    n = list_amount(first_rank + highest(ranks_of(hole)), 1.0, inputs, amounts, n)
    n = list_amount(first_rank + RANK_COUNT + lowest(ranks_of(hole)), 1.0, inputs, amounts, n)
    n = list_amount(MADE + (value_of(hole | board) >> KIND), 1.0, inputs, amounts, n)
    if this_round == PREFLOP:
        suited = 1.0 if suit_with(hole, HOLE_CARDS) else 0.0
        return list_amount(SUITED, suited, inputs, amounts, n)

    n = _list_strength(strength(hole, board), STRENGTH + STRENGTH_INPUTS * this_round, inputs, amounts, n)
    if this_round != RIVER:
        outs_class = min(outs(hole, board) // 4, 3)
        n = list_amount(OUTS + 4 * this_round + outs_class, 1.0, inputs, amounts, n)

    texture = 0
    if count(ranks_of(board)) < count(board):  # the board has a pair
        texture += 2
    if suit_with(board, 3):
        texture += 1
    return list_amount(TEXTURE + texture, 1.0, inputs, amounts, n)


@inlined
def _list_betting(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
    """Begin the list of inputs with those for the stake, the situation and the line. Returns their number."""
    line = state[LINE]
    this_round = round_of(line)
    n = list_amount(POT, state[STAKE + seat] / TYPICAL_STAKE, inputs, amounts, 0)

    situation = SITUATION + 4 * this_round + 2 * seat
    if _facing_a_bet(state):
        situation += 1
    n = list_amount(situation, 1.0, inputs, amounts, n)

    for betting_round in range(this_round, -1, -1):
        n = list_amount(DIGITS + 10 * betting_round + line % 10, 1.0, inputs, amounts, n)
        line //= 10
    return n


@inlined
def _list_strength(share_beaten: float, first: int, inputs: Ints, amounts: Floats, n: int) -> int:
    """Append the inputs for a hand's strength, which begin at `first`, and return the new number of entries.

    The strength is squared, so that the knots lie closer together among the strong hands.
    """
    place = KNOTS * share_beaten * share_beaten
    knot = min(int(place), KNOTS - 1)
    past_knot = place - knot
    n = list_amount(first + knot, 1 - past_knot, inputs, amounts, n)
    n = list_amount(first + knot + 1, past_knot, inputs, amounts, n)
    return list_amount(first + KNOTS + 1, 4 * share_beaten - 2, inputs, amounts, n)


def picture(state: Ints) -> str:
    lines = []
    for seat, role in enumerate(("dealer", "big blind")):
        lines.append(f"seat {seat + 1}, {role}: cards {names(state[HOLE + seat])}, stake {state[STAKE + seat]}")
    lines.append(f"shared cards: {names(state[BOARD])}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return cards.move_name(state, move)
    if move == FOLD:
        return "fold"
    if move == CALL:
        return "call" if _facing_a_bet(state) else "check"
    return "raise" if _bets_this_round(state) else "bet"
