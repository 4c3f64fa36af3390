"""A script's machine code together with its sizes: how long its lists get, and so where they lie in a position.

The code reads the sizes from a table, so it is compiled only once. They start small, and grow whenever a random match
finds one too small. Those that play can change then get generous room, and beyond that an overflow is an error.
"""

import ctypes
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from simulate.compiler.assembly import Assembly, address
from simulate.compiler.jit import Ints
from simulate.core.error_lines import at_line
from simulate.errors import GameError
from simulate.scripts.library import packing
from simulate.scripts.translator import llvm
from simulate.scripts.translator.code import CELL
from simulate.scripts.translator.program import Translation
from simulate.scripts.translator.shapes import Heap
from simulate.scripts.translator.values import Failure

TRIAL_STEPS = 100_000  # of the random matches that find the sizes
TRIAL_MATCHES = 20  # at least, unless they take ten times those steps
MOST_CELLS = 30_000  # of a position
_MORE_ROOM = "than in any random match, and there is no room for that. Make more, with table.setup(room={})."


class Machine:
    """The compiled functions of a script, and the layout of its positions."""

    start: Ints

    def __init__(self, program: Translation, name: str, path: str, folder: Path | None, room: int) -> None:
        self.program, self.path, self._room = program, path, room
        self._failures = list(program.translator.failures)
        self._sizes: Counter[Any] = Counter(width=1)
        self.homes: dict[Heap, range] = {}  # the cells of each heap
        self.private: list[range] = []  # the cells that only the mover may see
        links = sum(len(heap.cells) for heap in program.heaps)
        cells = len(program.translator.sizes) + 16 * len(program.heaps) + 4 * links + 3 * len(program.cells) + 1
        self._assembly = Assembly(name, llvm.module_text(program, cells), folder)
        self._plan_address = self._assembly.variable("plan")
        self._plan = np.ctypeslib.as_array((ctypes.c_int64 * cells).from_address(self._plan_address))
        self.functions = {name: self._assembly.function(name) for name in program.functions}
        self._find_sizes()

    @property
    def width(self) -> int:
        """The most options that a stop may have."""
        return self._sizes["width"]

    @property
    def cells(self) -> int:
        """The cells of a position, without the copy and the log that follow it if the seats ever act together."""
        return self._sizes["cells"]

    def call(self, name: str, state: Ints, first: Any = 0, second: Any = 0, third: int = 0) -> int:
        """Call a function of the machine code, with numbers or arrays. Raise a GameError if it fails."""
        first, second = (address(value) if isinstance(value, np.ndarray) else value for value in (first, second))
        result = self.functions[name](address(state), first, second, third)
        if result < 0:
            raise self.error(result)
        return result

    def error(self, result: int) -> GameError:
        """Return the error that a result below 0 stands for."""
        line, text, size = self._failures[-1 - result]
        if size:
            more_room = _MORE_ROOM.format(4 * self._room)
            if size == "width":
                text = f"there are far more options here {more_room}"
            elif size == "log":
                text = f"the seats make far more steps in table.together {more_room}"
            else:
                line = size[1].line
                text = f"the lists or piles that are made here have become far longer, or far more, {more_room}"
        return GameError(at_line(self.path, line, text))

    def _find_sizes(self) -> None:
        stream = np.ones(1, np.int64)
        self._begin()
        steps = matches = 0
        while steps < TRIAL_STEPS or (matches < TRIAL_MATCHES and steps < 10 * TRIAL_STEPS):
            state, seed = self.start.copy(), stream[0]
            result = self.functions["trial"](address(state), address(stream), 0, 0)
            if result < 0:
                self._grow(result)
                self._begin()
                stream[0] = seed
            else:
                steps += result + 10  # a match costs as much as some steps, even if it has none
                matches += 1
        self._add_room()
        self._begin()

    def _begin(self) -> None:
        """Run the script as far as its first stop, which gives the first position."""
        while True:
            self.lay_out()
            self.start = np.zeros(self._sizes["total"], np.int64)
            result = self.functions["step"](address(self.start), 0, 0, 0)
            if result >= 0:
                return
            self._grow(result)

    def _grow(self, result: int) -> None:
        """Raise the size that was too small. Any other failure is the script's mistake."""
        line, _, size = self._failures[-1 - result]
        if size is None:
            raise self.error(result)
        self._sizes[size] += 1 + self._sizes[size] // 16
        if max(self._sizes[size], self._sizes["total"]) > MOST_CELLS:
            text = (
                f"this grows beyond {MOST_CELLS:,} numbers. Keep less, or end a long match with table.setup(cap=...)."
            )
            raise GameError(at_line(self.path, size[1].line if isinstance(size, tuple) else line, text))

    def _add_room(self) -> None:
        """Enlarge the sizes that may be greater when the seats play well, or have rare luck."""
        program, sizes, room = self.program, self._sizes, self._room
        sizes["width"] = room * (3 * sizes["width"] + 16)
        sizes["log"] = room * (2 * sizes["log"] + 4)
        for heap in {heap.root for heap in program.translator.facts.heaps.values()}:
            if heap not in program.heaps:
                sizes["capacity", heap] = room * (4 * sizes["capacity", heap] + 64)
            elif heap in program.made_in_play or heap in program.grown_in_play or heap.folds:
                sizes["capacity", heap] = room * (2 * sizes["capacity", heap] + 8)
        for heap in program.heaps:
            if heap in program.made_in_play or heap.folds:
                most = sizes["slots", heap]
                if heap in heap.cells:  # piles, which are large, and whose number seldom depends on play
                    sizes["slots", heap] = room * (most + most // 2 + 2)
                else:
                    sizes["slots", heap] = min(room * (2 * most + 2), self._most_references(heap))

    def _most_references(self, heap: Heap) -> int:
        """Return how many cells of a position can refer to a heap."""
        count = len(self._roots(heap))
        for holder in self.program.heaps:
            count += holder.cells.count(heap) * self._sizes["slots", holder] * self._capacity(holder)
        return count

    def _capacity(self, heap: Heap) -> int:
        return self._sizes["capacity", heap] if heap.length is None else heap.length

    def _roots(self, heap: Heap) -> list[int]:
        references = self.program.translator.references
        return [
            cell for name, cell in self.program.cells.items() if name in references and references[name].root is heap
        ]

    def _failure(self, size: Any) -> int:
        """Return the result by which the machine code says that a size is too small."""
        failure = Failure(0, "", size)
        if failure not in self._failures:
            self._failures.append(failure)
        return -1 - self._failures.index(failure)

    def lay_out(self) -> None:
        """Place the heaps in the position, and write the table of sizes."""
        program, sizes = self.program, self._sizes
        keys = program.translator.sizes
        plan = [0] * (len(keys) + packing.ENTRY * len(program.heaps))

        def listed(members: list[Any]) -> int:
            location = self._plan_address + CELL * len(plan)
            plan.append(len(members))
            plan.extend(number for member in members for number in member)
            return location

        for index, heap in enumerate(program.heaps):
            sizes["entry", heap] = self._plan_address + CELL * (len(keys) + packing.ENTRY * index)
        cell = program.first_free
        for index, heap in enumerate(program.heaps):
            slots, stride = sizes["slots", heap], 1 + self._capacity(heap) * len(heap.cells)
            sizes["home", heap] = cell
            self.homes[heap] = range(cell, cell + slots * stride)
            links = [(offset, sizes["entry", inner]) for offset, inner in enumerate(heap.cells) if inner]
            holders = [
                (sizes["entry", holder], offset)
                for holder in program.heaps
                for offset, inner in enumerate(holder.cells)
                if inner is heap and holder is not heap
            ]
            failures = self._failure(("capacity", heap)), self._failure(("slots", heap))
            lists = listed(links), listed([(root,) for root in self._roots(heap)]), listed(holders)
            first = len(keys) + packing.ENTRY * index
            plan[first : first + packing.ENTRY] = [cell, slots, stride, len(heap.cells), *failures, *lists]
            cell += slots * stride

        sizes["cells"] = cell
        sizes["total"] = 2 * cell + 1 + 2 * sizes["log"] if "together" in program.translator.facts.marks else cell
        sizes["data"] = CELL * len(program.data)
        sizes["private"] = listed([(cells.start, len(cells)) for cells in self.private])
        for key, index in keys.items():
            plan[index] = sizes[key]
        self._plan[: len(plan)] = plan
