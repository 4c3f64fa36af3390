"""The compiled match loop."""

import collections
import contextlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numba import types

from simulate.compiler.jit import FLOAT, INT, INTS, VOID, Floats, Ints, compiled, inlined
from simulate.core.agent import PLAYER, Agent, Mind, Player
from simulate.core.external_game import ExternalGame
from simulate.core.game import CAPPED, CHANCE, MAX_SEATS, MOVES, NO_CAP, NO_MOVE, TURN, Game
from simulate.core.rng import key_for, number_at
from simulate.core.rules import RULES, Rules, copy, pick, rules_of, running, settle, with_own_playout
from simulate.core.turns import Course, Scratch, advance, by_chance, decide, foresee
from simulate.errors import OverBudget
from simulate.play.external_agents import ExternalAgents
from simulate.play.own_search import own_search

LENGTH, WORK, WAS_CAPPED, TRACE, NOTED, TURNS, FACTS = range(7)  # the columns of `Outcomes.facts`, and their number
NUMBER, SEAT, OPTIONS, BEST, WORST, NOTES = range(6)  # the columns of `Outcomes.notes`, and their number
MOST_NOTES = 100_000  # in one match
LONG_RUN = 30_000_000  # simulated moves in a game's playouts, which take about as long as compiling a quicker one
VERY_LONG_RUN = 10 * LONG_RUN  # the same for a whole search, which takes longer to compile and gains less

_PLAYED_OUT: collections.Counter[Rules] = collections.Counter()  # each game's work in playouts, in this process


class Outcomes(NamedTuple):
    """The results of some matches, in the order in which they were scheduled."""

    payoffs: Floats
    """A row per match, by seat."""
    facts: Ints
    """A row per match: LENGTH in moves, WORK in simulated moves, WAS_CAPPED, TRACE, a hash of all that was played,
    how many of its decisions were NOTED, and its TURNS: the runs of moves by one seat, and the moves by the dice."""
    notes: Floats
    """At a watched table, a row per decision: the moves before it (NUMBER), the SEAT, its OPTIONS, and the BEST and
    WORST value that the agent told, else NaN."""

    @classmethod
    def empty(cls, matches: int, seats: int) -> "Outcomes":
        """Return zeroed arrays for the outcomes of `matches` matches."""
        return cls(np.zeros((matches, seats)), np.zeros((matches, FACTS), np.int64), np.zeros((0, NOTES)))

    @classmethod
    def joined(cls, parts: Iterable["Outcomes"]) -> "Outcomes":
        """Return the outcomes of several batches as one, in order."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def first(self, matches: int) -> "Outcomes":
        """Return the outcomes of the first `matches` matches."""
        facts = self.facts[:matches]
        return Outcomes(self.payoffs[:matches], facts, self.notes[: facts[:, NOTED].sum()])


class Keys(NamedTuple):
    """The random keys from which all chance in a series follows: the dice, the openings and the agents' choices."""

    tapes: int
    openings: int
    agents: int


class Table:
    """Plays matches of one game on one thread. A match depends only on the seed, its index, its tape and its agents.

    The first `opening` moves are random, and the same for all matches on a tape. Setting `stop[0]` abandons play.
    A `watched` table notes each decision. With `tapes_of`, the tapes are those of the game of that name.
    A seat that does more than `patience` simulated moves in one match raises OverBudget.
    """

    def __init__(
        self,
        game: Game,
        roster: Sequence[Agent],
        seed: int,
        opening: int,
        stop: Ints,
        watched: bool = False,
        tapes_of: str | None = None,
        patience: int = NO_CAP,
    ) -> None:
        self._game = game
        self._roster = roster
        self._opening = opening
        self._patience = patience
        self._keys = Keys(*(key_for(seed, tapes_of or game.name, purpose) for purpose in Keys._fields))
        self._rules = rules_of(game)
        self._scratch = Scratch.of(game, stop)
        self._notes = np.zeros((MOST_NOTES if watched else 0, NOTES))
        self._players: dict[tuple[int, int], Player] = {}
        self._external = ExternalAgents(game, self._rules)

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, *_: object) -> None:
        self._external.close()

    def compile(self) -> None:
        """Compile the loop and the agents, and solve or train what they need, ahead of the first match."""
        compiled(_play_matches, _SIGNATURE)
        for agent in self._roster:
            if agent.choose:
                agent.compile()
                agent.knowledge(self._game)

    def play(self, lineup: Sequence[int], indices: Ints, tapes: Ints, record: Ints | None = None) -> Outcomes:
        """Play a match for each of `indices`, on the corresponding one of `tapes`.

        `lineup` gives each seat's index in the roster. `record` receives the steps of the last match.
        """
        if len(self._notes) and len(indices) > 1:  # the notes have room for one match
            rows = range(len(indices))
            return Outcomes.joined(self.play(lineup, indices[row : row + 1], tapes[row : row + 1]) for row in rows)
        players = [self._player(agent, seat) for seat, agent in enumerate(lineup)]
        plays_out = self._rules.cost == 1 and any(self._roster[agent].plays_out for agent in lineup)
        if any(self._roster[agent].external for agent in lineup):
            loop = _play_matches  # left as Python, so that it can talk to the programs
            rules = self._external.watched()
            players = [self._external.unwatched(player) for player in players]
        else:
            loop = compiled(_play_matches, _SIGNATURE)
            rules = self._rules
            if plays_out and _PLAYED_OUT[rules] >= LONG_RUN:
                rules = with_own_playout(rules)
            if plays_out and _PLAYED_OUT[self._rules] >= VERY_LONG_RUN:
                for seat, index in enumerate(lineup):
                    players[seat] = players[seat]._replace(choose=own_search(self._roster[index], self._game))
        padding = [players[0]] * (MAX_SEATS - len(players))  # the loop is compiled for one length of tuple
        if record is None:
            record = np.zeros(0, np.int64)
        payoffs, facts, _ = Outcomes.empty(len(indices), self._game.seats)
        with self.playing():
            loop(
                rules,
                self._game.start,
                (*players, *padding),
                self._keys,
                self._opening,
                self._patience // self._rules.cost,
                indices,
                tapes,
                self._scratch,
                record,
                payoffs,
                facts,
                self._notes,
            )
        if plays_out:
            _PLAYED_OUT[self._rules] += int(facts[:, WORK].sum())
        return Outcomes(payoffs, facts, self._notes[: facts[:, NOTED].sum()].copy())

    def playing(self) -> contextlib.AbstractContextManager[None]:
        """Return the context in which kernels may call the game's rules."""
        if isinstance(self._game, ExternalGame):
            return self._game.playing(self._scratch.stop)
        return contextlib.nullcontext()

    def _player(self, index: int, seat: int) -> Player:
        """Return the roster's agent `index` as the player in `seat`, which is set up on first use."""
        if (index, seat) not in self._players:
            agent = self._roster[index]
            choose = self._external.start(agent) if agent.external else agent.compile()
            self._players[index, seat] = agent.seated(self._game, choose, asked=len(self._notes) > 0)
        return self._players[index, seat]


def _play_matches(
    rules: Rules,
    start: Ints,
    players: tuple[Player, ...],
    keys: Keys,
    opening: int,
    patience: int,
    indices: Ints,
    tapes: Ints,
    scratch: Scratch,
    record: Ints,
    payoffs: Floats,
    facts: Ints,
    notes: Floats,
) -> None:
    """Play a match for each of `indices`, and write its row of `payoffs` and `facts`.

    `patience` is the most work that one seat may do in a match. `record` and `notes` are filled while they have room.
    """
    state = scratch.state
    for row in range(len(indices)):
        tape = number_at(keys.tapes, tapes[row])
        openings = number_at(keys.openings, tapes[row])
        streams = number_at(keys.agents, indices[row])
        for seat in range(rules.seats):
            players[seat].mind.work[0] = 0
        copy(start, state)
        course = Course(0, 0, CHANCE, 0)
        noted = 0
        assured = False  # whether the side with foresight has seen that its usual moves win
        while running(state):
            if scratch.stop[0]:
                return
            if state[TURN] == CHANCE:
                move = by_chance(rules, state, tape, scratch)
            elif state[MOVES] < opening:
                move = pick(rules, state, scratch.moves, number_at(openings, state[MOVES]))
            else:
                player = players[state[TURN]]
                for i in range(len(player.mind.moves)):
                    player.mind.moves[i] = NO_MOVE
                move = decide(rules, state, player, streams, tape, scratch)
                if player.mind.work[0] > patience:
                    raise OverBudget("one match takes more simulated moves than the cap on work. Raise --work")
                if noted < len(notes):
                    _note(state, rules.legal(state, scratch.moves), player.mind, notes[noted])
                    noted += 1
                if player.foresight and not assured:
                    move, assured = foresee(rules, players, move, streams, tape, scratch, payoffs[row])
            if course.steps < len(record):
                record[course.steps] = move
            course = advance(rules, state, move, course)
        conclude(rules, state, course, payoffs[row], facts[row])
        facts[row, NOTED] = noted
        for seat in range(rules.seats):
            facts[row, WORK] += players[seat].mind.work[0] * rules.cost


@inlined
def conclude(rules: Rules, state: Ints, course: Course, payoffs: Floats, facts: Ints) -> None:
    """Write the payoffs and the facts of a finished match. The caller adds its agents' work and notes."""
    settle(rules, state, payoffs)
    facts[LENGTH] = state[MOVES]
    facts[WORK] = course.steps * rules.cost
    facts[TURNS] = course.turns
    facts[WAS_CAPPED] = state[TURN] == CAPPED
    facts[TRACE] = course.trace


@inlined
def _note(state: Ints, options: int, mind: Mind, note: Floats) -> None:
    """Write the note of a decision among `options` moves, with the best and worst value that the agent told."""
    note[NUMBER] = state[MOVES]
    note[SEAT] = state[TURN]
    note[OPTIONS] = options
    note[BEST] = note[WORST] = np.nan if mind.moves[0] == NO_MOVE else mind.values[0]
    for i in range(1, options):
        if mind.moves[i] != NO_MOVE:
            note[BEST] = max(note[BEST], mind.values[i])
            note[WORST] = min(note[WORST], mind.values[i])


KEYS = types.NamedUniTuple(INT, len(Keys._fields), Keys)
SCRATCH = types.NamedUniTuple(INTS, len(Scratch._fields), Scratch)
_SIGNATURE = VOID(
    RULES,
    INTS,  # start
    types.UniTuple(PLAYER, MAX_SEATS),
    KEYS,
    INT,  # opening
    INT,  # patience
    INTS,  # indices
    INTS,  # tapes
    SCRATCH,
    INTS,  # record
    FLOAT[:, ::1],  # payoffs
    INT[:, ::1],  # facts
    FLOAT[:, ::1],  # notes
)
