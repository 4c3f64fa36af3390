"""The sensitivity of a verdict, and the report on pools."""

import hashlib
import math
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

import ratings
from benchmarks import synthetic
from ratings.store.database import reading
from ratings.store.pools import find_pool
from ratings.studies.pool_files import pool_files
from reports.figures.verdicts import share_intervals
from reports.sections.pool_words import MatchWord
from simulate.estimates import newcombe_difference


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two pools of one game, one with skill and one without, and a report on both."""
    folder, rng = tmp_path_factory.mktemp("pools"), np.random.default_rng(0)
    db = folder / "ratings.duckdb"
    for pool, game, spread in (
        ("ref", "shogi", 250),
        ("league", "darts", 250),
        ("pub", "darts", 0),
        ("club", "dice", 60),
    ):
        log = synthetic.pool(rng, 60, 40, spread)
        days = (pd.Timestamp("2020") + pd.to_timedelta(np.arange(log.matches) // 3, "D")).strftime("%d/%m/%Y")
        frame = pd.DataFrame({"date": days, "x": log.player[::2], "y": log.player[1::2], "result": log.score[::2]})
        frame = frame.assign(x="p" + frame["x"].astype(str), y="p" + frame["y"].astype(str))
        if pool == "club":
            frame["length"] = 5
        frame.loc[0, "y"] = frame.loc[0, "x"]
        frame.drop(columns="date" if pool == "pub" else []).to_csv(folder / f"{pool}.csv", index=False)
        ratings.ingest_file(
            folder / f"{pool}.csv", pool=pool, game=game, columns={"player1": "x", "player2": "y"}, db=db
        )
    with pytest.MonkeyPatch.context() as patch:  # the engines would take half a minute
        patch.setattr("ratings.verdicts.sensitivity.other_references", lambda judge: [])
        ratings.report(["league", "pub"], out=folder / "both", reference="ref", db=db)
        yield folder


@pytest.fixture
def page(made):
    return page_in(made / "both")


def page_in(folder):
    return BeautifulSoup((folder / "index.html").read_bytes(), "html.parser")


def run_all(commands, cli):
    """Runs a report's commands here: those of `ratings` in this process, and the others in a shell."""
    for line in commands:
        if line.startswith("ratings "):
            result = cli(*shlex.split(line)[1:])
            assert result.code == 0, (line, result.err)
        else:
            subprocess.run(line, shell=True, check=True)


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
def test_it_opens_with_the_verdicts_and_names_its_files(made, page):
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
def test_its_commands_make_it_again_from_the_files_listed_alone(made, page, cli, tmp_path):
    """The first database also held another pool."""
    for row in page.select("#data tbody tr"):
        shutil.copy(made / row.td.text, tmp_path)
    run_all(page.select_one("pre").text.splitlines(), cli)
    assert (tmp_path / "report" / "index.html").read_bytes() == (made / "both" / "index.html").read_bytes()


@pytest.mark.slow
def test_no_other_pool_gets_into_a_report_against_the_engines(made, cli, db, tmp_path, monkeypatch):
    """The database holds other chess, by people and by the user's own engines, and another pool of the same game."""
    monkeypatch.setattr("ratings.benchmark.diluted_chess.FITTED_SLOTS", 4000)
    monkeypatch.setattr("ratings.benchmark.diluted_chess.ASSUMED_SLOTS", 10_000)
    crowded = tmp_path / "crowded.duckdb"
    shutil.copy(made / "ratings.duckdb", crowded)
    ratings.ingest_file(
        made / "ref.csv", pool="masters", game="chess", columns={"player1": "x", "player2": "y"}, db=crowded
    )
    ratings.selfplay("chess", agents=["random", "alphabeta:nodes=25"], players=4, matches=20, db=crowded)
    ratings.report("pub", out=tmp_path / "first", db=crowded)
    shutil.copy(made / "pub.csv", tmp_path)
    run_all(page_in(tmp_path / "first").select_one("pre").text.splitlines(), cli)
    assert (tmp_path / "report" / "index.html").read_bytes() == (tmp_path / "first" / "index.html").read_bytes()


def test_the_commands_load_the_same_matches_whatever_the_pool_went_through(cli, db, tmp_path):
    """Aliases, a merge, a corrected file, two files of one name, a whole folder, and a load that was split by game."""
    first = tmp_path / "first.duckdb"

    def write(name, *rows, header="date,winner,loser"):
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([header, *rows]) + "\n")
        return path

    ratings.ingest_file(write("a/r.csv", "2024-01-01,Ann,Bob"), pool="p", aliases={"Celo": "Cleo O'Neil"}, db=first)
    ratings.ingest_file(write("a/r.csv", "2024-01-01,Bob,Ann", "2024-01-02,Celo,Ann"), pool="p", replace=True, db=first)
    ratings.ingest_file(write("b/r.csv", "2024-02-01,Bobby,Dan"), pool="p", db=first)
    weeks = [write(f"weeks/{day}.csv", f"2024-03-{day:02},Ann,Dan") for day in range(1, 15)]
    ratings.ingest_file(weeks[0].parent, pool="p", db=first)
    ratings.merge_players("p", aliases={"Bobby": "Bob"}, db=first)
    mixed = write("mixed.csv", "2024-01-01,Ann,Bob,go", "2024-01-02,Bob,Ann,hex", header="date,winner,loser,game")
    ratings.ingest_file(mixed, pool="q", db=first)

    with reading(first) as con:
        listed = pool_files(con, [find_pool(con, "p"), find_pool(con, "q/go")])
    sources = {hashlib.sha256(path.read_bytes()).hexdigest(): path for path in tmp_path.glob("source/**/*.csv")}
    for pool in listed.values():
        for name, digest in pool.files[["file", "sha256"]].values:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            shutil.copy(sources[digest], tmp_path / name)
        run_all(pool.commands, cli)
    query = "SELECT pool, game, played_at, player, place FROM results ORDER BY ALL"
    pd.testing.assert_frame_equal(ratings.sql(query), ratings.sql(query, db=first))
    with reading(db) as con:
        assert pool_files(con, [find_pool(con, "p")])["p"].commands == listed["p"].commands


@pytest.mark.slow
def test_a_series_gets_one_answer_whose_figures_follow_from_the_formulas(made, db, rows, tmp_path):
    shutil.copy(made / "ratings.duckdb", db)
    ratings.report("club", out=tmp_path / "out", reference="ref", series=3, unit="set", note="Played <at> night.")
    page = page_in(tmp_path / "out")
    opening = page.select_one("#answer").text
    assert "a series of 3 sets" in opening and "a match to 5 points" in opening and "Played <at> night." in opening
    assert "horizon" not in opening and "chess itself" in page.select_one("#horizon").text
    assert "rake" not in page.text

    worked = page.select_one("#figures").text
    s, c = (float(re.search(rf"\b{name} = (\d\.\d+)", worked)[1]) for name in "sc")
    assert f"break-even is {math.ceil(c * (1 - s) / ((4 - c) * s))} sets" in opening
    lengths = pd.read_csv(tmp_path / "out" / "tables" / "series-club.csv", index_col=0)
    for length, share in lengths["chess share"][1:].items():
        assert share == pytest.approx(min(1, math.sqrt(length * s / (1 + (length - 1) * s) / c)), abs=0.01)
    (of_five,) = rows("verdict", "club", "--reference", "ref", "--series", 5)
    assert list(lengths.loc[5][:3]) == pytest.approx([of_five["chess_share"], of_five["low"], of_five["high"]])


@pytest.mark.slow
def test_hands_without_a_rake_are_called_hands_and_get_no_section_on_it(made, db, tmp_path):
    shutil.copy(made / "ratings.duckdb", db)
    rng = np.random.default_rng(0)
    won = rng.normal(0, 5, 300).round()
    seats = np.array([rng.choice(8, 2, replace=False) for _ in won]).ravel()
    hands = {"match": np.arange(600) // 2, "player": [f"p{seat}" for seat in seats], "rake": 0}
    amounts = np.column_stack([won, -won]).ravel()
    name = "NL $1 \x1b$2"
    ratings.ingest_file(
        pd.DataFrame(hands | {"amount": amounts, "variant": "no-limit hold'em"}), pool=name, game="holdem"
    )
    ratings.report(name, out=tmp_path / "out", reference="ref")
    page = page_in(tmp_path / "out")
    assert "a single hand" in page.select_one("#answer").text and "a hand of no-limit hold'em" in page.text
    assert "rake" not in page.text and b"\x1b" not in (tmp_path / "out" / "index.html").read_bytes()


def test_a_dollar_in_a_title_is_escaped_once():
    rows = pd.DataFrame({"label": ["a"], "verdict": ["skill"], "value": [0.7], "low": [0.6], "high": [0.8]})
    assert share_intervals("NL $1 $2", rows).axes[0].get_title("left") == r"NL \$1 \$2"


@pytest.mark.parametrize(
    ("given", "many"),
    [("frame", "frames"), ("rally", "rallies"), ("a match to five", "matches to five"), ("day", "days")],
)
def test_the_plural_of_a_unit(given, many):
    assert MatchWord.of([], given).many == many


@pytest.mark.slow
def test_the_figures_are_those_of_the_report(made, db, tmp_path):
    shutil.copy(made / "ratings.duckdb", db)
    ratings.report("pub", out=tmp_path / "one", reference="ref")
    assert "league" not in page_in(tmp_path / "one").text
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
