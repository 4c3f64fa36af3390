"""The parts that a report is made of. All their text is plain text."""

import hashlib
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

LONGEST_SLUG = 60
MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class TableBlock:
    """Columns `X low` and `X high` are shown in the cell of `X`. A `folded` table is shown on demand."""

    name: str
    caption: str
    frame: pd.DataFrame
    command: str = ""
    folded: bool = False


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure that is yet to be drawn, by `draw(*arguments)`. They are frames or plain values.

    If it has a `narrow` form for phones, one more argument, True, asks for that.
    """

    name: str
    caption: str
    draw: Callable[..., Figure]
    arguments: tuple[Any, ...]
    command: str = ""
    narrow: bool = False


@dataclass(frozen=True)
class Gallery:
    """Small figures, side by side."""

    plots: Sequence[Plot]


@dataclass(frozen=True)
class Notes:
    """Small print."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Commands:
    """Lines to type at a terminal."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Term:
    """A plain name and its meaning. Commands may know it by another name, its `code`, and the text `also` by others."""

    name: str
    meaning: str
    code: str = ""
    also: Sequence[str] = ()

    @property
    def anchor(self) -> str:
        """Its place in the page."""
        return slug(f"term-{self.code or self.name}".lower().replace(" ", "-"))


@dataclass(frozen=True)
class Glossary:
    """Definitions. Each use of one elsewhere in the page leads here."""

    terms: Sequence[Term]


@dataclass(frozen=True)
class Section:
    """A heading and what comes under it, where a string is a paragraph. `answers` go to the top of the page.

    A whole report may have an `opening`, which comes even before those.
    """

    name: str
    title: str
    parts: Sequence["Part"]
    answers: Sequence[str] = ()
    opening: Sequence["Part"] = ()

    def walk(self) -> Iterator["Part"]:
        """Every part, however deep."""
        for part in (*self.opening, *self.parts):
            yield from part.walk() if isinstance(part, Section) else part.plots if isinstance(part, Gallery) else [part]


Part = str | TableBlock | Plot | Gallery | Notes | Commands | Glossary | Section


def slug(text: str) -> str:
    """A name for a file or an anchor. Different texts get different ones, also where case does not count."""
    safe = re.sub(r"[^a-z0-9]+", "-", text.lower())[:LONGEST_SLUG].strip("-")
    return safe if safe == text else f"{safe}-{hashlib.sha256(text.encode()).hexdigest()[:8]}".lstrip("-")


def listing(names: Iterable[object], most: int = MOST_NAMED) -> str:
    """`a, b and c`, cut short where there are many."""
    words = [str(name) for name in names]
    *rest, last = words if len(words) <= most else [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f"{', '.join(rest)} and {last}" if rest else last


def counted(number: int, noun: str) -> str:
    """`1 game`, or `2 games`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def compare_command(columns: Iterable[object], *options: str, games: Iterable[str] = ()) -> str:
    """The command that gives a comparison again."""
    named = ",".join(games)
    return shlex.join(["ratings", "compare", *map(str, columns), *options, *(["--games", named] if named else [])])


def estimates(name: str, rows: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns of a `TableBlock` that show the rows' values and intervals under one name."""
    return {name: rows["value"], f"{name} low": rows["low"], f"{name} high": rows["high"]}
