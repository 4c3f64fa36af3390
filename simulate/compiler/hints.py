"""Hints that make a kernel quicker, and change no result."""

from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

from simulate.compiler.intrinsics import intrinsic
from simulate.compiler.jit import FLOATS, INT, INTS, VOID, Floats, Ints

Cells = TypeVar("Cells", Ints, Floats)


def part(array: Cells, first: int, length: int) -> Cells:
    """Return the slice of `length` cells from `first` on, which must lie within the array.

    An ordinary slice is clipped to the array, which takes a dozen instructions and hides its length from the compiler.
    """
    return array[first : first + length]


@infer_global(part)
class _PartTyping(ConcreteTemplate):  # type: ignore[misc]
    cases = (INTS(INTS, INT, INT), FLOATS(FLOATS, INT, INT))


@lower_builtin(part, types.Array, INT, INT)  # type: ignore[untyped-decorator]
def _lower_part(context: Any, builder: Any, signature: Any, arguments: list[Any]) -> Any:
    array, first, length = arguments
    array_type = context.make_array(signature.return_type)
    whole, result = array_type(context, builder, array), array_type(context, builder)
    if context.enable_boundscheck:
        places = builder.add(whole.nitems, first.type(1))  # at which a slice can begin or end
        for place in (first, builder.add(first, length)):
            cgutils.do_boundscheck(context, builder, place, places)
    data = builder.gep(whole.data, [first], inbounds=True)
    context.populate_array(
        result, data=data, shape=[length], strides=[whole.itemsize], itemsize=whole.itemsize, meminfo=whole.meminfo
    )
    return result._getvalue()


def _emit_empty_assembly(context: Any, builder: Any) -> Any:
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
    return context.get_dummy_value()


@intrinsic(VOID(), _emit_empty_assembly)
def no_vectors() -> None:
    """Keep the compiler from using vector instructions for the loop in which this stands.

    A vector cannot be read until all earlier writes to its cells have reached the cache, whereas one cell can be read
    at once. So a short loop over cells that have just been written is quicker without vectors.
    """
