"""The steps of a match: who makes the next one, what a player is shown for it, and how turns are counted."""

from typing import NamedTuple

from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.agent import EXACTLY, Player, apart
from simulate.core.game import CHANCE, DRAWS, MOVES, TURN, Game
from simulate.core.rng import draw, fraction, number_at, scramble
from simulate.core.rules import NO_TAPE, Rules, copy, pick, running, settle, step, worth


class Scratch(NamedTuple):
    """The working arrays of one thread that plays matches. Setting `stop[0]` abandons play."""

    state: Ints  # the position of the match
    seen: Ints  # the mover's view of it
    trial: Ints  # a position that `foresee` plays on from
    moves: Ints
    options: Ints  # the moves that `foresee` tries
    stop: Ints

    @classmethod
    def of(cls, game: Game, stop: Ints | None = None) -> "Scratch":
        """Allocate the arrays for a game. Threads that are to stop together share one `stop`."""
        cells = len(game.start)
        return cls(
            state=apart(cells),
            seen=apart(cells),
            trial=apart(cells),
            moves=apart(game.width),
            options=apart(game.width),
            stop=apart(1) if stop is None else stop,
        )


class Course(NamedTuple):
    """The running counts of a match. They start as `Course(0, 0, CHANCE, 0)`."""

    steps: int  # moves and chance outcomes
    turns: int  # runs of moves by one seat. A move that the dice make for a player is a turn of its own
    last_mover: int
    trace: int  # a hash of all the steps


@inlined
def advance(rules: Rules, state: Ints, move: int, course: Course) -> Course:
    """Make a step of a match, and return the counts with that step added."""
    mover = state[TURN]
    moves_before = state[MOVES]
    turns, last_mover = course.turns, course.last_mover
    step(rules, state, move)
    if state[MOVES] > moves_before:
        turns += (mover != last_mover) | (mover == CHANCE)  # 1 if a new turn begins, without a branch
        last_mover = mover
    return Course(course.steps + 1, turns, last_mover, scramble(course.trace ^ move))


@inlined
def by_chance(rules: Rules, state: Ints, tape: int, scratch: Scratch) -> int:
    """Return the outcome that the tape holds for this chance node."""
    return pick(rules, state, scratch.moves, number_at(tape, state[DRAWS]))


@inlined
def decide(rules: Rules, state: Ints, player: Player, streams: int, tape: int, scratch: Scratch) -> int:
    """Return the player's move. An honest player is never shown the tape, nor what its seat cannot see.

    The player's stream starts afresh at each decision, from the key `streams` and the number of the move. So its random
    numbers do not depend on how many it drew before.
    """
    stream = player.mind.stream
    stream[0] = number_at(streams, state[MOVES])
    if player.blunder > 0 and fraction(draw(stream)) < player.blunder:
        return pick(rules, state, scratch.moves, draw(stream))
    if player.clairvoyant:
        return player.choose(rules, state, player.mind, tape)
    if not rules.hidden:
        return player.choose(rules, state, player.mind, NO_TAPE)
    copy(state, scratch.seen)
    rules.conceal(scratch.seen, state[TURN])
    return player.choose(rules, scratch.seen, player.mind, NO_TAPE)


@kernel
def foresee(
    rules: Rules, players: tuple[Player, ...], usual: int, streams: int, tape: int, scratch: Scratch, payoffs: Floats
) -> tuple[int, bool]:
    """Find the move that ends best for the mover when the players at the table play on from it.

    Return the move, and whether it is sure to bring the best result of all. The player's `usual` move stands unless
    another is better. No result is worth more than 1, so reaching 1 in every guess ends the search.
    """
    state, options = scratch.state, scratch.options
    seat = state[TURN]
    n = rules.legal(state, options)
    exact = players[seat].foresight == EXACTLY
    guesses = 1 if exact else players[seat].foresight
    best, best_total = usual, -1.0
    for i in range(-1, n):  # the usual move comes first
        move = usual if i < 0 else options[i]
        if n == 1 or best_total == guesses or (i >= 0 and move == usual):
            continue
        total = 0.0
        for guess in range(guesses):
            assumed_streams = streams if exact else number_at(~streams, state[MOVES] * guesses + guess)
            _play_on(rules, players, move, assumed_streams, tape, scratch)
            settle(rules, scratch.trial, payoffs)
            total += worth(rules, payoffs, seat)
        if total > best_total:
            best, best_total = move, total
    return best, exact and best_total == 1


@inlined
def _play_on(rules: Rules, players: tuple[Player, ...], move: int, streams: int, tape: int, scratch: Scratch) -> None:
    """Make `move` in a copy of the position, `scratch.trial`, and let the players finish that match."""
    trial = scratch.trial
    copy(scratch.state, trial)
    step(rules, trial, move)
    while running(trial) and not scratch.stop[0]:
        if trial[TURN] == CHANCE:
            step(rules, trial, by_chance(rules, trial, tape, scratch))
        else:
            step(rules, trial, decide(rules, trial, players[trial[TURN]], streams, tape, scratch))
        players[0].mind.work[0] += 1
