"""The method of a report on pools, and the sums by which each pool's figures follow from it."""

from collections.abc import Sequence

from reports.document import Notes, Part, Plot, listing, slug
from reports.figures.verdicts import chess_curve
from reports.report_data import PoolData, PoolReportData
from reports.sections.pool_money import EDGE, spread_unit
from reports.sections.pool_words import MatchWord, figure
from reports.verdict import Verdict

FITS = {  # by the method, and whether it was applied to a rating list
    ("drifting", False): "each player's skill may change over time, and the spread is that at one moment. It is the "
    "spread that makes the recorded results most likely, so it does not grow as more is played",
    ("latent", False): "each player's skill is taken as fixed. The spread is the one that makes the recorded results "
    "most likely, so it does not grow as more is played",
    ("latent", True): "the spread is that of true skills which would give a list of this shape under the list's own "
    "rating rule. That allows for the noise in ratings, and for ratings that have not had time to spread",
    ("rating-sd", True): "the spread is that of the ratings, which also depends on how long people have played",
}
EDGE_CORRECTIONS = {  # by the key in the details of an edge that says that it was applied
    "skills_change": "Results that lie close in time are more alike than those far apart, so skills change. The edge "
    "is that at one moment: the trend of the products is extended to a gap of no time.",
    "sorted_tables": "Players tend to meet their equals, which hides the gaps between them. So the edge is that of "
    "skills fitted to each player's results given their opponents, less the part that luck would give.",
}


def method(data: PoolReportData, word: MatchWord) -> list[Part]:
    """Explain the method in words and formulas, as far as these pools need it."""
    in_amounts = any(pool.verdict.method == EDGE for pool in data.pools)
    parts: list[Part] = [_on_the_spread(data.pools)]
    if in_amounts:
        parts.append(
            f"Where results are amounts, the spread is the edge: the standard deviation of players' true mean results "
            f"per {word.one}, against the opponents that they met. It comes from products of a player's results in "
            f"different {word.many}, in which luck cancels out, so a taste for risk does not pass for skill. The noise "
            "is the standard deviation of one result. Where stakes are known, each amount is counted in its own big "
            "blind or buy-in."
        )
    parts += [
        "To say how much spread is enough, chess is mixed with chance, as Duersch, Lambrecht and Oechssler proposed "
        "(European Economic Review 127, 2020). In x%-chess, that share of the results are those of chess, and the rest "
        "are decided at random. The chess share is the mixture that has as much skill in it as the game. The verdict "
        "is skill if its whole 95% interval is above 0.5, chance if it is below, and otherwise undecided. It is also "
        "undecided where the way in which the pool came about could have misled it.",
        f"Let s be skill's share of the variance of one {word.one} against an opponent drawn at random, and c the same "
        f"for one game of chess. Over N {word.many}, skill's share of a player's total is S = Ns/(1+(N-1)s). "
        "Mixing chess with chance scales c by the square of the share that is kept, so the chess share of the series "
        "is √(S/c), and 1 at most. It reaches 0.5 where S = c/4: at the break-even, N = c(1-s)/((4-c)s), rounded up. "
        "The intervals allow for the errors in the spread and in the chess, by the same formulas.",
    ]
    if not all(pool.verdict.method == EDGE for pool in data.pools):
        parts.append(
            f"For {word.contest(1)}, a spread in Elo points is set against x%-chess more directly: that is simulated "
            "and measured like the game, and the chess share is the mixture with the same spread."
        )
    if data.reference is None:
        parts.append(
            "The chess is played by computer programs of many strengths. They are spread as widely as people are on "
            "the site Board Game Arena, by the table of Shepherd (2026), here called shepherd2026. That table is "
            "under the non-commercial licence CC BY-NC-SA 4.0."
        )
    else:
        parts.append(f"The chess is fitted to the pool {data.reference}, and then simulated.")
    parts.append(Notes([f"Assumed for {pool.name}: {pool.verdict.assumed}" for pool in data.pools]))
    return parts


def _on_the_spread(pools: Sequence[PoolData]) -> str:
    """Explain the spread, and how it was fitted for each pool that is measured in Elo points."""
    text = (
        "Where chance alone decides a game, no player is better than another in the long run. The more skill counts, "
        "the further players draw apart. That distance is the spread"
    )
    fits = []
    for (name, of_list), explanation in FITS.items():
        names = [pool.name for pool in pools if pool.verdict.method == name and (pool.matches is None) == of_list]
        if names:
            fits.append(f"For {listing(names)}, the method is {name}: {explanation}.")
    for pool in pools:
        if pool.fit.get("site_ratings"):
            fits.append(_on_site_ratings(pool))
    if not fits:
        return f"{text}."
    return f"{text}: the standard deviation of their skills, in Elo points. {' '.join(fits)}"


def _on_site_ratings(pool: PoolData) -> str:
    """Explain a spread that rests on the ratings that came with the matches."""
    return (
        f"The results of {pool.name} came with the players' ratings, which also rest on what they played elsewhere. "
        "Where a site pairs equals, only those ratings show the gaps between its players. So each skill is taken as a "
        "multiple of the player's rating before the result, plus a remainder. Both are fitted to the results, the "
        f"multiple is {figure(pool.fit['rating_slope'])}, and the spread is that of the whole."
    )


def workings(pool: PoolData, word: MatchWord) -> list[Part]:
    """Put a pool's numbers into the formulas of the method. A pool without a chess share has none."""
    single = pool.by_length[0]
    if single.share is None or single.skill_share is None or single.chess_skill_share is None:
        return []
    s = figure(single.skill_share)
    c = figure(single.chess_skill_share)
    parts: list[Part] = []
    if single.method == EDGE:
        edge = figure(single.spread or 0)
        noise = figure(pool.fit["noise"])
        parts.append(
            f"In {pool.name}, the edge is {edge} {spread_unit(single)} per {word.one} and the noise is {noise}. So "
            f"s = edge² / (edge² + noise²) = {s}. With c = {c}, the chess share of {word.contest(1)} is "
            f"√(s/c) = {single.share:.3f}. A share of 0.5 would take an edge of noise × √(c/(4-c)) = "  # noqa: RUF001
            f"{figure(single.half_chess or 0)}."
        )
        if error := pool.fit.get("noise_error"):
            parts.append(
                f"The noise has a standard error of {error:.0%}, which widens the intervals of the chess share and the "
                "horizon beyond what the edge's own interval gives."
            )
        for name, correction in EDGE_CORRECTIONS.items():
            if pool.fit.get(name):
                parts.append(correction)
    else:
        parts += _off_the_curve(pool, single, word)
        parts.append(f"{_skill_share_of_results(pool)} That gives s = {s}. For chess, c = {c}.")

    sums = []
    verdict = pool.verdict
    if verdict.series > 1:
        of_series = verdict.series * single.skill_share / (1 + (verdict.series - 1) * single.skill_share)
        sums.append(f"For N = {verdict.series:,}, S = {figure(of_series)} and the chess share is {verdict.share:.3f}.")
        half_chess = single.chess_skill_share / 4
        needed = half_chess / (verdict.series - (verdict.series - 1) * half_chess)
        sums.append(f"The spread needed is the one that gives S = c/4, which takes s = {figure(needed)}.")
    if verdict.break_even is not None and verdict.break_even > 1:
        chess = single.chess_skill_share
        exact = chess * (1 - single.skill_share) / ((4 - chess) * single.skill_share)
        sums.append(
            f"The break-even is {c} × (1 - {s}) / ((4 - {c}) × {s}) = {figure(exact)}, which is "  # noqa: RUF001
            f"{word.counted(verdict.break_even)} as the next whole series."
        )
    if sums:
        parts.append(" ".join(sums))
    return parts


def _off_the_curve(pool: PoolData, single: Verdict, word: MatchWord) -> list[Part]:
    """Give the simulated curve of x%-chess in figures and as a plot, with the pool's place on it."""
    if single.curve is None or single.spread is None:
        return [f"The results of {pool.name} are so well ordered that its spread has only a lower bound."]
    points = listing([f"{figure(spread)} at {float(share):.0%}" for share, spread in single.curve.items()], most=20)
    text = (
        f"In {pool.name}, the spread is {figure(single.spread)}. Simulated as assumed above, x%-chess has a spread "
        f"of {points}. The chess share of {word.contest(1)} is read off the curve through those points: "
        f"{single.share:.3f}."
    )
    plot = Plot(
        slug(f"chess-curve-{pool.name}"),
        f"The chess share of {word.contest(1)} is where the curve meets the spread of {pool.name}.",
        chess_curve,
        (pool.name, single.curve, single.spread, (single.share, single.low, single.high)),
    )
    return [text, plot]


def _skill_share_of_results(pool: PoolData) -> str:
    """Say how skill's share of one match follows from a spread in Elo points."""
    if pool.verdict.method == "rating-sd":
        return "A list holds no results, so s is taken to be that of x%-chess: c times the square of the chess share."
    threshold = pool.fit.get("draw_threshold") or 0
    text = "A lead of d points wins with probability 1 / (1 + 10^(-d / 400))"
    if threshold:
        text = (
            "A lead of d points wins with probability 1 / (1 + 10^((t - d) / 400)) and loses with probability "
            f"1 / (1 + 10^((t + d) / 400)), where t = {figure(threshold)} allows for draws"
        )
    if pool.fit.get("advantage"):
        text += f", and the first seat adds {figure(pool.fit['advantage'])} to the lead"
    if pool.kind.most_sides > 2:
        text += ". Among more than two sides, each place in turn goes to a side in proportion to 10^(skill / 400)"
    return (
        f"{text}. With skills on a bell curve of that spread, s is the variance of players' expected scores divided by "
        "the variance of all scores."
    )
