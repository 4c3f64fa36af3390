"""The translation of each kind of expression."""

import ast
import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from simulate.scripts.library import containers, functions
from simulate.scripts.translator import scopes
from simulate.scripts.translator.calls import Inlining
from simulate.scripts.translator.code import Block, Operand
from simulate.scripts.translator.loops import Body
from simulate.scripts.translator.operators import OPERATORS
from simulate.scripts.translator.scopes import Function, Scope
from simulate.scripts.translator.shapes import LONGEST_TUPLE, Refusal
from simulate.scripts.translator.values import Const, Iteration, Tuple, Value, truth
from simulate.scripts.translator.variables import BoundMethod

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(eq=False)
class Deferred:
    """The options of a choice, not yet translated. They are worked out when asked for, and so need not be kept."""

    node: ast.expr
    scope: Scope


class Expressions(Inlining):
    """Adds expressions to the translator. The method for a kind of node is named after it."""

    def bind(self, target: ast.expr, value: Any) -> None:
        """Translate the assignment of a value to a target."""
        raise NotImplementedError

    def evaluate(self, node: ast.expr) -> Any:
        """Translate an expression, and return its value."""
        translate = getattr(self, f"_{type(node).__name__.lower()}", None)
        if translate is None:
            raise Refusal(f"a script cannot use '{ast.unparse(node)}'. Write it with a loop or a plain function.")
        outer, self.node = self.node, node
        value = translate(node)
        self.node = outer
        return value

    def test(self, node: ast.expr, yes: Block, no: Block) -> None:
        """Translate a condition, and go on with one of two blocks."""
        if not self.code.here.reached:
            return
        if isinstance(node, ast.BoolOp):
            for part in node.values[:-1]:
                following = self.code.block()
                self.test(part, *((following, no) if isinstance(node.op, ast.And) else (yes, following)))
                self.code.here = following
            self.test(node.values[-1], yes, no)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.test(node.operand, no, yes)
        else:
            with self.attempt():
                self.code.branch(self.is_true(self.evaluate(node)), yes, no)

    def through(self, node: ast.expr, body: Body) -> None:
        """Go through the items of an expression, without making its list if that can be avoided.

        The items then come while the expression is evaluated, so `body` must change nothing that it reads.
        """
        outer, self.node = self.node, node
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            self.through(node.left, body)
            self.through(node.right, body)
        elif isinstance(node, ast.List) and any(isinstance(part, ast.Starred) for part in node.elts):
            for part in node.elts:
                if isinstance(part, ast.Starred):
                    self.through(part.value, body)
                else:
                    body(self.evaluate(part))
        elif isinstance(node, ast.ListComp):
            items = self.fold_comprehension(node) or self.stream_of(node, None)
            self.each(items, body)
        else:
            items = self._call(node, self.in_this_scope(body)) if isinstance(node, ast.Call) else self.evaluate(node)
            if not (isinstance(items, Const) and items.value == ()):
                self.each(items, body)
        self.node = outer

    def _through_if_harmless(self, node: ast.expr, body: Body) -> None:
        """Go through the items of an expression. Its list is made first only if the loop changes something."""
        mark, first = ("listed", self.site("through")), len(self.events)
        if mark in self.facts.marks or not isinstance(node, ast.Call):
            self.each(self.evaluate(node), body)
            return
        self.through(node, body)
        if self.has_effects(first):
            self.facts.add(self.facts.marks, mark)

    def has_effects(self, first: int) -> bool:
        """Return whether the code since an event stops, or changes anything that it did not itself make."""
        events = self.events[first:]
        made = {subject for event, subject, _ in events if event == "make"}
        entered = {subject for event, subject, _ in events if event == "enter"}
        assigned = set()
        for event, subject, _ in events:
            if event == "stop" or (event == "change" and not subject.root.sites <= made):
                return True
            if event == "assign" and subject not in entered and not isinstance(subject.node, scopes.COMPREHENSIONS):
                assigned.add(subject)
        return any(scope.is_users or scope is self.table.scope for scope in assigned)

    def _constant(self, node: ast.Constant) -> Any:
        return Const(node.value)

    def _name(self, node: ast.Name) -> Any:
        return self.lookup(node.id)

    def _attribute(self, node: ast.Attribute) -> Any:
        return self.attribute(self.evaluate(node.value), node.attr)

    def _namedexpr(self, node: ast.NamedExpr) -> Any:
        value = self.keepable(self.evaluate(node.value))
        self.bind(node.target, value)
        return value

    def _lambda(self, node: scopes.Definition) -> Function:
        names = scopes.parameters(node)
        given = dict(zip(reversed(names), reversed(node.args.defaults), strict=False))
        for argument, default in zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True):
            if default:
                given[argument.arg] = default
        defaults = {name: self.evaluate(default) for name, default in given.items()}
        return Function(node, self.scope, self.scope.namespace, self.scope.is_users, defaults)

    def _ifexp(self, node: ast.IfExp) -> Any:
        yes, no = self.code.block(), self.code.block()
        self.test(node.test, yes, no)
        return self.meet([(yes, lambda: self.evaluate(node.body)), (no, lambda: self.evaluate(node.orelse))])

    def _boolop(self, node: ast.BoolOp, start: int = 0) -> Any:
        value = self.keepable(self.evaluate(node.values[start]))
        if start == len(node.values) - 1:
            return value
        paths = [lambda: self._boolop(node, start + 1), lambda: value]
        return self.either(self.is_true(value), *(paths if isinstance(node.op, ast.And) else reversed(paths)))

    def _unaryop(self, node: ast.UnaryOp) -> Any:
        value = self.evaluate(node.operand)
        if isinstance(node.op, ast.Not):
            return truth(self.code.do("xor", self.is_true(value), 1))
        if isinstance(node.op, ast.UAdd):
            return value
        return self.binary(ast.Sub, Const(0 if isinstance(node.op, ast.USub) else -1), value)

    def _binop(self, node: ast.BinOp) -> Any:
        return self.binary(type(node.op), self.evaluate(node.left), self.evaluate(node.right))

    def binary(self, kind: type, first: Any, second: Any) -> Any:
        """Translate a binary operator on values of any kind."""
        if kind not in OPERATORS:
            raise Refusal("a script cannot use @. Write it as a loop.")
        function = OPERATORS[kind][0]
        if folded := self.fold(function, [first, second]):
            return folded
        first, second = self.keepable(first), self.keepable(second)
        if self.is_object(first):
            return self.method(first, f"__{function.__name__.strip('_')}__", second)
        shapes = self.shape_of(first), self.shape_of(second)
        if all(shape.number for shape in shapes):
            if kind is ast.Add and self.is_sequence(first) and self.is_sequence(second):
                return self.either(
                    self.is_number(self.parts(first)),
                    lambda: self.arithmetic(kind, first, second),
                    lambda: self.library(functions.joined, first, second),
                )
            return self.arithmetic(kind, first, second)
        if kind is ast.Add and self.is_sequence(first):
            left, right = self.opened(first), self.opened(second)
            if isinstance(left, Tuple) and isinstance(right, Tuple) and len(left.items + right.items) <= LONGEST_TUPLE:
                return Tuple(left.items + right.items)
            return self.library(functions.joined, first, second)
        if kind is ast.Mult and (self.is_sequence(first) or self.is_sequence(second)):
            items, times = (first, second) if self.is_sequence(first) else (second, first)
            count = self.code.do("mul", self.count(items), self.integer(times))
            return self._collect(self.library(functions.repeated, items, times), count)
        if any(isinstance(word, str) for word in shapes[0].words):
            return self.tabulate(function, [first, second])
        return self.arithmetic(kind, first, second)

    def _compare(self, node: ast.Compare, start: int = 0, left: Any = None) -> Any:
        left = left or self.evaluate(node.left)
        right = self.evaluate(node.comparators[start])
        result = self.compare(type(node.ops[start]), left, right)
        if start == len(node.ops) - 1:
            return truth(result)
        return self.either(result, lambda: self._compare(node, start + 1, right), lambda: Const(False))

    def compare(self, kind: type, left: Any, right: Any) -> Operand:
        """Translate one comparison."""
        opposites: dict[type, type] = {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}
        if kind in opposites:
            return self.code.do("xor", self.compare(opposites[kind], left, right), 1)
        if kind in (ast.Eq, ast.Is):
            return self.equal(left, right, identical=kind is ast.Is)
        if kind is ast.In:
            return self._contains(right, self.keepable(left))
        if kind in (ast.Gt, ast.GtE):
            left, right = right, left
        return self.less(left, right, or_equal=kind in (ast.LtE, ast.GtE))

    def _contains(self, container: Any, item: Any) -> Operand:
        if folded := self.fold(operator.contains, [container, item]):
            return int(folded.value)
        if self.is_object(container):
            return self.is_true(self.method(container, "__contains__", item))
        if not self.is_sequence(container):
            return self.is_true(self.tabulate(operator.contains, [container, item]))
        if isinstance(container, Tuple):
            found: Operand = 0
            for member in container.items:
                found = self.code.do("or", self.equal(member, item), found)
            return found
        return self.code.do("sle", 0, self.position(container, item))

    def _subscript(self, node: ast.Subscript) -> Any:
        source = self.evaluate(node.value)
        if not isinstance(node.slice, ast.Slice):
            index = self.evaluate(node.slice)
            return self.fold(operator.getitem, [source, index]) or self.item(source, index)
        bounds = self.bounds(node.slice)
        if folded := self.fold(_sliced, [source, *bounds]):
            return folded
        if isinstance(source, Tuple) and all(isinstance(bound, Const) for bound in bounds):
            return Tuple(_sliced(source.items, *(bound.value for bound in bounds)))
        if not (self.is_sequence(source) or self.is_object(source)):
            return self.tabulate(_sliced, [source, *bounds])
        return self.library(functions.sliced, self.as_list(source), *bounds)

    def bounds(self, node: ast.Slice) -> list[Any]:
        """Return the start, stop and step of a slice."""
        return [self.evaluate(bound) if bound else Const(None) for bound in (node.lower, node.upper, node.step)]

    def _joinedstr(self, node: ast.JoinedStr) -> Any:
        parts = [self.evaluate(part.value if isinstance(part, ast.FormattedValue) else part) for part in node.values]
        return self.fold(_text, parts) or self.tabulate(_text, parts, numbers=True)

    def _tuple(self, node: ast.Tuple | ast.List | ast.Set) -> Any:
        kind = {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)]
        if any(isinstance(part, ast.Starred) for part in node.elts):
            return self._with_stars(node, kind)
        items = [self.evaluate(part) for part in node.elts]
        if folded := self.fold(lambda *values: kind(values), items):
            return folded
        if kind is tuple and len(items) <= LONGEST_TUPLE:
            return Tuple(items)
        return self.call(Const(set), [self.list_of(items)], {}) if kind is set else self.list_of(items)

    _list = _set = _tuple

    def _with_stars(self, node: ast.Tuple | ast.List | ast.Set, kind: type) -> Any:
        pieces = [
            self.evaluate(part.value) if isinstance(part, ast.Starred) else Tuple([self.evaluate(part)])
            for part in node.elts
        ]
        opened = [self.opened(piece) for piece in pieces]
        if kind is tuple and all(isinstance(piece, Tuple) for piece in opened):
            return Tuple([item for piece in opened for item in piece.items])
        made = self.make(list, None)
        for piece in pieces:
            self.each(piece, lambda item: self.append(made, item))
        return self.call(Const(set), [made], {}) if kind is set else made

    def _dict(self, node: ast.Dict) -> Any:
        if None in node.keys:
            raise Refusal("a script cannot use ** here. Copy the dict, and use update.")
        parts = [self.evaluate(part) for pair in zip(node.keys, node.values, strict=True) for part in pair if part]
        if folded := self.fold(lambda *values: dict(zip(values[::2], values[1::2], strict=True)), parts):
            return folded
        has_names = all(isinstance(key, Const) and isinstance(key.value, str) for key in parts[::2])
        if parts and has_names and containers.Record not in self.unfolded:
            made = self.make(containers.Record, 1)
            for key, value in zip(parts[::2], parts[1::2], strict=True):
                self.store(made, 0, value, key.value)
            return made
        made = self.call(Const(containers.Dict), [], {})
        for key, value in zip(parts[::2], parts[1::2], strict=True):
            self.method(made, "__setitem__", key, value)
        return made

    def _listcomp(self, node: Comprehension) -> Any:
        if folded := self.fold_comprehension(node):
            return folded
        keeps_all = isinstance(node, ast.ListComp) and len(node.generators) == 1 and not node.generators[0].ifs
        source = self.evaluate(node.generators[0].iter) if keeps_all else None
        stream = self.stream_of(node, source)
        if isinstance(node, ast.GeneratorExp):
            return stream
        if not isinstance(node, ast.ListComp):
            return self.call(Const(set if isinstance(node, ast.SetComp) else dict), [stream], {})
        return self._collect(stream, self.count(source) if isinstance(source, Const) else None)

    _setcomp = _dictcomp = _generatorexp = _listcomp

    def _collect(self, stream: Iteration, length: Operand | None) -> Value:
        """Return a list of the items of a stream. If its `length` is known before play, it takes no more room."""
        made = self.make(list, max(length, 0) if type(length) is int else None)
        self.set_length(made, 0)
        self.each(stream, lambda item: self.append(made, item))
        return made

    def fold_comprehension(self, node: Comprehension) -> Const | None:
        """Have Python work out a comprehension that reads only constants."""
        names = scopes.free_names(node)
        values = []
        for name in names:
            owner = self.scope.owner(name)
            if owner and (name not in owner.fixed or (owner.key, name) in self.facts.marks):
                return None
            values.append(self.lookup(name))
        if not self.scope.is_users or any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):
            return None

        def run(*known: Any) -> Any:
            return eval(compile(ast.Expression(node), "<script>", "eval"), dict(zip(names, known, strict=True)))

        return self.fold(run, values)

    def stream_of(self, node: Comprehension, source: Any) -> Iteration:
        """Return the items of a comprehension. `source` is what its first loop goes through, if known already."""
        outer = self.scope

        def loop(depth: int, body: Body) -> None:
            clause = node.generators[depth]

            def on_item(item: Any) -> None:
                self.bind(clause.target, item)
                skip = self.code.block()
                for condition in clause.ifs:
                    passed = self.code.block()
                    self.test(condition, passed, skip)
                    self.code.here = passed
                with self.attempt():
                    if not self.code.here.reached:
                        pass
                    elif depth + 1 < len(node.generators):
                        loop(depth + 1, body)
                    elif isinstance(node, ast.DictComp):
                        body(Tuple([self.evaluate(node.key), self.evaluate(node.value)]))
                    else:
                        body(self.evaluate(node.elt))
                self.code.enter(skip)

            own, own_body = self.scope, self.in_this_scope(on_item)
            self.scope = own if depth else outer
            if source is None or depth:
                self._through_if_harmless(clause.iter, own_body)
            else:
                self.each(source, own_body)
            self.scope = own

        def each(body: Body) -> None:
            caller, names = self.scope, Counter(scopes.bindings(node))
            self.scope = Scope(self.site(node), outer, outer.namespace, outer.is_users, names, node, outer)
            self.note("enter", self.scope)
            loop(0, body)
            self.scope = caller

        return Iteration(each)

    def _call(self, node: ast.Call, wanted_items: Body | None = None) -> Any:
        callee = self.evaluate(node.func)
        if isinstance(callee, Const) and callee.value in (print, breakpoint):
            return Const(None)
        if isinstance(callee, Const) and callee.value is next and isinstance(node.args[0], ast.Name):
            raise Refusal("next needs its generator written in place, as in next(x for x in ...). Or keep an index.")
        defers = isinstance(callee, BoundMethod) and hasattr(callee.function.value, "defers")
        arguments: list[Any] = []
        for part in node.args:
            if isinstance(part, ast.Starred):
                source = self.evaluate(part.value)
                if isinstance(callee, Const) and callee.value is zip and len(node.args) == 1:
                    return self.fold(lambda rows: zip(*rows, strict=False), [source]) or self.library(
                        functions.columns, source
                    )
                arguments += self.spread(source)
            else:
                arguments.append(Deferred(part, self.scope) if defers and not arguments else self.evaluate(part))
        if any(keyword.arg is None for keyword in node.keywords):
            raise Refusal("a script cannot use ** in a call. Name each argument.")
        keywords = {str(keyword.arg): self.evaluate(keyword.value) for keyword in node.keywords}
        self.wanted_items = None if isinstance(callee, Value) else wanted_items
        result = self.call(callee, arguments, keywords)
        self.wanted_items = None
        return result

    def _yield(self, node: ast.Yield) -> Any:
        on_yield: Callable[[Any], None] | None = self.scope.on_yield
        assert on_yield
        on_yield(self.evaluate(node.value) if node.value else Const(None))
        return Const(None)

    def _yieldfrom(self, node: ast.YieldFrom) -> Any:
        assert self.scope.on_yield
        self.each(self.evaluate(node.value), self.scope.on_yield)
        return Const(None)


def _sliced(items: Any, start: int | None, stop: int | None, step: int | None) -> Any:
    return items[start:stop:step]


def _text(*parts: Any) -> str:
    return "".join(map(str, parts))
