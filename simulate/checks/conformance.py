"""The conformance test: what every game must satisfy, tried on the positions of random matches.

A few matches run as plain Python, where every index is checked, beside the compiled rules. Many more run compiled.
"""

import random
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simulate.checks import wording
from simulate.compiler.jit import ENABLED, Floats, Ints, entry, inlined
from simulate.core.error_lines import blame
from simulate.core.game import CAPPED, CHANCE, DRAWS, MOVES, NO_MOVE, TURN, Game
from simulate.core.position import Position
from simulate.core.rng import draw, number_at
from simulate.core.rules import Rules, copy, pick, rules_of, running, settle, step, worth
from simulate.core.turns import Scratch
from simulate.errors import GameError

PLAIN_MATCHES, POSITIONS = 3, 60  # and the positions of each that get a close look
STEPS = 200_000 if ENABLED else 2000  # of compiled play
MATCHES, LENGTH, CHANCES, CAPS, WIDEST, RUNS, TURNS = range(7)  # the last by seat
NOTED = 20_000  # matches whose evaluations are kept


class Checked(NamedTuple):
    """What the random matches of a game that passed were like."""

    matches: int
    mean_length: float
    mean_turns: float  # counted as in a series of matches
    widest_choice: int
    capped_share: float
    chance: bool
    turns: list[int]  # by seat
    guesses: Floats  # by match and seat: the mean evaluation
    worths: Floats  # and the result


@np.errstate(all="ignore", divide="raise")  # as in compiled code
def check(game: Game) -> Checked:
    """Raise a GameError at the first promise that the game breaks."""
    rules, rng = rules_of(game), random.Random(0)
    for _ in range(PLAIN_MATCHES):
        positions = _plain_match(game, rules, rng)
        for position in rng.sample(positions, min(POSITIONS, len(positions))):
            _check_position(position, rules, rng)
        for position in rng.sample(positions, min(3, len(positions))):
            check_sampling(position, rng)
    return _check_in_bulk(game, rules)


def _demand(kept: object, function: Callable[..., Any], promise: str, position: Position) -> None:
    if not kept:
        raise _error(blame(function, promise), position)


def _error(message: str, position: Position) -> GameError:
    shown = "".join(f"\n    {line}" for line in str(position).splitlines())
    return GameError(f"{message}\n  in the position{shown}")


def _plain_match(game: Game, rules: Rules, rng: random.Random) -> list[Position]:
    """The positions before the end."""
    plain, scratch, positions = rules_of(game, plain=True), np.zeros(game.width, np.int64), [Position(game)]
    while not (position := positions[-1]).over:
        before, moves = position.state.copy(), position.legal()
        _demand((position.state == before).all(), game.legal, "must leave the position as it is.", position)
        _demand(moves, game.legal, "found no legal move, and the game is not over.", position)
        move = pick(plain, position.state, scratch, rng.getrandbits(63))
        _demand(move in moves, game.sample, f"gave {move}, which is not legal.", position)
        positions.append(position.after(move))
        _demand(CAPPED <= positions[-1].turn < game.seats, game.apply, "gave the turn to no seat.", position)
    payoffs, compiled = position.payoffs(), np.zeros(game.seats)
    settle(rules, position.state, compiled)
    _same(game.payoffs, payoffs, position.payoffs(), compiled, position)
    least, most = game.amounts or (-np.inf, np.inf)
    _demand(all(least <= payoff <= most for payoff in payoffs), game.payoffs, "must lie within amounts.", position)
    partners = [payoffs[seat % game.sides] for seat in range(game.seats)]
    _demand(payoffs == partners, game.payoffs, "must be the same for partners.", position)
    _demand(str(position), game.picture, "must give some text.", position)
    return positions[:-1]


def _same(function: Callable[..., Any], once: Any, again: Any, compiled: Any, position: Position) -> None:
    steady = "gave two results for one position. Rules hold no random generator: make chance a turn of CHANCE."
    _demand(np.array_equal(once, again), function, steady, position)
    alike = "gives another result when compiled. It must use no random generator, and no number beyond 63 bits."
    close = np.array_equal if np.asarray(once).dtype.kind == "i" else np.allclose
    _demand(np.shape(once) == np.shape(compiled) and close(once, compiled), function, alike, position)


def _check_position(position: Position, rules: Rules, rng: random.Random) -> None:
    game, state, moves = position.game, position.state, position.legal()
    before, scratch = state.copy(), np.zeros(game.width, np.int64)
    if not isinstance(game.picture(state), str):
        raise GameError(blame(game.picture, "must return text."))
    _same(game.legal, moves, position.legal(), scratch[: rules.legal(state, scratch)], position)
    distinct = min(moves) >= 0 and len(set(moves)) == len(moves)
    _demand(distinct, game.legal, f"must list numbers from 0 up, each once, not {moves[:20]}.", position)
    move, child = rng.choice(moves), state.copy()
    step(rules, child, move)
    _same(game.apply, position.after(move).state, position.after(move).state, child, position)
    names = [game.move_name(state, move) for move in moves]
    named = all(isinstance(name, str) and re.fullmatch(r"[^\s,]+", name) for name in names)
    wanted = f"must give each move a text of its own, without spaces or commas, not {names[:20]}."
    _demand(named and len(set(names)) == len(names), game.move_name, wanted, position)
    for seat in range(game.seats):
        value = game.evaluate(state, seat)
        _demand(-1 <= value <= 1, game.evaluate, f"must be from -1 to 1, not {value}.", position)
        _same(game.evaluate, value, game.evaluate(state, seat), rules.evaluate(state, seat), position)
    _demand((state == before).all(), game.evaluate, "must leave the position as it is.", position)
    if position.turn == CHANCE:
        _demand(all(game.weight(state, move) > 0 for move in moves), game.weight, "must be above 0.", position)
        _demand((state == before).all(), game.weight, "must leave the position as it is.", position)
    elif game.hidden:
        _check_view(position, rules, rng)


def _check_view(position: Position, rules: Rules, rng: random.Random) -> None:
    game, seat, view, moves = position.game, position.turn, position.state.copy(), position.legal()
    game.conceal(view, seat)
    if not _has_moves(Position(game, view), moves):
        raise _error(wording.moves_need_hidden(game, position.state, view), position)
    deals, number = np.tile(view, (3, 1)), rng.getrandbits(63)
    for deal, resample in zip(deals, (game.resample, game.resample, rules.resample), strict=True):
        resample(deal, seat, np.array([number]))
    _same(game.resample, deals[0], deals[1], deals[2], position)
    game.conceal(again := deal.copy(), seat)
    if (again != view).any():
        raise _error(wording.deal_changes_view(game, view, again), position)
    if not _has_moves(Position(game, deal), moves):
        raise _error(wording.moves_need_hidden(game, position.state, view), position)


def _has_moves(position: Position, moves: list[int]) -> bool:
    try:
        return position.legal() == moves
    except GameError:  # it has none
        return False


def check_sampling(position: Position, rng: random.Random) -> None:
    """The shortcut must give each move equally often, and each outcome by its weight."""
    game, state, moves = position.game, position.state, position.legal()
    if game.sample is Game.sample:
        return
    from scipy import stats  # slow to import, and most users' games have no shortcut

    sample, scratch = rules_of(game).sample, np.zeros(game.width, np.int64)
    weights = np.array([game.weight(state, move) if position.turn == CHANCE else 1 for move in moves])
    draws = min(int(15 * weights.sum() / weights.min()) + 1000, 50_000)
    drawn = Counter(sample(state, scratch, rng.getrandbits(63)) for _ in range(draws))
    if len(moves) > 1 and list(drawn) != [NO_MOVE]:
        _demand(set(drawn) <= set(moves), game.sample, "must give a legal move, or always NO_MOVE.", position)
        fit = stats.chisquare([drawn[move] for move in moves], draws * weights / weights.sum())
        _demand(fit.pvalue > 1e-6, game.sample, "must give moves evenly, and outcomes by their weight.", position)


def _check_in_bulk(game: Game, rules: Rules) -> Checked:
    tallies, links = np.zeros(TURNS + game.seats, np.int64), np.zeros((STEPS, 2), np.int64)
    notes = np.zeros((NOTED + 1, 3, game.seats))
    _play(rules, game.start, Scratch.of(game), np.ones(1, np.int64), np.zeros(game.seats), tallies, links, notes)
    links = np.unique(links, axis=0)
    if not game.hidden and len(np.unique(links[:, 0])) < len(links):
        promise = "must depend only on the cells from TURN on, as searches tell positions apart by those."
        raise GameError(blame(game.apply, f"{promise} Count turns in a cell of your own, and use no random generator."))
    matches, length, chances, caps, widest, runs, *turns = tallies.tolist()
    totals, counts, worths = notes[: min(matches, NOTED)].swapaxes(0, 1)
    lengths = length / matches, (length if game.tricks else runs) / matches
    return Checked(matches, *lengths, widest, caps / matches, chances > 0, turns, totals / counts.clip(1), worths)


@entry
def _play(
    rules: Rules,
    start: Ints,
    scratch: Scratch,
    stream: Ints,
    payoffs: Floats,
    tallies: Ints,
    links: Ints,
    notes: Floats,
) -> None:
    """Play whole matches, with a fresh deal now and then. `links` takes keys of each step and of what it led to.

    `notes` takes the sum of each seat's evaluations in a match, their number, and what the match was worth to it.
    """
    state, steps = scratch.state, 0
    while steps < len(links):
        copy(start, state)
        match, last_mover = min(tallies[MATCHES], NOTED), CHANCE
        while running(state):
            notes[match, 0, steps % rules.seats] += rules.evaluate(state, steps % rules.seats)
            notes[match, 1, steps % rules.seats] += 1
            if state[TURN] != CHANCE:
                tallies[TURNS + state[TURN]] += 1
            if rules.hidden and state[TURN] != CHANCE and draw(stream) % 8 == 0:
                rules.conceal(state, state[TURN])
                rules.resample(state, state[TURN], stream)
            tallies[WIDEST] = max(tallies[WIDEST], rules.legal(state, scratch.moves))
            move = pick(rules, state, scratch.moves, draw(stream))
            before, mover, made = _key(state, move), state[TURN], state[MOVES]
            step(rules, state, move)
            if state[MOVES] > made:
                tallies[RUNS] += mover != last_mover or mover == CHANCE
                last_mover = mover
            if steps < len(links) and state[TURN] != CAPPED:
                links[steps, 0], links[steps, 1] = before, _key(state, 0)
            steps += 1
        settle(rules, state, payoffs)
        for seat in range(rules.seats):
            notes[match, 2, seat] = worth(rules, payoffs, seat)
        tallies[MATCHES] += 1
        tallies[LENGTH] += state[MOVES]
        tallies[CHANCES] += state[DRAWS]
        tallies[CAPS] += state[TURN] == CAPPED


@inlined
def _key(state: Ints, move: int) -> int:
    key = number_at(0, move)
    for cell in range(TURN, len(state)):
        key = number_at(key, state[cell])
    return key
