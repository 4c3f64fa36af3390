"""The variants of a game in a sweep, and measuring them on shared tapes (the same dice and deals)."""

import dataclasses
import functools
import itertools
import json
import math
import os
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ratings.common.arguments import GameSpec, as_flags, engine_game
from ratings.common.game_names import game_name
from ratings.common.run import Run
from ratings.engine.game_measure import GameMeasure
from ratings.errors import UsageError
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.measures import Measure, stored_measures
from ratings.store.recipes import PlayRecipe
from simulate import specs
from simulate.core.game import Game
from simulate.experiments import Budget
from simulate.sweeps import replicated

MOST_OPTIONS = 2
MOST_VARIANTS = 400
_CHOICES = ("td", "mcts")  # the players between which a measure chooses, in a game that it cannot solve

Value = str | int | float | bool


class Variant(NamedTuple):
    """A game at one combination of the values that a sweep varies.

    Attributes:
        game: The loaded game.
        base: The game as the user named it, with its fixed options and without the varied ones.
        values: The value of each varied option, as it is written in a command.
    """

    game: Game
    base: str
    values: dict[str, str]


def variants_of(game: GameSpec, vary: Mapping[str, str | Sequence[Value]]) -> list[Variant]:
    """Load the game at every combination of the values in `vary`, with the last option changing fastest.

    All are loaded before any is played, so that a mistake fails at once.
    """
    if not 1 <= len(vary) <= MOST_OPTIONS:
        raise UsageError(f"vary one option or two, not {len(vary)}, as in --vary target=50,100.")
    spec = os.fspath(game)
    name, fixed_options = specs.game_file(spec) or specs.split(game_name(spec))
    base = f"{name}:{fixed_options}" if fixed_options else name
    value_lists = [_written_values(option, values) for option, values in vary.items()]
    count = math.prod(map(len, value_lists))
    if count > MOST_VARIANTS:
        raise UsageError(f"--vary makes {count:,} variants, and the limit is {MOST_VARIANTS}. Give fewer values.")
    variants: dict[str, Variant] = {}
    for combination in itertools.product(*value_lists):
        values = dict(zip(vary, combination, strict=True))
        varied_options = ",".join(f"{option}={value}" for option, value in values.items())
        loaded = engine_game(f"{base},{varied_options}" if fixed_options else f"{name}:{varied_options}")
        if loaded.name in variants:
            raise UsageError(f"--vary gives {loaded.name} twice. Give each value once.")
        variants[loaded.name] = Variant(loaded, base, values)
    return list(variants.values())


def _written_values(option: str, values: str | Sequence[Value]) -> list[str]:
    """Return an option's values as they are written in a command, where True is `true`."""
    texts = values.split(",") if isinstance(values, str) else [json.dumps(value).strip('"') for value in values]
    texts = [text.strip() for text in texts]
    if not texts or "" in texts:
        raise UsageError(f"--vary {option} lacks a value. Give them between commas, as in --vary {option}=1,2,3.")
    return texts


def player_of(row: Measure) -> str:
    """Name the agent that a measure chose for a row, without its options. The name is empty if it chose none."""
    return specs.split(row.estimate.details.get("agent", ""))[0]


class VariantMeasure(GameMeasure):
    """One measure of one variant, played on the tapes of the game at its default options.

    Its rows also hold jackknife replicates, from which the difference between two variants gets its interval.
    """

    def __init__(self, variant: Variant, method: str, agent: str | None, budget: Budget, seed: int) -> None:
        super().__init__(variant.game, method, agent, budget, seed)
        self._variant = variant
        self._experiment = replicated(self._experiment)
        self._first: Variant | None = None  # the variant whose kind of player this one keeps to
        self._like: str | None = None

    def follow(self, first: Variant, rows: Sequence[Measure]) -> None:
        """Keep to the kind of player that the measure chose for the `first` variant, which has these rows.

        Otherwise a difference might come from the players, and not from the rules.
        """
        own_players = self._experiment.own_players
        if own_players and not self.key.setting and player_of(rows[0]) in _CHOICES:
            self._first = first
            self._like = player_of(rows[0])
            run = functools.partial(own_players, like=self._like)
            self._experiment = replicated(dataclasses.replace(self._experiment, run=run))

    @functools.cached_property
    def recipe(self) -> PlayRecipe:
        """What the measure rests on, including the game whose tapes it shares."""
        default_game, _ = specs.game_file(self._game.name) or specs.split(self._game.name)
        if default_game == self._game.name:
            return super().recipe
        return dataclasses.replace(super().recipe, tapes_of=default_game)

    @property
    def command(self) -> str:
        """The smallest sweep that makes the measure again: of this variant, after any that it follows."""
        words = ["ratings", "sweep", self._variant.base]
        for option, value in self._variant.values.items():
            values = dict.fromkeys([self._first.values[option], value] if self._first else [value])
            words += as_flags(vary=f"{option}={','.join(values)}")
        return shlex.join([*words, *self._flags()])

    def rows(self, db: Location, run: Run, checkpoints: Checkpoints, label: str) -> list[Measure]:
        """Return the measure's rows, ordered by setting. They are played unless an earlier sweep has stored them."""
        if self.refusal:
            return [self.skip()]
        stored = self._stored_rows(db)
        is_whole = stored and len(stored) == stored[0].estimate.details["rows"]  # none has been replaced since
        if is_whole and not self._has_other_player(stored[0]):
            return stored
        return sorted(self.run(db, run, checkpoints, label), key=lambda row: row.key.setting)

    def _has_other_player(self, row: Measure) -> bool:
        """Tell whether a row is by another kind of player than the one to keep to, and not because that failed."""
        if self._like is None or player_of(row) not in _CHOICES:
            return False
        has_failed = self._like == "td" and "fallback" in row.estimate.details
        return player_of(row) != self._like and not has_failed

    def _stored_rows(self, db: Location) -> list[Measure]:
        """Find the rows, of any setting, that a sweep stored from these very matches."""
        with writing(db) as con:
            stored = stored_measures(con)
        rows = []
        for key, row in stored.items():
            is_this_measure = key._replace(setting=self.key.setting) == self.key
            if is_this_measure and "replicates" in row.estimate.details and row.recipe == self.recipe.json():
                rows.append(row)
        return rows
