"""`borm`: the skill ratio of Borm and van der Genugten (2001), whose fictive player knows all chance outcomes."""

from simulate.experiments import Experiment
from simulate.experiments._effects import experiment


def build(beginner: str = "random", opponent: str = "") -> Experiment:
    return experiment(knows_streams=False, beginner=beginner, opponent=opponent)
