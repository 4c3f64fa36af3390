"""How much of a game is skill, and how much is chance?

Each command is one function here, and returns a pandas frame. What is public is in `__all__`, and in `ratings.kit` for
game files. A function's module is imported on first use, so that a query does not wait for the compiler or the plotting
library.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the one list of public names: type checkers read it here, and `exports` when the program runs
    from ratings.api.analysis import analyse as analyse
    from ratings.api.bga import ingest_bga as ingest_bga
    from ratings.api.comparison import agreement as agreement
    from ratings.api.comparison import compare as compare
    from ratings.api.comparison import report as report
    from ratings.api.engine import games as games
    from ratings.api.engine import perft as perft
    from ratings.api.engine import play as play
    from ratings.api.files import ingest_file as ingest_file
    from ratings.api.main_job import study as study
    from ratings.api.own_games import check as check
    from ratings.api.own_games import new_game as new_game
    from ratings.api.platforms import ingest_chesscom as ingest_chesscom
    from ratings.api.platforms import ingest_fide as ingest_fide
    from ratings.api.platforms import ingest_lichess as ingest_lichess
    from ratings.api.platforms import ingest_ogs as ingest_ogs
    from ratings.api.pools import drop_pool as drop_pool
    from ratings.api.pools import export as export
    from ratings.api.pools import pools as pools
    from ratings.api.pools import rename_pool as rename_pool
    from ratings.api.pulls import SourceError as SourceError
    from ratings.api.query import sql as sql
    from ratings.api.rating import history as history
    from ratings.api.rating import predict as predict
    from ratings.api.rating import rate as rate
    from ratings.api.refresh import ingest as ingest
    from ratings.api.refresh import sources as sources
    from ratings.api.simulation import measure as measure
    from ratings.api.simulation import selfplay as selfplay
    from ratings.api.solving import solve as solve
    from ratings.api.spreads import coinflip as coinflip
    from ratings.api.spreads import spread as spread
    from ratings.api.training import train as train
    from ratings.api.verdicts import verdict as verdict
    from ratings.errors import DataError as DataError
    from ratings.errors import RatingsError as RatingsError
    from ratings.errors import UsageError as UsageError

    __version__: str
else:
    from ratings.exports import attribute as __getattr__  # noqa: F401
    from ratings.exports import homes

    __all__ = sorted(homes())

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
