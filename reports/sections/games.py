"""A section for each game and its variants: its small figures, and every measure with how it was made."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from reports.document import Gallery, Notes, Part, Plot, Section, TableBlock, slug
from reports.figures import one_game
from reports.ranking.columns import SELFPLAY, SHIPPED, Column, by_engines, local_first
from reports.ranking.method_info import ENGINES, MEANINGS
from reports.ranking.plain_names import plain_name
from reports.report_data import ReportData
from reports.sections.scale import OWN, VERDICTS, chess_shares

Row = Any  # of `itertuples`


def section(data: ReportData) -> Section:
    measures, shares = data.measures, chess_shares(data.measures)
    families = measures.groupby(measures["game"].map(_family))
    parts = [_game(data, str(game), rows, shares[shares.index.isin(rows.index)]) for game, rows in families]
    return Section("games", "Each game", parts)


def _family(game: str) -> str:
    return game.partition(":")[0] or game


def _game(data: ReportData, game: str, measures: pd.DataFrame, shares: pd.DataFrame) -> Section:
    rows: list[Row] = list(measures.itertuples())
    engines: list[Row] = list(local_first(measures[by_engines(measures)]).itertuples())
    usual = {row.method: row for row in engines if (row.game, row.setting) == (game, "")}
    pools = [pool for pool in data.distributions if _family(pool.game) == game]
    plots = [
        *(
            Plot(
                slug(f"ratings-{pool.pool}"),
                f"Rating distribution: {pool.about}.",
                one_game.distribution,
                shown,
                pool.command,
            )
            for pool in pools
            if pool.counts
            for shown in [(f"{pool.pool}: ratings", pool.edges, pool.counts)]
        ),
        *_chess_curves(shares),
        *_from_selfplay(game, usual),
        *_by_players(data, game, engines),
    ]
    said = [f"{VERDICTS[verdict]} by {origin}" for verdict, origin in shares[["verdict", "origin"]].values]
    parts: list[Part] = [f"Against 50%-chess: {'; '.join(said)}."] if said else []
    parts += [Gallery(plots)] if plots else []
    parts.append(Notes([f"{pool.pool}: {pool.about}: {pool.command}" for pool in pools if not pool.counts]))
    caption = f"Every measure of {game}, with its source, settings, seed and command"
    parts.append(TableBlock(slug(f"measures-{game}"), caption, _provenance(rows), folded=True))
    return Section(slug(f"game-{game}"), game, parts)


def _chess_curves(shares: pd.DataFrame) -> Iterator[Plot]:
    """For each pool, and for the best published source."""
    rows: list[Row] = [*shares[shares["series"] == OWN].itertuples(), *shares[shares["series"] != OWN][:1].itertuples()]
    for row in (row for row in rows if row.details["spread"] is not None):
        about, name = row.details, slug(f"chess-curve-{row.game}-{row.origin}")
        shown = (f"{row.game}: x%-chess", about["curve"], about["spread"], (row.value, row.low, row.high))
        caption = f"The x%-chess curve for the {plain_name(about['method'])} of {row.origin}."
        yield Plot(name, caption, one_game.chess_curve, (*shown, about.get("amount_unit", "Elo")), about["command"])


def _from_selfplay(game: str, usual: dict[str, Row]) -> Iterator[Plot]:
    def details(*methods: str, holding: str) -> list[dict[str, Any]]:
        rows = [usual[method] for method in methods if method in usual and holding in usual[method].details]
        return [row.details | {"source": row.source} for row in rows[:1]]

    def plot(kind: str, caption: str, about: dict[str, Any], draw: Any, *shown: Any) -> Plot:
        caption += " From the shipped table." * (about["source"] == SHIPPED)
        return Plot(
            slug(f"{kind}-{game}".replace(" ", "-")), caption, draw, (f"{game}: {kind}", *shown), about["command"]
        )

    for about in details("ladder", holding="curve"):
        budgets = [about["curve"][0]["against"], *(point["budget"] for point in about["curve"])]
        heights = ([0.0, *(point.get(key) for point in about["curve"])] for key in ("elo", "elo_low", "elo_high"))
        caption = "What each doubling of the search gains."
        yield plot("budget ladder", caption, about, one_game.ladder, budgets, *heights)
    for about in details("branching", holding="by_move"):
        yield plot(
            "branching", "Branching by move, in random play.", about, one_game.branching, "Move", about["by_move"]
        )
    for about in details("branching", holding="by_trick_position"):
        shown = ("Place in the trick", about["by_trick_position"])
        yield plot("tricks", "Branching by place in the trick.", about, one_game.branching, *shown)
    for about in details("security", "drama", holding="lead_history"):
        history, caption = about["lead_history"], "How seats rated their prospects, from 0 for last to 1 for first."
        yield plot("lead history", caption, about, one_game.lead, history["winners"], history["others"])


def _by_players(data: ReportData, game: str, rows: list[Row]) -> Iterator[Plot]:
    """From `order` of the game and of the variants that differ from it only in their players."""
    points = sorted(
        (
            data.traits[row.game].seats,
            about["rate"],
            *(base + end * (1 - base) for end in (row.low, row.high)),
            base,
        )
        for row in rows
        if (row.method, row.setting) == ("order", "") and row.game in data.traits
        if "rate" in (about := row.details) and row.game in (game, f"{game}:players={data.traits[row.game].seats}")
        for base in [about["baseline"]]
    )
    if len(points) > 1:
        shown = (f"{game}: win rate by players", *map(list, zip(*points, strict=True)))
        caption = "How often one player finishes first among random ones, alone or tied. See the rows of order below."
        yield Plot(slug(f"players-{game}"), caption, one_game.by_players, shown)


def _provenance(rows: list[Row]) -> pd.DataFrame:
    first = {method: place for place, method in enumerate(dict.fromkeys([ENGINES.method, "chess-share", *MEANINGS]))}
    rows = sorted(
        rows, key=lambda row: (row.game, row.source in (SELFPLAY, SHIPPED), first.get(row.method, len(first)))
    )
    frame = pd.DataFrame(
        {
            "of": row.game if pd.isna(row.pool) else row.pool,
            "measure": str(Column(row.method, row.setting)),
            "source": row.source,
            "value": row.value,
            "value low": row.low,
            "value high": row.high,
            "n": row.n,
            "unit": row.details.get("unit"),
            "seed": str(row.details.get("recipe", {}).get("seed", "")),  # which may be of any length
            "command": row.details.get("command", "ratings ingest"),
            "remarks": _remarks(row.details),
        }
        for row in rows
    )
    return frame.astype({"n": "Int64"})


def _remarks(details: dict[str, Any]) -> str:
    published = "published" + (f" in Table {details['table']}" if "table" in details else "")
    remarks = [
        "citation" in details and published,
        details.get("note", "").rstrip("."),
        details.get("exact") and "exact",
        details.get("wider_than_chess") and "wider than chess",
        details.get("stopped_at_work_cap") and "stopped at the cap on work",
        details.get("capped_share") and f"{details['capped_share']:.1%} of matches were drawn at the move cap",
        details.get("reason"),
        *details.get("warnings", []),
    ]
    return "; ".join(remark for remark in remarks if remark)
