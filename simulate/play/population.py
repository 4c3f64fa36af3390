"""A population of engines that play each other at random, as people do on a platform."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simulate.agents import load_agent
from simulate.compiler.jit import Ints
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.core.rng import key_for
from simulate.errors import SpecError
from simulate.play.head_to_head import opening_needed
from simulate.play.match import Outcomes
from simulate.play.series import PlayConditions, Series, run

RUNGS = 6  # the strengths of engine in the usual population
BUDGET = 4  # the weakest rung's search budget per legal move
CARELESS = 0.2  # the weakest rung's share of careless moves
FACTOR = 8  # how many times larger the strongest rung's budget is, and smaller its share of careless moves
GAMES_EACH = 33  # the matches that a player should get
_FORMS = {
    "alphabeta": "alphabeta:nodes={},per_move=true,careless={:.4f}",
    "ismcts": "ismcts:iterations={},per_move=true,blunder={:.4f}",
    "uct": "uct:iterations={},per_move=true,blunder={:.4f}",
}
# Nodes a move and the share of random moves, for chess engines that span more than people do.
WIDE_LADDER = ((25, 0.5), (50, 0.3), (100, 0.18), (200, 0.1), (400, 0.05), (800, 0.025), (1600, 0.01), (3200, 0))


@dataclass(frozen=True, eq=False)
class Season:
    """The matches of a population. `seating` has a row per match, with each seat's index in `players`."""

    players: list[str]
    seating: Ints
    outcomes: Outcomes


def usual_search(game: Game) -> str:
    """Return the name of the search that suits the game: by whether it hides information and has an evaluation."""
    if game.hidden:
        return "ismcts"
    if not game.has_evaluation:
        return "uct"
    return "alphabeta"


def usual_agents(game: Game, players: int | None = None) -> list[Agent]:
    """Return the rungs of the game's usual population, weakest first, and no more than there are `players`."""
    return rungs_of(usual_search(game), players)


def rungs_of(search: str, players: int | None = None) -> list[Agent]:
    """Return the rungs of the search with this name, weakest first, and no more than there are `players`."""
    strengths = np.geomspace(1, FACTOR, min(players or RUNGS, RUNGS))
    return [load_agent(_FORMS[search].format(round(BUDGET * strength), CARELESS / strength)) for strength in strengths]


def wide_ladder() -> list[Agent]:
    """Return the chess engines of the benchmark, weakest first."""
    return [load_agent(f"alphabeta:nodes={nodes},blunder={blunder}") for nodes, blunder in WIDE_LADDER]


def players_for(game: Game, agents: int, matches: int) -> int:
    """Return the number of players, a multiple of `agents`, that gives each about GAMES_EACH matches."""
    return agents * max(game.seats, round(matches * game.seats / GAMES_EACH / agents))


def agent_of(player: str) -> str:
    """Return the name of the agent behind a player's name, such as `random` for `random#3`."""
    return player.rpartition("#")[0]


def season(
    game: Game,
    agents: Sequence[Agent],
    players: int,
    matches: int,
    conditions: PlayConditions,
    work_cap: int | None = None,
) -> Season:
    """Deal `agents` out in turn to `players` players, who meet at random in rounds. Each match has a fresh tape."""
    if game.sides < 2:
        raise SpecError(f"{game.name} has one side, so there is nobody to play against.")
    if players < max(game.seats, len(agents)):
        raise SpecError(f"{players} players are too few for {game.seats} seats and {len(agents)} agents.")
    conditions = conditions.within(work_cap)
    per_round = players // game.seats
    rng = np.random.default_rng(key_for(conditions.seed, game.name, "seating"))
    rounds = np.tile(np.arange(players), (math.ceil(matches / per_round), 1))
    rounds = rng.permuted(rounds, axis=1)
    seating = rounds[:, : per_round * game.seats].reshape(-1, game.seats)[:matches]
    opening = opening_needed(game, [agents[-1]] * game.seats, conditions)
    outcomes = run(Series(game, agents, seating % len(agents), matches, opening=opening), conditions, work_cap)
    played = len(outcomes.facts)
    if played < matches:  # the cap on work ended the season early
        players = min(players, players_for(game, len(agents), played))
        seating = _among_fewer(seating[:played], len(agents), players)
    names = [f"{agents[player % len(agents)].name}#{player + 1}" for player in range(players)]
    return Season(names, seating, outcomes)


def _among_fewer(seating: Ints, agents: int, players: int) -> Ints:
    """Return the seating with each agent's matches shared in turn among fewer players, so that each has enough."""
    agent = seating % agents
    copies = players // agents
    if copies < seating.shape[1]:
        return seating
    copy_number = np.zeros_like(agent)
    for index in range(agents):
        copy_number[agent == index] = np.arange((agent == index).sum()) % copies
    return agent + agents * copy_number
