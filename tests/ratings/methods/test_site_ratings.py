"""`latent` and `drifting` with the ratings that came with the matches, on made-up sites whose skills are known."""

import functools

import numpy as np
import pandas as pd
import pytest

import ratings
from benchmarks import synthetic
from benchmarks.site_ratings import among, rated_site
from ratings.common.run import Run
from ratings.methods import Method
from ratings.methods._site_ratings import FIXED_SKILLS
from ratings.stats.site_ratings.spread import site_spread
from ratings.store.database import writing

RUN = Run(0, 1)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@functools.cache
def site(spread, newcomers=False):
    """A third of a site that pairs by rating, as two logs: rated before, and rated after each match."""
    logs = rated_site(np.random.default_rng(spread), spread, 2400, newcomers=newcomers)
    return [among(log, 1 / 3) for log in logs]


def latent(log, **options):
    return Method("latent", **options)(log._replace(day=np.full(log.matches, np.nan)), RUN)


def with_elo(log, skills, k=20):
    """Rate a log of duels by Elo, starting from `skills`, and attach the ratings from before each match."""
    current = np.array(skills, float)
    before = []
    for (first, second), result in zip(log.player.reshape(-1, 2), log.results(*log.pairs()), strict=True):
        before += [current[first], current[second]]
        gain = k * (result - 1 / (1 + 10 ** ((current[second] - current[first]) / 400)))
        current[first] += gain
        current[second] -= gain
    return log._replace(rating=np.float32(before), scale=np.zeros(log.matches, np.int32))


def as_frame(log):
    first, second = log.player.reshape(-1, 2).T
    return pd.DataFrame(
        {
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.round(log.day * 86_400), "s"),
            "white": [f"p{player}" for player in first],
            "black": [f"p{player}" for player in second],
            "result": log.results(*log.pairs()),
            "white_rating": log.rating[::2],
            "black_rating": log.rating[1::2],
        }
    )


@pytest.mark.parametrize("timing", ["before", "after"])
@pytest.mark.parametrize(("spread", "newcomers"), [(0, False), (0, True), (40, False), (300, False), (300, True)])
def test_a_sample_of_a_site_gives_its_true_spread(spread, timing, newcomers):
    before, after = site(spread, newcomers)
    estimate = latent(before if timing == "before" else after)
    assert estimate.details["rating_timing"] == timing
    assert estimate.low <= spread <= estimate.high
    assert estimate.high - estimate.low < 55 + 0.2 * spread


def test_undoing_the_large_k_of_newcomers_may_hide_a_little_skill_but_adds_none():
    before, after = map(latent, site(40, newcomers=True))
    assert before.low <= 40 <= before.high
    assert after.value <= before.value


def test_the_results_alone_are_those_of_a_log_without_ratings():
    log, _ = site(300)
    alone = latent(log, site_ratings=False)
    assert alone == latent(log.with_places(log.place))
    assert alone.high < 150
    assert latent(log).details["results_alone"] == alone.value


@pytest.mark.parametrize("timing", [0, 1])
def test_the_scale_of_the_ratings_does_not_matter(timing):
    log = site(300)[timing]
    usual = latent(log)
    rescaled = latent(log._replace(rating=log.rating / 64 - 20))
    assert (rescaled.value, rescaled.low, rescaled.high) == pytest.approx((usual.value, usual.low, usual.high), 1e-3)


def test_scales_are_kept_apart():
    log, _ = site(300)
    scale = (np.arange(log.matches) >= log.matches // 2).astype(np.int32)
    mixed = log._replace(scale=scale, rating=np.where(np.repeat(scale, 2), 3 * log.rating + 2000, log.rating))
    assert latent(mixed).value == pytest.approx(latent(log).value, rel=0.05)


@pytest.mark.parametrize("periods", [1, 6])
def test_ratings_from_the_end_of_a_period_are_not_used(periods):
    _, log = site(0)
    period = np.arange(len(log.player)) * periods // len(log.player)
    final = pd.Series(log.rating).groupby([log.player, period]).transform("last").to_numpy()
    estimate = latent(log._replace(rating=final))
    assert not estimate.details["site_ratings"]
    assert estimate.low == 0


@pytest.mark.parametrize("order", ["newest first", "shuffled within days"])
def test_rows_out_of_order_feign_no_skill(rng, order):
    _, log = site(0)
    keys = -log.day if order == "newest first" else np.floor(log.day / 5) + rng.random(log.matches)
    seats = (2 * np.argsort(keys)[:, None] + [0, 1]).ravel()
    estimate = latent(log._replace(player=log.player[seats], place=log.place[seats], rating=log.rating[seats]))
    assert estimate.low == 0
    assert estimate.value < 35


def test_poor_ratings_leave_the_rest_to_the_results(rng):
    skills = rng.normal(0, 200, 300)
    log = with_elo(synthetic.pool(rng, 300, 40, 0, skills=skills), skills + rng.normal(0, 300, 300), k=8)
    estimate = site_spread(log, False, True, FIXED_SKILLS)
    assert estimate.slope < 0.6
    assert estimate.value == pytest.approx(skills.std(), rel=0.08)


def test_larger_matches_are_split_into_pairs(rng):
    skills = rng.normal(0, 200, 400)
    log = synthetic.group_pool(rng, 400, 40, 0)
    log = log.with_places(synthetic.replayed(rng, log, skills[log.player]).place.reshape(-1, 4).argsort().argsort() + 1)
    current = skills + rng.normal(0, 50, 400)
    before = []
    for players, places in zip(log.player.reshape(-1, 4), log.place.reshape(-1, 4), strict=True):
        before += list(current[players])
        expected = (1 / (1 + 10 ** ((current[players] - current[players, None]) / 400))).sum(axis=1) - 0.5
        current[players] += 15 * (4 - places - expected)
    rated = log._replace(rating=np.float32(before), scale=np.zeros(log.matches, np.int32))
    assert site_spread(rated, False, True, FIXED_SKILLS).value == pytest.approx(skills.std(), rel=0.08)


def test_the_results_stand_where_ratings_add_nothing_to_them(rng):
    log = synthetic.pool(rng, 300, 40, 200)
    estimate = latent(with_elo(log, np.zeros(300)))
    assert latent(log).value <= estimate.value < 1.05 * latent(log).value


def test_drifting_gives_the_spread_at_one_moment(rng):
    log = synthetic.drifting_pool(rng, synthetic.pool(rng, 100, 150, 0), 200, memory=0.1)
    estimate = Method("drifting")(with_elo(log, np.zeros(100)), Run(0, 1).quick())
    assert estimate.details["site_ratings"]
    assert estimate.value == pytest.approx(200, rel=0.1)


@pytest.mark.slow
def test_provisional_ratings_are_left_out(db):
    frame = as_frame(site(300)[0])
    ratings.ingest_file(frame, pool="site", db=db)
    with writing(db) as con:
        con.execute("UPDATE participants SET provisional = true, rating = 9000 WHERE hash(player) % 10 = 0")
    (row,) = ratings.spread("site", db=db).itertuples()
    assert (row.method, row.details["site_ratings"]) == ("drifting", True)
    assert row.value == pytest.approx(300, rel=0.15)
    (alone,) = ratings.spread("site", site_ratings=False, db=db).itertuples()
    assert alone.setting == "site-ratings=false"
    assert alone.value < 150


@pytest.mark.slow
@pytest.mark.parametrize(("spread", "verdict"), [(0, "chance"), (40, "chance"), (300, "skill")])
def test_the_verdict_sets_a_true_spread_against_a_true_one(db, spread, verdict):
    ratings.ingest_file(as_frame(site(300, newcomers=True)[0]), pool="chess", db=db)
    ratings.ingest_file(as_frame(site(spread)[1]), pool="site", db=db)
    (row,) = ratings.verdict("site", reference="chess", jobs=1, db=db).itertuples()
    assert (row.verdict, list(row.cautions)) == (verdict, [])
    (stored,) = ratings.sql("SELECT details FROM measures WHERE method = 'chess-share'", db=db)["details"]
    assert "spread of true skills" in str(stored)


@pytest.mark.slow
def test_a_whole_league_goes_by_its_results_where_its_own_ratings_add_only_noise(shared):
    ratings.ingest_file(sorted((shared / "data" / "matches" / "nfl-538-elo").glob("nfl_games*")), pool="nfl")
    usual, by_results = (ratings.spread("nfl", site_ratings=used).iloc[0] for used in (None, False))
    assert usual["value"] == by_results["value"] and "narrower" in usual["details"]["site_ratings_unused"]
