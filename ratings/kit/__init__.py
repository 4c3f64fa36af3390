"""All that a game file imports. `ratings new-game` writes an example, and `docs/guide/own-game.md` explains it."""

from ratings.kit import deck
from simulate.compiler.jit import Floats, Ints
from simulate.core.game import BODY, CHANCE, NO_MOVE, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below, draw, shuffle
from simulate.games._shared.simultaneous import simultaneous
from simulate.specs import within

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
    "deck",
    "draw",
    "new_state",
    "prospects",
    "shuffle",
    "simultaneous",
    "within",
]
