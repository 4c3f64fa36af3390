"""Holding a user's game to the contract of `Game`: its fields when it is built, and its rules in every match.

Agents take that contract on trust: a turn that is no seat, or a count of no moves, would have them read stray memory.
So each rule is wrapped in a *guard*, a kernel that calls it and raises a GameError if the result is not allowed.
"""

import dataclasses
import inspect
import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np

from simulate.checks.messages import own_part
from simulate.compiler.jit import Floats, Ints
from simulate.core.error_lines import blame
from simulate.core.game import BODY, CHANCE, DRAWS, MAX_SEATS, MOVES, NO_CAP, OVER, TURN, Game
from simulate.errors import GameError

MOST_WIDTH = 1_000_000
MOST_CELLS = 1_000_000
MOST_STEPS = 50_000  # in a match without a cap
STEPS_PER_MOVE = 10  # allowed on top of those, for each move of a game's cap
_LARGEST_CAP = 1 << 40  # that counts towards the steps allowed, so that their number fits a cell
_LARGEST_PAYOFF = 1e300  # in a game without amounts
_LEAVE_ENGINE_CELLS = "must leave state[TURN] as it is, and the cells before it. The game's own begin at BODY."

# The arguments of each function of a `Game`.
_ARGUMENTS = {
    "legal": ("state", "moves"),
    "apply": ("state", "move"),
    "payoffs": ("state", "out"),
    "picture": ("state",),
    "move_name": ("state", "move"),
    "weight": ("state", "outcome"),
    "evaluate": ("state", "seat"),
    "running_score": ("state", "out"),
    "sample": ("state", "moves", "number"),
    "conceal": ("state", "seat"),
    "resample": ("state", "seat", "stream"),
    "features": ("state", "seat", "inputs", "amounts"),
    "fold": ("state",),
    "parse": ("text",),
}


def mistake_in_fields(game: object) -> str | None:
    """Return the first mistake, if any, in what a user's `build` returned, in words that follow the name "build"."""
    if not isinstance(game, Game):
        return f"must return a Game, not {type(game).__name__}."
    start = game.start
    if not (isinstance(start, np.ndarray) and start.dtype == np.int64 and start.ndim == 1 and start.flags.carray):
        return "must make start with new_state(size)."
    if not BODY <= len(start) <= MOST_CELLS:
        return f"must make start with BODY to {MOST_CELLS:,} cells, not {len(start):,}."
    return _mistake_in_numbers(game) or _mistake_in_functions(game) or _mistake_in_seats(game)


def _mistake_in_numbers(game: Game) -> str | None:
    ranges = {"width": (1, MOST_WIDTH), "seats": (1, MAX_SEATS), "cap": (1, NO_CAP), "inputs": (0, MOST_CELLS)}
    if game.teams is not None:
        ranges["teams"] = (1, game.seats)
    if game.identity is not None:
        ranges["identity"] = (BODY, len(game.start))
    for name, (low, high) in ranges.items():
        value = getattr(game, name)
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        if not (is_whole and low <= value <= high):
            return f"must give {name} as a whole number from {low} to {high:,}, not {value!r}."
    if game.amounts is not None and not _is_range(game.amounts):
        return f"must give amounts as (least, most), not {game.amounts!r}."
    return None


def _is_range(ends: Any) -> bool:
    """Return whether `ends` is a pair of finite numbers, the lower one first."""
    if not (isinstance(ends, tuple) and len(ends) == 2):
        return False
    return all(isinstance(end, Real) and math.isfinite(end) for end in ends) and ends[0] < ends[1]


def _mistake_in_functions(game: Game) -> str | None:
    for name, arguments in _ARGUMENTS.items():
        function = getattr(game, name)
        if function is None and name in ("fold", "parse"):  # whose default is None
            continue
        if not inspect.isfunction(function) or function.__code__.co_argcount != len(arguments):
            return f"must give {name} as a function of ({', '.join(arguments)})."
    for first, second in (("conceal", "resample"), ("features", "inputs")):
        if _is_given(game, first) != _is_given(game, second):
            return f"must give both {first} and {second}, or neither."
    return None


def _is_given(game: Game, field: str) -> bool:
    """Return whether a field of the game differs from its default, or has none."""
    return bool(getattr(game, field) != getattr(Game, field, None))


def _mistake_in_seats(game: Game) -> str | None:
    if game.seats % game.sides:
        return f"cannot share {game.seats} seats among {game.teams} teams."
    if game.sides == 1 and not game.amounts:
        return "must give amounts=(least, most), since a lone player's result is its points."
    if not CHANCE <= game.start[TURN] < game.seats:
        return f"must start with a seat from 0 to {game.seats - 1} to act, or with CHANCE."
    if game.start[TURN] == CHANCE and not game.chance:
        return "starts with CHANCE, so it must give chance=True."
    if game.start[:TURN].any():
        return "must leave the cells before TURN at 0: they are the engine's."
    return None


def guarded(game: Game, module: str) -> Game:
    """Return the game with a guard round each compiled function that it gives. They are cached as part of `module`.

    Each guard keeps the user's function as its attribute `guards`. Its messages are made beforehand, since compiled
    code can raise only constant text.
    """
    wrapped: dict[str, Any] = {}
    for name, make_guard in _GUARD_MAKERS.items():
        if _is_given(game, name):
            function = getattr(game, name)
            guard = make_guard(function, game)
            guard.__module__ = module
            guard.guards = function
            wrapped[name] = guard
    return dataclasses.replace(game, **wrapped)


def _guard_legal(function: Callable[[Ints, Ints], int], game: Game) -> Callable[[Ints, Ints], int]:
    width = int(game.width)
    no_move = blame(function, "found no legal move, and the game is not over. Offer a pass, or skip the turn in apply.")
    no_outcome = blame(function, "found no outcome while CHANCE acts, as when the stock is empty. Skip the draw then.")
    too_many = blame(function, f"counted more moves than the game's width of {width}.")

    def legal(state: Ints, moves: Ints) -> int:
        count = function(state, moves[:width])
        if count < 1 and state[TURN] == CHANCE:
            raise GameError(no_outcome)
        if count < 1:
            raise GameError(no_move)
        if count > width:
            raise GameError(too_many)
        return count

    return legal


def _guard_apply(function: Callable[[Ints, int], None], game: Game) -> Callable[[Ints, int], None]:
    seats = int(game.seats)
    has_chance = bool(game.chance)
    most_steps = MOST_STEPS
    if game.cap != NO_CAP:
        most_steps += STEPS_PER_MOVE * min(int(game.cap), _LARGEST_CAP)
    turns = f"must set state[TURN] to a seat from 0 to {seats - 1}, CHANCE or OVER."
    bad_turn = blame(function, turns)
    bad_turn_after_chance = blame(function, f"{turns} While CHANCE acts it holds no seat, so keep the mover in a cell.")
    undeclared_chance = blame(function, "set state[TURN] to CHANCE, so the Game must have chance=True.")
    engine_cell = blame(function, "changed a cell before TURN, which is the engine's. The game's own begin at BODY.")
    advice = "Set state[TURN] = OVER, or give the Game a cap of moves at which it is drawn."
    endless = blame(function, f"has not ended a match after {most_steps:,} steps. {advice}")

    def apply(state: Ints, move: int) -> None:
        moves, draws, turn = state[MOVES], state[DRAWS], state[TURN]
        function(state, move)
        if state[MOVES] < moves or state[DRAWS] != draws:
            raise GameError(engine_cell)
        if not OVER <= state[TURN] < seats:
            if turn == CHANCE:
                raise GameError(bad_turn_after_chance)
            raise GameError(bad_turn)
        if not has_chance and state[TURN] == CHANCE:
            raise GameError(undeclared_chance)
        if moves + draws > most_steps:
            raise GameError(endless)

    return apply


def _guard_payoffs(function: Callable[[Ints, Floats], None], game: Game) -> Callable[[Ints, Floats], None]:
    seats, sides = int(game.seats), int(game.sides)
    if game.amounts:
        least, most = map(float, game.amounts)
        allowed = f"from {least:g} to {most:g}, the game's amounts"
    else:
        least, most = -_LARGEST_PAYOFF, _LARGEST_PAYOFF
        allowed = "that is a finite number"
    advice = " award writes two, so it serves only a game of two seats." if seats > 2 else ""
    out_of_range = blame(function, f"must write each of the {seats} seats a payoff {allowed}.{advice}")
    unequal = blame(function, "must write the same payoff for partners.")

    def payoffs(state: Ints, out: Floats) -> None:
        for seat in range(seats):
            out[seat] = math.nan  # so that a seat that is left out fails the test below
        function(state, out[:seats])
        for seat in range(seats):
            if not least <= out[seat] <= most:
                raise GameError(out_of_range)
            if out[seat] != out[seat % sides]:
                raise GameError(unequal)

    return payoffs


def _guard_running_score(function: Callable[[Ints, Floats], None], game: Game) -> Callable[[Ints, Floats], None]:
    seats = int(game.seats)
    not_finite = blame(function, f"must write each of the {seats} seats a finite number, also before the match ends.")

    def running_score(state: Ints, out: Floats) -> None:
        for seat in range(seats):
            out[seat] = math.nan  # so that a seat that is left out fails the test below
        function(state, out[:seats])
        for seat in range(seats):
            if not abs(out[seat]) <= _LARGEST_PAYOFF:
                raise GameError(not_finite)

    return running_score


def _guard_weight(function: Callable[[Ints, int], float], game: Game) -> Callable[[Ints, int], float]:
    out_of_range = blame(function, "must be above 0 for each outcome. Leave the impossible ones out of legal.")

    def weight(state: Ints, outcome: int) -> float:
        value = function(state, outcome)
        if not 0 < value < math.inf:
            raise GameError(out_of_range)
        return value

    return weight


def _guard_evaluate(function: Callable[[Ints, int], float], game: Game) -> Callable[[Ints, int], float]:
    out_of_range = blame(function, "must be from -1 to 1. prospects(lead, seat) brings any lead into that range.")

    def evaluate(state: Ints, seat: int) -> float:
        value = function(state, seat)
        if not -1 <= value <= 1:
            raise GameError(out_of_range)
        return value

    return evaluate


def _guard_sample(function: Callable[[Ints, Ints, int], int], game: Game) -> Callable[[Ints, Ints, int], int]:
    width = int(game.width)

    def sample(state: Ints, moves: Ints, number: int) -> int:
        return function(state, moves[:width], number)

    return sample


def _guard_conceal(function: Callable[[Ints, int], None], game: Game) -> Callable[[Ints, int], None]:
    changed = blame(own_part(function) or function, _LEAVE_ENGINE_CELLS)

    def conceal(state: Ints, seat: int) -> None:
        before = state[MOVES], state[DRAWS], state[TURN]
        function(state, seat)
        if (state[MOVES], state[DRAWS], state[TURN]) != before:
            raise GameError(changed)

    return conceal


def _guard_resample(function: Callable[[Ints, int, Ints], None], game: Game) -> Callable[[Ints, int, Ints], None]:
    changed = blame(own_part(function) or function, _LEAVE_ENGINE_CELLS)

    def resample(state: Ints, seat: int, stream: Ints) -> None:
        before = state[MOVES], state[DRAWS], state[TURN]
        function(state, seat, stream)
        if (state[MOVES], state[DRAWS], state[TURN]) != before:
            raise GameError(changed)

    return resample


def _guard_features(function: Callable[[Ints, int, Ints, Floats], int], game: Game) -> Callable[..., int]:
    size = int(game.inputs)
    bad_list = blame(function, f"must list inputs from 0 to {size - 1}, with finite amounts, and return how many.")

    def features(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
        count = function(state, seat, inputs[:size], amounts[:size])
        if not 0 <= count <= size:
            raise GameError(bad_list)
        for i in range(count):
            if not (0 <= inputs[i] < size and math.isfinite(amounts[i])):
                raise GameError(bad_list)
        return count

    return features


def _guard_fold(function: Callable[[Ints], None], game: Game) -> Callable[[Ints], None]:
    """Wrap `fold` without a test, so that it is compiled with bounds checks like the other rules."""

    def fold(state: Ints) -> None:
        function(state)

    return fold


_GUARD_MAKERS: dict[str, Callable[[Any, Game], Any]] = {
    "legal": _guard_legal,
    "apply": _guard_apply,
    "payoffs": _guard_payoffs,
    "weight": _guard_weight,
    "evaluate": _guard_evaluate,
    "running_score": _guard_running_score,
    "sample": _guard_sample,
    "conceal": _guard_conceal,
    "resample": _guard_resample,
    "features": _guard_features,
    "fold": _guard_fold,
}
