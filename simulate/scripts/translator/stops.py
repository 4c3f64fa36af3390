"""The places where a script stops for a seat or for chance, and the numbers that stand for their options.

An option of a few cells is packed into its number. Any other is hashed, and found again by going through the options.
Either way a number depends on the option alone, so it means the same in every position.
"""

from dataclasses import dataclass, field
from typing import Any

from simulate.core.game import CHANCE, OVER, TURN
from simulate.scripts.library import moves, table
from simulate.scripts.translator.code import STATE, Block, Operand
from simulate.scripts.translator.constants import HEADS, NO_HEAD
from simulate.scripts.translator.expressions import Deferred
from simulate.scripts.translator.intrinsics import Intrinsics
from simulate.scripts.translator.loops import Body
from simulate.scripts.translator.shapes import FLOAT, NOTHING, Refusal, Shape
from simulate.scripts.translator.values import Const, Stream, Tuple, whole

MOST_PACKED = 4  # cells of an option
PACKED_BITS = 54  # that its cells share
FORM_BITS = 8  # which tell options of different shapes apart


@dataclass(eq=False)
class Stop:
    """One place where the script stops. After `block`, `menu` lists the options, and `resume` goes on with a move."""

    line: int
    block: Block
    menu: Block
    resume: Block
    shape: Shape = NOTHING  # of the options
    by_chance: bool = False
    is_end: bool = False
    saved: set[str] = field(default_factory=set)  # the registers that the position keeps here


def is_packed(shape: Shape) -> bool:
    """Return whether options of a shape are packed into their numbers, and not hashed."""
    return len(shape.cells) <= MOST_PACKED and not any(shape.cells)


def field_bits(shape: Shape) -> int:
    """Return how many bits each cell of a packed option has.

    The lower half of their values stands for what is no number, and the upper half for the numbers around 0.
    """
    return PACKED_BITS // max(len(shape.cells), 1)


def heads(shape: Shape) -> list[Shape]:
    """Return, for each cell of a packed option, the shape whose head it is."""
    own = [shape] if shape.has_head else []
    return own + [inner for item in shape.items for inner in heads(item)]


def _form(shape: Shape) -> Any:
    """Return what two shapes must share for the same cells to mean the same option."""
    fixed = None if shape.has_head else (shape.words, shape.sizes)
    return bool(shape.number), shape.cases > 1, fixed, tuple(map(_form, shape.items))


class Stops(Intrinsics):
    """Adds the stops to the translator, which completes it."""

    stops: list[Stop]
    lead: Any = None  # the function that `table.evaluate` was given

    def primitive_evaluation(self, lead: Any) -> Any:
        if self.stops:
            raise Refusal("table.evaluate must come before the first choice, throw or draw.")
        self.lead = lead
        return Const(None)

    def primitive_stop(self, turn: Any, options: Any, weighted: Const) -> Any:
        site = self.site("stop")
        if ("eager", site) in self.facts.marks:
            options = self.keepable(self._options(options))
        self.code.do("store", self.code.cell(STATE, TURN), self.integer(turn))
        stop = Stop(self.line, self.code.here, self.code.block(), self.code.block())
        self.stops.append(stop)
        self.note("stop")
        self.code.leave([stop.menu, stop.resume])
        if isinstance(turn, Const) and turn.value == OVER:
            stop.is_end = True
            return Const(None)

        self.code.here, first = stop.menu, len(self.events)
        by_chance = Const(isinstance(turn, Const) and turn.value == CHANCE)
        stop.by_chance = by_chance.value and not (isinstance(options, Const) and options.value == table.NO_CHOICE)
        with self.attempt():
            numbered = Stream(lambda body: self._number_each(site, options, weighted.value, body))
            self.code.leave([], self.integer(self.library(moves.offer, numbered, by_chance)))
        if self._has_effects(first):
            self.facts.add(self.facts.marks, ("eager", site))

        self.code.here = stop.resume
        stop.shape = self.facts.shapes.get(site, NOTHING)
        if is_packed(stop.shape):
            return self._unpacked(stop.shape)

        def each(body: Body) -> None:
            self.each(self._options(options), lambda item: body(self.item(item, Const(0)) if weighted.value else item))

        return self.library(moves.option_of, Stream(each), whole("$1"))

    def _options(self, options: Any) -> Any:
        if not isinstance(options, Deferred):
            return options
        caller, self.scope = self.scope, options.scope
        value = self.evaluate(options.node)
        self.scope = caller
        return value

    def _has_effects(self, first: int) -> bool:
        """Return whether the code since an event stops, or changes anything that it did not itself make."""
        events = self.events[first:]
        made = {subject for event, subject, _ in events if event == "make"}
        entered = {subject for event, subject, _ in events if event == "enter"}
        return any(
            event == "stop"
            or (event == "change" and not subject.root.sites <= made)
            or (event == "assign" and subject not in entered)
            for event, subject, _ in events
        )

    def _number_each(self, site: int, options: Any, weighted: bool, body: Body) -> None:
        """Go through the options as pairs of a move's number and a weight."""

        def number(item: Any) -> None:
            option, weight = self.unpack(item, 2) if weighted else (item, Const(1))
            option = self.keepable(option)
            shape = self.facts.widen(self.facts.shapes, site, self.shape_of(option).varying)
            if any(head.number == FLOAT for head in heads(shape)):
                raise Refusal("an option cannot be a fraction. Use whole numbers, and divide with //.")
            move = whole(self._packed(option, shape)) if is_packed(shape) else self.library(moves.hashed_move, option)
            body(Tuple([move, weight]))

        if isinstance(options, Deferred):
            caller, self.scope = self.scope, options.scope
            self.through(options.node, number)
            self.scope = caller
        else:
            self.each(options, number)

    def _packed(self, option: Any, shape: Shape) -> Operand:
        bits = field_bits(shape)
        half, quarter = 2 ** (bits - 1), 2 ** (bits - 2)
        move: Operand = 0
        for cell, head in zip(self.flatten(option, shape), heads(shape), strict=True):
            part = cell
            if head.number:
                part = self.code.do("add", cell, half + quarter)
                fits = self.code.do("ult", self.code.do("add", cell, quarter), half)
                if head.cases > 1:
                    other = self.code.do("sub", cell, NO_HEAD)
                    is_other = self.code.do("ult", other, HEADS)
                    part, fits = self.code.do("select", is_other, other, part), self.code.do("or", is_other, fits)
                self.check(fits, f"a number in this option must be below {quarter:,}.")
            move = self.code.do("or", self.code.do("mul", move, 2**bits), part)
        forms = self.facts.constants.setdefault("forms", {})
        return self.code.do(
            "or", self.code.do("mul", move, 2**FORM_BITS), forms.setdefault(_form(shape), len(forms)) % 256
        )

    def _unpacked(self, shape: Shape) -> Any:
        """Return the option that the move being made stands for."""
        bits = field_bits(shape)
        half, quarter = 2 ** (bits - 1), 2 ** (bits - 2)
        cells = []
        for later, head in enumerate(reversed(heads(shape))):
            cell = self.code.do("and", self.code.do("shr", "$1", FORM_BITS + later * bits), 2**bits - 1)
            if head.number:
                is_other = self.code.do("ult", cell, half) if head.cases > 1 else 0
                cell = self.code.do("add", cell, self.code.do("select", is_other, NO_HEAD, -half - quarter))
            cells.append(cell)
        return self.assemble(shape, reversed(cells))
