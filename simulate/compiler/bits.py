"""64-bit words as sets, with the same results compiled and uncompiled.

Each function here is one machine instruction in a kernel, and plain arithmetic in Python. Use them wherever bit 63 can
be set or a result can overflow: there Python's own `<<`, `>>`, `*`, `+` and `-` differ from the machine's.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core.registry import cpu_target
from numba.extending import overload

from simulate.compiler.intrinsics import intrinsic
from simulate.compiler.jit import INT, F

_ALL = (1 << 64) - 1
_WORD = ir.IntType(64)
_FALSE = ir.IntType(1)(0)


def word(value: int) -> int:
    """Return the low 64 bits of `value` as a signed number. Write constants with it, such as `word(0xFF << 56)`."""
    return ((int(value) + (1 << 63)) & _ALL) - (1 << 63)


def _instruction(emit: Callable[..., Any]) -> Callable[[F], F]:
    """Return a decorator that replaces a function, in kernels, by the code that `emit(builder, *arguments)` makes."""

    def register(plain: F) -> F:
        signature = INT(*[INT] * plain.__code__.co_argcount)
        return intrinsic(signature, lambda _, builder, *values: emit(builder, *values))(plain)

    return register


@_instruction(lambda builder, index: builder.shl(_WORD(1), index))
def bit(index: int) -> int:
    """Return the word in which only bit `index` is set, for an index from 0 to 63."""
    return word(1 << int(index))


@_instruction(lambda builder, x, index: builder.and_(builder.lshr(x, index), _WORD(1)))
def has(x: int, index: int) -> int:
    """Return bit `index` of `x`, as 0 or 1."""
    return int(x) >> int(index) & 1


@_instruction(lambda builder, x, by: builder.shl(x, by))
def shl(x: int, by: int) -> int:
    """Shift `x` left by 0 to 63 places, dropping the bits that leave the word."""
    return word(int(x) << int(by))


@_instruction(lambda builder, x, by: builder.lshr(x, by))
def shr(x: int, by: int) -> int:
    """Shift `x` right by 0 to 63 places, filling with zeros."""
    return word((int(x) & _ALL) >> int(by))


@_instruction(lambda builder, x, y: builder.add(x, y))
def add(x: int, y: int) -> int:
    """Return `x + y`, wrapped round to 64 bits."""
    return word(int(x) + int(y))


@_instruction(lambda builder, x, y: builder.sub(x, y))
def sub(x: int, y: int) -> int:
    """Return `x - y`, wrapped round to 64 bits."""
    return word(int(x) - int(y))


@_instruction(lambda builder, x, y: builder.mul(x, y))
def mul(x: int, y: int) -> int:
    """Return `x * y`, wrapped round to 64 bits."""
    return word(int(x) * int(y))


@_instruction(lambda builder, x: builder.ctpop(x))
def count(x: int) -> int:
    """Return the number of bits that are set in `x`."""
    return (int(x) & _ALL).bit_count()


@_instruction(lambda builder, x: builder.cttz(x, _FALSE))
def lowest(x: int) -> int:
    """Return the index of the lowest set bit of `x`, or 64 if there is none."""
    if x == 0:
        return 64
    lowest_bit = int(x) & -int(x)
    return lowest_bit.bit_length() - 1


@_instruction(lambda builder, x: builder.sub(_WORD(63), builder.ctlz(x, _FALSE)))
def highest(x: int) -> int:
    """Return the index of the highest set bit of `x`, or -1 if there is none."""
    return (int(x) & _ALL).bit_length() - 1


@_instruction(lambda builder, x: builder.and_(x, builder.sub(x, _WORD(1))))
def without_lowest(x: int) -> int:
    """Return `x` with its lowest set bit cleared."""
    return word(int(x) & (int(x) - 1))


def _emit_either(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    choice = builder.select(builder.icmp_signed("!=", condition, _WORD(0)), if_true, if_false)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@_instruction(_emit_either)
def either(condition: int, if_true: int, if_false: int) -> int:
    """Return one of two words without a branch. It is quicker than an `if` whose condition is a matter of chance."""
    return if_true if condition else if_false


def nth(x: int, n: int) -> int:
    """Return the index of the set bit of `x` that has `n` set bits below it."""
    for _ in range(n):
        x = without_lowest(x)
    return lowest(x)


def _emit_nth(builder: Any, x: Any, n: Any) -> Any:
    """Generate `nth` with x86's PDEP, which moves the single bit `1 << n` to the place of the nth set bit of `x`."""
    deposit = builder.module.declare_intrinsic("llvm.x86.bmi.pdep.64", (), ir.FunctionType(_WORD, [_WORD, _WORD]))
    return builder.cttz(builder.call(deposit, [builder.shl(_WORD(1), n), x]), _FALSE)


_, _, _CPU_FEATURES = cpu_target.target_context.codegen().magic_tuple()
if "+bmi2" in _CPU_FEATURES:
    _instruction(_emit_nth)(nth)
else:
    overload(nth, strict=False, jit_options={"_nrt": False})(lambda x, n: nth)
