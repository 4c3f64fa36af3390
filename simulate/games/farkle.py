"""Farkle for 2 to 6 `players`: a race to `target` points with six dice, scored by the doubling table.

A turn starts with a throw of all six. The player sets aside one or more dice that score, and then banks the turn's
points or throws the rest, or all six again if none is left. A throw in which nothing scores loses the turn's points.
Any amount may be banked. Once a player has banked the target, each other has one more turn, and the highest total wins.

Dice score only with others of the same throw. A 1 is 100 and a 5 is 50. Three of a kind are 100 times their face, or
1,000 for 1s, and each further die of the kind doubles that. Six dice together may instead be a straight for 1,500,
three different pairs for 1,000, or, if nothing else among them scores, 500.

Moves read `keep-155`, and then `roll` or `bank`.
"""

import itertools
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.game import BODY, CHANCE, MAX_SEATS, OVER, TURN, Game, new_state
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.specs import within

# The cells of a position.
PLAYERS = BODY
TARGET = PLAYERS + 1
MOVER = TARGET + 1  # the seat whose turn it is, also while the dice are thrown
DICE = MOVER + 1  # the number of dice in the next throw
THROWN = DICE + 1  # the group that was thrown, until the mover has set dice aside, and then NO_DICE
TOTAL = THROWN + 1  # the points of this turn
BANKED = TOTAL + 1  # for each seat, its points

ROLL, BANK = 0, 1  # the moves after dice have been set aside
ALL_DICE = 6
FACES = range(1, 7)

SINGLE_POINTS = {1: 100, 5: 50}
TRIPLE_POINTS = {1: 1000, 2: 200, 3: 300, 4: 400, 5: 500, 6: 600}
STRAIGHT_POINTS = 1500
THREE_PAIRS_POINTS = 1000
NOTHING_POINTS = 500

# A *group* is up to six dice in no order, and is known by its index in GROUPS. An outcome is the group that is thrown,
# and a move that sets dice aside is the group that is kept.
GROUPS = [group for size in range(ALL_DICE + 1) for group in itertools.combinations_with_replacement(FACES, size)]
NO_DICE = GROUPS.index(())
SIZES = np.array([len(group) for group in GROUPS])
FIRST_GROUP = np.searchsorted(SIZES, range(ALL_DICE + 2))  # by number of dice
_FACE_COUNTS = np.array([[group.count(face) for face in FACES] for group in GROUPS], np.int8)


def _points_of_face(face: int, dice: int) -> int:
    """Return what so many dice of one face score."""
    if dice >= 3:
        return TRIPLE_POINTS[face] * 2 ** (dice - 3)
    return dice * SINGLE_POINTS.get(face, 0)


def _points(group: tuple[int, ...]) -> int:
    """Return what some dice score when they are set aside together, or 0 if one of them adds nothing."""
    dice_by_face = Counter(group)
    if len(dice_by_face) == ALL_DICE:
        return STRAIGHT_POINTS
    if list(dice_by_face.values()) == [2, 2, 2]:
        return THREE_PAIRS_POINTS
    points_by_face = [_points_of_face(face, dice) for face, dice in dice_by_face.items()]
    if len(group) == ALL_DICE and not any(points_by_face):
        return NOTHING_POINTS
    if not all(points_by_face):
        return 0
    return sum(points_by_face)


POINTS = np.array([_points(group) for group in GROUPS])


def _tabulate_keeps() -> tuple[NDArray[np.int16], Ints]:
    """Tabulate the scoring groups that can be kept from each group.

    Returns a row for each group, which begins with those parts, and the number of the parts in each row.
    """
    scoring = np.flatnonzero(POINTS)
    contains = (_FACE_COUNTS[:, None] >= _FACE_COUNTS[scoring]).all(axis=2)  # by group and scoring group
    keep_counts = contains.sum(axis=1)
    contained_first = np.argsort(~contains, axis=1, kind="stable")
    keeps = scoring[contained_first[:, : keep_counts.max()]]
    return keeps.astype(np.int16), keep_counts


def _tabulate_throws() -> NDArray[np.int16]:
    """List the group of every ordered throw: the one throw of no dice, the 6 of one die, the 36 of two, and so on."""
    # The code of some dice has a digit in base 7 for each face, with the number of dice that show it.
    code_of_face = 7 ** np.arange(len(FACES))
    group_of_code = np.zeros(7 ** len(FACES), np.int16)
    group_of_code[_FACE_COUNTS @ code_of_face] = range(len(GROUPS))

    codes_by_size = [np.zeros(1, np.int64)]
    for _ in range(ALL_DICE):
        with_one_more_die = np.add.outer(codes_by_size[-1], code_of_face)
        codes_by_size.append(with_one_more_die.ravel())
    return group_of_code[np.concatenate(codes_by_size)]


KEEPS, KEEP_COUNTS = _tabulate_keeps()
THROWS = _tabulate_throws()
WEIGHTS = np.bincount(THROWS).astype(np.float64)  # by group, the number of ordered throws that give it
THROW_COUNTS = len(FACES) ** np.arange(ALL_DICE + 1)  # by number of dice
FIRST_THROW = np.cumsum(THROW_COUNTS) - THROW_COUNTS  # by number of dice, where its throws begin in THROWS


def build(players: int = 2, target: int = 10_000) -> Game:
    within("players", players, 2, MAX_SEATS)
    within("target", target, 50, 100_000)
    start = new_state(BANKED + players, CHANCE)
    start[PLAYERS] = players
    start[TARGET] = target
    start[DICE] = ALL_DICE
    return Game(
        start=start,
        width=int(np.count_nonzero(SIZES == ALL_DICE)),
        seats=players,
        chance=True,
        cap=players * (target + 1000),
        **functions_in(globals()),
    )


def legal(state: Ints, moves: Ints) -> int:
    thrown = state[THROWN]
    if thrown != NO_DICE:
        for i in range(KEEP_COUNTS[thrown]):
            moves[i] = KEEPS[thrown, i]
        return int(KEEP_COUNTS[thrown])
    if state[TURN] == CHANCE:
        first = FIRST_GROUP[state[DICE]]
        outcomes = FIRST_GROUP[state[DICE] + 1] - first
        for i in range(outcomes):
            moves[i] = first + i
        return int(outcomes)
    moves[0] = ROLL
    moves[1] = BANK
    return 2


def weight(state: Ints, outcome: int) -> float:
    return WEIGHTS[outcome]


def sample(state: Ints, moves: Ints, number: int) -> int:
    if state[TURN] == CHANCE:
        dice = state[DICE]
        return int(THROWS[FIRST_THROW[dice] + below(number, THROW_COUNTS[dice])])
    thrown = state[THROWN]
    if thrown != NO_DICE:
        return int(KEEPS[thrown, below(number, KEEP_COUNTS[thrown])])
    return below(number, 2)


def apply(state: Ints, move: int) -> None:
    if state[TURN] == CHANCE:
        if KEEP_COUNTS[move]:
            state[THROWN] = move
            state[TURN] = state[MOVER]
        else:  # nothing scores
            _end_turn(state)
    elif state[THROWN] != NO_DICE:
        dice_left = state[DICE] - SIZES[move]
        state[TOTAL] += POINTS[move]
        state[THROWN] = NO_DICE
        state[DICE] = dice_left if dice_left else ALL_DICE
    elif move == ROLL:
        state[TURN] = CHANCE
    else:
        state[BANKED + state[MOVER]] += state[TOTAL]
        _end_turn(state)


@inlined
def _end_turn(state: Ints) -> None:
    """Pass the dice on. The match is over when they come back to a seat that has reached the target."""
    next_seat = state[MOVER] + 1
    if next_seat == state[PLAYERS]:
        next_seat = 0
    state[MOVER] = next_seat
    state[DICE] = ALL_DICE
    state[TOTAL] = 0
    state[TURN] = OVER if state[BANKED + next_seat] >= state[TARGET] else CHANCE


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[PLAYERS]):
        out[seat] = state[BANKED + seat]


running_score = payoffs


def _faces_text(group: int) -> str:
    return "".join(map(str, GROUPS[group]))


def picture(state: Ints) -> str:
    lines = [f"seat {seat + 1}: {points} of {state[TARGET]}" for seat, points in enumerate(state[BANKED:])]
    if state[TURN] != OVER:
        dice = f"dice to throw: {state[DICE]}" if state[THROWN] == NO_DICE else f"threw {_faces_text(state[THROWN])}"
        lines[state[MOVER]] += f", has {state[TOTAL]} this turn, {dice}"
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return _faces_text(move)
    if state[THROWN] != NO_DICE:
        return f"keep-{_faces_text(move)}"
    return "roll" if move == ROLL else "bank"
