"""Playing a series of matches in short batches, on threads or on a cluster, with the same results either way."""

import collections
import contextlib
import hashlib
import math
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from simulate import cluster
from simulate.cluster.job import Job
from simulate.cluster.portable import PortableAgent, PortableGame
from simulate.compiler.jit import Ints
from simulate.core.agent import Agent
from simulate.core.error_lines import tracing
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.errors import OverBudget, SpecError
from simulate.play.match import FACTS, LENGTH, NOTED, TURNS, WAS_CAPPED, WORK, Outcomes, Table
from simulate.play.random_matches import RandomTable, all_random
from simulate.threads import cores, next_size

BATCH_SECONDS = 0.1
LARGEST_BATCH = 1 << 15  # matches, whose outcomes still fit the processor's cache
MANY = 10_000  # random matches, for which it pays to compile a loop of the game's own
GROUPS = 40  # of tapes, for `Conditions.left_out`


class Journal(Protocol):
    """Keeps the finished matches of each series, so that a stopped one can go on."""

    def read(self, key: str) -> list[tuple[np.ndarray, ...]]:
        """The batches kept so far, in order from the first match."""

    def write(self, key: str, first: int, batch: tuple[np.ndarray, ...]) -> None:
        """Keep a batch whose first match has the index `first`."""


@dataclass(frozen=True)
class PlayConditions:
    """How matches are run. Only `seed`, `tapes_of` and `left_out` change their results."""

    seed: int
    jobs: int | None = None
    progress: Callable[[float], None] = lambda share: None
    journal: Journal | None = None
    scheduler: str | None = None
    tapes_of: str | None = None
    """The name that the tapes follow from, in place of the game's own, so that its variants can share their dice."""
    played: dict[str, dict[tuple[int, int | None], Outcomes]] | None = field(default=None, compare=False)
    """Keeps each series in memory, so that a measure can be worked out again without playing it again."""
    left_out: int | None = None
    """The one of the GROUPS of tapes whose matches are withheld. Each series then gives the most of it that was
    `played`, whatever is asked for, so that a measure which decides when to stop cannot stop elsewhere."""

    def __post_init__(self) -> None:
        if self.scheduler is not None:
            cluster.reach(self.scheduler)

    def during(self, start: float, end: float) -> "PlayConditions":
        """For a series that makes up the progress from the share `start` to `end`."""
        return replace(self, progress=lambda share: self.progress(start + share * (end - start)))

    def aside(self) -> "PlayConditions":
        """For a short series on the way, which is always whole, and neither journalled nor counted as progress."""
        return PlayConditions(
            self.seed, self.jobs, scheduler=self.scheduler, tapes_of=self.tapes_of, played=self.played
        )


@dataclass(frozen=True, eq=False)
class Series:
    """Matches to play. A longer series of the same kind begins with the same ones."""

    game: Game
    roster: Sequence[Agent]
    cycle: Ints
    """The lineups, which repeat. A row gives each seat's index in `roster`."""
    matches: int
    per_tape: int = 1
    opening: int = 0
    coupled: bool = False
    """Whether the matches on a tape also share the seats' random streams, so that they differ by their agents alone."""
    watched: bool = False
    """Whether each decision is noted."""
    tapes_of: str | None = None
    """Set by `run`, from the conditions."""

    def __post_init__(self) -> None:
        for agent in self.roster:
            if reason := agent.refuses(self.game):
                raise SpecError(f"{agent.name} cannot play {self.game.name}: {reason}.")

    def lineups(self, start: int, end: int) -> Ints:
        """Those of matches `start` to `end`."""
        return self.cycle[np.arange(start, end) % len(self.cycle)]

    def table(self, seed: int, stop: Ints) -> Table:
        """A new table to play at."""
        many = self.matches >= MANY and not self.watched and all_random(self.game, self.roster)
        return (RandomTable if many else Table)(
            self.game, self.roster, seed, self.opening, stop, self.watched, self.tapes_of
        )

    def play(self, table: Table, start: int, end: int, record: Ints | None = None) -> Outcomes:
        """Play matches `start` to `end`, those of one lineup together."""
        if self.watched and len(self.cycle) > 1:
            raise ValueError("a watched series has one lineup")
        if len(self.cycle) == 1 or isinstance(table, RandomTable):  # who sits where makes no difference
            indices = np.arange(start, end)
            tapes = indices // self.per_tape
            return table.play(self.cycle[0].tolist(), tapes if self.coupled else indices, tapes, record)
        kinds, kind = np.unique(self.lineups(start, min(end, start + len(self.cycle))), axis=0, return_inverse=True)
        outcomes, kind = Outcomes.empty(end - start, self.game.seats), np.resize(kind, end - start)
        for index, lineup in enumerate(kinds.tolist()):
            rows = np.flatnonzero(kind == index)
            tapes = (start + rows) // self.per_tape
            played = table.play(lineup, tapes if self.coupled else start + rows, tapes, record)
            outcomes.payoffs[rows], outcomes.facts[rows] = played.payoffs, played.facts
        return outcomes

    def without(self, outcomes: Outcomes, group: int) -> Outcomes:
        """The outcomes but for a group of tapes, unless that is all. Whole cycles go, so the lineups stay in step."""
        kept = np.arange(len(outcomes.facts)) // math.lcm(self.per_tape, len(self.cycle)) % GROUPS != group
        notes = outcomes.notes[np.repeat(kept, outcomes.facts[:, NOTED])]
        return Outcomes(outcomes.payoffs[kept], outcomes.facts[kept], notes) if kept.any() else outcomes

    def turns(self, outcomes: Outcomes) -> Ints:
        """The length of each match in turns. Each card of a trick is one, even if its player also leads the next."""
        return outcomes.facts[:, self._turns]

    @property
    def _turns(self) -> int:
        return LENGTH if self.game.tricks else TURNS

    def summary(self, outcomes: Outcomes) -> dict[str, Any]:
        """How far the series got, and what its matches were like."""
        return self.summary_of(outcomes.facts.sum(axis=0), len(outcomes.facts))

    def summary_of(self, totals: Ints, matches: int) -> dict[str, Any]:
        """The same, from the sums of the matches' facts."""
        return {
            "tapes": -(-matches // self.per_tape),
            "mean_turns": float(totals[self._turns] / matches) if self.game.seats > 1 else None,
            "mean_length": float(totals[LENGTH] / matches),
            "capped_share": float(totals[WAS_CAPPED] / matches),
            "opening": self.opening,
            "work": int(totals[WORK]),
            "stopped_at_work_cap": matches < self.matches,
        }

    def key(self, seed: int) -> str:
        """A name for these very matches, however many of them are played."""
        agents = [(agent.name, agent.foresight, agent.edition(self.game)) for agent in self.roster]
        manner = (seed, self.per_tape, self.opening, self.coupled, self.watched, self.tapes_of, FACTS)
        text = repr((self.game.name, self.game.version, agents, manner)).encode()
        return hashlib.blake2b(text + self.cycle.tobytes(), digest_size=12).hexdigest()


def run(series: Series, conditions: PlayConditions, work_cap: int | None = None) -> Outcomes:
    """Play the series, or only up to the end of the tape on which the simulated moves reach `work_cap`."""
    series = replace(series, tapes_of=conditions.tapes_of)
    kept = {} if conditions.played is None else conditions.played.setdefault(series.key(conditions.seed), {})
    if kept and conditions.left_out is not None:
        return series.without(max(kept.values(), key=lambda outcomes: len(outcomes.facts)), conditions.left_out)
    if (limits := (series.matches, work_cap)) not in kept:
        kept[limits] = _play(series, conditions, work_cap)
    return kept[limits]


def _play(series: Series, conditions: PlayConditions, work_cap: int | None) -> Outcomes:
    journal, key, total = conditions.journal, series.key(conditions.seed), series.matches
    parts = [Outcomes(*batch) for batch in journal.read(key)] if journal else []
    done = sum(len(batch.facts) for batch in parts)
    work = sum(int(batch.facts[:, WORK].sum()) for batch in parts)
    limit = work_cap or np.inf
    with contextlib.closing(batches(series, conditions, done)) as fresh:
        while done < total and (work < limit or (done > series.per_tape and done % series.per_tape)):
            parts.append(batch := next(fresh))
            if journal:
                journal.write(key, done, batch)
            done += len(batch.facts)
            work += int(batch.facts[:, WORK].sum())
            conditions.progress(min(1.0, max(done / total, work / limit)))
    outcomes = Outcomes.joined(parts)
    last = int(np.searchsorted(np.cumsum(outcomes.facts[:, WORK]), limit))
    if last < min(series.per_tape, total) - 1:
        raise OverBudget(f"the matches of one tape take more than {limit:,} simulated moves. Raise --work")
    return outcomes.first(min(total, (last // series.per_tape + 1) * series.per_tape))


def batches(series: Series, conditions: PlayConditions, first: int) -> Generator[Outcomes, None, None]:
    """The outcomes from match `first` on, in order. Closing it stops play within a move."""
    if conditions.scheduler is None:
        jobs = 1 if isinstance(series.game, ExternalGame) else conditions.jobs or cores()  # it holds Python's lock
        yield from _on_threads(series, conditions.seed, jobs, first)
    else:
        yield from cluster.batches(conditions.scheduler, _job(series, conditions.seed), first, series.matches)


def _on_threads(series: Series, seed: int, jobs: int, first: int) -> Generator[Outcomes, None, None]:
    def timed(start: int, end: int) -> tuple[Outcomes, float]:
        began = time.perf_counter()
        return play(start, end), time.perf_counter() - began

    waiting: collections.deque[Future[tuple[Outcomes, float]]] = collections.deque()
    size, stop = 1, np.zeros(1, np.int64)
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(jobs) as threads:
        play = _ready(series, seed, stop, stack)  # here, where Ctrl-C can interrupt it
        try:
            while first < series.matches or waiting:
                while first < series.matches and len(waiting) < 3 * jobs:
                    end = min(series.matches, first + size)
                    waiting.append(threads.submit(timed, first, end))
                    first = end
                batch, seconds = waiting.popleft().result()
                size = min(next_size(size, len(batch.facts), seconds, BATCH_SECONDS), LARGEST_BATCH)
                yield batch
        finally:
            stop[0] = 1


def _job(series: Series, seed: int) -> Job[Outcomes]:
    """The series for workers. It holds portable forms, and no live game or agent."""
    kind, game, key = type(series), PortableGame.of(series.game), series.key(seed)
    roster = [PortableAgent.of(agent, series.game) for agent in series.roster]
    rest = {name: value for name, value in vars(series).items() if name not in ("game", "roster")}

    def job(stop: Ints, stack: contextlib.ExitStack) -> Callable[[int, int], Outcomes]:
        copy = kind(game.load(), [agent.load() for agent in roster], **rest)
        if copy.key(seed) != key:
            raise SpecError(f"it has another version of {copy.game.name} or of an agent. Install the same on both.")
        return _ready(copy, seed, stop, stack)

    return job


def _ready(series: Series, seed: int, stop: Ints, stack: contextlib.ExitStack) -> Callable[[int, int], Outcomes]:
    """Compile, and return a function that plays matches `start` to `end` at the calling thread's own table."""
    local = threading.local()

    def play(start: int, end: int) -> Outcomes:
        if not hasattr(local, "table"):
            local.table = stack.enter_context(series.table(seed, stop))
        with tracing():  # here, as a worker's traceback stays on the worker
            return series.play(local.table, start, end)

    series.table(seed, stop).compile()
    return play
