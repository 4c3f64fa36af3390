"""All that a game file imports. `ratings new-game` writes an example, and `docs/own-game.md` explains it."""

from simulate.jit import Floats, Ints
from simulate.protocol import BODY, CHANCE, NO_MOVE, OVER, TURN, Game, award, new_state, prospects
from simulate.specs import within
from simulate.streams import below, draw, shuffle

__all__ = [
    "BODY",
    "CHANCE",
    "NO_MOVE",
    "OVER",
    "TURN",
    "Floats",
    "Game",
    "Ints",
    "award",
    "below",
    "draw",
    "new_state",
    "prospects",
    "shuffle",
    "within",
]
