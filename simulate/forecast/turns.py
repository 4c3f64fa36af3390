"""How much there is to choose in a match, counted by whole turns.

A turn is all the steps that a seat makes in a row. One author writes it as one move and another as four, so its bits of
choice are those of the different positions in which it can end. A surprise is what keeps a player from planning
ahead from one choice to the next: a chance event between them, or a secret that some seat holds. A card that was
shuffled beforehand, and that nobody has seen, is a chance event when it is turned up.

Nobody can tell from outside that two cards of a hand are equal, so the bits of a turn depend on whether the author
offers both. The bits of a plan do not: there, a turn that follows a surprise counts the same whatever it offers.
"""

import math
from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, entry, inlined, kernel
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import scramble
from simulate.core.rules import Rules, copy, running, step, total_weight

# What is counted in a match.
TURNS = 0  # those with a choice
BITS = 1  # their bits of choice
PLAN_BITS = 2  # the same, but with USUAL_BITS for each turn that follows a surprise
SURPRISES = 3
GAMBLES = 4  # turns in which a seat chooses again after chance, before any other seat has chosen
CHANCE_BITS = 5
DICE_BITS = 6  # the bits of those chance events whose outcomes and odds were met before in the match
COUNTS = 7

USUAL_BITS = 2.0  # of a turn, in the median game with chance
GUESSES = 6  # at what is hidden. If a move looks the same after all of them, it has turned nothing up
ODDS_SLOTS = 2**12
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
    odds_met: Ints  # a hash table of the match's chance events
    work: Ints  # one cell
    stream: Ints
    state: Ints
    before: Ints  # the position before the last move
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
            odds_met=ints(ODDS_SLOTS),
            work=ints(1),
            stream=ints(1),
            state=ints(size),
            before=ints(size),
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
    after_chance = False
    last_chooser = CHANCE
    for slot in range(ODDS_SLOTS):
        tree.odds_met[slot] = 0
    copy(start, state)
    tree.work[0] = len(record)
    tree.stream[0] = len(record)  # any number will do that depends on this match alone
    while at < len(record) and running(state):
        seat = state[TURN]
        if seat == CHANCE:
            if _count_chance(rules, state, record[at], tree, counts) > 1:
                after_chance = True
            step(rules, state, record[at])
            at += 1
            continue
        surprised = after_chance or _has_secrets(rules, state, tree)
        endings = _count_endings(rules, state, tree)
        bits = 0.0
        turned_up = False
        last = min(len(record), at + MOST_STEPS)
        while at < last and state[TURN] == seat and not turned_up:
            bits += math.log2(rules.legal(state, tree.moves))
            turned_up = _step_turns_up(rules, state, record[at], tree)
            at += 1
        if endings != 1 and bits > 0:
            if endings != TOO_MANY:
                bits = math.log2(endings)
            counts[TURNS] += 1
            counts[BITS] += bits
            counts[PLAN_BITS] += USUAL_BITS if surprised else bits
            if surprised and counts[TURNS] > 1:
                counts[SURPRISES] += 1
            if after_chance and seat == last_chooser:
                counts[GAMBLES] += 1
            after_chance = False
            last_chooser = seat
        if turned_up:
            after_chance = True
    return tree.work[0]


@kernel
def _has_secrets(rules: Rules, state: Ints, tree: TurnTree) -> bool:
    """Return whether the seats' views differ. The cells of an external game do not show that, so there they may."""
    if not rules.hidden or rules.cost > 1:
        return rules.hidden
    first_view = _key_of_view(rules, state, 0, tree)
    for seat in range(1, rules.seats):  # noqa: SIM110 (kernels have no generators)
        if _key_of_view(rules, state, seat, tree) != first_view:
            return True
    return False


@kernel
def _step_turns_up(rules: Rules, state: Ints, move: int, tree: TurnTree) -> bool:
    """Make a move, and return whether it has shown the mover something that was hidden, before the next choice."""
    seat = state[TURN]
    copy(state, tree.before)
    step(rules, state, move)
    if not rules.hidden or rules.cost > 1 or state[TURN] <= CHANCE:
        return False
    if state[TURN] != seat and _has_secrets(rules, state, tree):  # the next turn follows a surprise anyway
        return False
    seen = _key_of_view(rules, state, seat, tree)
    for _ in range(GUESSES):
        copy(tree.before, tree.here)
        rules.conceal(tree.here, seat)
        rules.resample(tree.here, seat, tree.stream)
        step(rules, tree.here, move)
        if tree.here[TURN] != state[TURN] or _key_of_view(rules, tree.here, seat, tree) != seen:
            return True
    return False


@inlined
def _key_of_view(rules: Rules, state: Ints, seat: int, tree: TurnTree) -> int:
    copy(state, tree.there)
    rules.conceal(tree.there, seat)
    return _key_of(rules, tree.there)


@inlined
def _key_of(rules: Rules, state: Ints) -> int:
    """Return a hash of the cells that tell positions apart."""
    key = 0
    for cell in range(TURN, rules.identity):
        key = scramble(key ^ state[cell])
    return key


@inlined
def _count_chance(rules: Rules, state: Ints, outcome: int, tree: TurnTree, counts: Floats) -> int:
    """Add a chance event's bits to the counts, and return its number of outcomes."""
    n = rules.legal(state, tree.moves)
    total = total_weight(rules, state, tree.moves, n)
    key = 0
    for i in range(n):
        millionths = int(1e6 * rules.weight(state, tree.moves[i]) / total)
        key = scramble(scramble(key ^ tree.moves[i]) ^ millionths)
    bits = math.log2(total / rules.weight(state, outcome))
    counts[CHANCE_BITS] += bits
    if tree.odds_met[key % ODDS_SLOTS] == key:
        counts[DICE_BITS] += bits
    tree.odds_met[key % ODDS_SLOTS] = key
    return n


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
    key = _key_of(rules, tree.there)
    mask = len(tree.keys) - 1  # `x & mask` is x modulo the size of the table
    slot = key & mask
    while tree.keys[slot, SEARCH] == tree.searches[0]:  # a slot from an earlier search counts as empty
        if tree.keys[slot, KEY] == key:
            return False
        slot = (slot + 1) & mask
    tree.keys[slot, KEY] = key
    tree.keys[slot, SEARCH] = tree.searches[0]
    return True
