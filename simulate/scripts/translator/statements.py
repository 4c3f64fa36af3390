"""The translation of each kind of statement."""

import ast
from typing import Any

from simulate.scripts.library import containers, functions
from simulate.scripts.translator.code import Block
from simulate.scripts.translator.constants import TUPLE
from simulate.scripts.translator.expressions import Expressions
from simulate.scripts.translator.scopes import Function
from simulate.scripts.translator.shapes import Refusal
from simulate.scripts.translator.values import Const, Value

MOST_ROUNDS = 1_000_000  # of all `while` loops, between one stop and the next
_ROUNDS = "$rounds"
_INSTEAD = {
    ast.Try: "cannot use try. Test with if beforehand.",
    ast.With: "cannot use with. For choices at the same time, write: for seat in table.together().",
    ast.Global: "cannot change a global variable. Make it a variable of play, and use nonlocal.",
    ast.ClassDef: "must define its classes at the top of the file.",
    ast.Import: "must have its imports at the top of the file.",
    ast.ImportFrom: "must have its imports at the top of the file.",
}


class Statements(Expressions):
    """Adds statements to the translator. The method for a kind of node is named after it."""

    def run_body(self, function: Function) -> None:
        if isinstance(function.node, ast.Lambda):
            with self.attempt():
                assert self.scope.on_return
                self.scope.on_return(self.evaluate(function.node.body))
        else:
            self.run(function.node.body)

    def run(self, statements: list[ast.stmt]) -> None:
        """Translate statements, as far as they can be reached."""
        for node in statements:
            if not self.code.here.reached:
                return
            self.node = node
            if self.scope.is_users:
                self.line = node.lineno
            with self.attempt():
                translate = getattr(self, f"_{type(node).__name__.lower()}", None)
                if translate is None:
                    raise Refusal(f"a script {_INSTEAD.get(type(node), 'cannot use this kind of statement.')}")
                translate(node)

    def bind(self, target: ast.expr, value: Any) -> None:
        if isinstance(target, ast.Name):
            owner = self.scope.owner(target.id)
            assert owner
            self.assign(owner, target.id, value)
        elif isinstance(target, ast.Attribute):
            self.set_attribute(self.evaluate(target.value), target.attr, value)
        elif isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
            self.library(containers.set_slice, self.evaluate(target.value), *self.bounds(target.slice), value)
        elif isinstance(target, ast.Subscript):
            self._set_item(self.evaluate(target.value), self.evaluate(target.slice), value)
        elif isinstance(target, ast.Tuple | ast.List):
            self._bind_all(target.elts, value)

    def _bind_all(self, targets: list[ast.expr], value: Any) -> None:
        stars = [index for index, target in enumerate(targets) if isinstance(target, ast.Starred)]
        if stars:
            items, star = self.as_list(value), stars[0]
            after = len(targets) - star - 1
            parts = [self.item(items, Const(index)) for index in (*range(star), *range(-after, 0))]
            parts.insert(star, self.library(functions.sliced, items, Const(star), Const(-after or None), Const(None)))
        else:
            parts = self.unpack(value, len(targets))
        for target, part in zip(targets, parts, strict=True):
            self.bind(target.value if isinstance(target, ast.Starred) else target, part)

    def _set_item(self, container: Any, index: Any, value: Any) -> None:
        if self.is_object(container):
            self.method(container, "__setitem__", index, value)
        elif self.kind_of(container) is list:
            items = self.parts(container)
            self.change(items)
            self.store(items, self.checked_index(items, index), value)
        else:
            self.fail("TypeError: only a list, a dict or a grid can have an item set.")

    def _assign(self, node: ast.Assign) -> None:
        value = self.keepable(self.evaluate(node.value))
        for target in node.targets:
            self.bind(target, value)

    def _annassign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.bind(node.target, self.evaluate(node.value))

    def _augassign(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Name):
            self.bind(target, self._updated(self.lookup(target.id), node))
            return
        owner = self.evaluate(target.value)
        if isinstance(target, ast.Attribute):
            self.set_attribute(owner, target.attr, self._updated(self.attribute(owner, target.attr), node))
        else:
            index = self.evaluate(target.slice)
            self._set_item(owner, index, self._updated(self.item(owner, index), node))

    def _updated(self, old: Any, node: ast.AugAssign) -> Any:
        """Return the result of an operator such as `+=`, which changes a list or a set in place."""
        operand = self.evaluate(node.value)
        names = {ast.Add: "extend", ast.BitOr: "update", ast.Sub: "difference_update"}
        name = names.get(type(node.op), "")
        adds_tuple = isinstance(node.value, ast.Tuple)  # then `old` is a tuple too, though it may be kept as a list
        adds_number = isinstance(operand, Const | Value) and self.shape_of(operand).number
        if hasattr(self.kind_of(old), name) and not (adds_tuple or adds_number):
            self.method(old, name, operand)
            return old
        return self.binary(type(node.op), old, operand)

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
                self.bind(target, Const(()))
            elif isinstance(target, ast.Subscript):
                self.method(self.evaluate(target.value), "pop", self.evaluate(target.slice))

    def _expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def _pass(self, node: ast.stmt) -> None:
        pass

    _nonlocal = _pass

    def _functiondef(self, node: ast.FunctionDef) -> None:
        function = self._lambda(node)
        for decorator in reversed(node.decorator_list):
            function = self.call(self.evaluate(decorator), [function], {})
        self.assign(self.scope, node.name, function)

    def _return(self, node: ast.Return) -> None:
        if node.value and self.scope.on_items:
            self.through(node.value, self.scope.on_items)
            value = Const(())
        else:
            value = self.evaluate(node.value) if node.value else Const(None)
        assert self.scope.on_return
        self.scope.on_return(value)

    def _raise(self, node: ast.Raise) -> None:
        text = ast.unparse(node)
        if not self.scope.is_users and isinstance(node.exc, ast.Call):
            text = self.evaluate(node.exc.args[0]).value
        self.fail(text if not self.scope.is_users else "the script raised this error.")

    def _assert(self, node: ast.Assert) -> None:
        self.check(self.is_true(self.evaluate(node.test)), "this assertion failed.")

    def _if(self, node: ast.If) -> None:
        yes, no, after = self.code.block(), self.code.block(), self.code.block()
        self.test(node.test, yes, no)
        for self.code.here, statements in ((yes, node.body), (no, node.orelse)):
            self.run(statements)
            self.code.jump(after)
        self.code.here = after

    def _loop_body(self, statements: list[ast.stmt], after: Block) -> None:
        following = self.code.block()
        self.scope.loops.append((following, after))
        self.run(statements)
        self.scope.loops.pop()
        self.code.enter(following)

    def _while(self, node: ast.While) -> None:
        head, inside, done, after = (self.code.block() for _ in range(4))
        self.code.enter(head)
        with self.round_of_loop(head):
            if self.scope.is_users:
                self.code.set(_ROUNDS, self.code.do("add", _ROUNDS, 1))
                endless = f"this loop has not ended after {MOST_ROUNDS:,} rounds."
                self.check(self.code.do("sle", _ROUNDS, MOST_ROUNDS), endless)
            self.test(node.test, inside, done)
            self.code.here = inside
            self._loop_body(node.body, after)
        self.code.here = done
        self.run(node.orelse)
        self.code.enter(after)

    def _for(self, node: ast.For) -> None:
        after = self.code.block()

        def body(item: Any) -> None:
            self.bind(node.target, item)
            self._loop_body(node.body, after)

        with self.attempt():
            self.each(self.evaluate(node.iter), body)
        if after.reached and ast.unparse(node.iter).endswith(".together()"):
            self.refusals[node.lineno] = "break cannot leave table.together(), since every seat must have its turn."
        self.run(node.orelse)
        self.code.enter(after)

    def _break(self, node: ast.Break) -> None:
        self.code.jump(self.scope.loops[-1][1])

    def _continue(self, node: ast.Continue) -> None:
        self.code.jump(self.scope.loops[-1][0])

    def _match(self, node: ast.Match) -> None:
        subject = self.keepable(self.evaluate(node.subject))
        after = self.code.block()
        for case in node.cases:
            otherwise = self.code.block()
            with self.attempt():
                self._match_pattern(case.pattern, subject, otherwise)
                if case.guard:
                    passed = self.code.block()
                    self.test(case.guard, passed, otherwise)
                    self.code.here = passed
                self.run(case.body)
            self.code.jump(after)
            self.code.here = otherwise
        self.code.enter(after)

    def _match_pattern(self, pattern: ast.pattern, subject: Any, otherwise: Block) -> None:
        """Go on if the subject fits a pattern of `match`, and else go to `otherwise`."""
        fits = self.code.block()
        if isinstance(pattern, ast.MatchValue | ast.MatchSingleton):
            wanted = self.evaluate(pattern.value) if isinstance(pattern, ast.MatchValue) else Const(pattern.value)
            self.code.branch(self.equal(subject, wanted), fits, otherwise)
        elif isinstance(pattern, ast.MatchOr):
            for alternative in pattern.patterns:
                following = self.code.block()
                self._match_pattern(alternative, subject, following)
                self.code.jump(fits)
                self.code.here = following
            self.code.jump(otherwise)
        elif isinstance(pattern, ast.MatchAs):
            if pattern.pattern:
                self._match_pattern(pattern.pattern, subject, otherwise)
            if pattern.name:
                self.assign(self.scope, pattern.name, subject)
            self.code.jump(fits)
        elif isinstance(pattern, ast.MatchSequence) and self.kind_of(subject) is None:
            value: Value = self.parts(subject)
            size, right_size = len(pattern.patterns), self.code.block()
            self.code.branch(
                (size in value.shape.sizes and self.code.do("eq", value.head, TUPLE + size)) or 0, right_size, otherwise
            )
            self.code.here = right_size
            for part, item in zip(pattern.patterns, value.items, strict=False):
                self._match_pattern(part, item, otherwise)
            self.code.jump(fits)
        else:
            raise Refusal("a script can match only values, names and tuples of those. Use if for the rest.")
        self.code.here = fits
