"""Compiling a user's functions so that each error tells its line, as the last entry of the traceback.

Numba gives a line only to a `raise` statement, and none to an index out of bounds. And of all the errors that it finds
in a function's types, it raises only the first. The pipeline here adds the lines, and records all the errors.
"""

import functools
import traceback
from collections.abc import Callable
from typing import Any

from numba.core import callconv, compiler_machinery, cpu, lowering, registry, typed_passes, typeinfer

from simulate.compiler.parts import Part, register_part

COMPILE_ERRORS: dict[Callable[..., Any], list[Exception]] = {}  # all those of each function's last compilation


def has_type(value: Any) -> bool:
    """Return whether numba has a type for the value, so that compiled code can read it or call it."""
    context = registry.cpu_target.typing_context
    registry.cpu_target.target_context.refresh()
    try:
        context.resolve_value_type(value)
    except Exception:
        return False
    return True


@functools.cache
def checked_kernel(function: Callable[..., Any]) -> None:
    """Let kernels call a user's function, with bounds checks. It may allocate, which costs time only where it does."""
    register_part(function, inlined=True, pipeline=_WithLines, _nrt=True, boundscheck=True)


class _Convention(callconv.CPUCallConv):  # type: ignore[misc]
    """Numba's calling convention, changed to attach the current source line to each exception."""

    def return_user_exc(self, builder: Any, exc: Any, exc_args: Any = None, loc: Any = None, **_: Any) -> None:
        lower = self.context.lower
        if builder is lower.builder:  # and not that of a routine of numba's, which other functions share
            loc = loc or lower.loc
        super().return_user_exc(builder, exc, exc_args, loc, lower.func_ir.func_id.func_name)


class _Context(cpu.CPUContext):  # type: ignore[misc]
    """A target context that uses `_Convention`."""

    call_conv = property(_Convention)


class _Lower(lowering.Lower):  # type: ignore[misc]
    """Numba's generator of LLVM code, switched to `_Context`."""

    def init(self) -> None:
        super().init()
        self.context.__class__ = _Context  # this context is a copy, for this function alone
        self.context.lower = self
        self.context.error_model = callconv.PythonErrorModel(self.context.call_conv)


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    """The compiler pass that runs `_Lower`."""

    _name = "lowering_with_lines"
    lowering_class = _Lower


class _WithLines(Part):
    """The pipeline that adds line numbers, and records a failed compilation's errors in `COMPILE_ERRORS`."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        COMPILE_ERRORS.pop(function, None)
        try:
            return super().compile_extra(function)
        except Exception as error:
            COMPILE_ERRORS[function] = _all_errors(error)
            raise

    def define_pipelines(self) -> list[Any]:
        (manager,) = super().define_pipelines()
        for index, (step, description) in enumerate(manager.passes):
            if step is typed_passes.NativeLowering:
                manager.passes[index] = (_Lowering, description)
        manager.finalize()
        return [manager]


def _all_errors(error: Exception) -> list[Exception]:
    """Return every error that type inference had collected when it raised `error`, or else just that one."""
    innermost_frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    if innermost_frame.f_code is typeinfer.TypeInferer.propagate.__code__:
        return innermost_frame.f_locals.get("errors", [error])
    return [error]
