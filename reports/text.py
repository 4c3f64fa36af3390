"""Text from outside, such as a player's name, made safe to show."""

import re

WIDTH = 100  # of a paragraph, and of a table where there is no terminal to fit

# Control characters steer a terminal, and no SVG may hold them. Nor may a name reverse the rest of its line.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Replace each run of control characters, line breaks included, with a space."""
    return _UNSAFE.sub(" ", text)


def printable(text: str) -> str:
    """Replace each run of control characters with a space, but keep the line breaks."""
    return "\n".join(map(one_line, text.split("\n")))
