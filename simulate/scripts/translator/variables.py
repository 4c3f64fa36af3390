"""Variables and attributes: where their values are kept, and what a name stands for."""

import builtins
import inspect
from dataclasses import dataclass
from typing import Any, NamedTuple

from simulate.scripts.library import containers, functions, primitives
from simulate.scripts.translator import constants
from simulate.scripts.translator.loops import Loops
from simulate.scripts.translator.scopes import Scope
from simulate.scripts.translator.shapes import NOTHING, Facts, Refusal, noun
from simulate.scripts.translator.values import NO_VALUE, Const, Iteration, Tuple, Unreachable, Value


class BoundMethod(NamedTuple):
    """A function together with its first argument."""

    function: Any
    receiver: Any


class Parent(NamedTuple):
    """What `super()` gives in a method of a class."""

    kind: type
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


class Variables(Loops):
    """Adds variables and attributes to the translator."""

    table: Namespace

    def __init__(self, facts: Facts, keys: dict[Any, int], unfolded: set[Any]) -> None:
        super().__init__(facts, keys)
        self.unfolded = unfolded  # the places whose results change in play, and `Record` if dicts cannot be those
        self.variables: dict[tuple[int, str], Variable] = {}
        self.named: list[tuple[str, int, Any]] = []  # the script's parameters, each with its line and value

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
        is_known = not isinstance(value, Value | Tuple | Iteration)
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
        if isinstance(owner, Parent):
            return self._of_class(owner.receiver, owner.kind.__mro__[1], name)
        if isinstance(owner, Const):
            target = constants.stand_in(self.facts, owner.value)
            if self.kind_of(owner) is None and not isinstance(target, tuple | str) and hasattr(target, name):
                return self.known(getattr(target, name), owner.fold)
            if isinstance(target, range) and name in ("start", "stop", "step"):
                return Const(getattr(target, name))
            if self.is_object(owner) and name in vars(target):
                return self.known(getattr(target, name), owner.fold)
        if not isinstance(owner, Const | Value | Tuple | Iteration):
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
        if shape.number and name == "value":  # of an IntEnum
            return owner
        if shape.number and name in ("bit_count", "bit_length"):
            return BoundMethod(Const(getattr(functions, name)), owner)
        if not members:
            self.fail(f"AttributeError: this value has no '{name}'.")
            raise Unreachable
        if callable(members[0]):
            return BoundMethod(Const(getattr(members[0], "__func__", None) or getattr(str, name)), owner)
        return self.tabulate(getattr, [owner, Const(name)])

    def _of_class(self, owner: Any, kind: type, name: str) -> Any:
        if not hasattr(kind, name):
            raise Refusal(f"a {noun(kind)} has no '{name.strip('_')}' that a script can use here.")
        member = inspect.getattr_static(kind, name)
        if isinstance(member, property):
            return self.library(member.fget, owner)
        return BoundMethod(Const(member), owner) if inspect.isfunction(member) else self.known(getattr(kind, name))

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
