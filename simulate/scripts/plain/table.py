"""The table at which a script is played, as ordinary Python."""

import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from simulate.core.error_lines import MisuseError
from simulate.core.game import CHANCE, MAX_SEATS
from simulate.scripts.plain.piles import Pile, Secret

NO_OPTIONS = "there is nothing to choose from. Offer a pass, as in choose(moves or ['pass']), or skip the turn."
NO_SEAT = "no such seat is at the table. Seats count from 0, and table.setup(players=...) says how many there are."
NO_RESULTS = "play must return a list with a result for each seat, such as table.scores or table.winner(seat)."


class GameTable:
    """What a script's function `play` is given. The engine brings its own, and this one decides everything at random.

    Args:
        players: The number of seats, unless the script sets it.
        seed: For the random choices, throws and draws.

    Attributes:
        players: The number of seats.
        seats: Their numbers, from 0 up.
        seat: The seat whose turn it is. The script may set it.
        scores: A number for each seat, at first 0.

    Example:
        print(play(Table(seed=1)))
    """

    def __init__(self, players: int = 2, seed: int | None = None) -> None:
        self._random = random.Random(seed)
        self.kinds: set[Any] = set()  # of the cards in all piles so far
        self.hides = False  # whether anything has been hidden so far
        self.players = players
        self.seat = 0
        self.setup()

    def setup(
        self,
        players: int | None = None,
        teams: int | None = None,
        amounts: tuple[float, float] | None = None,
        cap: int | None = None,
        room: int = 1,
    ) -> None:
        """Say what kind of game this is, in the first line of `play`.

        Args:
            players: The number of seats, from 1 to 6.
            teams: The number of teams. Seat s belongs to team s % teams.
            amounts: The least and the most that a result can be, if it is chips or points to be had for their own sake.
            cap: The number of choices after which a match is drawn, for a game that can go on for ever.
            room: Makes the room for lists so many times as large, if an error asks for that.

        Example:
            table.setup(players=4, teams=2)
        """
        self.players = self.players if players is None else players
        if self.players not in range(1, MAX_SEATS + 1):
            raise MisuseError(f"a game has from 1 to {MAX_SEATS} players, not {self.players}")
        self.teams, self.amounts, self.cap, self.room = teams, amounts, cap, room
        self.seats = range(self.players)
        self.scores: list[Any] = [0] * self.players

    def decide(self, turn: int, weights: dict[Any, float], options: dict[Any, Any]) -> Any:
        """Return one of the options, for a seat or for CHANCE. The keys of both dicts are the `frozen` options."""
        (key,) = self._random.choices(list(weights), list(weights.values()))
        return options[key]

    def _stop(self, turn: int, offered: Iterable[tuple[Any, float]]) -> Any:
        weights: dict[Any, float] = {}
        options: dict[Any, Any] = {}
        for option, weight in offered:
            if weight > 0:
                key = frozen(option)
                options.setdefault(key, option)
                weights[key] = weights.get(key, 0) + weight if turn == CHANCE else 1
        if not options:
            raise MisuseError(NO_OPTIONS.removesuffix("."))
        return self.decide(turn, weights, options)

    def choose(self, options: Iterable[Any], seat: int | None = None) -> Any:
        """Let a seat choose, and return its choice.

        Args:
            options: Numbers, words, or tuples or lists of them. It may be a pile. Equal options are one move.
            seat: Who chooses, if not `table.seat`.

        Example:
            x, y = table.choose(board.find(None))
        """
        seat = self.seat if seat is None else seat
        if seat not in self.seats:
            raise MisuseError(NO_SEAT.removesuffix("."))
        return self._stop(seat, ((option, 1) for option in options))

    def roll(self, die: Any = 6) -> Any:
        """Throw a die for all to see, and return its face.

        Args:
            die: The number of its sides, which count from 1; or a list of its faces; or a dict of their weights.

        Example:
            steps = table.roll([1, 2, 2, 3, 3, 4])
        """
        if isinstance(die, dict):
            return self._stop(CHANCE, die.items())
        return self._stop(CHANCE, ((face, 1) for face in (range(1, die + 1) if isinstance(die, int) else die)))

    def dice(self, count: int, die: Any = 6) -> list[Any]:
        """Throw several dice for all to see, and return their faces, sorted.

        Args:
            count: How many.
            die: As for `roll`.

        Example:
            total = sum(table.dice(2))
        """
        faces: list[Any] = []
        for _ in range(count):
            faces.append(self.roll(die))
            faces.sort()  # at once, so that throws which differ only in their order are one position
        return faces

    def pile(
        self, cards: Iterable[Any] = (), owner: int | None = None, face_up: bool = False, ordered: bool = False
    ) -> Pile:
        """Return a new pile, which nobody can see unless it has an owner or lies face up.

        Args:
            cards: What it holds at first.
            owner: The seat that sees it.
            face_up: Whether all see it.
            ordered: Whether it keeps its order. Else it is as good as shuffled at all times.

        Example:
            deck = table.pile(["gold"] * 10 + ["snake"] * 3)
        """
        return Pile(self, cards, owner, face_up, ordered)

    def hands(self, cards: Iterable[Any] = ()) -> list[Pile]:
        """Return a new pile for each seat, which that seat alone sees.

        Args:
            cards: What each holds at first.

        Example:
            hands = table.hands()
        """
        return [self.pile(cards, seat) for seat in self.seats]

    def together(self) -> Iterator[int]:
        """Go through the seats as if they acted at the same time: none sees what another does until the loop ends.

        Example:
            bids = [table.choose(range(4)) for seat in table.together()]
        """
        self.hides = True
        before = self.seat
        for seat in self.seats:
            self.seat = seat
            yield seat
        self.seat = before

    def secret(self, options: Iterable[Any], seat: int | None = None) -> Secret:
        """Let a seat make a choice that stays hidden while play goes on.

        Args:
            options: As for `choose`. All seats know them.
            seat: Who chooses, if not `table.seat`.

        Example:
            hideout = table.secret(["cave", "barn"])
        """
        self.hides = True
        return Secret(self.choose(options, seat))

    def show(self, value: Any) -> Any:
        """Tell all seats something that follows from hidden cards, and return it.

        Args:
            value: What they are told.

        Example:
            table.scores[seat] += table.show(sum(hands[seat]))
        """
        return value

    def evaluate(self, lead: Callable[[int], float]) -> None:
        """Give the engines a guess at who is ahead. Call it once, before the first choice or throw.

        Args:
            lead: A function of a seat that returns its lead, where a lead of 1 wins three matches in four.

        Example:
            table.evaluate(lambda seat: (table.scores[seat] - table.scores[1 - seat]) / 20)
        """

    def next_seat(self) -> int:
        """Pass the turn to the next seat, and return that seat."""
        self.seat = (self.seat + 1) % self.players
        return self.seat

    def winner(self, seat: int | None) -> list[int]:
        """Return the results of a match that one seat wins, with its team. None gives a draw."""
        sides = self.teams or self.players
        return [int(seat is not None and other % sides == seat % sides) for other in self.seats]

    def payoffs(self, results: Any) -> list[float]:
        """Turn what `play` returns into payoffs: amounts, or standings from 0 for last to 1 for first."""
        sides = self.teams or self.players
        if results is None:
            raise ValueError(NO_RESULTS)
        if isinstance(results, (int, float)):
            if sides > 1:
                raise ValueError(NO_RESULTS)
            return self._payoffs([results], sides)
        if isinstance(results, dict):
            return self._payoffs([results[seat] for seat in range(len(results))], sides)
        return self._payoffs(list(results), sides)

    def _payoffs(self, results: list[Any], sides: int) -> list[float]:
        if len(results) != sides and len(results) != self.players:
            raise ValueError(NO_RESULTS)
        for seat in range(sides, len(results)):
            if results[seat] != results[seat % sides]:
                raise ValueError("partners must have the same result. Return one result for each team.")
        payoffs = []
        for seat in self.seats:
            own = results[seat % sides]
            if self.amounts is None:
                beaten = sum((own > results[side]) + (own >= results[side]) for side in range(sides)) - 1
                payoffs.append(beaten / (2 * sides - 2))
            elif self.amounts[0] <= own <= self.amounts[1]:
                payoffs.append(float(own))
            else:
                raise ValueError("a result lies outside the amounts that table.setup was given.")
        return payoffs


def frozen(option: Any) -> Any:
    """Return an option in a form that is equal for equal moves: whatever holds several things becomes a tuple."""
    if isinstance(option, set | frozenset):
        return tuple(sorted(map(frozen, option)))
    if isinstance(option, list | tuple | range | Pile):
        return tuple(map(frozen, option))
    if hasattr(option, "__dataclass_fields__"):
        return tuple(map(frozen, vars(option).values()))
    return option
