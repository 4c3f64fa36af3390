"""Many matches among random players, by a loop that is compiled together with the game's rules.

The loop is quicker than the general one in `match`, and plays the very same matches. `lanes` has a still quicker one
for the few games that allow it.
"""

import functools
from collections.abc import Callable, Sequence

from simulate.agents import random
from simulate.compiler.jit import FLOAT, INT, INTS, VOID, Floats, Ints, compiled
from simulate.compiler.pointers import named_apart
from simulate.compiler.tuning import for_random_play
from simulate.core.agent import Agent, apart
from simulate.core.external_game import ExternalGame
from simulate.core.game import CHANCE, DRAWS, MOVES, TURN, BranchFree, Game
from simulate.core.rng import number_at, scramble
from simulate.core.rules import Rules, copy, pick, running
from simulate.core.turns import Course, Scratch, advance
from simulate.play.lanes import loop_in_lanes
from simulate.play.match import KEYS, SCRATCH, Keys, Outcomes, Table, conclude

AHEAD = 16  # moves whose random numbers are drawn together, by vector instructions. A power of two


def all_random(game: Game, roster: Sequence[Agent]) -> bool:
    """Return whether a `RandomTable` can play this game for these agents."""
    return not isinstance(game, ExternalGame) and all(_is_plain_random(agent) for agent in roster)


def _is_plain_random(agent: Agent) -> bool:
    if agent.blunder or agent.foresight or agent.clairvoyant or agent.external:
        return False
    return agent.choose is random.choose


class RandomTable(Table):
    """An unwatched table whose agents are `all_random`."""

    def compile(self) -> None:
        self._compiled_loop()

    def play(self, lineup: Sequence[int], indices: Ints, tapes: Ints, record: Ints | None = None) -> Outcomes:
        if record is not None:
            return super().play(lineup, indices, tapes, record)
        outcomes = Outcomes.empty(len(indices), self._game.seats)
        loop = self._compiled_loop()
        start, results = self._game.start, (outcomes.payoffs, outcomes.facts)
        if self._in_lanes():
            loop(start, self._keys.agents, indices, self._scratch, *results)
        else:
            loop(start, self._keys, self._opening, indices, tapes, self._scratch, apart(AHEAD), *results)
        return outcomes

    def _in_lanes(self) -> bool:
        """Return whether many matches are played at once. The checks on a user's file would leave no gain in that."""
        return isinstance(self._game, BranchFree) and self._game.text is None and self._opening == 0

    def _compiled_loop(self) -> Callable[..., None]:
        return loop_in_lanes(self._rules, len(self._game.start)) if self._in_lanes() else _loop(self._rules)


@functools.cache
def _loop(rules: Rules) -> Callable[..., None]:
    """Compile the match loop with these rules built in, so that their functions can be inlined."""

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
            tape = number_at(keys.tapes, tapes[row])
            openings = number_at(keys.openings, tapes[row])
            streams = number_at(keys.agents, indices[row])
            copy(start, state)
            course = Course(0, 0, CHANCE, 0)
            drawn_until = 0
            while running(state):
                if scratch.stop[0]:
                    return
                mover = state[TURN]
                moves_made = state[MOVES]
                seen = state
                if mover == CHANCE:
                    number = number_at(tape, state[DRAWS])
                elif moves_made < opening:
                    number = number_at(openings, moves_made)
                else:
                    if moves_made >= drawn_until:
                        drawn_until = (moves_made | (AHEAD - 1)) + 1  # the next multiple of AHEAD
                        for i in range(AHEAD):  # the first draw from each stream that `decide` would set
                            ahead[i] = scramble(number_at(streams, drawn_until - AHEAD + i))
                    number = ahead[moves_made % AHEAD]
                    if rules.hidden:
                        seen = scratch.seen
                        copy(state, seen)
                        rules.conceal(seen, mover)
                course = advance(rules, state, pick(rules, seen, scratch.moves, number), course)
            conclude(rules, state, course, payoffs[row], facts[row])

    with for_random_play():
        return compiled(named_apart(random_matches), _SIGNATURE)


_SIGNATURE = VOID(
    INTS,  # start
    KEYS,
    INT,  # opening
    INTS,  # indices
    INTS,  # tapes
    SCRATCH,
    INTS,  # ahead
    FLOAT[:, ::1],  # payoffs
    INT[:, ::1],  # facts
)
