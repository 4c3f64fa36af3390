"""Every command's processor time and peak memory: typed and from Python, cold and warm, on a small and a large input.

    python -m benchmarks.commands [--seed N] [NAME ...]

Cold is with an empty compile cache. Every call gets a fresh copy of the database, so none finds its answer stored.
Another seed gives other inputs.
"""

import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Annotated, NamedTuple

import pandas as pd
import typer

from benchmarks.command_cases import CASES, GROWTH, Case, write_inputs
from benchmarks.harness import Result
from benchmarks.processes import Installation
from reports.tables import render

SEED = 2027
REPEATS = 3  # of the small, warm command; the least time counts

# Takes a folder and a call in turn, and prints the seconds of each. The first includes the imports.
_CALLS = """import os, sys, time
for folder, call in zip(sys.argv[1::2], sys.argv[2::2]):
    os.chdir(folder)
    start = time.process_time()
    import ratings
    eval(f"ratings.{call}")
    print(time.process_time() - start)
    if values := sys.modules.get("simulate.solvers.values"):
        values._SOLVED.clear()  # or the next call would find its answer
"""


class Timing(NamedTuple):
    """The processor seconds of a case, and its gigabytes as a warm command. What was not run is None."""

    cold: float
    warm: float
    gigabytes: float
    large_cold: float | None = None
    large_warm: float | None = None
    large_gigabytes: float | None = None
    python_cold: float | None = None
    python_warm: float | None = None
    python_large: float | None = None

    @property
    def growth(self) -> float:
        """How many times as long the large input takes. Python's calls show it best, as they wait for no imports."""
        if self.python_large and self.python_warm:
            return self.python_large / self.python_warm
        return (self.large_warm or 0) / self.warm


def timed(case: Case, inputs: dict[int, Path]) -> Timing:
    """Run one case in every way. `inputs` has the folder for each factor."""
    ratings = Installation()
    scratch = []

    def fresh(factor: int) -> Path:
        scratch.append(Path(tempfile.mkdtemp(dir=inputs[factor])))
        shutil.copy(inputs[factor] / "ratings.duckdb", scratch[-1])
        return scratch[-1]

    def typed(factor: int, cache: Path):
        return ratings.command(*shlex.split(case.sized(case.command, factor)), cwd=fresh(factor), cache=cache)

    cache = fresh(1)
    cold = typed(1, cache)
    warm = min(typed(1, cache) for _ in range(1 if case.lengthy else REPEATS))
    timing = Timing(cold.seconds, warm.seconds, warm.gigabytes)
    if case.size:
        if not case.lengthy:
            cache = fresh(1)
            timing = timing._replace(large_cold=typed(GROWTH, cache).seconds)
        large = typed(GROWTH, cache)
        timing = timing._replace(large_warm=large.seconds, large_gigabytes=large.gigabytes)
    if not case.lengthy:
        factors = (1, 1, GROWTH) if case.size else (1, 1)
        calls = [word for factor in factors for word in (fresh(factor), case.sized(case.python, factor))]
        printed = ratings.program(_CALLS, *calls, cache=fresh(1)).printed[-len(factors) :]
        timing = timing._replace(
            **dict(zip(("python_cold", "python_warm", "python_large"), map(float, printed), strict=False))
        )
    for folder in scratch:
        shutil.rmtree(folder)
    return timing


def all_timed(names: list[str], seed: int) -> dict[str, Timing]:
    """Run the named cases, and print their table."""
    Installation().compile_bytecode()
    with tempfile.TemporaryDirectory() as folder:
        inputs = {factor: Path(folder, str(factor)) for factor in (1, GROWTH)}
        for factor, path in inputs.items():
            write_inputs(path, factor, seed)
        timings = {name: timed(CASES[name], inputs) for name in names}
    print(render(pd.DataFrame([_row(name, timing) for name, timing in timings.items()]), "markdown"), flush=True)
    return timings


def _row(name: str, timing: Timing) -> dict[str, str]:
    def both(first: float | None, second: float | None, form: str = ".1f") -> str:
        return " / ".join(format(figure, form) for figure in (first, second) if figure is not None)

    case = CASES[name]
    return {
        "Command": name,
        "Small input": f"{case.size:,} {case.unit}" if case.size else "",
        "Cold": both(timing.cold, timing.large_cold),
        "Warm": both(timing.warm, timing.large_warm),
        "Python, cold": both(timing.python_cold, None),
        "Python, again": both(timing.python_warm, timing.python_large, ".2f"),
        "GB": both(timing.gigabytes, timing.large_gigabytes, ".2f"),
    }


def run() -> list[Result]:
    """Print the whole table, and hold each call to its bounds."""
    results = []
    for name, timing in all_timed(list(CASES), SEED).items():
        case = CASES[name]
        results.append(Result(f"{name}, small and warm", timing.warm, "s", at_most=case.most))
        if case.size:
            results.append(Result(f"{name}, large over small", timing.growth, at_most=GROWTH))
    return results


def main(names: Annotated[list[str] | None, typer.Argument()] = None, seed: int = SEED) -> None:
    """Print the table for some of the cases, or for all."""
    all_timed(names or list(CASES), seed)


if __name__ == "__main__":
    typer.run(main)
