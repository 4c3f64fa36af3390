"""Vectors of `LENGTH` single-precision numbers, with the same results compiled and uncompiled.

In a kernel a vector is a value that lives in the processor's wide registers, and in Python it is a NumPy array. Vectors
are kept in the engine's ordinary arrays of doubles, where each takes `CELLS` cells. No operation is fused or reordered,
so results do not depend on the processor.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model
from numpy.typing import NDArray

from simulate.compiler.intrinsics import intrinsic
from simulate.compiler.jit import FLOAT, FLOATS, INT, VOID, Floats

Vector: TypeAlias = NDArray[np.float32]

LENGTH = 128
CELLS = LENGTH // 2

_CACHE_LINE_BYTES = 64
_CELL_BYTES = 8

_WIDE = ir.VectorType(ir.FloatType(), LENGTH)
_INDEX = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    """The numba type of a vector."""


_VECTOR = _VectorType("Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WIDE))


def packed(vectors: NDArray[Any]) -> Floats:
    """Copy a table of vectors into an array of doubles that starts on a cache line, so that no load straddles two."""
    length = len(vectors) * CELLS
    room = np.empty(length + _CACHE_LINE_BYTES // _CELL_BYTES)
    bytes_to_next_line = -room.ctypes.data % _CACHE_LINE_BYTES
    first = bytes_to_next_line // _CELL_BYTES
    array = room[first : first + length]
    unpacked(array)[:] = vectors
    return array


def unpacked(array: Floats) -> NDArray[np.float32]:
    """Return the vectors of an array as a table that shares its memory."""
    return array[: len(array) // CELLS * CELLS].view(np.float32).reshape(-1, LENGTH)


def _address(context: Any, builder: Any, array: Any, index: Any) -> Any:
    """Generate the address of vector number `index` in an array of doubles."""
    data = context.make_array(FLOATS)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _WIDE.as_pointer()), [index])


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    """Generate a vector made of the elements of `vector` at `places`."""
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(places))(places))


def _emit_load(context: Any, builder: Any, array: Any, index: Any) -> Any:
    return builder.load(_address(context, builder, array, index), align=_CELL_BYTES)


@intrinsic(_VECTOR(FLOATS, INT), _emit_load)
def load(array: Floats, index: int) -> Vector:
    """Return vector number `index` of an array."""
    return unpacked(array)[index].copy()


def _emit_store(context: Any, builder: Any, array: Any, index: Any, vector: Any) -> Any:
    builder.store(vector, _address(context, builder, array, index), align=_CELL_BYTES)
    return context.get_dummy_value()


@intrinsic(VOID(FLOATS, INT, _VECTOR), _emit_store)
def store(array: Floats, index: int, vector: Vector) -> None:
    """Replace vector number `index` of an array."""
    unpacked(array)[index] = vector


def _emit_plus(_: Any, builder: Any, vector: Any, factor: Any, other: Any) -> Any:
    single = builder.insert_element(_WIDE(None), builder.fptrunc(factor, ir.FloatType()), _INDEX(0))
    return builder.fadd(vector, builder.fmul(_shuffled(builder, single, [0] * LENGTH), other))


@intrinsic(_VECTOR(_VECTOR, FLOAT, _VECTOR), _emit_plus)
def plus(vector: Vector, factor: float, other: Vector) -> Vector:
    """Return `vector + factor * other`."""
    return vector + np.float32(factor) * other


def _emit_gated(_: Any, builder: Any, vector: Any, gate: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", gate, _WIDE(None)), vector, _WIDE(None))


@intrinsic(_VECTOR(_VECTOR, _VECTOR), _emit_gated)
def gated(vector: Vector, gate: Vector) -> Vector:
    """Return `vector` where `gate` is above 0, and 0 elsewhere."""
    return np.where(gate > 0, vector, np.float32(0))


def _emit_dot(_: Any, builder: Any, left: Any, right: Any) -> Any:
    terms = builder.fmul(left, right)
    while (half := terms.type.count // 2) > 0:
        first_half = _shuffled(builder, terms, list(range(half)))
        second_half = _shuffled(builder, terms, list(range(half, 2 * half)))
        terms = builder.fadd(first_half, second_half)
    return builder.fpext(builder.extract_element(terms, _INDEX(0)), ir.DoubleType())


@intrinsic(FLOAT(_VECTOR, _VECTOR), _emit_dot)
def dot(left: Vector, right: Vector) -> float:
    """Return the dot product. The terms are summed by adding one half to the other until one number is left."""
    terms = left * right
    while (half := len(terms) // 2) > 0:
        terms = terms[:half] + terms[half:]
    return float(terms[0])
