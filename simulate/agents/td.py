"""`td`: search over a value network learned by temporal-difference self-play, as in TD-Gammon (Tesauro, 1995).

It is `alphabeta` with the network in place of the game's evaluation. It searches whole `turns`: by default one, or two
if it is clairvoyant. `weights` names a file from `ratings train --out`. Without it the game's kept weights play, which
are trained on first use. With `matches`, it trains for that many matches instead, and keeps nothing.
"""

import dataclasses

from simulate.core.agent import Agent
from simulate.errors import SpecError
from simulate.learning.td_loop import TD
from simulate.learning.td_steps import searcher
from simulate.learning.training import source
from simulate.search.alphabeta import MAX_DEPTH
from simulate.specs import within


def build(turns: int = 0, clairvoyant: bool = False, weights: str = "", matches: int = 0) -> Agent:
    within("matches", matches, 0, 1_000_000_000)
    within("turns", turns, 0, MAX_DEPTH // 3)  # the search has levels for six steps a turn
    if clairvoyant and turns == 1:
        raise SpecError("a search of one turn meets no dice, so clairvoyant needs turns=2 or more.")
    if turns == 0:
        turns = 2 if clairvoyant else 1
    search = searcher(turns, clairvoyant)
    return dataclasses.replace(search, knowledge=source(TD, weights, matches), refuses=TD.refuses)
