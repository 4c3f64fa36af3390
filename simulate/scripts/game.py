"""From a script's function `play` to a `Game`."""

from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from simulate.core.game import NO_CAP, Game
from simulate.core.rng import key_for
from simulate.scripts import leaks, protocol, twin
from simulate.scripts.library.piles import CountedPile
from simulate.scripts.machine import Machine
from simulate.scripts.reading import PositionReader
from simulate.scripts.scripted import ScriptedGame
from simulate.scripts.translator.program import translate

COMPARED_STEPS = 1000  # that `check` plays both ways


class Script(NamedTuple):
    """A script as a game, with what it takes to compare that with its twin."""

    game: Game
    play: Callable[..., Any]
    options: dict[str, Any]
    reader: PositionReader

    def compare_with_twin(self, steps: int = COMPARED_STEPS) -> None:
        """Play random matches compiled and as ordinary Python, and raise a GameError at the first difference."""
        twin.compare(self.play, self.options, self.game, self.reader, steps)


def compile_script(play: Callable[..., Any], options: dict[str, Any], folder: Path | None) -> Script:
    """Translate and compile a script. Its machine code is kept in `folder`, if there is one."""
    settings = twin.survey(play, options)
    program = translate(play, options, settings)
    machine = Machine(program, play.__module__, play.__code__.co_filename, folder, settings["room"])
    reader = PositionReader(machine)
    if settings["hides"]:
        leaks.hide_private_variables(
            machine, reader, settings["players"], any(heap.kind is CountedPile for heap in machine.homes)
        )

    has_chance = any(stop.by_chance for stop in program.translator.stops)
    names = ["legal", "apply", "payoffs"]
    if has_chance:
        names += ["weight", "sample"]
    if settings["hides"]:
        names += ["conceal", "resample"]
    if program.translator.lead:
        names.append("evaluate")
    game = ScriptedGame(
        start=machine.start,
        width=machine.width,
        seats=settings["players"],
        teams=settings["teams"],
        amounts=settings["amounts"],
        cap=settings["cap"] or NO_CAP,
        chance=has_chance,
        picture=lambda state: reader.picture(state),
        move_name=lambda state, move: reader.move_name(state, move),
        **_own_copies(names, machine, play, settings["players"]),
    )
    return Script(game, play, options, reader)


def _own_copies(names: list[str], machine: Machine, play: Callable[..., Any], seats: int) -> dict[str, Any]:
    """Return copies of functions of `protocol` that call this machine. They are cached with the script's module."""
    number = key_for(play.__module__)
    protocol.MACHINES[number] = machine
    namespace = vars(protocol) | {name.upper(): function for name, function in machine.functions.items()}
    namespace |= {"NUMBER": number, "SEATS": seats, "__name__": play.__module__}
    copies = {}
    for name in names:
        copy: Any = FunctionType(getattr(protocol, name).__code__, namespace)
        copy.guards = play  # whom the checks blame
        copies[name] = copy
    return copies
