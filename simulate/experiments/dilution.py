"""`dilution`: what an agent gains on a copy of itself that makes a share of its moves at random."""

import functools

from simulate.experiments import Experiment, by_sight
from simulate.experiments._handicaps import curve


def build() -> Experiment:
    return Experiment(agent=by_sight("uct", "ismcts"), run=functools.partial(curve, "blunder"))
