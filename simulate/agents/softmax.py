"""`softmax`: weighs the moves by random playouts, and is the less likely to make one the more it costs.

A move that is worth `temperature` less than another is e times less likely. So it shuns clear mistakes, and varies
among close calls, as a competent person does. The `playouts` go to the moves still in the running, whose number is
halved in each round (Danihelka et al., 2022). Every move meets the same deals and dice.
"""

import math

from simulate.compiler.jit import Floats, Ints, inlined
from simulate.core.agent import Agent, Mind
from simulate.core.game import TURN
from simulate.core.rng import draw, fraction, shuffle
from simulate.core.rules import Rules, copy, step, worth
from simulate.search.playouts import play_out
from simulate.specs import within

PLAYOUTS, TEMPERATURE = range(2)  # the indices of the settings
LEAST_EACH = 4  # playouts for each move. Where they do not go round, only some of the moves are weighed
_LOWEST_BIT = 1024  # the lowest bit that `fraction` reads. Setting it keeps the fraction above 0


def build(playouts: int = 1000, temperature: float = 0.02) -> Agent:
    within("playouts", playouts, 1, 100_000_000)
    within("temperature", temperature, 0.001, 1000)
    return Agent(
        choose=choose,
        scratch=lambda game: (2 * game.width + 2 * len(game.start) + 1, 2 * game.width + game.seats),
        settings=(playouts, temperature),
        budget="playouts",
        plays_out=True,
    )


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Draw a move from the softmax of the playouts' values: that is the best move once Gumbel noise is added."""
    width = rules.width
    size = len(state)
    seat = state[TURN]
    options = mind.ints[:width]
    moves = mind.ints[width : 2 * width]
    deal = mind.ints[2 * width : 2 * width + size]
    trial = mind.ints[2 * width + size : 2 * width + 2 * size]
    stream = mind.ints[2 * width + 2 * size :]
    totals = mind.floats[:width]
    noise = mind.floats[width : 2 * width]
    payoffs = mind.floats[2 * width :]

    playouts = int(mind.settings[PLAYOUTS])
    n = rules.legal(state, options)
    shuffle(options, n, mind.stream)
    n = max(1, min(n, playouts // LEAST_EACH))
    for i in range(n):
        totals[i] = 0.0
        uniform = fraction(draw(mind.stream) | _LOWEST_BIT)
        noise[i] = -mind.settings[TEMPERATURE] * math.log(-math.log(uniform))
    rounds = math.ceil(math.log2(n))
    tried = 0
    while n > 1:
        playouts_each = max(1, playouts // (rounds * n))
        for _ in range(playouts_each):
            copy(state, deal)
            rules.resample(deal, seat, mind.stream)
            key = draw(mind.stream)
            for i in range(n):
                copy(deal, trial)
                step(rules, trial, options[i])
                mind.work[0] += 1 + play_out(rules, trial, key, moves, stream, payoffs)
                totals[i] += worth(rules, payoffs, seat)
        tried += playouts_each
        n = _keep_better_half(options, totals, noise, n, tried)
    return options[0]


@inlined
def _keep_better_half(options: Ints, totals: Floats, noise: Floats, n: int, tried: int) -> int:
    """Move the better half of `n` moves to the front, and return how many. Each has had `tried` playouts."""
    kept = (n + 1) // 2
    for i in range(kept):
        best = i
        for j in range(i + 1, n):
            if totals[j] + tried * noise[j] > totals[best] + tried * noise[best]:
                best = j
        options[i], options[best] = options[best], options[i]
        totals[i], totals[best] = totals[best], totals[i]
        noise[i], noise[best] = noise[best], noise[i]
    return kept
