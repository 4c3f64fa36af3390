"""Loading the packages that `ratings` stands on, and finding its public names, each on first use."""

import ast
import functools
import importlib.util
import inspect
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any


def load_packages() -> None:
    """Import the three packages from beside this one, as a user's own `reports.py` would otherwise be found first."""
    for name in ("ingest", "reports", "simulate"):
        ours = PathFinder.find_spec(name, [str(Path(__file__).parents[1])])
        if not (ours and ours.origin and ours.loader):
            raise ImportError(f"the package '{name}' is missing. Install chance-skill again.")
        if name not in sys.modules:
            sys.modules[name] = importlib.util.module_from_spec(ours)
            ours.loader.exec_module(sys.modules[name])
        found = vars(sys.modules[name])
        place = found.get("__file__") or next(iter(found.get("__path__", ())), name)
        if Path(place).resolve() != Path(ours.origin).resolve():
            raise ImportError(f"ratings needs its own package '{name}', but {place} was imported first. Rename that.")


@functools.cache
def _homes() -> dict[str, str]:
    """The module of each name that `ratings/__init__.py` imports for type checkers."""
    source = ast.parse(Path(__file__).with_name("__init__.py").read_bytes())
    block = next(node.body for node in source.body if isinstance(node, ast.If))
    return {alias.name: str(node.module) for node in block if isinstance(node, ast.ImportFrom) for alias in node.names}


@functools.cache
def attribute(name: str) -> Any:
    """The version, a public class, or a public function that checks its arguments."""
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("chance-skill")
    if name not in _homes():
        raise AttributeError(f"module 'ratings' has no attribute '{name}'")
    found = getattr(importlib.import_module(_homes()[name]), name)
    if inspect.isfunction(found):
        from ratings.common.type_checks import checked  # imports pandas, which --help can do without

        found = checked(found)
        found.__module__ = "ratings"  # where pickle must look for it
    return found
