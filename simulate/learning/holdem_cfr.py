"""Hold'em by Monte Carlo CFR with external sampling (Lanctot et al., 2009), on an abstraction of the cards.

All the betting is kept. Before the flop a seat knows its cards but for their suits. After it, it knows only their
*bucket*: how strong they are now, and how many outs they have. An information set is the betting and the bucket.

An iteration is one deal, in which one seat tries all its moves and the other draws one. It counts by its number, as in
linear CFR (Brown and Sandholm, 2019). Buckets cost more than an iteration, so several hands share each board, and every
two of them meet.
"""

import functools
from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulate.compiler.bits import highest, lowest
from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.compiler.vectors import LENGTH, packed
from simulate.core.game import CHANCE, NO_CAP, TURN, Game
from simulate.core.position import Position
from simulate.core.rng import draw, fraction, key_for, number_at
from simulate.games import holdem
from simulate.games._shared.cards import PACK, ranks_of, some_of
from simulate.games._shared.poker_hands import outs, strength, suit_with, value_of
from simulate.games.holdem import BOARD, FOLD, HOLE, LINE, MOST_CHIPS, STAKE, round_of
from simulate.learning.methods import Plan, Trained, TrainingMethod
from simulate.solvers.infosets import drawn

LEVELS = 32  # of strength
STARTING_HANDS = 169  # which is also room for each level with four classes of outs
RIVER, LINES = 1000, 10_000  # the first line of betting of the last round, and the end of them
SETS = -(-(RIVER * STARTING_HANDS + (LINES - RIVER) * LEVELS) // LENGTH) * LENGTH
SHARES, WORTHS, PLAYED = 0, 3, 6  # the weights of an information set: each move's probability, and its worth
GAINS, MEAN, VISITS, SUMS, COLUMNS = 0, 3, 4, 5, 8  # its weighted totals. A regret is a move's gain less the mean
ILLEGAL, END = -1, 0  # in place of a line
HANDS = 6  # to a board
MEETINGS = HANDS * (HANDS - 1)
PIECE = 20_000 * MEETINGS  # iterations


class _Betting(NamedTuple):
    """An entry per line of betting."""

    seat: Ints
    after: Ints  # by move: the next line
    stake: Ints  # by move: the mover's chips in the pot


class _Scratch(NamedTuple):
    """A deal, and an entry for each of the learner's decisions in it."""

    stream: Ints
    boards: Ints  # by round
    buckets: Ints  # by hand and round
    ranks: Ints  # by hand, at a showdown
    lines: Ints
    origins: Ints  # the cell of `values` that leads there
    values: Floats  # three cells each
    shares: Floats  # of one decision


@kernel
def bucket(hole: int, board: int, now: int) -> int:
    """The class of the hole cards in a round. The levels of strength lie closer among strong hands, which play on."""
    if now == 0:
        high, low = highest(ranks_of(hole)), lowest(ranks_of(hole))
        return 13 * high + low if suit_with(hole, 2) else 13 * low + high
    beaten = strength(hole, board)
    fourth = beaten * beaten * beaten * beaten
    level = min(int(LEVELS * (beaten + fourth * fourth) / 2), LEVELS - 1)
    return level if now == 3 else level + LEVELS * min(outs(hole, board) // 4, 3)


@inlined
def _first_set(line: int) -> int:
    return min(line, RIVER) * STARTING_HANDS + max(line - RIVER, 0) * LEVELS


@inlined
def set_of(view: Ints) -> int:
    """The information set of the seat that acts."""
    return _first_set(view[LINE]) + bucket(view[HOLE + view[TURN]], view[BOARD], round_of(view[LINE]))


@functools.cache
def _betting() -> _Betting:
    betting = _Betting(np.zeros(LINES, np.int64), np.full((LINES, 3), ILLEGAL), np.zeros((LINES, 3), np.int64))

    def enter(position: Position) -> int:
        while position.turn == CHANCE:
            position = position.after(lowest(PACK ^ int(position.state[HOLE : BOARD + 1].sum())))
        if position.over:
            return END
        line, seat = position.state[LINE], position.turn
        for move in position.legal():
            child = position.after(move)
            betting.after[line, move], betting.stake[line, move] = enter(child), child.state[STAKE + seat]
        betting.seat[line] = seat
        return line

    enter(Position(holdem.build()))
    return betting


def _first(game: Game, plan: Plan) -> Trained:
    return _stage(np.zeros((SETS, COLUMNS)), 0)


def _rounds(game: Game, plan: Plan, stage: Trained, jobs: int | None) -> Generator[Trained, None, None]:
    def ints(*shape: int) -> Ints:
        return np.zeros(shape, np.int64)

    deal = ints(1), ints(4), ints(HANDS, 4), ints(HANDS)
    scratch = _Scratch(*deal, ints(LINES), ints(LINES), np.zeros(3 * LINES), np.zeros(3))
    while stage.matches < plan.matches:
        totals, end = stage.memory["totals"].copy(), min(stage.matches + PIECE, plan.matches)
        _iterate(_betting(), totals, scratch, key_for(plan.seed, game.name, "cfr"), stage.matches, end)
        yield (stage := _stage(totals, end))


def _stage(totals: Floats, done: int) -> Trained:
    weights = packed(np.zeros((SETS * PLAYED // LENGTH, LENGTH), np.float32))
    _average(_betting(), totals, weights.view(np.float32).reshape(SETS, PLAYED))
    return Trained(weights, {"totals": totals}, done)


@entry
def _average(betting: _Betting, totals: Floats, played: NDArray[np.float32]) -> None:
    """Write the average strategy, which calls where it has never been, and each move's mean worth, or -1."""
    for line in range(LINES):
        for at in range(_first_set(line), _first_set(line + 1)):
            row = totals[at]
            total = row[SUMS] + row[SUMS + 1] + row[SUMS + 2]
            for move in range(3):
                known = row[VISITS] > 0 and betting.after[line, move] != ILLEGAL
                played[at, SHARES + move] = row[SUMS + move] / total if total else 1.0 * (move == holdem.CALL)
                played[at, WORTHS + move] = (1 + row[GAINS + move] / row[VISITS] / MOST_CHIPS) / 2 if known else -1.0


@entry
def _iterate(betting: _Betting, totals: Floats, scratch: _Scratch, key: int, start: int, end: int) -> None:
    """Make these iterations, of which the first begins a deal."""
    for index in range(start, end):
        meeting = index % MEETINGS
        if meeting == 0:
            scratch.stream[0] = number_at(key, index)
            _deal(scratch)
        own = meeting % HANDS
        other, learner = (own + 1 + meeting // HANDS) % HANDS, (meeting + meeting // HANDS) % 2
        decisions = _explore(betting, totals, scratch, learner, own, other, index + 1.0)
        _review(betting, totals, scratch, decisions, own, index + 1.0)


@kernel
def _deal(scratch: _Scratch) -> None:
    boards, stream = scratch.boards, scratch.stream
    for now in range(1, 4):
        boards[now] = boards[now - 1] | some_of(PACK ^ boards[now - 1], 3 if now == 1 else 1, stream)
    rest = PACK ^ boards[3]
    for hand in range(HANDS):
        hole = some_of(rest, 2, stream)
        rest, scratch.ranks[hand] = rest ^ hole, value_of(hole | boards[3])
        for now in range(4):
            scratch.buckets[hand, now] = bucket(hole, boards[now], now)


@inlined
def _present(betting: _Betting, row: Floats, line: int, shares: Floats) -> None:
    """Write the present strategy at a row of the totals. It follows the regrets above 0."""
    total = 0.0
    for move in range(3):
        shares[move] = max(row[GAINS + move] - row[MEAN], 1e-30) * (betting.after[line, move] != ILLEGAL)
        total += shares[move]
    for move in range(3):
        shares[move] /= total


@inlined
def _explore(
    betting: _Betting, totals: Floats, scratch: _Scratch, learner: int, own: int, other: int, weight: float
) -> int:
    """Follow each of the learner's moves to its next decision or to the end. Returns how many entries that makes.

    The first entry is no decision. Its one move is to start the hand.
    """
    lead, listed, index = max(-1, min(scratch.ranks[own] - scratch.ranks[other], 1)), 1, 0
    while index < listed:
        for move in range(3 if index else 1):
            line = scratch.lines[index]
            following = betting.after[line, move] if index else 1
            value = betting.stake[line, move] * (-1 if move == FOLD else lead)
            while following > END and betting.seat[following] != learner:
                row = totals[_first_set(following) + scratch.buckets[other, round_of(following)]]
                _present(betting, row, following, scratch.shares)
                for each in range(3):
                    row[SUMS + each] += weight * scratch.shares[each]
                reply = drawn(scratch.shares, fraction(draw(scratch.stream)))
                value = betting.stake[following, reply] * (1 if reply == FOLD else lead)
                following = betting.after[following, reply]
            scratch.values[3 * index + move] = value
            if following > END:
                scratch.lines[listed], scratch.origins[listed] = following, 3 * index + move
                listed += 1
        index += 1
    return listed


@inlined
def _review(betting: _Betting, totals: Floats, scratch: _Scratch, listed: int, own: int, weight: float) -> None:
    """Carry the values back from the last decision to the first, and add them to the totals."""
    for index in range(listed - 1, 0, -1):
        line, mean = scratch.lines[index], 0.0
        row = totals[_first_set(line) + scratch.buckets[own, round_of(line)]]
        _present(betting, row, line, scratch.shares)
        for move in range(3):
            mean += scratch.shares[move] * scratch.values[3 * index + move]
            row[GAINS + move] += weight * scratch.values[3 * index + move]
        row[MEAN] += weight * mean
        row[VISITS] += weight
        scratch.values[scratch.origins[index]] = mean


def _refuses(game: Game) -> str | None:
    only = "cfr keeps a strategy only for holdem, and works out any other whenever it is to play"
    return None if game.apply is holdem.apply else only


HOLDEM_CFR = TrainingMethod(
    "cfr", 1, Plan(1, 20_000_000, NO_CAP), _refuses, lambda game: SETS * PLAYED // LENGTH, _first, _rounds
)
