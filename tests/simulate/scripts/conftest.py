"""Compiling scripts without the engine's kernels round them, which is all that most tests here need."""

import textwrap
from pathlib import Path

import pytest

from simulate import specs
from simulate.core.error_lines import tracing
from simulate.game_files import source
from simulate.scripts.game import compile_script


@pytest.fixture
def script():
    """Return a function that compiles a script, given as text or as a path, and compares it with its twin."""

    def compiled(given, name="play", steps=200):
        path = given if isinstance(given, Path) else Path("/nowhere/game.py")
        text = given.read_text() if isinstance(given, Path) else textwrap.dedent(given).lstrip("\n")
        with tracing():
            play = getattr(source.run(path, text, name), name)
            made = compile_script(play, dict(list(specs.defaults(play).items())[1:]), None)
            made.compare_with_twin(steps)
        return made

    return compiled
