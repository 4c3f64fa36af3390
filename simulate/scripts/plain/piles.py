"""Piles of cards and secret choices, as ordinary Python. Here nothing is hidden: `library.piles` does that."""

import enum
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from simulate.core.error_lines import MisuseError

EMPTY = "the pile is empty. Test it first, as in 'if deck:'."
MISSING = "the pile does not hold this card."
NO_ORDER = "this needs a pile that keeps its order. Make it with ordered=True."


def card_order(card: Any) -> tuple[Any, ...]:
    """Return a key that sorts cards as Python does, and also cards of different types: numbers, words, tuples."""
    if isinstance(card, int):
        return 0, card
    if isinstance(card, str):
        return 1, card
    if isinstance(card, tuple):
        return 2, [card_order(part) for part in card]
    if isinstance(card, enum.Enum):
        return 3, type(card).__name__, list(type(card)).index(card)
    if hasattr(card, "__dict__"):
        return 4, [card_order(part) for part in vars(card).values()]
    return 5, repr(card)


class Pile:
    """Cards that are seen by all, by their owner or by nobody. `table.pile` makes one.

    A card is a number, a word or a tuple. A pile can be counted with `len`, searched with `in` and gone through with
    `for`, which gives its cards sorted, unless it keeps their order.

    Example:
        deck, hand = table.pile(range(52)), table.pile(owner=0)
        deck.deal(hand, 5)
        hand.remove(table.choose(hand))
    """

    def __init__(self, table: Any, cards: Iterable[Any], owner: int | None, face_up: bool, ordered: bool) -> None:
        self._table = table
        self._cards: list[Any] = []
        self._face_up = face_up
        self.ordered = ordered
        table.hides |= owner is not None or (ordered and not face_up)
        self.extend(cards)

    def __len__(self) -> int:
        return len(self._cards)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._cards.copy())

    def __contains__(self, card: Any) -> bool:
        return card in self._cards

    def __getitem__(self, index: int) -> Any:
        return self._cards[index]

    def __setitem__(self, index: int, card: Any) -> None:
        index = range(len(self))[index]
        self.pop(index)
        self.insert(index, card)

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]

    def __iadd__(self, cards: Iterable[Any]) -> "Pile":
        self.extend(cards)
        return self

    def __repr__(self) -> str:
        return f"Pile({self._cards})"

    def count(self, card: Any) -> int:
        """Return how many of a card the pile holds."""
        return self._cards.count(card)

    def draw(self) -> Any:
        """Take a card out for all to see, and return it: one at random, or the top one of an ordered pile."""
        if not self._cards:
            raise ValueError(EMPTY)
        if self.ordered:
            return self._cards.pop()
        card = self._table.roll(Counter(self._cards))
        self._cards.remove(card)
        return card

    def deal(self, to: "Pile", count: int = 1) -> Any:
        """Draw cards into another pile, seen only by those who see either pile. Return the last of them."""
        self._table.hides |= not (self._face_up or to._face_up)
        card = None
        for _ in range(count):
            card = self.draw()
            to.append(card)
        return card

    def move(self, card: Any, to: "Pile") -> None:
        """Move a card to another pile, seen only by those who see either pile."""
        self._table.hides |= not (self._face_up or to._face_up)
        self.remove(card)
        to.append(card)

    def move_all(self, to: "Pile") -> None:
        """Move all the cards to another pile, as when the discards become the new deck."""
        for card in self:
            self.move(card, to)

    def append(self, card: Any) -> None:
        """Add a card, on top if the pile keeps its order."""
        self.extend([card])

    def extend(self, cards: Iterable[Any]) -> None:
        """Add some cards."""
        self._cards += cards
        try:
            self._table.kinds.update(self._cards)
        except TypeError:
            raise MisuseError("a card is a number, a word, a tuple or a @dataclass(frozen=True)") from None
        if not self.ordered:
            self._cards.sort(key=card_order)

    def remove(self, card: Any) -> None:
        """Take a card out for all to see."""
        if card not in self._cards:
            raise ValueError(MISSING)
        self._cards.remove(card)

    def clear(self) -> None:
        """Put all the cards away, unseen."""
        self._cards.clear()

    def pop(self, index: int = -1) -> Any:
        """Take the card at an index out for all to see, and return it. Without an index, this is `draw`."""
        return self.draw() if index == -1 else self._in_order().pop(index)

    def insert(self, index: int, card: Any) -> None:
        """Put a card into an ordered pile. The index 0 is the bottom."""
        self._table.kinds.add(card)
        self._in_order().insert(index, card)

    def shuffle(self) -> None:
        """Put an ordered pile into a random order. Any other pile is always drawn from at random."""
        if self.ordered:
            loose = Pile(self._table, self._cards, None, False, False)
            self._cards = [loose.draw() for _ in self._cards]

    def roll(self, count: int, sides: int = 6) -> None:
        """Use the pile as a cup: empty it, and throw so many dice into it."""
        self._table.hides |= not self._face_up
        self._table.kinds.update(range(1, sides + 1))
        self._cards = sorted(self._table.roll(sides) for _ in range(count))

    def show(self, card: Any) -> None:
        """Let all see that the pile holds a card."""
        if card not in self._cards:
            raise ValueError(MISSING)

    def reveal(self, seat: int | None = None, index: int | None = None) -> None:
        """Let all seats, or one, see the cards that the pile holds now. In an ordered pile, `index` names one card."""
        if index is not None:
            self._in_order()[index]

    def lacks(self, cards: Iterable[Any]) -> None:
        """Let all know that the pile holds none of these cards, as when its owner fails to follow suit."""
        if any(card in self._cards for card in cards):
            raise ValueError("the pile holds one of the cards that it is said to lack.")

    def pass_to(self, seat: int) -> None:
        """Give the pile a new owner. The old one remembers its cards."""
        self._table.hides = True

    def _in_order(self) -> list[Any]:
        if not self.ordered:
            raise ValueError(NO_ORDER)
        return self._cards


class Secret:
    """A choice that only its seat knows. `table.secret` makes one, and the script reads it as `value`."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __repr__(self) -> str:
        return f"Secret({self.value!r})"

    def reveal(self) -> Any:
        """Let all see the choice, and return it."""
        return self.value
