"""The errors that the engine raises."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 15  # names in one message


class SpecError(Exception):
    """A game, agent, option or move that was asked for does not exist or does not fit."""


class EngineError(Exception):
    """An outside engine failed."""


class GameError(Exception):
    """A game's code has a mistake."""


class ClusterError(Exception):
    """A cluster cannot be reached, failed, or would give other results than this machine."""


class OverBudget(Exception):
    """The cap on work was reached before the first tape was done."""


def unknown(kind: str, name: str, known: Iterable[str], prefix: str = "") -> str:
    """Return the message for a name that is not among `known`, with the nearest known name or a short list.

    `prefix` is what the user must type before the nearest name.
    """
    names = sorted(set(known))
    if close := difflib.get_close_matches(name.lower(), names, n=1):
        return f"unknown {kind} '{name}'. Did you mean '{prefix}{close[0]}'?"
    if not names:
        return f"unknown {kind} '{name}'. There are none to choose from."
    choices = ", ".join(names[:_MOST_LISTED])
    ending = ", ..." if len(names) > _MOST_LISTED else "."
    return f"unknown {kind} '{name}'. Choose from: {choices}{ending}"
