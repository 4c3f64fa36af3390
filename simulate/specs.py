"""Finding a game or an agent from its written form, `name` or `name:key=value,key=value`.

Each is one module of its package, named like it, whose function `build` takes the options. Modules whose names start
with an underscore hold shared code.
"""

import functools
import importlib.util
import inspect
import math
import pkgutil
import re
from collections.abc import Callable
from typing import Any

from simulate.errors import SpecError, unknown

OPENSPIEL = "openspiel/"  # the prefix of the name of each OpenSpiel game

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def names_in(package: str) -> list[str]:
    """Return the names of the games, agents or the like that a package offers, without importing their modules."""
    package_spec = importlib.util.find_spec(package)
    assert package_spec
    modules = pkgutil.iter_modules(package_spec.submodule_search_locations)
    return sorted(module.name.replace("_", "-") for module in modules if not module.name.startswith("_"))


@functools.cache
def builder(package: str, kind: str, name: str) -> Callable[..., Any]:
    """Import the module for `name` from a package, and return its `build`. `kind`, such as "game", is for errors."""
    if name not in names_in(package):
        raise SpecError(unknown(kind, name, names_in(package)))
    build: Callable[..., Any] = importlib.import_module(f"{package}.{name.replace('-', '_')}").build
    return build


def defaults(build: Callable[..., Any]) -> dict[str, Any]:
    """Return the options of a `build` function, with their defaults."""
    return {name: parameter.default for name, parameter in inspect.signature(build).parameters.items()}


def split(spec: str) -> tuple[str, str]:
    """Split a spec into its name, in lower case, and the text of its options."""
    name, _, options = spec.partition(":")
    return name.strip().lower(), options


def game_file(spec: str) -> tuple[str, str] | None:
    """Split a spec that names a Python file into the path and the text of the options. Return None for other specs."""
    match = re.fullmatch(r"(?P<path>.*\.py)(?::(?P<options>.*))?", spec.strip(), re.DOTALL)
    if match is None:
        return None
    return match["path"], match["options"] or ""


def read_options(name: str, text: str, usual: dict[str, Any]) -> dict[str, Any]:
    """Return all the options of the game or agent `name`: those in `text`, and for the rest the defaults in `usual`.

    Each value is read as the type of its default.
    """
    chosen: dict[str, Any] = {}
    for item in text.split(","):
        if not item.strip():
            continue
        key, equals, value = (part.strip() for part in item.partition("="))
        if not usual:
            raise SpecError(f"{name} takes no options, but got '{item}'.")
        if key not in usual:
            raise SpecError(f"{name}: {unknown('option', key, usual)}")
        if not equals or key in chosen:
            raise SpecError(f"{name}: give '{key}' once, as in {name}:{key}={_value_text(usual[key])}.")
        chosen[key] = _read_value(f"{name}: {key}", value, usual[key])
    return usual | chosen


def written(name: str, options: dict[str, Any], usual: dict[str, Any]) -> str:
    """Return the standard spelling of a spec: the options that differ from their defaults, in their declared order."""
    changed = ",".join(f"{key}={_value_text(value)}" for key, value in options.items() if value != usual[key])
    return f"{name}:{changed}" if changed else name


def within(option: str, value: float, low: float, high: float) -> None:
    """Refuse an option of a game that lies outside its range. Call it in `build`.

    Args:
        option: The option's name, for the message.
        value: The value that `build` was given.
        low: The least value allowed.
        high: The greatest value allowed.

    Returns:
        Nothing. A value out of range raises an error that names the option and its range.

    Example:
        within("size", size, 2, 12)
    """
    if not low <= value <= high:
        raise SpecError(f"{option} must be from {_value_text(low)} to {_value_text(high)}, not {_value_text(value)}.")


def _read_value(place: str, text: str, default: Any) -> Any:
    """Read an option's value as the type of its default. `place` names the option in the error."""
    try:
        value = _TRUTH[text.lower()] if isinstance(default, bool) else type(default)(text)
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[type(default)]
        raise SpecError(f"{place} must be {wanted}, not '{text}'.") from None
    return value


def _value_text(value: Any) -> str:
    """Write an option's value as a user would type it."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
