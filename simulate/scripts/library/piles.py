"""Piles that keep track of who knows what, and deal afresh what a seat does not know. `plain.piles` is their twin.

A pile counts its cards by *kind*, which is a card's index in `TABLE.kinds`. Piles that have exchanged cards unseen form
a ring, in which each names the next as its `mate`. A seat that cannot see them knows what cards the ring holds in all,
and which of those it has seen go where. A set of seats is a number, with bit s for the seat s.
"""

from typing import Any

from simulate.core.game import CHANCE, MAX_SEATS
from simulate.scripts.library.primitives import TABLE, address, instances, is_constant, position, stop
from simulate.scripts.library.streams import below
from simulate.scripts.plain.piles import EMPTY, MISSING, NO_ORDER

# For each kind, `CountedPile.known` has a byte for each seat, with how many cards it knows the pile to hold. The next
# byte has the number that all know of, and the bit after that says that all know of the pile holding no others.
PUBLIC = MAX_SEATS
EVERYONE = 2 ** (PUBLIC + 1) - 1  # the set of all seats, and of the public
BYTE = 255
ONES = [sum(1 << 8 * seat for seat in range(PUBLIC + 1) if seats >> seat & 1) for seats in range(EVERYONE + 1)]
NO_OTHERS = 1 << 8 * (PUBLIC + 1)
SWAPS = 8  # for each card, that mix a deal in which some piles lack some cards
MOST_SWAPS = 1_000_000

_RARE_CARD = "no pile held this card in the first random matches. Name it once at the start, as in table.pile([card])."
_RARE_SECRET = (
    "no card was hidden in the first random matches. Say that some are, with table.pile(owner=0) at the start."
)
_NOT_THERE = MISSING + " If it was chosen before another seat's turn, take it out first, or let all see it with show."


def _kind(card: Any) -> Any:
    kind = position(TABLE.kinds, card)
    if kind < 0:
        raise ValueError(_RARE_CARD)
    return kind


def _witnesses(seats: int) -> int:
    """Return a set of seats, with the public added if it has them all."""
    return EVERYONE if ~seats & (2**TABLE.players - 1) == 0 else seats


class CountedPile:
    """See `plain.piles.Pile`. An ordered pile also lists its kinds, each with the seats that have seen it."""

    def __init__(self, cards: Any, owner: Any, face_up: bool, ordered: bool) -> None:
        self.size = 0
        self.counts = [0] * len(TABLE.kinds)
        self.ordered = ordered
        self.viewers = EVERYONE if face_up else 0
        if ordered:
            self.order: Any = []
            self.seen: Any = []
        if owner is not None:
            self.viewers = _witnesses(self.viewers | 1 << owner)
            if not TABLE.hides:
                raise ValueError(_RARE_SECRET)
        if TABLE.hides:
            self.known = [0] * len(TABLE.kinds)
            self.sides = 0  # of the dice, if it is a cup
            self.mate = self
        self.extend(cards)

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Any:
        return [TABLE.kinds[kind] for kind in self._kinds()]

    def __contains__(self, card: Any) -> Any:
        return self.count(card) > 0

    def __getitem__(self, index: int) -> Any:
        return TABLE.kinds[self.order[index]] if self.ordered else list(self)[index]

    def __setitem__(self, index: int, card: Any) -> None:
        source, place = TABLE.last_source, index + self.size if index < 0 else index
        self.pop(place)
        TABLE.last_source = source
        self.insert(place, card)
        TABLE.last_source = self

    def __add__(self, other: Any) -> Any:
        return [*self, *other]

    def _kinds(self) -> Any:
        if self.ordered:
            return list(self.order)
        return [kind for kind in range(len(TABLE.kinds)) for _ in range(self.counts[kind])]

    def count(self, card: Any) -> Any:
        kind = position(TABLE.kinds, card)
        return self.counts[kind] if kind >= 0 else 0

    def draw(self) -> Any:
        kind = self._next_kind()
        self._take_openly(kind, self.size - 1)
        return TABLE.kinds[kind]

    def deal(self, to: Any, count: int = 1) -> Any:
        card = None
        for _ in range(count):
            kind = self._next_kind()
            self._pass(kind, self.size - 1, to)
            card = TABLE.kinds[kind]
        return card

    def move(self, card: Any, to: Any) -> None:
        kind = self._held(card)
        self._pass(kind, self.order.index(kind) if self.ordered else 0, to)

    def move_all(self, to: Any) -> None:
        for kind in self._kinds():
            self._pass(kind, 0, to)

    def append(self, card: Any) -> None:
        self._add(card, self.size, is_constant(card))

    def extend(self, cards: Any) -> None:
        openly = is_constant(cards) or (self.viewers == 0 and not isinstance(cards, CountedPile))
        for card in list(cards):
            if TABLE.hides and isinstance(cards, CountedPile):
                TABLE.last_source = cards
            self._add(card, self.size, openly)

    def remove(self, card: Any) -> None:
        kind = self._held(card)
        self._take_openly(kind, self.order.index(kind) if self.ordered else 0)

    def clear(self) -> None:
        if TABLE.hides and self.size and self.viewers != EVERYONE and self.mate is not self:
            self.move_all(CountedPile((), None, False, False))  # the cards stay in the ring, so that nobody learns them
        for kind in self._kinds():
            self._take(kind, 0, EVERYONE)

    def pop(self, index: int = -1) -> Any:
        if index == -1:
            return self.draw()
        kind = self._in_order()[index]
        self._take_openly(kind, index)
        return TABLE.kinds[kind]

    def insert(self, index: int, card: Any) -> None:
        self._in_order()
        self._add(card, index, is_constant(card))

    def shuffle(self) -> None:
        if self.ordered:
            for place in range(self.size):
                self.seen[place] = self.viewers
            for place in range(self.size):
                kind = _kind(stop(CHANCE, (TABLE.kinds[kind] for kind in self.order[place:]), False))
                other = place + self.order[place:].index(kind)
                self.order[place], self.order[other] = kind, self.order[place]

    def roll(self, count: int, sides: int = 6) -> None:
        self.clear()
        if TABLE.hides:
            self.sides = sides
        for _ in range(count):
            self._put(_kind(TABLE.roll(sides)), self.size, self.viewers)

    def show(self, card: Any) -> None:
        kind = self._held(card)
        if self.ordered:
            self.seen[self.order.index(kind)] = EVERYONE
        elif TABLE.hides:
            self.known[kind] += ONES[EVERYONE & ~self._knowers(kind)]

    def reveal(self, seat: Any = None, index: Any = None) -> None:
        seats = EVERYONE if seat is None else 1 << seat
        if index is not None:
            self._in_order()
            self.seen[index] |= seats
        else:
            self._reveal_to(seats)

    def lacks(self, cards: Any) -> None:
        for card in cards:
            if card in self:
                raise ValueError("the pile holds one of the cards that it is said to lack.")
            if TABLE.hides and card in TABLE.kinds:
                self.known[_kind(card)] |= NO_OTHERS

    def pass_to(self, seat: int) -> None:
        self._reveal_to(_witnesses(self.viewers | 1 << seat))
        self.viewers = _witnesses(1 << seat)

    def _reveal_to(self, seats: int) -> None:
        if self.ordered:
            for place in range(self.size):
                self.seen[place] |= seats
        elif TABLE.hides:
            for kind, count in enumerate(self.counts):
                self.known[kind] = self.known[kind] & ~(BYTE * ONES[seats]) | min(count, BYTE) * ONES[seats]

    def _in_order(self) -> Any:
        if not self.ordered:
            raise ValueError(NO_ORDER)
        return self.order

    def _held(self, card: Any) -> Any:
        if card not in self:
            raise ValueError(_NOT_THERE if TABLE.hides else MISSING)
        return _kind(card)

    def _next_kind(self) -> Any:
        if self.size == 0:
            raise ValueError(EMPTY)
        if self.ordered:
            return self.order[-1]
        return _kind(stop(CHANCE, self._with_counts(), True))

    def _with_counts(self) -> Any:
        """Yield each kind of card with its number. As a list, this would lie in the position for all to see."""
        for kind in range(len(TABLE.kinds)):
            yield TABLE.kinds[kind], self.counts[kind]

    def _knowers(self, kind: int) -> int:
        """Return the seats that know the pile to hold a card of a kind."""
        return sum(1 << seat for seat in range(PUBLIC + 1) if self.known[kind] >> 8 * seat & BYTE)

    def _take(self, kind: int, place: int, witnesses: int) -> None:
        self.size -= 1
        self.counts[kind] -= 1
        if self.ordered:
            self.order.pop(place)
            self.seen.pop(place)
        elif TABLE.hides and self.known[kind]:
            self.known[kind] -= ONES[witnesses & self._knowers(kind)]

    def _put(self, kind: int, place: int, witnesses: int) -> None:
        self.size += 1
        self.counts[kind] += 1
        if self.ordered:
            self.order.insert(place, kind)
            self.seen.insert(place, witnesses | self.viewers)
        elif TABLE.hides and self.viewers != EVERYONE and self.counts[kind] <= BYTE:
            self.known[kind] &= ~NO_OTHERS
            self.known[kind] += ONES[witnesses if witnesses == EVERYONE else witnesses & ~self.viewers]

    def _take_openly(self, kind: int, place: int) -> None:
        self._take(kind, place, EVERYONE)
        if TABLE.hides:
            TABLE.last_source = self

    def _add(self, card: Any, place: int, openly: bool) -> None:
        """Add a card. Unless it comes `openly`, it is taken to come unseen from a pile that has just given one up."""
        witnesses = EVERYONE
        if TABLE.hides:
            source = TABLE.last_source
            if not openly and source is not None:
                witnesses = _witnesses(source.viewers | self.viewers)
            self._receive(self if source is None else source, witnesses)
        self._put(_kind(card), place, witnesses)

    def _pass(self, kind: int, place: int, to: Any) -> None:
        witnesses = _witnesses(self.viewers | to.viewers | (self.seen[place] if self.ordered else 0))
        if witnesses != EVERYONE and not TABLE.hides:
            raise ValueError(_RARE_SECRET)
        self._take(kind, place, witnesses)
        if TABLE.hides:
            to._receive(self, witnesses)
        to._put(kind, to.size, witnesses)

    def _receive(self, source: Any, witnesses: int) -> None:
        """Note that a card comes from a pile. All but the witnesses can no longer be sure of that pile's cards."""
        if self.size == 0 and (source is not self or witnesses == EVERYONE):
            self._leave_ring()
        if witnesses == EVERYONE:
            return
        if source.sides or self.sides:
            raise ValueError("hidden dice cannot change piles unseen. Reveal them, or pass the whole cup with pass_to.")
        remembered = BYTE * ONES[witnesses] | NO_OTHERS
        for kind in range(len(TABLE.kinds)):
            source.known[kind] &= remembered
            self.known[kind] &= ~NO_OTHERS
        if not any(pile is source for pile in self._ring()):
            source._shed_empty_mates()
            self.mate, source.mate = source.mate, self.mate

    def _ring(self) -> Any:
        pile = self
        while True:
            yield pile
            pile = pile.mate
            if pile is self:
                return

    def _leave_ring(self) -> None:
        before = next(pile for pile in self._ring() if pile.mate is self)
        before.mate, self.mate = self.mate, self

    def _shed_empty_mates(self) -> None:
        """Drop the empty piles from the ring, which would else keep those of all past rounds in the position."""
        for pile in list(self._ring()):
            if pile.size == 0 and pile is not self:
                pile._leave_ring()

    def _give_up_unknown(self, seat: int, pool: Any, holders: Any) -> None:
        """Move the cards that a seat does not know into a pool. `holders` gets this pile once for each."""
        if self.ordered:
            for place, kind in enumerate(self.order):
                if not (self.seen[place] | self.viewers) >> seat & 1:
                    self.order[place] = -1
                    self.counts[kind] -= 1
                    pool[kind] += 1
                    holders.append(self)
            return
        for kind, known in enumerate(self.known):
            own = BYTE << 8 * seat
            self.known[kind] = known & (own | NO_OTHERS) | (known >> 8 * PUBLIC & BYTE) * ONES[EVERYONE] & ~own
            if not self.viewers >> seat & 1:
                for _ in range(self.counts[kind] - (known >> 8 * seat & BYTE)):
                    self.counts[kind] -= 1
                    pool[kind] += 1
                    holders.append(self)

    def _may_hold(self, kind: int) -> bool:
        return not self.known[kind] & NO_OTHERS


class GuessedSecret:
    """See `plain.piles.Secret`."""

    def __init__(self, options: Any, seat: int) -> None:
        self.options = options
        self.viewers = 1 << seat
        self.value = stop(seat, options, False)

    def reveal(self) -> Any:
        self.viewers = EVERYONE
        return self.value


def redeal(state: int, seat: int, stream: int) -> int:
    """Replace all that a seat does not know: at random, or without a stream in one way, which tells it nothing."""
    for secret in instances(GuessedSecret):
        if not secret.viewers >> seat & 1:
            secret.value = secret.options[below(stream, len(secret.options))]
    for first in instances(CountedPile):
        if all(address(first) <= address(pile) for pile in first._ring()):
            _redeal_ring(first, seat, stream)
    return 0


def _redeal_ring(first: Any, seat: int, stream: int) -> None:
    pool = [0] * len(TABLE.kinds)
    holders: Any = []
    for pile in first._ring():
        pile._give_up_unknown(seat, pool, holders)
    kinds = [kind for kind, count in enumerate(pool) for _ in range(count)]
    if first.sides:
        kinds = [_kind(1 + below(stream, first.sides)) for _ in kinds]
    elif stream:
        _shuffle(kinds, holders, stream)
    for pile, kind in zip(holders, kinds, strict=True):
        pile.counts[kind] += 1
        if pile.ordered:
            pile.order[pile.order.index(-1)] = kind


def _shuffle(kinds: Any, holders: Any, stream: int) -> None:
    """Shuffle cards among their holders. If one gets a card that it lacks, swap until none does, and mix on."""
    for place in range(len(kinds) - 1, 0, -1):
        other = below(stream, place + 1)
        kinds[place], kinds[other] = kinds[other], kinds[place]
    broken = sum(not pile._may_hold(kind) for pile, kind in zip(holders, kinds, strict=True))
    swaps = SWAPS * len(kinds) if broken else 0
    for _ in range(MOST_SWAPS):
        if swaps == 0:
            return
        a, b = below(stream, len(kinds)), below(stream, len(kinds))
        kept = holders[a]._may_hold(kinds[a]) + holders[b]._may_hold(kinds[b])
        gain = holders[a]._may_hold(kinds[b]) + holders[b]._may_hold(kinds[a]) - kept
        if gain >= 0:
            kinds[a], kinds[b] = kinds[b], kinds[a]
            broken -= gain
        if broken == 0:
            swaps -= 1
    raise ValueError("no deal agrees with what the piles are said to lack.")
