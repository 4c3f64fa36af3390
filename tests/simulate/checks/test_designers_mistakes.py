"""The mistakes that a designer makes in a flat game file, each told with its line and the file's own names."""

import dataclasses
import re
from pathlib import Path

import pytest

from simulate.errors import GameError
from simulate.games import load_game
from tests.simulate.checks.games import open_draw
from tests.simulate.checks.test_review import FOLDER, findings

BLANK = "    state[BONUS + 1 - seat] = 0\n"
FILL = "    state[BONUS + 1 - seat] = 1 + below(draw(stream), 2)\n"


def told(name, *edits):
    """Make the edits in a sound game, and return its mistakes and its warnings, each as one text."""
    text = (FOLDER / f"{name}.py").read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    Path("game.py").write_text(text)
    try:
        mistakes, warnings = findings(load_game("game.py"))
    except GameError as error:
        mistakes, warnings = [str(error)], []
    return "\n".join(mistakes), "\n".join(warnings)


def is_at(message, line_text):
    """Whether a message begins with the line of the file that has this text."""
    number = int(re.match(r"game.py, line (\d+): ", message)[1])
    return line_text in Path("game.py").read_text().splitlines()[number - 1]


@pytest.mark.parametrize("name", ["two_dice", "discards", "open_draw"])
def test_the_games_are_sound_and_their_face_down_discards_raise_no_alarm(name):
    assert findings(load_game(str(FOLDER / f"{name}.py"))) == ([], [])


def test_a_discard_to_another_seats_pile_is_a_warning():
    game = load_game(str(FOLDER / "open_draw.py"))
    start = game.start.copy()
    start[open_draw.OWN_PILES] = 0
    mistakes, (warning,) = findings(dataclasses.replace(game, start=start))
    assert not mistakes and "forgets it" in warning and "deck.DOWN + seat" in warning


@pytest.mark.parametrize(
    "edits",
    [[], [("def weight(", "def odds(")], [("moves[i] = i\n", "moves[i] = i if weight(state, i) else 0\n")]],
    ids=["as it is", "under another name", "called by legal"],
)
def test_a_weight_that_is_not_given_to_the_game_fails_it(edits):
    mistake, _ = told("two_dice", ("weight=weight, ", ""), *edits)
    assert is_at(mistake, "(state, outcome)") and re.search(r"equally likely. Add weight=\w+ to Game", mistake)


def test_an_evaluation_that_is_not_given_is_only_a_warning():
    mistakes, warning = told("two_dice", ("def build", "def evaluate(state, seat):\n    return 0.0\n\n\ndef build"))
    assert not mistakes and is_at(warning, "def evaluate") and "Add evaluate=evaluate" in warning


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edits", "line", "words"),
    [
        ([(BLANK, "    state[BONUS:] = 0\n")], "def conceal", r"blanks state\[BONUS\], which resample leaves blank"),
        ([(BLANK, f"{BLANK}    state[:2] = 0\n")], "def conceal", "the cells before it"),
        ([(FILL, "    state[BONUS + 1 - seat] = 1\n")], "def resample", r"true odds.*state\[BONUS \+ 1\]"),
        (  # play trips over this blank in `apply`, which divides by it
            [(FILL, "    pass\n"), ("move, seat)", "move, seat // min(1, state[BONUS] * state[BONUS + 1]))")],
            "def conceal",
            r"blanks state\[BONUS \+ 1\], which resample leaves blank",
        ),
    ],
)
def test_a_fault_in_the_files_own_hiding_is_not_laid_on_apply(edits, line, words):
    mistake, _ = told("discards", *edits)
    assert is_at(mistake, line) and re.search(words, mistake) and "apply" not in mistake


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("width=6", "width=2", "moves[i] = i", "width of 2"),
        ("SIZE = MOVER + 1", "SIZE = MOVER", "seat = state[MOVER]", r"5 cells of new_state\(size\)"),
        ("seat = state[MOVER]", "seat = state[TURN]", "def apply", "keep the mover in a cell"),
        ("state[MOVER] = 1", "state[MOVER] == 1", "==", "does nothing"),
        ("width=6,", "width=6, seats=3,", "def payoffs", "award writes two"),
        ("moves[i] = i", "moves[0] = i", "def legal", r"each once.*\n.*\n  after \d+ moves?, with \w+.* to act$"),
    ],
)
def test_a_mistake_has_its_line_and_a_remedy(old, new, line, words):
    mistake, _ = told("two_dice", (old, new))
    assert is_at(mistake, line) and re.search(words, mistake)


def test_cells_that_are_counted_from_0_are_named():
    mistakes, _ = told("two_dice", ("AT = BODY", "AT = 0"))
    assert "AT is 0, but the cells before BODY" in mistakes and "MOVER is 2" in mistakes


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("MOVER = AT + 2", "MOVER = AT + 1", "MOVER = AT + 1", r"the cell of state\[AT \+ seat\] for seat 1"),
        ("else 3", "else 5 / 2", "5 / 2", "a fraction is cut off"),
        ("state[AT] - state[AT + 1]", "state[AT] > state[AT + 1]", "def payoffs", "never put seat 1 ahead"),
        ("state[AT] - state[AT + 1]", "state[AT] - state[AT]", "def payoffs", "a draw of all"),
    ],
)
def test_what_plays_but_is_seldom_meant_is_a_warning(old, new, line, words):
    mistakes, warning = told("two_dice", (old, new))
    assert not mistakes and is_at(warning, line) and re.search(words, warning)
