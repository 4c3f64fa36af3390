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

MOST_LEAVES = 1 << 16  # of one sampled match
LEVELS = 18  # of decisions at which it branches, as each at least halves the leaves that are left
MOST_RATE = 0.6  # of learning
EXPLORATION = 0.25  # in a long match, before it branches
INPUTS_A_MOVE = 16  # a network's work on so many inputs counts as a simulated move
EXTERNAL_A_MOVE = 20  # and so does this much of the cost of an external game's step
TRIED, DONE, LEAVES = range(3)  # of a level


class Lesson(NamedTuple):
    """What matches are sampled for."""

    learner: int  # the seat
    weight: float  # of its examples
    regrets: Reservoir  # the learner's
    choices: Reservoir  # the other seat's, for the average strategy


class TraversalBuffers(NamedTuple):
    """Scratch space. The last five have an entry per level."""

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
    """Sample so many matches between the seats' `networks`, or as many as reach the work. Returns how many they were.

    A `long` match cannot branch at all the learner's decisions. It does so at one, and plays on from each move.
    """
    done = length = 0
    while done < matches and scratch.work[0] < work:
        copy(start, scratch.states[0])
        scratch.levels[0, LEAVES] = scratch.tried.shape[1] if long else MOST_LEAVES
        first = below(draw(scratch.stream), length + 1) if long else 0
        length = _traverse(rules, networks, lesson, scratch, first)
        done += 1
    return done


@kernel
def _traverse(rules: Rules, networks: Floats, lesson: Lesson, scratch: TraversalBuffers, first: int) -> int:
    """Try the learner's moves from move `first` on, depth first. Returns the length of the last line of play.

    All lines share their random numbers, so that luck largely cancels between the moves of a decision.
    """
    levels, tape, level = scratch.levels, draw(scratch.stream), 0
    while True:
        state = scratch.states[level]
        if not _play_on(rules, networks, lesson, scratch, first, tape, level):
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
    rules: Rules, networks: Floats, lesson: Lesson, scratch: TraversalBuffers, first: int, tape: int, level: int
) -> bool:
    """Play to the end, or to a decision at which to branch, whose moves are then listed. Returns whether it met one."""
    state, view, moves, shares = scratch.states[level], scratch.seen, scratch.moves, scratch.shares
    while running(state):
        scratch.work[0] += 1 + rules.cost // EXTERNAL_A_MOVE
        seat, learner = state[TURN], lesson.learner
        if seat == CHANCE:
            step(rules, state, pick(rules, state, moves, number_at(tape, state[DRAWS])))
            continue
        n, luck = rules.legal(state, moves), number_at(~tape, state[MOVES])
        if n > 1:
            copy(state, view)
            rules.conceal(view, seat)
            m = describe(rules, view, networks[seat], scratch.inputs, scratch.amounts)
            write_shares(networks[seat], True, scratch.inputs[:m], scratch.amounts[:m], moves[:n], shares)
            scratch.work[0] += (m + n) // INPUTS_A_MOVE
            exploring = seat == learner and state[MOVES] < first and fraction(draw(scratch.stream)) < EXPLORATION
            _swap(scratch, 0, below(luck, n) if exploring else drawn(shares[:n], fraction(luck)))
            n = _shortlist(scratch, n)
            if seat != learner:
                offer(lesson.choices, view, moves[:n], shares, lesson.weight, fraction(draw(scratch.stream)))
            elif state[MOVES] >= first and scratch.levels[level, LEAVES] >= n:
                scratch.levels[level, TRIED], scratch.levels[level, DONE] = n, 0
                for i in range(n):
                    scratch.tried[level, i], scratch.odds[level, i] = moves[i], shares[i]
                return True
        step(rules, state, moves[0])
    return False


@inlined
def _swap(scratch: TraversalBuffers, i: int, j: int) -> None:
    scratch.moves[i], scratch.moves[j] = scratch.moves[j], scratch.moves[i]
    scratch.shares[i], scratch.shares[j] = scratch.shares[j], scratch.shares[i]


@inlined
def _shortlist(scratch: TraversalBuffers, n: int) -> int:
    """Of more moves than an example holds, keep the first and a random few, as if there were no others."""
    most = scratch.tried.shape[1]
    if n > most:
        for i in range(1, most):
            _swap(scratch, i, i + below(draw(scratch.stream), n - i))
        in_proportion(scratch.shares, scratch.shares, 0, most)
    return min(n, most)


@kernel
def _review(rules: Rules, lesson: Lesson, scratch: TraversalBuffers, level: int) -> float:
    """Keep the regrets of a decision whose moves all have a value, and return its own."""
    n, values, seat, mean = scratch.levels[level, TRIED], scratch.values[level], scratch.states[level, TURN], 0.0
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
    done, targets, inputs, amounts = 0, scratch.values[0], scratch.inputs, scratch.amounts
    while len(held) and done < work:
        at = held[below(draw(scratch.stream), len(held))]
        n, m = examples.counts[at], describe(rules, examples.views[at], weights, inputs, amounts)
        for i in range(n):
            targets[i] = scale * examples.targets[at, i]
        moves, now = examples.moves[at, :n], min(rate * math.sqrt(examples.totals[at]), MOST_RATE) * (1 - done / work)
        learn(weights, of_regrets, inputs[:m], amounts[:m], moves, targets, now, scratch.shares)
        done += 1 + (m + n) // INPUTS_A_MOVE
