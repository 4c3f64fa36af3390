"""What one seat may be told of a match: its view of a position, and those steps that it can see."""

import contextlib

import numpy as np

from simulate.core.external_game import ExternalGame
from simulate.core.position import Position

FEWEST_DEALS, MOST_DEALS = 20, 400  # that are tried to find out whether a step can be seen


def view_of(position: Position, seat: int) -> Position:
    """Return the position without what the seat cannot see."""
    view = Position(position.game, position.state)
    position.game.conceal(view.state, seat)
    return view


def picture_for(position: Position, seat: int) -> str:
    """Return the seat's view as text."""
    if isinstance(position.game, ExternalGame) and position.game.hidden:  # its views hold made-up cards, not blanks
        from simulate.openspiel.steps import known_to

        return known_to(position.state, seat)
    return str(view_of(position, seat))


def is_seen(position: Position, move: int, seat: int) -> bool:
    """Return whether the seat can tell this step from its views before and after it.

    Games do not declare which moves are public. So the first view is dealt afresh many times, and a step is seen if no
    step of another name leads from any of those deals to the second view.
    """
    game = position.game
    if not game.hidden or position.turn == seat:
        return True
    with contextlib.suppress(Exception):  # rules need only be able to deal afresh for the seat that acts
        before = view_of(position, seat).state
        after = view_of(position.after(move), seat).state
        name = game.move_name(position.state, move)
        stream = np.zeros(1, np.int64)
        fitting = set()  # the names of the steps that lead to the second view
        for tried in range(1, MOST_DEALS + 1):
            deal = Position(game, before)
            game.resample(deal.state, seat, stream)
            for other_name, other_move in deal.named().items():
                if (view_of(deal.after(other_move), seat).state == after).all():
                    fitting.add(other_name)
            if fitting - {name} or (fitting and tried >= FEWEST_DEALS):
                break
        return fitting == {name}
    return False
