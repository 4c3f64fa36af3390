"""`luck`: the share of matches that are a toss at any gap in skill (Jerdee and Newman, 2024). Other luck is in depth.

P(i beats j) = luck / 2 + (1 - luck) / (1 + exp(-depth (s_i - s_j))), with scores s normal with variance 1/2, luck
uniform, and depth half-Cauchy with scale 4. Values are posterior means, from Hamiltonian Monte Carlo.
"""

import math

import numpy as np
from scipy.special import expit

from ratings.common.run import Run, repeats
from ratings.methods import MethodTraits
from ratings.stats.match_log import Array, MatchLog
from simulate.compiler.jit import entry, kernel
from simulate.estimates import Caution, Estimate

TRAITS = MethodTraits("share")
DEPTH_SCALE = 4.0  # of the half-Cauchy prior on depth
CHAINS = 2
LEAPS = 24  # leapfrog steps in one trajectory
ACCEPTANCE = 0.75  # the share of accepted proposals that the warm-up tunes the step to
MOST_DISAGREEMENT = 1.1  # Gelman and Rubin's R
NOT_CONVERGED = Caution("the sampler did not converge, so the figure is rough")

Wins = tuple[Array, Array, Array]  # the winner, the loser, and how often


def estimate(log: MatchLog, run: Run, *, min_games: int = 1) -> Estimate:
    """Sample luck and depth from the decided two-player matches among players with `min_games`."""
    log = log.among_regulars(min_games)
    duels = log.only(np.diff(log.first_entry[log.first_side]) == 2)
    decided = duels.only(duels.place[::2] != duels.place[1::2]).among_regulars(1)
    if decided.matches == 0:
        return Estimate.undefined("it needs decided matches between two players", 0, "players")
    wins = _count_wins(decided)
    length = repeats(len(wins[0]), 10_000_000, 300, 1000)
    chains = np.array(run.repeat(lambda rng: _chain(wins, decided.games(), length, rng), CHAINS))
    luck = expit(chains[..., 0])
    depth = np.exp(chains[..., 1])
    low, high = np.quantile(luck, [0.025, 0.975])
    details = {
        "unit": "players",
        "meaning": "the share of matches that are a toss at any gap in skill; not the percentage of luck",
        "matches": decided.matches,
        "depth": depth.mean(),
        "depth_low": np.quantile(depth, 0.025),
        "depth_high": np.quantile(depth, 0.975),
        "draws_dropped": duels.matches - decided.matches,
        "larger_matches_dropped": log.matches - duels.matches,
    }
    cautions = () if _agree(chains) else (NOT_CONVERGED,)
    return Estimate(float(luck.mean()), float(low), float(high), decided.players, details, cautions)


def _count_wins(decided: MatchLog) -> Wins:
    """Count how often each player beat each other, in a log of two-player matches without draws."""
    pairs = decided.player.reshape(-1, 2).astype(np.int64)
    first_won = decided.place[::2] < decided.place[1::2]
    winner_first = np.where(first_won[:, None], pairs, pairs[:, ::-1])
    codes, counts = np.unique(winner_first @ [decided.players, 1], return_counts=True)
    return codes // decided.players, codes % decided.players, counts.astype(float)


def _agree(chains: Array) -> bool:
    """Test convergence by Gelman and Rubin's R, with each chain split in two."""
    halves = np.concatenate(np.split(chains, 2, axis=1))
    within = halves.var(axis=1, ddof=1).mean(axis=0)
    between = halves.mean(axis=1).var(axis=0, ddof=1)
    return bool((within + between < within * MOST_DISAGREEMENT**2).all())


def _chain(wins: Wins, games: Array, length: int, rng: np.random.Generator) -> Array:
    """Run one chain, and return its samples of logit(luck) and log(depth).

    A point holds the players' scores, and then those two. The warm-up tunes the step, and each coordinate's scale.
    """
    point = np.append(rng.normal(0, 0.1, len(games)), [-2.0, 0.0])
    scale = np.append((2 + games / 4) ** -0.5, [0.3, (2 + len(games)) ** -0.5])
    gradient = np.zeros_like(point)
    step = 0.1
    warm_up = length // 2
    tuning_window = range(warm_up // 4, 3 * warm_up // 4)
    mean, mean_square = np.zeros((2, len(point)))
    samples = []
    for index in range(warm_up + length // 2 * 2):
        proposal = point.copy()
        momentum = rng.normal(size=len(point))
        gain = _trajectory(wins, proposal, momentum, scale * step * rng.uniform(0.5, 1.2), gradient)
        acceptance = math.exp(min(gain, 0.0)) if math.isfinite(gain) else 0.0
        if rng.random() < acceptance:
            point = proposal
        _rescale(point, rng)
        if index >= warm_up:
            samples.append(point[-2:].copy())
            continue
        step *= math.exp(0.25 * (acceptance - ACCEPTANCE))
        if index in tuning_window:
            mean += point / len(tuning_window)
            mean_square += point**2 / len(tuning_window)
        elif index == tuning_window.stop:
            scale = np.sqrt(0.9 * np.maximum(mean_square - mean**2, 0) + 0.1 * scale**2)
    return np.array(samples)


def _rescale(point: Array, rng: np.random.Generator) -> None:
    """Draw the depth afresh with depth times each score held fixed: a direction in which trajectories are slow."""
    scores = point[:-2]
    depth = math.exp(point[-1])
    factor = math.sqrt(scores @ scores / rng.gamma((len(scores) - 1) / 2))
    if rng.random() < (DEPTH_SCALE**2 + depth**2) / (DEPTH_SCALE**2 + (depth * factor) ** 2):
        scores /= factor
        point[-1] += math.log(factor)


@entry
def _trajectory(wins: Wins, point: Array, momentum: Array, steps: Array, gradient: Array) -> float:
    """Move `point` by leapfrog steps. Returns the log of the Metropolis ratio."""
    gain = -_density(wins, point, gradient, True)
    for i in range(len(point)):
        gain += momentum[i] ** 2 / 2
    density = 0.0
    for leap in range(LEAPS):
        for i in range(len(point)):
            momentum[i] += steps[i] * gradient[i] * (0.5 if leap == 0 else 1.0)
            point[i] += steps[i] * momentum[i]
        if not (abs(point[-1]) < 30 and abs(point[-2]) < 30):
            return -math.inf
        density = _density(wins, point, gradient, leap == LEAPS - 1)
    for i in range(len(point)):
        gain -= (momentum[i] + steps[i] * gradient[i] / 2) ** 2 / 2
    return gain + density


@kernel
def _density(wins: Wins, point: Array, gradient: Array, wanted: bool) -> float:
    """Write the gradient of the log posterior, and return its value if that is `wanted`."""
    winner, loser, count = wins
    luck = 1 / (1 + math.exp(-point[-2]))
    depth = math.exp(point[-1])
    tail = (depth / DEPTH_SCALE) ** 2
    density = math.log(luck * (1 - luck) * depth / (1 + tail))
    by_luck = 0.0  # the slope of the log posterior in luck
    by_depth = 1 - 2 * tail / (1 + tail)  # and in the log of depth
    for i in range(len(point) - 2):
        density -= point[i] ** 2
        gradient[i] = -2 * point[i]
    for pair in range(len(count)):
        lead = depth * (point[winner[pair]] - point[loser[pair]])
        by_skill = 1 / (1 + math.exp(min(-lead, 700.0)))
        chance = luck / 2 + (1 - luck) * by_skill
        weight = count[pair] / chance
        pull = weight * (1 - luck) * by_skill * (1 - by_skill)
        gradient[winner[pair]] += depth * pull
        gradient[loser[pair]] -= depth * pull
        by_depth += pull * lead
        by_luck += weight * (0.5 - by_skill)
        if wanted:
            density += count[pair] * math.log(chance)
    gradient[-2] = by_luck * luck * (1 - luck) + 1 - 2 * luck
    gradient[-1] = by_depth
    return density
