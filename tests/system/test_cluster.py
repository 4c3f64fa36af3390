"""Work on a real Dask scheduler and two worker processes gives what it gives here, or a clear error."""

import asyncio
import contextlib
import dataclasses
import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import distributed
import numpy as np
import pytest

import ratings
import simulate
from benchmarks import synthetic
from benchmarks.cluster import Loopback
from ratings.common.run import Run
from ratings.methods import Method
from simulate.agents import load_agent
from simulate.cluster import batches, connection, dispatch, packing
from simulate.core.agent import EXACTLY
from simulate.errors import ClusterError, EngineError, GameError, SpecError
from simulate.games import load_game
from simulate.learning import weights
from simulate.learning.td_loop import Plan
from simulate.learning.training import train
from simulate.play.match import WORK
from simulate.play.series import PlayConditions, Series, run

COMMAND = [sys.executable, "-c", "from ratings.cli.main import main; main()"]

# Its knights go out and back, until the position has come three times.
ENGINE = f"""#!{sys.executable}
import sys
for line in sys.stdin:
    words = line.split()
    if words[0] == "position":
        move = ["g1f3", "g8f6", "f3g1", "f6g8"][len(words[3:]) % 4]
    else:
        print("bestmove " + move if words[0] == "go" else dict(uci="uciok", isready="readyok").get(words[0], "info"))
        sys.stdout.flush()
"""

# Each seat names a number, and a die of many faces is thrown thrice. Its mistake is too rare for the first check.
GAME = """from ratings.kit import BODY, CHANCE, OVER, TURN, Game, award, new_state

def build():
    return Game(start=new_state(BODY + 2), width=40, chance=True, legal=legal, apply=apply, payoffs=payoffs)

def legal(state, moves):
    n = 40 if state[TURN] == CHANCE else 2
    for move in range(n):
        moves[move] = move
    return n

def apply(state, move):
    state[BODY] += move
    state[BODY + 1] += 1
    state[TURN] = 1 if state[BODY + 1] < 2 else CHANCE if state[BODY + 1] < 5 else OVER

def payoffs(state, out):
    award(out, state[99] if state[BODY] == 0 else state[BODY] % 3 - 1)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Loopback(tmp_path_factory.mktemp("cluster")) as started:
        for name in ("a", "b"):
            started.add_worker(name)
        with distributed.Client(started.address, set_as_default=False) as started.observer:
            started.observer.wait_for_workers(2, timeout=120)
            yield started
        assert not list(started.folder.glob("ratings.duckdb*")) and not (started.folder / "weights").exists()


def series(game, agents, matches, **options):
    return Series(load_game(game), [*map(load_agent, agents)], np.array([[0, 1], [1, 0]]), matches, 2, **options)


def same(left, right):
    return all(np.array_equal(one, other, equal_nan=True) for one, other in zip(left, right, strict=True))


def tasks_done(cluster):
    return cluster.observer.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def assert_alike(cluster, played, work_cap=None):
    before = tasks_done(cluster)
    remote = run(played, PlayConditions(7, scheduler=cluster.address), work_cap)
    assert tasks_done(cluster) > before
    assert same(remote, run(played, PlayConditions(7), work_cap))
    return remote


@pytest.mark.parametrize(
    ("game", "agents"),
    [
        ("ur", ["uct:iterations=20,clairvoyant=true", "alphabeta:nodes=50,blunder=0.1"]),
        ("tic-tac-toe", ["perfect", "random"]),
        ("kuhn-poker", ["cfr:iterations=5", "ismcts:iterations=20"]),
        ("kuhn-poker", ["pimc", "pipmc"]),
    ],
)
@pytest.mark.slow
def test_agents_play_as_they_do_here(cluster, game, agents):
    assert_alike(cluster, series(game, agents, 41, opening=1))


@pytest.mark.slow
def test_notes_foresight_and_the_work_cap_are_as_here(cluster):
    game, agent = load_game("ur"), load_agent("alphabeta:nodes=50")
    assert len(assert_alike(cluster, Series(game, [agent], np.array([[0, 0]]), 9, watched=True)).notes) > 9
    seer = dataclasses.replace(load_agent("random"), foresight=EXACTLY)
    endless = Series(game, [seer, load_agent("random")], np.array([[0, 1], [1, 0]]), 10**12, 2, coupled=True)
    facts = assert_alike(cluster, endless, 200_000).facts
    assert facts[:-2, WORK].sum() < 200_000 <= facts[:, WORK].sum()


@pytest.mark.slow
def test_td_plays_by_the_clients_weights(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("RATINGS_WEIGHTS", str(tmp_path / "kept"))
    game = load_game("ur:pieces=2")
    train(game, Plan(matches=200))
    train(game, Plan(matches=50), tmp_path / "own.npz")
    (tmp_path / "own.npz").unlink()
    weights.kept_path(game).unlink()
    assert_alike(cluster, series(game.name, ["td", f"td:weights={tmp_path / 'own.npz'}"], 40))


@pytest.mark.slow
def test_an_outside_engine_must_be_the_same_program(cluster, tmp_path):
    def install(folder, text):
        (folder / "engine").write_text(text)
        (folder / "engine").chmod(0o755)

    install(tmp_path, ENGINE)
    played, conditions = series("chess", ["uci:command=./engine"] * 2, 4), PlayConditions(7, scheduler=cluster.address)
    with pytest.raises(ClusterError, match=r"the worker \S+ refuses: uci: there is no program"):
        run(played, conditions)
    install(cluster.folder, ENGINE + "# another version")
    with pytest.raises(ClusterError, match="Install the same file"):
        run(played, conditions)
    install(cluster.folder, ENGINE)
    assert_alike(cluster, played)
    with pytest.raises(EngineError, match="chose the illegal move"):
        run(series("chess", ["uci:command=./engine", "random"], 20), conditions)


@pytest.mark.slow
def test_a_users_game_needs_no_file_on_the_workers_and_its_mistakes_are_told_alike(cluster, tmp_path):
    (tmp_path / "mine.py").write_text(GAME)
    played = series("./mine.py", ["uct:iterations=20", "random"], 40)
    (tmp_path / "mine.py").unlink()
    assert_alike(cluster, played)
    long, messages = Series(played.game, played.roster[1:], np.array([[0, 0]]), 10**8), set()
    for scheduler in (None, cluster.address):
        with pytest.raises(GameError, match=r"mine\.py, line \d+: IndexError(?s:.*)state\[99\]") as raised:
            run(long, PlayConditions(7, scheduler=scheduler))
        messages.add(str(raised.value))
    assert len(messages) == 1


@pytest.mark.slow
def test_openspiels_games_play_as_they_do_here(cluster):
    assert_alike(cluster, series("openspiel/tic_tac_toe", ["uct:iterations=10", "random"], 10))


@pytest.mark.slow
def test_a_worker_refuses_another_version_of_a_game(cluster):
    played = series("ur", ["random", "random"], 4)
    newer = dataclasses.replace(played, game=dataclasses.replace(played.game, version=played.game.version + 1))
    with pytest.raises(ClusterError, match="refuses: it has another version of ur"):
        run(newer, PlayConditions(7, scheduler=cluster.address))


@pytest.mark.slow
def test_killed_workers_and_late_ones_change_nothing(cluster, monkeypatch):
    monkeypatch.setattr(dispatch, "LARGEST", 4)  # so that most batches are still to deal at each kill
    played, shares, killed = series("ur", ["uct:iterations=20", "random"], 200), [], []

    def holding(dask_scheduler):
        return [worker.name for worker in dask_scheduler.workers.values() if worker.processing]

    def kill(name):
        cluster.workers[name].send_signal(signal.SIGSTOP)  # so that it cannot finish what it is seen to hold
        until(lambda: name in cluster.observer.run_on_scheduler(holding))
        cluster.workers[name].kill()
        killed.append(name)

    def progress(share):
        shares.append(share)
        if share > 0.1 and not killed:
            kill("a")
        elif share > 0.3 and len(killed) == 1:
            kill("b")  # which leaves no copy of the job on any worker
            cluster.add_worker("c")
            cluster.add_worker("d")

    remote = run(played, PlayConditions(7, progress=progress, scheduler=cluster.address))
    cluster.observer.wait_for_workers(2, timeout=120)
    assert killed == ["a", "b"]
    assert same(remote, run(played, PlayConditions(7))) and shares == sorted(shares) and shares[-1] == 1


@pytest.mark.slow
def test_ctrl_c_cancels_the_tasks_and_keeps_what_is_finished(cluster, cli, rows, tmp_path):
    measure = ["measure", "ur", "--method", "order", "--agent", "uct:iterations=20", "--matches"]
    command = [*COMMAND, *measure, str(10**7), "--scheduler", cluster.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: list(tmp_path.glob("*.work/*/*.npz")))
        finally:
            process.send_signal(signal.SIGINT)
        assert [text.strip() for text in process.communicate(timeout=60)] == ["", ""] and process.returncode == 130
    until(lambda: not cluster.observer.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    resumed = cli(*measure, 400, "--scheduler", cluster.address, "--format", "json")
    assert "Going on from" in resumed.err
    assert json.loads(resumed.out) == rows(*measure, 400, "--db", "other.duckdb")


@pytest.mark.slow
def test_a_batch_under_way_is_told_to_stop_and_its_job_is_closed(cluster, tmp_path):
    def job(stop, stack):
        def play(start, end):
            if start:
                stack.callback((tmp_path / "closed").touch)
                (tmp_path / "begun").touch()
            while start and not stop[0]:
                time.sleep(0.01)

        return play

    job.__module__ = "simulate"  # the package whose code the workers compare
    with contextlib.closing(batches(cluster.address, job, 0, 2)) as results:
        next(results)
        until((tmp_path / "begun").exists)
    until((tmp_path / "closed").exists)


@pytest.mark.parametrize("method", ["elo-fit", "rating-sd", "persistence", "deterministic-share", "luck"])
@pytest.mark.slow
def test_intervals_are_as_here(cluster, method):
    log, before = synthetic.pool(np.random.default_rng(1), 40, 30, 200), tasks_done(cluster)
    remote = Method(method)(log, Run(3, scheduler=cluster.address))
    assert remote == Method(method)(log, Run(3)) and remote.low < remote.high and tasks_done(cluster) > before


@pytest.mark.slow
def test_commands_store_the_same_rows(cluster, rows, tmp_path):
    synthetic.write_duels(tmp_path / "club.csv", synthetic.pool(np.random.default_rng(1), 40, 30, 200))
    commands = [
        ["ingest", "file", "club.csv", "--pool", "club"],
        ["selfplay", "ur", "--agent", "random", "--agent", "alphabeta:nodes=50", "--players", 6, "--matches", 60],
        ["sweep", "ur", "--vary", "pieces=1,2", "--method", "balance", "--agent", "random", "--matches", 60],
        ["coinflip", "club", "--skill", 0.5],
        ["verdict", "club", "--reference", "club", "--method", "elo-fit"],
        ["sql", "SELECT * FROM results ORDER BY ALL"],
    ]
    for command in commands:
        flags = [] if command[0] in ("ingest", "sql") else ["--scheduler", cluster.address]
        before = tasks_done(cluster)
        assert rows(*command, *flags) == rows(*command, "--db", "local.duckdb")
        assert (tasks_done(cluster) > before) == bool(flags)


def test_a_job_shrinks_on_the_way_and_arrives_as_kernels_need_it():
    data = np.repeat(np.arange(1000.0), 1000)
    sent = packing.pack_job(lambda: data)
    arrived = packing.unpack_job(np.frombuffer(sent, np.uint8))()
    assert len(sent) < data.nbytes / 10 and np.array_equal(arrived, data)
    assert arrived.flags.writeable and arrived.flags.aligned


@pytest.mark.slow
def test_large_data_is_sent_once(cluster, recwarn, monkeypatch):
    monkeypatch.setattr(dispatch, "LARGEST", 1)
    data = np.random.default_rng(1).integers(-(2**63), 2**63, 2_000_000)  # which no compression shrinks
    before, sent, write = tasks_done(cluster), [], distributed.comm.tcp.TCP.write

    async def counted(*args, **kwargs):
        sent.append(size := await write(*args, **kwargs))
        return size

    def work(rng):
        return distributed.get_worker().name, data.ctypes.data, rng.choice(data)

    monkeypatch.setattr(distributed.comm.tcp.TCP, "write", counted)
    found = Run(1, scheduler=cluster.address).repeat(work, 12)
    assert data.nbytes < sum(sent) < 1.1 * data.nbytes
    assert tasks_done(cluster) - before > 12 and len({row[:2] for row in found}) == 2
    assert [row[2] for row in found] == Run(1).repeat(lambda rng: rng.choice(data), 12)
    assert not recwarn.list


@pytest.mark.parametrize("kind", [SpecError, GameError, ratings.DataError, OSError])
@pytest.mark.slow
def test_a_workers_error_is_raised_as_it_is(cluster, kind):
    def work(rng):
        raise kind("the cause")

    with pytest.raises(kind) as raised:
        Run(1, scheduler=cluster.address).repeat(work, 3)
    assert str(raised.value) == "the cause"


@pytest.mark.slow
def test_it_works_inside_an_event_loop_and_leaves_no_client(cluster):
    async def cell():
        return ratings.play("ur", ["random", "random"], scheduler=cluster.address)

    def clients():
        return cluster.observer.run_on_scheduler(lambda dask_scheduler: set(dask_scheduler.clients))

    assert asyncio.run(cell()).equals(ratings.play("ur", ["random", "random"]))
    until(lambda: clients() <= {cluster.observer.id, "fire-and-forget"})

    def no_default_client(share):
        with pytest.raises(ValueError, match="No clients found"):
            distributed.default_client()

    run(
        series("ur", ["random", "random"], 100),
        PlayConditions(1, progress=no_default_client, scheduler=cluster.address),
    )


@pytest.mark.slow
def test_no_workers_other_code_and_a_lost_scheduler_are_told(cli, tmp_path, monkeypatch):
    for folder in ("cluster", "edited"):
        (tmp_path / folder).mkdir()
    edited = shutil.copytree(Path(simulate.__file__).parent, tmp_path / "edited" / "simulate")
    with (edited / "errors.py").open("a") as file:
        file.write("# an edit\n")
    with Loopback(tmp_path / "cluster") as spare:
        play = ["play", "ur", "random", "random", "--scheduler", spare.address]
        with monkeypatch.context() as patch:
            patch.setattr(dispatch, "LONELY_SECONDS", 0)
            code, _, err = cli(*play)
        assert code == 1 and "warning: the cluster has no workers" in err and f"dask worker {spare.address}" in err
        spare.add_worker("edited", PYTHONPATH=str(edited.parent))
        code, _, err = cli(*play)
        assert code == 1 and "refuses: it has chance-skill code" in err
        spare.workers["edited"].kill()
        with subprocess.Popen([*COMMAND, *play], stderr=subprocess.PIPE, text=True) as process:
            assert "no workers" in process.stderr.readline()
            spare.scheduler.kill()
            [line] = process.stderr.read().splitlines()
        assert process.returncode == 1 and line.startswith(f"error: lost the scheduler at {spare.address}")


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_one_line_even_with_nothing_to_compute(cli, rows, monkeypatch, listening):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    selfplay = ["selfplay", "ur", "--agent", "random", "--players", 4, "--matches", 8]
    rows(*selfplay)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        for command in (selfplay, ["play", "ur", "random", "random"], ["spread"]):
            code, out, err = cli(*command, "--scheduler", address)
            assert (code, out, err.count("\n")) == (1, "", 1) and f"no Dask scheduler answers at {address}" in err


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:99999", "http://127.0.0.1:x", "a b:1"])
def test_a_malformed_address_is_bad_usage(cli, address):
    code, _, err = cli("play", "ur", "random", "random", "--scheduler", address)
    assert code == 2 and "such as tcp://host:8786" in err


@pytest.mark.slow
def test_dask_is_needed_only_for_a_scheduler(cluster):
    script = """import sys, ratings
sys.modules.update(dask=None, distributed=None)
print(len(ratings.play("ur", ["random", "random"])))
from ratings.cli.main import main; main()"""
    arguments = ["play", "ur", "random", "random", "--scheduler", cluster.address]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "2\n") and "pip install 'chance-skill[cluster]'" in done.stderr
