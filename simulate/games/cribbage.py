"""Six-card Cribbage for two. The first to reach `target` wins at once. All points are counted automatically.

The second seat deals first, and the deal alternates. Each gets six cards and lays two away to the dealer's crib. Then
the starter is cut, and a jack gives the dealer 2. An ace counts 1, a court card 10, any other its number.

From the non-dealer on, they play cards in turn, to a total of at most 31; whoever cannot is skipped. A card scores 2
for making 15, then 2, 6 or 12 for being the second, third or fourth of its rank in a row, and 1 a card for ending a run
of three or more in any order, aces low. When neither can play, the last card scores 1, or 2 at exactly 31, and the
other player starts again from 0.

Then the non-dealer's hand, the dealer's and the crib are counted in that order, each with the starter: 2 for every
fifteen and every pair, 1 a card for every longest run, and 1 for the jack of the starter's suit. Four of a suit in the
hand score 4, or 5 with the starter; in the crib only all five count.
"""

from simulate.compiler.bits import add, count, has, highest, lowest, shl, shr, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import CHANCE, NO_MOVE, OVER, TURN, Game, prospects
from simulate.games import functions_in
from simulate.games._shared import hands
from simulate.games._shared.ace_low import MOST_PIPS, RANKS, card_name, in_runs, names, pips
from simulate.games._shared.cards import EACH_SUIT, PACK, rank_of, ranks_of, suit_of
from simulate.games._shared.hands import HAND, LACKS, SHOWN, STOCK, STRIDE, hand
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

# Hands 0 and 1 are the seats' own, and a card that is played stays there, marked as shown.
CRIB = 2  # the hand CRIB + seat holds the cards that the seat has laid away
HAND_COUNT = 4

# The cells of a position, after those of `hands`.
TARGET = hands.after(HAND_COUNT)
DEALER = TARGET + 1
PHASE = DEALER + 1
STARTER = PHASE + 1  # the card that was cut
TOTAL = STARTER + 1  # the pips played towards 31
PLAYED = TOTAL + 1  # the cards behind that total: a hexadecimal digit for each, with its rank plus 1, the latest lowest
SCORE = PLAYED + 1  # for each seat
SIZE = SCORE + 2

DEALING, LAYING_AWAY, CUTTING, PLAYING = range(4)  # the phases

CARDS_DEALT = 12
JACK = RANKS.index("J")
JACKS = EACH_SUIT << JACK
FIFTEEN = 15
LIMIT = 31
PAIR_BASE = 64  # a move that lays two cards away is this times the lower card, plus the higher. Any other is one card
DIGIT_BITS = 4
DIGIT_MASK = 0xF

THREE_IN_FOUR = 15  # the lead in points that the evaluation takes to score 75%


def build(target: int = 121) -> Game:
    within("target", target, 1, 1000)
    start = hands.with_stock(SIZE, PACK, 2, HAND_COUNT)
    start[TARGET] = target
    start[DEALER] = 1
    return Game(
        start=start,
        width=count(PACK),
        chance=True,
        conceal=hands.conceal,
        resample=hands.resample,
        **functions_in(globals()),
    )


@kernel
def hand_points(cards: int, starter: int, crib: bool) -> int:
    """Count a set of four cards with the card `starter`. `crib` tells whether they are the crib."""
    points = 0
    if cards & JACKS & suit_of(starter):
        points += 1
    if (cards & suit_of(starter)) == cards:
        points += 5
    elif (cards & suit_of(lowest(cards))) == cards and not crib:
        points += 4
    all_five = cards | (1 << starter)
    return points + 2 * _fifteens(all_five) + _pair_and_run_points(all_five)


@inlined
def _fifteens(cards: int) -> int:
    """Count the ways in which some of the cards add up to 15 pips."""
    ways = 1  # hexadecimal digit s counts the ways in which the cards so far make the sum s. Higher sums drop out
    while cards:
        ways = add(ways, shl(ways, DIGIT_BITS * pips(lowest(cards))))
        cards = without_lowest(cards)
    return shr(ways, DIGIT_BITS * FIFTEEN)


@inlined
def _pair_and_run_points(cards: int) -> int:
    """Count the points for pairs and runs among five cards. A run counts once for each way to pick its cards."""
    run_ranks = in_runs(ranks_of(cards))
    run_points = count(run_ranks)
    pairs = 0
    while cards:
        rank = rank_of(lowest(cards))
        cards = without_lowest(cards)
        later_of_rank = count(cards & (EACH_SUIT << rank))
        pairs += later_of_rank
        if has(run_ranks, rank):
            run_ranks ^= 1 << rank  # each rank multiplies the run only once
            run_points *= later_of_rank + 1
    return 2 * pairs + run_points


@inlined
def _pegging_points(played: int) -> int:
    """Return what the latest card scores for a pair or a run, given the value of the cell PLAYED."""
    latest = played & DIGIT_MASK
    alike = 1
    while (played >> (DIGIT_BITS * alike)) & DIGIT_MASK == latest:
        alike += 1
    points = alike * (alike - 1)  # 2 for each pair among them

    ranks = 0  # of the latest cards, going back until a rank repeats
    while played and not has(ranks, played & DIGIT_MASK):
        ranks |= 1 << (played & DIGIT_MASK)
        played >>= DIGIT_BITS
        length = count(ranks)
        if length >= 3 and highest(ranks) - lowest(ranks) + 1 == length:
            points = length
    return points


@inlined
def _fitting(state: Ints) -> int:
    """Return all cards that would keep the total within the limit."""
    room = LIMIT - state[TOTAL]
    if room >= MOST_PIPS:
        return PACK
    low_ranks = (1 << room) - 1
    return low_ranks * EACH_SUIT


@inlined
def _playable(state: Ints, seat: int) -> int:
    """Return the seat's unplayed cards that would keep the total within the limit."""
    return hand(state, seat) & ~state[SHOWN] & _fitting(state)


@inlined
def _single_cards(state: Ints) -> int:
    """Return the set of the cards that can be dealt, cut or played next."""
    if state[TURN] == CHANCE:
        return state[STOCK]
    return _playable(state, state[TURN])


@inlined
def _crib(state: Ints) -> int:
    return hand(state, CRIB) | hand(state, CRIB + 1)


def legal(state: Ints, moves: Ints) -> int:
    if state[PHASE] != LAYING_AWAY:
        return list_word(_single_cards(state), 0, moves, 0)
    n = 0
    cards = hand(state, state[TURN])
    while cards:
        lower_card = lowest(cards)
        cards = without_lowest(cards)
        n = list_word(cards, PAIR_BASE * lower_card, moves, n)
    return n


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[PHASE] == LAYING_AWAY:
        return NO_MOVE
    return pick_from_word(_single_cards(state), number)


def apply(state: Ints, move: int) -> None:
    if state[PHASE] == DEALING:
        _deal(state, move)
    elif state[PHASE] == LAYING_AWAY:
        _lay_away(state, state[TURN], move)
    elif state[PHASE] == CUTTING:
        _cut(state, move)
    else:
        _play(state, state[TURN], move)


@inlined
def _deal(state: Ints, card: int) -> None:
    """Deal a card. The seats get them in turn, the non-dealer first."""
    dealer = state[DEALER]
    dealt_before = count(PACK ^ state[STOCK])
    receiver = 1 - dealer if dealt_before % 2 == 0 else dealer
    hands.deal(state, receiver, card)
    if dealt_before + 1 == CARDS_DEALT:
        state[TURN] = 1 - dealer
        state[PHASE] = LAYING_AWAY


@inlined
def _lay_away(state: Ints, seat: int, move: int) -> None:
    """Put two of the seat's cards into the crib. The dealer does so last."""
    cards = (1 << (move // PAIR_BASE)) | (1 << (move % PAIR_BASE))
    hands.give_up(state, seat, cards)
    state[HAND + STRIDE * (CRIB + seat)] = cards
    if seat == state[DEALER]:
        state[TURN] = CHANCE
        state[PHASE] = CUTTING
    else:
        state[TURN] = state[DEALER]


@inlined
def _cut(state: Ints, card: int) -> None:
    """Turn up the starter, and begin the play."""
    state[STOCK] ^= 1 << card
    state[STARTER] = card
    state[TURN] = 1 - state[DEALER]
    state[PHASE] = PLAYING
    if rank_of(card) == JACK:
        _peg(state, state[DEALER], 2)


@inlined
def _play(state: Ints, seat: int, card: int) -> None:
    """Play a card and score it. If nobody can follow, start again from 0, or count the hands when all are played."""
    state[SHOWN] |= 1 << card
    state[TOTAL] += pips(card)
    state[PLAYED] = (state[PLAYED] << DIGIT_BITS) | (rank_of(card) + 1)
    points = _pegging_points(state[PLAYED])
    if state[TOTAL] == FIFTEEN:
        points += 2
    _peg(state, seat, points)
    if state[TURN] == OVER or _offer_turn(state, 1 - seat):
        return

    last_card_points = 2 if state[TOTAL] == LIMIT else 1
    _peg(state, seat, last_card_points)
    state[TOTAL] = 0
    state[PLAYED] = 0
    if state[TURN] == OVER or _offer_turn(state, 1 - seat):
        return
    _count_hands(state)


@inlined
def _peg(state: Ints, seat: int, points: int) -> None:
    """Add to a seat's score, and end the match if that reaches the target. Nothing counts once the match is over."""
    if state[TURN] == OVER:
        return
    state[SCORE + seat] = min(state[SCORE + seat] + points, state[TARGET])
    if state[SCORE + seat] == state[TARGET]:
        state[TURN] = OVER


@inlined
def _offer_turn(state: Ints, first: int) -> bool:
    """Give the turn to the seat `first` if it can play, or else to the other, and tell whether either could.

    A seat that is skipped is seen to lack all cards that would fit.
    """
    for seat in (first, 1 - first):
        if _playable(state, seat):
            state[TURN] = seat
            return True
        state[LACKS + STRIDE * seat] |= _fitting(state)
    return False


@kernel
def _count_hands(state: Ints) -> None:
    """Score both hands and the crib, and start the next deal unless the match is over."""
    dealer = state[DEALER]
    starter = state[STARTER]
    for seat in (1 - dealer, dealer):
        _peg(state, seat, hand_points(hand(state, seat), starter, False))
    _peg(state, dealer, hand_points(_crib(state), starter, True))
    if state[TURN] != OVER:
        hands.gather(state, PACK)
        state[TURN] = CHANCE
        state[PHASE] = DEALING
        state[DEALER] = 1 - dealer
        state[STARTER] = 0


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(2):
        out[seat] = state[SCORE + seat]


running_score = payoffs


def evaluate(state: Ints, seat: int) -> float:
    lead = state[SCORE] - state[SCORE + 1]
    return prospects(lead / THREE_IN_FOUR, seat)


def picture(state: Ints) -> str:
    lines = []
    for seat in range(2):
        unplayed = names(hand(state, seat) & ~state[SHOWN])
        played = names(hand(state, seat) & state[SHOWN])
        lines.append(f"seat {seat + 1}: {unplayed}, played {played}, score {state[SCORE + seat]}")
    lines.append(f"crib of seat {state[DEALER] + 1}: {names(_crib(state))}")
    starter = card_name(state[STARTER]) if state[PHASE] == PLAYING else "-"
    lines.append(f"starter: {starter}, total: {state[TOTAL]}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[PHASE] == LAYING_AWAY:
        lower_card, higher_card = divmod(move, PAIR_BASE)
        return f"{card_name(lower_card)}+{card_name(higher_card)}"
    return card_name(move)
