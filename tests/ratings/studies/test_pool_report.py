"""The sensitivity of a verdict, and the report on pools."""

import hashlib
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

import ratings
from benchmarks import synthetic
from simulate.estimates import newcombe_difference


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two pools of one game, one with skill and one without, and a report on both."""
    folder, rng = tmp_path_factory.mktemp("pools"), np.random.default_rng(0)
    db = folder / "ratings.duckdb"
    for pool, game, spread in (("ref", "shogi", 250), ("league", "darts", 250), ("pub", "darts", 0)):
        log = synthetic.pool(rng, 60, 40, spread)
        days = (pd.Timestamp("2020") + pd.to_timedelta(np.arange(log.matches) // 3, "D")).strftime("%d/%m/%Y")
        frame = pd.DataFrame({"date": days, "x": log.player[::2], "y": log.player[1::2], "result": log.score[::2]})
        frame = frame.assign(x="p" + frame["x"].astype(str), y="p" + frame["y"].astype(str))
        frame.loc[0, "y"] = frame.loc[0, "x"]
        frame.drop(columns="date" if pool == "pub" else []).to_csv(folder / f"{pool}.csv", index=False)
        ratings.ingest_file(
            folder / f"{pool}.csv", pool=pool, game=game, columns={"player1": "x", "player2": "y"}, db=db
        )
    with pytest.MonkeyPatch.context() as patch:  # the engines would take half a minute
        patch.setattr("ratings.verdicts.sensitivity.other_references", lambda job: {})
        patch.setattr("ratings.studies.pool_report.other_references", lambda job: {})
        ratings.report(["league", "pub"], out=folder / "both", reference="ref", db=db)
        yield folder


@pytest.fixture
def page(made):
    return BeautifulSoup((made / "both" / "index.html").read_bytes(), "html.parser")


@pytest.mark.slow
def test_each_choice_is_the_verdict_that_its_flags_give(made, db, rows):
    shutil.copy(made / "ratings.duckdb", db)
    found = {row["choice"]: row for row in rows("verdict", "league", "--reference", "ref", "--sensitivity")}
    assert next(iter(found)) == "as given" and {row["verdict"] for row in found.values()} == {"skill"}
    for choice, flags in {
        "method elo-fit": ["--method", "elo-fit"],
        "least games 25": ["--min-games", 25],
        "window since 2020-07-19": ["--since", "2020-07-19"],
    }.items():
        assert found[choice] == rows("verdict", "league", "--reference", "ref", *flags)[0] | {"choice": choice}
    assert found["reference Duersch et al. (elo-fit 45)"]["half_chess"] == pytest.approx(45)


@pytest.mark.slow
def test_it_opens_with_three_sentences_and_names_its_files(made, page):
    first, *rest = (paragraph.text for paragraph in page.select("#answer p"))
    assert len(rest) == 2 and "skill predominates over chance in league; chance predominates over skill in pub" in first
    assert hashlib.sha256((made / "pub.csv").read_bytes()).hexdigest() in page.select_one("#data").text
    assert "Skipped, 1: player against themselves" in page.select_one("#data").text


@pytest.mark.slow
def test_it_gives_the_difference_of_two_pools(made):
    (gap,), (league, pub) = (
        list(pd.read_csv(made / "both" / "tables" / f"{name}.csv").iloc) for name in ("differences", "verdicts")
    )
    assert gap["spread"] == pytest.approx(league["spread"] - pub["spread"])
    assert 100 < gap["spread low"] < 250 < gap["spread high"]


def test_the_interval_of_a_difference_is_newcombes():
    """His example of 56/70 against 48/80, from their Wilson intervals (Statistics in Medicine 17, 1998)."""
    difference = newcombe_difference((0.8, 0.6918, 0.8770), (0.6, 0.4905, 0.7004))
    assert difference == pytest.approx((0.2, 0.0524, 0.3339), abs=2e-4)


@pytest.mark.slow
def test_its_commands_make_it_again(made, page, cli, tmp_path):
    for file in made.glob("*.csv"):
        shutil.copy(file, tmp_path)
    for line in page.select_one("pre").text.splitlines():
        assert "--sensitivity" in line or cli(*shlex.split(line)[1:]).code == 0, line
    assert (tmp_path / "report" / "index.html").read_bytes() == (made / "both" / "index.html").read_bytes()


@pytest.mark.slow
def test_one_pool_is_shown_beside_another_of_its_game_that_disagrees(made, db, tmp_path):
    shutil.copy(made / "ratings.duckdb", db)
    ratings.report("pub", out=tmp_path / "one", reference="ref")
    text = (tmp_path / "one" / "index.html").read_text()
    assert "gives skill by league. The sources disagree" in text
    figures = ratings.figures("pub", reference="ref")
    assert set(figures) == {file.stem for file in (tmp_path / "one" / "figures").iterdir()}
    assert all(isinstance(figure, Figure) for figure in figures.values())


@pytest.mark.slow
def test_the_first_argument_is_the_pool_as_in_the_command(made, db):
    shutil.copy(made / "ratings.duckdb", db)
    page = Path(ratings.report("pub", reference="ref")["path"][0])
    assert page == Path("report/index.html") and not Path("pub").exists()
    assert "as played in the pool pub" in page.read_text()
    with pytest.raises(ratings.UsageError, match="pool"):
        ratings.report("my-folder")


@pytest.mark.slow
def test_a_pool_without_a_figure_and_a_list_get_a_report_too(made, db, tmp_path):
    shutil.copy(made / "ratings.duckdb", db)
    ratings.ingest_file(pd.DataFrame({"winner": ["Ann"], "loser": ["Bob"]}), pool="single")
    ratings.ingest_file(ratings.rate("league"), pool="list")
    for pools in (["single"], ["list", "single"]):
        ratings.report(pools, out=tmp_path / "out", reference="ref")
        text = BeautifulSoup((tmp_path / "out" / "index.html").read_bytes(), "html.parser").select_one("#answer").text
        assert "do not settle" in text and "nan" not in text.split()


def test_the_options_of_a_verdict_need_a_pool(cli):
    assert cli("report", "--series", 5).code == 2
