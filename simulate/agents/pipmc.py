"""`pipmc`: perfect-information pure Monte Carlo, as in CardStock.

Each move gets `rollouts` random playouts, each from a fresh deal of what the seat cannot see. The best mean place wins.
"""

from simulate.compiler.jit import Ints
from simulate.core.agent import Agent, Mind, asked, tell
from simulate.core.game import TURN
from simulate.core.rng import shuffle
from simulate.core.rules import NO_TAPE, Rules, copy, playout, settle, standing, step
from simulate.specs import within

ROLLOUTS = 0  # the index of the setting


def build(rollouts: int = 10, clairvoyant: bool = False) -> Agent:
    within("rollouts", rollouts, 1, 1_000_000)
    return Agent(
        choose=choose,
        scratch=lambda game: (2 * game.width + len(game.start), game.seats),
        settings=(rollouts,),
        budget="rollouts",
        plays_out=True,
        clairvoyant=clairvoyant,
    )


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Return the move whose playouts end in the best mean place."""
    width = rules.width
    seat = state[TURN]
    options = mind.ints[:width]
    moves = mind.ints[width : 2 * width]
    trial = mind.ints[2 * width : 2 * width + len(state)]
    n = rules.legal(state, options)
    if n == 1 and not asked(mind):
        return options[0]
    shuffle(options, n, mind.stream)  # breaks ties
    best = 0
    best_total = -1.0
    for i in range(n):
        total = 0.0
        for _ in range(int(mind.settings[ROLLOUTS])):
            copy(state, trial)
            if tape == NO_TAPE:
                rules.resample(trial, seat, mind.stream)
            step(rules, trial, options[i])
            mind.work[0] += 1 + playout(rules, trial, moves, mind.stream, tape)
            settle(rules, trial, mind.floats)
            total += standing(rules, mind.floats, seat)
        tell(mind, i, options[i], total / mind.settings[ROLLOUTS])
        if total > best_total:
            best = i
            best_total = total
    return options[best]
