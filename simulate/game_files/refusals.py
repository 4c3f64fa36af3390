"""Numba's refusals, in a designer's words."""

import re
from pathlib import Path

from simulate.game_files.slips import CHANGES, DIVISION, LOOP, RAGGED, no_attribute

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_INNERMOST = re.compile(r"(?s).*(?:specific error:|^)\s*(?:\w+Error: )?(?:Failed in [^\n]*\n)?\s*([^\n]*)(.*)")
_NONE = "Let each function that it calls return a number on every path, and use -1 for nothing."
# What numba says, and what it means. The first that fits is told.
_REASONS = (
    (r"Cannot modify readonly array|setitem\(readonly", f"rules cannot change a global array. {CHANGES}"),
    (
        r"Cannot unify (.+) and (.+?) for '([A-Za-z_]\w*)",
        "'{2}' is {0} in one place and {1} in another. Use two names.",
    ),
    (r"Can't unify return type", "this function returns different kinds of value. Return one kind on every path."),
    (r"array index type float|>>> (?:getitem\(.*, |range\(.*)float64\)|<class 'range'>.*float64", DIVISION),
    (r">>> (?:getitem|iter|getiter)\(Tuple|Invalid use of getiter with parameters \(Tuple", RAGGED),
    (r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)", f"{{1}}.{{0}} cannot be compiled. {LOOP}"),
    (r"Unknown attribute '(append|count|index|pop|remove|extend|insert)' of type (?:readonly )?array", ""),
    (
        r"Unknown attribute 'bit_\w+'",
        "a number has no methods in compiled rules. Count its bits in a loop: x >> i & 1.",
    ),
    (r"Unknown attribute '(\w+)' of type (.+)", f"{{1}} has no '{{0}}' in compiled rules. {LOOP}"),
    (r'Cannot bind .* due to "TypeError: ([^"]+)"', "a call does not fit its function: {0}."),
    (r"list\(undefined\)", "nothing shows what this empty list holds. Append a number to it, or use np.zeros(n)."),
    (r">>> setitem\((?:Uni)?Tuple", f"a tuple cannot be changed. {CHANGES}"),
    (
        r">>> setitem\(array.*, (none|unicode_type|Literal\[str\])",
        "a cell holds a number, not {0}. Use a named constant.",
    ),
    (r">>> [^\n]*\bnone\b", f"this uses None as a number. {_NONE}"),
    (r"unexpected keyword argument '(\w+)'", f"this call takes no {{0}}= in compiled rules. {LOOP}"),
    (r">>> (\w+)\(([^\n]+)\)", "'{0}' cannot be compiled for {1}. Keep to numbers and arrays, and write a for loop."),
)
_KINDS = (
    (r"(?:readonly )?array\(\w+, \w+, \w+\)", "an array"),
    (r"(?:reflected )?list\(.*?\)<iv=.*?>", "a list"),
    (r"(?:Uni)?Tuple\((?:[^()]|\([^()]*\))*\)", "a tuple"),
    (r"Literal\[str\](?:\(.*?\))?|unicode_type", "text"),
    (r"Literal\[int\]\(-?\d+\)|\bu?int\d+", "a whole number"),
    (r"\bfloat\d+", "a fraction"),
    (r"Literal\[bool\]\(\w+\)|\bbool\b", "a truth value"),
    (r"\bnone\b", "None"),
)


def line_of(error: Exception, path: str) -> int | None:
    """The line of the file that is at fault. Numba names the innermost place first."""
    place = re.search(rf'{re.escape(Path(path).name)}(?:", line | \()(\d+)', _COLOUR.sub("", str(error)))
    return int(place[1]) if place else None


def reason(error: Exception) -> str:
    """What is not allowed, and what to write instead."""
    innermost = _INNERMOST.match(_COLOUR.sub("", str(error)))
    assert innermost
    for form, text in _REASONS:
        if found := re.search(form, innermost.expand(r"\1\2")):
            return text.format(*map(_plain, found.groups())) if text else no_attribute("this", found[1])
    said = _plain(innermost[1].partition(". ")[0].rstrip("."))
    return f"this cannot be compiled: {said}. Keep to numbers, tuples, arrays, if and for."


def _plain(text: str) -> str:
    for form, kind in _KINDS:
        text = re.sub(form, kind, text)
    return text
