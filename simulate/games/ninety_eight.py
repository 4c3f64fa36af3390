"""Ninety-Eight for 2 to 5 `players`, as in CardStock: whoever takes the total above 98 loses, and the others tie ahead.

Each holds four cards of a pack of 52. In turn a player plays any one, even a fatal one, and draws while the stock
lasts. An ace adds 1 and a two to nine its number. A ten subtracts 10, jacks and queens change nothing, and a king sets
the total to 98. Suits do not matter, but each card is a move of its own, so that random play picks a card, not a rank.
"""

import numpy as np

from simulate.compiler.bits import count
from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import CHANCE, DRAWS, OVER, TURN, Game
from simulate.games import functions_in
from simulate.games._shared import hands
from simulate.games._shared.cards import PACK, RANKS, move_name, names, of_ranks
from simulate.games._shared.hands import SEATS, STOCK, hand
from simulate.games._shared.seats import next_seat
from simulate.games._shared.sets import list_word, pick_from_word
from simulate.specs import within

MOST_SEATS = 5
TOTAL = hands.after(MOST_SEATS)
MOVER = TOTAL + 1  # who plays or draws, and in the end the loser

LIMIT = 98
HAND_SIZE = 4
KING = RANKS.index("K")
ADDS = np.array([2, 3, 4, 5, 6, 7, 8, 9, -10, 0, 0, 0, 1])  # by rank, from the two to the ace
ALWAYS_SAFE = of_ranks("TJQK")


def build(players: int = 4) -> Game:
    within("players", players, 2, MOST_SEATS)
    return Game(
        start=hands.with_stock(MOVER + 1, PACK, players, players),
        width=count(PACK),
        move_name=move_name,
        conceal=hands.conceal,
        resample=hands.resample,
        seats=players,
        chance=True,
        version=2,
        **functions_in(globals()),
    )


@inlined
def _choices(state: Ints) -> int:
    """Return the set of cards that can be drawn or played."""
    return state[STOCK] if state[TURN] == CHANCE else hand(state, state[TURN])


def legal(state: Ints, moves: Ints) -> int:
    return list_word(_choices(state), 0, moves, 0)


def sample(state: Ints, moves: Ints, number: int) -> int:
    return pick_from_word(_choices(state), number)


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] == CHANCE:
        hands.deal(state, seat, move)
    else:
        hands.give_up(state, seat, 1 << move)
        rank = move & 15
        state[TOTAL] = LIMIT if rank == KING else state[TOTAL] + ADDS[rank]
        if state[TOTAL] > LIMIT:  # the pack adds up to 140, so this happens before the hands run out
            state[TURN] = OVER
            return
        if state[STOCK]:
            state[TURN] = CHANCE
            return
    state[MOVER] = next_seat(seat, state[SEATS])
    still_dealing = state[DRAWS] < HAND_SIZE * state[SEATS]
    state[TURN] = CHANCE if still_dealing else state[MOVER]


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[SEATS]):
        out[seat] = 0.0 if seat == state[MOVER] else 1.0


def evaluate(state: Ints, seat: int) -> float:
    """Judge by how many more safe cards the seat has than the opponent who has fewest."""
    fewest = HAND_SIZE
    for other in range(state[SEATS]):
        if other != seat:
            fewest = min(fewest, count(hand(state, other) & ALWAYS_SAFE))
    return (count(hand(state, seat) & ALWAYS_SAFE) - fewest) / (HAND_SIZE + 1)


def picture(state: Ints) -> str:
    lines = [f"seat {seat + 1}: {names(hand(state, seat))}" for seat in range(state[SEATS])]
    lines.append(f"total: {state[TOTAL]}")
    return "\n".join(lines)
