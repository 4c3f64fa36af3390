"""The published tables that ship with the package, as measure rows."""

from typing import Any

import numpy as np

from ingest.values import utc
from ratings.common.game_names import shipped_table
from ratings.loading.stage import Counts
from ratings.store.database import Location, writing
from ratings.store.measures import Key, Measure, save_measures, stored_measures
from simulate.estimates import Estimate, mean_score


def citations() -> dict[str, str]:
    """Return the citation of each published source, by its name."""
    return {row["source"]: row["citation"] for row in shipped_table("sources.csv")}


def published_measures() -> list[Measure]:
    """Return every published figure as a measure."""
    cited = citations()

    def measure(source: str, method: str, row: dict[str, str], estimate: Estimate) -> Measure:
        about = {"citation": cited[source]} | {name: row[name] for name in ("table", "note") if row.get(name)}
        key = Key(row["game"], None, method, row.get("setting", ""), source)
        return Measure(key, estimate._replace(details=estimate.details | about))

    rows = []
    for row in shipped_table("agt2021_spreads.csv"):
        rows.append(measure("agt2021", "rating-sd", row, _spread(row, size_column="players")))
    for row in shipped_table("agt2021_scores.csv"):
        rows.append(measure("agt2021", row["method"], row, _score(row)))
    for row in shipped_table("shepherd2026.csv"):
        rows.append(measure("shepherd2026", "elo-fit", row, _spread(row, size_column="regulars")))
    return rows


def load_published(db: Location) -> list[Counts]:
    """Store the published figures that the database lacks, or holds with other values."""
    rows = published_measures()
    counts = []
    with writing(db) as con:
        stored = stored_measures(con)
        for source in citations():
            of_source = [row for row in rows if row.key.source == source]
            fresh = [row for row in of_source if stored.get(row.key) != row]
            counts.append(Counts(source, len(of_source), len(fresh), len(of_source) - len(fresh), 0))
            if fresh:
                save_measures(con, fresh)
                con.execute(
                    """INSERT INTO ingests (ingest_id, origin, ingested_at, pool, read, added, duplicates, skipped)
                    SELECT coalesce(max(ingest_id), 0) + 1, 'published', ?, ?, ?, ?, ?, ? FROM ingests""",
                    [utc.now(), *counts[-1]],
                )
    return counts


def _spread(row: dict[str, str], size_column: str) -> Estimate:
    """Read a published spread of ratings. `size_column` counts the players whom it is of, where that is known."""
    details: dict[str, object] = {"unit": "players"}
    if row.get("k"):
        details |= {"k": float(row["k"]), "matches": int(row["matches"])}
    if "mixed_players" in row:
        details["mixed_players"] = row["mixed_players"] == "yes"
        details["partnerships"] = row["partnerships"] == "yes"
    players: Any = int(row[size_column]) if row[size_column] else None
    return Estimate(float(row["spread"]), None, None, players, details)


def _score(row: dict[str, str]) -> Estimate:
    """Turn a published count of wins, draws and losses into a mean score with its interval."""
    record = {name: int(row[name]) for name in ("wins", "draws", "losses")}
    scores = np.repeat([1, 0.5, 0], list(record.values()))
    details = {"unit": "matches", **record, "interval": "worked out here from the published counts"}
    return Estimate(*mean_score(scores), len(scores), details)
