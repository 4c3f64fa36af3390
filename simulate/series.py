"""Playing a series of matches on several threads, in short batches, with the same results for any number of them."""

import collections
import contextlib
import hashlib
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from simulate.agent import Agent
from simulate.errors import SpecError
from simulate.jit import Ints
from simulate.match import WORK, Outcomes, Table
from simulate.protocol import Game
from simulate.threads import cores

BATCH_SECONDS = 0.1


class Journal(Protocol):
    """Keeps the finished matches of each series, so that a stopped one can go on."""

    def read(self, key: str) -> list[tuple[np.ndarray, ...]]:
        """The batches kept so far, in order from the first match."""

    def write(self, key: str, first: int, batch: tuple[np.ndarray, ...]) -> None:
        """Keep a batch whose first match has the index `first`."""


@dataclass(frozen=True)
class Conditions:
    """How matches are run. Only the seed changes their results."""

    seed: int
    jobs: int | None = None
    progress: Callable[[float], None] = lambda share: None
    journal: Journal | None = None


@dataclass(frozen=True, eq=False)
class Series:
    """Matches to play. Row m of `lineups` gives each seat's index in `roster`; match m is on tape m // `per_tape`."""

    game: Game
    roster: Sequence[Agent]
    lineups: Ints
    per_tape: int = 1
    opening: int = 0

    def __post_init__(self) -> None:
        for agent in self.roster:
            if reason := agent.refuses(self.game):
                raise SpecError(f"{agent.name} cannot play {self.game.name}: {reason}.")

    def key(self, seed: int) -> str:
        """A name for these very matches."""
        parts = [(self.game.name, self.game.version), *((agent.name, agent.version) for agent in self.roster)]
        text = repr((parts, seed, self.per_tape, self.opening)).encode()
        return hashlib.blake2b(text + self.lineups.tobytes(), digest_size=12).hexdigest()


def run(series: Series, conditions: Conditions, work_cap: int | None = None) -> Outcomes:
    """Play the series, or only up to the end of the tape on which the simulated moves reach `work_cap`."""
    journal, key, total = conditions.journal, series.key(conditions.seed), len(series.lineups)
    batches = [Outcomes(*batch) for batch in journal.read(key)] if journal else []
    done = sum(len(batch.facts) for batch in batches)
    work = sum(int(batch.facts[:, WORK].sum()) for batch in batches)
    limit = work_cap or np.inf
    with contextlib.closing(_batches(series, conditions, done)) as fresh:
        while done < total and work < limit:
            batches.append(batch := next(fresh))
            if journal:
                journal.write(key, done, batch)
            done += len(batch.facts)
            work += int(batch.facts[:, WORK].sum())
            conditions.progress(min(1.0, max(done / total, work / limit)))
    payoffs, facts = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    last = int(np.searchsorted(np.cumsum(facts[:, WORK]), limit))
    end = (last // series.per_tape + 1) * series.per_tape
    return Outcomes(payoffs[:end], facts[:end])


def _batches(series: Series, conditions: Conditions, first: int) -> Generator[Outcomes, None, None]:
    """The outcomes from match `first` on, in order, in whole tapes. Closing it stops the threads within a move."""
    jobs, total = conditions.jobs or cores(), len(series.lineups)
    stop, local = np.zeros(1, np.int64), threading.local()

    def table() -> Table:
        return Table(series.game, series.roster, conditions.seed, series.opening, stop)

    def play(start: int, end: int) -> tuple[Outcomes, float]:
        if not hasattr(local, "table"):
            local.table = stack.enter_context(table())
        began = time.perf_counter()
        return _play(local.table, series, start, end), time.perf_counter() - began

    table().compile()  # here, where Ctrl-C can interrupt it
    waiting: collections.deque[Future[tuple[Outcomes, float]]] = collections.deque()
    tapes = 1
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(jobs) as threads:
        try:
            while first < total or waiting:
                while first < total and len(waiting) < 3 * jobs:
                    end = min(total, first + tapes * series.per_tape)
                    waiting.append(threads.submit(play, first, end))
                    first = end
                batch, seconds = waiting.popleft().result()
                fitting = len(batch.facts) / series.per_tape * BATCH_SECONDS / max(seconds, 1e-6)
                tapes = max(1, int(min(fitting, 4 * tapes)))
                yield batch
        finally:
            stop[0] = 1


def _play(table: Table, series: Series, start: int, end: int) -> Outcomes:
    """Play matches `start` to `end`, those of one lineup together."""
    lineups, outcomes = series.lineups[start:end], Outcomes.empty(end - start, series.game.seats)
    codes = lineups @ len(series.roster) ** np.arange(series.game.seats)
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        played = table.play(lineups[rows[0]].tolist(), start + rows, (start + rows) // series.per_tape)
        outcomes.payoffs[rows], outcomes.facts[rows] = played
    return outcomes
