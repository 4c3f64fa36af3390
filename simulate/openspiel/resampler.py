"""Testing OpenSpiel's resampler for a game. Several of them keep some of the true cards, or break the rules."""

import random
from typing import Any

import pyspiel

from simulate.openspiel.chance import dealt, play_out
from simulate.openspiel.unfit import Unfit

DEALS = 60
TWINS, ATTEMPTS = 200, 20_000  # the search for twins ends at either
ROUNDS = (1, 6)  # some resamplers deal fairly, but take a few rounds to forget the order of the true cards


def honest_rounds(game: Any, decisions: list[Any], rng: random.Random) -> int:
    """The rounds after which twins, states that look the same to the mover, get the same deal from the same seed."""
    try:
        dealt(decisions[0], decisions[0].current_player(), 0)
    except pyspiel.SpielError as error:
        if "not implemented" in str(error):
            raise Unfit("it hides information, and OpenSpiel cannot resample what a seat does not see") from None
        raise
    if not game.get_type().provides_information_state_string:
        raise Unfit("it hides information, and OpenSpiel does not tell all that a seat has seen")
    for state in rng.choices(decisions, k=DEALS):
        _check_deal(game, state, dealt(state, state.current_player(), rng.getrandbits(63), rounds=2))
    twins = _twins(game, decisions, rng)
    for rounds in ROUNDS:
        deals = ([dealt(state, state.current_player(), 0, rounds).history() for state in pair] for pair in twins)
        if all(one == other for one, other in deals):
            return rounds
    raise Unfit("OpenSpiel's resampler gives away some of what a seat cannot see, so no search would be honest")


def _check_deal(game: Any, state: Any, deal: Any) -> None:
    again = _played(game, deal.history())
    if again is None:
        raise Unfit("OpenSpiel's resampler makes deals that do not fit the moves that were played")
    if len(deal.history()) != len(state.history()) or str(again) != str(deal) or _view(deal) != _view(state):
        raise Unfit("OpenSpiel's resampler changes what the seat has seen")
    play_out(deal, 0)


def _twins(game: Any, decisions: list[Any], rng: random.Random) -> list[tuple[Any, Any]]:
    """Pairs whose histories differ in one step, or in two chance outcomes that change places."""
    twins = []
    for state in rng.choices(decisions, k=ATTEMPTS):
        if not (history := state.history()):
            continue
        steps, at = list(history), rng.randrange(len(history))
        before = _played(game, history[:at])
        steps[at] = rng.choice(before.legal_actions())
        if before.is_chance_node() and steps[at] in history[at + 1 :] and rng.random() < 0.75:
            steps[history.index(steps[at], at + 1)] = history[at]
        if steps != history and (twin := _played(game, steps)) and _view(twin) == _view(state):
            twins.append((state, twin))
        if len(twins) == TWINS:
            break
    if not twins:
        raise Unfit("it hides information, but no two positions were found that look the same, to test the resampler")
    return twins


def _view(state: Any) -> Any:
    seat = state.current_player()
    return seat >= 0 and (seat, state.information_state_string(seat), state.legal_actions())


def _played(game: Any, steps: list[int]) -> Any:
    """The state after the steps, or None if one is not legal."""
    state = game.new_initial_state()
    for action in steps:
        if action not in state.legal_actions():
            return None
        state.apply_action(action)
    return state
