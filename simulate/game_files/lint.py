"""Finding, in the text of a user's rules, what Python allows and compiled code does not.

Numba stops at a function's first mistake of this kind, and often does not name its line. Reading the text lets one run
report them all. `mistakes_in_names` rules a game out by itself. `mistakes_in_text` may raise a false alarm, so its
findings are reported only once the compiler or the conformance test has failed.
"""

import ast
import builtins
import difflib
import dis
import inspect
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from simulate.compiler.line_numbers import has_type
from simulate.core.error_lines import OWN_FILES
from simulate.core.game import BODY
from simulate.game_files.compile_errors import FRACTION_AS_INDEX, USE_CELLS, no_list_method
from simulate.game_files.source import MODULE_PREFIX

Function: TypeAlias = Callable[..., Any]

_UNDEFINED = object()  # the value of a name that stands for nothing, as far as the text shows
_LEAST_LIKENESS = 0.75  # of a name that is suggested for a misspelt one

# The position of the argument into which each rule writes its result.
_OUTPUT_ARGUMENT = {"legal": 1, "apply": 0, "payoffs": 1, "running_score": 1, "conceal": 0, "resample": 0}

_USE_CHANCE = "Make chance a turn of CHANCE, whose moves are the outcomes. In resample, use below(draw(stream), n)."
_USE_LOOP_OR_TABLE = "Write a for loop, or work it out at the top of the file, into a tuple or a NumPy array."
_INSTEAD_OF_CALL = {
    "any": "Write a for loop, or np.any(array).",
    "all": "Write a for loop, or np.all(array).",
    "reversed": "Count down with range(n - 1, -1, -1), or slice with [::-1].",
    "Counter": "Count in an array: counts = np.zeros(n, np.int64).",
    "copy": "Use state.copy().",
    "deepcopy": "Use state.copy().",
}
_UNSUPPORTED_SYNTAX: dict[type[ast.AST], str] = {
    ast.GeneratorExp: "a generator expression cannot be compiled. Put it in square brackets, or write a for loop.",
    ast.SetComp: "a set comprehension cannot be compiled. Use a list, or count in an array.",
    ast.Global: f"rules cannot change a global variable. {USE_CELLS}",
    ast.Import: "rules cannot import. Move this to the top of the file.",
    ast.ImportFrom: "rules cannot import. Move this to the top of the file.",
    ast.ClassDef: f"rules cannot have classes. {USE_CELLS}",
    ast.With: "rules cannot use 'with'. Read files at the top of the file, into tuples or NumPy arrays.",
}


class Mistake(NamedTuple):
    """A mistake in a game file: its line, if that is known, and what is wrong there."""

    line: int | None
    text: str


class OuterName(NamedTuple):
    """A function's use of a global, built-in or enclosed name."""

    name: str
    line: int | None
    value: Any


def outer_names(function: Function) -> Iterator[OuterName]:
    """Yield each use of a name that a function takes from outside, including the uses in its inner functions."""
    enclosed = inspect.getclosurevars(function).nonlocals
    values = {**vars(builtins), **function.__globals__, **enclosed}

    def uses_in(code: CodeType) -> Iterator[OuterName]:
        for instruction in dis.get_instructions(code):
            name = instruction.argval
            if instruction.opname == "LOAD_GLOBAL" or (instruction.opname == "LOAD_DEREF" and name in enclosed):
                line = instruction.positions.lineno if instruction.positions else None
                yield OuterName(name, line, values.get(name, _UNDEFINED))
        for constant in code.co_consts:
            if inspect.iscode(constant):
                yield from uses_in(constant)

    return uses_in(function.__code__)


def mistakes_in_names(function: Function) -> Iterator[Mistake]:
    """Yield each use of a name that is not defined, or that holds a list, a dict or a set."""
    for name, line, value in outer_names(function):
        if value is _UNDEFINED:
            defined = [*function.__globals__, *function.__code__.co_varnames]
            similar = difflib.get_close_matches(name, defined, n=1, cutoff=_LEAST_LIKENESS)
            advice = f"Did you mean '{similar[0]}'?" if similar else "Define it, or import it."
            yield Mistake(line, f"'{name}' is not defined. {advice}")
        elif isinstance(value, list | dict | set):
            advice = "Make it a tuple or a NumPy array"
            if isinstance(value, dict):
                advice += ", with numbers for keys"
            yield Mistake(line, f"'{name}' is a {type(value).__name__}, which compiled rules cannot read. {advice}.")


class _Scope(NamedTuple):
    """What the names in one function stand for."""

    field: str | None  # the function's name in `Game`, unless it is a helper
    outer: dict[str, Any]  # the global and built-in names that no local one hides
    output: str | None  # the argument into which it must write its result
    arrays: set[str]  # the arguments that are known to hold the engine's arrays


def mistakes_in_text(function: Function, field: str | None = None, compiles: bool = False) -> Iterator[Mistake]:
    """Yield the mistakes that the syntax of a user's function shows.

    `field` is the function's name in `Game`, or None for a helper. If the function `compiles`, only the mistakes that
    the compiler lets pass are looked for.
    """
    nodes = [node for statement in _body(function.__code__) for node in ast.walk(statement)]
    scope = _scope(function, field, nodes)
    for node in nodes:
        if isinstance(node, ast.expr | ast.stmt):
            text = _mistake_that_compiles(node, scope)
            if text is None and not compiles:
                text = _unsupported(node, scope)
            if text:
                yield Mistake(node.lineno, text)


def _body(code: CodeType) -> list[ast.stmt]:
    """Return the statements of a function in a user's file, or none if it is from elsewhere."""
    tree = ast.parse("\n".join(OWN_FILES.get(code.co_filename, [])))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            if first_line == code.co_firstlineno:
                return node.body
    return []


def _scope(function: Function, field: str | None, nodes: list[ast.AST]) -> _Scope:
    code = function.__code__
    assigned = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local = {*code.co_varnames, *code.co_cellvars, *assigned}
    outer = {name: value for name, value in (vars(builtins) | function.__globals__).items() if name not in local}
    arrays = {code.co_varnames[0] if field else "state"}
    output = None
    if field in _OUTPUT_ARGUMENT:
        output = code.co_varnames[_OUTPUT_ARGUMENT[field]]
        arrays.add(output)
    return _Scope(field, outer, output, arrays - assigned)


def _mistake_that_compiles(node: ast.AST, scope: _Scope) -> str | None:
    """Return what is wrong with a node that numba may compile, but that cannot do what its author means."""
    match node:
        case ast.Assign(targets=[ast.Name(name)]) if name == scope.output:
            return f"this makes a new '{name}', which the engine never sees. Write {name}[i] = ..."
        case ast.Return(value) if scope.output and _makes_sequence(value):
            text = f"{scope.field} cannot return a list. Write {scope.output}[i] = ..."
            if scope.field == "legal":
                text += ", and return how many."
            return text
        case ast.Call(callee) if _module_of(_value_of(callee, scope)).startswith(("random", "numpy.random")):
            return f"rules hold no random generator, such as {ast.unparse(callee)}. {_USE_CHANCE}"
        case ast.Subscript(ast.Name("state"), ast.Name(name) | ast.BinOp(ast.Name(name), ast.Add()), ast.Store()):
            if _lies_before_body(node.slice, scope) and name not in ("TURN", "MOVES"):
                return f"{name} is {scope.outer[name]}, but the cells before BODY are the engine's. Count from BODY."
    return None


def _lies_before_body(index: ast.AST, scope: _Scope) -> bool:
    """Return whether an index begins with a constant, and none of its constants reaches the game's own cells."""
    first = index.left if isinstance(index, ast.BinOp) else index
    constants = [value for node in ast.walk(index) if type(value := _value_of(node, scope)) is int]
    return type(_value_of(first, scope)) is int and all(0 <= constant < BODY for constant in constants)


def _unsupported(node: ast.AST, scope: _Scope) -> str | None:
    """Return why numba cannot compile a node, or None if the text shows no reason."""
    match node:
        case ast.Attribute(ast.Name(owner), name) if owner in scope.arrays and not hasattr(np.ndarray, name):
            return no_list_method(owner, name)
        case ast.Call(ast.Name("range"), arguments) if any(_divides(argument) for argument in arguments):
            return FRACTION_AS_INDEX
        case ast.Subscript(_, index) if _divides(index):
            return FRACTION_AS_INDEX
        case ast.Call(callee):
            return _unsupported_call(ast.unparse(callee), _value_of(callee, scope))
        case ast.Name(name) if name in scope.outer:
            return _unsupported_constant(name, scope.outer[name])
        case ast.Assign([ast.Tuple(targets)]) if any(isinstance(target, ast.Starred) for target in targets):
            return "unpacking with * cannot be compiled. Use slices: first, rest = items[0], items[1:]."
        case ast.NamedExpr(_, ast.Call()):
            return "':=' cannot be compiled with a call. Assign on a line of its own."
        case ast.Try(handlers=handlers) if any(_catches_particular_error(handler) for handler in handlers):
            return "rules cannot catch a particular error. Test for the case with 'if' beforehand."
    return _UNSUPPORTED_SYNTAX.get(type(node))


def _unsupported_call(name: str, callee: Any) -> str | None:
    is_own = _module_of(callee).startswith(MODULE_PREFIX)
    if callee is _UNDEFINED or (is_own and inspect.isfunction(callee)) or has_type(callee):
        return None
    if is_own:
        return f"rules cannot use the class {name}. {USE_CELLS} Make its methods functions of state."
    advice = _INSTEAD_OF_CALL.get(getattr(callee, "__name__", ""), _USE_LOOP_OR_TABLE)
    return f"{name} cannot be called in compiled rules. {advice}"


def _unsupported_constant(name: str, value: Any) -> str | None:
    reported_elsewhere = callable(value) or isinstance(value, ModuleType | list | dict | set)
    if reported_elsewhere or has_type(value):
        return None
    kind = type(value).__name__
    return f"'{name}' is a {kind}, which compiled rules cannot read. Use numbers, tuples and NumPy arrays."


def _makes_sequence(node: ast.AST | None) -> bool:
    """Return whether an expression makes a list or a tuple."""
    match node:
        case ast.List() | ast.Tuple() | ast.ListComp() | ast.Call(ast.Name("list" | "tuple")):
            return True
    return False


def _catches_particular_error(handler: ast.ExceptHandler) -> bool:
    """Return whether a handler is more than the plain `except:` or `except Exception:` that numba supports."""
    if handler.name:
        return True
    return handler.type is not None and ast.unparse(handler.type) != "Exception"


def _divides(node: ast.AST | None) -> bool:
    """Return whether an index or a slice is computed with `/`."""
    match node:
        case ast.BinOp(left, operator, right):
            return isinstance(operator, ast.Div) or _divides(left) or _divides(right)
        case ast.Slice(lower, upper):
            return _divides(lower) or _divides(upper)
    return False


def _value_of(node: ast.AST, scope: _Scope) -> Any:
    """Return what a name such as `len` or `itertools.product` stands for."""
    if isinstance(node, ast.Name):
        return scope.outer.get(node.id, _UNDEFINED)
    if isinstance(node, ast.Attribute):
        owner = _value_of(node.value, scope)
        if isinstance(owner, ModuleType):
            return getattr(owner, node.attr, _UNDEFINED)
    return _UNDEFINED


def _module_of(callee: Any) -> str:
    """Return the name of the module that defines a function, or the class of a built-in method."""
    return getattr(callee, "__module__", None) or type(getattr(callee, "__self__", None)).__module__
