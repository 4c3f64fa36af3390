"""The mistakes of a Python programmer: each is reported with its line and a remedy, and many in one run."""

import re
from pathlib import Path

import pytest

from simulate.errors import GameError
from simulate.games import load_game

pytestmark = pytest.mark.usefixtures("stable_folder")

HEAD = """
import copy, itertools, math, random
from collections import Counter
from dataclasses import dataclass
import numpy as np
from ratings.kit import *

@dataclass
class Card:
    rank: int

ACE, VALUES, POINTS, NEXT, PAIR, TALLY, total = Card(1), [1, 2], {1: 2}, ((1,), (0, 2)), (1, 2), np.zeros(3), 0

def nothing(state):
    state[BODY] = 0

def legal(state, moves):
    moves[0] = 0
    return 1

def payoffs(state, out):
    award(out, 0)

def build():
    return Game(start=new_state(BODY + 4), width=1, legal=legal, apply=apply, payoffs=payoffs)

def apply(state, move):
    state[TURN] = OVER
"""

# The line at fault is the last.
IN_TEXT = {
    "x = VALUES[move]": "'VALUES' is a list.*tuple",
    "x = POINTS[move]": "'POINTS' is a dict.*numbers for keys",
    "x = state[BODDY]": "Did you mean 'BODY'",
    "x = random.choice([1, 2])": "no random generator.*CHANCE",
    "x = np.random.default_rng().integers(6)": "no random generator.*CHANCE",
    "x = sum(cell for cell in state)": "generator expression.*square brackets",
    "x = any([cell > 0 for cell in state])": "any cannot be called.*np.any",
    "x = list(reversed(range(3)))": "reversed cannot be called.*-1",
    "x = Counter(state)": "Counter cannot be called.*np.zeros",
    "x = list(itertools.combinations(state, 2))": "itertools.combinations cannot be called.*for loop",
    "x = copy.deepcopy(state)": r"state.copy\(\)",
    "x = math.comb(4, move)": "math.comb cannot be called.*top of the file",
    "x = Card(move).rank": "class Card.*cells of state",
    "x = ACE.rank": "'ACE' is a Card",
    "x = state[move / 2]": "Divide with //",
    "state.append(move)": "fixed length.*count in a cell",
    "x = {cell for cell in state}": "set comprehension",
    "x, *rest = state": "Use slices",
    "if (x := len(state)) > 1: state[BODY] = x": "line of its own",
    "import os": "top of the file",
}
IN_TYPES = {
    "half = move / 2\na = state[half]": "Divide with //",
    "b = NEXT[move]": "differ in length.*padding",
    "c = state[BODY:].count(1)": r"has no 'count'.*\.sum\(\)",
    "d = move.bit_count()": "Count its bits in a loop",
    "TALLY[0] = 1": "global array.*cells of state",
    "PAIR[0] = 1": "tuple cannot be changed",
    "state[BODY] = None": "holds a number, not None",
    "state[BODY] = 'X'": "holds a number, not text",
    "e = nothing(state) + 1": "None as a number",
    "f = nothing(state, move)": "does not fit its function",
    "g = max([1, 2], key=abs)": "takes no key",
}


def messages_for(*statements):
    """Add the statements to `apply`, and return the message for the last line of each."""
    text = HEAD
    lines = []
    for statement in statements:
        text += "".join(f"    {line}\n" for line in statement.split("\n"))
        lines.append(text.count("\n"))
    Path("flawed.py").write_text(text)
    with pytest.raises(GameError) as error:
        load_game("flawed.py")
    by_line = {
        int(line): message for line, message in re.findall(r"(?m)^flawed.py, line (\d+): (.*)", str(error.value))
    }
    assert not re.search(r"numba|nopython|[^.]int64|Literal|unicode", "".join(by_line.values())), error.value
    assert sorted(by_line) == lines, error.value
    return [by_line[line] for line in lines]


@pytest.mark.parametrize("mistakes", [IN_TEXT, IN_TYPES])
def test_one_run_tells_them_all(mistakes):
    for message, wanted in zip(messages_for(*mistakes), mistakes.values(), strict=True):
        assert re.search(wanted, message), message


@pytest.mark.parametrize("mistake", IN_TEXT)
def test_what_is_told_from_the_text_is_indeed_refused(mistake):
    assert re.search(IN_TEXT[mistake], *messages_for(mistake))


def test_mistakes_in_several_functions_and_their_helpers_are_told_together():
    text = HEAD.replace("moves[0] = 0\n    return 1", "moves[0] = 0").replace("state[BODY] = 0", "state[BODY] = None")
    text = text.replace("award(out, 0)", "award(out, NEXT[state[BODY]][0])") + "    nothing(state)\n"
    Path("flawed.py").write_text(text)
    with pytest.raises(GameError, match=r"(?s)^3 mistakes.*not None.*legal must return a number.*differ in length"):
        load_game("flawed.py")


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("moves[0] = 0\n    return 1", "return [0]", "legal cannot return a list.*return how many"),
        ("award(out, 0)", "return 1, 0", r"payoffs cannot return a list. Write out\[i\]"),
        ("award(out, 0)", "out = [1, 0]", "new 'out', which the engine never sees"),
        ("state[TURN] = OVER", "state = state.copy()\n    state[TURN] = OVER", "new 'state'"),
        ("award(out, 0)", "award(out, len(range(state[BODY] / 2)))", "Divide with //"),
        ("award(out, 0)", "award(out, random.randint(-1, 1) * random.random())", "no random generator"),
    ],
)
def test_a_mistake_that_compiles_is_told_when_play_fails(old, new, wanted):
    Path("flawed.py").write_text(HEAD.replace(old, new))
    with pytest.raises(GameError, match=wanted):
        load_game("flawed.py")


def test_two_mistakes_on_one_line_are_both_told():
    Path("flawed.py").write_text(HEAD + "    state[BODY] = VALUES[sum(cell for cell in state)]\n")
    with pytest.raises(GameError, match=r"(?s)^2 mistakes.*is a list.*generator expression"):
        load_game("flawed.py")


def test_a_global_that_changes_is_told():
    Path("flawed.py").write_text(HEAD + "    global total\n    total += 1\n")
    with pytest.raises(GameError, match="cannot change a global variable"):
        load_game("flawed.py")


def test_a_file_that_compiles_is_not_refused_for_its_text():
    Path("odd.py").write_text(HEAD + "    state[BODY] = 0 * random.randrange(2)\n")
    assert load_game("odd.py").width == 1
