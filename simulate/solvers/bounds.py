"""Bounding the worth of every position in a graph from below and above.

Positions that can all reach each other form a *component*, and components are valued from the end of the game back. So
where nothing repeats this is expectiminimax, in one pass. A cycle with chance in it is swept from 0 up and from 1 down,
and each sweep leaves the true worth between the two (Haddad and Monmege's interval iteration). A cycle without chance
is swept from a draw, which is what endless play is worth, and comes to rest on the exact values.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulate.compiler.jit import Floats, Ints, entry, inlined
from simulate.core.game import CHANCE, OVER
from simulate.solvers.graph import EXPANDED, FOUND, Graph
from simulate.solvers.solution import Progress

DRAW = 0.5
_AT_REST = 1e-14  # further sweeps would gain nothing. How good the bounds are is told by their distance alone
_STEPS_PER_CALL = 5_000_000  # then Python gets a turn, so that Ctrl-C works


class Bounds(NamedTuple):
    """The least and the most that each position can be worth to the first side. Each array is by position."""

    low: Floats
    high: Floats
    delays: Floats  # in a cycle without chance, the steps that the side ahead needs to get out. Else 0
    repeats: NDArray[np.bool_]  # whether it lies on a cycle
    forced: NDArray[np.bool_]  # whether it lies on a cycle, in a component without a chance node


def bound(graph: Graph, progress: Progress) -> Bounds:
    """Return the bounds of all positions. A position whose children are not listed may be worth anything."""
    positions = graph.counts[FOUND]
    sides = graph.sides[:positions]
    components, repeats = _components(graph)
    chance_nodes = np.bincount(components, sides == CHANCE)
    forced = repeats & (chance_nodes[components] == 0)

    def starting_at(extreme: float) -> Floats:
        return np.where(sides == OVER, graph.worths[:positions], np.where(forced, DRAW, extreme))

    bounds = Bounds(starting_at(0.0), starting_at(1.0), np.zeros(positions), repeats, forced)
    latest_first = np.flatnonzero(sides[: graph.counts[EXPANDED]] != OVER)[::-1]
    order = latest_first[np.argsort(components[latest_first], kind="stable")]
    ends = np.append(np.flatnonzero(np.diff(components[order])) + 1, len(order))
    done = 0
    while done < len(ends):
        done = _settle(graph, bounds, order, ends, done)
        progress(ends[done - 1] / len(order) if done else 0.0)
    return bounds


def _components(graph: Graph) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Return each position's component, and whether the position can recur. No step leads to a higher component."""
    from scipy.sparse import csgraph, csr_array

    positions = graph.counts[FOUND]
    expanded = graph.counts[EXPANDED]
    first = np.pad(graph.first[: expanded + 1], (0, positions - expanded), "edge").astype(np.int32)
    steps = csr_array((np.ones(first[-1]), graph.children[: first[-1]].copy(), first), (positions, positions))
    steps.sum_duplicates()
    _, labels = csgraph.connected_components(steps, connection="strong")
    if (labels[steps.indices] > np.repeat(labels, np.diff(steps.indptr))).any():
        raise RuntimeError("SciPy no longer numbers components in the order in which it completes them")
    return labels, (np.bincount(labels)[labels] > 1) | (steps.diagonal() > 0)


@entry
def _settle(graph: Graph, bounds: Bounds, order: Ints, ends: Ints, done: int) -> int:
    """Sweep the components after the first `done` until each is at rest, or for a while. Return how many are at rest.

    `order` lists the positions by component, and `ends` says where in it each component ends.
    """
    work = 0
    while done < len(ends) and work < _STEPS_PER_CALL:
        change = 0.0
        start = ends[done - 1] if done else 0
        for i in range(start, ends[done]):
            at = order[i]
            change = max(change, _update(graph, bounds, at))
            if bounds.forced[at]:
                change = max(change, _update_delay(graph, bounds, at))
            work += graph.first[at + 1] - graph.first[at]
        has_cycle = bounds.repeats[order[ends[done] - 1]]
        if change <= _AT_REST or not has_cycle:
            done += 1
    return done


@inlined
def _update(graph: Graph, bounds: Bounds, at: int) -> float:
    """Work out the bounds of position `at` from those of its children, and return how far they moved."""
    side = graph.sides[at]
    low = high = 1.0 if side == 1 else 0.0
    for i in range(graph.first[at], graph.first[at + 1]):
        child_low = bounds.low[graph.children[i]]
        child_high = bounds.high[graph.children[i]]
        if side == CHANCE:
            low += graph.shares[i] * child_low
            high += graph.shares[i] * child_high
        elif side == 0:
            low = max(low, child_low)
            high = max(high, child_high)
        else:
            low = min(low, child_low)
            high = min(high, child_high)
    change: float = max(abs(low - bounds.low[at]), abs(high - bounds.high[at]))
    bounds.low[at] = low
    bounds.high[at] = high
    return change


@inlined
def _update_delay(graph: Graph, bounds: Bounds, at: int) -> float:
    """Work out the delay of position `at`, and return 1 if it changed, else 0.

    Among its best moves, the side that is ahead hurries and the other holds out.
    """
    value = bounds.low[at]
    before = bounds.delays[at]
    delay = 0.0
    if value != DRAW:
        ahead = (value > DRAW) == (graph.sides[at] == 0)
        delay = np.inf if ahead else 0.0
        for i in range(graph.first[at], graph.first[at + 1]):
            if bounds.low[graph.children[i]] == value:
                after = 1 + bounds.delays[graph.children[i]]
                delay = min(delay, after) if ahead else max(delay, after)
    bounds.delays[at] = delay
    return 0.0 if delay == before else 1.0
