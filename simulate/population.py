"""A population of engines that play each other at random, as people do on a platform."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simulate.agent import Agent
from simulate.contest import opening_needed
from simulate.errors import SpecError
from simulate.jit import Ints
from simulate.match import Outcomes
from simulate.protocol import Game
from simulate.series import Conditions, Series, run
from simulate.streams import key_for

# From weak to strong: the search's nodes per move, and the share of random moves.
RUNGS = ((25, 0.5), (50, 0.3), (100, 0.18), (200, 0.1), (400, 0.05), (800, 0.025), (1600, 0.01), (3200, 0))
NODES_PER_ROLLOUT = 25


@dataclass(frozen=True, eq=False)
class Season:
    """The matches of a population. `seating` has a row per match, with each seat's index in `players`."""

    players: list[str]
    seating: Ints
    outcomes: Outcomes


def ladder(game: Game, players: int) -> list[str]:
    """The default agents, weakest first. They depend only on whether the game hides information."""
    rungs = [RUNGS[int(index)] for index in np.linspace(0, len(RUNGS) - 1, min(players, len(RUNGS))).round()]
    if game.hidden:
        return [f"pipmc:rollouts={nodes // NODES_PER_ROLLOUT},blunder={blunder}" for nodes, blunder in rungs]
    return [f"alphabeta:nodes={nodes},blunder={blunder}" for nodes, blunder in rungs]


def agent_of(player: str) -> str:
    """The agent behind a player's name."""
    return player.rpartition("#")[0]


def season(game: Game, agents: Sequence[Agent], players: int, matches: int, conditions: Conditions) -> Season:
    """Deal `agents` out in turn to `players` players, who meet at random in rounds. Each match has a fresh tape."""
    if game.sides < 2:
        raise SpecError(f"{game.name} has one side, so there is nobody to play against.")
    if players < max(game.seats, len(agents)):
        raise SpecError(f"{players} players are too few for {game.seats} seats and {len(agents)} agents.")
    per_round = players // game.seats
    rounds = np.tile(np.arange(players), (-(-matches // per_round), 1))
    rounds = np.random.default_rng(key_for(conditions.seed, game.name, "seating")).permuted(rounds, axis=1)
    seating = rounds[:, : per_round * game.seats].reshape(-1, game.seats)[:matches]
    opening = opening_needed(game, [agents[-1]] * game.seats, conditions)
    outcomes = run(Series(game, agents, seating % len(agents), matches, opening=opening), conditions)
    names = [f"{agents[player % len(agents)].name}#{player + 1}" for player in range(players)]
    return Season(names, seating, outcomes)
