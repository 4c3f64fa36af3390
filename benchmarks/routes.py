"""How far the spread of each route from a platform lies from the truth. It prints a Markdown table.

python -m benchmarks.routes [SITES [FUZZ [ROUTE...]]]

Each of SITES made-up sites of 5,000 players is served on the loopback interface, and pulled with the usual budgets.
FUZZ is how loosely it pairs, in Elo points. A ROUTE is the start of a name in the table.
"""

import logging
import sys
import tempfile
import threading
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import ratings
from benchmarks import made_up_site
from ingest.web import http
from reports.tables import render
from tests.ingest.platforms import sites
from tests.ingest.platforms.server import Server

LICHESS = ratings.ingest_lichess
CHESSCOM = ratings.ingest_chesscom
OGS = ratings.ingest_ogs


def routes(seed, dump):
    """Return each route's function and arguments. `seed` is the player whom a crawl starts from."""
    return {
        "whole dump": (LICHESS, {"what": "dump", "names": dump}),
        "dump, --sample 0.5": (LICHESS, {"what": "dump", "names": dump, "sample": 0.5}),
        "dump, --sample 0.2": (LICHESS, {"what": "dump", "names": dump, "sample": 0.2}),
        "dump, --limit 20000": (LICHESS, {"what": "dump", "names": dump, "limit": 20_000}),
        "team": (LICHESS, {"what": "team", "names": "club"}),
        "series": (LICHESS, {"what": "series", "names": "weekly blitz"}),
        "club, Chess.com": (CHESSCOM, {"what": "club", "names": "club"}),
        "crawl, Chess.com": (CHESSCOM, {"crawl": seed}),
        "crawl, Lichess": (LICHESS, {"crawl": seed}),
        "crawl, Lichess, --limit 200": (LICHESS, {"crawl": seed, "limit": 200}),
        "crawl, Lichess, --limit 2000": (LICHESS, {"crawl": seed, "limit": 2000}),
        "crawl, Online-Go.com": (OGS, {"crawl": seed}),
        "one account": (LICHESS, {"what": "user", "names": seed}),
    }


def trial(index, fuzz, chosen):
    """Yield a row for each chosen route through one site. The spread is `drifting`, as in a verdict."""
    world = made_up_site.world(index, fuzz=fuzz)
    games = np.bincount(world.games[["white", "black"]].to_numpy().ravel())
    seed = f"p{np.argmax(games >= 200)}"
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for serve in (sites.as_lichess, sites.as_chesscom, sites.as_ogs):
            serve(server, world)
        dump = Path(folder, "dump.pgn")
        dump.write_text(sites.as_dump(world.games))
        for number, (route, (pull, arguments)) in enumerate(routes(seed, str(dump)).items()):
            if route.startswith(chosen or ""):
                db = Path(folder, f"{number}.duckdb")
                pull(**arguments, pool="pool", base_url=server.url, db=db)
                (row,) = ratings.spread("pool", method="drifting", jobs=1, db=db).to_dict("records")
                yield {
                    "route": route,
                    "players": row["n"],
                    "games": ratings.sql("SELECT count(*) FROM matches", db=db).iloc[0, 0],
                    "error": row["value"] / world.skills.std() - 1,
                    "covers": row["low"] <= world.skills.std() and not row["high"] < world.skills.std(),
                    "cautioned": bool(row["details"].get("hides_skill")),
                    "alone": row["details"].get("results_alone", row["value"]) / world.skills.std() - 1,
                }
        server.shutdown()


def main(times=3, fuzz=60, *chosen):
    logging.disable(logging.WARNING)
    rows = []
    with mock.patch.object(http, "sleep"):  # the loopback server needs no rest
        for index in range(int(times)):
            for row in trial(index, float(fuzz), chosen):
                print(*row.values(), sep=" | ", file=sys.stderr, flush=True)
                rows.append(row)
    table = []
    for route, trials in pd.DataFrame(rows).groupby("route", sort=False):
        error = trials["error"]
        table.append(
            {
                "route": route,
                "players": round(trials["players"].mean()),
                "games": round(trials["games"].mean()),
                "error": f"{error.mean():+.0%} ({error.min():+.0%} to {error.max():+.0%})",
                "error of the results alone": f"{trials['alone'].mean():+.0%}",
                "covered": f"{trials['covers'].sum()} of {len(trials)}",
                "cautioned": f"{trials['cautioned'].sum()} of {len(trials)}",
            }
        )
    print(render(pd.DataFrame(table), "markdown"))


if __name__ == "__main__":
    main(*sys.argv[1:])
