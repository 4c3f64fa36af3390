"""Verdicts from the rules alone, and the words for them."""

import numpy as np
import pytest

import ratings
from ratings.store.measures import Measure, measure_frame
from ratings.studies.study_report import reference_frame
from ratings.verdicts.from_rules import by_rules
from ratings.verdicts.half_chess import at_hand
from reports.figures.forecasts import against_people
from reports.ranking.forecasts import forecast_table
from reports.sections.forecast_words import agreement_with_shipped, summary
from tests.reports.made_up import row


def forecast(game, value, reach, chance=True, unlike=False, source="selfplay"):
    key, estimate = row(game, "forecast", value, reach, chance=chance, unlike=unlike, nearest=["hex", "senet"])
    return Measure(key._replace(source=source), estimate)


@pytest.mark.parametrize(
    ("made", "choices", "verdict", "said"),
    [
        (forecast("mine", 200, 60), 0.5, "skill", "mostly a game of skill"),
        (forecast("mine", 30, 20), 0.5, "chance", "mostly a game of chance"),
        (forecast("mine", 60, 40), 0.5, "undecided", "either side"),
        (forecast("mine", 30, 20, chance=False), 1, "undecided", "no game of chance"),
        (forecast("mine", 200, 60, chance=False), 1, "skill", "mostly a game of skill"),
        (forecast("mine", 200, 60, unlike=True), 0.5, "undecided", "no verdict"),
        (forecast("mine", 30, 20, unlike=True), 0.5, "undecided", "no verdict"),
        (forecast("mine", 0, 0, unlike=True), 0, "chance", "No choice bears"),
    ],
)
def test_the_verdict_goes_by_the_prediction_interval_within_what_the_rules_allow(db, made, choices, verdict, said):
    share = row("mine", "choice-share", choices)
    found = by_rules(made, share, at_hand("shepherd2026", db))
    assert found.estimate.details["verdict"] == verdict and found.estimate.details["cautions"]
    text = summary(measure_frame([made, share, found]), reference_frame(), "mine")
    assert said in text and "nearest to hex (258) and senet (20)" in text


@pytest.mark.slow
def test_games_are_judged_without_playing_chess(cli, rows):
    lottery, noughts = rows("verdict", "--rules", "pasa", "tic-tac-toe")
    assert (lottery["verdict"], lottery["chess_share"], lottery["pool"]) == ("chance", 0, "rules")
    assert noughts["verdict"] != "chance" and any("no game of chance" in text for text in noughts["cautions"])
    assert 70 < lottery["half_chess"] < 100 and "shipped" in noughts["assumed"] and rows("pools") == []
    assert list(ratings.verdict(rules=["pasa"], series=1000)["verdict"]) == ["chance"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "one game or more"),
        (["pig", "--min-games", 5], "forecast alone"),
        (["pgi"], "pig"),
        (["yahtzee:players=1"], "opponent"),
    ],
)
def test_what_cannot_be_judged_is_refused(cli, db, words, message):
    result = cli("verdict", "--rules", *words)
    assert result.code == 2 and message in result.err and not db.exists()


def test_a_known_game_has_the_forecast_made_without_it_unless_it_was_played_here():
    known = reference_frame()
    rows = [forecast(game, 1, 0, source="shipped") for game in ("chess", "go", "ur")]
    rows += [forecast("go", 2, 0), forecast("hearts", 3, 0)]  # people played whole matches, and this is one deal
    table = forecast_table(measure_frame(rows), known)
    assert dict(table["forecast"].drop(["go", "ur", "hearts:target=0"])) == dict(known["forecast"].drop("go"))
    assert list(table["forecast"][["go", "ur"]]) == [2, 1]
    assert list(table.index[table["forecast from"] == "played here"]) == ["hearts:target=0", "go"]
    assert agreement_with_shipped(measure_frame(rows)) == [
        "Played here, go differs from the shipped figures by more than their intervals."
    ]


@pytest.mark.parametrize("narrow", [False, True])
def test_the_figure_names_every_game_legibly_and_marks_those_without_chance_apart(narrow):
    known = reference_frame()
    (axes,) = against_people(known, known[:0].assign(value=[]), 82, narrow).axes
    boxes = {text.get_text(): text.get_window_extent() for text in axes.texts}
    assert set(boxes) == set(known.index)
    assert [name for name, box in boxes.items() if box.count_overlaps(list(boxes.values())) > 1] == []
    for marks, games in zip(axes.lines, (~known["chance"], ["onitama", "soluna"]), strict=False):
        assert np.array_equal(marks.get_xydata(), known.loc[games][["forecast", "people"]])
