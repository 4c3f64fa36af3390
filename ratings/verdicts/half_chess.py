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
from ratings.stats.curves import Curve
from ratings.store.database import Location, writing
from ratings.store.measures import Key, Measure, measured, stored_measures
from ratings.store.pools import all_pools
from ratings.store.recipes import PoolRecipe, why_stale
from ratings.verdicts.reference import Reference
from reports.ranking.columns import SELFPLAY, SHIPPED
from reports.ranking.method_info import HALF_CHESS
from simulate.estimates import Estimate, Z


def key_of(source: str) -> Key:
    """Return the key of a source's 50%-chess row that is simulated locally."""
    return Key("chess", None, HALF_CHESS, source, SELFPLAY)


def half_chess(source: str, reference: Reference, run: Run) -> Measure:
    """Simulate x%-chess as a published source measured. The interval spans the guesses at how much people played."""
    method = MEASURED_AS[source]
    assumed = assumptions(None, method)
    with task(f"x%-chess for {source}") as progress:
        simulated = [chess for chess in curves(reference.chess(method), assumed, run, progress) if chess is not None]
    low = min(chess.curve.at(0.5) * (1 - Z * chess.error) for chess in simulated)
    high = max(chess.curve.at(0.5) * (1 + Z * chess.error) for chess in simulated)
    details = {
        "unit": "guesses",
        "assumed": reference.described(assumed[0]),
        "curves": [{**chess._asdict(), "curve": list(chess.curve)} for chess in simulated],
    }
    line = Estimate(simulated[0].curve.at(0.5), low, high, len(simulated), details)
    command = shlex.join(["ratings", "verdict", source, *as_flags(reference=reference.name, seed=run.seed)])
    return measured(key_of(source), line, reference.recipe(PoolRecipe(seed=run.seed)).json(), command)


def at_hand(source: str, db: Location) -> Measure:
    """Return a source's 50%-chess row without playing: the one that a study stored, or else the shipped one."""
    with writing(db) as con:
        local = stored_measures(con).get(key_of(source))
        pools = all_pools(con)
    if local and not why_stale(local, pools):
        return local
    return shipped_benchmark(source)


def shipped_benchmark(source: str) -> Measure:
    """Return a source's 50%-chess row from the shipped table."""
    key = key_of(source)._replace(source=SHIPPED)
    line = next(row.estimate for row in shipped_measures() if row.key == key)
    assumed = f"{line.details['assumed']}; from the shipped table"
    return Measure(key, line.noting(assumed=assumed, recipe=PoolRecipe(seed=SEED).json()))


def curves_of(row: Measure) -> list[ChessCurve]:
    """Read the curves out of a 50%-chess row: first the one to go by, then those under the other guesses."""
    stored_curves = []
    for stored in row.estimate.details["curves"]:
        shares, spreads = stored["curve"]
        curve = Curve(np.array(shares), np.array(spreads))
        stored_curves.append(ChessCurve(curve, stored["error"], stored["skill_share"]))
    return stored_curves
