"""`latent` on rating lists, against ladders that are really played."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import ratings
from benchmarks import bga_ladders, synthetic
from benchmarks.made_up_lists import played_list
from benchmarks.rating_lists import FROM_MATCH_LOGS, as_published
from ratings.common.game_names import shipped_table
from ratings.common.run import Run
from ratings.errors import UsageError
from ratings.methods import ListMethod
from ratings.stats.lists import ladder, shelter, spread
from ratings.stats.lists.listed import Listed


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def latent(listed, interval=True, **options):
    return ListMethod("latent", **options)(listed, Run(0, interval=interval))


def of_ratings(values, games=None):
    return Listed(np.asarray(values, float), np.ones(len(values)), np.zeros(len(values)), games)


@pytest.mark.parametrize(("true_spread", "games"), [(0, 20), (180, 20), (300, 100)])
def test_the_worked_out_ladder_spreads_like_a_played_one(rng, true_spread, games):
    numbers = {"spread": true_spread, "link": 0, "k": 20, "noise": 1, "inflation": 0, "games": games, "shares": 1}
    arrays = {name: np.full((1, 1, 1), float(number)) for name, number in numbers.items()}
    final = ladder.final_ratings(ladder.Ladders(**arrays, k_after=ladder.constant_k, haste=1.0, pairing=0.0))
    variance = (final.mean**2 + final.variance) @ ladder.normal_weights(ladder.SKILLS)
    played = played_list(rng, true_spread, players=8000, games=games, unevenness=0)
    assert np.sqrt(variance.item()) == pytest.approx(played.ratings.std(), rel=0.04)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("played", "published", "within"),
    [
        ({"games": 15}, {}, 0.1),
        ({"k": 32}, {}, 0.1),
        ({"rule": "falling"}, {}, 0.1),
        ({"games": 50, "floor": 1350}, {}, 0.1),
        ({"games": 60}, {"cut": 0.4}, 0.15),
        ({"games": 400, "unevenness": 0}, {"bins": 50}, 0.1),
    ],
)
def test_the_true_spread_is_found_without_being_told_the_rule(rng, played, published, within):
    listed = as_published(played_list(rng, 180, players=5000, **played), **published)
    assert latent(listed, interval=False).value == pytest.approx(180, rel=within)


@pytest.mark.slow
def test_a_coin_flip_with_a_large_k_is_not_shown_to_have_skill(rng):
    made_up = played_list(rng, 0, k=60, games=60)
    estimate = latent(as_published(made_up))
    assert made_up.ratings.std() > 70 and estimate.low == 0


@pytest.mark.slow
def test_a_given_k_is_used_where_the_list_cannot_show_it(rng):
    listed = as_published(played_list(rng, 0, k=40, games=10, unevenness=0))
    assert spread.UNKNOWN_K in latent(listed).cautions
    given = latent(listed, k=40)
    assert given.low == 0 and given.high < 120 and not given.cautions
    assert latent(listed._replace(k=np.full(listed.size, 40.0))) == given


@pytest.mark.parametrize("options", [{"k": "fit"}, {"k": "40,20"}, {"system": "fibs"}])
def test_a_rule_that_cannot_be_modelled_is_refused(rng, options):
    with pytest.raises(UsageError, match="list"):
        latent(of_ratings(rng.normal(1500, 200, 100)), **options)


def test_games_of_one_period_are_not_taken_for_a_career(rng):
    listed = of_ratings(rng.normal(1800, 280, 3000).round(), rng.poisson(1, 3000) * 5)
    estimate = latent(listed, interval=False)
    assert estimate.n == 3000 and estimate.value == pytest.approx(277, rel=0.08)


def test_players_who_still_hold_their_first_rating_are_left_out(rng):
    values = np.append(rng.normal(1500, 280, 2000).round(), np.full(1000, 1500))
    assert latent(of_ratings(values), interval=False).value == pytest.approx(277, rel=0.08)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda rng: of_ratings([1400, 1500, 1600]), spread.TOO_FEW),
        (lambda rng: of_ratings(np.full(100, 1500)), spread.TOO_COARSE),
        (lambda rng: of_ratings(rng.normal(1500, 200, 100))._replace(is_top=True), spread.ONLY_THE_TOP),
        (lambda rng: as_published(played_list(rng, 200, games=100, players=9000), cut=0.9), spread.ONLY_THE_TOP),
        (lambda rng: as_published(played_list(rng, 180, games=15), with_games=False), spread.CANNOT_TELL),
        (lambda rng: of_ratings(rng.normal(25, 8, 2000), rng.integers(50, 500, 2000)), spread.NOT_ELO),
    ],
)
def test_a_list_that_cannot_tell_gives_no_figure(rng, make, reason):
    estimate = latent(make(rng))
    assert (estimate.value, estimate.low, estimate.reason) == (None, None, reason)


@pytest.mark.slow
@pytest.mark.parametrize("published", [{}, {"with_games": False}, {"bins": 25}])
def test_board_game_arenas_rules_are_recognised_and_allowed_for(rng, published):
    estimate = latent(as_published(played_list(rng, 150, rule="bga"), **published))
    assert estimate.details["account"] == "Board Game Arena's rules" and estimate.low < 150 < estimate.high
    if not published:
        assert estimate.value == pytest.approx(150, rel=0.1)


def test_an_ordinary_floor_at_100_is_not_taken_for_the_shelter(rng):
    assert not shelter.is_sheltered(of_ratings(np.maximum(rng.normal(700, 400, 5000).round(), 100)))


def test_the_shipped_ladders_are_those_that_the_rules_give():
    row = shipped_table("bga_ladders.csv")[10]
    shipped = {name: float(value) for name, value in row.items()}
    assert bga_ladders.played_ladder(int(row["ladder"])) == pytest.approx(shipped, rel=0.02)


@pytest.mark.slow
def test_a_list_is_judged_like_matches(rng, tmp_path):
    ratings.ingest_file(synthetic.write_duels(tmp_path / "chess.csv", synthetic.pool(rng, 300, 60, 250)), pool="chess")
    for pool, true_spread in (("deep", 180), ("lucky", 40)):
        made_up = played_list(rng, true_spread, games=25)
        frame = pd.DataFrame({"player": range(3000), "rating": made_up.ratings, "games": made_up.games})
        ratings.ingest_file(frame, pool=pool)
    deep, lucky = ratings.verdict(["deep", "lucky"], reference="chess", jobs=1).itertuples()
    assert (deep.method, deep.evidence, deep.verdict, deep.break_even) == ("latent", "list", "skill", 1)
    assert (lucky.verdict, lucky.cautions) == ("chance", []) and lucky.break_even > 1
    assert lucky.horizon == pytest.approx(4 * (400 / np.log(10) / lucky.value) ** 2, rel=0.1)


@pytest.mark.slow
def test_the_real_lists_of_board_game_arena_follow_their_match_logs(shared):
    for game in FROM_MATCH_LOGS:
        (path,) = (shared / "data/matches/bga-leaderboards").glob(f"{game}_*")
        ratings.ingest_file(path, pool=game)
    table = ratings.spread(list(FROM_MATCH_LOGS))
    figures = list(FROM_MATCH_LOGS.values())
    assert spearmanr(table["value"], figures).statistic > 0.85
    assert ((table["low"] < figures) & (table["high"] > figures)).all()


@pytest.mark.slow
def test_fides_list_of_2004_is_read_as_the_top_of_a_wider_population(shared):
    ratings.ingest_file(shared / "data/matches/chess-fide-lists/JAN04FRL.TXT.gz", pool="fide")
    fitted, plain = ratings.spread(method=["latent", "rating-sd"]).itertuples()
    assert fitted.value > 1.4 * plain.value and fitted.details["cut_off"] > 0.5
