"""Games that people played by other rules than the engine's usual ones.

Beside people's figures, such a game's name stands for the rules by which they played. Board Game Arena rates whole
matches of Hearts, whereas the engine's `hearts` is a single deal.
"""

from typing import NamedTuple

import pandas as pd

from reports.ranking.columns import by_engines


class RatedRules(NamedTuple):
    """A game's name, the spec of the rules that people played, and a spec that spells out the engine's usual rules."""

    game: str
    rated: str
    usual: str


RATED_RULES = (RatedRules("hearts", "hearts:target=75", "hearts:target=0"),)

NAME_OF_RATED = {rules.rated: rules.game for rules in RATED_RULES}
NAME_OF_USUAL = {rules.game: rules.usual for rules in RATED_RULES}


def ranked_name(spec: str) -> str:
    """Return the name under which the engines' measures of a game stand beside people's."""
    return (NAME_OF_RATED | NAME_OF_USUAL).get(spec, spec)


def under_rated_names(measures: pd.DataFrame) -> pd.DataFrame:
    """Rename the games of some measure rows, so that each name stands for the rules by which people played."""
    games = measures["game"]
    return measures.assign(game=games.replace(NAME_OF_RATED).mask(by_engines(measures), games.map(ranked_name)))
