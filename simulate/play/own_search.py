"""Tree searches that are compiled together with a small game's rules. They are quicker, and choose the same moves."""

import functools

from simulate.agents import ismcts, mcts, uct
from simulate.compiler.hints import part
from simulate.compiler.jit import Ints
from simulate.compiler.pointers import named_apart
from simulate.compiler.tuning import for_random_play
from simulate.core.agent import Agent, Choose, Mind
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.core.rules import NO_TAPE, Rules, rules_of

MOST_CELLS = 64  # in a position. In a larger game the playouts take nearly all the time, and compiling takes long


def own_search(agent: Agent, game: Game) -> Choose:
    """Return the agent's `choose`, compiled for this game alone if that is quicker, and else as usual."""
    is_tree_search = agent.choose in (uct.choose, ismcts.choose, mcts.choose)
    is_small = len(game.start) <= MOST_CELLS and not isinstance(game, ExternalGame)
    if is_tree_search and is_small and not agent.clairvoyant:
        return _joined(agent.compile(), rules_of(game), len(game.start))
    return agent.compile()


@functools.cache
def _joined(search: Choose, rules: Rules, size: int) -> Choose:
    """Compile a search with these rules built in, so that their functions are inlined and their traits are known."""

    def choose(_: Rules, state: Ints, mind: Mind, tape: int) -> int:
        return search(rules, part(state, 0, size), mind, NO_TAPE)

    with for_random_play():
        return Agent(choose=named_apart(choose)).compile()
