"""Verdicts on stored pools and published tables: the chess share, the horizon, and the cautions that go with them."""

import functools
import logging
import shlex
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratings.benchmark import series as of_series
from ratings.benchmark.assumptions import BY_SKILL, MEASURED_AS, Assumption, assumptions
from ratings.benchmark.chess_share import chess_share, curves, edge_curve
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.common.arguments import as_flags
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.methods import Method, horizon
from ratings.results import hidden_skill, pool_warnings
from ratings.results.pool_measure import SOURCE, Data, Matches, PoolMeasure, usual_spread
from ratings.stats.match_log import MatchLog
from ratings.store.conditions import dated_share
from ratings.store.database import Location, reading
from ratings.store.matches import RatingList
from ratings.store.measures import Key, Measure, measured, setting_of, store_rows
from ratings.store.pools import Pool
from ratings.store.winnings import Winnings
from ratings.verdicts.half_chess import curves_of, half_chess
from ratings.verdicts.reference import Reference, published_spreads
from simulate.estimates import Estimate

log = logging.getLogger(__name__)

CHESS_SHARE = "chess-share"
COLUMNS = ["game", "pool", "method", "value", "floor", "half_chess", "chess_share", "low", "high", "verdict"]
ANY, CHANCE = ("skill", "chance"), ("chance",)


class Caution(NamedTuple):
    """A doubt with the next step, and the verdicts that cannot stand beside it."""

    text: str
    rules_out: Sequence[str] = ()


ENGINES = Caution(
    "these players are engines, whose spread has a scale of its own, so there is no verdict. "
    "Compare it with other games' by 'ratings compare selfplay-spread'",
    ANY,
)
LEADERBOARD = Caution("the best players alone say nothing about the spread of all. Load the whole list", ANY)
BGA_LIST = Caution(
    "spreads of Board Game Arena's ratings mostly show how long people played, and the list does not say how long. "
    "Go by the game's matches, or by 'ratings verdict shepherd2026'",
    ANY,
)
BARE_LIST = Caution(
    "the list does not say how much people played, and ratings need many games to spread. "
    "Load it with a column of games, or load the matches",
    CHANCE,
)
NARROW_REFERENCE = Caution(
    "the reference is itself a selected pool, which narrows chess and so favours skill. "
    "Compare the verdict without --reference"
)
ONE_RECORD = Caution("one player's record is no sample of a game, whichever way it points. Load more accounts", ANY)
MOST_SPELLINGS = 3  # so few central accounts may well be one player
FAILED_FIT = Caution("the fit did not converge, so the figure is rough. Try --min-games 5, or --method elo-fit", ANY)


def verdict_method(db: Location, pool: Pool) -> str:
    """The spread that a verdict goes by, unless another is asked for."""
    usual = usual_spread(db, pool)
    with reading(db) as con:
        return "drifting" if usual == "latent" and dated_share(con, pool) >= horizon.DATED else usual


class PoolJudge:
    """The verdict on one spread of a pool, ready to run. With `series`, so many matches count as one contest."""

    def __init__(self, db: Location, spread: PoolMeasure, reference: Reference, series: int | None = None) -> None:
        self.spread, self.reference, self.series = spread, reference, None if series == 1 else series
        # On a list, even the usual K says something: that it is plain Elo, and not Board Game Arena's.
        self._k = None if spread.pool.kind == "matches" else spread.options["k"] or spread.given_k or None
        flags = {"k": self._k} if self._k else {}
        flags |= {"reference": reference.name, "series": self.series}
        usual = {"method": verdict_method(db, spread.pool), **spread.usual}
        setting = setting_of({"method": spread.method.name, **spread.options, **flags}, usual)
        self.key = spread.key._replace(method=CHESS_SHARE, setting=setting)
        self.recipe, self.command = reference.recipe(spread.recipe), spread.spelled("verdict", **flags)

    def run(self, db: Location, run: Run) -> Measure:
        """Work it out, give its cautions, and store it with the spread."""
        data = self.spread.read(db)
        spread = self.spread.measure(data, run)
        row = self.judge(data, spread.estimate, run)
        for caution in row.estimate.details["warnings"]:
            log.warning("%s: %s", self.spread.pool.name, caution)
        return store_rows(db, [spread, row])[1]

    def judge(self, data: Data, spread: Estimate, run: Run, line: float | None = None) -> Measure:
        """The row for a spread of these data. A `line` puts 50%-chess there, and the whole curve in proportion."""
        method, doubted = self.spread.method, {"skill": "feigns_skill", "chance": "hides_skill"}
        cautions = [
            Caution(text, tuple(verdict for verdict in ANY if text in spread.details.get(doubted[verdict], ())))
            for text in spread.details.get("warnings", [])
        ]
        if isinstance(data, Winnings):
            return self._on_amounts(data, spread, cautions, run)
        if spread.value is not None and spread.details.get("converged") is False:
            cautions = [FAILED_FIT, *(caution for caution in cautions if "converge" not in caution.text)]
        if isinstance(data, Matches):
            assumed, refusal = assumptions(data.log, method), ENGINES if self.spread.pool.source == SOURCE else None
            cautions += _one_record(data.log, hidden_skill.central_accounts(data.log))
        else:
            assumed, refusal = self._for_list(data)
            cautions += _unknown_games(assumed[0])
        cautions += [NARROW_REFERENCE] * self.reference.is_narrow
        found: list[ChessCurve | None] = [None]
        if refusal is None and spread[:2] != (None, None):
            with task(f"x%-chess for {self.spread.pool.name}") as progress:
                found = curves(self.reference.chess(method), assumed, run, progress)
        found = [one.with_line_at(line) if one and line else one for one in found]
        matches, lengthened = None, None
        if isinstance(data, Matches) and method.traits.fitted and method.options["draws"] == "ordered":
            matches = horizon.of_spread(data.log, spread)
            if self.series and found[0]:
                skill_share = horizon.skill_share(data.log, spread)
                lengthened = functools.partial(of_series.by_skill_share, skill_share=skill_share)
        elif isinstance(data, Matches):
            matches = Method("horizon")(data.log, run)
        share = judged(
            spread, method.name, found, self.series, [*filter(None, [refusal]), *cautions], matches, lengthened
        )
        share = share.noting(reason=refusal.text) if refusal else share
        return verdict_row(self.key, share, self.reference.described(assumed[0]), self.recipe.json(), self.command)

    def _on_amounts(self, data: Winnings, edge: Estimate, cautions: list[Caution], run: Run) -> Measure:
        engines, matches = self.spread.pool.source == SOURCE, data.amounts.log
        central = None if data.unit.refusal else hidden_skill.own_accounts(matches)
        cautions = [ENGINES] * engines + cautions + _one_record(matches, central)
        cautions += [NARROW_REFERENCE] * self.reference.is_narrow
        curve = None if engines or edge.value is None else edge_curve(self.reference.chess(BY_SKILL.method), edge, run)
        lengthened = functools.partial(of_series.by_noise, noise=edge.details.get("noise", 0))
        share = judged(edge, "edge", [curve], self.series, cautions, horizon.of_edge(edge), lengthened)
        share = share.noting(reason=ENGINES.text) if engines else share
        share = share._replace(details=edge.details | share.details)
        assumed = self.reference.described(BY_SKILL) + f"; amounts in {data.unit.name}" * (not data.unit.refusal)
        return verdict_row(self.key, share, assumed, self.recipe.json(), self.command)

    def _for_list(self, listed: RatingList) -> tuple[list[Assumption], Caution | None]:
        pool, method = self.spread.pool, self.spread.method
        bga = pool.source == "bga" or (len(listed.ratings) > 0 and pool_warnings.follows_bga(listed))
        rule = (
            Method("rating-sd", system="bga") if bga and method.options["system"] == "elo" and not self._k else method
        )
        top = pool_warnings.only_the_top(listed, bool(pool.details.get("top")))
        return assumptions(listed.games, rule), LEADERBOARD if top else None


def published_verdicts(
    db: Location, source: str, reference: Reference, run: Run, series: int | None = None
) -> list[Measure]:
    """Store the `chess-share` of each game of a published source."""
    rows = judge_published(half_chess(source, reference, run), series, reference)
    for caution in rows[0].estimate.details["warnings"]:
        log.warning("%s: %s", source, caution)
    return store_rows(db, rows)


def judge_published(benchmark: Measure, series: int | None = None, reference: Reference | None = None) -> list[Measure]:
    """Those rows, from the source's `half-chess`."""
    source, found, about = benchmark.key.setting, curves_of(benchmark), benchmark.estimate.details
    method, series = MEASURED_AS[source], None if series == 1 else series
    flags = {"reference": reference and reference.name, "series": series}
    # Shepherd counts only players with 25 games or more, so there the guesses at their games do bracket the truth.
    cautions = _unknown_games(assumptions(None, method)[0]) * (method.name == "rating-sd")
    cautions += [NARROW_REFERENCE] * bool(reference and reference.is_narrow)
    command = shlex.join(["ratings", "verdict", source, *as_flags(**flags, seed=benchmark.recipe["seed"])])
    return [
        verdict_row(
            key._replace(method=CHESS_SHARE, setting=setting_of(flags, {})),
            judged(spread, key.method, found, series, cautions),
            about["assumed"],
            benchmark.recipe,
            command,
        )
        for key, spread in published_spreads(source)
    ]


def _one_record(matches: MatchLog, central: tuple[int, float] | None) -> list[Caution]:
    thin = np.median(matches.games()) < 10  # else the opponents show their own skills
    return [ONE_RECORD] * bool(central and central[0] <= MOST_SPELLINGS and thin)


def _unknown_games(assumed: Assumption) -> list[Caution]:
    if not isinstance(assumed.activity, int):
        return []
    return [BGA_LIST if assumed.anchor.source == "agt2021" else BARE_LIST]


def judged(
    spread: Estimate,
    method: str,
    found: Sequence[ChessCurve | None],
    series: int | None,
    cautions: Sequence[Caution],
    matches: Estimate | None = None,
    lengthened: Callable[[ChessCurve, int], ChessCurve] | None = None,
) -> Estimate:
    """The chess share with its verdict. Without `matches` of its own, the horizon is that of x%-chess at that share."""
    share = chess_share(spread, method, found)
    ends: Sequence[float | None] = matches[:3] if matches else [None] * 3
    if not matches and found[0] and share.value is not None and BGA_LIST not in cautions:
        ends = [horizon.matches_for((x or 0) ** 2 * found[0].skill_share) for x in (share.value, share.high, share.low)]
    if series:
        longer = [one and (lengthened or of_series.by_chess_share)(one, series) for one in found]
        share = chess_share(spread, method, longer)
    texts = [caution.text for caution in cautions]
    if "reason" in share.details and not any(caution.rules_out == ANY for caution in cautions):
        texts.insert(0, share.details["reason"])
    details: dict[str, Any] = dict(zip(("horizon", "horizon_low", "horizon_high"), ends, strict=True))
    details |= {"spread_low": spread.low, "spread_high": spread.high, "series": series or 1}
    details |= {"warnings": texts, "cautions": [f"{text[0].upper()}{text[1:]}." for text in texts]}
    if any(share.details["verdict"] in caution.rules_out for caution in cautions):
        details |= {"verdict": "undecided", "withheld": share.details["verdict"]}
    return share._replace(details=share.details | details)


def verdict_row(key: Key, share: Estimate, assumed: str, recipe: dict[str, Any], command: str) -> Measure:
    """A `judged` share as it is stored."""
    series = share.details["series"]
    assumed += f"; a series of {series:,} matches counts as one contest" * (series > 1)
    return measured(key, share._replace(details=share.details | {"assumed": assumed}), recipe, command)


def verdict_frame(rows: Sequence[Measure]) -> pd.DataFrame:
    """`chess-share` rows as verdicts. A published source stands in for the pool."""
    verdicts = [
        {**about, "game": key.game, "pool": key.pool or key.source, "value": about["spread"], "chess_share": share}
        | {"low": low, "high": high, "wider_than_chess": bool(about.get("wider_than_chess"))}
        for key, (share, low, high, _, about, _) in rows
    ]
    more = [
        "wider_than_chess",
        "assumed",
        "horizon",
        "cautions",
        *["choice"] * any("choice" in row for row in verdicts),
    ]
    return pd.DataFrame(verdicts, columns=[*COLUMNS, *more]).astype(dict.fromkeys([*COLUMNS[3:-1], "horizon"], float))
