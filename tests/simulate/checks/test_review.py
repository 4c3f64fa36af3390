"""Mistakes are planted in two games that keep their cards in different ways."""

import dataclasses
import re
from pathlib import Path

import pytest

from simulate.checks.review import review
from simulate.errors import GameError
from simulate.games import load_game
from tests.simulate.checks.games import slots

FOLDER = Path(__file__).with_name("games")
BOTH = pytest.mark.parametrize("name", ["slots", "sets"])


def planted(name, flaw, **fields):
    game = load_game(str(FOLDER / f"{name}.py"))
    start = game.start.copy()
    start[slots.FLAW] = getattr(slots, flaw)
    return dataclasses.replace(game, start=start, **fields)


def findings(game):
    try:
        result = review(game)
    except GameError as error:
        return [str(error)], []
    return result.mistakes, result.warnings


@pytest.mark.parametrize("name", ["slots", "sets", "liars_dice", "shuffled"])
def test_a_sound_game_raises_no_alarm(name):
    assert findings(load_game(str(FOLDER / f"{name}.py"))) == ([], [])


@BOTH
@pytest.mark.parametrize(
    ("flaw", "told"),
    [
        ("DERIVED", r"conceal leaves state\[(STRONG|WORTH).* in view, which gives away something of state\[HANDS"),
        ("STALE", r"conceal leaves state\[(STRONG|LAST)\] in view"),
        ("CHANGES_SEEN", r"resample changes state\[(PLAYED|GONE)\], which conceal leaves in view"),
        ("REPEATS", "resample repeats a card: at first decisions"),
        ("REPEATS_SEEN", r"resample repeats a card: at later decisions, .*state\[(PLAYED|GONE)"),
        ("LOSES", r"resample (loses or adds cards|changes state\[HANDS)"),
        ("UNFAIR", "resample is far from the true odds"),
        ("PEEKS", "legal gives moves that depend on what the seat cannot see"),
    ],
)
def test_a_contradiction_is_a_mistake(name, flaw, told):
    (mistake,), _ = findings(planted(name, flaw))
    assert re.match(rf"{name}.py, line \d+: {told}", mistake)


@BOTH
@pytest.mark.parametrize(
    ("flaw", "told"),
    [
        ("IN_VIEW", r"conceal never blanks state\[HANDS \+ 2\]"),
        ("ONE_SIDED", "conceal never blanks anything for seat 1"),
        ("BACKWARDS", "evaluate points the wrong way for seats 0"),
        ("IDLE", "apply never gave the turn to seat [12] in"),
    ],
)
def test_what_some_games_mean_is_a_warning(name, flaw, told):
    mistakes, (warning,) = findings(planted(name, flaw))
    assert not mistakes and re.match(rf"{name}.py, line \d+: {told}", warning)


@BOTH
@pytest.mark.parametrize("flaw", ["OWN_BLANKED", "SWAPPED"])
def test_blanking_a_seats_own_cards_is_told(name, flaw):
    mistakes, warnings = findings(planted(name, flaw))
    (told,) = mistakes + warnings
    assert "state[HANDS" in told and re.search("own cards|each seat its own", told)


@BOTH
def test_matches_that_mostly_reach_the_cap_are_a_warning(name):
    mistakes, (warning,) = findings(planted(name, "SOUND", cap=4))
    assert not mistakes and warning.startswith(f"100% of the random matches of {name}.py were drawn at the cap of 4")


def test_a_mistake_fails_the_check_but_leaves_the_game_playable(cli):
    Path("unfair.py").write_text((FOLDER / "liars_dice.py").read_text().replace("(stream), 6)", "(stream), 5)"))
    played = cli("play", "unfair.py", "mcts:iterations=10", "random", "--matches", 2)
    assert played.code == 0 and "unfair.py fails 'ratings check', so its measures may be wrong" in played.err
    checked = cli("check", "unfair.py")
    assert checked.code == 1 and re.search(r"far from the true odds.* in 0.0% of fresh deals", checked.err)


def test_the_widest_choice_of_connect_four_is_its_seven_columns(rows):
    (row,) = rows("check", "connect-four")
    assert row["widest_choice"] == 7
