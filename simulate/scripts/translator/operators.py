"""Arithmetic, comparison and truth, as Python has them."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from simulate.scripts.library import containers, functions
from simulate.scripts.translator import constants
from simulate.scripts.translator.code import Operand
from simulate.scripts.translator.constants import REFERENCE, TUPLE, WORD
from simulate.scripts.translator.shapes import BOOL, FLOAT, INT, Refusal, Shape
from simulate.scripts.translator.values import Const, Iteration, Tuple, Unreachable, Value, Values, truth, whole

# For each operator: Python's function, and the operations on whole numbers and on floats.
OPERATORS: dict[type, tuple[Callable[[Any, Any], Any], str | None, str | None]] = {
    ast.Add: (operator.add, "add", "fadd"),
    ast.Sub: (operator.sub, "sub", "fsub"),
    ast.Mult: (operator.mul, "mul", "fmul"),
    ast.Div: (operator.truediv, None, "fdiv"),
    ast.FloorDiv: (operator.floordiv, "div", "ffloordiv"),
    ast.Mod: (operator.mod, "mod", "fmod"),
    ast.Pow: (operator.pow, "pow", "fpow"),
    ast.LShift: (operator.lshift, "shl", None),
    ast.RShift: (operator.rshift, "shr", None),
    ast.BitAnd: (operator.and_, "and", None),
    ast.BitOr: (operator.or_, "or", None),
    ast.BitXor: (operator.xor, "xor", None),
}
TOO_LARGE = "this number is too large: a whole number has 64 bits."
BUILT_TEXT = "during play, a text can be built only from a few words or small numbers. Use a tuple, such as ('bid', 3)."
MOST_TABULATED = 4096  # results in a table
MOST_NUMBERED = 400  # combinations of numbers in one
MOST_DENSE = 100_000  # cells in a table of positions


class Operators(Values):
    """Adds the operators to the translator."""

    def method(self, value: Any, name: str, *arguments: Any) -> Any:
        """Translate a call of a method."""
        raise NotImplementedError

    def kind_of(self, value: Any) -> type | None:
        """Return the class of the lists or objects that a value may be, if any."""
        if not isinstance(value, Const | Value):
            return None
        heap = self.shape_of(value).heap
        return heap.kind if heap else None

    def is_object(self, value: Any) -> bool:
        """Return whether a value may be an object, such as a pile or a dict."""
        return self.kind_of(value) not in (None, list)

    def is_sequence(self, value: Any) -> bool:
        """Return whether a value may be a list, a tuple or a range."""
        return isinstance(value, Iteration) or self.kind_of(value) is list or bool(self.shape_of(value).sizes)

    def number(self, given: Any) -> Value:
        """Return a value that must be a number here."""
        value = self.parts(given)
        if not value.shape.number:
            self.fail("this needs a number.")
            raise Unreachable
        self.check(self.is_number(value), "this needs a number.")
        return Value(Shape(value.shape.number), value.head)

    def integer(self, given: Any) -> Operand:
        """Return a value that must be a whole number here."""
        value = self.number(given)
        if value.shape.number != FLOAT:
            return value.head
        result = self.code.do("int", value.head)  # as in a variable that began as math.inf
        self.check(self.code.do("feq", self.code.do("float", result), value.head), "this needs a whole number.")
        return result

    def arithmetic(self, kind: type, first: Any, second: Any) -> Any:
        """Translate a binary operator on numbers."""
        _, on_integers, on_floats = OPERATORS[kind]
        left, right = self.number(first), self.number(second)
        number = max(left.shape.number, right.shape.number)
        is_float = on_integers is None or (number == FLOAT and on_floats is not None)
        if is_float:
            a, b = self.head_as(left, FLOAT), self.head_as(right, FLOAT)
        else:
            a, b = self.integer(left), self.integer(right)
        if kind in (ast.Div, ast.FloorDiv, ast.Mod):
            self.check(self.is_true(right), "this divides by zero.")
        if is_float:
            return Value(Shape(FLOAT), self.code.do(str(on_floats), a, b))
        if kind in (ast.Pow, ast.LShift, ast.RShift):
            self.check(self.code.do("sle", 0, b), "this needs a number from 0 up on its right.")
        if kind in (ast.Mult, ast.Pow, ast.LShift):
            self.check(self.code.do(f"{on_integers}fits", a, b), TOO_LARGE)
        result = self.code.do(str(on_integers), a, b)
        return truth(result) if number == BOOL and on_integers in ("and", "or", "xor") else whole(result)

    def is_true(self, given: Any) -> Operand:
        """Return whether a value counts as true."""
        if isinstance(given, Const):
            return int(bool(given.value))
        value = self.parts(given)
        shape = value.shape
        if shape.number == BOOL and shape.cases == 1:
            return value.head
        result = self.code.do("fne" if shape.number == FLOAT else "ne", value.head, 0)
        false_heads = sorted(WORD + self.facts.rank(word) for word in shape.words if not word)
        for head in [*false_heads, TUPLE] if 0 in shape.sizes else false_heads:
            result = self.code.do("and", result, self.code.do("ne", value.head, head))
        if shape.heap and hasattr(shape.heap.kind, "__len__"):
            is_reference = self.code.do("eq", value.head, REFERENCE)
            return self._select(is_reference, lambda: self.code.do("ne", self.count(value), 0), result)
        return result

    def count(self, given: Any) -> Operand:
        """Translate `len`."""
        if isinstance(given, Const) and hasattr(given.value, "__len__"):
            return len(given.value)
        value = self.parts(given)
        if self.is_object(value):
            return self.integer(self.method(value, "__len__"))
        if value.shape.heap:
            return self.length(value)
        if value.shape.sizes:
            self.check(self.has_item(value, -1), "this needs a tuple or a list.")
            return self.code.do("sub", value.head, TUPLE)
        return self.integer(self.tabulate(len, [value]))

    def _select(self, condition: Operand, then: Callable[[], Operand], otherwise: Operand) -> Operand:
        """Return the truth value `then()` if the condition holds, and else `otherwise`."""
        return self.is_true(self.either(condition, lambda: truth(then()), lambda: truth(otherwise)))

    def equal(self, first: Any, second: Any, identical: bool = False) -> Operand:
        """Translate `==`, or with `identical`, `is`."""
        if isinstance(first, Const) and isinstance(second, Const):
            return int(first.value == second.value)
        if not all(isinstance(value, Const | Value | Tuple | Iteration) for value in (first, second)):
            return int(first is second)
        a, b = self.parts(first), self.parts(second)
        both_numbers = a.shape.number and b.shape.number
        if both_numbers or a.shape.words & b.shape.words or a.shape.sizes & b.shape.sizes:
            number = max(a.shape.number, b.shape.number)
            heads = self.head_as(a, number), self.head_as(b, number)
            result = self.code.do("eq", *heads)
            if number == FLOAT:
                result = self.code.do("or", result, self.code.do("feq", *heads))
        else:
            result = 0
        for index in range(max(a.shape.sizes & b.shape.sizes, default=0)):
            result = self._equal_so_far(result, a, b, index)
        if not (a.shape.heap or b.shape.heap):
            return result

        def contents() -> Operand:
            if not identical and containers.Record in (self.kind_of(a), self.kind_of(b)):
                raise Refusal("this dict is no record.")
            if not identical and self.is_sequence(a) and self.is_sequence(b):
                return self.is_true(self.library(functions.same_items, a, b))
            if not identical and self.kind_of(a) is self.kind_of(b) and "__eq__" in vars(self.kind_of(a)):
                return self.is_true(self.method(a, "__eq__", b))
            return self.code.do("eq", a.reference, b.reference)

        compound = self.is_compound(a), self.is_compound(b)
        return result if 0 in compound else self._select(self.code.do("and", *compound), contents, result)

    def _equal_so_far(self, so_far: Operand, a: Value, b: Value, index: int) -> Operand:
        """Return whether two values that are equal `so_far` also have the same item at an index, if they have one."""
        present = self.has_item(a, index)
        if any(a.shape.items[index].cells + b.shape.items[index].cells):  # a missing list must not be read
            needed = self.code.do("and", so_far, present)
            return self._select(needed, lambda: self.equal(a.items[index], b.items[index]), so_far)
        same = self.code.do("select", present, self.equal(a.items[index], b.items[index]), 1)
        return self.code.do("and", so_far, same)

    def less(self, first: Any, second: Any, or_equal: bool) -> Operand:
        """Translate `<`, or `<=`."""
        first, second = self.opened(first), self.opened(second)
        if isinstance(first, Tuple) and isinstance(second, Tuple) and len(first.items) == len(second.items):
            if not first.items:
                return int(or_equal)
            a, b = first.items[0], second.items[0]
            rests = Tuple(first.items[1:]), Tuple(second.items[1:])
            result = self.either(
                self.equal(a, b), lambda: truth(self.less(*rests, or_equal)), lambda: truth(self.less(a, b, False))
            )
            return self.is_true(result)
        if self.is_object(first):
            return self.is_true(self.method(first, "__le__" if or_equal else "__lt__", second))
        if self.is_sequence(first) and self.is_sequence(second):
            a, b = self.parts(first), self.parts(second)
            result = self.either(
                self.is_compound(a),
                lambda: self.library(functions.items_before, a, b, Const(or_equal)),
                lambda: truth(self._simply_less(a, b, or_equal)),
            )
            return self.is_true(result)
        return self._simply_less(self.parts(first), self.parts(second), or_equal)

    def _simply_less(self, a: Value, b: Value, or_equal: bool) -> Operand:
        """Compare two numbers, or two words."""
        if not (a.shape.words and b.shape.words):
            a, b = self.number(a), self.number(b)
        number = max(a.shape.number, b.shape.number)
        operation = ("f" if number == FLOAT else "s") + ("le" if or_equal else "lt")
        return self.code.do(operation, self.head_as(a, number), self.head_as(b, number))

    def tabulate(self, function: Callable[..., Any], arguments: list[Any], numbers: bool = False) -> Any:
        """Translate any pure function of words, by working out its result for each word that may come.

        With `numbers`, the same is done for small whole numbers.
        """
        varying = [index for index, argument in enumerate(arguments) if not isinstance(argument, Const)]
        values = [self.parts(arguments[index]) for index in varying]
        choices = [sorted(value.shape.words, key=self.facts.rank) for value in values]
        counted = [index for index, value in enumerate(values) if numbers and value.shape.number in (BOOL, INT)]
        for index in counted:
            choices[index] += range(int(MOST_NUMBERED ** (1 / len(counted))))
        if not 0 < math.prod(map(len, choices)) <= MOST_TABULATED:
            raise Refusal(BUILT_TEXT)
        key = ("table", self.site("table"), *map(tuple, choices))
        if key not in self.facts.constants:
            self.facts.constants[key] = _results(function, arguments, varying, choices)
        cases, results = self.facts.constants[key]
        found = self.position(Const(cases), Tuple(values))
        self.check(self.code.do("sle", 0, found), BUILT_TEXT if counted else "this cannot be done with this value.")
        return self.load(self.parts(Const(results)), found)

    def position(self, sequence: Any, item: Any) -> Operand:
        """Return the first index of an item in a list, or -1. A constant list gets a table, to save the search."""
        columns = self._columns(list(sequence.value), item) if isinstance(sequence, Const) else None
        if not columns or math.prod(max(heads) - min(heads) + 1 for heads, _ in columns) > MOST_DENSE:
            return self.integer(self.library(functions.search, sequence, item))
        inside: Operand = 1
        cell: Operand = 0
        cells = [0] * len(sequence.value)
        size = 1
        for heads, head in columns:
            low, span = min(heads), max(heads) - min(heads) + 1
            step = self.code.do("sub", head, low)
            inside = self.code.do("and", inside, self.code.do("ult", step, span))
            cell = self.code.do("add", self.code.do("mul", cell, span), step)
            cells = [earlier * span + own - low for earlier, own in zip(cells, heads, strict=True)]
            size *= span
        if cells == list(range(size)):
            return self.code.do("select", inside, cell, -1)
        table = [-1] * (size + 1)
        for index in reversed(range(len(cells))):
            table[cells[index]] = index
        table = self.facts.constants.setdefault(("positions", *table), table)
        return self.integer(self.load(self.parts(Const(table)), self.code.do("select", inside, cell, size)))

    def _columns(self, known: list[Any], given: Any) -> list[tuple[list[int], Operand]] | None:
        """Split constants that are alike into columns of heads, each with the given value's head. Else return None."""
        value = self.parts(given)
        if not known or value.shape.number == FLOAT:
            return None
        if all(isinstance(item, int) for item in known):
            return [(known, value.head)]
        if all(constants.is_word(item) for item in known):
            return [([WORD + self.facts.rank(item) for item in known], value.head)]
        rows = [constants.tuple_items(item) or () for item in known]
        size = len(rows[0])
        if not size or size not in value.shape.sizes or any(len(row) != size for row in rows):
            return None
        columns = [([TUPLE + size] * len(rows), value.head)]
        for index in range(size):
            inner = self._columns([row[index] for row in rows], value.items[index])
            if inner is None:
                return None
            columns += inner
        return columns

    def round_to(self, given: Any, operation: str) -> Any:
        """Turn a number into a whole one, by one of the operations `trunc`, `floor`, `ceil` and `roundeven`."""
        value = self.number(given)
        if value.shape.number != FLOAT:
            return Value(Shape(INT), value.head)
        return whole(self.integer(Value(value.shape, self.code.do(operation, value.head))))


def _results(
    function: Callable[..., Any], arguments: list[Any], varying: list[int], choices: list[list[Any]]
) -> tuple[list[Any], list[Any]]:
    """Return the combinations of words for which a function has a result, and those results."""
    cases: list[tuple[Any, ...]] = [()]
    for words in choices:
        cases = [(*case, word) for case in cases for word in words]
    results = {}
    for case in cases:
        given = [getattr(argument, "value", None) for argument in arguments]
        for index, word in zip(varying, case, strict=True):
            given[index] = word
        try:
            results[case] = function(*given)
        except Exception:  # in play, this case is an error
            continue
    return list(results), list(results.values())
