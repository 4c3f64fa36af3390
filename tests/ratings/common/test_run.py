"""A run that shares its results works each out once, and never gives one for other data."""

import pickle

import numpy as np

from benchmarks import synthetic
from ratings.common.run import Run
from ratings.methods import Method


def test_only_equal_arguments_of_a_sharing_run_share_a_result():
    calls = []

    def total(arrays, run):
        calls.append(arrays)
        return sum(array.sum() for array in arrays)

    run = Run(1).sharing()
    values = np.arange(6)
    assert run.once(total, (values,)) == run.once(total, (values.copy(),)) == 15 and len(calls) == 1
    for other in (values[::-1], values.reshape(2, 3), values.view(float)):
        run.once(total, (other,))
    run.quick().once(total, (values,))
    assert len(calls) == 5

    alone = Run(1)
    for fresh in (alone, alone, pickle.loads(pickle.dumps(run))):
        fresh.once(total, (values,))
    assert len(calls) == 8


def test_a_result_that_was_left_is_taken_once_and_only_for_the_same_arguments():
    run = Run(1).sharing()
    values = np.arange(6)
    run.leave("left", np.sum, values)
    assert run.quick().take(np.sum, values) == 15
    assert [run.take(np.sum, values.copy()), run.take(np.sum, values)] == ["left", 15]
    run.leave("left", np.sum, values)
    assert run.take(np.sum, values + 1) == 21


def test_latent_after_drifting_takes_its_fit_and_gives_what_it_would_alone(monkeypatch):
    rng = np.random.default_rng(1)
    log = synthetic.drifting_pool(rng, synthetic.pool(rng, 100, 100, 0), 200, memory=0.2)
    alone = Method("latent")(log, Run(1))
    run = Run(1).sharing()
    assert Method("drifting")(log, run).details["half_life_days"]
    monkeypatch.delattr("ratings.methods.latent.Posterior")
    assert Method("latent")(log, run) == alone
