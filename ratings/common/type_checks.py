"""Holding the arguments of a public function to its annotations and ranges, so that a wrong one is refused at once."""

import datetime
import functools
import inspect
import os
import reprlib
import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ratings.common.ranges import check_ranges, within_memory
from ratings.errors import UsageError

_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    datetime.date: "a date",
    os.PathLike: "a path",
    Path: "a path",
    pd.DataFrame: "a frame",
    Callable: "a function",
}


class _Misfit(Exception):
    """Holds the value, or the item in it, that is of no type wanted."""


def checked(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, with NumPy's scalars passed as Python's, and a series or any other iterable as a list."""
    signature = inspect.signature(function, eval_str=True)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        for name, value in bound.arguments.items():
            wanted = signature.parameters[name].annotation
            try:
                bound.arguments[name] = _fitted(value, wanted)
            except _Misfit as misfit:
                found = _shown(misfit.args[0])
                raise UsageError(f"in {function.__name__}(), {name} takes {_words(wanted)}, not {found}.") from None
        check_ranges(bound.arguments, function.__name__)
        with within_memory(bound.arguments):
            return function(*bound.args, **bound.kwargs)

    return call


def _kinds(wanted: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """Each alternative of an annotation: its class, and what it holds."""
    union = typing.get_origin(wanted) in (typing.Union, types.UnionType)
    return [(typing.get_origin(one) or one, typing.get_args(one)) for one in (wanted.__args__ if union else [wanted])]


def _fitted(value: Any, wanted: Any) -> Any:
    value = value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value
    kinds = dict(_kinds(wanted))
    for kind in kinds.keys() - {Sequence, Iterable, Mapping}:
        if isinstance(value, int | float if kind is float else kind) and isinstance(value, bool) == (kind is bool):
            return value
    if Mapping in kinds and isinstance(value, Mapping):
        return {_fitted(key, kinds[Mapping][0]): _fitted(item, kinds[Mapping][1]) for key, item in value.items()}
    if items := kinds.get(Sequence) or kinds.get(Iterable):
        if isinstance(value, str):
            return value
        if pd.api.types.is_list_like(value) and not isinstance(value, Mapping | pd.DataFrame):
            return [_fitted(item, items[0]) for item in value]
    raise _Misfit(value)


def _words(wanted: Any) -> str:
    words = [
        _WORDS.get(kind) or ("a dict of text" if kind is Mapping else "a list of such")
        for kind, _ in _kinds(wanted)
        if kind is not types.NoneType
    ]
    return " or ".join(["text", *words] if words == ["a list of such"] else words)


def _shown(value: object) -> str:
    if isinstance(value, pd.DataFrame | pd.Series):
        return "a frame" if isinstance(value, pd.DataFrame) else "a series"
    if isinstance(value, os.PathLike):
        return f"the path '{os.fspath(value)}'. Give it as str(path)"
    return "None" if value is None else f"the {type(value).__name__} {reprlib.repr(value)}"
