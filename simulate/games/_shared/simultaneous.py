"""Simultaneous choice: the seats choose one after another, and none sees what the others have chosen."""

import dataclasses

import numpy as np

from simulate.compiler.jit import Ints
from simulate.core.error_lines import MisuseError
from simulate.core.game import BODY, NO_MOVE, TURN, Game
from simulate.core.rng import below, draw

UNSEEN = -2  # in a seat's view: another seat has chosen, but the choice is hidden


def simultaneous(game: Game, choices: int) -> Game:
    """Hide each seat's choice from the others, so that choices made in turn count as made at the same time.

    Each seat gets a cell that holds NO_MOVE until `apply` stores the seat's move there. Once the last seat has chosen,
    `apply` carries out the moves and sets the cells back. Agents take a hidden choice for a random legal move.

    Args:
        game: The game.
        choices: The first of the game's own cells for the choices. There must be one for each seat.

    Returns:
        The game for `build` to return.

    Example:
        return simultaneous(game, CHOSEN)
    """
    seats, width, legal = game.seats, game.width, game.legal
    own_conceal, own_resample = game.conceal, game.resample
    if not BODY <= choices <= len(game.start) - seats:
        raise MisuseError(f"simultaneous takes the first of {seats} cells of your own, one for each seat's choice")
    start = game.start.copy()
    start[choices : choices + seats] = NO_MOVE

    def conceal(state: Ints, seat: int) -> None:
        own_conceal(state, seat)
        for other in range(seats):
            if other != seat and state[choices + other] != NO_MOVE:
                state[choices + other] = UNSEEN

    def resample(state: Ints, seat: int, stream: Ints) -> None:
        own_resample(state, seat, stream)
        turn = state[TURN]
        moves = np.empty(width, np.int64)
        for other in range(seats):
            if state[choices + other] == UNSEEN:
                state[TURN] = other  # go back to when that seat was to choose
                state[choices + other] = NO_MOVE
                n = legal(state, moves)
                if n < 1:
                    raise MisuseError(
                        "a seat that has chosen has no legal move. Let apply only store each choice until all are "
                        "made, and then set their cells back to NO_MOVE"
                    )
                state[choices + other] = moves[below(draw(stream), n)]
        state[TURN] = turn

    return dataclasses.replace(game, start=start, conceal=conceal, resample=resample)
