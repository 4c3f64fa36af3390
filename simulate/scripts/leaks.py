"""Finding the variables of a script that hold something hidden.

Two matches are played that differ in one step. A seat is *blind* to that step while the piles look the same to it in
both. A variable that then differs follows from what the seat cannot see. If the seat is to choose, that is a mistake.
If another is, or chance, the variable is *private*, and is blanked in all views but the mover's.
"""

import random

import numpy as np

from simulate.compiler.jit import Ints
from simulate.core.error_lines import at_line
from simulate.core.game import CHANCE, DRAWS, MOVES, TURN
from simulate.errors import GameError
from simulate.scripts.library import piles
from simulate.scripts.library.primitives import ACTING, PLACE, TOLD
from simulate.scripts.library.steps import ENTANGLED
from simulate.scripts.machine import Machine
from simulate.scripts.reading import PositionReader
from simulate.scripts.translator.shapes import Heap

FORKS = 600
FORKS_PER_MATCH = 30
LONGEST = 600  # steps of a match, at which it may fork
FOLLOWED = 60  # steps after the fork

_LEAK = (
    "{} gives away something hidden: it is still needed after line {}, where a seat chooses that must not know it. "
    "Work it out after that choice, or keep the card in a pile. If all are meant to know it, use table.show."
)
_OPTIONS = (
    "these options depend on what the seat cannot see. Offer the same whatever is hidden, let the seat see the cards "
    "with reveal, or give it the pile with pass_to."
)
_NOTHING_HIDDEN = (
    "every seat can tell what the hidden piles hold. Fill them with deal, move or roll, or let them lie face up."
)


class LeakSearch:
    """The search of one script. `private` collects the stretches of cells that only the mover may see."""

    def __init__(self, machine: Machine, reader: PositionReader, seats: int) -> None:
        self._machine, self._reader, self._seats = machine, reader, seats
        self._random = random.Random(0)
        self._moves = np.zeros(machine.width, np.int64)
        self.private: set[range] = set()
        self.hides = "together" in machine.program.translator.facts.marks
        self._in_piles = np.zeros(machine.cells, bool)
        for heap, cells in machine.homes.items():
            if heap.kind in (piles.CountedPile, piles.GuessedSecret):
                self._in_piles[cells] = True
                for inner in heap.cells if heap.kind is piles.CountedPile else []:
                    self._in_piles[machine.homes[inner] if inner else []] = True

    def run(self) -> None:
        """Try many forks. Raise a GameError at the first leak."""
        forks = 0
        while forks < FORKS:
            states = [self._machine.start]
            while states[-1][TURN] >= CHANCE and len(states) <= LONGEST:
                states.append(self._after(states[-1], self._random.choice(self._legal(states[-1]))))
            for state in self._random.sample(states[:-1], min(FORKS_PER_MATCH, len(states) - 1)):
                forks += 1
                if len(moves := self._legal(state)) > 1:
                    first, second = (self._after(state, move) for move in self._random.sample(moves, 2))
                    self._follow(first, second, set(range(self._seats)) - {state[TURN], state[ACTING] - 1})

    def _legal(self, state: Ints) -> list[int]:
        return list(self._moves[: self._machine.call("legal", state, self._moves)].tolist())

    def _after(self, state: Ints, move: int) -> Ints:
        following = state.copy()
        following[DRAWS if state[TURN] == CHANCE else MOVES] += 1
        self._machine.call("step", following, move)
        return following

    def _follow(self, first: Ints, second: Ints, blind: set[int]) -> None:
        """Make the same steps in two matches, for as long as some seat cannot tell them apart."""
        for _ in range(FOLLOWED):
            turn = int(first[TURN])
            if turn < CHANCE or any(first[cell] != second[cell] for cell in (TURN, PLACE, TOLD)):
                return
            moves, other_moves = self._legal(first), self._legal(second)
            one, other = self._as_known(first), self._as_known(second)
            differs = one != other
            in_variables = np.flatnonzero(differs & ~self._in_piles).tolist()
            if turn == CHANCE:
                in_piles = differs[self._in_piles].any()
                if in_variables and in_piles and any(self._look_alike(one, other, seat) for seat in blind):
                    self._judge(one, first, in_variables, mover_is_blind=False)
            else:
                if differs.any() or not first[ACTING]:  # else they have parted since the seats began to act together
                    blind = {seat for seat in blind if self._look_alike(one, other, seat)}
                    if not (blind and differs[self._in_piles].any()):
                        return
                    self.hides = True
                    self._judge(one, first, in_variables, mover_is_blind=turn in blind)
                if turn in blind and moves != other_moves:
                    text = _OPTIONS if differs.any() else ENTANGLED
                    raise GameError(at_line(self._machine.path, self._reader.line(first), text))
            if shared := sorted(set(moves) & set(other_moves)):
                move = other_move = self._random.choice(shared)
            elif turn == CHANCE:  # as for the last card of a deal
                move, other_move = self._random.choice(moves), self._random.choice(other_moves)
            else:
                return
            first, second = self._after(first, move), self._after(second, other_move)

    def _as_known(self, state: Ints) -> Ints:
        """Return the position, or while the seats act together, the one from before they began."""
        cells = self._machine.cells
        return state[cells : 2 * cells] if state[ACTING] else state[:cells]

    def _look_alike(self, first: Ints, second: Ints, seat: int) -> bool:
        """Return whether the piles of two positions look the same to a seat."""
        views = first.copy(), second.copy()
        for view in views:
            self._machine.call("redeal", view, seat)
        return not (views[0] != views[1])[self._in_piles].any()

    def _judge(self, known: Ints, state: Ints, cells: list[int], mover_is_blind: bool) -> None:
        """Deal with the cells of variables that follow from something hidden. `known` is `_as_known(state)`."""
        program = self._machine.program
        references = {program.cells.get(str(register)) for register in program.translator.references}
        for cell in cells:
            heap = next((heap for heap, home in self._machine.homes.items() if cell in home), None)
            if mover_is_blind:
                name, line = self._culprit(known, cell, heap)
                raise GameError(at_line(self._machine.path, line, _LEAK.format(name, self._reader.line(state))))
            if heap and not any(heap.cells):
                self.private.add(self._machine.homes[heap])
            elif not heap and cell not in references:
                self.private.add(range(cell, cell + 1))

    def _culprit(self, state: Ints, cell: int, heap: Heap | None) -> tuple[str, int]:
        """Return the name and the line of the variable that a cell belongs to."""
        program = self._machine.program
        live = program.translator.stops[state[PLACE] - 1].saved
        for name, line, shape, registers in self._reader.named:
            holds = heap and any(_leads_to(inner, heap) for inner in shape.cells if inner)
            if not live.isdisjoint(registers) and (holds or cell in map(program.cells.get, registers)):
                return f"'{name}'", line if name != "scores" else self._reader.line(state)
        return "a value that is being worked out", heap.line if heap else self._reader.line(state)


def _leads_to(heap: Heap, wanted: Heap) -> bool:
    return heap is wanted or any(_leads_to(inner, wanted) for inner in heap.cells if inner and inner is not heap)


def hide_private_variables(machine: Machine, reader: PositionReader, seats: int, has_owners: bool) -> None:
    """Have the machine blank the private variables in views. Raise a GameError if a variable cannot be hidden."""
    search = LeakSearch(machine, reader, seats)
    search.run()
    if has_owners and seats > 1 and not search.hides:
        raise GameError(at_line(machine.path, None, _NOTHING_HIDDEN))
    machine.private = sorted(search.private, key=lambda cells: cells.start)
    machine.lay_out()
