"""Replays and fits on a million matches among 20,000 players, beside other rating libraries."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import ratings
from benchmarks import synthetic
from benchmarks.harness import Result, peak_memory, seconds
from ratings.common.run import Run
from ratings.methods import Method
from ratings.systems import System

PLAYERS, GAMES = 20_000, 100
PEERS_PYTHON = os.environ.get("RATINGS_PEERS_PYTHON", ".venv/peers/bin/python")
QUIET_JAX = {"TF_CPP_MIN_LOG_LEVEL": "3"}


def plain_elo(duels, players):
    rating = [1500.0] * players
    for first, second, result in duels:
        change = 20 * (result - 1 / (1 + 10 ** ((rating[second] - rating[first]) / 400)))
        rating[first] += change
        rating[second] -= change
    return rating


def peer_seconds(name, matches, ours, patience=None):
    """The time of a peer's fit, or `patience` if it takes longer. Its ratings must agree with ours."""
    out = matches.with_name(f"{name}.npy")
    command = [PEERS_PYTHON, Path(__file__).with_name("rating_peers.py"), name, matches, out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | QUIET_JAX) as process:
        process.stdout.readline()
        try:
            process.wait(patience)
        except subprocess.TimeoutExpired:
            process.kill()
            return patience
        taken = float(process.stdout.read())
    if np.corrcoef(np.load(out), ours)[0, 1] < 0.95:
        raise RuntimeError(f"{name}'s ratings differ from ours, so the times are not of the same job")
    return taken


def beside_peers(folder):
    log = synthetic.pool(np.random.default_rng(0), PLAYERS, GAMES, 150)
    pairs, results, saved = log.player.reshape(-1, 2), log.score[::2].astype(float), folder / "matches.npz"
    np.savez(saved, pairs=pairs, results=results, periods=np.arange(log.matches) // PLAYERS)
    duels = list(zip(*pairs.T.tolist(), results.tolist(), strict=True))
    fitted = {name: System(name)(log).ratings for name in ("elo", "bradley-terry", "glicko2")}
    ours = {name: seconds(lambda name=name: System(name)(log)) for name in fitted}
    ours |= {name: seconds(lambda name=name: Method(name)(log, Run(1)), 2) for name in ("elo-fit", "latent")}
    arena = peer_seconds("arena-rank", saved, fitted["bradley-terry"])
    others = {name: peer_seconds(name, saved, fitted["bradley-terry"], arena) for name in ("choix", "evalica")}
    fastest, least = min({"arena-rank": arena, **others}.items(), key=lambda peer: peer[1])
    patience = 80 * ours["glicko2"]  # one of its modes takes minutes
    riix = min(peer_seconds(f"riix-{mode}", saved, fitted["glicko2"], patience) for mode in ("iterative", "batched"))

    def ratio(name, peer, theirs, target):
        note = f"{ours[name]:.3f} s and {theirs:.2f} s"
        return Result(f"{name}, against {peer}", theirs / ours[name], at_least=target, note=note)

    return [
        ratio("elo", "a plain Python loop", seconds(lambda: plain_elo(duels, PLAYERS)), 15),
        ratio("bradley-terry", f"the fastest of choix, evalica and arena-rank: {fastest}", least, 5),
        ratio("glicko2", "riix's quicker mode" + ", stopped unfinished" * (riix == patience), riix, 50),
        ratio("elo-fit", "arena-rank's one fit", arena, 1),
        ratio("latent", "arena-rank's one fit", arena, 1),
    ]


def memory(folder):
    """From the database to the stored rows, each in a process of its own."""
    log, db = synthetic.pool(np.random.default_rng(0), 10 * PLAYERS, GAMES, 150), folder / "large.duckdb"
    frame = pd.DataFrame({"player1": log.player[::2], "player2": log.player[1::2], "result": log.score[::2]})
    ratings.ingest_file(frame, pool="p", db=db)
    for command in ("rate p --system bradley-terry", "spread p --method elo-fit", "spread p --method latent"):
        yield Result(
            f"memory for ten million matches: {command}", peak_memory(*command.split(), "--db", db), "GB", at_most=3
        )


def run():
    with tempfile.TemporaryDirectory() as folder:
        return [*beside_peers(Path(folder)), *memory(Path(folder))]
