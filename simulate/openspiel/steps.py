"""The steps of play, done by OpenSpiel. They take positions as buffers, from Python and from kernels alike.

A position holds its history, two steps to a cell, and a hash of that history. The hash finds OpenSpiel's state among
the latest ones. If the state is no longer there the history is played again, so no result depends on what is kept.

The view of the seat that acts is a deal from a fixed seed: it fits all that the seat has seen, and tells nothing else.
Another seat's view is only a hash of what that seat has seen.

A function that kernels call must return a number, so those with nothing to tell return 0.
"""

import contextlib
import functools
import re
import struct
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from simulate.compiler.callbacks import called_back
from simulate.compiler.jit import Ints
from simulate.core.game import BODY, CHANCE, MAX_SEATS, OVER, TURN, new_state
from simulate.core.rng import key_for
from simulate.errors import EngineError
from simulate.openspiel.chance import dealt, play_out
from simulate.openspiel.unfit import quote_error

# The cells of a position.
KEY = BODY  # a hash of the history
GAME = KEY + 1  # the game's key in `_games`
LENGTH = GAME + 1  # the number of steps in the history
SEATS = LENGTH + 1
PAYOFFS = SEATS + 1  # a float for each seat, once the match is over
HISTORY = PAYOFFS + MAX_SEATS  # the steps, as 32-bit integers

BLANK = -1  # the LENGTH of a view without a history
KEPT = 4096  # the most states in `_states`
QUICKER = 4  # steps inside OpenSpiel that count as one from here
SET_UP = 4  # what starting a rollout counts as, in steps

# A position may come as a plain buffer, so it is read and written by bytes.
_CELL_BYTES = 8
_STEP_BYTES = 4
_HEAD = struct.Struct("4q")  # the cells TURN, KEY, GAME and LENGTH
_AT_HEAD = _CELL_BYTES * TURN
_AT_PAYOFFS = _CELL_BYTES * PAYOFFS
_AT_HISTORY = _CELL_BYTES * HISTORY


class LoadedGame(NamedTuple):
    """One of OpenSpiel's games, with what its trial found out."""

    name: str
    game: Any  # OpenSpiel's own object
    rounds: int  # of resampling, that make an honest view
    room: int  # the most steps in a history
    bounds: tuple[float, float]  # the least and the most payoff
    amounts: bool  # whether there is more to a result than a win, a draw or a loss


class _Stopped(Exception):
    """Play was abandoned."""


class _Thread(threading.local):
    """The flag by which the current thread's matches are told to stop."""

    stop: Any = (0,)


_games: dict[int, LoadedGame] = {}
_states: dict[int, Any] = {}  # OpenSpiel's latest states, by KEY. They are never changed
_one_at_a_time = threading.Lock()
_thread = _Thread()


def start(loaded: LoadedGame) -> Ints:
    """Register a game with this module, and return its first position."""
    game = key_for(loaded.name)
    _games[game] = loaded
    position = new_state(HISTORY + (loaded.room + 1) // 2)
    position[SEATS] = loaded.game.num_players()
    _enter(position, loaded.game.new_initial_state(), key=game, game=game, length=0)
    return position


@contextlib.contextmanager
def playing(stop: Ints) -> Iterator[None]:
    """Let one thread at a time play, until `stop[0]` is set. Two would hand the GIL to and fro at every step."""
    with _one_at_a_time, contextlib.suppress(_Stopped):
        _thread.stop = stop
        try:
            yield
        finally:
            del _thread.stop


def _step(function: Callable[..., float]) -> Callable[..., float]:
    """Let kernels call a function of a position, and report OpenSpiel's failures in it as an EngineError."""

    @functools.wraps(function)
    def guarded(position: Any, *arguments: Any) -> float:
        try:
            return function(position, *arguments)
        except (RuntimeError, ValueError, IndexError, struct.error) as error:
            _, _, game, _ = _HEAD.unpack_from(position, _AT_HEAD)
            message = f"{_games[game].name} failed in OpenSpiel: {quote_error(error)}. Try other options."
            raise EngineError(message) from error

    return called_back(guarded)


def _state(position: Any) -> Any:
    """Return OpenSpiel's state for a position, replaying its history if the state was not kept."""
    _, key, game, length = _HEAD.unpack_from(position, _AT_HEAD)
    state = _states.get(key)
    if state is None:
        if length == BLANK:
            raise ValueError("only the view of the seat that acts can be played on")
        state = _games[game].game.new_initial_state()
        for action in struct.unpack_from(f"{length}i", position, _AT_HISTORY):
            state.apply_action(action)
        _keep(key, state)
    return state


def _keep(key: int, state: Any) -> None:
    """Remember a state under its key. When too many are kept, start afresh."""
    if len(_states) >= KEPT:
        _states.clear()
    _states[key] = state


def _enter(position: Any, state: Any, key: int, game: int, length: int) -> None:
    """Write the head of the position that stands for `state`, and the payoffs if the match is over."""
    turn = state.current_player()  # OpenSpiel's chance player is CHANCE too
    if turn < CHANCE or state.is_terminal():
        turn = OVER
        returns = _payoffs(state, _games[game])
        struct.pack_into(f"{len(returns)}d", position, _AT_PAYOFFS, *returns)
    _HEAD.pack_into(position, _AT_HEAD, turn, key, game, length)


def _payoffs(state: Any, loaded: LoadedGame) -> list[float]:
    """Return a finished match's payoffs. Unless they are amounts, a loss is 0 and a win 1, as in the built-in games."""
    if not state.is_terminal():
        raise ValueError("no one seat has the move")
    if loaded.amounts:
        return state.returns()
    least, most = loaded.bounds
    return [(payoff - least) / (most - least) for payoff in state.returns()]


def _outcomes(state: Any) -> list[tuple[int, float]]:
    """Return the possible outcomes of a chance node, each with its probability."""
    return [(outcome, share) for outcome, share in state.chance_outcomes() if share > 0]


def _moves(state: Any) -> list[int]:
    """Return the legal moves, or at a chance node the possible outcomes."""
    moves = [outcome for outcome, _ in _outcomes(state)] if state.is_chance_node() else state.legal_actions()
    if not moves:
        raise ValueError("the game is not over, but has no legal move")
    return moves


@_step
def legal(position: Any, out: Any) -> float:
    """Write the legal moves or outcomes into the buffer `out`, and return how many there are."""
    moves = _moves(_state(position))
    struct.pack_into(f"{len(moves)}q", out, 0, *moves)
    return len(moves)


@_step
def weight(position: Any, outcome: int) -> float:
    """Return the probability of a chance outcome."""
    return _weights(_state(position))[outcome]


@functools.lru_cache(64)
def _weights(state: Any) -> dict[int, float]:
    return dict(_outcomes(state))


@_step
def sample(position: Any, number: int) -> float:
    """Return the uniform move, or the weighted outcome, that a random number of 63 bits stands for."""
    state = _state(position)
    if not state.is_chance_node():
        moves = _moves(state)
        return moves[int(number) * len(moves) >> 63]  # the number as a share of 2**63, times the count
    remaining = int(number) / 2**63
    outcomes = _outcomes(state)
    for outcome, share in outcomes:
        remaining -= share
        if remaining < 0:
            return outcome
    return outcomes[-1][0]


@_step
def apply(position: Any, move: int) -> float:
    """Make a move or a chance outcome, and add it to the position's history."""
    if _thread.stop[0]:
        raise _Stopped
    _, key, game, length = _HEAD.unpack_from(position, _AT_HEAD)
    move = int(move)
    if length == _games[game].room:
        raise ValueError(f"a match went on beyond {length:,} steps")
    key = hash((key, move))
    state = _states.get(key)
    if state is None:
        state = _state(position).child(move)
        _keep(key, state)
    struct.pack_into("i", position, _AT_HISTORY + _STEP_BYTES * length, move)
    _enter(position, state, key, game, length + 1)
    return 0


@_step
def rollout(position: Any, number: int) -> float:
    """Play at random to the end, keep only the payoffs, and return the number of steps that this counts as."""
    turn, key, game, length = _HEAD.unpack_from(position, _AT_HEAD)
    if turn < CHANCE:
        return 0
    state = _state(position).clone()
    play_out(state, int(number))
    _enter(position, state, key, game, BLANK)
    dealing = length * 2 * _games[game].rounds  # the steps of the deal before, which `resample` cannot count
    return SET_UP + (state.move_number() - length + dealing) // QUICKER


@_step
def conceal(position: Any, seat: int) -> float:
    """Turn the position into the seat's view."""
    turn, _, game, length = _HEAD.unpack_from(position, _AT_HEAD)
    if length == BLANK:
        return 0
    if seat == turn:
        _deal(position, int(seat), 0, _games[game].rounds)
    else:
        key = key_for(game, int(seat), _state(position).information_state_string(int(seat)))
        struct.pack_into(f"{_CELL_BYTES * MAX_SEATS + _STEP_BYTES * length}x", position, _AT_PAYOFFS)  # zeros
        _HEAD.pack_into(position, _AT_HEAD, turn, key, game, BLANK)
    return 0


@_step
def resample(position: Any, seat: int, number: int) -> float:
    """Turn the mover's view into a fresh deal, seeded by `number`."""
    _deal(position, int(seat), int(number), 1)
    return 0


def _deal(position: Any, seat: int, seed: int, rounds: int) -> None:
    """Replace the position by one that looks the same to the seat."""
    _, _, game, _ = _HEAD.unpack_from(position, _AT_HEAD)
    state = dealt(_state(position), seat, seed, rounds)
    history = state.history()
    key = hash((game, *history))
    _keep(key, state)
    struct.pack_into(f"{len(history)}i", position, _AT_HISTORY, *history)
    _enter(position, state, key, game, len(history))


def picture(position: Ints) -> str:
    """Return OpenSpiel's text for a position."""
    return str(_state(position)).rstrip() or "(nothing yet)"


def known_to(position: Ints, seat: int) -> str:
    """Return all that the seat knows, in OpenSpiel's words."""
    return str(_state(position).information_state_string(seat))


def move_name(position: Ints, move: int) -> str:
    """Return the name of a legal move."""
    return _names(_state(position))[move]


@functools.lru_cache(1)
def _names(state: Any) -> dict[int, str]:
    """Name each move as OpenSpiel does, with _ for spaces and commas. If two names are alike, use numbers."""
    names = {move: "_".join(re.findall(r"[^\s,]+", state.action_to_string(move))) for move in _moves(state)}
    distinct = set(names.values()) - {""}
    if len(distinct) == len(names):
        return names
    return {move: str(move) for move in names}
