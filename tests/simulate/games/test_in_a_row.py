"""Tic-tac-toe and its relatives, and gomoku."""

import functools

import pytest

from simulate.core.game import CHANCE
from simulate.core.position import Position
from simulate.games import load_game
from simulate.tools.perft import perft
from tests.simulate.games.boards import after, marks
from tests.simulate.peers import assert_random_play, walk_beside_openspiel


def test_perft():
    assert perft(after("tic-tac-toe", ""), 9) == [9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872]


@pytest.mark.parametrize("spec", ["tic-tac-toe", "tic-tac-die", "tic-tac-toe:skill=0.4"])
def test_random_play_on_three_by_three(spec):
    assert_random_play(spec, 737 / 1260, 8 / 63, matches=400_000)


def test_random_play_in_misere_mirrors_it():
    assert_random_play("tic-tac-toe-misere", 1 - 737 / 1260 - 8 / 63, 8 / 63, matches=400_000)


def test_random_play_on_large_boards():
    assert_random_play("tic-tac-toe:size=9,line=6", 0.455, 0.139, 67.2, peer_matches=20_000)
    assert_random_play("gomoku:overlines=true", 0.506, 0, 109.0, peer_matches=20_000)


@pytest.mark.parametrize(("skill", "known"), [(0.25, 0.65123399), (0.5, 0.66400861), (0.75, 0.65133012), (1, 0.5)])
def test_value_under_best_play(skill, known):
    game, positions = load_game(f"tic-tac-toe:skill={skill}"), {}

    def value(position):
        key = (str(position), position.turn)
        positions[key] = position
        return solved(key)

    @functools.cache
    def solved(key):
        position = positions[key]
        if position.over:
            return position.payoffs()[0]
        values = {move: value(position.after(move)) for move in position.legal()}
        if position.turn == CHANCE:
            return sum(game.weight(position.state, move) * worth for move, worth in values.items())
        return (max, min)[position.turn](values.values())

    assert value(Position(game)) == pytest.approx(known, abs=1e-8)


def test_six_in_a_row_wins_gomoku_only_with_overlines():
    moves = "a1 a9 b1 c9 c1 e9 e1 g9 f1 i9 d1"
    assert not after("gomoku", moves).over
    assert after("gomoku:overlines=true", moves).payoffs() == [1, 0]


def test_five_on_the_last_diagonal_wins_gomoku():
    position = after("gomoku", "a1 o11 c1 n12 e1 m13 g1 l14 i1 k15")
    assert position.over and position.payoffs() == [0, 1]


def test_evaluation_prefers_the_centre():
    game = load_game("tic-tac-toe")
    centre, corner, edge = (game.evaluate(after("tic-tac-toe", move).state, 0) for move in ("b2", "c3", "a2"))
    assert centre > corner > edge


@pytest.mark.parametrize(
    ("spec", "peer", "symbols", "matches"),
    [
        ("tic-tac-toe", "tic_tac_toe", "xo", 100),
        ("tic-tac-toe-misere", "misere(game=tic_tac_toe())", "xo", 100),
        ("tic-tac-toe:size=6,line=4", "mnk(m=6,n=6,k=4)", "xo", 10),
        ("gomoku:size=7,overlines=true", "gomoku(size=7)", "bw", 10),
    ],
)
@pytest.mark.slow
def test_matches_openspiel(spec, peer, symbols, matches):
    def theirs(state):
        return marks(state, f"{symbols}.")[-len(marks(after(spec))) :]

    walk_beside_openspiel(spec, peer, marks, theirs, matches)
