"""A stored verdict is reused while it is current, and never once anything that it rests on has changed."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import ratings
from benchmarks import synthetic
from ratings.benchmark import diluted_chess
from ratings.results.pool_measure import PoolMeasure
from ratings.store import recipes
from ratings.store.database import writing
from ratings.verdicts import stored

ESTIMATE = PoolMeasure.estimate


class Refitted(Exception):
    """Raised in place of a fit, which tells that a verdict was not reused."""


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """A database with verdicts on `club`: against the engines, and against the pool `chess`."""
    folder = tmp_path_factory.mktemp("judged")
    db = folder / "ratings.duckdb"
    rng = np.random.default_rng(0)
    for pool, spread in (("club", 100), ("chess", 250)):
        log = synthetic.dated(synthetic.pool(rng, 20, 30, spread))
        ratings.ingest_file(synthetic.write_duels(folder / f"{pool}.csv", log), pool=pool, db=db)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diluted_chess, "FITTED_SLOTS", 600)
        return db, [ratings.verdict("club", reference=reference, db=db) for reference in (None, "chess")]


@pytest.fixture(autouse=True)
def no_fits(judged, db, monkeypatch):
    def refit(*arguments):
        raise Refitted

    shutil.copy(judged[0], db)
    monkeypatch.setattr(PoolMeasure, "estimate", refit)


def edit(db, statement):
    with writing(db) as con:
        con.execute(statement)


def one_more_match(pool):
    match = pd.DataFrame({"winner": ["p1"], "loser": ["p2"], "date": ["2020-01-01"]})
    ratings.ingest_file(match, pool=pool)


def merge_two_who_never_met():
    pairs = ratings.sql("SELECT player, opponent FROM head_to_head WHERE pool = 'club'")
    meetings = pd.crosstab(pairs["player"], pairs["opponent"]).stack()
    one, other = next(pair for pair, count in meetings.items() if not count and pair[0] != pair[1])
    ratings.merge_players("club", aliases={one: other})


CHANGES = {
    "new matches": lambda db: one_more_match("club"),
    "a merge": lambda db: merge_two_who_never_met(),
    "an alias": lambda db: ratings.merge_players("club", aliases={"p1": "Ann"}),
    "a new ladder": lambda db: ratings.drop_pool("selfplay/chess-ladder"),
    "results edited by hand": lambda db: edit(db, "UPDATE participants SET place = 3 - place WHERE player = 'p1'"),
    "dates edited by hand": lambda db: edit(db, "UPDATE matches SET played_at = '2001-01-01' WHERE arrival = 9"),
    "the pool's details": lambda db: edit(db, """UPDATE pools SET details = '{"top": 5}' WHERE pool = 'club'"""),
}


def test_a_current_verdict_is_given_again_however_it_is_asked_for(judged):
    against_engines, against_pool = judged[1]
    assert ratings.verdict("club").equals(against_engines)
    assert ratings.verdict("club", method="drifting", series=1, jobs=1).equals(against_engines)
    assert ratings.verdict("club", reference="chess").equals(against_pool)
    assert ratings.spread("club", method="chess-share")["value"][0] == against_engines["chess_share"][0]


def test_it_outlasts_what_has_no_bearing_on_it(judged):
    one_more_match("chess")
    ratings.rate("club")
    assert ratings.verdict("club").equals(judged[1][0])


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_in_the_data_makes_it_stale(db, change):
    CHANGES[change](db)
    with pytest.raises(Refitted):
        ratings.verdict("club")


def test_new_matches_of_the_reference_make_it_stale():
    one_more_match("chess")
    with pytest.raises(Refitted):
        ratings.verdict("club", reference="chess")


@pytest.mark.parametrize(
    "option",
    [
        {"seed": 2},
        {"series": 3},
        {"method": "latent"},
        {"method": ["drifting", "latent"]},
        {"min_games": 5},
        {"draws": "half"},
        {"advantage": True},
        {"advantage": False},
        {"site_ratings": False},
        {"since": "2000"},
        {"until": "2003"},
        {"reference": "club"},
    ],
    ids=str,
)
def test_it_answers_no_other_question(option):
    with pytest.raises(Refitted):
        ratings.verdict("club", **option)


@pytest.mark.parametrize(
    ("module", "name", "new"), [(recipes, "VERDICT_VERSION", 99), (stored, "program_digest", lambda: "another")]
)
def test_another_version_of_the_method_or_of_the_program_makes_it_stale(monkeypatch, module, name, new):
    monkeypatch.setattr(module, name, new)
    with pytest.raises(Refitted):
        ratings.verdict("club")


@pytest.mark.slow
def test_a_verdict_under_a_condition_in_sql_is_never_reused(monkeypatch):
    where = "played_at < now() - INTERVAL 1 DAY"
    with monkeypatch.context() as patch:
        patch.setattr(PoolMeasure, "estimate", ESTIMATE)
        patch.setattr(diluted_chess, "FITTED_SLOTS", 600)
        ratings.verdict("club", where=where)
    with pytest.raises(Refitted):
        ratings.verdict("club", where=where)


def test_giving_it_again_loads_nothing_that_fits(judged):
    code = "import json, ratings, sys; ratings.verdict('club'); print(json.dumps(list(sys.modules)))"
    assert not {"numba", "scipy"} & set(json.loads(subprocess.check_output([sys.executable, "-c", code])))
