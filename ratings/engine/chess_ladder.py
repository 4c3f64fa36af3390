"""The engines' games of chess from which x%-chess is simulated. They were played once, and ship with the package."""

import dataclasses
import json
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.errors import UsageError
from ratings.store.database import Location, in_memory, writing
from ratings.store.pools import Pool, all_pools
from ratings.store.recipes import PlayRecipe
from reports.ranking.columns import SELFPLAY
from simulate.atomic_files import atomic_write

LADDER = f"{SELFPLAY}/chess-ladder"
LADDER_MATCHES = 1600
RESULTS_FILE = "chess_ladder.csv"  # a row for each player of each match
DETAILS_FILE = "chess_ladder.json"  # the pool's details, with the recipe that played it

_USERS_POOL = f"{SELFPLAY}/chess"


def ladder_pool(db: Location, run: Run) -> Pool:
    """Return the engines' matches behind x%-chess: `selfplay/chess` if the user chose its agents, else a wide ladder.

    A ladder that is missing or out of date is loaded from the shipped games. Only an effort above 1 plays a longer one.
    """
    with writing(db) as con:
        pools = all_pools(con)
    if _USERS_POOL in pools:
        from ratings.engine.selfplay_pools import users_chess  # imports numba, which the shipped games do not need

        if pool := users_chess(db):
            return pool
    matches = round(LADDER_MATCHES * max(run.effort, 1))
    if LADDER in pools and _will_do(pools[LADDER], matches):
        return pools[LADDER]
    if matches > LADDER_MATCHES:
        return _play(db, matches, run)
    return _load_shipped(db)


def is_standard_ladder(pool: Pool) -> bool:
    """Tell whether a pool is the chess ladder that a verdict gets in an empty database."""
    return pool.name == LADDER and pool.details["recipe"] == shipped_details()["recipe"]


def shipped_details() -> dict[str, Any]:
    """Read the details of the shipped ladder, as the table `pools` holds them."""
    details: dict[str, Any] = json.loads(resources.files("ratings_data").joinpath(DETAILS_FILE).read_bytes())
    return details


def shipped_results() -> pd.DataFrame:
    """Read the shipped games: `match, seat, player, place, score`, in order of match and seat."""
    with resources.files("ratings_data").joinpath(RESULTS_FILE).open("rb") as file:
        return pd.read_csv(file)


def ship_ladder(folder: Path, run: Run) -> None:
    """Play the ladder with today's rules and engines, and write its two files into `folder`."""
    with in_memory() as db:
        pool = _play(db, LADDER_MATCHES, run)
        query = "SELECT match_id::INTEGER AS match, seat, player, place, score FROM results ORDER BY match, seat"
        results = db.con.execute(query).df()
    with atomic_write(folder / RESULTS_FILE) as file:
        file.write(results.to_csv(index=False, float_format="%g", lineterminator="\n").encode())
    with atomic_write(folder / DETAILS_FILE) as file:
        file.write(f"{json.dumps(pool.details, indent=2)}\n".encode())


def _will_do(stored: Pool, matches: int) -> bool:
    """Tell whether a stored ladder has enough matches, by the same rules and engines as the shipped one."""
    if stored.source != SELFPLAY:
        raise UsageError(f"the pool '{LADDER}' holds results that you loaded. Rename it with 'ratings pools rename'.")
    recipe = PlayRecipe.read(stored.details["recipe"])
    shipped = PlayRecipe.read(shipped_details()["recipe"])
    return recipe.game_version == shipped.game_version and recipe.agents == shipped.agents and recipe.matches >= matches


def _load_shipped(db: Location) -> Pool:
    """Store the shipped games as the ladder, in place of any other."""
    from ingest import batches  # the loader is slow to import, and a database needs it for this only once
    from ratings.loading.stage import load

    results = shipped_results()
    match_ids = results.pop("match").unique()
    players = {name: results[name].to_numpy() for name in results.columns}
    origin = batches.Origin(SELFPLAY, [batches.matches(np.full(len(match_ids), 2), players, match_id=match_ids)])
    load(db, [origin], pool=LADDER, game="chess", source=SELFPLAY, details=shipped_details(), replace=True)
    with writing(db) as con:
        return all_pools(con)[LADDER]


def _play(db: Location, matches: int, run: Run) -> Pool:
    """Play the ladder. It serves every later verdict, so its seed is not that of the run which needed it first."""
    from ratings.engine.selfplay_pools import selfplay_pool  # these import numba
    from simulate.experiments import Budget
    from simulate.games import load_game
    from simulate.play.population import wide_ladder

    fixed_seed = dataclasses.replace(run, seed=SEED)
    return selfplay_pool(db, load_game("chess"), wide_ladder(), None, Budget(matches), fixed_seed, LADDER)
