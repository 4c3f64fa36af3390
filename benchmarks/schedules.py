"""How often the 95% intervals of `latent` and `drifting` hold the truth on real schedules. It prints a Markdown table.

python -m benchmarks.schedules DATABASE TIMES POOL[:CONDITION]...

Each pool keeps who met whom and when. Its results are played afresh TIMES times, among new skills with the spread,
draws and advantage that `drifting` finds in it. A CONDITION chooses matches, as --where does.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks import synthetic
from ratings.common.run import Run
from ratings.methods import Method
from ratings.store.database import reading
from ratings.store.matches import Selection, read_log
from ratings.store.pools import find_pool
from reports.tables import render

MEMORY = 0.3  # the half-life of changing skills, as a share of the history
TRIALS = {
    "latent": ("latent", np.inf),
    "drifting, fixed skills": ("drifting", np.inf),
    "drifting, changing skills": ("drifting", MEMORY),
}


def trial(log, like, method, memory, times):
    """The median value, and the share of intervals that hold the spread of the estimate `like`."""
    rules = {"threshold": like.details["draw_threshold"], "advantage": like.details["advantage"] or 0.0}
    found = []
    for index in range(times):
        rng = np.random.default_rng([log.matches, index])
        skills = synthetic.wandering(rng, log, like.value, memory * np.ptp(log.day))
        found.append(Method(method)(synthetic.replayed(rng, log, skills, **rules), Run(1, 1))[:3])
    value, low, high = np.nan_to_num(np.array(found, float), nan=np.inf).T
    return np.median(value), np.mean((low <= like.value) & (like.value <= high))


def main(db, times, *pools):
    rows = []
    for spec in pools:
        pool, _, where = spec.partition(":")
        with reading(db) as con:
            log = read_log(con, find_pool(con, pool), Selection(where=where or None)).log
        like = Method("drifting")(log, Run(1, 1, interval=False))
        rows.append({"schedule": spec, "matches": log.matches, "players": log.players, "truth": round(like.value)})
        for label, (method, memory) in TRIALS.items():
            rows[-1][label] = "{:.0f}; {:.1%}".format(*trial(log, like, method, memory, int(times)))
        print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
    print(render(pd.DataFrame(rows), "markdown"))
    print(f"The standard error of each coverage is about {100 * (0.95 * 0.05 / int(times)) ** 0.5:.1f} points.")


if __name__ == "__main__":
    main(*sys.argv[1:])
