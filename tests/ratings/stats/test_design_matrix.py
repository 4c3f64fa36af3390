import numpy as np
import pytest

from ratings.stats.design_matrix import Design
from ratings.stats.match_log import duel_log


def system(seed):
    rng = np.random.default_rng(seed)
    pairs = [rng.choice(30, 2, replace=False) for _ in range(200)]
    design = Design(duel_log(30, pairs, rng.integers(2, size=200)), advantage=False)
    return design, rng.uniform(0.01, 2, 31), rng.uniform(0, 1, 200), rng.normal(size=31), rng.normal(size=31)


@pytest.mark.parametrize("seed", range(3))
def test_conjugate_gradients_agree_with_a_direct_solution(seed):
    design, prior, weights, b, guess = system(seed)
    matrix = design.matrix.toarray()
    x, solved = design.solve(prior, weights, b, guess, 1e-10)
    assert solved and x == pytest.approx(np.linalg.solve(np.diag(prior) + matrix.T * weights @ matrix, b), abs=1e-8)


def test_a_solved_system_takes_no_step_and_an_unsolvable_one_says_so():
    design, prior, weights, b, _ = system(0)
    zeros = np.zeros(31)
    x, solved = design.solve(prior, weights, zeros, zeros, 1e-3)
    assert solved and not x.any()
    assert not design.solve(prior, weights, b * np.nan, zeros, 1e-3)[1]
