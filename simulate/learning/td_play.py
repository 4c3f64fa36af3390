"""How `td` chooses a move: by *habit*, which takes the move that its network values most, or by looking ahead.

To look ahead, it tries the habit's best few moves on some guesses at the future. In each guess all seats play on by
habit until its own second further choice, say, where the network has the last word.
"""

from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.agent import Mind, asked, tell
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import draw, shuffle
from simulate.core.rules import NO_TAPE, Rules, copy, next_number, pick, running, settle, step, worth
from simulate.learning import td_values
from simulate.learning.td_values import Workspace, noisy_best, restlessness, value_moves, workspace_in, workspace_size
from simulate.search import alphabeta

# The settings that follow those of `alphabeta`, which is the habit in a game with features.
LOOKAHEAD, MOVES, SAMPLES, DEPTH = range(alphabeta.CARELESS + 1, alphabeta.CARELESS + 5)

_search = kernel(alphabeta.choose)


class Thought(NamedTuple):
    """The working arrays of looking ahead."""

    moves: Ints  # the habit's best ones first
    deal: Ints  # a position that fits the view
    trial: Ints  # a position that is played on from it
    seen: Ints  # a view of one of those
    values: Floats


def scratch_size(game: Game) -> tuple[int, int]:
    """Return how many ints and floats `choose` takes, at the end of the mind's scratch space."""
    return _scratch_size(len(game.start), game.width)


@inlined
def _scratch_size(cells: int, width: int) -> tuple[int, int]:
    ints, floats = workspace_size(cells, width)
    return width + 3 * cells + ints, width + floats


@inlined
def _laid_out(mind: Mind, cells: int, width: int) -> tuple[Thought, Workspace]:
    """Divide the end of the mind's scratch space into the working arrays."""
    int_cells, float_cells = _scratch_size(cells, width)
    ints, floats = mind.ints[-int_cells:], mind.floats[-float_cells:]
    positions = ints[width:]
    thought = Thought(
        ints[:width], positions[:cells], positions[cells : 2 * cells], positions[2 * cells : 3 * cells], floats[:width]
    )
    return thought, workspace_in(positions[3 * cells :], floats[width:], cells, width)


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Return the move of `td`. Without features there is no search by turns, and looking ahead stands in for one."""
    by_features = _by_features(mind)
    looks_ahead = mind.settings[LOOKAHEAD] or (mind.settings[alphabeta.DEPTH] > 1 and not by_features)
    if by_features and not looks_ahead:
        return _search(rules, state, mind, tape)

    thought, space = _laid_out(mind, len(state), rules.width)
    n = rules.legal(state, space.moves)
    if n == 1 and not asked(mind):
        return space.moves[0]
    copy(state, thought.seen)
    if tape != NO_TAPE:
        rules.conceal(thought.seen, state[TURN])  # a clairvoyant is shown everything, but the network knows only views
    best = _habit(rules, thought.seen, n, mind, space)
    moves, values = space.moves, space.values
    if looks_ahead:
        best = _look_ahead(rules, state, n, mind, tape, thought, space)
        moves, values = thought.moves, thought.values
    if asked(mind):
        for i in range(n):
            tell(mind, i, moves[i], values[i] if by_features else td_values.as_worth(rules, values[i], mind.keys))
    return moves[best]


@inlined
def _by_features(mind: Mind) -> bool:
    return len(mind.keys) == 0


@kernel
def _habit(rules: Rules, view: Ints, n: int, mind: Mind, space: Workspace) -> int:
    """Value the `n` legal moves in `space`, which are put in another order, and return the index of the best."""
    if _by_features(mind):
        settings, stream, work, ints, floats, keys, learned, _, _ = mind
        telling = Mind(settings, stream, work, ints, floats, keys, learned, space.moves, space.values)
        _search(rules, view, telling, NO_TAPE)
    else:
        shuffle(space.moves, n, mind.stream)  # breaks ties
        value_moves(rules, view, n, mind, space)
    return _best(view, space.values, n, mind)


@inlined
def _best(view: Ints, values: Floats, n: int, mind: Mind) -> int:
    """Return the index of the highest of the first `n` values, unless the match seems to be going round in circles."""
    return noisy_best(values, n, 0.0 if _by_features(mind) else restlessness(view, mind.keys), mind.stream)


@kernel
def _look_ahead(rules: Rules, state: Ints, n: int, mind: Mind, tape: int, thought: Thought, space: Workspace) -> int:
    """Think about the best of the moves that the habit has just valued, and return the best one's index in `thought`.

    A move's value becomes the mean of the habit's value and of its samples' mean. All moves meet the same guesses.
    """
    seat = state[TURN]
    candidates = n if asked(mind) else min(n, int(mind.settings[MOVES]))
    for i in range(candidates):
        best = noisy_best(space.values, n, 0.0, mind.stream)
        thought.moves[i] = space.moves[best]
        thought.values[i] = space.values[best] / 2
        space.values[best] = -np.inf

    samples = int(mind.settings[SAMPLES])
    for _ in range(samples):
        copy(state, thought.deal)
        if tape == NO_TAPE:
            rules.resample(thought.deal, seat, mind.stream)
        fresh_tape = draw(mind.stream)
        habits = draw(mind.stream)
        for i in range(candidates):
            mind.stream[0] = habits
            copy(thought.deal, thought.trial)
            step(rules, thought.trial, thought.moves[i])
            sample = _play_on(rules, seat, mind, fresh_tape if tape == NO_TAPE else tape, thought, space)
            thought.values[i] += sample / (2 * samples)
    return _best(state, thought.values, candidates, mind)


@inlined
def _play_on(rules: Rules, seat: int, mind: Mind, tape: int, thought: Thought, space: Workspace) -> float:
    """Let all seats play `thought.trial` on by habit, each from its own view, and return how the seat then stands."""
    trial = thought.trial
    choices = 0
    while running(trial):
        mind.work[0] += 1
        mover = trial[TURN]
        if mover == CHANCE:
            step(rules, trial, pick(rules, trial, space.moves, next_number(trial, mind.stream, tape)))
            continue
        n = rules.legal(trial, space.moves)
        best = 0
        if n > 1:
            copy(trial, thought.seen)
            rules.conceal(thought.seen, mover)
            best = _habit(rules, thought.seen, n, mind, space)
            if mover == seat:
                choices += 1
                if choices == mind.settings[DEPTH]:
                    return float(space.values[best])
        step(rules, trial, space.moves[best])
    if _by_features(mind):
        settle(rules, trial, space.payoffs)
        return worth(rules, space.payoffs, seat)
    return td_values.result(rules, trial, seat, mind.keys, space.payoffs)
