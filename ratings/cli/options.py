"""The options that several commands share, each declared once, and the decorator that gives them to a command.

Typer reads a command's options from its signature, and has no groups of options. So a shared option is an
`inspect.Parameter` here, and `with_options` appends it to the signature that Typer sees.
"""

import enum
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ratings.defaults import SEED as DEFAULT_SEED
from ratings.errors import UsageError
from ratings_data.catalogue import MEASURES

Command = Callable[..., None]


class Style(enum.StrEnum):
    """The output formats."""

    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"

    @property
    def for_programs(self) -> bool:
        """Whether programs read this format, so that it must keep every column and every digit."""
        return self in (Style.csv, Style.json)


def option(name: str, kind: Any, *flags: str, default: Any = None, **settings: Any) -> inspect.Parameter:
    """Declare an option that commands can share.

    Args:
        name: The keyword under which a command receives the option, and passes it on to the Python API.
        kind: The type of the option's value.
        flags: The spelling on the command line, where Typer would not derive it from `name`.
        default: The value where the option is not given.
        settings: Further arguments of `typer.Option`, such as `help` and `metavar`.
    """
    annotation = Annotated[kind, typer.Option(*flags, **settings)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


FORMAT = option("style", Style, "--format", default=Style.table, help="How to print the rows.")
DB = option("db", Path | None, "--db", metavar="PATH", help="The database. Default: RATINGS_DB, else ./ratings.duckdb.")
UNUSED_DB = option("db", Path | None, "--db", metavar="PATH", help="Ignored, as this command uses no database.")

SEED = option("seed", int, default=DEFAULT_SEED, help="The same seed gives the same results.")
JOBS = option("jobs", int | None, min=1, help="Threads. Default: all cores. Results do not depend on it.")
SCHEDULER = option(
    "scheduler", str | None, metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://host:8786."
)
RANDOM_WORK = (SEED, JOBS, SCHEDULER)

FILTERS = (
    option("since", str | None, metavar="DATE", help="Leave out what came before this year, month or day."),
    option("until", str | None, metavar="DATE", help="Leave out what came after this year, month or day."),
    option(
        "where", str | None, metavar="SQL", help='A condition on the table matches or ratings, such as "length = 5".'
    ),
)

REFERENCE = option("reference", str | None, help="A pool of chess matches. Default: engine self-play.")
SERIES = option("series", int | None, metavar="N", help="Judge a series of so many matches as one contest.")


def with_options(*shared: inspect.Parameter, database: bool = True) -> Callable[[Command], Command]:
    """Give a command these options after its own, and then `--db` and `--format`, which every command takes.

    The command receives `--format` as its keyword-only parameter `style`. It collects the other shared options in
    `**options`, ready to pass to the Python API. Those that are None are left out, so that the API's defaults apply.

    Args:
        shared: Options made by `option`.
        database: False for a command that uses no database. It accepts `--db` all the same, so that a script can pass
            that to every command, but does not receive it.
    """
    added = [*shared, DB if database else UNUSED_DB, FORMAT]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def extended(**arguments: Any) -> None:
            if not database:
                del arguments["db"]
            for parameter in added:
                if arguments.get(parameter.name) is None:
                    arguments.pop(parameter.name, None)
            command(**arguments)

        declared = inspect.signature(command).parameters.values()
        parameters = [parameter for parameter in declared if parameter.kind == parameter.POSITIONAL_OR_KEYWORD] + added
        extended.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        extended.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return extended

    return decorate


def reject_options_before_subcommand(context: typer.Context) -> None:
    """Refuse options that stand before a subcommand. Ignoring a `--db` there would change the wrong database."""
    for parameter in context.command.params:
        if context.params[parameter.name or ""] != parameter.default:
            command = f"{context.info_name} {context.invoked_subcommand}"
            raise UsageError(f"options follow the command's name. Put them after '{command}'.")


def describe_measures(names: list[str]) -> str:
    """List measures for a help text, with those that the catalogue recommends apart from the others."""
    recommended = ", ".join(name for name in names if MEASURES[name].recommended)
    others = ", ".join(name for name in names if not MEASURES[name].recommended)
    return f"Recommended: {recommended}. From the literature, or for special uses: {others}."
