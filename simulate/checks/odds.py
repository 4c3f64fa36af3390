"""Testing whether fresh deals are like the true positions that they stand for.

If `resample` has the true odds, a position and a deal of its view could change places. So any fact, such as that two
cells hold the same card, is as often true of the deal alone as of the position alone (McNemar's test). Only at the
first decision is that exact. Later the moves of random players hint at their cards, which a deal need not heed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from simulate.checks.deals import Deals
from simulate.checks.messages import name_cells
from simulate.compiler.jit import Ints
from simulate.core.game import Game

FIRST_RATIO = 1.2  # by which a fact may be commoner on one side, at the first decision
LATER_RATIO = 2.0  # and at later decisions
LEAST_Z = 5.5  # standard errors beyond that ratio, at which a gap is reported
MOST_VALUES = 64  # of one cell, that are tried one by one
LEAST_SET = 64  # a cell that reaches this value is also read as a set of cards, with a bit for each
MOST_PAIRS = 3000  # of cells


class Diagnosis(NamedTuple):
    """What may be wrong with `resample`. Of two diagnoses, the one with the higher `rank` is easier to act on."""

    rank: int
    text: str
    advice: str


UNFAIR = Diagnosis(0, "is far from the true odds", "Deal as chance would have, given all that the seat has seen.")
LOSES = Diagnosis(
    1, "loses or adds cards", "Deal as many cards as conceal took away, and leave the others where they were."
)
REPEATS = Diagnosis(2, "repeats a card", "Deal only cards that the seat has not seen, and each of them once.")


class Fact(NamedTuple):
    """A statement about some cells, which holds in some of the true positions and in some of the deals."""

    text: str  # with {} in place of the cells' names
    cells: tuple[int, ...]
    holds: Any  # two rows of truth values, for the true positions and for their deals
    diagnosis: Diagnosis = UNFAIR  # in case the true positions never vary in it


class OddsGap(NamedTuple):
    """A way in which the deals differ from the truth. Gaps compare by their fields, and the greater is the plainer."""

    certain: bool  # that it is a mistake, and not a hint that random moves gave
    rank: int  # of its diagnosis
    z: float
    text: str  # which continues a sentence that begins with the name of `resample`
    cells: tuple[int, ...]


def plainest_gap(game: Game, deals: Deals, hidden: Ints) -> OddsGap | None:
    """Return the plainest way in which the `hidden` cells of the deals differ from the truth, or None if they agree."""
    gaps = [
        *_gaps(game, deals.where(deals.depth == 0), hidden, at_first_decision=True),
        *_gaps(game, deals.where(deals.depth > 0), hidden, at_first_decision=False),
    ]
    return max(gaps, default=None)


def _gaps(game: Game, deals: Deals, hidden: Ints, at_first_decision: bool) -> Iterator[OddsGap]:
    if len(deals.true) == 0:
        return
    allowed_ratio = FIRST_RATIO if at_first_decision else LATER_RATIO
    when = "first" if at_first_decision else "later"
    for fact in _facts(deals, hidden):
        z = _z_score(fact, allowed_ratio)
        if z <= LEAST_Z:
            continue
        true_share, dealt_share = fact.holds.mean(axis=1)
        breaks_a_rule = true_share == 0 or (true_share == 1 and fact.diagnosis == LOSES)
        diagnosis = fact.diagnosis if breaks_a_rule else UNFAIR
        certain = at_first_decision or true_share in (0, 1) or dealt_share in (0, 1)
        statement = fact.text.format(name_cells(game, fact.cells))
        shares = f"in {dealt_share:.1%} of fresh deals, but in {true_share:.1%} of true positions"
        text = f"{diagnosis.text}: at {when} decisions, {statement} {shares}. {diagnosis.advice}"
        yield OddsGap(certain, diagnosis.rank, z, text, fact.cells)


def _z_score(fact: Fact, allowed_ratio: float) -> float:
    """Return by how many standard errors a fact is more one-sided than the ratio allows."""
    in_truth, in_deal = fact.holds
    only_in_truth = np.count_nonzero(in_truth & ~in_deal)
    only_in_deal = np.count_nonzero(in_deal & ~in_truth)
    fewer, more = sorted((only_in_truth, only_in_deal))
    return float((more - allowed_ratio * fewer) / (allowed_ratio * (more + fewer) + 1) ** 0.5)


def _facts(deals: Deals, hidden: Ints) -> Iterator[Fact]:
    """Yield the facts to test. A cell may hold a card, a count or a set of cards as bits, so each reading is tried."""
    # By cell: three rows of its values, in the true positions, the deals and the second deals.
    values = np.stack([deals.true.T, deals.deal.T, deals.second_deal.T], axis=1).copy()
    true_and_dealt = values[:, :2]
    for cell in hidden:
        yield from _facts_of_number("{} is", (cell,), values[cell], UNFAIR)
        largest = int(values[cell].max())
        if largest >= LEAST_SET:
            yield from _facts_of_number("the number of bits in {} is", (cell,), np.bitwise_count(values[cell]), LOSES)
            for bit in range(largest.bit_length()):
                yield Fact(f"{{}} has bit {bit}", (cell,), _has_bit(true_and_dealt[cell], bit))
    if len(hidden) > 1:
        yield from _facts_of_number("the sum of {} is", tuple(hidden), values[hidden].sum(axis=0), LOSES)

    in_use = np.flatnonzero(values.any(axis=(1, 2))).tolist()
    for first, second in _nearest_pairs(hidden.tolist(), in_use):
        yield from _facts_of_pair((first, second), true_and_dealt[first], true_and_dealt[second])


def _nearest_pairs(hidden: list[int], in_use: list[int]) -> list[tuple[int, int]]:
    """Pair each hidden cell with each other cell in use, once. If the pairs are many, keep those that lie closest."""
    is_hidden = set(hidden)
    pairs = [(first, second) for first in hidden for second in in_use if second > first or second not in is_hidden]
    pairs.sort(key=lambda pair: abs(pair[0] - pair[1]))
    return pairs[:MOST_PAIRS]


def _facts_of_number(subject: str, cells: tuple[int, ...], values: Ints, diagnosis: Diagnosis) -> Iterator[Fact]:
    """Yield facts about one number, given its values in the true positions, the deals and the second deals."""
    true, _, second_deal = values
    true_and_dealt = values[:2]
    is_constant = (true == true[0]).all()
    distinct, counts = np.unique(true_and_dealt, return_counts=True)
    commonest = distinct[np.argsort(-counts, kind="stable")[:MOST_VALUES]]
    for value in commonest:
        yield Fact(f"{subject} {value}", cells, true_and_dealt == value, diagnosis if is_constant else UNFAIR)
    for value in np.quantile(true, [0.1, 0.5, 0.9], method="lower"):
        yield Fact(f"{subject} above {value}", cells, true_and_dealt > value)
    yield Fact(f"{subject} the same as in another deal of that view", cells, true_and_dealt == second_deal, diagnosis)


def _facts_of_pair(cells: tuple[int, int], first: Ints, second: Ints) -> Iterator[Fact]:
    """Yield facts about two cells, given the values of each in the true positions and the deals."""
    if np.ptp(first[0]) and np.ptp(second[0]):  # a cell that never varies in truth holds no card
        yield Fact("{} are equal", cells, first == second, REPEATS)
    first_is_set = first.max() >= LEAST_SET
    second_is_set = second.max() >= LEAST_SET
    if first_is_set and second_is_set:
        yield Fact("{} share a bit", cells, (first & second) != 0, REPEATS)
    elif first_is_set or second_is_set:
        members, card = (first, second) if first_is_set else (second, first)
        yield Fact("of {}, one has the other's bit", cells, (card >= 0) & _has_bit(members, card % 64), REPEATS)
    else:
        yield Fact("of {}, the first is greater", cells, first > second)


def _has_bit(sets: Ints, bit: Ints | int) -> Any:
    """Return, for each of the sets, whether it has the given bit."""
    return ((sets >> bit) & 1) == 1
