"""The methods of lists, and dicts and sets. Those are lists inside, since a game's are small."""

import collections
from typing import Any

from simulate.scripts.library import primitives
from simulate.scripts.library.functions import slice_bound, sort
from simulate.scripts.library.primitives import as_list, drop_last, position

_NOT_GIVEN = "no default"


class List:
    """The methods of a list, a tuple or a deque."""

    sort = sort

    def append(self: Any, item: Any) -> None:
        primitives.append(self, item)

    def extend(self: Any, source: Any) -> None:
        items = as_list(source)
        for index in range(len(items)):
            primitives.append(self, items[index])

    def insert(self: Any, index: int, item: Any) -> None:
        place = slice_bound(index, len(self), 0, False)
        primitives.append(self, item)
        for later in range(len(self) - 1, place, -1):
            self[later] = self[later - 1]
        self[place] = item

    def pop(self: Any, index: int = -1) -> Any:
        item = self[index]
        if index != -1:
            for later in range(index % len(self) + 1, len(self)):
                self[later - 1] = self[later]
        drop_last(self)
        return item

    def remove(self: Any, item: Any) -> None:
        self.pop(self.index(item))

    def clear(self: Any) -> None:
        while self:
            drop_last(self)

    def index(self: Any, item: Any) -> Any:
        found = position(self, item)
        if found < 0:
            raise ValueError("ValueError: the list does not hold this item.")
        return found

    def count(self: Any, wanted: Any) -> Any:
        return sum(item == wanted for item in self)

    def copy(self: Any) -> Any:
        return list(self)

    def reverse(self: Any) -> None:
        for index in range(len(self) // 2):
            self[index], self[-1 - index] = self[-1 - index], self[index]

    def popleft(self: Any) -> Any:
        return self.pop(0)

    def appendleft(self: Any, item: Any) -> None:
        self.insert(0, item)

    def rotate(self: Any, steps: int = 1) -> None:
        for _ in range(steps % len(self) if self else 0):
            self.insert(0, self.pop())


def set_slice(items: Any, start: Any, stop: Any, step: Any, source: Any) -> None:
    if step is not None:
        raise ValueError("a script cannot assign to a slice with a step. Use a loop.")
    first = slice_bound(start, len(items), 0, False)
    end = max(first, slice_bound(stop, len(items), len(items), False))
    rest = [*source, *items[end:]]
    while len(items) > first:
        drop_last(items)
    items.extend(rest)


class Dict:
    """A dict, as a list of keys and one of values."""

    def __init__(self, source: Any = ()) -> None:
        self._keys: Any = []
        self._values: Any = []
        self.update(source)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Any:
        return self._keys

    def __contains__(self, key: Any) -> Any:
        return position(self._keys, key) >= 0

    def __eq__(self, other: Any) -> bool:
        return len(self) == len(other) and all(key in other and other[key] == value for key, value in self.items())

    def __getitem__(self, key: Any) -> Any:
        index = position(self._keys, key)
        return self._missing(key) if index < 0 else self._values[index]

    def __setitem__(self, key: Any, value: Any) -> None:
        index = position(self._keys, key)
        if index < 0:
            self._keys.append(key)
            self._values.append(value)
        else:
            self._values[index] = value

    def _missing(self, key: Any) -> Any:
        raise KeyError("KeyError: the dict has no such key.")

    def get(self, key: Any, default: Any = None) -> Any:
        index = position(self._keys, key)
        return default if index < 0 else self._values[index]

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, default: Any = _NOT_GIVEN) -> Any:
        index = position(self._keys, key)
        if index >= 0:
            self._keys.pop(index)
            return self._values.pop(index)
        return Dict._missing(self, key) if default is _NOT_GIVEN else default

    def keys(self) -> Any:
        return self._keys

    def values(self) -> Any:
        return self._values

    def items(self) -> Any:
        return zip(self._keys, self._values, strict=True)

    def update(self, source: Any) -> None:
        for key, value in source.items() if isinstance(source, dict) else source:
            self[key] = value

    def clear(self) -> None:
        self._keys.clear()
        self._values.clear()

    def copy(self) -> Any:
        return Dict(self)


def fromkeys(keys: Any, value: Any = None) -> Dict:
    return Dict((key, value) for key in keys)


class Record:
    """A dict that is only ever used with fixed names, as in `player["coins"]`. Its values may differ in kind."""

    def __getitem__(self, key: str) -> Any:
        return primitives.field(self, key)

    def __setitem__(self, key: str, value: Any) -> None:
        primitives.field(self, key, value)


class DefaultDict(Dict):
    """A `collections.defaultdict`."""

    def __init__(self, factory: Any) -> None:
        Dict.__init__(self)
        self._factory = factory

    def _missing(self, key: Any) -> Any:
        value = self._factory()
        self[key] = value
        return value


class Counter(Dict):
    """A `collections.Counter`."""

    def _missing(self, key: Any) -> Any:
        return 0

    def update(self, source: Any) -> None:
        for key, count in source.items() if isinstance(source, dict) else ((key, 1) for key in source):
            self[key] += count

    def copy(self) -> Any:
        return Counter(self)

    def total(self) -> Any:
        return sum(self._values)

    def elements(self) -> Any:
        return (key for key, count in self.items() for _ in range(count))

    def most_common(self, count: Any = None) -> Any:
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:count]


class Set:
    """A set, as a list of its members. Numbers are kept sorted."""

    def __init__(self, source: Any = ()) -> None:
        self._members: Any = []
        self.update(source)

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Any:
        return self._members

    def __contains__(self, member: Any) -> Any:
        return position(self._members, member) >= 0

    def __eq__(self, other: Any) -> bool:
        return len(self) == len(other) and self.issubset(other)

    def __lt__(self, other: Any) -> bool:
        return len(self) < len(other) and self.issubset(other)

    def add(self, member: Any) -> None:
        if member not in self:
            place = len(self._members)
            if isinstance(member, int):
                place -= sum(isinstance(other, int) and other > member for other in self._members)
            self._members.insert(place, member)

    def remove(self, member: Any) -> None:
        self._members.remove(member)

    def discard(self, member: Any) -> None:
        if member in self:
            self._members.remove(member)

    def pop(self) -> Any:
        return self._members.pop(0)

    def clear(self) -> None:
        self._members.clear()

    def update(self, source: Any) -> None:
        for member in source:
            self.add(member)

    def difference_update(self, source: Any) -> None:
        for member in list(source):
            self.discard(member)

    def copy(self) -> Any:
        return Set(self)

    def issubset(self, other: Any) -> bool:
        return all(member in other for member in self)

    def issuperset(self, other: Any) -> bool:
        return all(member in self for member in other)

    def isdisjoint(self, other: Any) -> bool:
        return not any(member in self for member in other)

    def union(self, other: Any) -> Any:
        return Set([*self, *other])

    def intersection(self, other: Any) -> Any:
        return Set(member for member in other if member in self)

    def difference(self, other: Any) -> Any:
        return Set(member for member in self if member not in other)

    def symmetric_difference(self, other: Any) -> Any:
        return self.union(other).difference(self.intersection(other))

    __le__, __or__, __and__, __sub__, __xor__ = issubset, union, intersection, difference, symmetric_difference


def stand_in(constant: Any) -> Any:
    """Return a constant dict or set as an object of this module. Unlike the rest of the library, Python runs this."""
    if isinstance(constant, dict):
        made: Any = object.__new__(Counter if isinstance(constant, collections.Counter) else Dict)
        made._keys, made._values = list(constant), list(constant.values())
    else:
        made = object.__new__(Set)
        made._members = sorted(
            constant, key=lambda member: (0, member) if isinstance(member, int) else (1, repr(member))
        )
    return made


REPLACED: dict[Any, Any] = {
    dict: Dict,
    dict.fromkeys: fromkeys,
    set: Set,
    frozenset: Set,
    collections.Counter: Counter,
    collections.defaultdict: DefaultDict,
    collections.deque: List.copy,
}
