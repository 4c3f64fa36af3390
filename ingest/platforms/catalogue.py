"""Every site, and what can be pulled from each platform."""

from ingest.platforms import bga, chesscom, dumps, fide, lichess, ogs
from ingest.platforms.sources import Pull

SITES = {
    site.name: site
    for site in (
        *(fork.site for fork in lichess.FORKS.values()),
        dumps.SITE,
        chesscom.SITE,
        fide.SITE,
        ogs.SITE,
        bga.SITE,
    )
}

_OF_FORKS: dict[str, Pull] = {
    "distribution": lichess.distribution,
    "leaderboard": lichess.leaderboard,
    "user": lichess.user,
    "tournament": lichess.tournament,
    "swiss": lichess.tournament,
}
PULLS: dict[tuple[str, str], Pull] = {
    **{(fork, what): pull for fork in lichess.FORKS for what, pull in _OF_FORKS.items()},
    ("lichess", "dump"): dumps.dump,
    ("chesscom", "leaderboard"): chesscom.leaderboard,
    ("chesscom", "user"): chesscom.user,
    ("fide", "list"): fide.rating_list,
    ("ogs", "user"): ogs.user,
    ("ogs", "ratings"): ogs.ratings,
    ("bga", "ranking"): bga.ranking,
}
