"""The places where a script stops for a seat or for chance, and the numbers that stand for their options.

An option of a few cells is packed into its number. Any other is hashed, and found again by going through the options.
Either way a number depends on the option alone, so it means the same in every position.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from simulate.core.game import CHANCE, OVER, TURN
from simulate.scripts.library import moves, table
from simulate.scripts.translator.code import ARGUMENTS, STATE, Block, Operand
from simulate.scripts.translator.constants import HEADS, NO_HEAD, SEQUENCES, WORD
from simulate.scripts.translator.expressions import Deferred
from simulate.scripts.translator.intrinsics import Intrinsics
from simulate.scripts.translator.loops import Body
from simulate.scripts.translator.shapes import FLOAT, NOTHING, Refusal, Shape
from simulate.scripts.translator.values import Const, Iteration, Tuple, whole

MOST_PACKED = 4  # cells of an option
PACKED_BITS = 54  # that its cells share
FORM_BITS = 8  # which tell options of different shapes apart

_, MOVES, _, WANTED = ARGUMENTS  # of `menu`
_, MOVE, _, _ = ARGUMENTS  # of `apply`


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


def _by_rows(shape: Shape, cells: Iterator[Any]) -> list[Any]:
    """Return the cells of an option, with the first two of each innermost tuple swapped."""
    own = [next(cells)] if shape.has_head else []
    inner = [cell for item in shape.items for cell in _by_rows(item, cells)]
    if not any(item.items for item in shape.items):
        inner[:2] = inner[1::-1]
    return own + inner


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
        if stop.by_chance and not weighted.value and isinstance(getattr(options, "value", None), SEQUENCES):
            self._throw_at_once(site, options)
        with self.attempt():
            numbered = Iteration(lambda body: self._number_each(site, options, weighted.value, body))
            self.code.leave([], self.integer(self.library(moves.offer, numbered, by_chance)))
        if self.has_effects(first):
            self.facts.add(self.facts.marks, ("eager", site))

        self.code.here = stop.resume
        stop.shape = self.facts.shapes.get(site, NOTHING)
        if is_packed(stop.shape):
            return self._unpacked(stop.shape)

        def each(body: Body) -> None:
            self.each(self._options(options), lambda item: body(self.item(item, Const(0)) if weighted.value else item))

        return self.library(moves.option_of, Iteration(each), whole(MOVE))

    def _options(self, options: Any) -> Any:
        if not isinstance(options, Deferred):
            return options
        caller, self.scope = self.scope, options.scope
        value = self.evaluate(options.node)
        self.scope = caller
        return value

    def _number_each(self, site: int, options: Any, weighted: bool, body: Body) -> None:
        """Go through the options in the form that `moves.offer` takes."""

        def number(item: Any) -> None:
            option, weight = self.unpack(item, 2) if weighted else (item, Const(1))
            option = self.keepable(option)
            shape = self.facts.widen(self.facts.shapes, site, self.shape_of(option).varying)
            if any(head.number == FLOAT for head in heads(shape)):
                raise Refusal("an option cannot be a fraction. Use whole numbers, and divide with //.")
            if is_packed(shape):
                move, rank = (whole(self._packed(option, shape, by_rows)) for by_rows in (False, True))
            else:
                move = rank = self.library(moves.hashed_move, option)
            body(Tuple([move, weight, rank]))

        if isinstance(options, Deferred):
            caller, self.scope = self.scope, options.scope
            self.through(options.node, number)
            self.scope = caller
        else:
            self.each(options, number)

    def _throw_at_once(self, site: int, faces: Const) -> None:
        """If the menu of a die has a random number, let it offer just the face for that."""
        shape = self.facts.shapes.get(site, NOTHING)
        if faces.value and shape.cases and is_packed(shape):
            listed, thrown = self.code.block(), self.code.block()
            self.code.branch(self.code.do("slt", WANTED, 0), listed, thrown)
            self.code.here = thrown
            with self.attempt():
                self.code.do("store", MOVES, self._packed(self.library(moves.thrown, faces), shape, False))
                self.code.leave([], 1)
            self.code.here = listed

    def _packed(self, option: Any, shape: Shape, by_rows: bool) -> Operand:
        """Return the number of an option. `by_rows` gives one in which the second of each pair counts for more."""
        bits = field_bits(shape)
        half, quarter = 2 ** (bits - 1), 2 ** (bits - 2)
        if WORD - NO_HEAD + len(self.facts.ranks) >= half:
            raise Refusal("the script builds too many texts. Use tuples, such as ('bid', 3).")
        move: Operand = 0
        cells = list(zip(self.flatten(option, shape), heads(shape), strict=True))
        for cell, head in _by_rows(shape, iter(cells)) if by_rows else cells:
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
            cell = self.code.do("and", self.code.do("shr", MOVE, FORM_BITS + later * bits), 2**bits - 1)
            if head.number:
                is_other = self.code.do("ult", cell, half) if head.cases > 1 else 0
                cell = self.code.do("add", cell, self.code.do("select", is_other, NO_HEAD, -half - quarter))
            cells.append(cell)
        return self.assemble(shape, reversed(cells))
