"""What trick-taking games share: dealing, following suit, taking tricks, and drawing from a stock over a turned trump.

The cards are kept by `hands`. With `choices` and `follow`, a player must follow suit, and failing that must avoid the
*shunned* cards, if the game has any. Breaking either rule shows everyone which cards the player lacks.

A game of one deal needs only `trick_game`. Users' copies of Agram, Hearts and Whist import it, with its styles and the
names of cells, so those must stay. Longer games put their own `apply` together from the steps below it.
"""

from collections.abc import Callable, Iterable
from typing import Any

from simulate.compiler.bits import count, has, lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import CHANCE, OVER, TURN, Game
from simulate.games import functions_in
from simulate.games._shared import hands
from simulate.games._shared.cards import PACK, SUITS, card_named, move_name, names, suit_of
from simulate.games._shared.hands import HAND, LACKS, SHOWN, STOCK, hand
from simulate.games._shared.sets import list_word, pick_from_word

MOST_SEATS = 5
PLAYERS, SEAT = hands.SEATS, hands.STRIDE
STYLE = hands.after(MOST_SEATS)
TO_DEAL = STYLE + 1  # how many cards
RECEIVER = TO_DEAL + 1  # of the next card
TRUMPS = RECEIVER + 1  # the cards of that suit
TURNED = TRUMPS + 1  # the card, as a set, that lies face up under the stock
SHUNNED = TURNED + 1
UNPLAYED = SHUNNED + 1  # the cards that have not been in a trick
TRICK = UNPLAYED + 1  # the cards on the table
LED = TRICK + 1  # the cards of the suit led, or none
STRENGTH, WINNER = LED + 1, LED + 2  # of the best card of the trick so far
TAKEN = WINNER + 1  # by seat, SEAT apart: the cards of its tricks
OWN = TAKEN + SEAT * (MOST_SEATS - 1) + 1  # the first cell that is the game's own

# Styles: the first seat leads; also, the last card dealt is shown and sets trumps; the restrictions of Hearts.
PLAIN, TURNED_TRUMP, PENALTY_CARDS = range(3)
TWO_OF_CLUBS, QUEEN_OF_SPADES = 1 << card_named("2C"), 1 << card_named("QS")
HEARTS = suit_of(card_named("2H"))


def trick_game(
    payoffs: Callable[[Ints, Floats], None],
    evaluate: Callable[[Ints, int], float],
    *,
    players: int = 4,
    teams: int | None = None,
    pack: int = PACK,
    tricks: int = 13,
    style: int = PLAIN,
) -> Game:
    """One deal, played to the last trick."""
    start = first_deal(pack, players, tricks)
    start[STYLE] = style
    return game_of(globals(), start, payoffs=payoffs, evaluate=evaluate, teams=teams, tricks=True)


def apply(state: Ints, move: int) -> None:
    if state[TURN] != CHANCE:
        play_in_style(state, move)
    elif deal_card(state, move):
        begin_in_style(state, move)


@inlined
def begin_in_style(state: Ints, last_card: int) -> None:
    """Begin the play of a deal."""
    state[TURN] = 0
    if state[STYLE] == TURNED_TRUMP:
        state[TRUMPS], state[SHOWN] = suit_of(last_card), 1 << last_card
    elif state[STYLE] == PENALTY_CARDS:
        for seat in range(state[PLAYERS]):
            state[TURN] += seat * ((state[HAND + SEAT * seat] & TWO_OF_CLUBS) != 0)
        state[SHUNNED], state[SHOWN] = PACK ^ TWO_OF_CLUBS, TWO_OF_CLUBS


@inlined
def play_in_style(state: Ints, card: int) -> None:
    """Play a card. After the last one the turn is OVER."""
    hearts_rules = state[STYLE] == PENALTY_CARDS
    if not follow(state, card):
        state[SHUNNED] = HEARTS | QUEEN_OF_SPADES if hearts_rules and state[TRICK] & TWO_OF_CLUBS else 0
    elif played_out(state):
        state[TURN] = OVER
    else:
        state[SHUNNED] = HEARTS if hearts_rules and state[UNPLAYED] & HEARTS == HEARTS else 0


def first_deal(pack: int, seats: int, cards_each: int, size: int = OWN) -> Ints:
    """A first position of `size` cells."""
    state = hands.with_stock(size, pack, seats, seats)
    new_deal(state, pack, cards_each, 0)
    return state


def game_of(module: dict[str, Any], start: Ints, **traits: Any) -> Game:
    """A game of the functions in its `globals()`, and of this module's where it has none of its own."""
    usual = {"conceal": hands.conceal, "resample": hands.resample, "move_name": move_name, "picture": table}
    functions: dict[str, Any] = usual | functions_in(globals()) | functions_in(module)
    return Game(start=start, width=count(start[STOCK]), seats=int(start[PLAYERS]), chance=True, **functions, **traits)


@inlined
def new_deal(state: Ints, pack: int, cards_each: int, first: int) -> None:
    """Gather the cards, to deal them one at a time from the seat `first`, which stands as the winner until it leads."""
    hands.gather(state, pack)
    for cell in range(TO_DEAL, OWN):
        state[cell] = 0
    state[UNPLAYED] = pack
    state[TURN], state[TO_DEAL], state[RECEIVER], state[WINNER] = CHANCE, cards_each * state[PLAYERS], first, first


@inlined
def left_of(state: Ints, seat: int) -> int:
    """The seat that comes next."""
    return seat + 1 if seat + 1 < state[PLAYERS] else 0


@inlined
def deal_card(state: Ints, card: int) -> bool:
    """Deal the next card. Returns whether it was the last."""
    hands.deal(state, state[RECEIVER], card)
    state[RECEIVER] = left_of(state, state[RECEIVER])
    state[TO_DEAL] -= 1
    return state[TO_DEAL] == 0


@inlined
def deal_or_turn(state: Ints, card: int) -> None:
    """Chance's move where the card after the deal is turned up for trumps, and is drawn as the last of the stock."""
    if state[TO_DEAL]:
        deal_card(state, card)
        if not state[STOCK]:
            hands.take_openly(state, state[RECEIVER], state[TURNED])
            state[TURNED] = state[TO_DEAL] = 0
    else:
        state[STOCK] ^= 1 << card
        state[TURNED], state[TRUMPS] = 1 << card, suit_of(card)
    if state[TRUMPS] and not state[TO_DEAL]:
        state[TURN] = state[WINNER]


@inlined
def draw_round(state: Ints) -> None:
    """Let each seat draw a card, the winner of the trick first."""
    state[TURN], state[TO_DEAL], state[RECEIVER] = CHANCE, state[PLAYERS], state[WINNER]


@inlined
def choices(state: Ints) -> int:
    """The cards that may be dealt or played."""
    if state[TURN] == CHANCE:
        return state[STOCK]
    cards = hand(state, state[TURN])
    following, harmless = cards & state[LED], cards & ~state[SHUNNED]
    return following if following else harmless if harmless else cards


def legal(state: Ints, moves: Ints) -> int:
    return list_word(choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(choices(state), number)


@inlined
def lay(state: Ints, card: int, rank: int) -> bool:
    """Play a card whose place in its suit is `rank`, and pass the turn on. Returns whether that ended the trick."""
    seat, trick = state[TURN], state[TRICK] | 1 << card
    led = state[LED] if state[LED] else suit_of(card)
    hands.give_up(state, seat, 1 << card)
    state[UNPLAYED] ^= 1 << card
    strength = rank + 16 * has(led, card) + 32 * has(state[TRUMPS], card)
    winner = seat if strength > state[STRENGTH] else state[WINNER]
    state[WINNER] = winner
    if count(trick) < state[PLAYERS]:
        state[TRICK], state[LED], state[STRENGTH] = trick, led, max(strength, state[STRENGTH])
        state[TURN] = left_of(state, seat)
        return False
    state[TAKEN + SEAT * winner] |= trick
    state[TRICK] = state[LED] = state[STRENGTH] = 0
    state[TURN] = winner
    return True


@inlined
def follow(state: Ints, card: int) -> bool:
    """Lay one of the `choices`, with aces high, and note what it shows the player to lack."""
    led, shunned = state[LED], state[SHUNNED]
    state[LACKS + SEAT * state[TURN]] |= (led & has(led, card) - 1) | (PACK & ~shunned & -has(shunned, card))
    return lay(state, card, card & 15)


@inlined
def taken(state: Ints, seat: int) -> int:
    """The cards of the seat's tricks."""
    return state[TAKEN + SEAT * seat]


@inlined
def played_out(state: Ints) -> bool:
    """After a trick, whether the hands are empty."""
    return hand(state, 0) == 0


def table(state: Ints) -> str:
    """The hands, the trumps and the trick as text."""
    lines = []
    for seat in range(state[PLAYERS]):
        cards, tricks = hand(state, seat), count(taken(state, seat)) // state[PLAYERS]
        unknown = hands.hand_size(state, seat) - count(cards)
        lines.append(f"seat {seat + 1}, tricks {tricks}: {names(cards)}" + " ?" * unknown)
    if state[TRUMPS]:
        under = f", with {names(state[TURNED])} under {hands.stock_size(state)} cards" if state[TURNED] else ""
        lines.append(f"trumps: {SUITS[lowest(state[TRUMPS]) >> 4]}{under}")
    if state[TRICK]:
        lines.append(f"table: {names(state[TRICK])}, with {SUITS[lowest(state[LED]) >> 4]} led")
    return "\n".join(lines)


def score_line(label: str, numbers: Iterable[object]) -> str:
    """A further line for the `table`, with a number for each seat or side."""
    return f"\n{label}: {' '.join(map(str, numbers))}"
