"""The command `sweep`: changing an option of a game, and measuring what that does."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from ratings.common.arguments import GameSpec, as_list, one_of
from ratings.common.public import public
from ratings.common.run import Run
from ratings.defaults import SEED, SWEPT
from ratings.engine.game_measure import OPEN_ENDED, budget_for
from ratings.engine.selfplay_pools import SELFPLAY_SPREAD
from ratings.engine.sweep_table import column_for, sweep_table
from ratings.engine.variants import VariantMeasure, player_of, variants_of
from ratings.errors import UsageError
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.measures import Measure
from reports.document import listing
from reports.sweep import make_folder, write_sweep
from simulate.experiments import experiment_names

log = logging.getLogger(__name__)


@public(ranges=OPEN_ENDED)
def sweep(
    game: GameSpec,
    vary: Mapping[str, str | Sequence[str | int | float | bool]],
    *,
    method: str | Sequence[str] = SWEPT,
    agent: str | None = None,
    matches: int | None = None,
    work: int | None = None,
    precision: float | None = None,
    out: str | os.PathLike[str] = "sweep",
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    db: Location = None,
) -> pd.DataFrame:
    """Measure a game at each value of one or two of its options, on the same dice, and plot the differences.

    The rows are stored, and a variant that a sweep has stored is not played again. Given `matches` or `precision`,
    only the limits that are given hold. Otherwise each method has its usual budget.

    Args:
        game: A name from `games()`, with any fixed options as in `"pig:target=50"`, or the path of a game file.
        vary: One option or two, each with its values as a list or between commas. Every combination is measured,
            and there may be up to 400.
        method: One measure from self-play or several, other than `selfplay-spread`.
        agent: The agent that plays, in place of each method's own.
        matches: The most matches to play of each pairing, in each variant.
        work: The most moves to simulate for each measure, those of the agents' searches included.
        precision: Stop each measure once its 95% interval is within ± this.
        out: The folder for the plot and the rows.
        seed: The seed of the matches. The same seed gives the same rows.
        jobs: The number of threads, by default one for each core. Results do not depend on it.
        scheduler: The address of a Dask cluster to play on, such as `"tcp://host:8786"`.
        db: The database. By default it is `RATINGS_DB`, else `./ratings.duckdb`.

    Returns:
        A row for each variant and measure. It has a column for each varied option, then `game, pool, method, setting,
        source, value, low, high, n, details`, and then `difference, difference_low, difference_high`, which compare it
        with the first variant.

    Example:
        ratings.sweep("pig", {"target": [25, 50, 100]}, method="balance")
    """
    run = Run(seed, jobs, scheduler=scheduler)
    folder = Path(out).expanduser()
    budgets = {name: budget_for(name, matches, work, precision) for name in _methods(method)}
    variants = variants_of(game, vary)
    base = variants[0].base
    planned = [
        [VariantMeasure(variant, name, agent, budget, seed) for name, budget in budgets.items()] for variant in variants
    ]
    if all(job.refusal for variant_jobs in planned for job in variant_jobs):
        first = planned[0][0]
        raise UsageError(f"{first.key.method} does not apply to {base}: {first.refusal}.")
    with writing(db):  # a database or a folder that cannot be used should fail now, not after the matches
        make_folder(folder)

    results: dict[str, list[list[Measure]]] = {name: [] for name in budgets}  # for each method, each variant's rows
    for number, variant_jobs in enumerate(planned, 1):
        with Checkpoints(db) as checkpoints:  # one for all of a variant's methods, which share what matches they can
            for job in variant_jobs:
                earlier = results[job.key.method]
                if earlier:
                    job.follow(variants[0], earlier[0])
                earlier.append(job.rows(db, run, checkpoints, f"[{number}/{len(planned)}] "))
    rows = pd.concat([sweep_table(variants, measures) for measures in results.values()], ignore_index=True)
    _warn_of_unlike_players(results.get("balance", []))
    plot = write_sweep(folder, base, rows, [column_for(option) for option in vary])
    log.info("The plot is %s", plot)
    return rows


def _warn_of_unlike_players(balances: Sequence[Sequence[Measure]]) -> None:
    """Warn if `balance` chose players of different kinds for the variants, as that alone may make a difference."""
    kinds = sorted({player_of(row) for rows in balances for row in rows} - {""})
    if len(kinds) > 1:
        log.warning("the variants' balances are by different players: %s. For one alone, give --agent", listing(kinds))


def _methods(method: str | Sequence[str]) -> list[str]:
    """Check the names of the methods to sweep, and return them in lower case. No names stand for the usual ones."""
    names = as_list(method) or list(SWEPT)
    if SELFPLAY_SPREAD in map(str.lower, names):
        raise UsageError(f"{SELFPLAY_SPREAD} cannot share its dice. Give the variants to 'ratings measure'.")
    return [one_of("method", name, experiment_names()) for name in names]
