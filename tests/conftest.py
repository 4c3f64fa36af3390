"""Fixtures for all tests: a scratch database, the command line, and the real data beside the checkout."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from ratings.cli.main import main
from ratings.store import database
from simulate.games import game_names

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

# Each game takes seconds to compile, so `make test` plays only these. Between them they have dice, hidden cards, teams,
# amounts, simultaneous choice, more than two seats, and none of those.
QUICK_GAMES = {"tic-tac-toe", "connect-four", "pig", "ur", "kuhn-poker", "agram", "whist", "rock-paper-scissors"}


def pytest_collection_modifyitems(items):
    """Mark as slow the tests of one built-in game, unless it is a quick one or was edited since the last commit."""
    slow_games = set(game_names()) - QUICK_GAMES - edited_games()
    for item in items:
        if item.path.is_relative_to(ROOT / "tests" / "simulate") and games_tested(item) & slow_games:
            item.add_marker(pytest.mark.slow)


def games_tested(item):
    """The games that a test may be about, going by the name of its file and by its parameters."""
    words = [item.path.stem.removeprefix("test_").replace("_", "-")]
    if hasattr(item, "callspec"):
        words += [value for value in item.callspec.params.values() if isinstance(value, str)]
    return {word.partition(":")[0] for word in words}


def edited_games():
    if not (ROOT / ".git").exists():
        return set()
    status = subprocess.run(["git", "status", "--short", "simulate/games"], cwd=ROOT, capture_output=True, text=True)
    return {Path(line.split()[-1]).stem.replace("_", "-") for line in status.stdout.splitlines()}


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time, which would give a test another name in each worker."""
    return argname if isinstance(val, bytes) else None


class Run(NamedTuple):
    """What a command did."""

    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """A database with its tables and no rows."""
    path = tmp_path_factory.mktemp("empty") / "ratings.duckdb"
    with database.writing(path):
        return path


@pytest.fixture(autouse=True)
def db(tmp_path, monkeypatch, empty_database):
    """Every test gets its own default database, in its own working folder.

    Where the program would create that file, an empty one is copied, since making the tables takes as long as a load.
    """
    path = tmp_path / "ratings.duckdb"
    create = database._ensure_file

    def copy_or_create(wanted):
        if wanted == path and not os.path.lexists(path):
            shutil.copy(empty_database, path)
        create(wanted)

    monkeypatch.setattr(database, "_ensure_file", copy_or_create)
    monkeypatch.setenv("RATINGS_DB", str(path))
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.chdir(tmp_path)
    return path


@pytest.fixture(scope="session", autouse=True)
def weights_folder(tmp_path_factory):
    """`td` keeps its weights for the length of the session, and never meets the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RATINGS_WEIGHTS", str(tmp_path_factory.mktemp("weights")))
        yield


@pytest.fixture(scope="session", autouse=True)
def ctrl_c():
    """Ctrl-C reaches the tests and their subprocesses, even in a background job, which a shell starts deaf to it."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process: `cli("sql", "SELECT 1")`."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ratings", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def rows(cli):
    """Runs a command that must succeed, and gives its rows."""

    def run(*arguments):
        result = cli(*arguments, "--format", "json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder of real data. It belongs to others, so it is not part of the project."""
    if not (SHARED / "data").is_dir():
        message = "the real data in ../shared is absent"
        if os.environ.get("RATINGS_REQUIRE_ALL"):
            pytest.fail(message)
        pytest.skip(message)
    return SHARED
