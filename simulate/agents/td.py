"""`td`: plays by a value network learned by temporal-difference self-play, as in TD-Gammon (Tesauro, 1995).

It takes the move that the network values most. With `lookahead` it first tries its best `moves` on so many `samples` of
the future, each to its own `depth` further choices. In an open game with `features`, it searches whole `turns`: by
default one, or two if it is clairvoyant. In any other game, more than one turn means `lookahead`.

`weights` names a file from `ratings train --out`. Without it the game's kept weights play, which are trained on first
use. With `choices`, `matches` or another `seed`, it trains for the occasion, and keeps nothing.
"""

import dataclasses

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.errors import SpecError
from simulate.learning import td_play
from simulate.learning.td_features import has_features, searcher
from simulate.learning.td_loop import TD
from simulate.learning.training import WeightSource
from simulate.search.alphabeta import MAX_DEPTH
from simulate.specs import within


def build(
    turns: int = 0,
    clairvoyant: bool = False,
    weights: str = "",
    matches: int = 0,
    choices: int = 0,
    seed: int = 1,
    features: bool = True,
    lookahead: bool = False,
    moves: int = 3,
    samples: int = 4,
    depth: int = 2,
) -> Agent:
    within("matches", matches, 0, 1_000_000_000)
    within("choices", choices, 0, 10**12)
    within("turns", turns, 0, MAX_DEPTH // 3)  # the search has levels for six steps a turn
    within("moves", moves, 1, 1_000_000)
    within("samples", samples, 1, 1_000_000)
    within("depth", depth, 1, 1_000_000)
    if clairvoyant and turns == 1 and not lookahead:
        raise SpecError("a search of one turn meets no dice, so clairvoyant needs turns=2 or more.")
    if turns == 0:
        turns = 2 if clairvoyant and not lookahead else 1
    if turns == 1 and not lookahead and (moves, samples, depth) != (3, 4, 2):
        raise SpecError("moves, samples and depth say how to look ahead, so add lookahead=true.")
    search = searcher(turns, clairvoyant)

    def scratch(game: Game) -> tuple[int, int]:
        ints, floats = search.scratch(game) if features and has_features(game) else (0, 0)
        more_ints, more_floats = td_play.scratch_size(game)
        return ints + more_ints, floats + more_floats

    return dataclasses.replace(
        search,
        choose=td_play.choose,
        scratch=scratch,
        settings=(*search.settings, lookahead, moves, samples, depth),
        knowledge=WeightSource(TD, weights, matches, choices, seed, features),
        refuses=TD.refuses,
        steady=not lookahead,
    )
