"""All that a report is written from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from reports.ranking.columns import Column
from reports.ranking.comparison import Comparison, line_up
from reports.ranking.method_info import without_variants


class Distribution(NamedTuple):
    """How many of a pool's players have a rating between each two `edges`. Without counts, `about` says why."""

    game: str
    pool: str
    edges: list[float]
    counts: list[float]
    about: str
    command: str


class GameTraits(NamedTuple):
    """A game's seats, and whether dice, cards or hidden information bear on its result."""

    seats: int
    chance: bool


@dataclass(frozen=True, eq=False)
class ReportData:
    """Measure rows, their usual comparison, and what else is known of their sources, games and pools."""

    measures: pd.DataFrame
    overview: Comparison
    citations: Mapping[str, str]
    traits: Mapping[str, GameTraits]
    distributions: Sequence[Distribution]
    reference: pd.DataFrame
    """The games that the forecast was fitted to: `spec, chance, people`, the `share` of choice, and `forecast, low,
    high` as predicted without the game."""
    accuracy: Mapping[str, float]
    own_games: Sequence[str] = ()
    """The games to place among the others: those that the user brought or asked for."""

    @property
    def shown(self) -> pd.DataFrame:
        """The measures without variants, but for the user's games and the rules by which people played."""
        return without_variants(self.measures, but=[*self.own_games, *self.reference["spec"]])

    def played_as(self) -> list[str]:
        """A note on each reference game whose people's figure is not for the engine's usual rules."""
        return [
            f"People's spread of {game} is for {spec}, and so is its forecast"
            for game, spec in self.reference["spec"].items()
            if spec != game
        ]

    def lined_up(self, columns: Sequence[Column], games: Collection[str] = ()) -> Comparison:
        """A comparison without variants, which takes the largest pool of each game."""
        return line_up(without_variants(self.measures), columns, games=games, largest_pool=True)

    def rows(self, column: Column) -> pd.DataFrame:
        """A column's usable rows by game, without variants."""
        return self.lined_up([column]).chosen[str(column)]


class PoolMoney(NamedTuple):
    """The busiest players' running `totals`, as `player, matches, total` and any `date`; and the share `ahead`."""

    totals: pd.DataFrame
    ahead: float


@dataclass(frozen=True, eq=False)
class PoolData:
    """What the report on a pool shows.

    `verdicts` has a row per `choice`, the verdict as given first, and `others` one per other pool or source of the same
    game. Both have the columns `value, low, high` of the chess share, and one for each of a verdict's details.
    """

    name: str
    game: str
    matches: int | None  # None for a rating list
    players: int
    period: str
    loads: pd.DataFrame  # file, sha256, read, added, duplicates, skipped
    skipped: Sequence[str]
    verdicts: pd.DataFrame
    others: pd.DataFrame
    commands: Sequence[str]
    gathered: Sequence[str] = ()  # each route by which it came from a platform, in words
    money: PoolMoney | None = None

    @property
    def verdict(self) -> pd.Series:
        """As given."""
        return self.verdicts.iloc[0]
