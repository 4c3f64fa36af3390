"""Checking an argument against its type annotation, and describing both in the words of an error message."""

import datetime
import os
import reprlib
import types
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_TYPE_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    datetime.date: "a date",
    os.PathLike: "a path",
    Path: "a path",
    pd.DataFrame: "a frame",
    Callable: "a function",
    Mapping: "a dict of text",
}
_LIST_NAME = "a list of such"
_COLLECTIONS = (Sequence, Iterable, Mapping)


class WrongTypeError(Exception):
    """An argument does not fit its annotation. `value` is the argument, or the item in it that does not fit."""

    def __init__(self, value: object) -> None:
        super().__init__(value)
        self.value = value


def convert(value: Any, annotation: Any) -> Any:
    """Return `value` in the form that `annotation` asks for, or raise a `WrongTypeError`.

    NumPy's scalars become Python's, and a series, an array or any other collection becomes a list. Text is never read
    as a number. One text may stand where a list is asked for, and is returned as it is.
    """
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    alternatives = _alternatives(annotation)
    if any(_is_instance(value, kind) for kind in alternatives if kind not in _COLLECTIONS):
        return value
    if Mapping in alternatives and isinstance(value, Mapping):
        key_type, item_type = alternatives[Mapping]
        return {convert(key, key_type): convert(item, item_type) for key, item in value.items()}
    item_types = alternatives.get(Sequence) or alternatives.get(Iterable)
    if item_types:
        if isinstance(value, str):
            return value
        if pd.api.types.is_list_like(value) and not isinstance(value, Mapping | pd.DataFrame):
            return [convert(item, item_types[0]) for item in value]
    raise WrongTypeError(value)


def describe_type(annotation: Any) -> str:
    """Say what an annotation accepts, as in "text or a frame"."""
    names = [_TYPE_NAMES.get(kind, _LIST_NAME) for kind in _alternatives(annotation) if kind is not types.NoneType]
    if names == [_LIST_NAME]:
        names.insert(0, _TYPE_NAMES[str])
    return " or ".join(names)


def describe_value(value: object) -> str:
    """Say briefly what a caller passed, as in "the int 8"."""
    if value is None:
        return "None"
    if isinstance(value, pd.DataFrame):
        return "a frame"
    if isinstance(value, pd.Series):
        return "a series"
    if isinstance(value, os.PathLike):
        return f"the path '{os.fspath(value)}'. Give it as str(path)"
    return f"the {type(value).__name__} {reprlib.repr(value)}"


def _alternatives(annotation: Any) -> dict[Any, tuple[Any, ...]]:
    """Map each class that an annotation allows to its type arguments: `str | Sequence[int]` has `Sequence: (int,)`."""
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    members = typing.get_args(annotation) if is_union else [annotation]
    return {typing.get_origin(member) or member: typing.get_args(member) for member in members}


def _is_instance(value: object, kind: type) -> bool:
    """Like `isinstance`, except that a whole number counts as a float, and True and False count only as bools."""
    if isinstance(value, bool):
        return kind is bool
    if kind is float:
        return isinstance(value, int | float)
    return isinstance(value, kind)
