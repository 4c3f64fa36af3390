"""What the translator writes: blocks of simple steps on registers of 64 bits, and which registers are live where."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

CELL = 8  # bytes


class Address(NamedTuple):
    """Where a constant list or object will lie. `number` counts the program's constants."""

    number: int


Operand = int | str | Address  # a text names a register

# Registers whose names begin with $ last for one call of the machine code, and are never saved in a position.
STATE = "$0"
ARGUMENTS = (STATE, "$1", "$2", "$3")
TOP = "$top"  # the first free address of the scratch memory, where new lists are made
END = "$end"  # of the scratch memory
PLAN = "$plan"  # the address of the table of sizes
DATA = "$data"  # the address of the constants

_EFFECTS = {"store", "check", "clear", "copy", "call"}  # the steps that count even if their result is not used
_FOLDED: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sle": operator.le,
    "ult": lambda first, second: first % 2**64 < second % 2**64,
}


class Step(NamedTuple):
    """One operation. `note` is the number of a check's message, or what else the operation needs to be told."""

    target: str | None
    operation: str
    operands: tuple[Operand, ...]
    note: Any = None


@dataclass(eq=False)
class Block:
    """Steps that run in turn. Then `selector` says which of `exits` is next, or is returned if there is none."""

    number: int
    reached: bool = False
    steps: list[Step] = field(default_factory=list)
    selector: Operand = 0
    exits: list["Block"] = field(default_factory=list)
    live: set[str] = field(default_factory=set)  # the registers that are needed when the block begins


class Code:
    """The blocks of a program, with a cursor at which steps are added."""

    def __init__(self) -> None:
        self._blocks = 0
        self._registers = 0
        self.here = self.block()

    def block(self, reached: bool = False) -> Block:
        """Return a new block. Unless it is `reached` from outside, it counts as dead until a live block leads to it."""
        self._blocks += 1
        return Block(self._blocks, reached)

    def register(self) -> str:
        """Return a new register."""
        self._registers += 1
        return f"r{self._registers}"

    def do(self, operation: str, *operands: Operand, note: Any = None) -> Operand:
        """Add a step and return its result, or work it out now if its operands are known."""
        if operation in _FOLDED and all(type(operand) is int for operand in operands):
            return int(_FOLDED[operation](*operands))
        if operation == "select" and type(operands[0]) is int:
            return operands[1] if operands[0] else operands[2]
        if operation in ("add", "sub", "or") and operands[1] == 0:
            return operands[0]
        target = self.register()
        self.here.steps.append(Step(target, operation, operands, note))
        return target

    def set(self, register: str, operand: Operand) -> None:
        """Add a step that gives a register a new value."""
        self.here.steps.append(Step(register, "move", (operand,)))

    def cell(self, address: Operand, number: Operand) -> Operand:
        """Return the address that lies so many cells after another."""
        return self.do("add", address, self.do("mul", number, CELL))

    def leave(self, exits: list[Block], selector: Operand = 0) -> None:
        """End the block. What is added next is dead, until the cursor is moved."""
        self.here.exits, self.here.selector = exits, selector
        for block in exits:
            block.reached |= self.here.reached
        self.here = self.block()

    def jump(self, block: Block) -> None:
        """End the block, and go on with another."""
        self.leave([block])

    def enter(self, block: Block) -> None:
        """Go on with another block, and move the cursor there."""
        self.jump(block)
        self.here = block

    def branch(self, condition: Operand, yes: Block, no: Block) -> None:
        """End the block, and go on with one of two. The condition is 0 or 1."""
        if type(condition) is int:
            self.jump(yes if condition else no)
        else:
            self.leave([no, yes], condition)


def reachable(entries: Iterable[Block]) -> list[Block]:
    """Return the blocks that can follow some of `entries`, and those themselves, in the order of their numbers."""
    found = set()
    waiting = list(entries)
    while waiting:
        block = waiting.pop()
        if block not in found:
            found.add(block)
            waiting += block.exits
    return sorted(found, key=lambda block: block.number)


def find_live(blocks: list[Block]) -> None:
    """Set each block's `live`."""
    before: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for following in block.exits:
            before[following].append(block)
    waiting = dict.fromkeys(blocks)
    while waiting:
        block, _ = waiting.popitem()
        live, _ = _needs(block)
        if live != block.live:
            block.live = live
            waiting.update(dict.fromkeys(before[block]))


def drop_dead_steps(blocks: list[Block]) -> None:
    """Delete the steps whose results are never needed, once `find_live` has run."""
    for block in blocks:
        _, block.steps = _needs(block)


def _needs(block: Block) -> tuple[set[str], list[Step]]:
    """Return the registers that a block needs at its start, and the steps that it needs."""
    live: set[Any] = {TOP, block.selector} if type(block.selector) is str else {TOP}
    for following in block.exits:
        live |= following.live
    needed = []
    for step in reversed(block.steps):
        if step.target in live or step.operation in _EFFECTS or (step.target or "").startswith("$"):
            live.discard(step.target)
            live.update(operand for operand in step.operands if type(operand) is str)
            needed.append(step)
    return live, needed[::-1]
