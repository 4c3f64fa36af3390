"""The conformance test: what every game must satisfy, tried on the positions of random matches.

A few matches run as plain Python, where every index is checked, beside the compiled rules. Many more run compiled.
"""

import contextlib
import random
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simulate.checks import hidden_information, messages
from simulate.compiler.jit import ENABLED, Floats, Ints, entry, inlined
from simulate.core.error_lines import blame, join_mistakes, tracing
from simulate.core.game import CAPPED, CHANCE, DRAWS, MOVES, NO_MOVE, TURN, Game
from simulate.core.position import Position
from simulate.core.rng import draw, number_at
from simulate.core.rules import Rules, copy, pick, rules_of, running, settle, step, worth
from simulate.core.turns import Course, Scratch, advance
from simulate.errors import GameError

PLAIN_MATCHES = 3  # that run as plain Python
POSITIONS = 60  # of each of those matches, that get a close look
SAMPLED_POSITIONS = 3  # of each of those matches, in which the game's `sample` is tested
STEPS = 200_000 if ENABLED else 2000  # of compiled play
NOTED_MATCHES = 20_000  # compiled matches whose evaluations are kept
DEAL_EVERY = 8  # decisions between fresh deals in compiled play, on average

# `sample` is called often enough for the rarest move to be expected 15 times, and then a little more.
DRAWS_PER_RAREST = 15
EXTRA_DRAWS = 1000
MOST_DRAWS = 50_000
LEAST_P_VALUE = 1e-6

# The cells of the totals of compiled play. From DECISIONS on there is one for each seat.
MATCHES, ALL_MOVES, CHANCE_EVENTS, CAPPED_MATCHES, WIDEST, TURNS, DECISIONS = range(7)
# The rows of the notes on one match. Each has a cell for each seat.
EVALUATION_SUM, EVALUATION_COUNT, WORTH, NOTE_ROWS = range(4)

_UNCHANGED = "must leave the position as it is."


class RandomPlay(NamedTuple):
    """What the random matches were like, in a game that passed the conformance test."""

    matches: int
    mean_length: float  # in moves
    mean_turns: float
    widest_choice: int  # the most moves or outcomes in one position
    capped_share: float  # of the matches, that were drawn at the cap
    chance: bool  # whether any match met a chance node
    decisions: list[int]  # by seat: how many it made
    evaluations: Floats  # by match and seat: the mean of `evaluate`
    worths: Floats  # by match and seat: what the result was worth


@np.errstate(all="ignore", divide="raise")  # as in compiled code
def check(game: Game) -> RandomPlay:
    """Play random matches of a game, and raise a GameError at the first promise of `Game` that it breaks."""
    rules = rules_of(game)
    rng = random.Random(0)
    for _ in range(PLAIN_MATCHES):
        *positions, end = _play_plain_match(game, rng)
        _check_end(end, rules)
        for position in rng.sample(positions, min(POSITIONS, len(positions))):
            _check_position(position, rules, rng)
        for position in rng.sample(positions, min(SAMPLED_POSITIONS, len(positions))):
            check_sampling(position, rng)
    played = _check_compiled_play(game, deals=False)
    if game.hidden:
        _check_play_after_deals(game, played.mean_length)
    return played


def _check_play_after_deals(game: Game, mean_length: float) -> None:
    """Check that play can go on from fresh deals. The rules hold in true matches, so a failure is not their fault."""
    try:
        with tracing():
            _check_compiled_play(game, deals=True)
    except GameError as error:
        causes = []
        with contextlib.suppress(GameError), tracing():
            causes = hidden_information.examine(game, mean_length).mistakes
        raise GameError(join_mistakes(causes or [messages.deal_breaks_play(game, error)])) from error


def _demand(holds: object, function: Callable[..., Any], promise: str, position: Position) -> None:
    """Unless `holds` is true, raise a GameError that blames `function` for breaking its `promise` in a position."""
    if not holds:
        raise _error_in(position, blame(function, promise))


def _error_in(position: Position, message: str) -> GameError:
    return GameError(f"{message}\n  {messages.name_moment(position)}")


def _demand_same(function: Callable[..., Any], first: Any, second: Any, compiled: Any, position: Position) -> None:
    """Demand that two plain calls of a function, and a compiled one, have given the same result."""
    unsteady = "gave two results for one position. Rules hold no random generator: make chance a turn of CHANCE."
    _demand(np.array_equal(first, second), function, unsteady, position)
    if np.shape(first) != np.shape(compiled):
        agree = False
    elif np.asarray(first).dtype.kind == "i":
        agree = np.array_equal(first, compiled)
    else:
        agree = np.allclose(first, compiled)
    differs = "gives another result when compiled. It must use no random generator, and no number beyond 63 bits."
    _demand(agree, function, differs, position)


def _play_plain_match(game: Game, rng: random.Random) -> list[Position]:
    """Play a random match without compiling, and return all its positions."""
    plain_rules = rules_of(game, plain=True)
    scratch = np.zeros(game.width, np.int64)
    position = Position(game)
    positions = [position]
    while not position.over:
        before = position.state.copy()
        moves = position.legal()
        _demand((position.state == before).all(), game.legal, _UNCHANGED, position)
        _demand(moves, game.legal, "found no legal move, and the game is not over.", position)
        move = pick(plain_rules, position.state, scratch, rng.getrandbits(63))
        _demand(move in moves, game.sample, f"gave {move}, which is not legal.", position)
        following = position.after(move)
        _demand(CAPPED <= following.turn < game.seats, game.apply, "gave the turn to no seat.", position)
        positions.append(following)
        position = following
    return positions


def _check_end(position: Position, rules: Rules) -> None:
    """Check the payoffs and the picture of a finished match."""
    game = position.game
    payoffs = position.payoffs()
    compiled_payoffs = np.zeros(game.seats)
    settle(rules, position.state, compiled_payoffs)
    _demand_same(game.payoffs, payoffs, position.payoffs(), compiled_payoffs, position)
    least, most = game.amounts or (-np.inf, np.inf)
    _demand(all(least <= payoff <= most for payoff in payoffs), game.payoffs, "must lie within amounts.", position)
    team_payoffs = [payoffs[seat % game.sides] for seat in range(game.seats)]
    _demand(payoffs == team_payoffs, game.payoffs, "must be the same for partners.", position)
    _demand(str(position), game.picture, "must give some text.", position)


def _check_position(position: Position, rules: Rules, rng: random.Random) -> None:
    """Check every function of the game that applies to a position in the middle of a match."""
    game, state = position.game, position.state
    before = state.copy()
    if not isinstance(game.picture(state), str):
        raise GameError(blame(game.picture, "must return text."))
    _check_moves(position, rules, rng)
    for seat in range(game.seats):
        value = game.evaluate(state, seat)
        _demand(-1 <= value <= 1, game.evaluate, f"must be from -1 to 1, not {value}.", position)
        _demand_same(game.evaluate, value, game.evaluate(state, seat), rules.evaluate(state, seat), position)
    _demand((state == before).all(), game.evaluate, _UNCHANGED, position)
    if position.turn == CHANCE:
        weights = [game.weight(state, outcome) for outcome in position.legal()]
        _demand(all(weight > 0 for weight in weights), game.weight, "must be above 0.", position)
        _demand((state == before).all(), game.weight, _UNCHANGED, position)
    elif game.hidden:
        _check_view(position, rules, rng)


def _check_moves(position: Position, rules: Rules, rng: random.Random) -> None:
    """Check the list of legal moves, the effect of one of them, and their names."""
    game, state = position.game, position.state
    moves = position.legal()
    compiled_moves = np.zeros(game.width, np.int64)
    count = rules.legal(state, compiled_moves)
    _demand_same(game.legal, moves, position.legal(), compiled_moves[:count], position)
    well_formed = min(moves) >= 0 and len(set(moves)) == len(moves)
    _demand(well_formed, game.legal, f"must list numbers from 0 up, each once, not {moves[:20]}.", position)

    move = rng.choice(moves)
    compiled_result = state.copy()
    step(rules, compiled_result, move)
    _demand_same(game.apply, position.after(move).state, position.after(move).state, compiled_result, position)

    names = [game.move_name(state, move) for move in moves]
    are_words = all(isinstance(name, str) and re.fullmatch(r"[^\s,]+", name) for name in names)
    promise = f"must give each move a text of its own, without spaces or commas, not {names[:20]}."
    _demand(are_words and len(set(names)) == len(names), game.move_name, promise, position)


def _check_view(position: Position, rules: Rules, rng: random.Random) -> None:
    """Check that the mover's view, and a fresh deal of it, have the true moves and look the same to the mover."""
    game, seat = position.game, position.turn
    moves = position.legal()
    view = position.state.copy()
    game.conceal(view, seat)
    if not messages.has_moves(Position(game, view), moves):
        raise _error_in(position, messages.moves_need_hidden(game, position.state, view))

    seed = rng.getrandbits(63)

    def dealt_by(resample: Callable[[Ints, int, Ints], None]) -> Ints:
        state = view.copy()
        resample(state, seat, np.array([seed]))
        return state

    deal = dealt_by(game.resample)
    _demand_same(game.resample, deal, dealt_by(game.resample), dealt_by(rules.resample), position)
    view_of_deal = deal.copy()
    game.conceal(view_of_deal, seat)
    if (view_of_deal != view).any():
        raise _error_in(position, messages.deal_changes_view(game, view, view_of_deal))
    if not messages.has_moves(Position(game, deal), moves):
        raise _error_in(position, messages.moves_need_hidden(game, position.state, view))


def check_sampling(position: Position, rng: random.Random) -> None:
    """Check that the game's `sample` gives each move of a position equally often, and each outcome by its weight."""
    game, state = position.game, position.state
    if game.sample is Game.sample:
        return
    from scipy import stats  # slow to import, and most users' games have no `sample`

    moves = position.legal()
    weights = np.array([game.weight(state, move) if position.turn == CHANCE else 1 for move in moves])
    draws = min(int(DRAWS_PER_RAREST * weights.sum() / weights.min()) + EXTRA_DRAWS, MOST_DRAWS)
    sample = rules_of(game).sample
    scratch = np.zeros(game.width, np.int64)
    counts = Counter(sample(state, scratch, rng.getrandbits(63)) for _ in range(draws))
    if len(moves) == 1 or list(counts) == [NO_MOVE]:
        return
    _demand(set(counts) <= set(moves), game.sample, "must give a legal move, or always NO_MOVE.", position)
    fit = stats.chisquare([counts[move] for move in moves], draws * weights / weights.sum())
    _demand(fit.pvalue > LEAST_P_VALUE, game.sample, "must give moves evenly, and outcomes by their weight.", position)


def _check_compiled_play(game: Game, deals: bool) -> RandomPlay:
    """Play many compiled matches, and check that the same move in the same position always has the same effect.

    With `deals`, play now and then goes on from a fresh deal of the mover's view, as it does in a search.
    """
    rules = rules_of(game)
    totals = np.zeros(DECISIONS + game.seats, np.int64)
    transitions = np.zeros((STEPS, 2), np.int64)
    notes = np.zeros((NOTED_MATCHES + 1, NOTE_ROWS, game.seats))  # all later matches share the last, which is dropped
    stream = np.ones(1, np.int64)
    _play(rules, game.start, Scratch.of(game), stream, np.zeros(game.seats), totals, transitions, notes, deals)

    transitions = np.unique(transitions, axis=0)
    causes = np.unique(transitions[:, 0])
    if not game.hidden and len(causes) < len(transitions):
        promise = "must depend only on the cells from TURN on, as searches tell positions apart by those."
        raise GameError(blame(game.apply, f"{promise} Count turns in a cell of your own, and use no random generator."))

    total = totals.tolist()
    matches = total[MATCHES]
    notes = notes[: min(matches, NOTED_MATCHES)]
    turns = total[ALL_MOVES] if game.tricks else total[TURNS]  # in a game of tricks, each card is a turn
    return RandomPlay(
        matches=matches,
        mean_length=total[ALL_MOVES] / matches,
        mean_turns=turns / matches,
        widest_choice=total[WIDEST],
        capped_share=total[CAPPED_MATCHES] / matches,
        chance=total[CHANCE_EVENTS] > 0,
        decisions=total[DECISIONS:],
        evaluations=notes[:, EVALUATION_SUM] / notes[:, EVALUATION_COUNT].clip(min=1),
        worths=notes[:, WORTH],
    )


@entry
def _play(
    rules: Rules,
    start: Ints,
    scratch: Scratch,
    stream: Ints,
    payoffs: Floats,
    totals: Ints,
    transitions: Ints,
    notes: Floats,
    deals: bool,
) -> None:
    """Play whole matches at random, with fresh `deals` now and then, until each row of `transitions` has a step.

    Each of those rows takes a hash of a position with its move, and a hash of the position that followed.
    """
    state = scratch.state
    steps = 0
    while steps < len(transitions):
        copy(start, state)
        match = min(totals[MATCHES], NOTED_MATCHES)
        course = Course(0, 0, CHANCE, 0)
        while running(state):
            evaluated_seat = steps % rules.seats
            notes[match, EVALUATION_SUM, evaluated_seat] += rules.evaluate(state, evaluated_seat)
            notes[match, EVALUATION_COUNT, evaluated_seat] += 1
            if state[TURN] != CHANCE:
                totals[DECISIONS + state[TURN]] += 1
                if deals and draw(stream) % DEAL_EVERY == 0:
                    rules.conceal(state, state[TURN])
                    rules.resample(state, state[TURN], stream)
            totals[WIDEST] = max(totals[WIDEST], rules.legal(state, scratch.moves))
            move = pick(rules, state, scratch.moves, draw(stream))
            cause = _hash(state, move)
            course = advance(rules, state, move, course)
            if steps < len(transitions) and state[TURN] != CAPPED:
                transitions[steps, 0] = cause
                transitions[steps, 1] = _hash(state, 0)
            steps += 1
        settle(rules, state, payoffs)
        for seat in range(rules.seats):
            notes[match, WORTH, seat] = worth(rules, payoffs, seat)
        totals[MATCHES] += 1
        totals[ALL_MOVES] += state[MOVES]
        totals[TURNS] += course.turns
        totals[CHANCE_EVENTS] += state[DRAWS]
        if state[TURN] == CAPPED:
            totals[CAPPED_MATCHES] += 1


@inlined
def _hash(state: Ints, move: int) -> int:
    """Hash a move together with the cells of a position from TURN on."""
    key = number_at(0, move)
    for cell in range(TURN, len(state)):
        key = number_at(key, state[cell])
    return key
