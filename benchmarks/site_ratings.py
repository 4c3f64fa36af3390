"""The bias of `latent` with a site's ratings, and how often its interval holds the truth. It prints a Markdown table.

python -m benchmarks.site_ratings [SITES]

Everything is in memory. As the suite `site_ratings`, it times a million matches with and without their ratings.
"""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.harness import Result, seconds
from benchmarks.synthetic import ELO, outcomes
from ratings.common.run import Run
from ratings.methods import Method
from ratings.stats.match_log import duel_log
from reports.tables import render

DAYS = 90


def rated_site(rng, spread, players=1500, games=60, *, fuzz=60.0, newcomers=False):
    """Play a site that pairs by Elo rating, blurred by `fuzz`. Return its log twice: rated before and after each match.

    Activity is log-normal. Ratings start near the skills with K = 20, or for `newcomers` all at 1500, with a K that
    falls from 170 to 20 as they play.
    """
    skills = rng.normal(0, spread, players)
    ratings = np.full(players, 1500.0)
    if not newcomers:
        ratings += skills + rng.normal(0, 50, players)
    activity = rng.lognormal(0, 1, players)
    chance_online = activity / activity.mean() / 5
    played = np.zeros(players)
    rounds = []
    for _ in range(5 * games):
        online = np.flatnonzero(rng.random(players) < chance_online)
        by_rating = online[np.argsort(ratings[online] + rng.normal(0, fuzz, len(online)))]
        pairs = rng.permuted(by_rating[: len(online) // 2 * 2].reshape(-1, 2), axis=1)
        results = outcomes(rng, skills[pairs] @ [1, -1], threshold=20)
        before = ratings[pairs]
        k = 20 + 150 / (1 + played[pairs] / 3) if newcomers else 20
        ratings[pairs] += k * np.outer(results - 1 / (1 + np.exp(-ELO * (before @ [1, -1]))), [1, -1])
        played[pairs] += 1
        rounds.append((pairs, results, before, ratings[pairs]))
    pairs, results, before, after = map(np.concatenate, zip(*rounds, strict=True))
    log = duel_log(players, pairs, results)
    log = log._replace(day=np.linspace(0, DAYS, log.matches), scale=np.zeros(log.matches, np.int32))
    return [log._replace(rating=rated.round().astype(np.float32).ravel()) for rated in (before, after)]


def among(log, share):
    """Keep the matches among a share of the players, whose numbers have nothing to do with their skills."""
    return log.only((log.player < share * log.players).reshape(-1, 2).all(axis=1))


def samples(rng, spread):
    """Yield each kind of pool that is measured, with its name."""
    before, after = rated_site(rng, spread, 2500)
    yield "whole site", before
    yield "a fifth of the players", among(before, 0.2)
    yield "a fifth, ratings from after", among(after, 0.2)
    yield "the first 5,000 games", before.only(np.arange(before.matches) < 5000)
    before, after = rated_site(rng, spread, 1000, newcomers=True)
    yield "half of a new site", among(before, 0.5)
    yield "half of a new site, ratings from after", among(after, 0.5)


def accuracy(sites):
    """Tabulate the mean estimate and the coverage for each kind of pool and each true spread."""
    rows = []
    for spread in (0, 40, 300):
        for site in range(sites):
            for name, log in samples(np.random.default_rng([spread, site]), spread):
                undated = log._replace(day=np.full(log.matches, np.nan))  # which spares the test of change
                estimate = Method("latent")(undated, Run(0, 1))
                covers = estimate.low <= spread <= (np.inf if estimate.high is None else estimate.high)
                rows.append({"pool": name, "true": spread, "value": estimate.value, "covers": covers})
    frame = pd.DataFrame(rows)
    table = frame.pivot_table("value", "pool", "true", sort=False).round().astype(int).add_prefix("true ")
    coverage = frame.pivot_table("covers", "pool", "true", sort=False).map("{:.0%}".format).add_prefix("covers ")
    return table.join(coverage).reset_index()


def run():
    """Time each fit on a million matches, in processor time. Ratings from after the match are the slower kind."""
    _, log = rated_site(np.random.default_rng(0), 300, 20_000, 108)
    results = []
    for name, most in (("latent", 2.2), ("drifting", 1.7)):

        def cost(site_ratings, matches=log, name=name):
            method = Method(name, site_ratings=site_ratings)
            return seconds(lambda: method(matches, Run(0, 1)), 1, time.process_time)

        cost(True, among(log, 0.1))  # compiles the kernels
        with_ratings = cost(True)
        without = cost(False)
        note = f"{with_ratings:.1f} s against {without:.1f} s, on {log.matches:,} matches"
        results.append(Result(f"{name} with the site's ratings", with_ratings / without, at_most=most, note=note))
    return results


if __name__ == "__main__":
    print(render(accuracy(int(sys.argv[1]) if sys.argv[1:] else 50), "markdown"))
