"""Tables for Yahtzee's dice.

A *group* is up to five dice in no order, known by its index in GROUPS. A *hand* is a group of five.
"""

import itertools

import numpy as np

from simulate.compiler.jit import Floats, Ints

FACES = range(1, 7)
GROUPS = [group for n in range(6) for group in itertools.combinations_with_replacement(FACES, n)]
_INDEX = {group: index for index, group in enumerate(GROUPS)}
NO_DICE = 0  # the empty group
DICE_IN = np.array([len(group) for group in GROUPS])
FIRST_OF = np.searchsorted(DICE_IN, range(7))  # the groups of n dice run from FIRST_OF[n] up to FIRST_OF[n + 1]
_HANDS = range(FIRST_OF[5], len(GROUPS))
# By a group of fewer than five dice and a face less 1: the group with that die added.
WITH_ONE_MORE = np.array([[_INDEX[tuple(sorted((*group, face)))] for face in FACES] for group in GROUPS[: FIRST_OF[5]]])
MOST_KEEPS = 31  # every subset of five dice but the whole

UPPER_SECTION = ("ones", "twos", "threes", "fours", "fives", "sixes")
LOWER_SECTION = (
    "three-of-a-kind",
    "four-of-a-kind",
    "full-house",
    "small-straight",
    "large-straight",
    "yahtzee",
    "chance",
)
BOXES = UPPER_SECTION + LOWER_SECTION
FULL_HOUSE, SMALL_STRAIGHT, LARGE_STRAIGHT, YAHTZEE = range(8, 12)
FIXED_SCORES = {FULL_HOUSE: 25, SMALL_STRAIGHT: 30, LARGE_STRAIGHT: 40, YAHTZEE: 50}


def _longest_run(group: tuple[int, ...]) -> int:
    """Return the greatest number of consecutive faces among the dice."""
    longest = run = 0
    for face in FACES:
        run = run + 1 if face in group else 0
        longest = max(longest, run)
    return longest


def _scores(group: tuple[int, ...]) -> list[int]:
    """Return what the dice score in each box, in the order of BOXES."""
    counts = [group.count(face) for face in FACES]
    most_alike = max(counts)
    run = _longest_run(group)
    total = sum(group)
    upper = [face * group.count(face) for face in FACES]
    lower = [
        total if most_alike >= 3 else 0,
        total if most_alike >= 4 else 0,
        FIXED_SCORES[FULL_HOUSE] if most_alike == 3 and 2 in counts else 0,
        FIXED_SCORES[SMALL_STRAIGHT] if run >= 4 else 0,
        FIXED_SCORES[LARGE_STRAIGHT] if run == 5 else 0,
        FIXED_SCORES[YAHTZEE] if most_alike == 5 else 0,
        total,
    ]
    return upper + lower


def _face_box(group: tuple[int, ...]) -> int:
    """Return the bit of the upper box for the face of five of a kind, or 0 for any other dice."""
    if len(group) == 5 and len(set(group)) == 1:
        return 1 << (group[0] - 1)
    return 0


def _throws() -> Ints:
    """Return the group of every ordered throw of no dice, then of one die, and so on up to five."""
    levels = [np.array([NO_DICE])]
    for _ in range(5):
        levels.append(WITH_ONE_MORE[levels[-1]].ravel())
    return np.concatenate(levels)


def _keeps() -> tuple[Ints, Ints]:
    """Return, for each hand, the different groups of fewer than five dice that can be kept, and how many there are."""
    keeps = np.zeros((len(GROUPS), MOST_KEEPS), np.int64)
    keep_counts = np.zeros(len(GROUPS), np.int64)
    for hand in _HANDS:
        kept = sorted({_INDEX[part] for n in range(5) for part in itertools.combinations(GROUPS[hand], n)})
        keeps[hand, : len(kept)] = kept
        keep_counts[hand] = len(kept)
    return keeps, keep_counts


def _promises() -> Floats:
    """Return, by rolls left, group and box, the mean score of playing for that box alone.

    A group of fewer than five dice stands for the dice kept, with the others about to be rolled.
    """
    promises = np.zeros((3, *SCORES.shape))
    promises[0] = SCORES
    for rolls in (1, 2):
        means = promises[rolls]
        means[:] = promises[rolls - 1]
        for n in range(4, -1, -1):  # dice kept are worth the mean over the faces of one more die
            groups = slice(FIRST_OF[n], FIRST_OF[n + 1])
            means[groups] = means[WITH_ONE_MORE[groups]].mean(axis=1)
        best_keep = means[KEEPS[_HANDS]].max(axis=1)
        means[_HANDS] = np.maximum(means[_HANDS], best_keep)
    return promises


SCORES = np.array([_scores(group) for group in GROUPS], np.int16)  # by group and box
_JOKER_BOXES = [FULL_HOUSE, SMALL_STRAIGHT, LARGE_STRAIGHT]
JOKER_SCORES = np.zeros(len(BOXES), np.int64)  # by box, what a joker adds to five of a kind's own score
JOKER_SCORES[_JOKER_BOXES] = [FIXED_SCORES[box] for box in _JOKER_BOXES]
FACE_BOX = np.array([_face_box(group) for group in GROUPS])

THROWS = _throws().astype(np.int16)
ORDERS = 6 ** np.arange(6)  # the number of ordered throws of n dice
FIRST_THROW = np.cumsum(ORDERS) - ORDERS  # where the throws of n dice begin in THROWS
WEIGHTS = np.bincount(THROWS).astype(np.float64)  # by group, the number of ordered throws that give it

# A group's code has a digit in base 6 for each of the faces 1 to 5, which counts the dice that show it. The code of two
# groups together is the sum of their codes. A code identifies a hand, whose remaining dice must be sixes.
CODES = np.array([sum(6 ** (face - 1) for face in group if face < 6) for group in GROUPS])
HAND_OF_CODE = np.zeros(CODES.max() + 1, np.int16)
HAND_OF_CODE[CODES[_HANDS]] = _HANDS

_keep_table, KEEP_COUNTS = _keeps()
KEEPS = _keep_table.astype(np.int16)
PROMISES = _promises().astype(np.float32)
