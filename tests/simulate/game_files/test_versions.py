"""What counts as a change to a game file."""

import subprocess
import sys

import pytest

from simulate.game_files import source
from simulate.games import load_game
from simulate.learning import weights

RACE = """\
from simulate.compiler import bits
from simulate.compiler.jit import kernel
from simulate.core.game import BODY, OVER, TURN, Game, award, new_state
from simulate.games._shared.sets import list_word


@kernel
def legal(state, moves):
    return list_word(bits.bit(1) | bits.bit(2), 0, moves, 0)


def apply(state, move):
    state[BODY] += move
    state[BODY + 1] = state[TURN]
    state[TURN] = OVER if state[BODY] >= 7 else 1 - state[TURN]


def payoffs(state, out):
    award(out, 1 - 2 * state[BODY + 1])


def features(state, seat, inputs, amounts):
    inputs[0], amounts[0] = state[BODY], 1.0
    return 1


def build():
    rules = {"legal": legal, "apply": apply, "payoffs": payoffs, "features": features}
    return Game(start=new_state(BODY + 2), width=2, inputs=9, **rules)
"""
RESTYLED = "# A race to seven\n\n" + RACE.replace(">= 7", ">= (\n7  # the goal\n)").replace('"', "'")
EDITS = [
    (">= 7", ">= 8"),
    (">= 7", "> 7"),
    ("1.0", "1"),
    ("1 - state[TURN]", "state[TURN] - 1"),
    ("BODY + 2", "TURN + 2"),
    ("def build():", "def build("),
]


def race(text):
    return load_game("/games/race.py", text)  # no such file is read, and a fixed path finds the compile cache


def test_comments_and_layout_change_neither_digest_nor_version():
    assert source.is_digest_of(source.digest(RACE), RESTYLED)
    assert race(RESTYLED).version == race(RACE).version


def test_an_edit_of_the_code_changes_the_version_and_the_weights_that_fit():
    edited = race(RACE.replace(*EDITS[0]))
    assert edited.version != race(RACE).version
    assert weights.kept_path(edited) != weights.kept_path(race(RACE))


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_of_the_code_changes_the_digest(edit):
    assert not source.is_digest_of(source.digest(RACE), RACE.replace(*edit))


def test_a_statement_that_moves_into_a_block_changes_the_digest():
    assert source.digest("if a:\n  b\n  c") != source.digest("if a:\n  b\nc")


def test_a_digest_is_the_same_on_every_python():
    """Python 3.15 gives imports a further field, and 3.12.1 ends a nested format with an empty text."""
    assert source.digest('import a\nfrom b import c\nf"{a:>{c}}"') == "aa810894bfd3831f"


def test_a_file_is_read_and_digested_without_numba():
    script = "import sys; from simulate.game_files import source; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
