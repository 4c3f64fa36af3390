"""Compiling a user's rules with bounds checks. They need no decorator, and one run reports all their mistakes."""

import inspect
import warnings
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import NamedTuple

from simulate.compiler.jit import INTS, VOID, compiled
from simulate.compiler.line_numbers import COMPILE_ERRORS, checked_kernel
from simulate.core.error_lines import OWN_FILES, at_line, join_mistakes
from simulate.core.game import Game
from simulate.core.rules import SIGNATURES
from simulate.errors import GameError
from simulate.game_files import compile_errors, lint
from simulate.game_files.lint import Function, Mistake

_SIGNATURES = SIGNATURES | {"fold": VOID(INTS)}
_RECURSION = "calls itself, which compiled rules cannot. Use a loop, with a list of what is still to visit."


class _Rule(NamedTuple):
    """One of the functions that a user gave to `Game`, with the helpers that it calls."""

    field: str  # its name in `Game`
    functions: list[Function]  # the function itself, and then its helpers
    recursive: list[Function]  # those of them that call themselves, however indirectly


def remove_decorators(module: ModuleType) -> None:
    """Replace the module's functions by plain copies, so that a user's `@kernel` or `@njit` makes no difference."""
    namespace = vars(module)
    for name, value in namespace.items():
        if not callable(value):
            continue
        function = getattr(value, "py_func", value)  # where numba keeps the function that it has decorated
        if inspect.isfunction(function) and function.__globals__ is namespace:
            copy = FunctionType(function.__code__, namespace, None, function.__defaults__, function.__closure__)
            copy.__kwdefaults__ = function.__kwdefaults__
            namespace[name] = copy


def compile_rules(game: Game, path: str) -> None:
    """Compile the rules of a guarded game. If that fails, raise a GameError with every mistake that can be found."""
    certain: list[Mistake] = []  # those that rule a game out, whatever numba makes of them
    from_numba: list[Mistake] = []
    failed = False
    for rule in _rules(game):
        for function in rule.functions:
            certain.extend(lint.mistakes_in_names(function))
        for function in rule.recursive:
            code = function.__code__
            certain.append(Mistake(code.co_firstlineno, f"{code.co_name} {_RECURSION}"))
        if rule.recursive:
            continue
        for function in rule.functions:
            checked_kernel(function)
        try:
            with warnings.catch_warnings(action="ignore"):
                compiled(getattr(game, rule.field), _SIGNATURES[rule.field])
        except Exception as error:
            failed = True
            from_numba.extend(_explain_failure(error, rule, path))
    if not (certain or failed):
        return

    mistakes = [*certain, *_mistakes_in_text(game, compiles=False)]
    for mistake in from_numba:  # these are harder to read, so each is kept only where its line has no other
        if all(mistake.line != other.line for other in mistakes):
            mistakes.append(mistake)
    raise GameError(join_mistakes(_messages(mistakes, path)))


def mistakes_that_compile(game: Game, path: str) -> list[str]:
    """Return the messages for mistakes that numba lets pass, and that may be why a game has failed its check."""
    return _messages(_mistakes_in_text(game, compiles=True), path)


def _mistakes_in_text(game: Game, compiles: bool) -> Iterator[Mistake]:
    for rule in _rules(game):
        function, *helpers = rule.functions
        yield from lint.mistakes_in_text(function, rule.field, compiles)
        for helper in helpers:
            yield from lint.mistakes_in_text(helper, None, compiles)


def _messages(mistakes: Iterable[Mistake], path: str) -> list[str]:
    """Return the message of each mistake, once, in the order of the lines."""
    ordered = sorted(set(mistakes), key=lambda mistake: (mistake.line or 0, mistake.text))
    return [at_line(path, mistake.line, mistake.text) for mistake in ordered]


def _rules(game: Game) -> Iterator[_Rule]:
    """Yield each compiled function that the user gave. Those are the ones that have a guard."""
    for field in _SIGNATURES:
        guard = getattr(game, field, None)
        if function := getattr(guard, "guards", None):
            rule = _Rule(field, functions=[], recursive=[])
            _follow_calls(function, (), rule)
            yield rule


def _follow_calls(function: Function, callers: tuple[Function, ...], rule: _Rule) -> None:
    """Add to `rule` a function that `callers` have led to, and all the functions of its own file that it calls.

    A function that the kit has made also calls the user's functions that it encloses.
    """
    rule.functions.append(function)
    if function in callers:
        rule.recursive.append(function)
        return
    enclosed = []
    if function.__code__.co_filename not in OWN_FILES:
        enclosed = [value for value in inspect.getclosurevars(function).nonlocals.values() if inspect.isfunction(value)]
    for use in lint.outer_names(function):
        callee = use.value
        if inspect.isfunction(callee) and (callee.__globals__ is function.__globals__ or callee in enclosed):
            _follow_calls(callee, (*callers, function), rule)


def _explain_failure(error: Exception, rule: _Rule, path: str) -> Iterator[Mistake]:
    """Yield numba's errors in the user's functions. If they all compiled, the rule's return value is at fault."""
    own_functions = [function for function in rule.functions if function.__code__.co_filename == path]
    failed = [function for function in own_functions if function in COMPILE_ERRORS]
    code = rule.functions[0].__code__
    if failed:
        yield from _errors_within(failed, path)
    elif code.co_filename != path:
        yield Mistake(None, compile_errors.reason(error))
    elif rule.field == "legal":
        yield Mistake(
            code.co_firstlineno, f"{code.co_name} must return a number on every path: how many moves it wrote."
        )
    else:
        yield Mistake(code.co_firstlineno, f"{code.co_name} must return a number on every path.")


def _errors_within(failed: list[Function], path: str) -> Iterator[Mistake]:
    """Yield the errors of functions that did not compile. One without a line is dropped if `lint` has found a cause."""
    has_cause = any([*lint.mistakes_in_names(function), *lint.mistakes_in_text(function)] for function in failed)
    for function in failed:
        for error in COMPILE_ERRORS[function]:
            if line := compile_errors.line_of(error, path):
                yield Mistake(line, compile_errors.reason(error))
            elif not has_cause:
                yield Mistake(function.__code__.co_firstlineno, compile_errors.reason(error))
