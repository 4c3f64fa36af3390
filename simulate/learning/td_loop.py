"""Training a value network by self-play on several threads, with the same weights for any number of them.

Training goes in rounds. While one thread fits the examples of a round, the others play the next with the weights as
they stood before it. So a match's number alone decides which weights play it, and one thread makes all changes.
"""

import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from simulate.compiler.jit import Floats
from simulate.compiler.vectors import packed, unpacked
from simulate.core import network
from simulate.core.game import Game
from simulate.core.rng import key_for
from simulate.learning.methods import Plan, Trained, TrainingMethod
from simulate.learning.td_steps import Examples, Learner
from simulate.threads import cores

PIECES = 8  # the pieces of a round, to share among the threads
LARGEST_PIECE = 32  # matches
PIECE_GROWS_AFTER = 400  # matches, each time by one
RATES = 0.1, 0.001  # the learning rate at the start and at the end
TRACES = 0.8, 0.5  # λ at the start and at the end
PRIMING = 400  # the first matches, which the game's own evaluation plays: an untrained network's can be very long


class Stage(Trained):
    """How far TD training has got. The memory holds the weights of a round ago, which play the next round."""

    @classmethod
    def first(cls, game: Game, plan: Plan) -> "Stage":
        """Return the stage before any training."""
        weights = network.untrained(game.inputs, key_for(plan.seed, game.name, "weights"))
        return cls(weights, {"earlier": unpacked(weights)})

    def next_round(self, plan: Plan) -> list[range]:
        """Return the numbers of the next matches, in pieces. Rounds start small, while the network changes fast."""
        size = min(1 + self.matches // PIECE_GROWS_AFTER, LARGEST_PIECE)
        matches = range(self.matches, plan.matches)[: PIECES * size]
        return [matches[first : first + size] for first in range(0, len(matches), size)]


def cannot_learn(game: Game) -> str | None:
    """Return the reason why the game can have no value network, or None."""
    if game.hidden:
        return "the game hides information"
    if not game.inputs:
        return "the game supplies no features for a network, as backgammon and ur do"
    return None


def stages(game: Game, plan: Plan, reached: Trained, jobs: int | None = None) -> Generator[Stage, None, None]:
    """Yield the stage after each further round from `reached`. Closing the generator stops play within a move."""
    stage = Stage(*reached)
    stop = np.zeros(1, np.int64)
    local = threading.local()

    def learner() -> Learner:
        if not hasattr(local, "learner"):
            local.learner = Learner(game, plan.seed, LARGEST_PIECE, stop)
        return local.learner

    def play(at: Stage) -> list[tuple[Examples, int]]:
        weights = packed(at.memory["earlier"]) if at.matches >= PRIMING else np.zeros(0)
        trace = _between(TRACES, at.share(plan))
        return list(threads.map(lambda piece: learner().play(weights, piece, trace), at.next_round(plan)))

    def fit(at: Stage, examples: list[Examples]) -> Floats:
        return learner().fit(at.weights, examples, _between(RATES, at.share(plan)), at.matches)

    # A round without matches compiles everything on this thread, where Ctrl-C can interrupt it.
    no_examples, _ = learner().play(stage.weights, range(0), 0.0)
    fit(stage, [no_examples])
    with ThreadPoolExecutor(jobs or cores()) as threads:
        try:
            played = play(stage)
            while stage.share(plan) < 1:
                fitted = threads.submit(fit, stage, [examples for examples, _ in played])
                work = stage.work + sum(work for _, work in played)
                memory = {"earlier": unpacked(stage.weights)}
                stage = Stage(stage.weights, memory, stage.next_round(plan)[-1].stop, work)
                played = play(stage)
                stage = stage._replace(weights=fitted.result())
                yield stage
        finally:
            stop[0] = 1


def _between(ends: tuple[float, float], share: float) -> float:
    """Return the value that lies `share` of the way from the first of `ends` to the second."""
    start, end = ends
    return start + share * (end - start)


TD = TrainingMethod(
    agent="td",
    version=1,
    plan=Plan(),
    refuses=cannot_learn,
    vectors=lambda game: network.FIRST_INPUT + game.inputs,
    first=Stage.first,
    rounds=stages,
)
