"""The wording that several checks share. It calls cells by the names that a game's author gave them."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from simulate.compiler.jit import Ints
from simulate.core.error_lines import OWN_FILES, MisuseError, blame, unguarded
from simulate.core.game import BODY, CHANCE, MOVES, Game
from simulate.core.position import Position
from simulate.errors import GameError
from simulate.scripts.scripted import ScriptedGame

MOST_NAMED = 4  # cells in one message
TRIPPED = (GameError, MisuseError, LookupError, ArithmeticError)  # what rules may raise when they meet a blank

_FIRST_NAME_IN_INDEX = re.compile(r"\b(?:state|start)\[(\w+)")  # HAND, in state[HAND + 1]
_DEFINITION = re.compile(r"(?m)^(\w+) = (?:\w+\.)?(\w+)")  # LEAD and BODY, in LEAD = deck.BODY + 2


def cell_names(game: Game) -> dict[int, str]:
    """Return, by cell, the constants of a user's file that stand for cells.

    Those are the constants that begin an index of the position, or are counted on from BODY or from another of them.
    """
    text = game.text or ""
    names = _FIRST_NAME_IN_INDEX.findall(text)
    for name, counted_from in _DEFINITION.findall(text):
        if counted_from == "BODY" or counted_from in names:
            names.append(name)
    constants = unguarded(game.apply).__globals__
    return {constants[name]: name for name in names if type(constants.get(name)) is int and constants[name] >= BODY}


def name_cells(game: Game, cells: Iterable[int]) -> str:
    """Name some cells for a message, as in `state[HAND + 1] and state[STOCK]`."""
    names = cell_names(game)
    texts = list(dict.fromkeys(_name_cell(game, names, cell) for cell in cells))  # without repeats
    if len(texts) > MOST_NAMED:
        shown = MOST_NAMED - 1
        texts = [*texts[:shown], f"{len(texts) - shown} more cells"]
    return _join_with_and(texts)


def _name_cell(game: Game, names: dict[int, str], cell: int) -> str:
    """Name a cell by counting on from the nearest named cell before it."""
    if cell in names:
        return f"state[{names[cell]}]"
    if earlier := [named for named in names if named < cell]:
        nearest = max(earlier)
        return f"state[{names[nearest]} + {cell - nearest}]"
    if "deck.BODY" in (game.text or ""):
        return "the deck's cards"
    return f"state[{cell}]"


def name_seats(seats: list[int]) -> str:
    """Name some seats for a message, as in `seats 0 and 2`."""
    noun = "seats" if len(seats) > 1 else "seat"
    return f"{noun} {_join_with_and([str(seat) for seat in seats])}"


def _join_with_and(texts: list[str]) -> str:
    if len(texts) < 2:
        return "".join(texts)
    return f"{', '.join(texts[:-1])} and {texts[-1]}"


def is_own(function: Callable[..., Any]) -> bool:
    """Return whether a function of a game was written in a user's file."""
    return unguarded(function).__code__.co_filename in OWN_FILES


def own_part(function: Callable[..., Any] | None) -> Callable[..., Any] | None:
    """Return the user's function, if it is this one or lies within it, as their `conceal` does within the deck's."""
    if function is None or is_own(function):
        return function
    outer = unguarded(function)
    for inner in inspect.getclosurevars(outer).nonlocals.values():
        has_same_job = inspect.isfunction(inner) and inner.__code__.co_argcount == outer.__code__.co_argcount
        if has_same_job and (own := own_part(inner)):
            return own
    return None


def blame_hiding(game: Game, function: Callable[..., Any], text: str, by_kit: bool = False) -> str:
    """Return the message for a mistake of `conceal` or `resample`, where `text` follows that function's name.

    If the user wrote no such function, or the cells in question are hidden `by_kit`, the message blames the user's
    `apply`, which wrote those cells.
    """
    own = own_part(function)
    if game.text and (by_kit or own is None):
        advice = "With the kit, let apply store nothing that follows from a hidden card or choice until that is shown."
        return blame(game.apply, f"does not fit the kit, whose {function.__name__} {text} {advice}")
    return blame(own or function, text)


def name_moment(position: Position) -> str:
    """Say where in a match a mistake showed: with the game's own picture if it has one, and never as bare cells."""
    game = position.game
    is_flat_file = game.text and not isinstance(game, ScriptedGame)  # where the kit's picture would show cells
    if game.picture is not Game.picture and (is_own(game.picture) or not is_flat_file):
        return "in the position" + "".join(f"\n    {line}" for line in str(position).splitlines())
    moves = int(position.state[MOVES])
    when = f"after {moves} move{'' if moves == 1 else 's'}"
    if position.over:
        return f"at the end of a match, {when}"
    return f"{when}, with {'CHANCE' if position.turn == CHANCE else f'seat {position.turn}'} to act"


def moves_need_hidden(game: Game, state: Ints, view: Ints) -> str:
    """Return the message for a position whose legal moves are not those of the mover's view, or of a fresh deal."""
    changed = np.flatnonzero(state != view).tolist()
    moves = Position(game, state).legal()
    needed = []
    for cell in changed:
        position = Position(game, state)
        position.state[cell] = view[cell]
        if not has_moves(position, moves):
            needed.append(cell)
    return blame(
        game.legal,
        f"gives moves that depend on what the seat cannot see: {_name_conceal(game)} changes "
        f"{name_cells(game, needed or changed)}. If the seat may see that, as it does its own cards, conceal must "
        "leave it. If not, offer the same moves whatever is hidden, and let apply settle what they do.",
    )


def has_moves(position: Position, moves: list[int]) -> bool:
    """Return whether exactly these moves are legal in the position."""
    try:
        return position.legal() == moves
    except TRIPPED:
        return False


def _name_conceal(game: Game) -> str:
    """Name `conceal` with its line, for a message that begins at another function."""
    own = own_part(game.conceal)
    if own is None:
        return "conceal"
    code = unguarded(own).__code__
    return f"{code.co_name} (line {code.co_firstlineno})"


def deal_changes_view(game: Game, view: Ints, view_of_deal: Ints) -> str:
    """Return the message for a view that is no longer the same once it has been dealt afresh and concealed again."""
    return blame_hiding(
        game,
        game.resample,
        f"changes {_name_changes(game, view, view_of_deal)}, which conceal leaves in view. If the seat can see that, "
        f"resample must keep it. If it is a hidden card, or follows from one, {_name_conceal(game)} must blank it.",
    )


def deal_breaks_play(game: Game, error: GameError) -> str:
    """Return the message for an error that play meets only once it has gone on from a fresh deal."""
    text = "leaves a position that no true match reaches. It must fill in all that conceal blanks, by the rules."
    return f"{blame_hiding(game, game.resample, text)}\n  Play from there fails at {error}"


def _name_changes(game: Game, before: Ints, after: Ints) -> str:
    return name_cells(game, np.flatnonzero(before != after))
