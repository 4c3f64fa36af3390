"""Schnapsen for two, to `target` game points, by the ordinary Austrian rules with Viennese closing.

The 20 cards rank ace (11 points), ten (10), king (4), queen (3), jack (2). Each player is dealt five, and the next is
turned up for trumps and goes under the stock. While the stock is open any card may be played, and both draw after each
trick, the winner first. Before leading, a player may then `exchange` the jack of trumps for the turned card, and may
`close` the stock. Once it is closed or used up, the second player must beat the lead in its suit, or else follow suit,
or else trump. Leading a king or queen while holding the other shows a marriage, worth 20, or 40 in trumps, which counts
as soon as the player has a trick.

Whoever reaches 66 wins the deal at once, or failing that whoever takes the last trick. That earns 1 game point, or 2 if
the loser has under 33 points, or 3 if no trick. After a closing, the opponent's points and tricks at that moment decide
this, and a closer who is not the first to 66 gives the opponent 2, or 3 if it had no trick. The first lead alternates.
Marriages and 66 are announced by themselves.
"""

import numpy as np

from simulate.compiler.bits import has
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import CHANCE, OVER, TURN, Game
from simulate.games._shared import cards, hands, tricks
from simulate.games._shared.cards import RANKS, card_named, of_ranks
from simulate.games._shared.hands import LACKS, SHOWN, STOCK, STRIDE, hand
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.tricks import LED, OWN, RECEIVER, STRENGTH, TRUMPS, TURNED, WINNER
from simulate.specs import within

TARGET, FIRST = OWN, OWN + 1  # who led first in this deal
CLOSER = FIRST + 1  # the seat plus 1, or 0
AT_CLOSING = CLOSER + 1  # the points of the closer's opponent
AT_STAKE = AT_CLOSING + 1  # the points on the table
POINTS, SCORE = AT_STAKE + 1, AT_STAKE + 3  # by seat: in this deal, and game points

EXCHANGE, CLOSE = 13, 14  # numbers that no card has
ORDER = "JQKTA"
PACK, JACKS, COUPLES = of_ranks(ORDER), of_ranks("J"), of_ranks("QK")
PLACE = np.array([ORDER.find(rank) for rank in RANKS])
VALUE = np.array([{"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2}.get(rank, 0) for rank in RANKS])
ABOVE = np.array([of_ranks(ORDER[place + 1 :]) for place in range(len(ORDER))])
SPOUSE = card_named("QC") ^ card_named("KC")  # turns either into the other


def build(target: int = 7) -> Game:
    within("target", target, 1, 100)
    start = tricks.first_deal(PACK, 2, 5, SCORE + 2)
    start[TARGET] = target
    return tricks.game_of(globals(), start)


@inlined
def _is_open(state: Ints) -> bool:
    return state[TURNED] != 0 and state[CLOSER] == 0


@inlined
def _duties(state: Ints) -> tuple[int, int, int]:
    """The cards with which a lead must be answered, in order, once the stock is not open."""
    return state[LED] & ABOVE[state[STRENGTH] & 15], state[LED], state[TRUMPS]


@inlined
def _choices(state: Ints) -> int:
    if state[TURN] == CHANCE:
        return state[STOCK]
    held = hand(state, state[TURN])
    if _is_open(state):
        return held if state[LED] else held | 1 << CLOSE | (1 << EXCHANGE if held & JACKS & state[TRUMPS] else 0)
    if state[LED]:
        for duty in _duties(state):
            if held & duty:
                return held & duty
    return held


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_choices(state), number)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    if seat == CHANCE:
        state[LACKS + STRIDE * state[RECEIVER]] = 0
        tricks.deal_or_turn(state, move)
    elif move == EXCHANGE:
        hands.take_openly(state, seat, state[TURNED])
        state[TURNED] = JACKS & state[TRUMPS]
        hands.give_up(state, seat, state[TURNED])
    elif move == CLOSE:
        state[CLOSER], state[AT_CLOSING] = seat + 1, _counted(state, 1 - seat)
    elif state[LED]:
        _answer(state, seat, move)
    else:
        _lead(state, seat, move)


@inlined
def _counted(state: Ints, seat: int) -> int:
    return state[POINTS + seat] if tricks.taken(state, seat) else 0


@inlined
def _lead(state: Ints, seat: int, card: int) -> None:
    spouse = COUPLES & 1 << (card ^ SPOUSE)
    if hand(state, seat) & spouse:
        state[SHOWN] |= spouse
        state[POINTS + seat] += 40 if spouse & state[TRUMPS] else 20
    else:
        state[LACKS + STRIDE * seat] |= spouse
    state[AT_STAKE] = VALUE[card & 15]
    tricks.lay(state, card, PLACE[card & 15])
    if _counted(state, seat) >= 66:
        _end_deal(state, seat)


@inlined
def _answer(state: Ints, seat: int, card: int) -> None:
    if not _is_open(state):
        for duty in _duties(state):
            if has(duty, card):
                break
            state[LACKS + STRIDE * seat] |= duty
    tricks.lay(state, card, PLACE[card & 15])
    winner = state[WINNER]
    state[POINTS + winner] += state[AT_STAKE] + VALUE[card & 15]
    state[AT_STAKE] = 0
    if state[POINTS + winner] >= 66 or tricks.played_out(state):
        _end_deal(state, winner)
    elif _is_open(state):
        tricks.draw_round(state)


@kernel
def _end_deal(state: Ints, winner: int) -> None:
    """Score the deal, given who reached 66 or took the last trick."""
    closer = state[CLOSER] - 1
    against = state[AT_CLOSING] if state[CLOSER] else _counted(state, 1 - winner)
    earned = 3 if against == 0 else 2 if against < 33 else 1
    if state[CLOSER] and _counted(state, closer) < 66:
        winner, earned = 1 - closer, max(earned, 2)
    state[SCORE + winner] += earned
    if state[SCORE + winner] >= state[TARGET]:
        state[TURN] = OVER
        return
    for cell in range(CLOSER, SCORE):
        state[cell] = 0
    state[FIRST] ^= 1
    tricks.new_deal(state, PACK, 5, state[FIRST])


def payoffs(state: Ints, out: Floats) -> None:
    out[0], out[1] = state[SCORE], state[SCORE + 1]


def move_name(state: Ints, move: int) -> str:
    return {EXCHANGE: "exchange", CLOSE: "close"}.get(move) or cards.move_name(state, move)


def picture(state: Ints) -> str:
    closed = f"\nclosed by seat {state[CLOSER]}, against {state[AT_CLOSING]} points" if state[CLOSER] else ""
    scores = tricks.score_line("points", state[POINTS:SCORE]) + tricks.score_line("game points", state[SCORE:])
    return tricks.table(state) + closed + scores
