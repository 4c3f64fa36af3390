"""From a spread and the curves of x%-chess to a verdict, whatever the evidence behind the spread."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from ratings.benchmark import series as of_series
from ratings.benchmark.assumptions import Assumption
from ratings.benchmark.chess_share import chess_share
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.methods.horizon import matches_for
from ratings.verdicts.no_chance import NO_CHANCE, has_no_chance
from reports.verdict import Evidence, Verdict
from simulate.estimates import Caution, Estimate

BGA_LIST = Caution(
    "spreads of Board Game Arena's ratings mostly show how long people played, and the list does not say how long. "
    "Judge the list itself by latent, or go by 'ratings verdict shepherd2026'",
    rules_out=("skill", "chance"),
)
BARE_LIST = Caution(
    "the list does not say how much people played, and ratings need many games to spread. "
    "Use --method latent, or load it with a column of games",
    rules_out=("chance",),
)


def decide(
    game: str,
    evidence: Evidence,
    spread: Estimate,
    method: str,
    curves: Sequence[ChessCurve | None],
    cautions: Sequence[Caution],
    assumed: str,
    *,
    series: int | None = None,
    horizon: Estimate | None = None,
    for_series: Callable[[ChessCurve, int], ChessCurve] | None = None,
) -> Verdict:
    """Set a game's spread against x%-chess, and withhold whatever a caution rules out.

    Args:
        game: The game's stored name.
        evidence: The kind of data that the spread comes from.
        spread: The game's spread, with its interval.
        method: The measure that gave the spread.
        curves: The curve of x%-chess to go by, then any under other guesses. None stands for one that is not to be had.
        cautions: All the cautions on the verdict.
        assumed: How x%-chess was played and measured, in words.
        series: The number of matches that count as one contest, if more than one.
        horizon: The game's own horizon. Without it, the horizon is that of x%-chess at the game's share.
        for_series: Turns the curve for one match into that for a series, by the fit behind `horizon`. Without it, a
            match of the game is taken to be like a game of x%-chess with the same spread.
    """
    if series:
        assumed += f"; a series of {series:,} matches counts as one contest"
    if reason := why_untrusted(cautions):
        curves = [None]
    verdict = single_match = chess_share(spread, method, curves)
    if series:
        lengthen = for_series or of_series.by_chess_share
        verdict = chess_share(spread, method, [curve and lengthen(curve, series) for curve in curves])
    verdict = replace(verdict, evidence=evidence, series=series or 1, assumed=assumed)

    if curves[0] is not None and single_match.share is not None:
        like_chess = _horizon_of_chess(curves[0], single_match)
        own = horizon or like_chess
        verdict = replace(verdict, horizon=own.value, horizon_low=own.low, horizon_high=own.high)
        skill_share = single_match.share**2 * curves[0].skill_share
        if horizon is not None and for_series is not None:
            skill_share = horizon.details.get("skill_share", skill_share)
        verdict = replace(verdict, skill_share=skill_share, chess_skill_share=curves[0].skill_share)
        verdict = replace(verdict, break_even=_break_even(curves[0], single_match, own if for_series else like_chess))

    cautions = list(cautions)
    if verdict.outcome == "chance" and NO_CHANCE not in cautions and has_no_chance(game):
        cautions.append(NO_CHANCE)
    texts = [caution.text for caution in cautions]
    if reason:
        verdict = replace(verdict, reason=reason)
    elif verdict.reason:
        texts.insert(0, verdict.reason)
    verdict = replace(verdict, cautions=tuple(texts))
    if any(verdict.outcome in caution.rules_out for caution in cautions):
        return replace(verdict, outcome="undecided", withheld=verdict.outcome)
    return verdict


def why_untrusted(cautions: Sequence[Caution]) -> str | None:
    """Give the reason if the cautions rule out both verdicts, so that no figure can be given. Else return None."""
    for caution in cautions:
        if "skill" in caution.rules_out and "chance" in caution.rules_out:
            return caution.text
    inflating = [caution.text for caution in cautions if "skill" in caution.rules_out]
    if inflating and any("chance" in caution.rules_out for caution in cautions):
        return inflating[0]
    return None


def _horizon_of_chess(chess: ChessCurve, verdict: Verdict) -> Estimate:
    """Return the horizon of x%-chess at a verdict's share x. Where the share may be 0, it has only a lower bound."""

    def matches_at(share: float | None) -> float | None:
        return matches_for((share or 0) ** 2 * chess.skill_share)  # coin flips scale skill's share by x²

    high = matches_at(verdict.low)
    value = None if high is None else matches_at(verdict.share)
    return Estimate(value, matches_at(verdict.high), high, verdict.n, {})


def _break_even(chess: ChessCurve, single_match: Verdict, horizon: Estimate) -> int | None:
    """Return the shortest series whose chess share is at least one half, or None if no length is known to be enough.

    Skill's share of N matches is N / (N + horizon), and it has to reach skill's share of one game of 50%-chess.
    """
    if single_match.share is not None and single_match.share >= 0.5:
        return 1
    if horizon.value is None:
        return None
    of_half_chess = 0.5**2 * chess.skill_share
    return max(2, math.ceil(horizon.value * of_half_chess / (1 - of_half_chess)))


def unknown_games(assumed: Assumption) -> list[Caution]:
    """Return a caution if the number of games behind a plain spread of ratings had to be guessed."""
    if not isinstance(assumed.activity, int):
        return []
    return [BGA_LIST if assumed.anchor.source == "agt2021" else BARE_LIST]
