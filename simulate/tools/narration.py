"""A match told move by move, so that a person can check the rules."""

from collections.abc import Iterator, Mapping

import numpy as np

from simulate.compiler.jit import Ints
from simulate.core.game import CAPPED, CHANCE, NO_MOVE
from simulate.core.position import Position
from simulate.play.series import Series

MOST_STEPS = 1_000_000


def narrate(series: Series, seed: int, index: int) -> Iterator[str]:
    """Play match `index` of a series again from its seed, and yield its text step by step."""
    record = np.full(MOST_STEPS, NO_MOVE)
    with series.table(seed, np.zeros(1, np.int64)) as table:
        series.play(table, index, index + 1, record)
    return retell(series, index, record)


def retell(series: Series, index: int, record: Ints) -> Iterator[str]:
    """Yield the text of match `index`, whose steps are in `record`."""
    game = series.game
    names = actors(series, index)
    position = Position(game)
    yield f"Match {index + 1} of {game.name}\n{position}\n"
    for number, move in enumerate(record[record != NO_MOVE].tolist(), 1):
        actor = names[position.turn]
        name = game.move_name(position.state, move)
        position = position.after(move)
        yield f"{number}. {actor}: {name}\n{position}\n"
    yield result_line(position, names)


def actors(series: Series, index: int) -> dict[int, str]:
    """Return the name by which each seat of match `index` is called, and the name of CHANCE."""
    lineup = series.lineups(index, index + 1)[0].tolist()
    seats = {seat: f"seat {seat + 1} ({series.roster[agent].name})" for seat, agent in enumerate(lineup)}
    return seats | {CHANCE: "chance"}


def result_line(position: Position, names: Mapping[int, str]) -> str:
    """Return the last line of a match's text, which gives its payoffs."""
    if not position.over:
        return f"The match goes on, but only its first {MOST_STEPS:,} steps are shown.\n"
    payoffs = ", ".join(f"{names[seat]} gets {payoff:g}" for seat, payoff in enumerate(position.payoffs()))
    heading = "Drawn at the move cap" if position.turn == CAPPED else "Result"
    return f"{heading}: {payoffs}\n"
