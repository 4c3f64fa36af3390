"""Agram for 2 to 5 `players`, as in CardStock: whoever takes the last of six tricks wins, and the others tie behind.

The 35 cards are the threes to tens and the aces, which are high, without the ace of spades. Each player is dealt six,
and the rest stay unseen. The first seat leads. Players follow suit if they can, and there are no trumps.
"""

from simulate.compiler.bits import count, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints
from simulate.core.game import Game
from simulate.games._shared.cards import card_named, of_ranks, suit_of
from simulate.games._shared.hands import hand
from simulate.games._shared.tricks import MOST_SEATS, PLAYERS, UNPLAYED, WINNER, trick_game
from simulate.specs import within

ACE_OF_SPADES = 1 << card_named("AS")
PACK = of_ranks("3456789TA") & ~ACE_OF_SPADES
TRICKS = 6

SUREST = 0.8  # the evaluation lies between minus and plus this


def build(players: int = 4) -> Game:
    within("players", players, 2, MOST_SEATS)
    return trick_game(payoffs, evaluate, players=players, pack=PACK, tricks=TRICKS)


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[PLAYERS]):
        out[seat] = 1.0 if seat == state[WINNER] else 0.0


def evaluate(state: Ints, seat: int) -> float:
    """Value the cards that few others can beat, and being the winner of the present trick."""
    own_cards = hand(state, seat)
    other_cards = state[UNPLAYED] & ~own_cards
    strength = 1.0 if state[WINNER] == seat else 0.0
    remaining = own_cards
    while remaining:
        card = lowest(remaining)
        remaining = without_lowest(remaining)
        higher_cards = count((other_cards & suit_of(card)) >> card)
        strength += 1 / (1 + higher_cards)
    return 2 * SUREST * strength / (count(own_cards) + 1) - SUREST
