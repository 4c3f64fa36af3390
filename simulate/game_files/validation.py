"""Whether what a user's `build` returned can be a game at all."""

import inspect
import math
from numbers import Integral, Real

import numpy as np

from simulate.core.game import BODY, CHANCE, MAX_SEATS, NO_CAP, TURN, Game

MOST_WIDTH = MOST_CELLS = 1_000_000

_ARGUMENTS = {
    "legal": "state, moves",
    "apply": "state, move",
    "payoffs": "state, out",
    "picture": "state",
    "move_name": "state, move",
    "weight": "state, outcome",
    "evaluate": "state, seat",
    "sample": "state, moves, number",
    "conceal": "state, seat",
    "resample": "state, seat, stream",
    "features": "state, seat, inputs, amounts",
    "fold": "state",
    "parse": "text",
}


def fault(game: object) -> str | None:
    """What is wrong with it, in words that follow the name `build`."""
    if not isinstance(game, Game):
        return f"must return a Game, not {type(game).__name__}."
    start = game.start
    if not (isinstance(start, np.ndarray) and start.dtype == np.int64 and start.ndim == 1 and start.flags.carray):
        return "must make start with new_state(size)."
    if not BODY <= len(start) <= MOST_CELLS:
        return f"must make start with BODY to {MOST_CELLS:,} cells, not {len(start):,}."
    return _in_numbers(game) or _in_functions(game) or _in_seats(game)


def _in_numbers(game: Game) -> str | None:
    ranges = {"width": (1, MOST_WIDTH), "seats": (1, MAX_SEATS), "cap": (1, NO_CAP), "inputs": (0, MOST_CELLS)}
    optional = {"teams": (1, game.seats), "identity": (BODY, len(game.start))}
    for name, (low, high) in (ranges | optional).items():
        value = getattr(game, name)
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        if not (whole and low <= value <= high) and (value is not None or name in ranges):
            return f"must give {name} as a whole number from {low} to {high:,}, not {value!r}."
    ends = game.amounts
    if ends is not None and not (
        isinstance(ends, tuple)
        and len(ends) == 2
        and all(isinstance(end, Real) and math.isfinite(end) for end in ends)
        and ends[0] < ends[1]
    ):
        return f"must give amounts as (least, most), not {ends!r}."
    return None


def _in_functions(game: Game) -> str | None:
    for name, arguments in _ARGUMENTS.items():
        function = getattr(game, name)
        if function is None and getattr(Game, name, ...) is None:
            continue
        if not inspect.isfunction(function) or function.__code__.co_argcount != len(arguments.split()):
            return f"must give {name} as a function of ({arguments})."
    for one, other in (("conceal", "resample"), ("features", "inputs")):
        if (getattr(game, one) == getattr(Game, one)) != (getattr(game, other) == getattr(Game, other)):
            return f"must give both {one} and {other}, or neither."
    return None


def _in_seats(game: Game) -> str | None:
    if game.seats % game.sides:
        return f"cannot share {game.seats} seats among {game.teams} teams."
    if game.sides == 1 and not game.amounts:
        return "must give amounts=(least, most), since a lone player's result is its points."
    if not CHANCE <= game.start[TURN] < game.seats:
        return f"must start with a seat from 0 to {game.seats - 1} to act, or with CHANCE."
    if game.start[TURN] == CHANCE and not game.chance:
        return "starts with CHANCE, so it must give chance=True."
    return "must leave the cells before TURN at 0: they are the engine's." if game.start[:TURN].any() else None
