"""Finding what a seat's view gives away, and what it forgets.

Both come from comparing *twins*: matches that are the same, but for one card dealt or one move made. The step at which
they part is their *fork*.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import ENABLED, Ints, entry
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rules import Rules, copy, pick, running, step

MATCHES = 11 if ENABLED else 1
FORKS_PER_MATCH = 20
LONGEST = 300  # steps of a match, at which it may fork
FOLLOWED = 70  # steps after the fork
MOST_CELLS = 2_000_000  # of the twins of one fork
SEEDS = 24  # that must all give the same deal for `resample` to count as ignoring a cell


class Leak(NamedTuple):
    """Cells in a seat's view that give away something of hidden ones."""

    visible: Ints
    secret: Ints


class Fork(NamedTuple):
    """A step of a match with a twin for each of its moves or outcomes, the true one first, and the same steps after."""

    before: Ints  # the position at the fork
    states: Ints  # by twin, step and cell
    views: Ints  # by twin, step, seat and cell. They are filled in only where a seat is to act
    lengths: Ints  # by twin: the steps for which the same moves were legal, and the same seats had the turn


def search(game: Game, rules: Rules, hidden: Ints, by_kit: Ints) -> tuple[Leak | None, Ints | None]:
    """Return the first leak of the `hidden` cells, and the first of those cells found to hold what a seat once knew.

    `by_kit` says for each cell whether the kit hides it.
    """
    leak = None
    forgotten = None
    for fork in _forks(game, rules):
        if leak is None:
            leak = _leak(fork, rules, hidden)
        if forgotten is None:
            forgotten = _forgotten(fork, hidden, by_kit)
    return leak, forgotten


def _forks(game: Game, rules: Rules) -> Iterator[Fork]:
    """Yield forks at random steps of random matches."""
    rng = np.random.default_rng(0)
    moves = np.zeros(game.width, np.int64)
    for _ in range(MATCHES):
        states = [game.start]
        played: list[int] = []
        while running(states[-1]) and len(played) < LONGEST:
            state = states[-1].copy()
            move = pick(rules, state, moves, int(rng.integers(1 << 63)))
            step(rules, state, move)
            played.append(move)
            states.append(state)
        turns = np.array([state[TURN] for state in states[1:]])  # who acts after each step
        for index in rng.permutation(len(played))[:FORKS_PER_MATCH]:
            path = np.array(played[index : index + FOLLOWED])
            if fork := _fork_at(rules, states[index], path, turns[index:]):
                yield fork


def _fork_at(rules: Rules, before: Ints, path: Ints, turns: Ints) -> Fork | None:
    """Follow `path` from a position with each legal first step. Return None if there is one only, or too many."""
    moves = np.zeros(rules.width, np.int64)
    count = rules.legal(before, moves)
    true_move = path[0]
    first_steps = [true_move, *(move for move in moves[:count] if move != true_move)]
    shape = (len(first_steps), len(path), rules.seats + 1, len(before))
    if len(first_steps) == 1 or np.prod(shape) > MOST_CELLS:
        return None
    trails = np.zeros(shape, np.int64)
    lengths = np.zeros(len(first_steps), np.int64)
    for twin, first_step in enumerate(first_steps):
        twin_path = np.array([first_step, *path[1:]])
        lengths[twin] = _follow(rules, before, twin_path, turns, trails[twin], moves)
    return Fork(before, states=trails[:, :, -1], views=trails[:, :, :-1], lengths=lengths)


@entry
def _follow(rules: Rules, before: Ints, path: Ints, turns: Ints, trail: Ints, moves: Ints) -> int:
    """Make the steps of `path` while they are legal and lead to the given `turns`, and return how many those are.

    For each step, `trail` takes the view of every seat, and after them the position itself.
    """
    for i in range(len(path)):
        state = trail[i, rules.seats]
        previous = before if i == 0 else trail[i - 1, rules.seats]
        copy(previous, state)
        is_legal = False
        for j in range(rules.legal(state, moves)):
            if moves[j] == path[i]:
                is_legal = True
        if not is_legal:
            return i
        step(rules, state, path[i])
        if state[TURN] != turns[i]:
            return i
        if state[TURN] >= 0:
            for seat in range(rules.seats):
                copy(state, trail[i, seat])
                rules.conceal(trail[i, seat], seat)
    return len(path)


def _leak(fork: Fork, rules: Rules, hidden: Ints) -> Leak | None:
    """Find cells in some seat's next view that tell of hidden ones, although fresh deals take no notice of them.

    Where deals do take notice, the game means the seat to know, as when the backs of cards show their colour.
    """
    turns = fork.states[0, :, TURN]
    for seat in set(turns[turns >= 0].tolist()) - {fork.before[TURN]}:
        next_turn = np.argmax(turns == seat)
        lasting = fork.lengths > next_turn
        states = fork.states[lasting, next_turn]
        views = fork.views[lasting, next_turn, seat]
        visible = _varies(views)
        varies_unseen = _varies(states) & ~visible
        secret = hidden[varies_unseen[hidden]]
        if fork.before[TURN] != CHANCE:  # a move may well show one of several old secrets, so count only new ones
            earlier_view = fork.before.copy()
            rules.conceal(earlier_view, seat)
            was_in_view = earlier_view == fork.before
            secret = secret[was_in_view[secret]]
        if _views_tell(views, states[:, secret]) and _deals_ignore(rules, views, seat, visible):
            return Leak(np.flatnonzero(visible), secret)
    return None


def _varies(rows: Ints) -> Ints:
    """Return, for each cell, whether it differs between the rows."""
    return (rows != rows[0]).any(axis=0)


def _views_tell(views: Ints, secrets: Ints) -> bool:
    """Return whether the secrets that are possible depend on the view. Both arguments have a row for each twin."""
    behind_view: dict[bytes, set[bytes]] = {}
    for view, secret in zip(views, secrets, strict=True):
        behind_view.setdefault(view.tobytes(), set()).add(secret.tobytes())
    return len({frozenset(possible) for possible in behind_view.values()}) > 1


def _deals_ignore(rules: Rules, views: Ints, seat: int, visible: Ints) -> bool:
    """Return whether `resample` deals the same for all the views, which differ only in the `visible` cells."""
    for seed in range(SEEDS):
        deals = views.copy()
        for deal in deals:
            rules.resample(deal, seat, np.array([seed]))
        if _varies(deals)[~visible].any():
            return False
    return True


def _forgotten(fork: Fork, hidden: Ints, by_kit: Ints) -> Ints | None:
    """Find hidden cells that hold what a seat has seen or chosen, although its view no longer tells it.

    In the kit's cells, only what was the seat's own secret counts. By the deck's rule, all lose track of an open card
    once the hand that took it has discarded face down, and no game is at fault for that.
    """
    _, steps, seat_count, _ = fork.views.shape
    seats = np.arange(seat_count)
    turns = fork.states[0, :, TURN]

    # By twin, step and seat. A seat could once tell a twin from the true match if it saw a difference, or chose it.
    can_tell = (fork.views != fork.views[0]).any(axis=3)
    has_chosen = seats == fork.before[TURN]
    could_tell = np.logical_or.accumulate(can_tell, axis=1) | has_chosen
    another_cannot = ~can_tell.all(axis=2, keepdims=True)
    knew_secret = np.logical_or.accumulate(can_tell & another_cannot, axis=1)
    knew_secret |= has_chosen & another_cannot[:, :1]
    is_to_act = turns[:, None] == seats

    is_followed = (np.arange(steps) < fork.lengths[:, None]) & (turns >= 0)  # by twin and step
    differs = fork.states != fork.states[0]

    def cells_forgotten(knew: Ints) -> Ints:
        mover_forgot = (knew & ~can_tell & is_to_act).any(axis=2)
        return differs[is_followed & mover_forgot].any(axis=0)

    forgotten = np.where(by_kit, cells_forgotten(knew_secret), cells_forgotten(could_tell))
    cells = hidden[forgotten[hidden]]
    return cells if len(cells) else None
