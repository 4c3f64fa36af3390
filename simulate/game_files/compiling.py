"""Compiling a user's functions, which need no decorator, with bounds checks. All refusals are told at once."""

import builtins
import difflib
import dis
import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from simulate.compiler.jit import INTS, VOID, compiled
from simulate.compiler.line_numbers import COMPILE_ERRORS, checked_kernel
from simulate.core.error_lines import OWN_FILES, at_line, join_mistakes
from simulate.core.game import Game
from simulate.core.rules import SIGNATURES
from simulate.errors import GameError
from simulate.game_files import refusals, slips

Function = Callable[..., Any]
Slip = tuple[int | None, str]  # a line, and what is wrong there

_UNDEFINED = object()
_RECURSION = "calls itself, which compiled rules cannot. Use a loop, with a list of what is still to visit."
_COUNT = ": how many moves it wrote"
_SIGNATURES = SIGNATURES | {"fold": VOID(INTS)}


def prepare(module: ModuleType) -> None:
    """Replace the module's functions by plain copies, which no decorator of the user's has marked."""
    for name, value in vars(module).items():
        function = getattr(value, "py_func", value) if callable(value) else None
        if inspect.isfunction(function) and function.__globals__ is vars(module):
            copy = FunctionType(function.__code__, vars(module), None, function.__defaults__, function.__closure__)
            copy.__kwdefaults__ = function.__kwdefaults__
            vars(module)[name] = copy


def compile_rules(game: Game, path: str) -> None:
    """Compile the game's functions now. If any is refused, raise a GameError with all the slips that can be found."""
    certain: list[Slip] = []
    refused: list[Slip] = []
    failed = False
    for name, signature in _SIGNATURES.items():
        calls = _reached(game, name)
        functions = [function for function, _ in calls]
        certain += [slip for function in functions for slip in _in_names(function)]
        if circles := [function.__code__ for function, again in calls if again]:
            certain += [(code.co_firstlineno, f"{code.co_name} {_RECURSION}") for code in circles]
        elif calls:
            for function in functions:
                checked_kernel(function)
            try:
                with warnings.catch_warnings(action="ignore"):
                    compiled(getattr(game, name), signature)
            except Exception as error:
                failed = True
                refused += _in_refusal(error, name, functions, path)
    if certain or failed:
        plain = [*certain, *in_text(game)]
        others = {line: text for line, text in reversed(refused) if line not in dict(plain)}  # the first of each line
        raise GameError(join_mistakes(told([*plain, *others.items()], path)))


def in_text(game: Game, compiles: bool = False) -> Iterator[Slip]:
    """The slips that the text of the rules shows."""
    for name in _SIGNATURES:
        for at, (function, _) in enumerate(_reached(game, name)):
            yield from slips.slips(function, "" if at else name, compiles)


def told(found: Iterable[Slip], path: str) -> list[str]:
    """The message of each slip, once, in the order of the lines."""
    return [at_line(path, *slip) for slip in sorted(set(found), key=lambda slip: (slip[0] or 0, slip[1]))]


def _reached(game: Game, name: str) -> list[tuple[Function, bool]]:
    function = getattr(getattr(game, name, None), "guards", None)
    return list(_calls(function)) if function else []


def _calls(function: Function, callers: tuple[Function, ...] = ()) -> Iterator[tuple[Function, bool]]:
    """The function and those of its file that it calls, each with whether it is reached from itself.

    One that the kit has made calls the functions that it was given too.
    """
    yield function, function in callers
    given = [] if function.__code__.co_filename in OWN_FILES else [*inspect.getclosurevars(function).nonlocals.values()]
    for _, _, value in _named(function, function.__code__) if function not in callers else ():
        if inspect.isfunction(value) and (value.__globals__ is function.__globals__ or any(value is f for f in given)):
            yield from _calls(value, (*callers, function))


def _in_names(function: Function) -> Iterator[Slip]:
    for name, line, value in _named(function, function.__code__):
        if value is _UNDEFINED:
            near = difflib.get_close_matches(name, [*function.__globals__, *function.__code__.co_varnames], 1, 0.75)
            advice = f"Did you mean '{near[0]}'?" if near else "Define it, or import it."
            yield line, f"'{name}' is not defined. {advice}"
        elif isinstance(value, list | dict | set):
            advice = "Make it a tuple or a NumPy array" + ", with numbers for keys" * isinstance(value, dict)
            yield line, f"'{name}' is a {type(value).__name__}, which compiled rules cannot read. {advice}."


def _named(function: Callable[..., Any], code: CodeType) -> Iterator[tuple[str, int | None, Any]]:
    """The names that the code takes from outside, with their lines and values."""
    enclosed = inspect.getclosurevars(function).nonlocals
    known = {**vars(builtins), **function.__globals__, **enclosed}
    for use in dis.get_instructions(code):
        if use.opname == "LOAD_GLOBAL" or (use.opname == "LOAD_DEREF" and use.argval in enclosed):
            yield use.argval, use.positions and use.positions.lineno, known.get(use.argval, _UNDEFINED)
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _named(function, inner)


def _in_refusal(error: Exception, name: str, functions: list[Function], path: str) -> Iterator[Slip]:
    """The errors within the user's functions, or else in what the first of them returns."""
    failed = [
        function for function in functions if function.__code__.co_filename == path and function in COMPILE_ERRORS
    ]
    for function in failed:
        for each in COMPILE_ERRORS[function]:
            line = refusals.line_of(each, path)
            if line or not any(slip for other in failed for slip in [*_in_names(other), *slips.slips(other)]):
                yield line or function.__code__.co_firstlineno, refusals.reason(each)
    code = functions[0].__code__
    if not failed and code.co_filename != path:
        yield None, refusals.reason(error)
    elif not failed:
        yield code.co_firstlineno, f"{code.co_name} must return a number on every path{_COUNT * (name == 'legal')}."
