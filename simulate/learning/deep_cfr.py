"""Deep CFR (Brown, Lerer, Gross and Sandholm, 2019): Monte Carlo CFR with networks in place of its tables.

In each round, each seat in turn samples matches in which it tries all its moves, and fits its network of regrets to all
such examples so far. The other seat's choices are examples for a third network, of the average strategy, which is the
one that plays. Later rounds count for more. Unlike in the paper, a network goes on from its last weights, and
the examples of one view are averaged.
"""

import math
from collections.abc import Generator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulate.compiler.jit import Floats, Ints, entry
from simulate.compiler.vectors import packed, unpacked
from simulate.core.game import Game
from simulate.core.position import Position
from simulate.core.rng import below, key_for, number_at
from simulate.core.rules import Rules, rules_of
from simulate.learning import move_network
from simulate.learning.deep_cfr_steps import LEVEL_FIELDS, LEVELS, Lesson, TraversalBuffers, fit, sample
from simulate.learning.methods import Plan, Trained, TrainingMethod
from simulate.learning.reservoir import Reservoir
from simulate.solvers.cfr import Solver

ROUNDS = 100
STRATEGY = 2  # the index of the strategy's network and reservoir, which follow those of the two seats
NETWORKS = 3
RESERVOIR = 48_000_000  # bytes
EXAMPLES_A_MATCH = 1000  # the most examples from one match that the reservoirs make room for
MOST_MOVES = 16  # in an example
PILOTS = 30  # random matches, which show whether the game is long
MOST_LINES = 2000  # a game is long if a seat has more lines of play than this in a mean match
MOST_STEPS = 200  # a game is also long if a match has more steps than this
# The work of fitting a network, over the work of sampling a seat's matches of the round: for the regrets, for the
# strategy, and for the strategy in the last round.
FITTING, STRATEGY_FITTING, LAST_FITTING = 3, 1, 30
SCALED_BY = 20_000  # the examples from which the scale of the regrets is taken
REGRET_RATE, STRATEGY_RATE = 0.04, 0.15  # the learning rates for a single example of the latest round


def _refuses(game: Game) -> str | None:
    if not game.hidden:
        return "the game hides nothing. Use perfect, alphabeta or uct"
    if game.seats != 2:
        return f"deep-cfr is for two players, and the game has {game.seats}. Use ismcts"
    return None


def _pilot(game: Game) -> tuple[bool, int]:
    """Play at random. Return whether matches are too long to try all of a seat's moves, and the moves per example."""
    lines = np.ones((PILOTS, 2))  # by match and seat: the product of its numbers of moves
    widest = 1
    for pilot in range(PILOTS):
        position = Position(game)
        for steps in range(MOST_STEPS):
            if position.over:
                break
            moves = position.legal()
            if position.turn >= 0:
                lines[pilot, position.turn] *= len(moves)
                widest = max(widest, len(moves))
            position = position.after(moves[below(number_at(pilot, steps), len(moves))])
        if not position.over or lines.mean(axis=0).max() > MOST_LINES:
            return True, min(game.width, MOST_MOVES)
    return False, min(game.width, 2 * widest, MOST_MOVES)


def _first(game: Game, plan: Plan) -> Trained:
    """Return untrained networks with empty reservoirs."""
    long, moves = _pilot(game)
    empty = Reservoir.empty(len(game.start), moves, RESERVOIR, EXAMPLES_A_MATCH * plan.matches)
    networks = [move_network.untrained(game, key_for(plan.seed, game.name, index)) for index in range(NETWORKS)]
    memory = {name: np.array([array] * NETWORKS) for name, array in empty._asdict().items()}
    memory["networks"] = np.array(networks[:STRATEGY])
    memory["round"] = np.array(0)
    memory["long"] = np.array(long)
    return Trained(networks[STRATEGY], memory)


def _scratch(game: Game, moves: int) -> TraversalBuffers:
    """Return the buffers for sampling matches whose examples have up to `moves` moves."""

    def ints(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    inputs = move_network.most_inputs(game)
    return TraversalBuffers(
        stream=ints(1),
        work=ints(1),
        seen=game.start.copy(),
        moves=ints(game.width),
        shares=np.zeros(game.width),
        inputs=ints(inputs),
        amounts=np.zeros(inputs),
        payoffs=np.zeros(2),
        states=ints(LEVELS, len(game.start)),
        levels=ints(LEVELS, LEVEL_FIELDS),
        tried=ints(LEVELS, moves),
        odds=np.zeros((LEVELS, moves)),
        values=np.zeros((LEVELS, moves)),
    )


def _reservoir(memory: Mapping[str, NDArray[Any]], index: int) -> Reservoir:
    """Return the reservoir of network `index`, as views of the arrays in `memory`."""
    return Reservoir._make(memory[name][index] for name in Reservoir._fields)


def _rounds(game: Game, plan: Plan, stage: Trained, jobs: int | None) -> Generator[Trained, None, None]:
    """Yield the stage after each further round. Training takes one thread, whatever `jobs` is."""
    rules = rules_of(game)
    scratch = _scratch(game, stage.memory["moves"].shape[2])
    long = bool(stage.memory["long"])
    # What one seat samples in one round:
    most_matches = math.ceil(plan.matches / (2 * ROUNDS))
    most_work = math.ceil(plan.work / (2 * ROUNDS))
    while stage.share(plan) < 1:
        memory = {name: array.copy() for name, array in stage.memory.items()}
        networks = packed(unpacked(memory["networks"].ravel())).reshape(2, -1)  # an aligned copy
        memory["networks"] = networks
        memory["round"] += 1
        number = int(memory["round"])
        choices = _reservoir(memory, STRATEGY)
        matches, work = stage.matches, stage.work
        scratch.stream[0] = key_for(plan.seed, game.name, "round", number)
        for seat in range(2):
            regrets = _reservoir(memory, seat)
            lesson = Lesson(seat, float(number), regrets, choices)
            wanted = min(most_matches, plan.matches - matches)
            scratch.work[0] = 0
            matches += sample(rules, game.start, networks, lesson, scratch, long, wanted, most_work)
            work += int(scratch.work[0])
            _fit(rules, networks[seat], True, regrets, scratch, number, FITTING * scratch.work[0])
        stage = Trained(packed(unpacked(stage.weights)), memory, matches, work)
        effort = LAST_FITTING if stage.share(plan) == 1 else STRATEGY_FITTING
        _fit(rules, stage.weights, False, choices, scratch, number, effort * work / number / 2)
        yield stage


def _fit(
    rules: Rules,
    weights: Floats,
    of_regrets: bool,
    examples: Reservoir,
    scratch: TraversalBuffers,
    number: int,
    work: float,
) -> None:
    """Fit a network to a reservoir in round `number`. Regrets are scaled to about 1, which changes no strategy."""
    held = np.flatnonzero(examples.totals)
    targets = examples.targets[held[:SCALED_BY]].astype(np.float64)
    scale = 1.0
    if of_regrets and targets.any():
        scale = math.sqrt(np.count_nonzero(targets) / (targets * targets).sum())
    first_rate = REGRET_RATE if of_regrets else STRATEGY_RATE
    fit(rules, weights, of_regrets, examples, held, scratch, scale, first_rate / math.sqrt(number), int(work))


def exploitability(game: Game, weights: Floats) -> float:
    """Return a strategy network's exploitability, by an exact best response. Raises NoTree in a large game."""
    solver = Solver(game)
    rules = rules_of(game)
    scratch = _scratch(game, 1)
    nodes = solver.tree.nodes
    shares = solver.shares(uniform=True)
    waiting = [(0, Position(game))]  # walk the tree until the network has been asked at every information set
    unmet = set(nodes.row[nodes.turn >= 0].tolist())
    while unmet:
        node, position = waiting.pop()
        moves = position.legal()
        row = int(nodes.row[node])
        waiting += [(nodes.child[node] + i, position.after(move)) for i, move in enumerate(moves)]
        if row in unmet:
            unmet.remove(row)
            game.conceal(position.state, position.turn)
            _strategy(rules, position.state, weights, scratch.inputs, scratch.amounts, np.array(moves), shares[row:])
    return solver.exploitability(shares)


@entry
def _strategy(
    rules: Rules, view: Ints, weights: Floats, inputs: Ints, amounts: Floats, moves: Ints, out: Floats
) -> None:
    """Write to `out` the probability that the strategy network gives each of `moves` at this view."""
    n_inputs = move_network.describe(rules, view, weights, inputs, amounts)
    move_network.write_shares(weights, False, inputs[:n_inputs], amounts[:n_inputs], moves, out)


DEEP_CFR = TrainingMethod(
    agent="deep-cfr",
    version=1,
    plan=Plan(seed=1, matches=2_000_000, work=15_000_000),
    refuses=_refuses,
    vectors=move_network.vectors,
    first=_first,
    rounds=_rounds,
)
