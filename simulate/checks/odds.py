"""Whether fresh deals are like the positions that they stand for.

If `resample` has the true odds, a position and a deal of its view could change places. So any fact, such as that two
cells hold the same card, is as often true of the deal alone as of the position alone (McNemar's test). Only at the
first decision is that exact. Later the moves of random players hint at their cards, which a deal need not heed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simulate.checks.deals import Deals
from simulate.checks.wording import cells
from simulate.compiler.jit import Ints
from simulate.core.game import Game

FIRST_RATIO, LATER_RATIO = 1.2, 2.0  # by which a fact may be commoner on one side
SURE = 5.5  # standard errors beyond that ratio
MOST_VALUES = 64  # of one cell that are tried one by one
MOST_PAIRS = 3000  # of cells

REPEATS = "repeats a card", "Deal only cards that the seat has not seen, and each of them once."
LOSES = "loses or adds cards", "Deal as many cards as conceal took away, and leave the others where they were."
UNFAIR = "is far from the true odds", "Deal as chance would have, given all that the seat has seen."


class Fact(NamedTuple):
    """Something that holds in some of the true positions, and in some of the deals."""

    text: str  # with a place for the cells
    cells: tuple[int, ...]
    true: Any
    dealt: Any
    fault: tuple[str, str] = UNFAIR  # if it is so on one side only


class OddsGap(NamedTuple):
    """A way in which the deals differ from the truth. Of two, the greater is the plainer."""

    certain: bool  # that it is a mistake, and no hint that random moves gave
    plainness: tuple[int, float]
    text: str  # which goes on from the name of `resample`


def difference(game: Game, deals: Deals, hidden: Ints) -> OddsGap | None:
    """The plainest way in which the `hidden` cells of the deals differ from the truth."""
    found = []
    for rows, ratio, when in ((deals.depth == 0, FIRST_RATIO, "first"), (deals.depth > 0, LATER_RATIO, "later")):
        for fact in _facts(deals.where(rows), hidden) if rows.any() else ():
            if (sureness := _sureness(fact, ratio)) > SURE:
                true, dealt = fact.true.mean(), fact.dealt.mean()
                fault = fact.fault if true == 0 or (true == 1 and fact.fault == LOSES) else UNFAIR
                certain = when == "first" or bool({true, dealt} & {0, 1})
                shares = f"in {dealt:.1%} of fresh deals, but in {true:.1%} of true positions"
                text = f"{fault[0]}: at {when} decisions, {fact.text.format(cells(game, fact.cells))} {shares}."
                found.append(OddsGap(certain, ((UNFAIR, LOSES, REPEATS).index(fault), sureness), f"{text} {fault[1]}"))
    return max(found, default=None)


def _sureness(fact: Fact, ratio: float) -> float:
    fewer, more = sorted((np.count_nonzero(fact.true > fact.dealt), np.count_nonzero(fact.dealt > fact.true)))
    return float((more - ratio * fewer) / (ratio * (more + fewer) + 1) ** 0.5)


def _facts(deals: Deals, hidden: Ints) -> Iterator[Fact]:
    """A cell may hold a card, a count or a set of cards as bits, so each reading is tried."""
    forms = np.stack([deals.true.T, deals.deal.T, deals.other.T], axis=1).copy()  # by cell, form and position
    for cell in hidden:
        yield from _of_number("{} is", (cell,), forms[cell])
        if forms[cell].max() >= MOST_VALUES:
            yield from _of_number("the number of bits in {} is", (cell,), np.bitwise_count(forms[cell]), LOSES)
            for bit in range(int(forms[cell].max()).bit_length()):
                yield _fact(f"{{}} has bit {bit}", (cell,), forms[cell, :2] >> bit & 1 > 0)
    if len(hidden) > 1:
        yield from _of_number("the sum of {} is", tuple(hidden), forms[hidden].sum(axis=0), LOSES)
    in_use = np.flatnonzero(forms.any(axis=(1, 2))).tolist()
    pairs = [(one, other) for one in hidden for other in in_use if other > one or other not in hidden]
    for pair in sorted(pairs, key=lambda pair: abs(pair[0] - pair[1]))[:MOST_PAIRS]:
        yield from _of_pair(pair, forms[pair[0], :2], forms[pair[1], :2])


def _fact(text: str, which: tuple[int, ...], holds: Any, fault: tuple[str, str] = UNFAIR) -> Fact:
    return Fact(text, which, holds[0], holds[1], fault)


def _of_number(text: str, which: tuple[int, ...], forms: Ints, fault: tuple[str, str] = UNFAIR) -> Iterator[Fact]:
    values, counts = np.unique(forms[:2], return_counts=True)
    for value in values[np.argsort(-counts, kind="stable")[:MOST_VALUES]]:
        yield _fact(f"{text} {value}", which, forms[:2] == value, fault if (forms[0] == forms[0, 0]).all() else UNFAIR)
    for value in np.quantile(forms[0], [0.1, 0.5, 0.9], method="lower"):
        yield _fact(f"{text} above {value}", which, forms[:2] > value)
    yield _fact(f"{text} the same as in another deal of that view", which, forms[:2] == forms[2], fault)


def _of_pair(pair: tuple[int, int], one: Ints, other: Ints) -> Iterator[Fact]:
    yield _fact("{} are equal", pair, one == other, REPEATS)
    sets = [cell.max() >= MOST_VALUES for cell in (one, other)]
    if all(sets):
        yield _fact("{} share a bit", pair, one & other != 0, REPEATS)
    elif any(sets):
        members, card = (one, other) if sets[0] else (other, one)
        yield _fact("of {}, one has the other's bit", pair, (card >= 0) & (members >> (card & 63) & 1 > 0), REPEATS)
    else:
        yield _fact("of {}, the first is greater", pair, one > other)
