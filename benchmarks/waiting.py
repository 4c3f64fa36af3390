"""What users wait for most, as a share of the processor time that the release 3fad092 takes in the same run.

The release is unpacked from git's history and installed under `.venv`, unless RATINGS_RELEASE names a checkout of it
that has its own `.venv`.
"""

import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import synthetic
from benchmarks.harness import Result
from benchmarks.processes import ROOT, Installation

RELEASE = "3fad092"
FIRST_VERDICT = "the first verdict on a club of 2,800 matches, with an empty cache and database"
VERDICT_AGAIN = "the same verdict again"
CLUB_REPORT = "that club's report"
LARGE_REPORT = "the report on a million dated matches"
COMPARE = "`compare`"
USAGE_ERROR = "`compare` with a usage error"
STUDY = "`ratings study`, with an empty cache and database"
MOST_SHARE = {
    FIRST_VERDICT: 6 / 27,
    VERDICT_AGAIN: 1 / 2.9,
    CLUB_REPORT: 3 / 7,
    LARGE_REPORT: 15 / 63,
    COMPARE: 0.7 / 2.2,
    USAGE_ERROR: 0.7 / 2.2,
    STUDY: 20 / 45,
}
REPEATS = 5  # of a command that is quick and changes nothing; the least time counts


def release() -> Installation:
    """Return the installed release."""
    folder = Path(os.environ.get("RATINGS_RELEASE") or ROOT / ".venv" / RELEASE)
    if "RATINGS_RELEASE" not in os.environ:
        if not folder.exists():
            archive = ROOT / ".venv" / f"{RELEASE}.tar"
            subprocess.run(["git", "archive", "--output", archive, RELEASE], cwd=ROOT, check=True)
            shutil.unpack_archive(archive, folder)
        subprocess.run(["make", "--silent", ".venv/.installed"], cwd=folder, check=True)
    return Installation(folder, folder / ".venv/bin/python")


def write_inputs(folder: Path, scale: float = 1.0) -> None:
    """Write a club of 70 players who play very unevenly, and a site of 20,000 whose skills change."""
    rng = np.random.default_rng(29)
    club = synthetic.pool(rng, 70, 80, 0, uneven=True)
    synthetic.write_duels(folder / "club.csv", synthetic.drifting_pool(rng, club, 100))
    site = synthetic.pool(rng, round(20_000 * scale), 100, 0)
    synthetic.write_duels(folder / "site.csv", synthetic.drifting_pool(rng, site, 150, memory=1))


def times(ratings: Installation, inputs: Path) -> Iterator[tuple[str, float]]:
    """Yield each piece of work with its processor seconds, in one installation. Some come several times."""
    ratings.compile_bytecode()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def seconds(*arguments: object, db: str, cache: str = "cache", code: int = 0) -> float:
            return ratings.command(
                *arguments, "--db", f"{db}.duckdb", cwd=folder, cache=folder / cache, code=code
            ).seconds

        def load(pool: str) -> None:
            seconds("ingest", "file", inputs / f"{pool}.csv", "--pool", pool, "--game", "backgammon", db="club")

        load("club")
        yield FIRST_VERDICT, seconds("verdict", "club", db="club")
        for _ in range(REPEATS):
            yield VERDICT_AGAIN, seconds("verdict", "club", db="club")
        shutil.copy(folder / "club.duckdb", folder / "spare.duckdb")
        seconds("report", "club", "--out", "spare", db="spare")  # compiles what a report needs beyond the verdict
        yield CLUB_REPORT, seconds("report", "club", db="club")
        load("site")
        yield LARGE_REPORT, seconds("report", "site", db="club")
        yield STUDY, seconds("study", db="study", cache="empty")
        for _ in range(REPEATS):
            yield COMPARE, seconds("compare", db="study")
            yield USAGE_ERROR, seconds("compare", "no-such-measure", db="study", code=2)


def run(scale: float = 1.0) -> list[Result]:
    """Measure both installations by turns, so as to meet the same noise. At `scale` 1 there are a million matches."""
    then = dict.fromkeys(MOST_SHARE, math.inf)
    now = dict.fromkeys(MOST_SHARE, math.inf)
    with tempfile.TemporaryDirectory() as name:
        inputs = Path(name)
        write_inputs(inputs, scale)
        for (work, old), (_, new) in zip(times(release(), inputs), times(Installation(), inputs), strict=True):
            then[work] = min(then[work], old)
            now[work] = min(now[work], new)
    results = []
    for work, most in MOST_SHARE.items():
        note = f"{now[work]:.2f} s, and {then[work]:.2f} s in {RELEASE}"
        results.append(Result(work, 100 * now[work] / then[work], "%", at_most=round(100 * most, 1), note=note))
    return results
