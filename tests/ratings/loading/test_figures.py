"""`ingest figures`, the verdicts on loaded spreads, and `measures=`."""

import gzip
import threading
from pathlib import Path

import pandas as pd
import pytest

import ratings
from ratings.common.game_names import shipped_table
from ratings.verdicts.half_chess import at_hand
from ratings.verdicts.published import judge_published
from tests.ingest.loading import query
from tests.ingest.platforms.server import Server

WEIGHTS = pd.DataFrame({"Game": ["Go", "Othello", "Yatzy", "Senet"], "Weight": [3.91, 2.07, 1.17, 1.5]})
STORED = [("go", "weight", 3.91), ("reversi", "weight", 2.07), ("senet", "weight", 1.5), ("yahtzee", "weight", 1.17)]


def stored():
    return query("SELECT game, method, value FROM measures WHERE source = 'bgg' ORDER BY ALL")


def load(text, **options):
    Path("table.csv").write_text(text)
    return tuple(ratings.ingest_figures("table.csv", source="bgg", **options).iloc[0])[1:]


@pytest.mark.parametrize(
    "text",
    [
        WEIGHTS.to_csv(),
        "Weights of my games\n\n" + WEIGHTS.to_csv(index=False, sep=";", decimal=",") + "Average;2,16\n",
        WEIGHTS.assign(Note="good").to_csv(index=False, sep="\t") + "Hex\tn/a\t\n",
        WEIGHTS.rename(columns={"Game": "Gioco"}).to_csv(index=False),
        WEIGHTS.to_csv(index=False).replace("3.91", "\uff13\uff0e\uff19\uff11"),
        WEIGHTS.to_json(orient="records"),
        WEIGHTS.to_html(index=False),
    ],
)
def test_a_table_as_people_save_it(text):
    load(text)
    assert stored() == STORED


def test_a_workbook_with_a_sheet_of_notes_and_one_with_two_of_figures():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"About": ["From a poll"]}).to_excel(book, sheet_name="Notes", index=False)
        WEIGHTS.to_excel(book, sheet_name="Weights", index=False, startrow=2, startcol=1)
    ratings.ingest_figures("book.xlsx", source="bgg")
    assert stored() == STORED
    with pd.ExcelWriter("book.xlsx", mode="a") as book:
        WEIGHTS.assign(Weight=1).to_excel(book, sheet_name="Old", index=False)
    with pytest.raises(ratings.DataError, match=r"sheet Weights, .* sheet Old.*--sheet"):
        ratings.ingest_figures("book.xlsx", source="bgg")
    assert ratings.ingest_figures("book.xlsx", source="bgg", sheet="weights")["duplicates"].item() == 4


def test_a_table_at_an_address_is_compared_by_command(rows):
    with Server() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        server.on("/weights.csv.gz", gzip.compress(WEIGHTS.to_csv(index=False).encode()))
        rows("ingest", "figures", f"{server.url}/weights.csv.gz", "--source", "bgg")
        server.shutdown()
    rows("ingest")
    compared = rows("compare", "weight@bgg", "elo-fit@shepherd2026")
    assert [(row["game"], row["elo-fit@shepherd2026"]) for row in compared][:2] == [("go", 277.5), ("reversi", 215)]


def test_cells_that_are_no_figures_are_counted_and_named(caplog):
    assert load("game,Luck: poll,forecast\ngo,5%,1\nur,high,2\n,7%,\ngo,5%,1\n") == (7, 3, 2, 2)
    assert stored() == [("go", "luck poll", 0.05), ("go", "own-forecast", 1), ("ur", "own-forecast", 2)]
    assert "line 3 ('high' under 'Luck: poll')" in caplog.text and "without a game: line 4" in caplog.text


def test_a_changed_figure_needs_replace():
    load("game,weight\ngo,3.9\nur,1.4\n")
    assert load("game,weight\ngo,3.9\nhex,2.7\n") == (2, 1, 1, 0)
    with pytest.raises(ratings.DataError, match=r"3\.9 as the weight of go.*--replace"):
        load("game,weight\npig,1\ngo,4\n")
    assert len(stored()) == 3
    load("game,weight\ngo,4\n", replace=True)
    assert stored() == [("go", "weight", 4)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("game,weight\nOthello,2\nReversi,3\n", {}, "line 3 .* line 2 gives the same game"),
        ("game,weight\ngo,3.915\n", {}, "--decimal"),
        ("game,weight\ngo,3,9\n", {}, "line 2 has more cells"),
        ("game,note\ngo,deep\n", {}, "no column of numbers"),
        ("game,a,A\ngo,1,2\n", {}, "two columns"),
        ("go,3.9\nur,1.4\nhex,2.7\n", {}, "no header"),
        ("designer,product,weight\nx,go,3.9\n", {}, "--column game="),
        ("game,a,b\ngo,1,2\n", {"method": "elo-fit"}, "--column spread="),
        ("game,sd\ngo,-1\n", {"method": "elo-fit"}, "line 2 .* negative"),
    ],
)
def test_an_ambiguous_table_stores_nothing(db, text, options, message):
    with pytest.raises(ratings.DataError, match=message):
        load(text, **options)
    assert not db.exists()


@pytest.mark.parametrize("source", ["", "shepherd2026", "selfplay", "club"])
def test_a_source_needs_a_name_of_its_own(source):
    ratings.ingest_file(pd.DataFrame({"winner": ["a"], "loser": ["b"]}), pool="club")
    with pytest.raises(ratings.UsageError, match="--source"):
        ratings.ingest_figures(WEIGHTS, source=source)


def test_a_copy_of_a_shipped_table_gets_its_verdicts(db):
    table = pd.DataFrame(shipped_table("shepherd2026.csv")).query("partnerships == 'no'")  # the rest get no verdict
    ratings.ingest_figures(table, source="copy", method="elo-fit")
    expected = [
        (key.game, share.value, share.low, share.details["verdict"])
        for key, share in judge_published(at_hand("shepherd2026", db))
        if key.game in set(table["game"])
    ]
    assert sorted(query("SELECT game, chess_share, low, verdict FROM ranking WHERE pool = 'copy'")) == sorted(expected)


def test_spreads_without_players_are_judged_with_a_caution_and_nothing_is_played():
    load("game,Width\nAzul,200\nBingo,5\n", method="elo-fit")
    rows = ratings.verdict("bgg")
    assert list(rows["verdict"]) == ["skill", "chance"] and "assumes 100" in rows["cautions"][0][0]
    assert ratings.verdict("bgg", series=5)["chess_share"][0] > rows["chess_share"][0]
    assert ratings.pools().empty and query("SELECT game FROM ranking WHERE n ISNULL") == [("azul",), ("bingo",)]


@pytest.mark.slow
def test_the_report_on_all_games_has_loaded_figures_only_in_its_ranking():
    ratings.ingest()
    load("game,spread,balance,drama\ngo,200,0.5,0.1\nbingo,5,0.5,0.2\n", method="elo-fit")
    page = Path(ratings.report(out="report")["path"][0]).read_text()
    assert "<td>bingo</td>" in page and "bingo" in Path("report/tables/ranking.csv").read_text()
    assert "bingo" not in Path("report/tables/measures.csv").read_text()


def test_a_frame_of_measures_adds_to_the_stored_rows_for_one_call():
    ratings.ingest()
    mine = WEIGHTS.set_axis(["game", "value"], axis=1).assign(method="weight")
    row = ratings.agreement(["weight", "elo-fit@shepherd2026"], measures=mine).iloc[0]
    assert (row["n"], row["spearman"]) == (4, pytest.approx(0.8))  # only the last two change places
    assert query("FROM measures WHERE method = 'weight'") == []
