"""The compiled steps of Deep CFR: sampling matches into reservoirs of examples, and fitting a network to one."""

import math
from typing import NamedTuple

from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.core.game import CHANCE, DRAWS, MOVES, TURN
from simulate.core.rng import below, draw, fraction, number_at
from simulate.core.rules import Rules, copy, pick, running, settle, step, worth
from simulate.learning.move_network import describe, learn, write_shares
from simulate.learning.reservoir import Reservoir, offer
from simulate.solvers.infosets import drawn, in_proportion

MOST_LEAVES = 2**16  # the most lines of play in one sampled match
LEVELS = 18  # the most decisions on one line at which a match branches: each at least halves the leaves that are left
MOST_RATE = 0.6  # the highest learning rate
EXPLORATION = 0.25  # the share of the learner's moves that are random in a long match, before it branches
INPUTS_A_MOVE = 16  # a network's work on this many inputs counts as one simulated move
EXTERNAL_A_MOVE = 20  # this much of the cost of an external game's step counts as one simulated move
# The columns of `levels`: how many moves are tried there, how many of them have a value, and the leaves that are left.
TRIED, DONE, LEAVES, LEVEL_FIELDS = range(4)


class Lesson(NamedTuple):
    """The seat that learns from some sampled matches, and where their examples go."""

    learner: int
    weight: float  # the weight of each example
    regrets: Reservoir  # receives the learner's regrets
    choices: Reservoir  # receives the other seat's strategy, for the average


class TraversalBuffers(NamedTuple):
    """Scratch space for sampling. The arrays from `states` on have a row for each level of branching."""

    stream: Ints
    work: Ints
    seen: Ints
    moves: Ints
    shares: Floats
    inputs: Ints
    amounts: Floats
    payoffs: Floats
    states: Ints
    levels: Ints
    tried: Ints
    odds: Floats
    values: Floats


@entry
def sample(
    rules: Rules,
    start: Ints,
    networks: Floats,
    lesson: Lesson,
    scratch: TraversalBuffers,
    long: bool,
    matches: int,
    work: int,
) -> int:
    """Sample `matches` matches between the seats' `networks`, or as many as reach `work`. Return how many.

    A `long` match cannot branch at all the learner's decisions. It does so at one, and plays on from each move.
    """
    done = length = 0
    while done < matches and scratch.work[0] < work:
        copy(start, scratch.states[0])
        scratch.levels[0, LEAVES] = scratch.tried.shape[1] if long else MOST_LEAVES
        branch_from = below(draw(scratch.stream), length + 1) if long else 0
        length = _traverse(rules, networks, lesson, scratch, branch_from)
        done += 1
    return done


@kernel
def _traverse(rules: Rules, networks: Floats, lesson: Lesson, scratch: TraversalBuffers, branch_from: int) -> int:
    """Try the learner's moves from move `branch_from` on, depth first. Return the length of the last line of play.

    All lines share their random numbers, so that luck largely cancels between the moves of a decision.
    """
    levels = scratch.levels
    tape = draw(scratch.stream)
    level = 0
    while True:
        state = scratch.states[level]
        if not _play_on(rules, networks, lesson, scratch, branch_from, tape, level):
            settle(rules, state, scratch.payoffs)
            value = worth(rules, scratch.payoffs, lesson.learner)
            while True:
                if level == 0:
                    return state[MOVES]
                level -= 1
                scratch.values[level, levels[level, DONE]] = value
                levels[level, DONE] += 1
                if levels[level, DONE] < levels[level, TRIED]:
                    break
                value = _review(rules, lesson, scratch, level)
        copy(scratch.states[level], scratch.states[level + 1])
        step(rules, scratch.states[level + 1], scratch.tried[level, levels[level, DONE]])
        levels[level + 1, LEAVES] = levels[level, LEAVES] // levels[level, TRIED]
        level += 1


@kernel
def _play_on(
    rules: Rules, networks: Floats, lesson: Lesson, scratch: TraversalBuffers, branch_from: int, tape: int, level: int
) -> bool:
    """Play to the end, or to a decision at which to branch, whose moves are then listed. Return whether it met one."""
    state = scratch.states[level]
    view = scratch.seen
    moves = scratch.moves
    shares = scratch.shares
    learner = lesson.learner
    while running(state):
        scratch.work[0] += 1 + rules.cost // EXTERNAL_A_MOVE
        seat = state[TURN]
        if seat == CHANCE:
            step(rules, state, pick(rules, state, moves, number_at(tape, state[DRAWS])))
            continue
        n = rules.legal(state, moves)
        number = number_at(~tape, state[MOVES])  # the complement of a key is an unrelated key
        if n > 1:
            copy(state, view)
            rules.conceal(view, seat)
            n_inputs = describe(rules, view, networks[seat], scratch.inputs, scratch.amounts)
            write_shares(networks[seat], True, scratch.inputs[:n_inputs], scratch.amounts[:n_inputs], moves[:n], shares)
            scratch.work[0] += (n_inputs + n) // INPUTS_A_MOVE
            exploring = seat == learner and state[MOVES] < branch_from and fraction(draw(scratch.stream)) < EXPLORATION
            choice = below(number, n) if exploring else drawn(shares[:n], fraction(number))
            _swap(scratch, 0, choice)  # the move to play goes first
            n = _shortlist(scratch, n)
            if seat != learner:
                offer(lesson.choices, view, moves[:n], shares, lesson.weight, fraction(draw(scratch.stream)))
            elif state[MOVES] >= branch_from and scratch.levels[level, LEAVES] >= n:
                scratch.levels[level, TRIED] = n
                scratch.levels[level, DONE] = 0
                for i in range(n):
                    scratch.tried[level, i] = moves[i]
                    scratch.odds[level, i] = shares[i]
                return True
        step(rules, state, moves[0])
    return False


@inlined
def _swap(scratch: TraversalBuffers, i: int, j: int) -> None:
    scratch.moves[i], scratch.moves[j] = scratch.moves[j], scratch.moves[i]
    scratch.shares[i], scratch.shares[j] = scratch.shares[j], scratch.shares[i]


@inlined
def _shortlist(scratch: TraversalBuffers, n: int) -> int:
    """Cut `n` moves down to what an example holds: the first and a random few. Return how many remain."""
    most = scratch.tried.shape[1]
    if n > most:
        for i in range(1, most):
            _swap(scratch, i, i + below(draw(scratch.stream), n - i))
        in_proportion(scratch.shares, scratch.shares, 0, most)
    return min(n, most)


@kernel
def _review(rules: Rules, lesson: Lesson, scratch: TraversalBuffers, level: int) -> float:
    """Store the regrets of a decision whose moves all have a value, and return the decision's own value."""
    n = scratch.levels[level, TRIED]
    values = scratch.values[level]
    seat = scratch.states[level, TURN]
    mean = 0.0
    for i in range(n):
        mean += scratch.odds[level, i] * values[i]
    for i in range(n):
        values[i] -= mean
    copy(scratch.states[level], scratch.seen)
    rules.conceal(scratch.seen, seat)
    offer(lesson.regrets, scratch.seen, scratch.tried[level, :n], values, lesson.weight, fraction(draw(scratch.stream)))
    return mean


@entry
def fit(
    rules: Rules,
    weights: Floats,
    of_regrets: bool,
    examples: Reservoir,
    held: Ints,
    scratch: TraversalBuffers,
    scale: float,
    rate: float,
    work: int,
) -> None:
    """Learn from the places `held`, with their targets times `scale`, at a rate that falls to 0 over the work.

    The more an example weighs, the less noise is in it, and the faster it can be learned from.
    """
    targets = scratch.values[0]
    inputs = scratch.inputs
    amounts = scratch.amounts
    done = 0
    while len(held) and done < work:
        at = held[below(draw(scratch.stream), len(held))]
        n = examples.counts[at]
        n_inputs = describe(rules, examples.views[at], weights, inputs, amounts)
        for i in range(n):
            targets[i] = scale * examples.targets[at, i]
        moves = examples.moves[at, :n]
        step_rate = min(rate * math.sqrt(examples.totals[at]), MOST_RATE) * (1 - done / work)
        learn(weights, of_regrets, inputs[:n_inputs], amounts[:n_inputs], moves, targets, step_rate, scratch.shares)
        done += 1 + (n_inputs + n) // INPUTS_A_MOVE
