"""Run the speed benchmarks, or the named ones, and print Markdown tables. Exits with 1 if a target is missed."""

import importlib
import sys

import pandas as pd

from reports.tables import render

SUITES = (
    "engine",
    "compiling",
    "waiting",
    "commands",
    "scripts",
    "solvers",
    "rating_fits",
    "drifting",
    "site_ratings",
    "money",
    "ingest_files",
    "hand_histories",
    "cluster",
)


def table(results):
    rows = [
        {
            "benchmark": row.name,
            "measured": f"{row.value:,.{0 if row.value >= 20 else 1}f} {row.unit}",
            "target": (f"≥ {row.at_least:,}" if row.at_least else f"≤ {row.at_most:,}" if row.at_most else "")
            + " (missed)" * (not row.met),
            "behind it": row.note,
        }
        for row in results
    ]
    return render(pd.DataFrame(rows), "markdown")


def main(suites):
    met = True
    for suite in suites:
        results = importlib.import_module(f"benchmarks.{suite}").run()
        print(f"## {suite}\n\n{table(results)}", flush=True)
        met &= all(row.met for row in results)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or SUITES))
