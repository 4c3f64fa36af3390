"""`replicate`: Tables 1 to 5 and Figure 1 of van Agt et al. (2021), played anew."""

import functools
import os
import shlex
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ratings.common.arguments import as_flags
from ratings.common.progress import in_steps, task
from ratings.common.public import public
from ratings.defaults import SEED
from ratings.loading.published import published_measures
from ratings.store.database import Location, locate
from ratings.store.measures import Key, Measure, measure_frame
from ratings.studies.columns import current_measures
from ratings.studies.plan import scaled
from reports.html.page import write_document
from reports.ranking.columns import SELFPLAY
from reports.ranking.method_info import AGT
from reports.sections.study import FORECASTS, LOADED_LISTS, replication
from simulate.agents import load_agent
from simulate.experiments import NO_LIMIT, Budget, experiment_names, load_experiment
from simulate.games import load_game
from simulate.play.series import PlayConditions

SCORE_WORK = 200_000_000  # the cap on simulated moves for one row of Tables 1 to 3
FORECAST_WORK = 12_000_000  # the cap for one row of Table 4


class TableRow(NamedTuple):
    """A row to play. The setting in its key names the agent, where that is not the method's own."""

    key: Key
    budget: Budget


@public(ranges={"effort": (1e-6, 100)})
def replicate(
    *,
    out: str | os.PathLike[str] = "replication",
    effort: float = 1.0,
    seed: int = SEED,
    jobs: int | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Measure Tables 1 to 5 and Figure 1 of van Agt et al. (2021) anew, and write them beside the published ones.

    Each row of Tables 1 to 3 gets as many matches as it had in the study, and at least 20. Table 4 is of people's
    ratings, so each of its games gets a forecast from self-play. Nothing is stored.

    Args:
        out: The folder for `index.html`, the tables in CSV, Markdown and LaTeX, and the figure.
        effort: The factor on the numbers of matches, and on the caps on work.
        seed: The seed of all random numbers.
        jobs: The number of threads. By default, all cores.
        db: The database, whose measured lists from Board Game Arena join Table 4. It need not exist. By default,
            `RATINGS_DB` or else `./ratings.duckdb`.

    Returns:
        A row for each file, with the one column `path`. The page comes first.

    Example:
        ratings.replicate(out="tables")
    """
    measures = published_measures()
    loaded_lists = [LOADED_LISTS.rows(current_measures(db))] if locate(db).exists() else []

    def play(row: TableRow) -> None:
        measures.append(_played(row.key, scaled(row.budget, effort), seed, jobs))

    in_steps([(f"Playing {row.key.game}: {row.key.method}", functools.partial(play, row)) for row in table_rows()])
    command = shlex.join(["ratings", "replicate", *as_flags(effort=f"{effort:g}", seed=seed)])
    frame = pd.concat([measure_frame(measures), *loaded_lists], ignore_index=True)
    paths = write_document(Path(out).expanduser(), replication(frame, command))
    return pd.DataFrame({"path": [str(path) for path in paths]})


def table_rows() -> list[TableRow]:
    """List what the study's tables call for."""
    scores = []
    forecasts = []
    for key, published in published_measures():
        if key.source != AGT.source:
            continue
        if key.method in experiment_names():
            scores.append(TableRow(key._replace(source=SELFPLAY), Budget(published.n, SCORE_WORK)))
        else:
            forecast_key = key._replace(method=FORECASTS.method, source=SELFPLAY)
            forecasts.append(TableRow(forecast_key, Budget(NO_LIMIT, FORECAST_WORK)))
    return [*scores, *forecasts]


def _played(key: Key, budget: Budget, seed: int, jobs: int | None) -> Measure:
    """Play one row."""
    game = load_game(key.game)
    experiment = load_experiment(key.method)
    agent = load_agent(key.setting or experiment.agent(game))
    with task(f"{key.method} of {key.game}") as progress:
        return Measure(key, experiment.measure(game, agent, budget, PlayConditions(seed, jobs, progress))[""])
