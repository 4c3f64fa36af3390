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
from simulate.openspiel.unfit import Unfit, refuse_kind

VERSION = 1  # rises whenever matches would go differently in the same release of OpenSpiel
PATIENCE = 120  # seconds for a trial
STEP, EACH_MOVE = 150, 5  # the simulated moves that a step counts as, and more for each legal move


def load(spec: str) -> Game:
    """The game that `spec` names."""
    name, text = specs.split(spec)
    kinds, short = {kind.short_name: kind for kind in pyspiel.registered_games()}, name.removeprefix(specs.OPENSPIEL)
    if short not in kinds:
        raise SpecError(unknown("OpenSpiel game", short, kinds).replace("mean '", f"mean '{specs.OPENSPIEL}"))
    usual = dict(sorted(kinds[short].parameter_specification.items()))
    try:
        if not kinds[short].default_loadable:
            raise Unfit("it needs a file or another game as a parameter")
        refuse_kind(kinds[short])
        return _game(short, json.dumps(_given(name, text, usual)))
    except Unfit as reason:
        asked = f"{name}:{text}" if text else name
        raise SpecError(
            f"{asked} cannot be played: {reason}. See docs/reference/openspiel.md for the games that can."
        ) from None


def _given(name: str, text: str, usual: dict[str, Any]) -> dict[str, Any]:
    """The options in `text`. The others are left out, since the defaults that OpenSpiel lists are not all true."""
    options, keys = specs.read_options(name, text, usual), {item.partition("=")[0].strip() for item in text.split(",")}
    given = {key: value for key, value in options.items() if key in keys}
    if files := [key for key in given if key.endswith("file")]:
        raise Unfit(f"{files[0]} names a file, which a stored measure could not keep track of")
    return given


@functools.cache
def _game(short: str, options: str) -> Game:
    traits = _tried(short, json.loads(options))
    name = specs.written(specs.OPENSPIEL + short, traits.options, dict.fromkeys(traits.options))
    game = pyspiel.load_game(short, traits.options)
    bounds = game.min_utility(), game.max_utility()
    hiding: dict[str, Any] = {"conceal": kernels.conceal, "resample": kernels.resample} if traits.rounds else {}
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
        cost=round(STEP + EACH_MOVE * traits.branching),
        version=key_for(VERSION, pyspiel.__version__) >> 16,
        name=name,
        spec=name,
    )


def _tried(short: str, options: dict[str, Any]) -> ObservedTraits:
    command = [sys.executable, "-P", "-m", trial.__name__, json.dumps([short, options])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(specs.__file__).parents[1]), *sys.path])}
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", env=environment, timeout=PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise Unfit(f"a few random matches took OpenSpiel more than {PATIENCE} seconds") from None
    if not done.stdout:
        last = "".join(f", after '{line[:300]}'" for line in done.stderr.strip().splitlines()[-1:])
        raise Unfit(f"OpenSpiel crashed in a trial of it{last}")
    found = json.loads(done.stdout)
    if isinstance(found, str):
        raise Unfit(found)
    return ObservedTraits(*found)
