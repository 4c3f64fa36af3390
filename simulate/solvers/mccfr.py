"""Monte Carlo CFR by outcome sampling (Lanctot et al., 2009), for games whose tree is out of reach.

An iteration is one match, in which one seat learns and explores. Later iterations count for more, and each move's mean
worth serves as a baseline, which lowers the variance. A match adds at most one view to the table, the learner's first
unknown one. At unknown views all play at random.
"""

from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.core.agent import Knowledge
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import below, draw, fraction, key_for
from simulate.core.rules import Rules, copy, pick, rules_of, running, settle, step, worth
from simulate.solvers.infosets import UNSEEN, drawn, in_proportion, key_of, new_index, slot_of, strategy

MOST_VIEWS = 2**19
MOST_ROWS = 2**21
MOST_DECISIONS = 64  # decisions of a match from which the seat learns. More could overflow the weights
EXPLORATION = 0.6  # the share of the learner's moves that are random
PIECE = 500_000  # steps in one call, after which Ctrl-C works
PIECES = 40  # the length of training, unless the iterations are given
ITERATIONS, VIEWS, ROWS, STEPS, CHOICES, KNOWN, COUNTS = range(7)  # KNOWN counts the choices at views met before
FIRST_ROW, CHOSEN_ROW = range(2)  # the columns of `_Scratch.decisions`
REACHED, CHOSEN = range(2)  # the columns of `_Scratch.odds`


class Sampled(NamedTuple):
    """A strategy learned by sampling, and how much went into it."""

    knowledge: Knowledge
    iterations: int
    views: int
    known_share: float
    """The share of the choices in the last matches that were at views met before."""


class _Tables(NamedTuple):
    """The table of views, the counts, and arrays with an entry for each row: each move at a view."""

    views: Ints
    options: Ints  # at a view's first row
    regrets: Floats
    shares: Floats
    sums: Floats  # of the shares so far
    worths: Floats  # a running mean
    weights: Floats  # behind that mean
    counts: Ints


class _Scratch(NamedTuple):
    """Scratch space for a match."""

    state: Ints
    seen: Ints
    moves: Ints
    stream: Ints
    payoffs: Floats
    decisions: Ints  # for each of the learner's decisions: the view's first row, and the row of its move
    odds: Floats  # for each of those: the probability that exploring led there, and that it chose that move


def sample(game: Game, iterations: int = 0) -> Sampled:
    """Learn from `iterations` matches, or from a fixed number of steps if that is 0. The result is always the same."""
    rules = rules_of(game)
    counts = np.zeros(COUNTS, np.int64)
    counts[ROWS] = UNSEEN + 1
    tables = _Tables(
        views=new_index(MOST_VIEWS),
        options=np.zeros(MOST_ROWS, np.int64),
        regrets=np.zeros(MOST_ROWS),
        shares=np.zeros(MOST_ROWS),
        sums=np.zeros(MOST_ROWS),
        worths=np.zeros(MOST_ROWS),
        weights=np.zeros(MOST_ROWS),
        counts=counts,
    )
    scratch = _Scratch(
        state=game.start.copy(),
        seen=game.start.copy(),
        moves=np.zeros(game.width, np.int64),
        stream=np.array([key_for(game.name, "cfr")]),
        payoffs=np.zeros(game.seats),
        decisions=np.zeros((MOST_DECISIONS, 2), np.int64),
        odds=np.zeros((MOST_DECISIONS, 2)),
    )

    def finished() -> bool:
        if iterations:
            return bool(counts[ITERATIONS] >= iterations)
        return bool(counts[STEPS] >= PIECES * PIECE)

    while not finished():
        counts[[CHOICES, KNOWN]] //= 2  # so that the last matches count most
        _learn(rules, game.start, tables, scratch, iterations)
    _average(tables)
    rows = counts[ROWS]
    worths = np.where(tables.weights[:rows] > 0, tables.worths[:rows].clip(0, 1), np.nan)
    knowledge = strategy(tables.views, tables.shares[:rows], worths)
    known_share = float(counts[KNOWN] / counts[CHOICES]) if counts[CHOICES] else 1.0
    return Sampled(knowledge, int(counts[ITERATIONS]), int(counts[VIEWS]), known_share)


@entry
def _learn(rules: Rules, start: Ints, tables: _Tables, scratch: _Scratch, last: int) -> None:
    """Play and learn for about PIECE steps, or until iteration `last` unless that is 0."""
    counts = tables.counts
    end = counts[STEPS] + PIECE
    while counts[STEPS] < end and (last == 0 or counts[ITERATIONS] < last):
        learner = counts[ITERATIONS] % rules.seats
        counts[ITERATIONS] += 1
        counts[STEPS] += 1
        copy(start, scratch.state)
        decisions = _play(rules, tables, scratch, learner)
        settle(rules, scratch.state, scratch.payoffs)
        _review(tables, scratch, decisions, worth(rules, scratch.payoffs, learner))


@kernel
def _play(rules: Rules, tables: _Tables, scratch: _Scratch, learner: int) -> int:
    """Play a match, and add to the average strategy on the way. Return the number of the learner's decisions."""
    state = scratch.state
    counts = tables.counts
    decisions = 0
    explored = 1.0  # the probability of the learner's moves so far, with exploration
    intended = 1.0  # their probability under its strategy
    may_add = True
    while running(state):
        counts[STEPS] += 1
        seat = state[TURN]
        number = draw(scratch.stream)
        if seat == CHANCE:
            step(rules, state, pick(rules, state, scratch.moves, number))
            continue
        n = rules.legal(state, scratch.moves)
        first = UNSEEN
        if n > 1:
            key = key_of(rules, state, scratch.seen)
            slot = slot_of(tables.views, key)
            counts[CHOICES] += 1
            if tables.views[slot] != UNSEEN:
                counts[KNOWN] += 1
            elif seat == learner and may_add:
                _add(tables, slot, key, n)
                may_add = False
            first = tables.views[slot]
        if first == UNSEEN:
            step(rules, state, scratch.moves[below(number, n)])
            continue
        if tables.options[first] != n:
            raise ValueError("a seat's view does not tell which moves it has")
        shares = tables.shares[first : first + n]
        if seat != learner or rules.seats == 1:
            own_odds = intended if seat == learner else 1.0  # another seat's own shares are in how often it gets here
            weight = counts[ITERATIONS] * own_odds / explored
            for i in range(n):
                tables.sums[first + i] += weight * shares[i]
        choice = drawn(shares, fraction(number))
        if seat == learner and decisions < MOST_DECISIONS:
            if fraction(draw(scratch.stream)) < EXPLORATION:
                choice = below(number, n)
            odds = EXPLORATION / n + (1 - EXPLORATION) * shares[choice]
            scratch.decisions[decisions, FIRST_ROW] = first
            scratch.decisions[decisions, CHOSEN_ROW] = first + choice
            scratch.odds[decisions, REACHED] = explored
            scratch.odds[decisions, CHOSEN] = odds
            decisions += 1
            explored *= odds
            intended *= shares[choice]
        step(rules, state, scratch.moves[choice])
    return decisions


@inlined
def _add(tables: _Tables, slot: int, key: int, n: int) -> None:
    """Enter a view with `n` moves in the empty `slot`, if there is room."""
    counts = tables.counts
    first = counts[ROWS]
    if counts[VIEWS] < MOST_VIEWS and first + n <= MOST_ROWS:
        tables.views[slot] = first
        tables.views[slot + 1] = key
        tables.options[first] = n
        counts[VIEWS] += 1
        counts[ROWS] += n
        for row in range(first, first + n):
            tables.shares[row] = 1 / n
            tables.worths[row] = 0.5


@kernel
def _review(tables: _Tables, scratch: _Scratch, decisions: int, value: float) -> None:
    """Carry the learner's result back through its decisions, and update their regrets."""
    worths = tables.worths
    for index in range(decisions - 1, -1, -1):
        first = scratch.decisions[index, FIRST_ROW]
        chosen = scratch.decisions[index, CHOSEN_ROW]
        odds = scratch.odds[index, CHOSEN]
        weight = tables.counts[ITERATIONS] / scratch.odds[index, REACHED]
        n = tables.options[first]
        surprise = value - worths[chosen]
        correction = surprise / odds
        value = tables.shares[chosen] * correction
        for row in range(first, first + n):
            value += tables.shares[row] * worths[row]
        for row in range(first, first + n):
            estimate = worths[row] + correction if row == chosen else worths[row]
            tables.regrets[row] += weight * (estimate - value)
        in_proportion(tables.regrets, tables.shares, first, n)
        tables.weights[chosen] += weight / odds
        worths[chosen] += surprise * weight / odds / tables.weights[chosen]


@entry
def _average(tables: _Tables) -> None:
    """Put the average strategy in place of the present one."""
    for first in range(tables.counts[ROWS]):
        in_proportion(tables.sums, tables.shares, first, tables.options[first])
