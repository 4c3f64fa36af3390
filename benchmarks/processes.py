"""Running `ratings` in a process of its own, for its processor time and its peak memory."""

import os
import resource
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]

# On Linux a process's ru_maxrss starts from its parent's, so the peak is read from /proc.
_PEAK = """import atexit, re, resource, sys
@atexit.register
def print_peak():
    if sys.platform == "linux":
        print(1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
    else:
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
_COMMAND = "from ratings.cli.main import main; main()"


class Usage(NamedTuple):
    """What a process took, from its start to its exit, and the lines that it printed."""

    seconds: float
    gigabytes: float
    printed: list[str]


class Installation(NamedTuple):
    """A checkout of the project, and the Python that has it installed."""

    folder: Path = ROOT
    python: Path = Path(sys.executable)

    def compile_bytecode(self) -> None:
        """Compile the source as pip does when it installs a wheel, so that no timed process has to."""
        packages = [self.folder / name for name in ("data", "ingest", "ratings", "reports", "simulate")]
        subprocess.run([self.python, "-m", "compileall", "-q", *packages], check=True)

    def command(self, *arguments: object, cwd: Path | None = None, cache: Path | None = None, code: int = 0) -> Usage:
        """Run `ratings ARGUMENTS` in the folder `cwd`, with that compile cache. It must exit with `code`."""
        return self.program(_COMMAND, *arguments, cwd=cwd, cache=cache, code=code)

    def program(
        self, text: str, *arguments: object, cwd: Path | None = None, cache: Path | None = None, code: int = 0
    ) -> Usage:
        """Run a Python program, as `command` runs the command line."""
        environment = {name: value for name, value in os.environ.items() if name != "RATINGS_DB"}
        if cache:
            environment |= {"RATINGS_CACHE": str(cache), "RATINGS_WEIGHTS": str(cache / "weights")}
        before = _seconds_of_children()
        done = subprocess.run(
            [self.python, "-c", _PEAK + text, *map(str, arguments)],
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode != code:
            raise RuntimeError(f"{arguments} exited with {done.returncode}, not {code}:\n{done.stderr}")
        *printed, peak = done.stdout.splitlines()
        return Usage(_seconds_of_children() - before, int(peak) / 1e9, printed)


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
