"""Many matches among random players, by a loop that is compiled together with the game's rules.

They are the very matches that the usual loop plays.
"""

import functools
from collections.abc import Callable, Sequence

from numba import types

from simulate.agents import random
from simulate.compiler.jit import FLOAT, INT, INTS, VOID, Floats, Ints, compiled
from simulate.compiler.pointers import named_apart
from simulate.core.agent import Agent, apart
from simulate.core.external_game import ExternalGame
from simulate.core.game import CHANCE, DRAWS, MOVES, TURN, Game
from simulate.core.rng import number_at, scramble
from simulate.core.rules import Rules, copy, pick, running
from simulate.core.turns import Course, Scratch, advance
from simulate.play.match import Keys, Outcomes, Table, conclude

AHEAD = 16  # moves whose random numbers are drawn together, by vector instructions. A power of two


def all_random(game: Game, roster: Sequence[Agent]) -> bool:
    """Whether a `RandomTable` can play for these agents."""
    return not isinstance(game, ExternalGame) and all(
        agent.choose is random.choose and not (agent.blunder or agent.foresight or agent.clairvoyant or agent.external)
        for agent in roster
    )


class RandomTable(Table):
    """An unwatched table whose agents are `all_random`."""

    def compile(self) -> None:
        _loop(self._rules)

    def play(self, lineup: Sequence[int], indices: Ints, tapes: Ints, record: Ints | None = None) -> Outcomes:
        if record is not None:
            return super().play(lineup, indices, tapes, record)
        start, outcomes = self._game.start, Outcomes.empty(len(indices), self._game.seats)
        _loop(self._rules)(start, self._keys, self._opening, indices, tapes, self._scratch, apart(AHEAD), *outcomes[:2])
        return outcomes


@functools.cache
def _loop(rules: Rules) -> Callable[..., None]:
    def random_matches(
        start: Ints,
        keys: Keys,
        opening: int,
        indices: Ints,
        tapes: Ints,
        scratch: Scratch,
        ahead: Ints,
        payoffs: Floats,
        facts: Ints,
    ) -> None:
        state = scratch.state
        for row in range(len(indices)):
            tape, openings = number_at(keys.tapes, tapes[row]), number_at(keys.openings, tapes[row])
            streams = number_at(keys.agents, indices[row])
            copy(start, state)
            course, drawn_to = Course(0, 0, CHANCE, 0), 0
            while running(state):
                if scratch.stop[0]:
                    return
                mover, made, seen = state[TURN], state[MOVES], state
                if mover == CHANCE:
                    number = number_at(tape, state[DRAWS])
                elif made < opening:
                    number = number_at(openings, made)
                else:
                    if made >= drawn_to:
                        drawn_to = (made | AHEAD - 1) + 1
                        for i in range(AHEAD):  # the first draw from each stream that `decide` would set
                            ahead[i] = scramble(number_at(streams, drawn_to - AHEAD + i))
                    number = ahead[made % AHEAD]
                    if rules.hidden:
                        seen = scratch.seen
                        copy(state, seen)
                        rules.conceal(seen, mover)
                course = advance(rules, state, pick(rules, seen, scratch.moves, number), course)
            conclude(rules, state, course, payoffs[row], facts[row])

    return compiled(named_apart(random_matches), _SIGNATURE)


_SIGNATURE = VOID(
    *(INTS, types.NamedUniTuple(INT, 3, Keys), INT, INTS, INTS, types.NamedUniTuple(INTS, 6, Scratch)),
    *(INTS, FLOAT[:, ::1], INT[:, ::1]),
)
