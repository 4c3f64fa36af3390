"""The agent `human`: what a person is shown, and what answers are taken."""

import dataclasses
import io
import random
import re

import pytest

from simulate.agents import load_agent
from simulate.core.game import CHANCE, Game
from simulate.core.position import Position
from simulate.games import load_game
from simulate.tools.terminal import _hint, play_with_people
from simulate.tools.views import is_seen, picture_for

FIRST = "1\n" * 100


@pytest.fixture
def typing(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


def test_moves_are_taken_by_name_or_number_and_mistakes_are_asked_again(cli, typing):
    typing("a1\nA1\n0\n\n99\n b2 \n1\nc3\nC1\n")
    result = cli("play", "tic-tac-toe", "human", "human", "--format", "csv")
    assert result.code == 0 and result.err.count("is not one of your moves") == 4
    assert "seat 1 (human): b1" in result.err and "Result: seat 1 (human) gets 1," in result.err
    assert [line.split(",")[:4] for line in result.out.splitlines()[1:]] == [["human", *"100"], ["human", *"001"]]


def test_the_board_and_the_moves_are_shown_again_after_a_wrong_move(cli, typing):
    typing("b2\nb2\n")
    after = cli("play", "tic-tac-toe", "human", "human").err.partition("is not one of your moves")[2]
    assert " 2 . X .\n" in after and "1) a1" in after


def test_help_tells_the_rules_and_a_hint_finds_the_winning_move(cli, typing):
    typing("a1\na2\nb1\nb2\nHelp\nhint\nc1\n")
    result = cli("play", "tic-tac-toe", "human", "human")
    assert result.code == 0 and "is not one of" not in result.err
    assert "marks in a row" in result.err and "A search likes c1 (1.00)" in result.err


def test_a_hint_is_the_same_whatever_the_other_seat_holds():
    hints = {_hint(Position(load_game("kuhn-poker")).play(["Q", other])) for other in "JK"}
    assert len(hints) == 1


def test_input_that_ends_early_is_an_error(cli, typing):
    typing("b2\n")
    result = cli("play", "tic-tac-toe", "human", "random")
    assert result.code == 1 and "the input ended before the match did" in result.err and not result.out


def test_it_needs_neither_a_picture_nor_names(typing, capsys):
    game = dataclasses.replace(load_game("tic-tac-toe"), picture=Game.picture, move_name=Game.move_name)
    moves = Position(game).legal()
    typing(f"2\nmove {moves[4]}\n{FIRST}")
    play_with_people(game, [load_agent("human")] * 2, 1, 1, False, 0, None)
    assert f"seat 1 (human): move {moves[1]}\nseat 2 (human): move {moves[4]}\n" in capsys.readouterr().err


def test_a_move_that_is_named_by_a_number_is_listed_under_it(typing, capsys):
    usual = load_game("tic-tac-toe")
    numbers = {move: str(9 - index) for index, move in enumerate(Position(usual).legal())}
    game = dataclasses.replace(usual, move_name=lambda state, move: numbers[move])
    typing("9\n9\n1\n8\n2\n7\n")
    played = play_with_people(game, [load_agent("human")] * 2, 1, 1, False, 0, None)
    said = capsys.readouterr().err
    assert said.count("is not one of your moves") == 1 and " 1 X X X" in said and played.record(0)["wins"] == 1


def test_the_other_card_is_never_shown_and_no_deal_comes_twice(cli, typing):
    typing(FIRST)
    result = cli("play", "kuhn-poker", "human", "random", "--matches", 12)
    for index, text in enumerate(result.err.split("Match ")[1:]):
        other = 2 - index % 2
        assert set(re.findall(rf"seat {other}: card (.)", text)) == {"?"}
        assert re.search(r"chance: [JQK], \?\n" if other == 2 else r"chance: \?, [JQK]\n", text)
        assert not re.search(r"\(random\): \?", text)
    typing(FIRST)
    shown = cli("play", "kuhn-poker", "human", "random", "--matches", 12, "--show").out
    deals = re.findall(r"(?s)1\. chance: (.).*?2\. chance: (.)", shown)
    assert len(deals) == 12 and deals[::2] != deals[1::2]


def test_a_simultaneous_move_stays_unseen(cli, typing):
    typing("paper\n")
    before = cli("play", "rock-paper-scissors", "random", "human").err.partition("your move")[0]
    assert "seat 1 (random): ?" in before and before.count("rock") == 2  # the game's name, and the list


@pytest.mark.parametrize("seed", range(3))
def test_a_seat_sees_its_own_cards_and_all_that_are_played(seed):
    position, rng, dealt = Position(load_game("agram:players=2")), random.Random(seed), 0
    while not position.over:
        move, dealing = rng.choice(position.legal()), position.turn == CHANCE
        assert is_seen(position, move, 1) == (not dealing or dealt % 2 == 1)
        position, dealt = position.after(move), dealt + dealing


def test_openspiel_shows_what_the_seat_knows_and_no_made_up_card():
    pytest.importorskip("pyspiel")
    position = Position(load_game("openspiel/kuhn_poker"))
    for card in (2, 0):
        position = position.after(card)
    assert [picture_for(position, seat) for seat in range(2)] == ["2", "0"]


@pytest.mark.parametrize(
    "command",
    ["measure pig --method balance --agent human", "analyse tic-tac-toe --agent human", "selfplay pig --agent human"],
)
def test_no_other_command_seats_a_person(cli, command):
    result = cli(*command.split())
    assert result.code == 2 and "only in 'ratings play'" in result.err
