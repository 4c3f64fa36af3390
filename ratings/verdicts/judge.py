"""The verdict on a stored pool: its spread against x%-chess that is played and measured like it."""

import copy
import functools
from dataclasses import replace

from ratings.benchmark import series as of_series
from ratings.benchmark.assumptions import BY_SKILL, TRUE_SKILLS, Assumption, assumptions, true_spread
from ratings.benchmark.chess_share import curves, edge_curve
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.methods import Method, horizon
from ratings.methods._site_ratings import rests_on_site_ratings
from ratings.results.pool_measure import Data, Matches, PoolMeasure, usual_spread
from ratings.stats.lists.listed import Listed
from ratings.stats.lists.shelter import is_sheltered
from ratings.stats.match_log import MatchLog, duel_log
from ratings.store.database import Location, ScratchDatabase
from ratings.store.measures import Measure, setting_of, store_rows
from ratings.store.winnings import Winnings
from ratings.verdicts.decide import decide, unknown_games, why_untrusted
from ratings.verdicts.reference import Reference
from ratings.verdicts.rows import CHESS_SHARE, verdict_row
from ratings.verdicts.stored import DIGEST, GROUNDS, Choices, stored_verdict
from reports.ranking.columns import SELFPLAY
from reports.verdict import Verdict
from simulate.estimates import Caution, Estimate

PLAIN_DUEL = duel_log(2, [[0, 1]], [1.0])  # the kind of match that is assumed behind a list

ENGINES = Caution(
    "these players are engines, whose spread has a scale of its own, so there is no verdict. "
    "Compare it with other games' by 'ratings compare selfplay-spread'",
    rules_out=("skill", "chance"),
)


class PoolJudge:
    """The verdict on one spread of a pool, ready to run. With `series`, that many matches count as one contest.

    `usual_method` is the pool's `usual_spread`, for a caller who knows it already.
    """

    def __init__(
        self, db: Location, spread: PoolMeasure, reference: Reference, series: int | None = None, usual_method: str = ""
    ) -> None:
        self.usual_method = usual_method or usual_spread(db, spread.pool)
        self.spread = spread
        self.reference = reference
        self.series = None if series == 1 else series
        flags = {"reference": reference.name, "series": self.series}
        usual = {"method": self.usual_method, **spread.usual}
        setting = setting_of({"method": spread.method.name, **spread.options, **flags}, usual)
        self.key = spread.key._replace(method=CHESS_SHARE, setting=setting)
        self.recipe = reference.recipe(spread.recipe)
        self.command = spread.as_command("verdict", **flags)
        method = None if spread.method.name == usual["method"] else spread.method.name
        self._choices = Choices(
            method, spread.method.given, spread.selection, reference.name, series, spread.recipe.seed
        )
        self._played: dict[tuple[str, ...], list[ChessCurve | None]] = {}  # by the words of their assumptions

    def for_series(self, series: int) -> "PoolJudge":
        """Return a judge of the same data for another length of series. It shares this one's chess, and its key."""
        other = copy.copy(self)
        other.series = None if series == 1 else series
        return other

    def run(self, db: Location, run: Run) -> Measure:
        """Return the verdict's row. Unless it is stored already, measure the pool and judge it, and store both rows."""
        digest = self.digest(db)
        if stored := stored_verdict(db, digest):
            stored.estimate.details.pop(GROUNDS, None)
            return stored
        data = self.spread.read(db)
        spread = self.spread.estimate(data, run)
        return self.store(db, spread, self.row(self.judge(data, spread, run)), digest)

    def digest(self, db: Location) -> str | None:
        """Sum up all that the verdict rests on, or return None if it must not be reused. Call it before reading."""
        if isinstance(self.reference.db, ScratchDatabase):
            return None
        return self._choices.digest(db, self.spread.pool, self.reference.pool)

    def store(self, db: Location, spread: Estimate, row: Measure, digest: str | None) -> Measure:
        """Store a spread and the row of the verdict on it, which gains the `digest`. Return that row."""
        if digest:
            row = row._replace(estimate=row.estimate.noting(**{DIGEST: digest}))
        store_rows(db, [self.spread.row(spread), row])
        return row

    def row(self, verdict: Verdict) -> Measure:
        """Make the measure row for a verdict."""
        return verdict_row(self.key, verdict, self.recipe.json(), self.command)

    def judge(self, data: Data, spread: Estimate, run: Run, line: float | None = None) -> Verdict:
        """Judge the spread of these data. A `line` puts 50%-chess at that spread, and its whole curve in proportion."""
        cautions = [*spread.cautions, *self.reference.cautions]
        if self.spread.pool.source == SELFPLAY:
            cautions.insert(0, ENGINES)
        if isinstance(data, Winnings):
            return self._on_amounts(data, spread, cautions, run)
        if isinstance(data, Matches):
            return self._on_matches(data.log, spread, cautions, run, line)
        if self.spread.method.traits.fitted:
            return self._on_list(spread, cautions, run)
        return self._on_plain_spread(self.spread.as_listed(data), spread, cautions, run)

    def _on_matches(
        self, matches: MatchLog, spread: Estimate, cautions: list[Caution], run: Run, line: float | None
    ) -> Verdict:
        method = self.spread.method
        assumed = [true_spread(method)] if rests_on_site_ratings(spread) else assumptions(matches, method)
        (curve,) = self._chess_curves(spread, cautions, assumed, run)
        own_horizon = for_series = None
        if curve is not None:
            if line is not None:
                curve = curve.with_line_at(line)
            if method.traits.fitted and method.options["draws"] == "ordered":
                own_horizon = horizon.of_spread(matches, spread)
                skill_share = horizon.skill_share(matches, spread)
                for_series = functools.partial(of_series.by_skill_share, skill_share=skill_share)
            else:
                own_horizon = Method("horizon", site_ratings=method.options.get("site_ratings"))(matches, run)
        return decide(
            self.key.game,
            "matches",
            spread,
            method.name,
            [curve],
            cautions,
            self.reference.described(assumed[0]),
            series=self.series,
            horizon=own_horizon,
            for_series=for_series,
        )

    def _on_amounts(self, data: Winnings, edge: Estimate, cautions: list[Caution], run: Run) -> Verdict:
        assumed = self.reference.described(BY_SKILL)
        if not data.unit.refusal:
            assumed += f"; amounts in {data.unit.name}"
        curve = None
        if edge.value is not None and not why_untrusted(cautions):
            curve = edge_curve(self.reference.chess(BY_SKILL.method), edge, run)
        verdict = decide(
            self.key.game,
            "amounts",
            edge,
            "edge",
            [curve],
            cautions,
            assumed,
            series=self.series,
            horizon=horizon.of_edge(edge),
            for_series=functools.partial(of_series.by_noise, noise=edge.details.get("noise", 0)),
        )
        return replace(verdict, spread_details=edge.details)

    def _on_list(self, spread: Estimate, cautions: list[Caution], run: Run) -> Verdict:
        """Judge the spread of true skills behind a list, taking a match to have two players and no draws."""
        (curve,) = self._chess_curves(spread, cautions, [TRUE_SKILLS], run)
        own_horizon = for_series = None
        if curve is not None:
            of_duels = spread.noting(draw_threshold=0.0, advantage=None)
            own_horizon = horizon.of_spread(PLAIN_DUEL, of_duels)
            skill_share = horizon.skill_share(PLAIN_DUEL, of_duels)
            for_series = functools.partial(of_series.by_skill_share, skill_share=skill_share)
        assumed = self.reference.described(TRUE_SKILLS)
        if "account" in spread.details:
            assumed += f"; the list is read as {spread.details['account']}"
        return decide(
            self.key.game,
            "list",
            spread,
            self.spread.method.name,
            [curve],
            cautions,
            assumed,
            series=self.series,
            horizon=own_horizon,
            for_series=for_series,
        )

    def _on_plain_spread(self, listed: Listed, spread: Estimate, cautions: list[Caution], run: Run) -> Verdict:
        """Judge the standard deviation of a list's ratings, against chess that is rated by the same rule."""
        options = self.spread.method.options
        rule = Method("rating-sd", **options)
        rule_is_given = options["system"] != "elo" or options["k"] != ""
        if not rule_is_given and spread.n and (listed.from_bga or is_sheltered(listed)):
            rule = Method("rating-sd", system="bga")
        assumed = assumptions(listed.regulars(options["min_games"]).games, rule)
        cautions = cautions + unknown_games(assumed[0])
        chess = self._chess_curves(spread, cautions, assumed, run)
        words = self.reference.described(assumed[0])
        return decide(self.key.game, "list", spread, rule.name, chess, cautions, words, series=self.series)

    def _chess_curves(
        self, spread: Estimate, cautions: list[Caution], assumed: list[Assumption], run: Run
    ) -> list[ChessCurve | None]:
        """Play x%-chess under each assumption, unless there is no spread that could be set against it."""
        if (spread.value is None and spread.low is None) or why_untrusted(cautions):
            return [None]
        words = tuple(assumption.words for assumption in assumed)
        if words not in self._played:
            with task(f"x%-chess for {self.spread.pool.name}") as progress:
                self._played[words] = curves(self.reference.chess(self.spread.method), assumed, run, progress)
        return self._played[words]
