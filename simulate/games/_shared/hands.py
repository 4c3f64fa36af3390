"""A stock, and hands that only their holders see. A game that keeps its cards here uses this `conceal` and `resample`.

A set of cards or tiles is a 64-bit word. These cells come first in a position, and the game's own follow from
`after(hands)`:

    SEATS  HANDS  STOCK  SHOWN  |  HAND  LACKS  BLANKS  |  HAND  LACKS  BLANKS  |  ...
                                   hand 0                  hand 1

Hand h belongs to seat h % seats, so further hands can hold what a seat has put face down, such as its part of a crib.
The parameter `holder` is the number of a hand. Cards are drawn from the stock at chance nodes, so the stock has no
order, and cards that nobody sees may stay in it.
"""

from simulate.compiler.bits import count, has
from simulate.compiler.jit import Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, new_state
from simulate.core.rng import draw, fraction
from simulate.games._shared.cards import some_of

SEATS = BODY  # the number of seats
HANDS = SEATS + 1  # the number of hands
STOCK = HANDS + 1  # the cards not dealt; in a view, all the cards that the seat cannot see
SHOWN = STOCK + 1  # the cards in hands whose holder everyone knows

# Each hand has these three cells. Those of hand h lie STRIDE * h further on.
HAND = SHOWN + 1  # the cards of the hand
LACKS = HAND + 1  # the cards that everyone knows are not among the hand's hidden ones
BLANKS = LACKS + 1  # in a view, the number of the hand's cards that were hidden
STRIDE = 3

# Kernels cannot allocate, so a queue of hands is a word: each entry is a hand's number plus 1, the first one lowest.
_ENTRY_BITS = 4
_FIRST_ENTRY = (1 << _ENTRY_BITS) - 1
_NO_HAND = -1


def after(hands: int) -> int:
    """Return the first cell that is free for the game itself, in a position with so many hands."""
    return HAND + STRIDE * hands


def with_stock(size: int, pack: int, seats: int, hands: int) -> Ints:
    """Make a first position of `size` cells, with the whole pack in the stock and chance to act."""
    state = new_state(size, CHANCE)
    state[SEATS] = seats
    state[HANDS] = hands
    state[STOCK] = pack
    return state


@inlined
def hand(state: Ints, holder: int) -> int:
    """Return the cards of a hand. In a view, these are only the cards that the seat can see."""
    return state[HAND + STRIDE * holder]


@inlined
def hand_size(state: Ints, holder: int) -> int:
    """Return the number of cards in a hand, including any that a view hides."""
    return count(hand(state, holder)) + _blanks(state, holder)


@inlined
def stock_size(state: Ints) -> int:
    """Return the number of cards that have not been dealt. A view gives the same number."""
    size = count(state[STOCK])
    for holder in range(state[HANDS]):
        size -= _blanks(state, holder)
    return size


@inlined
def deal(state: Ints, holder: int, card: int) -> None:
    """Move a card from the stock to a hand, unseen by the other seats."""
    state[STOCK] ^= 1 << card
    state[HAND + STRIDE * holder] |= 1 << card


@inlined
def take_openly(state: Ints, holder: int, cards: int) -> None:
    """Add a set of cards that everyone has seen to a hand."""
    state[HAND + STRIDE * holder] |= cards
    state[SHOWN] |= cards


@inlined
def give_up(state: Ints, holder: int, cards: int) -> None:
    """Take a set of cards out of a hand."""
    state[HAND + STRIDE * holder] &= ~cards
    state[SHOWN] &= ~cards


@inlined
def gather(state: Ints, pack: int) -> None:
    """Empty all hands, for a new deal from the whole pack."""
    state[STOCK] = pack
    state[SHOWN] = 0
    for cell in range(HAND, HAND + STRIDE * state[HANDS]):
        state[cell] = 0


@kernel
def conceal(state: Ints, seat: int) -> None:
    """Turn a position into the seat's view: the hidden cards of the other seats become blanks, and join the stock."""
    next_own = seat  # the seat's hands lie SEATS apart, and counting them off spares a division for each hand
    for holder in range(state[HANDS]):
        if holder == next_own:
            next_own += state[SEATS]
        else:
            hidden = hand(state, holder) & ~state[SHOWN]
            state[HAND + STRIDE * holder] ^= hidden
            state[BLANKS + STRIDE * holder] += count(hidden)
            state[STOCK] |= hidden


@kernel
def resample(state: Ints, seat: int, stream: Ints) -> None:
    """Fill the blanks of a view at random, so that every deal that agrees with the view is equally likely.

    There must be such a deal, and at most 15 hands.
    """
    _place_certain_cards(state)
    queue = _by_fewest_candidates(state)
    while not _try_deal(state, queue, stream):
        for holder in range(state[HANDS]):
            state[HAND + STRIDE * holder] &= ~state[STOCK]  # take back the cards of the rejected deal
    for holder in range(state[HANDS]):
        state[BLANKS + STRIDE * holder] = 0


@inlined
def _blanks(state: Ints, holder: int) -> int:
    return state[BLANKS + STRIDE * holder]


@inlined
def _candidates(state: Ints, holder: int) -> int:
    """Return the unseen cards that could fill the blanks of a hand."""
    if _blanks(state, holder) == 0:
        return 0
    return state[STOCK] & ~state[LACKS + STRIDE * holder]


@kernel
def _place_certain_cards(state: Ints) -> None:
    """If all cards have been dealt, hand out those that only one hand can hold."""
    if stock_size(state) != 0:
        return
    possible = 0  # the cards that at least one hand could hold
    contested = 0  # the cards that at least two could
    for holder in range(state[HANDS]):
        candidates = _candidates(state, holder)
        contested |= possible & candidates
        possible |= candidates
    for holder in range(state[HANDS]):
        certain = _candidates(state, holder) & ~contested
        state[HAND + STRIDE * holder] |= certain
        state[BLANKS + STRIDE * holder] -= count(certain)
    state[STOCK] = contested


@kernel
def _by_fewest_candidates(state: Ints) -> int:
    """Return the queue of the hands that have blanks, with those that have the fewest candidates first."""
    queue = 0
    queued = 0  # the set of the hands in the queue
    while True:
        freest = _NO_HAND
        most_candidates = 0
        for holder in range(state[HANDS]):
            candidates = count(_candidates(state, holder))
            if candidates > most_candidates and not has(queued, holder):
                freest = holder
                most_candidates = candidates
        if freest == _NO_HAND:
            return queue
        queue = (queue << _ENTRY_BITS) | (freest + 1)  # it goes in at the front
        queued |= 1 << freest


@kernel
def _try_deal(state: Ints, queue: int, stream: Ints) -> bool:
    """Fill each hand of the queue from the remaining cards that it may hold, and tell whether the deal is accepted.

    Accepting every deal would favour those that leave later hands little choice. So a hand with `c` candidates for `n`
    blanks goes on with probability C(c, n) / C(bound, n), where `bound` is at least `c` whatever the earlier hands
    drew. Each deal then has the same probability, the product of 1 / C(bound, n).

    The stock changes only if the deal is accepted.
    """
    remaining = state[STOCK]
    served = 0  # the set of the hands that have been filled
    while queue:
        holder = (queue & _FIRST_ENTRY) - 1
        queue >>= _ENTRY_BITS
        allowed = _candidates(state, holder)
        blanks = _blanks(state, holder)
        available = count(remaining & allowed)
        bound = _most_left(state, served, allowed)
        if available < bound:
            acceptance = 1.0
            for i in range(blanks):
                acceptance *= max(available - i, 0) / (bound - i)
            if fraction(draw(stream)) >= acceptance:
                return False
        cards = some_of(remaining & allowed, blanks, stream)
        state[HAND + STRIDE * holder] |= cards
        remaining ^= cards
        served |= 1 << holder
    state[STOCK] = remaining
    return True


@kernel
def _most_left(state: Ints, served: int, allowed: int) -> int:
    """Return an upper bound on how many of the `allowed` cards remain once the set of hands `served` has been filled.

    A hand must take allowed cards when it has more blanks than other candidates. The same holds for all these hands
    together.
    """
    forced_singly = 0
    all_blanks = 0
    all_alternatives = 0
    for holder in range(state[HANDS]):
        if has(served, holder):
            alternatives = _candidates(state, holder) & ~allowed
            blanks = _blanks(state, holder)
            forced_singly += max(blanks - count(alternatives), 0)
            all_blanks += blanks
            all_alternatives |= alternatives
    forced_jointly = all_blanks - count(all_alternatives)
    return count(allowed) - max(forced_singly, forced_jointly)
