"""`compare` and `agreement`: choosing columns, ranking within intervals, and rank correlations."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ratings
from ratings.loading.shipped import load_shipped
from ratings.store.database import writing
from ratings.store.measures import Key, Measure, measure_frame
from ratings.studies.columns import overview
from reports.ranking.agreement import rank_correlations
from reports.ranking.columns import Column
from reports.ranking.comparison import line_up, values_of
from reports.ranking.ranks import tied_ranks
from reports.ranking.rated_rules import NAME_OF_RATED, RATED_RULES
from reports.ranking.standing import Placing, in_a_sentence, placings
from simulate.estimates import Estimate
from simulate.forecast.reference import reference_games
from simulate.games import load_game
from tests.reports.made_up import row, store, verdicts

TABLE_5 = ("compare", "rating-sd@agt2021", "random-vs-search@agt2021")


@pytest.fixture(autouse=True)
def published(rows):
    rows("ingest")


def load_list(pool, game, values):
    frame = pd.DataFrame({"player": [f"p{index}" for index in range(len(values))], "rating": values})
    ratings.ingest_file(frame, pool=pool, game=game)
    ratings.spread(pool, method="rating-sd")


def test_table_5_of_the_study(cli, rows):
    ordering = rows(*TABLE_5, "--min-players", 2000)
    assert [row["game"] for row in ordering] == ["chess", "reversi", "kalah", "gomoku", "checkers", "backgammon"]
    assert [row["random-vs-search@agt2021 rank"] for row in ordering] == [1, 2, 3, 5, 4, 6]
    (pair,) = rows(*TABLE_5, "--min-players", 2000, "--agreement")
    assert (pair["n"], pair["spearman"], pair["kendall"]) == pytest.approx((6, 0.942857, 0.866667), abs=1e-6)
    assert pair["p_value"] == pytest.approx(12 / 720) and pair["low"] < pair["spearman"] < pair["high"]
    shown = cli(*TABLE_5, "--min-players", 2000)
    assert "0.943" in shown.out and "under 2,000 players" in shown.err


def test_go_spoils_it(rows):
    (pair,) = rows(*TABLE_5, "--agreement")
    assert (pair["n"], pair["spearman"]) == pytest.approx((7, 0.428571), abs=1e-6)


def test_the_two_published_spreads_agree_only_weakly(rows):
    (pair,) = rows("compare", "--agreement")
    assert pair["n"] == 23 and pair["spearman"] == pytest.approx(0.31, abs=0.005)
    assert pair["p_value"] == pytest.approx(0.15, abs=0.02)


def test_settings_games_and_aliases(rows):
    board = "tic-tac-toe:size=9,line=6"
    ordering = rows("compare", "cheater", "cheater:alphabeta", "--games", f"Royal Game of Ur,{board},chess")
    assert [(row["game"], row["cheater"], row["cheater:alphabeta"]) for row in ordering] == [
        *(("ur", 0.95, 1), ("chess", 0.525, 0.425), (board, 0.5, 0.475)),
    ]


def of_pool(game, pool, method, value, n=50, **details):
    return Measure(Key(game, pool, method, "", "file"), Estimate(value, None, None, n, details))


def test_of_several_rows_the_best_evidence_is_taken_and_named(cli, rows):
    load_list("club", "chess", [1400, 1500, 1600])
    result = cli("compare", "rating-sd", "elo-fit")
    assert result.code == 0 and "rating-sd takes agt2021 for chess" in result.err
    assert rows("compare", "rating-sd@club", "elo-fit")[0]["rating-sd@club"] == 100


def test_matches_come_before_published_figures_and_those_before_lists():
    best_first = [
        of_pool("go", "many matches", "latent", 1, matches=900),
        of_pool("go", "few matches", "latent", 2, n=500, matches=800),
        of_pool("go", None, "latent", 3),
        of_pool("go", "long list", "latent", 4, n=10**6),
        of_pool("go", "short list", "latent", 5),
    ]
    engines = row("go", "latent", 9, matches=10**6)
    for start, best in enumerate(best_first):
        comparison = line_up(measure_frame([engines, *reversed(best_first[start:])]), [Column("latent")])
        assert comparison.ordering()["latent"].to_list() == [best.estimate.value]


def test_of_two_verdicts_that_on_more_matches_is_taken():
    measures = []
    for pool, players, matches in (("crawl", 900, 1000), ("league", 50, 9000)):
        measures.append(of_pool("go", pool, "latent", 100, players, matches=matches))
        measures.append(of_pool("go", pool, "chess-share", 0.7, players, evidence="matches"))
    assert list(line_up(measure_frame(measures), [Column("chess-share")]).chosen["chess-share"]["pool"]) == ["league"]


def test_a_spread_on_which_both_verdicts_are_ruled_out_is_not_ranked():
    measures = [
        of_pool("go", "sorted", "latent", 400, hides_skill=["it is narrow"], feigns_skill=["it is sorted"]),
        of_pool("hex", "champions", "latent", 90, hides_skill=["it is narrow"]),
    ]
    comparison = line_up(measure_frame(measures), [Column("latent")])
    assert comparison.games == ["hex"]
    assert [note.text for note in comparison.notes] == ["Left out of latent: sorted (it is sorted)"]


def test_a_published_spread_on_another_scale_is_not_ranked(cli):
    result = cli("compare", "elo-fit")
    assert "spades" not in result.out and "spades (the source rates partners as rivals" in result.err


def test_chess_shares_are_ordered_beyond_their_cap():
    curve = {"0.0": 0, "1.0": 200}
    measures = [
        of_pool(game, game, "chess-share", 1, spread=spread, curve=curve, wider_than_chess=True)
        for game, spread in {"a": 210, "b": 400, "c": 300}.items()
    ]
    assert line_up(measure_frame(measures), [Column("chess-share")]).games == ["b", "c", "a"]


def test_a_game_without_a_partner_is_named_in_a_warning(caplog):
    weights = pd.DataFrame({"game": ["chess", "go", "hex", "xianqi"], "method": "weight", "value": [3, 4, 2, 3]})
    with caplog.at_level("WARNING"):
        assert ratings.agreement(["weight", "elo-fit"], measures=weights)["n"][0] == 3
        assert "only weight has them: xianqi" in caplog.text
        ratings.agreement(["weight", "elo-fit"], games="chess,go,hex,xiangqi", measures=weights)
        assert "weight has no figure for xiangqi" in caplog.text


def test_the_rated_rules_are_those_of_the_reference_games():
    assert {game.shipped_as: game.game for game in reference_games() if game.shipped_as != game.game} == NAME_OF_RATED
    assert all(load_game(rules.usual).spec == rules.game for rules in RATED_RULES)


def test_beside_people_a_name_stands_for_the_rules_that_they_played(db):
    store(db, [row("hearts", "order", 0.1), row("hearts:target=75", "order", 0.7)])
    assert ratings.compare(["elo-fit", "order"])[["game", "order"]].values.tolist() == [["hearts", 0.7]]
    assert ratings.compare("order")[["game", "order"]].values.tolist() == [["hearts:target=75", 0.7], ["hearts", 0.1]]


def test_the_default_comparison_is_narrow_and_fair_and_ends_with_the_agreement(cli, db, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    load_shipped(db)
    store(db, [*verdicts(), row("go", "forecast", 1), row("go", "borm", 1), row("hex", "borm", 1)])
    ordering = ratings.compare().set_index("game")
    assert list(values_of(ordering)) == ["chess-share", "forecast@selfplay", "choice-share@selfplay"]
    forecasts = ordering["forecast@selfplay"].drop("spades")  # whose figure the model was not fitted to
    assert forecasts.to_dict() == {game.game: game.forecast for game in reference_games()}

    result = cli("compare")
    lines = result.out.splitlines()
    assert max(map(len, lines)) <= 100 and result.out.count("\ngame ") == 0
    assert lines[-2].startswith("chess-share and forecast@selfplay: a rank correlation of 0.89")
    (note,) = result.err.splitlines()
    assert "games without chess-share (agram" in note and "borm@selfplay" in note


def test_a_measure_of_a_pool_that_has_changed_is_left_out(cli):
    load_list("club", "chess", [1400, 1500, 1600])
    ratings.ingest_file(pd.DataFrame({"player": ["a", "b"], "rating": [1, 2]}), pool="club")
    result = cli("compare")
    assert "out of date as its pool has changed. Renew it with: ratings spread club" in result.err
    assert "@file" not in result.out


def test_a_measure_of_a_game_that_has_changed_is_left_out(cli, db):
    ratings.measure(["pasa", "tic-tac-die"], "order", matches=10)
    with writing(db) as con:
        con.execute("""UPDATE measures SET details = replace(details, '"game_version": ', '"game_version": 9')
            WHERE game = 'pasa'""")
    result = cli("compare", "order")
    assert "order of pasa, which is out of date" in result.err and "pasa" not in result.out


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["elo-fti"], 2, "Did you mean 'elo-fit'?"),
        (["elo-fit@shepherd"], 2, "Did you mean 'elo-fit@shepherd2026'?"),
        (["elo-fit", "--games", "chesss"], 2, "Did you mean 'chess'?"),
        (["elo-fit@"], 2, "not a column"),
        (["elo-fit", "--agreement"], 2, "two columns"),
        (["order"], 1, "not been measured"),
        (["selfplay-spread"], 1, "not been measured yet. Run 'ratings measure GAME --method selfplay-spread'"),
        (["horizon"], 1, "not been measured yet. Run 'ratings spread POOL --method horizon'"),
        (["selfplay-sprad"], 2, "Did you mean 'selfplay-spread'?"),
        (["elo-fit", "rating-sd", "--min-players", 10**6], 1, "no game is left"),
    ],
)
def test_a_comparison_that_cannot_be_made_says_why(cli, arguments, code, message):
    result = cli("compare", *arguments)
    assert result.code == code and message in result.err


def test_agreement_with_ties_is_scipys_and_never_certain():
    values = pd.DataFrame({"a": [1, 2, 2, 4, 5, 6, np.nan], "b": [2, 1, 3, 3, 6, 5, 1], "c": range(7), "flat": 1})
    pairs = rank_correlations(values).set_index(["left", "right"])
    assert pairs.loc[("a", "b"), "spearman"] == pytest.approx(stats.spearmanr(values["a"][:6], values["b"][:6])[0])
    assert np.isnan(pairs.loc[("a", "flat"), "spearman"])
    (perfect,) = rank_correlations(pd.DataFrame({"a": range(5), "b": range(5)})).itertuples()
    assert perfect.low < 0.5 and perfect.high == pytest.approx(1) and perfect.p_value == pytest.approx(2 / 120)


@pytest.mark.parametrize("seed", range(5))
def test_the_p_value_is_the_share_of_all_orderings_that_correlate_as_strongly(seed):
    left, right = np.random.default_rng(seed).integers(0, 5, (2, 6))  # with ties
    (pair,) = rank_correlations(pd.DataFrame({"left": left, "right": right})).itertuples()
    orderings = stats.rankdata(list(itertools.permutations(left)), axis=1)
    strengths = np.abs(np.corrcoef(stats.rankdata(right), orderings)[0, 1:])
    assert pair.p_value == pytest.approx(np.mean(strengths >= abs(pair.spearman) - 1e-9))


def estimates(**games):
    return pd.DataFrame(games.values(), list(games), ["value", "low", "high"], float)


def test_games_tie_only_where_all_their_intervals_overlap():
    chain = estimates(a=(10, 9, 11), b=(8.5, 7.5, 9.5), c=(7, 6, 8), wide=(6, 0, None), d=(1, 0, 2), none=(None,) * 3)
    assert tied_ranks(chain).to_dict() == {"a": 1, "b": 1, "c": 3, "wide": 3, "d": 5}
    bare = estimates(a=(3, None, None), b=(2, None, None), c=(2, None, None))
    assert list(tied_ranks(bare)) == [1, 2, 2]
    equals = estimates(a=(5, 4, 6), b=(3, 1, 5), c=(3, 2.9, 3.1))
    assert list(tied_ranks(equals)) == [1, 2, 2]


def test_the_swap_in_table_5_is_a_tie_and_only_go_moves(cli, rows):
    ordering = rows(*TABLE_5, "--min-players", 2000)
    assert [row["random-vs-search@agt2021 tied rank"] for row in ordering] == [1, 1, 3, 4, 4, 4]
    assert "=4: 0.745" in cli(*TABLE_5, "--min-players", 2000).out
    assert rows(*TABLE_5, "--min-players", 2000, "--agreement")[0]["moves_most"] == ""
    assert rows(*TABLE_5, "--agreement")[0]["moves_most"].startswith("go 6 to 1")


def store_for_four_games(db, *methods):
    store(db, [row(game, method, len(game), 0.1) for game in ("chess", "go", "hex", "senet") for method in methods])


def test_before_any_verdict_a_spread_stands_beside_the_recommended_measures(cli, db):
    store_for_four_games(db, "selfplay-spread", "ladder", "balance", "dreef", "borm", "choice-share", "forecast")
    result = cli("compare")
    headings = result.out.splitlines()[0].split()
    assert headings == ["game", "elo-fit@shepherd2026", "forecast@selfplay", "choice-share@selfplay"]
    assert "borm@selfplay and dreef@selfplay, for lack" in result.err and "yahtzee, with only elo-fit" in result.err


def test_without_a_recommended_measure_the_default_columns_are_others_that_rank_skill(cli, db):
    store_for_four_games(db, "order", "branching", "ladder")
    store(db, [row("hex", "selfplay-spread", 1)])
    assert cli("compare").out.splitlines()[0].split()[2:] == ["ladder@selfplay", "order@selfplay"]


def test_one_game_or_none_in_common_says_what_to_do(cli, db):
    store(db, [row("ur", "order", 0.9, 0.1), row("ur", "ladder", 20, 5), row("pig", "dilution", 0.2, 0.1)])
    one, none = cli("compare", "order", "ladder"), cli("compare", "order", "dilution")
    assert one.code == 0 and "ur" in one.out and "agreement takes 3 games" in one.err
    assert none.code == 1 and "Measure the same games" in none.err


def test_a_standing_names_the_nearest_games_and_counts_the_rest():
    others = {"above": ["chess", "go", "hex"], "overlap": ["ur"], "below": ["pig", "pasa"]}
    place = Placing("m", 0.5, 0.4, 0.6, rank=4, is_shared=False, games=7, warnings=[], **others)
    assert in_a_sentence("own.py", [place]) == (
        "own.py ranks 4 of 7 for skill by m: clearly below hex and 2 more; clearly above pig and 1 more; "
        "not to be told from ur."
    )


def test_a_standing_has_the_rank_that_the_table_shows():
    values = {"chess": 0.9, "a.py:size=9": 0.7, "ur": 0.52, "pig": 0.51, "a.py": 0.5, "pasa": 0.1, "go:size=5": 0.8}
    measures, own = measure_frame(row(game, "order", value, 0.03) for game, value in values.items()), ["a.py:size=9"]
    table = overview(measures, own).ordering().set_index("game")
    assert (table.loc["a.py", "order@selfplay tied rank"], len(table)) == (3, 6)
    assert in_a_sentence("a.py", placings(measures, "a.py", own)).startswith("a.py shares rank 3 of 6 ")


@pytest.mark.parametrize("games", [3, 7, 10, 30])
def test_kendall_and_the_p_value_are_scipys(games):
    left, right = np.random.default_rng(games).integers(0, games, (2, games))
    (found,) = rank_correlations(pd.DataFrame({"left": left, "right": right})).itertuples()
    centred = stats.rankdata(right) - (games + 1) / 2
    test = stats.permutation_test(
        (stats.rankdata(left),),
        lambda shuffled, axis: abs((shuffled * centred).sum(axis=axis)),
        permutation_type="pairings",
        alternative="greater",
        rng=0,
    )
    assert (found.kendall, found.p_value) == pytest.approx((stats.kendalltau(left, right).statistic, test.pvalue))
