"""Playing cards, with aces high.

A card is the number 16 * suit + rank. A set of cards is a 64-bit word, with one bit for each card:

                2   3   4   5   6   7   8   9   T   J   Q   K   A
    clubs       0   1   2   3   4   5   6   7   8   9  10  11  12
    diamonds   16  17  ...                                     28
    hearts     32  33  ...                                     44
    spades     48  49  ...                                     60

A set of ranks is written as the set of the clubs of those ranks.
"""

from simulate.compiler.bits import count, has, nth
from simulate.compiler.jit import Ints, inlined, kernel
from simulate.core.rng import below, draw, skip

RANKS = "23456789TJQKA"
SUITS = "CDHS"

SUIT_STEP = 16  # from a card to the same rank in the next suit
RANK_BITS = 0b00_1111  # the bits of a card's number that give its rank
SUIT_BITS = 0b11_0000  # the bits that give its suit

CLUBS = (1 << len(RANKS)) - 1
EACH_SUIT = 0x0001_0001_0001_0001  # multiplying a set of ranks by this gives those ranks in all four suits
PACK = CLUBS * EACH_SUIT


def card_named(name: str) -> int:
    """Return the card that a name such as `QS` stands for."""
    rank, suit = name[0], name[1]
    return SUIT_STEP * SUITS.index(suit) + RANKS.index(rank)


def of_ranks(ranks: str) -> int:
    """Return the set of all cards of the given ranks, such as `QK` for the queens and kings."""
    return sum(EACH_SUIT << RANKS.index(rank) for rank in ranks)


def move_name(state: Ints, move: int) -> str:
    """Name a move that deals or plays one card, such as `QS`."""
    suit, rank = divmod(move, SUIT_STEP)
    return RANKS[rank] + SUITS[suit]


def names(cards: int) -> str:
    """Write a set of cards as text, suit by suit. The empty set is a dash."""
    all_names = [rank + suit for suit in SUITS for rank in RANKS]
    return " ".join(name for name in all_names if has(cards, card_named(name))) or "-"


@inlined
def rank_of(card: int) -> int:
    """Return the rank of a card, from 0 to 12."""
    return card & RANK_BITS


@inlined
def suit_of(card: int) -> int:
    """Return the set of all cards of the same suit as `card`."""
    return CLUBS << (card & SUIT_BITS)


@inlined
def ranks_of(cards: int) -> int:
    """Return the set of the ranks that occur among the cards."""
    return (cards | cards >> SUIT_STEP | cards >> (2 * SUIT_STEP) | cards >> (3 * SUIT_STEP)) & CLUBS


@kernel
def some_of(cards: int, n: int, stream: Ints) -> int:
    """Choose `n` cards of a set at random, and return them as a set."""
    size = count(cards)
    if n == size:  # as for the last hand of a deal
        skip(stream, n)
        return cards
    remaining = cards
    for taken in range(n):
        remaining ^= 1 << nth(remaining, below(draw(stream), size - taken))
    return cards ^ remaining
