"""Writing the manual's page `options.md` from the commands' own help.

Run `python -m ratings.cli.reference` in a checkout, or `make reference`. Typer's own page repeats each shared option
under every command. Here an option is described under the first command that takes it, and later ones point there.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from ratings.cli.main import app

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "options.md"

_EVERYWHERE = ("--db", "--format")
_OPENING = """\
# Every command and option

Every command also takes `--db`, `--format` and `--help`. [Running it](commands.md) has the rules that they share.
`ratings` alone takes `--version`, `--install-completion` and `--show-completion`.
"""


def page() -> str:
    """Return the text of the page."""
    first_takers: dict[str, str] = {}
    sections = [_section(name, command, first_takers) for name, command in _commands(typer.main.get_command(app))]
    return "\n".join([_OPENING, *sections])


def _commands(group: Any, words: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Yield each command below `group` with its whole name, such as "ingest file"."""
    for word, command in getattr(group, "commands", {}).items():
        yield " ".join([*words, word]), command
        yield from _commands(command, (*words, word))


def _section(name: str, command: Any, first_takers: dict[str, str]) -> str:
    """Describe one command. `first_takers` holds the command under which each line stands, and gains this one's."""
    usage = [name]
    lines = []
    described_under = defaultdict(list)
    for parameter in command.params:
        if parameter.hidden or parameter.opts[0] in _EVERYWHERE:
            continue
        if parameter.param_type_name == "argument":
            usage.append(_spelling(parameter) if parameter.required else f"[{_spelling(parameter)}]")
        line = _description(parameter)
        if line in first_takers:
            described_under[first_takers[line]].append(f"`{_spelling(parameter)}`")
        else:
            first_takers[line] = name
            lines.append(line)
    for other, spellings in described_under.items():
        lines.append(f"- As for `{other}`: {', '.join(spellings)}.")

    purpose = " ".join(command.help.partition("Example:")[0].split())
    paragraphs = [f"## `{' '.join(usage)}`", purpose]
    if lines:
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs) + "\n"


def _spelling(parameter: Any) -> str:
    """Return an argument as `POOL` or `POOLS...`, or an option's flag."""
    if parameter.param_type_name != "argument":
        return "/".join([*parameter.opts, *parameter.secondary_opts])
    name: str = parameter.name.upper()
    return f"{name}..." if parameter.nargs == -1 else name


def _description(parameter: Any) -> str:
    """Return the line that describes an argument or an option."""
    spelling = _spelling(parameter)
    text = parameter.help
    if parameter.param_type_name != "argument":
        if parameter.metavar:
            spelling += f" {parameter.metavar}"
        if parameter.required:
            text += " Required."
        elif parameter.default is not None and not parameter.is_flag:
            text += f" Default: {parameter.default}."
    return f"- `{spelling}`: {text}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
