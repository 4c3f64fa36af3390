"""Translating a whole script: passes until nothing new is learnt, and then the saving and loading at each stop."""

import ast
import contextlib
import gc
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from simulate.core.error_lines import at_line, join_mistakes
from simulate.errors import GameError
from simulate.scripts.library import containers, moves, packing, piles, steps
from simulate.scripts.library.primitives import PLACE, RESULTS
from simulate.scripts.library.table import CompiledTable
from simulate.scripts.translator import scopes
from simulate.scripts.translator.code import ARGUMENTS, STATE, TOP, Block, Step, drop_dead_steps, find_live, reachable
from simulate.scripts.translator.constants import Data
from simulate.scripts.translator.scopes import Scope
from simulate.scripts.translator.shapes import FLOAT, NESTED, Facts, Heap, Shape
from simulate.scripts.translator.stops import Stops
from simulate.scripts.translator.values import Const, Unreachable, whole
from simulate.scripts.translator.variables import Namespace

MOST_PASSES = 80
DEEPEST_STACK = 5000


@dataclass
class Translation:
    """A translated script."""

    translator: Stops  # after its last pass
    functions: dict[str, Block]  # of the machine code, each with its first block
    cells: dict[str, int]  # where the position keeps each register that is live at some stop
    first_free: int  # the cell after those
    heaps: list[Heap]  # that the position holds. Each comes before those that it refers to
    made_in_play: set[Heap]  # the heaps whose lists are made after the first stop
    grown_in_play: set[Heap]
    data: list[int]  # the cells of the constants
    addresses: list[int]  # the first cell of each constant


def translate(play: Callable[..., Any], options: dict[str, Any], settings: dict[str, Any]) -> Translation:
    """Translate a script's `play` with its options. `settings` are the attributes of the table that never change."""
    path = play.__code__.co_filename
    keys: dict[Any, int] = {}
    unfolded: set[Any] = {None}
    facts = Facts()
    for _ in range(MOST_PASSES):
        facts.changed = False
        facts.sort_words()
        translator, known_to_change = Stops(facts, keys, unfolded), len(unfolded)
        try:
            with _room_to_work():
                functions = _one_pass(translator, play, options, settings)
        except RecursionError:
            raise GameError(at_line(path, translator.line, NESTED)) from None
        unfolded.update(*(heap.root.folds for heap in facts.heaps.values() if heap.root.written))
        has_records = any(heap.kind is containers.Record for heap in facts.heaps.values())
        if translator.refusals and has_records and not facts.changed:  # perhaps they must be real dicts
            unfolded.add(containers.Record)
        if len(unfolded) > known_to_change:  # what was taken for a constant is none, so start afresh
            facts = Facts()
        elif not facts.changed:
            if translator.refusals:
                refusals = sorted(translator.refusals.items())
                raise GameError(join_mistakes([at_line(path, line, text) for line, text in refusals]))
            return _finish(translator, functions, play)
    raise GameError(at_line(path, None, "a text or a tuple grows without end. Keep its parts in a list."))


@contextlib.contextmanager
def _room_to_work() -> Iterator[None]:
    """Allow Python deep calls. Also pause its garbage collector, which has nothing to find."""
    limit, collects = sys.getrecursionlimit(), gc.isenabled()
    gc.disable()
    sys.setrecursionlimit(max(limit, DEEPEST_STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collects:
            gc.enable()


def _one_pass(
    translator: Stops, play: Callable[..., Any], options: dict[str, Any], settings: dict[str, Any]
) -> dict[str, Block]:
    """Translate the script, and the library's functions round it. Return their first blocks."""
    code = translator.code
    constants = {name: Const(value) for name, value in settings.items()}
    constants["acts_together"] = Const("together" in translator.facts.marks)
    names = Counter(dict.fromkeys(constants, 1))
    translator.scope = Scope(0, None, play.__globals__, False, names, fixed=constants)
    table = translator.table = Namespace(CompiledTable, translator.scope)
    translator.node = scopes.definition(play)
    translator.line = translator.node.lineno
    translator.stops, translator.cycles = [], {}

    functions = {"start": code.block(reached=True), "evaluate": code.block(reached=True)}
    code.here = functions["start"]
    with translator.attempt():
        translator.method(table, "begin")
        results = translator.inline(
            translator.readable(play), [table], {name: Const(options[name]) for name in options}
        )
        translator.method(table, "finish", results)

    code.here, translator.line = functions["evaluate"], translator.node.lineno
    with translator.attempt():
        lead = translator.call(translator.lead, [whole(ARGUMENTS[1])], {}) if translator.lead else Const(0)
        bits = translator.head_as(translator.number(lead), FLOAT)
        code.leave([], code.do("and", code.do("shr", bits, 1), 2**63 - 1))  # a result below 0 would be an error

    together = scopes.definition(CompiledTable.together)
    if any(event == "enter" and scope.node is together for event, scope, _ in translator.events):
        translator.facts.add(translator.facts.marks, "together")
    for heap in list(translator.facts.heaps.values()):  # any pile may come to share cards with any other
        if heap.kind is piles.CountedPile:
            translator.facts.widen(translator.facts.shapes, piles.CountedPile, Shape(target=heap))

    library: list[Any] = [moves.legal, moves.weight, moves.sample, steps.step, steps.trial, packing.pack]
    if settings["hides"]:
        library += [steps.conceal, steps.resample, piles.redeal]
    for function in library:
        code.here = functions[function.__name__] = code.block(reached=True)
        translator.line = 0
        try:
            result = translator.library(function, *map(whole, ARGUMENTS[: function.__code__.co_argcount]))
            code.leave([], translator.integer(result))
        except Unreachable:
            continue
    return functions


def _finish(translator: Stops, functions: dict[str, Block], play: Callable[..., Any]) -> Translation:
    """Give cells to the registers that are live at the stops, and add the code that saves and loads them."""
    stops, code = translator.stops, translator.code
    for stop in stops:
        stop.block.exits.append(functions["evaluate"])
        if stop.is_end:
            stop.menu.steps += [Step("$shown", "move", (register,)) for register in _shown_at_end(translator, play)]
    translator.save_across_recursion(list(functions.values()))
    blocks = reachable(functions.values())
    find_live(blocks)
    drop_dead_steps(blocks)
    _settle_releases(blocks)

    for stop in stops:
        stop.saved = _saved(*stop.block.exits)
    first = RESULTS + translator.table.scope.fixed["players"].value
    registers = sorted(set().union(*(stop.saved for stop in stops)), key=lambda register: int(register[1:]))
    cells = {register: first + index for index, register in enumerate(registers)}
    heaps = _heaps_in_order([translator.references[name] for name in registers if name in translator.references], play)
    in_play = set(reachable(stop.resume for stop in stops))
    sites = {site for event, site, block in translator.events if event == "make" and block in in_play}
    made_in_play = {heap.root for heap in translator.facts.heaps.values() if heap.root.sites & sites}
    grown = {heap.root for event, heap, block in translator.events if event == "grow" and block in in_play}

    def loading(block: Block) -> Block:
        entry = code.here = code.block(reached=True)
        for register in sorted(_saved(block) & cells.keys()):
            operation = "follow" if register in translator.references else "load"
            code.set(register, code.do(operation, code.cell(STATE, cells[register])))
        code.jump(block)
        return entry

    def by_place(targets: list[Block]) -> Block:
        entry = code.here = code.block(reached=True)
        code.leave(targets, code.do("load", code.cell(STATE, PLACE)))
        return entry

    functions["apply"] = by_place([functions.pop("start"), *(loading(stop.resume) for stop in stops)])
    functions["menu"] = by_place([code.block(), *(loading(stop.menu) for stop in stops)])
    functions["evaluate"] = loading(functions["evaluate"])
    packing_block = _packing(translator, heaps, made_in_play)
    for place, stop in enumerate(stops, 1):
        code.here = stop.block
        code.do("store", code.cell(STATE, PLACE), place)
        for register, cell in cells.items():
            address, value = code.cell(STATE, cell), register if register in stop.saved else 0
            is_reference = value and register in translator.references
            code.do("store", address, code.do("distance", address, value) if is_reference else value)
        code.jump(packing_block)

    data = Data(translator.facts)
    addresses = [data.place(value, heap) for (_, heap), (_, value) in translator.data.items()]
    return Translation(
        translator, functions, cells, first + len(cells), heaps, made_in_play, grown, data.cells, addresses
    )


def _saved(*blocks: Block) -> set[str]:
    return {register for block in blocks for register in block.live if not register.startswith("$")}


def _shown_at_end(translator: Stops, play: Callable[..., Any]) -> list[str]:
    """Return the registers of what the last position should show: the lists and objects that `play` makes first."""
    node = scopes.definition(play)
    assert isinstance(node, ast.FunctionDef)
    lines = {statement.lineno for statement in node.body if isinstance(statement, ast.Assign)}
    shown = []
    for variable in translator.variables.values():
        heap = translator.references.get(variable.registers[0]) if len(variable.registers) == 1 else None
        at_start = variable.scope.node is node and variable.line in lines and variable.line < translator.stops[0].line
        if heap and heap.root.written and (at_start or variable.name == "scores"):
            shown += variable.registers
    return shown


def _settle_releases(blocks: list[Block]) -> None:
    """Let a round of a loop give up its lists, unless a variable that was given one of them is still needed."""
    for block in blocks:
        if block.steps and block.steps[-1].operation == "release":
            release = block.steps.pop()
            if not release.note & block.exits[0].live:
                block.steps.append(Step(TOP, "move", release.operands))


def _heaps_in_order(roots: list[Heap], play: Callable[..., Any]) -> list[Heap]:
    """Return the heaps that can be reached from some, each before those that it refers to."""
    ordered: list[Heap] = []

    def visit(heap: Heap, path: list[Heap]) -> None:
        if heap in path:
            raise GameError(at_line(play.__code__.co_filename, heap.line, NESTED))
        if heap not in ordered:
            for inner in heap.cells:
                if inner and inner is not heap:
                    visit(inner, [*path, heap])
            ordered.insert(0, heap)

    for root in reversed(roots):
        visit(root.root, [])
    return ordered


def _packing(translator: Stops, heaps: list[Heap], made_in_play: set[Heap]) -> Block:
    """Return the code that packs the heaps into the position. Those that seldom change wait until a new one is made."""
    code = translator.code
    entry = code.here = code.block(reached=True)
    of_piles = {inner for heap in heaps if heap.kind is piles.CountedPile for inner in heap.cells}
    for heap in heaps:
        packs, after = code.block(), code.block()
        waits = not heap.folds and (heap not in made_in_play or heap in of_piles or heap.kind is piles.CountedPile)
        code.branch(f"$made{min(heap.sites)}" if waits else 1, packs, after)
        code.here = packs
        code.do("call", STATE, translator.size(("entry", heap)), note="pack")
        code.enter(after)
    code.leave([])
    return entry
