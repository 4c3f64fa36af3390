"""`dreef`: the skill ratio of Dreef et al. (2004), whose fictive player also knows how its opponents will randomise."""

from simulate.experiments import Experiment
from simulate.experiments._effects import experiment


def build(beginner: str = "random", opponent: str = "") -> Experiment:
    return experiment(knows_streams=True, beginner=beginner, opponent=opponent)
