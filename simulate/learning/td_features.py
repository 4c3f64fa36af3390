"""Temporal-difference learning from the features that an open game supplies. All seats share one network.

An example is a position between turns with a target for each seat: its λ-return (Sutton, 1988), a blend of the
network's own later estimates and the match's result.
"""

import dataclasses
from collections.abc import Iterator

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined
from simulate.core import network
from simulate.core.agent import Agent, Mind, Player, apart
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import number_at, shuffle
from simulate.core.rules import NO_TAPE, Rules, copy, running, settle, step, worth
from simulate.core.turns import Scratch, by_chance, decide
from simulate.learning.methods import Plan, Trained
from simulate.learning.td_learner import Examples, Learner, between
from simulate.search import alphabeta

LONGEST = 2000  # the most examples from one match. A match that goes round in circles is cut short there
SMALLEST_ROUND, LARGEST_ROUND = 8, 256  # matches
ROUND_GROWS_AFTER = 400  # matches, each time by the smallest round
AT_ONCE = 32  # the matches whose examples there is room for
RATES = 0.1, 0.001  # the learning rate at the start and at the end
TRACES = 0.8, 0.5  # λ at the start and at the end
PRIMING = 400  # the first matches, which the game's own evaluation plays: an untrained network's can be very long


def has_features(game: Game) -> bool:
    """Return whether `td` goes by the game's own features. Its search by whole turns cannot work from a view."""
    return game.inputs > 0 and not game.hidden


def searcher(turns: int = 1, clairvoyant: bool = False) -> Agent:
    """Return `alphabeta` over whole turns, with room for a network's memory. It has no weights yet."""
    search = alphabeta.build(turns=turns, clairvoyant=clairvoyant)

    def scratch(game: Game) -> tuple[int, int]:
        ints, floats = search.scratch(game)
        more_ints, more_floats = network.memory_size(game.inputs)
        return ints + more_ints, floats + more_floats

    return dataclasses.replace(search, scratch=scratch, budget=None)


class FeatureLearner(Learner):
    """Learns from a game's features. Each position between turns counts as one choice."""

    PLAN = Plan()

    def __init__(self, game: Game, seed: int, stop: Ints) -> None:
        super().__init__(game, seed, stop)
        agent = searcher()
        self._player = agent.seated(game, agent.compile())
        self._scratch = Scratch.of(game)
        ints, floats = network.memory_size(game.inputs)
        self._memory = apart(ints), apart(floats, np.float64)
        rows = AT_ONCE * LONGEST
        self._room = np.empty((rows, len(game.start)), np.int64), np.empty((rows, game.seats))

    @staticmethod
    def layout(game: Game) -> Ints:
        return np.zeros(0, np.int64)

    @staticmethod
    def vectors(game: Game) -> int:
        return network.FIRST_INPUT + game.inputs

    @staticmethod
    def untrained(game: Game, key: int) -> tuple[Floats, Floats]:
        return network.untrained(game.inputs, key), np.zeros(0)  # all inputs learn at one pace

    @staticmethod
    def round_size(stage: Trained) -> int:
        return min(SMALLEST_ROUND * (1 + stage.matches // ROUND_GROWS_AFTER), LARGEST_ROUND)

    def play(self, weights: Floats, matches: range, share: float) -> Iterator[Examples]:
        learned = weights if matches.start >= PRIMING else np.zeros(0)  # with none, the game's evaluation plays
        player = self._player._replace(mind=self._player.mind._replace(learned=learned))
        table = self._rules, self._game.start, player, self._scratch, self._stop
        states, targets = self._room
        for first in range(0, max(len(matches), 1), AT_ONCE):
            player.mind.work[0] = 0
            tapes = np.array([number_at(self._key, match) for match in matches[first : first + AT_ONCE]], np.int64)
            n = _play(*table, tapes, between(TRACES, share), *self._memory, states, targets)
            yield Examples(states[:n].copy(), targets[:n].copy(), len(tapes), int(player.mind.work[0]))

    def _step(self, weights: Floats, use: Floats, states: Ints, targets: Floats, share: float, stream: Ints) -> None:
        order = np.arange(len(states))
        _fit(self._rules, weights, states, targets, order, stream, between(RATES, share), *self._memory)


@entry
def _play(
    rules: Rules,
    start: Ints,
    player: Player,
    scratch: Scratch,
    stop: Ints,
    tapes: Ints,
    trace: float,
    ints: Ints,
    floats: Floats,
    states: Ints,
    targets: Floats,
) -> int:
    """Play a match on each tape, write its examples to `states` and `targets`, and return how many there are."""
    state = scratch.state
    weights = player.mind.learned
    n = 0
    for tape in tapes:
        copy(start, state)
        first = n
        while running(state) and n < first + LONGEST and not stop[0]:
            if _advance(rules, state, player, tape, scratch):
                copy(state, states[n])
                n += 1
        for seat in range(rules.seats):
            if len(weights):
                network.forget(weights, ints, floats)
            if running(state):
                later = _estimate(rules, state, seat, player.mind, ints, floats)
            else:
                settle(rules, state, player.mind.floats)
                later = 2 * worth(rules, player.mind.floats, seat) - 1
            for i in range(n - 1, first - 1, -1):
                targets[i, seat] = later
                estimate = _estimate(rules, states[i], seat, player.mind, ints, floats)
                later = estimate + trace * (later - estimate)
    if rules.sides > 1 and rules.least == rules.most:
        _balance(targets[:n])
    return n


@inlined
def _estimate(rules: Rules, state: Ints, seat: int, mind: Mind, ints: Ints, floats: Floats) -> float:
    """Return the seat's prospects from -1 to 1: by the network, or without weights by the game's evaluation."""
    if len(mind.learned) == 0:
        return rules.evaluate(state, seat)
    value = network.estimate(rules.features, state, seat, mind.learned, ints, floats)
    mind.work[0] += ints[network.COST]
    return value


@inlined
def _balance(targets: Floats) -> None:
    """Make the seats' prospects add up to 0, as their places do. Seats that all expect to win learn to dawdle."""
    for row in targets:
        excess = row.sum() / len(row)
        for seat in range(len(row)):
            row[seat] -= excess


@inlined
def _advance(rules: Rules, state: Ints, player: Player, tape: int, scratch: Scratch) -> bool:
    """Make the next step. Return whether it leads to a position that a search by turns would evaluate."""
    turn = state[TURN]
    if turn == CHANCE:
        step(rules, state, by_chance(rules, state, tape, scratch))
    else:
        step(rules, state, decide(rules, state, player, ~tape, NO_TAPE, scratch))
    player.mind.work[0] += 1
    if not running(state):
        return False
    if turn == CHANCE:  # the roll left no move, so the dice go on
        return state[TURN] == CHANCE
    return state[TURN] != turn


@entry
def _fit(
    rules: Rules,
    weights: Floats,
    states: Ints,
    targets: Floats,
    order: Ints,
    stream: Ints,
    rate: float,
    inputs: Ints,
    amounts: Floats,
) -> None:
    """Shuffle `order`, and take a step of learning for each seat of each example in that order."""
    shuffle(order, len(order), stream)
    for i in order:
        for seat in range(rules.seats):
            n = rules.features(states[i], seat, inputs, amounts)
            network.learn(weights, inputs, amounts, n, targets[i, seat], rate)
