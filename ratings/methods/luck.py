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
from simulate.estimates import Estimate

TRAITS = MethodTraits("share")
DEPTH_SCALE = 4.0
CHAINS = 2
LEAPS = 24
ACCEPTANCE = 0.75
MOST_DISAGREEMENT = 1.1  # Gelman and Rubin's R

Wins = tuple[Array, Array, Array]  # the winner, the loser, and how often


def estimate(log: MatchLog, run: Run, *, min_games: int = 1) -> Estimate:
    log = log.among_regulars(min_games)
    duels = log.only(np.diff(log.first_entry[log.first_side]) == 2)
    decided = duels.only(duels.place[::2] != duels.place[1::2]).among_regulars(1)
    dropped = {"draws_dropped": duels.matches - decided.matches, "larger_matches_dropped": log.matches - duels.matches}
    if decided.matches == 0:
        return Estimate.undefined("it needs decided matches between two players", 0, "players")
    pairs = decided.player.reshape(-1, 2).astype(np.int64)
    pairs = np.where((decided.place[::2] < decided.place[1::2])[:, None], pairs, pairs[:, ::-1])
    codes, counts = np.unique(pairs @ [decided.players, 1], return_counts=True)
    wins = (codes // decided.players, codes % decided.players, counts.astype(float))
    length = repeats(len(codes), 10_000_000, 300, 1000)
    chains = np.array(run.repeat(lambda rng: _chain(wins, decided.games(), length, rng), CHAINS))
    luck, depth = expit(chains[..., 0]), np.exp(chains[..., 1])
    low, high = (float(bound) for bound in np.quantile(luck, [0.025, 0.975]))
    details = {
        "unit": "players",
        "meaning": "the share of matches that are a toss at any gap in skill; not the percentage of luck",
        "matches": decided.matches,
        "depth": depth.mean(),
        "depth_low": np.quantile(depth, 0.025),
        "depth_high": np.quantile(depth, 0.975),
        **dropped,
        "warnings": [] if _agree(chains) else ["the sampler did not converge, so the figure is rough"],
    }
    return Estimate(float(luck.mean()), low, high, decided.players, details)


def _agree(chains: Array) -> bool:
    halves = np.concatenate(np.split(chains, 2, axis=1))
    within = halves.var(axis=1, ddof=1).mean(axis=0)
    return bool((within + halves.mean(axis=1).var(axis=0, ddof=1) < within * MOST_DISAGREEMENT**2).all())


def _chain(wins: Wins, games: Array, length: int, rng: np.random.Generator) -> Array:
    """Samples of logit(luck) and log(depth), which are the last two coordinates. The scores come before them."""
    point = np.append(rng.normal(0, 0.1, len(games)), [-2.0, 0.0])
    scale = np.append((2 + games / 4) ** -0.5, [0.3, (2 + len(games)) ** -0.5])
    gradient, step, warm_up, samples = np.zeros_like(point), 0.1, length // 2, []
    moments = np.zeros((2, len(point)))
    window = range(warm_up // 4, 3 * warm_up // 4)
    for index in range(warm_up + length // 2 * 2):
        proposal, momentum = point.copy(), rng.normal(size=len(point))
        gain = _trajectory(wins, proposal, momentum, scale * step * rng.uniform(0.5, 1.2), gradient)
        accepted = math.exp(min(gain, 0.0)) if math.isfinite(gain) else 0.0
        point = proposal if rng.random() < accepted else point
        _rescale(point, rng)
        if index >= warm_up:
            samples.append(point[-2:].copy())
            continue
        step *= math.exp(0.25 * (accepted - ACCEPTANCE))
        if index in window:
            moments += np.array([point, point**2]) / len(window)
        elif index == window.stop:
            scale = np.sqrt(0.9 * np.maximum(moments[1] - moments[0] ** 2, 0) + 0.1 * scale**2)
    return np.array(samples)


def _rescale(point: Array, rng: np.random.Generator) -> None:
    """Draw the depth afresh with depth times each score held fixed: a direction in which trajectories are slow."""
    scores, depth = point[:-2], math.exp(point[-1])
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
    luck, depth = 1 / (1 + math.exp(-point[-2])), math.exp(point[-1])
    tail = (depth / DEPTH_SCALE) ** 2
    density = math.log(luck * (1 - luck) * depth / (1 + tail))
    by_luck, by_depth = 0.0, 1 - 2 * tail / (1 + tail)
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
    gradient[-2], gradient[-1] = by_luck * luck * (1 - luck) + 1 - 2 * luck, by_depth
    return density
