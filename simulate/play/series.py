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
from simulate.core.game import NO_CAP, Game
from simulate.errors import OverBudget, SpecError
from simulate.play.match import FACTS, LENGTH, TURNS, WAS_CAPPED, WORK, Outcomes, Table
from simulate.play.random_matches import RandomTable, all_random
from simulate.threads import cores, next_size

BATCH_SECONDS = 0.1
LARGEST_BATCH = 1 << 15  # matches, whose outcomes still fit the processor's cache
MANY = 10_000  # random matches, for which it pays to compile a loop of the game's own
LEAST_PATIENCE = 100_000_000  # a match that takes fewer simulated moves is soon over anyway
QUEUED_PER_THREAD = 3  # batches that are handed out ahead, so that no thread waits


class CheckpointStore(Protocol):
    """Keeps the finished matches of each series, so that a stopped series can go on."""

    def read(self, key: str) -> list[tuple[np.ndarray, ...]]:
        """Return the batches kept so far for the series `key`, in order from the first match."""

    def write(self, key: str, first: int, batch: tuple[np.ndarray, ...]) -> None:
        """Keep a batch whose first match has the index `first`."""


class SeriesCache(Protocol):
    """Answers for series that were played before, so that a measure can be worked out again without more play."""

    def outcomes(self, series: "Series", seed: int, work_cap: int | None, play: Callable[[], Outcomes]) -> Outcomes:
        """Return the outcomes of the series, or a part of them. `play` plays it, if it is not known."""

    def whole(self) -> "SeriesCache":
        """Return a cache of the same series that withholds no matches."""


@dataclass(frozen=True)
class PlayConditions:
    """How matches are run. Only `seed` and `tapes_of` change how a match goes."""

    seed: int
    jobs: int | None = None
    """The number of threads, by default one for each core."""
    progress: Callable[[float], None] = lambda share: None
    """Called with the share of the series that is done."""
    checkpoints: CheckpointStore | None = None
    scheduler: str | None = None
    """The address of a cluster, to play there and not on threads."""
    tapes_of: str | None = None
    """The name that the tapes follow from, in place of the game's own, so that its variants can share their dice."""
    cache: SeriesCache | None = field(default=None, compare=False)
    patience: int = NO_CAP
    """The simulated moves of one seat in one match at which play ends with OverBudget."""

    def __post_init__(self) -> None:
        if self.scheduler is not None:
            cluster.reach(self.scheduler)

    def during(self, start: float, end: float) -> "PlayConditions":
        """Return conditions for one stage of a job, whose progress runs from the share `start` to `end`."""
        return replace(self, progress=lambda share: self.progress(start + share * (end - start)))

    def within(self, work_cap: int | None) -> "PlayConditions":
        """Return conditions that give up on a match which alone takes more than the cap on work, if there is one.

        The cap itself is checked only between matches, and one match of a long game can take hours.
        """
        if not work_cap:
            return self
        return replace(self, patience=max(work_cap, LEAST_PATIENCE))

    def aside(self) -> "PlayConditions":
        """Return conditions for a short trial series: it is always whole, has no checkpoints and shows no progress."""
        cache = self.cache.whole() if self.cache else None
        return replace(self, progress=lambda share: None, checkpoints=None, cache=cache)


@dataclass(frozen=True, eq=False)
class Series:
    """Matches to play. A longer series of the same kind begins with the same ones."""

    game: Game
    roster: Sequence[Agent]
    cycle: Ints
    """The lineups, which repeat. A row gives each seat's index in `roster`."""
    matches: int
    per_tape: int = 1
    """How many matches in a row share a tape, and so meet the same dice and deals."""
    opening: int = 0
    """How many first moves of each match are random."""
    coupled: bool = False
    """Whether the matches on a tape also share the seats' random streams, so that they differ by their agents alone."""
    watched: bool = False
    """Whether each decision is noted."""
    tapes_of: str | None = None
    """Set by `run`, from the conditions."""
    patience: int = NO_CAP
    """Set by `run`, from the conditions."""

    def __post_init__(self) -> None:
        for agent in self.roster:
            if reason := agent.refuses(self.game):
                raise SpecError(f"{agent.name} cannot play {self.game.name}: {reason}.")

    def lineups(self, start: int, end: int) -> Ints:
        """Return the lineups of matches `start` to `end`, with a row for each."""
        return self.cycle[np.arange(start, end) % len(self.cycle)]

    def table(self, seed: int, stop: Ints) -> Table:
        """Return a new table at which one thread can play this series."""
        many_random = self.matches >= MANY and not self.watched and all_random(self.game, self.roster)
        table_type = RandomTable if many_random else Table
        return table_type(self.game, self.roster, seed, self.opening, stop, self.watched, self.tapes_of, self.patience)

    def play(self, table: Table, start: int, end: int, record: Ints | None = None) -> Outcomes:
        """Play matches `start` to `end`, grouped by lineup. `record` receives the steps of the last one played."""

        def play_lineup(lineup: list[int], indices: Ints) -> Outcomes:
            tapes = indices // self.per_tape
            stream_indices = tapes if self.coupled else indices
            return table.play(lineup, stream_indices, tapes, record)

        if self.watched and len(self.cycle) > 1:
            raise ValueError("a watched series has one lineup")
        if len(self.cycle) == 1 or isinstance(table, RandomTable):  # who sits where makes no difference
            return play_lineup(self.cycle[0].tolist(), np.arange(start, end))
        first_cycle = self.lineups(start, min(end, start + len(self.cycle)))
        lineups, lineup_of_row = np.unique(first_cycle, axis=0, return_inverse=True)
        lineup_of_row = np.resize(lineup_of_row, end - start)
        outcomes = Outcomes.empty(end - start, self.game.seats)
        for index, lineup in enumerate(lineups.tolist()):
            rows = np.flatnonzero(lineup_of_row == index)
            played = play_lineup(lineup, start + rows)
            outcomes.payoffs[rows] = played.payoffs
            outcomes.facts[rows] = played.facts
        return outcomes

    def turns(self, outcomes: Outcomes) -> Ints:
        """Return each match's length in turns. Each card of a trick is one, even if its player leads the next."""
        return outcomes.facts[:, self._turns_column]

    @property
    def _turns_column(self) -> int:
        return LENGTH if self.game.tricks else TURNS

    def summary(self, outcomes: Outcomes) -> dict[str, Any]:
        """Return how far the series got and what its matches were like, for an estimate's details."""
        return self.summary_of(outcomes.facts.sum(axis=0), len(outcomes.facts))

    def summary_of(self, totals: Ints, matches: int) -> dict[str, Any]:
        """Return the summary of `matches` matches from `totals`, the sums of their facts."""
        return {
            "tapes": math.ceil(matches / self.per_tape),
            "mean_turns": float(totals[self._turns_column] / matches) if self.game.seats > 1 else None,
            "mean_length": float(totals[LENGTH] / matches),
            "capped_share": float(totals[WAS_CAPPED] / matches),
            "opening": self.opening,
            "work": int(totals[WORK]),
            "stopped_at_work_cap": matches < self.matches,
        }

    def key(self, seed: int) -> str:
        """Return a hash that identifies these very matches, however many of them are played."""
        agents = [(agent.name, agent.foresight, agent.full_version(self.game)) for agent in self.roster]
        manner = (seed, self.per_tape, self.opening, self.coupled, self.watched, self.tapes_of, FACTS)
        text = repr((self.game.name, self.game.version, agents, manner)).encode()
        return hashlib.blake2b(text + self.cycle.tobytes(), digest_size=12).hexdigest()


def run(series: Series, conditions: PlayConditions, work_cap: int | None = None) -> Outcomes:
    """Play the series, or only up to the end of the tape on which the simulated moves reach `work_cap`."""
    series = replace(series, tapes_of=conditions.tapes_of, patience=conditions.patience)
    if conditions.cache is None:
        return _play(series, conditions, work_cap)
    return conditions.cache.outcomes(series, conditions.seed, work_cap, lambda: _play(series, conditions, work_cap))


def _play(series: Series, conditions: PlayConditions, work_cap: int | None) -> Outcomes:
    """Play the series, going on from its checkpoints and adding to them."""
    checkpoints = conditions.checkpoints
    key = series.key(conditions.seed)
    parts = [Outcomes(*batch) for batch in checkpoints.read(key)] if checkpoints else []
    done = sum(len(batch.facts) for batch in parts)
    work = sum(int(batch.facts[:, WORK].sum()) for batch in parts)
    limit = work_cap or np.inf
    with contextlib.closing(batches(series, conditions, done)) as new_batches:
        while done < series.matches:
            within_later_tape = done > series.per_tape and done % series.per_tape != 0
            if work >= limit and not within_later_tape:
                break
            batch = next(new_batches)
            parts.append(batch)
            if checkpoints:
                checkpoints.write(key, done, batch)
            done += len(batch.facts)
            work += int(batch.facts[:, WORK].sum())
            conditions.progress(min(1.0, max(done / series.matches, work / limit)))
    # The size of a batch depends on the clock, so cut back to the tape on which the cap was reached.
    outcomes = Outcomes.joined(parts)
    last_match = int(np.searchsorted(np.cumsum(outcomes.facts[:, WORK]), limit))
    if last_match < min(series.per_tape, series.matches) - 1:
        raise OverBudget(f"the matches of one tape take more than {limit:,} simulated moves. Raise --work")
    tapes = last_match // series.per_tape + 1
    return outcomes.first(min(series.matches, tapes * series.per_tape))


def batches(series: Series, conditions: PlayConditions, first: int) -> Generator[Outcomes, None, None]:
    """Yield the outcomes from match `first` on, in order. Closing the generator stops play within a move."""
    if conditions.scheduler is not None:
        yield from cluster.batches(conditions.scheduler, _job(series, conditions.seed), first, series.matches)
    elif isinstance(series.game, ExternalGame):  # its rules hold Python's lock, so more threads gain nothing
        yield from _on_threads(series, conditions.seed, 1, first)
    else:
        yield from _on_threads(series, conditions.seed, conditions.jobs or cores(), first)


def _on_threads(series: Series, seed: int, jobs: int, first: int) -> Generator[Outcomes, None, None]:
    """Yield the outcomes from match `first` on, in batches that each take a thread about BATCH_SECONDS."""

    def timed(start: int, end: int) -> tuple[Outcomes, float]:
        began = time.perf_counter()
        return play(start, end), time.perf_counter() - began

    waiting: collections.deque[Future[tuple[Outcomes, float]]] = collections.deque()
    size = 1
    stop = np.zeros(1, np.int64)
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(jobs) as threads:
        play = _ready(series, seed, stop, stack)  # compiles on this thread, where Ctrl-C can interrupt it
        try:
            while first < series.matches or waiting:
                while first < series.matches and len(waiting) < QUEUED_PER_THREAD * jobs:
                    end = min(series.matches, first + size)
                    waiting.append(threads.submit(timed, first, end))
                    first = end
                batch, seconds = waiting.popleft().result()
                size = min(next_size(size, len(batch.facts), seconds, BATCH_SECONDS), LARGEST_BATCH)
                yield batch
        finally:
            stop[0] = 1


def _job(series: Series, seed: int) -> Job[Outcomes]:
    """Pack the series for a cluster's workers, with portable forms in place of the live game and agents."""
    series_type = type(series)
    game = PortableGame.of(series.game)
    key = series.key(seed)
    roster = [PortableAgent.of(agent, series.game) for agent in series.roster]
    other_fields = {name: value for name, value in vars(series).items() if name not in ("game", "roster")}

    def job(stop: Ints, stack: contextlib.ExitStack) -> Callable[[int, int], Outcomes]:
        copy = series_type(game.load(), [agent.load() for agent in roster], **other_fields)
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
