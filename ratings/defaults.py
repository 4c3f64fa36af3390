"""Defaults that the Python API and the command line share. This module imports nothing, so `--help` can read it."""

SEED = 1
PLAY_MATCHES = 100  # the matches of `play`
MATCHES = 2000  # the matches of each pairing in a measure, and of a self-play pool
WORK = 2_000_000_000  # the most moves that a measure simulates, unless its matches are given
POOL_WORK = 10_000_000_000  # the most moves that a self-play pool simulates, unless its matches are given
SWEPT = ("forecast", "choice-share", "balance")  # the measures that `sweep` takes of each variant
OBJECTS_BETWEEN_COLLECTIONS = 100_000  # at Python's own 700, a short command spends a third of its time on garbage
