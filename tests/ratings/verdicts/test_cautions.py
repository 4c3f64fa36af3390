"""What hides skill never ends in `chance`, and a sound pool of a lucky game still does."""

import shutil

import numpy as np
import pandas as pd
import pytest

import ratings
from benchmarks import synthetic
from ratings.stats.selection import central_accounts


def frame_of(pairs, results, **more):
    return pd.DataFrame(
        {"match": range(len(pairs)), "player1": pairs[:, 0], "player2": pairs[:, 1], "result": results} | more
    )


def played(rng, skills, pairs, **options):
    return frame_of(pairs, synthetic.outcomes(rng, skills[pairs] @ [1, -1], **options))


def rated(frame, ratings_):
    return frame.assign(rating1=ratings_[frame["player1"]].round(), rating2=ratings_[frame["player2"]].round())


@pytest.fixture(scope="module")
def with_chess(tmp_path_factory):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("chess") / "chess.duckdb"
    ratings.ingest_file(
        played(rng, rng.normal(0, 250, 300), synthetic.random_pairs(rng, 300, 40)), pool="chess", db=path
    )
    return path


@pytest.fixture
def judge(with_chess, db):
    shutil.copy(with_chess, db)

    def verdict(frame, columns=None, **options):
        ratings.ingest_file(frame, pool="p", columns=columns)
        return ratings.verdict("p", reference="chess", **options).iloc[0]

    return verdict


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_a_sound_pool_of_a_lucky_game_is_chance_despite_a_few_stray_groups(judge, rng):
    pairs = np.vstack([synthetic.random_pairs(rng, 300, 60, uneven=True), [[300, 301], [302, 303]]])
    row = judge(rated(played(rng, rng.normal(0, 25, 304), pairs), rng.normal(1500, 45, 304)))
    assert (row["verdict"], row["cautions"]) == ("chance", [])


def hidden(row, words):
    assert row["high"] < 0.5 and row["verdict"] == "undecided"
    assert any(words in caution and caution.count(". ") >= 1 for caution in row["cautions"]), row["cautions"]


def no_figure(row, words):
    assert row[["chess_share", "low", "high", "horizon", "break_even"]].isna().all() and row["verdict"] == "undecided"
    assert any(words in caution for caution in row["cautions"]), row["cautions"]


@pytest.mark.parametrize("accounts", [1, 8])
def test_a_few_accounts_with_their_matched_opponents(judge, rng, accounts):
    pairs = np.column_stack([rng.integers(accounts, size=5000), rng.integers(accounts, 400, size=5000)])
    hidden(judge(played(rng, np.zeros(400), rng.permuted(pairs, axis=1))), "--crawl NAME")


def test_one_strong_account_does_not_make_a_game_of_skill(judge, rng):
    pairs = np.column_stack([np.zeros(900, int), rng.integers(1, 200, 900)])
    row = judge(played(rng, np.append(500, rng.normal(0, 200, 199)), rng.permuted(pairs, axis=1)))
    no_figure(row, "One player's record")


def test_handicap_games_are_left_out(judge, rng):
    pairs = synthetic.random_pairs(rng, 150, 120)
    skills = rng.normal(0, 200, 150)
    handicap = rng.integers(0, 3, len(pairs))
    lead = np.where(handicap > 0, 0, skills[pairs] @ [1, -1])
    row = judge(frame_of(pairs, synthetic.outcomes(rng, lead), handicap=handicap))
    assert ratings.spread("p")["value"].iloc[0] == pytest.approx(skills.std(), rel=0.1)
    (caution,) = row["cautions"]
    assert caution.startswith(f"{(handicap > 0).sum():,} matches have a handicap")


def test_handicaps_in_nearly_every_match(judge, rng):
    pairs = synthetic.random_pairs(rng, 150, 60)
    hidden(judge(played(rng, np.zeros(150), pairs).assign(handicap=rng.integers(0, 20, len(pairs)))), "handicap")


@pytest.mark.parametrize(("least", "most", "words"), [(1800, 9000, "only the top"), (1450, 1550, "a narrow band")])
def test_a_part_of_the_platforms_ratings(judge, rng, least, most, words):
    skills = rng.normal(1500, 120, 100_000)
    skills = skills[(skills > least) & (skills < most)][:300]
    hidden(judge(rated(played(rng, skills, synthetic.random_pairs(rng, 300, 40)), skills)), words)


def test_opponents_paired_by_ratings_from_other_matches(judge, rng):
    skills = rng.normal(1500, 250, 3000)
    pairs = np.vstack([np.argsort(skills + rng.normal(0, 15, 3000)).reshape(-1, 2) for _ in range(5)])
    row = judge(rated(played(rng, skills, rng.permuted(pairs, axis=1)), skills))
    hidden(row, "paired opponents of like rating")


def test_divisions_that_never_meet(judge, rng):
    pairs = np.vstack([synthetic.random_pairs(rng, 40, 60) + 40 * division for division in range(4)])
    hidden(judge(played(rng, np.repeat([0, 300, 600, 900], 40), pairs)), "never met")


@pytest.mark.parametrize("share", [1, 0.85])
@pytest.mark.parametrize(("spread", "verdict"), [(200, "skill"), (0, "chance")])
@pytest.mark.slow
def test_sides_listed_by_their_result_are_corrected(judge, rng, share, spread, verdict):
    skills = rng.normal(0, spread, 100)
    frame = played(rng, skills, synthetic.random_pairs(rng, 100, 60), threshold=60)
    turned = (frame["result"] == 0) & (rng.random(len(frame)) < share)
    frame.loc[turned, ["player1", "player2", "result"]] = frame.loc[
        turned, ["player2", "player1", "result"]
    ].values + np.array([0, 0, 1])
    row = judge(frame, columns={"result": "result"})  # a side that never loses would otherwise stop the load
    assert row["verdict"] == verdict and row["value"] == pytest.approx(skills.std(), abs=25)
    assert "listed by their result" in row["cautions"][0]
    assert ratings.verdict("p", reference="chess", advantage=True)["verdict"][0] != "chance"


@pytest.mark.parametrize("spread", [20, 300, 100_000])
def test_a_fit_that_fails_decides_nothing(judge, rng, monkeypatch, spread):
    frame = played(rng, rng.normal(0, spread, 150), synthetic.random_pairs(rng, 150, 60))
    monkeypatch.setattr("ratings.stats.posterior.MOST_SWEEPS", 1)
    no_figure(judge(frame), "did not converge")


@pytest.mark.parametrize(
    ("game", "verdict"),
    [
        ("chess", "undecided"),
        ("go:size=9", "undecided"),
        ("shogi", "undecided"),
        ("ur", "chance"),
        ("tennis", "chance"),
    ],
)
def test_equals_at_a_game_without_chance_are_never_called_chance(with_chess, db, rng, game, verdict):
    shutil.copy(with_chess, db)
    ratings.ingest_file(played(rng, np.zeros(150), synthetic.random_pairs(rng, 150, 60)), pool="p", game=game)
    row = ratings.verdict("p", reference="chess").iloc[0]
    assert row["high"] < 0.5 and row["verdict"] == verdict
    assert any("no game of chance" in caution for caution in row["cautions"]) == (verdict == "undecided")


@pytest.mark.parametrize("spread", [25, 50])
@pytest.mark.slow
def test_break_even_is_the_shortest_series_that_reaches_the_line(judge, rng, spread):
    row = judge(played(rng, rng.normal(0, spread, 150), synthetic.random_pairs(rng, 150, 150)))
    shortest = int(row["break_even"])
    shares = [ratings.verdict("p", reference="chess", series=n)["chess_share"][0] for n in (shortest - 1, shortest)]
    assert row["evidence"] == "matches" and shares[0] < 0.5 <= shares[1]


def test_without_sure_skill_there_is_no_horizon_and_no_break_even(judge, rng):
    row = judge(played(rng, rng.normal(0, 10, 150), synthetic.random_pairs(rng, 150, 30)))
    assert row["low"] == 0 and pd.isna(row["horizon"]) and pd.isna(row["break_even"])


def test_a_caution_is_said_once(with_chess, db, cli, rng):
    shutil.copy(with_chess, db)
    ratings.ingest_file(played(rng, rng.normal(0, 200, 12), synthetic.random_pairs(rng, 12, 60)), pool="p")
    result = cli("verdict", "p", "--reference", "chess")
    assert (result.out + result.err).count("only 12 players") == 1


def test_engines_get_no_verdict(judge):
    ratings.selfplay("tic-tac-toe", agents=["random", "uct:iterations=20"], matches=200)
    row = ratings.verdict("selfplay/tic-tac-toe", reference="chess").iloc[0]
    assert np.isnan(row["chess_share"]) and row["verdict"] == "undecided" and "engines" in row["cautions"][0]


@pytest.mark.slow
def test_a_long_series_of_a_lucky_game_is_skill_and_one_of_a_coin_never(judge, rng):
    pairs = synthetic.random_pairs(rng, 300, 200)
    single = judge(played(rng, rng.normal(0, 40, 300), pairs))
    assert single["verdict"] == "chance" and single["horizon"] == pytest.approx(77, rel=0.25)
    series = ratings.verdict("p", reference="chess", series=8).iloc[0]
    chess = 1 / (1 + ratings.spread("chess", method="horizon")["value"][0])
    assert series["chess_share"] ** 2 * chess == pytest.approx(8 / (8 + single["horizon"]), rel=0.05)
    assert ratings.verdict("p", reference="chess", series=100)["verdict"][0] == "skill"
    ratings.ingest_file(played(rng, np.zeros(300), pairs), pool="coin")
    assert ratings.verdict("coin", reference="chess", series=10**6)["verdict"][0] == "undecided"


def test_skills_that_change_are_followed_where_matches_are_dated(judge, rng):
    seasons = [
        played(rng, rng.normal(0, 170, 30), synthetic.random_pairs(rng, 30, 20)).assign(date=f"{year}-06-01")
        for year in range(1990, 2010)
    ]
    row = judge(pd.concat(seasons).assign(match=range(6000)))
    assert (row["method"], row["verdict"]) == ("drifting", "skill") and row["value"] == pytest.approx(170, rel=0.12)
    hidden(ratings.verdict("p", reference="chess", method="latent").iloc[0], "drifting")


@pytest.mark.parametrize(
    ("path", "options", "words"),
    [("chess-masters-pgn", {}, "built around"), ("go-kgs-sgf", {"where": "handicap >= 2"}, "handicap")],
)
@pytest.mark.slow
def test_real_selected_pools(judge, shared, path, options, words):
    row = judge(shared / "data" / "matches" / path, method="latent", **options)
    assert row["verdict"] != "chance" and any(words in caution for caution in row["cautions"])


@pytest.mark.parametrize(("players", "sides"), [(8, 2), (8, 4), (12, 6), (200, 20), (2000, 1000)])
def test_evenly_mixed_tables_are_built_around_nobody(players, sides):
    for seed in range(10):
        log = synthetic.group_pool(np.random.default_rng(seed), players, 50, 100, sides=sides)
        assert central_accounts(log) is None
