"""Where one game stands among the others, in each ordering from self-play."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import pandas as pd

from reports.ranking.comparison import line_up
from reports.ranking.method_info import simulated_columns, without_variants
from reports.ranking.ranks import standings, tied_ranks

FEWEST_OTHER_GAMES = 2


class Placing(NamedTuple):
    """A game's place in the ordering by one measure.

    The other games are listed highest first, by whether their intervals lie `above` the game's own, `overlap` it, or
    lie `below` it.
    """

    measure: str
    value: float
    low: float
    high: float
    rank: int
    is_shared: bool
    games: int
    above: list[str]
    overlap: list[str]
    below: list[str]
    warnings: list[str]


def placings(measures: pd.DataFrame, game: str, own_games: Collection[str] = ()) -> list[Placing]:
    """Place a game by each measure that it shares with enough others.

    As in the report's table of orderings, the only variants that count are those among `own_games`.
    """
    measures = without_variants(measures, but=[game, *own_games])
    comparison = line_up(measures, simulated_columns(measures))
    places = []
    for measure, rows in comparison.chosen.items():
        ranked = standings(rows).sort_values("value", ascending=False, kind="stable")
        if game not in ranked.index or len(ranked) - 1 < FEWEST_OTHER_GAMES:
            continue
        value, low, high = (ranked[name][game] for name in ("value", "low", "high"))
        others = ranked.drop(game)
        is_above = others["low"] > high
        is_below = others["high"] < low
        ranks = tied_ranks(ranked)
        places.append(
            Placing(
                measure=measure,
                value=value,
                low=low,
                high=high,
                rank=ranks[game],
                is_shared=(ranks == ranks[game]).sum() > 1,
                games=len(ranked),
                above=list(others.index[is_above]),
                overlap=list(others.index[~is_above & ~is_below]),
                below=list(others.index[is_below]),
                warnings=rows["details"][game].get("warnings", []),
            )
        )
    return places


def in_a_sentence(game: str, places: Sequence[Placing]) -> str:
    """Say where a game stands by the first measure that has it without a warning, or else by the first of all."""
    if not places:
        return f"{game} has no measure of skill in common with other games yet. Study it with --full to make them."
    place = next((place for place in places if not place.warnings), places[0])
    clauses = []
    if place.above:
        clauses.append(f"clearly below {_first_and_count(place.above[::-1])}")
    if place.below:
        clauses.append(f"clearly above {_first_and_count(place.below)}")
    if place.overlap:
        clauses.append(f"not to be told from {', '.join(place.overlap)}")
    verb = "shares rank" if place.is_shared else "ranks"
    caveats = "".join(f" Mind that {warning}." for warning in place.warnings)
    return f"{game} {verb} {place.rank} of {place.games} for skill by {place.measure}: {'; '.join(clauses)}.{caveats}"


def _first_and_count(games: list[str]) -> str:
    if len(games) == 1:
        return games[0]
    return f"{games[0]} and {len(games) - 1} more"
