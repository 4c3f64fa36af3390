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
    """The base of a measure or a rating system that a user chooses by name, together with its options.

    Each choice is a module of one package. The keyword-only parameters of that module's main function are its options.

    Attributes:
        package: The package that holds a module for each name. A subclass sets this and the next two.
        function: The name of the main function in each of those modules.
        kind: What error messages call a choice, such as "method".
        name: The chosen name, in lower case.
        module: The chosen module.
        usual: The default of every option.
        given: The options that were passed as keywords, without those that were None.
        options: The value of every option: the keyword, else the one written after the name, else the default.
    """

    package: ClassVar[str]
    function: ClassVar[str]
    kind: ClassVar[str]

    def __init__(self, spec: str, **given: Any) -> None:
        """Choose by `spec`, which is a name or `name:key=value,key=value`. A keyword of None keeps its default."""
        name, written_options = specs.split(spec)
        self.name = one_of(self.kind, name, self.names())
        self.module = importlib.import_module(f"{self.package}.{self.name.replace('-', '_')}")
        parameters = inspect.signature(getattr(self.module, self.function)).parameters.values()
        self.usual = {option.name: option.default for option in parameters if option.kind == option.KEYWORD_ONLY}
        given = {option: value for option, value in given.items() if value is not None}
        foreign = sorted(given.keys() - self.usual.keys())
        if foreign:
            raise UsageError(f"--{foreign[0].replace('_', '-')} does not apply to the {self.kind} {self.name}.")
        self.given = given
        self.options = specs.read_options(name, written_options, self.usual) | given
        check_ranges(self.options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByName) and (self.module, self.options) == (other.module, other.options)

    def __hash__(self) -> int:
        return hash(self.module)

    @classmethod
    def names(cls) -> list[str]:
        """Return the names of the available methods or systems."""
        return specs.names_in(cls.package)


def shared_out(options: Mapping[str, Any], accepted: Mapping[str, Collection[str]]) -> dict[str, dict[str, Any]]:
    """Divide the options of one call among several methods, and return each method's options by its name.

    A method gets the options that it accepts. An option that no method accepts goes to all of them, so that the first
    one reports it as an error.

    Args:
        options: The options that the user gave.
        accepted: For each method, the names of the options that it accepts.
    """
    accepted_by_any = {name for names in accepted.values() for name in names}
    options_by_method = {}
    for method, names in accepted.items():
        options_by_method[method] = {
            name: value for name, value in options.items() if name in names or name not in accepted_by_any
        }
    return options_by_method
