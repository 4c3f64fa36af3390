"""The games of a made-up site whose players' skills are known. They come from none of the product's simulators."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.synthetic import ELO, outcomes

START = 1_704_067_200_000  # 2024-01-01, in milliseconds
DAYS = 90
K = 20
WEEKS = 12
ROUNDS = 7  # of a tournament
DAY = 86_400_000  # milliseconds
COLUMNS = ("white", "black", "result", "white_rating", "black_rating", "time", "contest")


class World(NamedTuple):
    """A site's true skills, its games (with the `COLUMNS`, oldest first), and the members of its one club."""

    skills: np.ndarray
    games: pd.DataFrame
    members: np.ndarray


def world(seed, players=5000, games=120, spread=300.0, fuzz=60.0):
    """Play three months in which a player has `games` on average, with log-normal activity over a factor of 100.

    Those online meet their neighbours by running Elo rating, blurred by `fuzz`. Each week has an open arena, and a
    Swiss among the members of a club, both paired by score.
    """
    rng = np.random.default_rng(seed)
    skills = rng.normal(0, 1, players)
    skills *= spread / skills.std()
    ratings = 1500 + skills + rng.normal(0, 50, players)
    activity = rng.lognormal(0, 1.2, players)
    activity /= activity.mean()
    members = rng.choice(players, max(players // 25, 10), replace=False)
    played = []

    def play(ordered, time, contest=""):
        """Pair neighbours in `ordered`, with colours at random, and play and rate their games."""
        pairs = rng.permuted(ordered[: len(ordered) // 2 * 2].reshape(-1, 2), axis=1)
        results = outcomes(rng, skills[pairs] @ [1, -1], threshold=20)
        before = ratings[pairs]
        expected = 1 / (1 + np.exp(-ELO * (before @ [1, -1])))
        ratings[pairs] += np.outer(K * (results - expected), [1, -1])
        times = time + np.arange(len(pairs))
        played.append((*pairs.T, results, *before.round().astype(int).T, times, np.full(len(pairs), contest, object)))
        return pairs, results

    def tournament(entrants, time, name):
        scores = np.zeros(players)
        for turn in range(ROUNDS):
            by_score = entrants[np.argsort(scores[entrants] + rng.random(len(entrants)))]
            pairs, results = play(by_score, time + 1000 * turn, name)
            scores[pairs] += np.column_stack([results, 1 - results])

    rounds = 15 * games // WEEKS * WEEKS
    for turn in range(rounds):
        time = START + turn * DAYS * DAY // rounds
        online = np.flatnonzero(rng.random(players) < activity * games / rounds)
        if len(online) > 1:
            play(online[np.argsort(ratings[online] + rng.normal(0, fuzz, len(online)))], time)
        week, rounds_into_week = divmod(turn + 1, rounds // WEEKS)
        if rounds_into_week == 0:
            tournament(rng.choice(players, len(members), False, activity / players), time + 10_000, f"arena{week}")
            tournament(rng.choice(members, len(members) // 2, False), time + 20_000, f"swiss{week}")
    columns = map(np.concatenate, zip(*played, strict=True))
    return World(skills, pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))), members)
