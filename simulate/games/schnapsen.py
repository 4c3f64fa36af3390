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

TARGET = OWN  # the option
FIRST = TARGET + 1  # who led first in this deal
CLOSER = FIRST + 1  # the seat that closed the stock plus 1, or 0
AT_CLOSING = CLOSER + 1  # the points that the closer's opponent had then
AT_STAKE = AT_CLOSING + 1  # the points of the card on the table
POINTS = AT_STAKE + 1  # by seat, in this deal
SCORE = POINTS + 2  # by seat, its game points

EXCHANGE, CLOSE = 13, 14  # moves, with numbers that no card has
HAND_SIZE = 5
WINNING_POINTS = 66
SCHNEIDER = 33  # a loser with fewer points gives 2 game points
MARRIAGE, ROYAL_MARRIAGE = 20, 40

ORDER = "JQKTA"  # from low to high
PACK = of_ranks(ORDER)
JACKS = of_ranks("J")
COUPLES = of_ranks("QK")
PLACE = np.array([ORDER.find(rank) for rank in RANKS])  # by rank, its place in ORDER
VALUE = np.array([{"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2}.get(rank, 0) for rank in RANKS])  # by rank
ABOVE = np.array([of_ranks(ORDER[place + 1 :]) for place in range(len(ORDER))])  # by place, the cards of higher rank
SPOUSE = card_named("QC") ^ card_named("KC")  # `card ^ SPOUSE` turns a queen into the king of her suit, and back


def build(target: int = 7) -> Game:
    within("target", target, 1, 100)
    start = tricks.first_deal(PACK, 2, HAND_SIZE, SCORE + 2)
    start[TARGET] = target
    return tricks.game_of(globals(), start)


@inlined
def _is_open(state: Ints) -> bool:
    """Return whether the stock is neither closed nor used up."""
    return state[TURNED] != 0 and state[CLOSER] == 0


@inlined
def _duties(state: Ints) -> tuple[int, int, int]:
    """Return the sets of cards with which a lead must be answered once the stock is not open, in order."""
    place_of_lead = state[STRENGTH] & 15
    return state[LED] & ABOVE[place_of_lead], state[LED], state[TRUMPS]


@inlined
def _choices(state: Ints) -> int:
    """Return the set of cards that can be dealt, or of moves that can be made."""
    if state[TURN] == CHANCE:
        return state[STOCK]
    held = hand(state, state[TURN])
    if _is_open(state):
        if state[LED]:
            return held
        if held & JACKS & state[TRUMPS]:
            return held | 1 << CLOSE | 1 << EXCHANGE
        return held | 1 << CLOSE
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
        state[LACKS + STRIDE * state[RECEIVER]] = 0  # the new card can be anything
        tricks.deal_or_turn(state, move)
    elif move == EXCHANGE:
        hands.take_openly(state, seat, state[TURNED])
        state[TURNED] = JACKS & state[TRUMPS]
        hands.give_up(state, seat, state[TURNED])
    elif move == CLOSE:
        state[CLOSER] = seat + 1
        state[AT_CLOSING] = _counted(state, 1 - seat)
    elif state[LED]:
        _answer(state, seat, move)
    else:
        _lead(state, seat, move)


@inlined
def _counted(state: Ints, seat: int) -> int:
    """Return the seat's points that count, which are none until it has a trick."""
    return state[POINTS + seat] if tricks.taken(state, seat) else 0


@inlined
def _lead(state: Ints, seat: int, card: int) -> None:
    """Lead a card, and announce its marriage if there is one."""
    spouse = COUPLES & (1 << (card ^ SPOUSE))
    if hand(state, seat) & spouse:
        state[SHOWN] |= spouse
        state[POINTS + seat] += ROYAL_MARRIAGE if spouse & state[TRUMPS] else MARRIAGE
    else:
        state[LACKS + STRIDE * seat] |= spouse
    rank = card & 15
    state[AT_STAKE] = VALUE[rank]
    tricks.lay(state, card, PLACE[rank])
    if _counted(state, seat) >= WINNING_POINTS:
        _end_deal(state, seat)


@inlined
def _answer(state: Ints, seat: int, card: int) -> None:
    """Play the second card of a trick, and score the trick."""
    if not _is_open(state):
        for duty in _duties(state):  # a duty that is not met shows that the seat has no such card
            if has(duty, card):
                break
            state[LACKS + STRIDE * seat] |= duty
    rank = card & 15
    tricks.lay(state, card, PLACE[rank])
    winner = state[WINNER]
    state[POINTS + winner] += state[AT_STAKE] + VALUE[rank]
    state[AT_STAKE] = 0
    if state[POINTS + winner] >= WINNING_POINTS or tricks.played_out(state):
        _end_deal(state, winner)
    elif _is_open(state):
        tricks.draw_round(state)


@inlined
def _game_points(losers_points: int) -> int:
    """Return what a deal earns against a loser with so many points."""
    if losers_points == 0:
        return 3
    return 2 if losers_points < SCHNEIDER else 1


@kernel
def _end_deal(state: Ints, winner: int) -> None:
    """Score the deal, given who reached 66 or took the last trick, and end the match or deal again."""
    if state[CLOSER]:
        closer = state[CLOSER] - 1
        earned = _game_points(state[AT_CLOSING])
        if _counted(state, closer) < WINNING_POINTS:
            winner = 1 - closer
            earned = max(earned, 2)
    else:
        earned = _game_points(_counted(state, 1 - winner))
    state[SCORE + winner] += earned
    if state[SCORE + winner] >= state[TARGET]:
        state[TURN] = OVER
        return
    for cell in range(CLOSER, SCORE):
        state[cell] = 0
    state[FIRST] = 1 - state[FIRST]
    tricks.new_deal(state, PACK, HAND_SIZE, state[FIRST])


def payoffs(state: Ints, out: Floats) -> None:
    out[0], out[1] = state[SCORE], state[SCORE + 1]


running_score = payoffs


def move_name(state: Ints, move: int) -> str:
    if move == EXCHANGE:
        return "exchange"
    if move == CLOSE:
        return "close"
    return cards.move_name(state, move)


def picture(state: Ints) -> str:
    text = tricks.table(state)
    if state[CLOSER]:
        text += f"\nclosed by seat {state[CLOSER]}, against {state[AT_CLOSING]} points"
    text += tricks.score_line("points", state[POINTS:SCORE])
    return text + tricks.score_line("game points", state[SCORE:])
