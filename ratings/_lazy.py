"""Loading the packages that `ratings` stands on, and finding its public names, each on first use."""

import importlib.util
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

# The module that defines each public name.
MODULES = {
    "DataError": "ratings.errors",
    "RatingsError": "ratings.errors",
    "SourceError": "ratings.loading.pull",
    "UsageError": "ratings.errors",
    "agreement": "ratings.studies.comparison",
    "analyse": "ratings.engine.analysis",
    "check": "ratings.engine.own_games",
    "coinflip": "ratings.verdicts.spread",
    "compare": "ratings.studies.comparison",
    "drop_pool": "ratings.store.pools",
    "export": "ratings.store.export",
    "figures": "ratings.studies.reporting",
    "games": "ratings.engine.play",
    "history": "ratings.results.rate",
    "ingest": "ratings.loading.refresh",
    "ingest_bga": "ratings.loading.bga",
    "ingest_chesscom": "ratings.loading.platforms",
    "ingest_fide": "ratings.loading.platforms",
    "ingest_file": "ratings.loading.files",
    "ingest_lichess": "ratings.loading.platforms",
    "ingest_ogs": "ratings.loading.platforms",
    "measure": "ratings.engine.measure",
    "merge_players": "ratings.store.aliases",
    "new_game": "ratings.engine.own_games",
    "perft": "ratings.engine.play",
    "play": "ratings.engine.play",
    "pools": "ratings.store.pools",
    "predict": "ratings.results.rate",
    "rate": "ratings.results.rate",
    "rename_pool": "ratings.store.pools",
    "report": "ratings.studies.reporting",
    "selfplay": "ratings.engine.measure",
    "solve": "ratings.engine.solving",
    "sources": "ratings.loading.refresh",
    "spread": "ratings.verdicts.spread",
    "sql": "ratings.store.query",
    "study": "ratings.studies.study",
    "sweep": "ratings.engine.sweep",
    "train": "ratings.engine.training",
    "verdict": "ratings.verdicts.verdict",
}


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


def attribute(name: str) -> Any:
    """Return the version or a public name of `ratings`, importing its module if need be."""
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("chance-skill")
    if name not in MODULES:
        raise AttributeError(f"module 'ratings' has no attribute '{name}'")
    return getattr(importlib.import_module(MODULES[name]), name)
