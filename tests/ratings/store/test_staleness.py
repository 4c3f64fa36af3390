"""Rows go out of date when their agent or game changes, and only then."""

import json

import pytest

import ratings
from ratings.store import recipes
from ratings.store.database import writing
from ratings.store.measures import Key, Measure
from ratings.store.pools import Pool
from ratings.store.recipes import PlayRecipe, PoolRecipe, why_stale
from simulate.estimates import Estimate


@pytest.mark.slow
def test_new_weights_put_a_row_out_of_date(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGS_WEIGHTS", str(tmp_path / "weights"))
    ratings.train("ur", matches=50)
    ratings.measure("ur", "fairness", agent="td", matches=4)
    assert cli("compare", "fairness:td").code == 0
    ratings.train("ur", matches=100)
    assert "the agent td has changed" in cli("compare", "fairness:td").err


def test_a_new_version_of_an_agent_puts_a_row_out_of_date(cli, db):
    recipe = ratings.measure("tic-tac-toe", "fairness", matches=4)["details"][0]["recipe"]
    assert list(recipe) == ["game_version", "agents", "seed", "matches", "work", "precision"]
    with writing(db) as con:
        older = json.dumps({"recipe": {"agents": {"random": "0"}}})
        con.execute("UPDATE measures SET details = json_merge_patch(details, ?)", [older])
    assert "the agent random has changed" in cli("compare", "fairness").err


def test_a_comment_in_a_game_file_keeps_its_rows_and_a_new_rule_does_not(cli, tmp_path):
    ratings.new_game(path := tmp_path / "mine.py")
    ratings.measure(path, "fairness", matches=4)
    path.write_text(f"# A remark.\n{path.read_text()}")
    assert cli("compare", "fairness").code == 0
    path.write_text(f"{path.read_text()}\nLIMIT = 3\n")
    assert "the game has changed" in cli("compare", "fairness").err


@pytest.mark.parametrize(
    ("recipe", "raised"),
    [
        (PoolRecipe(revision=1, seed=0), "MEASURE_VERSION"),
        (PoolRecipe(revision=1, seed=0, reference_revision=1, version=recipes.VERDICT_VERSION), "VERDICT_VERSION"),
    ],
)
def test_a_new_version_of_the_method_puts_a_row_out_of_date(recipe, raised, monkeypatch):
    pools = {"club": Pool("club", "chess", "file", "matches", 1, {})}
    row = Measure(Key("chess", "club", "any", "", "file"), Estimate(1.0, None, None, 1, {"recipe": recipe.json()}))
    assert why_stale(row, pools) is None
    monkeypatch.setattr(recipes, raised, getattr(recipes, raised) + 1)
    assert why_stale(row, pools) == "the method"


def test_a_recipe_keeps_its_stored_keys():
    stored = {"game_version": 1, "agents": {}, "seed": 0, "guest": {"seats": 2}, "matches": 4}
    stored |= {"work": None, "precision": None, "edition": "2"}
    recipe = PlayRecipe.read(stored)
    assert (recipe.external_game, recipe.method_version) == ({"seats": 2}, "2")
    assert list(recipe.json().items()) == list(stored.items())
