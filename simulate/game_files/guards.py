"""A user's rules, wrapped so that they keep their promises or raise an error, in every match and not only in a check.

Agents take those promises on trust: a turn that is no seat, or a count of no moves, would have them read stray memory.
"""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from simulate.compiler.jit import Floats, Ints
from simulate.core.error_lines import blame
from simulate.core.game import CHANCE, DRAWS, MOVES, NO_CAP, OVER, TURN, Game
from simulate.errors import GameError

MOST_STEPS = 50_000  # in a match without a cap


def guarded(game: Game, module: str) -> Game:
    """The game with guards round all that it has compiled. They are cached as part of `module`."""
    wrapped: dict[str, Any] = {}
    for name, guard in _GUARDS.items():
        function = getattr(game, name)
        if function is not getattr(Game, name, None):
            wrapped[name] = guard(function, game)
            wrapped[name].__module__, wrapped[name].guards = module, function
    return dataclasses.replace(game, **wrapped)


def _legal(function: Callable[[Ints, Ints], int], game: Game) -> Callable[[Ints, Ints], int]:
    width = int(game.width)
    none = blame(function, "found no legal move, and the game is not over. Offer a pass, or skip the turn in apply.")
    many = blame(function, f"counted more moves than the game's width of {width}.")

    def legal(state: Ints, moves: Ints) -> int:
        n = function(state, moves[:width])
        if n < 1:
            raise GameError(none)
        if n > width:
            raise GameError(many)
        return n

    return legal


def _apply(function: Callable[[Ints, int], None], game: Game) -> Callable[[Ints, int], None]:
    seats, first = int(game.seats), CHANCE if game.chance else 0
    most = MOST_STEPS + (0 if game.cap == NO_CAP else 10 * min(int(game.cap), 1 << 40))
    nobody = blame(function, f"must set state[TURN] to a seat from 0 to {seats - 1}, CHANCE or OVER.")
    undeclared = blame(function, "set state[TURN] to CHANCE, so the Game must have chance=True.")
    trespass = blame(function, "changed a cell before TURN, which is the engine's. The game's own begin at BODY.")
    advice = "Set state[TURN] = OVER, or give the Game a cap of moves at which it is drawn."
    endless = blame(function, f"has not ended a match after {most:,} steps. {advice}")

    def apply(state: Ints, move: int) -> None:
        moves, draws = state[MOVES], state[DRAWS]
        function(state, move)
        if state[MOVES] < moves or state[DRAWS] != draws:
            raise GameError(trespass)
        if not OVER <= state[TURN] < seats:
            raise GameError(nobody)
        if first != CHANCE and state[TURN] == CHANCE:
            raise GameError(undeclared)
        if moves + draws > most:
            raise GameError(endless)

    return apply


def _payoffs(function: Callable[[Ints, Floats], None], game: Game) -> Callable[[Ints, Floats], None]:
    seats, sides = int(game.seats), int(game.sides)
    least, most = map(float, game.amounts or (-1e300, 1e300))
    span = f"from {least:g} to {most:g}, the game's amounts" if game.amounts else "that is a finite number"
    unfit = blame(function, f"must write each of the {seats} seats a payoff {span}.")
    unequal = blame(function, "must write the same payoff for partners.")

    def payoffs(state: Ints, out: Floats) -> None:
        for seat in range(seats):
            out[seat] = math.nan
        function(state, out[:seats])
        for seat in range(seats):
            if not least <= out[seat] <= most:
                raise GameError(unfit)
            if out[seat] != out[seat % sides]:
                raise GameError(unequal)

    return payoffs


def _weight(function: Callable[[Ints, int], float], game: Game) -> Callable[[Ints, int], float]:
    unfit = blame(function, "must be above 0 for each outcome. Leave the impossible ones out of legal.")

    def weight(state: Ints, outcome: int) -> float:
        value = function(state, outcome)
        if not 0 < value < math.inf:
            raise GameError(unfit)
        return value

    return weight


def _evaluate(function: Callable[[Ints, int], float], game: Game) -> Callable[[Ints, int], float]:
    unfit = blame(function, "must be from -1 to 1. prospects(lead, seat) brings any lead into that range.")

    def evaluate(state: Ints, seat: int) -> float:
        value = function(state, seat)
        if not -1 <= value <= 1:
            raise GameError(unfit)
        return value

    return evaluate


def _sample(function: Callable[[Ints, Ints, int], int], game: Game) -> Callable[[Ints, Ints, int], int]:
    width = int(game.width)
    return lambda state, moves, number: function(state, moves[:width], number)


def _conceal(function: Callable[[Ints, int], None], game: Game) -> Callable[[Ints, int], None]:
    unfit = blame(function, "must leave state[TURN] as it is.")

    def conceal(state: Ints, seat: int) -> None:
        turn = state[TURN]
        function(state, seat)
        if state[TURN] != turn:
            raise GameError(unfit)

    return conceal


def _resample(function: Callable[[Ints, int, Ints], None], game: Game) -> Callable[[Ints, int, Ints], None]:
    unfit = blame(function, "must leave state[TURN] as it is.")

    def resample(state: Ints, seat: int, stream: Ints) -> None:
        turn = state[TURN]
        function(state, seat, stream)
        if state[TURN] != turn:
            raise GameError(unfit)

    return resample


def _features(function: Callable[[Ints, int, Ints, Floats], int], game: Game) -> Callable[..., int]:
    count = int(game.inputs)
    unfit = blame(function, f"must list inputs from 0 to {count - 1}, with finite amounts, and return how many.")

    def features(state: Ints, seat: int, inputs: Ints, amounts: Floats) -> int:
        n = function(state, seat, inputs[:count], amounts[:count])
        if not 0 <= n <= count:
            raise GameError(unfit)
        for i in range(n):
            if not (0 <= inputs[i] < count and math.isfinite(amounts[i])):
                raise GameError(unfit)
        return n

    return features


def _fold(function: Callable[[Ints], None], game: Game) -> Callable[[Ints], None]:
    return lambda state: function(state)


_GUARDS: dict[str, Callable[[Any, Game], Any]] = {
    guard.__name__.removeprefix("_"): guard
    for guard in (_legal, _apply, _payoffs, _weight, _evaluate, _sample, _conceal, _resample, _features, _fold)
}
