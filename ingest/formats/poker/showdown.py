"""Which cards win, for a hand history that does not say. A higher strength is a better hand."""

import collections
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence

Strength = tuple[int, ...]  # empty for a hand that does not qualify
Ranking = Callable[[Sequence[str]], Strength]

_RANK = {sign: rank for rank, sign in enumerate("23456789TJQKA", 2)}
_ACE_LOW = _RANK | {"A": 1}
# The kinds of hand from worst to best. A tuple counts the cards of each rank: (3, 2) is a full house.
_KINDS = [(1, 1, 1, 1, 1), (2, 1, 1, 1), (2, 2, 1), (3, 1, 1), "straight", "flush", (3, 2), (4, 1), "straight flush"]
_SHORT_DECK = [*_KINDS[:5], (3, 2), "flush", *_KINDS[7:]]


@functools.cache
def _strength(ranks: tuple[int, ...], flush: bool, lowest: int | None, straights: bool = True) -> Strength:
    """Return the strength of five sorted ranks: the kind of hand, and then the ranks that break ties.

    `lowest` is the deck's lowest rank, below which an ace may begin a straight. With None, an ace is only high.
    """
    counted = sorted(((count, rank) for rank, count in collections.Counter(ranks).items()), reverse=True)
    order = [rank for _, rank in counted]
    if lowest and ranks == (*range(lowest, lowest + 4), _RANK["A"]):
        order = [*order[1:], lowest - 1]
    straight = straights and len(order) == 5 and order[0] - order[-1] == 4
    kind: Sequence[str | int]
    if straight and flush:
        kind = "straight flush"
    elif straight:
        kind = "straight"
    elif flush:
        kind = "flush"
    else:
        kind = tuple(count for count, _ in counted)
    kinds = _SHORT_DECK if lowest == 6 else _KINDS
    return (kinds.index(kind), *order)


def high(cards: Sequence[str], lowest: int | None = 2) -> Strength:
    """Rank five cards in the usual order of poker. `lowest` is the rank below which an ace may begin a straight."""
    ranks = tuple(sorted(_RANK[card[0]] for card in cards))
    flush = len({card[1] for card in cards}) == 1
    return _strength(ranks, flush, lowest)


def short_deck(cards: Sequence[str]) -> Strength:
    """Rank five cards of a deck without twos to fives, in which a flush beats a full house."""
    return high(cards, 6)


def deuce_to_seven(cards: Sequence[str]) -> Strength:
    """Rank five cards for lowball: the worst hand wins, and an ace is always high."""
    return _negated(high(cards, None))


def ace_to_five(cards: Sequence[str]) -> Strength:
    """Rank five cards for razz: the worst hand wins, an ace is low, and straights and flushes do not count."""
    ranks = tuple(sorted(_ACE_LOW[card[0]] for card in cards))
    return _negated(_strength(ranks, flush=False, lowest=None, straights=False))


def eight_or_better(cards: Sequence[str]) -> Strength:
    """Rank five cards for the low half of a split pot, which needs five different ranks up to an eight."""
    low = ace_to_five(cards)
    has_no_pair = low[0] == 0
    highest_rank = -low[1]
    return low if has_no_pair and highest_rank <= 8 else ()


def badugi(cards: Sequence[str]) -> Strength:
    """Rank a badugi hand: the most cards of different ranks and suits win, and then the lowest."""
    return max(
        (size, *_negated(sorted((_ACE_LOW[card[0]] for card in some), reverse=True)))
        for size in range(1, 5)
        for some in itertools.combinations(cards, size)
        if len({card[0] for card in some}) == len({card[1] for card in some}) == size
    )


def best(ranking: Ranking, hole: Sequence[str], board: Sequence[str], omaha: bool) -> Strength:
    """Return the strength of a player's best five cards. In Omaha exactly two of them are the player's own."""
    if omaha:
        pairs = itertools.product(itertools.combinations(hole, 2), itertools.combinations(board, 3))
        return max(ranking(own + shared) for own, shared in pairs)
    cards = [*hole, *board]
    return max(map(ranking, itertools.combinations(cards, min(5, len(cards)))))


def _negated(numbers: Iterable[int]) -> Strength:
    return tuple(-number for number in numbers)
