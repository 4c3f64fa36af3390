"""`deep-cfr`: a network that has learned the average strategy of CFR, for two players and hidden information.

Its kept weights are trained on first use. `weights` names a file from `ratings train --out` to play in their place.
With `matches`, it learns from so many before play, and keeps nothing.
"""

from simulate.compiler.jit import Ints
from simulate.core.agent import Agent, Mind
from simulate.core.game import Game
from simulate.core.rng import draw, fraction
from simulate.core.rules import Rules
from simulate.learning.deep_cfr import DEEP_CFR
from simulate.learning.move_network import describe, most_inputs, write_shares
from simulate.learning.training import WeightSource
from simulate.solvers.infosets import drawn
from simulate.specs import within


def build(matches: int = 0, weights: str = "") -> Agent:
    within("matches", matches, 0, 1_000_000_000)
    return Agent(
        choose=choose,
        scratch=_scratch,
        knowledge=WeightSource(DEEP_CFR, weights, matches),
        refuses=DEEP_CFR.refuses,
        version=DEEP_CFR.version,
    )


def _scratch(game: Game) -> tuple[int, int]:
    """Make room for the moves and the inputs among the ints, and for their shares and amounts among the floats."""
    size = game.width + most_inputs(game)
    return size, size


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Draw a move from the probabilities that the strategy network gives this view."""
    moves = mind.ints
    shares = mind.floats
    inputs = mind.ints[rules.width :]
    amounts = mind.floats[rules.width :]
    n = rules.legal(state, moves)
    n_inputs = describe(rules, state, mind.learned, inputs, amounts)
    write_shares(mind.learned, False, inputs[:n_inputs], amounts[:n_inputs], moves[:n], shares)
    return moves[drawn(shares[:n], fraction(draw(mind.stream)))]
