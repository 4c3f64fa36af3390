"""Writing the report from the store. Nothing is played, and nothing is stored."""

import contextlib
import functools
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from ratings.common.progress import task
from ratings.loading.published import citations
from ratings.stats.elo_replay import best_fit
from ratings.stats.match_log import Array
from ratings.store.database import Location, reading
from ratings.store.matches import Selection, read_list, read_log
from ratings.store.measures import Measure, stored_measures
from ratings.store.pools import Pool, all_pools
from ratings.store.recipes import played_by
from ratings.store.winnings import MOSTLY, amount_share
from ratings.studies.columns import current_measures, overview
from reports.html.page import write_page
from reports.ranking.columns import SELFPLAY
from reports.ranking.forecasts import forecast_table
from reports.report_data import Distribution, GameTraits, ReportData
from simulate.errors import SpecError
from simulate.forecast.model import SHARE
from simulate.forecast.reference import accuracy, reference_games
from simulate.games import game_names, load_game
from simulate.specs import game_file

MOST_FITTED = 500_000  # matches; a larger pool shows the ratings that were stored for it
FEWEST_BINS, MOST_BINS = 8, 40


class Report(NamedTuple):
    """The files that were written, the page first, and what they show."""

    paths: list[Path]
    data: ReportData


def write_report(out: Path, db: Location, asked: Sequence[str] = ()) -> Report:
    """Write the report on all the current measures in the folder `out`. It places the `asked` games among the rest."""
    measures = current_measures(db)
    with task("The report") as progress:
        with reading(db) as con:
            pools, measured = all_pools(con), set(measures["pool"])
            distributions = [_distribution(con, pool) for pool in pools.values() if pool.name in measured]
            brought = _own_games(stored_measures(con).values(), pools, set(measures["game"]))
        own_games, known = list(dict.fromkeys([*asked, *brought])), reference_frame()
        traits, found = _traits(measures) | brought, forecast_table(measures, known)["chance"]
        traits = {game: said._replace(chance=bool(found.get(game, said.chance))) for game, said in traits.items()}
        compared = overview(measures, own_games)
        data = ReportData(measures, compared, citations(), traits, distributions, known, vars(accuracy()), own_games)
        return Report(write_page(out.expanduser(), data, progress), data)


def reference_frame() -> pd.DataFrame:
    """The forecast's reference games, as a report takes them."""
    columns = ["game", "spec", "chance", "people", "forecast", "low", "high"]
    games = [[*(getattr(game, name) for name in columns), game.features[SHARE]] for game in reference_games()]
    return pd.DataFrame(games, columns=[*columns, "share"]).set_index("game")


def _own_games(rows: Iterable[Measure], pools: Mapping[str, Pool], current: Collection[str]) -> dict[str, GameTraits]:
    """A variant that was only swept is not among them."""
    described = {row.key.game: by.external_game for row in rows if (by := played_by(row, pools)) and not by.tapes_of}
    return {
        game: GameTraits(said["seats"], said["chance"]) for game, said in described.items() if said and game in current
    }


def _traits(measures: pd.DataFrame) -> dict[str, GameTraits]:
    traits, known = {}, game_names()
    for name in (name for name in set(measures["game"]) if name.partition(":")[0] in known and not game_file(name)):
        with contextlib.suppress(SpecError):  # a pool may name options that the engine lacks
            game = load_game(name)
            traits[name] = GameTraits(game.seats, game.chance or game.hidden)
    return traits


def _distribution(con: DuckDBPyConnection, pool: Pool) -> Distribution:
    found, rate = functools.partial(Distribution, pool.game, pool.name), shlex.join(["ratings", "rate", pool.name])
    if pool.kind != "matches":
        listed = read_list(con, pool, Selection())
        bins = _bins(listed.ratings, listed.players, float(np.max(listed.width)))
        return found(*bins, f"the latest list, of {listed.players.sum():,.0f} players", "")
    if pool.source != SELFPLAY and amount_share(con, pool) >= MOSTLY:
        own = shlex.join(["ratings", "report", pool.name])
        return found([], [], "a pool of amounts has no ratings, and its own report shows its winnings", own)
    if con.execute("SELECT count(*) FROM matches WHERE pool = ?", [pool.name]).fetchall()[0][0] <= MOST_FITTED:
        fitted = best_fit(read_log(con, pool, Selection()).log).ratings
        return found(*_bins(fitted), f"best-fit Elo of all {len(fitted):,} players", f"{rate} --k fit --start 0")
    query = "SELECT system, list(rating) FROM ratings WHERE pool = ? GROUP BY ALL ORDER BY count(*) DESC, system"
    if stored := con.execute(query, [pool.name]).fetchone():
        return found(*_bins(np.array(stored[1])), f"{len(stored[1]):,} players, as rated by {stored[0]}", "")
    return found([], [], "a pool of this size shows its rating distribution once it has been rated", rate)


def _bins(ratings: Array, players: Array | None = None, width: float = 0.0) -> tuple[list[float], list[float]]:
    """Edges and counts. Ratings that come in bins of some `width` keep them."""
    if width:
        edges = np.arange(ratings.min() - width / 2, ratings.max() + width, width)
    else:
        edges = np.histogram_bin_edges(ratings, int(np.clip(np.sqrt(len(ratings)), FEWEST_BINS, MOST_BINS)))
    return edges.tolist(), np.histogram(ratings, edges, weights=players)[0].tolist()
