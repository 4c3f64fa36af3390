"""What the translator knows of a script's values. It only ever learns more, so repeated passes come to an end."""

import dataclasses
import functools
import re
from dataclasses import dataclass, field
from typing import Any

NO_NUMBER, BOOL, INT, FLOAT = range(4)  # each kind of number includes those before it
ITEM = "item"  # the only field of a list
LONGEST_TUPLE = 8  # a longer one is kept as a list
NESTED = "a list or an object holds others of its own kind, without end. Keep numbers that stand for them."


class Refusal(Exception):
    """The script does something that cannot be translated. The text says what to write in its place."""


def noun(kind: type) -> str:
    """Return what a message calls an object of a class: the last word of the class's name."""
    return re.split("(?=[A-Z][a-z])", kind.__name__)[-1].lower()


@dataclass(eq=False)
class Heap:
    """Lists, or objects of one class, that may stand in for each other, and so are laid out alike.

    In memory each is its length, followed by its items. An object is a list of one item, which holds its fields.
    """

    kind: type
    line: int  # where the first of them is made
    fields: dict[str, "Shape"] = field(default_factory=dict)
    lengths: set[int | None] = field(default_factory=set)  # with None for one that is known only in play
    sites: set[int] = field(default_factory=set)  # the places that make them in play
    folds: set[int | None] = field(default_factory=set)  # those that make them as constants; None is the file's top
    written: bool = False
    merged_into: "Heap | None" = None

    @property
    def root(self) -> "Heap":
        """The heap that stands for all that have been merged with this one."""
        return self.merged_into.root if self.merged_into else self

    @property
    def length(self) -> int | None:
        """The length of all these lists, if it is always the same."""
        return next(iter(self.lengths)) if len(self.lengths) == 1 else None

    @property
    def cells(self) -> list["Heap | None"]:
        """For each cell of an item, the heap that it refers to, if any."""
        return [cell for shape in self.fields.values() for cell in shape.cells]

    def offset(self, name: str) -> int:
        """Return the number of an item's cells that come before a field."""
        names = list(self.fields)
        return sum(len(self.fields[earlier].cells) for earlier in names[: names.index(name)])


@dataclass(frozen=True, eq=False)
class Shape:
    """All that a value may be: a number, one of some words, a tuple, or a reference to a list or an object.

    A value is kept as a *head*, which is the number or says which other case it is, then the reference, and then the
    items of the tuple. What cannot vary takes no cell. A *word* is a text, None or any other opaque constant.
    """

    number: int = NO_NUMBER
    only: int | None = None  # the number, if it is always the same
    words: frozenset[Any] = frozenset()
    sizes: frozenset[int] = frozenset()  # of the tuples
    items: tuple["Shape", ...] = ()
    record: type | None = None  # the class of the tuples, if they have named fields
    target: Heap | None = None

    @property
    def heap(self) -> Heap | None:
        """The heap that the reference points into."""
        return self.target.root if self.target else None

    @property
    def cases(self) -> int:
        """The number of different heads, where all numbers count as one."""
        return bool(self.number) + len(self.words) + len(self.sizes) + bool(self.target)

    @property
    def has_head(self) -> bool:
        """Whether the head takes a cell."""
        return self.cases > 1 or (bool(self.number) and self.only is None)

    @property
    def cells(self) -> list[Heap | None]:
        """For each cell of the value, the heap that it refers to, if any."""
        cells: list[Heap | None] = [None] if self.has_head else []
        if self.target:
            cells.append(self.heap)
        for item in self.items:
            cells += item.cells
        return cells

    @functools.cached_property
    def varying(self) -> "Shape":
        """The same shape, without the claim that a number is always the same."""
        return dataclasses.replace(self, only=None, items=tuple(item.varying for item in self.items))


NOTHING = Shape()


class Facts:
    """What the passes so far have found out. `changed` says that this pass has learnt more, so its code is void."""

    def __init__(self) -> None:
        self.changed = False
        self.shapes: dict[Any, Shape] = {}  # of variables, and of the options at each stop
        self.heaps: dict[Any, Heap] = {}
        self.ranks: dict[Any, int] = {}  # of the words, in alphabetical order
        self.marks: set[Any] = set()
        self.constants: dict[Any, Any] = {}  # what has been worked out once, for all passes

    def add(self, known: set[Any], member: Any) -> None:
        """Add a member to one of the sets of facts."""
        if member not in known:
            known.add(member)
            self.changed = True

    def rank(self, word: Any) -> int:
        """Return the number of a word. Texts are numbered in alphabetical order, so that they compare as in Python."""
        if word not in self.ranks:
            self.ranks[word] = len(self.ranks)
            self.changed = True
        return self.ranks[word]

    def sort_words(self) -> None:
        """Number the words anew, between two passes."""
        ordered = sorted(self.ranks, key=lambda word: word if isinstance(word, str) else "")
        self.ranks = {word: rank for rank, word in enumerate(ordered)}

    def heap(self, key: Any, kind: type, line: int) -> Heap:
        """Return the heap of what is made at one place."""
        if (key, kind) not in self.heaps:
            self.heaps[key, kind] = Heap(kind, line, {ITEM: NOTHING} if kind is list else {})
        return self.heaps[key, kind].root

    def widen(self, shapes: dict[Any, Shape], key: Any, shape: Shape) -> Shape:
        """Let `shapes[key]` include another shape, and return it."""
        old = shapes.get(key, NOTHING)
        new = self.join(old, shape)
        if new is not old:
            shapes[key] = new
            self.changed = True
        return new

    def join(self, old: Shape, new: Shape) -> Shape:
        """Return the shape that includes both. It is `old` itself if that does."""
        if old is new or new is NOTHING:
            return old
        if old is NOTHING:
            return new
        heap = self._merge(old.heap, new.heap)
        sizes = old.sizes | new.sizes
        shared = [self.join(first, second) for first, second in zip(old.items, new.items, strict=False)]
        items = (*shared, *old.items[len(shared) :], *new.items[len(shared) :])
        if sizes and heap and heap.kind is list:  # tuples that meet lists become lists
            for item in items:
                self.widen(heap.root.fields, ITEM, item.varying)
            sizes, items = frozenset(), ()
        numbers = {shape.only for shape in (old, new) if shape.number}
        only = numbers.pop() if len(numbers) == 1 else None
        parts = (max(old.number, new.number), only, old.words | new.words, sizes, items, old.record or new.record, heap)
        if parts == (old.number, old.only, old.words, old.sizes, old.items, old.record, old.heap):
            return old
        return Shape(*parts)

    def _merge(self, first: Heap | None, second: Heap | None) -> Heap | None:
        if first is None or second is None or first is second:
            return first or second
        if first.kind is not second.kind:
            for one, other in ((first, second), (second, first)):
                if one.kind is list and hasattr(other.kind, "__iter__"):  # as in `playable or hand`
                    return one
            kinds = f"a {noun(first.kind)} and a {noun(second.kind)}"
            raise Refusal(f"one variable or list holds both {kinds}. Give each a name of its own.")
        self.changed = True
        second.merged_into = first
        first.lengths |= second.lengths
        first.sites |= second.sites
        first.folds |= second.folds
        first.written |= second.written
        for name, shape in list(second.fields.items()):
            self.widen(first.root.fields, name, shape)
        return first.root
