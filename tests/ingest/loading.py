"""Loading some bytes, and seeing what was stored."""

from pathlib import Path

import ratings


def query(text):
    return [tuple(row) for row in ratings.sql(text).itertuples(index=False)]


def put(content, name="file", pool="p", **options):
    """Read, added, duplicates and skipped."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tuple(ratings.ingest_file(name, pool=pool, **options).iloc[0, 1:])


def stored(content, **options):
    """Each match as `a:1 b:2`, which gives its players by seat, with their places."""
    put(content, **options)
    each = "string_agg(player || ':' || place, ' ' ORDER BY seat, place, player)"
    return [text for (text,) in query(f"SELECT {each} FROM results GROUP BY arrival ORDER BY arrival")]


def times():
    return [text for (text,) in query("SELECT played_at::VARCHAR FROM matches ORDER BY arrival")]
