"""The two halves of temporal-difference learning: playing matches to get examples, and fitting a network to them.

An example is a position between turns with a target for each seat: its λ-return (Sutton, 1988), a blend of the
network's own later estimates and the match's result.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined
from simulate.compiler.vectors import packed, unpacked
from simulate.core import network
from simulate.core.agent import Agent, Mind, Player, apart
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import key_for, number_at, shuffle
from simulate.core.rules import NO_TAPE, Rules, copy, rules_of, running, settle, step, worth
from simulate.core.turns import Scratch, by_chance, decide
from simulate.search import alphabeta

LONGEST = 2000  # the most examples from one match. A match that goes round in circles is cut short there


class Examples(NamedTuple):
    """Positions to learn from, a row each, with a target value for each seat."""

    states: Ints
    targets: Floats


def searcher(turns: int = 1, clairvoyant: bool = False) -> Agent:
    """Return `alphabeta` over whole turns, with room for a network's memory. It has no weights yet."""
    search = alphabeta.build(turns=turns, clairvoyant=clairvoyant)

    def scratch(game: Game) -> tuple[int, int]:
        ints, floats = search.scratch(game)
        more_ints, more_floats = network.memory_size(game.inputs)
        return ints + more_ints, floats + more_floats

    return dataclasses.replace(search, scratch=scratch, budget=None)


class Learner:
    """Plays a game against itself and learns from it, on one thread. Setting `stop[0]` abandons play."""

    def __init__(self, game: Game, seed: int, most_matches: int, stop: Ints) -> None:
        agent = searcher()
        self._game = game
        self._rules = rules_of(game)
        self._stop = stop
        self._key = key_for(seed, game.name, "training")
        self._player = agent.seated(game, agent.compile())
        self._scratch = Scratch.of(game)
        ints, floats = network.memory_size(game.inputs)
        self._memory = apart(ints), apart(floats, np.float64)
        rows = most_matches * LONGEST
        self._examples = Examples(np.empty((rows, len(game.start)), np.int64), np.empty((rows, game.seats)))

    def play(self, weights: Floats, matches: range, trace: float) -> tuple[Examples, int]:
        """Play the matches with these numbers, and return their examples and the work that they took. `trace` is λ.

        With no weights, the game's own evaluation plays and estimates.
        """
        player = self._player._replace(mind=self._player.mind._replace(learned=weights))
        player.mind.work[0] = 0
        tapes = np.array([number_at(self._key, match) for match in matches], np.int64)
        ints, floats = self._memory
        states, targets = self._examples
        start = self._game.start
        n = _play(self._rules, start, player, self._scratch, self._stop, tapes, trace, ints, floats, states, targets)
        return Examples(states[:n].copy(), targets[:n].copy()), int(player.mind.work[0])

    def fit(self, weights: Floats, parts: list[Examples], rate: float, order: int) -> Floats:
        """Return new weights, after a step for each example. The number `order` decides how they are shuffled."""
        states = np.concatenate([part.states for part in parts])
        targets = np.concatenate([part.targets for part in parts])
        weights = packed(unpacked(weights))  # an aligned copy
        stream = np.array([number_at(~self._key, order)])  # the complement of a key is an unrelated key
        inputs, amounts = self._memory
        _fit(self._rules, weights, states, targets, np.arange(len(states)), stream, rate, inputs, amounts)
        return weights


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
            network.learn(weights, inputs, amounts, amounts, n, targets[i, seat], rate)
