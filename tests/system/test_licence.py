"""With a reference of the user's own, verdicts and reports owe nothing to the data under a non-commercial licence."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks import synthetic

ROOT = Path(__file__).parents[2]
RESTRICTED = set(re.findall(r"^  data/(\S+)", (ROOT / "NOTICE").read_text(), re.MULTILINE))

# Backgammon has a published figure, which a report would otherwise show.
ROUTE = """
import ratings

games = {"masters": "chess", "club": "backgammon", "list": "backgammon", "table": "poker"}
for pool, game in games.items():
    ratings.ingest_file(f"../{pool}.csv", pool=pool, game=game)
ratings.verdict(["club", "list", "table"], reference="masters").to_csv("verdicts.csv")
ratings.report(["club", "list", "table"], reference="masters")
"""
SPOIL_THE_CONSTANTS = """
from ratings.stats.lists import shelter

del shelter.SITE_SLOPE, shelter.SITE_INTERCEPT, shelter.SITE_MEAN, shelter.SITE_VARIANCE, shelter.SITE_ERROR
"""
MISS_THE_TABLE = """
import pytest

with pytest.raises(FileNotFoundError, match="chess_widths|shepherd2026"):
    ratings.verdict("club")
"""


def test_the_notice_names_each_table_with_rows_that_speak_of_the_source():
    tables = {path.name for path in (ROOT / "data").glob("*.csv") if "shepherd2026" in path.read_text("utf-8")}
    assert tables - {"sources.csv", "measures.csv"} <= RESTRICTED
    assert all((ROOT / "data" / name).exists() for name in RESTRICTED)


def write_pools(folder):
    rng = np.random.default_rng(0)
    synthetic.write_duels(folder / "masters.csv", synthetic.pool(rng, 60, 40, 300))
    synthetic.write_duels(folder / "club.csv", synthetic.pool(rng, 60, 40, 250))
    players = [f"p{number}" for number in range(300)]
    listed = {"player": players, "rating": rng.normal(1500, 150, 300).round(), "games": rng.integers(100, 400, 300)}
    pd.DataFrame(listed).to_csv(folder / "list.csv", index=False)
    pairs = synthetic.random_pairs(rng, 30, 60)
    won = rng.normal((pairs[:, 0] - pairs[:, 1]) / 3, 10).round(2)
    hands = {"match": np.arange(len(pairs)).repeat(2), "player": np.take(players, pairs.ravel())}
    pd.DataFrame(hands | {"amount": np.outer(won, [1, -1]).ravel()}).to_csv(folder / "table.csv", index=False)


@pytest.mark.slow
def test_a_verdict_and_a_report_against_ones_own_chess_are_the_same_without_that_data(tmp_path, monkeypatch):
    write_pools(tmp_path)
    whole, without = tmp_path / "whole", tmp_path / "without"
    whole.mkdir()
    monkeypatch.delenv("RATINGS_DB")
    monkeypatch.chdir(whole)
    exec(ROUTE, {})

    shutil.copytree(ROOT / "data", without / "ratings_data", ignore=shutil.ignore_patterns(*RESTRICTED))
    program = SPOIL_THE_CONSTANTS + ROUTE + MISS_THE_TABLE
    environment = os.environ | {"PYTHONPATH": str(without)}
    done = subprocess.run([sys.executable, "-c", program], cwd=without, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    verdicts = pd.read_csv(without / "verdicts.csv")
    assert list(verdicts["evidence"]) == ["matches", "list", "amounts"] and verdicts["chess_share"].notna().all()
    for name in ("verdicts.csv", "report/index.html"):
        text = (without / name).read_text("utf-8")
        assert text == (whole / name).read_text("utf-8")
        assert "shepherd" not in text.lower()
