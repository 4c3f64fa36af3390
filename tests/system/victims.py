"""Runs calls of the API in forks of one warm process, and kills them. Reads a job a line, and answers each with a line.

A fork names each stage of its work as it enters it. The kill comes a given time into a given stage. A fork that gets to
the end of that stage first waits there, so the kill falls in that stage on any machine, under any load.
"""

import functools
import json
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback

import duckdb

import ratings
from ratings.engine import game_measure
from ratings.loading import published
from ratings.loading.stage import Staged
from ratings.store import checkpoints, schema
from simulate.play import series

HALFWAY = 12


def spy(owner, name, before=lambda *_: None, after=lambda *_: None):
    """Have a function call `before` and `after` with its positional arguments."""
    function = getattr(owner, name)

    def spied(*arguments, **options):
        before(*arguments)
        result = function(*arguments, **options)
        after(*arguments)
        return result

    setattr(owner, name, spied)


def watch(tell, fatal):
    """Report the stages, and which matches are played and saved."""
    seen = []

    def enter(stage, *_, only_after=None):
        if stage not in seen and (only_after is None or only_after in seen):
            while fatal in seen:
                signal.pause()
            seen.append(stage)
            tell("stage", [stage, time.monotonic()])

    def saved(_checkpoints, key, first, batch):
        tell("saved", first + len(batch[0]))
        if first >= HALFWAY:
            enter("play on")

    stage = functools.partial(functools.partial, enter)
    series.BATCH_SECONDS = 0  # each match is a batch
    checkpoints.SAVE_SECONDS = -1  # and is saved at once
    spy(series.Series, "play", after=lambda series, table, start, end: tell("played", start))
    spy(checkpoints.Checkpoints, "read", stage("play"))
    spy(checkpoints.Checkpoints, "write", after=saved)
    spy(Staged, "read", stage("read"))
    spy(duckdb, "connect", lambda *path: enter("create") if path and not os.path.exists(path[0]) else None)  # noqa: PTH110
    spy(schema, "create", stage("tables"), stage("place"))
    spy(Staged, "write", stage("write"), stage("commit"))
    spy(game_measure, "save_measures", stage("write"), stage("commit"))
    spy(published, "save_measures", stage("write"))
    spy(shutil, "rmtree", stage("clear", only_after="commit"))


def call(job):
    os.chdir(job["folder"])
    tempfile.tempdir = f"{job['folder']}/tmp"
    name, arguments, options = job["call"]
    getattr(ratings, name)(*arguments, **options, db="ratings.duckdb")


def victim(job, pipe):
    """Run a job in the forked process, reporting on `pipe`, and exit."""
    try:
        if "size" in job:  # die at the very write that takes a file past this size
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (job["size"], job["size"]))
        signal.alarm(300)
        watch(lambda *news: os.write(pipe, json.dumps(news).encode() + b"\n"), job.get("stage"))
        call(job)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def forked(job):
    """Run a job in a fork, kill it as the job says, and return what it reported and its exit code."""
    ours, theirs = os.pipe()
    if not (pid := os.fork()):
        victim(job, theirs)
    os.close(theirs)
    heard = {"stage": [], "saved": [], "played": []}
    with os.fdopen(ours) as lines:
        for kind, value in map(json.loads, lines):
            heard[kind].append(value)
            if kind == "stage" and value[0] == job.get("stage"):
                time.sleep(job["delay"])
                os.kill(pid, signal.SIGKILL)
    return heard | {"code": os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])}


if __name__ == "__main__":
    for job in map(json.loads, sys.stdin):
        print(json.dumps(call(job) if job.get("warm") else forked(job)), flush=True)
