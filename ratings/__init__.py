"""How much of a game is skill, and how much is chance?

Each command is one function here, and returns a pandas frame. A function's module is imported on first use, so that
a query does not wait for the compiler or the plotting library.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ratings.errors import DataError, RatingsError, UsageError

if TYPE_CHECKING:
    from ratings.api.analysis import analyse
    from ratings.api.bga import ingest_bga
    from ratings.api.comparison import agreement, compare, report
    from ratings.api.engine import games, perft, play
    from ratings.api.files import ingest_file
    from ratings.api.main_job import study
    from ratings.api.platforms import ingest_chesscom, ingest_fide, ingest_lichess, ingest_ogs
    from ratings.api.pools import drop_pool, export, pools, rename_pool
    from ratings.api.pulls import SourceError
    from ratings.api.query import sql
    from ratings.api.rating import history, predict, rate
    from ratings.api.refresh import ingest, sources
    from ratings.api.simulation import measure, selfplay
    from ratings.api.solving import solve
    from ratings.api.spreads import coinflip, spread
    from ratings.api.training import train
    from ratings.api.verdicts import verdict

_MODULES = {
    "analysis": ("analyse",),
    "bga": ("ingest_bga",),
    "comparison": ("agreement", "compare", "report"),
    "engine": ("games", "perft", "play"),
    "files": ("ingest_file",),
    "platforms": ("ingest_chesscom", "ingest_fide", "ingest_lichess", "ingest_ogs"),
    "pools": ("drop_pool", "export", "pools", "rename_pool"),
    "pulls": ("SourceError",),
    "query": ("sql",),
    "rating": ("history", "predict", "rate"),
    "refresh": ("ingest", "sources"),
    "simulation": ("measure", "selfplay"),
    "solving": ("solve",),
    "spreads": ("coinflip", "spread"),
    "main_job": ("study",),
    "training": ("train",),
    "verdicts": ("verdict",),
}

__all__ = [
    "DataError",
    "RatingsError",
    "SourceError",
    "UsageError",
    "agreement",
    "analyse",
    "coinflip",
    "compare",
    "drop_pool",
    "export",
    "games",
    "history",
    "ingest",
    "ingest_bga",
    "ingest_chesscom",
    "ingest_fide",
    "ingest_file",
    "ingest_lichess",
    "ingest_ogs",
    "measure",
    "perft",
    "play",
    "pools",
    "predict",
    "rate",
    "rename_pool",
    "report",
    "selfplay",
    "solve",
    "sources",
    "spread",
    "sql",
    "study",
    "train",
    "verdict",
]


def __getattr__(name: str) -> Any:
    for module, functions in _MODULES.items():
        if name in functions:
            return getattr(importlib.import_module(f"ratings.api.{module}"), name)
    raise AttributeError(f"module 'ratings' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
