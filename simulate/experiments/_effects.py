"""The learning effect over the learning effect plus the random effect, for `borm` and `dreef`.

A beginner, an advanced player and a fictive player with foresight each meet the same opponent. The learning effect is
what the advanced player gains on the beginner, and the random effect what the fictive player gains on the advanced.
"""

import dataclasses
import functools
from typing import Any

import numpy as np

from simulate import specs
from simulate.agents import load_agent
from simulate.core.agent import EXACTLY, Agent
from simulate.core.game import Game
from simulate.estimates import Estimate, Means, Rows
from simulate.experiments import UNLIKE, Budget, Experiment, is_blind, warned
from simulate.experiments._decisions import has_choices
from simulate.experiments._pairings import Meetings, Pairing, meet
from simulate.learning.td_loop import TD
from simulate.play.series import PlayConditions
from simulate.solvers.gains import exact_gains
from simulate.solvers.values import solvable

ONE_PLY = "one-ply"
PRECISION = 0.03
SMALL = 2_000_000  # positions
GUESSES = 32
SATURATED = 0.05


def experiment(knows_streams: bool, beginner: str, opponent: str) -> Experiment:
    """The measure. With `knows_streams`, the fictive player also knows how the opponent's own chances will fall."""
    return Experiment(
        agent=strongest, run=functools.partial(_run, knows_streams, beginner, opponent), precision=PRECISION
    )


def strongest(game: Game) -> str:
    """The advanced player: a solution where the game is small, else a network where it has features, else a search."""
    if not has_choices(game):
        return "random"
    if game.hidden:
        return "cfr" if exact_gains(game) else "ismcts:iterations=200"
    search = "uct" if game.evaluate is Game.evaluate else "alphabeta"
    return "perfect" if solvable(game, SMALL) else "td" if game.inputs else search


def _run(
    knows_streams: bool,
    beginner: str,
    opponent: str,
    game: Game,
    agent: Agent,
    budget: Budget,
    conditions: PlayConditions,
) -> dict[str, Estimate]:
    rival = load_agent(opponent) if opponent else agent
    one_ply = load_agent("pimc:turns=1" if game.hidden else "alphabeta:turns=1")
    first = one_ply if beginner == ONE_PLY else load_agent(beginner)
    beginners = {ONE_PLY if first.name == one_ply.name else first.name: first, ONE_PLY: one_ply}
    if not has_choices(game):
        rows = dict.fromkeys(beginners, _exact(0.0, learning_effect=0.0, random_effect=0.0))
    else:
        players = [*beginners.values(), agent, _fictive(game, agent, rival, knows_streams)]
        solved = exact_gains(game) if game.hidden and agent.name == rival.name == "cfr" else None
        met = meet(game, [Pairing(player, rival) for player in players[: -2 if solved else None]], budget, conditions)
        gains = met.amounts if game.amounts else met.scores
        if solved:
            known = np.mean([solved.beginner, solved.advanced, solved.dreef if knows_streams else solved.borm], axis=1)
            known = known.round(9) + 0.0  # and no -0
            gains = np.c_[gains, np.tile(known[1:], (len(gains), 1))]
        named = {"advanced_agent": agent.name, "opponent": rival.name}
        rows = {
            name: _sampled(game, met, gains[:, [index, -2, -1]], beginner_agent=player.name, **named)
            for index, (name, player) in enumerate(beginners.items())
        }
        if solved and "random" in rows:
            rows["random"] = _from_gains(known)
        if is_blind(game, one_ply):
            blind = f"the game has no evaluation for the one-ply beginner to go by. {UNLIKE}"
            rows[ONE_PLY] = warned(rows[ONE_PLY], blind)
    against = [f"opponent={rival.name}"] * (rival.name != agent.name)
    return {",".join(against + [f"beginner={name}"] * (name != "random")): row for name, row in rows.items()}


def _fictive(game: Game, agent: Agent, rival: Agent, knows_streams: bool) -> Agent:
    """The advanced player with foresight.

    A solution or a network plays its moves out against the opponent. A search only reads the tape: it makes so many
    mistakes that playing out would exploit them, and take them for chance.
    """
    if not game.chance:
        seer = agent
    elif agent.budget:
        seer = load_agent(agent.name, clairvoyant=True)
    else:
        network = specs.split(rival.name)[0] == TD.agent and not rival.blunder  # which never hesitates
        seer = dataclasses.replace(agent, foresight=EXACTLY if network or game.sides == 1 else GUESSES)
    randomises = rival.blunder > 0 or not rival.steady
    return dataclasses.replace(seer, foresight=EXACTLY) if knows_streams and randomises else seer


def _ratio(gains: Rows) -> Rows:
    learning, random = np.maximum(np.diff(gains), 0).T
    return learning / (learning + random)


def _described(gains: Rows) -> dict[str, float]:
    effects = dict(zip(("learning_effect", "random_effect"), np.diff(gains).tolist(), strict=True))
    return effects | dict(zip(("beginner", "advanced", "fictive"), gains.tolist(), strict=True))


def _exact(value: float, **details: float) -> Estimate:
    return Estimate(value, value, value, 0, {"unit": "matches a pairing", **details, "exact": True, "saturated": False})


def _from_gains(gains: Rows) -> Estimate:
    if np.ptp(gains) < 1e-6:
        return Estimate.undefined("neither learning nor foresight gains anything", 0, "matches a pairing")
    return _exact(float(_ratio(gains[None])[0]), **_described(gains))


def _sampled(game: Game, met: Meetings, gains: Rows, **details: Any) -> Estimate:
    means = Means(gains, None if game.amounts else (0, 1))
    beginner, _, fictive = means.means
    saturated = bool(not game.amounts and beginner < SATURATED and fictive > 1 - SATURATED)
    details = _described(means.means) | {"saturated": saturated} | details
    if means.of(lambda drawn: drawn[:, 2] - drawn[:, 0])[1] <= 0:
        reason = "the fictive player was not clearly better than the beginner, so the ratio may be 0/0"
        return met.estimate((None, None, None), reason=reason, **details)
    row = met.estimate(means.of(_ratio), **details)
    if saturated:
        return warned(row, "it is saturated: the beginner hardly ever wins and the fictive player nearly always does")
    if means.of(lambda drawn: drawn[:, 1] - drawn[:, 0])[1] <= 0:
        return warned(row, "the advanced player was not clearly better than the beginner. Try a stronger --agent")
    return row
