"""`dilution`: what an agent gains on a copy of itself that makes a share of its moves at random."""

import functools

from simulate.experiments import Experiment, tree_search
from simulate.experiments._handicaps import curve


def build() -> Experiment:
    return Experiment(agent=tree_search(200), run=functools.partial(curve, "blunder"))
