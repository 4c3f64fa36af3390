"""`uci`: an outside chess engine that speaks the Universal Chess Interface, limited to `nodes` nodes a move.

`command` is the program, on the PATH or by its path. It keeps its default options, and starts each match afresh.
"""

import contextlib
import queue
import shutil
import subprocess
import threading
import time

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.errors import EngineError, SpecError
from simulate.specs import within

PATIENCE = 20.0  # seconds to wait for an answer, beyond the time for the search
SLOWEST_RATE = 10_000  # nodes a second, for the time that a search is allowed


def build(command: str = "stockfish", nodes: int = 1000) -> Agent:
    within("nodes", nodes, 1, 10**12)
    program = shutil.which(command)
    if program is None:
        raise SpecError(f"there is no program '{command}'. Install it, or give its path as uci:command=PATH.")
    return Agent(external=lambda: Engine(program, nodes), refuses=_refuses, steady=True)


def _refuses(game: Game) -> str | None:
    return None if game.name == "chess" else "it plays only chess"


class Engine:
    """A running UCI engine, which is the `Program` of the agent."""

    def __init__(self, program: str, nodes: int) -> None:
        self._program = program
        self._nodes = nodes
        self._greeted = False
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        try:
            self._process = subprocess.Popen(
                [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, errors="replace"
            )
        except OSError as error:
            raise EngineError(f"cannot start {program}: {error.strerror}.") from error
        threading.Thread(target=self._listen, daemon=True).start()

    def new_match(self) -> None:
        """Make the engine forget the last match."""
        if not self._greeted:
            self._ask("uci", "uciok")
            self._greeted = True
        self._ask("ucinewgame\nisready", "readyok")

    def choose(self, history: list[str]) -> tuple[str, int]:
        """Return the engine's move after the moves in `history`, and the nodes that it was allowed."""
        position = "position startpos"
        if history:
            position += f" moves {' '.join(history)}"
        answer = self._ask(f"{position}\ngo nodes {self._nodes}", "bestmove")
        move = answer[1] if len(answer) > 1 else ""
        return move, self._nodes

    def close(self) -> None:
        """End the engine's process."""
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def _listen(self) -> None:
        """Queue the engine's output, without its running commentary, and then None when it ends."""
        assert self._process.stdout
        with self._process.stdout as output:
            for line in output:
                if not line.startswith("info"):
                    self._lines.put(line)
        self._lines.put(None)

    def _ask(self, question: str, awaited: str) -> list[str]:
        """Send a command, and return the words of the first reply that begins with `awaited`."""
        with contextlib.suppress(OSError):  # if the engine has gone, its output has ended too
            print(question, file=self._process.stdin, flush=True)
        deadline = time.monotonic() + PATIENCE + self._nodes / SLOWEST_RATE
        while (seconds_left := deadline - time.monotonic()) > 0:
            try:
                line = self._lines.get(timeout=seconds_left)
            except queue.Empty:
                break
            if line is None:
                break
            words = line.split()
            if words and words[0] == awaited:
                return words
        raise EngineError(f"{self._program} did not answer with '{awaited}'. Check that it is a UCI chess engine.")
