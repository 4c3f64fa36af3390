"""The Python API as a notebook uses it: frames in and out, wrong arguments, and nothing left behind."""

import asyncio
import datetime
import doctest
import gc
import inspect
import logging
import pickle
import pydoc
import re
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import duckdb
import matplotlib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import ratings
from benchmarks import synthetic

ROOT = Path(__file__).parents[2]
FUNCTIONS = [name for name in ratings.__all__ if name.islower()]

# The second row is played first, and ten billion is an id that a float prints as 1e+10.
PLAIN = pd.DataFrame(
    {
        "player1": [10**10, 7, 7, 8],
        "player2": [7, 10**10, 8, 7],
        "result": [1, 1, 0, 0],
        "date": pd.to_datetime(["2025-01-01 23:30", "2025-01-01 22:30", "2025-03-01 00:00", "2025-04-01 00:00"]),
    }
)


def duels(seed=0, players=20, games=30):
    log = synthetic.pool(np.random.default_rng(seed), players, games, 200, threshold=40)
    days = pd.date_range("2024-01-01", periods=log.matches)
    return pd.DataFrame({"Us": log.player[::2], "Them": log.player[1::2], "result": log.score[::2], "date": days})


ROLES = {"player1": "Us", "player2": "Them"}


def usual(frame):
    return frame.rename(columns={header: role for role, header in ROLES.items()})


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Temporary files go below the working folder, where the test sees any that stay."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("rate", (), {"k": 32, "since": "2024-02"}),
        ("history", ("3",), {}),
        ("predict", (), {"systems": ["elo", "bradley-terry"]}),
        ("spread", (), {"method": "elo-fit", "min_games": 5}),
        ("coinflip", (0.5,), {"method": "rating-sd"}),
    ],
)
def test_a_frame_gives_the_figures_of_its_file_in_a_pool_and_leaves_nothing(
    tmp_path, scratch, name, arguments, options
):
    frame, function = duels(), getattr(ratings, name)
    direct = function(frame, *arguments, columns=ROLES, **options)
    assert list(tmp_path.iterdir()) == [] and frame.equals(duels())
    frame.to_csv("results.csv", index=False)
    ratings.ingest_file("results.csv", pool="frame", columns=ROLES)
    stored = function("frame", *arguments, **options)
    for details in stored.get("details", ()):
        del details["command"]
    assert_frame_equal(direct, stored, check_exact=True)
    assert [column for column, kind in direct.dtypes.items() if kind == np.dtype(object)] in ([], ["details"])


@pytest.mark.slow
def test_a_verdict_on_a_frame_takes_its_reference_from_a_frame_or_a_pool(tmp_path, scratch):
    frame, chess, options = usual(duels()), usual(duels(1)), {"method": "elo-fit", "min_games": 5}
    direct = ratings.verdict(frame, reference=chess, **options)
    assert list(tmp_path.iterdir()) == [] and direct["chess_share"].notna().all()
    ratings.ingest_file(chess, pool="reference", game="chess")
    assert_frame_equal(ratings.verdict(frame, reference="reference", **options), direct, check_exact=True)
    assert ratings.sql("FROM measures").empty and len(ratings.pools()) == 1
    ratings.ingest_file(frame, pool="frame")
    assert_frame_equal(ratings.verdict("frame", reference="reference", **options), direct, check_exact=True)
    with pytest.raises(ratings.UsageError, match="must be a pool too"):
        ratings.verdict("frame", reference=chess)


@pytest.mark.parametrize(
    "table",
    [
        {"winner": ["a"], "loser": ["b"]},
        {"home": ["b"], "away": ["a"], "home_score": [0], "away_score": [2]},
        {"match": [1, 1], "player": ["b", "a"], "place": [2, 1]},
    ],
)
def test_each_shape_of_matches(table):
    assert ratings.rate(pd.DataFrame(table)).to_numpy().tolist() == [["a", 1510, 1], ["b", 1490, 1]]


def test_a_rating_list():
    listed = pd.Series([1400, 1500, 1600], pd.Index(list("abc"), name="player"), name="rating").to_frame()
    assert ratings.spread(listed, method="rating-sd").loc[0, ["method", "value", "n"]].tolist() == ["rating-sd", 100, 3]
    assert ratings.rate(pd.DataFrame({"winner": ["b"], "loser": ["d"]}), initial=listed[1:2])["rating"][0] == 1510


def each(columns, change):
    return PLAIN.assign(**{name: change(PLAIN[name]) for name in columns})


VARIANTS = {
    "floats": PLAIN.astype({"player1": float, "result": "float16"}),
    "nullable": PLAIN.astype({"player1": "Int64", "player2": "Float64", "result": "boolean"}),
    "arrow": PLAIN.convert_dtypes(dtype_backend="pyarrow"),
    "arrow dictionary": each(
        ["player1"], lambda ids: pd.arrays.ArrowExtensionArray(pa.array(ids * 1.0).dictionary_encode())
    ),
    "categories": PLAIN.astype({"player1": float, "result": bool}).astype("category"),
    "sparse": PLAIN.astype({"result": pd.SparseDtype(int, 0)}),
    "objects": PLAIN.assign(player1=[1e10, "7", 7.0, np.int8(8)], result=[True, "W", 0.0, False]),
    "zone": each(["date"], lambda days: days.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo").astype("category")),
    "zones and days": PLAIN.assign(
        date=[pd.Timestamp("2025-01-01 18:30-05:00"), PLAIN["date"][1], datetime.date(2025, 3, 1), "2025-04-01"]
    ),
    "periods": each(["date"], lambda days: days.dt.to_period("min")),
    "nanoseconds": each(["date"], lambda days: days.dt.as_unit("ns") + pd.Timedelta(1)),
    "odd index": PLAIN.set_axis([5, 5, None, "x"]).assign(notes=[[1], {"a": 2}, uuid.UUID(int=1), "\ud800"]),
    "index of columns": PLAIN.set_index("date").set_index("player1", append=True, drop=False),
    "blanks": PLAIN.reindex([0, 9, 1, 2, 3]),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_real_dtypes(name):
    found = ratings.history(VARIANTS[name], "7")
    assert found["opponents"].tolist() == ["10000000000", "10000000000", "8", "8"]
    assert (found["place"].tolist(), found["played_at"].tolist()) == ([1, 2, 2, 1], sorted(PLAIN["date"]))


@pytest.mark.parametrize("ids", [np.array([2.0**53, 1]), np.float32([2**24, 1]), pd.Categorical([1e18, 1])])
def test_ids_that_floats_may_have_rounded_are_refused(ids):
    with pytest.raises(ratings.DataError, match=r"under 'winner'.*as text"):
        ratings.rate(pd.DataFrame({"winner": ids, "loser": [2, 3]}))


def test_rows_that_are_left_out_are_reported(caplog):
    columns = {"match": [1, 2, 3, 1, 4, 5], "winner": ["a", None, "c", "a", "b", "a"], "loser": list("bbcbab")}
    assert ratings.rate(pd.DataFrame(columns, list("uvwxyz")))["games"].tolist() == [3, 3]
    for line in (r"1 \(missing player\): .* row 2", r"1 \(player against themselves\): .* row 3", "1 as duplicates"):
        assert re.search(line, caplog.text)


def test_a_frame_of_several_games():
    frame = pd.DataFrame({"game": ["Othello", "go"], "winner": ["a", "b"], "loser": ["b", "a"]})
    assert ratings.spread(frame, method="rating-sd")["game"].tolist() == ["reversi", "go"]
    assert ratings.rate(frame, game="go")["player"][0] == "b"
    with pytest.raises(ratings.UsageError, match="several games: reversi, go"):
        ratings.rate(frame)


def test_measure_rows_compare_as_the_stored_ones_do():
    ratings.ingest()
    rows = ratings.sql("FROM measures")
    assert_frame_equal(ratings.compare(measures=rows, min_players=2000, db="none"), ratings.compare(min_players=2000))
    for bad, why in (
        (rows.drop(columns="value"), "one column each"),
        (rows.assign(value="high"), "row 1 .* 'high' as its value"),
        (rows.iloc[[0, 1, 0]], "row 3 .* again"),
        (rows.assign(details="{}"), "no dict"),
    ):
        with pytest.raises(ratings.DataError, match=why):
            ratings.agreement(measures=bad)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ratings.export(PLAIN, "a.csv"), "pool takes text, not a frame"),
        (lambda: ratings.measure(PLAIN, "order"), "games takes text or a path or a list of such, not a frame"),
        (lambda: ratings.perft("chess", "2"), "depth takes a whole number, not the str '2'"),
        (lambda: ratings.perft("chess", True), "not the bool True"),
        (lambda: ratings.rate(Path("a.csv")), "pool takes text or a frame, not the path"),
        (lambda: ratings.history(PLAIN, ["7", 8]), "not the int 8"),
        (lambda: ratings.spread(PLAIN, advantage=65), "takes True or False"),
        (lambda: ratings.spread(PLAIN, columns={"winner": 0}), "columns takes a dict of text"),
        (lambda: ratings.spread("club", columns=ROLES), "columns= says how to read a frame"),
        (lambda: ratings.ingest(db=":memory:"), "pass a frame"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(ratings.UsageError, match=message):
        call()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_argument_is_checked_at_the_door(name):
    function = getattr(ratings, name)
    parameters = inspect.signature(function).parameters
    needed = {
        key: 1 if one.annotation in (int, float) else "x" for key, one in parameters.items() if one.default is one.empty
    }
    needed |= {"vary": {"x": [1]}} if "vary" in needed else {}
    for key in parameters:
        with pytest.raises(ratings.UsageError, match=rf"in {name}\(\), {key} takes") as caught:
            function(**needed | {key: object()})
        assert len(caught.traceback) == 2


def test_values_out_of_numpy_and_pandas_are_taken():
    since = pd.Timestamp("2025-01-02 08:00", tz="Asia/Tokyo")
    found = ratings.history(PLAIN, pd.Series(["7"]), k=np.int64(40), since=since, until=datetime.date(2025, 1, 1))
    assert found["rating"].tolist() == [1480]


def test_missing_values_keep_real_dtypes():
    ratings.ingest_file(PLAIN.drop(columns="date"), pool="undated")
    nulls = ratings.sql("SELECT neutral, length, event, played_at FROM matches")
    assert list(nulls.dtypes.astype(str)) == ["boolean", "Int64", "str", "datetime64[us]"]
    assert (ratings.pools()["first"].dtype.kind, ratings.sources()["fetched_at"].dtype.kind) == ("M", "M")


@pytest.mark.slow
def test_a_notebook_is_left_as_it_was(db):
    def state():
        loggers = map(logging.getLogger, ("", "ratings", "ingest"))
        return [(one.level, list(one.handlers)) for one in loggers], repr(dict.copy(matplotlib.rcParams))

    async def cell():
        ratings.ingest_file(PLAIN, pool="p")
        ratings.history("p", "7", plot="seven.png")
        ratings.spread("p", method="elo-fit", min_games=1)
        ratings.report()
        with pytest.raises(ratings.UsageError) as kept:
            ratings.rate("p", where="nonsense")
        return kept

    before = state()
    kept = asyncio.run(cell())  # a notebook holds on to the last traceback
    duckdb.connect(db).close()  # which fails while this process has the file open in another way
    assert state() == before and "--where" in str(kept.value) and Path("study/index.html").exists()


def test_a_call_leaves_the_garbage_collector_as_it_was_even_if_it_fails(tmp_path):
    before = gc.get_threshold()
    gc.set_threshold(123, 4, 5)
    try:
        with pytest.raises(ratings.DataError):
            ratings.pools(db=tmp_path / "missing.duckdb")
        assert gc.get_threshold() == (123, 4, 5)
    finally:
        gc.set_threshold(*before)


def test_help_dir_and_pickle():
    text = pydoc.plain(pydoc.render_doc(ratings))
    assert [name for name in FUNCTIONS if f"\n    {name}(" not in text or not getattr(ratings, name).__doc__] == []
    assert set(dir(ratings)) == {*ratings.__all__, "__version__"} and not hasattr(ratings, "sprad")
    assert pickle.loads(pickle.dumps(ratings.rate)) is ratings.rate


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_the_same_in_the_module_that_defines_it(name):
    function = getattr(ratings, name)
    assert function.__module__ != "ratings" and getattr(sys.modules[function.__module__], name) is function


def test_the_import_is_light():
    code = "import sys, ratings; print(ratings.__version__, {'pandas', 'numba', 'duckdb'} & set(sys.modules))"
    assert re.fullmatch(r"\d+\.\d+\.\d+ set\(\)\n", subprocess.check_output([sys.executable, "-c", code], text=True))


@pytest.mark.slow
def test_a_users_script_is_type_checked(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import pandas as pd, ratings\n"
        "best: pd.DataFrame = ratings.rate(pd.DataFrame(), k=32, columns={'winner': 'won'})\n"
        "ratings.rate('club', start='high')\n"
        "ratings.sprad('club')\n"
        "count: int = ratings.spread('club')\n"
        f"from ratings import __version__, {', '.join(ratings.__all__)}\n"
    )
    done = subprocess.run([sys.executable, "-m", "mypy", script], cwd=ROOT, capture_output=True, text=True)  # strict
    errors = re.findall(r"script\.py:(\d+): error: .*\[(.+)\]", done.stdout)
    assert errors == [("3", "arg-type"), ("4", "attr-defined"), ("5", "assignment")], done.stdout + done.stderr


def test_the_manuals_examples():
    failed, tried = doctest.testfile(
        str(ROOT / "docs" / "guide" / "python.md"), module_relative=False, encoding="utf-8"
    )
    assert tried > 10 and not failed
