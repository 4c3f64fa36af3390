"""The five output formats."""

import csv
import io
import json

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reports.tables import render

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
        "player   rating  games",
        "------  -------  -----",
        "柯洁    1500.13     12",
        "Lee       99.50      3",
    ]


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
