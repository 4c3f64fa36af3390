"""Temporal-difference learning from the bare cells of each seat's view, in a game that supplies no features.

An example is a seat's view just after one of its choices. Its target is the λ-return (Sutton, 1988): a blend of the
values at the seat's later choices and the match's result.

Nothing is known beforehand of the inputs' number or scale. So each step removes a set share of its example's error, as
in normalised least mean squares, and an input that is seldom used takes a larger part of the step.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined
from simulate.compiler.vectors import LENGTH, dot, gated, load, packed
from simulate.core import network
from simulate.core.agent import Mind, apart
from simulate.core.game import CHANCE, NO_CAP, TURN, Game
from simulate.core.rng import below, draw, fraction, number_at, shuffle
from simulate.core.rules import Rules, copy, pick, running, step
from simulate.learning import td_inputs, td_values
from simulate.learning.methods import Plan, Trained
from simulate.learning.td_inputs import INPUTS, SCORE_INPUT
from simulate.learning.td_learner import Examples, Learner, between
from simulate.learning.td_survey import layout_of
from simulate.learning.td_values import Workspace

LONGEST = 3000  # the most choices of one match. A match that goes round in circles is cut short there
ROOM = 3 * LONGEST  # for examples
FIRST_ROUND = 8  # matches
SMALLEST_ROUND, LARGEST_ROUND = 256, 4096  # choices. Between these, a round adds a sixteenth to the choices so far

# Playing.
NOISE = 1.0  # the width of the uniform noise on the values of a choice's moves, in their standard deviations
RANDOM_MOVES = 0.02  # the share of choices that are made at random
COST = 0.003  # of each choice, in a game that can go on for ever
TRACES = 0.8, 0.6  # λ at the start and at the end

# Fitting.
RATES = 0.45, 0.02  # the share of an example's error that its step removes, at the start and at the end
OUTPUT_RATE = 0.02  # the same for the output's weights, as a part of that
LARGEST_ERROR = 2.0
LARGEST_BOOST = 30.0  # of a rare input's part of a step
LEAST_SLOPE = 0.3  # the sum of the squared output weights of the active units counts as no less
FADE = 0.9  # of the counts of the inputs' use, in each round
RECENT = 200  # the examples over which their mean size is taken

# The untrained weights.
INPUT_SPREAD = 0.026  # the largest weight of an input
BIAS_SPREAD = 0.17
OUTPUT_WEIGHT = 0.07  # of each unit, with alternating signs
SCORE_WEIGHT = 0.7  # the value of a lead of 1 in the running score

SEAT, SCORE, VALUE, TARGET, NOTES = range(5)  # the notes on an example, and their number
SEEN, SIZE, FIRST_USE = range(3)  # a seat's row of `use`: its examples, their mean size, each input's squared amounts


class Listing(NamedTuple):
    """The working arrays of fitting."""

    usual: Ints  # the view without inputs
    inputs: Ints
    amounts: Floats
    paces: Floats
    boosts: Floats  # by input


class ViewLearner(Learner):
    """Learns from the cells of the seats' views. The cap on work cuts short a game whose choices are wide."""

    PLAN = Plan(matches=NO_CAP, work=500_000_000, choices=8_000_000)

    def __init__(self, game: Game, seed: int, stop: Ints) -> None:
        super().__init__(game, seed, stop)
        cells = len(game.start)
        ints, floats = td_values.workspace_size(cells, game.width)
        self._layout = layout_of(game)
        self._scratch = apart(ints), apart(floats, np.float64)
        self._positions = apart(cells), apart(cells)
        self._room = np.empty((ROOM, cells), np.int64), np.empty((ROOM, NOTES))
        boosts = np.zeros(self._layout[INPUTS])
        self._listing = Listing(apart(cells), apart(ints), apart(floats, np.float64), apart(floats, np.float64), boosts)

    @staticmethod
    def layout(game: Game) -> Ints:
        return layout_of(game)

    @staticmethod
    def vectors(game: Game) -> int:
        return game.seats * (network.FIRST_INPUT + int(layout_of(game)[INPUTS]))

    @staticmethod
    def untrained(game: Game, key: int) -> tuple[Floats, Floats]:
        inputs = int(layout_of(game)[INPUTS])
        shape = game.seats, network.FIRST_INPUT + inputs, LENGTH
        vectors = 2 * np.random.default_rng(key).random(shape, np.float32) - 1
        vectors[:, network.BIASES] *= BIAS_SPREAD
        vectors[:, network.FIRST_INPUT :] *= INPUT_SPREAD
        output = np.resize([OUTPUT_WEIGHT, -OUTPUT_WEIGHT], LENGTH)
        vectors[:, network.OUTPUT] = output
        slope = OUTPUT_WEIGHT**2 * LENGTH / 2  # half of the units are active
        vectors[:, network.FIRST_INPUT + SCORE_INPUT] = SCORE_WEIGHT * output / slope
        return packed(vectors.reshape(-1, LENGTH)), np.zeros((game.seats, FIRST_USE + inputs))

    @staticmethod
    def round_size(stage: Trained) -> int:
        if stage.matches == 0:
            return FIRST_ROUND
        choices = min(SMALLEST_ROUND + stage.choices // 16, LARGEST_ROUND)
        return max(1, choices * stage.matches // stage.choices)

    def play(self, weights: Floats, matches: range, share: float) -> Iterator[Examples]:
        untold = np.zeros(0, np.int64), np.zeros(0)
        mind = Mind(np.zeros(0), apart(1), apart(1), *self._scratch, self._layout, weights, *untold)
        table = self._rules, self._game.start, mind, *self._positions, self._stop, self._key
        views, notes = self._room
        first = matches.start
        while True:
            mind.work[0] = 0
            following, n = _play(*table, first, matches.stop, between(TRACES, share), views, notes)
            yield Examples(views[:n].copy(), notes[:n].copy(), following - first, int(mind.work[0]))
            if following == matches.stop:
                return
            first = following

    def _step(self, weights: Floats, use: Floats, states: Ints, targets: Floats, share: float, stream: Ints) -> None:
        networks = weights, use, self._layout, self._rules.identity
        _fit(*networks, states, targets, np.arange(len(states)), stream, between(RATES, share), self._listing)


@entry
def _play(
    rules: Rules,
    start: Ints,
    mind: Mind,
    state: Ints,
    view: Ints,
    stop: Ints,
    key: int,
    first: int,
    last: int,
    trace: float,
    views: Ints,
    notes: Floats,
) -> tuple[int, int]:
    """Play the matches from number `first` up to `last`, while `views` and `notes` have room for their examples.

    Return the number of the next match, and how many examples there are. `state` and `view` are scratch space.
    """
    space = td_values.workspace_in(mind.ints, mind.floats, len(start), rules.width)
    n = 0
    for match in range(first, last):
        if n + LONGEST > len(views):
            return match, n
        mind.stream[0] = number_at(key, match)
        copy(start, state)
        begun = n
        while running(state) and n < begun + LONGEST and not stop[0]:
            mind.work[0] += 1
            if state[TURN] == CHANCE:
                step(rules, state, pick(rules, state, space.moves, draw(mind.stream)))
                continue
            options = rules.legal(state, space.moves)
            if options == 1:
                step(rules, state, space.moves[0])
                continue
            copy(state, view)
            rules.conceal(view, state[TURN])
            td_values.value_moves(rules, view, options, mind, space)
            _make_choice(rules, state, options, mind, space, views[n], notes[n])
            n += 1
        for seat in range(rules.seats):
            _write_targets(rules, state, seat, trace, mind, space, notes[begun:n])
    return last, n


@inlined
def _make_choice(rules: Rules, state: Ints, n: int, mind: Mind, space: Workspace, view: Ints, note: Floats) -> None:
    """Make one of the `n` moves that were valued, nearly always a good one. Write the mover's new `view` and a note."""
    seat = state[TURN]
    total = squares = 0.0
    for value in space.values[:n]:
        total += value
        squares += value * value
    deviation = np.sqrt(max(squares / n - (total / n) * (total / n), 1e-12))  # above 0, so that ties are broken
    width = NOISE * deviation + td_values.restlessness(state, mind.keys)
    if fraction(draw(mind.stream)) < RANDOM_MOVES:
        chosen = below(draw(mind.stream), n)
    else:
        chosen = td_values.noisy_best(space.values, n, width, mind.stream)

    step(rules, state, space.moves[chosen])
    note[SEAT] = seat
    note[VALUE] = space.values[chosen]
    copy(state, view)
    if running(state):
        note[SCORE] = td_values.score_lead(rules, state, seat, mind.keys, space.payoffs)
        rules.conceal(view, seat)


@inlined
def _write_targets(
    rules: Rules, end: Ints, seat: int, trace: float, mind: Mind, space: Workspace, notes: Floats
) -> None:
    """Write the targets of the seat's choices in a match, from its `end` backwards. `trace` is λ."""
    cost = 0.0 if rules.cap == NO_CAP else COST
    later = np.nan if running(end) else td_values.result(rules, end, seat, mind.keys, space.payoffs)
    for i in range(len(notes) - 1, -1, -1):
        note = notes[i]
        if note[SEAT] == seat:
            note[TARGET] = note[VALUE] if np.isnan(later) else later  # a match that was cut short has no result
            later = note[VALUE] + trace * (note[TARGET] - note[VALUE]) - cost


@entry
def _fit(
    weights: Floats,
    use: Floats,
    layout: Ints,
    cells: int,
    views: Ints,
    notes: Floats,
    order: Ints,
    stream: Ints,
    rate: float,
    listing: Listing,
) -> None:
    """Shuffle `order`, and take a step of learning for each example in that order, one seat's network after another."""
    usual, inputs, amounts, _, boosts = listing
    shuffle(order, len(order), stream)
    for seat in range(len(use)):
        own, readings = td_values.network_of(weights, layout, seat, cells)
        td_inputs.write_usual(readings, usual)
        _renew_boosts(use[seat], boosts)
        for row in order:
            if notes[row, SEAT] == seat and running(views[row]):  # the rules give the value of a finished match
                n = td_inputs.list_changes(readings, usual, views[row], notes[row, SCORE], inputs, amounts)
                _learn(own, use[seat], listing, n, notes[row, TARGET], rate)


@inlined
def _renew_boosts(use: Floats, boosts: Floats) -> None:
    """Set each input's boost to 1 over the root mean square of its recent amounts, and let the counts fade."""
    for index in range(len(boosts)):
        squares = use[FIRST_USE + index]
        is_rare = squares * LARGEST_BOOST * LARGEST_BOOST <= use[SEEN]
        boosts[index] = LARGEST_BOOST if is_rare else np.sqrt(use[SEEN] / squares)
        use[FIRST_USE + index] = squares * FADE if squares > 1e-9 else 0.0  # tiny floats are slow
    use[SEEN] *= FADE


@inlined
def _learn(weights: Floats, use: Floats, listing: Listing, n: int, target: float, rate: float) -> None:
    """Move the value of the `n` listed inputs by about the share `rate` of the way to `target`."""
    _, inputs, amounts, paces, boosts = listing
    size = 1.0  # how far a step of 1 moves the hidden units' sums. The biases' part is 1
    for i in range(n):
        paces[i] = amounts[i] * boosts[inputs[i]]
        size += paces[i] * amounts[i]
        use[FIRST_USE + inputs[i]] += amounts[i] * amounts[i]
    use[SEEN] += 1
    use[SIZE] += (size - use[SIZE]) / min(use[SEEN], RECENT)

    sums = network.summed(load(weights, network.BIASES), weights, inputs, amounts, n)
    active = gated(sums, sums)
    slopes = gated(load(weights, network.OUTPUT), sums)
    error = min(max(target - network.lead(weights, sums), -LARGEST_ERROR), LARGEST_ERROR)
    hidden_step = rate * error / (max(use[SIZE], size / 2) * max(dot(slopes, slopes), LEAST_SLOPE))
    output_step = OUTPUT_RATE * rate * error / (1 + dot(active, active))
    network.descend(weights, sums, inputs, paces, n, hidden_step, output_step)
