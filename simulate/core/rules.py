"""A game in the form that kernels take, and the steps of play that all of them share."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from numba import types

from simulate.compiler.jit import BOOL, FLOAT, FLOATS, INT, INTS, VOID, Floats, Ints, inlined
from simulate.compiler.local_arrays import local_array
from simulate.compiler.pointers import PointerType, named_apart, pointer
from simulate.compiler.tuning import compute_now, for_random_play
from simulate.core.external_game import cost_of
from simulate.core.game import CAPPED, CHANCE, DRAWS, MOVES, NO_CAP, NO_MOVE, TURN, Game
from simulate.core.rng import below, draw, fraction, number_at, skip

NO_TAPE = -1  # in place of a tape: chance comes from the caller's stream
NOT_PLAYED = -1  # from `Rules.rollout`: there is no shortcut, so play step by step
WIDEST_OWN_PLAYOUT = 4096  # in moves, which that playout lists on the stack
TINY_WIDTH = 3  # a game no wider is mostly over so soon that drawing a number ahead does not pay

# Numba's signature of each compiled function of a game, in the order of the fields of `Rules`.
SIGNATURES = {
    "legal": INT(INTS, INTS),
    "apply": VOID(INTS, INT),
    "payoffs": VOID(INTS, FLOATS),
    "weight": FLOAT(INTS, INT),
    "evaluate": FLOAT(INTS, INT),
    "running_score": VOID(INTS, FLOATS),
    "sample": INT(INTS, INTS, INT),
    "conceal": VOID(INTS, INT),
    "resample": VOID(INTS, INT, INTS),
    "features": INT(INTS, INT, INTS, FLOATS),
    "rollout": INT(INTS, INT),
}


class Rules(NamedTuple):
    """The functions and traits of a `Game`, as kernels take them. `least` equals `most` unless payoffs are amounts."""

    legal: Callable[[Ints, Ints], int]
    apply: Callable[[Ints, int], None]
    payoffs: Callable[[Ints, Floats], None]
    weight: Callable[[Ints, int], float]
    evaluate: Callable[[Ints, int], float]
    running_score: Callable[[Ints, Floats], None]
    sample: Callable[[Ints, Ints, int], int]
    conceal: Callable[[Ints, int], None]
    resample: Callable[[Ints, int, Ints], None]
    features: Callable[[Ints, int, Ints, Floats], int]
    rollout: Callable[[Ints, int], int]  # a shortcut for `playout` from a stream's position, or it returns NOT_PLAYED
    seats: int
    sides: int
    width: int
    cap: int
    identity: int
    cost: int
    least: float
    most: float
    hidden: bool
    chance: bool


_FUNCTION_TYPES = [PointerType(signature) for signature in SIGNATURES.values()]
RULES = types.NamedTuple([*_FUNCTION_TYPES, INT, INT, INT, INT, INT, INT, FLOAT, FLOAT, BOOL, BOOL], Rules)


def _no_rollout(state: Ints, position: int) -> int:
    return NOT_PLAYED


@functools.cache
def _compiled_rule(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    with for_random_play():
        return pointer(function, SIGNATURES[name])


def rules_of(game: Game, plain: bool = False) -> Rules:
    """Return a game's rules, compiled on first use. With `plain` they are left as Python, for calls from Python."""
    fields: dict[str, Any] = {"rollout": _no_rollout} | vars(game)  # only an external game has a rollout
    functions = {}
    for name in SIGNATURES:
        functions[name] = fields[name] if plain else _compiled_rule(fields[name], name)
    least, most = game.amounts or (0, 0)
    return Rules(
        **functions,
        seats=game.seats,
        sides=game.sides,
        width=game.width,
        cap=game.cap,
        identity=game.identity or len(game.start),
        cost=cost_of(game),
        least=float(least),
        most=float(most),
        hidden=game.hidden,
        chance=bool(game.chance),
    )


@functools.cache
def with_own_playout(rules: Rules) -> Rules:
    """Return the rules with a playout that is compiled together with them. It is quicker, and plays the same moves."""
    width = int(rules.width)
    if width > WIDEST_OWN_PLAYOUT:
        return rules

    def rollout(state: Ints, position: int) -> int:
        steps, _ = _step_by_step(rules, state, local_array(width), position, NO_TAPE)
        return steps

    return rules._replace(rollout=_compiled_rule(named_apart(rollout), "rollout"))


@inlined
def copy(source: Ints, target: Ints) -> None:
    """Copy a position. A slice assignment would allocate."""
    for i in range(len(source)):
        target[i] = source[i]


@inlined
def running(state: Ints) -> bool:
    """Return whether the match goes on."""
    return state[TURN] >= CHANCE


@inlined
def step(rules: Rules, state: Ints, move: int) -> None:
    """Make a move or a chance outcome, count it in MOVES or DRAWS, and end the match if it has reached the cap."""
    by_chance = state[TURN] == CHANCE
    state[DRAWS] += by_chance  # one of the two counts rises by 1, without a branch in the hottest loop of all
    state[MOVES] += not by_chance
    rules.apply(state, move)
    if rules.cap != NO_CAP and state[MOVES] >= rules.cap and running(state):
        state[TURN] = CAPPED


@inlined
def pick(rules: Rules, state: Ints, moves: Ints, number: int) -> int:
    """Return the uniform move, or the weighted outcome, that a random number stands for. `moves` is scratch space."""
    move = rules.sample(state, moves, number)
    if move != NO_MOVE:
        return move
    n = rules.legal(state, moves)
    if n == 0:
        raise ValueError("the game is not over, but has no legal move")
    if state[TURN] != CHANCE:
        return moves[below(number, n)]
    remaining = fraction(number) * total_weight(rules, state, moves, n)
    for i in range(n - 1):
        remaining -= rules.weight(state, moves[i])
        if remaining < 0:
            return moves[i]
    return moves[n - 1]


@inlined
def total_weight(rules: Rules, state: Ints, outcomes: Ints, n: int) -> float:
    """Return the sum of the weights of the first `n` outcomes."""
    total = 0.0
    for i in range(n):
        total += rules.weight(state, outcomes[i])
    return total


@inlined
def next_number(state: Ints, stream: Ints, tape: int) -> int:
    """Return the next step's random number: from the tape at a chance node, if there is one, else from the stream."""
    if tape != NO_TAPE and state[TURN] == CHANCE:
        return number_at(tape, state[DRAWS])
    return draw(stream)


@inlined
def playout(rules: Rules, state: Ints, moves: Ints, stream: Ints, tape: int) -> int:
    """Play at random from `state` to the end of the match, and return the number of steps."""
    is_external = rules.cost > 1  # then the shortcut cannot follow a cap, and takes one random number in all
    if tape == NO_TAPE and not (is_external and rules.cap != NO_CAP):
        steps = rules.rollout(state, stream[0])
        if steps != NOT_PLAYED:
            skip(stream, 1 if is_external else steps)
            return steps
    steps, drawn = _step_by_step(rules, state, moves, stream[0], tape)
    skip(stream, drawn)
    return steps


@inlined
def _step_by_step(rules: Rules, state: Ints, moves: Ints, position: int, tape: int) -> tuple[int, int]:
    """Play at random to the end, by the numbers that `next_number` would give from a stream at `position`.

    Return the number of steps, and how many numbers they took from the stream.
    """
    steps = drawn = 0
    number = number_at(position, 0)
    while running(state):
        following = number_at(position, drawn + 1)
        if rules.width > TINY_WIDTH:
            compute_now(following)  # so that it is ready after a mispredicted branch
        taped = False
        if state[TURN] != CHANCE:  # the two kinds of step are compiled apart, each without the other's tests
            step(rules, state, pick(rules, state, moves, number))
        elif rules.chance:
            taped = tape != NO_TAPE
            step(rules, state, pick(rules, state, moves, number_at(tape, state[DRAWS]) if taped else number))
        else:
            raise ValueError("CHANCE acts in a game that was built without chance=True")
        steps += 1
        if not taped:
            drawn += 1
            number = following
    return steps, drawn


@inlined
def settle(rules: Rules, state: Ints, payoffs: Floats) -> None:
    """Write the payoffs of a finished match. A capped one is a draw."""
    if state[TURN] == CAPPED:
        for seat in range(rules.seats):
            payoffs[seat] = 0.5 if rules.least == rules.most else (rules.least + rules.most) / 2
    else:
        rules.payoffs(state, payoffs)


@inlined
def standing(rules: Rules, payoffs: Floats, seat: int) -> float:
    """Return the seat's place as a share: 1 for first and 0 for last, with ties sharing.

    A lone player's standing is its amount, as a share of the range of amounts.
    """
    if rules.sides == 1:
        return _share_of_range(rules, payoffs[seat])
    beaten = -0.5  # its own side ties with it
    for side in range(rules.sides):
        tie = 0.5 if payoffs[seat] == payoffs[side] else 0.0
        beaten += 1.0 if payoffs[seat] > payoffs[side] else tie
    return beaten / (rules.sides - 1)


@inlined
def worth(rules: Rules, payoffs: Floats, seat: int) -> float:
    """Return what a search maximises, from 0 to 1: the amount where payoffs are amounts, else the standing."""
    return standing(rules, payoffs, seat) if rules.least == rules.most else _share_of_range(rules, payoffs[seat])


@inlined
def _share_of_range(rules: Rules, amount: float) -> float:
    return (amount - rules.least) / (rules.most - rules.least)
