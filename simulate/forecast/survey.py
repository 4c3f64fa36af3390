"""Matches that are gone through once they are played, to count their choices and weigh them against chance."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from scipy.special import ndtri, stdtrit

from simulate.agents import agent_options, load_agent
from simulate.compiler.jit import Floats, Ints
from simulate.core.agent import Agent
from simulate.core.external_game import cost_of
from simulate.core.game import NO_MOVE, Game
from simulate.core.rng import key_for, number_at
from simulate.estimates import DRAWS
from simulate.forecast.steps import VARIANCES, Effort, Probe, add_variances
from simulate.forecast.turns import COUNTS, TURNS, TurnTree, count_choices
from simulate.play.match import NOTED, WORK, Outcomes, Table
from simulate.play.series import PlayConditions, Series, run

VERSION = 1  # rises whenever a survey would count differently
PILOT = 32  # random matches, to learn their length
PLAYING, SAMPLING = 3e6, 2e6  # the simulated moves that a match may take for each
LONGEST = 1 << 17  # steps of a match that are gone through
NEGLIGIBLE = 0.05  # a share that may be 0, and is surely below this, counts as 0
FEWEST = 3  # matches from which anything can be said of the error


@dataclass(frozen=True)
class Survey:
    """What the matches of one agent against itself were like. The arrays have a row per match."""

    counts: Floats
    variances: Floats
    payoffs: Floats
    by_chance: bool  # whether the game has chance or hides anything
    summary: dict[str, Any]

    @property
    def has_choices(self) -> bool:
        return bool(self.counts[:, TURNS].any())

    def mean_counts(self) -> Floats:
        """The means, and then many rows of what they might be. Those vary by factors, as none is below 0."""
        drawn = _likely_means(self.counts)
        return drawn[0] * np.exp(np.clip(drawn / np.maximum(drawn[0], 1e-12) - 1, -5, 5))

    def shares(self) -> Floats:
        """The share of choice first, and then many draws of what it might be.

        Neither variance can be below 0, though its estimate can. So the share is the median of the draws in which
        neither is: the plain ratio where the sample is good, and near a half where it says nothing.
        """
        if not (self.has_choices and self.by_chance):
            return np.full(DRAWS + 1, float(self.has_choices))
        drawn = _likely_means(self.variances)[1:]
        parts = np.maximum(drawn, 0)
        shares, known = np.random.default_rng(0).random(DRAWS), parts.any(axis=1) & (len(self.variances) >= FEWEST)
        shares[known] = parts[known, 0] / parts[known].sum(axis=1)
        low, high = np.quantile(shares, [0.025, 0.975])
        if low == 0 and high < NEGLIGIBLE:
            return np.r_[0, shares]
        possible = (drawn >= 0).all(axis=1)
        return np.r_[np.median(shares[possible] if possible.any() else shares), shares]


def _likely_means(rows: Floats) -> Floats:
    """The columns' means, and then draws that are as far from them as Student's 95% interval has it."""
    mean, n = rows.mean(axis=0), len(rows)
    if n < FEWEST:
        return np.vstack([mean, mean * np.random.default_rng(0).lognormal(size=(DRAWS, len(mean)))])
    sizes, axes = np.linalg.svd(rows - mean, full_matrices=False)[1:]
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]  # the same on every machine
    scale = stdtrit(n - 1, 0.975) / ndtri(0.975) / np.sqrt(n * (n - 1))
    return np.vstack([mean, mean + np.random.default_rng(0).normal(size=(DRAWS, len(sizes))) * sizes * scale @ axes])


def refuses(game: Game, agent: Agent) -> str | None:
    """Why the agent's play cannot be surveyed, if it cannot."""
    return "it needs a built-in agent that plays honestly" if agent.external or agent.clairvoyant else None


def survey(
    game: Game, agent: Agent, matches: int, work: int | None, conditions: PlayConditions, weighed: bool = True
) -> Survey:
    """Let the agent play itself. In a long game it plays on a smaller budget, but for the moves that are sampled.

    Unless the matches are to be `weighed`, their variances are left at 0.
    """
    alike, cost, by_chance = np.zeros((1, game.seats), np.int64), cost_of(game), game.chance or game.hidden
    pilot = run(Series(game, [load_agent("random")], alike, PILOT), conditions.aside())
    length = max(1.0, float(pilot.facts[:, WORK].mean()) / cost)
    quick, asking = agent, 0
    if agent.budget:
        asking = agent_options(agent.name)[agent.budget]
        affordable = int(2 * PLAYING / cost**0.5 / length**2)  # an external game gets more work
        quick = load_agent(agent.name, **{agent.budget: max(1, min(asking, affordable))})
    effort = Effort(length, float(asking), SAMPLING / cost if weighed and by_chance else 0.0)
    series = _Surveyed(game, [quick, agent], alike, matches, effort=effort)
    outcomes = run(series, conditions, work)
    summary = series.summary(outcomes) | {"played_by": quick.name}
    return Survey(outcomes.notes[:, :COUNTS], outcomes.notes[:, COUNTS:], outcomes.payoffs, by_chance, summary)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Surveyed(Series):
    """The roster's first agent plays, and its second is asked at the sampled positions. Each match has one note."""

    effort: Effort

    def key(self, seed: int) -> str:
        return f"{key_for(super().key(seed), VERSION, self.effort):x}"

    def table(self, seed: int, stop: Ints) -> Table:
        return _SurveyTable(self, seed, stop)

    def play(self, table: Table, start: int, end: int, record: Ints | None = None) -> Outcomes:
        return Outcomes.joined(map(cast(_SurveyTable, table).survey, range(start, end)))


class _SurveyTable(Table):
    def __init__(self, series: _Surveyed, seed: int, stop: Ints) -> None:
        game = series.game
        super().__init__(game, series.roster, seed, 0, stop, tapes_of=series.tapes_of)
        self._effort, self._key = series.effort, key_for(seed, series.tapes_of or game.name, "survey")
        self._tree, self._probe, self._record = TurnTree.of(game), Probe.of(game, stop), np.full(LONGEST, NO_MOVE)

    def compile(self) -> None:
        super().compile()
        self._go_through(self._record[:0], np.zeros(COUNTS + VARIANCES))

    def survey(self, index: int) -> Outcomes:
        """Play a match, and go through it."""
        played = self.play([0] * self._game.seats, np.array([index]), np.array([index]), self._record)
        record = self._record[: self._record.argmin() if self._record[-1] == NO_MOVE else LONGEST]
        note, self._probe.stream[0] = np.zeros(COUNTS + VARIANCES), number_at(self._key, index)
        played.facts[0, WORK] += self._go_through(record, note) * self._rules.cost
        played.facts[0, NOTED], record[:] = 1, NO_MOVE
        return played._replace(notes=note[None])

    def _go_through(self, record: Ints, note: Floats) -> int:
        rules, start = self._rules, self._game.start
        with self.playing():
            steps = count_choices(rules, start, record, self._tree, note[:COUNTS])
            if self._effort.steps:
                steps += add_variances(
                    rules, start, record, self._player(1, 0), self._effort, self._probe, note[COUNTS:]
                )
        return steps
