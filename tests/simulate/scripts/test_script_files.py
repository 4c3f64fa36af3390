"""Scripts in the commands that take a game, and how their mistakes are told."""

import io
import sys
from pathlib import Path

import pytest

from simulate.cluster.portable import PortableGame
from simulate.errors import GameError
from simulate.games import load_game

KUHN = """
def play(table):
    table.setup(amounts=(-2, 2))
    deck, hands = table.pile([1, 2, 3]), table.hands()
    for hand in hands:
        deck.deal(hand)
    stake = 1
    for seat in table.seats:
        if table.choose(["check", "bet"], seat) == "bet":
            if table.choose(["fold", "call"], 1 - seat) == "fold":
                return [1, -1] if seat == 0 else [-1, 1]
            stake = 2
            break
    return [stake, -stake] if max(hands[0]) > max(hands[1]) else [-stake, stake]
"""
PIG = """
def play(table, target=100):
    while max(table.scores) < target:
        total = 0
        while (face := table.roll(6)) != 1:
            total += face
            if table.scores[table.seat] + total >= target or table.choose(["roll", "hold"]) == "hold":
                table.scores[table.seat] += total
                break
        table.next_seat()
    return table.scores
"""
NOUGHTS = """
from ratings.kit import Grid

def play(table):
    board = Grid(3, 3)
    while board.count(None):
        board[table.choose(board.find(None))] = table.seat
        if board.lines(3, table.seat):
            return table.winner(table.seat)
        table.next_seat()
    return table.winner(None)
"""


def write(text):
    Path("game.py").write_text(text)
    return "./game.py"


@pytest.mark.slow
@pytest.mark.usefixtures("stable_folder")
def test_kuhn_poker_has_its_known_value_and_the_agents_play_it(rows):
    game = write(KUHN)
    solved = rows("solve", game)[0]
    assert solved["value"] == pytest.approx(-1 / 18, abs=1e-3) and solved["information_sets"] == 12
    for agent in ("cfr", "ismcts:iterations=200", "pimc"):
        assert rows("play", game, agent, "random", "--matches", 2000)[0]["mean_payoff"] > 0.03


@pytest.mark.slow
@pytest.mark.usefixtures("stable_folder")
def test_noughts_and_crosses_has_its_known_counts(rows):
    game = write(NOUGHTS)
    assert [row["nodes"] for row in rows("perft", game, 6)] == [9, 72, 504, 3024, 15120, 54720]
    assert rows("solve", game)[0]["value"] == 0.5


@pytest.mark.slow
@pytest.mark.usefixtures("stable_folder")
def test_pig_is_solved_like_the_built_in_game_and_takes_options(cli, rows, monkeypatch):
    game = write(PIG)
    assert rows("solve", f"{game}:target=20")[0]["value"] == pytest.approx(rows("solve", "pig:target=20")[0]["value"])
    assert "Did you mean 'target'" in cli("check", f"{game}:targe=20").err
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"hold\n" * 1000)))
    played = cli("play", f"{game}:target=20", "human", "random")
    assert played.code == 0 and "total: " in played.out + played.err
    original = load_game(f"{game}:target=20")
    Path("game.py").unlink()  # as on another machine of a cluster
    assert PortableGame.of(original).load().version == original.version


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["table.choose([])"], "line 6: there is nothing to choose from"),
        (["table.choose([1], seat=2)"], "line 6: no such seat"),
        (["table.pile().draw()"], "line 6: ValueError: the pile is empty"),
        (["table.chose([1])"], "line 6: AttributeError: the table has no 'chose', but it has 'choose'"),
        (["table.choose([random.randint(1, 6)])"], "line 6: a script takes no random generator. Use table.roll"),
        (["try:", " face += 1", "except ValueError:", " pass"], "line 6: a script cannot use try. Test with if"),
        (["SEEN.append(face)"], "line 4: play changes SEEN, which all matches share"),
        (["return face"], "line 4: play returned ., but play must return a list with a result for each seat"),
        (["table.choose([face / 2])"], "line 6: an option cannot be a fraction"),
        (["def again():", " return table.roll(2) == 1 or again()", "again()"], "again calls itself, so it cannot"),
        (["while True:", " table.roll(6)"], "has not ended after 50,000 steps"),
        (["if sum(table.dice(5)) == 30:", " face = [1, 2][face + 2]"], "line 7: IndexError"),
        (["if sum(table.dice(5)) == 30:", " face = 1 // (face - face)"], "line 7: this divides by zero"),
        (["if sum(table.dice(5)) == 30:", " while face: pass"], "line 7: this loop has not ended"),
        (["if sum(table.dice(5)) == 30:", " face = 9 ** (face + 30)"], "line 7: this number is too large"),
    ],
)
def test_a_mistake_is_told_with_its_line(script, lines, told):
    body = "".join(f"    {line}\n" for line in ["face = table.roll(6)", *lines, "return [face, 3]"])
    with pytest.raises(GameError, match=told) as caught:
        script(f"import random\nSEEN = []\n\ndef play(table):\n{body}")
    assert "state[" not in str(caught.value)
