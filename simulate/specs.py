"""Finding a game or an agent from its written form, `name` or `name:key=value,key=value`.

Each is one module of its package, named like it, whose function `build` takes the options. Modules whose names start
with an underscore hold shared code.
"""

import importlib.util
import inspect
import math
import pkgutil
import re
from collections.abc import Callable
from typing import Any

from simulate.errors import SpecError, unknown

OPENSPIEL = "openspiel/"  # the start of the name of each of its games

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def names_in(package: str) -> list[str]:
    """The names that a package offers. Nothing is imported."""
    found = importlib.util.find_spec(package)
    assert found
    modules = pkgutil.iter_modules(found.submodule_search_locations)
    return sorted(module.name.replace("_", "-") for module in modules if not module.name.startswith("_"))


def builder(package: str, kind: str, name: str) -> Callable[..., Any]:
    """The `build` function of the module for `name`."""
    if name not in names_in(package):
        raise SpecError(unknown(kind, name, names_in(package)))
    build: Callable[..., Any] = importlib.import_module(f"{package}.{name.replace('-', '_')}").build
    return build


def defaults(build: Callable[..., Any]) -> dict[str, Any]:
    """The options of a `build` function, with their defaults."""
    return {name: parameter.default for name, parameter in inspect.signature(build).parameters.items()}


def split(spec: str) -> tuple[str, str]:
    """The name in lower case, and the text of the options."""
    name, _, options = spec.partition(":")
    return name.strip().lower(), options


def game_file(spec: str) -> tuple[str, str] | None:
    """The path and the text of the options, if the spec names a Python file."""
    found = re.fullmatch(r"(.*\.py)(?::([^/\\]*))?", spec.strip(), re.DOTALL)
    return (found[1], found[2] or "") if found else None


def read_options(name: str, text: str, usual: dict[str, Any]) -> dict[str, Any]:
    """`usual`, with the options in `text` in place of the defaults. Each takes the type of its default."""
    given: dict[str, Any] = {}
    for item in filter(str.strip, text.split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not usual:
            raise SpecError(f"{name} takes no options, but got '{item}'.")
        if key not in usual:
            raise SpecError(f"{name}: {unknown('option', key, usual)}")
        if not equals or key in given:
            raise SpecError(f"{name}: give '{key}' once, as in {name}:{key}={_written(usual[key])}.")
        given[key] = _read_value(f"{name}: {key}", value, usual[key])
    return usual | given


def written(name: str, options: dict[str, Any], usual: dict[str, Any]) -> str:
    """The one spelling of a spec: only the options that differ from the defaults, in their declared order."""
    changed = ",".join(f"{key}={_written(value)}" for key, value in options.items() if value != usual[key])
    return f"{name}:{changed}" if changed else name


def within(option: str, value: float, low: float, high: float) -> None:
    """For `build` functions: refuse an option outside its range."""
    if not low <= value <= high:
        raise SpecError(f"{option} must be from {_written(low)} to {_written(high)}, not {_written(value)}.")


def _read_value(place: str, text: str, default: Any) -> Any:
    try:
        value = _TRUTH[text.lower()] if isinstance(default, bool) else type(default)(text)
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[type(default)]
        raise SpecError(f"{place} must be {wanted}, not '{text}'.") from None
    return value


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
