"""Spades: a match between two partnerships, the odd seats and the even, to `target` points.

Each player is dealt thirteen cards and bids once, from nil up, but partners may not bid more than 13 together. There is
no blind nil. The first bidder leads, and that role moves left with each deal. Players follow suit if they can. Spades
are trumps, and are not led until one has been played, unless the leader has nothing else.

A side that takes as many tricks as it bid scores 10 for each trick bid and 1 for each further one, which is a bag.
Otherwise it loses 10 for each trick bid. Every tenth bag costs 100. A nil wins 100 if its bidder takes no trick, and
else loses 100; such tricks are bags, and do not help the partner.

The match ends when a side has reached the target or sunk to the `floor`, unless the scores are level. The higher score
wins. Random players overbid, so that their matches end at the floor, after about two deals.
"""

from simulate.compiler.bits import count
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import CHANCE, OVER, TURN, Game
from simulate.games._shared import cards, tricks
from simulate.games._shared.cards import PACK, card_named, suit_of
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.tricks import OWN, SHUNNED, TRUMPS, UNPLAYED
from simulate.specs import within

TARGET, FLOOR, FIRST = OWN, OWN + 1, OWN + 2  # the first bidder
TO_BID = FIRST + 1  # how many seats
BID = TO_BID + 1  # by seat
SCORE, BAGS = BID + 4, BID + 6  # by side

SPADES = suit_of(card_named("2S"))


def build(target: int = 500, floor: int = -200) -> Game:
    within("target", target, 1, 10_000)
    within("floor", floor, -10_000, -1)
    start = tricks.first_deal(PACK, 4, 13, BAGS + 2)
    start[[TARGET, FLOOR]] = target, floor
    return tricks.game_of(globals(), start, teams=2)


@inlined
def _choices(state: Ints) -> int:
    return (1 << 14 - state[BID + (state[TURN] ^ 2)]) - 1 if state[TO_BID] else tricks.choices(state)


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_choices(state), number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        if tricks.deal_card(state, move):
            state[TURN], state[TO_BID], state[TRUMPS], state[SHUNNED] = state[FIRST], 4, SPADES, SPADES
    elif state[TO_BID]:
        state[BID + state[TURN]] = move
        state[TURN], state[TO_BID] = state[TURN] + 1 & 3, state[TO_BID] - 1
    elif not tricks.follow(state, move):
        state[SHUNNED] = 0
    elif tricks.played_out(state):
        _end_deal(state)
    else:
        state[SHUNNED] = SPADES if state[UNPLAYED] & SPADES == SPADES else 0


@inlined
def _score(state: Ints, side: int) -> None:
    bid = won = bags = points = 0
    for seat in range(side, 4, 2):
        taken = count(tricks.taken(state, seat)) // 4
        if state[BID + seat]:
            bid, won = bid + state[BID + seat], won + taken
        else:
            bags, points = bags + taken, points + (-100 if taken else 100)
    bags += max(won - bid, 0)
    points += (10 * bid if won >= bid else -10 * bid) + bags
    bags += state[BAGS + side]
    state[SCORE + side] += points - 100 * (bags // 10)
    state[BAGS + side] = bags % 10


@kernel
def _end_deal(state: Ints) -> None:
    for side in range(2):
        _score(state, side)
    low, high = min(state[SCORE], state[SCORE + 1]), max(state[SCORE], state[SCORE + 1])
    if low < high and (high >= state[TARGET] or low <= state[FLOOR]):
        state[TURN] = OVER
        return
    for seat in range(4):
        state[BID + seat] = 0
    state[FIRST] = state[FIRST] + 1 & 3
    tricks.new_deal(state, PACK, 13, state[FIRST])


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(4):
        out[seat] = state[SCORE + (seat & 1)]


def move_name(state: Ints, move: int) -> str:
    return (str(move) if move else "nil") if state[TO_BID] else cards.move_name(state, move)


def picture(state: Ints) -> str:
    made = 0 if state[TURN] == CHANCE else 4 - state[TO_BID]
    bids = [state[BID + seat] or "nil" if (seat - state[FIRST]) % 4 < made else "-" for seat in range(4)]
    sides = tricks.score_line("scores", state[SCORE:BAGS]) + tricks.score_line("bags", state[BAGS:])
    return tricks.table(state) + tricks.score_line("bids", bids) + sides
