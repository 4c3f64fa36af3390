"""What every game must satisfy. Run as a module, it prints a game's transcript for another process to compare."""

import dataclasses
import json
import random
import re
import sys
from collections import Counter

import numpy as np
from numba.core import event
from scipy import stats

from simulate.agents import load_agent
from simulate.games import load_game
from simulate.match import Table
from simulate.position import Position
from simulate.protocol import CAPPED, CHANCE, MAX_SEATS, MOVES, NO_MOVE, OVER, TURN
from simulate.rules import rules_of

SEARCHERS = ("alphabeta:nodes=40,clairvoyant=true", "uct:iterations=8,clairvoyant=true", "pipmc:rollouts=1,blunder=0.2")
HONEST_SEARCHERS = ("alphabeta:nodes=40", "uct:iterations=8")


def play(game, agents, matches, seed=1, record=None):
    """Outcomes of matches between `agents`, which are repeated to fill the seats."""
    table = Table(game, [load_agent(agent) for agent in agents], seed, 0, np.zeros(1, np.int64))
    lineup = [seat % len(agents) for seat in range(game.seats)]
    return table.play(lineup, np.arange(matches), np.arange(matches), record)


def random_match(game, seed):
    """Every position of one random match."""
    record = np.full(200_000, NO_MOVE)
    play(game, ["random"], 1, seed, record)
    positions = [Position(game)]
    for move in record[record != NO_MOVE]:
        positions.append(positions[-1].after(move))
    return positions


def check_game(spec, matches=3, positions=60):
    """Check the protocol's promises on positions from random matches."""
    game = load_game(spec)
    assert 1 <= game.seats <= MAX_SEATS and game.seats % game.sides == 0
    rng = random.Random(0)
    met_chance = False
    for seed in range(matches):
        *running, last = random_match(game, seed)
        met_chance |= any(position.turn == CHANCE for position in running)
        _check_ending(game, last)
        for position in rng.sample(running, min(positions, len(running))):
            _check_position(game, position, rng)
        for position in rng.sample(running, min(3, len(running))):
            check_sampling(game, position, rng)
    assert met_chance == game.chance


def _check_ending(game, position):
    assert position.turn in (OVER, CAPPED) and str(position)
    payoffs = position.payoffs()
    least, most = game.amounts or (-np.inf, np.inf)
    assert all(least <= payoff <= most for payoff in payoffs)
    assert all(payoff == payoffs[seat % game.sides] for seat, payoff in enumerate(payoffs))
    assert game.amounts or game.sides > 1, "a lone player's payoff must be an amount"


def _check_position(game, position, rng):
    before = position.state.copy()
    moves = position.legal()
    assert CHANCE <= position.turn < game.seats and str(position)
    assert moves and min(moves) >= 0 and len(set(moves)) == len(moves), position
    names = position.named()
    assert len(names) == len(moves) and all(re.fullmatch(r"[^\s,]+", name) for name in names), names
    assert game.sample(position.state, np.zeros(game.width, np.int64), rng.getrandbits(63)) in [*moves, NO_MOVE]
    assert all(-1 <= game.evaluate(position.state, seat) <= 1 for seat in range(game.seats))
    if position.turn == CHANCE:
        assert all(game.weight(position.state, outcome) > 0 for outcome in moves)
    assert (position.state == before).all(), "only apply may change a position"
    if game.hidden and position.turn != CHANCE:
        _check_view(game, position, rng)


def _check_view(game, position, rng):
    seat, view = position.turn, position.state.copy()
    game.conceal(view, seat)
    assert Position(game, view).legal() == position.legal()
    deal = view.copy()
    game.resample(deal, seat, np.array([rng.getrandbits(63)]))
    assert Position(game, deal).legal() == position.legal()
    game.conceal(deal, seat)
    assert (deal == view).all(), "a fresh deal must look the same from the seat"


def check_sampling(game, position, rng):
    """The shortcut must give each move equally often, and each outcome by its weight."""
    moves, sample = position.legal(), rules_of(game).sample
    scratch = np.zeros(game.width, np.int64)
    weights = np.array([game.weight(position.state, move) if position.state[TURN] == CHANCE else 1 for move in moves])
    draws = min(int(15 * weights.sum() / weights.min()) + 1000, 50_000)
    drawn = Counter(sample(position.state, scratch, rng.getrandbits(63)) for _ in range(draws))
    if len(moves) > 1 and list(drawn) != [NO_MOVE]:
        assert set(drawn) <= set(moves)
        fit = stats.chisquare([drawn[move] for move in moves], draws * weights / weights.sum())
        assert fit.pvalue > 1e-6, position


def transcript(spec):
    """The outcomes of a few matches at random and under search: short enough to play uncompiled.

    Searches start a few moves before the end of a random match, so that they see both results and evaluations.
    """
    game = load_game(spec)
    played = {"random": play(game, ["random"], 2)}
    late = random_match(game, 0)[-7:][0].state
    endgame = dataclasses.replace(game, start=late, cap=min(game.cap, int(late[MOVES]) + 8))
    for agent in SEARCHERS + (() if game.hidden else HONEST_SEARCHERS):
        played[agent] = play(endgame, [agent, "random"], 1)
    played["opening"] = play(dataclasses.replace(game, cap=4), SEARCHERS[:1], 1)
    return {name: [part.tolist() for part in outcomes[:2]] for name, outcomes in played.items()}


if __name__ == "__main__":
    with event.install_recorder("numba:compile") as compiling:
        result = transcript(sys.argv[1])
    print(json.dumps({"transcript": result, "compiled": len(compiling.buffer)}))
