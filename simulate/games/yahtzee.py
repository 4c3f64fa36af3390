"""Yahtzee for 1 to 5 `players`: thirteen turns of up to three rolls of five dice, each scored in a box of its own.

An upper section of 63 or more earns 35. Once the Yahtzee box is filled, a further Yahtzee earns 100 if that box holds
50, and is a joker if the upper box of its face is filled too: it then counts as a full house or a straight. With
`forced_joker`, the printed rule, it must go in its upper box if that is open, and else in a lower box if one is.
Without, it may go in any open box. The highest total wins; a lone player's payoff is the points.

A move is a box, such as `full-house`, or the dice to keep, such as `keep-336` and `keep-none`.
"""

import numpy as np

from simulate.compiler.bits import count, has, lowest, nth, without_lowest
from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.game import BODY, CHANCE, OVER, TURN, Game, SelfSolving, new_state, prospects
from simulate.core.rng import below
from simulate.games import functions_in
from simulate.games._shared import five_dice as dice
from simulate.games._shared.seats import next_seat
from simulate.games._shared.sets import list_word
from simulate.specs import within

PLAYERS, FORCED_JOKER, MOVER = range(BODY, BODY + 3)
GROUP = MOVER + 1  # the five dice, or before a roll those kept, as an index in `dice.GROUPS`
ROLLS = GROUP + 1  # left in this turn
CARDS = ROLLS + 1  # each seat has a score card of CARD cells from here:
OPEN = 0  # a bit for each box that is not filled
UPPER = 1  # the sum of the upper section, up to UPPER_TARGET
TOTAL = 2  # all points
EXTRA = 3  # the bonus that a further Yahtzee would earn
CARD = 4

KEEP = len(dice.BOXES)  # a move is a box, or this plus the group to keep
ALL_BOXES = (1 << KEEP) - 1
LOWER_BOXES = ALL_BOXES - 0b111111
ROLLS_PER_TURN = 3
UPPER_TARGET, UPPER_BONUS = 63, 35
YAHTZEE_BONUS = 100
MOST_POINTS = 1575
MOST_OUTCOMES = 252  # the different rolls of five dice
PAR = np.array([2, 5, 8.5, 12, 15.5, 19, 21.5, 13, 22.5, 29.5, 32.5, 17, 22])  # about a box's mean under good play


def build(players: int = 2, forced_joker: bool = True) -> Game:
    within("players", players, 1, 5)
    start = new_state(CARDS + CARD * players, CHANCE)
    start[PLAYERS] = players
    start[FORCED_JOKER] = forced_joker
    start[ROLLS] = ROLLS_PER_TURN
    start[CARDS + OPEN :: CARD] = ALL_BOXES
    game = Game(
        start=start,
        width=MOST_OUTCOMES,
        seats=players,
        chance=True,
        amounts=(0, MOST_POINTS) if players == 1 else None,
        **functions_in(globals()),
    )
    return SelfSolving(**vars(game), solver="simulate.solvers.solitaire_yahtzee") if players == 1 else game


@inlined
def _further_yahtzee(state: Ints, boxes: int) -> int:
    """Return the bit of the dice's upper box if they are a Yahtzee and the Yahtzee box is filled, and else 0."""
    return 0 if has(boxes, dice.YAHTZEE) else dice.FACE_BOX[state[GROUP]]


@inlined
def _boxes(state: Ints) -> int:
    """Return the set of boxes in which the dice may be scored."""
    boxes = state[CARDS + CARD * state[MOVER] + OPEN]
    face_box = _further_yahtzee(state, boxes)
    if face_box and state[FORCED_JOKER]:
        if boxes & face_box:
            return face_box
        if boxes & LOWER_BOXES:
            return boxes & LOWER_BOXES
    return boxes


@inlined
def _keep_count(state: Ints) -> int:
    """Return the number of different groups of dice that the mover can keep for a further roll."""
    return dice.KEEP_COUNTS[state[GROUP]] if state[ROLLS] else 0


def legal(state: Ints, moves: Ints) -> int:
    group = state[GROUP]
    if state[TURN] == CHANCE:
        rolled = 5 - dice.DICE_IN[group]
        first, end = dice.FIRST_OF[rolled], dice.FIRST_OF[rolled + 1]
        for outcome in range(first, end):
            moves[outcome - first] = outcome
        return end - first
    keeps = _keep_count(state)
    for i in range(keeps):
        moves[i] = KEEP + dice.KEEPS[group, i]
    return list_word(_boxes(state), 0, moves, keeps)


def weight(state: Ints, outcome: int) -> float:
    return dice.WEIGHTS[outcome]


def sample(state: Ints, moves: Ints, number: int) -> int:
    group = state[GROUP]
    if state[TURN] == CHANCE:
        rolled = 5 - dice.DICE_IN[group]
        return int(dice.THROWS[dice.FIRST_THROW[rolled] + below(number, dice.ORDERS[rolled])])
    keeps = _keep_count(state)
    boxes = _boxes(state)
    index = below(number, keeps + count(boxes))
    if index < keeps:
        return KEEP + int(dice.KEEPS[group, index])
    return nth(boxes, index - keeps)


def apply(state: Ints, move: int) -> None:
    seat = state[MOVER]
    if state[TURN] == CHANCE:
        state[GROUP] = dice.HAND_OF_CODE[dice.CODES[state[GROUP]] + dice.CODES[move]]  # the dice kept and those rolled
        state[ROLLS] -= 1
        state[TURN] = seat
    elif move >= KEEP:
        state[GROUP] = move - KEEP
        state[TURN] = CHANCE
    else:
        _score(state, CARDS + CARD * seat, move)
        state[MOVER] = next_seat(seat, state[PLAYERS])
        state[GROUP] = dice.NO_DICE
        state[ROLLS] = ROLLS_PER_TURN
        state[TURN] = CHANCE if state[CARDS + CARD * state[MOVER] + OPEN] else OVER


@inlined
def _score(state: Ints, card: int, box: int) -> None:
    """Score the dice in a box of the score card that begins at cell `card`, with any bonus."""
    boxes = state[card + OPEN]
    points = int(dice.SCORES[state[GROUP], box])
    state[card + OPEN] = boxes ^ (1 << box)
    state[card + TOTAL] += points
    face_box = _further_yahtzee(state, boxes)
    if face_box:
        state[card + TOTAL] += state[card + EXTRA]
        if not boxes & face_box:
            state[card + TOTAL] += dice.JOKER_SCORES[box]
    if box == dice.YAHTZEE and points > 0:
        state[card + EXTRA] = YAHTZEE_BONUS
    if not has(LOWER_BOXES, box) and state[card + UPPER] < UPPER_TARGET:
        state[card + UPPER] = min(state[card + UPPER] + points, UPPER_TARGET)
        if state[card + UPPER] == UPPER_TARGET:
            state[card + TOTAL] += UPPER_BONUS


def payoffs(state: Ints, out: Floats) -> None:
    for seat in range(state[PLAYERS]):
        out[seat] = state[CARDS + CARD * seat + TOTAL]


running_score = payoffs


def evaluate(state: Ints, seat: int) -> float:
    """Judge by the seat's likely total: against the best rival's, or for a lone player against the most possible."""
    ours = _forecast(state, seat)
    if state[PLAYERS] == 1:
        return 2 * ours / MOST_POINTS - 1
    rival = 0.0
    for other in range(state[PLAYERS]):
        if other != seat:
            rival = max(rival, _forecast(state, other))
    three_in_four = 10 + 4 * count(state[CARDS + CARD * seat + OPEN])  # the lead that is taken to score 75%
    return prospects((ours - rival) / three_in_four, 0)


@kernel
def _forecast(state: Ints, seat: int) -> float:
    """Return the seat's likely total.

    To its points this adds its chance of the bonus, par for its open boxes, and what its dice promise over par.
    """
    card = CARDS + CARD * seat
    boxes = state[card + OPEN]
    total = float(state[card + TOTAL])

    open_faces = 0  # the sum of the faces whose upper boxes are open
    for face in range(1, 7):
        if has(boxes, face - 1):
            open_faces += face
    shortfall = UPPER_TARGET - state[card + UPPER]
    upper_weight = 1.0
    if 0 < shortfall <= 5 * open_faces:  # the bonus is still in play, and three of each face give it an even chance
        outlook = prospects((3 * open_faces - shortfall) / (2 + 0.4 * open_faces), 0)
        total += UPPER_BONUS * (1 + outlook) / 2
        upper_weight = 2.0

    has_rolled = seat == state[MOVER] and state[ROLLS] < ROLLS_PER_TURN
    best_gain = -np.inf
    while boxes:
        box = lowest(boxes)
        boxes = without_lowest(boxes)
        total += PAR[box]
        if has_rolled:
            over_par = dice.PROMISES[state[ROLLS], state[GROUP], box] - PAR[box]
            best_gain = max(best_gain, over_par if has(LOWER_BOXES, box) else upper_weight * over_par)
    return max(total + best_gain, 0.0) if has_rolled else total


def _digits(group: int) -> str:
    """Return a group of dice as text, such as `336`."""
    return "".join(map(str, dice.GROUPS[group])) or "none"


def picture(state: Ints) -> str:
    lines = []
    for seat in range(state[PLAYERS]):
        card = state[CARDS + CARD * seat :]
        boxes = " ".join(name for box, name in enumerate(dice.BOXES) if has(card[OPEN], box)) or "none"
        lines.append(f"seat {seat + 1}: {card[TOTAL]} points, upper {card[UPPER]}/{UPPER_TARGET}, open: {boxes}")
    if state[TURN] != OVER:
        lines.append(f"seat {state[MOVER] + 1} has dice {_digits(state[GROUP])}, rolls left: {state[ROLLS]}")
    return "\n".join(lines)


def move_name(state: Ints, move: int) -> str:
    if state[TURN] == CHANCE:
        return _digits(move)
    return f"keep-{_digits(move - KEEP)}" if move >= KEEP else dice.BOXES[move]
