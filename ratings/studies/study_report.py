"""Writing the report on all stored measures. Nothing is played, and nothing is stored."""

import contextlib
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from ratings.common.progress import task
from ratings.loading.figures import is_own_source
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
from reports.ranking.method_info import FORECAST
from reports.ranking.rated_rules import under_rated_names
from reports.report_data import Distribution, GameTraits, ReportData
from simulate.errors import SpecError
from simulate.forecast.model import SHARE
from simulate.forecast.reference import accuracy, reference_games
from simulate.games import game_names, load_game
from simulate.specs import game_file

MOST_FITTED = 500_000  # matches; a larger pool shows the ratings that were stored for it
FEWEST_BINS = 8
MOST_BINS = 40


class WrittenReport(NamedTuple):
    """The files of a report, the page first, and the data that they show."""

    paths: list[Path]
    data: ReportData


def write_report(out: Path, db: Location, named_games: Sequence[str] = ()) -> WrittenReport:
    """Write the report on all the current measures in the folder `out`.

    The `named_games`, and any from a file or from OpenSpiel, are placed among the rest as the user's own.
    """
    measures = _without_own_figures(current_measures(db))
    with task("The report") as progress:
        data = _gather(db, measures, named_games)
        return WrittenReport(write_page(out.expanduser(), data, progress), data)


def _without_own_figures(measures: pd.DataFrame) -> pd.DataFrame:
    """Leave out what `ingest figures` loaded. It may be of thousands of games, and its measures may be anything."""
    own_sources = [source for source in set(measures["source"]) if is_own_source(source)]
    return measures[measures["pool"].notna() | ~measures["source"].isin(own_sources)]


def reference_frame() -> pd.DataFrame:
    """Tabulate the games that the forecast was fitted to, as `ReportData.reference` takes them."""
    rows = [
        (game.game, game.chance, game.people, game.forecast, game.low, game.high, game.features[SHARE])
        for game in reference_games()
    ]
    columns = ["game", "chance", "people", "forecast", "low", "high", "share"]
    return pd.DataFrame(rows, columns=columns).set_index("game")


def _gather(db: Location, measures: pd.DataFrame, named_games: Sequence[str]) -> ReportData:
    with reading(db) as con:
        pools = all_pools(con)
        measured_pools = set(measures["pool"])
        distributions = [_distribution(con, pool) for pool in pools.values() if pool.name in measured_pools]
        external_games = _external_games(stored_measures(con).values(), pools, set(measures["game"]))
        ranking = _current_ranking(con, measures)
    own_games = list(dict.fromkeys([*named_games, *external_games]))
    reference = reference_frame()

    traits = _built_in_games(set(measures["game"])) | external_games
    # A forecast has seen in play whether chance bears on the result, which is surer than what the rules declare.
    for game, has_chance in forecast_table(measures, reference)["chance"].to_dict().items():
        if game in traits:
            traits[game] = traits[game]._replace(chance=bool(has_chance))

    return ReportData(
        measures=measures,
        ranking=ranking,
        overview=overview(measures, own_games),
        citations=citations(),
        traits=traits,
        distributions=distributions,
        reference=reference,
        accuracy=vars(accuracy()),
        own_games=own_games,
    )


def _current_ranking(con: DuckDBPyConnection, measures: pd.DataFrame) -> pd.DataFrame:
    """Read the view `ranking`, without the forecasts of games whose rules have changed, which SQL cannot tell."""
    ranking = con.execute("FROM ranking").df()
    texts = ["game", "pool", "evidence", "verdict", "method", "source", "reason"]
    ranking = ranking.astype(dict.fromkeys(texts, "str") | {"break_even": "Int64", "n": "Int64"})
    ranking["cautions"] = ranking["cautions"].map(list)

    has_current_forecast = ranking["game"].isin(FORECAST.rows(under_rated_names(measures))["game"])
    ranking.loc[~has_current_forecast, ["forecast", "forecast_share"]] = np.nan
    ranking = ranking[has_current_forecast | (ranking["evidence"] != "rules")].reset_index(drop=True)
    return ranking.assign(position=ranking.index + 1)


def _external_games(
    rows: Iterable[Measure], pools: Mapping[str, Pool], current_games: Collection[str]
) -> dict[str, GameTraits]:
    """Find the current games that came from a file or from OpenSpiel. A variant that was only swept is left out."""
    traits = {}
    for row in rows:
        recipe = played_by(row, pools)
        if recipe and recipe.external_game and not recipe.tapes_of and row.key.game in current_games:
            traits[row.key.game] = GameTraits(recipe.external_game["seats"], recipe.external_game["chance"])
    return traits


def _built_in_games(names: Iterable[str]) -> dict[str, GameTraits]:
    """Look up the traits of those games that the engine has. No game file is run."""
    built_in = game_names()
    traits = {}
    for name in names:
        if name.partition(":")[0] in built_in and not game_file(name):
            with contextlib.suppress(SpecError):  # a pool may name options that the engine lacks
                game = load_game(name)
                traits[name] = GameTraits(game.seats, game.chance or game.hidden)
    return traits


def _distribution(con: DuckDBPyConnection, pool: Pool) -> Distribution:
    """Make the histogram of a pool's ratings, or say why it has none."""
    if pool.kind != "matches":
        rating_list = read_list(con, pool, Selection())
        edges, counts = _histogram(rating_list.ratings, rating_list.players, float(np.max(rating_list.width)))
        description = f"the latest list, of {rating_list.players.sum():,.0f} players"
        return Distribution(pool.game, pool.name, edges, counts, description, "")

    if pool.source != SELFPLAY and amount_share(con, pool) >= MOSTLY:
        description = "a pool of amounts has no ratings, and its own report shows its winnings"
        return Distribution(pool.game, pool.name, [], [], description, shlex.join(["ratings", "report", pool.name]))

    rate_command = shlex.join(["ratings", "rate", pool.name])
    ((matches,),) = con.execute("SELECT count(*) FROM matches WHERE pool = ?", [pool.name]).fetchall()
    if matches <= MOST_FITTED:
        fitted = best_fit(read_log(con, pool, Selection()).log).ratings
        description = f"best-fit Elo of all {len(fitted):,} players"
        return Distribution(pool.game, pool.name, *_histogram(fitted), description, f"{rate_command} --k fit --start 0")

    query = "SELECT system, list(rating) FROM ratings WHERE pool = ? GROUP BY ALL ORDER BY count(*) DESC, system"
    largest_replay = con.execute(query, [pool.name]).fetchone()
    if largest_replay is None:
        description = "a pool of this size shows its rating distribution once it has been rated"
        return Distribution(pool.game, pool.name, [], [], description, rate_command)
    system, ratings = largest_replay
    description = f"{len(ratings):,} players, as rated by {system}"
    return Distribution(pool.game, pool.name, *_histogram(np.array(ratings)), description, "")


def _histogram(ratings: Array, players: Array | None = None, width: float = 0.0) -> tuple[list[float], list[float]]:
    """Return the edges of the bins, and the `players` in each. Ratings that come in bins of some `width` keep them."""
    if width:
        edges = np.arange(ratings.min() - width / 2, ratings.max() + width, width)
    else:
        bins = int(np.clip(np.sqrt(len(ratings)), FEWEST_BINS, MOST_BINS))
        edges = np.histogram_bin_edges(ratings, bins)
    counts, _ = np.histogram(ratings, edges, weights=players)
    return edges.tolist(), counts.tolist()
