"""Finding out from random matches what a game's cells hold, so that a network can read them without any features.

The matches are the same for every seed of training, so a game has one layout. `td_inputs` describes its form.
"""

import functools
from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined
from simulate.core.game import CHANCE, MAX_SEATS, MOVES, NO_CAP, TURN, Game
from simulate.core.rng import below, draw, key_for
from simulate.core.rules import Rules, copy, pick, rules_of, running, settle, step
from simulate.errors import SpecError
from simulate.learning import td_inputs
from simulate.learning.td_inputs import BITS, NUMBER, PACKED, READING, SET
from simulate.learning.td_values import lead

VERSION = 2  # rises whenever the same plan would give other weights, in a game without features
MATCHES = 300
STEPS = 1_000_000  # in all, after which no further match begins
LONGEST = 50_000  # the steps of one match
LEAST_OVERTIME = 400  # moves. Good play may last much longer than random play
VIEWS = 2000  # that are kept for each seat
MOST_INPUTS = 400_000  # of all seats together, whose weights then take 200 MB

SMALL_RANGE = 32  # a cell with no wider a range has a bucket for each value
MOST_NAMES = 1000
WORD = 1 << 15  # a cell that gets so large holds bits, unless it is a score
MOST_MONEY = 10**12  # a larger cell is a score only below this, and if it always comes in tens
SCORE_BUCKETS = 48  # each a quarter of the score's unit wide

# The columns of `Surveyed.changes`: how often a step changed the cell, how often it only set bits or only cleared them,
# how often it raised the value, and the sum of the distances. A change from or to 0 tells nothing, and is not counted.
CHANGED, NESTED, RAISED, DISTANCE, COLUMNS = range(5)
SCORE, RESULT = range(2)  # the rows of `Surveyed.leads`


class Surveyed(NamedTuple):
    """What the random matches showed."""

    views: Ints  # by seat, views just after its choices, drawn evenly from all that it had
    seen: Ints  # by seat, how many it had
    changes: Floats  # by cell
    lengths: Ints  # by match, its moves
    leads: Floats  # by match and seat, at its end. NaN for a match that was not played to its end


@functools.lru_cache(maxsize=64)
def layout_of(game: Game) -> Ints:
    """Return the game's layout. Raises SpecError if its network would be too large."""
    rules = rules_of(game)
    cells = len(game.start)
    sample = Surveyed(
        views=np.zeros((game.seats, VIEWS, cells), np.int64),
        seen=np.zeros(game.seats, np.int64),
        changes=np.zeros((cells, COLUMNS)),
        lengths=np.zeros(MATCHES, np.int64),
        leads=np.full((2, MATCHES, game.seats), np.nan),
    )
    positions = np.zeros((3, cells), np.int64)
    stream = np.array([key_for("survey")])
    moves = np.zeros(game.width, np.int64)
    reveals = _play_at_random(rules, game.start, sample, positions, moves, np.zeros(MAX_SEATS), stream)

    readings = np.zeros((game.seats, rules.identity, READING), np.int64)
    most_inputs = 0
    for seat in range(game.seats):
        views = sample.views[seat, : sample.seen[seat]] if sample.seen[seat] else game.start[None]
        inputs = td_inputs.SCORE_INPUT + 1
        for cell in range(TURN, rules.identity):
            readings[seat, cell], size = _reading(views[:, cell], sample.changes[cell], inputs)
            inputs += size
        most_inputs = max(most_inputs, inputs)
    if most_inputs * game.seats > MOST_INPUTS:
        raise SpecError(
            f"td cannot be trained for {game.name}: its {cells:,} cells need too large a network. Use mcts."
        )

    result_mean, result_scale = _mean_and_scale(sample.leads[RESULT])
    _, score_scale = _mean_and_scale(sample.leads[SCORE])
    has_score = game.running_score is not Game.running_score
    floats = np.array([result_mean if game.amounts else 0.0, result_scale, score_scale if has_score else 0.0])
    overtime = NO_CAP if game.cap == NO_CAP else min(max(sample.lengths.max(), LEAST_OVERTIME), game.cap // 2 + 1)
    return np.concatenate([[VERSION, most_inputs, int(reveals), overtime], floats.view(np.int64), readings.ravel()])


def _mean_and_scale(leads: Floats) -> tuple[float, float]:
    """Return the mean of the leads and 1 over their standard deviation, rounded so that all machines agree on them."""
    known = leads[~np.isnan(leads)]
    if len(known) == 0:
        return 0.0, 1.0
    scale = 1 / known.std() if np.ptp(known) else 1.0
    return float(f"{known.mean():.3g}"), float(f"{scale:.3g}")


def _reading(values: Ints, changes: Floats, first: int) -> tuple[list[int], int]:
    """Return the reading of a cell that held these `values`, with its inputs from `first`, and how many it takes."""
    least, most = int(values.min()), int(values.max())
    spread = most - least
    changed = changes[CHANGED]
    is_small = max(most, -least) < WORD
    if is_small:
        is_set = changes[NESTED] > 0.9 * changed and least >= 0 and most >= 15
    else:
        is_set = changes[NESTED] >= 0.9 * changed
    is_money = not is_small and spread > 0 and max(most, -least) < MOST_MONEY and (values % 10 == 0).all()
    if is_set and not is_money:
        return _bits_reading(SET, values, first)

    deviation = float(values.std())
    unit = max(2 * deviation, spread / 6, 1)
    # A name, such as a card, is not negative, and jumps up and down by more than its deviation.
    goes_one_way = abs(changes[RAISED] - changed / 2) > 0.3 * changed
    goes_in_steps = changes[DISTANCE] < 0.75 * deviation * changed
    is_score = is_money or (is_small and (goes_one_way or goes_in_steps or least < -SMALL_RANGE))
    if is_score and spread > SMALL_RANGE:
        usual = int(np.sort(values)[len(values) // 2])
        width = max(1, round(unit / 4))
        low = max(usual - width * SCORE_BUCKETS // 2, least - 4 * width)
        return [NUMBER, first, usual, low, SCORE_BUCKETS, width, round(16 * unit)], SCORE_BUCKETS + 1
    if not is_small or spread > MOST_NAMES:
        return _bits_reading(PACKED, values, first)

    usual = least + int(np.bincount(values - least).argmax())
    spare = 2 + min(spread, SMALL_RANGE)  # good play reaches values that random play does not
    low = least - (spare if least else 1)
    buckets = most + spare - low + 1
    return [NUMBER, first, usual, low, buckets, 1, round(16 * unit)], buckets + 1


def _bits_reading(kind: int, values: Ints, first: int) -> tuple[list[int], int]:
    """Return the reading of a cell of the kind SET or PACKED, and how many inputs it takes."""
    bits = (values[:, None] >> np.arange(BITS)) & 1
    usual = int(np.bitwise_or.reduce((bits.mean(axis=0) > 0.5).astype(np.int64) << np.arange(BITS)))
    unit = max(2 * float(bits.sum(axis=1).std()), 1)
    digits = BITS // td_inputs.DIGIT_BITS if kind == PACKED else 0
    return [kind, first, usual, 0, 0, 0, round(16 * unit)], td_inputs.FIRST_DIGIT + digits * td_inputs.DIGIT_VALUES


@entry
def _play_at_random(
    rules: Rules, start: Ints, sample: Surveyed, positions: Ints, moves: Ints, points: Floats, stream: Ints
) -> bool:
    """Fill the sample, and return whether any move showed its maker something hidden. `positions` is scratch space."""
    state, before, view = positions[0], positions[1], positions[2]
    reveals = False
    steps = 0
    for match in range(MATCHES):
        if steps > STEPS:
            break
        copy(start, state)
        last_step = steps + LONGEST
        while running(state) and steps < last_step:
            seat = state[TURN]
            is_choice = seat != CHANCE and rules.legal(state, moves) > 1
            move = pick(rules, state, moves, draw(stream))
            copy(state, before)
            step(rules, state, move)
            steps += 1
            _count_changes(before, state, sample.changes)
            if not is_choice:
                continue
            if rules.hidden and not reveals:
                reveals = _goes_otherwise(rules, before, move, state, view, points, stream)
            if running(state):
                copy(state, view)
                rules.conceal(view, seat)
                _keep(view, seat, sample, stream)
        sample.lengths[match] = state[MOVES]
        if not running(state):
            settle(rules, state, points)
            for seat in range(rules.seats):
                sample.leads[RESULT, match, seat] = lead(rules, points, seat)
            rules.running_score(state, points)
            for seat in range(rules.seats):
                sample.leads[SCORE, match, seat] = lead(rules, points, seat)
    return reveals


@inlined
def _count_changes(before: Ints, after: Ints, changes: Floats) -> None:
    for cell in range(len(before)):
        old, new = before[cell], after[cell]
        if old != new and old != 0 and new != 0:
            changes[cell, CHANGED] += 1
            changes[cell, NESTED] += (old & new) == old or (old & new) == new
            changes[cell, RAISED] += new > old
            changes[cell, DISTANCE] += abs(float(new) - float(old))


@inlined
def _keep(view: Ints, seat: int, sample: Surveyed, stream: Ints) -> None:
    """Offer a view to the seat's sample, in which all that were offered are equally likely to stay."""
    seen = sample.seen[seat]
    row = seen if seen < VIEWS else below(draw(stream), seen + 1)
    if row < VIEWS:
        copy(view, sample.views[seat, row])
    sample.seen[seat] += 1


@inlined
def _goes_otherwise(
    rules: Rules, other: Ints, move: int, after: Ints, view: Ints, points: Floats, stream: Ints
) -> bool:
    """Return whether a move, which led from `other` to `after`, gives its maker another view or lead in another deal.

    That deal is made in `other`. `view` and `points` are scratch space.
    """
    seat = other[TURN]
    rules.conceal(other, seat)
    rules.resample(other, seat, stream)
    step(rules, other, move)
    if running(other) != running(after) or _lead_now(rules, other, seat, points) != _lead_now(
        rules, after, seat, points
    ):
        return True
    if not running(after):
        return False
    copy(after, view)
    rules.conceal(view, seat)
    rules.conceal(other, seat)
    for cell in range(len(view)):  # noqa: SIM110 (kernels have no generators)
        if other[cell] != view[cell]:
            return True
    return False


@inlined
def _lead_now(rules: Rules, state: Ints, seat: int, points: Floats) -> float:
    """Return the seat's lead in the payoffs of a finished match, or else in the running score, if there is one."""
    points[:] = 0.0
    if running(state):
        rules.running_score(state, points)
    else:
        settle(rules, state, points)
    return lead(rules, points, seat)
