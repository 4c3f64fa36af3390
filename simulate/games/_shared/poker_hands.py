"""Poker hands: which of two is better, and how good two hole cards are beside the shared ones.

Cards and ranks are sets, as in `cards.py`. The *value* of a hand is a number that is higher for a better hand:

    bits    26 and up   13 to 25                       0 to 12
            its kind    the ranks that make the kind   the ranks of the kickers

A straight has the place of its lowest card in the low bits, and a flush has its five ranks there.
"""

from simulate.compiler.bits import count, highest, without_lowest
from simulate.compiler.jit import inlined, kernel
from simulate.games._shared.cards import CLUBS, EACH_SUIT, PACK, RANKS, SUIT_STEP, ranks_of

HIGH_CARD, PAIR, TWO_PAIRS, THREE, STRAIGHT, FLUSH, FULL_HOUSE, FOUR, STRAIGHT_FLUSH = range(9)

HAND_SIZE = 5
RANK_COUNT = len(RANKS)
ACE = RANKS.index("A")
KIND = 2 * RANK_COUNT  # the bit at which the kind begins in a value


@inlined
def suit_with(cards: int, n: int) -> int:
    """Return the whole suit of which `cards` has `n` or more, as a set, or 0 if there is no such suit."""
    long_suit = 0
    for shift in range(0, 4 * SUIT_STEP, SUIT_STEP):
        suit = CLUBS << shift
        if count(cards & suit) >= n:
            long_suit = suit
    return long_suit


@inlined
def _straights(ranks: int) -> int:
    """Return a bit for each run of five in a set of ranks. Bit 0 is the run from the ace to the five."""
    with_low_ace = (ranks << 1) | (ranks >> ACE)
    return with_low_ace & (with_low_ace >> 1) & (with_low_ace >> 2) & (with_low_ace >> 3) & (with_low_ace >> 4)


@inlined
def _top(ranks: int, n: int) -> int:
    """Return the `n` highest of a set of ranks."""
    for _ in range(count(ranks) - n):
        ranks = without_lowest(ranks)
    return ranks


@inlined
def _value(kind: int, ranks: int, others: int, kickers: int) -> int:
    """Return the value of a hand whose kind is made of `ranks`, with so many `kickers` from the ranks `others`."""
    return (kind << KIND) | (ranks << RANK_COUNT) | _top(others & ~ranks, kickers)


@kernel
def value_of(cards: int) -> int:
    """Return the value of the best five of up to seven cards. The higher value wins."""
    flush_ranks = ranks_of(cards & suit_with(cards, HAND_SIZE))
    if flush_ranks:  # a flush leaves too few cards for a full house or four of a kind
        straights = _straights(flush_ranks)
        if straights:
            return (STRAIGHT_FLUSH << KIND) | highest(straights)
        return (FLUSH << KIND) | _top(flush_ranks, HAND_SIZE)

    clubs = cards & CLUBS
    diamonds = (cards >> SUIT_STEP) & CLUBS
    hearts = (cards >> (2 * SUIT_STEP)) & CLUBS
    spades = cards >> (3 * SUIT_STEP)

    # The ranks that occur at least once, twice, three times and four times.
    once = clubs | diamonds | hearts | spades
    twice = (clubs & diamonds) | (hearts & spades) | ((clubs | diamonds) & (hearts | spades))
    thrice = (clubs & diamonds & (hearts | spades)) | (hearts & spades & (clubs | diamonds))
    four_times = clubs & diamonds & hearts & spades
    straights = _straights(once)

    if four_times:
        return _value(FOUR, four_times, once, 1)
    if thrice and count(twice) > 1:
        return _value(FULL_HOUSE, _top(thrice, 1), twice, 1)
    if straights:
        return (STRAIGHT << KIND) | highest(straights)
    if thrice:
        return _value(THREE, thrice, once, 2)
    pairs = min(count(twice), 2)  # the number of pairs is also the kind: HIGH_CARD, PAIR or TWO_PAIRS
    return _value(pairs, _top(twice, pairs), once, HAND_SIZE - 2 * pairs)


@kernel
def strength(hole: int, board: int) -> float:
    """Return the share of all other hole cards that `hole` beats if no more cards come. A tie counts half.

    Cards of one rank are alike unless they can make a flush, so one pair of cards is valued for all that are like it.
    """
    own_value = value_of(hole | board)
    unseen = PACK ^ hole ^ board
    flush_suit = suit_with(board, 3)

    half_points = 0
    firsts = unseen
    while firsts:
        first = _lowest_card(firsts)
        like_first = _like_lowest(firsts, flush_suit)
        seconds = firsts ^ first
        while seconds:
            second = _lowest_card(seconds)
            like_second = _like_lowest(seconds, flush_suit)
            holdings = count(like_first) * count(like_second)
            if second & like_first:  # both cards come from one group, so each holding was counted twice
                holdings //= 2
            other_value = value_of(board | first | second)
            if own_value > other_value:
                half_points += 2 * holdings
            elif own_value == other_value:
                half_points += holdings
            seconds ^= like_second
        firsts ^= like_first
    return half_points / (count(unseen) * (count(unseen) - 1))


@inlined
def _lowest_card(cards: int) -> int:
    """Return the set that holds only the lowest-numbered of the cards."""
    return cards & -cards


@inlined
def _like_lowest(cards: int, flush_suit: int) -> int:
    """Return the cards that would make the same hands as the lowest-numbered one, which is among them."""
    card = _lowest_card(cards)
    if card & flush_suit:
        return card
    same_rank = ranks_of(card) * EACH_SUIT
    return cards & same_rank & ~flush_suit


@kernel
def outs(hole: int, board: int) -> int:
    """Count the cards that would give `hole` a straight or flush that it lacks, and that the board alone would lack."""
    cards = hole | board
    if suit_with(cards, HAND_SIZE):
        return 0
    helpful = suit_with(cards, HAND_SIZE - 1) & ~suit_with(board, HAND_SIZE - 1)

    ranks = ranks_of(cards)
    board_ranks = ranks_of(board)
    if not _straights(ranks):
        for rank in range(RANK_COUNT):
            if _straights(ranks | (1 << rank)) and not _straights(board_ranks | (1 << rank)):
                helpful |= EACH_SUIT << rank
    return count(helpful & ~cards)
