"""How `td` does against `mcts:iterations=100` in each game with chance, and at what cost. It takes about 15 minutes.

`python -m benchmarks.learning GAME...` prints a Markdown table for some games. Kept weights are used where there are
any, and then the time of training is not shown.
"""

import functools
import math
import statistics
import sys
import time
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.harness import Result, rates
from reports.tables import render
from simulate.agents import load_agent
from simulate.compiler.jit import entry
from simulate.core.game import CHANCE, TURN
from simulate.core.rules import NO_TAPE, copy, rules_of, running, step
from simulate.core.turns import Scratch, by_chance, decide
from simulate.games import game_names, load_game
from simulate.learning import training, weights
from simulate.learning.td_loop import TD
from simulate.play.series import PlayConditions
from simulate.play.td_trial import SEARCH, Duel, duel, trial_of

MATCHES = 4000
WORK = 120_000_000  # simulated moves of a duel, unless that leaves fewer than FEWEST matches
FEWEST = 40
SLOW_MATCHES = 6  # where the search takes seconds for a match
POSITIONS = 1000  # from td's own matches, of which an even sample is timed
TIMED = 200


class Row(NamedTuple):
    """One game's figures. Times are of the processor."""

    game: str
    duel: Duel
    learned: bool
    training_seconds: float | None
    microseconds: float  # a move
    search_microseconds: float

    @property
    def quicker(self):
        """How many of td's moves take as long as one of the search's."""
        return self.search_microseconds / self.microseconds


@entry
def _collect(rules, start, player, scratch, positions):
    """Write the positions in which a seat has to move in the player's matches against itself, and return how many."""
    state = scratch.state
    n = 0
    for tape in range(len(positions)):
        copy(start, state)
        while running(state) and n < len(positions):
            if state[TURN] == CHANCE:
                step(rules, state, by_chance(rules, state, tape, scratch))
            else:
                copy(state, positions[n])
                n += 1
                step(rules, state, decide(rules, state, player, ~tape, NO_TAPE, scratch))
    return n


@entry
def _decide_all(rules, player, scratch, positions, repeats):
    for repeat in range(repeats):
        for row in range(len(positions)):
            decide(rules, positions[row], player, repeat, NO_TAPE, scratch)


def microseconds_a_move(game, agents):
    """Time the agents in the same positions, which come from matches of the first."""
    rules, scratch = rules_of(game), Scratch.of(game)
    players = [agent.seated(game, agent.compile()) for agent in agents]
    positions = np.zeros((POSITIONS, len(game.start)), np.int64)
    if _collect(rules, game.start, players[0], scratch, positions) < POSITIONS:
        return [math.nan] * len(agents)  # nobody ever moves
    timed = np.random.default_rng(1).permutation(positions)[:TIMED]
    works = [functools.partial(_decide_all, rules, player, scratch, timed) for player in players]
    return [1e6 / (TIMED * rate) for rate in rates(*works, least=0.03, rounds=3, clock=time.process_time)]


def train(game):
    """Train td as on first use, and return the seconds that it took, or None if its weights were kept."""
    if weights.kept_path(game).exists():
        return None
    load_agent("td", matches=1).knowledge(game)  # compiles everything
    begun = time.process_time()
    training.train(game, TD.plan_for(game, TD.plan.seed), jobs=1)
    return time.process_time() - begun


def measure(name):
    game, td, search = load_game(name), load_agent("td"), load_agent(SEARCH)
    seconds = train(game)
    trial = trial_of(game, td, jobs=1)
    work_a_match = (trial.against_search.rival_cost + trial.against_search.cost) * trial.against_search.length / 2
    matches = int(min(max(WORK / work_a_match, FEWEST), MATCHES))
    if trial.search != SEARCH:
        matches = SLOW_MATCHES
    result = duel(game, td, search, matches, PlayConditions(seed=2, jobs=1))
    return Row(name, result, trial.learned, seconds, *microseconds_a_move(game, [td, search]))


def cells(row):
    """Return a game's line of the table."""
    result = row.duel
    return {
        "Game": f"`{row.game}`",
        "Score": f"{100 * result.score:.0f} ({100 * result.low:.0f}\N{EN DASH}{100 * result.high:.0f})",
        "Matches": result.matches,
        "µs a move": f"{row.microseconds:.1f}".replace("nan", ""),
        "Times as quick": f"{row.quicker:.0f}".replace("nan", ""),
        "Training, s": "" if row.training_seconds is None else f"{row.training_seconds:.0f}",
        "Trial": "passed" if row.learned else "failed",
    }


def measure_all(names):
    """Measure the games, and print their table."""
    rows = []
    for name in names:
        rows.append(measure(name))
        print(*cells(rows[-1]).values(), sep=" | ", file=sys.stderr, flush=True)
    print(render(pd.DataFrame(map(cells, rows)), "markdown"))
    return rows


def with_chance():
    return [name for name in game_names() if load_game(name).chance]


def run():
    rows = measure_all(with_chance())
    good = sum(row.duel.score >= 0.5 and row.quicker >= 20 for row in rows)
    name = "games with chance in which td scores half or more, in a twentieth of the time"
    results = [Result(name, 100 * good / len(rows), "%", at_least=66.6, note=f"{good} of {len(rows)}")]
    if seconds := [row.training_seconds for row in rows if row.training_seconds is not None]:
        median = statistics.median(seconds)
        results.append(Result("training of the median game", median, "s", at_most=12, note=f"{len(seconds)} games"))
    return results


if __name__ == "__main__":
    measure_all(sys.argv[1:] or with_chance())
