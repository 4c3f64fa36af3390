"""The agents: one module each, found by its name."""

import dataclasses
from collections.abc import Callable
from typing import Any

from simulate import specs
from simulate.core.agent import Agent
from simulate.errors import SpecError


def load_agent(spec: str, **changes: Any) -> Agent:
    """Build the agent that `spec` names, such as `uct:iterations=1000`, with `changes` to its options."""
    name, _ = specs.split(spec)
    options = agent_options(spec) | changes
    own_options = {key: value for key, value in options.items() if key != "blunder"}
    try:
        specs.within("blunder", options["blunder"], 0, 1)
        agent = _builder(name)(**own_options)
    except SpecError as error:
        raise SpecError(f"{name}: {error}") from None
    full_name = specs.written(name, options, agent_options(name))
    return dataclasses.replace(agent, blunder=options["blunder"], name=full_name)


def agent_options(spec: str) -> dict[str, Any]:
    """Return all the options of the agent that `spec` names, with defaults. Every agent takes `blunder`."""
    name, text = specs.split(spec)
    return specs.read_options(name, text, specs.defaults(_builder(name)) | {"blunder": 0.0})


def _builder(name: str) -> Callable[..., Agent]:
    return specs.builder(__name__, "agent", name)
