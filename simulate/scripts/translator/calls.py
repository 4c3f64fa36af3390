"""Variables and calls. Each call is translated in its place, so a function may stop, and take any kind of value."""

import builtins
import dataclasses
import inspect
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from simulate.scripts.library import containers, functions, primitives
from simulate.scripts.translator import constants, scopes
from simulate.scripts.translator.code import Block
from simulate.scripts.translator.loops import Body, Loops
from simulate.scripts.translator.scopes import Function, Scope
from simulate.scripts.translator.shapes import NOTHING, Facts, Refusal
from simulate.scripts.translator.values import NO_VALUE, Const, Stream, Tuple, Unreachable, Value
from simulate.specs import within

MOST_FOLDED = 200_000  # items of a generator that is worked out before play
DEEPEST = 60  # calls within calls
_LIBRARY = "simulate.scripts.library"
_RANDOM = "takes no random generator. Use table.roll, or draw from a pile."
_READERS = {"copy", "count", "get", "index", "items", "keys", "values"}  # methods that leave a constant as it is


class Method(NamedTuple):
    """A function together with its first argument."""

    function: Any
    receiver: Any


@dataclass(eq=False)
class Namespace:
    """An object of which there is only one, so that its attributes are variables. The table is one."""

    kind: type
    scope: Scope


@dataclass
class Variable:
    """A name that is kept in registers."""

    scope: Scope
    name: str
    line: int  # where it is first given a value
    registers: list[str]


class Calls(Loops):
    """Adds variables, attributes and calls to the translator."""

    table: Namespace
    wanted_items: tuple[Scope, Any, Body] | None = None  # a call whose list is only gone through, and what is done

    def __init__(self, facts: Facts, keys: dict[Any, int], unfolded: set[int | None]) -> None:
        super().__init__(facts, keys)
        self.unfolded = unfolded  # the places whose results change in play, and so cannot be constants
        self.variables: dict[tuple[int, str], Variable] = {}
        self.named: list[tuple[str, int, Any]] = []  # the script's parameters, each with its line and value

    def run_body(self, function: Function) -> None:
        """Translate the statements of a function, in the present scope."""
        raise NotImplementedError

    # Variables

    def _registers(self, scope: Scope, name: str) -> list[str]:
        cells = self.facts.shapes.get((scope.key, name), NOTHING).cells
        variable = self.variables.setdefault((scope.key, name), Variable(scope, name, 0, []))
        while len(variable.registers) < len(cells):
            variable.registers.append(self.code.register())
        self.references.update(
            {register: heap for register, heap in zip(variable.registers, cells, strict=False) if heap}
        )
        return variable.registers[: len(cells)]

    def assign(self, scope: Scope, name: str, value: Any) -> None:
        """Give a variable a value. A name that only ever stands for one known thing needs no registers."""
        key = (scope.key, name)
        is_known = not isinstance(value, Value | Tuple | Stream)
        if is_known and scope.bindings[name] == 1 and key not in self.facts.marks:
            earlier = scope.fixed.setdefault(name, value)
            if earlier is value or not isinstance(value, Const) or getattr(earlier, "value", None) is value.value:
                return
        self.facts.add(self.facts.marks, key)
        value = self.keepable(value)
        shape = self.facts.widen(self.facts.shapes, key, self.shape_of(value).varying)
        cells = self.flatten(value, shape)
        registers = self._registers(scope, name)
        for register, cell in zip(registers, cells, strict=False):
            self.code.set(register, cell)
        variable = self.variables[key]
        variable.line = variable.line or self.line
        self.note("assign", scope)
        self.note("keep", [register for register in registers if register in self.references])

    def read(self, scope: Scope, name: str) -> Any:
        """Return the value of a variable."""
        if name in scope.fixed and (scope.key, name) not in self.facts.marks:
            return scope.fixed[name]
        self.facts.add(self.facts.marks, (scope.key, name))
        cells = [self.code.do("move", register) for register in self._registers(scope, name)]
        value = self.assemble(self.facts.shapes.get((scope.key, name), NOTHING), iter(cells))
        if isinstance(value, Value) and value.shape.heap and value.shape.cases == 1:
            self.check(value.reference, NO_VALUE)
        return value

    def lookup(self, name: str) -> Any:
        """Return what a name stands for in the present scope."""
        if owner := self.scope.owner(name):
            return self.read(owner, name)
        for namespace in (self.scope.namespace, vars(builtins)):
            if name in namespace:
                return self.table if namespace[name] is primitives.TABLE else self.known(namespace[name])
        raise Refusal(f"the name '{name}' is not defined.")

    def known(self, value: Any, fold: int | None = None) -> Const:
        """Return a Python value as a constant."""
        if hasattr(value, "tolist") and not isinstance(value, type):
            value = self.facts.constants.setdefault(("array", id(value)), (constants.ordinary(value), value))[0]
        return Const(value, fold)

    # Attributes

    def attribute(self, owner: Any, name: str) -> Any:
        """Translate `owner.name`."""
        if isinstance(owner, Namespace):
            if name in owner.scope.bindings or not hasattr(owner.kind, name):
                owner.scope.bindings.setdefault(name, 2)
                return self.read(owner.scope, name)
            return self._of_class(owner, owner.kind, name)
        if isinstance(owner, Const):
            target = constants.stand_in(self.facts, owner.value)
            if self.kind_of(owner) is None and not isinstance(target, tuple | str) and hasattr(target, name):
                return self.known(getattr(target, name), owner.fold)
            if self.is_object(owner) and name in vars(target):
                return self.known(getattr(target, name), owner.fold)
        if not isinstance(owner, Const | Value | Tuple | Stream):
            raise Refusal(f"a function has no '{name}'.")
        owner = self.keepable(owner)
        shape = self.shape_of(owner)
        fields = constants.record_fields(shape.record) or ()
        if name in fields:
            return self.item(self.opened(owner), Const(fields.index(name)))
        if shape.record and name not in ("count", "index"):
            return self._of_class(owner, shape.record, name)
        if shape.heap and shape.heap.kind is not list:
            if name in shape.heap.fields:
                return self.load(self.parts(owner), 0, name)
            return self._of_class(owner, shape.heap.kind, name)
        if self.is_sequence(owner) or (name in ("count", "index") and isinstance(owner, Const)):
            return self._of_class(owner, containers.List, name)
        members = [getattr(word, name) for word in shape.words if hasattr(word, name)]
        if shape.number and name in ("bit_count", "bit_length"):
            return Method(Const(getattr(functions, name)), owner)
        if not members:
            self.fail(f"AttributeError: this value has no '{name}'.")
            raise Unreachable
        if callable(members[0]):
            return Method(Const(getattr(members[0], "__func__", None) or getattr(str, name)), owner)
        return self.tabulate(getattr, [owner, Const(name)])

    def _of_class(self, owner: Any, kind: type, name: str) -> Any:
        if not hasattr(kind, name):
            raise Refusal(f"a {kind.__name__.lower()} has no '{name.strip('_')}' that a script can use here.")
        member = inspect.getattr_static(kind, name)
        if isinstance(member, property):
            return self.library(member.fget, owner)
        return Method(Const(member), owner) if inspect.isfunction(member) else self.known(getattr(kind, name))

    def set_attribute(self, owner: Any, name: str, value: Any) -> None:
        """Translate `owner.name = value`."""
        if isinstance(owner, Namespace):
            if name in owner.scope.fixed:
                raise Refusal(f"table.{name} cannot be changed.")
            owner.scope.bindings[name] = 2
            self.assign(owner.scope, name, value)
        elif self.is_object(owner):
            self.change(self.parts(owner))
            self.store(self.parts(owner), 0, value, name)
        elif isinstance(owner, Value) and owner.shape.words == {None}:
            raise Unreachable
        else:
            raise Refusal(f"'{name}' belongs to something that cannot change in play. Make that object inside play.")

    # Calls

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
        if isinstance(callee, Method):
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
        if all(isinstance(value, Const) or self.shape_of(self.keepable(value)).words for value in everything):
            return self.tabulate(with_keywords, everything)
        name = getattr(function, "__name__", "this")
        advice = "Use a tuple, such as ('bid', 3)." if name in ("str", "join", "format") else "Write it as a loop."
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
        if len(callers) > DEEPEST or (function.is_users and any(scope.node is function.node for scope in callers)):
            raise Refusal(f"{function.name} calls itself. Use a loop, with a list of what is still to visit.")
        if not scopes.is_generator(function.node):
            return self._enter(function, given, None)

        def each(body: Body) -> None:
            self._enter(function, given, body)

        return Stream(each)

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
        if self.wanted_items and self.wanted_items[:2] == (caller, node) and scopes.returns_lists(function.node):
            scope.on_items, self.wanted_items = self.wanted_items[2], None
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
