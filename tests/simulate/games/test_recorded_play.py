"""Each game plays as was recorded for its version. `recorded_play.py` explains the record, and renews it."""

import dataclasses

import pytest

from simulate.games import game_names, load_game
from tests.simulate.games.recorded_play import (
    Record,
    advice,
    read_records,
    record_of,
    renew,
    specs_of,
    write_records,
)


@pytest.mark.parametrize("name", game_names())
def test_game_plays_as_recorded_for_its_version(name):
    records = read_records()
    for spec in specs_of(name):
        problem = advice(spec, records.get(spec), record_of(load_game(spec)))
        assert problem is None, problem


@pytest.mark.parametrize(
    ("recorded", "words"),
    [
        (None, "has no recorded play"),
        (Record(2, "other", "text"), "raise the game's version"),
        (Record(3, "other", "text"), "raise the game's version"),
        (Record(1, "other", "text"), "its record is of version 1"),
        (Record(1, "play", "text"), "its record is of version 1"),
        (Record(2, "play", "other"), "pictures or move names have changed"),
    ],
)
def test_each_difference_from_the_record_gets_its_advice(recorded, words):
    assert words in advice("pig:target=15", recorded, Record(2, "play", "text"))


@pytest.mark.parametrize(
    ("change", "digests"),
    [
        ({"evaluate": lambda state, seat: 0.125}, ["play"]),
        ({"payoffs": lambda state, out: out.fill(0)}, ["play"]),
        ({"weight": lambda state, outcome: 1.0 + outcome}, ["play", "text"]),
        ({"picture": lambda state: ""}, ["text"]),
        ({"move_name": lambda state, move: f"move{move}"}, ["text"]),
    ],
)
def test_a_changed_function_changes_the_digests_that_it_bears_on(change, digests):
    game = load_game("kuhn-poker")
    before = record_of(game, steps=100)._asdict()
    after = record_of(dataclasses.replace(game, **change), steps=100)._asdict()
    assert [field for field in before if before[field] != after[field]] == digests


def test_changed_play_is_recorded_only_under_a_higher_version(tmp_path):
    table = tmp_path / "record.csv"
    current = read_records()["kuhn-poker"]
    same_version = {"kuhn-poker": current._replace(play="other")}
    write_records(same_version, table)
    with pytest.raises(SystemExit, match="raise the game's version"):
        renew(["kuhn-poker"], table)
    assert read_records(table) == same_version

    write_records({"kuhn-poker": Record(current.version - 1, "other", "other")}, table)
    renew(["kuhn-poker"], table)
    assert read_records(table) == {"kuhn-poker": current}
