"""The report on some pools, for a reader who must be able to check it: data, method, figures, doubts and commands."""

from collections.abc import Mapping, Sequence

import pandas as pd

from reports.document import Commands, Gallery, Notes, Part, Plot, Section, TableBlock, counted, listing, slug
from reports.figures import one_game
from reports.figures.verdicts import horizons, share_intervals
from reports.report_data import Difference, PoolData, PoolReportData
from reports.sections import pool_money
from reports.sections.pool_answer import answer, pool_size
from reports.sections.pool_money import EDGE, money_parts, spread_unit
from reports.verdict import Verdict

MOST_FILES = 12  # a pool with more has its table of files folded
AS_GIVEN = "as given"  # the label of the verdict under the user's own options
FITS = {
    "drifting": "Each player's skill is allowed to change over time, and the spread is that at one moment. It is the "
    "one that makes the recorded results most likely, so it does not grow with the number of matches played",
    "latent": "Each player's skill is taken as fixed. The spread is the one that makes the recorded results most "
    "likely, so it does not grow with the number of matches played",
    "elo-fit": "Elo ratings are replayed with the step size that predicts best, and the spread is that of the regular "
    "players' final ratings",
    "rating-sd": "The spread is that of the ratings, which also depends on how long people have played",
}


def pool_document(data: PoolReportData) -> Section:
    """Put together the whole report."""
    pools = data.pools
    sections = [
        Section("data", "The data", [part for pool in pools for part in _on_the_data(pool)], answer(pools)),
        Section("method", "The method", _on_the_method(pools)),
        Section("figures", "The figures", _figures(pools, data.differences)),
        Section("sensitivity", "Sensitivity", [part for pool in pools for part in _sensitivity(pool)]),
        Section("cautions", "Cautions", _cautions(pools)),
        Section("reproduce", "How to reproduce it", _how_to_reproduce(data)),
    ]
    games = dict.fromkeys(pool.game for pool in pools)
    return Section("report", f"Skill and chance in {listing(games)}", sections)


def _on_the_data(pool: PoolData) -> list[Part]:
    totals = pool.loads[["read", "added", "duplicates", "skipped"]].sum()
    text = (
        f"The pool {pool.name} ({pool.game}) is judged on {pool_size(pool)}{pool.period}. "
        f"Records read from {counted(len(pool.loads), 'file')}: {totals['read']:,}. Stored: {totals['added']:,}. "
        f"Repeats of a stored one: {totals['duplicates']:,}. Skipped: {totals['skipped']:,}."
    )
    files = pool.loads.assign(sha256=pool.loads["sha256"].fillna("not recorded")).rename(columns={"sha256": "SHA-256"})
    caption = f"The files of {pool.name}. A file's SHA-256 changes if any byte of it does."
    return [
        text,
        *(f"How it was gathered: {route[0].lower()}{route[1:]}" for route in pool.routes),
        TableBlock(slug(f"files-{pool.name}"), caption, files, folded=len(files) > MOST_FILES),
        Notes(pool.skipped),
    ]


def _on_the_method(pools: Sequence[PoolData]) -> list[Part]:
    parts: list[Part] = [_on_the_spread(pools)]
    if any(pool.verdict.method == EDGE for pool in pools):
        parts.append(pool_money.METHOD)
    return [
        *parts,
        "To say how much spread is enough, chess is mixed with chance, as Duersch, Lambrecht and Oechssler proposed "
        "(European Economic Review 127, 2020). In 50%-chess, half the results are those of chess and half are decided "
        "at random. Such mixtures are simulated and measured like the game. The chess share is the mixture that has "
        "the game's spread. The verdict is skill if its whole 95% interval is above 50%, chance if it is below, and "
        "otherwise undecided. It is also undecided where the way in which the pool came about could have misled it.",
        "The horizon is the number of matches after which skill explains half the variance of players' totals, against "
        "opponents drawn at random. A series of matches has the chess share at which one game holds as much skill.",
        "Unless a pool of people's chess is named below, the chess is played by computer programs of many strengths. "
        "They are spread as widely as a published table finds people to be on the site Board Game Arena: shepherd2026 "
        "is that of Shepherd (2026), and agt2021 that of van Agt and others (2021).",
        Notes([f"Assumed for {pool.name}: {pool.verdict.assumed}" for pool in pools]),
    ]


def _on_the_spread(pools: Sequence[PoolData]) -> str:
    """Explain the spread, and how it was fitted for each pool that is measured in Elo points."""
    text = (
        "Where chance alone decides a game, no player is better than another in the long run. The more skill counts, "
        "the further players draw apart. That distance is the spread"
    )
    fits = []
    for method, explanation in FITS.items():
        names = [pool.name for pool in pools if pool.verdict.method == method]
        if names:
            fits.append(f"For {listing(names)}, the method is {method}. {explanation}.")
    if not fits:
        return f"{text}."
    return (
        f"{text}: the standard deviation of their skills, in Elo points. A lead of 100 points wins about 64% of the "
        f"decided matches. {' '.join(fits)}"
    )


def _figures(pools: Sequence[PoolData], differences: Sequence[Difference]) -> list[Part]:
    verdicts = {pool.name: pool.verdict for pool in pools}
    table = _verdict_table(verdicts, "pool")
    parts: list[Part] = [TableBlock("verdicts", "The verdicts. Brackets hold 95% intervals.", table)]
    if len(pools) > 1:
        caption = "The differences. One whose interval leaves out 0 is more than the luck of the sample."
        parts.append(TableBlock("differences", caption, _difference_table(differences)))
        caption = "Each pool's chess share, with its interval."
        parts.append(_share_plot("chess-shares", caption, "The pools side by side", verdicts))

    has_horizon = table["horizon"].notna() | (table["horizon low"] > 0)
    if has_horizon.any():
        rows = table[has_horizon][["horizon", "horizon low", "horizon high"]].assign(label=table["pool"])
        caption = "The horizon is where a line passes 50%. The band is its interval."
        parts.append(Plot("horizons", caption, horizons, (rows,)))

    for pool in pools:
        parts += money_parts(pool)
    on_the_curve = [pool for pool in pools if pool.verdict.share is not None and pool.verdict.spread is not None]
    parts.append(Gallery([_chess_curve_plot(pool) for pool in on_the_curve]))
    return parts


def _chess_curve_plot(pool: PoolData) -> Plot:
    verdict = pool.verdict
    share = (verdict.share, verdict.low, verdict.high)
    return Plot(
        slug(f"chess-curve-{pool.name}"),
        f"The spread of {pool.name}, read off the curve of chess mixed with chance.",
        one_game.chess_curve,
        (pool.name, verdict.curve, verdict.spread, share, spread_unit(verdict)),
    )


def _sensitivity(pool: PoolData) -> list[Part]:
    parts: list[Part] = []
    if pool.alternatives:
        parts += _under_other_choices(pool)
    if pool.other_evidence:
        parts += _beside_other_evidence(pool)
    return parts


def _under_other_choices(pool: PoolData) -> list[Part]:
    counts = pd.Series([verdict.outcome for verdict in pool.alternatives]).value_counts()
    tally = listing(f"{count} {'gives' if count == 1 else 'give'} {outcome}" for outcome, count in counts.items())
    verdicts = {AS_GIVEN: pool.verdict} | {str(verdict.choice): verdict for verdict in pool.alternatives}
    name = slug(f"sensitivity-{pool.name}")
    caption = (
        "A window keeps half the matches. Least games leaves out those who played less. A reference is another "
        "body of chess to set the game against."
    )
    return [
        f"The verdict on {pool.name} is {pool.verdict.outcome}. It was worked out again under "
        f"{counted(len(pool.alternatives), 'other reasonable choice')}, one at a time: {tally}.",
        _share_plot(name, caption, f"{pool.name} under other choices", verdicts),
        TableBlock(name, f"The same for {pool.name}, in figures.", _verdict_table(verdicts, "choice")),
    ]


def _beside_other_evidence(pool: PoolData) -> list[Part]:
    findings = [f"{verdict.outcome} by {source}" for source, verdict in pool.other_evidence.items()]
    text = f"Other evidence on {pool.game} gives {listing(findings, most=len(findings))}."
    outcomes = {verdict.outcome for verdict in (pool.verdict, *pool.other_evidence.values())}
    if {"skill", "chance"} <= outcomes:
        text += " The sources disagree, and none is preferred here."
    table = _verdict_table(pool.other_evidence, "source")
    return [text, TableBlock(slug(f"others-{pool.name}"), f"Other evidence on {pool.game}.", table)]


def _cautions(pools: Sequence[PoolData]) -> list[Part]:
    parts: list[Part] = [f"{pool.name}: {sentence}" for pool in pools for sentence in pool.verdict.sentences]
    if not parts:
        if any(pool.money for pool in pools):
            looked_for = "a pool built around a few accounts, or of mixed stakes or currencies"
        else:
            looked_for = "handicaps, of a pool built around a few accounts or champions, or of a failed fit"
        parts.append(f"No sign was found of {looked_for}.")
    parts.append(
        "A verdict holds for the game as these people played it. Selection that the data do not show, such as a club "
        "of equals, makes a game look more like chance than it is. The 50% line is a convention of researchers, not a "
        "rule of law, and a chess share is not the percentage of a result that is owed to skill."
    )
    return parts


def _how_to_reproduce(data: PoolReportData) -> list[Part]:
    steps = dict.fromkeys(command for pool in data.pools for command in pool.commands)  # pools may share a reference
    return [
        f"This report was made by version {data.version} of ratings. "
        "With the files above, these commands make it again.",
        Commands([*steps, data.command]),
    ]


def _share_plot(name: str, caption: str, title: str, verdicts: Mapping[str, Verdict]) -> Plot:
    rows = pd.DataFrame(
        [(label, verdict.outcome, verdict.share, verdict.low, verdict.high) for label, verdict in verdicts.items()],
        columns=["label", "verdict", "value", "low", "high"],
    )
    return Plot(name, caption, share_intervals, (title, rows.astype({"value": float, "low": float, "high": float})))


def _verdict_table(verdicts: Mapping[str, Verdict], label_heading: str) -> pd.DataFrame:
    """Tabulate verdicts by their labels. The unit of the spreads has a column only if some are not in Elo points."""
    table = pd.DataFrame(
        {
            label_heading: label,
            "method": verdict.method,
            "unit": spread_unit(verdict),
            "spread": verdict.spread,
            "spread low": verdict.spread_low,
            "spread high": verdict.spread_high,
            "50%-chess": verdict.half_chess,
            "chess share": verdict.share,
            "chess share low": verdict.low,
            "chess share high": verdict.high,
            "verdict": verdict.outcome,
            "horizon": verdict.horizon,
            "horizon low": verdict.horizon_low,
            "horizon high": verdict.horizon_high,
        }
        for label, verdict in verdicts.items()
    )
    figures = table.columns.difference([label_heading, "method", "unit", "verdict"])
    table = table.astype(dict.fromkeys(figures, float))
    if not (table["method"] == EDGE).any():
        table = table.drop(columns="unit")
    return table


def _difference_table(differences: Sequence[Difference]) -> pd.DataFrame:
    rows = []
    for difference in differences:
        row: dict[str, object] = {"pools": f"{difference.first} less {difference.second}"}
        if difference.spread is not None:
            row["spread"], row["spread low"], row["spread high"] = difference.spread
        row["chess share"], row["chess share low"], row["chess share high"] = difference.share
        rows.append(row)
    return pd.DataFrame(rows)
