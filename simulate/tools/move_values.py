"""What an agent thinks of each move in one position."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

from simulate import specs
from simulate.compiler.jit import Floats, Ints, entry
from simulate.core.agent import Agent, Player
from simulate.core.game import CHANCE, NO_MOVE, TURN, Game
from simulate.core.position import Position
from simulate.core.rng import key_for, number_at
from simulate.core.rules import Rules, copy, rules_of, running, settle, step, worth
from simulate.core.turns import Scratch, by_chance, decide
from simulate.errors import SpecError
from simulate.solvers.values import solvable

SMALL = 200_000  # positions of a game that is solved in a moment
MOST_ROLLOUTS = 100_000  # of each move
MOST_WORK = 10_000_000  # simulated moves in all rollouts
_WORK_PER_CALL = 200_000  # then Python gets a turn, so that Ctrl-C works


class MoveValues(NamedTuple):
    """The value of each move to the mover."""

    values: dict[str, float | None]
    """The values by the move's name, best first. A move that the agent did not try has None."""
    meaning: str
    """What the values are, in words."""


def usual_agent(game: Game) -> str:
    """Name the agent that suits an analysis of the game. `alphabeta` needs an evaluation, and knows only two sides."""
    if game.hidden:
        return "ismcts:iterations=50000"
    if solvable(game, SMALL):
        return "perfect"
    if game.sides <= 2 and game.has_evaluation:
        return "alphabeta:nodes=1000000"
    return "uct:iterations=50000"


def analyse(position: Position, agent: Agent, seed: int) -> MoveValues:
    """Return the values that the agent tells. If it tells none, take the mean results when it plays on in all seats."""
    _check(position, agent)
    game = position.game
    rules = rules_of(game)
    player = agent.seated(game, agent.compile(), asked=True)
    scratch = Scratch.of(game)
    streams = key_for(seed, game.name, "analysis", "agents")
    tape = key_for(seed, game.name, "analysis", "tapes")
    meaning, least, most = _scale(game, agent)

    mind = player.mind
    mind.moves[:] = NO_MOVE
    _wait_for(lambda: decide(rules, position.state, player._replace(blunder=0.0), streams, tape, scratch))
    told = mind.moves != NO_MOVE
    if told.any():
        worths = dict(zip(mind.moves[told].tolist(), mind.values[told].tolist(), strict=True))
    else:
        worths, rollouts = _by_rollouts(rules, position, player, streams, tape, scratch)
        meaning += f", from {rollouts:,} rollouts of each move"

    moves = position.named()
    values = {name: least + worths[move] * (most - least) for name, move in moves.items() if move in worths}
    ranked: dict[str, float | None] = dict(sorted(values.items(), key=lambda item: -item[1]))
    untried = {name: None for name in moves if name not in values}
    return MoveValues(ranked | untried, meaning)


def _check(position: Position, agent: Agent) -> None:
    """Raise a SpecError unless the agent can value the moves of this position."""
    game = position.game
    if reason := agent.refuses(game):
        raise SpecError(f"{agent.name} cannot play {game.name}: {reason}.")
    if agent.external:
        raise SpecError(f"{agent.name} is an outside program that gives only its move. Use alphabeta or uct.")
    if position.over:
        raise SpecError(f"this match of {game.name} is over, so there is no move to value. Give an earlier position.")
    if position.turn == CHANCE:
        outcomes = " ".join(position.named())
        raise SpecError(f"chance acts next in {game.name}. Add its outcome to --moves. Choose from: {outcomes}")


def _wait_for(search: Callable[[], int]) -> None:
    """Run a search, which cannot pause, on a thread of its own, so that Ctrl-C works."""
    result: Future[int] = Future()

    def run() -> None:
        try:
            result.set_result(search())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    result.result()


def _scale(game: Game, agent: Agent) -> tuple[str, float, float]:
    """Return what the agent's values mean, in words, and the values that stand for a worth of 0 and of 1."""
    by_places = specs.split(agent.name)[0] == "pipmc" and game.sides > 1
    if game.amounts and not by_places:
        return "expected amount", *game.amounts
    if game.amounts or game.sides > 2:
        return "expected place (1 is first, 0 is last)", 0, 1
    return "expected score", 0, 1


def _by_rollouts(
    rules: Rules, position: Position, player: Player, streams: int, tape: int, scratch: Scratch
) -> tuple[dict[int, float], int]:
    """Return the mean worth of each move, and the number of rollouts behind each."""
    moves = np.array(position.legal())
    view = position.state.copy()
    position.game.conceal(view, position.turn)
    totals = np.zeros(len(moves))
    payoffs = np.zeros(position.game.seats)
    done = 0
    while done < MOST_ROLLOUTS and player.mind.work[0] * rules.cost < MOST_WORK:
        done = _roll_out(rules, view, moves, player, streams, tape, scratch, payoffs, totals, done)
    return dict(zip(moves.tolist(), (totals / done).tolist(), strict=True)), done


@entry
def _roll_out(
    rules: Rules,
    view: Ints,
    moves: Ints,
    player: Player,
    all_streams: int,
    tapes: int,
    scratch: Scratch,
    payoffs: Floats,
    totals: Floats,
    done: int,
) -> int:
    """Add some more rollouts to each move's total, and return their new number. The moves share deals and tapes."""
    deal = scratch.state
    trial = scratch.trial
    mind = player.mind
    pause = mind.work[0] + _WORK_PER_CALL // rules.cost
    while done < MOST_ROLLOUTS and mind.work[0] < pause:
        streams = number_at(all_streams, done)
        tape = number_at(tapes, done)
        mind.stream[0] = number_at(~all_streams, done)  # the complement of a key is an unrelated key
        copy(view, deal)
        rules.resample(deal, view[TURN], mind.stream)
        for i in range(len(moves)):
            copy(deal, trial)
            step(rules, trial, moves[i])
            while running(trial):
                if trial[TURN] == CHANCE:
                    step(rules, trial, by_chance(rules, trial, tape, scratch))
                else:
                    step(rules, trial, decide(rules, trial, player, streams, tape, scratch))
                mind.work[0] += 1
            settle(rules, trial, payoffs)
            totals[i] += worth(rules, payoffs, view[TURN])
        done += 1
    return done
