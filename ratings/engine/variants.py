"""Measuring the variants of a game on shared tapes, and setting each against the first."""

import contextlib
import dataclasses
import functools
import itertools
import json
import logging
import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ratings.common.arguments import GameSpec, engine_game
from ratings.common.game_names import game_name
from ratings.common.run import Run
from ratings.engine.game_measure import GameMeasure
from ratings.errors import UsageError
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.measures import ESTIMATE_COLUMNS, Key, Measure, measure_frame, stored_measures
from ratings.store.recipes import PlayRecipe
from reports.sweep import DIFFERENCE
from simulate import specs
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import Budget
from simulate.sweeps import Difference, difference, replicated

log = logging.getLogger(__name__)

MOST_OPTIONS = 2

Value = str | int | float | bool


class Variant(NamedTuple):
    """The game `base` with the varied options set to `values`, as they were written."""

    game: Game
    base: str
    values: dict[str, str]


def variants_of(game: GameSpec, vary: Mapping[str, str | Sequence[Value]]) -> list[Variant]:
    """Every combination, with the last option changing fastest. All are loaded now, so that a slip fails at once."""
    if not 1 <= len(vary) <= MOST_OPTIONS:
        raise UsageError(f"vary one option or two, not {len(vary)}, as in --vary target=50,100.")
    text = os.fspath(game)
    head, fixed = specs.game_file(text) or specs.split(game_name(text))
    base, variants = f"{head}:{fixed}".rstrip(":"), dict[str, Variant]()
    for chosen in itertools.product(*itertools.starmap(_written, vary.items())):
        values = dict(zip(vary, chosen, strict=True))
        loaded = engine_game(f"{head}:" + ",".join([fixed, *(f"{key}={value}" for key, value in values.items())]))
        if loaded.name in variants:
            raise UsageError(f"--vary gives {loaded.name} twice. Give each value once.")
        variants[loaded.name] = Variant(loaded, base, values)
    return list(variants.values())


def _written(key: str, values: str | Sequence[Value]) -> list[str]:
    texts = values.split(",") if isinstance(values, str) else [json.dumps(one).strip('"') for one in values]
    if not texts or not all(map(str.strip, texts)):
        raise UsageError(f"--vary {key} lacks a value. Give them between commas, as in --vary {key}=1,2,3.")
    return [text.strip() for text in texts]


class VariantMeasure(GameMeasure):
    """A measure of a variant, on the tapes of the game at its usual options."""

    def __init__(self, variant: Variant, method: str, agent: str | None, budget: Budget, seed: int) -> None:
        super().__init__(variant.game, method, agent, budget, seed)
        self._variant, self._experiment = variant, replicated(self._experiment)

    @functools.cached_property
    def recipe(self) -> PlayRecipe:
        name = self._game.name
        usual = (specs.game_file(name) or specs.split(name))[0]
        return dataclasses.replace(super().recipe, tapes_of=None if usual == name else usual)

    @property
    def command(self) -> str:
        varied = (word for key, value in self._variant.values.items() for word in ("--vary", f"{key}={value}"))
        return shlex.join(["ratings", "sweep", self._variant.base, *varied, *shlex.split(super().command)[3:]])

    def rows(self, db: Location, run: Run, journal: Checkpoints, label: str) -> list[Measure]:
        """Those that an earlier sweep stored from these very matches, or else new ones."""
        if self.refusal:
            log.warning("%s does not apply to %s: %s", self.key.method, self.key.game, self.refusal)
            return [Measure(self.key, Estimate.undefined(self.refusal, 0, "matches"))]
        with writing(db) as con:
            stored = [
                row
                for key, row in stored_measures(con).items()
                if key._replace(setting=self.key.setting) == self.key
                if "replicates" in row.estimate.details and row.recipe == self.recipe.json()
            ]
        whole = stored and len(stored) == stored[0].estimate.details["rows"]
        return stored if whole else sorted(self.run(db, run, journal, label), key=lambda row: row.key.setting)


def compared(variants: Sequence[Variant], measures: Sequence[Sequence[Measure]]) -> pd.DataFrame:
    """One method's rows for each variant, with the options before them and the difference from the first after."""
    rows = [
        (variant, place, row) for variant, own in zip(variants, measures, strict=True) for place, row in enumerate(own)
    ]
    rows.sort(key=lambda row: row[1])  # a method's settings come in the same order for every variant
    first = dict(enumerate(row.estimate for row in measures[0]))
    gaps = [_gap(row.estimate, first.get(place)) for _, place, row in rows]
    options = [{column_for(key): _typed(text) for key, text in variant.values.items()} for variant, _, _ in rows]
    shown = measure_frame(_without_replicates(row) for _, _, row in rows)
    return pd.concat([pd.DataFrame(options), shown, pd.DataFrame(gaps, columns=DIFFERENCE, dtype=float)], axis=1)


def column_for(key: str) -> str:
    """An option's column, which must not be one of the others."""
    return f"option_{key}" if key in (*Key._fields, *ESTIMATE_COLUMNS, *DIFFERENCE) else key


def _gap(row: Estimate, first: Estimate | None) -> Difference:
    if first is None or row.value is None:
        return Difference()
    return Difference(0, 0, 0) if row is first else difference(row, first)


def _typed(text: str) -> Any:
    with contextlib.suppress(ValueError):
        return json.loads(text)
    return text


def _without_replicates(row: Measure) -> Measure:
    details = {name: value for name, value in row.estimate.details.items() if name not in ("replicates", "rows")}
    return row._replace(estimate=row.estimate._replace(details=details))
