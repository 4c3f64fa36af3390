"""Rare large results: those that a pool holds, and the players who may have yet to meet theirs.

A player who wins 1 until they lose 499 looks skilled until the loss comes. So the players' counts of wins and losses
are checked for more one-sided records than skill and luck explain. If there clearly are more, the edge is that of the
other players, and its interval still reaches up to that of all. If the records are too short to tell, the value stays
and the interval reaches down to what the others show.

A few huge results can also drown the rest. If no skill shows then, the value comes from the ordinary results, corrected
by as much as the rare ones fall on those who otherwise win. The interval stays that of all the results.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaln, expit

from ratings.stats.match_log import Array
from ratings.stats.money.amounts import Amounts

FAR_OUT = 5  # standard deviations of all the results, beyond which one may be rare and large
MOST_OF_THE_VARIANCE = 0.5  # the share that such results must hold
GAP = 30  # the usual one among them must be this many standard deviations of the other results
FEWEST_MIXED = 0.05  # with a smaller share of players who both won and lost, their records cannot be modelled
SOME_EVIDENCE = 2.5  # a difference in deviance, which is twice a log likelihood ratio
CLEAR_EVIDENCE = 8

# The bounds on the parameters of `_Records.log_chances`.
_LOGIT_OF_MEAN = (-8.0, 8.0)
_LOG_CONCENTRATION = (-4.0, 9.0)
_NO_SKILL = (9.0, 9.0)
_SHARE = (0.0, 0.999)
_NOBODY = (0.0, 0.0)


class OneSided(NamedTuple):
    """The players who always won or always lost.

    Attributes:
        players: A mask of as many of them as may owe their record to a habit, and not to skill or luck.
        everyone: A mask of them all.
        is_clear: Whether the records plainly call for such habits, and do not merely allow them.
    """

    players: Array
    everyone: Array
    is_clear: bool


class _RecordFit(NamedTuple):
    """How badly a model fits the records, and for each record the chance that it comes from a one-sided habit."""

    deviance: float
    chance_of_habit: Array


class _Records(NamedTuple):
    """The different counts of wins and losses in a pool, and the number of players who have each."""

    wins: Array
    losses: Array
    players: Array

    def log_chances(self, parameters: Array) -> tuple[Array, Array]:
        """Return the logarithm of each record's chance by way of skill and luck, and by way of a habit.

        The parameters are the logit of the mean chance of a win, the logarithm of its beta distribution's
        concentration, the share of the players who never lose, and the share of the rest who never win.
        """
        logit_of_mean, log_concentration, never_lose, never_win_of_rest = parameters
        alpha = expit(logit_of_mean) * np.exp(log_concentration)
        beta = expit(-logit_of_mean) * np.exp(log_concentration)
        never_win = (1 - never_lose) * never_win_of_rest
        beta_binomial = betaln(alpha + self.wins, beta + self.losses) - betaln(alpha, beta)
        with np.errstate(divide="ignore"):
            by_habit = np.log(np.select([self.losses == 0, self.wins == 0], [never_lose, never_win], 0))
        return beta_binomial + np.log1p(-never_lose - never_win), by_habit

    def fit(self, start: list[float], bounds: list[tuple[float, float]]) -> _RecordFit:
        """Maximise the likelihood of the records, with the parameters of `log_chances` within these bounds."""

        def mean_deviance(parameters: Array) -> float:
            return float(-2 * np.average(np.logaddexp(*self.log_chances(parameters)), weights=self.players))

        best = minimize(mean_deviance, start, bounds=bounds)
        by_play, by_habit = self.log_chances(best.x)
        return _RecordFit(float(best.fun * self.players.sum()), expit(by_habit - by_play))


def rare_large_results(amounts: Amounts) -> Array:
    """Mark the few results that dwarf all the others and make most of the noise. Mere heavy tails have none."""
    squares = (amounts.amount - amounts.amount.mean()) ** 2
    far_out: Array = squares > FAR_OUT**2 * squares.mean()
    holds_most = squares[far_out].sum() > MOST_OF_THE_VARIANCE * squares.sum()
    if holds_most and np.median(squares[far_out]) > GAP**2 * amounts.amount[~far_out].var():
        return far_out
    return np.zeros_like(far_out)


def with_rare_results(amounts: Amounts, rare: Array, ordinary_variance: float) -> float:
    """Estimate the variance of true means from that of the ordinary results, where the `rare` ones are too few to add.

    What a player can expect from rare results is taken to be a multiple of their advantage in ordinary ones. It is -1
    times that if small gains are only the price of a rare loss, and 0 if all run the same risk. The multiple is fitted,
    and shrunk towards 0 by as much as it may be luck.
    """
    if ordinary_variance == 0:
        return 0.0
    games = amounts.by_player(~rare)
    ordinary = amounts.amount[~rare]
    sums = amounts.by_player(np.where(rare, 0, amounts.amount - ordinary.mean()))
    noise = max(float(ordinary.var()) - ordinary_variance, 1e-9 * ordinary_variance)
    advantage = sums / (games + noise / ordinary_variance)
    advantage -= np.average(advantage, weights=games)
    terms = (amounts.amount[rare] - ordinary.mean()) * advantage[amounts.log.player[rare]]
    if terms.sum() ** 2 <= terms @ terms:
        return ordinary_variance
    shrinkage = 1 - terms @ terms / terms.sum() ** 2
    multiple = shrinkage * terms.sum() / (games @ advantage**2)
    return float(max(1 + multiple, 0) ** 2 * ordinary_variance)


def one_sided_players(amounts: Amounts, rare: Array) -> OneSided:
    """Find the players who seem unable to lose, or to win, apart from the `rare` results.

    Skill and luck make one-sided records too, above all short ones. So the players' counts of wins are fitted by a
    beta-binomial distribution, with and without extra shares who never lose and who never win. Of the players with a
    one-sided record, as many are marked as those shares account for.
    """
    wins = amounts.by_player((amounts.amount > 0) & ~rare).astype(np.int64)
    losses = amounts.by_player((amounts.amount < 0) & ~rare).astype(np.int64)
    has_record = wins + losses > 1
    one_sided = has_record & ((wins == 0) | (losses == 0))
    if not one_sided.any():
        return OneSided(one_sided, one_sided, is_clear=False)
    if np.count_nonzero(has_record & ~one_sided) < max(FEWEST_MIXED * has_record.sum(), 2):
        return OneSided(one_sided, one_sided, is_clear=True)

    base = losses.max() + 1
    codes, record_of_player, players = np.unique(
        (wins * base + losses)[has_record], return_inverse=True, return_counts=True
    )
    chance_of_habit, is_clear = _chances_of_habit(_Records(codes // base, codes % base, players))
    # A systematic sample: a player is marked wherever the running sum of the chances passes another whole number.
    by_record = np.argsort(record_of_player, kind="stable")
    marked_so_far = np.round(np.cumsum(chance_of_habit[record_of_player[by_record]]))
    marked = np.zeros_like(one_sided)
    marked[np.flatnonzero(has_record)[by_record]] = np.diff(marked_so_far, prepend=0) > 0
    return OneSided(marked, one_sided, is_clear)


def _chances_of_habit(records: _Records) -> tuple[Array, bool]:
    """Return for each record the chance that it comes from a one-sided habit, and whether such habits are clear.

    Short records may leave it open whether they come from skill or from a fair lottery. The lottery is then preferred.
    """
    never_lost = float(np.average(records.losses == 0, weights=records.players))
    never_won = float(np.average(records.wins == 0, weights=records.players))
    skill = records.fit([0, 1, 0, 0], [_LOGIT_OF_MEAN, _LOG_CONCENTRATION, _NOBODY, _NOBODY])
    both = records.fit([0, 2, never_lost / 2, never_won / 2], [_LOGIT_OF_MEAN, _LOG_CONCENTRATION, _SHARE, _SHARE])
    if skill.deviance - both.deviance > CLEAR_EVIDENCE:
        return both.chance_of_habit, True
    lottery = records.fit([0, _NO_SKILL[0], never_lost / 2, 0], [_LOGIT_OF_MEAN, _NO_SKILL, _SHARE, _NOBODY])
    if lottery.deviance - skill.deviance < SOME_EVIDENCE:
        return lottery.chance_of_habit, False
    if skill.deviance - both.deviance > SOME_EVIDENCE:
        return both.chance_of_habit, False
    return np.zeros(len(records.players)), False
