"""What is public stays, and the Python API does all that the command line does.

After adding to either, renew the listing:  python -m tests.ratings.test_surface > tests/ratings/surface.txt
"""

import inspect
import re
from pathlib import Path

import pytest
import typer

import ratings
import ratings.kit.deck
from ratings.cli.common import Style
from ratings.cli.main import app

LISTING = Path(__file__).with_name("surface.txt")
SET_BY_THE_ENGINE = [("ratings.kit.Game", name) for name in ("name", "spec", "text", "version")]
PAGE = Path(__file__).parents[2] / "docs" / "guide" / "python.md"


def commands(command=None, words=()):
    """Each command's words and its parameters, but for hidden ones."""
    command = command or typer.main.get_command(app)
    yield " ".join(words), [parameter for parameter in command.params if not parameter.hidden]
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*words, word))


def default(value):
    simple = value is None or isinstance(value, str | int | float | tuple)
    return f"default {value!r}" if simple else "optional"


def surface():
    """The facts about each name, command and parameter, under its owner and its own name."""
    found = {("formats", style.value): [] for style in Style}
    for module in (ratings, ratings.kit, ratings.kit.deck):
        for name in module.__all__:
            thing = getattr(module, name)
            error = inspect.isclass(thing) and issubclass(thing, Exception)
            found[module.__name__, name] = [f"is a {base.__name__}" for base in thing.__mro__[1:-2]] if error else []
            if inspect.isfunction(thing) or (inspect.isclass(thing) and not error):
                for at, one in enumerate(inspect.signature(thing).parameters.values(), 1):
                    facts = [f"position {at}"] if one.kind != one.KEYWORD_ONLY else []
                    facts += [] if one.default is one.empty else [default(one.default)]
                    found[f"{module.__name__}.{name}", one.name] = facts
    for words, parameters in commands():
        owner = f"$ ratings {words}".strip()
        found["$", owner[2:]] = []
        for at, one in enumerate((one for one in parameters if one.param_type_name == "argument"), 1):
            found[owner, f"argument {at}"] = ["repeats"] * (one.nargs == -1) + ["optional"] * (not one.required)
        for one in (one for one in parameters if one.param_type_name == "option"):
            facts = (
                ["flag" if one.is_flag else "value"] + ["repeats"] * one.multiple + ["optional"] * (not one.required)
            )
            found |= {(owner, flag): facts for flag in (*one.opts, *one.secondary_opts)}
    return {key: facts for key, facts in found.items() if key not in SET_BY_THE_ENGINE}


def breaks(pinned, now):
    """What a caller of the pinned surface could trip over: a fact that has gone, or a new thing that must be given."""
    gone = [key for key, facts in pinned.items() if key not in now or not set(facts) <= set(now[key])]
    called = {f"{owner}{' ' if owner == '$' else '.'}{name}" for owner, name in pinned}
    added = [key for key in now if key not in pinned and key[0] in called]
    return gone + [key for key in added if not any(fact.startswith(("default", "optional")) for fact in now[key])]


@pytest.fixture(scope="module")
def pinned():
    lines = [line.split(" | ") for line in LISTING.read_text().splitlines()]
    return {(owner, name): facts for owner, name, *facts in lines}


def test_what_was_public_still_is(pinned):
    assert breaks(pinned, surface()) == []


@pytest.mark.parametrize(
    ("key", "facts", "broken"),
    [
        (("ratings", "rate"), None, True),
        (("$ ratings rate", "--k"), None, True),
        (("ratings.rate", "system"), ["default 'fide'"], True),
        (("ratings.history", "players"), ["position 1"], True),
        (("ratings.rate", "new"), [], True),
        (("$ ratings rate", "--new"), ["value"], True),
        (("ratings.rate", "new"), ["default None"], False),
        (("ratings", "new"), [], False),
        (("$", "ratings new"), [], False),
    ],
)
def test_a_removal_is_noticed_and_an_addition_is_not(pinned, key, facts, broken):
    changed = {name: value for name, value in (pinned | {key: facts}).items() if value is not None}
    assert breaks(pinned, changed) == [key] * broken


def test_every_command_and_option_has_the_counterpart_that_the_manual_gives():
    section = PAGE.read_text().partition("## Commands and their functions")[2]
    table = {row[0]: row[1:] for row in re.findall(r"^\| `(.+?)` \| (.+?) \|(.*)\|$", section, re.MULTILINE)}
    found = {words: parameters for words, parameters in commands() if words}
    functions = {words: re.findall(r"\w+", names) for words, (names, _) in table.items()}
    assert table.keys() == found.keys()
    assert sorted(name for names in functions.values() for name in names) == [n for n in ratings.__all__ if n.islower()]
    for words, parameters in found.items():
        renamed = dict(re.findall(r"`(?:--)?(\w+)` is `(\w+)`", table[words][1].lower()))
        names = {one: one.opts[0].removeprefix("--").replace("-", "_") for one in parameters}
        names = {one: renamed.get(name, name) for one, name in names.items()}
        arguments = [name for one, name in names.items() if one.param_type_name == "argument"]
        for function in functions[words]:
            takes = list(inspect.signature(getattr(ratings, function)).parameters)
            lacks = re.findall(rf"`{function}` [^.]*takes no `(\w+)`", table[words][1])
            first = re.findall(rf"`{function}` takes `(\w+)` first", table[words][1])
            assert set(names.values()) - {*takes, *lacks, *functions[words], "format", "db"} == set(), words
            assert takes[: len(first + arguments)] == first + arguments, words


if __name__ == "__main__":
    for key, facts in sorted(surface().items()):
        print(" | ".join([*key, *facts]))
