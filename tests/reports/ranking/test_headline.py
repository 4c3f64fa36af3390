"""The ranking by chess share, as the terminal and the report show it."""

import numpy as np
import pandas as pd

from ratings.store.measures import measure_frame
from ratings.studies.study_report import reference_frame
from reports.ranking.comparison import Comparison
from reports.ranking.headline import around, in_short, remarks
from reports.report_data import ReportData
from reports.sections import ranking as ranking_section
from tests.reports.made_up import row


def made_up_ranking(games):
    """A ranking of published games from 1 down to 0. The eighth row is a pool, and the last is one without a share."""
    shares = np.linspace(1, 0, games)
    rows = pd.DataFrame({"game": [f"g{number}" for number in range(games)], "chess_share": shares})
    rows = rows.assign(pool="paper", source="paper", evidence="published", low=shares, high=shares, times_chess=shares)
    rows = rows.assign(verdict=np.where(shares > 0.5, "skill", "chance"), forecast_share=np.nan, reason=None)
    rows["cautions"] = [["It is narrow."]] * games
    rows.loc[0, "times_chess"] = 1.25
    rows.loc[7, ["pool", "evidence"]] = ["club", "matches"]
    untrusted = {"game": "darts", "pool": "pub", "evidence": "list", "verdict": "undecided", "reason": "it is cut off"}
    return pd.concat([rows, pd.DataFrame([untrusted])], ignore_index=True).assign(**{"forecast from": None})


def test_a_share_beyond_chess_shows_by_how_much_and_an_untrusted_one_only_its_reason():
    ranking = made_up_ranking(11)
    table = in_short(ranking).set_index("game")
    assert list(table["chess share"][["g0", "g1", "darts"]]) == ["1.00 [1.00, 1.00] 1.25x", "0.90 [0.90, 0.90]", ""]
    assert list(table["evidence"][["g0", "g7"]]) == ["published: paper", "matches: club"]
    cautions, no_share = remarks(ranking)
    assert cautions.startswith("Cautions apply to club, so") and no_share == "No share for darts (pub): it is cut off"


def test_a_named_game_has_neighbours_only_if_it_has_a_share():
    ranking = made_up_ranking(30)
    assert list(around(ranking, ["g1"])["game"]) == [f"g{number}" for number in range(6)]
    assert list(around(ranking, ["darts"])["game"]) == ["darts"]
    assert len(around(ranking, [])) == len(ranking)


def test_the_figure_of_a_long_ranking_keeps_its_ends_and_the_pools_but_no_row_without_a_share():
    measures = measure_frame([row("ur", "order", 1)])
    data = ReportData(measures, made_up_ranking(1000), Comparison([], {}, []), {}, {}, [], reference_frame(), {})
    paragraph, plot = ranking_section.opening(data)
    (drawn,) = plot.arguments
    assert len(drawn) == ranking_section.MOST_DRAWN and drawn["chess_share"].is_monotonic_decreasing
    assert {"g0", "g7", "g999"} <= set(drawn["label"]) and "darts" not in set(drawn["label"])
    assert "Of 999 games with published results, 499 are mostly skill and 500 are mostly chance" in paragraph
    assert "Of 2 pools loaded here, 1 is mostly skill and 1 is left without a share" in paragraph
