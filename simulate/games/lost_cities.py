"""Lost Cities, by Reiner Knizia. The higher total after `rounds` rounds wins, and equal totals draw.

Each of five colours has the numbers 2 to 10 and three wagers. Each player holds eight cards. A turn is two moves.
First play a card to the own expedition of its colour, where wagers come first and numbers must rise, or discard it to
its colour's pile. Then draw from the stock, or take the top of a pile, but not the card just discarded.

A round ends when the stock's last card is drawn. Each expedition that was begun scores its numbers less 20, times one
more than its wagers, and then 20 more if it has eight cards or more. Whoever leads begins the next round. The rules
name nobody for a tie; here it is the one who did not draw last.
"""

from simulate.compiler.bits import count, has
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, new_state, prospects
from simulate.core.rng import draw
from simulate.games import functions_in
from simulate.games._shared.sets import list_word, pick_from_pair, pick_from_word
from simulate.specs import within

# A card is 12 * colour + number, with 0 for a wager. A set of cards is the sum of 1 << card, so a colour's bits are:
#
#     bit      11      10 ... 2       1   0
#            spare   the numbers   the count of wagers
ROUNDS_LEFT, MOVER, PHASE = range(BODY, BODY + 3)
STOCK = PHASE + 1  # in a view, all the cards that are not seen
BLANKS = STOCK + 1  # in a view, how many cards of the other hand were blanked
SOURCES = BLANKS + 1  # a bit for each pile that has cards
BARRED = SOURCES + 1  # the bit of the pile just discarded to
SCORE = BARRED + 1  # by seat, the total of the finished rounds
HIDDEN = SCORE + 2  # by seat, the cards in hand that came from the stock
SHOWN = HIDDEN + 2  # by seat, the cards in hand that came from the piles
LAID = SHOWN + 2  # by seat, the cards in its expeditions
PLAYABLE = LAID + 2  # by seat, the cards that its expeditions can still take
PILE = PLAYABLE + 2  # by colour: four bits for each number plus 1, the top card lowest
SIZE = PILE + 5

DEALING, PLAYING, DRAWING = range(3)  # the phases

# A move is a card to play, DISCARD plus a card, TAKE plus the colour of a pile, or DRAW.
DISCARD, TAKE = 64, 128
DRAW = TAKE + 5

COLOURS = "YBWGR"
HAND_SIZE = 8
ONE_COLOUR = 0x7FF
WAGERS = sum(1 << 12 * colour for colour in range(5))  # one wager of each colour
TWO_WAGERS = WAGERS << 1
PACK = ONE_COLOUR * WAGERS

EXPEDITION_COST = 20
LONG_EXPEDITION, LONG_BONUS = 8, 20  # so many cards earn so many points
THREE_IN_FOUR = 50  # the lead that the evaluation takes to score 75%


def build(rounds: int = 3) -> Game:
    within("rounds", rounds, 1, 10)
    start = new_state(SIZE, CHANCE)
    start[ROUNDS_LEFT] = rounds
    start[STOCK] = PACK
    start[PLAYABLE : PLAYABLE + 2] = PACK
    return Game(start=start, width=50, chance=True, cap=2000 * rounds, **functions_in(globals()))


@inlined
def _size(cards: int) -> int:
    """Return the number of cards in a set."""
    return count(cards) + count(cards & TWO_WAGERS)


@inlined
def _distinct(cards: int) -> int:
    """Return the set with at most one wager of each colour."""
    return (cards & ~TWO_WAGERS) | ((cards >> 1) & WAGERS)


@inlined
def _copies(cards: int, card: int) -> int:
    """Return how many copies of a card are in a set."""
    is_wager = card % 12 == 0
    return (cards >> card) & (3 if is_wager else 1)


@inlined
def _pick_card(cards: int, number: int) -> int:
    """Return the card of a set that a random `number` selects, with each copy of a wager equally likely."""
    # The bit that stands for two wagers is repeated in its colour's spare bit, so that it is drawn twice as often.
    card = pick_from_word(cards | (cards & TWO_WAGERS) << 10, number)
    return card if 2 <= card % 12 <= 10 else card - card % 12


@inlined
def _held(state: Ints, seat: int) -> int:
    """Return the cards in the seat's hand."""
    return state[HIDDEN + seat] + state[SHOWN + seat]


@inlined
def _sources(state: Ints) -> int:
    """Return the set of moves that get a card, each less TAKE."""
    return (state[SOURCES] & ~state[BARRED]) | 1 << (DRAW - TAKE)


def legal(state: Ints, moves: Ints) -> int:
    if state[TURN] == CHANCE:
        return list_word(_distinct(state[STOCK]), 0, moves, 0)
    if state[PHASE] == DRAWING:
        return list_word(_sources(state), TAKE, moves, 0)
    cards = _distinct(_held(state, state[MOVER]))
    n = list_word(cards & state[PLAYABLE + state[MOVER]], 0, moves, 0)
    return list_word(cards, DISCARD, moves, n)


def weight(state: Ints, outcome: int) -> float:
    return float(_copies(state[STOCK], outcome))


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        return _pick_card(state[STOCK], number)
    if state[PHASE] == DRAWING:
        return TAKE + pick_from_word(_sources(state), number)
    # The plays and the discards make a set of two words, since DISCARD is 64.
    cards = _distinct(_held(state, state[MOVER]))
    moves[0] = cards & state[PLAYABLE + state[MOVER]]
    moves[1] = cards
    return pick_from_pair(moves, 0, number)


@kernel
def points(laid: int) -> int:
    """Return what a player's expeditions score, given all the cards in them."""
    total = 0
    for colour in range(5):
        cards = (laid >> 12 * colour) & ONE_COLOUR
        if cards:
            worth = -EXPEDITION_COST
            for number in range(2, 11):
                if has(cards, number):
                    worth += number
            wagers = cards & 3
            total += worth * (1 + wagers)
            if _size(cards) >= LONG_EXPEDITION:
                total += LONG_BONUS
    return total


@kernel
def _end_round(state: Ints) -> None:
    """Score the round, and end the match or gather the cards for the next round."""
    for seat in range(2):
        state[SCORE + seat] += points(state[LAID + seat])
    state[ROUNDS_LEFT] -= 1
    if state[ROUNDS_LEFT] == 0:
        state[TURN] = OVER
        return
    lead = state[SCORE] - state[SCORE + 1]
    if lead == 0:
        state[MOVER] = 1 - state[MOVER]
    else:
        state[MOVER] = 0 if lead > 0 else 1
    for cell in range(HIDDEN, SIZE):
        state[cell] = 0
    state[STOCK] = state[PLAYABLE] = state[PLAYABLE + 1] = PACK
    state[SOURCES] = state[BARRED] = 0
    state[TURN] = CHANCE
    state[PHASE] = DEALING


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if move == DRAW:
        state[TURN] = CHANCE
        if _size(state[STOCK]) == 1:
            _end_round(state)
        return
    if state[PHASE] == PLAYING:
        _play_or_discard(state, seat, move)
        state[PHASE] = DRAWING
        return
    if state[TURN] == CHANCE:
        state[STOCK] -= 1 << move
        state[HIDDEN + seat] += 1 << move
    else:
        _take_from_pile(state, seat, move - TAKE)
    state[MOVER] = 1 - seat
    state[BARRED] = 0
    if _size(_held(state, 1 - seat)) == HAND_SIZE:  # else the deal goes on
        state[TURN] = 1 - seat
        state[PHASE] = PLAYING


@inlined
def _play_or_discard(state: Ints, seat: int, move: int) -> None:
    """Move a card from the seat's hand to its expedition, or to the pile of the card's colour."""
    card = move % DISCARD
    colour, number = card // 12, card % 12
    part_of_hand = SHOWN if _copies(state[SHOWN + seat], card) else HIDDEN
    state[part_of_hand + seat] -= 1 << card
    if move >= DISCARD:
        state[PILE + colour] = (state[PILE + colour] << 4) | (number + 1)
        state[BARRED] = 1 << colour
        state[SOURCES] |= 1 << colour
    else:
        state[LAID + seat] += 1 << card
        lower_cards = (1 << card) - (1 << 12 * colour)
        state[PLAYABLE + seat] &= ~lower_cards


@inlined
def _top_card(state: Ints, colour: int) -> int:
    """Return the card on top of a pile that is not empty."""
    return 12 * colour + (state[PILE + colour] & 15) - 1


@inlined
def _take_from_pile(state: Ints, seat: int, colour: int) -> None:
    """Move the top card of a pile to the seat's hand."""
    state[SHOWN + seat] += 1 << _top_card(state, colour)
    state[PILE + colour] >>= 4
    if state[PILE + colour] == 0:
        state[SOURCES] &= ~(1 << colour)


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the totals if the round ended now."""
    first = state[SCORE] + points(state[LAID])
    second = state[SCORE + 1] + points(state[LAID + 1])
    return prospects((first - second) / THREE_IN_FOUR, seat)


def running_score(state: Ints, out: Floats) -> None:
    """Write the totals if the round ended now."""
    for seat in range(2):
        out[seat] = state[SCORE + seat] + (0 if state[TURN] == OVER else points(state[LAID + seat]))


def payoffs(state: Ints, out: Floats) -> None:
    out[0], out[1] = state[SCORE], state[SCORE + 1]


def conceal(state: Ints, seat: int) -> None:
    state[STOCK] += state[HIDDEN + 1 - seat]
    state[BLANKS] += _size(state[HIDDEN + 1 - seat])
    state[HIDDEN + 1 - seat] = 0


def resample(state: Ints, seat: int, stream: Ints) -> None:
    for _ in range(state[BLANKS]):
        card = _pick_card(state[STOCK], draw(stream))
        state[STOCK] -= 1 << card
        state[HIDDEN + 1 - seat] += 1 << card
    state[BLANKS] = 0


def _name(card: int) -> str:
    """Return a card's name, such as `Y7`, or `Yx` for a wager."""
    colour, number = divmod(card, 12)
    return COLOURS[colour] + (str(number) if number else "x")


def _names(cards: int) -> str:
    """Return a set of cards as text."""
    names = []
    for colour in range(5):
        for number in (0, *range(2, 11)):
            card = 12 * colour + number
            names += [_name(card)] * _copies(cards, card)
    return " ".join(names) or "-"


def move_name(state: Ints, move: int) -> str:
    if move == DRAW:
        return "draw"
    if move >= TAKE:
        return f"take-{COLOURS[move - TAKE]}"
    if move >= DISCARD:
        return f"discard-{_name(move - DISCARD)}"
    return _name(move)


def picture(state: Ints) -> str:
    lines = [
        f"seat {seat + 1}: {_names(_held(state, seat))}, laid {_names(state[LAID + seat])}, score {state[SCORE + seat]}"
        for seat in range(2)
    ]
    tops = " ".join(_name(_top_card(state, colour)) for colour in range(5) if state[PILE + colour])
    stock = _size(state[STOCK]) - state[BLANKS]
    lines.append(f"piles: {tops or '-'}, stock: {stock}, rounds left: {state[ROUNDS_LEFT]}")
    return "\n".join(lines)
