"""The deck of cards that game files use. It is built on the module `hands`, and checks every argument.

A card is a number from 0 up, and lies in one place: a seat's hand, `DOWN + seat`, `STOCK` or `TABLE`. The cards of a
place are kept in one cell, as a set with bit c for card c.
"""

import dataclasses

import numpy as np

from simulate.compiler.bits import count, has
from simulate.compiler.jit import Ints, inlined, kernel
from simulate.compiler.line_numbers import checked_kernel
from simulate.core import game as core
from simulate.core.error_lines import MisuseError
from simulate.core.game import MAX_SEATS, Game
from simulate.games._shared import hands
from simulate.games._shared.hands import HAND, HANDS, LACKS, SEATS, SHOWN, STRIDE
from simulate.games._shared.sets import list_word

DOWN = MAX_SEATS  # plus a seat: the cards that it has put face down
STOCK = 2 * MAX_SEATS  # unseen, and in no order
TABLE = STOCK + 1  # seen by all
FACE_UP = hands.after(2 * MAX_SEATS)  # the cell of the cards on the table
BODY = FACE_UP + 1  # the first of a card game's own cells
MOST_CARDS = 63


def card_game(game: Game, cards: int) -> Game:
    """Give a game a deck of cards, and hide from each seat the cards that it cannot see.

    Args:
        game: The game. Its own cells must begin at `deck.BODY`.
        cards: The number of cards, at most 63. They are numbered from 0, and all start in the stock.

    Returns:
        The game for `build` to return. It has a plain `picture` if `game` had none.

    Example:
        return deck.card_game(game, cards=52)
    """
    if not 1 <= cards <= MOST_CARDS:
        raise MisuseError(f"a deck has from 1 to {MOST_CARDS} cards, not {cards}")
    if len(game.start) < BODY or game.start[core.BODY : BODY].any():
        raise MisuseError("the cells of a card game begin at deck.BODY, since the deck has those before")
    start = game.start.copy()
    start[SEATS] = game.seats
    start[HANDS] = 2 * game.seats  # each seat's face-down cards count as a second hand
    start[hands.STOCK] = (1 << int(cards)) - 1  # the set of all the cards
    own_conceal, own_resample = game.conceal, game.resample

    def conceal(state: Ints, seat: int) -> None:
        _demand_deck(state)
        own_conceal(state, seat)
        hands.conceal(state, seat)

    def resample(state: Ints, seat: int, stream: Ints) -> None:
        hands.resample(state, seat, stream)
        own_resample(state, seat, stream)

    picture = _picture if game.picture is Game.picture else game.picture
    return dataclasses.replace(game, start=start, conceal=conceal, resample=resample, picture=picture)


def _picture(state: Ints) -> str:
    """Show the cards of each place, with ? for an unknown one, and then the game's own cells."""

    def shown(place: int) -> str:
        known = [str(card) for card in cards(state, place)]
        return " ".join(known + ["?"] * (size(state, place) - len(known))) or "-"

    lines = []
    for seat in range(state[SEATS]):
        line = f"seat {seat + 1}: {shown(seat)}"
        if size(state, DOWN + seat):
            line += f"; face down: {shown(DOWN + seat)}"
        lines.append(line)
    cells = " ".join(map(str, state[BODY:]))
    return "\n".join([*lines, f"table: {shown(TABLE)}; {size(state, STOCK)} in the stock; cells: {cells}"])


def cards(state: Ints, place: int) -> Ints:
    """List the cards of a place.

    Args:
        state: The position.
        place: A seat's number for its hand, `deck.DOWN + seat`, `deck.STOCK` or `deck.TABLE`.

    Returns:
        An array of the cards, lowest first. In a seat's view a hand has only the cards that the seat knows, and the
        stock has all the others.

    Example:
        for card in deck.cards(state, seat): ...
    """
    members = state[_cell(state, place)]
    numbers = np.empty(count(members), np.int64)
    list_word(members, 0, numbers, 0)
    return numbers


checked_kernel(cards)  # unlike a plain kernel, this kind may allocate


@kernel
def size(state: Ints, place: int) -> int:
    """Count the cards of a place, whether they can be seen or not.

    Args:
        state: The position.
        place: A seat's number for its hand, `deck.DOWN + seat`, `deck.STOCK` or `deck.TABLE`.

    Returns:
        The number of cards.

    Example:
        if deck.size(state, deck.STOCK) == 0: ...
    """
    cell = _cell(state, place)
    if place == STOCK:
        return hands.stock_size(state)
    if place == TABLE:
        return count(state[cell])
    return hands.hand_size(state, (cell - HAND) // STRIDE)


@kernel
def offer(state: Ints, place: int, moves: Ints) -> int:
    """Write the cards of a place as the legal moves, or as the outcomes of chance.

    Args:
        state: The position.
        place: A seat's number for its hand, `deck.DOWN + seat`, `deck.STOCK` or `deck.TABLE`.
        moves: The array that `legal` was given.

    Returns:
        The number of cards written, for `legal` to return.

    Example:
        return deck.offer(state, deck.STOCK, moves)
    """
    members = state[_cell(state, place)]
    if count(members) > len(moves):
        raise MisuseError("deck.offer has more cards to list than the game's width")
    return list_word(members, 0, moves, 0)


@kernel
def put(state: Ints, card: int, place: int) -> None:
    """Move a card from wherever it is to a place. Others see which card only if it comes from or goes to the table.

    Args:
        state: The position.
        card: The card's number.
        place: A seat's number for its hand, `deck.DOWN + seat`, `deck.STOCK` or `deck.TABLE`.

    Returns:
        Nothing. The position is changed in place.

    Example:
        deck.put(state, card, deck.TABLE)
    """
    target = _cell(state, place)
    source = _where(state, card)
    just_the_card = 1 << card
    if source != FACE_UP and target != FACE_UP:  # nobody else can tell which of the cards has gone
        if source != hands.STOCK:  # so no card is known to be in the hand that it left
            state[_lacks_cell(source)] &= ~(state[source] & state[SHOWN])
            state[SHOWN] &= ~state[source]
        if target != hands.STOCK:  # and no card is known to be missing from the hand that it joined
            state[_lacks_cell(target)] = 0
    state[source] &= ~just_the_card
    state[target] |= just_the_card
    state[SHOWN] &= ~just_the_card
    if source == FACE_UP and target == hands.STOCK:  # all have seen that it is in no hand
        for cell in range(LACKS, LACKS + STRIDE * state[HANDS], STRIDE):
            state[cell] |= just_the_card
    elif source == FACE_UP and target != FACE_UP:  # all have seen which hand took it
        state[SHOWN] |= just_the_card


@kernel
def lacks(state: Ints, seat: int, card: int) -> None:
    """Note that everyone knows a card not to be in a seat's hand, as when the seat fails to follow suit.

    The note holds until the seat next draws a card.

    Args:
        state: The position.
        seat: The seat whose hand it is.
        card: A card that the seat does not hold.

    Returns:
        Nothing. The position is changed in place.

    Example:
        deck.lacks(state, seat, card)
    """
    cell = _cell(state, seat)
    if seat >= STOCK or _where(state, card) == cell:
        raise MisuseError("deck.lacks takes a seat, and a card that it does not hold")
    state[_lacks_cell(cell)] |= 1 << card


@kernel
def _cell(state: Ints, place: int) -> int:
    """Return the cell that holds the cards of a place."""
    _demand_deck(state)
    if STOCK <= place <= TABLE:
        return hands.STOCK if place == STOCK else FACE_UP
    if not (0 <= place < STOCK and place % DOWN < state[SEATS]):
        raise MisuseError("a place is a seat, deck.DOWN + seat, deck.STOCK or deck.TABLE. CHANCE is no seat")
    hand = place if place < DOWN else state[SEATS] + place - DOWN
    return HAND + STRIDE * hand


@inlined
def _lacks_cell(hand_cell: int) -> int:
    """Return the cell of the cards that a hand is known to lack, given the cell of the hand itself."""
    return hand_cell - HAND + LACKS


@kernel
def _where(state: Ints, card: int) -> int:
    """Return the cell of the place where a card lies."""
    if 0 <= card < MOST_CARDS:
        for cell in range(HAND, HAND + STRIDE * state[HANDS], STRIDE):
            if has(state[cell], card):
                return cell
        if has(state[FACE_UP], card):
            return FACE_UP
        if has(state[hands.STOCK], card):
            return hands.STOCK
    raise MisuseError("the deck has no such card. Its cards are numbered from 0")


@kernel
def _demand_deck(state: Ints) -> None:
    """Raise a MisuseError unless the position was set up by `card_game`."""
    if len(state) < BODY or not 0 < state[SEATS] <= MAX_SEATS or state[HANDS] != 2 * state[SEATS]:
        raise MisuseError("build must return deck.card_game(Game(...), cards), and your cells begin at deck.BODY")
