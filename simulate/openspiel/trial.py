"""Trying out a game in random matches, to learn its traits or why it cannot be played.

Run as a module, it takes the name and the options as JSON, and prints `ObservedTraits` or a reason. It gets a process
of its own because OpenSpiel answers some options with a crash. It is the same every time.
"""

import contextlib
import json
import math
import os
import random
import statistics
import sys
import time
from typing import Any, NamedTuple

import pyspiel

from simulate.openspiel.chance import play_out
from simulate.openspiel.resampler import honest_rounds
from simulate.openspiel.unfit import Unfit, refuse_kind

MOST_SEATS = 6
MOST_STEPS = 1 << 14  # of a match
MATCHES, FEWEST_MATCHES, STEPS = 100, 3, 4000  # it ends at the first or the last
SLOW = 0.02  # seconds of processor time for a step. Games lie far to either side of it

Kind = pyspiel.GameType


class ObservedTraits(NamedTuple):
    """What a game that can be played is like."""

    options: dict[str, Any]  # those that make a difference
    seats: int
    teams: int | None
    chance: bool
    amounts: bool
    width: int
    room: int  # for the steps of a match
    branching: float
    rounds: int  # of resampling, after which nothing depends on what a seat cannot see. 0 where it sees all


def traits_of(name: str, options: dict[str, Any]) -> ObservedTraits:
    """Raises Unfit, or whatever OpenSpiel does."""
    game, rng = pyspiel.load_game(name, options), random.Random(0)
    kind, seats = game.get_type(), game.num_players()
    refuse_kind(kind)
    if not 1 <= seats <= MOST_SEATS:
        raise Unfit(f"it has {seats} seats, and the engine has from 1 to {MOST_SEATS}")
    matches = _matches(game, rng)
    running, results = [state for match in matches for state in match[:-1]], [match[-1].returns() for match in matches]
    decisions = [state for state in running if not state.is_chance_node()]
    if not decisions:
        raise Unfit("nobody ever has a move")
    play_out(running[0].clone(), 0)
    teams = _teams(kind, results)
    return ObservedTraits(
        options=_needed(name, options),
        seats=seats,
        teams=teams,
        chance=len(decisions) < len(running),
        amounts=_amounts(game, results, teams or seats),
        width=max(game.num_distinct_actions(), game.max_chance_outcomes(), *(len(s.legal_actions()) for s in running)),
        room=_room(game, max(map(len, matches))),
        branching=statistics.fmean(len(state.legal_actions()) for state in decisions),
        rounds=0 if kind.information == Kind.Information.PERFECT_INFORMATION else honest_rounds(game, decisions, rng),
    )


def _needed(name: str, options: dict[str, Any]) -> dict[str, Any]:
    """The options without which it would be another game. A default may depend on another option."""

    def parameters(given: dict[str, Any]) -> Any:
        game = pyspiel.load_game(name, given)
        game.new_initial_state()  # some are read only now
        return game.get_parameters()

    for key in list(options):
        rest = {other: value for other, value in options.items() if other != key}
        with contextlib.suppress(pyspiel.SpielError):
            if parameters(rest) == parameters(options):
                options = rest
    return options


def _matches(game: Any, rng: random.Random) -> list[list[Any]]:
    """Every state of some random matches."""
    matches: list[list[Any]] = []
    slow_steps = 0
    while len(matches) < FEWEST_MATCHES or (len(matches) < MATCHES and sum(map(len, matches)) < STEPS):
        states, whole = [game.new_initial_state()], game.new_initial_state()
        while not states[-1].is_terminal():
            if len(states) == MOST_STEPS:
                raise Unfit(f"a random match lasts more than {MOST_STEPS:,} steps")
            action = _at_random(states[-1], rng)
            states.append(states[-1].child(action))
            began = time.process_time()
            whole.apply_action(action)
            slow_steps += time.process_time() - began > SLOW
            if _outlook(whole) != _outlook(states[-1]):
                raise Unfit("a copy of a position does not play on as the position does, so it cannot be searched")
        if slow_steps >= FEWEST_MATCHES:
            options = ", ".join(game.get_type().parameter_specification) or "none"
            raise Unfit(f"some of its steps are too slow to simulate. One of its options may help: {options}")
        matches.append(states)
    return matches


def _at_random(state: Any, rng: random.Random) -> int:
    if state.is_simultaneous_node() or not (legal := state.legal_actions()):
        raise Unfit("it has positions in which no one seat has a move")
    if not state.is_chance_node():
        return rng.choice(legal)
    outcomes, weights = zip(*state.chance_outcomes(), strict=True)
    if not set(outcomes) <= set(legal):
        raise Unfit("OpenSpiel gives it chance outcomes that are not legal")
    return rng.choices(outcomes, weights)[0]


def _outlook(state: Any) -> Any:
    return state.returns() if state.is_terminal() else (state.current_player(), state.legal_actions())


def _teams(kind: Any, results: list[list[float]]) -> int | None:
    """The number of partnerships, where the seats that they would join always get the same."""
    seats = len(results[0])
    if kind.utility == Kind.Utility.IDENTICAL:
        return 1 if seats > 1 else None
    varied = any(len(set(result)) > 1 for result in results)
    fitting = (n for n in range(2, seats) if all(result == result[:n] * (seats // n) for result in results))
    return next(fitting, None) if varied else None


def _amounts(game: Any, results: list[list[float]], sides: int) -> bool:
    """Whether there is more to a result than a win, a draw or a loss."""
    least, most, seen = game.min_utility(), game.max_utility(), {payoff for result in results for payoff in result}
    if not (math.isfinite(most - least) and least < most and least <= min(seen) and max(seen) <= most):
        raise Unfit(f"its payoffs do not lie within a range: it declares {least:g} to {most:g}")
    opposed = sides > 1 and game.get_type().utility == Kind.Utility.ZERO_SUM
    return not (opposed and most <= 1 and seen <= {least, 0, most})


def _room(game: Any, longest: int) -> int:
    try:
        declared = game.max_history_length()
    except pyspiel.SpielError:
        return MOST_STEPS
    return min(max(declared, 4 * longest), MOST_STEPS) if declared > 0 else MOST_STEPS


def _main() -> None:
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # some games print
    found: ObservedTraits | str
    try:
        found = traits_of(*json.loads(sys.argv[1]))
    except Unfit as reason:
        found = str(reason)
    except (RuntimeError, ValueError, IndexError, TypeError, MemoryError) as error:
        found = f"OpenSpiel fails with '{' '.join(str(error).split())[:300]}'"
    print(json.dumps(found), file=answer, flush=True)


if __name__ == "__main__":
    _main()
