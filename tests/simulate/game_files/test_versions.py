"""What counts as a change to a game file, and files, digests and weights from release 0.1.0."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simulate import games
from simulate.agents import load_agent
from simulate.errors import SpecError
from simulate.game_files import digests, source
from simulate.games import load_game
from simulate.learning import weights

FIXTURES = Path(__file__).parents[2] / "fixtures"
RACE = (FIXTURES / "race.py.txt").read_text()
# What release 0.1.0 made of that file.
VERSION, DIGEST, WEIGHTS = 45761297903652, "8c1b46337a86b101", FIXTURES / "race-py-1aa983ab8b89d437.npz"
RESTYLED = "# A race to seven\n\n" + RACE.replace(">= 7", ">= (\n7  # the goal\n)").replace('"', "'")
EDITS = [
    (">= 7", ">= 8"),
    (">= 7", "> 7"),
    ("1.0", "1"),
    ("1 - state[TURN]", "state[TURN] - 1"),
    ("BODY + 2", "TURN + 2"),
]


def race(text):
    return load_game("race.py", text)


def test_comments_and_layout_change_neither_digest_nor_version():
    assert digests.is_digest_of(digests.digest(RACE), RESTYLED)
    assert race(RESTYLED).version == race(RACE).version
    assert not set(race(RACE.replace(*EDITS[0])).versions) & set(race(RACE).versions)


@pytest.mark.parametrize("edit", [*EDITS, ("def build():", "def build(")])
def test_an_edit_of_the_code_changes_the_digest(edit):
    assert not any(digests.is_digest_of(stored, RACE.replace(*edit)) for stored in (DIGEST, digests.digest(RACE)))


def test_a_statement_that_moves_into_a_block_changes_the_digest():
    assert digests.digest("if a:\n  b\n  c") != digests.digest("if a:\n  b\nc")


def test_what_the_release_stored_holds_while_the_file_is_unchanged(tmp_path, monkeypatch):
    assert digests.is_digest_of(DIGEST, RACE) and VERSION in race(RACE).versions
    monkeypatch.setenv("RATINGS_WEIGHTS", str(tmp_path))
    kept = Path(shutil.copy(WEIGHTS, tmp_path))
    assert (load_agent("td").knowledge(race(RACE)).learned == weights.read(kept, race(RACE))[1].weights).all()
    assert list(tmp_path.glob("*.npz")) == [kept]
    with pytest.raises(SpecError, match="another version"):
        weights.read(kept, race(RACE.replace(*EDITS[0])))


def test_a_file_is_read_and_digested_without_numba():
    script = "import sys; from simulate.game_files import digests, source; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_file_with_the_imports_of_the_release_is_solved(rows):
    Path("race.py").write_text(RACE)
    assert rows("solve", "race.py")[0]["value"] == 1  # the first seat goes to 1, 4 and 7


@pytest.mark.parametrize("name", games.game_names())
def test_a_copy_of_any_built_in_game_of_the_release_finds_its_imports(name):
    text = Path(games.__file__).with_name(f"{name.replace('-', '_')}.py").read_text()
    for new, old in (("core.game", "protocol"), ("core.rng", "streams"), (r"compiler\.", ""), (r"_shared\.", "_")):
        text = re.sub(rf"(?<=\.){new}", old, text)
    assert (source.run(Path("copy.py"), text, "").build().start == load_game(name).start).all()


def test_the_names_that_the_trick_games_of_the_release_import_are_kept():
    names = "HAND, HEARTS, PENALTY_CARDS, PLAYERS, QUEEN_OF_SPADES, SEAT, TAKEN, TRUMPS, TURNED_TRUMP, UNPLAYED, WINNER"
    copy = source.run(Path("copy.py"), f"from simulate.games._tricks import {names}, trick_game", "")
    whist = load_game("whist")
    assert (copy.trick_game(whist.payoffs, whist.evaluate, style=copy.TURNED_TRUMP).start == whist.start).all()
