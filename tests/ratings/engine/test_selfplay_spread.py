"""selfplay-spread, its population, and long measures as a user runs them."""

import shlex

import numpy as np
import pytest

from simulate.games import load_game
from simulate.play.match import WORK
from simulate.play.population import agent_of, season, usual_agents
from simulate.play.series import PlayConditions

SPREAD = ("--method", "selfplay-spread")


def test_it_is_the_latent_spread_of_the_pool_and_0_without_choices(rows):
    skill, chance = rows("measure", "connect-four", "pasa", *SPREAD, "--matches", 600)
    (latent,) = rows("spread", "selfplay/connect-four")
    assert (skill["pool"], skill["setting"], skill["n"]) == ("selfplay/connect-four", "", 36)
    assert [skill[end] for end in ("value", "low", "high")] == [latent[end] for end in ("value", "low", "high")]
    assert chance["low"] == 0 and chance["high"] < skill["value"]
    assert rows(*shlex.split(skill["details"]["command"])[1:]) == [skill]


def test_a_pool_of_other_agents_is_kept_and_gets_another_setting(cli, rows):
    rows("selfplay", "tic-tac-toe", "--agent", "random", "--agent", "alphabeta", "--matches", 200)
    (row,) = rows("measure", "tic-tac-toe", *SPREAD)
    assert row["setting"] == "agents=other" and row["details"]["matches"] == 200
    assert cli("measure", "tic-tac-toe", *SPREAD, "--agent", "pipmc").code == 2


def test_the_rungs_of_uct_get_a_pool_and_a_setting_of_their_own(rows):
    (usual,) = rows("measure", "tic-tac-toe", *SPREAD, "--matches", 200)
    (row,) = rows("measure", "tic-tac-toe", *SPREAD, "--agent", "uct", "--matches", 200)
    assert (row["pool"], row["setting"]) == ("selfplay/uct/tic-tac-toe", "uct")
    players = rows("sql", f"SELECT DISTINCT player FROM results WHERE pool = '{row['pool']}'")
    assert {player["player"][:4] for player in players} == {"uct:"}
    assert rows(*shlex.split(row["details"]["command"])[1:]) == [row]
    assert rows("measure", "tic-tac-toe", *SPREAD, "--matches", 200) == [usual]


def test_one_recipe_serves_all_games_of_the_same_traits():
    def names(game):
        return [agent.name for agent in usual_agents(load_game(game))]

    assert names("go") == names("senet") != names("hearts") == names("kuhn-poker")
    assert all(name.startswith("ismcts") for name in names("hearts"))


def test_a_capped_season_keeps_its_matches_and_shares_them_among_fewer_players():
    game = load_game("connect-four")
    whole = season(game, usual_agents(game), 120, 2000, PlayConditions(1))
    cut = season(game, usual_agents(game), 120, 2000, PlayConditions(1), int(whole.outcomes.facts[:300, WORK].sum()))
    assert (cut.outcomes.payoffs == whole.outcomes.payoffs[:300]).all() and len(cut.players) == 18
    agents = [np.array([*map(agent_of, each.players)])[each.seating[:300]] for each in (whole, cut)]
    assert (agents[0] == agents[1]).all() and (cut.seating[:, 0] != cut.seating[:, 1]).all()


def test_careless_play_sees_wins_and_losses_but_nothing_else(rows):
    careful, _ = rows("play", "tic-tac-toe", "alphabeta:depth=9,careless=1", "random", "--matches", 200)
    assert careful["losses"] == 0
    blind, _ = rows("play", "reversi", "alphabeta:depth=1,careless=1", "random", "--matches", 2000)
    assert blind["score"] == pytest.approx(0.5, abs=0.04)


def test_precision_and_both_beginners_from_the_command_line(cli, rows, db):
    usual, one_ply = rows("measure", "tic-tac-toe:skill=0.5", "--method", "borm", "--precision", 0.05)
    assert (usual["setting"], one_ply["setting"]) == ("", "beginner=one-ply")
    assert all(row["high"] - row["low"] <= 0.1 for row in (usual, one_ply))
    assert rows(*shlex.split(usual["details"]["command"])[1:]) == [usual, one_ply]
    assert not db.with_name(db.name + ".work").exists()
    named, _ = rows(
        "measure", "pig:target=10", "--method", "borm", "--beginner", "uct", "--opponent", "random", "--matches", 20
    )
    assert named["setting"] == "opponent=random,beginner=uct"
    assert "takes no --beginner" in cli("measure", "pig", "--method", "order", "--beginner", "uct").err


def test_a_cap_below_one_tape_gives_a_reason(rows):
    (row,) = rows("measure", "connect-four", "--method", "dilution", "--work", 1000)
    assert row["value"] is None and "Raise --work" in row["details"]["reason"]
