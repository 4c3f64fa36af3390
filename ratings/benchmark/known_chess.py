"""What every verdict against the shipped ladder would work out alike with the default seed, and so ships with it.

The *widths* say how widely players are spread along the ladder for each anchor. The *curves* are those of the true
spread of x%-chess, which do not depend on the pool that is judged.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from ratings.benchmark.assumptions import ASSUMED_GAMES, MEASURED_AS, Anchor, Assumption, assumptions, true_spread
from ratings.benchmark.chess_share import Engines, curves
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.common.game_names import shipped_table
from ratings.common.run import Run
from ratings.defaults import SEED
from ratings.methods import Method
from ratings.stats.curves import Curve

WIDTHS_FILE = "chess_widths.csv"
CURVES_FILE = "chess_curves.csv"  # a row for each share of each curve


def shipped_widths() -> dict[tuple[str, int], float]:
    """Read the widths, keyed as `Engines` holds them."""
    return {(row["anchor"], SEED): float(row["width"]) for row in shipped_table(WIDTHS_FILE)}


def shipped_curves() -> dict[tuple[int, Method, Anchor, int], ChessCurve]:
    """Read the curves, keyed as `Engines` holds them."""
    known = {}
    for draws, assumed in _true_spreads().items():
        rows = [row for row in shipped_table(CURVES_FILE) if row["draws"] == draws]
        curve = Curve(np.array([row["share"] for row in rows], float), np.array([row["spread"] for row in rows], float))
        key = (ASSUMED_GAMES[0], assumed.method, assumed.anchor, SEED)
        known[key] = ChessCurve(curve, float(rows[0]["error"]), float(rows[0]["skill_share"]))
    return known


def write_known_chess(engines: Engines, folder: Path, jobs: int | None) -> None:
    """Have the engines work out their widths and curves, and write the two files into `folder`."""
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
