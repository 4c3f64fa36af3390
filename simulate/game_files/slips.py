"""What Python allows and compiled rules do not, found in the text, so that one run can tell of many slips.

These never refuse a file. They are told only once the compiler or the conformance test has refused it.
"""

import ast
import builtins
import inspect
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from simulate.compiler.line_numbers import has_type
from simulate.core.error_lines import OWN_FILES

LOOP = "Write a for loop."
CHANGES = "Keep all that changes in cells of state."
DIVISION = "/ gives a fraction, and an index or a range needs a whole number. Divide with //."
RAGGED = (
    "a tuple whose parts differ in length or kind cannot be indexed by a variable, or looped over. Make them alike, "
    "as by padding short rows with -1."
)
_RANDOM = "Make chance a turn of CHANCE, whose moves are the outcomes. In resample, use below(draw(stream), n)."
_INSTEAD = {
    "any": "Write a for loop, or np.any(array).",
    "all": "Write a for loop, or np.all(array).",
    "reversed": "Count down with range(n - 1, -1, -1), or slice with [::-1].",
    "Counter": "Count in an array: counts = np.zeros(n, np.int64).",
    "copy": "Use state.copy().",
    "deepcopy": "Use state.copy().",
}
_FORMS: dict[type[ast.AST], str] = {
    ast.GeneratorExp: "a generator expression cannot be compiled. Put it in square brackets, or write a for loop.",
    ast.SetComp: "a set comprehension cannot be compiled. Use a list, or count in an array.",
    ast.Global: f"rules cannot change a global variable. {CHANGES}",
    ast.Import: "rules cannot import. Move this to the top of the file.",
    ast.ImportFrom: "rules cannot import. Move this to the top of the file.",
    ast.ClassDef: f"rules cannot have classes. {CHANGES}",
    ast.With: "rules cannot use 'with'. Read files at the top of the file, into tuples or NumPy arrays.",
}
_WRITES = {"legal": 1, "apply": 0, "payoffs": 1, "conceal": 0, "resample": 0}  # the argument that takes its result
_AND = {"legal": ", and return how many."}
_UNKNOWN = object()


def no_attribute(owner: str, name: str) -> str:
    """For a list's method on one of the engine's arrays."""
    advice = {
        "append": "Write moves[n] = move, add 1 to n, and return n. In state, keep a count in a cell.",
        "count": "Write (state[a:b] == x).sum(), or a for loop.",
        "index": LOOP,
    }.get(name, "Read and write its cells by index.")
    return f"{owner} is an array of fixed length, and has no '{name}'. {advice}"


def slips(function: Callable[..., Any], role: str = "", compiles: bool = False) -> Iterator[tuple[int, str]]:
    """Each line of a user's function with a slip, and what to do about it.

    `role` is its field of `Game`, if any. If it `compiles`, only the slips that the compiler lets pass are looked for.
    """
    code = function.__code__
    nodes = [node for statement in _body(code) for node in ast.walk(statement)]
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    known = vars(builtins) | function.__globals__
    outer = {name: known[name] for name in known.keys() - {*code.co_varnames, *code.co_cellvars, *stored}}
    written = code.co_varnames[_WRITES[role]] if role in _WRITES else None
    arrays = {code.co_varnames[0] if role else "state", written} - stored
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)]) if name == written:
                yield node.lineno, f"this makes a new '{name}', which the engine never sees. Write {name}[i] = ..."
            case ast.Return(ast.List() | ast.Tuple() | ast.ListComp() | ast.Call(ast.Name("list" | "tuple"))) if (
                written
            ):
                yield node.lineno, f"{role} cannot return a list. Write {written}[i] = ...{_AND.get(role, '')}"
            case ast.Call(callee) if _home(_value(callee, outer)).startswith(("random", "numpy.random")):
                yield node.lineno, f"rules hold no random generator, such as {ast.unparse(callee)}. {_RANDOM}"
            case _ if compiles:
                pass
            case ast.Attribute(ast.Name(owner), name) if owner in arrays and not hasattr(np.ndarray, name):
                yield node.lineno, no_attribute(owner, name)
            case _ if isinstance(node, ast.expr | ast.stmt) and (text := _slip(node, outer)):
                yield node.lineno, text


def _body(code: CodeType) -> list[ast.stmt]:
    for node in ast.walk(ast.parse("\n".join(OWN_FILES.get(code.co_filename, [])))):
        if (
            isinstance(node, ast.FunctionDef)
            and code.co_firstlineno == (node.decorator_list[0] if node.decorator_list else node).lineno
        ):
            return node.body
    return []


def _slip(node: ast.AST, outer: dict[str, Any]) -> str | None:
    match node:
        case ast.Call(ast.Name("range"), arguments) if any(map(_divides, arguments)):
            return DIVISION
        case ast.Subscript(_, index) if _divides(index):
            return DIVISION
        case ast.Call(callee):
            return _in_call(ast.unparse(callee), _value(callee, outer))
        case ast.Name(name) if name in outer and not callable(value := outer[name]):
            if not isinstance(value, ModuleType | list | dict | set) and not has_type(value):
                kind = type(value).__name__
                return f"'{name}' is a {kind}, which compiled rules cannot read. Use numbers, tuples and NumPy arrays."
        case ast.Assign([ast.Tuple(targets)]) if any(isinstance(target, ast.Starred) for target in targets):
            return "unpacking with * cannot be compiled. Use slices: first, rest = items[0], items[1:]."
        case ast.NamedExpr(_, ast.Call()):
            return "':=' cannot be compiled with a call. Assign on a line of its own."
        case ast.Try(handlers=handlers) if any(_is_narrow(handler) for handler in handlers):
            return "rules cannot catch a particular error. Test for the case with 'if' beforehand."
    return _FORMS.get(type(node))


def _is_narrow(handler: ast.ExceptHandler) -> bool:
    return bool(handler.name or (handler.type and ast.unparse(handler.type) != "Exception"))


def _divides(node: ast.AST | None) -> bool:
    match node:
        case ast.BinOp(left, operator, right):
            return isinstance(operator, ast.Div) or _divides(left) or _divides(right)
        case ast.Slice(lower, upper):
            return _divides(lower) or _divides(upper)
    return False


def _value(node: ast.AST, outer: dict[str, Any]) -> Any:
    """What a name such as `itertools.product` stands for."""
    if isinstance(node, ast.Attribute) and isinstance(owner := _value(node.value, outer), ModuleType):
        return getattr(owner, node.attr, _UNKNOWN)
    return outer.get(node.id, _UNKNOWN) if isinstance(node, ast.Name) else _UNKNOWN


def _home(callee: Any) -> str:
    return getattr(callee, "__module__", None) or type(getattr(callee, "__self__", None)).__module__


def _in_call(name: str, callee: Any) -> str | None:
    own = _home(callee).startswith("game_")  # as `source.run` names a user's module
    if callee is _UNKNOWN or (own and inspect.isfunction(callee)) or has_type(callee):
        return None
    if own:
        return f"rules cannot use the class {name}. {CHANGES} Make its methods functions of state."
    usual = "Write a for loop, or work it out at the top of the file, into a tuple or a NumPy array."
    return f"{name} cannot be called in compiled rules. {_INSTEAD.get(getattr(callee, '__name__', ''), usual)}"
