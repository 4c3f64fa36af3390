"""Versions that the engine has confirmed are known without it, but only to the same program."""

import json
import subprocess
import sys

import pytest

from ratings.loading.shipped import load_shipped
from simulate.games import load_game

VERSION = load_game("ur").version


def asked(version):
    """In a new process: whether Ur has this version, and whether finding out loaded the engine."""
    code = f"""import sys, ratings
from ratings.store.versions import is_todays
print(is_todays("game", "ur", {version}), "numba" in sys.modules)"""
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.slow
def test_only_a_version_that_this_program_confirmed_spares_the_engine(tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGS_CACHE", str(tmp_path))
    file = tmp_path / "versions.json"
    file.write_text("[cut off")
    assert asked(VERSION) == ["True", "True"]
    assert asked(VERSION) == ["True", "False"]
    assert asked(VERSION + 1) == ["False", "True"]
    file.write_text(json.dumps({"program": "another", "confirmed": [f"game ur {VERSION + 1}"]}))
    assert asked(VERSION + 1) == ["False", "True"]


@pytest.mark.slow
def test_a_comparison_with_the_shipped_table_loads_the_engine_only_once(db, tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGS_CACHE", str(tmp_path))
    load_shipped(db)
    code = f"import sys, ratings; ratings.compare('forecast', db={str(db)!r}); print('numba' in sys.modules)"
    loaded = [subprocess.check_output([sys.executable, "-c", code], text=True).strip() for _ in range(2)]
    assert loaded == ["True", "False"]
