"""Running the engine's experiments for the store: their estimates become measure rows."""

import dataclasses
import functools
import logging
import shlex

from ratings.common.arguments import as_flags
from ratings.common.progress import task
from ratings.common.ranges import LARGEST, check_ranges
from ratings.common.run import Run
from ratings.defaults import MATCHES, WORK
from ratings.results.pool_measure import SOURCE
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.measures import Key, Measure, measured, save_measures
from ratings.store.recipes import PlayRecipe
from simulate.agents import load_agent
from simulate.core.game import Game
from simulate.experiments import NO_LIMIT, Budget, load_experiment
from simulate.play.series import PlayConditions

log = logging.getLogger(__name__)

# A measure plays its matches as it goes, so beside another limit a huge `matches` may stand for "no end".
OPEN_ENDED = {"matches": (1, LARGEST)}


class GameMeasure:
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

    @functools.cached_property
    def recipe(self) -> PlayRecipe:
        """Asking for it trains an agent that has no weights yet."""
        recipe = PlayRecipe.of(self._game, [self._agent], self._seed, self._budget)
        return dataclasses.replace(recipe, edition=self._experiment.version)

    def answered_by(self, stored: Measure | None) -> bool:
        """Whether a stored row is this very measure, with at least this budget."""
        return stored is not None and PlayRecipe(**stored.recipe).covers(self.recipe)

    def run(self, db: Location, run: Run, journal: Checkpoints, label: str = "") -> list[Measure]:
        """Play it, going on from what the journal holds, and store its rows."""
        recipe = self.recipe.json()
        with task(f"{label}{self.key.method} of {self._game.name}") as progress:
            conditions = PlayConditions(self._seed, run.jobs, progress, journal, run.scheduler, self.recipe.tapes_of)
            found = self._experiment.measure(self._game, self._agent, self._budget, conditions)
        rows = [measured(self._key(variant), row, recipe, self.command) for variant, row in found.items()]
        with writing(db) as con:
            save_measures(con, rows)
        for key, row in rows:
            for warning in row.details.get("warnings", []):
                log.warning("%s of %s: %s", ":".join(filter(None, (key.method, key.setting))), key.game, warning)
        return rows

    def _key(self, variant: str) -> Key:
        return self.key._replace(setting=",".join(filter(None, (self.key.setting, variant))))

    @property
    def command(self) -> str:
        """What makes the measure again."""
        flags = {"method": self.key.method, "agent": self._agent.name, **self._options, "seed": self._seed}
        flags |= {name: value for name, value in dataclasses.asdict(self._budget).items() if value != NO_LIMIT}
        return shlex.join(["ratings", "measure", self._game.spec, *as_flags(**flags)])


def budget_for(
    method: str, matches: int | None = None, work: int | None = None, precision: float | None = None
) -> Budget:
    """The limits that a user gave, or else the method's usual ones."""
    if not (work or precision):
        check_ranges({"matches": matches})
    if not (matches or precision):
        experiment = load_experiment(method)
        work, precision = work or experiment.work or WORK, experiment.precision
    return Budget(matches or (NO_LIMIT if precision else MATCHES), work, precision)
