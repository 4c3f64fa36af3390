"""Shared options reach a command, and the help on measures follows the catalogue."""

import re

import pytest
import typer

from ratings.cli.main import app
from ratings.cli.options import FILTERS, SEED, Style, with_options
from ratings_data.catalogue import Family, measure_names


@pytest.mark.parametrize(("database", "expected"), [(True, {"seed", "since", "db"}), (False, {"seed", "since"})])
def test_a_command_receives_the_shared_options_that_have_a_value(database, expected):
    example = typer.Typer()
    calls = []

    @example.command()
    @with_options(SEED, *FILTERS, database=database)
    def command(pool: str, *, style: Style, **options):
        calls.append((pool, style, options))

    example(["club", "--since", "2024", "--db", "a.duckdb", "--format", "csv"], standalone_mode=False)
    ((pool, style, options),) = calls
    assert (pool, style, options.keys()) == ("club", Style.csv, expected)
    assert (options["seed"], options["since"]) == (1, "2024")


def test_a_command_without_a_database_accepts_db_and_makes_none(rows, db):
    assert rows("perft", "tic-tac-toe", 1, "--db", db) == [{"depth": 1, "nodes": 9}]
    assert not db.exists()


@pytest.mark.parametrize(("command", "family"), [("spread", Family.RESULTS), ("measure", Family.SELFPLAY)])
def test_the_help_lists_recommended_measures_apart(command, family):
    parameters = typer.main.get_command(app).commands[command].params
    (text,) = [parameter.help for parameter in parameters if parameter.name == "method"]
    recommended, others = (names.split(", ") for names in re.findall(r": ([\w, -]+)\.", text)[:2])
    assert recommended == measure_names(family, recommended=True)
    assert others == measure_names(family, recommended=False)
