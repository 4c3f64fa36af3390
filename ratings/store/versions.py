"""Checking the stored version of a game, an agent or a method against today's.

Only the engine knows today's, and loading it takes longer than all the rest of a comparison. So the versions that it
has confirmed are noted in the cache folder, and hold for as long as the program is the same.
"""

import contextlib
import functools
import json
import os
from pathlib import Path
from typing import Literal

from ratings.common.program import program_digest
from simulate import specs
from simulate.atomic_files import atomic_write
from simulate.errors import SpecError

Subject = Literal["game", "agent", "method"]


def is_todays(subject: Subject, name: str, version: object) -> bool:
    """Tell whether a game, agent or method has this version today. Raise `SpecError` if there is no such thing."""
    fact = f"{subject} {name} {version}"
    if fact in _confirmed():
        return True
    if subject == "game" and not _may_be_a_game(name):  # such as an example game of the shipped table
        raise SpecError(f"there is no built-in game '{name}'")
    if str(_todays_version(subject, name)) != str(version):
        return False
    if not name.startswith(specs.OPENSPIEL):  # whose version is not the program's
        _confirmed().add(fact)
        with contextlib.suppress(OSError, RuntimeError), atomic_write(_file()) as file:
            file.write(json.dumps({"program": program_digest(), "confirmed": sorted(_confirmed())}).encode())
    return True


@functools.cache
def _may_be_a_game(spec: str) -> bool:
    """Tell, without the engine, whether a spec names a built-in game or one of OpenSpiel's."""
    return spec.startswith(specs.OPENSPIEL) or specs.split(spec)[0] in specs.names_in("simulate.games")


def _todays_version(subject: Subject, name: str) -> object:
    from simulate.agents import load_agent
    from simulate.experiments import load_experiment
    from simulate.games import load_game

    if subject == "game":
        return load_game(name).version
    if subject == "agent":
        return load_agent(name).version
    return load_experiment(name).version


@functools.cache
def _confirmed() -> set[str]:
    """Read what this very program has confirmed. A file that is missing or damaged confirms nothing."""
    with contextlib.suppress(OSError, RuntimeError, ValueError, LookupError, TypeError):
        noted = json.loads(_file().read_bytes())
        if program_digest() and noted["program"] == program_digest():
            return set(noted["confirmed"])
    return set()


def _file() -> Path:
    """Return the file's place, beside the compiled code. Raise `RuntimeError` if the user has no home folder."""
    if chosen := os.environ.get("RATINGS_CACHE"):
        return Path(chosen, "versions.json")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "chance-skill", "versions.json")
