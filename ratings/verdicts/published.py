"""Verdicts on the games of a published table."""

import shlex

from ratings.benchmark.assumptions import MEASURED_AS, assumptions
from ratings.benchmark.chess_share import ASSUMED_PLAYERS
from ratings.common.arguments import as_flags
from ratings.common.run import Run
from ratings.store.database import Location
from ratings.store.measures import Measure, setting_of, store_rows
from ratings.verdicts.decide import decide, unknown_games
from ratings.verdicts.half_chess import curves_of, half_chess
from ratings.verdicts.reference import Reference, published_spreads
from ratings.verdicts.rows import CHESS_SHARE, verdict_row
from reports.ranking.evidence import ON_ANOTHER_SCALE
from simulate.estimates import Caution, Estimate

MORE_SEATS = 1.21  # four seats read up to this many times as high as two, where histories are short

PARTNERSHIPS = Caution(ON_ANOTHER_SCALE, rules_out=("skill", "chance"))
UNCOUNTED = Caution(
    f"our table lacks the number of players behind the figure, so the interval assumes {ASSUMED_PLAYERS}"
)
MIXED_SEATS = Caution(
    "the figure mixes numbers of players, and more seats read higher than two. So near the line, check it on "
    "matches with one number of players"
)


def published_verdicts(
    db: Location, source: str, reference: Reference, run: Run, series: int | None = None
) -> list[Measure]:
    """Simulate 50%-chess as a published source measured, and store the verdict on each of the source's games."""
    return store_rows(db, judge_published(half_chess(source, reference, run), series, reference))


def judge_published(benchmark: Measure, series: int | None = None, reference: Reference | None = None) -> list[Measure]:
    """Judge each game of a published table against `benchmark`, which is the table's row of 50%-chess."""
    source = benchmark.key.setting
    method = MEASURED_AS[source]
    if series == 1:
        series = None
    cautions = []
    if method.name == "rating-sd":  # elo-fit counts only regulars, so there the guesses at their games hold the truth
        cautions += unknown_games(assumptions(None, method)[0])
    if reference:
        cautions += reference.cautions
    flags = {"reference": reference.name if reference else None, "series": series}
    command = shlex.join(["ratings", "verdict", source, *as_flags(**flags, seed=benchmark.recipe["seed"])])
    curves = curves_of(benchmark)
    assumed = benchmark.estimate.details["assumed"]
    rows = []
    for key, spread in published_spreads(source):
        of_game = [*_about_figure(spread, curves[0].curve.at(0.5)), *cautions]
        verdict = decide(key.game, "published", spread, key.method, curves, of_game, assumed, series=series)
        share_key = key._replace(method=CHESS_SHARE, setting=setting_of(flags, {}))
        rows.append(verdict_row(share_key, verdict, benchmark.recipe, command))
    return rows


def _about_figure(spread: Estimate, line: float) -> list[Caution]:
    """Return the cautions on one game's published spread. `line` is that of 50%-chess, which has two players."""
    if spread.details.get("partnerships"):
        return [PARTNERSHIPS]
    cautions = []
    if spread.n is None:
        cautions.append(UNCOUNTED)
    if spread.details.get("mixed_players") and line < (spread.value or 0) < MORE_SEATS * line:
        cautions.append(MIXED_SEATS)
    return cautions
