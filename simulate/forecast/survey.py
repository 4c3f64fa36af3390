"""Surveys of matches: each is replayed once it is over, to count its choices and weigh them against chance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from simulate.agents import agent_options, load_agent
from simulate.compiler.jit import Floats, Ints
from simulate.core.agent import Agent
from simulate.core.external_game import cost_of
from simulate.core.game import NO_MOVE, Game
from simulate.core.rng import key_for, number_at
from simulate.estimates import DRAWS
from simulate.forecast.steps import BY_CHOICE, VARIANCES, Probe, SampleSize, add_variances
from simulate.forecast.turns import COUNTS, TURNS, TurnTree, count_choices
from simulate.play.match import NOTED, WORK, Outcomes, Table
from simulate.play.series import PlayConditions, Series, run

VERSION = 1  # rises whenever a survey would weigh choices differently
PILOT = 32  # random matches, to learn their length
PLAYING, SAMPLING = 3e6, 2e6  # the simulated moves that a match may take to be played, and to be sampled
LONGEST = 2**17  # the most steps of a match that are surveyed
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
        """Whether any turn of any match offered a choice."""
        return bool(self.counts[:, TURNS].any())

    def mean_counts(self) -> Floats:
        """Return the mean counts, and then many rows of what they might be. They vary by factors, to stay above 0."""
        drawn = _likely_means(self.counts)
        means = drawn[0]
        relative_errors = drawn / np.maximum(means, 1e-12) - 1
        return means * np.exp(np.clip(relative_errors, -5, 5))

    def shares(self) -> Floats:
        """Return the share of choice first, and then many draws of what it might be.

        Neither variance can be below 0, though its estimate can. So the share is the median of the draws in which
        neither is: the plain ratio where the sample is good, and near a half where it says nothing.
        """
        if not (self.has_choices and self.by_chance):
            return np.full(DRAWS + 1, float(self.has_choices))
        drawn = _likely_means(self.variances)[1:]
        parts = np.maximum(drawn, 0)
        shares = np.random.default_rng(0).random(DRAWS)  # a draw that says nothing may be any share
        known = parts.any(axis=1) & (len(self.variances) >= FEWEST)
        shares[known] = parts[known, BY_CHOICE] / parts[known].sum(axis=1)
        low, high = np.quantile(shares, [0.025, 0.975])
        if low == 0 and high < NEGLIGIBLE:
            return np.r_[0, shares]
        possible = (drawn >= 0).all(axis=1)
        candidates = shares[possible] if possible.any() else shares
        return np.r_[np.median(candidates), shares]


def _likely_means(rows: Floats) -> Floats:
    """Return the columns' means, and then draws that are as far from them as Student's 95% interval has it."""
    mean = rows.mean(axis=0)
    n = len(rows)
    rng = np.random.default_rng(0)
    if n < FEWEST:
        return np.vstack([mean, mean * rng.lognormal(size=(DRAWS, len(mean)))])
    _, sizes, axes = np.linalg.svd(rows - mean, full_matrices=False)
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    axes *= np.sign(largest)[:, None]  # an axis may point either way, so make it the same on every machine
    scale = stdtrit(n - 1, 0.975) / ndtri(0.975) / np.sqrt(n * (n - 1))
    errors = (rng.normal(size=(DRAWS, len(sizes))) * sizes * scale) @ axes
    return np.vstack([mean, mean + errors])


def refuses(game: Game, agent: Agent) -> str | None:
    """Return the reason why the agent's play cannot be surveyed, or None."""
    if agent.external or agent.clairvoyant:
        return "it needs a built-in agent that plays honestly"
    return None


def survey(
    game: Game, agent: Agent, matches: int, work: int | None, conditions: PlayConditions, sampling: float = SAMPLING
) -> Survey:
    """Let the agent play itself, and survey the matches.

    In a long game it plays on a smaller budget, but for the moves that are sampled. Sampling a match takes about
    `sampling` simulated moves. With 0, its variances are left at 0.
    """
    lineup = np.zeros((1, game.seats), np.int64)
    cost = cost_of(game)
    by_chance = game.chance or game.hidden
    pilot = run(Series(game, [load_agent("random")], lineup, PILOT), conditions.aside())
    length = max(1.0, float(pilot.facts[:, WORK].mean()) / cost)
    player = agent
    full_budget = 0
    if agent.budget:
        full_budget = agent_options(agent.name)[agent.budget]
        affordable = int(2 * PLAYING / cost**0.5 / length**2)  # an external game gets more work
        player = load_agent(agent.name, **{agent.budget: max(1, min(full_budget, affordable))})
    sampling_steps = sampling / cost if by_chance else 0.0
    sample_size = SampleSize(length, float(full_budget), sampling_steps)
    series = _Surveyed(game, [player, agent], lineup, matches, sample_size=sample_size)
    outcomes = run(series, conditions, work)
    summary = series.summary(outcomes) | {"played_by": player.name}
    return Survey(outcomes.notes[:, :COUNTS], outcomes.notes[:, COUNTS:], outcomes.payoffs, by_chance, summary)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Surveyed(Series):
    """A series in which each match has one note: its counts, and then its variances.

    The roster's first agent plays, and its second is asked at the sampled positions.
    """

    sample_size: SampleSize

    def key(self, seed: int) -> str:
        return f"{key_for(super().key(seed), VERSION, COUNTS, self.sample_size):x}"

    def table(self, seed: int, stop: Ints) -> Table:
        return _SurveyTable(self, seed, stop)

    def play(self, table: Table, start: int, end: int, record: Ints | None = None) -> Outcomes:
        assert isinstance(table, _SurveyTable)
        return Outcomes.joined(table.survey(index) for index in range(start, end))


class _SurveyTable(Table):
    """A table that records each match, and analyses it once it is over."""

    def __init__(self, series: _Surveyed, seed: int, stop: Ints) -> None:
        game = series.game
        super().__init__(game, series.roster, seed, 0, stop, tapes_of=series.tapes_of)
        self._sample_size = series.sample_size
        self._key = key_for(seed, series.tapes_of or game.name, "survey")
        self._tree = TurnTree.of(game)
        self._probe = Probe.of(game, stop)
        self._record = np.full(LONGEST, NO_MOVE)

    def compile(self) -> None:
        super().compile()
        self._analyse(self._record[:0], np.zeros(COUNTS + VARIANCES))

    def survey(self, index: int) -> Outcomes:
        """Play match `index`, and return its outcome with the analysis as its note."""
        played = self.play([0] * self._game.seats, np.array([index]), np.array([index]), self._record)
        steps = self._record.argmin() if self._record[-1] == NO_MOVE else LONGEST  # NO_MOVE is below every move
        record = self._record[:steps]
        note = np.zeros(COUNTS + VARIANCES)
        self._probe.stream[0] = number_at(self._key, index)
        played.facts[0, WORK] += self._analyse(record, note) * self._rules.cost
        played.facts[0, NOTED] = 1
        record[:] = NO_MOVE
        return played._replace(notes=note[None])

    def _analyse(self, record: Ints, note: Floats) -> int:
        """Write the counts and variances of a recorded match to `note`, and return the steps that this took."""
        rules = self._rules
        start = self._game.start
        with self.playing():
            steps = count_choices(rules, start, record, self._tree, note[:COUNTS])
            if self._sample_size.steps:
                steps += add_variances(
                    rules, start, record, self._player(1, 0), self._sample_size, self._probe, note[COUNTS:]
                )
        return steps
