"""Rating lists from ladders that are really played, among players whose skills are known."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ratings.stats.match_log import LOGIT, Array


class MadeUpList(NamedTuple):
    """Each player's final rating, their number of games, and their true skill."""

    ratings: Array
    games: Array
    skills: Array


def played_list(
    rng: np.random.Generator,
    spread: float,
    *,
    players: int = 3000,
    games: float = 20,
    unevenness: float = 1.0,
    link: float = 0.0,
    rule: str = "elo",
    k: float = 20.0,
    floor: float = -np.inf,
    paired: bool = False,
    draws: float = 0.0,
) -> MadeUpList:
    """Play a ladder in rounds, in each of which a player has one match at most.

    Args:
        rng: The source of random numbers.
        spread: The standard deviation of the skills.
        players: The number of players.
        games: The median number of games.
        unevenness: The standard deviation of the logarithm of the games.
        link: The correlation between that logarithm and skill.
        rule: "elo" from 1500, "falling" with twice the K for 30 games, "glicko", or "bga" for Board Game Arena's.
        k: The K of an established player.
        floor: The rating below which nobody falls.
        paired: Whether players meet others of like rating.
        draws: The share of draws between equals. They leave the expected score as it is.
    """
    activity, talent = rng.normal(size=(2, players))
    skills = spread * (link * activity + np.sqrt(1 - link**2) * talent)
    wanted = np.clip(np.round(games * np.exp(unevenness * activity)), 1, 2000).astype(int)
    rounds = int(wanted.max())
    seats = np.repeat(np.arange(players), wanted)
    nth_game = np.arange(len(seats)) - np.repeat(np.cumsum(wanted) - wanted, wanted)
    round_of_seat = ((nth_game + rng.random(players)[seats]) * rounds / wanted[seats]).astype(int)
    by_round = np.split(seats[np.argsort(round_of_seat)], np.cumsum(np.bincount(round_of_seat))[:-1])

    ratings = np.full(players, 0.0 if rule == "bga" else 1500.0)
    played = np.zeros(players, int)
    for present in by_round:
        present = rng.permutation(present)[: len(present) // 2 * 2]
        if paired:
            present = present[np.argsort(ratings[present] + rng.normal(0, 20, len(present)))]
        pairs = present.reshape(-1, 2)
        chance = expit(LOGIT * skills[pairs] @ [1, -1])
        half_of_draws = draws * np.minimum(chance, 1 - chance)
        luck = rng.random(len(pairs))
        score = np.select([luck < chance - half_of_draws, luck < chance + half_of_draws], [1.0, 0.5], 0.0)
        surprise = np.outer(score - expit(LOGIT * ratings[pairs] @ [1, -1]), [1, -1])
        lowest = np.clip(ratings[pairs], 1, 100) if rule == "bga" else floor
        ratings[pairs] = np.maximum(ratings[pairs] + _k_factors(rule, k, played[pairs]) * surprise, lowest)
        played[pairs] += 1
    return MadeUpList(ratings.round(), played, skills)


def _k_factors(rule: str, k: float, played: Array) -> Array:
    if rule == "bga":
        return np.select([played < 10, played < 20], [60, 40], 20)
    if rule == "falling":
        return np.where(played < 30, 2 * k, k)
    if rule == "glicko":
        return np.maximum(k, LOGIT / (350.0**-2 + (played + 1) * LOGIT**2 / 4.5))
    return np.full(played.shape, k)
