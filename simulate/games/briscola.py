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
from simulate.games._shared.cards import RANKS, of_ranks
from simulate.games._shared.hands import SEATS, STOCK, hand
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.tricks import OWN, WINNER
from simulate.specs import within

TARGET, FIRST = OWN, OWN + 1  # who led first in this deal
AT_STAKE = FIRST + 1  # the points on the table
POINTS, WINS = AT_STAKE + 1, AT_STAKE + 3  # by side

ORDER = "24567JQK3A"
PACK = of_ranks(ORDER)
PLACE = np.array([ORDER.find(rank) for rank in RANKS])
VALUE = np.array([{"A": 11, "3": 10, "K": 4, "Q": 3, "J": 2}.get(rank, 0) for rank in RANKS])


def build(players: int = 2, target: int = 3) -> Game:
    if players not in (2, 4):
        raise SpecError(f"players must be 2 or 4, not {players}.")
    within("target", target, 1, 100)
    start = tricks.first_deal(PACK, players, 3, WINS + 2)
    start[TARGET] = target
    return tricks.game_of(globals(), start, teams=2 if players == 4 else None, tricks=True)


@inlined
def _choices(state: Ints) -> int:
    return state[STOCK] if state[TURN] == CHANCE else hand(state, state[TURN])


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_choices(state), number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        tricks.deal_or_turn(state, move)
        return
    state[AT_STAKE] += VALUE[move & 15]
    if tricks.lay(state, move, PLACE[move & 15]):
        state[POINTS + (state[WINNER] & 1)] += state[AT_STAKE]
        state[AT_STAKE] = 0
        if state[STOCK]:
            tricks.draw_round(state)
        elif tricks.played_out(state):
            _end_deal(state)


@kernel
def _end_deal(state: Ints) -> None:
    for side in range(2):
        state[WINS + side] += state[POINTS + side] > 60
    if max(state[WINS], state[WINS + 1]) == state[TARGET]:
        state[TURN] = OVER
    else:
        state[POINTS] = state[POINTS + 1] = 0
        state[FIRST] = tricks.left_of(state, state[FIRST])
        tricks.new_deal(state, PACK, 3, state[FIRST])


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[SEATS]):
        out[seat] = state[WINS + (seat & 1)]


def picture(state: Ints) -> str:
    return (
        tricks.table(state)
        + tricks.score_line("points", state[POINTS:WINS])
        + tricks.score_line("deals won", state[WINS:])
    )
