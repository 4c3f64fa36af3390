"""The published tables that ship with the package, as measure rows."""

import numpy as np

from ingest.values import utc
from ratings.common.game_names import shipped_table
from ratings.loading.stage import Counts
from ratings.store.database import Location, writing
from ratings.store.measures import Key, Measure, save_measures, stored_measures
from simulate.estimates import Estimate, mean_score


def citations() -> dict[str, str]:
    """Each published source, with its citation."""
    return {row["source"]: row["citation"] for row in shipped_table("sources.csv")}


def published_measures() -> list[Measure]:
    """Every published figure."""
    cited = citations()

    def measure(source: str, method: str, row: dict[str, str], estimate: Estimate) -> Measure:
        about = {"citation": cited[source]} | {name: row[name] for name in ("table", "note") if row.get(name)}
        key = Key(row["game"], None, method, row.get("setting", ""), source)
        return Measure(key, estimate._replace(details=estimate.details | about))

    return [
        *(
            measure("agt2021", "rating-sd", row, _spread(row, "players"))
            for row in shipped_table("agt2021_spreads.csv")
        ),
        *(measure("agt2021", row["method"], row, _score(row)) for row in shipped_table("agt2021_scores.csv")),
        *(
            measure("shepherd2026", "elo-fit", row, _spread(row, "regulars"))
            for row in shipped_table("shepherd2026.csv")
        ),
    ]


def load_published(db: Location) -> list[Counts]:
    """Store the published figures that the database lacks, or holds with other values."""
    counts, rows = [], published_measures()
    with writing(db) as con:
        stored = stored_measures(con)
        for source in citations():
            shipped = [row for row in rows if row.key.source == source]
            fresh = [row for row in shipped if stored.get(row.key) != row]
            counts.append(Counts(source, len(shipped), len(fresh), len(shipped) - len(fresh), 0))
            if fresh:
                save_measures(con, fresh)
                con.execute(
                    """INSERT INTO ingests (ingest_id, origin, ingested_at, pool, read, added, duplicates, skipped)
                    SELECT coalesce(max(ingest_id), 0) + 1, 'published', ?, ?, ?, ?, ?, ? FROM ingests""",
                    [utc.now(), *counts[-1]],
                )
    return counts


def _spread(row: dict[str, str], players: str) -> Estimate:
    details: dict[str, object] = {"unit": "players"}
    if "k" in row:
        details |= {"k": float(row["k"]), "matches": int(row["matches"])}
        details["mixed_players"] = row["mixed_players"] == "yes"
    return Estimate(float(row["spread"]), None, None, int(row[players]), details)


def _score(row: dict[str, str]) -> Estimate:
    record = {name: int(row[name]) for name in ("wins", "draws", "losses")}
    scores = np.repeat([1, 0.5, 0], list(record.values()))
    details = {"unit": "matches", **record, "interval": "worked out here from the published counts"}
    return Estimate(*mean_score(scores), len(scores), details)
