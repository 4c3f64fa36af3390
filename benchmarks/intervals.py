"""How far each measure is from a known truth, and how often its 95% interval holds it. It prints Markdown tables.

python -m benchmarks.intervals [recovery] [coverage] [drift]
"""

import functools
import multiprocessing
import os
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks import synthetic
from ratings.benchmark.assumptions import assumptions
from ratings.benchmark.chess_players import FittedChess
from ratings.benchmark.chess_share import chess_share, curves
from ratings.common.run import Run
from ratings.methods import Method
from reports.tables import render

POOLS = 200
CHESS = 250  # the true spread of the synthetic chess
DRAWS = {50: 110, 200: 160, 400: 265}  # the thresholds that make 30% of matches draws at these spreads


class Setting(NamedTuple):
    """`estimate(rng)` measures a fresh pool. Without a `truth`, the target is the measure's own mean."""

    method: str
    pools: str
    truth: float | None
    estimate: Callable


def measuring(method, make, interval=True, **options):
    return lambda rng: Method(method, **options)(make(rng), Run(int(rng.integers(2**31)), 1, interval))


def judging(make, make_reference, method="latent"):
    """The chess share of a pool against a reference, as `ratings verdict --reference` works it out."""

    def estimate(rng):
        log, run, measure = make(rng), Run(int(rng.integers(2**31)), 1), Method(method)
        chess = FittedChess.to(make_reference(rng), "reference", run)
        verdict = chess_share(measure(log, run), method, curves(chess, assumptions(log, measure), run))
        return verdict.share, verdict.low, verdict.high

    return estimate


def kinds(players, games, spread):
    """The ways in which a pool can come about."""
    size = {"players": players, "games": games, "spread": spread}
    return {
        "random pairing": functools.partial(synthetic.pool, **size),
        "matchmaking": functools.partial(synthetic.matchmade_pool, **size),
        "uneven activity": functools.partial(synthetic.pool, **size, uneven=True),
        "30% draws": functools.partial(synthetic.pool, **size, threshold=DRAWS.get(spread)),
        "four players": functools.partial(synthetic.group_pool, **size),
        "teams of two": functools.partial(synthetic.group_pool, **size, sides=2, team=2),
    }


def same_schedule(players, games, spread):
    """Pools that differ only in their luck."""
    skills = np.random.default_rng(0).normal(0, spread, players)
    pairs = synthetic.random_pairs(np.random.default_rng(1), players, games)
    return lambda rng: synthetic.duel_log(players, pairs, synthetic.outcomes(rng, skills[pairs] @ [1, -1]))


def coverage_settings():
    def plain(players, games, spread, **more):
        return functools.partial(synthetic.pool, players=players, games=games, spread=spread, **more)

    for players, games, spread in (
        *((500, games, spread) for spread in (50, 200, 400) for games in (10, 25)),
        (500, 100, 200),
        (4000, 10, 400),
        (30, 50, 200),
    ):
        pools = f"{players} players, {games} games, spread {spread}"
        yield Setting("latent", pools, spread, measuring("latent", plain(players, games, spread)))
    for kind, make in list(kinds(500, 25, 200).items())[1:]:
        yield Setting("latent", f"500 players, 25 games, spread 200, {kind}", 200, measuring("latent", make))
    for seats in (50, 500):
        make = functools.partial(synthetic.group_pool, players=500, games=10, spread=200, sides=seats)
        yield Setting("latent", f"500 players, 10 games, spread 200, {seats} seats", 200, measuring("latent", make))
    for games, spread in ((25, 200), (100, 50), (100, 200)):
        pools = f"300 players, {games} games, spread {spread}"
        yield Setting("elo-fit", pools, None, measuring("elo-fit", same_schedule(300, games, spread)))
        yield Setting("rating-sd", pools, None, measuring("rating-sd", plain(300, games, spread)))
        yield Setting("persistence", pools, None, measuring("persistence", plain(300, games, spread)))
    for luck, depth in ((0.2, 6), (0.5, 4)):
        make = functools.partial(synthetic.lucky_pool, players=40, games=100, luck=luck, depth=depth)
        yield Setting("luck", f"40 players, 100 games, luck {luck}, depth {depth}", luck, measuring("luck", make))
    for p in (0.3, 0.6):
        make = functools.partial(synthetic.deterministic_pool, players=150, games=50, p=p)
        pools = f"150 players, 50 games, p = {p}"
        yield Setting("deterministic-share", pools, p, measuring("deterministic-share", make))
    for skill in (0.25, 0.5, 0.75):
        estimate = judging(plain(100, 50, CHESS, skill=skill), plain(200, 50, CHESS))
        yield Setting("chess-share", f"100 players, 50 games, {skill:.0%}-chess", skill, estimate)


def recovery_settings():
    """All on 4,000 players."""
    for spread in (0, 50, 200, 400):
        for games in (10, 25, 100):
            makers, pools = kinds(4000, games, spread), f"spread {spread}, {games} games"
            for method in ("rating-sd", "elo-fit"):
                estimate = measuring(method, makers["random pairing"], interval=False, min_games=1)
                yield Setting(method, pools, spread, estimate)
            for kind, make in list(makers.items())[: None if spread else 1]:
                yield Setting(f"latent, {kind}", pools, spread, measuring("latent", make, interval=False))
    for skill in (0.25, 0.5, 0.75):
        for label, games, reference in (
            ("100 games", 100, "random pairing"),
            ("25 games", 25, "random pairing"),
            ("100 games, reference paired by rating", 100, "matchmaking"),
        ):
            make = functools.partial(synthetic.pool, players=4000, games=games, spread=CHESS, skill=skill)
            estimate = judging(make, kinds(4000, 100, CHESS)[reference])
            yield Setting(f"chess-share, {label}", f"{skill:.0%} skill", skill, estimate)
        make = functools.partial(synthetic.matchmade_pool, players=4000, games=25, spread=CHESS, skill=skill)
        estimate = judging(make, kinds(4000, 100, CHESS)["random pairing"])
        yield Setting("chess-share, 25 games, game paired by rating", f"{skill:.0%} skill", skill, estimate)
        make = functools.partial(synthetic.deterministic_pool, players=4000, games=50, p=skill)
        estimate = measuring("deterministic-share", make, interval=False)
        yield Setting("deterministic-share, 50 games", f"{skill:.0%} skill", skill, estimate)


def drift_settings():
    """Skills with a spread of 200 and a half-life that is some share of the history."""
    schedules = {
        "1,000 players, 100 games": (lambda rng: synthetic.pool(rng, 1000, 100, 0), {}),
        "2,000 players, 25 games": (lambda rng: synthetic.pool(rng, 2000, 25, 0), {}),
        "uneven activity, draws and seats": (
            lambda rng: synthetic.pool(rng, 1000, 50, 0, uneven=True, advantage=1),
            {"threshold": DRAWS[200], "advantage": 50},
        ),
        "60% of the variance lasts": (lambda rng: synthetic.pool(rng, 1000, 50, 0), {"lasting": 0.6}),
        "four players": (lambda rng: synthetic.group_pool(rng, 1000, 50, 0), {}),
        "teams of two": (lambda rng: synthetic.group_pool(rng, 1000, 100, 0, sides=2, team=2), {}),
    }

    def pools(schedule, memory, rules):
        return lambda rng: synthetic.drifting_pool(rng, schedule(rng), 200, memory, **rules)

    for kind, (schedule, rules) in schedules.items():
        for memory in (0.1, 0.3, 1, np.inf):
            make = pools(schedule, memory, rules)
            yield Setting(f"half-life {memory:g}", kind, 200, measuring("drifting", make, interval=False))


def estimates(setting, pools, seed=0):
    """The value, low and high of each pool. A missing bound is infinite."""
    found = np.array([setting.estimate(np.random.default_rng([seed, index]))[:3] for index in range(pools)], float)
    return np.where(np.isnan(found), [np.nan, -np.inf, np.inf], found)


def covered(setting, found):
    """The share of intervals that hold the target."""
    truth = found[:, 0].mean() if setting.truth is None else setting.truth
    return float(((found[:, 1] <= truth) & (truth <= found[:, 2])).mean())


def _row(study, index):
    setting = list(STUDIES[study]())[index]
    pools = POOLS if study == "coverage" else 3 if "share" in setting.method else 6
    found = estimates(setting, pools, index)
    row = {"measure": setting.method, "pools": setting.pools, "mean": found[:, 0].mean()}
    row |= {"coverage": f"{covered(setting, found):.1%}"} if study == "coverage" else {}
    print(*row.values(), sep=" | ", file=sys.stderr, flush=True)
    return row


STUDIES = {"recovery": recovery_settings, "coverage": coverage_settings, "drift": drift_settings}


def main(studies):
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each worker has one core
    for study in studies:
        with multiprocessing.get_context("spawn").Pool() as workers:
            tasks = [(study, index) for index in range(len(list(STUDIES[study]())))]
            rows = pd.DataFrame(workers.starmap(_row, tasks, chunksize=1))
        if study == "coverage":
            print(render(rows.sort_values("measure", kind="stable"), "markdown"))
            continue
        shares = rows["measure"].str.contains("share")
        spreads = rows[~shares].pivot_table("mean", "pools", "measure", sort=False).round().reset_index()
        print(render(spreads, "markdown"))
        if shares.any():
            print(render(rows[shares].pivot_table("mean", "measure", "pools", sort=False).reset_index(), "markdown"))


if __name__ == "__main__":
    main(sys.argv[1:] or STUDIES)
