"""Values while they are translated, and how they are kept in registers, lists and objects."""

import ast
import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from simulate.scripts.library import functions
from simulate.scripts.translator import constants
from simulate.scripts.translator.code import CELL, DATA, END, PLAN, TOP, Address, Block, Code, Operand, Step
from simulate.scripts.translator.constants import HEADS, NO_HEAD, REFERENCE, TUPLE, WORD
from simulate.scripts.translator.scopes import Scope
from simulate.scripts.translator.shapes import BOOL, FLOAT, INT, ITEM, NOTHING, Facts, Heap, Refusal, Shape, noun

NO_VALUE = "this reads something that has no value yet."
_SCRATCH_FULL = "this makes too many lists between one choice and the next. Keep fewer, or work them out at the top."


@dataclass(eq=False)
class Const:
    """A value that is known before play. `fold` is the place that worked it out, unless the file's top did."""

    value: Any
    fold: int | None = None


@dataclass(eq=False)
class Tuple:
    """A tuple whose size is known before play."""

    items: list[Any]
    record: type | None = None


@dataclass(eq=False)
class Value:
    """A value that is known only in play. See `Shape` for its parts."""

    shape: Shape
    head: Operand
    reference: Operand = 0
    items: tuple[Any, ...] = ()


@dataclass(eq=False)
class Iteration:
    """A generator or a range. `each(body)` writes a loop, in which `body(item)` writes what is done with an item."""

    each: Callable[[Callable[[Any], None]], None]
    bounds: tuple[Operand, Operand, Operand] | None = None  # of a range


class Unreachable(Exception):
    """The code reads what has never been given a value, as far as this pass knows."""


class Failure(NamedTuple):
    """What a check in the machine code reports. With a `size`, that entry of the table of sizes was too small."""

    line: int
    text: str
    size: Any = None


def whole(operand: Operand) -> Any:
    """Return an operand as a whole number."""
    return Const(operand) if type(operand) is int else Value(Shape(INT), operand)


def truth(operand: Operand) -> Any:
    """Return an operand that is 0 or 1 as a truth value."""
    return Const(bool(operand)) if type(operand) is int else Value(Shape(BOOL), operand)


class Values:
    """The translator's state during one pass, and its ways of keeping values."""

    scope: Scope
    node: ast.AST

    def __init__(self, facts: Facts, keys: dict[Any, int]) -> None:
        self.facts = facts
        self.code = Code()
        self.line = 0  # of the script
        self.refusals: dict[int, str] = {}  # by line
        self.failures: dict[Failure, int] = {}  # each with its number
        self.sizes: dict[Any, int] = {}  # the entries of the table of sizes, each with its number
        self.data: dict[tuple[int, Heap], tuple[Address, Any]] = {}  # the constants in memory
        self.references: dict[Operand, Heap] = {}  # the registers that hold one
        self.events: list[tuple[str, Any, Block]] = []  # what the code makes and changes, in order
        self._keys = keys
        self._visits: Counter[Any] = Counter()

    def library(self, function: Any, *arguments: Any) -> Any:
        """Translate a call of one of the library's functions."""
        raise NotImplementedError

    def site(self, label: Any) -> int:
        """Return a number for this place in this call, which is the same in every pass."""
        place = (self.scope.key, self.node, label)
        self._visits[place] += 1
        return self._keys.setdefault((place, self._visits[place]), len(self._keys) + 1)

    def note(self, event: str, subject: Any = None) -> None:
        """Record what the code does here, for those who must know what a stretch of it does."""
        self.events.append((event, subject, self.code.here))

    # Checks and branches

    def check(self, condition: Operand, text: str, size: Any = None) -> None:
        """End the match with an error at the present line, unless the condition holds."""
        if condition != 1:
            number = self.failures.setdefault(Failure(self.line, text, size), len(self.failures))
            self.code.here.steps.append(Step(None, "check", (condition,), number))

    def fail(self, text: str) -> None:
        """End the match with an error at the present line."""
        self.check(0, text)
        self.code.leave([])

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """Translate one path. If that is impossible, the path ends there. Only the last pass's refusals count."""
        scope = self.scope
        try:
            yield
        except Unreachable:
            self.fail(NO_VALUE)
        except Refusal as refusal:
            if self.code.here.reached:
                self.refusals.setdefault(self.line, str(refusal))
            self.fail(NO_VALUE)
        except (AttributeError, LookupError, TypeError):  # a value of a kind that the translator does not expect here
            self.refusals.setdefault(self.line, "this cannot be translated. Split it into simpler statements.")
            self.fail(NO_VALUE)
        self.scope = scope

    def either(self, condition: Operand, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
        """Translate `yes() if condition else no()`."""
        blocks = self.code.block(), self.code.block()
        self.code.branch(condition, *blocks)
        return self.meet([(blocks[0], yes), (blocks[1], no)])

    def meet(self, paths: list[tuple[Block, Callable[[], Any]]]) -> Any:
        """Translate the value that each path gives, from its block on, and go on with whichever was taken."""
        ends = []
        for block, evaluate in paths:
            if block.reached:
                self.code.here = block
                with self.attempt():
                    value = evaluate()
                    ends.append((self.code.here, value))
        return self.merge(ends)

    def merge(self, ends: list[tuple[Block, Any]]) -> Any:
        """Join unfinished blocks, each with a value, and return the value of whichever was run."""
        ends = [(block, value) for block, value in ends if block.reached]
        if not ends:
            self.code.here = self.code.block()
            raise Unreachable
        if len(ends) == 1:
            self.code.here, value = ends[0]
            return value
        shape = NOTHING
        for index, (self.code.here, value) in enumerate(ends):
            value = self.keepable(value)
            ends[index] = (self.code.here, value)
            shape = self.facts.join(shape, self.shape_of(value))
        registers = [self.code.register() for _ in shape.cells]
        after = self.code.block()
        for self.code.here, value in ends:
            for register, operand in zip(registers, self.flatten(value, shape), strict=True):
                self.code.set(register, operand)
            self.code.jump(after)
        self.code.here = after
        return self.assemble(shape, iter(registers))

    # The parts of a value

    def keepable(self, value: Any) -> Any:
        """Return a value in a form that can be stored: a generator or a range becomes a list."""
        if isinstance(value, Iteration):
            return self.library(functions.list_, value)
        if isinstance(value, Tuple):
            return Tuple([self.keepable(item) for item in value.items], value.record)
        return value

    def shape_of(self, value: Any) -> Shape:
        """Return the shape of a value that can be stored."""
        if isinstance(value, Value):
            return value.shape
        if isinstance(value, Tuple):
            items = tuple(map(self.shape_of, value.items))
            return Shape(sizes=frozenset([len(items)]), items=items, record=value.record)
        if not isinstance(value, Const):
            raise Refusal("a function or the table cannot be kept in a list, or in a variable that changes.")
        key = ("shape", id(value.value))
        if key not in self.facts.constants:
            shape = constants.shape_of(self.facts, value.value, key, value.fold, self.line)
            self.facts.constants[key] = (shape, value.value)  # which keeps the value alive, and so its id
        return self.facts.constants[key][0]

    def opened(self, value: Any) -> Any:
        """Return a constant tuple as a `Tuple`, and anything else as it is."""
        if isinstance(value, Const) and (items := constants.tuple_items(value.value)) is not None:
            parts = [Const(constants.ordinary(item), value.fold) for item in items]
            return Tuple(parts, self.shape_of(value).record)
        return value

    def parts(self, value: Any) -> Value:
        """Return any value that can be stored as a `Value`."""
        value = self.opened(self.keepable(value))
        if isinstance(value, Value):
            return value
        shape = self.shape_of(value)
        if isinstance(value, Tuple):
            return Value(shape, TUPLE + len(value.items), items=tuple(value.items))
        if shape.heap:
            entry = (Address(len(self.data)), value.value)
            return Value(shape, REFERENCE, self.data.setdefault((id(value.value), shape.heap), entry)[0])
        if shape.words:
            return Value(shape, WORD + self.facts.rank(value.value))
        return Value(shape, constants.float_bits(value.value) if shape.number == FLOAT else int(value.value))

    def is_number(self, value: Value) -> Operand:
        """Return whether a value is a number."""
        if not value.shape.number or value.shape.cases == 1:
            return int(bool(value.shape.number))
        return self.code.do("ult", HEADS, self.code.do("sub", value.head, NO_HEAD))

    def is_compound(self, value: Value) -> Operand:
        """Return whether a value is a tuple, a list or an object."""
        if not (value.shape.heap or value.shape.sizes):
            return 0
        if not (value.shape.number or value.shape.words):
            return 1
        return self.code.do("ult", self.code.do("sub", value.head, REFERENCE), WORD - REFERENCE)

    def has_item(self, value: Value, index: int) -> Operand:
        """Return whether a value is a tuple with an item at this index."""
        if value.shape.cases == len(value.shape.sizes) and index < min(value.shape.sizes):
            return 1
        return self.code.do("ult", self.code.do("sub", value.head, TUPLE + index + 1), WORD - TUPLE - index - 1)

    def head_as(self, value: Value, number: int) -> Operand:
        """Return a value's head, with a whole number turned into a float if `number` is FLOAT."""
        if number == FLOAT and value.shape.number in (BOOL, INT):
            return self.code.do("select", self.is_number(value), self.code.do("float", value.head), value.head)
        return value.head

    def flatten(self, given: Any, shape: Shape) -> list[Operand]:
        """Return the cells of a value, laid out for a shape that includes its own."""
        value = self.parts(given)
        if shape.heap and shape.heap.kind is list:
            value = self._as_list_of(value, shape.heap)
        cells: list[Operand] = []
        if shape.has_head:
            cells.append(self.code.do("sub", self.head_as(value, shape.number), 0 if shape.number else NO_HEAD))
        if shape.heap:
            cells.append(value.reference)
        for index, (item, item_shape) in enumerate(zip(value.items, shape.items, strict=False)):
            present = self.has_item(value, index)
            cells += [self.code.do("select", present, cell, 0) for cell in self.flatten(item, item_shape)]
        return cells + [0] * (len(shape.cells) - len(cells))

    def _as_list_of(self, value: Value, heap: Heap) -> Value:
        """Turn a value that is a tuple or a pile into a list of the given heap. Its other cases stay as they are."""
        is_object = value.shape.heap is not None and value.shape.heap.kind is not list
        if not (value.shape.sizes or is_object):
            return value

        def as_list() -> Any:
            made = self.library(functions.list_, value)
            self.facts.join(Shape(target=heap), made.shape)
            return made

        others = Value(Shape(value.shape.number, words=value.shape.words, target=heap), value.head)
        return self.parts(self.either(self.is_compound(value), as_list, lambda: others))

    def assemble(self, shape: Shape, cells: Iterator[Operand]) -> Any:
        """Return the value whose cells these are. What its shape leaves no doubt about comes back as known."""
        if not shape.cases:
            raise Unreachable
        head: Operand = REFERENCE
        if shape.has_head:
            head = self.code.do("add", next(cells), 0 if shape.number else NO_HEAD)
        elif shape.number:
            return Const(bool(shape.only) if shape.number == BOOL else shape.only)
        elif shape.words:
            return Const(next(iter(shape.words)))
        reference: Operand = 0
        if shape.heap:
            reference = next(cells)
            self.references[reference] = shape.heap
        items = [self.assemble(item, cells) for item in shape.items]
        if shape.sizes and not shape.has_head:
            return Tuple(items, shape.record)
        return Value(shape, head, reference, tuple(items))

    # Lists and objects

    def size(self, key: Any) -> Operand:
        """Return an entry of the table of sizes, which is filled in once the script has been tried."""
        return self.code.do("size", self.code.cell(PLAN, self.sizes.setdefault(key, len(self.sizes))))

    def capacity(self, heap: Heap) -> Operand:
        """Return how many items a list of this heap has room for."""
        return self.size(("capacity", heap)) if heap.length is None else heap.length

    def scratch(self, cells: Operand) -> Operand:
        """Return the address of so many cells of scratch memory."""
        address = self.code.do("move", TOP)
        self.code.set(TOP, self.code.cell(address, cells))
        self.check(self.code.do("sle", TOP, END), _SCRATCH_FULL)
        return address

    def make(self, kind: type, length: int | None) -> Value:
        """Return a new list or object. Its items are not set yet. Without a `length`, it is empty and can grow."""
        site = self.site(kind)
        heap = self.facts.heap(site, kind, self.line)
        self.facts.add(heap.sites, site)
        self.facts.add(heap.lengths, length)
        cells = self.code.do("mul", self.capacity(heap), len(heap.cells))
        address = self.scratch(self.code.do("add", cells, 1))
        if kind is not list:
            self.code.do("clear", self.code.cell(address, 1), cells)
        made = Value(Shape(target=heap), REFERENCE, address)
        self.references[address] = heap
        self.set_length(made, length or 0)
        self.code.set(f"$made{min(heap.sites)}", 1)
        self.note("make", site)
        return made

    def heap_of(self, value: Value) -> Heap:
        """Return the heap of a value that must be a list or an object here."""
        heap = value.shape.heap
        assert heap
        self.check(self.code.do("eq", value.head, REFERENCE), f"this needs a {noun(heap.kind)}.")
        return heap

    def length(self, value: Value) -> Operand:
        """Return the length of a list."""
        heap = self.heap_of(value)
        return self.code.do("load", value.reference) if heap.length is None else heap.length

    def set_length(self, value: Value, length: Operand) -> None:
        """Set the length of a list, if it has the room."""
        heap = self.heap_of(value)
        if heap.length is None:
            self.check(self.code.do("sle", length, self.capacity(heap)), "", ("capacity", heap))
        self.code.do("store", value.reference, length)

    def change(self, value: Value) -> Heap:
        """Note that a list or an object is about to change, which a constant must not."""
        heap = self.heap_of(value)
        if not heap.written:
            heap.written = self.facts.changed = True
        if heap.folds:
            outside = self.code.do("ult", self.size("data"), self.code.do("sub", value.reference, DATA))
            self.check(
                outside, "this changes a constant of the file. Change a copy that play makes, as with list(...)."
            )
        self.note("change", heap)
        return heap

    def address(self, value: Value, index: Operand, name: str = ITEM) -> Operand:
        """Return the address of an item of a list, or of a field of an object."""
        heap = self.heap_of(value)
        item = self.code.cell(value.reference, self.code.do("mul", index, len(heap.cells)))
        return self.code.cell(item, 1 + heap.offset(name))

    def load(self, value: Value, index: Operand, name: str = ITEM) -> Any:
        """Return an item of a list, or a field of an object."""
        shape = self.heap_of(value).fields.get(name, NOTHING)
        if not shape.cases:
            raise Unreachable
        first = self.address(value, index, name)
        cells = [
            self.code.do("follow" if heap else "load", self.code.do("add", first, CELL * number))
            for number, heap in enumerate(shape.cells)
        ]
        return self.assemble(shape, iter(cells))

    def store(self, value: Value, index: Operand, item: Any, name: str = ITEM) -> None:
        """Set an item of a list, or a field of an object."""
        item = self.keepable(item)
        shape = self.shape_of(item)
        shape = self.facts.widen(self.heap_of(value).fields, name, shape.varying if name == ITEM else shape)
        cells = self.flatten(item, shape)
        if name not in self.heap_of(value).fields:
            return
        first = self.address(value, index, name)
        for number, (cell, heap) in enumerate(zip(cells, shape.cells, strict=True)):
            address = self.code.do("add", first, CELL * number)
            if heap:
                cell = self.code.do("distance", address, cell)
                self.note("link")
            self.code.do("store", address, cell)

    def list_of(self, items: list[Any]) -> Value:
        """Return a new list of these items."""
        items = [self.keepable(item) for item in items]
        made = self.make(list, len(items))
        for index, item in enumerate(items):
            self.store(made, index, item)
        return made

    def append(self, value: Value, item: Any) -> None:
        """Add an item to a list whose heap allows it to grow."""
        item = self.keepable(item)
        length = self.code.do("load", value.reference)
        self.set_length(value, self.code.do("add", length, 1))
        self.store(value, length, item)
