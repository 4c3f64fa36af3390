"""Names: the functions of a script as syntax trees, and the variables of each call."""

import ast
import functools
import linecache
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from simulate.core.error_lines import OWN_FILES
from simulate.scripts.translator.code import Block
from simulate.scripts.translator.shapes import Refusal

Definition = ast.FunctionDef | ast.Lambda
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(eq=False)
class Scope:
    """One call of a function, or one comprehension. Each call is translated in its place, with variables of its own."""

    key: int  # the same in every pass
    outer: "Scope | None"  # where names that are not its own are looked up
    namespace: dict[str, Any]  # and after that
    is_users: bool  # whether the code is the script's, and not the library's
    bindings: Counter[str]  # for each of its own names, how many places give it a value
    node: ast.AST | None = None
    caller: "Scope | None" = None
    fixed: dict[str, Any] = field(default_factory=dict)  # the values of names that need no registers
    loops: list[tuple[Block, Block]] = field(default_factory=list)  # where `continue` and `break` lead
    on_return: Callable[[Any], None] | None = None
    on_yield: Callable[[Any], None] | None = None
    on_items: Callable[[Any], None] | None = None  # takes each item of the result, so that its list need not be made

    def owner(self, name: str) -> "Scope | None":
        """Return the scope to which a name belongs, or None for a global one."""
        if name in self.bindings:
            return self
        return self.outer.owner(name) if self.outer else None


@dataclass(eq=False)
class Function:
    """A function whose code the translator can read."""

    node: Definition
    outer: Scope | None
    namespace: dict[str, Any]
    is_users: bool
    defaults: dict[str, Any]

    @property
    def name(self) -> str:
        """The function's name, for messages."""
        return getattr(self.node, "name", "lambda")


def definition(function: Any) -> Definition:
    """Return the syntax tree of a function of the script or of the library."""
    code = function.__code__
    lines = OWN_FILES.get(code.co_filename) or [line.rstrip("\n") for line in linecache.getlines(code.co_filename)]
    found = _definitions("\n".join(lines)).get((code.co_firstlineno, code.co_name), [])
    if len(found) != 1:
        raise Refusal(f"cannot tell which function on line {code.co_firstlineno} is meant. Write it with def.")
    return found[0]


@functools.cache
def _definitions(text: str) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef):
            first_line = (node.decorator_list[0] if node.decorator_list else node).lineno
            found[first_line, node.name] = [node]
        elif isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
    return found


def parameters(node: Definition) -> list[str]:
    """Return the names of a function's parameters that can be given by position."""
    return [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]


@functools.cache
def bindings(node: ast.AST) -> Counter[str]:
    """Count, for each local name of a function or comprehension, the places that give it a value."""
    if isinstance(node, COMPREHENSIONS):
        targets = [part for loop in node.generators for part in ast.walk(loop.target)]
        return Counter(2 * [target.id for target in targets if isinstance(target, ast.Name)])
    counts: Counter[str] = Counter()
    foreign = []
    for part in _own_nodes(node):
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            counts[part.id] += 1
        elif isinstance(part, ast.arg):
            counts[part.arg] += 1
        elif isinstance(part, ast.FunctionDef | ast.MatchAs) and part.name:
            counts[part.name] += 1
        elif isinstance(part, ast.Nonlocal | ast.Global):
            foreign += part.names
    for part in ast.walk(node):
        if isinstance(part, ast.Nonlocal):
            counts.update(name for name in part.names if name in counts)
    return Counter({name: count for name, count in counts.items() if name not in foreign})


@functools.cache
def is_generator(node: ast.AST) -> bool:
    """Return whether a function yields."""
    return any(isinstance(part, ast.Yield | ast.YieldFrom) for part in _own_nodes(node))


@functools.cache
def returns_lists(node: ast.AST) -> bool:
    """Return whether a function has one `return`, of a list that is written out there."""
    results = [part.value for part in _own_nodes(node) if isinstance(part, ast.Return)]
    return len(results) == 1 and isinstance(results[0], ast.ListComp | ast.BinOp)


@functools.cache
def free_names(node: ast.AST) -> list[str]:
    """Return the names that an expression reads from outside itself."""
    if isinstance(node, ast.Name):
        return [node.id]
    names = [name for child in ast.iter_child_nodes(node) for name in free_names(child)]
    if isinstance(node, (*COMPREHENSIONS, ast.Lambda)):
        names = [name for name in names if name not in bindings(node)]
    if isinstance(node, COMPREHENSIONS):
        names += free_names(node.generators[0].iter)
    return list(dict.fromkeys(names))


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes of a function, without the insides of nested functions and the targets of comprehensions."""
    for child in ast.iter_child_nodes(node):
        if isinstance(node, ast.comprehension) and child is node.target:
            continue
        yield child
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield from _own_nodes(child)
