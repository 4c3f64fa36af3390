"""Every example in the manual is run, page by page and from the top down.

| A block marked | Is |
|---|---|
| `python file=NAME` | added to that file |
| `console` | run in a shell at its real size, and must print what it shows |
| `python`, `sql` | run; one with `>>>` is a doctest in `tests/ratings/test_api.py` |
| anything else | searched for `ratings` commands, which must succeed on tiny budgets |

A call that needs a live platform or a cluster has its arguments parsed and bound, and goes no further.
"""

import inspect
import io
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import ratings
from ratings.benchmark import diluted_chess
from ratings.verdicts import from_rules as rules_verdict
from simulate.experiments import Budget
from simulate.learning import training
from tests.system.props import results, write_props
from tests.system.test_docs import PAGES, shell

MOST = {"matches": 60, "work": 2_000_000, "players": 6}
EFFORT = 0.01  # of a study
PLATFORMS = {"ingest", "ingest_lichess", "ingest_chesscom", "ingest_fide", "ingest_ogs", "ingest_bga"}
BLOCK = re.compile(r"^```(.*)\n((?s:.*?))^```", re.MULTILINE)
COMMAND = re.compile(r'^(?:\$ )?ratings ((?:[^"\n]|"[^"]*")*)', re.MULTILINE)


def cheap(name, function):
    """A public function within the budgets of `MOST`."""
    signature = inspect.signature(function)

    def call(*arguments, **options):
        signature.bind(*arguments, **options)
        if name in PLATFORMS or options.get("scheduler"):
            raise SystemExit(0)
        if "effort" in signature.parameters:
            options["effort"] = min(options.get("effort", 1), EFFORT)
        if "matches" in signature.parameters:
            options |= {
                key: min(options.get(key) or most, most) for key, most in MOST.items() if key in signature.parameters
            }
        return function(*arguments, **options)

    return call


def shrink(patch):
    """Make small the budgets that commands take, and those that no option sets."""
    for name in ratings.__all__:
        if inspect.isfunction(function := getattr(ratings, name)):
            patch.setitem(vars(ratings), name, cheap(name, function))
    small, train = Budget(MOST["matches"], MOST["work"]), training.train
    patch.setattr(
        training, "train", lambda game, plan, *rest, **more: train(game, plan._replace(matches=60), *rest, **more)
    )
    patch.setattr(training, "_KNOWN", {})
    patch.setattr("ratings.engine.training.WORK", MOST["work"])
    patch.setattr(diluted_chess, "FITTED_SLOTS", 4000)
    patch.setattr(diluted_chess, "ASSUMED_SLOTS", 10_000)
    patch.setattr(rules_verdict, "budget_for", lambda method: small)


@pytest.fixture(scope="module")
def props(tmp_path_factory):
    """A folder with the files and the pools that examples name."""
    folder = tmp_path_factory.mktemp("props")
    write_props(folder)
    db = folder / "ratings.duckdb"
    ratings.ingest(db=db)
    ratings.new_game(folder / "template.py")
    ratings.ingest_file(folder / "hands", pool="poker", game="holdem", db=db)
    ratings.ingest_file(results(), pool="football", db=db)
    ratings.ingest_file(results(), pool="club", game="backgammon", db=db)
    with pytest.MonkeyPatch.context() as patch:
        shrink(patch)
        ratings.verdict("club", db=db)  # so that the examples find a verdict
    return folder


def run_command(cli, monkeypatch, line):
    """Run it in this process. A human player tries one number after another."""
    words = shlex.split(line, comments=True)
    sign, file = words[-2:] if words[-2:-1] in (["<"], [">"]) else (None, None)
    given = Path(file).read_bytes() if sign == "<" else b"1\n2\n3\n0\n" * 10_000
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
    result = cli(*(words[:-2] if sign else words))
    assert result.code == 0, f"ratings {line}\n{result.err}"
    if sign == ">":
        Path(file).write_text(result.out)


def has_examples(page):
    blocks = BLOCK.findall(page.read_text())
    return any((kind in ("python", "sql") and ">>>" not in code) or COMMAND.search(code) for kind, code in blocks)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in sorted(PAGES) if has_examples(page)], ids=lambda page: page.stem)
def test_a_pages_examples_run(page, request, cli, rows, monkeypatch, tmp_path):
    text = page.read_text()
    monkeypatch.setenv("RATINGS_WEIGHTS", str(tmp_path / "weights"))
    if "```console" not in text:  # such a page makes all that it needs
        shutil.copytree(request.getfixturevalue("props"), tmp_path, dirs_exist_ok=True)
        if "new-game my_game.py" not in text:
            Path("template.py").rename("my_game.py")
    shrink(monkeypatch)
    for kind, code in BLOCK.findall(text):
        if kind.startswith("python file="):
            with Path(Path(kind.partition("=")[2]).name).open("a") as file:
                file.write(code)
        elif kind == "console":
            for step in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                assert shell(command).split() == shown.split(), command
        elif kind == "sql":
            assert rows("sql", code)
        elif kind == "python" and ">>>" not in code:
            exec(code, {"ratings": ratings})
        else:
            for line in COMMAND.findall(code):
                run_command(cli, monkeypatch, line)
