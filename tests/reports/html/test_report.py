"""What the report says, and the files that it leaves."""

import csv
import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy import stats

import ratings
from ratings.common.game_names import game_name
from ratings.store.measures import measure_frame
from ratings.studies import study_report as reporting
from ratings.studies.columns import current_measures, overview
from reports.figures import many_games, style
from reports.report_data import GameTraits, ReportData
from reports.sections import backgammon_xii, best_measure, orderings, spreads
from reports.sections.study import FORESIGHT_ROWS
from simulate.forecast.reference import reference_games
from simulate.games import game_names
from tests.reports.made_up import CHANCE, HUMAN, NAMES, SKILL, load_matches, row, store

DICE = [game.game for game in reference_games() if game.chance]
ALIKE = [game for game in HUMAN if game not in ("hearts", "spades")]  # those have other rules, and another scale
BASELINE = stats.spearmanr([HUMAN[game] for game in ALIKE], [game not in DICE for game in ALIKE])[0]


def page_of(folder):
    return BeautifulSoup((folder / "index.html").read_text(encoding="utf-8"), "html.parser")


def table_of(folder, name):
    return pd.read_csv(folder / "tables" / f"{name}.csv", index_col=0)


def answer(section, rows, published=None):
    measures = pd.concat([measure_frame(rows), published], ignore_index=True)
    traits = {game: GameTraits(2, game in DICE) for game in HUMAN}
    data = ReportData(measures, pd.DataFrame(), overview(measures), {}, traits, [], reporting.reference_frame(), {})
    written = section.section(data)
    return " ".join(part for part in [*written.answers, *written.parts] if isinstance(part, str))


@pytest.mark.slow
def test_it_stands_alone_and_links_to_every_file(report):
    page = page_of(report)
    links = [tag["href"] for tag in page.select("a")]
    files = {str(path.relative_to(report)) for path in report.glob("*/*")}
    assert {link for link in links if link[0] != "#"} == files
    assert {"tables/ranking.tex", "figures/ranking.pdf", "tables/measures.csv"} <= files
    ids = [tag["id"] for tag in page.select("[id]")]
    assert len(ids) == len(set(ids)) and {link[1:] for link in links if link[0] == "#"} <= set(ids)
    assert all(tag["src"].startswith("data:") for tag in page.select("[src]"))
    assert all(path.read_bytes().startswith(b"%PDF") for path in report.glob("figures/*.pdf"))


@pytest.mark.slow
def test_each_measure_is_set_against_people_overall_and_within_each_kind(report):
    table = table_of(report, "best-measure")
    engines = table_of(report, "selfplay-spreads")["spread"]
    played = [game for game in ALIKE if game in game_names()]  # a study plays only the built-in games
    plain = [game for game in played if game not in DICE]
    kinds = {"all games": played, "with chance": [game for game in played if game in DICE], "without chance": plain}
    for kind, games in kinds.items():
        expected = stats.spearmanr([HUMAN[game] for game in games], engines[games])[0]
        assert table.loc["selfplay-spread", kind] == pytest.approx(expected)
        assert table.loc["selfplay-spread", f"n ({kind})"] == len(games)
    known = [*played, "hearts"]  # its rated rules were not played here, but it is known to have chance
    baseline = stats.spearmanr([HUMAN[game] for game in known], [game in plain for game in known])[0]
    assert table.loc["has chance or not", "all games"] == pytest.approx(baseline)
    assert {*SKILL, *CHANCE} <= set(table.index) and table["all games"].is_monotonic_decreasing
    assert f"chance gives {baseline:.2f}" in page_of(report).text


@pytest.mark.slow
def test_it_opens_with_one_paragraph_and_one_figure_in_plain_words(report):
    opening = page_of(report).select_one("h1 + #opening")
    assert [tag.name for tag in opening.find_all(recursive=False)] == ["p", "figure"]
    assert {"chess share", "50%-chess"} <= {link.text for link in opening.select("p a")}
    ranking = table_of(report, "ranking")
    assert list(ranking.index) == sorted(HUMAN, key=HUMAN.get, reverse=True)
    assert f"{(ranking['verdict'] == 'chance').sum()} are mostly chance" in opening.text


@pytest.mark.slow
def test_it_is_short_until_it_is_unfolded(report):
    assert len([path for path in report.rglob("*") if path.is_file()]) <= 150
    page = page_of(report)
    for folded in page.select("details > :not(summary), script, style"):
        folded.extract()
    assert len(page.get_text(" ").split()) < 2000


@pytest.mark.slow
def test_the_studys_tables_stand_beside_the_new_figures(report):
    tables = [table_of(report, f"study-table-{number}") for number in range(1, 6)]
    assert [len(table) for table in tables] == [14, 14, 13, 23, 6]
    assert list(tables[0].loc["Backgammon"][1:4]) == [27, 0, 23]
    stored = current_measures(report / "ratings.duckdb").query("source == 'selfplay' and setting == 'alphabeta'")
    scores = stored.set_index("game")["value"]
    assert list(tables[0]["score here"]) == pytest.approx(list(scores[list(FORESIGHT_ROWS)]))
    text = page_of(report).select_one("#table-5").text
    assert "= 0.94" in text and "With Go, which it left out" in text and "= 0.43" in text


@pytest.mark.slow
def test_variants_are_in_their_games_section_and_not_in_the_orderings(report):
    page = page_of(report)
    assert "agram:players=3" in page.select_one("#game-agram").text
    assert "agram:" not in page.select_one("#ranking").text + page.select_one("#orderings").text
    kinds = [figure["id"].split("-")[1] for figure in page.select("#game-agram figure")]
    assert kinds == ["ratings", "budget", "branching", "tricks", "lead", "players"]
    ladder = table_of(report, "measures").loc["agram"].set_index("measure").loc["ladder"]
    assert (ladder["source"], ladder["seed"]) == ("selfplay", 1) and "--method ladder" in ladder["command"]


@pytest.mark.slow
def test_the_commands_under_the_tables_give_their_numbers(report, rows):
    def run(command):
        return pd.DataFrame(rows(*shlex.split(command)[1:], "--db", report / "ratings.duckdb"))

    page = page_of(report)
    again = run(page.select_one("#table-best-measure").find_next("code").text).query("left == 'elo-fit@shepherd2026'")
    shown = table_of(report, "best-measure")["all games"].drop("has chance or not")
    assert sorted(again["spearman"].abs()) == pytest.approx(sorted(shown.abs()))
    again = run(page.select_one("#table-ordering").find_next("code").text).set_index("game")
    shown = table_of(report, "ordering").rename(index=lambda game: game.removeprefix("'"))
    pd.testing.assert_frame_equal(again.astype(float), shown.astype(float))
    again = run(page.select_one("#table-study-table-5").find_next("code").text)
    shown = table_of(report, "study-table-5")
    assert list(again["rating-sd@agt2021"]) == list(shown["standard deviation (ratings, 2021)"])
    engines = again["selfplay-spread@selfplay"].dropna().sort_values(ascending=False)
    assert list(engines) == pytest.approx(list(shown["spread of engines (ratings, here)"].dropna()))
    again = run(page.select_one("#table-backgammon-xii-scripta").find_next("code").text).set_index("game")
    shown = table_of(report, "backgammon-xii-scripta")["backgammon"]
    assert [again.loc["backgammon", f"{measure}@selfplay"] for measure in shown.index] == pytest.approx(list(shown))


@pytest.mark.slow
def test_prose_and_headings_use_plain_names_that_lead_to_their_meaning(report):
    page = page_of(report)
    meanings = {f"#{term['id']}": term.find_next("dd").text for term in page.select("dt")}
    links = {link.text: meanings[link["href"]] for link in page.select("#orderings a.term")}
    assert "Shepherd" in links["Board Game Arena 2026"] and "population of engines" in links["spread among engines"]
    for typed in page.select("code, pre, dl, #sources > details > p"):
        typed.decompose()
    text = re.sub("'ratings [^']*'", "", " ".join(tag.text for tag in page.select("p, li, th, figcaption, summary")))
    assert re.findall(r"\S*(?:@\w|shepherd2026|agt2021|selfplay-spread|elo-fit)\S*", text) == []


@pytest.mark.slow
def test_names_stay_text(report):
    page = page_of(report)
    assert len(page.select("script")) == 1 and not page.select("b")
    assert all(pool in page.text and game_name(game) in page.text for pool, game in NAMES.items())
    cells = {cell for path in report.glob("tables/*.csv") for line in csv.reader(path.open()) for cell in line}
    assert "'=1+1" in cells and "=1+1" not in cells


@pytest.mark.parametrize(
    ("spread", "said"),
    [
        (lambda game: HUMAN[game], [f"is strong over {len(ALIKE)} games"]),
        (lambda game: 300 - HUMAN[game], ["is reversed", "differ most on"]),
        (len, ["cannot be told from none"]),
    ],
)
def test_the_answer_follows_the_agreement(db, spread, said):
    ratings.ingest()
    text = answer(orderings, [row(game, "selfplay-spread", spread(game), 1) for game in HUMAN], current_measures(db))
    assert [words for words in said if words not in text] == []


@pytest.mark.parametrize(
    ("measures", "said"),
    [
        (
            {"order": len, "ladder": HUMAN.get},
            [
                "Over all games, the gain from longer search comes nearest",
                f"gives {BASELINE:.2f}, and the interval lies above that for the gain from longer search",
                "Among games without chance, the gain from longer search",
            ],
        ),
        ({"order": len, "cheater": lambda game: -HUMAN[game]}, ["with chance, the gain from foresight comes nearest"]),
        ({"cheater": HUMAN.get}, ["Over all games, no simulated measure", "no measure's interval lies above"]),
        (
            {"order": lambda game: 50 * (game not in DICE) + len(game)},
            ["Over all games, the lead over", "no measure's interval lies above", "without chance, no simulated"],
        ),
        ({"balance": HUMAN.get}, ["not known yet"]),
    ],
)
def test_the_best_measure_is_named_only_if_it_follows_people(db, measures, said):
    ratings.ingest()
    rows = [row(game, method, value_of(game), 0.1) for method, value_of in measures.items() for game in HUMAN]
    text = answer(best_measure, rows, current_measures(db))
    assert [words for words in said if words not in text] == []


@pytest.mark.parametrize(
    ("measures", "said"),
    [
        (
            {"selfplay-spread": (9, 5), "ladder": (9, 5), "dilution": (5, 5.1)},
            "Backgammon has more skill than XII Scripta:",
        ),
        ({"selfplay-spread": (5, 9)}, "In self-play, XII Scripta has more skill"),
        (
            {"selfplay-spread": (5.1, 5), "ladder": (9, 5), "dilution": (9, 5)},
            "not settled, but self-play leans to Back",
        ),
        ({"selfplay-spread": (9, 5), "ladder": (5, 9)}, "undecided, as the measures disagree"),
        ({"selfplay-spread": (5.3, 5), "borm": (9, 5)}, "undecided: the intervals overlap in spread among engines."),
        ({"borm": (9, 5), "random-vs-search": (2, 1)}, "undecided: every measure of both is saturated"),
        ({"cheater": (9, 5)}, "not answered here"),
    ],
)
def test_the_open_question_goes_by_intervals_of_unsaturated_measures(measures, said):
    rows = [
        row(game, method, value, 0.2, saturated=method == "borm")
        for method, values in measures.items()
        for game, value in zip(backgammon_xii.GAMES, values, strict=True)
    ]
    assert said in answer(backgammon_xii, rows)


def test_the_open_question_takes_the_largest_of_a_games_pools():
    small, large = (row("backgammon", "selfplay-spread", value, 1, matches=value) for value in (5, 90))
    rows = [small._replace(key=small.key._replace(pool="renamed")), large]
    assert "not answered here" in answer(backgammon_xii, rows)
    assert "Backgammon has more skill than XII Scripta:" in answer(
        backgammon_xii, [*rows, row("xii-scripta", "selfplay-spread", 50, 1)]
    )


def test_the_agreement_of_only_two_methods_fills_its_cell():
    """Its figure is white, and could not be read otherwise."""
    figure = many_games.matrix(pd.DataFrame([("a", "b", 0.9, 0.01)], columns=["left", "right", "spearman", "p_value"]))
    (mesh,) = figure.axes[0].collections
    assert mesh.get_paths()[0].get_extents().bounds == (-0.5, -0.5, 1, 1)


def test_engines_are_set_against_their_own_half_chess():
    rows = [row(game, "selfplay-spread", value, 10) for game, value in {"chess": 400, "ur": 115, "pasa": 5}.items()]
    assert "50%-chess" not in answer(spreads, rows)
    rows.append(row("chess", "selfplay-spread", 100, 10, "skill=0.5"))
    assert "in 1 of 3 games, and clearly less far in 1 (pasa)" in answer(spreads, rows)


@pytest.mark.slow
def test_an_empty_database_or_one_game_says_what_to_do(cli, db, tmp_path):
    for command in ("report", "compare"):
        result = cli(command)
        assert result.code == 1 and "ratings ingest" in result.err and not (tmp_path / "study").exists()
    for method in ("branching", "order", "selfplay-spread"):
        store(db, [row("ur", method, 1, 0.1)])
        assert cli("report").code == 0
        assert "No game has been set against" in page_of(tmp_path / "study").select_one("#opening").text


@pytest.mark.slow
def test_a_later_report_redraws_what_changed_and_removes_only_its_own(rows, db, tmp_path, monkeypatch):
    out = tmp_path / "out"
    drawn = []

    def spy_on(name):
        write = getattr(style, name)
        monkeypatch.setattr(style, name, lambda *given: drawn.append(given[0].__name__) or write(*given))

    spy_on("png")
    spy_on("png_and_pdf")
    store(db, [row(game, "branching", 2, by_move=[3, 1]) for game in ("ur", "pig", "hex")])
    store(db, [row("ur", "selfplay-spread", 50, 5)])
    first = [Path(found["path"]) for found in rows("report", "--out", out)]
    assert first[0] == out / "index.html" and out / "figures" / "selfplay-spreads.pdf" in first

    mine = [out / "figures" / "mine.png", out / "notes.txt"]
    for path in mine:
        path.write_text("mine")
    listed = json.loads((out / "report-files.json").read_text())
    (out / "report-files.json").write_text(json.dumps({"files": listed["files"] | {"notes.txt": ""}}))
    (out / "figures" / "forecast.pdf").unlink()
    store(db, [row("pig", "branching", 2, by_move=[2, 2]), row("ur", "selfplay-spread", None)])
    drawn.clear()
    second = [Path(found["path"]) for found in rows("report", "--out", out)]
    assert drawn == ["against_people"] and out / "figures" / "selfplay-spreads.pdf" not in second
    assert set(filter(Path.is_file, out.rglob("*"))) == {*second, *mine, out / "report-files.json"}


@pytest.mark.parametrize("name", ["index.html", "tables/measures.csv"])
def test_a_file_that_is_not_ours_is_never_overwritten(cli, db, tmp_path, name):
    store(db, [row("ur", "order", 0.9, 0.1)])
    theirs = tmp_path / "out" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    result = cli("report", "--out", "out")
    assert result.code == 1 and "another --out" in result.err and theirs.read_text() == "mine"
    assert "cannot write" in cli("report", "--out", theirs).err


def test_a_large_pool_shows_its_stored_ratings(db, tmp_path, monkeypatch):
    monkeypatch.setattr(reporting, "MOST_FITTED", 100)
    load_matches(db, "club", "darts")
    ratings.spread("club", method="elo-fit")
    ratings.report(out=tmp_path)
    assert "once it has been rated: ratings rate club" in page_of(tmp_path).text
    ratings.rate("club")
    ratings.report(out=tmp_path)
    assert "40 players, as rated by elo" in page_of(tmp_path).select_one("#figure-ratings-club").text
