"""Functions that call themselves. Such a call saves the registers that it needs later, and jumps back to the start."""

import ast
from dataclasses import dataclass, field
from typing import Any

from simulate.scripts.translator import scopes
from simulate.scripts.translator.code import Block, find_live, reachable
from simulate.scripts.translator.scopes import Function, Scope
from simulate.scripts.translator.shapes import NOTHING, Refusal
from simulate.scripts.translator.statements import Statements
from simulate.scripts.translator.values import Const, Tuple, Value

_FRAME = "$frame"  # the address of the registers that were saved last
_INSTEAD = "Use a loop, with a list of what is still to do."


@dataclass(eq=False)
class _Cycle:
    """The outermost call of a recursive function."""

    start: Block
    end: Block  # which goes on after the call that `origin` names
    origin: str  # a register: 0 in the outermost call, else 1 + an index of `calls`
    calls: list[tuple[Block, Block]] = field(default_factory=list)  # the blocks for saving and for restoring
    registers: set[str] = field(default_factory=set)  # that belong to one call
    line: int = 0


class Recursion(Statements):
    """Adds recursion to the translator."""

    cycles: dict[Scope, _Cycle]

    def run_body(self, function: Function) -> None:
        scope, code = self.scope, self.code
        if ("recursive", scope.key) not in self.facts.marks:
            super().run_body(function)
            return
        first_register, first_event = code.register(), len(self.events)
        cycle = self.cycles[scope] = _Cycle(code.block(), code.block(), code.register(), line=self.line)
        self._pass_arguments(scope, dict(scope.fixed))
        code.set(cycle.origin, 0)
        code.enter(cycle.start)

        def on_return(value: Any) -> None:
            value = self.keepable(value)
            shape = self.facts.widen(self.facts.shapes, ("result", scope.key), self.shape_of(value).varying)
            for index, cell in enumerate(self.flatten(value, shape)):
                code.set(f"$result{index}", cell)
            code.jump(cycle.end)

        outer_return, scope.on_return, scope.on_items = scope.on_return, on_return, None
        super().run_body(function)
        if code.here.reached:
            on_return(Const(None))

        events = self.events[first_event:]
        if any(event == "stop" for event, _, _ in events):
            text = f"{function.name} calls itself, so it cannot choose, throw or draw. {_INSTEAD}"
            self.refusals[function.node.lineno] = text
        inner = {scope, *(subject for event, subject, _ in events if event == "enter")}
        cycle.registers = {f"r{number}" for number in range(int(first_register[1:]), int(code.register()[1:]))}
        for variable in self.variables.values():
            update = cycle.registers.update if variable.scope in inner else cycle.registers.difference_update
            update(variable.registers)
        code.here = cycle.end
        code.enter(code.block())
        assert outer_return
        outer_return(self._result(scope))

    def _pass_arguments(self, scope: Scope, given: dict[str, Any]) -> None:
        for name, value in given.items():
            if isinstance(value, Const | Tuple | Value):
                scope.bindings[name] = 2
                self.assign(scope, name, value)
            elif scope.fixed.get(name) is not value:
                raise Refusal(f"a function that calls itself must pass '{name}' on as it is.")

    def _result(self, scope: Scope) -> Any:
        shape = self.facts.shapes.get(("result", scope.key), NOTHING)
        return self.assemble(shape, (self.code.do("move", f"$result{index}") for index in range(len(shape.cells))))

    def call_again(self, scope: Scope, function: Function, given: dict[str, Any]) -> Any:
        if scopes.is_generator(function.node) or isinstance(function.node, ast.Lambda):
            raise Refusal(f"{function.name} calls itself, which a generator or a lambda cannot. {_INSTEAD}")
        self.facts.add(self.facts.marks, ("recursive", scope.key))
        if scope not in self.cycles:  # until the next pass
            return self.assemble(NOTHING, iter([]))
        code, cycle = self.code, self.cycles[scope]
        given = {name: self.keepable(value) for name, value in given.items()}
        saving, restoring = code.block(), code.block(reached=True)
        cycle.calls.append((saving, restoring))
        code.enter(saving)
        code.enter(code.block())
        self._pass_arguments(scope, given)
        code.set(cycle.origin, len(cycle.calls))
        code.jump(cycle.start)
        code.here = restoring
        code.enter(code.block())
        self.note("make")
        return self._result(scope)

    def save_across_recursion(self, entries: list[Block]) -> None:
        """Once all is translated, write what each recursive call saves, and where each returns to."""
        code = self.code
        calls = [(cycle, *blocks) for cycle in self.cycles.values() for blocks in cycle.calls]
        if not calls:
            return
        for cycle, saving, restoring in calls:  # for now, a call is also a step straight to what follows it
            saving.exits.append(restoring)
            cycle.end.selector = cycle.origin
        blocks = reachable(entries)
        find_live(blocks)
        for cycle, saving, restoring in calls:
            saving.exits.pop()
            cycle.end.exits.append(restoring)
            registers = [_FRAME, *sorted(restoring.live & cycle.registers)]
            code.here, self.line = saving, cycle.line
            frame = self.scratch(len(registers))
            for index, register in enumerate(registers):
                code.do("store", code.cell(frame, index), register)
            code.set(_FRAME, frame)
            code.here = restoring
            for index, register in reversed(list(enumerate(registers))):
                code.set(register, code.do("load", code.cell(_FRAME, index)))
        for block in blocks:
            block.live = set()
