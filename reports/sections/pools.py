"""The report on some pools, for a reader who must be able to check it: answer, data, method, doubts and commands."""

from collections.abc import Mapping, Sequence

import pandas as pd

from reports.document import Commands, Notes, Part, Plot, Section, TableBlock, counted, listing, slug
from reports.figures.verdicts import horizons, share_by_length, share_intervals
from reports.report_data import PoolData, PoolDifference, PoolFiles, PoolReportData
from reports.sections.pool_answer import answer
from reports.sections.pool_method import method, workings
from reports.sections.pool_money import EDGE, money_parts, spread_unit
from reports.sections.pool_words import MatchWord, about, figure, game_in_words
from reports.verdict import Verdict

MOST_FILES = 12  # a pool with more has its table of files folded
AS_GIVEN = "as given"  # the label of the verdict under the user's own options


def pool_document(data: PoolReportData) -> Section:
    """Put together the whole report. A section that has nothing to say is left out."""
    pools = data.pools
    word = MatchWord.of(pools, data.unit)
    verdicts = _verdicts(pools, data.differences, word)
    sections = [
        Section("verdict", "The verdict", verdicts, answer(pools, word, data.note)),
        Section("cautions", "Cautions", _cautions(pools, word)),
        Section("data", "The data", [part for name, files in data.files.items() for part in _on_files(name, files)]),
        Section("method", "The method", method(data, word)),
        Section("figures", "The figures worked out", [part for pool in pools for part in workings(pool, word)]),
        Section("winnings", "The winnings", [part for pool in pools for part in money_parts(pool, word)]),
        Section("sensitivity", "Sensitivity", [part for pool in pools for part in _sensitivity(pool, word)]),
        Section("horizon", "Another question: the horizon", _horizons(pools, word)),
        Section("reproduce", "How to reproduce it", _how_to_reproduce(data)),
    ]
    games = dict.fromkeys(map(game_in_words, pools))
    return Section("report", f"Skill and chance in {listing(games)}", [each for each in sections if each.parts])


def _verdicts(pools: Sequence[PoolData], differences: Sequence[PoolDifference], word: MatchWord) -> list[Part]:
    """Tabulate the pools' verdicts and their differences, and then each one's verdict by length of series."""
    verdicts = {pool.name: pool.verdict for pool in pools}
    contest = word.contest(pools[0].verdict.series)
    caption = f"The verdict on {contest}. {_columns_explained(word)}"
    parts: list[Part] = [TableBlock("verdicts", caption, _verdict_table(verdicts, "pool"))]
    if len(pools) > 1:
        caption = "The differences. One whose interval leaves out 0 is more than the luck of the sample."
        parts.append(TableBlock("differences", caption, _difference_table(differences)))
        caption = "Each pool's chess share, with its interval."
        parts.append(_share_plot("chess-shares", caption, "The pools side by side", verdicts))
    for pool in pools:
        if pool.verdict.share is not None:
            parts += _by_length(pool, word)
    return parts


def _columns_explained(word: MatchWord) -> str:
    return f"The spread needed is the one that would give a chess share of 0.5. The break-even is in {word.many}."


def _by_length(pool: PoolData, word: MatchWord) -> list[Part]:
    """Show how a pool's chess share and verdict change as the contest gets longer."""
    heading = f"{word.many} in the series"
    table = pd.DataFrame(
        [(verdict.series, verdict.share, verdict.low, verdict.high, verdict.outcome) for verdict in pool.by_length],
        columns=[heading, "chess share", "chess share low", "chess share high", "verdict"],
    )
    rows = table.set_axis(["length", "value", "low", "high", "verdict"], axis="columns")
    name = slug(f"series-{pool.name}")
    return [
        f"Luck evens out as {word.many} add up, so the verdict on {pool.name} depends on how many make one contest.",
        TableBlock(name, f"The verdict on {pool.name} by length of series.", table, brief=True),
        Plot(
            name,
            "The verdict is skill where the whole bar is above the line, and chance where it is below.",
            share_by_length,
            (f"{pool.name} by length of series", word.many, rows, pool.verdict.break_even),
        ),
    ]


def _cautions(pools: Sequence[PoolData], word: MatchWord) -> list[Part]:
    parts: list[Part] = []
    for pool in pools:
        prefix = f"{pool.name}: " if len(pools) > 1 else ""
        parts += [prefix + sentence for sentence in pool.verdict.sentences]
    if parts and word.one != "match":
        parts.insert(0, f"Where a caution speaks of a match, it means one {word.one}.")
    if not parts:
        if any(pool.money for pool in pools):
            looked_for = "a pool built around a few accounts, or of mixed stakes or currencies"
        else:
            looked_for = "a pool built around a few accounts or champions, or of a failed fit"
        parts.append(f"No sign was found of {looked_for}.")
    parts.append(
        "A verdict holds for the game as these people played it. Selection that the data do not show, such as a club "
        "of equals, makes a game look more like chance than it is. The line at 0.5 is a convention of researchers, not "
        "a rule of law, and a chess share is not the part of a result that is owed to skill."
    )
    return parts


def _on_files(name: str, loaded: PoolFiles) -> list[Part]:
    """Account for the records of each file of a pool."""
    totals = loaded.files[["read", "stored", "repeats", "skipped"]].sum()
    text = (
        f"The pool {name} comes from {counted(len(loaded.files), 'file')}. Records read: {totals['read']:,}. "
        f"Stored: {totals['stored']:,}. Repeats of a stored one, or removed by an alias: {totals['repeats']:,}. "
        f"Skipped: {totals['skipped']:,}."
    )
    files = loaded.files.assign(sha256=loaded.files["sha256"].fillna("not recorded"))
    files = files.rename(columns={"file": "file name", "sha256": "SHA-256"})
    caption = f"The files of {name}. A file's SHA-256 changes if any byte of it does."
    return [
        text,
        *(f"How it was gathered: {route[0].lower()}{route[1:]}" for route in loaded.routes),
        TableBlock(slug(f"files-{name}"), caption, files, folded=len(files) > MOST_FILES),
        Notes(loaded.skipped),
    ]


def _sensitivity(pool: PoolData, word: MatchWord) -> list[Part]:
    parts: list[Part] = []
    if pool.alternatives:
        parts += _under_other_choices(pool, word)
    if pool.published is not None:
        parts += _beside_the_published_figure(pool, pool.published)
    return parts


def _under_other_choices(pool: PoolData, word: MatchWord) -> list[Part]:
    counts = pd.Series([verdict.outcome for verdict in pool.alternatives]).value_counts()
    tally = listing(f"{count} {'gives' if count == 1 else 'give'} {outcome}" for outcome, count in counts.items())
    verdicts = {AS_GIVEN: pool.verdict} | {str(verdict.choice): verdict for verdict in pool.alternatives}
    name = slug(f"sensitivity-{pool.name}")
    caption = f"A window keeps half the {word.many}."
    if pool.verdict.method != EDGE:
        caption += (
            " Least games leaves out those who played less. A reference is another body of chess. Of the methods, "
            "latent takes skills as fixed, elo-fit replays Elo ratings with the step that predicts best, and rating-sd "
            "is the plain spread of ratings."
        )
    else:
        caption += f" Least games counts a player's results only from that many {word.many} on."
    table_caption = f"The verdict on {pool.name} under other choices. {_columns_explained(word)}"
    return [
        f"The verdict on {pool.name} is {pool.verdict.outcome} for {word.contest(pool.verdict.series)}. It was worked "
        f"out again under {counted(len(pool.alternatives), 'other reasonable choice')}, one at a time: {tally}.",
        _share_plot(name, caption, f"{pool.name} under other choices", verdicts),
        TableBlock(name, table_caption, _verdict_table(verdicts, "choice")),
    ]


def _beside_the_published_figure(pool: PoolData, published: Verdict) -> list[Part]:
    word = MatchWord("match", "matches")
    how_many = "the" if published.n is None else f"{published.n:,}"
    text = (
        f"Shepherd (2026) has published the spread of {how_many} regular players of {pool.game} on Board Game "
        f"Arena. Against chess that is measured in the same way, it gives {published.outcome} for "
        f"{word.contest(published.series)}. Those are other people, and their matches may be of another length or kind."
    )
    for sentence in published.sentences:
        text += f" {sentence}"
    if {pool.verdict.outcome, published.outcome} == {"skill", "chance"}:
        text += " The two sources disagree, and neither is preferred here."
    table = _verdict_table({"shepherd2026": published}, "source")
    caption = f"The published figure for {pool.game}. {_columns_explained(word)}"
    return [text, TableBlock(slug(f"others-{pool.name}"), caption, table)]


def _horizons(pools: Sequence[PoolData], word: MatchWord) -> list[Part]:
    """Give each pool's horizon beside that of chess, and say why it is not the break-even."""
    shown = [pool for pool in pools if pool.verdict.horizon is not None or pool.verdict.horizon_low]
    chess_shares = [pool.verdict.chess_skill_share for pool in shown if pool.verdict.chess_skill_share]
    if not chess_shares:
        return []
    of_chess = 1 / chess_shares[0] - 1
    of_half_chess = 4 / chess_shares[0] - 1
    findings = listing([f"in {pool.name} it is {_horizon(pool.verdict, word)}" for pool in shown], most=len(shown))
    rows = pd.DataFrame(
        [(pool.name, pool.verdict.horizon, pool.verdict.horizon_low, pool.verdict.horizon_high) for pool in shown],
        columns=["label", "horizon", "horizon low", "horizon high"],
    ).astype({"horizon": float, "horizon low": float, "horizon high": float})
    return [
        f"The horizon is the number of {word.many} after which skill explains half the variance of players' totals: "
        f"(1-s)/s. {findings[0].upper()}{findings[1:]}. For chess itself it is {figure(of_chess)} games, and for "
        f"50%-chess {figure(of_half_chess)}.",
        "The horizon is longer than the break-even because it sets a stricter line, which even one game of chess does "
        "not reach. The verdict asks only for as much skill as there is in one game of 50%-chess, where skill explains "
        f"{chess_shares[0] / 4:.1%} of the variance. The horizon is no second verdict.",
        Plot(
            "horizons",
            "The horizon is where a curve passes 50%. The band is its interval.",
            horizons,
            (rows, word.many, of_chess),
        ),
    ]


def _horizon(verdict: Verdict, word: MatchWord) -> str:
    """Write a horizon, as far as its interval allows."""
    low = about(verdict.horizon_low or 0)
    if verdict.horizon is None:
        return f"at least {word.counted(low)}, if it is ever reached"
    estimate = f"about {word.counted(about(verdict.horizon))}"
    if verdict.horizon_high is None:
        return f"{estimate} ({low:,} or more)"
    high = about(verdict.horizon_high)
    return estimate if low == high else f"{estimate} (between {low:,} and {high:,})"


def _how_to_reproduce(data: PoolReportData) -> list[Part]:
    text = (
        f"This report was made by version {data.version} of ratings. It rests on the files above and on published "
        "figures that come with the program. In a folder that holds only those files, these commands make it again."
    )
    without_files = [name for name, files in data.files.items() if not files.commands]
    if without_files:
        text += (
            f" They cannot load {listing(without_files)}, which did not come from files alone. "
            "'ratings export' writes such a pool to a file, which has to be loaded first."
        )
    commands = dict.fromkeys(command for files in data.files.values() for command in files.commands)
    return [text, Commands([*commands, data.command])]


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
            "spread needed": verdict.half_chess,
            "chess share": verdict.share,
            "chess share low": verdict.low,
            "chess share high": verdict.high,
            "verdict": verdict.outcome,
            "break-even": verdict.break_even,
        }
        for label, verdict in verdicts.items()
    )
    figures = table.columns.difference([label_heading, "method", "unit", "verdict"])
    table = table.astype(dict.fromkeys(figures, float)).astype({"break-even": "Int64"})
    if not (table["method"] == EDGE).any():
        table = table.drop(columns="unit")
    return table


def _difference_table(differences: Sequence[PoolDifference]) -> pd.DataFrame:
    rows = []
    for difference in differences:
        row: dict[str, object] = {"pools": f"{difference.first} less {difference.second}"}
        if difference.spread is not None:
            row["spread"], row["spread low"], row["spread high"] = difference.spread
        row["chess share"], row["chess share low"], row["chess share high"] = difference.share
        rows.append(row)
    return pd.DataFrame(rows)
