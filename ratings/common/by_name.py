"""Choosing a measure or a rating system by name, with options."""

import importlib
import inspect
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from ratings.common.arguments import one_of
from ratings.common.ranges import check_ranges
from ratings.errors import UsageError
from simulate import specs


class ByName:
    """A module of `package`, whose `function` takes the options as keywords. An option of None keeps its default."""

    package: ClassVar[str]
    function: ClassVar[str]
    kind: ClassVar[str]

    def __init__(self, spec: str, **given: Any) -> None:
        """`spec` is a name, or `name:key=value,key=value`."""
        name, text = specs.split(spec)
        self.name = one_of(self.kind, name, self.names())
        self.module = importlib.import_module(f"{self.package}.{self.name.replace('-', '_')}")
        parameters = inspect.signature(getattr(self.module, self.function)).parameters.values()
        self.usual = {option.name: option.default for option in parameters if option.kind == option.KEYWORD_ONLY}
        given = {option: value for option, value in given.items() if value is not None}
        if foreign := sorted(given.keys() - self.usual.keys()):
            raise UsageError(f"--{foreign[0].replace('_', '-')} does not apply to the {self.kind} {self.name}.")
        self.given = given
        self.options = specs.read_options(name, text, self.usual) | given
        check_ranges(self.options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByName) and (self.module, self.options) == (other.module, other.options)

    def __hash__(self) -> int:
        return hash(self.module)

    @classmethod
    def names(cls) -> list[str]:
        """All that there are."""
        return specs.names_in(cls.package)


def shared_out(given: Mapping[str, Any], takes: Mapping[str, Collection[str]]) -> dict[str, dict[str, Any]]:
    """The options for each of several methods: those that it takes, and those that none does, for it to refuse."""
    taken = {option for options in takes.values() for option in options}
    return {name: {key: given[key] for key in given if key in own or key not in taken} for name, own in takes.items()}
