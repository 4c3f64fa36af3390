"""Playing cards for games that count pips, in which the ace is low.

Cards and sets of cards are numbered as in `cards.py`, except that the ranks run from the ace at 0 to the king at 12.
"""

from simulate.compiler.bits import has
from simulate.compiler.jit import inlined
from simulate.games._shared.cards import SUIT_STEP, SUITS, rank_of

RANKS = "A23456789TJQK"
MOST_PIPS = 10


def card_name(card: int) -> str:
    """Name a card by its rank and suit, such as `QS`."""
    suit, rank = divmod(card, SUIT_STEP)
    return RANKS[rank] + SUITS[suit]


def names(cards: int) -> str:
    """Write a set of cards as text, suit by suit. The empty set is a dash."""
    return " ".join(card_name(card) for card in range(len(SUITS) * SUIT_STEP) if has(cards, card)) or "-"


@inlined
def pips(card: int) -> int:
    """Return what a card is worth: 1 for an ace, 10 for a court card, and its number for any other."""
    return min(rank_of(card) + 1, MOST_PIPS)


@inlined
def in_runs(cards: int) -> int:
    """Return the cards of a set that belong to a run: three or more of one suit in sequence."""
    run_starts = cards & (cards >> 1) & (cards >> 2)
    return run_starts | (run_starts << 1) | (run_starts << 2)
