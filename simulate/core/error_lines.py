"""Telling a game's author where a mistake is: the file, the line and its text."""

import contextlib
import re
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from simulate.errors import GameError, SpecError

OWN_FILES: dict[str, list[str]] = {}  # by path: the lines of each user's game, as they were when it was last loaded

# Python's words for two common mistakes, and the advice to add to them.
_ADVICE = {
    "float64' object cannot be interpreted as an integer": "Divide with //",
    "too large to convert to C long": "A cell has 64 bits, and holds numbers below 2**63",
}


class MisuseError(Exception):
    """A helper of the kit was given what it cannot take. `tracing` adds the line, where that is known."""


def at_line(path: str, line: int | None, text: str) -> str:
    """Return the message for a mistake in a file: its place, `text`, and the line itself if the file is a user's."""
    name = Path(path).name
    if not line:
        return f"{name}: {text}"
    message = f"{name}, line {line}: {text}"
    lines = OWN_FILES.get(path, [])
    if line <= len(lines):
        message += f"\n    {lines[line - 1].strip()}"
    return message


def unguarded(function: Callable[..., Any]) -> Any:
    """Return the user's own function if `function` is a guard round one (see `game_files.guards`), else `function`."""
    return getattr(function, "guards", function)


def blame(function: Callable[..., Any], text: str) -> str:
    """Return the message for a function that broke its contract. `text` continues a sentence that its name begins."""
    code = unguarded(function).__code__
    return at_line(code.co_filename, code.co_firstlineno, f"{code.co_name} {text}")


def join_mistakes(messages: list[str]) -> str:
    """Join the messages of a game's mistakes into one, which begins with their number if there are several."""
    if len(messages) > 1:
        messages = [f"{len(messages)} mistakes.", *messages]
    return "\n".join(messages)


@contextlib.contextmanager
def tracing() -> Iterator[None]:
    """Turn an error that passes through a user's game into a GameError, which names the innermost line of that game."""
    try:
        yield
    except (GameError, SpecError):
        raise
    except MisuseError as error:
        place = _innermost_own_line(error)
        if place is None:
            raise GameError(f"{error}.") from error
        raise GameError(at_line(*place, f"{error}.")) from error
    except (Exception, SystemExit) as error:
        place = _innermost_own_line(error)
        if place is None:
            raise
        raise GameError(at_line(*place, _describe(error))) from error


def _innermost_own_line(error: BaseException) -> tuple[str, int] | None:
    """Return the path and line of the last entry of the error's traceback that lies in a user's game, if any."""
    place = None
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in OWN_FILES:
            place = (frame.f_code.co_filename, line)
    return place


def _describe(error: BaseException) -> str:
    """Put one of Python's errors into a sentence for a game's author, with advice where there is some."""
    kind = type(error).__name__
    text = re.sub(r"for axis 0 with size (\d+)", r"for an array of \1 cells", str(error)).rstrip(".")
    if not text:
        return f"{kind}."
    for symptom, advice in _ADVICE.items():
        if symptom in text:
            text += f". {advice}"
    return f"{kind}: {text}."
