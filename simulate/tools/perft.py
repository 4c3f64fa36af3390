"""Counting move sequences, the usual check on a game's rules."""

import numpy as np

from simulate.compiler.jit import INT, INTS, Ints, compiled
from simulate.core.position import Position
from simulate.core.rules import RULES, Rules, copy, rules_of, running, step

_STEPS_PER_CALL = 200_000  # then Python gets a turn, so that Ctrl-C works


def perft(position: Position, depth: int) -> list[int]:
    """Return the number of move sequences of each length from 1 to `depth`. A chance outcome counts as a move."""
    counts = np.zeros(depth, np.int64)
    left = np.zeros(depth, np.int64)
    if position.over:
        return [0] * depth
    rules = rules_of(position.game)
    states = np.tile(position.state, (depth, 1))
    moves = np.zeros((depth, rules.width), np.int64)
    counts[0] = left[0] = rules.legal(states[0], moves[0])
    walk = compiled(_walk, INT(RULES, INT[:, ::1], INT[:, ::1], INTS, INTS, INT))
    level = 0
    while level >= 0:
        level = walk(rules, states, moves, left, counts, level)
    return [int(count) for count in counts]


def _walk(rules: Rules, states: Ints, moves: Ints, left: Ints, counts: Ints, level: int) -> int:
    """Go on with a depth-first walk that has `left[level]` moves still to try. Return its new level, -1 at the end."""
    for _ in range(_STEPS_PER_CALL):
        if level < 0:
            break
        if left[level] == 0 or level + 1 == len(counts):
            level -= 1
            continue
        left[level] -= 1
        child = states[level + 1]
        copy(states[level], child)
        step(rules, child, moves[level, left[level]])
        if running(child):
            level += 1
            left[level] = rules.legal(child, moves[level])
            counts[level] += left[level]
    return level
