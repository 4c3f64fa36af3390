"""Jaipur, by Sébastien Pauchon. The richer trader of a round gets a seal, and the first with `seals` of them wins.

The cards are 6 each of diamonds (D), gold (G) and silver (S), 8 each of cloth (C) and spice (P), 10 of leather (L) and
11 camels (M). The market of five starts with three camels, and each player with five cards. Camels go to an open herd,
and a hand holds at most seven goods. In a turn, do one of these:

- Take one good from the market, or all its camels. The market is refilled from the stock.
- Take two or more goods, and as a second move give back as many goods or camels, none of a kind that was taken.
- Sell any number of one good, but at least two of diamonds, gold or silver. Each card earns the good's best token
  while they last. A sale of three, four, or five and more also earns a bonus token, whose value the other cannot see.

A round ends when three goods have no tokens left, or the market cannot be refilled. The larger herd earns 5. A tie in
rupees goes to the one with more bonus tokens, and then more goods tokens. The loser begins the next round. The rules
do not settle a tie in all three; here nobody gets the seal, and the one who did not move last begins.
"""

import numpy as np

from simulate.compiler.bits import count, lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, NO_MOVE, OVER, TURN, Game, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared import counts
from simulate.games._shared.counts import (
    beyond,
    heap,
    kinds_in,
    number_of,
    one,
    only_kinds,
    packed,
    size,
    spelled,
    unpacked,
)
from simulate.specs import within

PILES = 3  # of bonus tokens: for sales of three cards, of four, and of five or more

# The cells of a position. Cards and tokens are held in the heaps of `counts.py`.
TARGET = BODY  # the number of seals that win
MOVER = TARGET + 1  # the seat whose turn it is, also while chance draws
PHASE = MOVER + 1
STOCK = PHASE + 1
MARKET = STOCK + 1
TOKENS = MARKET + 1  # the goods tokens that are left
BONUS_PILE = TOKENS + 1  # for each pile, the bonus tokens that are left
SEALS = BONUS_PILE + PILES  # for each seat
HIDDEN = SEALS + 2  # for each seat, the goods in its hand that were dealt to it
SHOWN = HIDDEN + 2  # for each seat, the goods in its hand that the opponent saw it take
HERD = SHOWN + 2  # for each seat, the number of its camels
RUPEES = HERD + 2  # for each seat, the worth of its goods tokens
GOODS_TOKENS = RUPEES + 2  # for each seat, the number of its goods tokens
BONUSES = GOODS_TOKENS + 2  # for each pile and seat, the bonus tokens that it has won
TAKEN = BONUSES + 2 * PILES  # the goods that were taken in an exchange, until they are paid for
SIZE = TAKEN + 1

DEALING, TRADING, BONUS = range(3)  # the phases. While a bonus token is drawn, the phase is BONUS plus its pile

# A move is an action, shifted left by ACTION_SHIFT, plus its cards as a packed heap. An outcome is a kind.
TAKE, GIVE, SELL = range(3)
ACTION_NAMES = ("take", "give", "sell")
ACTION_SHIFT = 28

KINDS = "DGSCPLM"
CAMEL = KINDS.index("M")  # all kinds before it are goods
GOODS = CAMEL  # their number
DEAR_GOODS = 3  # the first so many kinds cannot be sold singly
CAMELS = 0xFF * one(CAMEL)  # a mask for the camels in a heap
PACK = heap([6, 6, 6, 8, 8, 10, 11])

STARTING_CAMELS = 3 * one(CAMEL)  # in the market
CARDS_DEALT = 5  # to each seat
HAND_LIMIT = 7
MARKET_SIZE = 5
HERD_PRIZE = 5
SOLD_OUT_TO_END = 3  # a round ends when this many goods have no tokens left
SMALLEST_BONUS_SALE = 3

_TOKEN_VALUES = (  # by good. The last token is sold first
    (5, 5, 5, 7, 7),
    (5, 5, 5, 6, 6),
    (5, 5, 5, 5, 5),
    (1, 1, 2, 2, 3, 3, 5),
    (1, 1, 2, 2, 3, 3, 5),
    (1, 1, 1, 1, 1, 1, 2, 3, 4),
)
ALL_TOKENS = heap(len(values) for values in _TOKEN_VALUES)
# By good and the number of its tokens that are left, what those are worth together.
WORTH_LEFT = np.array([[sum(values[:left]) for left in range(10)] for values in _TOKEN_VALUES])

# A bonus pile has three kinds of token. Kind k is worth the pile's least bonus plus k.
LEAST_BONUS = np.array([1, 4, 8])
ALL_BONUSES = np.array([heap([2, 3, 2]), heap([2, 2, 2]), heap([2, 1, 2])])

RUPEES_PER_SEAL = 50  # the lead in rupees that the evaluation takes to be worth a seal


def build(seals: int = 2) -> Game:
    within("seals", seals, 1, 10)
    start = new_state(SIZE)
    start[TARGET] = seals
    _set_up_round(start)
    return Game(start=start, width=96, chance=True, cap=3000 * seals, **functions_in(globals()))


@kernel
def _set_up_round(state: Ints) -> None:
    """Put all cards and tokens back, ready for the deal. Only the seals and the mover carry over."""
    state[TURN] = CHANCE
    state[PHASE] = DEALING
    state[TOKENS] = ALL_TOKENS
    state[STOCK] = PACK - STARTING_CAMELS
    state[MARKET] = STARTING_CAMELS
    for pile in range(PILES):
        state[BONUS_PILE + pile] = ALL_BONUSES[pile]
    for cell in range(HIDDEN, SIZE):
        state[cell] = 0


@inlined
def _drawn_from(state: Ints) -> int:
    """Return the cell of the heap that chance draws from: the stock, or a pile of bonus tokens."""
    if state[PHASE] < BONUS:
        return STOCK
    return BONUS_PILE + state[PHASE] - BONUS


@inlined
def _bonus_cell(pile: int, seat: int) -> int:
    """Return the cell of the tokens that a seat has won from a bonus pile."""
    return BONUSES + 2 * pile + seat


@inlined
def _encode(action: int, cards: int) -> int:
    """Return the move that takes, gives or sells a heap of cards."""
    return (action << ACTION_SHIFT) | packed(cards)


@inlined
def _of_other_kinds(hand: int, taken: int) -> int:
    """Return the goods of a hand that may pay for the goods `taken`, because they are of other kinds."""
    return hand - only_kinds(hand, kinds_in(taken))


def legal(state: Ints, moves: Ints) -> int:
    seat = state[TURN]
    if seat == CHANCE:
        return counts.list_kinds(state[_drawn_from(state)], moves)
    hand = state[HIDDEN + seat] + state[SHOWN + seat]
    room = HAND_LIMIT - size(hand)
    spare_camels = min(state[HERD + seat], room)  # each camel given for a good makes the hand larger
    taken = state[TAKEN]
    if taken:
        return _list_payments(_of_other_kinds(hand, taken), spare_camels, size(taken), moves)
    n = _list_takes(state[MARKET], hand, room, spare_camels, moves)
    return _list_sales(hand, moves, n)


@inlined
def _list_payments(goods: int, camels: int, price: int, moves: Ints) -> int:
    """Write each way to give `price` cards out of a heap of goods and a number of camels, and return how many."""
    n = 0
    part = 0
    while True:
        camels_needed = price - size(part)
        if 0 <= camels_needed <= camels:
            moves[n] = _encode(GIVE, part + camels_needed * one(CAMEL))
            n += 1
        if part == goods:
            return n
        part = counts.next_part(part, goods)


@inlined
def _list_takes(market: int, hand: int, room: int, spare_camels: int, moves: Ints) -> int:
    """Write each way to take from the market, and return how many. A single good needs room, and more need payment."""
    n = 0
    if market & CAMELS:
        moves[n] = _encode(TAKE, market & CAMELS)
        n += 1
    goods = market & ~CAMELS
    part = 0
    while part != goods:
        part = counts.next_part(part, goods)
        limit = room if size(part) == 1 else spare_camels + size(_of_other_kinds(hand, part))
        if size(part) <= limit:
            moves[n] = _encode(TAKE, part)
            n += 1
    return n


@inlined
def _list_sales(hand: int, moves: Ints, n: int) -> int:
    """Append each possible sale to the `n` moves so far, and return their new number."""
    for good in range(GOODS):
        fewest = 2 if good < DEAR_GOODS else 1
        for cards in range(fewest, number_of(hand, good) + 1):
            moves[n] = _encode(SELL, cards * one(good))
            n += 1
    return n


def weight(state: Ints, outcome: int) -> float:
    return float(number_of(state[_drawn_from(state)], outcome))


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        return counts.pick_kind(state[_drawn_from(state)], number)
    return NO_MOVE


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] == CHANCE:
        _draw(state, seat, move)
        return
    action = move >> ACTION_SHIFT
    cards = unpacked(move)
    if action == TAKE:
        _take(state, seat, cards)
    elif action == GIVE:
        _pay(state, seat, cards)
    else:
        _sell(state, seat, cards)


@inlined
def _draw(state: Ints, seat: int, kind: int) -> None:
    """Make chance's move: a bonus token for the seat, a card of its first hand, or a card for the market."""
    state[_drawn_from(state)] -= one(kind)
    if state[PHASE] >= BONUS:
        state[_bonus_cell(state[PHASE] - BONUS, seat)] += one(kind)
    elif state[PHASE] == DEALING and size(state[HIDDEN + seat]) + state[HERD + seat] < CARDS_DEALT:
        if kind == CAMEL:
            state[HERD + seat] += 1
        else:
            state[HIDDEN + seat] += one(kind)
        state[MOVER] = 1 - seat
    else:
        state[MARKET] += one(kind)

    if state[PHASE] != DEALING:
        _finish_turn(state)
    elif size(state[MARKET]) == MARKET_SIZE:
        state[TURN] = seat
        state[PHASE] = TRADING


@inlined
def _take(state: Ints, seat: int, cards: int) -> None:
    """Take cards from the market. For two or more goods, the seat moves again to pay."""
    goods = cards & ~CAMELS
    state[MARKET] -= cards
    if size(goods) > 1:
        state[TAKEN] = goods
        return
    state[HERD + seat] += number_of(cards, CAMEL)
    state[SHOWN + seat] += goods
    _finish_turn(state)


@inlined
def _pay(state: Ints, seat: int, cards: int) -> None:
    """Complete an exchange, by giving cards to the market for the goods that were taken."""
    _give_up(state, seat, cards & ~CAMELS)
    state[HERD + seat] -= number_of(cards, CAMEL)
    state[MARKET] += cards
    state[SHOWN + seat] += state[TAKEN]
    state[TAKEN] = 0
    _finish_turn(state)


@inlined
def _sell(state: Ints, seat: int, cards: int) -> None:
    """Sell cards of one good for its tokens. After a large sale, chance draws a bonus token if any is left."""
    _give_up(state, seat, cards)
    good = lowest(cards) // 8  # a heap has a byte for each kind
    tokens_before = number_of(state[TOKENS], good)
    state[TOKENS] = beyond(state[TOKENS], cards)
    tokens_after = number_of(state[TOKENS], good)
    state[RUPEES + seat] += WORTH_LEFT[good, tokens_before] - WORTH_LEFT[good, tokens_after]
    state[GOODS_TOKENS + seat] += tokens_before - tokens_after

    pile = min(size(cards) - SMALLEST_BONUS_SALE, PILES - 1)
    if pile >= 0 and state[BONUS_PILE + pile]:
        state[TURN] = CHANCE
        state[PHASE] = BONUS + pile
    else:
        _finish_turn(state)


@inlined
def _give_up(state: Ints, seat: int, goods: int) -> None:
    """Take goods out of the seat's hand. Those that the opponent knows of go first."""
    state[HIDDEN + seat] -= beyond(goods, state[SHOWN + seat])
    state[SHOWN + seat] = beyond(state[SHOWN + seat], goods)


@kernel
def _finish_turn(state: Ints) -> None:
    """End the round if that is due. Otherwise let chance refill the market, and pass the turn once it is full."""
    state[PHASE] = TRADING
    gaps = MARKET_SIZE - size(state[MARKET])
    goods_sold_out = GOODS - count(kinds_in(state[TOKENS]))
    if gaps > size(state[STOCK]) or goods_sold_out >= SOLD_OUT_TO_END:
        _end_round(state)
    elif gaps:
        state[TURN] = CHANCE
    else:
        state[MOVER] = 1 - state[MOVER]
        state[TURN] = state[MOVER]


@inlined
def _end_round(state: Ints) -> None:
    """Award the seal, and end the match or set up the next round."""
    lead = _rupees(state, 0) - _rupees(state, 1)
    if lead == 0:
        lead = _bonus_tokens(state, 0) - _bonus_tokens(state, 1)
    if lead == 0:
        lead = state[GOODS_TOKENS] - state[GOODS_TOKENS + 1]

    if lead == 0:
        state[MOVER] = 1 - state[MOVER]
    else:
        winner = 0 if lead > 0 else 1
        state[SEALS + winner] += 1
        state[MOVER] = 1 - winner

    if max(state[SEALS], state[SEALS + 1]) == state[TARGET]:
        state[TURN] = OVER
    else:
        _set_up_round(state)


@kernel
def _rupees(state: Ints, seat: int) -> int:
    """Return the rupees that the seat would have if the round ended now."""
    rupees = state[RUPEES + seat]
    if state[HERD + seat] > state[HERD + 1 - seat]:
        rupees += HERD_PRIZE
    for pile in range(PILES):
        tokens = state[_bonus_cell(pile, seat)]
        rupees += LEAST_BONUS[pile] * size(tokens) + number_of(tokens, 1) + 2 * number_of(tokens, 2)
    return rupees


@inlined
def _bonus_tokens(state: Ints, seat: int) -> int:
    """Count the bonus tokens that the seat has won."""
    tokens = 0
    for pile in range(PILES):
        tokens += size(state[_bonus_cell(pile, seat)])
    return tokens


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(2):
        out[seat] = state[SEALS + seat]


def evaluate(state: Ints, seat: int) -> float:
    """Compare the seats' seals, and their rupees if the round ended now."""
    seal_lead = state[SEALS] - state[SEALS + 1]
    rupee_lead = _rupees(state, 0) - _rupees(state, 1)
    return prospects(seal_lead + rupee_lead / RUPEES_PER_SEAL, seat)


def conceal(state: Ints, seat: int) -> None:
    other = 1 - seat
    counts.hide(state, HIDDEN + other, STOCK)
    for pile in range(PILES):
        counts.hide(state, _bonus_cell(pile, other), BONUS_PILE + pile)


def resample(state: Ints, seat: int, stream: Ints) -> None:
    other = 1 - seat
    counts.refill(state, HIDDEN + other, STOCK, CAMELS, stream)  # a hand holds no camels
    for pile in range(PILES):
        counts.refill(state, _bonus_cell(pile, other), BONUS_PILE + pile, 0, stream)


def picture(state: Ints) -> str:
    lines = []
    for seat in range(2):
        hand = spelled(state[HIDDEN + seat] + state[SHOWN + seat], KINDS)
        wealth = f"camels {state[HERD + seat]}, rupees {_rupees(state, seat)}, seals {state[SEALS + seat]}"
        lines.append(f"seat {seat + 1}: {hand}, {wealth}")
    market = spelled(state[MARKET], KINDS)
    taken = spelled(state[TAKEN], KINDS)
    lines.append(f"market: {market}, taken: {taken}, stock: {size(state[STOCK])}")
    lines.append(f"tokens: {spelled(state[TOKENS], KINDS)}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] != CHANCE:
        return f"{ACTION_NAMES[move >> ACTION_SHIFT]}-{spelled(unpacked(move), KINDS)}"
    if state[PHASE] >= BONUS:
        pile = state[PHASE] - BONUS
        return f"bonus-{LEAST_BONUS[pile] + move}"
    return KINDS[move]
