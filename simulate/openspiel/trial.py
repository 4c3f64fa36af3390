"""Trying out a game in random matches, to learn its traits or why it cannot be played.

Run as a module, this takes the name and the options as JSON, and prints `ObservedTraits` or a reason. It gets a process
of its own because OpenSpiel answers some options with a crash. The matches are seeded, so the answer never varies.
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
from simulate.openspiel.unfit import Unfit, quote_error, refuse_kind

MOST_SEATS = 6
MOST_STEPS = 1 << 14  # of a match
FEWEST_MATCHES = 3
ENOUGH_MATCHES = 100  # beyond the fewest, a trial ends with so many matches
ENOUGH_STEPS = 4000  # or with so many steps
SLOW_SECONDS = 0.02  # of processor time for a step. Games lie far to either side of it

Kind = pyspiel.GameType


class ObservedTraits(NamedTuple):
    """What a trial has found out about a game that can be played."""

    options: dict[str, Any]  # those that make a difference
    seats: int
    teams: int | None
    chance: bool
    amounts: bool
    width: int
    room: int  # the most steps that a position's history must hold
    branching: float  # the mean number of legal moves
    rounds: int  # of resampling, after which nothing depends on what a seat cannot see. 0 where it sees all


def traits_of(name: str, options: dict[str, Any]) -> ObservedTraits:
    """Play random matches of a game, and return its traits. Raise Unfit, or OpenSpiel's error, if it is unplayable."""
    game = pyspiel.load_game(name, options)
    kind = game.get_type()
    seats = game.num_players()
    refuse_kind(kind)
    if not 1 <= seats <= MOST_SEATS:
        raise Unfit(f"it has {seats} seats, and the engine has from 1 to {MOST_SEATS}")
    rng = random.Random(0)
    matches = _matches(game, rng)
    running = [state for match in matches for state in match[:-1]]
    results = [match[-1].returns() for match in matches]
    decisions = [state for state in running if not state.is_chance_node()]
    if not decisions:
        raise Unfit("nobody ever has a move")
    play_out(running[0].clone(), 0)  # if this crashes, let it be here
    teams = _teams(kind, results)
    widest = max(len(state.legal_actions()) for state in running)
    return ObservedTraits(
        options=_needed_options(name, options),
        seats=seats,
        teams=teams,
        chance=len(decisions) < len(running),
        amounts=_has_amounts(game, results, teams or seats),
        width=max(game.num_distinct_actions(), game.max_chance_outcomes(), widest),
        room=_room(game, max(map(len, matches))),
        branching=statistics.fmean(len(state.legal_actions()) for state in decisions),
        rounds=0 if kind.information == Kind.Information.PERFECT_INFORMATION else honest_rounds(game, decisions, rng),
    )


def _needed_options(name: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return the options without which the game would be another one. A default may depend on another option."""

    def parameters(chosen: dict[str, Any]) -> Any:
        game = pyspiel.load_game(name, chosen)
        game.new_initial_state()  # some are read only now
        return game.get_parameters()

    for key in list(options):
        rest = {other: value for other, value in options.items() if other != key}
        with contextlib.suppress(pyspiel.SpielError):
            if parameters(rest) == parameters(options):
                options = rest
    return options


def _matches(game: Any, rng: random.Random) -> list[list[Any]]:
    """Play some random matches, and return every state of each."""
    matches: list[list[Any]] = []
    slow_steps = 0
    while not _are_enough(matches):
        states = [game.new_initial_state()]  # each a copy of the one before
        original = game.new_initial_state()  # played on in place
        while not states[-1].is_terminal():
            if len(states) == MOST_STEPS:
                raise Unfit(f"a random match lasts more than {MOST_STEPS:,} steps")
            action = _random_action(states[-1], rng)
            states.append(states[-1].child(action))
            began = time.process_time()
            original.apply_action(action)
            if time.process_time() - began > SLOW_SECONDS:
                slow_steps += 1
            if _outlook(original) != _outlook(states[-1]):
                raise Unfit("a copy of a position does not play on as the position does, so it cannot be searched")
        if slow_steps >= FEWEST_MATCHES:
            options = ", ".join(game.get_type().parameter_specification) or "none"
            raise Unfit(f"some of its steps are too slow to simulate. One of its options may help: {options}")
        matches.append(states)
    return matches


def _are_enough(matches: list[list[Any]]) -> bool:
    if len(matches) < FEWEST_MATCHES:
        return False
    return len(matches) >= ENOUGH_MATCHES or sum(map(len, matches)) >= ENOUGH_STEPS


def _random_action(state: Any, rng: random.Random) -> int:
    """Choose a legal move uniformly, or a chance outcome by its probability."""
    if state.is_simultaneous_node() or not (legal := state.legal_actions()):
        raise Unfit("it has positions in which no one seat has a move")
    if not state.is_chance_node():
        return rng.choice(legal)
    outcomes, weights = zip(*state.chance_outcomes(), strict=True)
    if not set(outcomes) <= set(legal):
        raise Unfit("OpenSpiel gives it chance outcomes that are not legal")
    return rng.choices(outcomes, weights)[0]


def _outlook(state: Any) -> Any:
    """Return what two copies of a state must agree on: the result, or else the mover and the legal moves."""
    return state.returns() if state.is_terminal() else (state.current_player(), state.legal_actions())


def _teams(kind: Any, results: list[list[float]]) -> int | None:
    """Return the number of partnerships, if the seats that they would join always get the same result."""
    seats = len(results[0])
    if kind.utility == Kind.Utility.IDENTICAL:
        return 1 if seats > 1 else None
    if all(len(set(result)) == 1 for result in results):  # only draws, which tell nothing
        return None
    for teams in range(2, seats):
        if all(result == result[:teams] * (seats // teams) for result in results):
            return teams
    return None


def _has_amounts(game: Any, results: list[list[float]], sides: int) -> bool:
    """Return whether there is more to a result than a win, a draw or a loss."""
    least, most = game.min_utility(), game.max_utility()
    seen = {payoff for result in results for payoff in result}
    if not (math.isfinite(most - least) and least < most and least <= min(seen) and max(seen) <= most):
        raise Unfit(f"its payoffs do not lie within a range: it declares {least:g} to {most:g}")
    opposed = sides > 1 and game.get_type().utility == Kind.Utility.ZERO_SUM
    return not (opposed and most <= 1 and seen <= {least, 0, most})


def _room(game: Any, longest: int) -> int:
    """Return how many steps to allow in a match, given the longest seen. Some games declare too few, or none."""
    try:
        declared = game.max_history_length()
    except pyspiel.SpielError:
        return MOST_STEPS
    if declared <= 0:
        return MOST_STEPS
    return min(max(declared, 4 * longest), MOST_STEPS)


def _main() -> None:
    """Run the trial that the command line names, and print its answer as JSON."""
    output = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # some games print, which would spoil the answer
    answer: ObservedTraits | str
    try:
        answer = traits_of(*json.loads(sys.argv[1]))
    except Unfit as reason:
        answer = str(reason)
    except (RuntimeError, ValueError, IndexError, TypeError, MemoryError) as error:
        answer = f"OpenSpiel fails with '{quote_error(error)}'"
    print(json.dumps(answer), file=output, flush=True)


if __name__ == "__main__":
    _main()
