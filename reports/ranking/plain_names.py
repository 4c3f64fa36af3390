"""Replacing the names of methods and sources with plain words, for readers who do not know the commands."""

import re

from ratings_data.catalogue import MEASURES
from reports.ranking.columns import SELFPLAY, SHIPPED
from reports.ranking.method_info import HALF_CHESS

_METHODS = {measure.name: measure.plain_name for measure in MEASURES.values()} | {HALF_CHESS: "50%-chess"}
_SOURCES = {
    "shepherd2026": "Board Game Arena 2026",
    "agt2021": "study of 2021",
    SELFPLAY: "self-play",
    SHIPPED: "shipped table",
    "file": "your files",
    "bga": "Board Game Arena",
    "chesscom": "Chess.com",
    "fide": "FIDE",
    "lichess": "Lichess",
    "ogs": "Online Go Server",
}

_COLUMN = re.compile(r"(?P<method>[a-z][a-z-]*)(?::(?P<setting>[^\s@]+?))?(?:@(?P<source>.+))?")

# In prose, "order" or "file" is an ordinary word. Only names that cannot be one are replaced where they stand alone.
_UNMISTAKABLE_NAMES = [name for name in (*_METHODS, *_SOURCES) if re.search(r"[-\d]|borm|dreef|cheater", name)]
_COLUMN_WITH_SOURCE = rf"(?:{'|'.join(_METHODS)})(?::[^\s@]+)?@[\w/-]+"
_COMMAND_OR_OPTION = r"(?:^|'|: )ratings [^']*|--\w+ \S+"
_IN_PROSE = re.compile(
    rf"{_COMMAND_OR_OPTION}|(?<![\w/@.-])(?P<name>{_COLUMN_WITH_SOURCE}|{'|'.join(_UNMISTAKABLE_NAMES)})(?![\w/@-])"
)


def plain_name(name: str) -> str:
    """Return the plain name of a method, a source or a column. Any other name stays as it is."""
    if name in _SOURCES:
        return _SOURCES[name]
    column = _COLUMN.fullmatch(name)
    if not column:
        return name
    method, setting, source = column.groups()
    if method not in _METHODS and not source:
        return name
    text = _METHODS.get(method, method)
    qualifiers = [_SOURCES.get(part, part) for part in (setting, source) if part and part != SELFPLAY]
    if qualifiers:
        text += f" ({', '.join(qualifiers)})"
    return text


def plainly(text: str) -> str:
    """Put plain names for the columns, methods and sources in a text. Commands and options stay as they are typed."""

    def replacement(match: re.Match[str]) -> str:
        return plain_name(match["name"]) if match["name"] else match[0]

    return _IN_PROSE.sub(replacement, text)
