"""The report on some pools, for a reader who must be able to check it: data, method, figures, doubts, commands."""

from collections.abc import Sequence

import pandas as pd

from reports.document import (
    Commands,
    Gallery,
    Notes,
    Part,
    Plot,
    Section,
    TableBlock,
    counted,
    estimates,
    listing,
    slug,
)
from reports.figures import one_game, verdicts
from reports.report_data import PoolData
from reports.sections import pool_money
from reports.sections.pool_answer import answer, differences

MOST_FILES = 12  # on the page, for one pool
FITS = {
    "drifting": "Each player's skill is allowed to change over time, and the spread is that at one moment. It is the "
    "one that makes the recorded results most likely, so it does not grow with the number of matches played",
    "latent": "Each player's skill is taken as fixed. The spread is the one that makes the recorded results most "
    "likely, so it does not grow with the number of matches played",
    "elo-fit": "Elo ratings are replayed with the step size that predicts best, and the spread is that of the regular "
    "players' final ratings",
    "rating-sd": "The spread is that of the ratings, which also depends on how long people have played",
}


def report(pools: Sequence[PoolData], version: str) -> Section:
    """The whole report."""
    sections = [
        Section("data", "The data", [part for pool in pools for part in _data(pool)], answer(pools)),
        Section("method", "The method", _method(pools)),
        Section("figures", "The figures", _figures(pools)),
        Section("sensitivity", "Sensitivity", [part for pool in pools for part in _sensitivity(pool)]),
        Section("cautions", "Cautions", _cautions(pools)),
        Section("reproduce", "How to reproduce it", _reproduce(pools, version)),
    ]
    return Section("report", f"Skill and chance in {listing(dict.fromkeys(pool.game for pool in pools))}", sections)


def _data(pool: PoolData) -> list[Part]:
    size = counted(pool.players, "player")
    held = f"the ratings of {size}" if pool.matches is None else f"{pool.matches:,} matches among {size}"
    read, added, duplicates, skipped = (
        f"{pool.loads[name].sum():,}" for name in ("read", "added", "duplicates", "skipped")
    )
    text = (
        f"The pool {pool.name} ({pool.game}) is judged on {held}{pool.period}. "
        f"Records read from {counted(len(pool.loads), 'file')}: {read}. Stored: {added}. Repeats of a stored one: "
        f"{duplicates}. Skipped: {skipped}."
    )
    loads = pool.loads.assign(sha256=pool.loads["sha256"].fillna("not recorded")).rename(columns={"sha256": "SHA-256"})
    caption = f"The files of {pool.name}. A file's SHA-256 changes if any byte of it does."
    return [
        text,
        *(f"How it was gathered: {route[0].lower()}{route[1:]}" for route in pool.gathered),
        TableBlock(slug(f"files-{pool.name}"), caption, loads, folded=len(loads) > MOST_FILES),
        Notes(pool.skipped),
    ]


def _method(pools: Sequence[PoolData]) -> list[Part]:
    users = {method: [pool.name for pool in pools if pool.verdict["method"] == method] for method in FITS}
    fits = " ".join(
        f"For {listing(names)}, the method is {name}. {FITS[name]}." for name, names in users.items() if names
    )
    in_elo = (
        ": the standard deviation of their skills, in Elo points. A lead of 100 points wins about 64% of the decided "
        f"matches. {fits}"
    )
    return [
        "Where chance alone decides a game, no player is better than another in the long run. The more skill counts, "
        f"the further players draw apart. That distance is the spread{in_elo if fits else '.'}",
        *[pool_money.METHOD] * any(pool.verdict["method"] == "edge" for pool in pools),
        "To say how much spread is enough, chess is mixed with chance, as Duersch, Lambrecht and Oechssler proposed "
        "(European Economic Review 127, 2020). In 50%-chess, half the results are those of chess and half are drawn by "
        "lot. Such mixtures are simulated and measured like the game. The chess share is the mixture that has the "
        "game's spread. The verdict is skill if its whole 95% interval is above 50%, chance if it is below, and "
        "otherwise undecided. It is also undecided where the way in which the pool came about could have misled it.",
        "The horizon is the number of matches after which skill explains half the variance of players' totals, against "
        "opponents drawn at random. A series of matches has the chess share at which one game holds as much skill.",
        "Unless a pool of people's chess is named below, the chess is played by computer programs of many strengths. "
        "They are spread as widely as a published table finds people to be on the site Board Game Arena: shepherd2026 "
        "is that of Shepherd (2026), and agt2021 that of van Agt and others (2021).",
        Notes([f"Assumed for {pool.name}: {pool.verdict['assumed']}" for pool in pools]),
    ]


def _figures(pools: Sequence[PoolData]) -> list[Part]:
    rows = pd.DataFrame([pool.verdict for pool in pools]).assign(label=[pool.name for pool in pools])
    rows = rows.reset_index(drop=True).infer_objects()
    parts: list[Part] = [TableBlock("verdicts", "The verdicts. Brackets hold 95% intervals.", _table(rows, "pool"))]
    if len(pools) > 1:
        caption = "The differences. One whose interval leaves out 0 is more than the luck of the sample."
        parts.append(TableBlock("differences", caption, differences(pools)))
        shown = "The pools side by side", _for_plot(rows)
        parts.append(Plot("chess-shares", "Each pool's chess share, with its interval.", verdicts.chess_shares, shown))
    timed = rows[["horizon", "horizon_low", "horizon_high"]].astype(float).assign(label=rows["label"])
    if len(timed := timed[timed["horizon"].notna() | (timed["horizon_low"] > 0)]):
        caption = "The horizon is where a line passes 50%. The band is its interval."
        parts.append(Plot("horizons", caption, verdicts.horizons, (timed,)))
    curves = [
        Plot(
            slug(f"chess-curve-{row['label']}"),
            f"The spread of {row['label']}, read off the curve of chess mixed with chance.",
            one_game.chess_curve,
            (row["label"], row["curve"], row["spread"], tuple(row[["value", "low", "high"]]), _unit(row)),
        )
        for _, row in rows.dropna(subset=["value", "spread"]).iterrows()
    ]
    return [*parts, *(part for pool in pools for part in pool_money.parts(pool)), Gallery(curves)]


def _sensitivity(pool: PoolData) -> list[Part]:
    rows = pool.verdicts.rename(columns={"choice": "label"})
    parts: list[Part] = []
    if len(others := rows[1:]):
        counts = others["verdict"].value_counts()
        tally = listing(f"{count} {'gives' if count == 1 else 'give'} {verdict}" for verdict, count in counts.items())
        parts += [
            f"The verdict on {pool.name} is {pool.verdict['verdict']}. It was worked out again under "
            f"{counted(len(others), 'other reasonable choice')}, one at a time: {tally}.",
            Plot(
                slug(f"sensitivity-{pool.name}"),
                "A window keeps half the matches. Least games leaves out those who played less. A reference is another "
                "body of chess to set the game against.",
                verdicts.chess_shares,
                (f"{pool.name} under other choices", _for_plot(rows)),
            ),
            TableBlock(
                slug(f"sensitivity-{pool.name}"), f"The same for {pool.name}, in figures.", _table(rows, "choice")
            ),
        ]
    if len(pool.others):
        disagree = {"skill", "chance"} <= {pool.verdict["verdict"], *pool.others["verdict"]}
        said = [f"{verdict} by {label}" for label, verdict in pool.others[["label", "verdict"]].values]
        parts += [
            f"Other evidence on {pool.game} gives {listing(said, len(said))}."
            + " The sources disagree, and none is preferred here." * disagree,
            TableBlock(slug(f"others-{pool.name}"), f"Other evidence on {pool.game}.", _table(pool.others, "source")),
        ]
    return parts


def _cautions(pools: Sequence[PoolData]) -> list[Part]:
    found = [f"{pool.name}: {caution}" for pool in pools for caution in pool.verdict["cautions"]]
    none = "No sign was found of handicaps, of a pool built around a few accounts or champions, or of a failed fit."
    if any(pool.money for pool in pools):
        none = "No sign was found of a pool built around a few accounts, or of mixed stakes or currencies."
    return [
        *(found or [none]),
        "A verdict holds for the game as these people played it. Selection that the data do not show, such as a club "
        "of equals, makes a game look more like chance than it is. The 50% line is a convention of researchers, not a "
        "rule of law, and a chess share is not the percentage of a result that is owed to skill.",
    ]


def _reproduce(pools: Sequence[PoolData], version: str) -> list[Part]:
    text = f"This report was made by version {version} of ratings. With the files above, these commands make it again."
    lines = [command for pool in pools for command in pool.commands[:-1]]
    return [text, Commands([*dict.fromkeys(lines), pools[0].commands[-1]])]


def _unit(row: pd.Series) -> str:
    """That of a verdict's spread."""
    return str(row["amount_unit"]) if row["method"] == "edge" else "Elo"


def _for_plot(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[["label", "verdict"]].join(rows[["value", "low", "high"]].astype(float))


def _table(rows: pd.DataFrame, label: str) -> pd.DataFrame:
    columns = {label: rows["label"], "method": rows["method"]}
    if (rows["method"] == "edge").any():
        columns["unit"] = rows.apply(_unit, axis=1)
    numbers = rows.reindex(
        columns=["half_chess", *(name + end for name in ("spread", "horizon") for end in ("", "_low", "_high"))]
    )
    numbers = numbers.astype(float).rename(columns=lambda name: name.replace("_", " "))
    columns |= dict(numbers.filter(like="spread")) | {"50%-chess": numbers["half chess"]}
    columns |= estimates("chess share", rows[["value", "low", "high"]].astype(float))
    return pd.DataFrame(columns | {"verdict": rows["verdict"]} | dict(numbers.filter(like="horizon")))
