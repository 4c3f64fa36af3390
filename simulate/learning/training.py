"""Getting a game's weights: from their file, or by training that goes on where it last stopped."""

import collections
import contextlib
import functools
import glob
import logging
import os
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simulate.compiler.vectors import unpacked
from simulate.core.agent import Knowledge
from simulate.core.game import Game
from simulate.core.rng import key_for
from simulate.errors import EngineError, SpecError
from simulate.games import load_game
from simulate.learning import weights
from simulate.learning.methods import Plan, Trained, TrainingMethod
from simulate.learning.td_loop import TD

log = logging.getLogger(__name__)

SAVE_SECONDS = 5.0  # the least time between two saves of unfinished training
SAVE_SHARE = 0.02  # the most of the time that goes on saving


class Training(NamedTuple):
    """A finished training."""

    plan: Plan
    stage: Trained
    knowledge: Knowledge
    file: Path | None  # that holds it, or would if it could be written


_LOCK = threading.RLock()
_KNOWN: dict[tuple[str, str, Path], Training] = {}  # so a measure keeps its weights while another process trains


@dataclass(frozen=True)
class WeightSource:
    """Where an agent's weights come from. Calling it with a game gives them, so it serves as `Agent.knowledge`.

    They come from a `file`, or from a training for the occasion that is not kept: of so many `matches` or `choices`, or
    with another `seed` than the method's. Otherwise they are the kept ones. Without `features`, the game's are ignored.
    """

    method: TrainingMethod
    file: str = ""
    matches: int = 0
    choices: int = 0
    seed: int = Plan().seed
    features: bool = True

    def __post_init__(self) -> None:
        if self.file and self._is_for_the_occasion:
            raise SpecError("weights from a file are already trained, so give either them or the length of a training.")

    @property
    def _is_for_the_occasion(self) -> bool:
        return bool(self.matches or self.choices) or self.seed != self.method.plan.seed

    def __call__(self, game: Game) -> Knowledge:
        return self.training(game).knowledge

    def training(self, game: Game) -> Training:
        """Return the training behind the game's weights, which is done now if need be."""
        method = self.method
        _check(game, method)
        with _LOCK:
            game = _registered(game.spec, game.text, self.features or not game.inputs)
            plan = method.plan_for(game, self.seed, self.matches, self.choices)
            if self._is_for_the_occasion:
                return _train_in_memory(game, method, plan)
            path = Path(self.file).expanduser().absolute() if self.file else weights.kept_path(game, method)
            if _key(game, method, path) not in _KNOWN:
                if self.file or os.path.exists(path):  # noqa: PTH110 (it cannot fail)
                    plan, stage = weights.read(path, game, method)
                    log.info("Using weights for %s from %s matches of training", game.name, f"{stage.matches:,}")
                    _remember(game, method, path, plan, stage)
                else:
                    what = f"Training {method.agent} for {game.name}"
                    log.info("%s, which is done once. See 'ratings train'", what)
                    train(game, plan, progress=_quarters(what), method=method)
            return _KNOWN[_key(game, method, path)]


@functools.cache
def _registered(spec: str, text: str | None, features: bool) -> Game:
    """Load a game afresh, since a caller's copy may start from another position."""
    game = load_game(spec, text)
    return game if features else replace(game, features=Game.features, inputs=0)


@functools.lru_cache(maxsize=32)
def _train_in_memory(game: Game, method: TrainingMethod, plan: Plan) -> Training:
    """Train and write no file. The weights need no digest: the agent's name determines them."""
    rounds = method.rounds(game, plan, method.first(game, plan), None)
    stage = _finished(game, collections.deque(rounds, maxlen=1).pop())  # the last one
    return Training(plan, stage, Knowledge(method.keys(game), stage.weights), None)


def _check(game: Game, method: TrainingMethod) -> None:
    if reason := method.refuses(game):
        raise SpecError(f"{method.agent} cannot be trained for {game.name}: {reason}.")


def train(
    game: Game,
    plan: Plan,
    out: Path | None = None,
    jobs: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
    method: TrainingMethod = TD,
) -> tuple[Trained, Path | None]:
    """Train weights into `out`, or in place of the kept ones, unless that file already holds this very training.

    Returns them with their file. Where the folder for kept weights cannot be written, they serve this process only.
    """
    _check(game, method)
    path = out.absolute() if out else weights.kept_path(game, method)
    stage = _read_if_trained(path, game, plan, method)
    kept = True
    if stage is None:
        if out:
            _check_writable(path)
        unfinished = path.with_name(f"{path.name}.{key_for(*plan):016x}.unfinished")
        stage = _finish(game, plan, method, unfinished, jobs, progress)
        try:
            weights.write(path, game, plan, stage, method)
            for leftover in path.parent.glob(f"{glob.escape(unfinished.name)}*"):  # with any partial files of it
                leftover.unlink(missing_ok=True)
        except OSError as error:
            log.warning("cannot write %s (%s), so the weights are not kept. Set RATINGS_WEIGHTS", path, error.strerror)
            kept = False
    _remember(game, method, path, plan, stage)
    return stage, path if kept else None


def _finish(
    game: Game,
    plan: Plan,
    method: TrainingMethod,
    unfinished: Path,
    jobs: int | None,
    progress: Callable[[float], None],
) -> Trained:
    """Train to the end of the plan, saving to `unfinished` now and then, and when stopped."""

    def save() -> float:
        """Save the stage, and return the time at which the next save is due."""
        begun = time.monotonic()
        with contextlib.suppress(OSError):
            weights.write(unfinished, game, plan, stage, method)
        return begun + max(SAVE_SECONDS, (time.monotonic() - begun) / SAVE_SHARE)

    stage = _read_if_trained(unfinished, game, plan, method) or method.first(game, plan)
    due = time.monotonic() + SAVE_SECONDS
    if stage.matches:
        log.info("Going on from %s finished matches", f"{stage.matches:,}")
    try:
        with contextlib.closing(method.rounds(game, plan, stage, jobs)) as rounds:
            for stage in rounds:
                progress(stage.share(plan))
                if time.monotonic() > due:
                    due = save()
    except KeyboardInterrupt:
        save()
        raise
    return _finished(game, stage)


def _finished(game: Game, stage: Trained) -> Trained:
    """Return the last stage of a training without its memory. Raise an EngineError if its weights are no numbers."""
    if not np.isfinite(unpacked(stage.weights)).all():
        raise EngineError(f"training for {game.name} diverged. Keep the amounts of its features near 1.")
    return stage._replace(memory={})


def _read_if_trained(path: Path, game: Game, plan: Plan, method: TrainingMethod) -> Trained | None:
    """Return the stage in the file if it is sound and was trained by this plan, else None."""
    try:
        followed, stage = weights.read(path, game, method)
    except SpecError:
        return None
    return stage if followed == plan else None


def _check_writable(path: Path) -> None:
    """Raise a SpecError unless a file can be written at `path`, so that no training is wasted."""
    try:
        if path.exists() and not path.is_file():
            raise SpecError(f"{path} is no file. Give --out a file's name, such as weights.npz.")
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise SpecError(f"cannot write {path}: {error.strerror}. Give --out another place.") from None


def _key(game: Game, method: TrainingMethod, path: Path) -> tuple[str, str, Path]:
    return weights.signature(game, method), method.agent, path


def _remember(game: Game, method: TrainingMethod, path: Path, plan: Plan, stage: Trained) -> None:
    """Keep the stage's weights in memory, as those of the file at `path`."""
    knowledge = Knowledge(method.keys(game), stage.weights, weights.digest(stage.weights))
    _KNOWN[_key(game, method, path)] = Training(plan, stage, knowledge, path)


def _quarters(what: str) -> Callable[[float], None]:
    """Return a progress function that logs each quarter of the training, under the label `what`."""
    quarters_logged = 0

    def report(share: float) -> None:
        nonlocal quarters_logged
        if int(4 * share) > quarters_logged:
            quarters_logged = int(4 * share)
            log.info("%s: %.0f%% done", what, 100 * share)

    return report
