"""The chess that games are set against: a pool that the user names, or else the engines'."""

import dataclasses

import numpy as np

from ratings.benchmark.assumptions import MEASURED_AS, Assumption
from ratings.benchmark.chess_players import FittedChess, Ladder
from ratings.benchmark.chess_share import Engines
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.engine.selfplay_pools import ladder_pool
from ratings.loading import routes
from ratings.loading.published import published_measures
from ratings.methods import Method
from ratings.methods.horizon import usual_fit
from ratings.results import hidden_skill
from ratings.store.conditions import read_conditions
from ratings.store.database import Location, reading
from ratings.store.matches import Selection, read_log
from ratings.store.measures import Measure
from ratings.store.pools import find_pool
from ratings.store.recipes import PoolRecipe
from simulate.play.population import agent_of

VERDICT_VERSION = 2  # rises when the same spread may get another verdict, so that a study judges it again


class Reference:
    """Without a `name` it is the engines, who play first if the database lacks their pool."""

    def __init__(self, db: Location, name: str | None, run: Run) -> None:
        engines = ladder_pool(db, run) if name is None else None
        with reading(db) as con:
            self.pool = engines or find_pool(con, name or "")
            self._log, self._players, *_ = read_log(con, self.pool, Selection())
            conditions = read_conditions(con, self.pool, Selection())
        self.db, self.name, self._run = db, name, run
        self.is_narrow = name is not None and bool(
            routes.bias(self.pool) or hidden_skill.selection(self._log, conditions, np.inf)
        )
        self._chess: dict[str, FittedChess | Engines] = {}

    def chess(self, method: Method) -> FittedChess | Engines:
        """Its players. For a game whose skills are followed over time, or one of amounts, they are of one moment."""
        at_one_moment = method.name in ("drifting", "edge")
        fit = "engines" if self.name is None else usual_fit(self._log) if at_one_moment else "latent"
        if fit not in self._chess:
            self._chess[fit] = self._engines() if self.name is None else self._fitted(self.name, fit)
        return self._chess[fit]

    def recipe(self, spread: PoolRecipe) -> PoolRecipe:
        """What a verdict on that spread rests on."""
        return dataclasses.replace(spread, reference_revision=self.pool.revision, version=VERDICT_VERSION)

    def described(self, assumed: Assumption) -> str:
        """What was assumed, in words."""
        if self.name is not None:
            return f"chess as in {self.name}; {assumed.words}"
        source = assumed.anchor.source
        return f"engine chess as wide as {source}'s ({_human_chess(source):g}); {assumed.words}"

    def _fitted(self, name: str, fit: str) -> FittedChess:
        advantage = not hidden_skill.ordered_by_result(self._log)
        with task(f"{fit} of the reference {name}"):
            return FittedChess.to(self._log, name, self._run, Method(fit, advantage=advantage))

    def _engines(self) -> Engines:
        rungs = np.unique([agent_of(player) for player in self._players], return_inverse=True)[1]
        return Engines(Ladder.of(self._log, rungs), {source: _human_chess(source) for source in MEASURED_AS})


def published_spreads(source: str) -> list[Measure]:
    """A published source's spreads."""
    wanted = source, MEASURED_AS[source].name
    return [row for row in published_measures() if (row.key.source, row.key.method) == wanted]


def _human_chess(source: str) -> float:
    return next(row.estimate.value or 0 for row in published_spreads(source) if row.key.game == "chess")
