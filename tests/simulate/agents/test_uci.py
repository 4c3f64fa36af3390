"""Outside chess engines."""

import os
import shutil
import sys

import pytest

FAULTY = """#!{python}
import sys
for line in sys.stdin:
    word = line.split()[0]
    if word == "go" and not {answer!r}:
        break
    print({{"uci": "uciok", "isready": "readyok", "go": {answer!r}}}.get(word, "info"), flush=True)
"""


@pytest.fixture(scope="module")
def stockfish():
    program = shutil.which("stockfish", path=os.pathsep.join([os.environ["PATH"], "/usr/games"]))
    if program is None:
        (pytest.fail if os.environ.get("RATINGS_REQUIRE_ALL") else pytest.skip)("stockfish is not installed")
    return f"uci:command={program}"


@pytest.mark.slow
def test_stockfish_beats_the_built_in_search_alike_on_any_threads(rows, stockfish):
    one, two = (
        rows("play", "chess", f"{stockfish},nodes=2000", "alphabeta", "--matches", 6, "--jobs", j) for j in (1, 2)
    )
    assert one == two and one[0]["wins"] == 6


@pytest.mark.slow
def test_a_pool_of_stockfish_is_ordered_by_its_nodes(rows, stockfish):
    agents = [word for nodes in (1, 1500) for word in ("--agent", f"{stockfish},nodes={nodes}")]
    assert rows("selfplay", "chess", *agents, "--players", 2, "--matches", 16)[0]["matches"] == 16
    assert "nodes=1500" in rows("rate", "selfplay/chess")[0]["player"]


@pytest.mark.parametrize(("answer", "message"), [("bestmove e2e5", "illegal move 'e2e5'"), ("", "did not answer")])
def test_a_faulty_engine_is_an_error(cli, tmp_path, answer, message):
    program = tmp_path / "engine"
    program.write_text(FAULTY.format(python=sys.executable, answer=answer))
    program.chmod(0o755)
    result = cli("play", "chess", f"uci:command={program}", "random", "--matches", 2)
    assert result.code == 1 and message in result.err
    assert "plays only chess" in cli("play", "ur", f"uci:command={program}", "random").err


def test_a_missing_engine_is_named(cli):
    result = cli("play", "chess", "uci:command=no-such-engine", "random")
    assert result.code == 2 and "no-such-engine" in result.err
