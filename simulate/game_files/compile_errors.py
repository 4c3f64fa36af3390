"""Numba's compile errors, in a game designer's words.

Numba gives the cause of an error only as English text, so the regular expressions here match its wording. That is one
reason why `pyproject.toml` pins its version. `tests/simulate/game_files/test_mistakes.py` shows whether they still fit.
"""

import re
from pathlib import Path

USE_CELLS = "Keep all that changes in cells of state."
FRACTION_AS_INDEX = "/ gives a fraction, and an index or a range needs a whole number. Divide with //."
_USE_LOOP = "Write a for loop."

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# Numba nests the error of a called function within its caller's. This finds the innermost, without its headings.
_INNERMOST_ERROR = re.compile(r"(?s).*(?:specific error:|^)\s*(?:\w+Error: )?(?:Failed in [^\n]*\n)?\s*(.*)")
_LIST_METHOD = re.compile(
    r"Unknown attribute '(append|count|index|pop|remove|extend|insert)' of type (?:readonly )?array"
)

# What numba says, and what that means, with a place for each group. The first pattern that matches is used.
_REASONS = (
    (
        r"Cannot modify readonly array|setitem\(readonly",
        f"rules cannot change a global array. {USE_CELLS}",
    ),
    (
        r"Cannot unify (.+) and (.+?) for '([A-Za-z_]\w*)",
        "'{2}' is {0} in one place and {1} in another. Use two names.",
    ),
    (
        r"Can't unify return type",
        "this function returns different kinds of value. Return one kind on every path.",
    ),
    (
        r"array index type float|>>> (?:getitem\(.*, |range\(.*)float64\)|<class 'range'>.*float64",
        FRACTION_AS_INDEX,
    ),
    (
        r">>> (?:getitem|iter|getiter)\(Tuple|Invalid use of getiter with parameters \(Tuple",
        "a tuple whose parts differ in length or kind cannot be indexed by a variable, or looped over. Make them "
        "alike, as by padding short rows with -1.",
    ),
    (
        r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)",
        "{1}.{0} cannot be compiled. " + _USE_LOOP,
    ),
    (
        r"Unknown attribute 'bit_\w+'",
        "a number has no methods in compiled rules. Count its bits in a loop: x >> i & 1.",
    ),
    (
        r"Unknown attribute '(\w+)' of type (.+)",
        "{1} has no '{0}' in compiled rules. " + _USE_LOOP,
    ),
    (
        r'Cannot bind .* due to "TypeError: ([^"]+)"',
        "a call does not fit its function: {0}.",
    ),
    (
        r"list\(undefined\)",
        "nothing shows what this empty list holds. Append a number to it, or use np.zeros(n).",
    ),
    (
        r">>> setitem\((?:Uni)?Tuple",
        f"a tuple cannot be changed. {USE_CELLS}",
    ),
    (
        r">>> setitem\(array.*, (none|unicode_type|Literal\[str\])",
        "a cell holds a number, not {0}. Use a named constant.",
    ),
    (
        r">>> [^\n]*\bnone\b",
        "this uses None as a number. Let each function that it calls return a number on every path, and use -1 for "
        "nothing.",
    ),
    (
        r"unexpected keyword argument '(\w+)'",
        "this call takes no {0}= in compiled rules. " + _USE_LOOP,
    ),
    (
        r">>> (\w+)\(([^\n]+)\)",
        "'{0}' cannot be compiled for {1}. Keep to numbers and arrays, and write a for loop.",
    ),
)

# Numba's names of types, and the plain words for them.
_TYPE_NAMES = (
    (r"(?:readonly )?array\(\w+, \w+, \w+\)", "an array"),
    (r"(?:reflected )?list\(.*?\)<iv=.*?>", "a list"),
    (r"(?:Uni)?Tuple\((?:[^()]|\([^()]*\))*\)", "a tuple"),
    (r"Literal\[str\](?:\(.*?\))?|unicode_type", "text"),
    (r"Literal\[int\]\(-?\d+\)|\bu?int\d+", "a whole number"),
    (r"\bfloat\d+", "a fraction"),
    (r"Literal\[bool\]\(\w+\)|\bbool\b", "a truth value"),
    (r"\bnone\b", "None"),
)

_INSTEAD_OF_METHOD = {
    "append": "Write moves[n] = move, add 1 to n, and return n. In state, keep a count in a cell.",
    "count": "Write (state[a:b] == x).sum(), or a for loop.",
    "index": _USE_LOOP,
}


def line_of(error: Exception, path: str) -> int | None:
    """Return the line of the file `path` that a compile error blames, if any. Numba names the innermost place first."""
    place = re.search(rf'{re.escape(Path(path).name)}(?:", line | \()(\d+)', _without_colour(error))
    return int(place[1]) if place else None


def reason(error: Exception) -> str:
    """Return what a compile error says is not allowed, and what to write instead."""
    innermost = _INNERMOST_ERROR.match(_without_colour(error))
    assert innermost  # the pattern matches any text
    message = innermost[1]
    if method := _LIST_METHOD.search(message):
        return no_list_method("this", method[1])
    for pattern, meaning in _REASONS:
        if match := re.search(pattern, message):
            return meaning.format(*(_with_plain_types(group) for group in match.groups()))
    first_line = message.partition("\n")[0]
    first_sentence = first_line.partition(". ")[0].rstrip(".")
    return f"this cannot be compiled: {_with_plain_types(first_sentence)}. Keep to numbers, tuples, arrays, if and for."


def no_list_method(array: str, method: str) -> str:
    """Return the message for calling a list's method, such as `append`, on the array with the given name."""
    advice = _INSTEAD_OF_METHOD.get(method, "Read and write its cells by index.")
    return f"{array} is an array of fixed length, and has no '{method}'. {advice}"


def _without_colour(error: Exception) -> str:
    return _COLOUR_CODE.sub("", str(error))


def _with_plain_types(text: str) -> str:
    for pattern, words in _TYPE_NAMES:
        text = re.sub(pattern, words, text)
    return text
