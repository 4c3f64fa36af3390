"""Splendor, by Marc André, for 2 to 4 `players`. Once someone has `target` points, the round is played out.

The bank has 4, 5 or 7 gems of each colour, by the number of players: white (W), blue (U), green (G), red (R) and black
(K). It also has 5 gold (*). Four cards of each of three levels lie open, and one noble more than there are players. In
a turn, do one of these, or pass if none is possible:

- Take three gems of different colours; fewer only if fewer colours are left.
- Take two of a colour that has at least four.
- Reserve an open card, or a deck's top card unseen by the others, and take a gold if any is left. The limit is three.
- Buy an open or a reserved card. Each card owned takes one gem of its colour off every price. Gold stands in for any
  gem, and here is spent only for gems that are lacking.

An open card is replaced at once. A player with more than ten tokens then returns the excess. Last, one noble whose
demand the player's cards meet pays a visit, worth 3 points; if several could, the player chooses. Most points win, and
then fewest cards bought. A card's name is its colour, its points and its price, such as `K1:UUUU`.
"""

import itertools

import numpy as np

from simulate.compiler.bits import bit, count, has, lowest, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, NO_MOVE, OVER, TURN, Game, new_state, prospects
from simulate.games import functions_in
from simulate.games._shared import counts
from simulate.games._shared.cards import some_of
from simulate.games._shared.counts import beyond, covers, heap, number_of, one, packed, size, spelled, unpacked
from simulate.games._shared.seats import next_seat
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

# A row for each kind of card: its points, then its price in the colours WUGRK, for the card of each of those colours.
LEVELS = (
    (
        (0, "03000 00003 00030 30000 00300"),
        (0, "00021 10002 21000 02100 00210"),
        (0, "02002 00202 02020 20020 20200"),
        (0, "01111 10111 11011 11101 11110"),
        (0, "01211 10121 11012 21101 12110"),
        (0, "02201 10220 01022 20102 22010"),
        (0, "31001 01310 13100 10013 00131"),
        (1, "00400 00040 00004 40000 04000"),
    ),
    (
        (1, "00322 02230 23002 20023 32200"),
        (1, "23030 02303 30230 03023 30302"),
        (2, "00142 20014 42001 14200 01420"),
        (2, "00050 05000 00500 00005 50000"),
        (2, "00053 53000 05300 30005 00530"),
        (3, "60000 06000 00600 00060 00006"),
    ),
    (
        (3, "03353 30335 53033 35303 33530"),
        (4, "00007 70000 07000 00700 00070"),
        (4, "30036 63003 36300 03630 00363"),
        (5, "30007 73000 07300 00730 00073"),
    ),
)
_NOBLES = "44000 04400 00440 00044 40004 33300 03330 00333 30033 33003"  # the cards of each colour that each demands
DEMANDS = np.array([heap(map(int, noble)) for noble in _NOBLES.split()])


def _card_tables() -> tuple[Ints, Ints]:
    """Return each card's price as a heap, and its points. A card is 64 * level + 5 * row + colour."""
    prices = np.zeros(3 * 64, np.int64)
    worths = np.zeros(3 * 64, np.int64)
    for level, rows in enumerate(LEVELS):
        for row, (points, row_prices) in enumerate(rows):
            for colour, price in enumerate(row_prices.split()):
                card = 64 * level + 5 * row + colour
                prices[card] = heap(map(int, price))
                worths[card] = points
    return prices, worths


PRICE, WORTH = _card_tables()

# Tokens are *heaps*, which `counts` explains. A set of cards of one level is a word.
PLAYERS, TARGET, MOVER, PHASE = range(BODY, BODY + 4)
BANK = PHASE + 1  # a heap of tokens
NOBLES = BANK + 1  # the set of those on the table
LEFT = NOBLES + 1  # the decks' sizes, as a heap
DECK = LEFT + 1  # by level, a set of cards
OPEN = DECK + 3  # by level, the cards on the table
SHOWN = OPEN + 3  # by level, the cards that were reserved openly
SEATS = SHOWN + 3  # each seat has STRIDE cells from here:
TOKENS = 0
CARDS = 1  # a heap of the colours of the cards that it bought
POINTS = 2
RESERVED = 3  # by level, a set of cards. In a view, the bits from BLANKS up count the cards that were blanked
STRIDE = 6

BLANKS = 56
ALL_CARDS = (1 << BLANKS) - 1

SETTING_UP, ACTING, RETURNING, VISITING, RESERVING = range(5)  # the phases. RESERVING has the level added to it
# A move is one of these kinds plus a card, a level, a noble or a packed heap. The outcome of a draw is a card alone.
KIND_SHIFT = 28
BUY, RESERVE, RESERVE_UNSEEN, NOBLE, TAKE, RETURN, PASS = (kind << KIND_SHIFT for kind in range(7))

COLOURS = "WUGRK*"
GOLD = COLOURS.index("*")
GEMS = one(GOLD) - 1  # the mask for a heap without its gold
GEMS_IN_BANK = {2: 4, 3: 5, 4: 7}  # of each colour, by the number of players
GOLD_IN_BANK = 5
TOKEN_LIMIT = 10
RESERVE_LIMIT = 3
ROW = 4  # the open cards of a level
NOBLE_POINTS = 3
THREES = np.array([sum(map(one, colours)) for colours in itertools.combinations(range(5), 3)])  # of different colours
THREE_IN_FOUR = 5  # the lead in points and cards that the evaluation takes to score 75%


def build(players: int = 2, target: int = 15) -> Game:
    within("players", players, 2, 4)
    within("target", target, 1, 30)
    deck_sizes = [5 * len(rows) for rows in LEVELS]
    start = new_state(SEATS + STRIDE * players, CHANCE)
    start[PLAYERS] = players
    start[TARGET] = target
    start[BANK] = heap([GEMS_IN_BANK[players]] * 5 + [GOLD_IN_BANK])
    start[LEFT] = heap(deck_sizes)
    start[DECK : DECK + 3] = [(1 << cards) - 1 for cards in deck_sizes]
    return Game(start=start, width=56, seats=players, chance=True, cap=500 * players, **functions_in(globals()))


@inlined
def _kind_of(move: int) -> int:
    """Return the kind of a move, such as BUY."""
    return (move >> KIND_SHIFT) << KIND_SHIFT


@inlined
def _colour_of(card: int) -> int:
    return (card & 63) % 5


@inlined
def _gap(state: Ints) -> int:
    """Return the first level whose row of open cards can be filled up, or -1 if there is none."""
    for level in range(3):
        if count(state[OPEN + level]) < ROW and state[DECK + level]:
            return level
    return -1


@inlined
def _outcomes(state: Ints) -> tuple[int, int]:
    """Return the outcomes of a chance node: a set of cards or nobles, and what to add to its members."""
    level = _gap(state) if state[PHASE] < RESERVING else state[PHASE] - RESERVING
    if level < 0:
        all_nobles = (1 << len(DEMANDS)) - 1
        return all_nobles ^ state[NOBLES], NOBLE
    return state[DECK + level], 64 * level


@inlined
def _visitors(state: Ints, player: int) -> int:
    """Return the set of nobles whose demands are met. Here and below, `player` is the first of a seat's cells."""
    visitors = 0
    nobles = state[NOBLES]
    while nobles:
        noble = lowest(nobles)
        if covers(state[player + CARDS], DEMANDS[noble]):
            visitors |= 1 << noble
        nobles = without_lowest(nobles)
    return visitors


@inlined
def _list_parts(whole: int, least: int, most: int, base: int, moves: Ints) -> int:
    """Write `base` plus each part of the heap `whole` with `least` to `most` tokens, and return how many."""
    n = part = 0
    while part != whole:
        part = counts.next_part(part, whole)
        if least <= size(part) <= most:
            moves[n] = base + packed(part)
            n += 1
    return n


@inlined
def _add_if(allowed: bool, move: int, moves: Ints, n: int) -> int:
    """Append a move to the `n` moves so far if it is allowed, and return the new count."""
    moves[n] = move  # written in any case, which spares an unpredictable branch
    return n + 1 if allowed else n


@inlined
def _list_takes(bank: int, moves: Ints) -> int:
    """Write the moves that take gems, and return how many."""
    n = 0
    colours = counts.kinds_in(bank & GEMS)
    if count(colours) < 3:
        n = _list_parts(colours, 1, 2, TAKE, moves)
    for gems in THREES:
        n = _add_if((colours & gems) == gems, TAKE + packed(gems), moves, n)
    for colour in range(GOLD):
        n = _add_if(number_of(bank, colour) >= 4, TAKE + packed(2 * one(colour)), moves, n)
    return n


@inlined
def _list_buys(state: Ints, player: int, moves: Ints, n: int) -> int:
    """Append the moves that buy a card to the `n` moves so far, and return the new count."""
    gold = number_of(state[player + TOKENS], GOLD)
    means = state[player + TOKENS] + state[player + CARDS]
    for level in range(3):
        cards = state[OPEN + level] | state[player + RESERVED + level]
        while cards:
            card = 64 * level + lowest(cards)
            lacking = beyond(PRICE[card], means)
            n = _add_if(size(lacking) <= gold, BUY + card, moves, n)
            cards = without_lowest(cards)
    return n


@inlined
def _list_reserves(state: Ints, player: int, moves: Ints, n: int) -> int:
    """Append the moves that reserve a card to the `n` moves so far, and return the new count."""
    reserved = 0
    for level in range(3):
        reserved += count(state[player + RESERVED + level])
    if reserved < RESERVE_LIMIT:
        for level in range(3):
            n = list_word(state[OPEN + level], RESERVE + 64 * level, moves, n)
            n = _add_if(number_of(state[LEFT], level) > 0, RESERVE_UNSEEN + level, moves, n)
    return n


def legal(state: Ints, moves: Ints) -> int:
    if state[TURN] == CHANCE:
        members, base = _outcomes(state)
        return list_word(members, base, moves, 0)
    player = SEATS + STRIDE * state[MOVER]
    if state[PHASE] == RETURNING:
        excess = size(state[player + TOKENS]) - TOKEN_LIMIT
        return _list_parts(state[player + TOKENS], excess, excess, RETURN, moves)
    if state[PHASE] == VISITING:
        return list_word(_visitors(state, player), NOBLE, moves, 0)
    n = _list_takes(state[BANK], moves)
    n = _list_buys(state, player, moves, n)
    n = _list_reserves(state, player, moves, n)
    return _add_if(n == 0, PASS, moves, n)


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] != CHANCE:
        return NO_MOVE
    members, base = _outcomes(state)
    return base + pick_from_word(members, number)


def apply(state: Ints, move: int) -> None:
    player = SEATS + STRIDE * state[MOVER]
    kind = _kind_of(move)
    if kind == NOBLE:
        noble = 1 << (move - NOBLE)
        if state[TURN] == CHANCE:
            _lay_out_noble(state, noble)
        else:
            _end_turn(state, player, noble)
        return
    if state[TURN] == CHANCE:
        _draw_card(state, player, move)
    elif kind == BUY:
        _buy(state, player, move - BUY)
    elif kind == RESERVE:
        _reserve(state, player, move - RESERVE)
    elif kind == RESERVE_UNSEEN:
        _take_gold(state, player)
        state[TURN] = CHANCE
        state[PHASE] = RESERVING + move - RESERVE_UNSEEN
        return
    elif kind == TAKE:
        _take(state, player, unpacked(move))
    elif kind == RETURN:
        _take(state, player, -unpacked(move))
    if state[PHASE] != SETTING_UP:
        _go_on(state, player)


@inlined
def _lay_out_noble(state: Ints, noble: int) -> None:
    """Put a noble, given as a bit, on the table. The nobles are laid out last, so play begins once all are there."""
    state[NOBLES] |= noble
    if count(state[NOBLES]) > state[PLAYERS]:
        state[TURN] = 0
        state[PHASE] = ACTING


@inlined
def _draw_card(state: Ints, player: int, card: int) -> None:
    """Move a card from its deck to the table, or to the player who reserves it unseen."""
    level, member = card >> 6, bit(card & 63)
    state[DECK + level] ^= member
    state[LEFT] -= one(level)
    if state[PHASE] < RESERVING:
        state[OPEN + level] |= member
    else:
        state[player + RESERVED + level] |= member


@inlined
def _take(state: Ints, player: int, tokens: int) -> None:
    """Move a heap of tokens from the bank to the player, or a negated heap the other way."""
    state[BANK] -= tokens
    state[player + TOKENS] += tokens


@inlined
def _take_gold(state: Ints, player: int) -> None:
    """Give the player a gold if any is left."""
    if number_of(state[BANK], GOLD):
        _take(state, player, one(GOLD))


@inlined
def _buy(state: Ints, player: int, card: int) -> None:
    """Pay for an open or a reserved card, with gold for the gems that are lacking, and take it."""
    price = beyond(PRICE[card], state[player + CARDS])
    lacking = beyond(price, state[player + TOKENS])
    paid = price - lacking + size(lacking) * one(GOLD)
    _take(state, player, -paid)
    state[player + CARDS] += one(_colour_of(card))
    state[player + POINTS] += WORTH[card]
    level, member = card >> 6, bit(card & 63)
    for cell in (OPEN, SHOWN, player + RESERVED):
        state[cell + level] &= ~member


@inlined
def _reserve(state: Ints, player: int, card: int) -> None:
    """Reserve an open card."""
    _take_gold(state, player)
    level, member = card >> 6, bit(card & 63)
    state[OPEN + level] &= ~member
    state[SHOWN + level] |= member
    state[player + RESERVED + level] |= member


@inlined
def _go_on(state: Ints, player: int) -> None:
    """Move to the next step of the turn: replacing a card, returning tokens, choosing a noble, or its end."""
    visitors = _visitors(state, player)
    if _gap(state) >= 0:
        state[TURN] = CHANCE
    elif size(state[player + TOKENS]) > TOKEN_LIMIT:
        state[TURN] = state[MOVER]
        state[PHASE] = RETURNING
    elif count(visitors) > 1:
        state[TURN] = state[MOVER]
        state[PHASE] = VISITING
    else:
        _end_turn(state, player, visitors)


@kernel
def _end_turn(state: Ints, player: int, visitor: int) -> None:
    """Receive `visitor`, a set of at most one noble, and pass the turn on or end the match."""
    state[NOBLES] ^= visitor
    state[player + POINTS] += NOBLE_POINTS * count(visitor)
    state[TURN] = state[MOVER] = next_seat(state[MOVER], state[PLAYERS])
    state[PHASE] = ACTING
    if state[MOVER] == 0:  # the round is complete
        for seat in range(state[PLAYERS]):
            if state[SEATS + STRIDE * seat + POINTS] >= state[TARGET]:
                state[TURN] = OVER


def evaluate(state: Ints, seat: int) -> float:
    """Judge by points and cards, against the best of the others."""
    own = best = 0
    for other in range(state[PLAYERS]):
        player = SEATS + STRIDE * other
        worth = state[player + POINTS] + size(state[player + CARDS])
        if other == seat:
            own = worth
        else:
            best = max(best, worth)
    return prospects((own - best) / THREE_IN_FOUR, 0)


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[PLAYERS]):
        player = SEATS + STRIDE * seat
        out[seat] = state[player + POINTS] - size(state[player + CARDS]) / 100  # fewer cards break a tie


running_score = payoffs


def conceal(state: Ints, seat: int) -> None:
    for other in range(state[PLAYERS]):
        if other == seat:
            continue
        for level in range(3):
            cell = SEATS + STRIDE * other + RESERVED + level
            hidden = state[cell] & ALL_CARDS & ~state[SHOWN + level]
            state[DECK + level] |= hidden
            state[cell] ^= hidden | count(hidden) << BLANKS


def resample(state: Ints, seat: int, stream: Ints) -> None:
    for other in range(state[PLAYERS]):
        for level in range(3):
            cell = SEATS + STRIDE * other + RESERVED + level
            cards = some_of(state[DECK + level], state[cell] >> BLANKS, stream)
            state[DECK + level] ^= cards
            state[cell] = (state[cell] & ALL_CARDS) | cards


def _name(card: int) -> str:
    return f"{COLOURS[_colour_of(card)]}{WORTH[card]}:{spelled(PRICE[card], COLOURS)}"


def _names(state: Ints, cell: int, levels: list[int]) -> str:
    """Return as text the cards of these levels, from the three sets that begin at `cell`."""
    names = []
    for level in levels:
        names += [_name(64 * level + member) for member in range(BLANKS) if has(state[cell + level], member)]
    return " ".join(names) or "-"


def move_name(state: Ints, move: int) -> str:
    kind = _kind_of(move)
    what = move - kind
    if kind == NOBLE:
        return f"noble-{spelled(DEMANDS[what], COLOURS)}"
    if state[TURN] == CHANCE:
        return _name(move)
    if kind == BUY:
        return f"buy-{_name(what)}"
    if kind == RESERVE:
        return f"reserve-{_name(what)}"
    if kind == RESERVE_UNSEEN:
        return f"reserve-level-{what + 1}"
    if kind == TAKE:
        return f"take-{spelled(unpacked(what), COLOURS)}"
    if kind == RETURN:
        return f"return-{spelled(unpacked(what), COLOURS)}"
    return "pass"


def picture(state: Ints) -> str:
    nobles = " ".join(spelled(demand, COLOURS) for noble, demand in enumerate(DEMANDS) if has(state[NOBLES], noble))
    lines = [f"bank: {spelled(state[BANK], COLOURS)}, nobles: {nobles or '-'}"]
    lines += [f"level {level + 1}: {_names(state, OPEN, [level])}" for level in range(3)]
    for seat in range(state[PLAYERS]):
        player = SEATS + STRIDE * seat
        holdings = f"tokens {spelled(state[player + TOKENS], COLOURS)}, cards {spelled(state[player + CARDS], COLOURS)}"
        reserved = _names(state, player + RESERVED, [0, 1, 2])
        lines.append(f"seat {seat + 1}: {state[player + POINTS]} points, {holdings}, reserved {reserved}")
    return "\n".join(lines)
