"""Loading `ingest`, `reports` and `simulate`, the packages that `ratings` is built on.

Users give their own files these names too. A process has only one module of each name, and `ratings` cannot work with
the user's, so its own packages are loaded from beside it, whatever comes first on `sys.path`. A user's module that is
passed over in this way is named in a warning, and again in the error for any name that our package lacks.
"""

import functools
import importlib.util
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NoReturn

NAMES = ("ingest", "reports", "simulate")
ROOT = Path(__file__).resolve().parents[1]  # the folder that holds `ratings` and the three packages


def load_packages() -> None:
    """Import the three packages, and warn of each module of the user's that one of them hides."""
    for name in NAMES:
        _load(name)
        vars(sys.modules[name])["__getattr__"] = functools.partial(_missing_attribute, name)
        hidden = _hidden_module(name)
        if hidden is not None and not _is_running_script(hidden):
            import logging  # only needed here, and slower to import than all the rest

            logging.getLogger(__name__).warning("%s", _explanation(name, hidden))
    sys.meta_path.append(_MissingSubmodules())


def _load(name: str) -> None:
    """Put our package `name` in `sys.modules`, or raise an `ImportError` if another module is there already."""
    spec = PathFinder.find_spec(name, [str(ROOT)])
    if spec is None or spec.origin is None or spec.loader is None:
        raise ImportError(f"the package '{name}' is missing. Install chance-skill again.")
    if name not in sys.modules:
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    loaded = vars(sys.modules[name])
    place = loaded.get("__file__") or next(iter(loaded.get("__path__", ())), name)  # a plain folder has no __file__
    if Path(place).resolve() != Path(spec.origin).resolve():
        raise ImportError(f"ratings needs its own package '{name}', but {place} was imported first. Rename that.")


def _hidden_module(name: str) -> Path | None:
    """Return the user's file or package called `name` that comes before ours on `sys.path`, if there is one.

    A folder counts only if it holds Python files, since `reports/` is as likely to hold documents.
    """
    for entry in sys.path:
        folder = Path(entry)
        if folder.resolve() == ROOT:
            break
        if (folder / f"{name}.py").is_file():
            return (folder / f"{name}.py").resolve()
        if any((folder / name).glob("*.py")):
            return (folder / name).resolve()
    return None


def _is_running_script(path: Path) -> bool:
    """Whether `path` is the program being run, which Python holds under another name and so is not replaced."""
    for name in ("__main__", "__mp_main__"):  # the second is its name in a worker of `multiprocessing`
        script = getattr(sys.modules.get(name), "__file__", None)
        if script is not None and Path(script).resolve() == path:
            return True
    return False


def _explanation(name: str, hidden: Path) -> str:
    return (
        f"ratings has its own package '{name}', so 'import {name}' gives that and not your {hidden}. "
        f"To import yours, rename it, for example to my_{hidden.name}."
    )


def _missing_attribute(package: str, attribute: str) -> NoReturn:
    """Raise the `AttributeError` for a name that one of our packages lacks, naming any module that the package hides.

    The search is made anew, as a notebook may write `reports.py` or extend `sys.path` after importing `ratings`.
    """
    message = f"module '{package}' has no attribute '{attribute}'"
    hidden = _hidden_module(package)
    if hidden is not None:
        message += f". {_explanation(package, hidden)}"
    raise AttributeError(message)


class _MissingSubmodules:
    """An import finder that is asked last, and names the hidden module when `from reports import monthly` fails.

    Python discards the message of the `AttributeError` in such a statement, but first looks for `reports.monthly`.
    """

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, attribute = fullname.rpartition(".")
        hidden = _hidden_module(package) if package in NAMES else None
        if hidden is not None:
            raise ImportError(f"cannot import '{attribute}' from '{package}'. {_explanation(package, hidden)}")
        return None
