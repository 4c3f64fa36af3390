"""The Python API does all that the command line does, as the manual's table says."""

import inspect
import re
from pathlib import Path

import typer

import ratings
from benchmarks import command_cases
from ratings.cli.main import app

PAGE = Path(__file__).parents[2] / "docs" / "guide" / "python.md"


def commands(command, words=()):
    """Yield the words of each command below `command`, with its visible parameters."""
    for word, subcommand in getattr(command, "commands", {}).items():
        yield " ".join([*words, word]), [parameter for parameter in subcommand.params if not parameter.hidden]
        yield from commands(subcommand, (*words, word))


COMMANDS = dict(commands(typer.main.get_command(app)))


def manuals_table():
    """Map each command in the manual's table to its functions, and to the text on how they differ from it."""
    section = PAGE.read_text().partition("## Commands and their functions")[2]
    rows = re.findall(r"^\| `(.+?)` \| (.+?) \|(.*)\|$", section, re.MULTILINE)
    return {command: (re.findall(r"\w+", functions), differences) for command, functions, differences in rows}


def test_the_manual_lists_every_command_and_function():
    table = manuals_table()
    assert table.keys() == COMMANDS.keys()
    documented = sorted(function for functions, _ in table.values() for function in functions)
    assert documented == [name for name in ratings.__all__ if name.islower()]


def test_every_option_has_the_counterpart_that_the_manual_gives():
    for command, (functions, differences) in manuals_table().items():
        renamed = dict(re.findall(r"`(?:--)?(\w+)` is `(\w+)`", differences.lower()))
        names = []
        arguments = []
        for parameter in COMMANDS[command]:
            name = parameter.opts[0].removeprefix("--").replace("-", "_")
            names.append(renamed.get(name, name))
            if parameter.param_type_name == "argument":
                arguments.append(names[-1])
        for function in functions:
            takes = list(inspect.signature(getattr(ratings, function)).parameters)
            lacks = re.findall(r"\w+", " ".join(re.findall(rf"`{function}` [^.]*takes no ([^.]*)", differences)))
            assert set(names) - {*takes, *lacks, *functions, "format", "db"} == set(), command
            assert takes[: len(arguments)] == arguments, command


def test_every_command_takes_db_and_format():
    for command, parameters in COMMANDS.items():
        assert {"--db", "--format"} <= {parameter.opts[0] for parameter in parameters}, command


def test_every_command_is_timed_by_the_benchmarks():
    timed = {name.partition(",")[0] for name in command_cases.CASES}
    assert timed | set(command_cases.ON_THE_WEB) == COMMANDS.keys()
