"""Pools with a known truth, generated without any of the product's simulators."""

import numpy as np
import pandas as pd

from ratings.stats.match_log import MatchLog, duel_log

ELO = np.log(10) / 400


def random_pairs(rng, players, games, uneven=False):
    """Matches between random players, `games` each on average. Uneven activity is log-normal, over a factor of 100."""
    weights = rng.lognormal(0, 1.2, players) if uneven else np.ones(players)
    pairs = rng.choice(players, (int(players * games * 0.6), 2), p=weights / weights.sum())
    return pairs[pairs[:, 0] != pairs[:, 1]][: players * games // 2]


def outcomes(rng, lead, threshold=0.0, skill=1.0):
    """1, 0.5 or 0 from an ordered logit in Elo points. A share 1 - `skill` is replaced by the results' own lot."""
    performance = lead * ELO + rng.logistic(size=len(lead))
    results = np.where(np.abs(performance) < threshold * ELO, 0.5, performance > 0)
    lot = np.where(rng.random(len(lead)) < (results == 0.5).mean(), 0.5, rng.random(len(lead)) < 0.5)
    return np.where(rng.random(len(lead)) < skill, results, lot)


def pool(rng, players, games, spread, *, uneven=False, threshold=0.0, skill=1.0, advantage=0.0, skills=None):
    """Two-player matches under random pairing."""
    skills = rng.normal(0, spread, players) if skills is None else skills
    pairs = random_pairs(rng, players, games, uneven)
    log = duel_log(players, pairs, outcomes(rng, skills[pairs] @ [1, -1] + advantage, threshold, skill))
    return log._replace(home=np.tile(np.int8([1, 0]), len(pairs))) if advantage else log


def matchmade_pool(rng, players, games, spread, *, skill=1.0, fuzz=30.0):
    """Rounds in which neighbours by running Elo rating meet."""
    skills, ratings, pairs, results = rng.normal(0, spread, players), np.zeros(players), [], []
    for _ in range(games):
        pairs.append(np.argsort(ratings + rng.normal(0, fuzz, players)).reshape(-1, 2))
        results.append(outcomes(rng, skills[pairs[-1]] @ [1, -1], skill=skill))
        gain = 32 * (results[-1] - 1 / (1 + np.exp(-ELO * (ratings[pairs[-1]] @ [1, -1]))))
        ratings[pairs[-1]] += np.outer(gain, [1, -1])
    return duel_log(players, np.concatenate(pairs), np.concatenate(results))


def group_pool(rng, players, games, spread, *, sides=4, team=1, winner_only=False):
    """Plackett-Luce among `sides` teams, each as strong as the mean of its `team` players."""
    skills = rng.normal(0, spread, players)
    seating = np.concatenate([rng.permutation(players) for _ in range(games)]).reshape(-1, sides, team)
    performance = skills[seating].mean(axis=2) * ELO + rng.gumbel(size=seating.shape[:2])
    place = (-performance).argsort(axis=1).argsort(axis=1)
    place = (np.minimum(place, 1) if winner_only else place).astype(np.float32).ravel()
    matches = len(seating)
    return MatchLog(
        players,
        np.arange(matches + 1, dtype=np.int32) * sides,
        np.arange(matches * sides + 1, dtype=np.int32) * team,
        seating.astype(np.int32).ravel(),
        place + 1,
        np.zeros(len(place), np.int8),
        -place,
        np.ones(matches, np.int32),
        np.full(matches, np.nan),
    )


def deterministic_pool(rng, players, games, p):
    """The better player wins with probability p; otherwise a coin decides."""
    pairs = random_pairs(rng, players, games)
    return duel_log(players, pairs, rng.random(len(pairs)) < np.where(pairs[:, 0] > pairs[:, 1], 1 + p, 1 - p) / 2)


def lucky_pool(rng, players, games, luck, depth):
    """Jerdee and Newman's model."""
    return pool(rng, players, games, depth * 0.5**0.5 / ELO, skill=1 - luck)


def write_duels(path, log):
    """A file with a row per two-player match, and its date if the log has dates."""
    table = pd.DataFrame({"player1": log.player[::2], "player2": log.player[1::2]}).map("p{}".format)
    table["result"] = log.results(*log.pairs())
    if not np.isnan(log.day).any():
        table["date"] = pd.to_datetime(np.round(log.day * 86400), unit="s")
    table.to_csv(path, index=False, float_format="%g")
    return path


def dated(log, days=3650.0):
    """The same matches, at even steps over some days."""
    return log._replace(day=10_000 + np.linspace(0, days, log.matches))


def wandering(rng, log, spread, half_life=np.inf, lasting=0.0):
    """Each entry's skill: a lasting share of the variance, and an Ornstein-Uhlenbeck process for the rest."""
    order = np.argsort(log.player, kind="stable")
    player, day = log.player[order], log.day[log.match_of_side()][log.side_of_entry()][order]
    turn = np.arange(len(order)) - np.searchsorted(player, player)
    decay = 0.5 ** (np.diff(day, prepend=0).clip(0) / half_life) * (turn > 0)
    fading = rng.normal(size=len(order)) * np.sqrt(1 - decay**2)
    for entries in np.split(np.argsort(turn, kind="stable"), np.cumsum(np.bincount(turn))[:-1])[1:]:
        fading[entries] += decay[entries] * fading[entries - 1]
    skills = np.empty(len(order))
    skills[order] = (1 - lasting) ** 0.5 * fading + lasting**0.5 * rng.normal(size=log.players)[player]
    return spread * skills


def replayed(rng, log, skills, threshold=0.0, advantage=0.0):
    """A schedule with new results, from each entry's skill."""
    strength = np.add.reduceat(skills, log.first_entry[:-1]) / np.diff(log.first_entry) + advantage * log.home
    if len(strength) > 2 * log.matches:
        return log.with_places(-strength * ELO - rng.gumbel(size=len(strength)))
    results = outcomes(rng, strength[::2] - strength[1::2], threshold)
    return log.with_places(np.column_stack([1 - results, results]))


def drifting_pool(rng, schedule, spread, memory=np.inf, lasting=0.0, **rules):
    """An undated schedule spread over ten years, among skills whose half-life is `memory` times that."""
    log = dated(schedule)
    return replayed(rng, log, wandering(rng, log, spread, memory * np.ptp(log.day), lasting), **rules)
