"""Every game in the registry keeps the protocol, and plays the same compiled, uncompiled and from a warm cache."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from simulate import games
from simulate.core.game import Game
from simulate.games import game_names
from tests.simulate.playing import check_game, transcript

VARIANTS = ["tic-tac-toe:size=5,line=4,skill=0.5"]


class OtherInterpreter:
    """A second Python process that plays the transcripts of games. It starts when first asked, and after a crash."""

    def __init__(self, error_log, **environment):
        self._error_log = error_log
        self._environment = environment
        self._process = None

    def play(self, spec):
        """Return the game's transcript as that process plays it, and how many functions it had to compile."""
        if self._process is None:
            self._start()
        print(spec, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            self.stop()
            pytest.fail(f"the other interpreter crashed on {spec}:\n{self._error_log.read_text()}")
        return json.loads(answer)

    def stop(self):
        """End the process, if it runs."""
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _start(self):
        with self._error_log.open("w") as errors:
            self._process = subprocess.Popen(
                [sys.executable, "-W", "error::RuntimeWarning", "-m", "tests.simulate.playing"],
                cwd=Path(__file__).parents[3],
                env=os.environ | self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )


@pytest.fixture(scope="session")
def uncompiled(tmp_path_factory):
    """An interpreter that plays all games as plain Python."""
    interpreter = OtherInterpreter(tmp_path_factory.mktemp("uncompiled") / "errors.txt", NUMBA_DISABLE_JIT="1")
    yield interpreter
    interpreter.stop()


@pytest.fixture(scope="session")
def from_cache(tmp_path_factory):
    """An interpreter that should find the machine code of each game in the cache, once this process has played it."""
    interpreter = OtherInterpreter(tmp_path_factory.mktemp("from_cache") / "errors.txt")
    yield interpreter
    interpreter.stop()


@pytest.mark.parametrize("spec", game_names() + VARIANTS)
def test_game_conforms(spec, uncompiled, from_cache):
    check_game(spec)
    expected = {"transcript": transcript(spec), "compiled": 0}
    assert uncompiled.play(spec) == expected
    assert from_cache.play(spec) == expected


def test_no_function_of_a_game_is_passed_over_for_a_misspelt_name():
    """`functions_in` takes functions by name, so one named `evalute` would leave its game without an evaluation."""
    found_by_name = {"build", *Game.__annotations__}
    for path in Path(games.__file__).parent.glob("[a-z]*.py"):
        source = path.read_text()
        defined = set(re.findall(r"(?m)^def (\w+)", source))
        for name in defined - found_by_name:
            mentions = re.findall(rf"\b{name}\b", source)
            assert len(mentions) > 1, f"nothing uses {name} in {path.name}"
