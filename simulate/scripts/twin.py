"""Running a script as ordinary Python: first to learn what kind of game it is, and then beside its translation."""

import contextlib
import difflib
import math
from collections.abc import Callable
from typing import Any

from simulate.core.error_lines import at_line, blame
from simulate.core.game import CHANCE, Game
from simulate.core.position import Position
from simulate.errors import GameError
from simulate.scripts.plain.piles import card_order
from simulate.scripts.plain.table import NO_RESULTS, GameTable, frozen
from simulate.scripts.reading import PositionReader, name_of

Play = Callable[..., Any]

SURVEY_STEPS = 1500  # of the matches from which the settings are learnt
SURVEY_MATCHES = 50
LONGEST = 1000  # steps of one match
OPTIONS_PER_STEP = 30  # so many options take as long as a step, and count as one
_SEAT_OPTIONS = ("players", "seats")
_DIFFERS = (
    "the script goes another way as ordinary Python than when it is compiled: {}. It must not rely on the order of a "
    "set, on numbers beyond 63 bits, or on a list being unequal to a tuple."
)


class _Enough(BaseException):
    """Ends a match early. It is no Exception, so that a script cannot catch it."""


class _Limited(GameTable):
    """A table that counts its steps, and ends a long match."""

    steps = 0

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not (near := difflib.get_close_matches(name, dir(GameTable()), 1)):
            raise AttributeError(f"the table has no '{name}'")
        raise AttributeError(f"the table has no '{name}', but it has '{near[0]}'")

    def decide(self, turn: int, weights: dict[Any, float], options: dict[Any, Any]) -> Any:
        self.steps += 1 + len(options) // OPTIONS_PER_STEP
        if self.steps > LONGEST:
            raise _Enough
        return super().decide(turn, weights, options)


class _Beside(_Limited):
    """A table that makes each step in the translated game too, and demands the same options there."""

    def __init__(self, game: Game, reader: PositionReader, seed: int) -> None:
        super().__init__(game.seats, seed)
        self._reader = reader
        self.position = Position(game)

    def decide(self, turn: int, weights: dict[Any, float], options: dict[Any, Any]) -> Any:
        position, game = self.position, self.position.game
        if position.state[0] >= game.cap:
            raise _Enough
        moves = {frozen(self._reader.option(position.state, move)): move for move in position.legal()}
        if position.turn != turn:
            raise _Mismatch("someone else is to act")
        if moves.keys() != options.keys():
            names = " ".join(sorted(map(name_of, moves.keys() ^ options.keys()))[:5])
            raise _Mismatch(f"only one of them offers {names}")
        if turn == CHANCE and not all(
            math.isclose(game.weight(position.state, moves[key]), weights[key]) for key in moves
        ):
            raise _Mismatch("the odds differ")
        option = super().decide(turn, weights, options)
        self.position = position.after(moves[frozen(option)])
        return option


class _Mismatch(Exception):
    """The twin and the translation differ."""


def survey(play: Play, options: dict[str, Any]) -> dict[str, Any]:
    """Play a few matches as ordinary Python, and return the table's settings, with the kinds of cards that it met."""
    players = next((options[name] for name in _SEAT_OPTIONS if name in options), 2)
    constants = _changeable(play)
    kinds: set[Any] = set()
    hides, steps = False, 0
    for seed in range(SURVEY_MATCHES):
        table = _Limited(players, seed)
        with contextlib.suppress(_Enough):
            _payoffs(table, play, play(table, **options))
        kinds |= table.kinds
        hides |= table.hides
        steps += table.steps
        if steps > SURVEY_STEPS:
            break
    for name, text in _changeable(play).items():
        if constants.get(name) != text:
            raise GameError(blame(play, f"changes {name}, which all matches share. Make it a variable of play."))
    if steps == 0:
        raise GameError(blame(play, "ends without a choice, a throw or a draw."))
    settings = {name: getattr(table, name) for name in ("players", "seats", "teams", "amounts", "cap", "room")}
    return settings | {"kinds": sorted(kinds, key=card_order), "hides": hides}


def _changeable(play: Play) -> dict[str, str]:
    """Return the file's variables as text, so that a change shows."""
    variables = play.__globals__.items()
    return {name: repr(value) for name, value in variables if not name.startswith("__") and not callable(value)}


def _payoffs(table: GameTable, play: Play, results: Any) -> list[float]:
    if (table.teams or table.players) == 1 and table.amounts is None:
        raise GameError(
            blame(play, "needs table.setup(amounts=(least, most)), since a lone side's result is its points.")
        )
    try:
        return table.payoffs(results)
    except (KeyError, TypeError) as error:
        raise GameError(blame(play, f"returned {results!r}, but {NO_RESULTS}")) from error
    except ValueError as error:
        raise GameError(blame(play, f"returned {results!r}, but {error}")) from None


def compare(play: Play, options: dict[str, Any], game: Game, reader: PositionReader, steps: int) -> None:
    """Play random matches of about so many steps both ways, and raise a GameError at the first difference."""
    seed = 0
    while steps > 0:
        table = _Beside(game, reader, seed)
        try:
            payoffs = _payoffs(table, play, play(table, **options))
            position = table.position
            if not position.over or (position.state[0] < game.cap and position.payoffs() != payoffs):
                raise _Mismatch("the match ends differently")
        except _Enough:
            pass
        except _Mismatch as mismatch:
            line = reader.line(table.position.state)
            raise GameError(at_line(play.__code__.co_filename, line, _DIFFERS.format(mismatch))) from None
        steps -= table.steps + 1
        seed += 1
