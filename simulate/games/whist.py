"""Whist: one deal of thirteen tricks between two partnerships, the odd seats and the even. Seven tricks win.

The fourth seat deals, and shows its last card, whose suit is trumps. The first seat leads. Players follow suit if they
can. All thirteen tricks are played.
"""

from simulate.compiler.bits import count
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import Game, award, prospects
from simulate.games._shared.cards import EACH_SUIT, RANKS
from simulate.games._shared.hands import HAND
from simulate.games._shared.seats import sign_of
from simulate.games._shared.tricks import SEAT, TAKEN, TRUMPS, TURNED_TRUMP, trick_game

ACES = EACH_SUIT << RANKS.index("A")
KINGS = EACH_SUIT << RANKS.index("K")

ACE_TRICKS, KING_TRICKS, TRUMP_TRICKS = 0.9, 0.6, 0.5  # the tricks that the evaluation expects from each such card
THREE_IN_FOUR = 2  # the lead in tricks that is taken to score 75%


def build() -> Game:
    return trick_game(payoffs, evaluate, teams=2, style=TURNED_TRUMP)


@inlined
def _of_team(state: Ints, cell: int, team: int) -> int:
    """Return both partners' cards together: their hands if `cell` is HAND, and their tricks if it is TAKEN."""
    return state[cell + SEAT * team] | state[cell + SEAT * (team + 2)]


def payoffs(state: Ints, out: Floats) -> None:
    award(out, count(_of_team(state, TAKEN, 0)) - count(_of_team(state, TAKEN, 1)))
    out[2], out[3] = out[0], out[1]


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the tricks taken, and those that the high cards and trumps in hand are likely to take."""
    lead = 0.0
    for team in range(2):
        taken = count(_of_team(state, TAKEN, team)) / 4
        cards = _of_team(state, HAND, team)
        to_come = ACE_TRICKS * count(cards & ACES) + KING_TRICKS * count(cards & KINGS)
        to_come += TRUMP_TRICKS * count(cards & state[TRUMPS])
        lead += sign_of(team) * (taken + to_come)
    return prospects(lead / THREE_IN_FOUR, seat % 2)
