"""`always-raise`: a yardstick in poker. It bets or raises whenever it may, and else calls."""

from simulate.agents.always_call import needs_betting
from simulate.compiler.jit import Ints
from simulate.core.agent import Agent, Mind
from simulate.core.rules import Rules


def build() -> Agent:
    return Agent(choose=choose, scratch=lambda game: (game.width, 0), refuses=needs_betting)


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Return the last legal move: poker games list fold, call and raise in that order."""
    moves = mind.ints
    n = rules.legal(state, moves)
    return moves[n - 1]
