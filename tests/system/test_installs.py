"""It runs where nothing but its database can be written, and beside a second run of itself."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ratings
from ratings.store import schema
from simulate.atomic_files import atomic_write

ROOT = Path(__file__).parents[2]
JOB = """
import json, sys, ratings
measure, selfplay = ratings.measure, ratings.selfplay
print(flush=True)
sys.stdin.readline()
rows = measure("pasa", "fairness", agent="random", matches=2000).to_json()
selfplay("pasa", agents=["random"], players=4, matches=500)
played = ratings.sql("SELECT count(*), sum(hash(match_id, player, place))::TEXT FROM results").to_json()
print(json.dumps([rows, played]))
"""
CONFINED = """
import os, ratings
assert ratings.__file__.startswith(os.environ["PYTHONPATH"])
assert not os.access(os.path.dirname(ratings.__file__), os.W_OK) and not os.access(os.environ["HOME"], os.W_OK)
ratings.ingest()
print(ratings.perft("pasa", 2).to_json())
ratings.report(out="report")
"""
KERNELS = """
from simulate.compiler.jit import INT, compiled, entry

@entry
def half(number):
    return number / 2

def times(factor):
    def scaled(number):
        return factor * number
    return compiled(scaled, INT(INT))
"""


@pytest.mark.slow
def test_it_runs_from_a_read_only_install_without_a_writable_home(tmp_path, db):
    install, home = tmp_path / "install", tmp_path / "install" / "home"
    for package in ("ingest", "ratings", "reports", "simulate", "data"):
        name = package.replace("data", "ratings_data")
        shutil.copytree(ROOT / package, install / name, ignore=shutil.ignore_patterns("__pycache__"))
    home.mkdir()
    files = sorted(install.rglob("*"))
    subprocess.run(["chmod", "-R", "a-w", install], check=True)
    # Root keeps to the modes once it has no capabilities.
    confine = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.getuid() == 0)
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(install)}
    done = subprocess.run([*confine, sys.executable, "-c", CONFINED], env=environment, capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", install], check=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == ratings.perft("pasa", 2).to_json()
    assert "data:image/png" in Path("report/index.html").read_text()
    assert sorted(install.rglob("*")) == files


def together(count, db, cache):
    """The results of runs that start their work at the same moment."""
    environment = os.environ | {"RATINGS_DB": str(db), "RATINGS_CACHE": str(cache), "RATINGS_LOCK_WAIT": "120"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    runs = [subprocess.Popen([sys.executable, "-c", JOB], env=environment, **pipes) for _ in range(count)]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        os.write(run.stdin.fileno(), b"\n")
    ends = [run.communicate() for run in runs]
    assert [(run.returncode, err.decode()) for run, (_, err) in zip(runs, ends, strict=True)] == [(0, "")] * count
    return [json.loads(out) for out, _ in ends]


def stamps(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_two_runs_at_once_share_a_cold_cache_and_a_new_database(tmp_path, db):
    first, second = together(2, db, cache := tmp_path / "cache")
    left = stamps(cache)
    assert {path.suffix for path in left} == {".nbc"}
    assert together(1, tmp_path / "alone.duckdb", cache) == [first] == [second]
    assert stamps(cache) == left, "the third run compiled something"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alone.duckdb", "cache", "ratings.duckdb"]


def test_a_database_that_another_run_creates_first_is_kept(tmp_path, monkeypatch):
    db = tmp_path / "new.duckdb"  # the default one is copied into place, and never created
    ratings.ingest(db=(rival := tmp_path / "rival.duckdb"))
    create = schema.create
    monkeypatch.setattr(schema, "create", lambda con: (create(con), rival.rename(db)))
    assert ratings.ingest(db=db)["added"].sum() == 0


@pytest.fixture
def evaluate(tmp_path):
    """Evaluates an expression on KERNELS in a new process."""
    (tmp_path / "kernels.py").write_text(KERNELS)

    def run(expression, cache="cache", first=""):
        command = [sys.executable, "-B", "-c", f"from kernels import *\n{first}\nprint({expression})"]
        environment = os.environ | {"RATINGS_CACHE": str(tmp_path / cache)}
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    return run


def test_runs_that_compile_other_forms_of_a_function_at_once_do_not_mix_them(evaluate, tmp_path):
    """Each finds the cache empty, and the second one's machine code is written last."""
    assert evaluate("times(2)(10), half(3)") == "20 1.5"
    assert evaluate("times(3)(10), half(0.5)", cache="second") == "30 0.25"
    shutil.copytree("second", "cache", ignore=shutil.ignore_patterns("*.nbi"), dirs_exist_ok=True)
    left = stamps(tmp_path / "cache")
    assert evaluate("times(2)(10), times(3)(10), half(3), half(0.5)") == "20 30 1.5 0.25"
    assert stamps(tmp_path / "cache") == left


def test_damaged_files_are_compiled_again_and_a_full_disk_is_no_error(evaluate, tmp_path):
    expression, answer = "times(2)(10), times(3)(10), half(3)", "20 30 1.5"
    assert evaluate(expression) == answer
    emptied, cut, changed = files = sorted((tmp_path / "cache").rglob("*.nbc"))
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:1000])
    changed.write_bytes(changed.read_bytes().replace(b"\0\0\0\0", b"\1\2\3\4"))
    damaged = stamps(tmp_path / "cache")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert evaluate(expression, first=limit) == answer
    assert stamps(tmp_path / "cache") == damaged
    cut.with_name(f"{cut.name}.{'0' * 16}.partial").write_bytes(b"what a killed run left")
    assert evaluate(expression) == answer
    mended = stamps(tmp_path / "cache")
    assert sorted(mended) == files and all(mended[path] != damaged[path] for path in files)


def test_two_writers_of_one_file_both_succeed_and_leave_one_whole(tmp_path):
    """So are weights written, and checkpoints. Processes in two containers may well have one id."""
    path = tmp_path / "kept" / "weights[1].npz"
    with atomic_write(path) as slow:
        slow.write(b"slow")
        with atomic_write(path) as quick:
            quick.write(b"quick")
            assert not path.exists()
        slow.write(b" and late")
    assert [(file, file.read_bytes()) for file in path.parent.iterdir()] == [(path, b"quick")]
