"""Handles: integers that stand for compiled functions, so that an agent's knowledge can refer to a function.

A handle is valid only in the process that made it.
"""

from collections.abc import Callable
from typing import Any

from simulate.compiler.intrinsics import intrinsic
from simulate.compiler.jit import INT
from simulate.compiler.pointers import Pointer, PointerType, pointer

_FUNCTIONS: dict[int, Callable[..., Any]] = {}  # by handle. The reference also keeps each function alive


def handle(function: Callable[..., Any], signature: Any) -> int:
    """Compile `function` for `signature`, and return the integer that stands for it."""
    target = pointer(function, signature)
    number = int(target.address) if isinstance(target, Pointer) else id(target)  # no Pointer if compiling is off
    _FUNCTIONS[number] = target
    return number


def reader(signature: Any) -> Callable[[int], Callable[..., Any]]:
    """Return a kernel that turns a handle back into its function, which must have the given signature."""
    pointer_type = PointerType(signature)

    def emit_cast(context: Any, builder: Any, number: Any) -> Any:
        return builder.inttoptr(number, context.get_value_type(pointer_type))

    @intrinsic(pointer_type(INT), emit_cast)
    def read(number: int) -> Callable[..., Any]:
        return _FUNCTIONS[number]

    return read
