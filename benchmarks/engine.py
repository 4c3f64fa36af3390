"""The engine beside OpenSpiel's C++, one thread each and in processor time, on every game that both have."""

import functools
import random
import shutil
import statistics
import sys
import tempfile
import time

import numpy as np
import pyspiel

import ratings
from benchmarks import harness
from benchmarks.harness import Result, peak_memory, seconds
from simulate.agents import load_agent
from simulate.compiler.jit import entry
from simulate.core.game import CHANCE, TURN
from simulate.core.position import Position
from simulate.core.rules import NO_TAPE, copy, playout, rules_of, settle, with_own_playout
from simulate.games import load_game
from simulate.play.head_to_head import head_to_head
from simulate.play.own_search import own_search
from simulate.play.series import MANY, PlayConditions

# Ours and theirs. Where the rules make matches differ in length, speeds are compared per move.
SAME_LENGTH = {
    "tic-tac-toe": "tic_tac_toe",
    "tic-tac-toe-misere": "misere(game=tic_tac_toe())",
    "connect-four": "connect_four",
    "chess": "chess",
    "reversi": "othello",
    "kalah": "mancala",
    "gomoku:overlines=true": "gomoku",
    "backgammon": "backgammon",
    "kuhn-poker": "kuhn_poker",
    "hex": "hex(swap=True)",
    "ultimate-tic-tac-toe": "ultimate_tic_tac_toe",
    "leduc-poker": "leduc_poker",
    "holdem": "universal_poker(betting=limit,numPlayers=2,numRounds=4,blind=2 1,raiseSize=2 2 4 4,firstPlayer=2 1 1 1,"
    "maxRaises=3 4 4 4,numSuits=4,numRanks=13,numHoleCards=2,numBoardCards=0 3 1 1)",
    "hearts": "hearts(pass_cards=false,qs_breaks_hearts=false)",
    "battleship": "battleship(ship_sizes=[5;4;3;3;2],ship_values=[1;1;1;1;1],num_shots=100,allow_repeated_shots=false)",
    "rock-paper-scissors": "turn_based_simultaneous_game(game=matrix_rps())",
}
OTHER_LENGTH = {
    "checkers": "checkers",
    "go": "go(board_size=19,komi=7.5)",
    "xiangqi": "xiangqi",
    "nine-mens-morris": "nine_mens_morris",
    "lines-of-action": "lines_of_action",
    "quoridor": "quoridor",
    "pig": "pig",
}
WHOLE = ("connect-four", "kalah", "hex", "gomoku:overlines=true", "chess", "reversi")
CARDS = ("kuhn-poker", "leduc-poker", "hearts")  # not Hold'em, where OpenSpiel manages 200 iterations a second
ITERATIONS = 1000

rates = functools.partial(harness.rates, clock=time.process_time)


@entry
def _playouts(rules, start, state, moves, stream, payoffs, count):
    steps = 0
    for _ in range(count):
        copy(start, state)
        steps += playout(rules, state, moves, stream, NO_TAPE)
        settle(rules, state, payoffs)
    return steps


@entry
def _searches(rules, state, player, count):
    for _ in range(count):
        player.choose(rules, state, player.mind, NO_TAPE)


def our_start(game):
    """The first decision. Both sides start there, since OpenSpiel's search crashes on a chance node at its root."""
    position = Position(game)
    while position.turn == CHANCE:
        position = position.after(position.legal()[-1])
    return position.state


def their_start(peer):
    state = peer.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[-1])
    return state


def our_playouts(game):
    """A function that plays some random matches and counts their steps."""
    scratch = (our_start(game), game.start.copy(), np.zeros(game.width, np.int64), np.ones(1, np.int64))
    rules, payoffs = with_own_playout(rules_of(game)), np.zeros(game.seats)
    return lambda count: _playouts(rules, *scratch, payoffs, count)


def their_length(peer, matches=100):
    rng, steps = random.Random(0), 0
    for _ in range(matches):
        state = their_start(peer)
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
            steps += 1
    return steps / matches


def their_bot(peer, simulations, rollouts):
    return pyspiel.MCTSBot(peer, pyspiel.RandomRolloutEvaluator(rollouts, 1), 1.4, simulations, 1000, False, 1, False)


def their_playouts(peer):
    """Wholly in C++: one simulation of its tree search, with many rollouts."""
    state = their_start(peer)
    return lambda count: their_bot(peer, 1, count).mcts_search(state)


def our_searches(game, name):
    position, agent = Position(game, our_start(game)), load_agent(f"{name}:iterations={ITERATIONS}")
    while len(position.legal()) == 1:  # a forced move is not searched
        position = position.after(*position.legal())
    state = position.state
    player, rules = agent.seated(game, own_search(agent, game)), with_own_playout(rules_of(game))
    rules.conceal(state, state[TURN])
    return lambda count: _searches(rules, state, player, count)


def their_searches(peer):
    state, bot = their_start(peer), their_bot(peer, ITERATIONS, 1)
    return lambda count: [bot.mcts_search(state) for _ in range(count)]


def their_hidden_searches(peer):
    state, bot = their_start(peer), pyspiel.ISMCTSBot(1, pyspiel.RandomRolloutEvaluator(1, 1), 1.4, ITERATIONS)
    while len(state.legal_actions()) == 1:
        state.apply_action(*state.legal_actions())
    return lambda count: [bot.step(state) for _ in range(count)]


def with_mean(title, rows, at_least=None):
    """The rows, and their geometric mean. Battleship is left out of it, as OpenSpiel's is so very slow."""
    mean = statistics.geometric_mean(row.value for row in rows if row.name != "battleship")
    named = [row._replace(name=f"{title}, {row.name}") for row in rows]
    return [*named, Result(f"{title}, geometric mean", mean, at_least=at_least)]


def whole_matches(specs=WHOLE):
    """The call that a user makes, with its tallies and its table, against OpenSpiel's bare playouts."""
    rows = []
    for spec in specs:
        play = functools.partial(ratings.play, spec, ["random", "random"], jobs=1)
        peer = their_playouts(pyspiel.load_game(SAME_LENGTH[spec]))
        play(matches=MANY)  # compiles it
        matches = max(MANY, int(MANY * 0.4 / seconds(functools.partial(play, matches=MANY), 1, time.process_time)))
        calls, theirs = rates(lambda count, play=play, n=matches: play(matches=count * n), peer, rounds=3)
        note = f"{calls * matches:,.0f} and {theirs:,.0f} matches a second"
        rows.append(Result(spec, calls * matches / theirs, at_least=15, note=note))
    return with_mean("whole matches", rows, 40)


def beside_openspiel(specs=(*SAME_LENGTH, *OTHER_LENGTH)):
    playouts, searches = [], []
    for spec in specs:
        game, peer = load_game(spec), pyspiel.load_game((SAME_LENGTH | OTHER_LENGTH)[spec])
        per_move = our_playouts(game)(2000) / 2000 / their_length(peer) if spec in OTHER_LENGTH else 1
        ours, theirs = rates(our_playouts(game), their_playouts(peer))
        note = f"{ours:,.0f} and {theirs:,.0f} matches a second" + ", compared per move" * (spec in OTHER_LENGTH)
        playouts.append(Result(spec, ours / theirs * per_move, at_least=10 if spec == "holdem" else 9, note=note))
        if not game.hidden:
            ours, theirs = (ITERATIONS * rate for rate in rates(our_searches(game, "uct"), their_searches(peer)))
            note = f"{ours:,.0f} and {theirs:,.0f} iterations a second"
            searches.append(Result(spec, ours / theirs * per_move, at_least=8, note=note))
    return [*with_mean("random playouts", playouts, 33), *with_mean("UCT", searches, 35)]


def card_searches(specs=CARDS):
    rows = []
    for spec in specs:
        works = our_searches(load_game(spec), "ismcts"), their_hidden_searches(pyspiel.load_game(SAME_LENGTH[spec]))
        ours, theirs = (ITERATIONS * rate for rate in rates(*works))
        note = f"{ours:,.0f} and {theirs:,.0f} iterations a second"
        rows.append(Result(spec, ours / theirs, at_least=5, note=note))
    return with_mean("ISMCTS", rows, 12)


def memory_of_play():
    few, many = (peak_memory("play", "tic-tac-toe", "random", "random", "--matches", n) for n in (10**6, 10**8))
    note = f"{many:.3f} GB and {few:.3f} GB"
    return Result("memory of play, 100 million matches over one million", many / few, at_most=1.05, note=note)


def two_threads():
    game, agents = load_game("reversi"), [load_agent("uct:iterations=200")] * 2
    turns = [
        [seconds(functools.partial(head_to_head, game, agents, 200, PlayConditions(1, jobs)), 1) for jobs in (1, 2)]
        for _ in range(5)
    ]
    one, two = np.min(turns, axis=0)
    return Result("two threads over one, UCT in reversi", one / two, at_least=1.8, note=f"{one:.2f} s and {two:.2f} s")


def from_a_file():
    """Built-in games beside copies of their modules, which are loaded as a user's and so checked at every step."""
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in ("checkers", "connect-four", "kalah", "pig", "quarto", "reversi", "ur"):
            game = load_game(name)
            own = load_game(shutil.copy(sys.modules[game.apply.__module__].__file__, folder))
            theirs, ours = rates(our_playouts(own), our_playouts(game))
            ratios[name] = theirs / ours
    note = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    return Result(
        "playouts of a user's file, over built in", 100 * statistics.geometric_mean(ratios.values()), "%", note=note
    )


def run():
    (scripta,) = rates(our_playouts(load_game("xii-scripta")))
    return [
        *whole_matches(),
        *beside_openspiel(),
        *card_searches(),
        memory_of_play(),
        two_threads(),
        from_a_file(),
        Result("random matches of xii-scripta", scripta, "a second", at_least=5000),
    ]
