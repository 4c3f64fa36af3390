"""Briscola for 2 `players`, or 4 in silent partnerships. The first side to win `target` deals wins the match.

The 40 cards rank ace (11 points), three (10), king (4), queen (3), jack (2), and then 7, 6, 5, 4 and 2, which count
nothing. Each player is dealt three, and the next is turned up for trumps and goes under the stock. Any card may be
played. The highest trump takes the trick, or else the highest card of the suit led. Then all draw while the stock
lasts, the winner first, who leads next. More than 60 points win the deal, and at 60 each nobody does. The first lead
moves on by one seat with each deal.
"""

import numpy as np

from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import CHANCE, OVER, TURN, Game
from simulate.errors import SpecError
from simulate.games._shared import tricks
from simulate.games._shared.cards import RANKS, of_ranks, rank_of
from simulate.games._shared.hands import SEATS, STOCK, hand
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.tricks import OWN, WINNER
from simulate.specs import within

# The cells of a position, after those of `tricks`. Seat s plays for side s % 2.
TARGET = OWN  # the number of deals that win the match
FIRST_LEADER = TARGET + 1  # the seat that led first in this deal
AT_STAKE = FIRST_LEADER + 1  # the points of the cards on the table
POINTS = AT_STAKE + 1  # for each side, its points in this deal
WINS = POINTS + 2  # for each side, the deals that it has won
SIZE = WINS + 2

HAND_SIZE = 3
HALF_THE_POINTS = 60

ORDER = "24567JQK3A"  # the ranks, from the weakest up
POINTS_BY_RANK = {"A": 11, "3": 10, "K": 4, "Q": 3, "J": 2}
PACK = of_ranks(ORDER)
PLACE_IN_ORDER = np.array([ORDER.find(rank) for rank in RANKS])
CARD_POINTS = np.array([POINTS_BY_RANK.get(rank, 0) for rank in RANKS])


def build(players: int = 2, target: int = 3) -> Game:
    if players not in (2, 4):
        raise SpecError(f"players must be 2 or 4, not {players}.")
    within("target", target, 1, 100)
    start = tricks.first_deal(PACK, players, HAND_SIZE, SIZE)
    start[TARGET] = target
    return tricks.game_of(globals(), start, teams=2 if players == 4 else None, tricks=True)


@inlined
def _choices(state: Ints) -> int:
    """Return the set of the cards that may be drawn or played next."""
    if state[TURN] == CHANCE:
        return state[STOCK]
    return hand(state, state[TURN])


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_choices(state), number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        tricks.deal_or_turn(state, move)
        return
    rank = rank_of(move)
    state[AT_STAKE] += CARD_POINTS[rank]
    trick_ended = tricks.lay(state, move, PLACE_IN_ORDER[rank])
    if not trick_ended:
        return
    state[POINTS + state[WINNER] % 2] += state[AT_STAKE]
    state[AT_STAKE] = 0
    if state[STOCK]:
        tricks.draw_round(state)
    elif tricks.played_out(state):
        _end_deal(state)


@kernel
def _end_deal(state: Ints) -> None:
    """Credit the winner of the deal, and then end the match or deal again."""
    for side in range(2):
        if state[POINTS + side] > HALF_THE_POINTS:
            state[WINS + side] += 1
    if max(state[WINS], state[WINS + 1]) == state[TARGET]:
        state[TURN] = OVER
    else:
        state[POINTS] = state[POINTS + 1] = 0
        state[FIRST_LEADER] = tricks.left_of(state, state[FIRST_LEADER])
        tricks.new_deal(state, PACK, HAND_SIZE, state[FIRST_LEADER])


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[SEATS]):
        out[seat] = state[WINS + seat % 2]


def picture(state: Ints) -> str:
    points = tricks.score_line("points", state[POINTS : POINTS + 2])
    wins = tricks.score_line("deals won", state[WINS : WINS + 2])
    return tricks.table(state) + points + wins
