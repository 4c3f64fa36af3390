"""The parts that a report is made of, and helpers for wording them. All their text is plain text, never HTML."""

import hashlib
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:  # comparisons use the helpers here, and draw nothing
    from matplotlib.figure import Figure

LONGEST_SLUG = 60  # characters
MOST_NAMED = 8  # names in a list within a sentence


@dataclass(frozen=True, eq=False)
class TableBlock:
    """A table with its caption, and the `command` that gives its numbers again.

    The columns `X low` and `X high` are shown in the cell of `X`. A `folded` table is shown only on demand. One
    that `has_files` is also written beside the page, in each format. A `brief` one shows shares to two decimals.
    Each of the `notes` is a sentence that explains a mark in the cells.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    command: str = ""
    folded: bool = False
    has_files: bool = True
    brief: bool = False
    notes: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class DataFile:
    """A table that is too long for the page. It is written as a CSV file, which the caption links to."""

    name: str
    caption: str
    frame: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure that is yet to be drawn, by `draw(*arguments)`.

    The arguments are frames or plain values, so that their digest shows whether the figure has changed. If the figure
    has a `narrow` form for phones, `draw` takes one more argument, and draws that form when it is True. A figure
    that `has_files` is also written beside the page, as PNG and as PDF.
    """

    name: str
    caption: str
    draw: Callable[..., "Figure"]
    arguments: tuple[Any, ...]
    command: str = ""
    narrow: bool = False
    has_files: bool = True


@dataclass(frozen=True)
class SmallFigure:
    """A figure of a gallery, as the text of an SVG. It is only in the page."""

    name: str
    caption: str
    svg: str
    command: str = ""


@dataclass(frozen=True)
class Gallery:
    """Small figures, side by side."""

    figures: Sequence[SmallFigure]


@dataclass(frozen=True)
class Notes:
    """A list of remarks in small print."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Commands:
    """Lines to type at a terminal."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Term:
    """An entry of a glossary. `code` is its name in commands, and `also` lists its other names in prose."""

    name: str
    meaning: str
    code: str = ""
    also: Sequence[str] = ()

    @property
    def anchor(self) -> str:
        """The id of the entry in the page."""
        return slug(f"term-{self.code or self.name}".lower().replace(" ", "-"))


@dataclass(frozen=True)
class Glossary:
    """A list of terms. A use of one of them elsewhere in the page links to its entry."""

    terms: Sequence[Term]


@dataclass(frozen=True)
class Section:
    """A heading and the parts under it, of which a string is a paragraph.

    A section's `answers` go to the top of the page. The section that is the whole report may have an `opening`, which
    comes even before the answers. A `folded` section shows only its title, in print too, until the reader opens it.
    """

    name: str
    title: str
    parts: Sequence["Part"]
    answers: Sequence[str] = ()
    opening: Sequence["Part"] = ()
    folded: bool = False

    def walk(self) -> Iterator["Part"]:
        """Yield every part in order, going into nested sections."""
        for part in (*self.opening, *self.parts):
            if isinstance(part, Section):
                yield from part.walk()
            else:
                yield part


Part = str | TableBlock | DataFile | Plot | Gallery | Notes | Commands | Glossary | Section


def slug(text: str) -> str:
    """Make a name for a file or an anchor. Different texts get different names, even where case does not count."""
    safe = re.sub(r"[^a-z0-9]+", "-", text.lower())[:LONGEST_SLUG].strip("-")
    if safe == text:
        return safe
    digest = hashlib.sha256(text.encode()).hexdigest()[:8]
    return f"{safe}-{digest}".lstrip("-")


def listing(names: Iterable[object], most: int = MOST_NAMED) -> str:
    """Join names as `a, b and c`. A list of over `most` names ends as in `a, b and 7 more`."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} and {words[-1]}"


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, as in `1 game` or `2 games`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def two_digits(number: float) -> float:
    """Round a number to two significant digits."""
    return float(f"{number:.2g}")


def compare_command(columns: Iterable[object], *options: str, games: Iterable[str] = ()) -> str:
    """Write the `ratings compare` command that lines up these columns, for these games or else for all."""
    words = ["ratings", "compare", *map(str, columns), *options]
    game_list = ",".join(games)
    if game_list:
        words += ["--games", game_list]
    return shlex.join(words)


def estimates(name: str, rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the three columns of a `TableBlock` that show the rows' values and intervals under one heading."""
    return {name: rows["value"], f"{name} low": rows["low"], f"{name} high": rows["high"]}
