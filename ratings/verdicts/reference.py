"""The chess that games are set against: a pool that the user names, or else the engines'."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from ratings.benchmark.assumptions import MEASURED_AS, Assumption
from ratings.benchmark.chess_players import FittedChess, Ladder
from ratings.benchmark.chess_share import Engines
from ratings.benchmark.known_chess import shipped_engines
from ratings.common.progress import task
from ratings.common.run import Run
from ratings.engine.chess_ladder import is_standard_ladder, ladder_pool
from ratings.errors import UsageError
from ratings.loading import routes
from ratings.loading.published import published_measures
from ratings.methods import Method
from ratings.methods.horizon import usual_fit
from ratings.results import hidden_skill
from ratings.results.frames import FrameOptions, load_frame
from ratings.results.pool_matches import read_telling_matches
from ratings.store.database import Location, ScratchDatabase, locate, reading
from ratings.store.matches import Selection
from ratings.store.measures import Measure
from ratings.store.pools import find_pool
from ratings.store.recipes import VERDICT_VERSION, PoolRecipe
from simulate.estimates import Caution
from simulate.play.population import agent_of

NARROW_REFERENCE = Caution(
    "the reference is itself a selected pool, which narrows chess and so favours skill. "
    "Compare the verdict without --reference"
)


class Reference:
    """The chess of a verdict. Without a pool's `name` it is the engines', whose games are stored in `db`."""

    def __init__(self, db: Location, name: str | None, run: Run) -> None:
        self.db = db
        self.name = name
        self._run = run
        self._fitted_chess: dict[str, FittedChess] = {}
        if name is None:
            self.pool = ladder_pool(db, run)
        with reading(db) as con:
            if name is not None:
                self.pool = find_pool(con, name)
            self._log, self._players, _, conditions = read_telling_matches(con, self.pool, Selection())
        self.cautions: list[Caution] = []
        """The cautions that every verdict against this chess carries."""
        is_narrow_crawl = routes.bias(self.pool) and not conditions.stands_for_site
        if name is not None and (is_narrow_crawl or hidden_skill.signs_of_selection(self._log, conditions, np.inf)):
            self.cautions.append(NARROW_REFERENCE)

    def chess(self, method: Method) -> FittedChess | Engines:
        """Return the chess players to set a game against, given the method that measures the game.

        Where that method gives skills at one moment, so does the fit to a pool of chess.
        """
        if self.name is None:
            return self.engines
        fit = usual_fit(self._log) if method.name in ("drifting", "edge") else "latent"
        if fit not in self._fitted_chess:
            advantage = not hidden_skill.ordered_by_result(self._log)
            with task(f"{fit} of the reference {self.name}"):
                fitted = FittedChess.to(self._log, self.name, self._run, Method(fit, advantage=advantage))
            self._fitted_chess[fit] = fitted
        return self._fitted_chess[fit]

    def recipe(self, spread: PoolRecipe) -> PoolRecipe:
        """Extend the recipe of a spread to that of a verdict on it against this chess."""
        return dataclasses.replace(spread, reference_revision=self.pool.revision, version=VERDICT_VERSION)

    def described(self, assumed: Assumption) -> str:
        """Say in words which chess this is, and how it was played and measured."""
        if self.name is not None:
            return f"chess as in {self.name}; {assumed.words}"
        source = assumed.anchor.source
        return f"engine chess as wide as {source}'s ({_human_chess_by_source()[source]:g}); {assumed.words}"

    @functools.cached_property
    def engines(self) -> Engines:
        """The pool as a ladder of engines. For the shipped games, all that can be is known beforehand."""
        if is_standard_ladder(self.pool):
            return shipped_engines(_human_chess_by_source())
        return self.fitted_engines()

    def fitted_engines(self) -> Engines:
        """Fit a ladder of engines to the pool, with nothing known beforehand."""
        _, rung_of_player = np.unique([agent_of(player) for player in self._players], return_inverse=True)
        return Engines(Ladder.of(self._log, rung_of_player), _human_chess_by_source(), widths={}, curves={})


def read_reference(store: Location, reference: str | pd.DataFrame | None, run: Run, db: Location) -> Reference:
    """Find the chess that a caller's `reference` names, for the pools in `store`.

    Where `store` only holds a caller's frame, the database `db` is opened if it is given or holds the reference.
    """
    if isinstance(reference, pd.DataFrame):
        if not isinstance(store, ScratchDatabase):
            raise UsageError(
                "a pool's verdict is stored, so its reference must be a pool too. Load it with ingest_file."
            )
        (name,) = load_frame(reference, "reference", FrameOptions("chess"), store)
        return Reference(store, name, run)
    if reference is None and db is None:
        return Reference(store, None, run)
    return Reference(locate(db), reference, run)


def published_spreads(source: str) -> list[Measure]:
    """Return the rows of a published source that give a game's spread of ratings."""
    wanted = source, MEASURED_AS[source].name
    return [row for row in published_measures() if (row.key.source, row.key.method) == wanted]


def _human_chess_by_source() -> dict[str, float]:
    """Return the spread of people's chess in each published source."""
    rows = (row for source in MEASURED_AS for row in published_spreads(source))
    return {row.key.source: row.estimate.value or 0 for row in rows if row.key.game == "chess"}
