"""Changing a rule, and seeing what it does."""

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
from ratings.engine.variants import VariantMeasure, column_for, compared, variants_of
from ratings.errors import UsageError
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.measures import Measure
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
    """Measure a game at each value of one or two options, as in `vary={"target": [50, 100]}`, on the same dice.

    Rows: a column per option, a measure row, and `difference, difference_low, difference_high` from the first variant.
    They are stored, and written to the folder `out` with a plot. Variants that a sweep has stored are not played
    again. The other arguments are as in `measure`.
    """
    run, folder = Run(seed, jobs, scheduler=scheduler), Path(out).expanduser()
    if SELFPLAY_SPREAD in map(str.lower, as_list(method)):
        raise UsageError(f"{SELFPLAY_SPREAD} cannot share its dice. Give the variants to 'ratings measure'.")
    methods = dict.fromkeys(one_of("method", name, experiment_names()) for name in as_list(method) or SWEPT)
    variants = variants_of(game, vary)
    planned = [
        [VariantMeasure(variant, name, agent, budget_for(name, matches, work, precision), seed) for name in methods]
        for variant in variants
    ]
    if all(job.refusal for own in planned for job in own):
        raise UsageError(f"{planned[0][0].key.method} does not apply to {variants[0].base}: {planned[0][0].refusal}.")
    with writing(db):  # a database or a folder that cannot be used should fail now, not after the matches
        make_folder(folder)
    found: list[list[list[Measure]]] = []
    for number, own in enumerate(planned, 1):
        with Checkpoints(db) as journal:  # in which a variant's methods share what matches they can
            found.append([job.rows(db, run, journal, f"[{number}/{len(planned)}] ") for job in own])
    rows = pd.concat([compared(variants, measures) for measures in zip(*found, strict=True)], ignore_index=True)
    log.info("The plot is %s", write_sweep(folder, variants[0].base, rows, [column_for(key) for key in vary]))
    return rows
