"""From the written form of one of OpenSpiel's games to a `Game`, or to the reason why there is none."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pyspiel

from simulate import specs
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.core.rng import key_for
from simulate.errors import SpecError, unknown
from simulate.openspiel import kernels, steps, trial
from simulate.openspiel.trial import ObservedTraits
from simulate.openspiel.unfit import MOST_QUOTED, Unfit, refuse_kind

VERSION = 1  # rises whenever matches would go differently in the same release of OpenSpiel
TRIAL_SECONDS = 120  # after which a trial is given up
STEP_COST = 150  # the simulated moves that a step counts as
COST_PER_MOVE = 5  # more of them for each legal move of a mean position


def load(spec: str) -> Game:
    """Return the game that `spec` names, or raise a SpecError that says why it cannot be played."""
    name, text = specs.split(spec)
    short_name = name.removeprefix(specs.OPENSPIEL)
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if short_name not in kinds:
        raise SpecError(unknown("OpenSpiel game", short_name, kinds, prefix=specs.OPENSPIEL))
    kind = kinds[short_name]
    defaults = dict(sorted(kind.parameter_specification.items()))
    try:
        if not kind.default_loadable:
            raise Unfit("it needs a file or another game as a parameter")
        refuse_kind(kind)
        return _game(short_name, json.dumps(_chosen_options(name, text, defaults)))
    except Unfit as reason:
        asked = f"{name}:{text}" if text else name
        raise SpecError(
            f"{asked} cannot be played: {reason}. See docs/reference/engine.md for the games that can."
        ) from None


def _chosen_options(name: str, text: str, defaults: dict[str, Any]) -> dict[str, Any]:
    """Return the options in `text`, without the others, since the defaults that OpenSpiel lists are not all true."""
    options = specs.read_options(name, text, defaults)
    mentioned = {item.partition("=")[0].strip() for item in text.split(",")}
    chosen = {key: value for key, value in options.items() if key in mentioned}
    for key in chosen:
        if key.endswith("file"):
            raise Unfit(f"{key} names a file, which a stored measure could not keep track of")
    return chosen


@functools.cache
def _game(short_name: str, options: str) -> Game:
    """Try a game out, and wrap it for the engine. `options` is JSON, so that the result can be cached."""
    traits = _run_trial(short_name, json.loads(options))
    name = specs.written(specs.OPENSPIEL + short_name, traits.options, dict.fromkeys(traits.options))
    game = pyspiel.load_game(short_name, traits.options)
    bounds = game.min_utility(), game.max_utility()
    hiding: dict[str, Any] = {}
    if traits.rounds > 0:
        hiding = {"conceal": kernels.conceal, "resample": kernels.resample}
    return ExternalGame(
        start=steps.start(steps.LoadedGame(name, game, traits.rounds, traits.room, bounds, traits.amounts)),
        width=traits.width,
        legal=kernels.legal,
        apply=kernels.apply,
        payoffs=kernels.payoffs,
        weight=kernels.weight,
        sample=kernels.sample,
        rollout=kernels.rollout,
        **hiding,
        picture=steps.picture,
        move_name=steps.move_name,
        playing=steps.playing,
        seats=traits.seats,
        teams=traits.teams,
        chance=traits.chance,
        amounts=bounds if traits.amounts else None,
        identity=steps.KEY + 1,
        cost=round(STEP_COST + COST_PER_MOVE * traits.branching),
        version=key_for(VERSION, pyspiel.__version__) >> 16,  # short enough for a float to hold exactly
        name=name,
        spec=name,
    )


def _run_trial(short_name: str, options: dict[str, Any]) -> ObservedTraits:
    """Run `trial` on a game in a new process, and return the game's traits or raise Unfit."""
    command = [sys.executable, "-P", "-m", trial.__name__, json.dumps([short_name, options])]
    import_root = Path(specs.__file__).parents[1]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(import_root), *sys.path])}
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", env=environment, timeout=TRIAL_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Unfit(f"a few random matches took OpenSpiel more than {TRIAL_SECONDS} seconds") from None
    if not done.stdout:
        reason = "OpenSpiel crashed in a trial of it"
        if error_lines := done.stderr.strip().splitlines():
            reason += f", after '{error_lines[-1][:MOST_QUOTED]}'"
        raise Unfit(reason)
    answer = json.loads(done.stdout)
    if isinstance(answer, str):
        raise Unfit(answer)
    return ObservedTraits(*answer)
