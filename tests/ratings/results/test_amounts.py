"""Verdicts and reports on pools of amounts."""

import shutil

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import ratings
from benchmarks import money_pools as made_up
from benchmarks import synthetic
from ratings.stats.money.amounts import Amounts


@pytest.fixture(scope="module")
def with_chess(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chess")
    games = synthetic.write_duels(folder / "ref.csv", synthetic.pool(np.random.default_rng(0), 200, 50, 250))
    ratings.ingest_file(games, pool="ref", db=folder / "chess.duckdb")
    return folder / "chess.duckdb"


@pytest.fixture
def store(with_chess, db):
    shutil.copy(with_chess, db)
    return lambda amounts, name="p", **columns: made_up.store(db, name, amounts, **columns)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def verdict(**options):
    return ratings.verdict("p", reference="ref", **options).iloc[0]


def said(row, words):
    return any(words in caution for caution in row["cautions"])


def test_a_lottery_of_habits_is_chance_and_its_ranks_give_no_verdict(store, rng):
    store(made_up.pool(rng, 100, 100, 0, made_up.habits, seats=2))
    row, ranked = verdict(), verdict(method="latent")
    assert (row["method"], row["verdict"], row["low"]) == ("edge", "chance", 0) and said(row, "more matches")
    assert ranked["low"] > 0.5 and ranked["verdict"] == "undecided" and said(ranked, "--method edge")
    assert verdict(series=10**6)["verdict"] == "undecided"
    assert list(ratings.spread()["method"]) == ["edge", "latent"] and list(ratings.spread(method="edge")["pool"]) == [
        "p"
    ]


def test_a_small_edge_is_chance_in_one_match_and_skill_in_a_series(store, rng):
    store(made_up.pool(rng, 300, 200, 0.1, seats=1))
    one, series, chess = verdict(), verdict(series=25), ratings.spread("ref", method="horizon")["value"][0]
    assert (one["verdict"], series["verdict"]) == ("chance", "skill") and one["horizon"] == pytest.approx(100, rel=0.3)
    assert ratings.spread("p", method="horizon")["value"][0] == one["horizon"]
    for row, matches in ((one, 1), (series, 25)):
        expected = np.sqrt(matches / (matches + one["horizon"]) * (1 + chess))
        assert row["chess_share"] == pytest.approx(expected, rel=0.05)


def test_several_stakes_count_each_in_its_own_and_say_so(store, rng):
    amounts = made_up.pool(rng, 30, 60, 0.3, seats=2)
    stakes = rng.choice([0.5, 20.0], amounts.log.matches)
    store(amounts, "even", stake=1.0)
    currency = np.where(stakes > 1, "EUR", "$")
    store(amounts._replace(amount=amounts.amount * stakes.repeat(2)), stake=stakes, currency=currency)
    row = verdict()
    assert row["value"] == pytest.approx(ratings.spread("even")["value"][0])
    assert said(row, "stakes (0.5, 20)") and said(row, "currencies ($, EUR)")


@pytest.mark.parametrize(
    ("columns", "way"),
    [({"currency": ["$", "EUR"]}, "currency = '$'"), ({"stake": [1.0, 5.0, None]}, "stake = 1")],
)
def test_amounts_with_no_common_unit_get_no_figure_but_a_way_forward(store, rng, columns, way):
    store(made_up.pool(rng, 30, 60, 0.3, seats=2), **{name: (values * 900)[:900] for name, values in columns.items()})
    row = verdict()
    assert pd.isna(row["value"]) and row["verdict"] == "undecided" and said(row, f'--where "{way}"')
    assert verdict(where=way)["value"] > 0


def test_an_amount_too_large_for_money_gets_a_reason_that_names_it(store, rng):
    amounts = made_up.pool(rng, 10, 10, 0, seats=2)
    amounts.amount[:2] = 1e300, -1e300
    store(amounts)
    row = verdict()
    assert pd.isna(row["value"]) and row["verdict"] == "undecided" and said(row, "of p0 is 1e+300")


@pytest.mark.parametrize(
    ("file", "outcome"), [("fair-lottery", "undecided"), ("changing-edge", "skill"), ("sorted-tables", "skill")]
)
def test_awkward_ledgers_get_the_right_verdict(store, shared, file, outcome):
    ratings.ingest_file(shared / "stress" / f"{file}.csv", pool="p")
    assert verdict()["verdict"] == outcome


def test_tournament_chips_are_not_money(store, rng):
    store(made_up.pool(rng, 30, 60, 0.02, seats=2), currency="tournament chips", stake=1.0)
    row = verdict()
    assert pd.isna(row["chess_share"]) and row["verdict"] == "undecided" and said(row, "not money")


def test_results_without_amounts_are_counted_and_left_out(store):
    nets = [5, -5, None, None, -2, 2, 1, -1]
    frame = pd.DataFrame({"match": np.arange(8) // 2, "player": ["Ann", "Bob"] * 4, "place": [1, 2, 1, 2, 2, 1, 1, 2]})
    ratings.ingest_file(frame.assign(profit=nets), pool="p")
    details = ratings.spread("p")["details"][0]
    assert details["matches"] == 3 and "2 results have no amount, and are left out" in details["warnings"]


def test_the_pluribus_hands_show_no_skill_and_say_what_it_would_take(store, shared):
    ratings.ingest_file(shared / "data" / "poker" / "pluribus.tar.gz", pool="p")
    edge, horizon = ratings.spread("p", method=["edge", "horizon"]).itertuples()
    nets = pd.read_csv(shared / "data" / "poker" / "expected.csv").query("file.str.startswith('pluribus')")["net"]
    assert edge.low == 0 < edge.high < 1.5 and edge.details["noise"] == pytest.approx(nets.std() / 100, rel=0.01)
    assert edge.details["more_matches"] > 996 and horizon.low > 30 and pd.isna(horizon.high)
    assert edge.details["amount_unit"] == "big blinds"


@pytest.mark.parametrize("seats", [1, 6])
def test_one_players_own_hands_get_the_caution_and_a_win_rate(store, rng, seats):
    others = [1 + rng.choice(40, seats - 1, replace=False) for _ in range(500)]
    won = rng.normal(0, 5, (500, seats))
    won -= (seats > 1) * won.mean(axis=1, keepdims=True)
    store(Amounts.of(np.full(500, seats), np.column_stack([np.zeros(500, int), others]).ravel(), won.ravel()))
    row, (account,) = verdict(), ratings.spread("p")["details"][0]["accounts"]
    assert row["verdict"] == "undecided" and said(row, "around one account") and said(row, "win rate of p0")
    assert not said(row, "crawl")
    assert account["win_rate"] == pytest.approx(won[:, 0].mean())
    assert account["high"] - account["low"] == pytest.approx(2 * 1.96 * won[:, 0].std() / 500**0.5, rel=0.02)


def test_what_needs_opponents_or_amounts_says_so(store, rng, cli):
    store(made_up.pool(rng, 10, 5, 0, seats=1))
    store(Amounts.of(np.array([1, 2, 2]), np.array([0, 1, 2, 2, 1]), np.array([5.0, 1, -1, 1, -1])), "some")
    assert "--method edge" in cli("rate", "p").err and "amount=" in cli("spread", "ref", "--method", "edge").err
    assert cli("coinflip", "some", "--skill", 0.5, "--method", "edge").code == 2
    assert set(ratings.rate("some")["player"]) == {"p1", "p2"} and "one player only" in cli("rate", "some").err


def test_a_self_play_pool_has_its_amounts(rows):
    rows("selfplay", "kuhn-poker", "--agent", "random", "--agent", "cfr", "--players", 20, "--matches", 20_000)
    query = "SELECT avg(amount) AS won FROM results WHERE player LIKE 'cfr%'"
    edge, horizon = rows("spread", "selfplay/kuhn-poker", "--method", "edge", "--method", "horizon")
    assert edge["low"] < rows("sql", query)[0]["won"] < edge["high"] and edge["low"] > 0
    assert horizon["value"] == pytest.approx((edge["details"]["noise"] / edge["value"]) ** 2)


@pytest.mark.slow
def test_the_report_has_winnings_the_horizon_and_who_beats_the_rake(store, rng, tmp_path):
    amounts = made_up.pool(rng, 60, 100, 0.2, rake=0.1)
    store(amounts, stake=1.0, played_at=pd.date_range("2024", periods=1000, freq="h").to_numpy())
    store(amounts, "mixed", currency=["$", "EUR"] * 500)
    ratings.report(["p", "mixed"], out=tmp_path / "out", reference="ref")
    text = BeautifulSoup((tmp_path / "out" / "index.html").read_bytes(), "html.parser").text
    assert "can expect to beat the rake" in text and "cannot be added up" in text and "nan" not in text.split()
    assert "Elo" not in text and "method latent" not in text
    figures = ratings.figures("p", reference="ref")
    assert {"winnings-p", "winnings-by-date-p", "horizons", "winners-p"} <= set(figures)
    assert figures["winnings-p"].axes[0].lines[0].get_ydata()[-1] == pytest.approx(amounts.by_player(amounts.amount)[0])
    curve = figures["winners-p"].axes[0].lines[0]
    assert np.interp(0, *curve.get_data()) / 100 == pytest.approx(
        ratings.spread("p")["details"][0]["winners"], abs=0.01
    )
    ratings.report(out=tmp_path / "all")
    assert "has no ratings" in (tmp_path / "all" / "index.html").read_text()
