"""The rating systems, against plain twins and published figures."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_expit

import ratings
from benchmarks import synthetic
from ratings.stats import uncompiled
from ratings.stats.match_log import LOGIT, duel_log
from ratings.systems import System

duel_lists = st.lists(
    st.tuples(st.integers(0, 5), st.integers(1, 5), st.sampled_from([0, 0.5, 1])).map(
        lambda row: (row[0], (row[0] + row[1]) % 6, row[2])
    ),
    min_size=1,
    max_size=60,
)


def log_of(duels):
    return duel_log(6, [duel[:2] for duel in duels], [duel[2] for duel in duels])


def load(rows_, columns="player1 player2 result", pool="p"):
    ratings.ingest_file(pd.DataFrame(rows_, columns=columns.split()), pool=pool)


def by_player(frame, column="rating"):
    return dict(zip(frame["player"], frame[column], strict=True))


def listing(**players):
    return pd.DataFrame([(name, *row) for name, row in players.items()], columns=["player", "rating", "games"])


def plain_elo(duels, k_of):
    rating, games = [1500.0] * 6, [0] * 6
    for a, b, result in duels:
        surprise = result - 1 / (1 + 10 ** ((rating[b] - rating[a]) / 400))
        for player, gain in ((a, surprise), (b, -surprise)):
            rating[player] += k_of(rating[player], games[player]) * gain
            games[player] += 1
    return rating


@given(duel_lists, st.booleans())
def test_elo_is_its_plain_twin(duels, trace):
    for options, k_of in (
        ({"k": 32}, lambda rating, games: 32),
        ({"k": "40,20,10", "k_games": "3,8"}, lambda rating, games: 40 if games < 3 else 20 if games < 8 else 10),
        ({"k": "32,16", "k_rating": "1511.1"}, lambda rating, games: 32 if rating < 1511.1 else 16),
    ):
        assert System("elo", **options)(log_of(duels), trace=trace).ratings == pytest.approx(plain_elo(duels, k_of))


@pytest.mark.parametrize(("sides", "team"), [(4, 1), (2, 2), (3, 2)])
def test_the_quick_and_the_general_replay_agree_on_larger_matches(sides, team):
    log = synthetic.group_pool(np.random.default_rng(0), 12, 20, 200, sides=sides, team=team, winner_only=team == 2)
    assert System("elo")(log).ratings == pytest.approx(System("elo")(log, trace=True).ratings)


def test_places_ties_and_teams():
    load([("m", "a", 1), ("m", "b", 2), ("m", "c", 2), ("m", "d", 4)], "match player place")
    assert by_player(ratings.rate("p", k=30)) == pytest.approx({"a": 1515, "b": 1500, "c": 1500, "d": 1485})
    load(
        [("m", "a", "x", 1), ("m", "c", "y", 2), ("m", "b", "x", 1), ("m", "d", "y", 2)], "match player team place", "t"
    )
    rated = ratings.rate("t", initial=listing(a=(2300, 0)))  # the team's lead is 400
    assert by_player(rated) == pytest.approx(
        {"a": 2300 + 20 / 11, "b": 1500 + 20 / 11, "c": 1500 - 20 / 11, "d": 1500 - 20 / 11}
    )


def test_the_advantage_needs_a_known_seat_and_home_ground():
    load([("a", "b", 1, False)], "player1 player2 result neutral", "home")
    load([("a", "b", 1, True)], "player1 player2 result neutral", "neutral")
    load([("a", "b")], "winner loser", "unseated")
    gains = [by_player(ratings.rate(pool, advantage=400, start=0))["a"] for pool in ("home", "neutral", "unseated")]
    assert gains == pytest.approx([20 / 11, 10, 10])


def test_replay_order_is_time_and_then_arrival():
    load([("2020-01-02", "a", "b"), ("2020-01-01", "b", "c"), ("2020-01-01", "c", "a")], "date winner loser")
    expected = plain_elo([(1, 2, 1), (2, 0, 1), (0, 1, 1)], lambda *_: 20)
    assert by_player(ratings.rate("p")) == pytest.approx(dict(zip("abc", expected, strict=False)))


@pytest.mark.parametrize("system", ["elo", "fide", "bga", "fibs", "glicko2", "bradley-terry"])
def test_names_and_the_order_within_a_match_change_nothing(system):
    rng = np.random.default_rng(0)
    table = [(f"m{m}", f"p{p}", rng.integers(1, 4)) for m in range(60) for p in rng.permutation(9)[: 2 + m % 3]]
    load(table, "match player place")
    shuffled = sorted(table, key=lambda row: (int(row[0][1:]), rng.random()))
    load([(match, f"q{8 - int(player[1:])}", place) for match, player, place in shuffled], "match player place", "q")
    renamed = {f"p{8 - int(name[1:])}": rating for name, rating in by_player(ratings.rate("q", system=system)).items()}
    assert by_player(ratings.rate("p", system=system)) == pytest.approx(renamed, abs=0.01)


def test_fide_goes_by_its_table_caps_and_periods():
    month = [("2024-05-01", "a", "b", 1), ("2024-05-02", "a", "c", 0.5), ("2024-05-03", "c", "d", 0)]
    load([*month, *[("2024-06-01", "e", "f", 1)] * 20], "date player1 player2 result")
    start = listing(a=(2000, 50), b=(1900, 50), c=(2450, 50), d=(2900, 50))
    assert by_player(ratings.rate("p", system="fide", initial=start)) == {
        "a": 2000 + round(20 * (1 - 0.64 + 0.5 - 0.08)),  # both games from the month's first rating; 450 counts as 400
        "b": 1900 - round(20 * 0.36),
        "c": 2450 + round(10 * (0.5 - 0.92 - 0.08)),
        "d": 2900 + round(10 * 0.06),  # from 2650 the true gap counts
        "e": 1500 + 35 * 10,  # K times the games is at most 700
        "f": 1500 - 35 * 10,
    }


def test_board_game_arena_shelters_beginners():
    load([("a", "b"), ("c", "d"), ("e", "f")], "winner loser")
    start = listing(c=(105, 15), d=(105, 30), e=(300, 30), f=(300, 5))
    assert by_player(ratings.rate("p", system="bga", initial=start)) == {
        "a": 30,
        "b": 1,
        "c": 125,
        "d": 100,
        "e": 310,
        "f": 270,
    }


def test_fibs_gives_the_servers_figures():
    load([("a", "b", 1), ("c", "d", 4)], "winner loser length")
    lead = 2000 * np.log10(0.505861 / 0.494139)
    rated = by_player(ratings.rate("p", system="fibs", initial=listing(a=(1500, 400), b=(1500 + lead, 400))))
    assert rated["a"] == pytest.approx(1502.023443, abs=1e-5) and rated["c"] == 1500 + 4 * 5 * 2 / 2


def test_starting_ratings_are_checked_and_tidied_as_in_a_load(tmp_path):
    load([("Jos\u00e9", "b")], "winner loser")
    assert by_player(ratings.rate("p", k=0, initial=listing(**{"Jose\u0301": (1800, 0)})))["Jos\u00e9"] == 1800
    (tmp_path / "start.csv").write_text("player,rating\nb,n/a\n")
    with pytest.raises(ratings.DataError, match="line 2: no rating"):
        ratings.rate("p", initial="start.csv")


def test_glickmans_example():
    load([("2024-01-01", "me", "a"), ("2024-01-02", "b", "me"), ("2024-01-03", "c", "me")], "date winner loser")
    start = pd.DataFrame(
        {"player": ["me", "a", "b", "c"], "rating": [1500, 1400, 1550, 1700], "RD": [200, 30, 100, 300]}
    )
    me = ratings.rate("p", system="glicko2", initial=start).set_index("player").loc["me"]
    assert (me["rating"], me["deviation"]) == pytest.approx((1464.06, 151.52), abs=0.02)
    assert me["volatility"] == pytest.approx(0.05999, abs=1e-5)


def test_glicko2_grows_unsure_of_an_idle_player():
    load([("2024-01-01", "a", "b"), ("2024-01-11", "c", "d")], "date winner loser")
    rated = ratings.rate("p", system="glicko2", period=1).set_index("player")
    idle = 10 * (rated.loc["a", "volatility"] / LOGIT) ** 2
    assert rated.loc["a", "deviation"] ** 2 == pytest.approx(rated.loc["c", "deviation"] ** 2 + idle)


def test_a_dated_rating_replaces_all_that_glicko2_had_of_a_player():
    load([("2024-01-01", "a", "b"), ("2024-01-11", "c", "d")], "date winner loser")
    later = pd.DataFrame({"player": ["a"], "rating": [2000], "RD": [80], "as_of": ["2024-01-05"]})
    for period in (1, 30):
        a = ratings.rate("p", system="glicko2", period=period, initial=later).set_index("player").loc["a"]
        assert (a["rating"], a["deviation"]) == pytest.approx((2000, 80))


def test_starting_ratings_may_lie_in_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "list.csv").write_text("player,rating\na,2000\nb,2000\n")
    load([("a", "b")], "winner loser")
    assert ratings.rate("p", initial="~/list.csv")["rating"].tolist() == [2010, 1990]


def test_a_history_with_letters_that_the_font_lacks_is_drawn_quietly(tmp_path, recwarn):
    load([("柯洁", "b")], "winner loser")
    ratings.history("p", "柯洁", plot=tmp_path / "plot.svg")
    assert (tmp_path / "plot.svg").exists() and not [note for note in recwarn if "Glyph" in str(note.message)]


def test_bradley_terry_on_the_known_triangle():
    wins = {("A", "B"): 15, ("B", "A"): 5, ("B", "C"): 15, ("C", "B"): 5, ("A", "C"): 18, ("C", "A"): 2}
    load([pair for pair, count in wins.items() for _ in range(count)], "winner loser")
    rated = by_player(ratings.rate("p", system="bradley-terry", start=0))
    assert rated == pytest.approx({"A": 190.85, "B": 0, "C": -190.85}, abs=0.05)


def test_bradley_terry_is_the_likelihoods_maximum_and_its_errors_are_true():
    rng = np.random.default_rng(0)
    skills = rng.normal(0, 100, 20)
    logs = [synthetic.pool(rng, 20, 150, 0, skills=skills) for _ in range(60)]
    fits = [System("bradley-terry", start=0.0)(log) for log in logs]
    pairs, sign = logs[0].player.reshape(-1, 2), 2 * logs[0].score[::2] - 1
    best = minimize(lambda x: -log_expit(sign * (x[pairs] @ [1, -1])).sum(), np.zeros(20)).x / LOGIT
    assert fits[0].ratings == pytest.approx(best - best.mean(), abs=0.05)
    misses = [(fit.ratings - skills + skills.mean()) / fit.columns["error"] for fit in fits]
    assert np.std(misses) == pytest.approx(1, abs=0.08)


def test_an_undefeated_player_and_separate_groups_are_said(cli, rows):
    load([("a", "b"), ("a", "c"), ("b", "c"), ("c", "b"), ("x", "y"), ("y", "x")], "winner loser")
    err = cli("rate", "p", "--system", "bradley-terry").err
    assert "no finite rating" in err and "2 groups that never met" in err
    best = rows("rate", "p", "--system", "bradley-terry")[0]
    assert best["player"] == "a" and 1600 < best["rating"] < 2500 and best["error"] > 200


def test_a_replay_is_stored_once_per_system(rows):
    load([("a", "b")], "winner loser")
    for options in ([], ["--k", 20, "--start", 1500], ["--k", 32]):
        rows("rate", "p", *options)
    stored = rows("sql", "SELECT system, rating FROM ratings WHERE player = 'a' ORDER BY system")
    assert stored == [{"system": "elo", "rating": 1510}, {"system": "elo:k=32", "rating": 1516}]


def test_history_as_a_table_and_a_plot(cli, rows, tmp_path):
    load([("2020-01-01", "$a^$", "b"), ("2020-02-01", "b", "c"), ("2020-03-01", "c", "$a^$")], "date winner loser")
    first, last = rows("history", "p", "$a^$", "--plot", tmp_path / "plot.png")
    assert first == {
        "player": "$a^$",
        "games": 1,
        "played_at": "2020-01-01T00:00:00",
        "opponents": "b",
        "place": 1,
        "rating": 1510,
    }
    assert last["rating"] == pytest.approx(by_player(ratings.rate("p"))["$a^$"])
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert cli("history", "p", "b", "--plot", "plot.txt").code == 1


def test_predictions_are_scored_against_the_truths_own_loss(rows, tmp_path):
    rng = np.random.default_rng(0)
    skills = rng.normal(0, 200, 30)
    log = synthetic.pool(rng, 30, 400, 0, skills=skills)
    ratings.ingest_file(synthetic.write_duels(tmp_path / "a.csv", log), pool="p")
    lead = (skills[log.player.reshape(-1, 2)] @ [1, -1] * (2 * log.score[::2] - 1))[3000:]
    scored = {row["system"]: row for row in rows("predict", "p")}
    assert 0 < scored["bradley-terry"]["log_loss"] + log_expit(lead * LOGIT).mean() < 0.01
    assert scored["bradley-terry"]["log_loss"] < scored["elo"]["log_loss"] and scored["elo"]["calibration"] < 0.04
    (blind,) = rows("predict", "p", "--system", "elo:k=0")
    assert (blind["log_loss"], blind["brier"], blind["n"]) == pytest.approx((np.log(2), 0.25, 3000))
    bins = rows("predict", "p", "--system", "bradley-terry", "--calibration")
    assert sum(row["n"] for row in bins) == 3000 and all(abs(row["expected"] - row["observed"]) < 0.08 for row in bins)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rate pp", "Did you mean 'p'?"),
        ("rate p --system glicko", "Did you mean 'glicko2'?"),
        ("rate p --k fast", "takes numbers"),
        ("rate p --k -3", "--k must be at least 0"),
        ("rate p --k 40,20", "--k-games 30"),
        ("rate p --start nan", "finite"),
        ("rate p --system fide --k 10", "--k does not apply"),
        ("rate p --system fivethirtyeight", "a date and both scores"),
        ("rate p --since yesterday", "takes a date"),
        ("rate p --since 2020", "no match"),
        ("rate p --where colour=1", "condition on the table matches"),
        ("rate p --initial nowhere", "is neither"),
        ("history p aa", "Did you mean 'a'?"),
        ("history p a --system bradley-terry", "one rating for all time"),
    ],
)
def test_bad_usage(cli, command, message):
    load([("a", "b")], "winner loser")
    result = cli(*command.split())
    assert result.code == 2 and message in result.err


def test_football_ends_as_known(shared):
    ratings.ingest_file(shared / "data/matches/football-international/results.csv.gz", pool="football")
    best = by_player(ratings.rate("football")[:3])
    assert best == pytest.approx({"Spain": 2019.878, "Argentina": 2008.259, "France": 1949.712}, abs=0.001)


def test_the_backgammon_clubs_published_ratings(shared):
    folder = shared / "data/matches/backgammon-bangkok"
    ratings.ingest_file(folder / "MatchList.md", pool="club")
    listed = re.findall(r"^\|[^|]*\|([^|]+)\|(\d,\d{3})\|", (folder / "RatingList.md").read_text(), re.MULTILINE)
    published = {name: int(rating.replace(",", "")) for name, rating in listed}
    assert len(published) == 71
    assert by_player(ratings.rate("club", system="fibs", k=1, start=1800)) == pytest.approx(published, abs=0.5)


def test_fivethirtyeights_published_ratings(shared):
    folder = shared / "data/matches/nfl-538-elo"
    ratings.ingest_file(folder / "nfl_games.csv.gz", pool="nfl")
    with gzip.open(folder / "nfl_games.csv.gz") as file:
        games = pd.read_csv(file)
    sides = [
        games[["date", "season", f"team{n}", f"elo{n}"]].set_axis(["as_of", "season", "player", "rating"], axis=1)
        for n in "12"
    ]
    before = pd.concat(sides).sort_index(kind="stable")
    resets = ["CBD1925", "RAC1926", "LOU1926", "CIB1927", "MNN1929", "BFF1929"]
    resets += ["LAR1944", "PHI1944", "ARI1945", "PIT1945", "CLE1999"]
    openers = before.drop_duplicates(["player", "season"])
    start = openers[~openers["player"].duplicated() | (openers["player"] + openers["season"].astype(str)).isin(resets)]
    after = ratings.history(
        "nfl", before["player"].unique(), system="fivethirtyeight", initial=start.drop(columns="season")
    )
    compared = 0
    for team, own in before.groupby("player"):
        same_season = np.diff(own["season"]) == 0
        ours = after[after["player"] == team]["rating"].to_numpy()[:-1][same_season]
        assert ours == pytest.approx(own["rating"].to_numpy()[1:][same_season], abs=0.001)
        compared += len(ours)
    assert compared > 30_000


def test_replays_from_two_lists_with_the_same_last_name_are_both_kept(rows):
    ratings.ingest_file(pd.DataFrame({"winner": ["Ann", "Bob"], "loser": ["Bob", "Ann"]}), pool="club")
    for pool, rating in (("fide/standard", 1400), ("lichess/standard", 1900)):
        ratings.ingest_file(pd.DataFrame({"player": ["Ann", "Bob"], "rating": rating}), pool=pool)
        ratings.rate("club", initial=pool)
    stored = rows("sql", "SELECT system, round(avg(rating)) AS mean FROM ratings WHERE pool = 'club' GROUP BY ALL")
    assert {row["system"]: row["mean"] for row in stored} == {
        "elo:initial=fide/standard": 1400,
        "elo:initial=lichess/standard": 1900,
    }


@pytest.mark.parametrize("trace", [False, True])
@pytest.mark.parametrize("system", ["elo:advantage=30.1", "fide", "bga", "fibs", "fivethirtyeight"])
def test_plain_python_gives_the_compiled_ratings_to_the_last_bit(system, trace, monkeypatch):
    rng = np.random.default_rng(0)
    logs = [
        synthetic.pool(rng, 20, 40, 200, threshold=50, advantage=30),
        synthetic.group_pool(rng, 24, 10, 200, team=2),
    ]
    for log in logs[:1] if system == "fivethirtyeight" else logs:
        log = synthetic.dated(log._replace(score=rng.random(len(log.score), np.float32)))
        rated = []
        for in_python in (True, False):
            monkeypatch.setattr(uncompiled, "is_quicker", lambda steps, answer=in_python: answer)
            rated.append(System(system)(log, trace=trace))
        np.testing.assert_equal(*rated)
