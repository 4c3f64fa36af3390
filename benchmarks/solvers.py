"""CFR+ beside OpenSpiel's C++, one thread each."""

import time

import pyspiel

from benchmarks.harness import Result, seconds
from simulate.games import load_game
from simulate.solvers.cfr import equilibrium

EXPLOITABILITY = 0.001
CHECK_EVERY = 10


def their_time():
    """Seconds and iterations up to the last check that fell short of the target. The checks themselves are free."""
    peer = pyspiel.load_game("leduc_poker")
    start = time.perf_counter()
    solver = pyspiel.CFRPlusSolver(peer)
    taken, iterations = time.perf_counter() - start, 0
    while True:
        batch = seconds(lambda: [solver.evaluate_and_update_policy() for _ in range(CHECK_EVERY)], 1)
        if pyspiel.exploitability(peer, solver.average_policy()) <= EXPLOITABILITY:
            return taken, iterations
        taken, iterations = taken + batch, iterations + CHECK_EVERY


def run():
    game = load_game("leduc-poker")
    result = equilibrium(game, EXPLOITABILITY)  # compiles it
    assert result.exploitability <= EXPLOITABILITY
    ours = seconds(lambda: equilibrium(game, EXPLOITABILITY))  # with its tree and its checks, afresh each time
    theirs, iterations = their_time()
    note = f"{ours:.3f} s for {result.iterations} iterations, and {theirs:.1f} s for {iterations}"
    return [
        Result(f"CFR+ to an exploitability of {EXPLOITABILITY}, leduc-poker", theirs / ours, at_least=10, note=note)
    ]
