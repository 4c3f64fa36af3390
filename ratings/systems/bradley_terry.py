"""Bradley-Terry: the fixed ratings that make all the results most likely, each with a standard error.

A draw is half a win and half a loss, and the ratings average `start`. Where some players never lost to the rest, or
never beat them, no finite ratings are best; a weak prior then holds them, with a warning.
"""

import logging

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, log_expit

from ratings.errors import UsageError
from ratings.stats.design_matrix import Design
from ratings.stats.match_log import LOGIT, Array, MatchLog
from ratings.systems import Given, Rated, Trace

log = logging.getLogger(__name__)

PRIOR, NO_PRIOR = 700.0, 30_000.0  # standard deviations of the ratings, in Elo points
EXACT_PLAYERS = 3000  # above this, standard errors take the opponents' ratings as known
MOST_STEPS = 100
REFITS = 20  # how often the ratings are fitted afresh, for forecasts


def rate(matches: MatchLog, given: Given, trace: Trace, *, start: float = 1500.0, advantage: float = 0.0) -> Rated:
    """Fit all the matches at once. The ratings average `start`, and the first seat has a fixed `advantage`."""
    if len(given.player):
        raise UsageError("bradley-terry fits all matches at once, so it takes no starting ratings.")
    design = Design(matches, advantage=bool(advantage))
    if unbounded := _unbounded(matches, design):
        log.warning("players with no finite rating against the rest: %s. A prior of ±%g holds them", unbounded, PRIOR)
    prior = ((PRIOR if unbounded else NO_PRIOR) * LOGIT) ** -2
    skills, weights = _fit(design, prior, advantage * LOGIT)
    expected = _forecasts(matches, advantage * LOGIT) if trace is True else None
    ratings = start + (skills - skills.mean()) / LOGIT
    return Rated(ratings, expected, columns={"error": _errors(design, prior, weights) / LOGIT})


def _fit(design: Design, prior: float, advantage: float) -> tuple[Array, Array]:
    """Fit the skills by Newton's method, and return them with each pair's information."""
    results = design.results
    pair_weight = 3 / (design.sides + 1)  # pairs within a larger match count for less
    priors = np.append(np.full(design.players, prior), 1e15)  # the last pins the advantage where it starts
    skills = np.zeros(design.players + 1)
    lead = design.matrix @ np.append(np.zeros(design.players), advantage)

    def log_posterior(skills: Array, lead: Array) -> float:
        return float(pair_weight @ (log_expit(lead) - (1 - results) * lead) - priors @ skills**2 / 2)

    for _ in range(MOST_STEPS):
        chance = expit(lead)
        information = pair_weight * chance * (1 - chance)
        gradient = (pair_weight * (results - chance)) @ design.matrix - priors * skills
        step, _ = design.solve(priors, information, gradient, np.zeros_like(skills), 1e-3)
        change = design.matrix @ step
        while np.abs(change).max(initial=0) > 1.5:  # a long step may overshoot
            if log_posterior(skills + step, lead + change) >= log_posterior(skills, lead):
                break
            step = step / 2
            change = change / 2
        skills = skills + step
        lead = lead + change
        if np.abs(change).max(initial=0) < 1e-4:
            break
    else:
        log.warning("the Bradley-Terry fit did not converge, so the ratings are rough")
    return skills[:-1], information


def _errors(design: Design, prior: float, information: Array) -> Array:
    """Return the standard error of each rating's distance from the mean of all."""
    if design.players > EXACT_PLAYERS:
        return (prior + design.diagonal(information)[:-1]) ** -0.5
    covariance = np.linalg.inv(design.dense(information)[:-1, :-1] + prior * np.eye(design.players))
    errors: Array = np.sqrt(np.diag(covariance) - 2 * covariance.mean(axis=0) + covariance.mean())
    return errors


def _unbounded(matches: MatchLog, design: Design) -> int:
    """Count the players outside the largest group in which everyone has, through others, scored against everyone."""
    results = design.results
    scorer = np.concatenate([design.first[results > 0], design.second[results < 1]])
    conceder = np.concatenate([design.second[results > 0], design.first[results < 1]])
    players = matches.players
    sides = len(matches.place)
    if sides == len(matches.player):
        nodes = players
        tails = matches.player[scorer]
        heads = matches.player[conceder]
    else:  # teams: a path leads from a player to its side as scorer, to the other side, and on to that side's players
        nodes = players + 2 * sides
        as_scorer = players
        as_conceder = players + sides
        side = matches.side_of_entry()
        tails = np.concatenate([matches.player, as_scorer + scorer, as_conceder + side])
        heads = np.concatenate([as_scorer + side, as_conceder + conceder, matches.player])
    graph = sparse.csr_array((np.ones(len(tails), bool), (tails, heads)), (nodes, nodes))
    _, group = connected_components(graph, connection="strong")
    return int(players - np.bincount(group[:players]).max())


def _forecasts(matches: MatchLog, advantage: float) -> Array:
    """Return each pair's expected result, from refits on the past alone. A tighter prior keeps newcomers modest."""
    first, second = matches.pairs()
    block = np.arange(matches.matches) * REFITS // matches.matches
    block_of_pair = block[matches.match_of_side()[first]]
    expected = np.full(len(first), 0.5)
    for now in np.unique(block)[1:]:
        past = Design(matches.only(block < now), bool(advantage))
        skills, _ = _fit(past, (200 * LOGIT) ** -2, advantage)
        strength = matches.strengths(skills) + advantage * matches.home
        due = block_of_pair == now
        expected[due] = expit(strength[first[due]] - strength[second[due]])
    return expected
