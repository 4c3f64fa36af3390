"""The wording that several checks share. It calls cells by the names that a game's author gave them."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from simulate.compiler.jit import Ints
from simulate.core.error_lines import OWN_FILES, blame, unguarded
from simulate.core.game import BODY, Game

MOST_NAMED = 4  # cells in one message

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


def blame_hiding(game: Game, function: Callable[..., Any], text: str) -> str:
    """Return the message for a mistake of `conceal` or `resample`, where `text` follows that function's name.

    If the kit made the function, the message blames the user's `apply`, which wrote the cells that it acts on.
    """
    if game.text and not is_own(function):
        advice = "With the kit, let apply store nothing that follows from a hidden card or choice until that is shown."
        return blame(game.apply, f"does not fit the kit, whose {function.__name__} {text} {advice}")
    return blame(function, text)


def moves_need_hidden(game: Game, state: Ints, view: Ints) -> str:
    """Return the message for a position whose legal moves are not those of the mover's view, or of a fresh deal."""
    return blame(
        game.legal,
        f"gives moves that depend on what the seat cannot see: conceal changes {_name_changes(game, state, view)}. If "
        "the seat's own cards are there, conceal must leave them. If not, offer the same moves whatever is hidden, and "
        "let apply settle what they do.",
    )


def deal_changes_view(game: Game, view: Ints, view_of_deal: Ints) -> str:
    """Return the message for a view that is no longer the same once it has been dealt afresh and concealed again."""
    return blame_hiding(
        game,
        game.resample,
        f"changes {_name_changes(game, view, view_of_deal)}, which conceal leaves in view. If the seat can see that, "
        "resample must keep it. If it is a hidden card, or follows from one, conceal must blank it.",
    )


def _name_changes(game: Game, before: Ints, after: Ints) -> str:
    return name_cells(game, np.flatnonzero(before != after))
