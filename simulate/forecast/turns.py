"""How much there is to choose in a match, counted by whole turns.

A turn is all the steps that a seat makes in a row. One author writes it as one move and another as four, so its bits of
choice are those of the different positions in which it can end. A surprise is what keeps a player from planning
ahead from one choice to the next: a chance event between them, or anything hidden.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import scramble
from simulate.core.rules import Rules, copy, running, step, total_weight

# What is counted in a match: the turns with a choice, their bits of choice, the bits of chance, and the surprises.
TURNS, BITS, CHANCE_BITS, SURPRISES, COUNTS = range(5)

MOST_STEPS = 16  # a longer turn counts as several
MOST_NODES = 2048  # of one turn's tree, beyond which its steps' bits are added up
TOO_MANY = 0  # in place of a number of endings
PARENT, MOVE, DEPTH, ENDS, NODE_FIELDS = range(5)
KEY, SEARCH, SLOT_FIELDS = range(3)


class TurnTree(NamedTuple):
    """Scratch space for the tree of one turn."""

    nodes: Ints  # a row each: PARENT, MOVE, DEPTH and whether it ENDS the turn
    keys: Ints  # a hash table of the positions met, with a row each: the key, and the search that met it
    searches: Ints  # one cell
    work: Ints  # one cell
    state: Ints
    here: Ints  # the position of the node in hand
    there: Ints  # the position of one of its children
    moves: Ints
    path: Ints

    @classmethod
    def of(cls, game: Game) -> "TurnTree":
        """Allocate the scratch space of one thread."""

        def ints(*shape: int) -> Ints:
            return np.zeros(shape, np.int64)

        room = max(MOST_NODES, game.width + 1)
        size = len(game.start)
        return cls(
            nodes=ints(room, NODE_FIELDS),
            keys=ints(2 ** (2 * room).bit_length(), SLOT_FIELDS),
            searches=ints(1),
            work=ints(1),
            state=ints(size),
            here=ints(size),
            there=ints(size),
            moves=ints(game.width),
            path=ints(MOST_STEPS),
        )


@entry
def count_choices(rules: Rules, start: Ints, record: Ints, tree: TurnTree, counts: Floats) -> int:
    """Add up the COUNTS of a recorded match, and return the steps that this took."""
    state = tree.state
    at = 0
    surprised = False
    copy(start, state)
    tree.work[0] = len(record)
    while at < len(record) and running(state):
        seat = state[TURN]
        if seat == CHANCE:
            n = rules.legal(state, tree.moves)
            probability = rules.weight(state, record[at]) / total_weight(rules, state, tree.moves, n)
            counts[CHANCE_BITS] -= math.log2(probability)
            if n > 1:
                surprised = True
            step(rules, state, record[at])
            at += 1
            continue
        endings = _count_endings(rules, state, tree)
        bits = 0.0
        last = min(len(record), at + MOST_STEPS)
        while at < last and state[TURN] == seat:
            bits += math.log2(rules.legal(state, tree.moves))
            step(rules, state, record[at])
            at += 1
        if endings != 1:
            counts[TURNS] += 1
            counts[BITS] += bits if endings == TOO_MANY else math.log2(endings)
            if counts[TURNS] > 1 and (surprised or rules.hidden):
                counts[SURPRISES] += 1
            surprised = False
    return tree.work[0]


@kernel
def _count_endings(rules: Rules, state: Ints, tree: TurnTree) -> int:
    """Return the number of different positions in which the turn can end, or TOO_MANY."""
    tree.searches[0] += 1
    tree.nodes[0, DEPTH] = tree.nodes[0, ENDS] = 0
    node = 0
    used = 1
    endings = 0
    while node < used:
        if not tree.nodes[node, ENDS]:
            _replay(rules, state, tree, node)
            depth = tree.nodes[node, DEPTH] + 1
            for i in range(rules.legal(tree.here, tree.moves)):
                copy(tree.here, tree.there)
                step(rules, tree.there, tree.moves[i])
                tree.work[0] += depth
                if not _is_new(rules, tree):
                    continue
                if used == len(tree.nodes):
                    return TOO_MANY
                row = tree.nodes[used]
                row[PARENT] = node
                row[MOVE] = tree.moves[i]
                row[DEPTH] = depth
                row[ENDS] = tree.there[TURN] != state[TURN] or depth == MOST_STEPS
                used += 1
                if row[ENDS]:
                    endings += 1
        node += 1
    return endings


@inlined
def _replay(rules: Rules, state: Ints, tree: TurnTree, node: int) -> None:
    """Put the node's position in `tree.here`."""
    depth = tree.nodes[node, DEPTH]
    while node:
        tree.path[tree.nodes[node, DEPTH] - 1] = tree.nodes[node, MOVE]
        node = tree.nodes[node, PARENT]
    copy(state, tree.here)
    for i in range(depth):
        step(rules, tree.here, tree.path[i])


@inlined
def _is_new(rules: Rules, tree: TurnTree) -> bool:
    """Enter the position in `tree.there` in the hash table, and return whether this search had not met it before."""
    key = 0
    for cell in range(TURN, rules.identity):
        key = scramble(key ^ tree.there[cell])
    mask = len(tree.keys) - 1  # `x & mask` is x modulo the size of the table
    slot = key & mask
    while tree.keys[slot, SEARCH] == tree.searches[0]:  # a slot from an earlier search counts as empty
        if tree.keys[slot, KEY] == key:
            return False
        slot = (slot + 1) & mask
    tree.keys[slot, KEY] = key
    tree.keys[slot, SEARCH] = tree.searches[0]
    return True
