"""The benchmark of a published source as a measure row, `half-chess`: the spread of 50%-chess, with its curves."""

import shlex

import numpy as np

from ratings.benchmark.assumptions import MEASURED_AS, assumptions
from ratings.benchmark.chess_share import curves
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.common.arguments import as_flags
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.loading.shipped import shipped_measures
from ratings.results.pool_measure import SOURCE
from ratings.stats.curves import Curve
from ratings.store.database import Location, writing
from ratings.store.measures import Key, Measure, measured, stored_measures
from ratings.store.pools import all_pools
from ratings.store.recipes import PoolRecipe, why_stale
from ratings.verdicts.reference import Reference
from reports.ranking.columns import SHIPPED
from reports.ranking.method_info import HALF_CHESS
from simulate.estimates import Estimate, Z


def key_of(source: str) -> Key:
    """That of the row played here."""
    return Key("chess", None, HALF_CHESS, source, SOURCE)


def half_chess(source: str, reference: Reference, run: Run) -> Measure:
    """Simulate x%-chess as the source measured. The interval spans the guesses at how much people played."""
    assumed = assumptions(None, MEASURED_AS[source])
    with task(f"x%-chess for {source}") as progress:
        found = [one for one in curves(reference.chess(MEASURED_AS[source]), assumed, run, progress) if one]
    ends = [one.curve.at(0.5) * (1 + way * Z * one.error) for one in found for way in (-1, 1)]
    details = {
        "unit": "guesses",
        "assumed": reference.described(assumed[0]),
        "curves": [{**one._asdict(), "curve": list(one.curve)} for one in found],
    }
    command = shlex.join(["ratings", "verdict", source, *as_flags(reference=reference.name, seed=run.seed)])
    line = Estimate(found[0].curve.at(0.5), min(ends), max(ends), len(found), details)
    return measured(key_of(source), line, reference.recipe(PoolRecipe(seed=run.seed)).json(), command)


def at_hand(source: str, db: Location) -> Measure:
    """Without playing: the row that a study stored, or else the shipped one."""
    with writing(db) as con:
        local, pools = stored_measures(con).get(key_of(source)), all_pools(con)
    if local and not why_stale(local, pools):
        return local
    key, line = next(row for row in shipped_measures() if row.key == key_of(source)._replace(source=SHIPPED))
    assumed, recipe = f"{line.details['assumed']}; from the shipped table", PoolRecipe(seed=SEED).json()
    return Measure(key, line._replace(details=line.details | {"assumed": assumed, "recipe": recipe}))


def curves_of(row: Measure) -> list[ChessCurve]:
    """The curve to go by, and then its rivals."""
    return [
        ChessCurve(Curve(*map(np.array, one["curve"])), one["error"], one["skill_share"])
        for one in row.estimate.details["curves"]
    ]
