"""All that a game file imports. `ratings new-game` writes an example, and `docs/guide/own-game.md` explains it."""

from ratings.kit import deck
from simulate.compiler.jit import Floats, Ints
from simulate.core.game import BODY, CHANCE, NO_MOVE, OVER, TURN, Game, award, new_state, prospects
from simulate.core.rng import below, draw, shuffle
from simulate.games._shared.simultaneous import simultaneous
from simulate.scripts.plain.grid import AROUND, DIAGONAL, HEXAGONAL, STRAIGHT
from simulate.scripts.plain.grid import SquareGrid as Grid
from simulate.scripts.plain.piles import Pile
from simulate.scripts.plain.table import GameTable as Table
from simulate.specs import within

__all__ = [
    "AROUND",
    "BODY",
    "CHANCE",
    "DIAGONAL",
    "HEXAGONAL",
    "NO_MOVE",
    "OVER",
    "STRAIGHT",
    "TURN",
    "Floats",
    "Game",
    "Grid",
    "Ints",
    "Pile",
    "Table",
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
