"""Skill's share of the variance of a player's score in one match, against opponents drawn at random.

A score is the share of the other sides that were beaten, a tie counting half. Skills are normal, two sides follow the
ordered logit and more follow Plackett-Luce. Everything is summed over grids, so no figure depends on a seed.
"""

import numpy as np
from scipy.special import expit, gammaln, xlogy

from ratings.stats.match_log import LOGIT, Array, MatchLog

KINDS = 12  # matches are stood in for by this many, of all sizes, each with an equal share of the players' seats
SAMPLE = 2000  # the matches of one size from which its usual ties are taken
NODES = np.linspace(-4.5, 4.5, 91)
WEIGHTS = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()


class SkillShare:
    """A function of the spread in Elo points, for matches with the sides, teams, ties and seats of a log."""

    def __init__(self, log: MatchLog, threshold: float, advantage: float) -> None:
        sides = np.diff(log.first_side)
        entries = np.diff(log.first_entry[log.first_side])
        order = np.lexsort((entries, sides))
        typical = order[np.searchsorted(np.cumsum(entries[order]), (np.arange(KINDS) + 0.5) / KINDS * len(log.player))]
        kinds, counts = np.unique(np.column_stack([sides[typical], entries[typical]]), axis=0, return_counts=True)
        self._kinds = [  # each kind's weight, the size of its teams, and its scores
            (count / KINDS, seats / n, _scores(log, n)) for (n, seats), count in zip(kinds, counts, strict=True)
        ]
        seated = float(log.home.sum()) / log.matches
        self._threshold = threshold * LOGIT
        # The weight and the head start of a player on neutral ground, in the first seat, and against it.
        self._edges = [(1 - seated, 0.0), (seated / 2, advantage * LOGIT), (seated / 2, -advantage * LOGIT)]

    def __call__(self, spread: float) -> float:
        """Return the variance of players' mean scores over that of all scores."""
        if spread <= 0:
            return 0.0
        sd = spread * LOGIT
        moments = np.zeros((2, len(NODES)))
        for weight, team, scores in self._kinds:
            if scores.shape[1] == 2:
                moments += weight * self._of_two(sd, team)
            else:
                moments += weight * _of_many(sd, team, scores)
        mean, square = moments @ WEIGHTS
        return float((moments[0] - mean) ** 2 @ WEIGHTS / (square - mean**2))

    def _of_two(self, sd: float, team: float) -> Array:
        """Return the mean score and the mean squared score of a player at each skill, in a match of two sides."""
        lead = sd * (NODES[:, None] + np.sqrt(2 * team - 1) * NODES) / team
        moments = np.zeros((2, len(NODES)))
        for weight, edge in self._edges:
            win = expit(lead + edge - self._threshold) @ WEIGHTS
            no_loss = expit(lead + edge + self._threshold) @ WEIGHTS
            moments += weight * np.array([(win + no_loss) / 2, (3 * win + no_loss) / 4])
        return moments


def _scores(log: MatchLog, sides: int) -> Array:
    """Return the mean score and squared score of a side that outdoes 0, 1, 2... others, given the log's usual ties."""
    first = log.first_side[:-1][np.diff(log.first_side) == sides][:SAMPLE]
    worst_first = np.sort(-log.place[first[:, None] + np.arange(sides)], axis=1)
    outcomes, counts = np.unique(worst_first, axis=0, return_counts=True)
    beaten = [np.searchsorted(row, row) + np.searchsorted(row, row, "right") - 1 for row in outcomes]
    scores = np.array(beaten) / (2 * (sides - 1))
    return np.average([scores, scores**2], axis=1, weights=counts)


def _of_many(sd: float, team: float, scores: Array) -> Array:
    """Return the mean score and the mean squared score of a player at each skill, in a match of many sides.

    A side performs at its strength plus Gumbel noise, and outdoes a binomial number of the others.
    """
    edges = np.linspace(-5 * sd - 3, 5 * sd + 14, 401)

    def below(performance: Array, blur: float) -> Array:
        chances: Array = np.exp(-np.exp(np.minimum(blur * NODES - performance[:, None], 50))) @ WEIGHTS
        return chances

    outdone = np.clip(below((edges[1:] + edges[:-1]) / 2, sd / np.sqrt(team)), 0, 1)[:, None]
    beaten = np.arange(scores.shape[1])
    ways = gammaln(len(beaten)) - gammaln(beaten + 1) - gammaln(beaten[::-1] + 1)
    binomial = np.exp(ways + xlogy(beaten, outdone) + xlogy(beaten[::-1], 1 - outdone))
    own = np.interp(edges - sd * NODES[:, None] / team, edges, below(edges, sd * np.sqrt(team - 1) / team))
    own[:, 0], own[:, -1] = 0, 1
    moments: Array = scores @ binomial.T @ np.diff(own).T
    return moments
