"""From a spread and the curves of x%-chess to a verdict, whatever the evidence behind the spread."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ratings.benchmark import series as of_series
from ratings.benchmark.assumptions import Assumption
from ratings.benchmark.chess_share import chess_share
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.methods.horizon import matches_for
from reports.verdict import Verdict
from simulate.estimates import Caution, Estimate

BGA_LIST = Caution(
    "spreads of Board Game Arena's ratings mostly show how long people played, and the list does not say how long. "
    "Go by the game's matches, or by 'ratings verdict shepherd2026'",
    rules_out=("skill", "chance"),
)
BARE_LIST = Caution(
    "the list does not say how much people played, and ratings need many games to spread. "
    "Load it with a column of games, or load the matches",
    rules_out=("chance",),
)


def decide(
    spread: Estimate,
    method: str,
    curves: Sequence[ChessCurve | None],
    cautions: Sequence[Caution],
    assumed: str,
    *,
    series: int | None = None,
    horizon: Estimate | None = None,
    for_series: Callable[[ChessCurve, int], ChessCurve] = of_series.by_chess_share,
) -> Verdict:
    """Set a game's spread against x%-chess, and withhold an outcome that a caution rules out.

    Args:
        spread: The game's spread, with its interval.
        method: The measure that gave the spread.
        curves: The curve of x%-chess to go by, then any under other guesses. None stands for one that is not to be had.
        cautions: All the cautions on the verdict.
        assumed: How x%-chess was played and measured, in words.
        series: The number of matches that count as one contest, if more than one.
        horizon: The game's own horizon. Without it, the horizon is that of x%-chess at the game's share.
        for_series: Turns the curve for one match into that for a series.
    """
    verdict = single_match = chess_share(spread, method, curves)
    if series:
        verdict = chess_share(spread, method, [curve and for_series(curve, series) for curve in curves])
        assumed += f"; a series of {series:,} matches counts as one contest"
    verdict = replace(verdict, series=series or 1, assumed=assumed)

    if horizon is not None:
        verdict = replace(verdict, horizon=horizon.value, horizon_low=horizon.low, horizon_high=horizon.high)
    elif curves[0] is not None and single_match.share is not None and BGA_LIST not in cautions:
        verdict = replace(
            verdict,
            horizon=_horizon_of_chess(curves[0], single_match.share),
            horizon_low=_horizon_of_chess(curves[0], single_match.high),
            horizon_high=_horizon_of_chess(curves[0], single_match.low),
        )

    texts = [caution.text for caution in cautions]
    is_explained = any(set(caution.rules_out) == {"skill", "chance"} for caution in cautions)
    if verdict.reason and not is_explained:
        texts.insert(0, verdict.reason)
    verdict = replace(verdict, cautions=tuple(texts))
    if any(verdict.outcome in caution.rules_out for caution in cautions):
        return replace(verdict, outcome="undecided", withheld=verdict.outcome)
    return verdict


def _horizon_of_chess(chess: ChessCurve, share: float | None) -> float | None:
    """Return the horizon of x%-chess at a share x. Coin flips scale skill's share of the variance by x²."""
    return matches_for((share or 0) ** 2 * chess.skill_share)


def unknown_games(assumed: Assumption) -> list[Caution]:
    """Return a caution if the number of games behind a list of ratings had to be guessed."""
    if not isinstance(assumed.activity, int):
        return []
    return [BGA_LIST if assumed.anchor.source == "agt2021" else BARE_LIST]
