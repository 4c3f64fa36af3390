"""Valuing the moves of one position. Nothing here is stored."""

import logging
from collections.abc import Sequence

import pandas as pd

from ratings.common.arguments import GameSpec
from ratings.common.public import public
from ratings.defaults import SEED
from ratings.engine.play import position_in
from simulate.agents import load_agent
from simulate.play.td_trial import warn_of_failure
from simulate.tools import move_values

log = logging.getLogger(__name__)


@public
def analyse(
    game: GameSpec,
    *,
    moves: str | Sequence[str] = (),
    fen: str | None = None,
    agent: str | None = None,
    seed: int = SEED,
) -> pd.DataFrame:
    """Value each legal move in a position, by an agent's search or by rollouts.

    Args:
        game: A name from `games()`, with any options as in `"pig:target=50"`, or the path of a game file.
        moves: The moves, dice and dealt cards that lead to the position, as a list or between spaces or commas.
        fen: In chess, the position from which `moves` are made. By default they are made from the start.
        agent: The agent whose values are given. By default it is a search that suits the game.
        seed: The seed of the search's random numbers.

    Returns:
        A row for each move, with the columns `move` and `value`. A value is the mover's expected score, from 0 to 1,
        or its expected chips or points where payoffs are amounts. With more than two sides, and for `pipmc` against
        any opponent, it is a place: 1 for first and 0 for last. The best move comes first. Moves that the search never
        tried come last, without a value.

    Example:
        ratings.analyse("tic-tac-toe", moves="b2 b1", agent="uct")
    """
    position = position_in(game, moves, fen)
    if agent is None:
        agent = move_values.usual_agent(position.game)
    analyst = load_agent(agent)
    warn_of_failure(position.game, [analyst])
    values, meaning = move_values.analyse(position, analyst, seed)
    log.info("Seat %d's %s, by %s", position.turn + 1, meaning, analyst.name)
    return pd.DataFrame({"move": list(values), "value": pd.Series(list(values.values()), dtype=float)})
