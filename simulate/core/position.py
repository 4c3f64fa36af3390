"""A position to step through from Python, by the names of moves. The rules run uncompiled."""

from collections.abc import Iterable

import numpy as np

from simulate.compiler.jit import Ints
from simulate.core.game import TURN, Game
from simulate.core.rules import rules_of, running, settle, step
from simulate.errors import SpecError


class Position:
    """A position of a game: the first one, unless `state` is given. It never changes, and `after` returns a new one."""

    def __init__(self, game: Game, state: Ints | None = None) -> None:
        self.game = game
        self.state = (game.start if state is None else state).copy()
        self._rules = rules_of(game, plain=True)

    @classmethod
    def parse(cls, game: Game, text: str) -> "Position":
        """Read a position from the game's own notation, such as FEN."""
        if game.parse is None:
            raise SpecError(f"{game.name} has no notation for positions. Reach one with --moves.")
        try:
            return cls(game, game.parse(text))
        except ValueError as error:
            raise SpecError(f"'{text}' is not a position of {game.name}: {error}.") from None

    @property
    def turn(self) -> int:
        """The seat that acts, or CHANCE, OVER or CAPPED."""
        return int(self.state[TURN])

    @property
    def over(self) -> bool:
        """Whether the match has ended."""
        return not running(self.state)

    def legal(self) -> list[int]:
        """Return the legal moves, or at a chance node the outcomes."""
        if self.over:
            return []
        moves = np.zeros(self.game.width, np.int64)
        count = self.game.legal(self.state, moves)
        return [int(move) for move in moves[:count]]

    def named(self) -> dict[str, int]:
        """Return the legal moves by their names."""
        return {self.game.move_name(self.state, move): move for move in self.legal()}

    def after(self, move: int) -> "Position":
        """Return the position after a legal move."""
        result = Position(self.game, self.state)
        step(self._rules, result.state, move)
        return result

    def play(self, names: Iterable[str]) -> "Position":
        """Return the position after a sequence of moves and outcomes, given by name."""
        position = self
        for number, name in enumerate(names, 1):
            moves = position.named()
            if name not in moves:
                choice = f"Choose from: {' '.join(moves)}" if moves else "The match is over."
                raise SpecError(f"move {number}, '{name}', is not legal in {self.game.name}. {choice}")
            position = position.after(moves[name])
        return position

    def payoffs(self) -> list[float]:
        """Return each seat's result. The match must be over."""
        out = np.zeros(self.game.seats)
        settle(self._rules, self.state, out)
        return [float(payoff) for payoff in out]

    def __str__(self) -> str:
        return self.game.picture(self.state)
