"""Trying out a game in random matches, to learn its traits or why it cannot be played.

Run as a module, it takes the name and the options as JSON, and prints `Traits` or a reason. It gets a process of its
own because OpenSpiel answers some options with a crash. It is the same every time.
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

from simulate.openspiel.chance import dealt, play_out

MOST_SEATS = 6
MOST_STEPS = 1 << 14  # of a match
MATCHES, FEWEST_MATCHES, STEPS = 100, 3, 4000  # it ends at the first or the last
SLOW = 0.02  # seconds of processor time for a step. Games lie far to either side of it
VIEWS, ALTERATIONS = 60, 12  # positions at which the resampler is tried, and attempts at a twin for each
ROUNDS = (1, 6)  # some resamplers deal fairly, but take a few rounds to forget the order of the true cards

Kind = pyspiel.GameType


class Traits(NamedTuple):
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


class Unfit(Exception):
    """Why a game cannot be played, as a clause."""


def refuse_kind(kind: Any) -> None:
    """Raise Unfit for what a game declares of itself."""
    if kind.dynamics == Kind.Dynamics.SIMULTANEOUS:
        raise Unfit("its players move at the same time, and only turn-based games are supported")
    if kind.dynamics == Kind.Dynamics.MEAN_FIELD:
        raise Unfit("it is a mean-field game, and only turn-based games are supported")
    if kind.chance_mode == Kind.ChanceMode.SAMPLED_STOCHASTIC:
        raise Unfit("it samples its chance events inside OpenSpiel, so a match cannot be replayed from a seed")


def traits_of(name: str, options: dict[str, Any]) -> Traits:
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
    return Traits(
        options=_needed(name, options),
        seats=seats,
        teams=teams,
        chance=len(decisions) < len(running),
        amounts=_amounts(game, results, teams or seats),
        width=max(game.num_distinct_actions(), game.max_chance_outcomes(), *(len(s.legal_actions()) for s in running)),
        room=_room(game, max(map(len, matches))),
        branching=statistics.fmean(len(state.legal_actions()) for state in decisions),
        rounds=0 if kind.information == Kind.Information.PERFECT_INFORMATION else _rounds(game, decisions, rng),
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


def _rounds(game: Any, decisions: list[Any], rng: random.Random) -> int:
    """Check that the resampler keeps what a seat can see, and forgets the rest."""
    try:
        dealt(decisions[0], decisions[0].current_player(), 0)
    except pyspiel.SpielError as error:
        if "not implemented" in str(error):
            raise Unfit("it hides information, and OpenSpiel cannot resample what a seat does not see") from None
        raise
    if not game.get_type().provides_information_state_string:
        raise Unfit("it hides information, and OpenSpiel does not tell all that a seat has seen")
    twins = []
    for state in rng.choices(decisions, k=VIEWS):
        seat, history = state.current_player(), state.history()
        deal, again = dealt(state, seat, rng.getrandbits(63), rounds=2), game.new_initial_state()
        for action in deal.history():
            if action not in again.legal_actions():
                raise Unfit("OpenSpiel's resampler makes deals that do not fit the moves that were played")
            again.apply_action(action)
        if len(deal.history()) != len(history) or str(again) != str(deal) or _view(deal) != _view(state):
            raise Unfit("OpenSpiel's resampler changes what the seat has seen")
        play_out(deal, 0)
        altered = (_altered(game, history, rng) for _ in range(ALTERATIONS if history else 0))
        twins += [(state, twin, seat) for twin in altered if twin and _view(twin) == _view(state)]
    if all(state.history() == twin.history() for state, twin, _ in twins):
        raise Unfit("it hides information, but no two positions were found that look the same, to test the resampler")
    for rounds in ROUNDS:
        if all(dealt(a, seat, 0, rounds).history() == dealt(b, seat, 0, rounds).history() for a, b, seat in twins):
            return rounds
    raise Unfit("OpenSpiel's resampler gives away some of what a seat cannot see, so no search would be honest")


def _view(state: Any) -> Any:
    seat = state.current_player()
    return seat >= 0 and (seat, state.information_state_string(seat), state.legal_actions())


def _altered(game: Any, history: list[int], rng: random.Random) -> Any:
    """The state after the same steps but for one, or for two that change places. None if that is not legal."""
    state, steps, at = game.new_initial_state(), list(history), rng.randrange(len(history))
    for index in range(len(steps)):
        legal = state.legal_actions()
        if index == at and legal:
            steps[at] = rng.choice(legal)
            if state.is_chance_node() and steps[at] in history[at + 1 :]:
                steps[history.index(steps[at], at + 1)] = history[at]
        if steps[index] not in legal:
            return None
        state.apply_action(steps[index])
    return state


def _main() -> None:
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # some games print
    found: Traits | str
    try:
        found = traits_of(*json.loads(sys.argv[1]))
    except Unfit as reason:
        found = str(reason)
    except (RuntimeError, ValueError, IndexError, TypeError, MemoryError) as error:
        found = f"OpenSpiel fails with '{' '.join(str(error).split())[:300]}'"
    print(json.dumps(found), file=answer, flush=True)


if __name__ == "__main__":
    _main()
