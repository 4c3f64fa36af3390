"""Reading a script's values back out of a position, to name its moves and to draw it."""

import enum
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from simulate.compiler.jit import Ints
from simulate.scripts.library import containers, functions, moves, piles
from simulate.scripts.library.primitives import ACTING, PLACE, VIEWER
from simulate.scripts.machine import Machine
from simulate.scripts.plain.grid import SquareGrid
from simulate.scripts.translator import stops
from simulate.scripts.translator.code import CELL
from simulate.scripts.translator.constants import HEADS, NO_HEAD, REFERENCE, TUPLE, WORD
from simulate.scripts.translator.shapes import BOOL, FLOAT, ITEM, Heap, Shape
from simulate.scripts.translator.values import Value


class _Text(str):
    """A value that is already written out."""

    def __repr__(self) -> str:
        return str(self)


class PositionReader:
    """Reads the positions of one script."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._translator = translator = machine.program.translator
        self._words = {WORD + rank: word for word, rank in translator.facts.ranks.items()}
        self._kinds = translator.table.scope.fixed["kinds"].value
        self.named = list(self._named())

    def _named(self) -> Iterator[tuple[str, int, Shape, list[str]]]:
        """Yield the script's variables and parameters that positions keep: name, line, shape and registers."""
        translator, cells = self._translator, self._machine.program.cells
        for key, variable in translator.variables.items():
            is_shown = variable.scope.is_users or (key[0] == 0 and variable.name != "last_source")
            if is_shown and variable.name != "_" and any(register in cells for register in variable.registers):
                yield variable.name, variable.line, translator.facts.shapes[key], variable.registers
        for name, line, value in translator.named:
            if isinstance(value, Value) and len(value.shape.cells) == 1:
                register = value.reference if value.shape.heap else value.head
                if isinstance(register, str) and register in cells and value.shape.number + bool(value.shape.heap):
                    yield name, line, value.shape, [register]

    def line(self, state: Ints) -> int:
        """Return the line at which the script stands."""
        return self._translator.stops[state[PLACE] - 1].line

    def option(self, state: Ints, move: int) -> Any:
        """Return the option that a move stands for, with all its lists as tuples."""
        shape = self._translator.stops[state[PLACE] - 1].shape
        if not stops.is_packed(shape):
            width = self._machine.width
            memory = np.zeros(2 * width + 1 + moves.MOST_TOKENS, np.int64)
            self._machine.call("menu", state, memory, memory[width:], move)
            return self._spelt(memory[2 * width + 1 :][: memory[2 * width]].tolist())
        bits = stops.field_bits(shape)
        cells: list[int] = []
        for later, head in enumerate(reversed(stops.heads(shape))):
            cell = int(move) >> (stops.FORM_BITS + later * bits) & (2**bits - 1)
            if head.number:
                cell += NO_HEAD if cell < 2 ** (bits - 1) else -3 * 2 ** (bits - 2)
            cells.insert(0, cell)
        return self._value(shape, cells, iter(range(len(cells))))

    def _spelt(self, tokens: list[int]) -> Any:
        open_lists: list[list[Any]] = [[]]
        for token in tokens:
            if token == functions.OPEN:
                open_lists.append([])
            else:
                item = tuple(open_lists.pop()) if token == functions.CLOSE else self._words.get(token, token)
                open_lists[-1].append(item)
        return open_lists[0][0] if open_lists[0] else None

    def move_name(self, state: Ints, move: int) -> str:
        """Return the name of a move: its word or number, or the parts of its tuple with hyphens between."""
        return name_of(self.option(state, move))

    def picture(self, state: Ints) -> str:
        """Return the variables that the script still needs, by their names. In a view, what is hidden reads ?."""
        cells = state.tolist()
        lines = self._lines(cells)
        if state[VIEWER] and state[ACTING]:  # the others' steps in this view are made up, so show where all began
            before = cells[self._machine.cells :]
            before[VIEWER] = cells[VIEWER]
            own = lines if state[VIEWER] == state[ACTING] else {}
            lines = own | {name: line for name, line in self._lines(before).items() if name != "seat"}
        return "\n".join(lines.values()) or "(no variables)"

    def _lines(self, cells: list[int]) -> dict[str, str]:
        """Return the text of each variable that is live in a position, by name."""
        homes, live = self._machine.program.cells, self._translator.stops[cells[PLACE] - 1].saved
        lines = {}
        for name, _, shape, registers in self.named:
            if not live.isdisjoint(registers):
                places = [homes[register] if register in live else -1 for register in registers]
                value = self._value(shape, cells, iter(places))
                lines[name] = f"{name}:\n{value}" if isinstance(value, SquareGrid) else f"{name}: {_written(value)}"
        return lines

    def _value(self, shape: Shape, cells: list[int], places: Iterator[int]) -> Any:
        """Read a value whose cells are at some places. A place of -1 is one that the script no longer needs."""
        head: int | None = REFERENCE
        if shape.has_head:
            place = next(places)
            head = cells[place] + (0 if shape.number else NO_HEAD) if place >= 0 else None
        elif shape.number:
            head = shape.only
        elif shape.words:
            return next(iter(shape.words))
        elif shape.sizes:
            head = TUPLE + len(shape.items)
        link = next(places) if shape.heap else -1
        items = [self._value(item, cells, places) for item in shape.items]
        if head is None:
            return _Text("_")
        if not 0 <= head - NO_HEAD <= HEADS:
            if shape.number == FLOAT:
                return struct.unpack("d", struct.pack("q", head))[0]
            return bool(head) if shape.number == BOOL else head
        if head == REFERENCE and shape.heap and link >= 0 and cells[link]:
            return self._object(shape.heap, cells, link + cells[link] // CELL)
        return tuple(items[: head - TUPLE]) if TUPLE <= head < WORD else self._words.get(head, _Text("_"))

    def _object(self, heap: Heap, cells: list[int], first: int) -> Any:
        places = iter(range(first + 1, len(cells)))
        if heap.kind is list:
            return [self._value(heap.fields[ITEM], cells, places) for _ in range(cells[first])]
        fields = {}
        for name, shape in heap.fields.items():
            if shape.heap is heap:  # such as a pile's mate
                for _ in shape.cells:
                    next(places)
            else:
                fields[name] = self._value(shape, cells, places)
        viewer = cells[VIEWER] - 1
        if heap.kind is piles.CountedPile:
            return self._pile(fields, viewer)
        if heap.kind is piles.GuessedSecret:
            return fields.get("value") if viewer < 0 or fields["viewers"] >> viewer & 1 else _Text("?")
        if heap.kind is SquareGrid:
            grid = SquareGrid(fields["width"], fields["height"])
            grid.cells = fields["cells"]
            return grid
        if issubclass(heap.kind, containers.Dict):
            pairs = zip(fields["_keys"], fields["_values"], strict=False)
            return _Text("{" + ", ".join(f"{_written(key)}: {_written(value)}" for key, value in pairs) + "}")
        if heap.kind is containers.Set:
            return fields["_members"]
        return _Text("{" + ", ".join(f"{name}: {_written(value)}" for name, value in fields.items()) + "}")

    def _pile(self, fields: dict[str, Any], viewer: int) -> _Text:
        sees_all = viewer < 0 or fields["viewers"] >> viewer & 1
        if fields["ordered"]:
            pairs = zip(fields["order"], fields["seen"], strict=True)
            names = [name_of(self._kinds[kind]) if sees_all or seen >> viewer & 1 else "?" for kind, seen in pairs]
            return _Text(f"<{' '.join(names)}>")
        counts = fields["counts"] if sees_all else [known >> 8 * viewer & piles.BYTE for known in fields["known"]]
        heaps = [*zip(map(name_of, self._kinds), counts, strict=True), ("?", fields["size"] - sum(counts))]
        names = [f"{name}*{count}" if count > 3 else " ".join([name] * count) for name, count in heaps if count > 0]
        return _Text(f"<{' '.join(names)}>")


def name_of(option: Any) -> str:
    """Return an option as text without spaces or commas."""
    if hasattr(option, "__dataclass_fields__"):
        option = tuple(vars(option).values())
    if isinstance(option, tuple):
        inner = any(isinstance(part, tuple) for part in option)
        return ("/" if inner else "-").join(map(name_of, option)) or "none"
    text = option.name if isinstance(option, enum.Enum) else str(getattr(option, "__name__", option))
    return re.sub(r"[\s,]", "_", text) or "_"


def _written(value: Any) -> str:
    if isinstance(value, list):
        parts = [_written(item) for item in value]
        is_table = any("\n" in part for part in parts) or (len(parts) > 2 and isinstance(value[0], list))
        return "".join(f"\n{part}" for part in parts) if is_table else f"[{', '.join(parts)}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_written, value))})"
    return f"{value:g}" if isinstance(value, float) else str(value)
