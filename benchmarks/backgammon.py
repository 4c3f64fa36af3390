"""How well `td` plays backgammon after a longer training, against two simple agents and GNU Backgammon.

The weights are kept beside `td`'s own, so only the first run trains.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.harness import Result
from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import NO_CAP
from simulate.core.position import Position
from simulate.errors import EngineError
from simulate.games import load_game
from simulate.games._shared.piles import height
from simulate.games.backgammon import BAR, DICE, PILES
from simulate.learning import training, weights
from simulate.learning.td_loop import Plan
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions

GAME = load_game("backgammon")
TRAINING = 400_000  # matches

# For gnubg's own Python. In a match to one point, only the win counts.
SERVER = """
import json, sys
import gnubg

for command in ("set automatic game off", "set player 0 human", "set player 1 human", "new match 1", "new game"):
    gnubg.command(command)
one_point, no_lookahead = gnubg.cubeinfo(), gnubg.evalcontext(0, 0, 1, 0, 0.0)
assert one_point["matchto"] == 1 and no_lookahead["plies"] == no_lookahead["cubeful"] == 0
for line in sys.stdin:
    board, dice = json.loads(line)
    move = gnubg.findbestmove(tuple(map(tuple, board)), one_point, no_lookahead, tuple(dice))
    print("\\nmove", *move, flush=True)
"""


class Gnubg:
    """A running GNU Backgammon. It names a whole turn, which is played here one checker at a time."""

    def __init__(self, program):
        self._home = tempfile.TemporaryDirectory()
        script = Path(self._home.name) / "server.py"
        script.write_text(SERVER)
        self._process = subprocess.Popen(
            [program, "--tty", "--quiet", "--no-rc", "--python", script],
            env=os.environ | {"HOME": self._home.name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.new_match()

    def new_match(self):
        self._position, self._seen, self._turn = Position(GAME), 0, []

    def choose(self, history):
        if not self._turn:
            self._position, self._seen = self._position.play(history[self._seen :]), len(history)
            self._turn = self._whole_turn(self._position)
        return self._turn.pop(0), 0

    def close(self):
        self._process.kill()
        self._process.communicate()
        self._home.cleanup()

    def _whole_turn(self, position):
        state, seat = position.state, position.turn
        board = [[height(state, PILES + 2 * side, at) for at in range(1, BAR + 1)] for side in (1 - seat, seat)]
        question = json.dumps([board, [state[DICE] & 7, state[DICE] >> 3 & 7]], default=int)
        print(question, file=self._process.stdin, flush=True)
        answer = next((line.split()[1:] for line in self._process.stdout if line.startswith("move ")), None)
        if answer is None:
            raise EngineError("gnubg gave no move. It must be built with Python, as Debian's is.")
        points = [{"25": "bar", "0": "off"}.get(point, point) for point in answer]
        names = spelt(position, [f"{a}/{b}" for a, b in zip(points[::2], points[1::2], strict=True)])
        if names is None:
            raise EngineError(f"gnubg's turn {answer} is not legal in\n{position}")
        return names


def spelt(position, steps):
    """Our names for the steps, in a legal order that ends the turn, if there is one."""
    if position.turn < 0:
        return None if steps else []
    for name, move in position.named().items():
        if (step := name.partition("(")[0]) in steps:
            others = steps.copy()
            others.remove(step)
            if (rest := spelt(position.after(move), others)) is not None:
                return [name, *rest]
    return None


def against(td, name, rival, matches, at_least, jobs=None):
    score, low, high = head_to_head(GAME, [td, rival], matches, PlayConditions(1, jobs)).score(0)
    note = f"{score:.2%} of {matches:,} matches, 95% interval {low:.2%} to {high:.2%}"
    return Result(f"td's wins against {name}", 100 * score, "%", at_least, note=note)


def run():
    program = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")
    if program is None:
        raise SystemExit("This benchmark needs GNU Backgammon. On Debian: apt-get install gnubg")
    _, path = training.train(GAME, Plan(1, TRAINING, NO_CAP), weights.kept_path(GAME).with_suffix(".benchmark.npz"))
    td = load_agent("td", weights=str(path))
    gnubg = Agent(external=lambda: Gnubg(program), name="gnubg")
    return [
        against(td, "random", load_agent("random"), 10_000, 99),
        against(td, "the one-ply evaluation", load_agent("alphabeta:turns=1"), 10_000, 65),
        against(td, "GNU Backgammon at 0 plies", gnubg, 2000, 40, jobs=8),  # most of the time goes in waiting
    ]
