"""Arrays that a kernel makes for itself, on the stack. The compiler can keep the cells of a small one in registers."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numba.np.arrayobj import populate_array

from simulate.compiler.jit import INT, INTS, Ints


def local_array(length: int) -> Ints:
    """Return an array of unset cells, which lasts until the calling kernel returns. `length` must be a constant."""
    return np.empty(length, np.int64)


@type_callable(local_array)  # type: ignore[untyped-decorator]
def _typing(_: Any) -> Any:
    return lambda length: INTS if isinstance(length, types.IntegerLiteral) else None


@lower_builtin(local_array, types.IntegerLiteral)  # type: ignore[untyped-decorator]
def _emit(context: Any, builder: Any, signature: Any, _: Any) -> Any:
    length = signature.args[0].literal_value
    cell = context.get_value_type(INT)
    cell_bytes = cell(context.get_abi_sizeof(cell))
    array = context.make_array(INTS)(context, builder)
    data = cgutils.alloca_once(builder, cell, size=length)
    populate_array(array, data=data, shape=[cell(length)], strides=[cell_bytes], itemsize=cell_bytes, meminfo=None)
    return array._getvalue()
