"""A sample of positions from random matches, each with the mover's view of it and two fresh deals of that view."""

from typing import Any, NamedTuple

import numpy as np

from simulate.compiler.jit import ENABLED, Ints, entry, inlined
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import draw, number_at
from simulate.core.rules import Rules, copy, pick, running, step

POSITIONS = 8000 if ENABLED else 100  # at the first decision, and as many at later ones
MOST_MOVES = 500_000  # that are played to reach the later positions
MOST_CELLS = 500_000  # in the positions of either kind
DEEPEST = 400  # decisions into a match

# The forms in which each position is kept. They are the first fields of `Deals`.
TRUE, VIEW, DEAL, SECOND_DEAL, VIEW_OF_DEAL, FORMS = range(6)


class Deals(NamedTuple):
    """Sampled positions, with a row for each in every field. No two are from one match, so they are independent."""

    true: Ints  # the position as it is
    view: Ints  # what the mover sees of it
    deal: Ints  # the view, with its blanks filled by `resample`
    second_deal: Ints
    view_of_deal: Ints  # what the mover sees of the first deal
    depth: Ints  # the number of decisions before the position
    same_moves: Ints  # 1 if the view and the deal have the true position's moves, else 0

    def where(self, rows: Any) -> "Deals":
        """Return the sample of the positions that a NumPy index selects."""
        return Deals._make(field[rows] for field in self)


def sample_deals(game: Game, rules: Rules, mean_length: float) -> Deals:
    """Sample positions of a game: about half at the first decision, and the others anywhere in a match."""
    deepest = min(int(1.5 * mean_length) + 2, DEEPEST)
    first_count = min(POSITIONS, MOST_CELLS // len(game.start) + 1)
    later_count = min(first_count, 2 * MOST_MOVES // deepest)  # the mean depth is half of the deepest
    later_depths = np.random.default_rng(0).integers(1, deepest, later_count)
    depths = np.concatenate([np.zeros(first_count, np.int64), later_depths])

    forms = np.zeros((len(depths), FORMS, len(game.start)), np.int64)
    same_moves = np.zeros_like(depths)
    moves = np.zeros(game.width, np.int64)
    stream = np.ones(1, np.int64)
    _fill(rules, game.start, depths, forms, same_moves, moves, stream)

    true, view, deal, second_deal, view_of_deal = forms.swapaxes(0, 1)
    deals = Deals(true, view, deal, second_deal, view_of_deal, depths, same_moves)
    return deals.where(true[:, TURN] >= 0)  # the other matches ended before their depth


@entry
def _fill(rules: Rules, start: Ints, depths: Ints, forms: Ints, same_moves: Ints, moves: Ints, stream: Ints) -> None:
    """Play a random match to each depth, and write the forms of the position there."""
    for i in range(len(depths)):
        state, view, deal = forms[i, TRUE], forms[i, VIEW], forms[i, DEAL]
        decisions_left = depths[i]
        copy(start, state)
        while running(state) and (decisions_left > 0 or state[TURN] == CHANCE):
            if state[TURN] != CHANCE:
                decisions_left -= 1
            step(rules, state, pick(rules, state, moves, draw(stream)))
        if not running(state):
            continue
        seat = state[TURN]
        copy(state, view)
        rules.conceal(view, seat)
        for form in (DEAL, SECOND_DEAL):
            copy(view, forms[i, form])
            rules.resample(forms[i, form], seat, stream)
        copy(deal, forms[i, VIEW_OF_DEAL])
        rules.conceal(forms[i, VIEW_OF_DEAL], seat)
        true_moves = _hash_moves(rules, state, moves)
        same_moves[i] = true_moves == _hash_moves(rules, view, moves) and true_moves == _hash_moves(rules, deal, moves)


@inlined
def _hash_moves(rules: Rules, state: Ints, moves: Ints) -> int:
    """Hash the list of a position's legal moves."""
    key = 0
    for i in range(rules.legal(state, moves)):
        key = number_at(key, moves[i])
    return key
