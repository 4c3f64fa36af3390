"""Finding the mistakes in how a game hides information.

Only `conceal` says what a game means to hide. So a mistake is where `conceal`, `resample` and the rules contradict each
other. What is merely unusual, such as a seat that sees the others' cards and not its own, gets a warning.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simulate.checks import leaks, messages, odds
from simulate.checks.deals import Deals, sample_deals
from simulate.checks.messages import blame_hiding, is_own, name_cells, name_seats, own_part
from simulate.compiler.jit import Ints
from simulate.core.error_lines import blame
from simulate.core.game import TURN, Game
from simulate.core.rules import NO_TAPE, Rules, playout, rules_of, settle

PLAYOUTS = 30  # that must go the same way for a cell to count as playing no part
VIEWS = 300  # positions in which the seats' views are compared
LEAST_OVERLAP = 0.6  # the share of their joint range of values that two cells must have in common to count as alike


class Findings(NamedTuple):
    """The messages about how a game hides information."""

    mistakes: list[str]
    warnings: list[str]


def examine(game: Game, mean_length: float) -> Findings:
    """Test a game's `conceal` and `resample`. The first stage that finds something ends the search.

    `mean_length` is the number of moves in a random match, which says how deep to sample positions.
    """
    rules = rules_of(game)
    deals = sample_deals(game, rules, mean_length)
    if len(deals.true) == 0:
        return Findings([], [])
    if mistakes := list(_mistakes_in_views(game, deals)):
        return Findings(mistakes, [])

    differs = (deals.true != deals.deal).any(axis=0)  # by cell: whether a deal ever differs from the truth
    filled = (deals.view != deals.deal).any(axis=0)  # by cell: whether `resample` ever writes to it
    hidden = np.flatnonzero(differs & filled)
    for seat in range(game.seats):
        own = deals.where(deals.true[:, TURN] == seat)
        left_blank = (own.true != own.deal).any(axis=0) & (own.view == own.deal).all(axis=0)
        if _plays_a_part(game, rules, own, left_blank):
            mistakes.append(_left_blank_message(game, np.flatnonzero(left_blank)))
            break
    by_kit = _hidden_by_kit(game, deals)
    leak, forgotten = leaks.search(game, rules, hidden, by_kit)
    if leak:
        mistakes.append(_leak_message(game, leak, bool(by_kit[leak.secret].all())))
    if mistakes:  # these upset the odds too
        return Findings(mistakes, [])

    gap = odds.plainest_gap(game, deals, hidden)
    if gap:
        is_of_kit = bool(by_kit[list(gap.cells)].all())
        message = blame_hiding(game, game.resample, gap.text, is_of_kit)
        if gap.certain:
            return Findings([message], [])
        if own_part(game.resample) and not is_of_kit:  # the kit deals fairly, and only ignores the hints of moves
            return Findings([], [message])
    warnings = [] if forgotten is None else [_forgotten_message(game, forgotten, by_kit)]
    return Findings([], warnings + [blame_hiding(game, game.conceal, text) for text in _oddities(game, deals, hidden)])


def _hidden_by_kit(game: Game, deals: Deals) -> Ints:
    """Return, for each cell, whether a `conceal` of the user's own leaves it to the kit. Built-in games use no kit."""
    if not game.text or is_own(game.conceal):
        return np.zeros(len(game.start), bool)
    positions = _thinned(deals.true, VIEWS)
    views = positions.copy()
    if own_conceal := own_part(game.conceal):
        for view in views:
            own_conceal(view, view[TURN])
    return (views == positions).all(axis=0)


def _mistakes_in_views(game: Game, deals: Deals) -> Iterator[str]:
    """Yield the mistakes that a single position can show, each with its first example."""
    if (deals.true == deals.view).all():
        text = "hides nothing from the seat that acts. Blank the others' cards, or leave it out."
        yield blame_hiding(game, game.conceal, text)
    other_moves = deals.where(deals.same_moves == 0)
    if len(other_moves.true):
        yield messages.moves_need_hidden(game, other_moves.true[0], other_moves.view[0])
    other_view = deals.where((deals.view != deals.view_of_deal).any(axis=1))
    if len(other_view.true):
        yield messages.deal_changes_view(game, other_view.view[0], other_view.view_of_deal[0])


def _left_blank_message(game: Game, cells: Ints) -> str:
    advice = "If the seat's own cards are there, conceal must leave them. If not, resample must fill them in."
    return blame_hiding(game, game.conceal, f"blanks {name_cells(game, cells)}, which resample leaves blank. {advice}")


def _leak_message(game: Game, leak: leaks.Leak, by_kit: bool) -> str:
    visible, secret = name_cells(game, leak.visible), name_cells(game, leak.secret)
    text = f"leaves {visible} in view, which gives away something of {secret}."
    if not by_kit:
        text += " Blank it too, and work it out again in resample. If it is meant to be seen, deals must agree with it."
    return blame_hiding(game, game.conceal, text, by_kit)


def _forgotten_message(game: Game, cells: Ints, by_kit: Ints) -> str:
    if by_kit[cells].all():
        text = (
            "moves a card that a seat has seen to where that seat cannot see it, so the seat forgets it. A seat's own "
            "face-down pile is deck.DOWN + seat. To pass cards and remember them, write conceal and resample yourself."
        )
        return blame(game.apply, text)
    text = (
        f"blanks something in {name_cells(game, cells[~by_kit[cells]])} that the seat has seen or chosen, so fresh "
        "deals change it. Keep a record of what is known, and leave that in view."
    )
    return blame_hiding(game, game.conceal, text)


def _plays_a_part(game: Game, rules: Rules, deals: Deals, mask: Ints) -> bool:
    """Return whether matches go differently once the cells in `mask` are blanked.

    If they do not, the cells are only a record for `conceal` to read, and `resample` need not fill them.
    """
    moves = np.zeros(game.width, np.int64)

    def ending(state: Ints, seed: int) -> list[float]:
        evaluation = rules.evaluate(state, state[TURN])
        steps = playout(rules, state, moves, np.array([seed]), NO_TAPE)
        payoffs = np.zeros(game.seats)
        settle(rules, state, payoffs)
        return [evaluation, steps, *payoffs]

    affected = np.flatnonzero((deals.true != deals.view)[:, mask].any(axis=1))
    for row in _thinned(affected, PLAYOUTS):
        blanked = np.where(mask, deals.view[row], deals.true[row])
        true_ending = ending(deals.true[row].copy(), row)
        try:
            if ending(blanked, row) != true_ending:
                return True
        except messages.TRIPPED:
            return True
    return False


def _thinned(rows: Ints, most: int) -> Ints:
    """Return at most so many of the rows, evenly spaced."""
    return rows[:: len(rows) // most + 1]


def _oddities(game: Game, deals: Deals, hidden: Ints) -> Iterator[str]:
    """Yield what is unusual about `conceal`, though it may be meant, in words that follow its name."""
    if len(hidden) == 0:
        yield "keeps no secret: every fresh deal is the true position, so the view gives away all that is blanked."
        return

    positions = _thinned(deals.true, VIEWS)
    views = _views_of_all_seats(game, positions)
    blanked = (views != positions).any(axis=1)  # by seat and cell: whether it is ever blanked
    from_first = np.flatnonzero(blanked[0] & ~blanked[-1])
    from_last = np.flatnonzero(blanked[-1] & ~blanked[0])
    # Hands usually lie in the order of the seats, so the cells that the first seat cannot see should be the later ones.
    looks_swapped = len(from_first) == len(from_last) > 0 and (from_first < from_last).all()
    if game.sides > 1 and (views == views[0]).all():
        yield f"blanks {name_cells(game, hidden)} for all seats alike. If those are hands, leave each seat its own."
    elif is_own(game.conceal) and looks_swapped:
        yield (
            f"hides {name_cells(game, from_first)} from the first seat and {name_cells(game, from_last)} from the "
            "last, which look like their own cards. If they are, blank the others' instead."
        )

    all_seeing = [seat for seat in range(game.seats) if not blanked[seat].any()]
    if game.chance and all_seeing:
        yield f"never blanks anything for {name_seats(all_seeing)}, so the others' cards lie open to it."
    elif is_own(game.conceal) and (overlooked := _overlooked_cells(game, deals, hidden, blanked.any(axis=0))):
        yield (
            f"never blanks {name_cells(game, overlooked)}, though it blanks cells of that name with the same cards. "
            "If they lie face up, give them a name of their own."
        )


def _views_of_all_seats(game: Game, positions: Ints) -> Ints:
    """Return each seat's view of each position, indexed by seat, position and cell."""
    conceal = rules_of(game).conceal
    views = np.stack([positions] * game.seats)
    for seat in range(game.seats):
        for view in views[seat]:
            conceal(view, seat)
    return views


def _overlooked_cells(game: Game, deals: Deals, hidden: Ints, ever_blanked: Ints) -> list[int]:
    """Return the cells that are always in view, but share their name and most of their values with a hidden one."""
    named_cells = sorted(messages.cell_names(game))
    # By cell: the number of the name that it goes by, counting from 1. The cells before the first name have 0.
    name_of = np.searchsorted(named_cells, np.arange(len(game.start)), side="right")
    overlooked = []
    for cell in np.flatnonzero(~ever_blanked & (name_of > 0)):
        namesakes = hidden[name_of[hidden] == name_of[cell]]
        if any(_hold_like_values(deals, int(cell), other) for other in namesakes):
            overlooked.append(int(cell))
    return overlooked


def _hold_like_values(deals: Deals, first: int, second: int) -> bool:
    """Return whether the usual ranges of the values of two cells mostly overlap."""
    lows, highs = np.quantile(deals.true[:, [first, second]], [0.05, 0.95], axis=0)
    overlap = min(highs) - max(lows)
    joint_range = max(highs) - min(lows)
    return bool(overlap > LEAST_OVERLAP * joint_range)
