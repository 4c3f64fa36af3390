"""The measures from results: one module each, found by its name.

A module's `estimate(log, run, *, ...)` takes the measure's options as keywords, and returns an `Estimate`. Its `TRAITS`
say what kind of measure it is. One that takes rating lists too has `estimate_list(listed, run, *, ...)` for them.
"""

from typing import NamedTuple

from ratings.common.blas import one_thread
from ratings.common.by_name import ByName
from ratings.common.run import Run
from ratings.stats.lists.listed import Listed
from ratings.stats.match_log import MatchLog
from ratings.stats.money.amounts import Amounts
from simulate.estimates import Estimate


class MethodTraits(NamedTuple):
    """The unit of a measure's value, whether that is a spread of skills, and the kinds of pool that it takes.

    A `fitted` spread is that of the skills themselves. Unlike one of ratings, it does not grow with the games played.
    A measure of `amounts` takes `Amounts` in place of the log.
    """

    unit: str
    spread: bool = False
    fitted: bool = False
    pools: tuple[str, ...] = ("matches",)
    amounts: bool = False


class Method(ByName):
    """A measure with its options set."""

    package, kind, function = __name__, "method", "estimate"

    @property
    def traits(self) -> MethodTraits:
        """The traits that the measure's module declares."""
        traits: MethodTraits = self.module.TRAITS
        return traits

    @classmethod
    def spreads(cls) -> list[str]:
        """Return the names of the measures that give a spread of skills, which a verdict can go by."""
        return [name for name in cls.names() if cls(name).traits.spread]

    def __call__(self, data: MatchLog | Amounts | Listed, run: Run) -> Estimate:
        """Apply the measure to a pool's matches, its amounts or its rating list."""
        with one_thread():
            estimate: Estimate = getattr(self.module, self.function)(data, run, **self.options)
        return estimate


class ListMethod(Method):
    """A measure of a rating list or a histogram, with the options that it has for those."""

    function = "estimate_list"
