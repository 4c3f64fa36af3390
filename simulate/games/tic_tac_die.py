"""Tic-Tac-Die: tic-tac-toe in which a die places every mark, uniformly among the empty squares. Nobody chooses."""

from simulate.games._in_a_row import in_a_row
from simulate.protocol import Game


def build(size: int = 3, line: int = 3) -> Game:
    return in_a_row(size, line, skill=0)
