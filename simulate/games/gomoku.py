"""Gomoku: exactly five in a row wins, on 15 by 15. The opening is free, there is no swap, and a full board is a draw.

With `overlines`, six or more in a row win too.
"""

from simulate.core.game import Game
from simulate.games._shared.in_a_row import in_a_row
from simulate.specs import within

LINE = 5


def build(size: int = 15, overlines: bool = False) -> Game:
    within("size", size, LINE, 25)
    return in_a_row(size, LINE, exact=not overlines)
