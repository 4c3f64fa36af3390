"""Compiled functions as values, so that an agent is compiled once and not once per game.

Numba's `FunctionType` does the same, but cannot stand in a named tuple: every agent would have to list all of a game's
functions as arguments, and change whenever the protocol grows. A `Pointer` is a bare address that is called by numba's
own convention, so exceptions pass through it.

A kernel that encloses a pointer, and does not take it as an argument, has that function compiled into itself.
"""

import functools
import uuid
import zlib
from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.core.imputils import lower_constant
from numba.core.typing.templates import Signature
from numba.extending import NativeValue, lower_builtin, models, register_model, typeof_impl, unbox

from simulate.compiler.cache import fingerprint
from simulate.compiler.cache_folders import cache_folder
from simulate.compiler.jit import ENABLED, F, compiled

_CALL = "simulate.compiler.pointers.call"


class PointerType(types.Callable):  # type: ignore[misc]
    """The numba type of a pointer to functions of one signature."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature
        super().__init__(f"Pointer{zlib.crc32(str(signature).encode()):08x}")  # spelt out, it would swamp every error

    def get_call_type(self, context: Any, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        wanted = self.signature.args
        if kws or len(args) != len(wanted) or not all(map(context.can_convert, args, wanted)):
            return None
        return Signature(self.signature.return_type, wanted, recvr=self)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [self.signature], False

    def get_impl_key(self, sig: Any) -> str:
        return _CALL


class Pointer:
    """A compiled function, which both Python and kernels can call."""

    def __init__(self, function: Callable[..., Any], signature: Any) -> None:
        self._plain = function
        self._function = compiled(function, signature)
        self.result = cast(Any, self._function).overloads[signature.args]
        self.address = self.result.library.get_pointer_to_function(self.result.fndesc.llvm_func_name)
        self._numba_type_ = PointerType(signature)

    def __call__(self, *args: Any) -> Any:
        return self._function(*args)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the pointer as a text, which stands for it in the `fingerprint` of a kernel that encloses it."""
        folder = cache_folder(self._plain.__module__)
        if folder is None:  # the function's version is unknown, so no cached kernel may match
            return str, (uuid.uuid4().hex,)
        return str, (f"{folder.name} {fingerprint(self._plain)}",)


def pointer(function: F, signature: Any) -> F:
    """Compile `function` for `signature`, and return it in a form that can be passed to a kernel."""
    return cast(F, _pointer(function, signature)) if ENABLED else function


_pointer = functools.cache(Pointer)


def named_apart(function: F) -> F:
    """Give a closure a name of its own. Machine code is found by name, and that of several may come from the cache."""
    if ENABLED:
        function.__qualname__ = f"{function.__name__}_{fingerprint(function)}"
    return function


register_model(PointerType)(models.OpaqueModel)
typeof_impl.register(Pointer)(lambda value, _: value._numba_type_)


@unbox(PointerType)  # type: ignore[untyped-decorator]
def _unbox(_: PointerType, value: Any, c: Any) -> Any:
    """Generate code that reads the address of a `Pointer` that Python passes to a kernel."""
    address = c.pyapi.object_getattr_string(value, "address")
    native = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(native)


@lower_constant(PointerType)  # type: ignore[untyped-decorator]
def _enclosed(context: Any, builder: Any, kind: PointerType, value: Pointer) -> Any:
    """Link the function of an enclosed `Pointer` into the enclosing kernel, to be inlined there."""
    library = value.result.library
    description = value.result.fndesc
    library._get_module_for_linking().get_function(description.llvm_func_name).add_function_attribute("alwaysinline")
    context.add_linking_libs([library])
    return builder.bitcast(context.declare_function(builder.module, description), context.get_value_type(kind))


@lower_builtin(_CALL, PointerType, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
def _call(context: Any, builder: Any, sig: Any, args: list[Any]) -> Any:
    """Generate a call through a pointer, which passes any exception on to the caller."""
    target = sig.args[0].signature
    convention = context.call_conv
    function = builder.bitcast(args[0], convention.get_function_type(target.return_type, target.args).as_pointer())
    status, result = convention.call_function(builder, function, target.return_type, target.args, args[1:])
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return result
