"""`random`: uniform over the legal moves."""

from simulate.agent import Agent, Mind
from simulate.jit import Ints
from simulate.rules import Rules, pick
from simulate.streams import draw


def build() -> Agent:
    return Agent(choose=choose, scratch=lambda game: (game.width, 0))


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    return pick(rules, state, mind.ints, draw(mind.stream))
