"""The compile cache, and calls through pointers."""

import dataclasses
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from simulate.games import load_game
from tests.simulate.playing import play

OUTER = """
from own.inner import inner
from simulate.compiler.jit import entry

@entry
def outer(cells):
    return inner(cells)
"""
INNER = """
from simulate.compiler.jit import kernel

@kernel
def inner(cells):
    return cells[{}]
"""


def run(folder, meanwhile="", **environment):
    script = f"import numpy, own.outer\n{meanwhile}\nprint(own.outer.outer(numpy.arange(10, 20)[:3]))"
    environment = os.environ | {"RATINGS_CACHE": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"} | environment
    return subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture
def package(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "outer.py").write_text(OUTER)
    (tmp_path / "own" / "inner.py").write_text(INNER.format(1))
    return tmp_path


@pytest.mark.slow
def test_the_cache_sees_an_edit_in_another_file_and_the_bounds_flag(package):
    assert run(package).stdout == "11\n"
    assert list((package / "cache").rglob("*.nbc"))
    (package / "own" / "inner.py").write_text(INNER.format(5))
    assert run(package).stdout == "15\n"
    assert "IndexError" in run(package, NUMBA_BOUNDSCHECK="1").stderr


@pytest.mark.parametrize("edit", ["shutil.copy", "os.replace"])  # a moved file keeps its older date
def test_an_edit_between_import_and_first_call_leaves_no_old_code_in_the_cache(package, edit):
    (package / "edited.py").write_text(INNER.format(2))
    assert run(package, f"import os, shutil; {edit}('edited.py', 'own/inner.py')").stdout == "11\n"
    assert run(package).stdout == "12\n"


def test_a_source_that_is_dated_ahead_is_still_cached(package):
    os.utime(package / "own" / "inner.py", (time.time() + 3600,) * 2)
    assert run(package).stdout == "11\n" and list((package / "cache").rglob("*.nbc"))


def test_only_our_own_folders_are_deleted_and_only_after_30_days_without_use(package):
    def folder(name, days, *files):
        (path := package / "cache" / name).mkdir(exist_ok=True)
        for file in files:
            (path / file).touch()
        os.utime(path, (time.time() - days * 86400,) * 2)
        return path

    run(package)
    (code,) = (package / "cache").rglob("*.nbc")
    used = folder(code.parent.name, 40)
    folder("a" * 20, 31, code.name, f"{code.name}.{'0' * 16}.partial", f"game_{'0' * 16}.checked")
    kept = [folder("b" * 20, 29, code.name), folder("c" * 20, 99, code.name, "notes.txt"), folder("d" * 20, 99)]
    kept += [folder("saved", 99, code.name), package / "cache" / ("e" * 20)]
    kept[-1].symlink_to("saved")
    assert run(package).stdout == "11\n"
    assert set((package / "cache").iterdir()) == {used, *kept} and len(list(package.glob("cache/*/*.nbc"))) == 5
    assert time.time() - used.stat().st_mtime < 86400


@pytest.mark.parametrize("line", ["import llvmlite.ir", "from numba import extending", "from numba.core import cpu"])
def test_the_lint_keeps_numbas_internals_to_the_compiler(line):
    def faults(path):
        command = [sys.executable, "-m", "ruff", "check", "--no-cache", "--stdin-filename", path]
        return subprocess.run(command, input=line, cwd=Path(__file__).parents[3], capture_output=True, text=True).stdout

    assert "TID251" in faults("simulate/core/new.py") and "TID251" not in faults("simulate/compiler/new.py")


def test_it_runs_where_no_cache_can_be_written(package):
    (package / "cache").write_text("a file, where the folder should be")
    assert run(package).stdout == "11\n"


def broken_apply(state, move):
    raise ValueError("a fault in the rules")


def test_an_error_in_a_game_comes_out_of_the_match_loop():
    with pytest.raises(ValueError, match="a fault in the rules"):
        play(dataclasses.replace(load_game("tic-tac-toe"), apply=broken_apply), ["pipmc"], 1)


@pytest.mark.slow
def test_only_the_games_that_a_command_uses_are_compiled(tmp_path):
    script = "import ratings; ratings.games(); ratings.perft('pasa', 2)"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"RATINGS_CACHE": str(tmp_path)}, check=True)
    modules = {path.name.partition(".")[0] for path in tmp_path.rglob("*.nbc")}
    assert {name for name in modules if name[0] != "_"} - {"perft", "game", "rules"} == {"pasa"}
