"""How much of a game is skill, and how much is chance?

Each command is one function here, and returns a pandas frame. A function's module is imported on first use, so that
a query does not wait for the compiler or the plotting library.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ratings.errors import DataError, RatingsError, UsageError

if TYPE_CHECKING:
    from ratings.api.comparison import agreement, compare, report
    from ratings.api.engine import games, perft, play
    from ratings.api.files import ingest_file
    from ratings.api.pools import drop_pool, export, pools, rename_pool
    from ratings.api.query import sql
    from ratings.api.rating import rate
    from ratings.api.refresh import ingest
    from ratings.api.simulation import measure, selfplay
    from ratings.api.spreads import coinflip, spread
    from ratings.api.survey import study

_MODULES = {
    "comparison": ("agreement", "compare", "report"),
    "engine": ("games", "perft", "play"),
    "files": ("ingest_file",),
    "pools": ("drop_pool", "export", "pools", "rename_pool"),
    "query": ("sql",),
    "rating": ("rate",),
    "refresh": ("ingest",),
    "simulation": ("measure", "selfplay"),
    "spreads": ("coinflip", "spread"),
    "survey": ("study",),
}

__all__ = [
    "DataError",
    "RatingsError",
    "UsageError",
    "agreement",
    "coinflip",
    "compare",
    "drop_pool",
    "export",
    "games",
    "ingest",
    "ingest_file",
    "measure",
    "perft",
    "play",
    "pools",
    "rate",
    "rename_pool",
    "report",
    "selfplay",
    "spread",
    "sql",
    "study",
]


def __getattr__(name: str) -> Any:
    for module, functions in _MODULES.items():
        if name in functions:
            return getattr(importlib.import_module(f"ratings.api.{module}"), name)
    raise AttributeError(f"module 'ratings' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
