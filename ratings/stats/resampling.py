"""Playing a pool's schedule again, to see how much a measure of it would vary."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from ratings.stats.match_log import LOGIT, Array, MatchLog


def simulator(log: MatchLog, ratings: Array) -> Callable[[np.random.Generator], MatchLog]:
    """Return a function that plays the log's schedule again, with these ratings as the truth and as many draws."""
    strength = log.strengths(ratings * LOGIT)
    if len(log.place) > 2 * log.matches:
        return lambda rng: log.with_places(-strength - rng.gumbel(size=len(strength)))
    expected = expit(strength[::2] - strength[1::2], dtype=np.float32)  # as fine as the luck that is drawn
    closeness = np.minimum(expected, 1 - expected)
    half_draw = closeness * min(0.99, log.draw_rate() / max(2 * float(closeness.mean()), 1e-9))
    win = expected - half_draw
    no_loss = expected + half_draw

    def simulate(rng: np.random.Generator) -> MatchLog:
        luck = rng.random(log.matches, np.float32)
        first_lost = luck >= no_loss
        second_lost = luck < win
        return log.with_places(np.column_stack([first_lost, second_lost]))

    return simulate
