"""Finding the public names of `ratings`. The module that defines a name is imported when the name is first used."""

import gc
import importlib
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
    "ingest_figures": "ratings.verdicts.ingest_figures",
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
    "replicate": "ratings.studies.replication",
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


def attribute(name: str) -> Any:
    """Return the version or a public name of `ratings`, importing its module if need be."""
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("chance-skill")
    if name not in MODULES:
        raise AttributeError(f"module 'ratings' has no attribute '{name}'")
    was_collecting = gc.isenabled()
    gc.disable()  # imports leave little garbage, and looking for it would take a third of their time
    try:
        return getattr(importlib.import_module(MODULES[name]), name)
    finally:
        if not gc.get_freeze_count():  # moves the new objects to the oldest generation, without a search
            gc.freeze()
            gc.unfreeze()
        if was_collecting:
            gc.enable()
