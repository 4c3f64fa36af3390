"""Departures from how numba compiles, which make random play quicker and change no result."""

import contextlib
from collections.abc import Iterator
from typing import Any

from llvmlite import binding
from llvmlite import ir as llvm
from numba import types
from numba.core import ir, rewrites

from simulate.compiler.intrinsics import intrinsic
from simulate.compiler.jit import INT, VOID

_HOT_MODULES = ("simulate.games.", "simulate.agents.uct", "simulate.agents.ismcts")
_IS_X86 = binding.get_process_triple().startswith("x86_64")


@rewrites.register_rewrite("after-inference")
class _IndicesFromZero(rewrites.Rewrite):  # type: ignore[misc]
    """In a built-in game or a tree search, take each computed index of an array to be 0 or more.

    Numba would test it first, since Python counts a negative index from the end. It leaves out that test for an index
    of an unsigned type. With NUMBA_BOUNDSCHECK=1, a negative one then raises an IndexError.
    """

    def match(self, function: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        """Change the types of the block's lookups in place. Its statements stay, so there is never a match to apply."""
        if function.func_id.modname.startswith(_HOT_MODULES):
            for lookup in (*block.find_exprs("getitem"), *block.find_insts(ir.SetItem)):
                signature = calltypes[lookup]
                container, index, *value = signature.args
                if isinstance(container, types.Array):
                    del calltypes[lookup]  # numba refuses to overwrite an entry
                    calltypes[lookup] = signature.replace(args=(container, _unsigned(index), *value))
        return False


def _unsigned(index: Any) -> Any:
    """Return the type of an index, with its integers unsigned."""
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


@contextlib.contextmanager
def for_random_play() -> Iterator[None]:
    """Meanwhile, keep LLVM from turning conditional moves into branches.

    It does so in loops, in the hope that the processor can predict them, which random play defeats.
    """
    _allow_new_branches(False)
    try:
        yield
    finally:
        _allow_new_branches(True)


def _allow_new_branches(allowed: bool) -> None:
    if _IS_X86:  # elsewhere LLVM may not know the option
        binding.set_option("", f"-x86-cmov-converter={int(allowed)}")


def _emit_use(context: Any, builder: Any, value: Any) -> Any:
    """Generate an empty piece of assembly that takes `value` in a register, and touches none of the kernel's memory."""
    use = builder.asm(llvm.FunctionType(llvm.VoidType(), [value.type]), "", "r", [value], side_effect=True)
    use.attributes.add("readnone")
    return context.get_dummy_value()


@intrinsic(VOID(INT), _emit_use)
def compute_now(value: int) -> None:
    """Have `value` computed by this point. The compiler would rather put that off until the value is needed."""
