"""A run that shares its results works each out once, and never gives one for other data."""

import pickle

import numpy as np

from ratings.common.run import Run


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
