"""The five output formats."""

import csv
import io
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from reports.tables import cells, for_a_paper, render

NAMES = ["<script>", "=1+1", "50%_&", "$x$", "'; DROP", "a|b", "*bold*", "[x](y)", "NA", "007"]


def test_json_is_unrounded_with_null_for_what_is_missing():
    frame = pd.DataFrame({"x": [1 / 3, np.nan, np.inf], "n": pd.array([1, None, 3]), "d": [{"a": np.nan}, {}, None]})
    assert json.loads(render(frame, "json")) == [
        {"x": 1 / 3, "n": 1, "d": {"a": None}},
        {"x": None, "n": None, "d": {}},
        {"x": None, "n": 3, "d": None},
    ]
    assert json.loads(render(frame[:0], "json")) == []


def test_a_table_lines_up_wide_characters_and_numbers():
    frame = pd.DataFrame({"player": ["柯洁", "Lee\n"], "rating": [1500.126, 99.5], "games": [12, 3]})
    assert render(frame, "table").splitlines() == [
        "player  rating  games",
        "------  ------  -----",
        "柯洁      1500     12",
        "Lee       99.5      3",
    ]


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1762.16, 1499.7, 987.2], ["1762", "1500", "987"]),
        ([83.95, 7.254, 41.0], ["84.0", "7.3", "41.0"]),
        ([0.79961, 0.5, 0.0], ["0.800", "0.500", "0.000"]),
        ([248.9, 160.26, 0.378, 0.0012, 111.0], ["249", "160", "0.38", "0.001", "111"]),
        ([0.5, 0.25, 160.26, 1e-7], ["0.500", "0.250", "160.3", "1.0e-07"]),
        ([1.0, 2.5, 2.5], ["1.0", "2.5", "2.5"]),
    ],
)
def test_a_column_has_about_three_digits_and_no_figure_is_rounded_away(values, shown):
    assert [cell for (cell,) in cells(pd.DataFrame({"x": values}))] == shown


def test_the_ends_of_an_interval_are_rounded_like_its_value():
    assert cells(pd.DataFrame({"value": [41.26], "low": [8.123], "high": [104.0]})) == [["41.3", "8.1", "104.0"]]
    assert cells(pd.DataFrame({"value": [111.27], "low": [98.57], "high": [125.62]})) == [["111", "99", "126"]]


def test_a_wide_table_wraps_its_headings_and_prose_and_then_goes_on_below():
    frame = pd.DataFrame({"game": ["ur"], "pool": [None], "half_chess": [84], "why": ["too few games to say a thing"]})
    assert render(frame, "table", 37).splitlines() == [
        "      half_",
        "game  chess  why",
        "----  -----  ------------------------",
        "ur       84  too few games to say a",
        "             thing",
    ]
    assert [block.split()[:2] for block in render(frame, "table", 32).split("\n\n")] == [
        ["game", "half_chess"],
        ["game", "why"],
    ]


def test_a_later_block_repeats_the_columns_that_tell_the_rows_apart():
    frame = pd.DataFrame({"left": ["a", "a"], "right": ["b", "c"], "x": ["x" * 20] * 2, "y": ["y" * 20] * 2})
    assert render(frame, "table", 40).split("\n\n")[1].split()[:3] == ["left", "right", "y"]


WORDS = st.lists(st.text("abc柯", min_size=1, max_size=6), min_size=1, max_size=8).map(" ".join)


@given(st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=1, max_size=9), st.integers(50, 140))
def test_a_table_fits_and_loses_no_word(columns, width):
    frame = pd.DataFrame([column[1:] for column in columns], [column[0] for column in columns]).T
    text = render(frame, "table", width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert Counter(" ".join(cell for column in columns for cell in column).split()) <= Counter(text.split())


@pytest.mark.parametrize("width", [70, 100])
def test_commands_fit_the_terminal(cli, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    cli("ingest")
    columns = ["elo-fit", "rating-sd", "random-vs-search", "cheater", "cheater:alphabeta"]
    for command in (["compare", *columns], ["sql", "FROM ingests"]):
        lines = cli(*command).out.splitlines()
        assert len(lines) > 3 and max(map(len, lines)) <= width


def test_csv_guards_formulas_but_not_numbers():
    frame = pd.DataFrame({"name": ["=1+1", "@x", "-5", "a,b"], "value": [-1.5, 0.1 + 0.2, 1, 2]})
    rows = list(csv.reader(io.StringIO(render(frame, "csv"))))
    assert [row[0] for row in rows] == ["name", "'=1+1", "'@x", "-5", "a,b"]
    assert [float(row[1]) for row in rows[1:]] == list(frame["value"])


@given(st.lists(st.sampled_from(NAMES) | st.text("ab_*`\\|<>&[]()!~$#;", min_size=1), min_size=1, max_size=5))
def test_names_stay_text_in_markdown(names):
    tokens = MarkdownIt("js-default", {"html": True}).parse(render(pd.DataFrame({"name": names}), "markdown"))
    cells = [token.children for token in tokens if token.type == "inline"][1:]
    assert all(part.type == "text" for cell in cells for part in cell)
    assert ["".join(part.content for part in cell) for cell in cells] == names


def test_names_stay_text_in_latex():
    lines = render(pd.DataFrame({"a_b": ["50%_&", "$x$", "\\input{x}", "[1]"], "n": range(4)}), "latex").splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert [line.partition(" &")[0].strip() for line in lines if line.endswith("\\\\")] == [
        *(r"a\_b", r"50\%\_\&", r"\$x\$", r"\textbackslash{}input\{x\}", "{[}1{]}"),
    ]


def test_a_table_for_a_paper_has_its_caption_its_notes_and_headings_over_groups():
    frame = pd.DataFrame({"game": ["Go"], "wins (2021)": [198], "draws (2021)": [2], "note": ["†"]})
    arguments = ("50% skill", ["† It differs."], [False, True, True, False])
    latex = for_a_paper(frame, "latex", *arguments)
    assert r"\caption{50\% skill}" in latex and r"\dag{} It differs." in latex
    assert r"\multicolumn{2}{c}{2021}" in latex and r"Game & Wins & Draws & Note \\" in latex
    caption, table, note = for_a_paper(frame, "markdown", *arguments).split("\n\n")
    assert (caption, note) == ("Table: 50% skill", "Note: † It differs.\n") and "| Wins (2021) |" in table
