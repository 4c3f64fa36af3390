"""How a stored measure was made, and whether it is still up to date.

A measure's *recipe* records its seed, options and input. Its *setting* is the part of its key that tells variants of a
method apart. Settings have one standard spelling, so that options which mean the same share a row.
"""

import contextlib
import dataclasses
import datetime
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ratings.common.periods import period
from ratings.errors import RatingsError
from ratings.store.measures import Measure, setting_of
from ratings.store.pools import Pool
from ratings.store.versions import is_todays
from reports.ranking.columns import SHIPPED
from simulate import specs
from simulate.errors import GameError, SpecError
from simulate.game_files import source

if TYPE_CHECKING:  # the engine imports numba, which published figures can do without
    from simulate.core.agent import Agent
    from simulate.core.game import Game
    from simulate.experiments import Budget

# Raise one of these when the same data may give another figure. Rows of another version are then stale.
# The view `ranking` holds VERDICT_VERSION, so raising that is a change of the schema: see the architecture in docs/.
MEASURE_VERSION = 2  # of the measures of a pool, such as its spread
VERDICT_VERSION = 3  # of the way to judge a spread; raise it whenever MEASURE_VERSION rises

_FIRST_VERSION = 1  # a stored recipe does not name this version

# The fields of a `PlayRecipe` that are stored under other keys.
_STORED_KEYS = {"external_game": "guest", "method_version": "edition"}

# The commas that separate the options of a setting. A value may hold commas too.
_BETWEEN_OPTIONS = re.compile(r",(?=(?:draws|system|k|since|until|where|reference|series)=)")
_LEADING_OPTIONS = ("skill", "method", "min-games", "draws", "advantage")


@dataclass(frozen=True, kw_only=True)
class PoolRecipe:
    """What a measure of a pool rests on.

    `revision` is the pool's, and None for a published figure. Only a verdict has `reference_revision`, the revision of
    the pool of chess that it was judged against. `version` is `VERDICT_VERSION` for a verdict, else `MEASURE_VERSION`.
    """

    revision: int | None = None
    seed: int
    options: Mapping[str, Any] | None = None
    reference_revision: int | None = None
    version: int = MEASURE_VERSION

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> Self:
        """Build a recipe from its stored form."""
        return cls(**{"version": _FIRST_VERSION, **stored})

    def json(self) -> dict[str, Any]:
        """Return the stored form of the recipe."""
        stored = {name: value for name, value in vars(self).items() if value is not None}
        if self.version == _FIRST_VERSION:
            del stored["version"]
        return stored


@dataclass(frozen=True, kw_only=True)
class PlayRecipe:
    """What a series of matches between engines rests on."""

    game_version: int
    agents: Mapping[str, str]  # each agent's version, by its name
    seed: int
    external_game: Mapping[str, Any] | None = None  # the traits of a game from a file or from OpenSpiel
    players: int | None = None  # only a self-play pool has these
    matches: int
    work: int | None = None
    precision: float | None = None
    tapes_of: str | None = None  # for a variant in a sweep: the game whose tapes it shared
    method_version: str | None = None

    @classmethod
    def of(
        cls, game: "Game", agents: Sequence["Agent"], seed: int, budget: "Budget", players: int | None = None
    ) -> Self:
        """Return the recipe for playing a game with today's rules and agents."""
        return cls(
            game_version=game.version,
            agents={agent.name: agent.full_version(game) for agent in agents},
            seed=seed,
            external_game=_external_traits(game),
            players=players,
            **vars(budget),
        )

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> Self:
        """Build a recipe from its stored form."""
        fields = {key: field for field, key in _STORED_KEYS.items()}
        return cls(**{fields.get(key, key): value for key, value in stored.items()})

    def json(self) -> dict[str, Any]:
        """Return the stored form of the recipe."""
        fields = dict(vars(self))
        del fields["precision" if self.players else "players"]
        for optional in ("external_game", "tapes_of", "method_version"):
            if not fields[optional]:
                del fields[optional]
        return {_STORED_KEYS.get(field, field): value for field, value in fields.items()}

    def covers(self, wanted: "PlayRecipe") -> bool:
        """Return whether this recipe plays the wanted matches, with at least the wanted budget."""
        on_this_budget = dataclasses.replace(
            wanted, players=self.players, matches=self.matches, work=self.work, precision=self.precision
        )
        return (
            on_this_budget == self
            and self.matches >= wanted.matches
            and (self.work or math.inf) >= (wanted.work or math.inf)
            and (self.precision or 0) <= (wanted.precision or 0)
        )


def _external_traits(game: "Game") -> dict[str, Any] | None:
    """Describe a game that is not built in, so that a report need not load it. Return None for a built-in game."""
    traits = {"seats": int(game.seats), "chance": bool(game.chance)}
    if file := specs.game_file(game.spec):
        return traits | {"file": file[0], "digest": source.digest(game.text or "")}
    if game.name.startswith(specs.OPENSPIEL):
        return traits
    return None


def played_by(row: Measure, pools: Mapping[str, Pool]) -> PlayRecipe | None:
    """Return the recipe of the engines' matches behind a measure, or None if it rests on none."""
    pool = pools.get(row.key.pool or "")
    stored = pool.details.get("recipe", {}) if pool else row.recipe
    return PlayRecipe.read(stored) if "game_version" in stored else None


def why_stale(row: Measure, pools: Mapping[str, Pool]) -> str | None:
    """Name what has changed since a measure was made, such as "its pool", or return None if it is up to date.

    A game or an agent that cannot be found counts as unchanged.
    """
    if "revision" in row.recipe or "reference_revision" in row.recipe:
        change = _change_in_pools(PoolRecipe.read(row.recipe), pools.get(row.key.pool or ""), pools)
        if change:
            return change
    played = played_by(row, pools)
    if played is None:
        return None
    if _rules_changed(row.key.game, played):
        return "the game"
    method = row.estimate.details.get("method", row.key.method)
    if played.method_version and not is_todays("method", method, played.method_version):
        return "the method"
    for agent, version in played.agents.items():
        if row.key.source == SHIPPED:  # it was played elsewhere, so the weights that are kept here have no bearing
            version = version.partition(" ")[0]
        if _agent_changed(agent, version, row.key.game):
            return f"the agent {agent}"
    return None


def _change_in_pools(recipe: PoolRecipe, measured: Pool | None, pools: Mapping[str, Pool]) -> str | None:
    """Name what has changed about the measured pool, the reference or the method, if anything has."""
    if measured and recipe.revision != measured.revision:
        return "its pool"
    is_verdict = recipe.reference_revision is not None
    if is_verdict and all(pool.revision != recipe.reference_revision for pool in pools.values()):
        return "its reference"
    current_version = VERDICT_VERSION if is_verdict else MEASURE_VERSION
    if recipe.version != current_version:
        return "the method"
    return None


def _rules_changed(game: str, played: PlayRecipe) -> bool:
    """Return whether a game's rules differ from those that were played. A game file is read, and never run."""
    with contextlib.suppress(SpecError, GameError):
        if played.external_game and "file" in played.external_game:
            text = source.read(Path(played.external_game["file"]))
            return not source.is_digest_of(played.external_game["digest"], text)
        if not specs.game_file(game):
            return not is_todays("game", game, played.game_version)
    return False


def _agent_changed(agent: str, full_version: str, game: str) -> bool:
    """Return whether an agent has a new version or new weights. Weights are looked for on disk, and never trained."""
    version, _, digest = full_version.partition(" ")
    with contextlib.suppress(SpecError):
        if not is_todays("agent", agent, version):
            return True
        if digest:
            from simulate.agents import agent_options
            from simulate.learning import weights

            weights_option = agent_options(agent).get("weights", "")
            on_disk = weights.digests(game, specs.split(agent)[0], weights_option)
            return bool(on_disk) and digest not in on_disk
    return False


def one_spelling(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options of a measure in their standard spelling.

    An option that cannot be parsed stays as it is, and is refused where it is used.
    """
    spelled = dict(options)
    with contextlib.suppress(RatingsError, SpecError):
        if options.get("draws"):
            spelled["draws"] = options["draws"].lower()
        for flag in ("since", "until"):
            if options.get(flag):
                spelled[flag] = _shortest_date(flag, options[flag])
        if options.get("system") or options.get("k"):
            spelled |= _system_and_k(options.get("system") or "elo", options.get("k", ""))
    return spelled


def respelled(setting: str) -> str:
    """Return a setting, such as `system=elo:k=32.0`, in its standard spelling, `k=32`."""
    options = dict(part.split("=", 1) for part in _BETWEEN_OPTIONS.split(setting) if "=" in part)
    if not options:
        return setting
    order = [*(name for name in options if name in _LEADING_OPTIONS), "system", "k"]
    ordered = dict.fromkeys(order) | one_spelling(options)
    return setting_of(ordered, {"draws": "ordered", "system": "elo", "k": ""})


def _system_and_k(spec: str, k: str | float) -> dict[str, str]:
    """Spell a rating system with only the options that differ from its defaults, and its K apart from them."""
    from ratings.systems import System  # imports numba, which comparisons of published figures can do without

    system = System(spec, k=None if k == "" else k)
    changed = ",".join(
        f"{name}={value}"
        for name, value in system.options.items()
        if name != "k" and value not in (None, system.usual.get(name))
    )
    standard_k = system.options.get("k", "")
    with contextlib.suppress(ValueError):  # K may be a word, or a list of numbers
        standard_k = ",".join(f"{float(part):.10g}" for part in str(standard_k).split(","))
    if standard_k == system.usual.get("k", ""):
        standard_k = ""
    return {"system": f"{system.name}:{changed}" if changed else system.name, "k": str(standard_k)}


def _shortest_date(flag: str, text: str) -> str:
    """Return the shortest date that starts at the same moment as `text`, or for `until` that ends at it."""

    def bound(date: str) -> datetime.datetime:
        span = period(f"--{flag}", date)
        assert span
        return span.start if flag == "since" else span.end - datetime.timedelta.resolution

    moment = bound(text)
    for unit in ("Y", "M", "D", "m", "s", "us"):
        shorter = str(np.datetime64(moment, unit))
        if bound(shorter) == moment:
            return shorter
    return text
