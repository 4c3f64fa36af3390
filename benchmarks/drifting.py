"""`drifting` beside `latent` on a million matches, and beside other libraries on the last year of a real pool.

The second part runs if RATINGS_TENNIS names a folder of Jeff Sackmann's atp_matches files.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import ratings
from benchmarks import synthetic
from benchmarks.drifting_peers import PROBIT
from benchmarks.harness import Result, peak_memory
from benchmarks.rating_fits import GAMES, PEERS_PYTHON, PLAYERS
from ratings.common.run import Run
from ratings.methods import Method
from ratings.stats.match_log import LOGIT
from ratings.store.database import reading
from ratings.store.matches import Selection, read_log
from ratings.store.pools import find_pool
from ratings.systems import System

MOST_TIMES_LATENT = {np.inf: 5, 1: 5, 0.3: 5, 0.1: 7}  # by the half-life, as a share of the history
PEERS = ("kickscore", "trueskillthroughtime", "whr")
SETTINGS = ("130,35", "130,55", "130,80", "200,55")  # all peers get the one that suits whr best on the unseen matches


def timed(work, *arguments):
    """The result, and the processor seconds."""
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def beside_latent(folder):
    rng = np.random.default_rng(0)
    Method("drifting")(synthetic.drifting_pool(rng, synthetic.pool(rng, 100, 50, 0), 200, 0.1), Run(1))  # compiles it
    for memory, most in MOST_TIMES_LATENT.items():
        log = synthetic.drifting_pool(rng, synthetic.pool(rng, PLAYERS, GAMES, 0), 200, memory)
        ours, latent = (timed(Method(name), log, Run(1))[1] for name in ("drifting", "latent"))
        name = f"a million matches, half-life {memory:g} of the history: time against latent's"
        yield Result(name, ours / latent, at_most=most, note=f"{ours:.1f} s and {latent:.1f} s")
    frame = pd.DataFrame({"player1": log.player[::2], "player2": log.player[1::2], "result": log.results(*log.pairs())})
    db = folder / "large.duckdb"
    ratings.ingest_file(frame.assign(date=pd.to_datetime(log.day.round(), unit="D")), pool="p", db=db)
    memory = peak_memory("spread", "p", "--method", "drifting", "--db", db)
    yield Result("memory for the last of them", memory, "GB", at_most=2)


def beside_peers(folder, files):
    """Each is fitted to all but the last year, and foretells that year without learning from it."""
    ratings.ingest_file(sorted(Path(files).glob("atp_matches_*")), pool="tennis", db=folder / "tennis.duckdb")
    with reading(folder / "tennis.duckdb") as con:
        log = read_log(con, find_pool(con, "tennis"), Selection()).log
    pairs = log.player.reshape(-1, 2)
    pairs = np.where((log.place[::2] < log.place[1::2])[:, None], pairs, pairs[:, ::-1])
    past, matches = log.day < log.day[-1] - 360, np.column_stack([pairs, log.day])
    np.savez(folder / "matches.npz", past=matches[past], later=matches[~past])
    System("drifting")(log.only(past))  # compiles it
    rated, ours = timed(System("drifting"), log.only(past))
    variance = ((rated.columns["error"][pairs[~past]] * LOGIT) ** 2).sum(axis=1)
    losses = -np.log(expit(rated.ratings[pairs[~past]] @ [LOGIT, -LOGIT] / np.sqrt(1 + variance / PROBIT**2)))
    setting = min(SETTINGS, key=lambda setting: _peer(folder, "whr", setting)[0].mean())
    for peer in PEERS:
        theirs, taken = _peer(folder, peer, setting)
        error = (theirs - losses).std() / np.sqrt(len(losses))
        note = f"{theirs.mean():.4f} and {losses.mean():.4f}; standard error {1000 * error:.1f}"
        yield Result(f"log loss of {peer}, less ours", 1000 * (theirs - losses).mean(), "thousandths", 0, note=note)
        yield Result(f"fit, against {peer}", taken / ours, at_least=5, note=f"{ours:.2f} s and {taken:.2f} s")


def _peer(folder, peer, setting):
    out = folder / "chances.npy"
    command = [PEERS_PYTHON, Path(__file__).with_name("drifting_peers.py"), peer, setting, folder / "matches.npz", out]
    taken = float(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)
    return -np.log(np.load(out)), taken


def run():
    with tempfile.TemporaryDirectory() as folder:
        files = os.environ.get("RATINGS_TENNIS")
        return [*beside_latent(Path(folder)), *(beside_peers(Path(folder), files) if files else ())]
