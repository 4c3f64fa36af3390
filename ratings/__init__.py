"""How much of a game is skill, and how much is chance?

Each command is one function here, and returns a pandas frame. The public names are those in `__all__`, and for game
files those in `ratings.kit`. A function's module is imported on first use, so that a query does not wait for the
compiler or the plotting library.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # for type checkers and editors; a running program finds the same names through `_lazy.MODULES`
    from ratings.engine.analysis import analyse
    from ratings.engine.measure import measure, selfplay
    from ratings.engine.own_games import check, new_game
    from ratings.engine.play import games, perft, play
    from ratings.engine.solving import solve
    from ratings.engine.sweep import sweep
    from ratings.engine.training import train
    from ratings.errors import DataError, RatingsError, UsageError
    from ratings.loading.bga import ingest_bga
    from ratings.loading.files import ingest_file
    from ratings.loading.platforms import ingest_chesscom, ingest_fide, ingest_lichess, ingest_ogs
    from ratings.loading.pull import SourceError
    from ratings.loading.refresh import ingest, sources
    from ratings.results.rate import history, predict, rate
    from ratings.store.aliases import merge_players
    from ratings.store.export import export
    from ratings.store.pools import drop_pool, pools, rename_pool
    from ratings.store.query import sql
    from ratings.studies.comparison import agreement, compare
    from ratings.studies.replication import replicate
    from ratings.studies.reporting import figures, report
    from ratings.studies.study import study
    from ratings.verdicts.ingest_figures import ingest_figures
    from ratings.verdicts.spread import coinflip, spread
    from ratings.verdicts.verdict import verdict

    __version__: str
else:
    from ratings._lazy import attribute as __getattr__  # noqa: F401
    from ratings._packages import load_packages as _load_packages

    _load_packages()

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__all__ = [
    "DataError",
    "RatingsError",
    "SourceError",
    "UsageError",
    "agreement",
    "analyse",
    "check",
    "coinflip",
    "compare",
    "drop_pool",
    "export",
    "figures",
    "games",
    "history",
    "ingest",
    "ingest_bga",
    "ingest_chesscom",
    "ingest_fide",
    "ingest_figures",
    "ingest_file",
    "ingest_lichess",
    "ingest_ogs",
    "measure",
    "merge_players",
    "new_game",
    "perft",
    "play",
    "pools",
    "predict",
    "rate",
    "rename_pool",
    "replicate",
    "report",
    "selfplay",
    "solve",
    "sources",
    "spread",
    "sql",
    "study",
    "sweep",
    "train",
    "verdict",
]
