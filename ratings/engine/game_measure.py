"""Measuring a game by one of the engine's experiments, and storing the estimates as measure rows."""

import dataclasses
import functools
import logging
import shlex

from ratings.common.arguments import as_flags
from ratings.common.progress import task
from ratings.common.ranges import LARGEST, check_ranges
from ratings.common.run import Run
from ratings.defaults import MATCHES, WORK
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import Location, writing
from ratings.store.measures import Key, Measure, measured, save_measures
from ratings.store.recipes import PlayRecipe
from reports.ranking.columns import SELFPLAY
from simulate.agents import agent_options, load_agent
from simulate.core.game import Game
from simulate.estimates import Estimate
from simulate.experiments import NO_LIMIT, Budget, load_experiment
from simulate.play.series import PlayConditions

log = logging.getLogger(__name__)

# A measure plays its matches as it goes, so beside another limit a huge `matches` may stand for "no end".
OPEN_ENDED = {"matches": (1, LARGEST)}
SHORTEST_SEARCH = 2  # iterations, nodes or rollouts; a ladder needs two


class GameMeasure:
    """One measure of one game by self-play, ready to run. Making it plays nothing.

    Attributes:
        agent: The agent that plays.
        key: The key of the measure's row. An experiment that gives several rows adds to the setting of each.
        refusal: The reason why the method does not apply to the game, or None if it does.

    Example:
        job = GameMeasure(game, "forecast", None, budget_for("forecast"), seed=1)
        with Checkpoints(db) as checkpoints:
            rows = job.run(db, Run(seed=1), checkpoints)
    """

    def __init__(
        self, game: Game, method: str, agent: str | None, budget: Budget, seed: int, **options: str | None
    ) -> None:
        """Prepare the measure.

        Args:
            game: The game to measure.
            method: The name of an experiment in `simulate.experiments`.
            agent: The agent that plays, or None for the method's own.
            budget: The limits at which play ends.
            seed: The seed of the matches.
            options: The method's own options, such as `beginner`. None keeps the default.
        """
        self._game = game
        self._budget = budget
        self._seed = seed
        self._options = options
        self._experiment = load_experiment(method, **options)
        usual_agent = load_agent(self._experiment.agent(game))
        self.agent = load_agent(agent) if agent else usual_agent
        setting = "" if self.agent.name == usual_agent.name else self.agent.name
        if self._experiment.own_players and agent:
            setting = self.agent.name
        elif self._experiment.own_players:
            self._experiment = dataclasses.replace(self._experiment, run=self._experiment.own_players)
        self.key = Key(game.name, None, method, setting, SELFPLAY)
        self.refusal = self._experiment.refuses(game, self.agent)

    def shorten_search(self, factor: float) -> None:
        """Let the agent search only `factor` times as long, for a rough figure under the same key. Call it first."""
        if self.agent.budget is None:
            return
        size = agent_options(self.agent.name)[self.agent.budget]
        shorter = max(SHORTEST_SEARCH, round(size * factor))
        if shorter < size:
            self.agent = load_agent(self.agent.name, **{self.agent.budget: shorter})

    @functools.cached_property
    def recipe(self) -> PlayRecipe:
        """The versions, seed and budget that the measure rests on. Reading it trains an agent that has no weights."""
        recipe = PlayRecipe.of(self._game, [self.agent], self._seed, self._budget)
        return dataclasses.replace(recipe, method_version=self._experiment.version)

    @property
    def command(self) -> str:
        """The command that makes the measure again."""
        return shlex.join(["ratings", "measure", self._game.spec, *self._flags()])

    def answered_by(self, stored: Measure | None) -> bool:
        """Whether a stored row is this very measure, played with at least this budget. A sweep's row will do."""
        if stored is None:
            return False
        return dataclasses.replace(PlayRecipe.read(stored.recipe), tapes_of=self.recipe.tapes_of).covers(self.recipe)

    def run(
        self, db: Location, run: Run, checkpoints: Checkpoints, label: str = "", warn: bool = True
    ) -> list[Measure]:
        """Play the matches that `checkpoints` does not hold yet, store the rows, and return them.

        `label` goes before the measure's name in the display of progress. With `warn`, the rows' warnings are logged.
        """
        recipe = self.recipe
        with task(f"{label}{self.key.method} of {self._game.name}") as progress:
            conditions = PlayConditions(self._seed, run.jobs, progress, checkpoints, run.scheduler, recipe.tapes_of)
            estimates = self._experiment.measure(self._game, self.agent, self._budget, conditions)
        rows = [
            measured(self._key_with(setting), estimate, recipe.json(), self.command)
            for setting, estimate in estimates.items()
        ]
        with writing(db) as con:
            save_measures(con, rows)
        if warn:
            _log_warnings(rows)
        return rows

    def skip(self) -> Measure:
        """For a method that does not apply to the game: warn, and return a row with the reason, which is not stored."""
        assert self.refusal is not None
        log.warning("%s does not apply to %s: %s", self.key.method, self.key.game, self.refusal)
        return Measure(self.key, Estimate.undefined(self.refusal, 0, "matches"))

    def _key_with(self, setting: str) -> Key:
        """Return the key of the row for one of the experiment's own settings, such as `beginner=one-ply`."""
        settings = [part for part in (self.key.setting, setting) if part]
        return self.key._replace(setting=",".join(settings))

    def _flags(self) -> list[str]:
        """Spell the method, agent, options, seed and budget as the flags of a command."""
        limits = {name: limit for name, limit in dataclasses.asdict(self._budget).items() if limit != NO_LIMIT}
        agent = None if self._experiment.own_players and not self.key.setting else self.agent.name
        return as_flags(method=self.key.method, agent=agent, **self._options, seed=self._seed, **limits)


def _log_warnings(rows: list[Measure]) -> None:
    for row in rows:
        name = f"{row.key.method}:{row.key.setting}" if row.key.setting else row.key.method
        for warning in row.warnings:
            log.warning("%s of %s: %s", name, row.key.game, warning)


def budget_for(
    method: str, matches: int | None = None, work: int | None = None, precision: float | None = None
) -> Budget:
    """Return the budget of a measure, from the limits that the user gave and the method's usual ones.

    Given `matches` or `precision`, only the limits that are given hold. Otherwise the method's usual budget applies,
    with `work` in place of its usual cap.
    """
    if not (work or precision):
        check_ranges({"matches": matches})
    if not (matches or precision):
        experiment = load_experiment(method)
        work = work or experiment.work or WORK
        precision = experiment.precision
        matches = experiment.matches
    if not matches:
        matches = NO_LIMIT if precision else MATCHES
    return Budget(matches, work, precision)
