"""Verdicts against 50%-chess."""

from collections.abc import Sequence

import pandas as pd

from ratings.arguments import at_least, listed, one_of
from ratings.defaults import SEED
from ratings.errors import UsageError, public
from ratings.judging import MEASURED_AS, Judge, verdict_frame
from ratings.methods import SPREADS, Method, Run
from ratings.progress import task
from ratings.store.database import Location, writing
from ratings.store.logs import Selection
from ratings.store.pools import all_pools
from ratings.surveys import Survey, usual_method
from simulate.errors import unknown


@public
def verdict(
    pools: str | Sequence[str] = (),
    *,
    reference: str | None = None,
    method: str | None = None,
    min_games: int | None = None,
    draws: str | None = None,
    advantage: bool | None = None,
    system: str | None = None,
    k: str | float | None = None,
    since: str | None = None,
    until: str | None = None,
    where: str | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Set games against 50%-chess, measured the same way, and store each one's `chess-share`.

    `pools` may name a published source. By default it is both of those and every pool of people's results that the
    method fits. Chess comes from the pool `reference`, or else from engine self-play. Other options are as in `spread`.
    Rows: `game, pool, method, value, floor, half_chess, chess_share, low, high, verdict, wider_than_chess, assumed`.
    """
    at_least(1, min_games=min_games, jobs=jobs)
    method = method and one_of("method", method, SPREADS)
    options = {"min_games": min_games, "draws": draws, "advantage": advantage, "system": system, "k": k}
    selection, run = Selection(since, until, where), Run(seed, jobs, scheduler=scheduler)
    unfiltered = all(value is None for value in (*options.values(), *selection))
    sources = [source for source, used in MEASURED_AS.items() if unfiltered and method in (None, used.name)]
    with writing(db) as con:
        known = all_pools(con)
    fitting = [
        name
        for name, pool in known.items()
        if pool.source != "selfplay" and (pool.kind == "matches" or method in (None, "rating-sd"))
    ]
    names = listed(pools) or [*fitting, *(source for source in sources if source not in known)]
    for name in (name for name in names if name not in known and name not in sources):
        if name in MEASURED_AS:
            raise UsageError(
                f"{name} is a published table of {MEASURED_AS[name].name}. No other method or filter applies."
            )
        raise UsageError(unknown("pool", name, [*known, *MEASURED_AS]))
    surveys = {
        name: Survey(known[name], Method(method or usual_method(known[name]), **options), selection, run)
        for name in names
        if name in known
    }
    judge, rows = Judge(db, reference, run), []
    for name in names:
        if name in surveys:
            rows.append(judge.pool(surveys[name]))
        else:
            with task(f"x%-chess for {name}"):
                rows += judge.published(name)
    return verdict_frame(rows)
