"""The manual names all that there is, its links lead somewhere, and its examples run."""

import re
import shlex
from pathlib import Path

import pytest

from ratings.methods import Method
from ratings.store.schema import RELATIONS
from ratings.systems import System
from simulate.agents import agent_names
from simulate.experiments import experiment_names
from simulate.games import game_names

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("games", game_names()),
        ("engine", agent_names()),
        ("measures", Method.names()),
        ("selfplay", experiment_names()),
        ("systems", System.names()),
        ("database", list(RELATIONS)),
    ],
)
def test_everything_is_documented(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[^)]*\)", page.read_text()):
            assert target.startswith("http") or (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_readmes_commands_and_the_manuals_queries_run(cli, rows, tmp_path):
    (tmp_path / "results.csv").write_text("white,black,result\nAnn,Bob,1-0\nBob,Cy,0-1\nCy,Ann,1-0\nBob,Ann,1-0\n")
    rows("ingest")
    commands = re.findall(r"^ratings .*", (ROOT / "README.md").read_text(), re.MULTILINE)
    for command in (command for command in commands if "verdict" not in command):  # which would play the chess pool
        assert cli(*shlex.split(command, comments=True)[1:]).code == 0, command
    for query in re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "database.md").read_text(), re.DOTALL):
        assert rows("sql", query)
