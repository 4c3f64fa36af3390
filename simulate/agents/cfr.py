"""`cfr`: the average strategy of counterfactual regret minimisation, worked out before play and looked up by the view.

It uses CFR+ where the game's tree fits in memory. Otherwise, or if `sampled`, it uses Monte Carlo CFR. Unless
`iterations` are given, CFR+ goes on until it is all but unexploitable, and Monte Carlo CFR for a fixed number of steps.

In hold'em it samples an abstraction of the game. That strategy is trained on first use and kept, unless `iterations`
are given, or `weights` names a file from `ratings train --out`.
"""

import logging
import math

import numpy as np

from simulate.compiler.jit import Ints, kernel
from simulate.core.agent import Agent, Knowledge, Mind, asked, tell
from simulate.core.external_game import ExternalGame
from simulate.core.game import Game
from simulate.core.rng import below, draw, fraction
from simulate.core.rules import Rules
from simulate.errors import SpecError
from simulate.learning.holdem_cfr import BETS, HOLDEM_CFR, PLAYED, SHARES, WORTHS, set_of
from simulate.learning.training import WeightSource
from simulate.solvers.cfr import Solver, solved
from simulate.solvers.infosets import UNSEEN, drawn, per_game, slot_of, view_key
from simulate.solvers.mccfr import sample
from simulate.solvers.tree import NoTree
from simulate.specs import within

WELL_KNOWN = 0.99  # a sampled strategy that knows a smaller share of its choices gets a warning

log = logging.getLogger(__name__)


def build(iterations: int = 0, sampled: bool = False, weights: str = "") -> Agent:
    within("iterations", iterations, 0, 1_000_000_000)
    trained = WeightSource(HOLDEM_CFR, weights, iterations)

    def knowledge(game: Game) -> Knowledge:
        is_holdem = HOLDEM_CFR.refuses(game) is None
        if weights or is_holdem:
            return trained(game)
        return _strategy(game, iterations, sampled)

    return Agent(
        choose=choose,
        scratch=lambda game: (game.width, 0),
        knowledge=knowledge,
        version=HOLDEM_CFR.version,
        refuses=_refuses,
    )


def _refuses(game: Game) -> str | None:
    if game.hidden:
        return None
    return "the game hides nothing. Use perfect, alphabeta or uct"


@per_game
def _strategy(game: Game, iterations: int, sampled: bool) -> Knowledge:
    """Work out a strategy: by CFR+ on the whole tree where it fits, and else by sampling."""
    if sampled:
        return _by_sampling(game, iterations, "as asked")
    try:
        solver = Solver(game) if iterations else solved(game)
    except NoTree as error:
        return _by_sampling(game, iterations, f"since {error.reason}")
    solver.iterate(iterations)
    return solver.knowledge()


def _by_sampling(game: Game, iterations: int, why: str) -> Knowledge:
    """Learn a strategy by Monte Carlo CFR. `why` is the clause that tells the user why it is sampled."""
    if isinstance(game, ExternalGame) and not iterations:
        raise SpecError(
            f"cfr would have to sample {game.name}, {why}, and its steps are too slow for the usual number of matches. "
            "Give cfr:iterations=N, or use ismcts."
        )
    result = sample(game, iterations)
    learned = f"cfr learned {game.name} from {result.iterations:,} sampled matches, {why}."
    if result.known_share < WELL_KNOWN:
        log.warning(
            "%s It plays %.0f%% of its choices at random, at views that it never met. Try ismcts or pipmc.",
            learned,
            100 * (1 - result.known_share),
        )
    else:
        log.info("%s Its exploitability is not measured.", learned)
    return result.knowledge


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Draw a move from the strategy at this view, or at random if the view is unknown.

    One uniform number meets the running sum of the shares, in the order of `legal`. `exact_gains` relies on that.
    """
    moves = mind.ints
    number = draw(mind.stream)
    if len(mind.keys) == 0:  # hold'em's strategy has no table of views
        return _in_holdem(state, mind, fraction(number))
    n = rules.legal(state, moves)
    first_row = mind.keys[slot_of(mind.keys, view_key(state))]
    if first_row == UNSEEN:
        return moves[below(number, n)]
    if asked(mind):
        worths = mind.learned[len(mind.learned) // 2 + first_row :]
        told = 0
        for i in range(n):
            if not math.isnan(worths[i]):
                tell(mind, told, moves[i], worths[i])
                told += 1
    return moves[drawn(mind.learned[first_row : first_row + n], fraction(number))]


@kernel
def _in_holdem(view: Ints, mind: Mind, number: float) -> int:
    """Draw a move from the trained hold'em strategy with `number`, which is uniform from 0 to 1."""
    entry = mind.learned.view(np.float32)[PLAYED * set_of(view) :]
    told = chosen = 0
    for move in range(BETS):
        if entry[WORTHS + move] >= 0:
            tell(mind, told, move, entry[WORTHS + move])
            told += 1
        if number >= 0 and entry[SHARES + move] > 0:  # so that rounding cannot choose an illegal move
            chosen = move
            number -= entry[SHARES + move]
    return chosen
