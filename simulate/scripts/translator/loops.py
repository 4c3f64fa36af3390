"""Sequences: going through them, and taking them apart."""

import contextlib
import operator
from collections.abc import Callable, Iterator
from typing import Any

from simulate.scripts.library import functions
from simulate.scripts.translator import constants
from simulate.scripts.translator.code import TOP, Block, Operand, Step
from simulate.scripts.translator.constants import TUPLE
from simulate.scripts.translator.operators import Operators
from simulate.scripts.translator.shapes import Refusal, Shape
from simulate.scripts.translator.values import Const, Iteration, Tuple, Unreachable, Value, whole

Body = Callable[[Any], None]
_OUT_OF_RANGE = "IndexError: the index is out of range."


class Loops(Operators):
    """Adds loops and indexing to the translator."""

    @contextlib.contextmanager
    def round_of_loop(self, head: Block) -> Iterator[None]:
        """Translate one round of a loop, and go back to its `head`. Its lists are given up, if none can outlast it."""
        mark, first = self.code.do("move", TOP), len(self.events)
        with self.attempt():
            yield
        happened = {event for event, _, _ in self.events[first:]}
        if "make" in happened and not happened & {"link", "stop"}:
            holders = {register for event, kept, _ in self.events[first:] if event == "keep" for register in kept}
            self.code.here.steps.append(Step(TOP, "release", (mark,), holders))
        self.code.jump(head)

    def count_through(self, start: Operand, goes_on: Callable[[Operand], Operand], step: Operand, body: Body) -> None:
        """Write a loop whose counter goes from `start` by `step`, while `goes_on(counter)`."""
        counter = self.code.register()
        head, inside, after = self.code.block(), self.code.block(), self.code.block()
        self.code.set(counter, start)
        self.code.enter(head)
        self.code.branch(goes_on(counter), inside, after)
        self.code.here = inside
        with self.round_of_loop(head):
            body(counter)
            self.code.set(counter, self.code.do("add", counter, step))
        self.code.here = after

    def range_of(self, start: Operand, stop: Operand, step: Operand) -> Iteration:
        """Translate `range`."""
        self.check(self.code.do("ne", step, 0), "the step of a range must not be 0.")

        def goes_on(counter: Operand) -> Operand:
            upwards = self.code.do("slt", 0, step)
            return self.code.do(
                "select", upwards, self.code.do("slt", counter, stop), self.code.do("slt", stop, counter)
            )

        def each(body: Body) -> None:
            self.count_through(start, goes_on, step, lambda counter: body(whole(counter)))

        return Iteration(each, (start, stop, step))

    def in_this_scope(self, body: Body) -> Body:
        """Return a body that is translated in the present scope, even if a generator calls it from its own."""
        scope, node, line = self.scope, self.node, self.line

        def in_own_scope(item: Any) -> None:
            inner = self.scope, self.node
            self.scope, self.node, self.line = scope, node, line
            with self.attempt():
                if self.code.here.reached:
                    body(item)
            self.scope, self.node = inner

        return in_own_scope

    def each(self, source: Any, body: Body) -> None:
        """Write a loop over anything that Python can go through. `body(item)` writes what is done with an item."""
        in_own_scope = self.in_this_scope(body)
        if isinstance(source, Const) and isinstance(source.value, range):
            source = self.range_of(source.value.start, source.value.stop, source.value.step)
        if isinstance(source, Iteration):
            source.each(in_own_scope)
        elif self.is_object(source):
            self.each(self.method(source, "__iter__"), body)
        else:
            items = self.as_list(source)

            def goes_on(index: Operand) -> Operand:
                return self.code.do("slt", index, self.length(items))

            self.count_through(0, goes_on, 1, lambda index: in_own_scope(self.load(items, index)))

    def as_list(self, source: Any) -> Value:
        """Return a list to read the items of a sequence from. It is the sequence itself, if that is a list."""
        if isinstance(source, Const) and self.kind_of(source) is not list:
            key = ("list", id(source.value))
            if key not in self.facts.constants:
                try:
                    self.facts.constants[key] = (list(source.value), source.value)
                except TypeError:
                    self.fail("this needs a list or a tuple.")
                    raise Unreachable from None
            source = Const(self.facts.constants[key][0], source.fold)
        if isinstance(source, Iteration) or self.is_object(source):
            return self.library(functions.list_, source)
        value = self.parts(source)
        if value.shape.heap:
            return value
        if not value.shape.sizes:
            if value.shape.words - {None}:
                return self.parts(self.tabulate(list, [value]))
            self.fail("this needs a list or a tuple.")
            raise Unreachable
        made = self.list_of(list(value.items))
        if value.shape.cases > 1:
            self.facts.add(self.heap_of(made).lengths, None)
            self.set_length(made, self.count(value))
        return made

    def checked_index(self, items: Value, index: Any) -> Operand:
        """Return an index into a list, where a negative one counts from the end."""
        number, length = self.integer(index), self.length(items)
        number = self.code.do("select", self.code.do("slt", number, 0), self.code.do("add", number, length), number)
        self.check(self.code.do("ult", number, length), _OUT_OF_RANGE)
        return number

    def item(self, source: Any, index: Any) -> Any:
        """Translate `source[index]`."""
        if self.is_object(source):
            return self.method(source, "__getitem__", index)
        if isinstance(index := self.opened(index), Tuple):  # a constant array of NumPy
            for part in index.items:
                source = self.item(source, part)
            return source
        if isinstance(index, Const) and not isinstance(source, Const) and self.kind_of(source) is None:
            value = self.parts(source)
            if value.shape.words and not value.shape.sizes:
                return self.tabulate(operator.getitem, [value, index])
            if isinstance(source, Tuple) and -len(source.items) <= index.value < len(source.items):
                return source.items[index.value]
            if 0 <= index.value < len(value.items) and not any(isinstance(word, str) for word in value.shape.words):
                self.check(self.has_item(value, index.value), _OUT_OF_RANGE)
                return value.items[index.value]
            if index.value >= 0 and value.shape.sizes:  # of a move that is a word or a tuple

                def of_tuple() -> Any:
                    tuples = Shape(sizes=value.shape.sizes, items=value.shape.items)
                    return self.item(Value(tuples, value.head, 0, value.items), index)

                if value.shape.words:
                    is_tuple = self.has_item(value, -1)
                    return self.either(is_tuple, of_tuple, lambda: self.tabulate(operator.getitem, [value, index]))
        items = self.as_list(source)
        return self.load(items, self.checked_index(items, index))

    def unpack(self, source: Any, count: int) -> list[Any]:
        """Return the items of a sequence that must have so many."""
        wrong = f"ValueError: this needs {count} values to unpack."
        source = self.opened(source)
        if isinstance(source, Tuple) and len(source.items) == count:
            return source.items
        if isinstance(source, Value) and count in source.shape.sizes:
            self.check(self.code.do("eq", source.head, TUPLE + count), wrong)
            return list(source.items[:count])
        items = self.as_list(source)
        self.check(self.code.do("eq", self.length(items), count), wrong)
        return [self.load(items, index) for index in range(count)]

    def spread(self, source: Any) -> list[Any]:
        """Return the items of `*source`, whose number must be known before play."""
        if isinstance(source, Const):
            return [Const(constants.ordinary(item), source.fold) for item in source.value]
        value = self.parts(source)
        sizes = value.shape.heap.lengths if value.shape.heap else value.shape.sizes
        if len(sizes) != 1 or None in sizes:
            raise Refusal("* needs a tuple whose length never varies here. Name its parts first, as in a, b = pair.")
        return self.unpack(value, next(iter(sizes)) or 0)
