"""The measures from results, against pools with a known truth and known answers."""

import gzip
import json
import shlex

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, stats
from scipy.special import expit

import ratings
from benchmarks import intervals, synthetic
from ingest.batches import Origin, histogram
from ratings.benchmark.coin_flips import diluted
from ratings.common.run import Run
from ratings.loading.stage import load
from ratings.methods import Method
from ratings.methods.elo_fit import matches_needed
from ratings.results.cautions import about_log
from ratings.stats.elo_replay import best_fit, best_fit_near
from ratings.stats.logistic import derivatives, smoothed, table_of_wins, tabled_derivatives
from ratings.stats.match_log import LOGIT, duel_log

RUN, QUICK = Run(1, 1), Run(1, 1, interval=False)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def stored(tmp_path):
    def store(log, pool="p"):
        ratings.ingest_file(synthetic.write_duels(tmp_path / f"{pool}.csv", log), pool=pool)

    return store


def store_list(values, pool="list", **columns):
    frame = pd.DataFrame({"player": [f"p{index}" for index in range(len(values))], "rating": values, **columns})
    ratings.ingest_file(frame, pool=pool)


@given(st.floats(-12, 12), st.floats(0.01, 8))
def test_the_smoothed_logistic_is_its_integral(mean, sd):
    exact = integrate.quad(lambda z: stats.norm.pdf(z) * expit(mean + sd * z), -12, 12, points=[-4, 0, 4])[0]
    assert smoothed(mean, sd)[0] == pytest.approx(exact, rel=1e-3)


@given(st.sampled_from([0, 0.5, 1]), st.floats(-9, 9), st.floats(0.01, 2.5), st.sampled_from([0, 0.3]))
def test_the_table_of_wins_gives_the_derivatives(result, mean, sd, threshold):
    tabled = tabled_derivatives(table_of_wins(), result, mean, sd, threshold)
    assert tabled == pytest.approx(derivatives(result, mean, sd, threshold), abs=2e-4)


def test_latent_is_the_exact_likelihoods_where_players_stay_in_pairs(rng):
    pairs, games = 200, 12
    wins = rng.binomial(games, expit(rng.normal(0, 200 * LOGIT * 2**0.5, pairs)))
    log = duel_log(
        2 * pairs, np.repeat(np.arange(2 * pairs).reshape(-1, 2), games, 0), (np.arange(games) < wins[:, None]).ravel()
    )
    z, weights = np.polynomial.hermite_e.hermegauss(80)

    def likelihood(spread):
        return np.log(stats.binom.pmf(wins[:, None], games, expit(z * spread * LOGIT * 2**0.5)) @ weights).sum()

    best = optimize.minimize_scalar(lambda spread: -likelihood(spread), bounds=(50, 500), method="bounded").x
    ends = [optimize.brentq(lambda s: likelihood(s) - likelihood(best) + 1.92, best, end) for end in (50, 500)]
    assert Method("latent")(log, RUN)[:3] == pytest.approx([best, *ends], rel=0.03)


@pytest.mark.parametrize("kind", list(intervals.kinds(0, 0, 0)))
def test_latent_recovers_the_spread(rng, kind):
    assert Method("latent")(intervals.kinds(4000, 25, 200)[kind](rng), QUICK).value == pytest.approx(200, rel=0.05)


def test_latent_recovers_the_spread_when_only_a_winner_is_named(rng):
    log = synthetic.group_pool(rng, 2000, 25, 200, winner_only=True)
    assert Method("latent")(log, QUICK).value == pytest.approx(200, rel=0.1)


def test_latent_fits_the_advantage_and_the_draws(rng):
    found = Method("latent")(synthetic.pool(rng, 1000, 60, 200, threshold=120, advantage=70), QUICK).details
    assert (found["advantage"], found["draw_threshold"]) == pytest.approx((70, 120), abs=6)


@pytest.mark.parametrize("make", [synthetic.pool, synthetic.group_pool])
def test_a_coin_flip_reaches_down_to_0(rng, make):
    found = [Method("latent")(make(rng, 400, 25, 0), RUN) for _ in range(10)]
    assert sum(each.low == 0 for each in found) >= 9 and all(0 < each.high < 50 for each in found)


def test_a_perfectly_ordered_pool_has_only_a_lower_bound(rng):
    value, low, high, _, details, _cautions = Method("latent")(synthetic.deterministic_pool(rng, 50, 40, 1), RUN)
    assert (value, high) == (None, None) and low > 800 and "perfectly ordered" in details["reason"]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 3), st.sampled_from([0, 0.5, 1])), min_size=1, max_size=12))
@pytest.mark.slow
def test_tiny_pools_give_a_real_interval_or_a_reason(duels):
    log = duel_log(4, [(a, (a + gap) % 4) for a, gap, _ in duels], [duel[2] for duel in duels]).among_regulars(1)
    for name in ("latent", "elo-fit", "rating-sd", "persistence"):
        value, low, high, _, details, cautions = Method(name, min_games=1)(log, RUN)
        if value is None:
            assert details["reason"]
        elif high is None:
            assert cautions
        else:
            assert low <= value <= high and low < high


@pytest.mark.parametrize(("p", "published"), [(0.1, 20.5), (0.3, 65), (0.5, 121), (0.7, 209)])
def test_elo_fit_of_the_published_deterministic_games(rng, p, published):
    found = Method("elo-fit")(synthetic.deterministic_pool(rng, 1000, 2000, p), QUICK)
    assert found.value == pytest.approx(published, rel=0.03)


@pytest.mark.parametrize("guess", [0, 3, 25, 300])
def test_the_quick_search_for_k_finds_the_same(rng, guess):
    log = synthetic.pool(rng, 200, 100, 200)
    assert best_fit_near(log, guess).k == pytest.approx(best_fit(log).k, rel=0.01)


def test_elo_fit_with_four_players_rises_with_skill_and_has_an_interval(rng):
    weak, strong = (Method("elo-fit")(synthetic.group_pool(rng, 100, 60, spread), RUN) for spread in (50, 200))
    assert weak.low < weak.value < weak.high < strong.low and strong.value == pytest.approx(200, rel=0.15)


def test_matches_needed_is_the_first_majority_of_three_in_four():
    for chance in (0.52, 0.6, 0.8):
        assert matches_needed(chance) == next(n for n in range(1, 999) if stats.binom.sf(n // 2, n, chance) >= 0.75)
    assert matches_needed(0.5) is None


@pytest.mark.slow
def test_a_coin_flip_settles_at_the_noise_floor(rng):
    found = Method("rating-sd")(synthetic.pool(rng, 15_000, 200, 0), RUN)
    assert found.details["floor"] == pytest.approx(41.7, abs=0.1) and found.value == pytest.approx(42, abs=1.5)


def test_persistence_is_gettys_figure(rng):
    """With true win rates of variance V and halves of n games, it is 1 - (2 / 4n - 2V / n) / (4V + 2 / 4n - 2V / n)."""
    found = Method("persistence")(synthetic.deterministic_pool(rng, 3000, 40, 0.5), RUN)
    variance = 0.5**2 / 12
    noise = 2 * (0.25 - variance) / 20
    assert found.value == pytest.approx(1 - noise / (4 * variance + noise), abs=0.02)
    coin = Method("persistence")(synthetic.pool(rng, 3000, 40, 0), RUN)
    assert coin.low < 0 < coin.high


@pytest.mark.slow
def test_luck_and_depth_are_recovered(rng):
    found = Method("luck")(synthetic.lucky_pool(rng, 80, 200, luck=0.3, depth=6), RUN)
    assert found.value == pytest.approx(0.3, abs=0.05) and found.details["depth_low"] < 6 < found.details["depth_high"]
    assert not found.cautions


@pytest.mark.parametrize("p", [0.2, 0.7])
def test_deterministic_share_recovers_p(rng, p):
    found = Method("deterministic-share")(synthetic.deterministic_pool(rng, 1000, 50, p), QUICK)
    assert found.value == pytest.approx(p, abs=0.03)


@pytest.mark.parametrize(
    ("method", "pools", "count"),
    [
        ("latent", "30 players", 100),
        ("latent", "500 players, 10 games, spread 200", 40),
        ("elo-fit", "25 games", 40),
        ("rating-sd", "25 games", 100),
        ("persistence", "25 games", 40),
        ("luck", "luck 0.2", 10),
        ("deterministic-share", "p = 0.6", 10),
        ("chess-share", "50%", 10),
    ],
)
@pytest.mark.slow
def test_intervals_cover(method, pools, count):
    """A small version of `benchmarks.intervals`. A true 95% fails it once in 200 times."""
    setting = next(each for each in intervals.coverage_settings() if each.method == method and pools in each.pools)
    found = intervals.estimates(setting, count)
    assert intervals.covered(setting, found) >= stats.binom.ppf(0.005, count, 0.95) / count
    assert np.median(found[:, 2] - found[:, 1]) < 8 * found[:, 0].std()


def test_dilution_keeps_a_share_and_the_rate_of_draws(rng):
    log = synthetic.pool(rng, 500, 200, 200, threshold=150)
    flipped = diluted(log, 0.6, rng)
    before, after, draws = log.results(*log.pairs()), flipped.results(*log.pairs()), log.draw_rate()
    assert flipped.draw_rate() == pytest.approx(draws, abs=0.01)
    assert (before == after).mean() == pytest.approx(0.6 + 0.4 * (draws**2 + (1 - draws) ** 2 / 2), abs=0.01)
    four = synthetic.group_pool(rng, 400, 40, 200)
    places = diluted(four, 0, rng).place.reshape(-1, 4)
    assert (np.sort(places) == [1, 2, 3, 4]).all() and (places.ravel() == four.place).mean() == pytest.approx(
        0.25, abs=0.02
    )


@pytest.mark.slow
def test_coinflip_is_a_setting_of_its_own_that_no_column_takes_by_accident(rows, rng, stored):
    stored(synthetic.pool(rng, 300, 60, 250))
    (full,), (half,), (none,) = (rows("spread", "p"), *(rows("coinflip", "p", "--skill", x) for x in (0.5, 0)))
    assert [row["setting"] for row in (full, half, none)] == ["", "skill=0.5", "skill=0"]
    assert 0.3 < half["value"] / full["value"] < 0.45 and none["low"] == 0 and none["value"] < 20
    assert rows("compare", "latent")[0]["latent"] == full["value"]
    assert rows(*shlex.split(half["details"]["command"])[1:], "--jobs", 1) == [half]


def test_filters_choose_matches_and_name_the_setting(rows, rng):
    parts = []
    for year, handicap, spread in ((2020, 0, 300), (2021, 0, 0), (2021, 2, 150)):
        log = synthetic.pool(rng, 200, 40, spread)
        columns = {"player1": log.player[::2], "player2": log.player[1::2], "result": log.score[::2]}
        parts.append(pd.DataFrame({**columns, "date": f"{year}-12-31 23:00", "handicap": handicap}))
    ratings.ingest_file(pd.concat(parts), pool="p")
    for flags, setting, truth in (
        (["--until", "2020"], "until=2020", 300),
        (["--since", "2021-12-31", "--where", "handicap = 0"], "since=2021-12-31,where=handicap = 0", 0),
        (["--where", "handicap > 1", "--no-advantage"], "advantage=false,where=handicap > 1", 150),
    ):
        (row,) = rows("spread", "p", *flags)
        assert (row["setting"], row["details"]["matches"]) == (setting, 4000) and abs(row["value"] - truth) < 35
        assert rows(*shlex.split(row["details"]["command"])[1:]) == [row]
    assert 50 < rows("spread", "p", "--min-games", 80)[0]["n"] < 150  # the mean, without the handicap games


def test_a_winner_and_loser_table_yields_no_advantage(rows, rng):
    pairs = synthetic.random_pairs(rng, 100, 30)
    ratings.ingest_file(pd.DataFrame(pairs, columns=["winner", "loser"]), pool="p")
    assert rows("spread", "p")[0]["details"]["advantage"] is None


def test_a_list_gives_its_latest_sample_deviation(rows, rng):
    store_list([1, 2, 3], as_of="2020-01-01")
    values = rng.normal(1500, 200, 500).round()
    store_list(values, as_of="2021-01-01", games=np.arange(500))
    plain = ("spread", "list", "--method", "rating-sd")
    (row,) = rows(*plain)
    assert (row["method"], row["value"], row["n"]) == ("rating-sd", pytest.approx(values.std(ddof=1)), 500)
    assert row["low"] < 200 < row["high"] and not row["details"]["warnings"]
    assert rows(*plain, "--until", "2020")[0]["value"] == 1
    assert rows(*plain, "--min-games", 400)[0]["value"] == pytest.approx(values[400:].std(ddof=1))


def test_a_histogram_gives_the_spread_of_what_it_counts(rows, rng, db):
    values = rng.normal(1500, 100, 200_000)
    counts, edges = np.histogram(values, np.arange(900, 2200, 100.0))
    load(
        db,
        [Origin("bins", [histogram(edges[:-1], edges[1:], pa.array(counts))])],
        pool="h",
        game="chess",
        source="file",
    )
    (row,) = rows("spread", "h", "--method", "rating-sd")
    assert (row["value"], row["n"]) == (pytest.approx(values.std(), abs=0.3), 200_000)


def test_lists_that_mislead_are_named(cli, rng):
    values = np.sort(rng.normal(300, 150, 20_000)).round()
    store_list(values[-100:], "top")
    store_list(np.maximum(values, 100), "floored")
    assert "only the top" in cli("spread", "top", "--method", "rating-sd").err
    assert "piled at a floor (100)" in cli("spread", "floored", "--method", "rating-sd").err


def test_logs_that_mislead_are_named(rng):
    log = synthetic.pool(rng, 100, 60, 200)
    assert about_log(log, "elo-fit") == about_log(log, "persistence") == []
    pairs, results = log.player.reshape(-1, 2), log.score[::2]
    order = np.argsort(np.where(results == 1, pairs[:, 0], pairs[:, 1]))
    for odd, method, words in (
        (duel_log(100, pairs[order], results[order]), "elo-fit", "sorted by winner"),
        (duel_log(200, [*pairs, *(pairs + 100)], [*results, *results]), "latent", "2 groups that never met"),
        (synthetic.pool(rng, 100, 10, 200), "elo-fit", "too few games"),
        (synthetic.matchmade_pool(rng, 100, 60, 200), "deterministic-share", "paired by rating"),
    ):
        assert any(words in caution.text for caution in about_log(odd, method))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("spread p --method latnet", "Did you mean 'latent'?"),
        ("spread p --method elo-fit --draws half", "--draws does not apply"),
        ("spread p --draws none", "half"),
        ("spread p --reference p", "only to --method chess-share"),
        ("spread list --method elo-fit", "needs matches"),
        ("spread list --min-games 5", "each player's games"),
        ("coinflip list --skill 0.5", "needs matches"),
        ("coinflip p --skill 50", "from 0 to 1"),
        ("rate list", "holds ratings"),
    ],
)
def test_bad_usage(cli, rng, stored, command, message):
    stored(synthetic.pool(rng, 10, 10, 100))
    store_list([1, 2, 3])
    result = cli(*command.split())
    assert result.code == 2 and message in result.err


@pytest.mark.parametrize(
    ("files", "matches", "k", "regulars", "everyone", "latent", "half"),
    [
        ("football-international/results.csv.gz", 49_520, 37.8, 247.0, 217.5, 268, 71),
        ("nfl-538-elo/nfl_games.csv.gz", 16_810, 42.0, 130.1, 99.6, 146, 37),
        ("tennis-atp/*.gz", 27_672, 30.4, 128.1, 76.3, 135, 44),
        # The figure given for Othello is 286. Sampling the exact posterior gives 313, with 293 to 333 for its 95%.
        ("othello-wthor/*.pgn.gz", 47_222, 45.4, 184.2, 109.8, 313, 54),
        ("backgammon-bangkok/MatchList.md", 2_801, 10.4, 56.3, 38.2, 92, 21),
    ],
)
@pytest.mark.slow
def test_known_answers(shared, files, matches, k, regulars, everyone, latent, half):
    """The figures for tennis were computed with its walkovers, which a load skips unless the status is left out."""
    found = sorted((shared / "data/matches").glob(files))
    ratings.ingest_file(found, pool=files.partition("-")[0], columns={"status": ""})
    (fit,) = ratings.spread(method="elo-fit").itertuples()
    assert fit.details["matches"] == matches
    assert (fit.details["k"], fit.value, fit.details["all_players"]) == pytest.approx((k, regulars, everyone), abs=0.06)
    fixed_skills = ratings.spread(method="latent", draws="half", advantage=False)
    assert fixed_skills["value"][0] == pytest.approx(latent, rel=0.03)
    assert ratings.coinflip(fit.pool, 0.5, method="elo-fit")["value"][0] == pytest.approx(half, abs=2.5)


def test_the_yatzy_list(shared):
    ratings.ingest_file(shared / "data/matches/bga-leaderboards/Yatzy_full_leaderboard.csv.gz", pool="Yatzy")
    (row,) = ratings.spread(method="rating-sd").itertuples()
    assert (row.game, row.n, round(row.value, 2)) == ("yahtzee", 50_181, 72.51)
    assert "piled" in row.details["warnings"][0]


@pytest.mark.parametrize(
    ("name", "depth", "within"), [("chess", 1.17, 0.08), ("tennis", 1.44, 0.05), ("dogs", 8.6, 0.5)]
)
@pytest.mark.slow
def test_published_depths(shared, name, depth, within):
    ratings.ingest_file(shared / f"data/matches/jerdee-newman/{name}.txt.gz", pool=name)
    (row,) = ratings.spread(method="luck").itertuples()
    assert row.details["depth"] == pytest.approx(depth, abs=within)
    assert name != "dogs" or row.value == pytest.approx(0.11, abs=0.01)


def test_four_player_race_for_the_galaxy_has_a_spread(shared):
    with gzip.open(shared / "data/matches/race-for-the-galaxy/condensed_games.json.gz") as file:
        games = [game for game in json.load(file) if len(game["player_list"]) == 4]
    table = [(game["game_no"], seat["name"], seat["points"]) for game in games for seat in game["player_list"]]
    ratings.ingest_file(pd.DataFrame(table, columns=["match", "player", "score"]), pool="race")
    for method in ("latent", "elo-fit"):
        (row,) = ratings.spread(method=method).itertuples()
        assert row.details["matches"] == 1459 and 30 < row.low < row.value < row.high < 300
