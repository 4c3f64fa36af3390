"""A process that is killed loses nothing that was finished, and leaves no half load."""

import itertools
import json
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ingest.io.temp_folders import scratch_folder
from ratings.store.checkpoints import Checkpoints
from ratings.store.database import reading
from ratings.store.schema import RELATIONS

MATCHES = 24
CLOCKS = {"ingested_at", "measured_at"}
STAGES = {
    "load": ["read", "write", "commit"],
    "measure": ["play", "play on", "write", "commit"],
    "selfplay": ["play", "play on", "read", "write", "commit"],
}
# The work, the stages to kill it in, and the number of kills.
KILLS = [
    pytest.param("load", ["commit"], 1, id="load, once"),
    pytest.param("measure", ["play on"], 1, id="measure, once"),
    pytest.param("selfplay", ["write"], 1, id="selfplay, once"),
    *(pytest.param(work, stages, 20, id=work, marks=pytest.mark.slow) for work, stages in STAGES.items()),
]


class Scene:
    """The calls to kill, and a database that holds an earlier load, measure and pool of engines."""

    def __init__(self, root, process):
        self._root = root
        self._process = process
        self._numbers = itertools.count()
        draw = random.Random(1)
        duels = (",".join(map(str, draw.sample(range(90), 2))) for _ in range(3000))
        (root / "duels.csv").write_text("winner,loser\n" + "\n".join(duels))
        for name in ("races.csv", "earlier.csv"):
            races = (enumerate(draw.sample(range(90), 3), 1) for _ in range(500))
            places = (f"{number},{player},{place}" for number, race in enumerate(races) for place, player in race)
            (root / name).write_text("match,player,place\n" + "\n".join(places))
        files = [str(root / "duels.csv"), str(root / "races.csv")]
        play = {"matches": MATCHES, "jobs": 2}
        self.calls = {
            "load": ["ingest_file", [files], {"pool": "club"}],
            "measure": ["measure", ["pasa", "fairness"], {"agent": "random", **play}],
            "selfplay": ["selfplay", ["pasa"], {"agents": ["random"], "players": 4, **play}],
            "create": ["ingest", [], {}],
        }
        self.base = self.folder()
        self.run("create", self.base, warm=True)
        self.run("load", self.base, warm=True, call=["ingest_file", [str(root / "earlier.csv")], {"pool": "club"}])
        for work in ("measure", "selfplay"):  # the call that is killed replaces these
            name, arguments, options = self.calls[work]
            self.run(work, self.base, warm=True, call=[name, arguments, options | {"seed": 2}])

    def folder(self, like=None):
        """Make a new working folder, with a copy of the database in the folder `like`."""
        folder = self._root / str(next(self._numbers))
        (folder / "tmp").mkdir(parents=True)
        if like:
            shutil.copy(like / "ratings.duckdb", folder)
        return folder

    def run(self, work, folder, **job):
        print(json.dumps({"call": self.calls[work], "folder": str(folder)} | job), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def finish(self, work, folder):
        """Run to the end, which must leave nothing but the database. The temporary files are swept by a load."""
        heard = self.run(work, folder)
        assert heard["code"] == 0
        assert sorted(path.name for path in folder.iterdir()) == ["ratings.duckdb", "tmp"]
        assert "read" not in dict(heard["stage"]) or not list((folder / "tmp").iterdir())
        return heard

    def kills(self, work, stages, count, like=None):
        """Folders in which the work was killed: in each stage in turn, at a random share of the time that it takes."""
        entered = self.finish(work, self.folder(like))["stage"]
        seconds = {stage: end - start for (stage, start), (_, end) in itertools.pairwise(entered)}
        draw = random.Random(work)
        for stage in itertools.islice(itertools.cycle(stages), count):
            heard = self.run(work, folder := self.folder(like), stage=stage, delay=draw.random() * seconds[stage])
            assert (heard["code"], heard["stage"][-1][0]) == (-signal.SIGKILL, stage)
            yield folder, stage, heard


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    command = [sys.executable, "-m", "tests.system.victims"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], text=True, **pipes) as process:
        yield Scene(tmp_path_factory.mktemp("kills"), process)


def state(folder):
    """Every row of every table, as its number and a sum of hashes."""
    queries = []
    for name, relation in RELATIONS.items():
        columns = ", ".join(f'"{column}"' for column, *_ in relation.columns if column not in CLOCKS)
        queries.append(f"SELECT '{name}', count(*), sum(hash(row({columns})::VARCHAR)) FROM {name}")
    with reading(folder / "ratings.duckdb") as con:
        return sorted(con.execute(" UNION ALL ".join(queries)).fetchall())


@pytest.mark.parametrize(("work", "stages", "count"), KILLS)
def test_a_kill_loses_nothing_and_the_next_run_ends_as_an_undisturbed_one(scene, work, stages, count):
    calm = scene.folder(scene.base)
    states = [state(scene.base)]
    for _ in range(2):  # a load that is run again is on record again
        scene.finish(work, calm)
        states.append(state(calm))
    assert states[0] != states[1]
    for folder, stage, killed in scene.kills(work, stages, count, scene.base):
        found = state(folder)
        assert found in states[: 2 if stage == "commit" else 1], f"half stored after a kill in '{stage}'"
        resumed = scene.finish(work, folder)
        assert state(folder) == states[states.index(found) + 1]
        saved = max(killed["saved"], default=0)
        assert saved > MATCHES / 2 or stage == "play" or work == "load"
        if found == states[0]:
            assert min(resumed["played"], default=MATCHES) >= saved, "saved matches were played again"


@pytest.mark.slow
def test_a_kill_while_the_file_is_created_leaves_none_or_a_whole_one(scene):
    scene.finish("create", calm := scene.folder())
    folders = [folder for folder, *_ in scene.kills("create", ["create", "tables", "place"], 6)]
    for size in (0, 4096, 8192):  # before each of DuckDB's three headers
        folders.append(scene.folder())
        heard = scene.run("create", folders[-1], size=size)
        assert (heard["code"], heard["stage"][-1][0]) == (-signal.SIGXFSZ, "create")
    for folder in folders:
        assert not (folder / "ratings.duckdb").exists() or state(folder)
        scene.finish("create", folder)
        assert state(folder) == state(calm)


def test_the_scratch_folder_of_a_living_process_is_not_swept(tmp_path):
    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path) as second:
        assert set(tmp_path.iterdir()) == {first, second}


def stopped(db, cuts, monkeypatch):
    """Keep the batches between these cuts, as a run does that is then killed. Match i is the number i."""
    monkeypatch.setattr("ratings.store.checkpoints.SAVE_SECONDS", -1)
    checkpoints = Checkpoints(db)
    checkpoints.read("series")
    for first, end in itertools.pairwise(cuts):
        checkpoints.write("series", first, (np.arange(first, end),))


def kept(db):
    return [number for (batch,) in Checkpoints(db).read("series") for number in batch]


def test_a_second_run_of_a_series_does_not_cut_off_what_the_first_saved(db, monkeypatch):
    stopped(db, [0, 5, 20, 50], monkeypatch)
    stopped(db, [0, 3, 20, 30], monkeypatch)
    assert kept(db) == list(range(50))


@pytest.mark.slow
def test_damage_anywhere_in_a_saved_batch_loses_it_or_nothing(db, monkeypatch):
    stopped(db, [0, 5, 9], monkeypatch)
    (path,) = db.parent.rglob("5-9.npz")
    sound = path.read_bytes()
    for at in range(len(sound)):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        assert kept(db) in (list(range(5)), list(range(9)))
