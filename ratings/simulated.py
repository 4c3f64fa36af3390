"""Running the engine for the store: experiments become measure rows, and populations become pools."""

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
from simulate.experiments import Budget, load_experiment
from simulate.games import load_game
from simulate.match import WAS_CAPPED
from simulate.population import Season, ladder, season
from simulate.protocol import Game
from simulate.series import Conditions

SOURCE = "selfplay"
BATCH = 100_000


class Trial:
    """One simulation-based measure of one game, ready to run."""

    def __init__(self, game: Game, method: str, agent: str | None, budget: Budget, seed: int) -> None:
        self._game, self._budget, self._seed = game, budget, seed
        self._experiment = load_experiment(method)
        self._agent = load_agent(agent or self._experiment.agent)
        setting = "" if self._agent.name == self._experiment.agent else self._agent.name
        self.key = Key(game.name, None, method, setting, SOURCE)
        self.refusal = self._experiment.refuses(game, self._agent)
        self._recipe = _recipe(game, [self._agent], seed) | {"matches": budget.matches, "work": budget.work}

    def answered_by(self, stored: Measure | None) -> bool:
        """Whether a stored row is this very measure, with at least this budget."""
        recipe, budget = stored.recipe if stored else {}, self._budget
        if recipe | {"matches": budget.matches, "work": budget.work} != self._recipe:
            return False
        return bool(recipe["matches"] >= budget.matches and (recipe["work"] or np.inf) >= (budget.work or np.inf))

    def run(self, db: Location, jobs: int | None, label: str = "") -> Measure:
        """Play it, going on from any checkpoints, and store the row."""
        words = ["ratings", "measure", self._game.name, "--method", self.key.method, "--agent", self._agent.name]
        words += ["--matches", str(self._budget.matches), "--seed", str(self._seed)]
        words += ["--work", str(self._budget.work)] if self._budget.work else []
        with Checkpoints(db) as journal:
            with task(f"{label}{self.key.method} of {self._game.name}") as progress:
                conditions = Conditions(self._seed, jobs, progress, journal)
                estimate = self._experiment.run(self._game, self._agent, self._budget, conditions)
            row = measured(self.key, estimate, self._recipe, shlex.join(words))
            with writing(db) as con:
                save_measures(con, [row])
        return row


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
    return {"game_version": game.version, "agents": {agent.name: agent.version for agent in agents}, "seed": seed}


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
