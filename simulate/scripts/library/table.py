"""The table of a translated script. It is the plain one, except where that stops or hides something."""

from typing import Any

from simulate.core.game import CHANCE, OVER
from simulate.scripts.library import primitives
from simulate.scripts.library.functions import hashed
from simulate.scripts.library.piles import CountedPile, GuessedSecret
from simulate.scripts.library.primitives import ACTING, GATHERING, RESULTS, TOLD, argument, head, peek, poke, stop
from simulate.scripts.plain import table as plain

NO_CHOICE = ("the seats begin to act together",)
_RARE = "the first random matches never came here. Say that the game hides something: table.pile(owner=0) at its start."


def defers(method: Any) -> Any:
    """Mark a method whose first argument is not evaluated when it is called, but by the `stop` that it is passed to."""
    method.defers = True
    return method


class CompiledTable(plain.GameTable):
    """See `plain.table.GameTable`. Its settings are constants, which are taken from matches of the plain one."""

    def begin(self) -> None:
        self.seat = 0
        self.scores = [0] * self.players
        self.last_source: Any = None  # the pile that last gave up a card, since the last choice

    def finish(self, results: Any) -> None:
        poke(argument(0), ACTING, 0)
        for seat, payoff in enumerate(self.payoffs(results)):
            poke(argument(0), RESULTS + seat, head(payoff))
        stop(OVER, None, False)

    def setup(
        self, players: Any = None, teams: Any = None, amounts: Any = None, cap: Any = None, room: Any = 1
    ) -> None:
        if not primitives.is_constant((players, teams, amounts, cap, room)):
            raise ValueError("table.setup must be given numbers or options, which do not change in play.")

    @defers
    def choose(self, options: Any, seat: Any = None) -> Any:
        option = stop(self._chooser(seat), options, False)
        self.last_source = None
        return option

    def _chooser(self, seat: Any) -> Any:
        chooser = self.seat if seat is None else seat
        if not 0 <= chooser < self.players:
            raise ValueError(plain.NO_SEAT)
        return chooser

    def roll(self, die: Any = 6) -> Any:
        if isinstance(die, dict):
            return stop(CHANCE, die.items(), True)
        return stop(CHANCE, range(1, die + 1) if isinstance(die, int) else die, False)

    def pile(self, cards: Any = (), owner: Any = None, face_up: bool = False, ordered: bool = False) -> Any:
        return CountedPile(cards, owner, face_up, ordered)

    def together(self) -> Any:
        if not self.hides:
            raise ValueError(_RARE)
        if peek(argument(0), ACTING):
            raise ValueError("table.together cannot begin before the last one has gone through all the seats.")
        before = self.seat
        poke(argument(0), ACTING, GATHERING)
        stop(CHANCE, NO_CHOICE, False)  # `steps.step` saves the position here, and goes on at once
        for seat in self.seats:
            self.seat = seat
            poke(argument(0), ACTING, 1 + seat)
            yield seat
        poke(argument(0), ACTING, 0)
        self.seat = before

    def secret(self, options: Any, seat: Any = None) -> Any:
        if not self.hides:
            raise ValueError(_RARE)
        return GuessedSecret(list(options), self._chooser(seat))

    def show(self, value: Any) -> Any:
        if isinstance(value, CountedPile):
            value.reveal()
        elif self.hides:
            poke(argument(0), TOLD, hashed(value, peek(argument(0), TOLD)))
        return value

    def evaluate(self, lead: Any) -> None:
        primitives.evaluation(lead)
