"""Training a value network by self-play on several threads, with the same weights for any number of them.

Training goes in rounds. While one thread fits the examples of a round, the others play the next with the weights as
they stood before it. So a match's number alone decides which weights play it, and one thread makes all changes.

The network reads a game's own features if it has any (`td_features`), and else the bare cells of a view (`td_views`).
"""

import math
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from simulate.compiler.jit import Ints
from simulate.compiler.vectors import packed, unpacked
from simulate.core.error_lines import tracing
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.core.rng import key_for
from simulate.learning.methods import Plan, Trained, TrainingMethod
from simulate.learning.td_features import FeatureLearner, has_features
from simulate.learning.td_learner import Examples, Learner
from simulate.learning.td_views import ViewLearner
from simulate.threads import cores

PIECES = 8  # the most pieces of a round, to share among the threads
STAGES = 50  # that a training yields. Each takes a copy of the weights


def _learner_for(game: Game) -> type[Learner]:
    return FeatureLearner if has_features(game) else ViewLearner


def first_stage(game: Game, plan: Plan) -> Trained:
    """Return the stage before any training. Its memory has the weights of a round ago, which play the next round."""
    weights, use = _learner_for(game).untrained(game, key_for(plan.seed, game.name, "weights"))
    return Trained(weights, {"earlier": unpacked(weights), "use": use})


def cannot_learn(game: Game) -> str | None:
    """Return the reason why the game can have no value network, or None."""
    if isinstance(game, ExternalGame):
        return "its positions are kept by another engine, where a network cannot read them"
    return None


def stages(game: Game, plan: Plan, reached: Trained, jobs: int | None = None) -> Generator[Trained, None, None]:
    """Yield the stages that follow `reached`. Closing the generator stops play within a move."""
    kind = _learner_for(game)
    jobs = jobs or cores()
    weights = packed(unpacked(reached.weights))  # these three are copies, which the rounds change
    earlier = packed(reached.memory["earlier"])
    use = reached.memory["use"].copy()
    stop = np.zeros(1, np.int64)
    local = threading.local()

    def learner() -> Learner:
        if not hasattr(local, "learner"):
            local.learner = kind(game, plan.seed, stop)
        return local.learner

    def play(at: Trained) -> list[Examples]:
        matches = range(at.matches, plan.matches)[: kind.round_size(at)]
        size = math.ceil(len(matches) / min(jobs, PIECES))
        pieces = [matches[first : first + size] for first in range(0, len(matches), size)]
        played = threads.map(lambda piece: list(learner().play(earlier, piece, at.share(plan))), pieces)
        return [examples for piece in played for examples in piece]

    def fit(at: Trained, played: list[Examples]) -> None:
        learner().fit(weights, use, played, at.share(plan), at.matches)

    with tracing(), ThreadPoolExecutor(jobs) as threads:
        try:
            learner().compile(weights, use)  # on this thread, where Ctrl-C can interrupt it
            stage = reached
            played = play(stage) if stage.share(plan) < 1 else []
            while played:
                np.copyto(earlier, weights)
                fitted = threads.submit(fit, stage, played)
                stages_before = int(STAGES * stage.share(plan))
                stage = _after(stage, played)
                played = play(stage) if stage.share(plan) < 1 else []
                fitted.result()
                if int(STAGES * stage.share(plan)) > stages_before:
                    memory = {"earlier": unpacked(earlier).copy(), "use": use.copy()}
                    yield stage._replace(weights=packed(unpacked(weights)), memory=memory)
        finally:
            stop[0] = 1


def _after(stage: Trained, played: list[Examples]) -> Trained:
    """Return the stage with a round added to its counts. A match counts as at least one choice, so training ends."""
    matches = sum(examples.matches for examples in played)
    choices = sum(len(examples.states) for examples in played)
    return stage._replace(
        matches=stage.matches + matches,
        work=stage.work + sum(examples.work for examples in played),
        choices=stage.choices + max(choices, matches),
    )


def _layout(game: Game) -> Ints:
    return _learner_for(game).layout(game)


TD = TrainingMethod(
    agent="td",
    version=1,  # of learning from features. That of learning from views is `td_survey.VERSION`
    plan=Plan(),
    refuses=cannot_learn,
    vectors=lambda game: _learner_for(game).vectors(game),
    first=first_stage,
    rounds=stages,
    own_plan=lambda game: _learner_for(game).PLAN,
    keys=_layout,
)
