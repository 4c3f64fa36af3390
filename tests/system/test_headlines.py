"""The figures in the README and on the page of results are those that the shipped data give."""

import re
from pathlib import Path

import pytest

import ratings
from ratings.loading.shipped import shipped_measures
from ratings.studies import plan, study_report
from reports.document import TableBlock, two_digits
from reports.ranking.columns import Column
from reports.ranking.comparison import for_reading
from reports.ranking.headline import in_short
from reports.ranking.method_info import SHEPHERD
from reports.sections import backgammon_xii, best_measure
from simulate.forecast.reference import accuracy
from simulate.games import game_names

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
RESULTS = (ROOT / "docs" / "guide" / "results.md").read_text(encoding="utf-8")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The rows of a study that takes everything from the shipped table, and the data of its report."""
    written = []

    def write_page(out, data, progress):
        written.append(data)
        return [out / "index.html"]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plan, "orders", lambda *arguments: [])
        patch.setattr(study_report, "write_page", write_page)
        rows = ratings.study(db=tmp_path_factory.mktemp("study") / "ratings.duckdb")
    return rows, written[0]


def says(page, words):
    return words in " ".join(page.split())


def table_under(heading):
    """The cells of the first table under a heading of the results, by the first cell of each row."""
    text = RESULTS.partition(f"## {heading}")[2]
    lines = re.search(r"(?:^\|.*\n)+", text, re.MULTILINE)[0].replace("`", "").replace("\N{MINUS SIGN}", "-")
    rows = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines.splitlines()[2:]]
    return {first: rest for first, *rest in rows}


def table_of(section):
    (table,) = [part for part in section.parts if isinstance(part, TableBlock)]
    return table.frame.set_index("measure")


def test_the_readmes_ranking(study):
    rows, _ = study
    ranking = in_short(rows.dropna(subset="chess_share")).set_index("game", drop=False)
    shown = re.search(r"```\ngame .*\n-.*\n((?s:.*?))\.\.\.\n```", README)[1].splitlines()
    games = [line.split()[0] for line in shown]
    assert len(games) > 5 and games == [game for game in ranking.index if game in games]
    for game, line in zip(games, shown, strict=True):
        # A study plays two forecasts again, which then lose the mark of the shipped table.
        assert line.replace("*", "").split() == " ".join(ranking.loc[game]).replace("*", "").split()
    assert says(README, f"Go's players lie {rows.set_index('game')['times_chess']['go']:.2f} times")


def test_the_readmes_figures_on_the_forecast():
    found = accuracy()
    assert says(README, f"correlation of {found.spearman:.2f}, and is typically off by {found.rmse:.0f} Elo")
    assert says(README, f"chance gives {found.baseline_spearman:.2f} and {found.baseline_rmse:.0f} points")
    assert says(README, f"reaches only {found.spearman_with_chance:.2f}")
    assert says(README, f"[{len(game_names())} built-in games]")


def test_the_readmes_figures_on_poker():
    horizons = [two_digits(row.estimate.value) for row in shipped_measures() if row.key.method == "horizon"]
    assert says(README, f"after {min(horizons):,.0f} to {max(horizons):,.0f} hands")


def test_the_readmes_figures_on_the_other_measures(study):
    table = table_of(best_measure.section(study[1]))["all games"]
    quoted = re.findall(r"`([\w-]+)` (?:reaches )?(0\.\d\d)", README.partition("From other simulations")[2])
    assert len(quoted) >= 2 and quoted == [(measure, f"{table[measure]:.2f}") for measure, _ in quoted]


def test_the_verdicts_on_the_known_games(study):
    published = study[0].query("evidence == 'published' and pool == 'shepherd2026'")
    found = {
        verdict: [str(len(rows)), ", ".join(sorted(rows["game"]))] for verdict, rows in published.groupby("verdict")
    }
    assert table_under("Skill in the known games") == found


def test_the_table_of_agreement_with_people(study):
    table = for_reading(table_of(best_measure.section(study[1])), brief=True).astype("string").fillna("")
    assert table_under(best_measure.TITLE) == {measure: list(row) for measure, row in table.iterrows()}


def test_the_table_of_backgammon_and_xii_scripta(study):
    table = for_reading(table_of(backgammon_xii.section(study[1])))
    assert table_under("Backgammon or XII Scripta?") == {measure: list(row) for measure, row in table.iterrows()}


@pytest.mark.parametrize(
    ("method", "fewest_games", "widest_median"),
    [("selfplay-spread", 42, 70), ("random-vs-search", 42, 0.1), ("order", 42, 0.1), ("cheater", 46, 0.1)],
)
def test_the_main_measures_cover_the_games_that_people_played(study, method, fewest_games, widest_median):
    _, data = study
    people = data.measures.query("source == 'shepherd2026' and method == 'elo-fit'")["game"]
    rows = data.lined_up([SHEPHERD, Column(method, source="selfplay")]).chosen[f"{method}@selfplay"]
    rows = rows[rows.index.isin(people)]
    played = rows[rows["n"] > 0]
    assert len(rows) >= fewest_games and (played["high"] - played["low"]).median() <= widest_median
