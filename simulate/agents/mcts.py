"""`mcts`: the tree search that suits the game. It plays as `ismcts` where information is hidden, and else as `uct`."""

import dataclasses

from simulate.agents import ismcts, uct
from simulate.compiler.jit import Ints, inlined
from simulate.core.agent import Agent, Mind
from simulate.core.game import Game
from simulate.core.rules import Rules

_uct = inlined(uct.choose)
_ismcts = inlined(ismcts.choose)


def build(iterations: int = 1000, exploration: float = 0.7, per_move: bool = False, clairvoyant: bool = False) -> Agent:
    for_open = uct.build(iterations, exploration, per_move, clairvoyant)
    for_hidden = ismcts.build(iterations, exploration, per_move, clairvoyant)

    def scratch(game: Game) -> tuple[int, int]:
        search = for_hidden if game.hidden else for_open
        return search.scratch(game)

    version = for_open.version + for_hidden.version  # rises with either
    return dataclasses.replace(for_hidden, choose=choose, scratch=scratch, version=version)


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    if rules.hidden:
        return _ismcts(rules, state, mind, tape)
    return _uct(rules, state, mind, tape)
