"""Playing games for tests.

Run as a module, it reads one game's spec from each line of its input, and answers each with a line of JSON that holds
the game's transcript, for another process to compare.
"""

import dataclasses
import json
import sys

import numpy as np
from numba.core import event  # noqa: TID251 (numba documents this module)

from simulate.agents import load_agent
from simulate.checks.review import review
from simulate.core.game import MOVES, NO_MOVE
from simulate.core.position import Position
from simulate.games import load_game
from simulate.play.match import Table

SEARCHERS = ("alphabeta:nodes=40,clairvoyant=true", "uct:iterations=8,clairvoyant=true", "pipmc:rollouts=1,blunder=0.2")
HONEST_SEARCHERS = ("alphabeta:nodes=40", "uct:iterations=8")


def play(game, agents, matches, seed=1, record=None):
    """Return the outcomes of matches between `agents`, which are repeated to fill the seats."""
    table = Table(game, [load_agent(agent) for agent in agents], seed, 0, np.zeros(1, np.int64))
    lineup = [seat % len(agents) for seat in range(game.seats)]
    return table.play(lineup, np.arange(matches), np.arange(matches), record)


def random_match(game, seed):
    """Return every position of one random match."""
    record = np.full(200_000, NO_MOVE)
    play(game, ["random"], 1, seed, record)
    positions = [Position(game)]
    for move in record[record != NO_MOVE]:
        positions.append(positions[-1].after(move))
    return positions


def check_game(spec):
    """Assert that the game passes `ratings check` without a mistake or a warning."""
    findings = review(load_game(spec))
    assert findings.mistakes == findings.warnings == []


def transcript(spec):
    """Return the outcomes of a few matches at random and under search, which are short enough to play uncompiled.

    Searches start a few moves before the end of a random match, so that they see both results and evaluations.
    """
    game = load_game(spec)
    played = {"random": play(game, ["random"], 2)}

    last_positions = random_match(game, 0)[-7:]
    late_state = last_positions[0].state
    endgame = dataclasses.replace(game, start=late_state, cap=min(game.cap, int(late_state[MOVES]) + 8))
    searchers = SEARCHERS if game.hidden else SEARCHERS + HONEST_SEARCHERS
    for agent in searchers:
        played[agent] = play(endgame, [agent, "random"], 1)

    opening = dataclasses.replace(game, cap=4)
    played["opening"] = play(opening, SEARCHERS[:1], 1)
    return {name: [part.tolist() for part in outcomes[:2]] for name, outcomes in played.items()}


def _answer_specs():
    """Print the transcript of each game named on standard input, and how many functions were compiled for it."""
    for line in sys.stdin:
        with event.install_recorder("numba:compile") as compiling:
            result = transcript(line.strip())
        print(json.dumps({"transcript": result, "compiled": len(compiling.buffer)}), flush=True)


if __name__ == "__main__":
    _answer_specs()
