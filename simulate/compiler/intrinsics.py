"""Functions that are machine instructions in a kernel, and run as written when Python calls them."""

from collections.abc import Callable
from typing import Any

from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

from simulate.compiler.jit import F


def intrinsic(signature: Any, emit: Callable[..., Any]) -> Callable[[F], F]:
    """Return a decorator that replaces a function, in kernels, by what `emit(context, builder, *arguments)` makes."""

    def register(plain: F) -> F:
        key = f"{plain.__module__}.{plain.__name__} {signature}"
        template = type(key, (ConcreteTemplate,), {"cases": [signature]})
        infer_global(plain, typing_key=key)(template)

        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return emit(context, builder, *values)

        lower_builtin(key, *signature.args)(lower)
        return plain

    return register
