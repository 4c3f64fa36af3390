"""Files of trained weights, and the folder in which they are kept for reuse."""

import contextlib
import functools
import hashlib
import json
import os
import re
import zipfile
from pathlib import Path

import numpy as np

from simulate.atomic_files import atomic_write
from simulate.compiler.jit import Floats
from simulate.compiler.vectors import LENGTH, packed, unpacked
from simulate.core.game import CHANCE, TURN, Game
from simulate.core.rng import key_for, number_at
from simulate.core.rules import pick, rules_of, running, step
from simulate.errors import SpecError
from simulate.learning.methods import Plan, Trained, TrainingMethod
from simulate.learning.td_loop import TD

PROBE_STEPS = 400  # of the random match whose features go into a signature


def kept_path(game: Game, method: TrainingMethod = TD) -> Path:
    """Return the file of the game's kept weights: in RATINGS_WEIGHTS, else in the user's data folder."""
    return _folder() / f"{_stem(game.name, method.agent)}-{signature(game, method)}.npz"


def _folder() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")  # noqa: PTH111 (it cannot fail)
    return Path(os.environ.get("RATINGS_WEIGHTS") or Path(data) / "chance-skill" / "weights").absolute()


def _stem(game: str, agent: str) -> str:
    """Return the start of the name of a kept file. The files of `td` do not name their agent."""
    stem = re.sub(r"[^a-z0-9]+", "-", game)
    return stem if agent == TD.agent else f"{stem}.{agent}"


def digest(weights: Floats) -> str:
    """Return a hash that tells one set of weights from another."""
    return hashlib.blake2b(weights.tobytes(), digest_size=8).hexdigest()


def digests(game: str, agent: str, file: str) -> list[str]:
    """Return the digest of the weights in `file`, or else of all that the agent keeps for the game. No game is run."""
    if file:
        paths = [Path(file).expanduser()]
    else:
        any_signature = "?" * 16
        paths = list(_folder().glob(f"{_stem(game, agent)}-{any_signature}.npz"))
    hashes = []
    for path in paths:
        with contextlib.suppress(Exception), np.load(path) as arrays:  # a damaged file is reported when it is to play
            hashes.append(digest(packed(arrays["weights"])))
    return hashes


@functools.lru_cache(maxsize=64)
def signature(game: Game, method: TrainingMethod = TD) -> str:
    """Hash what weights depend on: the game's version, the network's form and keys, and a random match's features."""
    rules = rules_of(game, plain=True)
    state = game.start.copy()
    moves = np.zeros(game.width, np.int64)
    inputs = np.zeros(game.inputs + 1, np.int64)
    amounts = np.zeros(game.inputs + 1)
    seen = []
    for index in range(PROBE_STEPS):
        turn = state[TURN]
        step(rules, state, pick(rules, state, moves, number_at(0, index)))
        if not running(state):
            break
        if turn not in (CHANCE, state[TURN]):
            n = game.features(state, index % game.seats, inputs, amounts)
            seen.append(sorted(zip(inputs[:n].tolist(), amounts[:n].tolist(), strict=True)))
    form = [game.inputs, LENGTH, method.version, seen]
    if keys := method.keys(game).tolist():
        form.append(keys)
    return f"{key_for(game.name, game.version, *form):016x}"


def write(path: Path, game: Game, plan: Plan, stage: Trained, method: TrainingMethod = TD) -> None:
    """Write a stage of training to a file, which appears only when it is whole."""
    about = {"game": game.name, "agent": method.agent, "signature": signature(game, method)}
    text = json.dumps({**about, "plan": plan, "done": [stage.matches, stage.work, stage.choices]})
    with atomic_write(path) as file:
        np.savez(file, allow_pickle=False, about=text, weights=unpacked(stage.weights), **stage.memory)


def read(path: Path, game: Game, method: TrainingMethod = TD) -> tuple[Plan, Trained]:
    """Return the plan and the stage of training in a file. Raises SpecError unless they suit the game and method."""
    advice = f"Make new ones with: ratings train {game.name}"
    if method != TD or game.hidden:
        advice += f" --agent {method.agent}"
    if path != kept_path(game, method):
        advice += f" --out {path}"
    damaged = SpecError(f"{path} is damaged, or is no file of weights. {advice}")
    try:
        with zipfile.ZipFile(path) as file:
            memory = {name.removesuffix(".npy"): np.load(file.open(name)) for name in file.namelist()}
        table = memory.pop("weights")
        about = json.loads(str(memory.pop("about")))
        stored_game = about["game"]
        stored_agent = about["agent"]
        stored_signature = about["signature"]
        plan = Plan(*about["plan"])
        counts = Trained(table, memory, *about["done"])
    except OSError as error:
        raise SpecError(f"cannot read the weights {path}: {error.strerror}. {advice}") from None
    except Exception:  # zipfile and NumPy raise many kinds
        raise damaged from None
    if stored_game != game.name:
        raise SpecError(f"{path} holds weights for {stored_game}, not for {game.name}. Name another file.")
    if stored_agent != method.agent:
        raise SpecError(f"{path} holds weights for {stored_agent}, not for {method.agent}. Name another file.")
    if stored_signature != signature(game, method):
        raise SpecError(f"{path} holds weights for another version of {game.name} or of its network. {advice}")
    if table.shape != (method.vectors(game), LENGTH) or table.dtype != np.float32 or not np.isfinite(table).all():
        raise damaged
    return plan, counts._replace(weights=packed(table))
