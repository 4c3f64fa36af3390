"""The manual names all that there is, and its links lead somewhere. `test_examples.py` runs its examples."""

import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from ratings.cli import reference
from ratings.methods import Method
from ratings.store.schema import RELATIONS
from ratings.systems import System
from simulate import experiments
from simulate.experiments import experiment_names
from simulate.games import game_names
from simulate.specs import names_in
from tests.ratings.test_surface import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*/*.md")]


def read_page(name):
    (page,) = ROOT.glob(f"docs/*/{name}.md")
    return page.read_text()


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("games", game_names()),
        ("engine", names_in("simulate.agents")),
        ("measures", Method.names()),
        ("selfplay", experiment_names()),
        ("choosing", [*Method.names(), *experiment_names()]),
        ("measures", System.names()),
        ("database", list(RELATIONS)),
    ],
)
def test_everything_is_documented(page, names):
    text = read_page(page)
    assert [name for name in names if f"`{name}`" not in text] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*/*.md") if f"]({page.relative_to(ROOT)}) |" not in readme] == []


def test_the_manual_is_short():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) < 35_000


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "data" / "README.md"]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), f"{page.name}: {path}#{anchor}"


def test_every_source_path_that_a_page_names_exists():
    """A path in backticks is from the root. A bare file name in the table of what to copy is in its row's folder."""
    texts = "".join(page.read_text() for page in PAGES)
    paths = re.findall(r"`((?:\.ci|benchmarks|data|docs|ingest|ratings|reports|simulate|tests)/[\w./-]*)`", texts)
    for folder, row in re.findall(r"`([\w/]+/)NAME\.py`(.*)", texts):
        paths += [folder + name for name in re.findall(r"`(\w+\.py)`", row)]
    assert len(paths) > 50
    assert [path for path in paths if "NAME" not in path and not (ROOT / path).exists()] == []


def shell(command, **environment):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path} | environment
    done = subprocess.run(["bash", "-c", command], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_files(page):
    """Write each block that is marked `file=NAME` to the end of that file. Returns the page's text."""
    text = read_page(page)
    for name, code in re.findall(r"```python file=(\S+)\n(.*?)```", text, re.DOTALL):
        with Path(Path(name).name).open("a") as file:
            file.write(code)
    return text


@pytest.mark.parametrize(
    ("page", "file", "right", "wrong"),
    [("own-game", "noughts.py", "find(None)", "find(0)"), ("protocol", "tiles.py", "width=12", "width=6")],
)
def test_the_tutorials_mistake_is_told_as_it_shows(cli, page, file, right, wrong):
    (shown,) = re.findall(r"```\n(error: .*?)```", write_files(page), re.DOTALL)
    Path(file).write_text(Path(file).read_text().replace(right, wrong))
    result = cli("check", f"./{file}")
    assert result.code == 1 and result.err.endswith(shown)


def test_the_example_measure_is_found_and_gives_the_known_rate(rows, monkeypatch, tmp_path):
    write_files("architecture")
    monkeypatch.setattr(experiments, "__path__", [*experiments.__path__, str(tmp_path)])
    monkeypatch.setattr(experiments.__spec__, "submodule_search_locations", experiments.__path__)
    (row,) = rows("measure", "tic-tac-toe", "--method", "draw-rate", "--matches", 20_000)
    assert row["low"] < 8 / 63 < row["high"] < row["low"] + 0.01


def test_the_command_reference_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "renew it with: make reference"


def test_the_command_reference_has_each_option_under_its_command():
    sections = dict(
        re.findall(r"^## `([a-z -]+?)(?: [A-Z\[].*)?`\n((?s:.*?))(?=^## |\Z)", reference.page(), re.MULTILINE)
    )
    assert sections.keys() == COMMANDS.keys()
    for command, parameters in COMMANDS.items():
        flags = {flag for parameter in parameters for flag in parameter.opts if flag.startswith("--")}
        assert flags - set(re.findall(r"`(--[\w-]+)", sections[command])) == {"--db", "--format"}, command


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ver", "verdict"), ("play conn", "connect-four connect6"), ("measure ur --method lad", "ladder")],
)
def test_the_shell_completes(typed, offered):
    words = {"COMP_WORDS": f"ratings {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert shell("ratings", _RATINGS_COMPLETE="complete_bash", **words).split() == offered.split()


def test_the_version(cli):
    assert cli("--version").out == f"ratings {metadata.version('chance-skill')}\n"
