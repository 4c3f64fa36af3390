"""What a stored measure rests on, and whether that still holds."""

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
from simulate import specs
from simulate.errors import GameError, SpecError
from simulate.game_files import digests

if TYPE_CHECKING:  # the engine imports numba, which published figures can do without
    from simulate.core.agent import Agent
    from simulate.core.game import Game
    from simulate.experiments import Budget


@dataclass(frozen=True, kw_only=True)
class PoolRecipe:
    """What a measure of a pool rests on. A verdict also has the revision of its chess; a published one, only that."""

    revision: int | None = None
    seed: int
    options: Mapping[str, Any] | None = None
    reference_revision: int | None = None
    version: int | None = None  # of the way to judge

    def json(self) -> dict[str, Any]:
        """As it is stored."""
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class PlayRecipe:
    """What engines' matches rest on. `guest` describes a game from a file or OpenSpiel; only a pool has `players`."""

    game_version: int
    agents: Mapping[str, str]  # the edition of each
    seed: int
    guest: Mapping[str, Any] | None = None
    players: int | None = None
    matches: int
    work: int | None = None
    precision: float | None = None
    tapes_of: str | None = None  # for a variant in a sweep: the game whose tapes it shared
    edition: str | None = None  # of the method, where it has one

    @classmethod
    def of(
        cls, game: "Game", agents: Sequence["Agent"], seed: int, budget: "Budget", players: int | None = None
    ) -> Self:
        """The recipe for playing these now."""
        guest: dict[str, Any] | None = None
        if (file := specs.game_file(game.spec)) or game.name.startswith(specs.OPENSPIEL):
            guest = {"seats": int(game.seats), "chance": bool(game.chance)}
            guest |= {"file": file[0], "digest": digests.digest(game.text or "")} if file else {}
        editions = {agent.name: agent.full_version(game) for agent in agents}
        return cls(game_version=game.version, agents=editions, seed=seed, guest=guest, players=players, **vars(budget))

    def json(self) -> dict[str, Any]:
        """As it is stored."""
        unused = ["precision" if self.players else "players"]
        unused += [name for name in ("guest", "tapes_of", "edition") if not vars(self)[name]]
        return {name: value for name, value in vars(self).items() if name not in unused}

    def covers(self, wanted: "PlayRecipe") -> bool:
        """Whether these are the wanted matches, with at least the wanted budget."""
        same = dataclasses.replace(
            wanted, **{name: vars(self)[name] for name in ("players", "matches", "work", "precision")}
        )
        enough = self.matches >= wanted.matches and (self.work or math.inf) >= (wanted.work or math.inf)
        return same == self and enough and (self.precision or 0) <= (wanted.precision or 0)


def played_by(row: Measure, pools: Mapping[str, Pool]) -> PlayRecipe | None:
    """The recipe of the engines' matches behind a row, if there are any."""
    pool = pools.get(row.key.pool or "")
    stored = pool.details.get("recipe", {}) if pool else row.recipe
    return PlayRecipe(**stored) if "game_version" in stored else None


def why_stale(row: Measure, pools: Mapping[str, Pool]) -> str | None:
    """What has changed since the row was made, if anything. A game or an agent that cannot be found has not."""
    if "revision" in row.recipe or "reference_revision" in row.recipe:
        recipe, pool = PoolRecipe(**row.recipe), pools.get(row.key.pool or "")
        if pool and recipe.revision != pool.revision:
            return "its pool"
        if recipe.reference_revision not in (None, *(other.revision for other in pools.values())):
            return "its reference"
    if not (played := played_by(row, pools)):
        return None
    if _other_rules(row.key.game, played):
        return "the game"
    if played.edition and played.edition != _edition(row.estimate.details.get("method", row.key.method)):
        return "the method"
    changed = (name for name, edition in played.agents.items() if _plays_otherwise(name, edition, row.key.game))
    return next((f"the agent {name}" for name in changed), None)


def _edition(method: str) -> str | None:
    from simulate.experiments import load_experiment

    return load_experiment(method).version


def _other_rules(game: str, played: PlayRecipe) -> bool:
    from simulate.game_files import source
    from simulate.games import load_game

    with contextlib.suppress(SpecError, GameError):
        if played.guest and "file" in played.guest:  # only read: opening a database must not run code
            return not digests.is_digest_of(played.guest["digest"], source.read(Path(played.guest["file"])))
        return not specs.game_file(game) and played.game_version != load_game(game).version
    return False


def _plays_otherwise(agent: str, edition: str, game: str) -> bool:
    """Nothing is trained or solved: an edition's weights are looked for among those on disk."""
    from simulate.agents import agent_options, load_agent
    from simulate.learning import weights

    version, _, digest = edition.partition(" ")
    with contextlib.suppress(SpecError):
        given = agent_options(agent).get("weights", "")
        at_hand = weights.digests(game, specs.split(agent)[0], given) if digest else []
        return version != str(load_agent(agent).version) or (bool(at_hand) and digest not in at_hand)
    return False


_PARTS = re.compile(r",(?=(?:draws|system|k|since|until|where|reference|series)=)")  # a value may hold commas too


def one_spelling(options: Mapping[str, Any]) -> dict[str, Any]:
    """The same options. What cannot be parsed stays as it is, and is refused where it is used."""
    spelled = dict(options)
    with contextlib.suppress(RatingsError, SpecError):
        if options.get("draws"):
            spelled["draws"] = options["draws"].lower()
        for flag in ("since", "until"):
            if options.get(flag):
                spelled[flag] = _shortest(flag, options[flag])
        if options.get("system") or options.get("k"):
            spelled |= _system(options.get("system") or "elo", options.get("k", ""))
    return spelled


def respelled(setting: str) -> str:
    """A setting in its one spelling."""
    given = dict(part.split("=", 1) for part in _PARTS.split(setting) if "=" in part)
    options = dict.fromkeys(name for name in given if name in ("skill", "method", "min-games", "draws", "advantage"))
    options |= {"system": None, "k": None} | one_spelling(given)
    return setting_of(options, {"draws": "ordered", "system": "elo", "k": ""}) if given else setting


def _system(spec: str, k: str | float) -> dict[str, str]:
    from ratings.systems import System  # imports numba, which comparisons of published figures can do without

    system = System(spec, k=None if k == "" else k)
    options = system.options | {"k": None}
    with contextlib.suppress(ValueError):
        k = system.options.get("k", "")
        k = ",".join(f"{float(part):.10g}" for part in str(k).split(","))
    changed = ",".join(
        f"{name}={value}" for name, value in options.items() if value not in (None, system.usual.get(name))
    )
    return {"system": f"{system.name}:{changed}".rstrip(":"), "k": "" if k == system.usual.get("k", "") else str(k)}


def _shortest(flag: str, text: str) -> str:
    """The longest period that starts, or for `until` ends, at the same moment."""
    named = period(f"--{flag}", text)
    assert named
    end, moment = (0, named.start) if flag == "since" else (1, named.end - datetime.timedelta(microseconds=1))
    spellings = (str(np.datetime64(moment, unit)) for unit in ("Y", "M", "D", "m", "s", "us"))
    return next((short for short in spellings if (period(flag, short) or named)[end] == named[end]), text)
