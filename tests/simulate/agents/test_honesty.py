"""No honest agent's move depends on the tape, or on what its seat cannot see. A new agent is tested by itself."""

import dataclasses

import numpy as np
import pytest

from simulate.agents import agent_options, load_agent
from simulate.core.position import Position
from simulate.games import game_names, load_game
from simulate.play.head_to_head import head_to_head
from simulate.play.match import TRACE
from simulate.play.series import PlayConditions
from simulate.specs import names_in
from tests.simulate.agents.test_agents import SMALLER, decisions, move_of
from tests.simulate.playing import play

# Small budgets leave many close calls, which the least leak would tip.
SMALL = {"iterations": 60, "nodes": 200, "deals": 3, "rollouts": 2, "matches": 200}
WITH_DICE = ("ur:pieces=2", "leduc-poker", "ninety-eight")
SHORTER = {"gin-rummy": "gin-rummy:deals=2", "lost-cities": "lost-cities:rounds=1", "jaipur": "jaipur:seals=1"}
HIDDEN = [SHORTER.get(name, name) for name in game_names() if load_game(name).hidden]
QUICK_TO_LEARN = ("ur:pieces=2", "kuhn-poker", "leduc-poker", "minipoker", "rock-paper-scissors")

# uci is told only the moves of chess, which has no tape. What human is shown is tested with the terminal.
BUILT_IN = [name for name in names_in("simulate.agents") if name not in ("uci", "human")]
SEERS = [name for name in BUILT_IN if "clairvoyant" in agent_options(name)]


def small(name, **changes):
    options = {option: size for option, size in SMALL.items() if option in agent_options(name)}
    return load_agent(name, **options, **changes).name


def playable(spec, games):
    """Those of the games that the agent takes. One that must first learn or solve a game gets only the small ones."""
    agent = load_agent(spec)
    learns = agent.knowledge is not load_agent("random").knowledge and not spec.startswith("pimc")
    return [game for game in games if (game in QUICK_TO_LEARN or not learns) and not agent.refuses(load_game(game))]


def changes_with_the_tape(agent, game):
    return any(len({move_of(agent, position, tape=tape) for tape in range(4)}) > 1 for position in decisions(game, 12))


def changes_with_the_deal(agent, game):
    pairs = [(position, dealt_again(position, seed)) for seed, position in enumerate(decisions(game, 12))]
    assert any((one.state != other.state).any() for one, other in pairs)
    return any(move_of(agent, one) != move_of(agent, other) for one, other in pairs)


def dealt_again(position, seed):
    other = Position(position.game, position.state)
    position.game.conceal(other.state, position.turn)
    position.game.resample(other.state, position.turn, np.array([seed]))
    return other


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("blunder", [0, 0.5])
@pytest.mark.slow
def test_an_honest_agent_ignores_the_tape(name, blunder):
    agent = small(name, blunder=blunder)
    games = playable(agent, WITH_DICE)
    assert games and [game for game in games if changes_with_the_tape(agent, game)] == []


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("games", [["leduc-poker", "agram"], pytest.param(HIDDEN, marks=pytest.mark.slow)])
def test_an_honest_agent_ignores_what_it_cannot_see_or_refuses_the_game(name, games):
    agent = small(name)
    assert [game for game in playable(agent, games) if changes_with_the_deal(agent, game)] == []


@pytest.mark.parametrize("name", SEERS)
def test_a_clairvoyant_agent_is_caught_by_the_same_checks(name):
    agent = small(name, clairvoyant=True)
    assert changes_with_the_tape(agent, "ur:pieces=2")
    assert all(changes_with_the_deal(agent, game) for game in playable(agent, ["leduc-poker", "agram"]))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SEERS if playable(name, ["chess"])])
def test_foresight_changes_no_move_in_chess(name):
    game = dataclasses.replace(load_game("chess"), cap=80)
    honest, seer = (play(game, [small(name, clairvoyant=sees)], 3).facts[:, TRACE] for sees in (False, True))
    assert len(set(honest)) == 3 and (honest == seer).all()


@pytest.mark.parametrize("agent", ["pimc", "pimc:turns=1", "ismcts:iterations=200"])
@pytest.mark.parametrize("name", [name for name in HIDDEN if name != "rock-paper-scissors"])
@pytest.mark.slow
def test_honest_searches_beat_random_play(name, agent):
    """Tapes are added until the lead over a random player on the same tapes, in chips or wins, is clear."""
    game, others = load_game(SMALLER.get(name, name)), [load_agent("random")]

    def gains(first, tapes):
        played = head_to_head(game, [first, *others * (game.seats - 1)], tapes * game.seats, PlayConditions(tapes, 1))
        return (played.payoffs if game.amounts else played.scores)[:, 0].reshape(tapes, -1).mean(axis=1)

    leads = (gains(load_agent(agent), tapes) - gains(others[0], tapes) for tapes in (12, 60, 300, 1500))
    assert any(lead.mean() > 3 * lead.std(ddof=1) / len(lead) ** 0.5 for lead in leads)
