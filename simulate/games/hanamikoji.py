"""Hanamikoji, by Kota Nakayama: win the favour of four geishas, or of geishas with 11 charm between them.

The geishas A to G have 2, 2, 2, 3, 3, 4 and 5 charm, and as many item cards each. In a round each player gets six cards
and has four turns, and one card stays unseen. In a turn, draw a card and take an action not yet taken in this round:

- secret: put one card face down, to count for you.
- trade-off: put two cards face down, to count for nobody.
- gift: show three cards. The other takes one, and you get the rest.
- competition: show two pairs of cards. The other takes a pair, and you get the other pair.

After the round each geisha favours whoever has more of her items; on a tie her favour stays as it was. If one player
has four geishas and the other 11 charm, charm wins. If nobody has won, there is a new round, begun by the other player.
"""

import itertools

import numpy as np

from simulate.compiler.bits import count, has
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, NO_MOVE, OVER, TURN, Game, award, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared import counts
from simulate.games._shared.counts import beyond, covers, heap, kinds_in, one, only_kinds, size, spelled

# The cells of a position. Cards are held in the heaps of `counts.py`, with a kind for each geisha.
STOCK = BODY
MOVER = STOCK + 1  # the seat whose turn it is, also while it draws or waits for an answer
OFFER = MOVER + 1  # the gift or competition that awaits an answer, or NO_OFFER
USED = OFFER + 1  # for each seat, the set of the actions that it has taken in this round
HAND = USED + 2  # for each seat
SECRET = HAND + 2  # for each seat, the card that it has put face down to count for it
TRADED = SECRET + 2  # for each seat, the cards that it has put face down to count for nobody
ITEMS = TRADED + 2  # for each seat, the cards that lie face up on its side
FAVOUR = ITEMS + 2  # for each seat, a heap with one of each geisha who favours it
SIZE = FAVOUR + 2

GEISHAS = "ABCDEFG"
PACK = heap([2, 2, 2, 3, 3, 4, 5])  # the number of a geisha's cards is also her charm
CARDS_DEALT = 12
CHARM_TO_WIN = 11
GEISHAS_TO_WIN = 4
NO_WIN, WIN_BY_GEISHAS, WIN_BY_CHARM = range(3)  # the higher one prevails

KEEP_SECRET, TRADE_OFF, GIFT, COMPETITION = range(4)  # each action uses one card more than its number
ACTION_NAMES = ("secret", "trade-off", "gift", "competition")
ACTIONS = len(ACTION_NAMES)
ALL_ACTIONS = (1 << ACTIONS) - 1
NO_OFFER = 0

WIDTH = 7 + 21 + 35 + 105  # the ways to take each action with seven different cards
THREE_IN_FOUR = 8  # the lead in charm that the evaluation takes to score 75%


def _heaps_of(cards: int) -> list[int]:
    """List every heap of so many cards that the pack can supply."""
    heaps = []
    for geishas in itertools.combinations_with_replacement(range(len(GEISHAS)), cards):
        items = sum(one(geisha) for geisha in geishas)
        if covers(PACK, items):
            heaps.append(items)
    return heaps


# A move is an index into CARDS, which gives the cards that it uses. The secrets come first, and then the trade-offs,
# the gifts and the competitions. An answer to an offer is the index of the card or the pair that is taken.
_SIMPLE_MOVES = _heaps_of(1) + _heaps_of(2) + _heaps_of(3)
_COMPETITIONS = [
    (first, second)
    for first, second in itertools.combinations_with_replacement(_heaps_of(2), 2)
    if covers(PACK, first + second)
]
CARDS = np.array(_SIMPLE_MOVES + [first + second for first, second in _COMPETITIONS])
FIRST_MOVE = np.searchsorted([size(cards) for cards in CARDS], range(1, ACTIONS + 2))  # by action
FIRST_COMPETITION = len(_SIMPLE_MOVES)
# For each competition, the indices of its two pairs.
PAIRS = np.array([(_SIMPLE_MOVES.index(first), _SIMPLE_MOVES.index(second)) for first, second in _COMPETITIONS])


def build() -> Game:
    start = new_state(SIZE, CHANCE)
    start[STOCK] = PACK
    return Game(start=start, width=WIDTH, chance=True, cap=1200, **functions_in(globals()))


def legal(state: Ints, moves: Ints) -> int:
    seat = state[TURN]
    offer = state[OFFER]
    if seat == CHANCE:
        return counts.list_kinds(state[STOCK], moves)
    if offer >= FIRST_COMPETITION:
        moves[0] = PAIRS[offer - FIRST_COMPETITION, 0]
        moves[1] = PAIRS[offer - FIRST_COMPETITION, 1]
        return 1 if moves[0] == moves[1] else 2
    if offer != NO_OFFER:  # a gift. The index of a single card is its kind
        return counts.list_kinds(CARDS[offer], moves)

    n = 0
    hand = state[HAND + seat]
    for action in range(ACTIONS):
        if has(state[USED + seat], action):
            continue
        for move in range(FIRST_MOVE[action], FIRST_MOVE[action + 1]):
            if covers(hand, CARDS[move]):
                moves[n] = move
                n += 1
    return n


def weight(state: Ints, outcome: int) -> float:
    return float(counts.number_of(state[STOCK], outcome))


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        return counts.pick_kind(state[STOCK], number)
    return NO_MOVE


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] == CHANCE:
        _draw(state, seat, move)
        return
    cards = CARDS[move]
    if state[OFFER] != NO_OFFER:  # the opponent takes these cards, and the mover gets the rest
        state[ITEMS + 1 - seat] += cards
        state[ITEMS + seat] += CARDS[state[OFFER]] - cards
    else:
        action = size(cards) - 1
        state[HAND + seat] -= cards
        state[USED + seat] |= 1 << action
        if action == KEEP_SECRET:
            state[SECRET + seat] = cards
        elif action == TRADE_OFF:
            state[TRADED + seat] = cards
        else:  # the turn goes on until the opponent has answered
            state[OFFER] = move
            state[TURN] = 1 - seat
            return

    state[TURN] = CHANCE
    state[OFFER] = NO_OFFER
    if (state[USED] & state[USED + 1]) == ALL_ACTIONS:
        _end_round(state)
    else:
        state[MOVER] = 1 - seat


@inlined
def _draw(state: Ints, seat: int, geisha: int) -> None:
    """Give the seat a card from the stock, during the deal or at the start of its turn."""
    state[STOCK] -= one(geisha)
    state[HAND + seat] += one(geisha)
    if size(PACK - state[STOCK]) <= CARDS_DEALT:
        state[MOVER] = 1 - seat
    else:
        state[TURN] = seat


@inlined
def _majorities(state: Ints, seat: int) -> int:
    """Return a heap with one of each geisha of whose items the seat has more than its opponent, secrets included."""
    ours = state[ITEMS + seat] + state[SECRET + seat]
    theirs = state[ITEMS + 1 - seat] + state[SECRET + 1 - seat]
    return kinds_in(beyond(ours, theirs))


@inlined
def _charm(geishas: int) -> int:
    """Add up the charm of some geishas, who are given as a heap with one of each."""
    return size(only_kinds(PACK, geishas))


@inlined
def _win_of(state: Ints, seat: int) -> int:
    """Return the kind of win that the seat's favour amounts to, which may be NO_WIN."""
    favour = state[FAVOUR + seat]
    if _charm(favour) >= CHARM_TO_WIN:
        return WIN_BY_CHARM
    if count(favour) >= GEISHAS_TO_WIN:
        return WIN_BY_GEISHAS
    return NO_WIN


@kernel
def _end_round(state: Ints) -> None:
    """Award the geishas' favour, and end the match or deal again. The mover had the last turn, and so begins next."""
    for seat in range(2):
        won = _majorities(state, seat)
        state[FAVOUR + seat] |= won
        state[FAVOUR + 1 - seat] &= ~won
    if _win_of(state, 0) != NO_WIN or _win_of(state, 1) != NO_WIN:
        state[TURN] = OVER
        return
    state[STOCK] = PACK
    for cell in range(USED, FAVOUR):
        state[cell] = 0


def payoffs(state: Ints, out: Floats) -> None:
    award(out, _win_of(state, 0) - _win_of(state, 1))


def evaluate(state: Ints, seat: int) -> float:
    """Compare the charm of the geishas in whose items each seat leads."""
    lead = _charm(_majorities(state, 0)) - _charm(_majorities(state, 1))
    return prospects(lead / THREE_IN_FOUR, seat)


def conceal(state: Ints, seat: int) -> None:
    other = 1 - seat
    for place in (HAND, SECRET, TRADED):
        counts.hide(state, place + other, STOCK)


def resample(state: Ints, seat: int, stream: Ints) -> None:
    other = 1 - seat
    for place in (HAND, SECRET, TRADED):
        counts.refill(state, place + other, STOCK, 0, stream)


def picture(state: Ints) -> str:
    places = {"hand": HAND, "secret": SECRET, "traded": TRADED, "items": ITEMS, "favour": FAVOUR}
    lines = []
    for seat in range(2):
        heaps = [f"{name} {spelled(state[place + seat], GEISHAS)}" for name, place in places.items()]
        lines.append(f"seat {seat + 1}: {', '.join(heaps)}")
    offer = "-" if state[OFFER] == NO_OFFER else _action_name(state[OFFER])
    lines.append(f"offer: {offer}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return GEISHAS[move]
    if state[OFFER] != NO_OFFER:
        return f"take-{_cards_text(move)}"
    return _action_name(move)


def _action_name(move: int) -> str:
    """Name an action with its cards, such as `gift-ADG` or `competition-AB-GG`."""
    action = size(CARDS[move]) - 1
    if action == COMPETITION:
        first, second = PAIRS[move - FIRST_COMPETITION]
        return f"{ACTION_NAMES[action]}-{_cards_text(first)}-{_cards_text(second)}"
    return f"{ACTION_NAMES[action]}-{_cards_text(move)}"


def _cards_text(move: int) -> str:
    return spelled(CARDS[move], GEISHAS)
