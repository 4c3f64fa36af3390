"""The constants of a script: their shapes, and how they are written into memory."""

import dataclasses
import enum
import struct
from collections import defaultdict, deque
from collections.abc import Hashable
from typing import Any

import numpy as np

from simulate.core.error_lines import OWN_FILES
from simulate.scripts.library import containers
from simulate.scripts.translator.code import CELL
from simulate.scripts.translator.shapes import BOOL, FLOAT, INT, ITEM, LONGEST_TUPLE, Facts, Heap, Refusal, Shape

# The heads of values that are no numbers. As floats, these bits are no numbers either.
NO_HEAD = -(2**40)
REFERENCE = NO_HEAD + 1
TUPLE = NO_HEAD + 2  # plus its size
WORD = TUPLE + 64  # plus its rank
HEADS = 2**20  # how many there may be

SEQUENCES = (list, tuple, range, deque)


def float_bits(number: float) -> int:
    """Return the 64 bits of a float, as a whole number."""
    return int(struct.unpack("q", struct.pack("d", number))[0])


def record_fields(kind: type | None) -> tuple[str, ...] | None:
    """Return the fields of a named tuple or a frozen dataclass, which are kept as tuples. Other classes give None."""
    if kind and dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        return tuple(field.name for field in dataclasses.fields(kind))
    return getattr(kind, "_fields", None)


def tuple_items(value: Any) -> tuple[Any, ...] | None:
    """Return the items of a constant that is kept as a tuple, or else None."""
    if (names := record_fields(type(value))) is not None:
        return tuple(getattr(value, name) for name in names)
    return value if isinstance(value, tuple) and len(value) <= LONGEST_TUPLE else None


def ordinary(value: Any) -> Any:
    """Return NumPy's numbers and arrays as Python's, and anything else as it is."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def is_word(value: Any) -> bool:
    """Return whether a constant is opaque, so that all that matters is which one it is."""
    known = (int, float, dict, set, frozenset, np.ndarray, np.generic, containers.Dict, containers.Set, *SEQUENCES)
    return not isinstance(value, known) and tuple_items(value) is None and isinstance(value, Hashable)


def is_data(value: Any) -> bool:
    """Return whether a result may serve as a constant. An object that may change must be made anew in each match."""
    if isinstance(value, dict):
        return not isinstance(value, defaultdict) and all(map(is_data, value.values()))
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(is_data, value))
    if not isinstance(value, Hashable | np.ndarray):
        return False
    return not is_word(value) or value is None or isinstance(value, str | enum.Enum) or callable(value)


def is_users(value: Any) -> bool:
    """Return whether a function was written in a game file."""
    return hasattr(value, "__code__") and value.__code__.co_filename in OWN_FILES


def stand_in(facts: Facts, value: Any) -> Any:
    """Return the library's object for a constant dict or set, and any other constant as it is."""
    if not isinstance(value, dict | set | frozenset):
        return ordinary(value)
    if ("stand-in", id(value)) not in facts.constants:
        facts.constants["stand-in", id(value)] = (containers.stand_in(value), value)
    return facts.constants["stand-in", id(value)][0]


def shape_of(facts: Facts, value: Any, key: Any, fold: int | None, line: int) -> Shape:
    """Return the shape of a constant. `key` names its heap, and `fold` is the place that made it."""
    value = stand_in(facts, value)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**63:
            raise Refusal(f"{value} is too large: a whole number has 64 bits.")
        return Shape(BOOL if isinstance(value, bool) else INT, only=int(value))
    if isinstance(value, float):
        return Shape(FLOAT)
    if (items := tuple_items(value)) is not None:
        shapes = tuple(shape_of(facts, item, (key, index), fold, line) for index, item in enumerate(items))
        record = type(value) if record_fields(type(value)) else None
        return Shape(sizes=frozenset([len(items)]), items=shapes, record=record)
    if is_word(value):
        facts.rank(value)
        return Shape(words=frozenset([value]))
    is_list = isinstance(value, SEQUENCES)
    heap = facts.heap(key, list if is_list else type(value), line)
    facts.add(heap.folds, fold)
    facts.add(heap.lengths, len(value) if is_list else 1)
    for name, item in [(ITEM, item) for item in value] if is_list else vars(value).items():
        shape = shape_of(facts, item, (key, name), fold, line)
        facts.widen(heap.root.fields, name, shape.varying if is_list else shape)
    return Shape(target=heap)


class Data:
    """The cells of all constant lists and objects. A reference is the distance from its cell to its target."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self.cells: list[int] = []

    def place(self, value: Any, heap: Heap) -> int:
        """Write a list or an object, and return the number of its first cell."""
        value = stand_in(self._facts, value)
        if heap.kind is list:
            parts = [(item, heap.fields[ITEM]) for item in value]
        else:
            parts = [(getattr(value, name), shape) for name, shape in heap.fields.items()]
        cells = [cell for part, shape in parts for cell in self._cells(ordinary(part), shape)]
        first = len(self.cells)
        self.cells.append(len(value) if heap.kind is list else 1)
        for cell, is_reference in cells:
            self.cells.append((cell - len(self.cells)) * CELL if is_reference else cell)
        return first

    def _cells(self, value: Any, shape: Shape) -> list[tuple[int, bool]]:
        """Return the cells of a value, each with whether it is a reference."""
        items = tuple_items(value) if shape.sizes else None
        reference = (0, False)
        if isinstance(value, int | float):
            head = float_bits(value) if shape.number == FLOAT else int(value)
        elif items is not None:
            head = TUPLE + len(items)
        elif is_word(value):
            head = WORD + self._facts.ranks[value]
        else:
            assert shape.heap
            head, reference = REFERENCE, (self.place(value, shape.heap), True)
        cells = [(head if shape.number else head - NO_HEAD, False)] if shape.has_head else []
        if shape.heap:
            cells.append(reference)
        for item, item_shape in zip(items or (), shape.items, strict=False):
            cells += self._cells(ordinary(item), item_shape)
        return cells + [(0, False)] * (len(shape.cells) - len(cells))
