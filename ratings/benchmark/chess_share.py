"""`chess-share`: the x at which x%-chess shows a game's spread, and the verdict against 50%-chess."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ratings.benchmark.assumptions import BY_SKILL, Anchor, Assumption
from ratings.benchmark.chess_players import FittedChess, Ladder
from ratings.benchmark.diluted_chess import Activity, Chess, ChessCurve, chess_curve, skill_share
from ratings.benchmark.series import SHARES, by_noise
from ratings.common.run import Run
from ratings.methods import Method
from ratings.stats.curves import Curve
from simulate.estimates import Estimate, Z


@dataclass(frozen=True, eq=False)
class Engines:
    """A ladder of engines, and the spread of human chess in each published source."""

    ladder: Ladder
    human: Mapping[str, float]


def curves(
    chess: FittedChess | Engines,
    assumptions: Sequence[Assumption],
    run: Run,
    progress: Callable[[float], None] = lambda share: None,
) -> list[ChessCurve | None]:
    """The curve of x%-chess under each assumption, or None where its method gives no value."""
    found = []
    for activity, method, anchor, _ in assumptions:
        if isinstance(activity, int):
            found.append(_shared_curve(chess, activity, method, anchor, run))
            progress(len(found) / len(assumptions))
        else:
            found.append(_curve(chess, activity, method, anchor, run, progress))
    return found


def edge_curve(chess: FittedChess | Engines, edge: Estimate, run: Run) -> ChessCurve:
    """The edge at which one match has as much skill as a game of x%-chess. That takes no play."""
    error = math.hypot(edge.details["noise_error"], chess.error if isinstance(chess, FittedChess) else 0)
    players = chess if isinstance(chess, FittedChess) else _as_wide_as(chess, BY_SKILL.anchor, run)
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
        return chess_curve(_as_wide_as(chess, anchor, run), activity, method, run, progress)
    found = chess_curve(chess, activity, method, run, progress)
    return found and found._replace(error=math.hypot(found.error, chess.error))


@functools.lru_cache(maxsize=32)
def _shared_curve(
    chess: FittedChess | Engines, games: int, method: Method, anchor: Anchor, run: Run
) -> ChessCurve | None:
    """All lists that lack their players' games have the same curves."""
    return _curve(chess, Activity.assumed(games), method, anchor, run, lambda share: None)


@functools.lru_cache(maxsize=32)
def _as_wide_as(engines: Engines, anchor: Anchor, run: Run) -> Chess:
    return engines.ladder.as_wide_as(engines.human[anchor.source], anchor.method, Activity.assumed(anchor.games), run)


def chess_share(spread: Estimate, method: str, curves: Sequence[ChessCurve | None]) -> Estimate:
    """Read a spread off the first curve, and its interval off them all, allowing for their own errors."""
    value, low, high, n, *_ = spread
    found = [one for one in curves if one]
    details: dict[str, Any] = {"unit": "players", "method": method, "spread": value, "verdict": "undecided"}
    if len(found) < len(curves) or (value is None and low is None):
        reason = spread.details.get("reason", f"{method} has no value for chess with so few games. Load more matches")
        return Estimate(None, None, None, n, details | {"reason": reason})
    curve = found[0].curve
    details |= {"floor": curve.at(0), "half_chess": curve.at(0.5), "curve": dict(zip(*curve, strict=True))}
    # Only elo-fit's interval does not allow for who happened to play.
    sampling = 0 if method != "elo-fit" and low is not None else 1 / math.sqrt(2 * max(n - 1, 1))
    centre = math.inf if value is None else value
    lows, highs = [], []
    for rival, error, _ in found:
        relative = Z * math.hypot(sampling, error)
        down, up = (0.0, 0.0) if low is None else (centre - low, math.inf if high is None else high - centre)
        least = (low or 0) * (1 - relative) if value is None else value - math.hypot(down, relative * value)
        most = centre + math.hypot(up, relative * max(centre, rival.at(0)))
        lows.append(rival.share_of(min(least, rival.at(1) * (1 - relative))))
        highs.append(rival.share_of(max(most, rival.at(0) * (1 + relative))))
    details["wider_than_chess"] = centre > curve.at(1)
    details["verdict"] = "skill" if min(lows) > 0.5 else "chance" if max(highs) < 0.5 else "undecided"
    return Estimate(curve.share_of(centre), min(lows), max(highs), n, details)
