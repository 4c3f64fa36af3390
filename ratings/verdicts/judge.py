"""The verdict on a stored pool: its spread against x%-chess that is played and measured like it."""

import functools
import logging
from dataclasses import replace

import numpy as np

from ratings.benchmark import series as of_series
from ratings.benchmark.assumptions import BY_SKILL, Assumption, assumptions
from ratings.benchmark.chess_share import curves, edge_curve
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.methods import Method, horizon, latent
from ratings.results.cautions import follows_bga, looks_like_leaderboard
from ratings.results.pool_measure import SOURCE, Data, Matches, PoolMeasure, usual_spread
from ratings.stats.match_log import MatchLog
from ratings.stats.selection import CentralAccounts, central_accounts, own_accounts
from ratings.store.conditions import dated_share
from ratings.store.database import Location, reading
from ratings.store.matches import RatingList
from ratings.store.measures import Measure, setting_of, store_rows
from ratings.store.pools import Pool
from ratings.store.winnings import Winnings
from ratings.verdicts.decide import decide, unknown_games
from ratings.verdicts.reference import Reference
from ratings.verdicts.rows import CHESS_SHARE, verdict_row
from reports.verdict import Verdict
from simulate.estimates import Caution, Estimate

log = logging.getLogger(__name__)

MOST_SPELLINGS = 3  # so few central accounts may well be one player
FEW_GAMES = 10  # with a median of this many, the opponents of a central account show their own skills

ENGINES = Caution(
    "these players are engines, whose spread has a scale of its own, so there is no verdict. "
    "Compare it with other games' by 'ratings compare selfplay-spread'",
    rules_out=("skill", "chance"),
)
LEADERBOARD = Caution(
    "the best players alone say nothing about the spread of all. Load the whole list", rules_out=("skill", "chance")
)
ONE_RECORD = Caution(
    "one player's record is no sample of a game, whichever way it points. Load more accounts",
    rules_out=("skill", "chance"),
)
FAILED_FIT = Caution(
    "the fit did not converge, so the figure is rough. Try --min-games 5, or --method elo-fit",
    rules_out=("skill", "chance"),
)


def verdict_method(db: Location, pool: Pool) -> str:
    """Name the spread that a pool's verdict goes by, unless the user asks for another."""
    usual = usual_spread(db, pool)
    with reading(db) as con:
        if usual == "latent" and dated_share(con, pool) >= horizon.DATED:
            return "drifting"
    return usual


class PoolJudge:
    """The verdict on one spread of a pool, ready to run. With `series`, that many matches count as one contest."""

    def __init__(self, db: Location, spread: PoolMeasure, reference: Reference, series: int | None = None) -> None:
        self.spread = spread
        self.reference = reference
        self.series = None if series == 1 else series
        self._k_of_list = None
        if spread.pool.kind != "matches":
            # Even the usual K says something of a list: that it is plain Elo, and not Board Game Arena's.
            self._k_of_list = spread.options["k"] or spread.given_k or None
        flags = {"k": self._k_of_list} if self._k_of_list else {}
        flags |= {"reference": reference.name, "series": self.series}
        usual = {"method": verdict_method(db, spread.pool), **spread.usual}
        setting = setting_of({"method": spread.method.name, **spread.options, **flags}, usual)
        self.key = spread.key._replace(method=CHESS_SHARE, setting=setting)
        self.recipe = reference.recipe(spread.recipe)
        self.command = spread.as_command("verdict", **flags)

    def run(self, db: Location, run: Run) -> Measure:
        """Measure the pool and judge it, log the cautions, and store both rows. Return the verdict's row."""
        data = self.spread.read(db)
        spread = self.spread.estimate(data, run)
        verdict = self.judge(data, spread, run)
        for caution in verdict.cautions:
            log.warning("%s: %s", self.spread.pool.name, caution)
        _, row = store_rows(db, [self.spread.row(spread), self.row(verdict)])
        return row

    def row(self, verdict: Verdict) -> Measure:
        """Make the measure row for a verdict."""
        return verdict_row(self.key, verdict, self.recipe.json(), self.command)

    def judge(self, data: Data, spread: Estimate, run: Run, line: float | None = None) -> Verdict:
        """Judge the spread of these data. A `line` puts 50%-chess at that spread, and its whole curve in proportion."""
        if isinstance(data, Winnings):
            return self._on_amounts(data, spread, run)
        if isinstance(data, Matches):
            return self._on_matches(data.log, spread, run, line)
        return self._on_list(data, spread, run)

    def _on_matches(self, matches: MatchLog, spread: Estimate, run: Run, line: float | None) -> Verdict:
        method = self.spread.method
        by_engines = self.spread.pool.source == SOURCE
        cautions = list(spread.cautions)
        if spread.value is not None and latent.NOT_CONVERGED in cautions:
            cautions.remove(latent.NOT_CONVERGED)
            cautions.insert(0, FAILED_FIT)
        if by_engines:
            cautions.insert(0, ENGINES)
        cautions += _one_record(matches, central_accounts(matches))
        cautions += self.reference.cautions

        assumed = assumptions(matches, method)
        (curve,) = [None] if by_engines else self._chess_curves(spread, assumed, run)
        if curve is not None and line is not None:
            curve = curve.with_line_at(line)
        for_series = of_series.by_chess_share
        if method.traits.fitted and method.options["draws"] == "ordered":
            own_horizon = horizon.of_spread(matches, spread)
            if self.series and curve is not None:
                skill_share = horizon.skill_share(matches, spread)
                for_series = functools.partial(of_series.by_skill_share, skill_share=skill_share)
        else:
            own_horizon = Method("horizon")(matches, run)
        verdict = decide(
            spread,
            method.name,
            [curve],
            cautions,
            self.reference.described(assumed[0]),
            series=self.series,
            horizon=own_horizon,
            for_series=for_series,
        )
        return replace(verdict, reason=ENGINES.text) if by_engines else verdict

    def _on_amounts(self, data: Winnings, edge: Estimate, run: Run) -> Verdict:
        by_engines = self.spread.pool.source == SOURCE
        cautions = list(edge.cautions)
        if by_engines:
            cautions.insert(0, ENGINES)
        assumed = self.reference.described(BY_SKILL)
        if not data.unit.refusal:
            cautions += _one_record(data.amounts.log, own_accounts(data.amounts.log))
            assumed += f"; amounts in {data.unit.name}"
        cautions += self.reference.cautions

        curve = None
        if not by_engines and edge.value is not None:
            curve = edge_curve(self.reference.chess(BY_SKILL.method), edge, run)
        verdict = decide(
            edge,
            "edge",
            [curve],
            cautions,
            assumed,
            series=self.series,
            horizon=horizon.of_edge(edge),
            for_series=functools.partial(of_series.by_noise, noise=edge.details.get("noise", 0)),
        )
        verdict = replace(verdict, spread_details=edge.details)
        return replace(verdict, reason=ENGINES.text) if by_engines else verdict

    def _on_list(self, rating_list: RatingList, spread: Estimate, run: Run) -> Verdict:
        pool = self.spread.pool
        rule = self.spread.method
        rule_is_given = rule.options["system"] != "elo" or self._k_of_list
        if not rule_is_given and (pool.source == "bga" or follows_bga(rating_list)):
            rule = Method("rating-sd", system="bga")
        assumed = assumptions(rating_list.games, rule)
        is_leaderboard = pool.details.get("top") or looks_like_leaderboard(rating_list)
        cautions = [*spread.cautions, *unknown_games(assumed[0]), *self.reference.cautions]
        if is_leaderboard:
            cautions.insert(0, LEADERBOARD)
        chess = [None] if is_leaderboard else self._chess_curves(spread, assumed, run)
        verdict = decide(spread, rule.name, chess, cautions, self.reference.described(assumed[0]), series=self.series)
        return replace(verdict, reason=LEADERBOARD.text) if is_leaderboard else verdict

    def _chess_curves(self, spread: Estimate, assumed: list[Assumption], run: Run) -> list[ChessCurve | None]:
        """Play x%-chess under each assumption, unless the spread has neither a value nor a lower bound."""
        if spread.value is None and spread.low is None:
            return [None]
        with task(f"x%-chess for {self.spread.pool.name}") as progress:
            return curves(self.reference.chess(self.spread.method), assumed, run, progress)


def _one_record(matches: MatchLog, central: CentralAccounts | None) -> list[Caution]:
    """Return a caution if the pool is in effect one player's record."""
    if central and central.accounts <= MOST_SPELLINGS and np.median(matches.games()) < FEW_GAMES:
        return [ONE_RECORD]
    return []
