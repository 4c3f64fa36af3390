"""Calls. Each is translated in its place, so a function may stop, and take any kind of value."""

import ast
import dataclasses
import inspect
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from simulate.scripts.library import containers, functions, primitives
from simulate.scripts.translator import constants, scopes
from simulate.scripts.translator.code import Block
from simulate.scripts.translator.loops import Body
from simulate.scripts.translator.scopes import Function, Scope
from simulate.scripts.translator.shapes import NESTED, Refusal
from simulate.scripts.translator.values import Const, Iteration, Tuple, Unreachable, Value
from simulate.scripts.translator.variables import BoundMethod, Parent, Variables
from simulate.specs import within

MOST_FOLDED = 200_000  # items of a generator that is worked out before play
DEEPEST = 30  # calls within calls
_LIBRARY = "simulate.scripts.library"
_RANDOM = "takes no random generator. Use table.roll, or draw from a pile."
_READERS = {"copy", "count", "get", "index", "items", "keys", "values"}  # methods that leave a constant as it is


class Inlining(Variables):
    """Adds calls to the translator."""

    wanted_items: Body | None = None  # what is done with the items of the next call, if its list is not needed

    def run_body(self, function: Function) -> None:
        """Translate the statements of a function, in the present scope."""
        raise NotImplementedError

    def call_again(self, scope: Scope, function: Function, given: dict[str, Any]) -> Any:
        """Translate a call of a function that is already running, in `scope`."""
        raise NotImplementedError

    def method(self, value: Any, name: str, *arguments: Any) -> Any:
        return self.call(self.attribute(value, name), list(arguments), {})

    def library(self, function: Any, *arguments: Any) -> Any:
        return self.inline(self.readable(function), list(arguments), {})

    def readable(self, function: Any) -> Function:
        """Return a Python function with its syntax tree."""
        signature = inspect.signature(function).parameters.values()
        defaults = {given.name: self.known(given.default) for given in signature if given.default is not given.empty}
        namespace = function.__globals__
        if function.__closure__:
            namespace = namespace | dict(inspect.getclosurevars(function).nonlocals)
        return Function(scopes.definition(function), None, namespace, constants.is_users(function), defaults)

    def fold(self, function: Callable[..., Any], arguments: list[Any]) -> Const | None:
        """Work a result out before play, if all its arguments are known. Return None if not, or if play changes it."""
        if not all(isinstance(argument, Const) for argument in arguments):
            return None
        site = self.site("fold")
        values = [argument.value for argument in arguments]
        key = ("fold", site, *(repr(value) if isinstance(value, int | float | str) else id(value) for value in values))
        if site not in self.unfolded and key not in self.facts.constants:
            before = [repr(argument.value) for argument in arguments if argument.fold]
            self.facts.constants[key] = (_result(function, values), values)
            if before != [repr(argument.value) for argument in arguments if argument.fold]:
                self.unfolded.update([site, *(argument.fold for argument in arguments if argument.fold)])
        if site in self.unfolded or not (results := self.facts.constants[key][0]):
            return None
        return self.known(results[0], site)

    def call(self, callee: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """Translate a call of anything."""
        if isinstance(callee, BoundMethod):
            function, receiver = callee
            name = function.value.__name__
            reads = name in _READERS and not keywords and hasattr(getattr(receiver, "value", None), name)
            if reads and (folded := self.fold(getattr(type(receiver.value), name), [receiver, *arguments])):
                return folded
            return self.call(function, [receiver, *arguments], keywords)
        if isinstance(callee, Function):
            return self.inline(callee, arguments, keywords)
        if isinstance(callee, Value) and callee.shape.words:  # one of several functions
            first, *others = sorted(callee.shape.words, key=self.facts.rank)
            rest = Value(dataclasses.replace(callee.shape, words=frozenset(others)), callee.head)
            is_first = self.equal(callee, Const(first)) if others else 1
            return self.either(
                is_first,
                lambda: self.call(Const(first), arguments, keywords),
                lambda: self.call(rest, arguments, keywords),
            )
        if not (isinstance(callee, Const) and callable(callee.value)):
            self.fail("this calls something that is no function.")
            raise Unreachable
        return self._call_known(callee.value, arguments, keywords)

    def _call_known(self, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        module = getattr(function, "__module__", None) or type(getattr(function, "__self__", None)).__module__
        if function is within:  # which has passed in the twin
            return Const(None)
        if function is super and isinstance(self.scope.node, ast.FunctionDef):
            return Parent(self.lookup("__class__").value, self.lookup(scopes.parameters(self.scope.node)[0]))
        if function is object.__init__:
            return Const(None)
        if module == primitives.__name__:
            return getattr(self, f"primitive_{function.__name__}")(*arguments)
        if "random" in module or module in ("secrets", "time"):
            raise Refusal(f"a script {_RANDOM}")

        def with_keywords(*values: Any) -> Any:
            return function(*values[: len(arguments)], **dict(zip(keywords, values[len(arguments) :], strict=True)))

        everything = [*arguments, *keywords.values()]
        if not module.startswith(_LIBRARY) and (folded := self.fold(with_keywords, everything)):
            return folded
        if inspect.ismethod(function):
            return self._call_known(function.__func__, [self.known(function.__self__), *arguments], keywords)
        function = functions.REPLACED.get(function) or containers.REPLACED.get(function) or inspect.unwrap(function)
        is_ours = getattr(function, "__module__", "").startswith("simulate.scripts.")
        if getattr(function, "__module__", None) == primitives.__name__:
            return self._call_known(function, arguments, keywords)
        if inspect.isfunction(function) and (is_ours or constants.is_users(function)):
            return self.inline(self.readable(function), arguments, keywords)
        if isinstance(function, type) and (is_ours or function.__module__ == self.table.scope.namespace["__name__"]):
            return self._construct(function, arguments, keywords)
        of_words = all(isinstance(value, Const) or self.shape_of(self.keepable(value)).words for value in everything)
        if of_words or function in (str, chr, str.format):
            return self.tabulate(with_keywords, everything, numbers=not of_words)
        name = getattr(function, "__name__", "this")
        advice = "Keep the parts in a list or a tuple." if name == "join" else "Write it as a loop."
        raise Refusal(f"{name} cannot be used on values that change in play. {advice}")

    def _construct(self, kind: Any, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """Translate the making of a named tuple or an object."""
        if constants.record_fields(kind) is None and not dataclasses.is_dataclass(kind):
            made = self.make(kind, 1)
            if inspect.isfunction(kind.__init__):
                self.call(Const(kind.__init__), [made, *arguments], keywords)
            return made
        try:
            given = inspect.signature(kind).bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise Refusal(f"{kind.__name__}: {error}.") from None
        values = {}
        for name, parameter in inspect.signature(kind).parameters.items():
            factory = getattr(getattr(kind, "__dataclass_fields__", {}).get(name), "default_factory", None)
            if name in given:
                values[name] = given[name]
            else:
                values[name] = self.call(Const(factory), [], {}) if callable(factory) else self.known(parameter.default)
        if constants.record_fields(kind) is not None:
            return Tuple(list(values.values()), kind)
        made = self.make(kind, 1)
        for name, value in values.items():
            self.store(made, 0, value, name)
        if hasattr(kind, "__post_init__"):
            self.method(made, "__post_init__")
        return made

    def inline(self, function: Function, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """Translate a call by translating the function's statements here."""
        given = _bind(function, arguments, keywords)
        callers = list(_callers(self.scope))
        if len(callers) > DEEPEST:
            raise Refusal(NESTED)
        for scope in callers:
            if function.is_users and scope.node is function.node:
                return self.call_again(scope, function, given)
        if not scopes.is_generator(function.node):
            return self._enter(function, given, None)

        def each(body: Body) -> None:
            self._enter(function, given, body)

        return Iteration(each)

    def new_scope(self, function: Function) -> Scope:
        """Return the scope of a call from here."""
        names = Counter(scopes.bindings(function.node))
        key = self.site(function.node)
        return Scope(key, function.outer, function.namespace, function.is_users, names, function.node, self.scope)

    def _enter(self, function: Function, given: dict[str, Any], on_yield: Body | None) -> Any:
        ends: list[tuple[Block, Any]] = []

        def on_return(value: Any) -> None:
            ends.append((self.code.here, value))
            self.code.here = self.code.block()

        caller, node, line = self.scope, self.node, self.line
        scope = self.new_scope(function)
        scope.on_return, scope.on_yield = on_return, on_yield
        if scopes.returns_lists(function.node):
            scope.on_items = self.wanted_items
        self.wanted_items = None
        self.note("enter", scope)
        for name in scope.bindings:  # so that nothing of an earlier call is live
            for register in self._registers(scope, name) if (scope.key, name) in self.facts.shapes else []:
                self.code.set(register, 0)
        for name, value in given.items():
            if scope.bindings[name] > 1:
                self.assign(scope, name, value)
                continue
            scope.fixed[name] = self.keepable(value) if function.is_users else value
            if function.is_users:
                self.named.append((name, line, scope.fixed[name]))
        self.scope = scope
        self.run_body(function)
        on_return(Const(None))
        self.scope, self.node, self.line = caller, node, line
        return self.merge(ends)


def _callers(scope: Scope | None) -> Iterator[Scope]:
    while scope:
        yield scope
        scope = scope.caller


def _result(function: Callable[..., Any], values: list[Any]) -> list[Any]:
    """Return a list with the function's result, or an empty one if it has none that can serve as a constant."""
    try:
        result = function(*values)
        if isinstance(result, Iterator | type({}.keys()) | type({}.values()) | type({}.items())):
            result = list(itertools.islice(result, MOST_FOLDED))
            if len(result) == MOST_FOLDED:
                return []
    except Exception:  # the same error is then raised in play, if play gets there
        return []
    is_empty = isinstance(result, list | dict | set) and not result  # such a one is nearly always filled later
    return [result] if constants.is_data(result) and not is_empty else []


def _bind(function: Function, arguments: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """Return the value of each parameter of a function."""
    names, spec = scopes.parameters(function.node), function.node.args
    given = dict(zip(names, arguments, strict=False))
    if spec.vararg:
        given[spec.vararg.arg] = Tuple(arguments[len(names) :])
    elif len(arguments) > len(names):
        raise Refusal(f"{function.name.strip('_')} was given too many arguments.")
    names += [argument.arg for argument in spec.kwonlyargs]
    if spec.kwarg or keywords.keys() - names:
        raise Refusal(f"{function.name.strip('_')} cannot take these keywords in a script. Name each parameter.")
    given = function.defaults | given | keywords
    if missing := [name for name in names if name not in given]:
        raise Refusal(f"{function.name.strip('_')} needs its argument '{missing[0]}'.")
    return given
