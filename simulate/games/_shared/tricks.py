"""What trick-taking games share: dealing, following suit, taking tricks, and drawing from a stock over a turned trump.

The cards are kept by `hands`. With `choices` and `follow`, a player must follow suit, and failing that must avoid the
*shunned* cards, if the game has any. A card that does not follow suit, or is shunned, shows everyone which cards its
player lacks.

A game of one deal needs only `trick_game`. Longer games put their own `apply` together from the steps below it.
"""

from collections.abc import Callable, Iterable
from typing import Any

from simulate.compiler.bits import count, either, has, lowest
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import CHANCE, OVER, TURN, Game
from simulate.games import functions_in
from simulate.games._shared import hands
from simulate.games._shared.cards import PACK, SUIT_STEP, SUITS, card_named, move_name, names, rank_of, suit_of
from simulate.games._shared.hands import HAND, LACKS, SHOWN, STOCK, hand
from simulate.games._shared.sets import list_word, pick_from_word

MOST_SEATS = 5
SEAT = hands.STRIDE  # the distance from a seat's HAND, LACKS or TAKEN to the next seat's

# The cells of a position, besides those of `hands`.
PLAYERS = hands.SEATS
STYLE = hands.after(MOST_SEATS)  # one of the styles below
TO_DEAL = STYLE + 1  # the number of cards still to be dealt or drawn
RECEIVER = TO_DEAL + 1  # the seat that gets the next of those cards
TRUMPS = RECEIVER + 1  # all cards of the trump suit, or none
TURNED = TRUMPS + 1  # the card that lies face up under the stock, as a set
SHUNNED = TURNED + 1  # the cards that may be played only by a player who has nothing else
UNPLAYED = SHUNNED + 1  # the cards that have not been in a trick
TRICK = UNPLAYED + 1  # the cards on the table
LED = TRICK + 1  # all cards of the suit that was led, or none between tricks
STRENGTH = LED + 1  # the strength of the best card in the trick so far
WINNER = STRENGTH + 1  # the seat that played that card
TAKEN = WINNER + 1  # for each seat, the cards of the tricks that it has won
OWN = TAKEN + SEAT * (MOST_SEATS - 1) + 1  # the first cell that is free for the game itself

# The styles of play.
PLAIN = 0  # there are no trumps, and the first seat leads
TURNED_TRUMP = 1  # the last card dealt is shown and sets trumps, and the first seat leads
PENALTY_CARDS = 2  # as in Hearts: the two of clubs leads, and hearts and the queen of spades are restricted

# A card's strength in a trick is its rank, plus these.
LED_BONUS = 16
TRUMP_BONUS = 32

# Sets of cards.
TWO_OF_CLUBS = 1 << card_named("2C")
QUEEN_OF_SPADES = 1 << card_named("QS")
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
    """Make a game of one deal from the set of cards `pack`, in which each player has a card for each of `tricks`."""
    start = first_deal(pack, players, tricks)
    start[STYLE] = style
    return game_of(globals(), start, payoffs=payoffs, evaluate=evaluate, teams=teams, tricks=True)


def game_of(module: dict[str, Any], start: Ints, **traits: Any) -> Game:
    """Make a game from the functions in `module`, which is a game's `globals()`. This module supplies any others."""
    defaults = {"conceal": hands.conceal, "resample": hands.resample, "move_name": move_name, "picture": table}
    functions: dict[str, Any] = defaults | functions_in(globals()) | functions_in(module)
    return Game(start=start, width=count(start[STOCK]), seats=int(start[PLAYERS]), chance=True, **functions, **traits)


def legal(state: Ints, moves: Ints) -> int:
    return list_word(choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(choices(state), number)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        all_dealt = deal_card(state, move)
        if all_dealt:
            begin_in_style(state, move)
    else:
        play_in_style(state, move)


@inlined
def begin_in_style(state: Ints, last_card: int) -> None:
    """Begin the play of a deal as the game's style demands. `last_card` is the card that was dealt last."""
    leader = 0
    if state[STYLE] == TURNED_TRUMP:
        state[TRUMPS] = suit_of(last_card)
        state[SHOWN] = 1 << last_card
    elif state[STYLE] == PENALTY_CARDS:
        for seat in range(state[PLAYERS]):
            if state[HAND + SEAT * seat] & TWO_OF_CLUBS:
                leader = seat
        state[SHUNNED] = PACK ^ TWO_OF_CLUBS
        state[SHOWN] = TWO_OF_CLUBS
    state[TURN] = leader


@inlined
def play_in_style(state: Ints, card: int) -> None:
    """Play a card, and set the cards that the next player must shun. After the last card, the turn is OVER."""
    hearts_rules = state[STYLE] == PENALTY_CARDS
    trick_ended = follow(state, card)
    if not trick_ended:
        first_trick = state[TRICK] & TWO_OF_CLUBS != 0
        state[SHUNNED] = (HEARTS | QUEEN_OF_SPADES) if hearts_rules and first_trick else 0
    elif played_out(state):
        state[TURN] = OVER
    else:
        hearts_unbroken = state[UNPLAYED] & HEARTS == HEARTS
        state[SHUNNED] = HEARTS if hearts_rules and hearts_unbroken else 0


def first_deal(pack: int, seats: int, cards_each: int, size: int = OWN) -> Ints:
    """Make a first position of `size` cells, in which the cards are about to be dealt."""
    state = hands.with_stock(size, pack, seats, seats)
    new_deal(state, pack, cards_each, 0)
    return state


@inlined
def new_deal(state: Ints, pack: int, cards_each: int, first: int) -> None:
    """Gather the cards for a new deal. The seat `first` gets the first card, and stands as WINNER until it leads."""
    hands.gather(state, pack)
    for cell in range(TO_DEAL, OWN):
        state[cell] = 0
    state[UNPLAYED] = pack
    state[TURN] = CHANCE
    state[TO_DEAL] = cards_each * state[PLAYERS]
    state[RECEIVER] = first
    state[WINNER] = first


@inlined
def left_of(state: Ints, seat: int) -> int:
    """Return the seat that plays after `seat`."""
    return seat + 1 if seat + 1 < state[PLAYERS] else 0


@inlined
def deal_card(state: Ints, card: int) -> bool:
    """Deal a card to the next seat, and tell whether it was the last one to be dealt."""
    hands.deal(state, state[RECEIVER], card)
    state[RECEIVER] = left_of(state, state[RECEIVER])
    state[TO_DEAL] -= 1
    return state[TO_DEAL] == 0


@inlined
def deal_or_turn(state: Ints, card: int) -> None:
    """Make chance's move in a game where the card after the deal is turned up for trumps, and is drawn last."""
    if state[TO_DEAL]:
        deal_card(state, card)
        if not state[STOCK]:
            hands.take_openly(state, state[RECEIVER], state[TURNED])
            state[TURNED] = 0
            state[TO_DEAL] = 0
    else:
        state[STOCK] ^= 1 << card
        state[TURNED] = 1 << card
        state[TRUMPS] = suit_of(card)
    if state[TRUMPS] and not state[TO_DEAL]:
        state[TURN] = state[WINNER]


@inlined
def draw_round(state: Ints) -> None:
    """Let each seat draw a card, the winner of the trick first."""
    state[TURN] = CHANCE
    state[TO_DEAL] = state[PLAYERS]
    state[RECEIVER] = state[WINNER]


@inlined
def choices(state: Ints) -> int:
    """Return the set of the cards that may be dealt or played next."""
    if state[TURN] == CHANCE:
        return state[STOCK]
    cards = hand(state, state[TURN])
    following = cards & state[LED]
    not_shunned = cards & ~state[SHUNNED]
    return either(following, following, either(not_shunned, not_shunned, cards))


@inlined
def lay(state: Ints, card: int, rank: int) -> bool:
    """Play a card and pass the turn on, and tell whether that ended the trick. A higher `rank` wins within a suit."""
    seat = state[TURN]
    trick = state[TRICK] | (1 << card)
    led = state[LED] if state[LED] else suit_of(card)
    hands.give_up(state, seat, 1 << card)
    state[UNPLAYED] ^= 1 << card

    strength = rank
    if has(led, card):
        strength += LED_BONUS
    if has(state[TRUMPS], card):
        strength += TRUMP_BONUS
    winner = state[WINNER]
    if strength > state[STRENGTH]:
        winner = seat
    state[WINNER] = winner

    if count(trick) < state[PLAYERS]:
        state[TRICK] = trick
        state[LED] = led
        state[STRENGTH] = max(strength, state[STRENGTH])
        state[TURN] = left_of(state, seat)
        return False
    state[TAKEN + SEAT * winner] |= trick
    state[TRICK] = state[LED] = state[STRENGTH] = 0
    state[TURN] = winner
    return True


@inlined
def follow(state: Ints, card: int) -> bool:
    """Play one of the `choices` with aces high, and tell whether that ended the trick.

    It also records which cards the player has thereby shown to lack.
    """
    led = state[LED]
    shunned = state[SHUNNED]
    lacking = 0
    if not has(led, card):
        lacking |= led
    if has(shunned, card):
        lacking |= PACK & ~shunned
    state[LACKS + SEAT * state[TURN]] |= lacking
    return lay(state, card, rank_of(card))


@inlined
def taken(state: Ints, seat: int) -> int:
    """Return the cards of the tricks that a seat has won."""
    return state[TAKEN + SEAT * seat]


@inlined
def played_out(state: Ints) -> bool:
    """Tell whether the hands are empty. The answer holds only between tricks."""
    return hand(state, 0) == 0


def table(state: Ints) -> str:
    """Write the hands, the trumps and the trick as text. A card that a view hides is a question mark."""
    lines = []
    for seat in range(state[PLAYERS]):
        cards = hand(state, seat)
        tricks_won = count(taken(state, seat)) // state[PLAYERS]
        hidden_cards = hands.hand_size(state, seat) - count(cards)
        lines.append(f"seat {seat + 1}, tricks {tricks_won}: {names(cards)}" + " ?" * hidden_cards)
    if state[TRUMPS]:
        trumps = f"trumps: {_suit_letter(state[TRUMPS])}"
        if state[TURNED]:
            trumps += f", with {names(state[TURNED])} under {hands.stock_size(state)} cards"
        lines.append(trumps)
    if state[TRICK]:
        lines.append(f"table: {names(state[TRICK])}, with {_suit_letter(state[LED])} led")
    return "\n".join(lines)


def _suit_letter(suit: int) -> str:
    """Name a suit that is given as the set of its cards."""
    return SUITS[lowest(suit) // SUIT_STEP]


def score_line(label: str, numbers: Iterable[object]) -> str:
    """Write a line to append to the `table`, with a number for each seat or side. It begins with a line break."""
    return f"\n{label}: {' '.join(map(str, numbers))}"
