"""Deep CFR (Brown, Lerer, Gross and Sandholm, 2019): Monte Carlo CFR with networks in place of its tables.

In each round, each seat in turn samples matches in which it tries all its moves, and fits its network of regrets to all
such examples so far. The other seat's choices are examples for a third network, of the average strategy, which is the
one that plays. Later rounds count for more. Unlike in the paper, a network goes on from its last weights, and
the examples of one view are averaged.
"""

import math
from collections.abc import Generator

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry
from simulate.compiler.vectors import packed, unpacked
from simulate.core.game import Game
from simulate.core.position import Position
from simulate.core.rng import below, key_for, number_at
from simulate.core.rules import Rules, rules_of
from simulate.learning import move_network
from simulate.learning.deep_cfr_steps import LEVELS, Lesson, TraversalBuffers, fit, sample
from simulate.learning.methods import Plan, Trained, TrainingMethod
from simulate.learning.reservoir import Reservoir
from simulate.solvers.cfr import Solver

ROUNDS = 100
STRATEGY = 2  # the network and the reservoir that follow the seats' own
RESERVOIR = 48_000_000  # bytes
EXAMPLES_A_MATCH = 1000  # the most that are given room
MOST_MOVES = 16  # in an example
PILOTS, MOST_LINES, MOST_STEPS = 30, 2000, 200  # random matches, and the limits beyond which a match is long
# The work of fitting a network, over that of sampling a seat's matches of the round.
FITTING, STRATEGY_FITTING, LAST_FITTING = 3, 1, 30
SCALED_BY = 20_000  # examples
REGRET_RATE, STRATEGY_RATE = 0.04, 0.15  # of learning, from a single example of the latest round


def _refuses(game: Game) -> str | None:
    if not game.hidden:
        return "the game hides nothing. Use perfect, alphabeta or uct"
    return None if game.seats == 2 else f"deep-cfr is for two players, and the game has {game.seats}. Use ismcts"


def _pilot(game: Game) -> tuple[bool, int]:
    """From random matches: whether they are too long to try all of a seat's moves, and the moves in an example."""
    lines, widest = np.ones((PILOTS, 2)), 1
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
    long, moves = _pilot(game)
    empty = Reservoir.empty(len(game.start), moves, RESERVOIR, EXAMPLES_A_MATCH * plan.matches)
    *networks, strategy = (move_network.untrained(game, key_for(plan.seed, game.name, which)) for which in range(3))
    memory = {name: np.array([part] * 3) for name, part in empty._asdict().items()}
    return Trained(strategy, memory | {"networks": np.array(networks), "round": np.array(0), "long": np.array(long)})


def _scratch(game: Game, moves: int) -> TraversalBuffers:
    def ints(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    inputs = move_network.most_inputs(game)
    return TraversalBuffers(
        *(ints(1), ints(1), game.start.copy(), ints(game.width), np.zeros(game.width), ints(inputs), np.zeros(inputs)),
        *(np.zeros(2), ints(LEVELS, len(game.start)), ints(LEVELS, 3), ints(LEVELS, moves)),
        *np.zeros((2, LEVELS, moves)),
    )


def _rounds(game: Game, plan: Plan, stage: Trained, jobs: int | None) -> Generator[Trained, None, None]:
    rules, scratch, long = rules_of(game), _scratch(game, stage.memory["moves"].shape[2]), bool(stage.memory["long"])
    limit = -(-plan.matches // (2 * ROUNDS)), -(-plan.work // (2 * ROUNDS))
    while stage.share(plan) < 1:
        memory = {name: part.copy() for name, part in stage.memory.items()}
        reservoirs = [Reservoir._make(memory[name][which] for name in Reservoir._fields) for which in range(3)]
        networks = memory["networks"] = packed(unpacked(memory["networks"].ravel())).reshape(2, -1)
        memory["round"] += 1
        number, matches, work = int(memory["round"]), stage.matches, stage.work
        scratch.stream[0] = key_for(plan.seed, game.name, "round", number)
        for seat in range(2):
            scratch.work[0], lesson = 0, Lesson(seat, float(number), reservoirs[seat], reservoirs[STRATEGY])
            wanted = min(limit[0], plan.matches - matches)
            matches += sample(rules, game.start, networks, lesson, scratch, long, wanted, limit[1])
            work += int(scratch.work[0])
            _fit(rules, networks[seat], True, reservoirs[seat], scratch, number, FITTING * scratch.work[0])
        stage = Trained(packed(unpacked(stage.weights)), memory, matches, work)
        effort = LAST_FITTING if stage.share(plan) == 1 else STRATEGY_FITTING
        _fit(rules, stage.weights, False, reservoirs[STRATEGY], scratch, number, effort * work / number / 2)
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
    """Regrets are scaled to a size near 1, which changes no strategy."""
    held = np.flatnonzero(examples.totals)
    some = examples.targets[held[:SCALED_BY]].astype(np.float64)
    scale = math.sqrt(np.count_nonzero(some) / (some * some).sum()) if of_regrets and some.any() else 1.0
    rate = (REGRET_RATE if of_regrets else STRATEGY_RATE) / math.sqrt(number)
    fit(rules, weights, of_regrets, examples, held, scratch, scale, rate, int(work))


def exploitability(game: Game, weights: Floats) -> float:
    """That of a strategy network, by an exact best response. Raises NoTree if the game is too large."""
    solver, rules, scratch = Solver(game), rules_of(game), _scratch(game, 1)
    shares, nodes, waiting = solver.shares(uniform=True), solver.tree.nodes, [(0, Position(game))]
    unmet = set(nodes.row[nodes.turn >= 0].tolist())
    while unmet:
        node, position = waiting.pop()
        moves, row = position.legal(), int(nodes.row[node])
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
    m = move_network.describe(rules, view, weights, inputs, amounts)
    move_network.write_shares(weights, False, inputs[:m], amounts[:m], moves, out)


DEEP_CFR = TrainingMethod(
    "deep-cfr", 1, Plan(1, 2_000_000, 15_000_000), _refuses, move_network.vectors, _first, _rounds
)
