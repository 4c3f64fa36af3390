"""Running the engine for the store: experiments become measure rows, and populations become pools."""

import dataclasses
import logging
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ingest import batches
from ratings.defaults import MATCHES, PLAYERS
from ratings.errors import UsageError
from ratings.progress import task
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.loader import load
from ratings.store.measures import Key, Measure, measured, save_measures
from ratings.store.pools import Pool, all_pools
from simulate.agent import Agent
from simulate.agents import load_agent
from simulate.experiments import NO_LIMIT, Budget, load_experiment
from simulate.games import load_game
from simulate.match import WAS_CAPPED
from simulate.population import Season, ladder, season
from simulate.protocol import Game
from simulate.series import Conditions

log = logging.getLogger(__name__)

SOURCE = "selfplay"
BATCH = 100_000


class Trial:
    """One simulation-based measure of one game, ready to run. `options` are the method's own."""

    def __init__(
        self, game: Game, method: str, agent: str | None, budget: Budget, seed: int, **options: str | None
    ) -> None:
        self._game, self._budget, self._seed, self._options = game, budget, seed, options
        self._experiment = load_experiment(method, **options)
        usual = load_agent(self._experiment.agent(game))
        self._agent = load_agent(agent) if agent else usual
        self.key = Key(game.name, None, method, "" if self._agent.name == usual.name else self._agent.name, SOURCE)
        self.refusal = self._experiment.refuses(game, self._agent)

    def answered_by(self, stored: Measure | None) -> bool:
        """Whether a stored row is this very measure, with at least this budget."""
        recipe, budget = stored.recipe if stored else {}, self._budget
        if recipe | dataclasses.asdict(budget) != self._recipe():
            return False
        enough = recipe["matches"] >= budget.matches and (recipe["work"] or np.inf) >= (budget.work or np.inf)
        return bool(enough and (recipe["precision"] or 0) <= (budget.precision or 0))

    def run(self, db: Location, jobs: int | None, label: str = "") -> list[Measure]:
        """Play it, going on from any checkpoints, and store its rows."""
        recipe = self._recipe()
        with Checkpoints(db) as journal:
            with task(f"{label}{self.key.method} of {self._game.name}") as progress:
                conditions = Conditions(self._seed, jobs, progress, journal)
                found = self._experiment.measure(self._game, self._agent, self._budget, conditions)
            rows = [measured(self._key(variant), row, recipe, self._command()) for variant, row in found.items()]
            with writing(db) as con:
                save_measures(con, rows)
        for key, row in rows:
            for warning in row.details.get("warnings", []):
                log.warning("%s of %s: %s", ":".join(filter(None, (key.method, key.setting))), key.game, warning)
        return rows

    def _key(self, variant: str) -> Key:
        return self.key._replace(setting=",".join(filter(None, (self.key.setting, variant))))

    def _recipe(self) -> dict[str, Any]:
        return _recipe(self._game, [self._agent], self._seed) | dataclasses.asdict(self._budget)

    def _command(self) -> str:
        flags = {"method": self.key.method, "agent": self._agent.name, **self._options, "seed": self._seed}
        flags |= {name: value for name, value in dataclasses.asdict(self._budget).items() if value != NO_LIMIT}
        words = [word for name, value in flags.items() if value is not None for word in (f"--{name}", str(value))]
        return shlex.join(["ratings", "measure", self._game.name, *words])


def chess_pool(db: Location, seed: int, jobs: int | None) -> Pool:
    """The pool `selfplay/chess`, whoever played it. Where there is none by today's rules, the usual ladder plays it."""
    chess = load_game("chess")
    with writing(db) as con:
        pool = all_pools(con).get(f"{SOURCE}/{chess.name}")
    if pool and pool.details.get("recipe", {}).get("game_version") == chess.version:
        return pool
    return selfplay_pool(db, chess, [*map(load_agent, ladder(chess, PLAYERS))], PLAYERS, MATCHES, seed, jobs)


def selfplay_pool(
    db: Location, game: Game, agents: Sequence[Agent], players: int, matches: int, seed: int, jobs: int | None
) -> Pool:
    """The pool `selfplay/GAME` for this recipe. A pool from another recipe is replaced, with its measures."""
    name, recipe = f"{SOURCE}/{game.name}", _recipe(game, agents, seed) | {"players": players, "matches": matches}
    with writing(db) as con:
        pool = all_pools(con).get(name)
    if pool and pool.source != SOURCE:
        raise UsageError(f"the pool '{name}' holds results that you loaded. Rename it with 'ratings pools rename'.")
    if pool and pool.details.get("recipe") == recipe:
        return pool
    with Checkpoints(db) as journal:
        with task(f"Self-play in {game.name}") as progress:
            played = season(game, agents, players, matches, Conditions(seed, jobs, progress, journal))
        details = {"recipe": recipe, "capped_share": float(played.outcomes.facts[:, WAS_CAPPED].mean())}
        origin = batches.Origin(SOURCE, _batches(game, played))
        load(db, [origin], pool=name, game=game.name, source=SOURCE, details=details, replace=True)
    with writing(db) as con:
        return all_pools(con)[name]


def _recipe(game: Game, agents: Sequence[Agent], seed: int) -> dict[str, Any]:
    editions = {agent.name: agent.edition(game) for agent in agents}
    return {"game_version": game.version, "agents": editions, "seed": seed}


def _batches(game: Game, played: Season) -> Iterator[pa.RecordBatch]:
    names, seats = pa.array(played.players), np.arange(game.seats)
    for first in range(0, len(played.seating), BATCH):
        seating, payoffs = played.seating[first : first + BATCH], played.outcomes.payoffs[first : first + BATCH]
        count = len(seating)
        players = {
            "player": names.take(seating.ravel()),
            "seat": np.tile(seats + 1, count),
            "team": np.tile(seats % game.sides + 1, count) if game.teams else None,
            "place": 1 + (payoffs[:, None, : game.sides] > payoffs[:, :, None]).sum(axis=2).ravel(),
            "score": payoffs.ravel(),
        }
        yield batches.matches(np.full(count, game.seats), players, match_id=np.arange(first, first + count) + 1)
