"""The decorator `@public`, which stands between a caller and every function of the Python API."""

import contextlib
import functools
import gc
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import ParamSpec, TypeVar, overload

from ingest.errors import IngestError
from ratings.common.ranges import Range, check_ranges, within_memory
from ratings.common.type_checks import WrongTypeError, convert, describe_type, describe_value
from ratings.defaults import OBJECTS_BETWEEN_COLLECTIONS
from ratings.errors import DataError, UsageError
from reports.errors import ColumnError, OutputError
from simulate.core.error_lines import tracing
from simulate.errors import ClusterError, EngineError, GameError, SpecError

P = ParamSpec("P")
T = TypeVar("T")


@overload
def public(function: Callable[P, T], /) -> Callable[P, T]: ...
@overload
def public(*, ranges: Mapping[str, Range]) -> Callable[[Callable[P, T]], Callable[P, T]]: ...
def public(
    function: Callable[P, T] | None = None, /, *, ranges: Mapping[str, Range] | None = None
) -> Callable[..., object]:
    """Mark a function of the Python API, so that its arguments are checked and its errors are the API's own.

    Before the function runs, each argument is checked against its annotation, and each number against the range for
    its name. NumPy's scalars arrive as Python's, and a series or any other collection arrives as a list. Errors of
    the other three packages leave the function as a `DataError` or a `UsageError`.

    Args:
        function: The function to wrap.
        ranges: The ranges that differ in this function from those of `ratings.common.ranges.RANGES`, by parameter.
    """
    if function is None:
        return functools.partial(public, ranges=ranges)
    signature = inspect.signature(function, eval_str=True)

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            call = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        for name, value in call.arguments.items():
            annotation = signature.parameters[name].annotation
            try:
                call.arguments[name] = convert(value, annotation)
            except WrongTypeError as error:
                problem = f"{name} takes {describe_type(annotation)}, not {describe_value(error.value)}"
                raise UsageError(f"in {function.__name__}(), {problem}.") from None
        check_ranges(call.arguments, ranges)
        with within_memory(call.arguments), _translated_errors(), _seldom_collecting():
            return function(*call.args, **call.kwargs)

    return checked


@contextlib.contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Look for garbage less often during the block, unless the program does so already, or never looks."""
    own, *older = gc.get_threshold()
    with contextlib.ExitStack() as stack:
        if 0 < own < OBJECTS_BETWEEN_COLLECTIONS:
            stack.callback(gc.set_threshold, own, *older)
            gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        yield


@contextlib.contextmanager
def _translated_errors() -> Iterator[None]:
    """Raise the errors of `ingest`, `simulate` and `reports`, and those of a user's game file, as the API's own."""
    try:
        with tracing():
            yield
    except (IngestError, ClusterError, EngineError, GameError, OutputError) as error:
        raise DataError(str(error)) from error
    except (SpecError, ColumnError) as error:
        raise UsageError(str(error)) from error
