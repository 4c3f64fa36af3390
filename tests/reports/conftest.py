"""One report on all the games for the tests that only read it, and the programs that they read it with."""

import os
import shutil

import pandas as pd
import pytest

import ratings
from tests.reports.made_up import NAMES, full_study


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The folder of a report on every game, and on pools with awkward names. Its database is `ratings.duckdb` there."""
    folder = tmp_path_factory.mktemp("report")
    db = folder / "ratings.duckdb"
    full_study(db)
    for pool, game in NAMES.items():
        listed = pd.DataFrame({"player": list("abcde"), "rating": [1400, 1500, 1600, 1650, 1800]})
        ratings.ingest_file(listed, pool=pool, game=game, db=db)
        ratings.spread(pool, db=db)
    ratings.report(out=folder, db=db)
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a program, or else skips the test."""

    def find(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("RATINGS_REQUIRE_ALL") else pytest.skip)(f"{name} is not installed")
        return path

    return find
