"""Calling Python from a kernel.

Numba's object mode needs its memory manager, and a ctypes callback swallows exceptions. The call made here takes the
GIL, and reports an exception the way numba reports its own, so errors and Ctrl-C pass through the calling kernels.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from simulate.compiler.jit import FLOAT, F

_WRITABLE = 0x200  # PyBUF_WRITE


def called_back(function: F) -> F:
    """Let kernels call a module-level Python function without compiling it.

    The function gets integers as they are and arrays as memory views, and must return a number. Compiled code refers to
    it by name and not by address, so that the code can be cached.
    """
    symbol = f"{function.__module__}.{function.__name__}"
    binding.add_symbol(symbol, id(function))

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
            return FLOAT(*args)

    def call(context: Any, builder: Any, sig: Any, args: list[Any]) -> Any:
        api = context.get_python_api(builder)
        lock = api.gil_ensure()
        objects = [_boxed(context, builder, api, kind, value) for kind, value in zip(sig.args, args, strict=True)]
        result = api.call_function_objargs(api.get_c_object(symbol), objects)
        for argument in objects:
            api.decref(argument)
        with builder.if_then(cgutils.is_null(builder, result), likely=False):
            api.gil_release(lock)
            context.call_conv.return_exc(builder)
        number = api.float_as_double(result)
        api.decref(result)
        api.gil_release(lock)
        return number

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def _boxed(context: Any, builder: Any, api: Any, kind: Any, value: Any) -> Any:
    """Generate code that turns a kernel's integer or array into a Python `int` or a writable `memoryview`."""
    if not isinstance(kind, types.Array):
        return api.long_from_longlong(value)
    array = context.make_array(kind)(context, builder, value)
    address = builder.bitcast(array.data, api.cstring)
    byte_count = builder.mul(array.nitems, array.itemsize)
    arguments = [address, byte_count, ir.IntType(32)(_WRITABLE)]
    function_type = ir.FunctionType(api.pyobj, [argument.type for argument in arguments])
    make_view = cgutils.get_or_insert_function(builder.module, function_type, "PyMemoryView_FromMemory")
    return builder.call(make_view, arguments)
