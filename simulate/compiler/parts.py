"""Functions that only other compiled functions call.

Numba would compile such a function anew for each kind of caller, and each time optimise it and make machine code of it.
That code never runs, since the callers link in a copy and do both again. Here it is compiled only as far as they need.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba import types
from numba.core import codegen, compiler, targetconfig
from numba.core.typing import templates


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A code library that is only ever linked into others, and so is neither optimised nor made into machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Keep the code for linking. Only the variables that numba fills in from Python are loaded."""
        self._finalized = True
        variables = self._get_module_for_linking().global_variables
        shared = [str(variable) for variable in variables if variable.linkage == binding.Linkage.common]
        self._final_module = binding.parse_assembly("\n".join(shared))
        super()._finalize_final_module()


class Part(compiler.Compiler):  # type: ignore[misc]
    """A numba pipeline that compiles a function only as far as its callers need in order to link it in."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def register_part(function: Callable[..., Any], inlined: bool, pipeline: type = Part, **options: Any) -> None:
    """Let compiled code call `function`. `options` are those of `numba.njit`.

    An `inlined` function is always compiled into its caller. Any other is inlined only where its caller is.
    """
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": pipeline}
    template = templates.make_overload_template(
        function, lambda *_, **__: function, options, strict=False, inline="never"
    )

    class Shared(template):  # type: ignore[misc, valid-type]
        def _get_impl(self, args: Any, kws: Any) -> Any:
            """Numba keeps a copy for each set of the caller's flags, so show it only the one that matters."""
            caller = targetconfig.ConfigStack.top_or_none()
            flags = compiler.Flags()
            flags.forceinline = inlined or bool(caller and caller.forceinline)
            with targetconfig.ConfigStack().enter(flags):
                return super()._get_impl(args, kws)

    templates.infer(Shared)
    templates.infer_global(function, types.Function(Shared))
