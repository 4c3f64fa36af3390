"""Telling whether a game file has changed, without running it. Comments and layout do not count."""

import ast
import hashlib
from typing import Any


def digest(text: str) -> str:
    """A short name for the code in a game file, to store with its results."""
    return _hashed(syntax(text))


def is_digest_of(stored: str, text: str) -> bool:
    """Return whether `stored` is the digest of this code. Text that is not valid Python has no digest."""
    try:
        return stored == digest(text)
    except (SyntaxError, ValueError):
        return False


def syntax(text: str) -> str:
    """The syntax tree as text. Unlike `ast.dump` it leaves out empty fields, which vary with Python's version."""
    nodes = map(ast.iter_fields, ast.walk(ast.parse(text)))
    return ascii([[(name, _brief(part)) for name, part in fields if part not in (None, [])] for fields in nodes])


def _brief(part: Any) -> Any:
    if isinstance(part, list):
        return [*map(_brief, part)]
    return type(part).__name__ if isinstance(part, ast.AST) else part


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
