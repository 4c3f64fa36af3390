"""Solitaire Yahtzee, solved by *cards*: the open boxes, the bonus for a further Yahtzee, and the upper sum.

The points still to come depend on nothing else between turns. Cards that differ only in the upper sum lie in one row
and are valued together, fullest cards first. What a box scores is asked of the game's own rules. The upper bonus is
counted at the end, so a row runs on past 63 with copies, and scoring an upper box is only a shift along the next row.
"""

import numpy as np

from simulate.compiler.bits import has
from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.core.agent import Mind
from simulate.core.game import TURN, Game
from simulate.core.rules import Rules, copy, rules_of
from simulate.games import yahtzee
from simulate.games._shared import five_dice as dice
from simulate.games.yahtzee import ALL_BOXES, GROUP, KEEP, ROLLS, UPPER_BONUS, UPPER_TARGET, YAHTZEE_BONUS
from simulate.solvers.solution import Progress, Solution, TooLargeError

OPEN, UPPER, TOTAL, EXTRA = (yahtzee.CARDS + cell for cell in range(yahtzee.CARD))
ROW = UPPER_TARGET + 1 + 5 * 6  # the upper sums up to the target, and room to score five sixes beyond it
GROUPS = len(dice.GROUPS)  # the sets of up to five dice that can be kept
HANDS = int(dice.FIRST_OF[5])  # the groups from this one on have five dice
ROLLS_A_TURN = 3
PIECES = 100  # calls into which the work is cut, for progress and Ctrl-C


def solve(game: Game, limit: int, progress: Progress) -> Solution:
    """Solve the game: find the expected points from every card under best play."""
    rows = []
    for boxes in range(1, ALL_BOXES + 1):
        upper_sums = _upper_sums(boxes)
        rows.append((boxes, 0, upper_sums))
        if not has(boxes, dice.YAHTZEE):  # the box is filled, so a further Yahtzee may earn the bonus
            rows.append((boxes, YAHTZEE_BONUS, upper_sums))
    cards = sum(upper_sums for _, _, upper_sums in rows)
    if cards > limit:
        raise TooLargeError(limit)
    to_come = np.zeros((2 * (ALL_BOXES + 1), ROW))
    to_come[:2, UPPER_TARGET:] = UPPER_BONUS
    rules = rules_of(game)
    state = game.start.copy()
    after = game.start.copy()
    moves = np.zeros(game.width, np.int64)
    room = np.zeros(GROUPS * (UPPER_TARGET + 1))
    pieces = np.array_split(np.array(rows), PIECES)
    for done, piece in enumerate(pieces, 1):
        _value_rows(rules, piece, to_come.ravel(), state, after, moves, room)
        progress(done / len(pieces))
    return Solution(
        worth=float(to_come[2 * ALL_BOXES, 0]) / rules.most,
        error=0.0,
        positions=cards,
        method="score cards",
        appraise=_appraise,
        keys=np.zeros(1, np.int64),
        learned=to_come.ravel(),
        scratch=(2 * len(game.start) + game.width, GROUPS),
    )


def _upper_sums(boxes: int) -> int:
    """Return how many upper sums, from 0 up, it takes to cover those of a card with these open boxes."""
    return min(UPPER_TARGET, sum(5 * (box + 1) for box in range(6) if not has(boxes, box))) + 1


@inlined
def _row(state: Ints) -> int:
    """Return where the row of the position's card begins. A set of open boxes has two: without and with the bonus."""
    with_bonus = 1 if state[EXTRA] > 0 else 0
    return int(ROW * (2 * state[OPEN] + with_bonus))


@entry
def _value_rows(rules: Rules, rows: Ints, to_come: Floats, state: Ints, after: Ints, moves: Ints, room: Floats) -> None:
    """Write the points to come for `rows`, each of which is the open boxes, the bonus and the upper sums."""
    for i in range(len(rows)):
        state[OPEN] = rows[i, 0]
        state[EXTRA] = rows[i, 1]
        sums = rows[i, 2]
        table = room[: GROUPS * sums].reshape(GROUPS, sums)
        _turn(rules, state, after, moves, to_come, table, ROLLS_A_TURN)
        for upper in range(ROW):
            to_come[_row(state) + upper] = table[dice.NO_DICE, min(upper, sums - 1)]


@kernel
def _turn(rules: Rules, state: Ints, after: Ints, moves: Ints, to_come: Floats, table: Floats, rolls: int) -> None:
    """Write the points to come from keeping each group with `rolls` left, for upper sums from the card's on.

    It changes the dice of `state`.
    """
    state[TURN] = 0
    state[ROLLS] = 0
    for hand in range(HANDS, GROUPS):
        state[GROUP] = hand
        best = table[hand]
        for upper in range(len(best)):
            best[upper] = 0.0
        for i in range(rules.legal(state, moves)):
            points, card = _scored(rules, state, after, moves[i])
            _raise_to(best, to_come[card:], points)
    for roll in range(rolls):
        if roll:
            _keep_the_best(table)
        _roll_the_rest(table)


@inlined
def _scored(rules: Rules, state: Ints, after: Ints, box: int) -> tuple[float, int]:
    """Return the points for a box, without the upper bonus, and the index of the card that it leaves."""
    copy(state, after)
    after[UPPER] = after[TOTAL] = 0
    rules.apply(after, box)
    return float(after[TOTAL]), _row(after) + state[UPPER] + after[UPPER]


@inlined
def _raise_to(best: Floats, other: Floats, gain: float) -> None:
    """Raise each of `best` to the corresponding one of `other` plus `gain`, where that is higher."""
    for upper in range(len(best)):
        value = other[upper] + gain
        before = best[upper]
        best[upper] = value if value > before else before


@inlined
def _keep_the_best(table: Floats) -> None:
    """Give each group the value of its best part."""
    for group in range(HANDS):
        for face in range(6):
            _raise_to(table[dice.WITH_ONE_MORE[group, face]], table[group], 0.0)


@inlined
def _roll_the_rest(table: Floats) -> None:
    """Give each group of fewer than five dice the mean value of the hands that it leads to."""
    for group in range(HANDS - 1, -1, -1):
        mean = table[group]
        for upper in range(len(mean)):
            mean[upper] = 0.0
        for face in range(6):
            more = table[dice.WITH_ONE_MORE[group, face]]
            for upper in range(len(mean)):
                mean[upper] += more[upper] * (1 / 6)


def _appraise(rules: Rules, state: Ints, mind: Mind, n: int) -> None:
    """Write the worth of each of `n` moves, as `Solution.appraise` describes."""
    size = len(state)
    table = mind.floats[-GROUPS:].reshape(GROUPS, 1)
    moves = mind.ints[-2 * size - rules.width :]
    trial = mind.ints[-2 * size : -size]
    after = mind.ints[-size:]
    if state[ROLLS]:
        copy(state, trial)
        _turn(rules, trial, after, moves, mind.learned, table, state[ROLLS])
        mind.work[0] += GROUPS
    banked = state[TOTAL]
    if state[UPPER] == UPPER_TARGET:  # the points to come count the upper bonus too
        banked -= UPPER_BONUS
    for i in range(n):
        move = mind.ints[i]
        if move >= KEEP:
            points = table[move - KEEP, 0]
        else:
            points, card = _scored(rules, state, after, move)
            points += mind.learned[card]
        mind.floats[i] = (banked + points) / rules.most
        mind.floats[n + i] = 0.0
    mind.work[0] += n
