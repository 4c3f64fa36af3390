"""The translation of the library's primitives, which `library.primitives` describes. Those that stop are in `stops`."""

import types
from typing import Any

from simulate.scripts.library import containers, functions
from simulate.scripts.translator import constants
from simulate.scripts.translator.code import ARGUMENTS, STATE, TOP, Operand
from simulate.scripts.translator.constants import REFERENCE
from simulate.scripts.translator.loops import Body
from simulate.scripts.translator.recursion import Recursion
from simulate.scripts.translator.shapes import BOOL, FLOAT, LONGEST_TUPLE, Heap, Refusal, Shape
from simulate.scripts.translator.values import Const, Iteration, Tuple, Value, truth, whole

_NONE = Const(None)
_LIBRARY_CLASSES: dict[type, type] = {dict: containers.Dict, set: containers.Set, frozenset: containers.Set}


class Intrinsics(Recursion):
    """Adds the primitives to the translator."""

    def primitive_length(self, items: Any) -> Any:
        return whole(self.count(items))

    def primitive_span(self, *given: Any) -> Iteration:
        bounds = [self.integer(bound) for bound in given]
        if len(bounds) == 1:
            return self.range_of(0, bounds[0], 1)
        return self.range_of(bounds[0], bounds[1], bounds[2] if len(bounds) > 2 else 1)

    def primitive_is_instance(self, given: Any, kinds: Const) -> Any:
        wanted = kinds.value.__args__ if isinstance(kinds.value, types.UnionType) else kinds.value
        if isinstance(given, Const):
            return Const(isinstance(given.value, wanted))
        result: Operand = 0
        for kind in wanted if isinstance(wanted, tuple) else [wanted]:
            if isinstance(given, Iteration):
                result = result or int(kind is list)
            else:
                result = self.code.do("or", self._is_of(self.parts(given), kind), result)
        return truth(result)

    def _is_of(self, value: Value, kind: type) -> Operand:
        shape = value.shape
        result: Operand = 0
        if kind is dict and self.kind_of(value) is containers.Record:
            raise Refusal("this dict is no record.")
        if kind is (float if shape.number == FLOAT else int) or (kind is bool and shape.number == BOOL):
            result = self.is_number(value)
        elif shape.sizes and kind in (tuple, shape.record):
            result = self.has_item(value, -1)
        elif shape.heap and issubclass(shape.heap.kind, list if kind is tuple else _LIBRARY_CLASSES.get(kind, kind)):
            result = self.code.do("eq", value.head, REFERENCE)
        for word in sorted(shape.words, key=self.facts.rank):
            if isinstance(word, kind):
                result = self.code.do("or", self.equal(value, Const(word)), result)
        return result

    def primitive_is_constant(self, value: Any) -> Any:
        return Const(isinstance(value, Const))

    def primitive_rounded(self, number: Any, way: Const) -> Any:
        if not self.shape_of(number).number:
            return self.tabulate(int, [number])
        return self.round_to(number, way.value)

    def primitive_operation(self, name: Const, *operands: Any) -> Any:
        if name.value == "rewind":  # gives up the scratch memory from an address on
            self.code.set(TOP, self.integer(operands[0]))
            return _NONE
        return whole(self.code.do(name.value, *map(self.integer, operands)))

    def primitive_head(self, value: Any) -> Any:
        if self.is_object(value) and self.kind_of(value) is not containers.Set:
            raise Refusal("this takes numbers, words, tuples and lists, and no objects. Use the object's number.")
        return whole(self.parts(value).head)

    def primitive_as_float(self, bits: Any) -> Any:
        return Value(Shape(FLOAT), self.integer(bits))

    def primitive_as_list(self, items: Any) -> Any:
        return self.as_list(items)

    def primitive_as_tuple(self, items: Any, size: Any) -> Any:
        if isinstance(items, Tuple) or (isinstance(items, Value) and items.shape.sizes):
            return items
        if isinstance(size, Const) and size.value is not None and size.value <= LONGEST_TUPLE:
            return Tuple(self.unpack(items, size.value))
        return self.library(functions.list_, items)

    def primitive_flat_map(self, function: Any, items: Any) -> Iteration:
        def each(body: Body) -> None:
            def on_item(item: Any) -> None:
                self.each(self.call(function, [item], {}), body)

            if isinstance(opened := self.opened(items), Tuple):
                for item in opened.items:
                    on_item(item)
            else:
                self.each(items, on_item)

        return Iteration(each)

    def primitive_field(self, record: Value, name: Any, *value: Any) -> Any:
        if not (isinstance(name, Const) and name.value in self.heap_of(record).fields):
            raise Refusal("this dict is no record.")
        if value:
            self.set_attribute(record, name.value, value[0])
        return self.load(record, 0, name.value)

    def primitive_position(self, items: Any, item: Any) -> Any:
        return whole(self.position(items, self.keepable(item)))

    def _resized(self, items: Any) -> Value:
        value = self.parts(items)
        if self.kind_of(value) is not list:
            raise Refusal("a tuple cannot change. Use a list.")
        heap = self.change(value)
        self.facts.add(heap.lengths, None)
        self.note("grow", heap)
        return value

    def primitive_append(self, items: Any, item: Any) -> Any:
        self.append(self._resized(items), item)
        return _NONE

    def primitive_drop_last(self, items: Any) -> Any:
        value = self._resized(items)
        last = self.code.do("sub", self.length(value), 1)
        self.code.do("clear", self.address(value, last), len(self.heap_of(value).cells))
        self.code.do("store", value.reference, last)
        return _NONE

    def primitive_peek(self, address: Any, cell: Any) -> Any:
        return whole(self.code.do("load", self.code.cell(self.integer(address), self.integer(cell))))

    def primitive_poke(self, address: Any, cell: Any, value: Any) -> Any:
        self.code.do("store", self.code.cell(self.integer(address), self.integer(cell)), self.integer(value))
        return _NONE

    def primitive_scratch(self, cells: Any) -> Any:
        return whole(self.scratch(self.integer(cells)))

    def primitive_argument(self, number: Const) -> Any:
        return whole(ARGUMENTS[number.value])

    def primitive_size(self, name: Const) -> Any:
        return whole(self.size(name.value))

    def primitive_need(self, amount: Any, name: Const) -> Any:
        self.check(self.code.do("sle", self.integer(amount), self.size(name.value)), "", name.value)
        return _NONE

    def primitive_native(self, name: Const, *arguments: Any) -> Any:
        return whole(self.code.do("call", *map(self.integer, arguments), note=name.value))

    def primitive_address(self, value: Value) -> Any:
        return whole(value.reference)

    def primitive_instances(self, kind: Const) -> Iteration:
        heaps = dict.fromkeys(heap.root for heap in self.facts.heaps.values() if heap.kind is kind.value)

        def each(body: Body) -> None:
            for heap in heaps:
                self._each_slot(heap, body)

        return Iteration(each)

    def _each_slot(self, heap: Heap, body: Body) -> None:
        """Go through the objects of a heap that the position holds."""

        def visit(slot: Operand) -> None:
            cell = self.code.do("add", self.size(("home", heap)), self.code.do("mul", slot, 1 + len(heap.cells)))
            found = Value(Shape(target=heap), constants.REFERENCE, self.code.cell(STATE, cell))
            used, after = self.code.block(), self.code.block()
            self.code.branch(self.code.do("load", found.reference), used, after)
            self.code.here = used
            body(found)
            self.code.enter(after)

        self.count_through(0, lambda slot: self.code.do("slt", slot, self.size(("slots", heap))), 1, visit)
