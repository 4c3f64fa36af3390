"""The inputs of the two kinds of report: the one on all stored measures, and the one on some pools."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from reports.ranking.columns import Column
from reports.ranking.comparison import Comparison, line_up
from reports.ranking.method_info import without_variants
from reports.verdict import Verdict


class Distribution(NamedTuple):
    """A histogram of a pool's ratings: `counts` has the number of players between each two `edges`.

    `description` says which ratings these are. Where there are no counts, it says why not.
    """

    game: str
    pool: str
    edges: list[float]
    counts: list[float]
    description: str
    command: str


class GameTraits(NamedTuple):
    """A game's number of seats, and whether dice, cards or hidden information bear on its result."""

    seats: int
    chance: bool


@dataclass(frozen=True, eq=False)
class ReportData:
    """All that the report on the stored measures is written from."""

    measures: pd.DataFrame
    ranking: pd.DataFrame
    """The rows of the database's view `ranking`, the most skill first."""
    overview: Comparison
    """The comparison of people's spreads with the measures of skill from self-play."""
    citations: Mapping[str, str]
    """The citation of each published source."""
    traits: Mapping[str, GameTraits]
    """The traits of each game whose rules are known."""
    distributions: Sequence[Distribution]
    reference: pd.DataFrame
    """The games that the forecast was fitted to: `chance, people`, the `share` of choice, and `forecast, low,
    high` as predicted without the game."""
    accuracy: Mapping[str, float]
    """The scores of the forecast on the reference games."""
    own_games: Sequence[str] = ()
    """The games to place among the others: those that the user brought or asked for."""

    @property
    def shown(self) -> pd.DataFrame:
        """The measures without variants, except for the user's games and the rules by which people played."""
        return without_variants(self.measures, but=self.own_games)

    def lined_up(self, columns: Sequence[Column], games: Collection[str] = ()) -> Comparison:
        """Compare some columns without variants, taking the best evidence on each game."""
        return line_up(without_variants(self.measures), columns, games=games)

    def rows(self, column: Column) -> pd.DataFrame:
        """Return a column's usable rows by game, without variants."""
        return self.lined_up([column]).chosen[str(column)]


class PoolMoney(NamedTuple):
    """What the players of a pool of amounts have won."""

    totals: pd.DataFrame
    """The running totals of the busiest players: `player, matches, total`, and `date` if the matches have dates."""
    ahead: float
    """The share of all players who have won more than they lost."""
    has_rake: bool
    """Whether the players as a whole pay something to play."""


class MatchKind(NamedTuple):
    """What a pool's matches say about themselves. The shares of variants and lengths come largest first."""

    are_hands: bool
    variants: Mapping[str | None, float]
    lengths: Mapping[int | None, float]
    most_sides: int = 2


class PoolFiles(NamedTuple):
    """Where a pool came from."""

    files: pd.DataFrame
    """A row for each file: `file, sha256, read, stored, repeats, skipped`."""
    skipped: Sequence[str]
    """A line for each reason why records were skipped."""
    routes: Sequence[str]
    """Each route by which the matches came from a platform, in words."""
    commands: Sequence[str]
    """The commands that load the files. There are none for a pool that did not come from files alone."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PoolData:
    """All that a report says about one pool."""

    name: str
    game: str
    matches: int | None
    """The number of matches that were judged. A rating list has None."""
    players: int
    period: str
    """When the matches were played and how they were chosen, as the end of a sentence."""
    kind: MatchKind
    verdict: Verdict
    """The verdict under the user's own options."""
    by_length: Sequence[Verdict]
    """The verdicts on series of rising length, from a single match on."""
    alternatives: Sequence[Verdict]
    """The verdicts under other reasonable choices. Each names its `choice`."""
    fit: Mapping[str, Any]
    """The details of the spread that the verdict goes by."""
    published: Verdict | None
    """The verdict on the published spread of the same game."""
    money: PoolMoney | None


class PoolDifference(NamedTuple):
    """One pool's figures less another's, each as a value with the ends of its interval. Any of them may be NaN."""

    first: str
    second: str
    share: tuple[float, float, float]
    spread: tuple[float, float, float] | None
    """None unless both spreads are of true skills, since spreads of ratings do not compare across pools."""


@dataclass(frozen=True, eq=False, kw_only=True)
class PoolReportData:
    """All that the report on some pools is written from."""

    pools: Sequence[PoolData]
    differences: Sequence[PoolDifference]
    """The difference between each two of the pools."""
    reference: str | None
    """The pool of chess that the pools are set against, or None for the engines."""
    files: Mapping[str, PoolFiles]
    """Where each pool came from, by its name. The reference is among them."""
    unit: str | None
    """The user's word for one match."""
    note: str | None
    """The user's own remark."""
    command: str
    """The command that writes the report."""
    version: str
    """The version of the program, in words."""
