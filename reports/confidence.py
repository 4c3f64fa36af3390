"""The level of confidence that every interval and test in a report has."""

from statistics import NormalDist

SIGNIFICANCE = 0.05  # a p-value above this could be chance
Z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)  # a 95% interval reaches this many standard errors to each side
