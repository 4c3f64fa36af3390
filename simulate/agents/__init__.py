"""The agents: one module each, found by its name."""

import dataclasses

from simulate import specs
from simulate.agent import Agent
from simulate.errors import SpecError


def agent_names() -> list[str]:
    """Every agent in the registry."""
    return specs.names_in(__name__)


def load_agent(spec: str) -> Agent:
    """The agent that `spec` names, such as `uct:iterations=1000`. Every agent takes `blunder`."""
    name, text = specs.split(spec)
    build = specs.builder(__name__, "agent", name)
    usual = specs.defaults(build) | {"blunder": 0.0}
    options = specs.read_options(name, text, usual)
    try:
        specs.within("blunder", options["blunder"], 0, 1)
        agent = build(**{key: value for key, value in options.items() if key != "blunder"})
    except SpecError as error:
        raise SpecError(f"{name}: {error}") from None
    return dataclasses.replace(agent, blunder=options["blunder"], name=specs.written(name, options, usual))
