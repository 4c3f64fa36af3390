"""The rules that keep the code readable: documented public functions, small folders, and one meaning for a name."""

import ast
import collections
import doctest
import inspect
import re
import textwrap
from pathlib import Path

import pytest

import ratings
from ratings import _lazy

ROOT = Path(__file__).parents[2]
PACKAGES = ("ingest", "ratings", "reports", "simulate")
FUNCTIONS = [name for name in ratings.__all__ if name.islower()]
MOST_MODULES = 16


def section(name, heading):
    """The text under a heading such as "Args:" in a public function's docstring, or "" if there is none."""
    match = re.search(rf"^{heading}\n((?:(?: .*)?\n)*)", inspect.getdoc(getattr(ratings, name)) + "\n", re.MULTILINE)
    return textwrap.dedent(match[1]) if match else ""


def calls_in(example):
    """Yield the name and syntax of each call of `ratings.NAME` in an example, written as a doctest or as plain code."""
    code = "".join(part.source for part in doctest.DocTestParser().get_examples(example)) or example
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call):
            owner, _, name = ast.unparse(node.func).rpartition(".")
            if owner == "ratings":
                yield name, node


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_explains_each_parameter_and_its_result(name):
    explained = re.findall(r"^(\w+): \S", section(name, "Args:"), re.MULTILINE)
    assert sorted(explained) == sorted(inspect.signature(getattr(ratings, name)).parameters)
    assert section(name, "Returns:").strip()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_an_example_whose_calls_fit_the_signatures(name):
    calls = list(calls_in(section(name, "Example:")))
    assert name in [called for called, _ in calls]
    for called, call in calls:
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        inspect.signature(getattr(ratings, called)).bind(*call.args, **keywords)


def test_type_checkers_and_running_programs_find_the_same_names():
    module = ast.parse(Path(ratings.__file__).read_text())
    for_type_checkers = next(node.body for node in module.body if isinstance(node, ast.If))
    imports = [node for node in for_type_checkers if isinstance(node, ast.ImportFrom)]
    assert {alias.name: node.module for node in imports for alias in node.names} == _lazy.MODULES
    assert sorted(_lazy.MODULES) == sorted(ratings.__all__)


def test_no_folder_of_ratings_has_too_many_modules():
    modules = [path for path in (ROOT / "ratings").rglob("*.py") if path.name != "__init__.py"]
    counts = collections.Counter(path.parent for path in modules)
    assert {folder: count for folder, count in counts.items() if count > MOST_MODULES} == {}


def test_no_folder_of_ratings_is_named_like_a_public_function():
    """Importing `ratings.verdict` as a package or module would replace the function of that name."""
    folders = {path.parent.name for path in (ROOT / "ratings").rglob("*.py")}
    top_modules = {path.stem for path in (ROOT / "ratings").glob("*.py")}
    assert (folders | top_modules) & set(FUNCTIONS) == set()


def test_no_two_public_classes_share_a_name():
    files_by_name = collections.defaultdict(list)
    for package in PACKAGES:
        for path in (ROOT / package).rglob("*.py"):
            for name in re.findall(r"^class ([A-Za-z]\w*)", path.read_text(encoding="utf-8"), re.MULTILINE):
                files_by_name[name].append(str(path.relative_to(ROOT)))
    assert {name: files for name, files in files_by_name.items() if len(files) > 1} == {}


def test_the_version_is_the_newest_in_the_changelog(cli):
    newest = re.findall(r"^## (\d+\.\d+\.\d+)$", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.MULTILINE)[0]
    assert (cli("--version").out, ratings.__version__) == (f"ratings {newest}\n", newest)
