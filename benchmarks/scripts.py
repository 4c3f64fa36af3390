"""The scripts of `examples/` beside the same games written for the flat protocol, which lie in `../shared/games`."""

import ast
import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks import harness
from benchmarks.harness import Result
from simulate.compiler.jit import entry
from simulate.core.game import MOVES
from simulate.core.rules import NO_TAPE, copy, playout, rules_of, settle, with_own_playout
from simulate.games import load_game

ROOT = Path(__file__).parent.parent
SCRIPTS = sorted((ROOT / "examples").glob("*.py"))
FLAT = ROOT.parent / "shared" / "games"
MATCHES = 20_000  # of each version of a game
MOST_SECONDS = 1.0  # that those may take


@entry
def _playouts(rules, start, state, moves, stream, payoffs, lengths):
    for match in range(len(lengths)):
        copy(start, state)
        playout(rules, state, moves, stream, NO_TAPE)
        settle(rules, state, payoffs[match])
        lengths[match] = state[MOVES]


def random_matches(game, rules, count):
    """The first seat's payoff and the number of moves, in each of some random matches."""
    payoffs, lengths = np.zeros((count, game.seats)), np.zeros(count, np.int64)
    moves, stream = np.zeros(game.width, np.int64), np.ones(1, np.int64)
    _playouts(rules, game.start, game.start.copy(), moves, stream, payoffs, lengths)
    return payoffs[:, 0], lengths


def compare(script):
    """A script's playouts a second over the flat file's, and the p-values of equal results and equal lengths."""
    games = [load_game(str(path)) for path in (script, FLAT / script.name)]
    players = [functools.partial(random_matches, game, with_own_playout(rules_of(game))) for game in games]
    new, old = harness.rates(*players, least=0.03, rounds=4, clock=time.process_time)
    (new_results, new_lengths), (old_results, old_lengths) = (
        play(min(MATCHES, int(MOST_SECONDS * rate))) for play, rate in zip(players, (new, old), strict=True)
    )
    seen = np.union1d(new_results, old_results)
    counts = [[np.count_nonzero(results == result) for result in seen] for results in (new_results, old_results)]
    return new / old, stats.chi2_contingency(counts).pvalue, stats.ks_2samp(new_lengths, old_lengths).pvalue


def lines_of_code(script):
    """The lines of a script that are not blank, apart from the rules in its docstring."""
    text = script.read_text()
    first = ast.parse(text).body[0].end_lineno
    return sum(bool(line.strip()) for line in text.splitlines()[first:])


def first_check(script):
    """Processor seconds of `ratings check`, in a new process with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("ratings"), "check", script]
        before = os.times()
        subprocess.run(command, env=os.environ | {"RATINGS_CACHE": folder}, capture_output=True, check=True)
        return sum(os.times()[2:4]) - sum(before[2:4])


def _ends(figures, form):
    low, high = min(figures, key=figures.get), max(figures, key=figures.get)
    return f"from {figures[low]:{form}} ({low}) to {figures[high]:{form}} ({high})"


def run():
    compared = {script.stem: compare(script) for script in SCRIPTS}
    speeds = {name: speed for name, (speed, *_) in compared.items()}
    p_values = {name: min(both) for name, (_, *both) in compared.items()}
    level = 0.05 / (2 * len(SCRIPTS))  # Bonferroni's correction
    agreeing = sum(p_value > level for p_value in p_values.values())
    lines = {script.stem: lines_of_code(script) for script in SCRIPTS}
    checks = {script.stem: first_check(script) for script in SCRIPTS}
    return [
        Result(
            "scripts that agree with their flat files in results and lengths",
            agreeing,
            "games",
            at_least=len(SCRIPTS),
            note=f"the least p-value is {min(p_values.values()):.3f}",
        ),
        Result(
            "playouts of a script over its flat file's, geometric mean",
            100 * statistics.geometric_mean(speeds.values()),
            "%",
            at_least=50,
            note=_ends(speeds, ".0%"),
        ),
        Result("a script's median length", statistics.median(lines.values()), "lines", None, 50, _ends(lines, "d")),
        Result("the slowest first check of a script", max(checks.values()), "s", at_most=10, note=_ends(checks, ".1f")),
    ]
