"""What every verdict against the engines' shipped games would work out alike, and so ships with them.

The *rungs* are the ladder that is fitted to those games. The *widths* say how widely players are spread along it for
each anchor. The *curves* are those of the true spread of x%-chess, which do not depend on the pool that is judged.
Widths and curves hold for the default seed.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from ratings.benchmark.assumptions import ASSUMED_GAMES, MEASURED_AS, Anchor, Assumption, assumptions, true_spread
from ratings.benchmark.chess_players import Ladder
from ratings.benchmark.chess_share import Engines, curves
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.common.game_names import shipped_table
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.methods import Method
from ratings.stats.curves import Curve

RUNGS_FILE = "chess_rungs.csv"  # a row for each rung: its height, and how often it beats each rung
WIDTHS_FILE = "chess_widths.csv"
CURVES_FILE = "chess_curves.csv"  # a row for each share of each curve


def shipped_engines(human: Mapping[str, float]) -> Engines:
    """Read the three files. `human` is the spread of people's chess in each published source."""
    rungs = np.array([list(row.values()) for row in shipped_table(RUNGS_FILE)], float)
    widths = {(row["anchor"], SEED): float(row["width"]) for row in shipped_table(WIDTHS_FILE)}
    return Engines(Ladder(heights=rungs[:, 0], wins=rungs[:, 1:]), human, widths, _shipped_curves())


def _shipped_curves() -> dict[tuple[int, Method, Anchor, int], ChessCurve]:
    known = {}
    for draws, assumed in _true_spreads().items():
        rows = [row for row in shipped_table(CURVES_FILE) if row["draws"] == draws]
        curve = Curve(np.array([row["share"] for row in rows], float), np.array([row["spread"] for row in rows], float))
        key = (ASSUMED_GAMES[0], assumed.method, assumed.anchor, SEED)
        known[key] = ChessCurve(curve, float(rows[0]["error"]), float(rows[0]["skill_share"]))
    return known


def write_known_chess(engines: Engines, folder: Path, jobs: int | None) -> None:
    """Have the engines work out their widths and curves, and write the three files into `folder`."""
    rungs = pd.DataFrame(engines.ladder.wins).add_prefix("beats_")
    rungs.insert(0, "height", engines.ladder.heights)
    rungs.to_csv(folder / RUNGS_FILE, index=False, lineterminator="\n")

    run = Run(SEED, jobs)
    anchors = dict.fromkeys(assumed.anchor for method in MEASURED_AS.values() for assumed in assumptions(None, method))
    widths = pd.DataFrame({"anchor": anchor.name, "width": engines.as_wide_as(anchor, run).width} for anchor in anchors)
    widths.to_csv(folder / WIDTHS_FILE, index=False, lineterminator="\n")

    tables = []
    for draws, assumed in _true_spreads().items():
        (chess,) = curves(engines, [assumed], run)
        assert chess is not None
        points = {"draws": draws, "share": chess.curve.shares, "spread": chess.curve.spreads}
        tables.append(pd.DataFrame(points).assign(error=chess.error, skill_share=chess.skill_share))
    pd.concat(tables).to_csv(folder / CURVES_FILE, index=False, lineterminator="\n")


def _true_spreads() -> dict[str, Assumption]:
    """Say how the true spread of x%-chess is found, for each way of counting draws."""
    return {draws: true_spread(Method("latent", draws=draws)) for draws in ("half", "ordered")}
