"""What a cluster costs: two workers of one thread each on this machine, against two local threads."""

import contextlib
import functools
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import synthetic
from benchmarks.harness import Result, seconds
from ratings.common.run import Run
from ratings.methods import Method
from simulate.agents import load_agent
from simulate.games import load_game
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions

ROUNDS = 9
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Loopback(contextlib.ExitStack):
    """A `dask scheduler` on a free port, at home in `folder`. Leaving the block ends it and its workers."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.workers = Path(folder), {}

    def __enter__(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        for _ in range(1200):
            with contextlib.suppress(OSError, ValueError):
                self.address = json.loads(file.read_text())["address"]
                return self
            time.sleep(0.05)
        self.close()
        raise RuntimeError(f"the scheduler did not start:\n{(self.folder / 'log').read_text()}")

    def add_worker(self, name, **environment):
        """Start a `dask worker` of one thread, without waiting for it."""
        flags = ["--name", name, "--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        self.workers[name] = self._start("worker", self.address, *flags, **environment)

    @contextlib.contextmanager
    def frozen(self):
        """Dask's processes take some CPU even when idle, which must not slow the local threads."""
        processes = [self.scheduler, *self.workers.values()]
        for process in processes:
            process.send_signal(signal.SIGSTOP)
        yield
        for process in processes:
            process.send_signal(signal.SIGCONT)

    def _start(self, *arguments, **environment):
        own = {"RATINGS_DB": str(self.folder / "ratings.duckdb"), "RATINGS_WEIGHTS": str(self.folder / "weights")}
        with (self.folder / "log").open("a") as log:
            command, env = [sys.executable, "-m", "dask", *arguments, *LOCAL], os.environ | own | environment
            process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)
        self.callback(process.wait)
        self.callback(process.kill)
        return process


def self_play(game, agent, matches, scheduler):
    played = head_to_head(load_game(game), [load_agent(agent)] * 2, matches, PlayConditions(1, 2, scheduler=scheduler))
    return played.outcomes.facts.tobytes()


def interval(log, scheduler):
    return Method("elo-fit")(log, Run(1, 2, scheduler=scheduler))[:3]


def overhead(name, work, cluster, at_most):
    """The two take turns, so as to meet the same noise. The first turn compiles, and is not timed."""
    if work(None) != work(cluster.address):
        raise AssertionError(f"{name}: the cluster's results differ")
    local, remote = np.zeros((2, ROUNDS))
    for turn in range(ROUNDS):
        with cluster.frozen():
            local[turn] = seconds(functools.partial(work, None), 1)
        remote[turn] = seconds(functools.partial(work, cluster.address), 1)
    low, median, high = np.percentile(100 * (remote / local - 1), [25, 50, 75])
    note = f"quartiles {low:.0f} and {high:.0f} %; {np.median(local):.2f} s on threads"
    return Result(f"two workers over two threads, {name}", median, "%", at_most=at_most, note=note)


def run():
    from distributed import Client

    log = synthetic.pool(np.random.default_rng(1), 20_000, 200, 150)
    cases = [
        ("UCT in reversi", functools.partial(self_play, "reversi", "uct:iterations=200", 400), 15),
        ("the interval of elo-fit on 2,000,000 matches", functools.partial(interval, log), 40),
        ("a short series of UCT in reversi", functools.partial(self_play, "reversi", "uct:iterations=200", 20), None),
        ("random play in connect-four", functools.partial(self_play, "connect-four", "random", 2_000_000), None),
    ]
    with tempfile.TemporaryDirectory() as folder, Loopback(folder) as cluster:
        for name in ("first", "second"):
            cluster.add_worker(name)
        with Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        return [overhead(name, work, cluster, at_most) for name, work, at_most in cases]
