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
from simulate.games._shared.seats import next_seat
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.games._shared.tricks import OWN, SHUNNED, TRUMPS, UNPLAYED
from simulate.specs import within

TARGET, FLOOR = OWN, OWN + 1  # the options
FIRST = FLOOR + 1  # the first bidder
TO_BID = FIRST + 1  # how many seats have yet to bid
BID = TO_BID + 1  # by seat, with 0 for nil
SCORE = BID + 4  # by side
BAGS = SCORE + 2  # by side

SEATS = 4
TRICKS = 13
SPADES = suit_of(card_named("2S"))
PER_TRICK_BID = 10
NIL_POINTS = 100
BAG_LIMIT, BAG_PENALTY = 10, 100


def build(target: int = 500, floor: int = -200) -> Game:
    within("target", target, 1, 10_000)
    within("floor", floor, -10_000, -1)
    start = tricks.first_deal(PACK, SEATS, TRICKS, BAGS + 2)
    start[TARGET] = target
    start[FLOOR] = floor
    return tricks.game_of(globals(), start, teams=2)


@inlined
def _choices(state: Ints) -> int:
    """Return the set of bids that can be made, or of cards that can be dealt or played."""
    if not state[TO_BID]:
        return tricks.choices(state)
    partner = (state[TURN] + 2) % SEATS
    highest_bid = TRICKS - state[BID + partner]
    return (2 << highest_bid) - 1


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_choices(state), number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        all_dealt = tricks.deal_card(state, move)
        if all_dealt:
            state[TURN] = state[FIRST]
            state[TO_BID] = SEATS
            state[TRUMPS] = state[SHUNNED] = SPADES
    elif state[TO_BID]:
        state[BID + state[TURN]] = move
        state[TURN] = next_seat(state[TURN], SEATS)
        state[TO_BID] -= 1
    else:
        trick_ended = tricks.follow(state, move)
        if not trick_ended:
            state[SHUNNED] = 0
        elif tricks.played_out(state):
            _end_deal(state)
        else:
            unbroken = (state[UNPLAYED] & SPADES) == SPADES
            state[SHUNNED] = SPADES if unbroken else 0


@inlined
def _score(state: Ints, side: int) -> None:
    """Add a side's points and bags for the deal to its totals."""
    bid = won = bags = points = 0
    for seat in range(side, SEATS, 2):
        taken = count(tricks.taken(state, seat)) // SEATS
        if state[BID + seat]:
            bid += state[BID + seat]
            won += taken
        else:
            bags += taken
            points += -NIL_POINTS if taken else NIL_POINTS
    if won >= bid:
        points += PER_TRICK_BID * bid
        bags += won - bid
    else:
        points -= PER_TRICK_BID * bid
    all_bags = state[BAGS + side] + bags
    state[SCORE + side] += points + bags - BAG_PENALTY * (all_bags // BAG_LIMIT)
    state[BAGS + side] = all_bags % BAG_LIMIT


@kernel
def _end_deal(state: Ints) -> None:
    """Score the deal, and end the match or deal again."""
    for side in range(2):
        _score(state, side)
    low = min(state[SCORE], state[SCORE + 1])
    high = max(state[SCORE], state[SCORE + 1])
    if low < high and (high >= state[TARGET] or low <= state[FLOOR]):
        state[TURN] = OVER
        return
    for seat in range(SEATS):
        state[BID + seat] = 0
    state[FIRST] = next_seat(state[FIRST], SEATS)
    tricks.new_deal(state, PACK, TRICKS, state[FIRST])


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(SEATS):
        out[seat] = state[SCORE + seat % 2]


running_score = payoffs


def _bid_name(bid: int) -> str:
    return str(bid) if bid else "nil"


def move_name(state: Ints, move: int) -> str:
    return _bid_name(move) if state[TO_BID] else cards.move_name(state, move)


def picture(state: Ints) -> str:
    bids = ["-"] * SEATS
    if state[TURN] != CHANCE:
        for place in range(SEATS - state[TO_BID]):
            seat = (state[FIRST] + place) % SEATS
            bids[seat] = _bid_name(state[BID + seat])
    sides = tricks.score_line("scores", state[SCORE:BAGS]) + tricks.score_line("bags", state[BAGS:])
    return tricks.table(state) + tricks.score_line("bids", bids) + sides
