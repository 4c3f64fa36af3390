"""Testing OpenSpiel's resampler for a game. Several of them keep some of the true cards, or break the rules."""

import random
from typing import Any

import pyspiel

from simulate.openspiel.chance import dealt, play_out
from simulate.openspiel.unfit import Unfit

DEALS = 60  # that are checked replayedst the rules
TWINS = 200  # pairs, at which the search for twins ends
ATTEMPTS = 20_000  # at which it ends with fewer
SWAP_SHARE = 0.75  # how often a card that is dealt early changes places with its later deal
ROUNDS = (1, 6)  # some resamplers deal fairly, but take a few rounds to forget the order of the true cards


def honest_rounds(game: Any, decisions: list[Any], rng: random.Random) -> int:
    """Return how many rounds of resampling it takes until a deal no longer depends on what the mover cannot see.

    That is when *twins*, states that look the same to the mover, get the same deal from the same seed. `decisions` are
    states to try. Raise Unfit if the resampler is missing, breaks the rules, or never gets that far.
    """
    try:
        dealt(decisions[0], decisions[0].current_player(), 0)
    except pyspiel.SpielError as error:
        if "not implemented" in str(error):  # OpenSpiel has one type of error, and no way to ask beforehand
            raise Unfit("it hides information, and OpenSpiel cannot resample what a seat does not see") from None
        raise
    if not game.get_type().provides_information_state_string:
        raise Unfit("it hides information, and OpenSpiel does not tell all that a seat has seen")
    for state in rng.choices(decisions, k=DEALS):
        _check_deal(game, state, dealt(state, state.current_player(), rng.getrandbits(63), rounds=2))
    twins = _twins(game, decisions, rng)
    for rounds in ROUNDS:
        if all(_fixed_deal(state, rounds) == _fixed_deal(twin, rounds) for state, twin in twins):
            return rounds
    raise Unfit("OpenSpiel's resampler gives away some of what a seat cannot see, so no search would be honest")


def _fixed_deal(state: Any, rounds: int) -> list[int]:
    """Return the history of the mover's fresh deal from a fixed seed."""
    return dealt(state, state.current_player(), 0, rounds).history()


def _check_deal(game: Any, state: Any, deal: Any) -> None:
    """Raise Unfit unless the deal could have been played by the rules, and looks to the mover like the true state."""
    replayed = _played(game, deal.history())
    if replayed is None:
        raise Unfit("OpenSpiel's resampler makes deals that do not fit the moves that were played")
    if len(deal.history()) != len(state.history()) or str(replayed) != str(deal) or _view(deal) != _view(state):
        raise Unfit("OpenSpiel's resampler changes what the seat has seen")
    play_out(deal, 0)


def _twins(game: Any, decisions: list[Any], rng: random.Random) -> list[tuple[Any, Any]]:
    """Find pairs of states that look the same to the mover, although their histories differ a little."""
    twins = []
    for state in rng.choices(decisions, k=ATTEMPTS):
        history = state.history()
        if not history:
            continue
        varied = _vary(game, history, rng)
        if varied == history:
            continue
        twin = _played(game, varied)
        if twin is not None and _view(twin) == _view(state):
            twins.append((state, twin))
        if len(twins) == TWINS:
            break
    if not twins:
        raise Unfit("it hides information, but no two positions were found that look the same, to test the resampler")
    return twins


def _vary(game: Any, history: list[int], rng: random.Random) -> list[int]:
    """Return a history with one step chosen anew. If that deals a card that came later, the two may change places."""
    index = rng.randrange(len(history))
    before = _played(game, history[:index])
    action = rng.choice(before.legal_actions())
    varied = list(history)
    varied[index] = action
    if before.is_chance_node() and action in history[index + 1 :] and rng.random() < SWAP_SHARE:
        varied[history.index(action, index + 1)] = history[index]
    return varied


def _view(state: Any) -> Any:
    """Return all that the mover knows, or None if no seat is to move."""
    seat = state.current_player()
    if seat < 0:
        return None
    return seat, state.information_state_string(seat), state.legal_actions()


def _played(game: Any, steps: list[int]) -> Any:
    """Return the state after the steps, or None if one of them is not legal."""
    state = game.new_initial_state()
    for action in steps:
        if action not in state.legal_actions():
            return None
        state.apply_action(action)
    return state
