"""The compiled match loop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import types

from simulate.agent import PLAYER, Agent, Player, apart
from simulate.guests import Guests
from simulate.jit import FLOAT, INT, INTS, VOID, Floats, Ints, compiled, inlined
from simulate.protocol import CAPPED, CHANCE, DRAWS, MAX_SEATS, MOVES, TURN, Game
from simulate.rules import NO_TAPE, RULES, Rules, copy, pick, rules_of, running, settle, step
from simulate.streams import draw, fraction, key_for, number_at, scramble

LENGTH, WORK, WAS_CAPPED, TRACE, FACTS = range(5)


class Outcomes(NamedTuple):
    """What happened, one row per match."""

    payoffs: Floats  # by seat
    facts: Ints  # LENGTH in moves, WORK in simulated moves, WAS_CAPPED, and TRACE, a hash of all that was played

    @classmethod
    def empty(cls, matches: int, seats: int) -> "Outcomes":
        """Room for the outcomes of `matches` matches."""
        return cls(np.zeros((matches, seats)), np.zeros((matches, FACTS), np.int64))


class Keys(NamedTuple):
    """The roots of all chance in a series of matches."""

    tapes: int
    openings: int
    agents: int


class Table:
    """Plays matches of one game on one thread. A match depends only on the seed, its index, its tape and its agents.

    The first `opening` moves are random, and the same for all matches on a tape. Setting `stop[0]` abandons play.
    """

    def __init__(self, game: Game, roster: Sequence[Agent], seed: int, opening: int, stop: Ints) -> None:
        self._game, self._roster, self._opening, self._stop = game, roster, opening, stop
        self._keys = Keys(*(key_for(seed, game.name, purpose) for purpose in Keys._fields))
        self._rules = rules_of(game)
        self._scratch = apart(2 * len(game.start) + game.width)
        self._players: dict[tuple[int, int], Player] = {}
        self._guests = Guests(game, self._rules)

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, *_: object) -> None:
        self._guests.close()

    def compile(self) -> None:
        """Do now what the first match would have to."""
        compiled(_play_matches, _SIGNATURE)
        for agent in self._roster:
            if agent.choose:
                agent.compile()

    def play(self, lineup: Sequence[int], indices: Ints, tapes: Ints, record: Ints | None = None) -> Outcomes:
        """Play matches with the roster's agents `lineup` in the seats. `record` takes the last match's steps."""
        players = [self._player(agent, seat) for seat, agent in enumerate(lineup)]
        if any(self._roster[agent].outside for agent in lineup):  # the same loop, left as Python
            loop, rules, players = _play_matches, self._guests.watched(), [*map(self._guests.beside, players)]
        else:
            loop, rules = compiled(_play_matches, _SIGNATURE), self._rules
        padded = tuple(players + players[:1] * (MAX_SEATS - len(players)))
        outcomes = Outcomes.empty(len(indices), self._game.seats)
        steps = np.zeros(0, np.int64) if record is None else record
        start, keys, opening = self._game.start, self._keys, self._opening
        loop(rules, start, padded, keys, opening, indices, tapes, self._scratch, self._stop, steps, *outcomes)
        return outcomes

    def _player(self, index: int, seat: int) -> Player:
        if (index, seat) not in self._players:
            agent = self._roster[index]
            choose = self._guests.invite(agent) if agent.outside else agent.compile()
            self._players[index, seat] = agent.seated(self._game, choose)
        return self._players[index, seat]


def _play_matches(
    rules: Rules,
    start: Ints,
    players: tuple[Player, ...],
    keys: Keys,
    opening: int,
    indices: Ints,
    tapes: Ints,
    scratch: Ints,
    stop: Ints,
    record: Ints,
    payoffs: Floats,
    facts: Ints,
) -> None:
    size = len(start)
    state, seen, moves = scratch[:size], scratch[size : 2 * size], scratch[2 * size :]
    for row in range(len(indices)):
        tape, openings = number_at(keys.tapes, tapes[row]), number_at(keys.openings, tapes[row])
        for seat in range(rules.seats):
            players[seat].mind.stream[0] = number_at(keys.agents, indices[row] * MAX_SEATS + seat)
            players[seat].mind.work[0] = 0
        copy(start, state)
        steps = trace = 0
        while running(state):
            if stop[0]:
                return
            if state[TURN] == CHANCE:
                move = pick(rules, state, moves, number_at(tape, state[DRAWS]))
            elif state[MOVES] < opening:
                move = pick(rules, state, moves, number_at(openings, state[MOVES]))
            else:
                move = _decide(rules, state, players[state[TURN]], tape, seen, moves)
            step(rules, state, move)
            if steps < len(record):
                record[steps] = move
            steps += 1
            trace = scramble(trace ^ move)
        settle(rules, state, payoffs[row])
        for seat in range(rules.seats):
            steps += players[seat].mind.work[0]
        facts[row, LENGTH], facts[row, WORK] = state[MOVES], steps
        facts[row, WAS_CAPPED], facts[row, TRACE] = state[TURN] == CAPPED, trace


@inlined
def _decide(rules: Rules, state: Ints, player: Player, tape: int, seen: Ints, moves: Ints) -> int:
    """The player's move. An honest player is never shown the tape, nor what its seat cannot see."""
    if player.blunder > 0 and fraction(draw(player.mind.stream)) < player.blunder:
        return pick(rules, state, moves, draw(player.mind.stream))
    if player.clairvoyant:
        return player.choose(rules, state, player.mind, tape)
    if not rules.hidden:
        return player.choose(rules, state, player.mind, NO_TAPE)
    copy(state, seen)
    rules.conceal(seen, state[TURN])
    return player.choose(rules, seen, player.mind, NO_TAPE)


_SIGNATURE = VOID(
    *(RULES, INTS, types.UniTuple(PLAYER, MAX_SEATS), types.NamedUniTuple(INT, 3, Keys), INT, INTS, INTS),
    *(INTS, INTS, INTS, FLOAT[:, ::1], INT[:, ::1]),
)
