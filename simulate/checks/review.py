"""Running all the checks of a game.

A game that fails the conformance test cannot be played. The other checks leave it playable, whatever they find.
"""

import functools
import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simulate.checks import conformance, hidden_information
from simulate.checks.conformance import RandomPlay
from simulate.checks.messages import name_seats
from simulate.checks.oversights import oversights
from simulate.compiler.jit import Floats
from simulate.core.error_lines import blame, join_mistakes, tracing
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.errors import GameError
from simulate.scripts.scripted import ScriptedGame

log = logging.getLogger(__name__)

LEAST_Z = 4.0  # standard errors by which an evaluation must point the wrong way
MANY_MATCHES = 200  # in which each seat should be ahead once
MOST_CAPPED = 0.5  # the share of random matches that may reach the cap without a warning


class Review(NamedTuple):
    """What the checks found in a game that can be played."""

    played: RandomPlay
    mistakes: list[str]  # which make its measures wrong
    warnings: list[str]  # of what is seldom meant


@functools.lru_cache(maxsize=1)  # loading a new file reviews it, just before `ratings check` does
def review(game: Game) -> Review:
    """Check a game, log the warnings, and return all findings. Raise a GameError if the game cannot be played."""
    in_text = [] if isinstance(game, ScriptedGame) else oversights(game)
    if certain := [oversight.message for oversight in in_text if oversight.is_mistake]:
        raise GameError(join_mistakes(certain))
    try:
        with tracing():
            played = conformance.check(game)
    except GameError as error:
        raise GameError(f"{error}{_on_room(game, error)}") from error
    mistakes: list[str] = []
    warnings: list[str] = []
    if game.hidden and not isinstance(game, ExternalGame | ScriptedGame):  # whose cells are not their authors'
        try:
            with tracing(), np.errstate(all="ignore"):
                mistakes, warnings = hidden_information.examine(game, played.mean_length)
        except GameError as error:
            mistakes = [str(error)]
    warnings += [*(oversight.message for oversight in in_text), *_warnings(game, played)]
    for warning in warnings:
        log.warning("%s", warning)
    return Review(played, mistakes, warnings)


def _on_room(game: Game, error: GameError) -> str:
    """Return a line of advice if the error is an index beyond the moves or the position, and else nothing."""
    if not isinstance(error.__cause__, IndexError):
        return ""
    line = str(error).splitlines()[-1]
    if "moves[" in line and "state[" not in line:
        return f"\n  moves has room for the Game's width of {game.width}. Raise that to the most moves in any position."
    if "state[" in line and str(error.__cause__).endswith(f"size {len(game.start)}"):
        return f"\n  state has the {len(game.start)} cells of new_state(size). The size must exceed the highest index."
    return ""


def _warnings(game: Game, played: RandomPlay) -> Iterator[str]:
    """Yield a warning for each thing in the random matches that a game's author seldom means."""
    if game.chance and not played.chance:
        yield f"{game.name} declares chance=True, but no random match met a chance node."
    idle = [seat for seat in range(game.seats) if not played.decisions[seat]]
    meant_as_pure_chance = not any(played.decisions) and not game.text  # as some built-in games are
    if idle and not meant_as_pure_chance:
        advice = f"Seats count from 0, and the Game has seats={game.seats}."
        if isinstance(game, ScriptedGame):
            advice = "Pass it on with table.next_seat(), or name the seat in table.choose."
        text = f"never gave the turn to {name_seats(idle)} in {played.matches:,} random matches. {advice}"
        yield blame(game.apply, text)
    if played.capped_share > MOST_CAPPED:
        yield (
            f"{played.capped_share:.0%} of the random matches of {game.name} were drawn at the cap of {game.cap:,} "
            "moves, so searches learn little from playing on at random. Raise the cap, or see that matches end."
        )
    elif game.text and game.sides > 1 and not idle and played.matches >= MANY_MATCHES:
        yield from _on_the_results(game, played.worths)
    misled = [seat for seat in range(game.seats) if _opposed(played.evaluations[:, seat], played.worths[:, seat])]
    if misled:
        advice = "It must be high when the seat that it is given does well. prospects takes the first seat's lead."
        if isinstance(game, ScriptedGame):
            advice = (
                "The function that table.evaluate is given must return the lead of the seat that it is asked about."
            )
        text = (
            f"points the wrong way for {name_seats(misled)}: the higher it is, the worse random matches end. {advice}"
        )
        yield blame(game.evaluate, text)


def _on_the_results(game: Game, worths: Floats) -> Iterator[str]:
    """Yield a warning if some seat never does better than another. `worths` has a row for each match."""
    ever_ahead = (worths > worths.min(axis=1, keepdims=True)).any(axis=0)
    advice = "Higher is better, and award takes the first seat's lead: a number that is below 0 if the second has won."
    if isinstance(game, ScriptedGame):
        advice = "It must return a result for each seat, where higher is better."
    if not ever_ahead.any():
        yield blame(game.payoffs, f"made a draw of all {len(worths):,} random matches. {advice}")
    elif not ever_ahead.all():
        losers = name_seats(np.flatnonzero(~ever_ahead).tolist())
        yield blame(game.payoffs, f"never put {losers} ahead in {len(worths):,} random matches. {advice}")


def _opposed(evaluations: Floats, worths: Floats) -> bool:
    """Return whether evaluations and results are clearly correlated the wrong way."""
    products = (evaluations - evaluations.mean()) * (worths - worths.mean())
    standard_error = np.sqrt(np.square(products).sum())
    return bool(products.sum() < -LEAST_Z * standard_error - 1e-9)  # the margin is for rounding errors
