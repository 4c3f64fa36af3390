"""The learning effect over the learning effect plus the random effect, for `borm` and `dreef`.

A beginner, an advanced player and a fictive player with foresight each meet the same opponent. The learning effect is
what the advanced player gains on the beginner, and the random effect what the fictive player gains on the advanced.
"""

import dataclasses
import functools
from typing import Any

import numpy as np

from simulate.agents import load_agent
from simulate.core.agent import EXACTLY, Agent
from simulate.core.game import Game
from simulate.estimates import Caution, Estimate, Means, Rows
from simulate.experiments import Budget, Experiment, is_blind, no_evaluation
from simulate.experiments._decisions import has_choices
from simulate.experiments._pairings import Meetings, Pairing, meet
from simulate.play.series import PlayConditions
from simulate.play.td_trial import dependable, is_td
from simulate.solvers.gains import exact_gains
from simulate.solvers.values import solvable

ONE_PLY = "one-ply"
PRECISION = 0.03
SMALL = 2_000_000  # the most positions of a game that is solved for its advanced player
GUESSES = 32  # at the opponent's random stream, for a fictive player that does not know it
SATURATED = 0.05  # a score this close to 0 or 1 has little room to move
BEGINNER, ADVANCED, FICTIVE = range(3)  # the columns of the gains
UNIT = "matches a pairing"


def experiment(knows_streams: bool, beginner: str, opponent: str) -> Experiment:
    """Build `borm`, or with `knows_streams`, `dreef`, whose fictive player also knows how its opponent will randomise.

    `beginner` and `opponent` name agents. Without an opponent, the advanced player takes that part too.
    """
    return Experiment(
        agent=strongest, run=functools.partial(_run, knows_streams, beginner, opponent), precision=PRECISION
    )


def strongest(game: Game) -> str:
    """Name the advanced player: a solution if the game is small, else a network if it has features, else a search."""
    if not has_choices(game):
        return "random"
    if game.hidden:
        return "cfr" if exact_gains(game) else "ismcts:iterations=200"
    if solvable(game, SMALL):
        return "perfect"
    if game.inputs:
        return "td"
    return "alphabeta" if game.has_evaluation else "uct"


def _run(
    knows_streams: bool,
    beginner: str,
    opponent: str,
    game: Game,
    agent: Agent,
    budget: Budget,
    conditions: PlayConditions,
) -> dict[str, Estimate]:
    """Return the ratio by setting: for the chosen beginner, and for the one-ply beginner."""
    rival, failure = dependable(game, load_agent(opponent), conditions.jobs) if opponent else (agent, None)
    beginners = _beginners(game, beginner)
    if has_choices(game):
        rows = _ratios(knows_streams, game, beginners, agent, rival, budget, conditions)
    else:
        rows = dict.fromkeys(beginners, _exact(0.0, learning_effect=0.0, random_effect=0.0))
    if failure:
        rows = {name: row.warned(failure) for name, row in rows.items()}
    return {_setting(name, agent, rival): row for name, row in rows.items()}


def _beginners(game: Game, spec: str) -> dict[str, Agent]:
    """Return the beginners by name: the one that `spec` names, and the one-ply beginner if that is another."""
    one_ply = load_agent("pimc:turns=1" if game.hidden else "alphabeta:turns=1")
    chosen = one_ply if spec == ONE_PLY else load_agent(spec)
    if chosen.name == one_ply.name:
        return {ONE_PLY: one_ply}
    return {chosen.name: chosen, ONE_PLY: one_ply}


def _setting(beginner: str, agent: Agent, rival: Agent) -> str:
    """Return a row's setting, which names what differs from the defaults."""
    parts = []
    if rival.name != agent.name:
        parts.append(f"opponent={rival.name}")
    if beginner != "random":
        parts.append(f"beginner={beginner}")
    return ",".join(parts)


def _ratios(
    knows_streams: bool,
    game: Game,
    beginners: dict[str, Agent],
    agent: Agent,
    rival: Agent,
    budget: Budget,
    conditions: PlayConditions,
) -> dict[str, Estimate]:
    """Return the ratio for each beginner. Gains that are known exactly are not played for."""
    exact = _exact_gains(game, knows_streams) if game.hidden and agent.name == rival.name == "cfr" else None
    players = list(beginners.values())
    fictive = _fictive(game, agent, rival, knows_streams)
    if exact is None:
        players += [agent, fictive]
    meetings = meet(game, [Pairing(player, rival) for player in players], budget, conditions)
    gains = meetings.amounts if game.amounts else meetings.scores
    if exact is not None:
        gains = np.c_[gains, np.tile(exact[[ADVANCED, FICTIVE]], (len(gains), 1))]

    rows = {}
    for column, (name, beginner) in enumerate(beginners.items()):
        if exact is not None and name == "random":
            rows[name] = _from_gains(exact)
        else:
            names = {"beginner_agent": beginner.name, "advanced_agent": agent.name, "opponent": rival.name}
            own_gains = gains[:, [column, -2, -1]]  # the advanced and the fictive player come last
            rows[name] = _sampled(game, meetings, own_gains, **names)
            if exact is None and fictive is agent and rows[name].value is not None:
                rows[name] = rows[name]._replace(low=1.0)  # with nothing to foresee, the random effect is exactly 0
    if is_blind(game, beginners[ONE_PLY]):
        rows[ONE_PLY] = rows[ONE_PLY].warned(no_evaluation("the one-ply beginner"))
    return rows


def _exact_gains(game: Game, knows_streams: bool) -> Rows | None:
    """Return the gains of a random, an advanced and a fictive player against `cfr`, or None in a large game."""
    gains = exact_gains(game)
    if gains is None:
        return None
    fictive = gains.dreef if knows_streams else gains.borm
    means: Rows = np.mean([gains.beginner, gains.advanced, fictive], axis=1)
    return means.round(9) + 0.0  # adding 0 turns -0 into 0


def _fictive(game: Game, agent: Agent, rival: Agent, knows_streams: bool) -> Agent:
    """Return the advanced player with foresight.

    A solution or a network plays its moves out against the opponent. A search only reads the tape: it makes so many
    mistakes that playing out would exploit them, and take them for chance.
    """
    guesses_deals = is_td(rival) and game.hidden
    randomises = rival.blunder > 0 or not rival.steady or guesses_deals
    if not game.chance:
        fictive = agent
    elif agent.budget:
        fictive = load_agent(agent.name, clairvoyant=True)
    else:
        rival_is_network = is_td(rival) and not randomises  # so it has no ties
        fictive = dataclasses.replace(agent, foresight=EXACTLY if rival_is_network or game.sides == 1 else GUESSES)
    if knows_streams and randomises:
        return dataclasses.replace(fictive, foresight=EXACTLY)
    return fictive


def _ratio(gains: Rows) -> Rows:
    """Return the learning effect over the sum of both effects, for each row of gains. Neither counts below 0."""
    learning, random = np.maximum(np.diff(gains), 0).T
    return learning / (learning + random)


def _described(gains: Rows) -> dict[str, float]:
    """Return the three players' gains and the two effects, as details."""
    beginner, advanced, fictive = gains.tolist()
    return {
        "learning_effect": advanced - beginner,
        "random_effect": fictive - advanced,
        "beginner": beginner,
        "advanced": advanced,
        "fictive": fictive,
    }


def _exact(value: float, **details: float) -> Estimate:
    return Estimate.exactly(value).noting(unit=UNIT, **details, saturated=False)


def _from_gains(gains: Rows) -> Estimate:
    """Return the ratio of gains that are known exactly."""
    if np.ptp(gains) < 1e-6:
        return Estimate.undefined("neither learning nor foresight gains anything", 0, UNIT)
    return _exact(float(_ratio(gains[None])[0]), **_described(gains))


def _sampled(game: Game, meetings: Meetings, gains: Rows, **names: str) -> Estimate:
    """Estimate the ratio from `gains`, which has a row per tape and a column for each of the three players."""
    means = Means(gains, None if game.amounts else (0, 1))

    def beats_beginner(player: int) -> bool:
        _, low, _ = means.of(lambda drawn: drawn[:, player] - drawn[:, BEGINNER])
        return low > 0

    saturated = bool(not game.amounts and means.means[BEGINNER] < SATURATED and means.means[FICTIVE] > 1 - SATURATED)
    details: dict[str, Any] = {**_described(means.means), "saturated": saturated, **names}
    if not beats_beginner(FICTIVE):
        reason = "the fictive player was not clearly better than the beginner, so the ratio may be 0/0"
        return meetings.estimate((None, None, None), reason=reason, **details)
    row = meetings.estimate(means.of(_ratio), **details)
    if saturated:
        return row.warned(
            Caution("it is saturated: the beginner hardly ever wins and the fictive player nearly always does")
        )
    if not beats_beginner(ADVANCED):
        return row.warned(
            Caution("the advanced player was not clearly better than the beginner. Try a stronger --agent")
        )
    return row
