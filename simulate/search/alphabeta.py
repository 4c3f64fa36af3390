"""Alpha-beta search by iterative deepening. The agent `alphabeta` describes its settings.

Importing this module compiles the search, because a recursive kernel needs its signature before its first call.
"""

from typing import NamedTuple

from numba import types

from simulate.compiler.bits import mul, shr, word
from simulate.compiler.jit import FLOAT, FLOATS, INT, INTS, Floats, Ints, compiled, inlined
from simulate.core import network
from simulate.core.agent import Agent, Mind, asked, needs_open_game, tell
from simulate.core.game import CHANCE, DRAWS, MAX_SEATS, MOVES, NO_MOVE, TURN, Game
from simulate.core.rng import below, draw, fraction, number_at, scramble, shuffle
from simulate.core.rules import NO_TAPE, RULES, Rules, copy, pick, running, settle, step, total_weight, worth
from simulate.errors import SpecError
from simulate.specs import within

DEPTH, NODES, SLOTS, BY_TURNS, RANDOM_REPLIES, PER_MOVE, CARELESS = range(7)  # the indices of the settings
DEFAULT_NODES = 2000
MAX_DEPTH = 60
LEVELS = 2 * MAX_DEPTH + 2  # a ply may be followed by a chance node
MOST_SLOT_BITS = 18  # the transposition table has at most 2**18 slots

GUESS = 0.98  # evaluations are scaled by this, to stay below every certain result
ESTIMATE = 0.997  # the scale for a network's evaluations, which can be trusted further
DELAY = 1e-7  # what each move takes off a result: win soon, lose late
PROVED = 1 - 1e-3  # a value beyond this is a certain win or loss
INFINITE = 2.0  # beyond every value
WHOLE = 2**20  # the depth of a value that no evaluation went into
CERTAIN = 2**30  # a probability of 1, as a whole number
NO_NODE_LIMIT = 10**15  # for a search that is limited by its depth
_FIRST_PLY_LIMIT = 2**62  # the first ply is searched whole, so that there is a move to make

# The cells of `Search.head`:
VISITED = 0  # the nodes so far
LIMIT = 1  # the most nodes
GUESSES = 2  # how many values at this depth came from an evaluation
SEAT = 3  # the seat that searches
TAPE = 4  # the tape, if the search is clairvoyant
WHOLE_TURNS = 5  # whether a seat's moves in a row are one ply
RANDOM_SHARE = 6  # the share of the opponents' positions that get one random reply, out of CERTAIN
SALT = 7  # the random number that decides which positions those are
STAMP = 8  # the count of searches. It is mixed into each key, so raising it empties the table
BLIND = 9  # whether this search goes without the evaluation
KILLERS = 10  # two killer moves for each level
HEAD = KILLERS + 2 * LEVELS

# A slot of the transposition table: the position's key, its best move, the depth searched below it, and whether its
# value is EXACT, a LOWER or an UPPER bound.
KEY, BEST, DRAFT, BOUND, ENTRY = range(5)
EXACT, LOWER, UPPER = range(3)
_ODD = word(0x9FB21C651E98DF25)  # the multiplier of the hash


def build(
    nodes: int = 0,
    depth: int = 0,
    turns: int = 0,
    random_replies: float = 0.0,
    per_move: bool = False,
    careless: float = 0.0,
    clairvoyant: bool = False,
) -> Agent:
    """Build the agent `alphabeta`, whose module explains the options."""
    within("nodes", nodes, 0, 10**12)
    within("depth", depth, 0, MAX_DEPTH)
    within("turns", turns, 0, MAX_DEPTH)
    within("random_replies", random_replies, 0, 1)
    within("careless", careless, 0, 1)
    if depth and turns:
        raise SpecError("give depth or turns, not both.")
    limit = nodes
    if limit == 0:
        limit = NO_NODE_LIMIT if depth or turns else DEFAULT_NODES
    slots = _table_slots(limit, depth, turns, per_move)

    def scratch(game: Game) -> tuple[int, int]:
        return HEAD + LEVELS * (len(game.start) + game.width) + slots * ENTRY, MAX_SEATS + slots + game.width

    return Agent(
        choose=choose,
        scratch=scratch,
        settings=(depth or turns or MAX_DEPTH, limit, slots, turns > 0, random_replies, per_move, careless),
        budget="nodes",
        clairvoyant=clairvoyant,
        refuses=needs_open_game(clairvoyant),
        steady=True,
    )


def _table_slots(nodes: int, depth: int, turns: int, per_move: bool) -> int:
    """Return the size of the transposition table: a power of two that suits the limits of the search."""
    bits = nodes.bit_length()
    if per_move:
        bits += 6  # room for 64 legal moves
    if depth:
        bits = min(bits, 3 * depth)
    if turns:
        bits = min(bits, 10 * turns)
    return 1 << min(bits, MOST_SLOT_BITS)


class Search(NamedTuple):
    """The state of one search. Values run from -1 to 1, for the seat that searches."""

    head: Ints  # followed by the ints of the network's memory
    states: Ints  # a row per level
    moves: Ints  # a row per level
    table: Ints  # a row per slot
    floats: Floats  # room for payoffs, the value of each slot and of each move, and the floats of that memory
    weights: Floats


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Search ever deeper until a limit is reached or the result is certain, and return the best move."""
    search = _laid_out(rules, state, mind)
    head = search.head
    moves = search.moves[0]
    valued_moves = search.moves[LEVELS - 1]  # free, since the last level lists no moves
    worths = mind.floats[MAX_SEATS + len(search.table) :]
    n = rules.legal(state, moves)
    if n == 1 and not asked(mind):
        return moves[0]
    shuffle(moves, n, mind.stream)  # breaks ties
    _reset(rules, search, state, mind, tape)
    nodes = int(mind.settings[NODES])
    if mind.settings[PER_MOVE]:
        nodes *= n

    for depth in range(1, int(mind.settings[DEPTH]) + 1):
        head[LIMIT] = nodes if depth > 1 else _FIRST_PLY_LIMIT
        head[GUESSES] = 0
        best = -INFINITE
        for i in range(n):
            _descend(rules, search, state, 0, moves[i])
            alpha = -INFINITE if asked(mind) else best  # a move that is cut off has no value to tell
            value = _value(rules, search, 1, depth - _plies(search, state, 0), alpha, INFINITE)
            if _out_of_nodes(search):
                break  # the last depth's choice went first, so whatever has beaten it by now is better
            valued_moves[i] = moves[i]
            worths[i] = (value + 1) / 2
            if value > best:
                best = value
                _promote(moves, n, moves[i])
        if _out_of_nodes(search):
            break  # and tell nothing, since values from different depths would not compare
        if asked(mind):
            for i in range(n):
                tell(mind, i, valued_moves[i], worths[i])
        if head[GUESSES] == 0 or (abs(best) > PROVED and not asked(mind)):
            break
    # A node copies and evaluates a position, so it costs several moves of a playout. A network counts its own cost.
    work_per_node = 1 if len(search.weights) else 4 + len(state) // (20 * rules.cost)
    mind.work[0] += head[VISITED] * work_per_node
    return moves[0]


@inlined
def _laid_out(rules: Rules, state: Ints, mind: Mind) -> Search:
    """Divide the mind's scratch space into the arrays of a search."""
    slots = int(mind.settings[SLOTS])
    states_at = HEAD
    if len(mind.learned):
        states_at += network.memory_size(network.inputs_of(mind.learned))[0]
    moves_at = states_at + LEVELS * len(state)
    table_at = moves_at + LEVELS * rules.width
    return Search(
        mind.ints[:states_at],
        mind.ints[states_at:moves_at].reshape(LEVELS, len(state)),
        mind.ints[moves_at:table_at].reshape(LEVELS, rules.width),
        mind.ints[table_at : table_at + slots * ENTRY].reshape(slots, ENTRY),
        mind.floats,
        mind.learned,
    )


@inlined
def _reset(rules: Rules, search: Search, state: Ints, mind: Mind, tape: int) -> None:
    """Forget the last search, and fill in the head for one from `state`."""
    head = search.head
    head[STAMP] += 1
    if len(search.weights):
        network.forget(search.weights, *_memory(rules, search))
    for i in range(KILLERS, HEAD):
        head[i] = NO_MOVE
    head[VISITED] = 0
    head[SEAT] = state[TURN]
    head[TAPE] = tape
    head[WHOLE_TURNS] = mind.settings[BY_TURNS] > 0
    head[RANDOM_SHARE] = int(CERTAIN * mind.settings[RANDOM_REPLIES])
    head[SALT] = draw(mind.stream)
    head[BLIND] = fraction(draw(mind.stream)) < mind.settings[CARELESS]


@inlined
def _descend(rules: Rules, search: Search, state: Ints, level: int, move: int) -> None:
    """Put the position after `move` on the next level."""
    child = search.states[level + 1]
    copy(state, child)
    step(rules, child, move)
    search.head[VISITED] += 1


@inlined
def _plies(search: Search, state: Ints, level: int) -> int:
    """Return what the move just made from `state` takes off the depth: 1, or 0 within a turn that counts whole."""
    turn_goes_on = search.head[WHOLE_TURNS] != 0 and search.states[level + 1, TURN] == state[TURN]
    return 0 if turn_goes_on else 1


@inlined
def _out_of_nodes(search: Search) -> bool:
    return search.head[VISITED] > search.head[LIMIT]


@inlined
def _promote(moves: Ints, n: int, move: int) -> None:
    """Bring `move` to the front, if it is there, and keep the order of the rest."""
    for i in range(n):
        if moves[i] == move:
            for j in range(i, 0, -1):
                moves[j] = moves[j - 1]
            moves[0] = move
            return


@inlined
def _key(rules: Rules, state: Ints, tape: int) -> int:
    """Hash a position for the transposition table, by multiplying and folding the high bits down."""
    key = state[DRAWS] if tape != NO_TAPE else 0  # with foresight, the place on the tape is part of the position
    for i in range(TURN, rules.identity):
        key = mul(key ^ state[i], _ODD)
        key ^= shr(key, 29)
    return scramble(key)


@inlined
def _memory(rules: Rules, search: Search) -> tuple[Ints, Floats]:
    """Return the ints and the floats in which the network keeps its last evaluation."""
    return search.head[HEAD:], search.floats[MAX_SEATS + len(search.table) + rules.width :]


@inlined
def _estimate(rules: Rules, search: Search, state: Ints) -> float:
    """Return the network's value of a position. It is kept in the table, since a turn's moves come in many orders."""
    head = search.head
    key = _key(rules, state, NO_TAPE)
    slot = key & (len(search.table) - 1)  # the key modulo the size of the table
    entry = search.table[slot]
    stamped_key = key ^ head[STAMP]
    if entry[KEY] != stamped_key or entry[DRAFT] != 0:
        ints, floats = _memory(rules, search)
        value = network.estimate(rules.features, state, head[SEAT], search.weights, ints, floats)
        entry[KEY] = stamped_key
        entry[BEST] = NO_MOVE
        entry[DRAFT] = 0
        entry[BOUND] = EXACT
        search.floats[MAX_SEATS + slot] = ESTIMATE * value
        head[VISITED] += ints[network.COST]
    return search.floats[MAX_SEATS + slot]


@inlined
def _kind_of_bound(value: float, alpha: float, beta: float) -> int:
    """Return what a value that was searched between alpha and beta says of the true one."""
    if value <= alpha:
        return UPPER
    if value >= beta:
        return LOWER
    return EXACT


@inlined
def _settles(bound: int, value: float, alpha: float, beta: float) -> bool:
    """Return whether a stored value, with this kind of bound, answers a search between alpha and beta."""
    if bound == LOWER:
        return value >= beta
    if bound == UPPER:
        return value <= alpha
    return True


def _value(rules: Rules, search: Search, level: int, depth: int, alpha: float, beta: float) -> float:
    """Return the value of the position on `level`, or a bound on it where it lies outside alpha to beta.

    Chance nodes and decisions share this one function, because the kernels that it calls cannot call it back.
    """
    head = search.head
    state = search.states[level]
    moves = search.moves[level]
    seat = head[SEAT]
    tape = head[TAPE]

    # A leaf.
    if not running(state):
        settle(rules, state, search.floats)
        return (2 * worth(rules, search.floats, seat) - 1) * (1 - DELAY * state[MOVES])
    if depth == 0 or level == LEVELS - 1:
        head[GUESSES] += 1
        if head[BLIND]:
            return 0.0
        if len(search.weights):
            return _estimate(rules, search, state)
        return GUESS * rules.evaluate(state, seat)

    # A chance node, pruned by Star1: the outcomes not yet searched are worth between -1 and 1.
    if state[TURN] == CHANCE:
        if tape == NO_TAPE:
            n = rules.legal(state, moves)
        else:
            n = 1
            moves[0] = pick(rules, state, moves, number_at(tape, state[DRAWS]))
        total = total_weight(rules, state, moves, n)
        known = 0.0  # the searched outcomes' part of the mean
        rest = 1.0  # the probability of the outcomes still to come
        for i in range(n):
            share = rules.weight(state, moves[i]) / total
            rest = max(rest - share, 0.0)
            low = (alpha - known - rest) / share
            high = (beta - known + rest) / share
            _descend(rules, search, state, level, moves[i])
            # A turn without a choice is a ply too, unless the tape is known and it does not branch.
            passed = tape == NO_TAPE and search.states[level + 1, TURN] == CHANCE
            value = _value(rules, search, level + 1, depth - 1 if passed else depth, low, high)
            known += share * value
            if value <= low or _out_of_nodes(search):
                return min(known + rest, alpha)
            if value >= high:
                return max(known - rest, beta)
        return known

    # A decision. The table may hold its value, or at least the move to try first.
    key = _key(rules, state, tape)
    slot = key & (len(search.table) - 1)  # the key modulo the size of the table
    entry = search.table[slot]
    best_move = NO_MOVE
    if entry[KEY] == key ^ head[STAMP]:
        best_move = entry[BEST]
        value = search.floats[MAX_SEATS + slot]
        if entry[DRAFT] >= depth and _settles(entry[BOUND], value, alpha, beta):
            if entry[DRAFT] != WHOLE:
                head[GUESSES] += 1
            return value

    n = rules.legal(state, moves)
    maximising = state[TURN] % rules.sides == seat % rules.sides
    if head[RANDOM_SHARE] and not maximising:
        number = scramble(key ^ head[SALT])  # the same each time that the search meets this position
        if number % CERTAIN < head[RANDOM_SHARE]:
            moves[0] = moves[below(number, n)]
            n = 1
    killer = KILLERS + 2 * level
    for likely in (head[killer + 1], head[killer], best_move):
        _promote(moves, n, likely)

    best = -INFINITE if maximising else INFINITE
    low, high = alpha, beta
    guesses_before = head[GUESSES]
    for i in range(n):
        _descend(rules, search, state, level, moves[i])
        value = _value(rules, search, level + 1, depth - _plies(search, state, level), low, high)
        if _out_of_nodes(search):
            return 0.0
        is_better = value > best if maximising else value < best
        if is_better:
            best = value
            best_move = moves[i]
            if maximising:
                low = max(low, value)
            else:
                high = min(high, value)
            if low >= high:
                if best_move != head[killer]:
                    head[killer + 1] = head[killer]
                    head[killer] = best_move
                break
    entry[KEY] = key ^ head[STAMP]
    entry[BEST] = best_move
    entry[DRAFT] = WHOLE if head[GUESSES] == guesses_before else depth
    entry[BOUND] = _kind_of_bound(best, alpha, beta)
    search.floats[MAX_SEATS + slot] = best
    return best


_SEARCH = types.NamedTuple([INTS, INT[:, ::1], INT[:, ::1], INT[:, ::1], FLOATS, FLOATS], Search)
_value = compiled(_value, FLOAT(RULES, _SEARCH, INT, INT, FLOAT, FLOAT))
