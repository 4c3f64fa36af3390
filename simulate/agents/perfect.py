"""`perfect`: plays from the exact solution of a game, which is found on first use.

It picks at random among its best moves, so it sets no traps. Where it is ahead and play could go round in circles, it
takes the shortest way out.
"""

from simulate.compiler.jit import Ints
from simulate.core.agent import Agent, Mind, asked, tell
from simulate.core.game import Game
from simulate.core.rng import shuffle
from simulate.core.rules import Rules
from simulate.solvers.bounds import DRAW
from simulate.solvers.solution import appraise_at
from simulate.solvers.values import obstacle, solution

TIE = 1e-12  # worths that are closer than this differ by rounding alone


def build() -> Agent:
    return Agent(
        choose=choose,
        scratch=_scratch,
        knowledge=lambda game: solution(game).knowledge,
        refuses=_refuses,
        steady=True,
    )


def _refuses(game: Game) -> str | None:
    reason = obstacle(game)
    if reason is None:
        return None
    alternatives = "cfr or ismcts" if game.hidden else "alphabeta or uct"
    return f"{reason}. Use {alternatives}"


def _scratch(game: Game) -> tuple[int, int]:
    ints, floats = solution(game).scratch
    return game.width + ints, 2 * game.width + floats


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Return a move of the highest worth: among those, the quickest when ahead and the slowest when behind."""
    moves = mind.ints
    n = rules.legal(state, moves[: rules.width])
    if n == 1 and not asked(mind):
        return moves[0]
    shuffle(moves, n, mind.stream)  # breaks ties
    appraise = appraise_at(mind.keys[0])
    appraise(rules, state, mind, n)
    worths = mind.floats[:n]
    delays = mind.floats[n : 2 * n]
    top = 0.0
    for i in range(n):
        tell(mind, i, moves[i], worths[i])
        top = max(top, worths[i])
    cost_of_delay = 0.0
    if top > DRAW:
        cost_of_delay = 1.0
    elif top < DRAW:
        cost_of_delay = -1.0
    best = -1
    for i in range(n):
        if worths[i] >= top - TIE and (best < 0 or cost_of_delay * delays[i] < cost_of_delay * delays[best]):
            best = i
    return moves[best]
