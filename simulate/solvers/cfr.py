"""Equilibria by CFR+ (Tammelin, 2014), with an exact best response to say how close they are."""

import logging
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simulate.compiler.jit import Floats
from simulate.core.agent import Knowledge
from simulate.core.game import CHANCE, Game
from simulate.errors import SpecError
from simulate.solvers.infosets import per_game, strategy
from simulate.solvers.sequence_form import SequenceForm, Tables, evaluate, form_of, improve, normalise, plan_all
from simulate.solvers.tree import tree_of

EXPLOITABILITY = 1e-5  # the default target
PIECE = 2_000_000  # ends and rows visited between two checks of the exploitability
MOST_PIECES = 1000  # the limit on work

log = logging.getLogger(__name__)


class Equilibrium(NamedTuple):
    """The values of the average strategy of CFR+, and how close it is to an equilibrium."""

    values: tuple[float, ...]
    """By seat: the expected amount, or else the expected score."""
    exploitability: float
    """What a seat gains by a best response, on average over the seats. With two, that is NashConv / 2."""
    iterations: int
    information_sets: int


class Solver:
    """CFR+ on one game: regrets never fall below 0, the seats take turns, and later iterations count for more."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.tree = tree_of(game)
        self.iterations = 0
        self._ends = np.flatnonzero(self.tree.nodes.turn < CHANCE)
        self._form = form_of(self.tree, self._ends)
        self._tables = Tables(*(np.zeros(len(self.tree.rows.seat)) for _ in Tables._fields))
        self._tables.shares[:] = self.shares()
        self._tables.plans[:] = self.plans(self._tables.shares)
        self._piece = 1 + PIECE // (len(self._ends) + len(self.tree.rows.seat))

    def iterate(self, iterations: int) -> None:
        """Make `iterations` more iterations, in pieces between which Ctrl-C works."""
        end = self.iterations + iterations
        while self.iterations < end:
            last = min(end, self.iterations + self._piece)
            improve(self._form, self._tables, self.iterations + 1, last)
            self.iterations = last

    def converge(self, target: float, progress: Callable[[float], None] = lambda share: None) -> None:
        """Iterate until the exploitability is at most `target`, or else warn at the limit on work."""
        done = 0.0
        for piece in range(1, MOST_PIECES + 1):
            self.iterate(self._piece)
            reached = self.exploitability(self.shares())
            if reached <= target:
                break
            done = max(done, piece / MOST_PIECES, target / reached)  # exploitability falls about as 1 / iterations
            progress(done)
        else:
            message = "%s: CFR+ stopped at its limit of %s iterations, at an exploitability of %.2g and not %.2g."
            log.warning(message, self.game.name, f"{self.iterations:,}", reached, target)
        progress(1.0)

    def shares(self, uniform: bool = False) -> Floats:
        """Return each row's probability under the average strategy, or with `uniform`, under random play."""
        weights = np.zeros_like(self._tables.sums) if uniform else self._tables.sums
        shares = np.ones_like(weights)
        normalise(self._form, weights, shares)
        return shares

    def plans(self, shares: Floats) -> Floats:
        """Return the realisation plans of a strategy: for each row, the product of its seat's shares up to it."""
        plans = np.ones_like(shares)
        plan_all(self._form, shares, plans)
        return plans

    def worth(self, seat: int, own: Floats, others: Floats) -> float:
        """Return what the seat expects, from 0 to 1, if it plays the strategy `own` and the rest play `others`."""
        return float(self._gains(self._form, seat, own, self.plans(others), False)[0])

    def exploitability(self, shares: Floats) -> float:
        """Return what a best response gains on a strategy, as a mean over the seats, in the game's amounts if any."""
        plans = self.plans(shares)
        seats = range(self.game.seats)
        following = sum(self._gains(self._form, seat, shares, plans, False)[0] for seat in seats)
        responding = sum(self._gains(self._form, seat, shares, plans, True)[0] for seat in seats)
        least, most = self.game.amounts or (0, 1)
        return max(0.0, float(responding - following) * (most - least) / self.game.seats)

    def has_fixed_sum(self) -> bool:
        """Return whether one seat's gain is always the others' loss."""
        return bool(np.ptp(self.tree.nodes.worths[self._ends].sum(axis=1)) < 1e-9)

    def result(self) -> Equilibrium:
        """Return the values and the exploitability of the average strategy so far."""
        shares = self.shares()
        nodes = self.tree.nodes
        payoffs = nodes.payoffs[self._ends]
        if not self.game.amounts:
            on_top = payoffs == payoffs.max(axis=1, keepdims=True)
            payoffs = np.where(on_top.all(axis=1, keepdims=True), 1 / self.game.sides, on_top)
        probabilities = nodes.chance[self._ends] * self.plans(shares)[self._form.lines].prod(axis=0)
        values = tuple((probabilities[:, None] * payoffs).sum(axis=0).tolist())
        return Equilibrium(values, self.exploitability(shares), self.iterations, len(self._form.sets))

    def knowledge(self) -> Knowledge:
        """Return the average strategy for the agent, with what each move is worth if all follow it afterwards."""
        shares = self.shares()
        plans = self.plans(shares)

        def gains_in(form: SequenceForm) -> Floats:
            by_seat = [self._gains(form, seat, shares, plans, False) for seat in range(self.game.seats)]
            return np.array(by_seat).sum(axis=0)

        gains = gains_in(self._form)
        # If every end were worth 1, a row's gain would be the probability that chance and the others lead to it.
        stakes_of_one = np.tile(self.tree.nodes.chance[self._ends], (self.game.seats, 1))
        probabilities = gains_in(self._form._replace(stakes=stakes_of_one))
        worths = np.divide(gains, probabilities, out=np.full_like(gains, np.nan), where=probabilities > 0)
        return strategy(self.tree.views, shares, worths.clip(0, 1))

    @staticmethod
    def _gains(form: SequenceForm, seat: int, shares: Floats, plans: Floats, responding: bool) -> Floats:
        """Return the gains of the seat's rows. Row 0 holds its gain in the whole game."""
        gains = np.zeros_like(shares)
        evaluate(form, seat, shares, plans, responding, gains)
        return gains


def equilibrium(
    game: Game, exploitability: float = EXPLOITABILITY, progress: Callable[[float], None] = lambda share: None
) -> Equilibrium:
    """Solve a small game with hidden information. Raises SpecError for any other.

    Between two seats whose payoffs have a fixed sum, the values are within twice the exploitability of the game's own.
    """
    if not exploitability > 0:
        raise SpecError(f"the exploitability must be above 0, not {exploitability}.")
    solver = Solver(game)
    solver.converge(exploitability, progress)
    return solver.result()


@per_game
def solved(game: Game) -> Solver:
    """Return the converged solver that the default agent plays. Callers share it, and must not iterate it further."""
    solver = Solver(game)
    solver.converge(EXPLOITABILITY)
    return solver
