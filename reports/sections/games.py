"""A section for each game and its variants: its small figures, and every measure with how it was made."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from ratings_data.catalogue import MEASURES
from reports.document import DataFile, Gallery, Notes, Part, Section, SmallFigure, TableBlock, slug
from reports.figures import one_game
from reports.ranking.columns import SELFPLAY, SHIPPED, Column, by_engines, local_first
from reports.ranking.method_info import CHESS_SHARE, ENGINES
from reports.report_data import Distribution, ReportData

Row = Any  # a measure row from `itertuples`

METHOD_ORDER = list(dict.fromkeys([ENGINES.method, CHESS_SHARE, *MEASURES]))  # in a game's table
ONLY_IN_THE_FILE = ["game", "seed", "command"]


def section(data: ReportData) -> Section:
    """Make a folded subsection for each game that was played or has a pool, and a file of every game's measures."""
    caption = "One file has every measure of every game, with its source, settings, seed and command:"
    parts: list[Part] = [DataFile("measures", caption, _provenance(data.measures))]
    for game, measures in data.measures.groupby(data.measures["game"].map(_base_game)):
        if measures["pool"].notna().any() or by_engines(measures).any():
            parts.append(_game_section(data, str(game), measures))
    return Section("games", "Each game", parts)


def _base_game(game: str) -> str:
    """Return the name of a game without its options."""
    return game.partition(":")[0] or game


def _game_section(data: ReportData, game: str, measures: pd.DataFrame) -> Section:
    engine_rows: list[Row] = list(local_first(measures[by_engines(measures)]).itertuples())
    pools = [pool for pool in data.distributions if _base_game(pool.game) == game]
    plots = [
        *(_distribution_plot(pool) for pool in pools if pool.counts),
        *_selfplay_plots(game, engine_rows),
        *_plots_by_players(data, game, engine_rows),
    ]

    parts: list[Part] = []
    if plots:
        parts.append(Gallery(plots))
    parts.append(Notes([f"{pool.pool}: {pool.description}: {pool.command}" for pool in pools if not pool.counts]))
    table = _provenance(measures).drop(columns=ONLY_IN_THE_FILE)
    parts.append(TableBlock(slug(f"measures-{game}"), f"The measures of {game}.", table, has_files=False))
    return Section(slug(f"game-{game}"), game, parts, folded=True)


def _distribution_plot(pool: Distribution) -> SmallFigure:
    caption = f"Rating distribution: {pool.description}."
    svg = one_game.distribution(f"{pool.pool}: ratings", pool.edges, pool.counts)
    return SmallFigure(slug(f"ratings-{pool.pool}"), caption, svg, pool.command)


def _selfplay_plots(game: str, engine_rows: Sequence[Row]) -> Iterator[SmallFigure]:
    """Plot the curves that the game's measures hold, under its usual rules and their default settings."""
    by_method = {row.method: row for row in engine_rows if row.game == game and not row.setting}

    ladder = _first_holding(by_method, ["ladder"], "curve")
    if ladder:
        curve = ladder.details["curve"]
        budgets = [curve[0]["against"], *(point["budget"] for point in curve)]
        heights = [[0.0, *(point.get(key) for point in curve)] for key in ("elo", "elo_low", "elo_high")]
        caption = "What each doubling of the search gains."
        yield _selfplay_plot(ladder, "budget ladder", caption, one_game.ladder, budgets, *heights)

    by_move = _first_holding(by_method, ["branching"], "by_move")
    if by_move:
        caption = "Branching by move, in random play."
        yield _selfplay_plot(by_move, "branching", caption, one_game.branching, "Move", by_move.details["by_move"])

    by_trick = _first_holding(by_method, ["branching"], "by_trick_position")
    if by_trick:
        caption = "Branching by place in the trick."
        moves = by_trick.details["by_trick_position"]
        yield _selfplay_plot(by_trick, "tricks", caption, one_game.branching, "Place in the trick", moves)

    leads = _first_holding(by_method, ["security", "drama"], "lead_history")
    if leads:
        history = leads.details["lead_history"]
        caption = "How seats rated their prospects, from 0 for last to 1 for first."
        yield _selfplay_plot(leads, "lead history", caption, one_game.lead, history["winners"], history["others"])


def _first_holding(by_method: Mapping[str, Row], methods: Sequence[str], key: str) -> Row | None:
    """Find the row of the first of these methods whose details have the key."""
    for method in methods:
        if method in by_method and key in by_method[method].details:
            return by_method[method]
    return None


def _selfplay_plot(row: Row, subject: str, caption: str, draw: Callable[..., str], *arguments: Any) -> SmallFigure:
    if row.source == SHIPPED:
        caption += " From the shipped table."
    name = slug(f"{subject}-{row.game}".replace(" ", "-"))
    return SmallFigure(name, caption, draw(f"{row.game}: {subject}", *arguments), row.details["command"])


def _plots_by_players(data: ReportData, game: str, engine_rows: Sequence[Row]) -> Iterator[SmallFigure]:
    """Plot the win rates behind `order`, for the game and the variants that differ from it only in their players."""
    points = []
    for row in engine_rows:
        if row.method != "order" or row.setting or row.game not in data.traits or "rate" not in row.details:
            continue
        seats = data.traits[row.game].seats
        if row.game in (game, f"{game}:players={seats}"):
            baseline = row.details["baseline"]
            # `order` is (rate - baseline) / (1 - baseline), so its interval gives that of the rate.
            low = baseline + row.low * (1 - baseline)
            high = baseline + row.high * (1 - baseline)
            points.append((seats, row.details["rate"], low, high, baseline))
    if len(points) > 1:
        columns = [list(column) for column in zip(*sorted(points), strict=True)]
        caption = "How often one player finishes first among random ones, alone or tied. See the rows of order below."
        svg = one_game.by_players(f"{game}: win rate by players", *columns)
        yield SmallFigure(slug(f"players-{game}"), caption, svg)


def _provenance(measures: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each measure with how it was made. Within a variant, people's come before the engines'."""

    def place(row: Row) -> tuple[str, bool, int]:
        method_place = METHOD_ORDER.index(row.method) if row.method in METHOD_ORDER else len(METHOD_ORDER)
        return row.game, row.source in (SELFPLAY, SHIPPED), method_place

    rows: list[Row] = sorted(measures.itertuples(), key=place)
    table = pd.DataFrame(
        {
            "game": row.game,
            "of": row.game if pd.isna(row.pool) else row.pool,
            "measure": str(Column(row.method, row.setting)),
            "source": row.source,
            "value": row.value,
            "value low": row.low,
            "value high": row.high,
            "n": row.n,
            "unit": row.details.get("unit"),
            "seed": str(row.details.get("recipe", {}).get("seed", "")),  # as text, since it may be of any length
            "command": row.details.get("command", "ratings ingest"),
            "remarks": _remarks(row.details),
        }
        for row in rows
    )
    return table.astype({"n": "Int64"})


def _remarks(details: Mapping[str, Any]) -> str:
    remarks = []
    if "citation" in details:
        remarks.append(f"published in Table {details['table']}" if "table" in details else "published")
    if details.get("note"):
        remarks.append(details["note"].rstrip("."))
    if details.get("exact"):
        remarks.append("exact")
    if details.get("wider_than_chess"):
        remarks.append("wider than chess")
    if details.get("stopped_at_work_cap"):
        remarks.append("stopped at the cap on work")
    if details.get("capped_share"):
        remarks.append(f"{details['capped_share']:.1%} of matches were drawn at the move cap")
    if details.get("reason"):
        remarks.append(details["reason"])
    remarks += details.get("warnings", [])
    return "; ".join(dict.fromkeys(remarks))
