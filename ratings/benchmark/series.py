"""A series of matches as one contest. Its share is the x at which one game of x%-chess has as much skill in it."""

from collections.abc import Callable

import numpy as np

from ratings.benchmark.diluted_chess import ChessCurve
from ratings.stats.curves import Curve
from ratings.stats.match_log import Array

SHARES = np.linspace(0, 1, 21)
SPREADS = np.geomspace(0.01, 2000, 28)  # in Elo points


def _of_one_match(chess: ChessCurve, matches: int) -> Array:
    """For each x in `SHARES`, return skill's share of one match if its share of the series is that of x%-chess."""
    of_series = SHARES**2 * chess.skill_share  # coin flips scale skill's share of the variance by x²
    return of_series / (matches - (matches - 1) * of_series)


def by_skill_share(chess: ChessCurve, matches: int, skill_share: Callable[[float], float]) -> ChessCurve:
    """Return the spread that a game needs for each x. `skill_share` gives skill's share of its match at any spread."""
    roots = np.sqrt([0, *map(skill_share, SPREADS)])  # nearly proportional to the spread
    root_of_share = Curve(np.append(0, SPREADS) / SPREADS[-1], roots)
    grid = np.append(0, np.geomspace(SPREADS[0], SPREADS[-1], 400))
    roots_on_grid = [root_of_share.at(spread / SPREADS[-1]) for spread in grid]
    spreads = np.interp(np.sqrt(_of_one_match(chess, matches)), roots_on_grid, grid)
    return chess._replace(curve=Curve(SHARES, spreads))


def by_noise(chess: ChessCurve, matches: int, noise: float) -> ChessCurve:
    """Return the edge that a game of amounts needs for each x, given the `noise` of one match."""
    share = _of_one_match(chess, matches)
    return chess._replace(curve=Curve(SHARES, noise * np.sqrt(share / (1 - share))))


def by_chess_share(chess: ChessCurve, matches: int) -> ChessCurve:
    """Return the spread that a game needs for each x, taking its match to be like x%-chess of the same spread."""
    shares_of_one_match = np.sqrt(_of_one_match(chess, matches) / chess.skill_share)
    return chess._replace(curve=Curve(SHARES, np.array([chess.curve.at(share) for share in shares_of_one_match])))
