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
    """The value of a game under best play, or at an equilibrium where it hides information.

    `limit` is the most positions to enumerate in a game that hides nothing. A value is an expected score or amount.
    Rows: `seat, value, exploitability, method`, and `positions, error` or else `information_sets, iterations`.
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
    try:
        solved = values.solution(game, limit, progress)
    except SpecError as error:
        remedy = "Raise --limit, or estimate" if isinstance(error, TooLargeError) else "Estimate"
        advice = f"{remedy} its value with 'ratings play --fixed-seats'."
        raise UsageError(f"{game.name} cannot be solved: {error}. {advice}") from None
    least, most = game.amounts or (0, 1)
    return pd.DataFrame(
        {"value": values.by_seat(game, solved), "exploitability": 0.0, "method": solved.method}
        | {"positions": solved.positions, "error": (most - least) * solved.error}
    )


def _equilibrium(game: Game, progress: Progress) -> pd.DataFrame:
    found = cfr.equilibrium(game, progress=progress)
    return pd.DataFrame(
        {"value": list(found.values), "exploitability": found.exploitability, "method": "CFR+"}
        | {"information_sets": found.information_sets, "iterations": found.iterations}
    )
