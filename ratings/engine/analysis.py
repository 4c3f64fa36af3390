"""Valuing the moves of one position. Nothing here is stored."""

import logging
from collections.abc import Sequence

import pandas as pd

from ratings.common.arguments import GameSpec
from ratings.common.public import public
from ratings.defaults import SEED
from ratings.engine.play import position_in
from simulate.agents import load_agent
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
    """Value each move in the position after `moves`, by the agent's search or by rollouts. Rows: `move, value`.

    A value is the mover's expected score, from 0 to 1, or its expected chips or points where payoffs are amounts. With
    more than two sides, and for `pipmc` against any opponent, it is a place: 1 for first and 0 for last. The best move
    comes first, and those that the search never tried come last, without a value.
    """
    position = position_in(game, moves, fen)
    analyst = load_agent(move_values.usual_agent(position.game) if agent is None else agent)
    values, meaning = move_values.analyse(position, analyst, seed)
    log.info("Seat %d's %s, by %s", position.turn + 1, meaning, analyst.name)
    return pd.DataFrame({"move": list(values), "value": pd.Series(list(values.values()), dtype=float)})
