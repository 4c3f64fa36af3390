"""Reaching and reading positions in the tests of board games."""

import re

from simulate.games import load_game
from simulate.position import Position


def after(spec, moves=""):
    return Position(load_game(spec)).play(moves.split())


def marks(board, symbols="XO."):
    """The squares of a position or of another engine's state, in reading order, as X, O and dots."""
    return "".join(re.findall(f"[{re.escape(symbols)}]", str(board))).translate(str.maketrans(symbols, "XO."))


def value(position, seat=0):
    return position.game.evaluate(position.state, seat)
