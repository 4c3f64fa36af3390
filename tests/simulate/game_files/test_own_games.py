"""A game from a user's file: it plays like a built-in one, and each mistake is told with its line."""

import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import ratings
from simulate import games
from simulate.agents import load_agent
from simulate.core import network
from simulate.games import load_game
from simulate.learning import weights
from simulate.learning.td_loop import TD, Plan

SAMPLE = (Path(__file__).parents[2] / "fixtures/flat_games/dice.py").read_text()
CLEARED = "        state[FACE] = 0\n"


def write(text, name="my_game.py"):
    Path(name).write_text(text)
    return f"./{name}"


def changed(old, new):
    assert SAMPLE.count(old) == 1
    return SAMPLE.replace(old, new)


def added(*lines):
    return changed(CLEARED, CLEARED + "".join(f"        {line}\n" for line in lines))


@cache
def digits(first, second, placed):
    """The first seat's score in the sample game under best play, worked out plainly."""
    if 0 not in second:
        return 1.0 if first > second else 0.0 if first < second else 0.5
    own, best = (second, min) if placed % 2 else (first, max)

    def after(place, face):
        new = (*own[:place], face, *own[place + 1 :])
        return digits(first, new, placed + 1) if placed % 2 else digits(new, second, placed + 1)

    return sum(best(after(place, face) for place, digit in enumerate(own) if not digit) for face in range(1, 7)) / 6


@pytest.mark.usefixtures("stable_folder")
def test_every_command_takes_the_new_game(cli, rows):
    assert rows("new-game", "My Games/first.py") == [{"path": "My Games/first.py"}]
    assert "exists already" in cli("new-game", "My Games/first.py").err
    assert cli("new-game", "first").code == 2
    game = "./My Games/first.py:places=2"
    (checked,) = rows("check", game)
    assert checked | {"game": "first.py:places=2", "chance": True, "mean_length": 4, "widest_choice": 6} == checked
    assert [row["nodes"] for row in rows("perft", game, 4)] == [6, 12, 72, 144]
    assert rows("solve", game)[0]["value"] == pytest.approx(digits((0, 0), (0, 0), 0))
    assert rows("analyse", game, "--moves", 6)[0]["move"] == "0"
    assert rows("play", game, "perfect", "random", "--matches", 400)[0]["low"] > 0.5
    assert rows("selfplay", game, "--matches", 100)[0]["pool"] == "selfplay/first.py:places=2"
    (row,) = rows("measure", game, "--method", "order", "--matches", 400)
    assert row["low"] > 0 and str(Path.cwd() / "My Games" / "first.py:places=2") in row["details"]["command"]
    assert rows("compare", "order", "--games", game)[0]["order"] == row["value"]
    assert "Rename one" in cli("selfplay", game, write(SAMPLE + "OTHER = 1", "first.py") + ":places=2").err
    assert "Did you mean 'places'" in cli("check", "./My Games/first.py:place=2").err
    assert "places must be from 1 to 9" in cli("check", "./My Games/first.py:places=0").err
    assert "ratings new-game second.py" in cli("check", "second.py").err


@pytest.mark.usefixtures("stable_folder")
@pytest.mark.slow
def test_a_copy_of_a_built_in_game_with_hidden_cards_gives_its_known_value(rows):
    shutil.copy(Path(games.__file__).with_name("kuhn_poker.py"), "poker.py")
    assert rows("solve", "poker.py")[0]["value"] == pytest.approx(-1 / 18, abs=1e-3)


MISTAKES = {
    "index": (added("state[DIGITS + 8] = 1"), "state[DIGITS + 8]", "index 14 is out of bounds for an array of 14"),
    "rare index": (added("state[DIGITS + 8 * (number(state, 0) == 6666)] += 0"), "6666", "out of bounds"),
    "rare division": (added("state[FACE] = 0 // int(number(state, 0) - 6666)"), "6666", "division by zero"),
    "narrow": (changed("max(6, places)", "5"), "moves[n] = face", "out of bounds"),
    "no move": (changed("place)] == 0:", "place)] == 9:"), "def legal", "found no legal move"),
    "move twice": (changed("moves[n] = place", "moves[n] = place // 2"), "def legal", "each once"),
    "no count": (changed("    return n\n", ""), "def legal", "must return a number"),
    "endless": (added("state[PLACED] = state[cell(state, state[TURN], move)] = 0"), "def apply", "has not ended"),
    "endless loop": (added("while move >= 0:", "    pass"), "while move", "loop has not ended"),
    "no seat": (changed("= state[PLACED] % 2", "= 2"), "def apply", "a seat from 0 to 1"),
    "engine's cell": (added("state[1] = 0"), "def apply", "begin at BODY"),
    "no payoff": (changed("    award(out, int", "    out[0] = (int"), "def payoffs", "each of the 2 seats"),
    "wild guess": (changed("return prospects(", "return max("), "def evaluate", "from -1 to 1"),
    "method": (added("state.append(1)"), "state.append", "has no 'append'"),
    "fraction": (added("state[move / 2] = 0"), "move / 2", "Divide with //"),
    "dict": ("TABLE = {}\n" + added("state[FACE] = TABLE[1]"), "TABLE[1]", "'TABLE' is a dict"),
    "misspelt": (added("state[FACES] = 0"), "FACES", "'FACES' is not defined"),
    "recursion": (added("apply(state, move)"), "def apply", "calls itself"),
    "syntax": (added("if move"), "if move", "SyntaxError"),
    "on import": (changed("PLACES = BODY", "PLACES = BODDY"), "BODDY", "NameError"),
    "second file": ("import my_rules\n" + SAMPLE, "my_rules", "a game is one file"),
    "no dice": (changed("        chance=True,\n", ""), "def build", "chance=True"),
    "seats": (changed("seats=2", "seats=7"), "def build", "seats as a whole number from 1 to 6"),
    "mixed up": (changed("picture=picture", "picture=apply"), "def build", "picture as a function of (state)"),
    "picture": (changed("reshape(2, -1)", "reshape(3, -1)"), "reshape", "ValueError"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.usefixtures("stable_folder")
def test_a_mistake_is_told_briefly_with_its_line(cli, mistake):
    text, marker, reason = MISTAKES[mistake]
    line, quoted = next((number, line) for number, line in enumerate(text.split("\n"), 1) if marker in line)
    result = cli("play", write(text), "uct", "random")
    message = result.err[result.err.index("error:") :]
    assert result.code == 1 and message.startswith(f"error: my_game.py, line {line}: "), message
    assert reason in message and quoted.strip() in message and len(message) < 400


@pytest.mark.usefixtures("stable_folder")
@pytest.mark.slow
def test_a_mistake_that_the_check_misses_is_told_when_a_match_meets_it(cli):
    rare = "state[DIGITS + 14 * (number(state, 0) == 6666666)] += 0"
    game = write(added(rare).replace("places: int = 4", "places: int = 7"))
    assert cli("check", game).code == 0
    sixes = " ".join(f"6 {place} 1 {place}" for place in range(6)) + " 6"
    for command in (("play", game, "uct", "uct", "--matches", 10_000), ("perft", game, 2, "--moves", sixes)):
        result = cli(*command)
        assert result.code == 1 and re.search(rf"py, line \d+: IndexError.*\n    {re.escape(rare)}\n$", result.err)


@pytest.mark.usefixtures("stable_folder")
def test_td_does_not_keep_the_network_of_an_edited_file():
    features = "def features(state, seat, inputs, amounts):\n    return 0\n"
    for inputs in (8, 40):
        game = load_game(write(changed("seats=2,", f"features=features, inputs={inputs},") + features))
        weights.write(weights.kept_path(game), game, Plan(), TD.first(game, Plan()))
        assert network.inputs_of(load_agent("td").knowledge(game).learned) == inputs


@pytest.mark.usefixtures("stable_folder")
def test_a_game_that_reads_the_engines_count_of_moves_is_refused(cli):
    text = changed("state[PLACED] == 2 * state[PLACES]", "state[0] == 6").replace("state[PLACED] += 1", "pass")
    text = text.replace("move)] = state[FACE]", "move)] = 0")
    assert "Count turns in a cell of your own" in cli("check", write(text)).err


@pytest.mark.slow
def test_it_is_checked_once_and_again_after_an_edit_which_outdates_its_rows(cli, rows):
    def in_new_process():
        command = [Path(sys.executable).with_name("ratings"), "measure", "my_game.py", "--method", "order"]
        return subprocess.run([*command, "--matches", "200"], capture_output=True, text=True, check=True).stderr

    write(SAMPLE)
    (before,) = rows("measure", Path("my_game.py").absolute(), "--method", "order", "--matches", 200)
    assert "Checking" not in in_new_process() and "out of date" not in cli("compare", "order").err
    write(changed("award(out, int(number(state, 0) - number(state, 1)))", "award(out, 0)"))
    assert "order of my_game.py, which is out of date" in cli("compare", "order").err
    assert "Checking my_game.py" in in_new_process()
    (after,) = rows("measure", "my_game.py", "--method", "order", "--matches", 200)
    assert before["low"] > 0 and after["value"] == 0


@pytest.mark.slow
def test_a_table_that_the_file_reads_reaches_the_compiled_code():
    text = "from pathlib import Path\nLEAD = int(Path('lead.txt').read_text())\n" + SAMPLE
    game = write(text.replace("int(number(state, 0) - number(state, 1))", "LEAD"))
    script = f"import ratings; print(ratings.play({game!r}, ['random'] * 2, fixed_seats=True)['score'][0])"
    for lead, score in ((1, "1.0\n"), (-1, "0.0\n")):
        Path("lead.txt").write_text(str(lead))
        assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == score


@pytest.mark.usefixtures("stable_folder")
def test_text_stands_in_for_a_file_that_is_not_there():
    game = load_game(write(SAMPLE))
    Path("my_game.py").unlink()
    assert load_game(game.spec, game.text).version == game.version


@pytest.mark.usefixtures("stable_folder")
@pytest.mark.slow
def test_the_study_places_it_among_the_known_games(cli):
    result = cli("study", write(SAMPLE) + ":places=3", "--effort", 0.4)
    skill, balance, table, _ = result.out.split("\n\n")
    said = " ".join(f"{skill} {balance}".split())
    value, low, high = ratings.sql(
        "SELECT value, low, high FROM measures WHERE method = 'forecast' AND source = 'selfplay'"
    ).iloc[0]
    assert (
        f"by {value:.0f} Elo points" in said
        and f"{low:.0f} to {high:.0f}" in said
        and "\nmy_game.py:places=3 " in table
    )
    assert "nearest to" in said and "first seat scores" in said
    played = ratings.sql("SELECT game FROM measures WHERE source = 'selfplay' UNION SELECT game FROM pools")
    assert set(played["game"]) == {"my_game.py:places=3"}
    assert cli("measure", "my_game.py:places=3", "--method", "order", "--matches", 400).code == cli("report").code == 0
    order = pd.read_csv(next(Path("study/tables").glob("standing-*.csv")), index_col=0).loc["order@selfplay"]
    assert "connect-four" in order["clearly below"] and "pasa" in order["clearly above"]


def test_a_check_counts_turns_as_play_does(rows):
    (checked,), (played, _) = rows("check", "pig"), rows("play", "pig", "random", "random", "--matches", 2000)
    assert checked["mean_turns"] == pytest.approx(played["mean_turns"], rel=0.03)
    assert checked["mean_turns"] < 0.7 * checked["mean_length"]
