"""Minipoker: three cards, one each, and an ante of 1.

The first seat checks, for a showdown, or bets 1; the second then calls or folds. The higher card wins a showdown, and
payoffs are the chips won. It is Kuhn poker without the second seat's bet.
"""

import dataclasses

from simulate.compiler.jit import Ints
from simulate.core.game import CHANCE, OVER, TURN, Game
from simulate.games import kuhn_poker
from simulate.games.kuhn_poker import BET, STAKE, deal


def build() -> Game:
    return dataclasses.replace(kuhn_poker.build(), apply=apply)


def apply(state: Ints, move: int) -> None:
    seat = state[TURN]
    if seat == CHANCE:
        deal(state, move)
    elif move == BET:  # the first seat's bet, or the second's call
        state[STAKE + seat] += 1
        state[TURN] = 1 if seat == 0 else OVER
    else:
        state[TURN] = OVER
