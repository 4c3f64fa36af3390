"""Seating outside programs in the match loop. They play by the names of moves, so the names are recorded for them."""

import numpy as np

from simulate.compiler.jit import Ints
from simulate.core.agent import Agent, Choose, Mind, Player, Program
from simulate.core.game import MOVES, Game
from simulate.core.rules import Rules, running
from simulate.errors import EngineError


class ExternalAgents:
    """The outside programs at one table."""

    def __init__(self, game: Game, rules: Rules) -> None:
        self._game = game
        self._rules = rules
        self._programs: list[Program] = []
        self._history: list[str] = []
        self._started: set[int] = set()  # the programs that know of the present match

    def watched(self) -> Rules:
        """Return rules for the uncompiled loop, which record each move's name until the match ends."""

        def apply(state: Ints, move: int) -> None:
            self._history.append(self._game.move_name(state, move))
            self._rules.apply(state, move)
            if not running(state) or state[MOVES] >= self._rules.cap:
                self._history.clear()
                self._started.clear()

        return self._rules._replace(apply=apply)

    def unwatched(self, player: Player) -> Player:
        """Return the player with the plain rules to search by, so that its trial moves are not recorded."""
        return player._replace(choose=lambda _, state, mind, tape: player.choose(self._rules, state, mind, tape))

    def start(self, agent: Agent) -> Choose:
        """Start the agent's program, and return a `choose` function that asks it for its moves."""
        assert agent.external
        index = len(self._programs)
        program = agent.external()
        self._programs.append(program)

        def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
            if index not in self._started:
                self._started.add(index)
                program.new_match()
            name, work = program.choose(self._history)
            mind.work[0] += work
            moves = np.zeros(rules.width, np.int64)
            n = rules.legal(state, moves)
            for move in moves[:n].tolist():
                if self._game.move_name(state, move) == name:
                    return move
            raise EngineError(f"{agent.name} chose the illegal move '{name}' after: {' '.join(self._history)}")

        return choose

    def close(self) -> None:
        """End the programs."""
        for program in self._programs:
            program.close()
