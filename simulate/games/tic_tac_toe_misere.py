"""Misère tic-tac-toe: each seat places its own marks, and whoever completes a line loses. A full board is a draw."""

from simulate.games._in_a_row import in_a_row
from simulate.protocol import Game


def build(size: int = 3, line: int = 3) -> Game:
    return in_a_row(size, line, misere=True)
