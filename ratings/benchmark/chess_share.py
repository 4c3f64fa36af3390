"""`chess-share`: the x at which x%-chess shows a game's spread, and the verdict against 50%-chess."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ratings.benchmark.assumptions import BY_SKILL, Anchor, Assumption
from ratings.benchmark.chess_players import FittedChess, Ladder
from ratings.benchmark.diluted_chess import Activity, Chess, ChessCurve, chess_curve, skill_share
from ratings.benchmark.series import SHARES, by_noise
from ratings.common.run import Run
from ratings.methods import Method
from ratings.stats.curves import Curve
from reports.verdict import Outcome, Verdict
from simulate.estimates import Estimate, Z

ASSUMED_PLAYERS = 100  # behind a published spread whose table does not count them


@dataclass(frozen=True, eq=False)
class Engines:
    """A ladder of engines, and the spread of human chess in each published source.

    Attributes:
        ladder: The engines, without a width.
        human: The spread of people's chess, by source.
        widths: The ladder's widths that are known already, by the anchor's name and the seed.
        curves: The curves that are known already, by everyone's number of games, the method, the anchor and the seed.
    """

    ladder: Ladder
    human: Mapping[str, float]
    widths: Mapping[tuple[str, int], float]
    curves: Mapping[tuple[int, Method, Anchor, int], ChessCurve]

    def as_wide_as(self, anchor: Anchor, run: Run) -> Ladder:
        """Spread players over the ladder so that their chess shows the anchor's published figure."""
        return _as_wide_as(self, anchor, run)


def curves(
    chess: FittedChess | Engines,
    assumptions: Sequence[Assumption],
    run: Run,
    progress: Callable[[float], None] = lambda share: None,
) -> list[ChessCurve | None]:
    """Play x%-chess under each assumption, and return its curves. A curve is None if the method gives no value."""
    played = []
    for assumed in assumptions:
        if isinstance(assumed.activity, int):
            played.append(_curve_for_games(chess, assumed.activity, assumed.method, assumed.anchor, run))
            progress(len(played) / len(assumptions))
        else:
            played.append(_curve(chess, assumed.activity, assumed.method, assumed.anchor, run, progress))
    return played


def edge_curve(chess: FittedChess | Engines, edge: Estimate, run: Run) -> ChessCurve:
    """Return, for each x, the edge at which one match has as much skill as a game of x%-chess. Nothing is played."""
    players: Chess
    if isinstance(chess, FittedChess):
        players = chess
        error = math.hypot(edge.details["noise_error"], chess.error)
    else:
        players = chess.as_wide_as(BY_SKILL.anchor, run)
        error = edge.details["noise_error"]
    return by_noise(ChessCurve(Curve(SHARES, SHARES), error, skill_share(players)), 1, edge.details["noise"])


def _curve(
    chess: FittedChess | Engines,
    activity: Activity,
    method: Method,
    anchor: Anchor,
    run: Run,
    progress: Callable[[float], None],
) -> ChessCurve | None:
    if isinstance(chess, Engines):
        return chess_curve(chess.as_wide_as(anchor, run), activity, method, run, progress)
    curve = chess_curve(chess, activity, method, run, progress)
    if curve is None:
        return None
    return curve._replace(error=math.hypot(curve.error, chess.error))


@functools.lru_cache(maxsize=32)
def _curve_for_games(
    chess: FittedChess | Engines, games: int, method: Method, anchor: Anchor, run: Run
) -> ChessCurve | None:
    """Play x%-chess with the same number of games for everyone. All lists that lack their games share these curves."""
    if isinstance(chess, Engines) and (known := chess.curves.get((games, method, anchor, run.seed))):
        return known
    return _curve(chess, Activity.assumed(games), method, anchor, run, lambda share: None)


@functools.lru_cache(maxsize=32)
def _as_wide_as(engines: Engines, anchor: Anchor, run: Run) -> Ladder:
    if width := engines.widths.get((anchor.name, run.seed)):
        return replace(engines.ladder, width=width)
    return engines.ladder.as_wide_as(engines.human[anchor.source], anchor.method, Activity.assumed(anchor.games), run)


def chess_share(spread: Estimate, method: str, curves: Sequence[ChessCurve | None]) -> Verdict:
    """Read a spread's chess share off the first curve, and its interval off them all, allowing for their errors."""
    verdict = Verdict(
        outcome="undecided",
        share=None,
        low=None,
        high=None,
        n=spread.n,
        method=method,
        spread=spread.value,
        spread_low=spread.low,
        spread_high=spread.high,
    )
    known = [chess for chess in curves if chess is not None]
    if len(known) < len(curves) or (spread.value is None and spread.low is None):
        reason = spread.reason or f"{method} has no value for chess with so few games. Load more matches"
        return replace(verdict, reason=reason)

    # Who happened to play adds an error. An interval allows for that already, unless it is elo-fit's.
    sampling_error = 0.0
    if method == "elo-fit" or spread.low is None:
        players = spread.n or ASSUMED_PLAYERS
        sampling_error = 1 / math.sqrt(2 * max(players - 1, 1))
    intervals = [_share_interval(spread, chess.curve, Z * math.hypot(sampling_error, chess.error)) for chess in known]
    low = min(low for low, _ in intervals)
    high = max(high for _, high in intervals)
    curve = known[0].curve
    value = math.inf if spread.value is None else spread.value
    return replace(
        verdict,
        outcome=_outcome(low, high),
        share=curve.share_of(value),
        low=low,
        high=high,
        floor=curve.at(0),
        half_chess=curve.at(0.5),
        curve=dict(zip(curve.shares, curve.spreads, strict=True)),
        wider_than_chess=value > curve.at(1),
    )


def _share_interval(spread: Estimate, curve: Curve, relative_error: float) -> tuple[float, float]:
    """Widen a spread's interval by a relative error, and read its ends off the curve."""
    if spread.value is None:  # the results are so well ordered that there is only a lower bound
        least = (spread.low or 0) * (1 - relative_error)
        most = math.inf
    else:
        below = above = 0.0
        if spread.low is not None:
            below = spread.value - spread.low
            above = math.inf if spread.high is None else spread.high - spread.value
        least = spread.value - math.hypot(below, relative_error * spread.value)
        most = spread.value + math.hypot(above, relative_error * max(spread.value, curve.at(0)))
    # A spread beyond an end of the curve is no surer than that end.
    least = min(least, curve.at(1) * (1 - relative_error))
    most = max(most, curve.at(0) * (1 + relative_error))
    return curve.share_of(least), curve.share_of(most)


def _outcome(low: float, high: float) -> Outcome:
    if low > 0.5:
        return "skill"
    if high < 0.5:
        return "chance"
    return "undecided"
