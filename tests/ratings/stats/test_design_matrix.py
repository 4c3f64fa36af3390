import numpy as np
import pytest

from benchmarks import synthetic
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


@pytest.mark.parametrize("advantage", [False, True])
@pytest.mark.parametrize(("sides", "team"), [(2, 1), (4, 1), (2, 3), (3, 2)])
def test_products_agree_with_those_of_the_dense_matrix(sides, team, advantage):
    rng = np.random.default_rng([sides, team])
    log = synthetic.group_pool(rng, 24, 10, 100, sides=sides, team=team)
    design = Design(log._replace(home=rng.integers(2, size=len(log.home), dtype=np.int8)), advantage)
    matrix = design.matrix.toarray()
    assert matrix[:, -1].any() == advantage
    weights, x = rng.normal(size=len(matrix)), rng.normal(size=25)
    information = matrix.T * weights @ matrix
    assert design.times(weights, x) == pytest.approx(information @ x)
    assert design.by_column(weights) == pytest.approx(weights @ matrix)
    assert design.diagonal(weights) == pytest.approx(np.diag(information))
    assert design.dense(weights) == pytest.approx(information)
