"""Hold'em by Monte Carlo CFR with external sampling (Lanctot et al., 2009), on an abstraction of the cards.

All the betting is kept. Before the flop a seat knows its cards but for their suits. After it, it knows only their
*bucket*: how strong they are now, and how many outs they have. An information set is the betting and the bucket.

An iteration is one deal, in which one seat tries all its moves and the other draws one. It counts by its number, as in
linear CFR (Brown and Sandholm, 2019). Buckets cost more than an iteration, so several hands share each board, and every
two of them meet.
"""

import functools
import math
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

BETS = 3  # the moves: fold, call and raise
STREETS = 4  # the rounds of betting
LEVELS = 32  # the levels of a hand's strength
STARTING_HANDS = 169  # which is also room for each level with four classes of outs
RIVER, LINES = 1000, 10_000  # the first line of betting of the last round, and the number of lines
# The number of information sets, rounded up to whole vectors of weights.
SETS = LENGTH * math.ceil((RIVER * STARTING_HANDS + (LINES - RIVER) * LEVELS) / LENGTH)
# An information set has PLAYED weights: each move's probability from SHARES on, and its worth from WORTHS on.
SHARES, WORTHS, PLAYED = 0, BETS, 2 * BETS
# In training it has COLUMNS weighted totals: each move's gain, the mean gain, the visits, and each move's probability.
# A move's regret is its gain less the mean.
GAINS, MEAN, VISITS, SUMS, COLUMNS = 0, 3, 4, 5, 8
ILLEGAL, END, FIRST_LINE = -1, 0, 1  # what can follow a move: nothing, the end of the hand, or a line from 1 up
HANDS = 6  # the hands that share a board
MEETINGS = HANDS * (HANDS - 1)
PIECE = 20_000 * MEETINGS  # the iterations of one round of training


class _Betting(NamedTuple):
    """The tree of the betting. Each array has an entry for each line, which is a sequence of bets."""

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
def bucket(hole: int, board: int, street: int) -> int:
    """Return the class of the hole cards in a round. The levels lie closer among strong hands, which play on."""
    if street == 0:
        high = highest(ranks_of(hole))
        low = lowest(ranks_of(hole))
        return 13 * high + low if suit_with(hole, 2) else 13 * low + high
    beaten = strength(hole, board)
    fourth = beaten * beaten * beaten * beaten
    level = min(int(LEVELS * (beaten + fourth * fourth) / 2), LEVELS - 1)
    if street == STREETS - 1:  # no card is to come
        return level
    return level + LEVELS * min(outs(hole, board) // 4, 3)


@inlined
def _first_set(line: int) -> int:
    """Return the first information set of a line of betting. Its sets follow each other, one per bucket."""
    return min(line, RIVER) * STARTING_HANDS + max(line - RIVER, 0) * LEVELS


@inlined
def set_of(view: Ints) -> int:
    """Return the information set of the seat that acts."""
    return _first_set(view[LINE]) + bucket(view[HOLE + view[TURN]], view[BOARD], round_of(view[LINE]))


@functools.cache
def _betting() -> _Betting:
    """Build the tree of the betting by playing every line through the game's own rules."""
    betting = _Betting(
        seat=np.zeros(LINES, np.int64), after=np.full((LINES, BETS), ILLEGAL), stake=np.zeros((LINES, BETS), np.int64)
    )

    def enter(position: Position) -> int:
        while position.turn == CHANCE:
            dealt = int(position.state[HOLE : BOARD + 1].sum())
            position = position.after(lowest(PACK ^ dealt))  # any card that is still in the pack
        if position.over:
            return END
        line = position.state[LINE]
        seat = position.turn
        for move in position.legal():
            child = position.after(move)
            betting.after[line, move] = enter(child)
            betting.stake[line, move] = child.state[STAKE + seat]
        betting.seat[line] = seat
        return line

    enter(Position(holdem.build()))
    return betting


def _first(game: Game, plan: Plan) -> Trained:
    return _stage(np.zeros((SETS, COLUMNS)), 0)


def _rounds(game: Game, plan: Plan, stage: Trained, jobs: int | None) -> Generator[Trained, None, None]:
    """Yield the stage after each further PIECE of iterations. Training takes one thread, whatever `jobs` is."""
    scratch = _Scratch(
        stream=np.zeros(1, np.int64),
        boards=np.zeros(STREETS, np.int64),
        buckets=np.zeros((HANDS, STREETS), np.int64),
        ranks=np.zeros(HANDS, np.int64),
        lines=np.zeros(LINES, np.int64),
        origins=np.zeros(LINES, np.int64),
        values=np.zeros(BETS * LINES),
        shares=np.zeros(BETS),
    )
    while stage.matches < plan.matches:
        totals = stage.memory["totals"].copy()
        end = min(stage.matches + PIECE, plan.matches)
        _iterate(_betting(), totals, scratch, key_for(plan.seed, game.name, "cfr"), stage.matches, end)
        stage = _stage(totals, end)
        yield stage


def _stage(totals: Floats, done: int) -> Trained:
    """Return the stage that these totals stand for, after `done` iterations."""
    weights = packed(np.zeros((SETS * PLAYED // LENGTH, LENGTH), np.float32))
    _average(_betting(), totals, weights.view(np.float32).reshape(SETS, PLAYED))
    return Trained(weights, {"totals": totals}, done)


@entry
def _average(betting: _Betting, totals: Floats, played: NDArray[np.float32]) -> None:
    """Write the average strategy, which calls where it has never been, and each move's mean worth, or -1 if unknown."""
    for line in range(LINES):
        for at in range(_first_set(line), _first_set(line + 1)):
            row = totals[at]
            total = row[SUMS] + row[SUMS + 1] + row[SUMS + 2]
            for move in range(BETS):
                if total:
                    played[at, SHARES + move] = row[SUMS + move] / total
                else:
                    played[at, SHARES + move] = 1.0 if move == holdem.CALL else 0.0
                if row[VISITS] > 0 and betting.after[line, move] != ILLEGAL:
                    played[at, WORTHS + move] = (1 + row[GAINS + move] / row[VISITS] / MOST_CHIPS) / 2
                else:
                    played[at, WORTHS + move] = -1.0


@entry
def _iterate(betting: _Betting, totals: Floats, scratch: _Scratch, key: int, start: int, end: int) -> None:
    """Make the iterations from `start` to `end`. The first of them must begin a deal."""
    for index in range(start, end):
        meeting = index % MEETINGS
        if meeting == 0:
            scratch.stream[0] = number_at(key, index)
            _deal(scratch)
        own = meeting % HANDS
        other = (own + 1 + meeting // HANDS) % HANDS
        learner = (meeting + meeting // HANDS) % 2
        decisions = _explore(betting, totals, scratch, learner, own, other, index + 1.0)
        _review(betting, totals, scratch, decisions, own, index + 1.0)


@kernel
def _deal(scratch: _Scratch) -> None:
    """Deal a board and HANDS hands, and find their buckets. Cards are sets of bits: `|` joins and `^` takes away."""
    boards = scratch.boards
    for street in range(1, STREETS):
        cards = 3 if street == 1 else 1
        boards[street] = boards[street - 1] | some_of(PACK ^ boards[street - 1], cards, scratch.stream)
    whole_board = boards[STREETS - 1]
    pack = PACK ^ whole_board
    for hand in range(HANDS):
        hole = some_of(pack, 2, scratch.stream)
        pack ^= hole
        scratch.ranks[hand] = value_of(hole | whole_board)
        for street in range(STREETS):
            scratch.buckets[hand, street] = bucket(hole, boards[street], street)


@inlined
def _write_strategy(betting: _Betting, row: Floats, line: int, shares: Floats) -> None:
    """Write the present strategy at a row of the totals. It is proportional to the positive regrets."""
    total = 0.0
    for move in range(BETS):
        regret = max(row[GAINS + move] - row[MEAN], 1e-30)  # so that without positive regrets, all moves are equal
        shares[move] = regret if betting.after[line, move] != ILLEGAL else 0.0
        total += shares[move]
    for move in range(BETS):
        shares[move] /= total


@inlined
def _explore(
    betting: _Betting, totals: Floats, scratch: _Scratch, learner: int, own: int, other: int, weight: float
) -> int:
    """Follow each of the learner's moves to its next decision or to the end. Return how many entries that makes.

    The learner holds the hand `own`, and the opponent `other`. The first entry is no decision: its one move is to start
    the hand.
    """
    showdown = max(-1, min(scratch.ranks[own] - scratch.ranks[other], 1))  # 1 if the learner wins it, -1 if it loses
    entries = 1
    index = 0
    while index < entries:
        for move in range(BETS if index else 1):
            line = scratch.lines[index]
            following = betting.after[line, move] if index else FIRST_LINE
            value = betting.stake[line, move] * (-1 if move == FOLD else showdown)
            while following > END and betting.seat[following] != learner:
                row = totals[_first_set(following) + scratch.buckets[other, round_of(following)]]
                _write_strategy(betting, row, following, scratch.shares)
                for bet in range(BETS):
                    row[SUMS + bet] += weight * scratch.shares[bet]
                reply = drawn(scratch.shares, fraction(draw(scratch.stream)))
                value = betting.stake[following, reply] * (1 if reply == FOLD else showdown)
                following = betting.after[following, reply]
            scratch.values[BETS * index + move] = value
            if following > END:
                scratch.lines[entries] = following
                scratch.origins[entries] = BETS * index + move
                entries += 1
        index += 1
    return entries


@inlined
def _review(betting: _Betting, totals: Floats, scratch: _Scratch, entries: int, own: int, weight: float) -> None:
    """Carry the values back from the last decision to the first, and add them to the totals."""
    for index in range(entries - 1, 0, -1):
        line = scratch.lines[index]
        row = totals[_first_set(line) + scratch.buckets[own, round_of(line)]]
        _write_strategy(betting, row, line, scratch.shares)
        mean = 0.0
        for move in range(BETS):
            value = scratch.values[BETS * index + move]
            mean += scratch.shares[move] * value
            row[GAINS + move] += weight * value
        row[MEAN] += weight * mean
        row[VISITS] += weight
        scratch.values[scratch.origins[index]] = mean


def _refuses(game: Game) -> str | None:
    if game.apply is holdem.apply:
        return None
    return "cfr keeps a strategy only for holdem, and works out any other whenever it is to play"


HOLDEM_CFR = TrainingMethod(
    agent="cfr",
    version=1,
    plan=Plan(seed=1, matches=20_000_000, work=NO_CAP),
    refuses=_refuses,
    vectors=lambda game: SETS * PLAYED // LENGTH,
    first=_first,
    rounds=_rounds,
)
