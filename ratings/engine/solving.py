"""Exact answers for small games. Nothing here is stored."""

import pandas as pd

from ratings.common.arguments import GameSpec, engine_game
from ratings.common.progress import task
from ratings.common.public import public
from ratings.errors import UsageError
from simulate.core.game import Game
from simulate.errors import SpecError
from simulate.solvers import cfr, values
from simulate.solvers.solution import Progress, TooLargeError


@public
def solve(game: GameSpec, *, limit: int | None = None) -> pd.DataFrame:
    """Find each seat's value under best play, or at an equilibrium if the game hides information.

    Args:
        game: A name from `games()`, with any options as in `"pig:target=50"`, or the path of a game file.
        limit: The most positions to enumerate, by default 5,000,000. It is only for games that hide nothing.

    Returns:
        A row for each seat, with the columns `seat, value, exploitability, method`. A value is an expected score or
        amount. A game that hides nothing also has `positions` and `error`, and any other has `information_sets` and
        `iterations`.

    Example:
        ratings.solve("tic-tac-toe:skill=0.5")
    """
    if limit and limit > values.MOST_POSITIONS:
        raise UsageError(f"--limit must be at most {values.MOST_POSITIONS:,}, not {limit:,}.")
    rules = engine_game(game)
    if limit and rules.hidden:
        raise UsageError(f"--limit does not apply to {rules.name}, which hides information. Leave it out.")
    with task(f"Solving {rules.name}") as progress:
        rows = _equilibrium(rules, progress) if rules.hidden else _best_play(rules, limit or values.LIMIT, progress)
    rows.insert(0, "seat", range(1, rules.seats + 1))
    return rows


def _best_play(game: Game, limit: int, progress: Progress) -> pd.DataFrame:
    """Solve a game of perfect information, and return a row for each seat."""
    try:
        solution = values.solution(game, limit, progress)
    except SpecError as error:
        remedy = "Raise --limit, or estimate" if isinstance(error, TooLargeError) else "Estimate"
        advice = f"{remedy} its value with 'ratings play --fixed-seats'."
        raise UsageError(f"{game.name} cannot be solved: {error}. {advice}") from None
    least_payoff, most_payoff = game.amounts or (0, 1)
    return pd.DataFrame(
        {
            "value": values.by_seat(game, solution),
            "exploitability": 0.0,
            "method": solution.method,
            "positions": solution.positions,
            "error": (most_payoff - least_payoff) * solution.error,
        }
    )


def _equilibrium(game: Game, progress: Progress) -> pd.DataFrame:
    """Approach an equilibrium of a game with hidden information by CFR+, and return a row for each seat."""
    equilibrium = cfr.equilibrium(game, progress=progress)
    return pd.DataFrame(
        {
            "value": list(equilibrium.values),
            "exploitability": equilibrium.exploitability,
            "method": "CFR+",
            "information_sets": equilibrium.information_sets,
            "iterations": equilibrium.iterations,
        }
    )
