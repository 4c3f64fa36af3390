"""An absurd number is a usage error, in every option of every command."""

import math
import re
import resource
import subprocess
import sys
import typing
from pathlib import Path

import pytest
import typer

import ratings
from ratings.cli.main import app
from ratings.common.ranges import RANGES
from ratings.systems import System


def numeric_options(command, words=()):
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from numeric_options(subcommand, (*words, name))
    for option in command.params if words else ():
        if re.search(r"\b(int|float)\b", str(typing.get_type_hints(command.callback)[option.name])):
            yield pytest.param(command, words, option, id=" ".join([*words, option.name]))


OPTIONS = list(numeric_options(typer.main.get_command(app)))
PLACEHOLDERS = {"depth": 1, "skill": 1, "method": "order"}


def test_the_options_are_found():
    assert {"perft depth", "play opening", "rate tau", "coinflip skill"} <= {option.id for option in OPTIONS}


@pytest.mark.parametrize(("command", "words", "option"), OPTIONS)
def test_every_numeric_option_refuses_the_absurd(cli, db, command, words, option):
    for absurd in ["9" * 200, "-" + "9" * 200, "nan", "inf"]:
        needed = {other: PLACEHOLDERS.get(other.name, "x") for other in command.params if other.required}
        given = needed | {option: absurd}
        flags = [f"{one.opts[0]}={value}" for one, value in given.items() if one.param_type_name == "option"]
        rest = [value for one, value in given.items() if one.param_type_name == "argument"]
        result = cli(*words, *flags, "--", *rest)
        assert result.code == 2 and option.name.replace("_", "-") in result.err.splitlines()[-1].lower(), result.err
    assert not db.exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("selfplay tic-tac-toe --matches 1000000000000", "--matches must be at most 100,000,000"),
        ("selfplay tic-tac-toe --matches 1000000000000 --work 1000", "--matches must be at most 100,000,000"),
        ("selfplay tic-tac-toe --players 1000000000 --matches 10", "--players must be at most"),
        ("measure pig --method order --matches 1000000000000", "--matches must be at most 100,000,000"),
        ("measure pig --method selfplay-spread --matches 1000000000000 --work 1000", "--matches must be at most"),
        ("measure pig --method order --precision 1e-300", "--precision must be at least"),
        ("perft tic-tac-toe 1000000000", "depth must be at most"),
        ("play tic-tac-toe random random --opening 99999999999999999999", "--opening must be at most"),
        ("play tic-tac-toe random random --jobs 1000000", "--jobs must be at most"),
        ("rate p --k 40,1e308 --k-games 30", "--k must be at most"),
        ("rate p --system glicko2:tau=1e200", "--tau must be at most"),
    ],
)
def test_the_message_gives_the_limit(cli, command, message):
    result = cli(*command.split())
    assert (result.code, result.err.count("\n")) == (2, 1) and message in result.err


def test_beside_a_cap_on_work_a_measure_takes_any_number_of_matches(rows):
    (row,) = rows("measure", "pasa", "--method", "fairness", "--matches", 10**15, "--work", 100_000)
    assert 100 < row["n"] < 10_000


@pytest.mark.parametrize("system", ["elo", "fibs", "glicko2", "bradley-terry"])
def test_the_ends_of_the_ranges_give_finite_ratings(system):
    Path("p.csv").write_text("winner,loser,date\nA,B,2020-01-01\nB,C,2020-03-01\nC,A,2021-01-01\nA,C,2022-01-01\n")
    ratings.ingest_file("p.csv", pool="p")
    for name in RANGES.keys() & System(system).usual.keys():
        for end in RANGES[name][system == "fibs" and name == "k" :]:
            assert all(map(math.isfinite, ratings.rate("p", system=system, **{name: end})["rating"])), (name, end)


@pytest.mark.slow
def test_a_size_beyond_the_memory_is_a_usage_error():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    command = [Path(sys.executable).with_name("ratings"), "selfplay", "pasa", "--agent=random", "--matches=100000000"]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert done.returncode == 2 and "not enough memory for --matches 100000000" in done.stderr, done.stderr
