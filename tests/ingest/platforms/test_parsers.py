"""Damaged replies give a clean error or sound records, never a crash."""

import contextlib
import copy
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.errors import IngestError
from ingest.platforms import chesscom, lichess, ogs
from ingest.platforms.bga import replies as bga_replies
from ingest.platforms.bga.saved import Saved
from ingest.web.filters import GameFilter
from ingest.web.http import Reply
from ingest.web.records import match_loads
from ingest.web.replies import ShapeError, parse_json
from tests.ingest.platforms import replies
from tests.ingest.test_damage import within_time

ODD = [
    None,
    True,
    -1,
    0.5,
    10**30,
    float("nan"),
    "",
    "x",
    "1,2",
    "\ud800",
    "0001-01-01T00:00+23:00",
    [],
    [1],
    {},
    {"a": 1},
]
SIDES = ("white", "black")
READERS = {
    "lichess": (replies.lichess_game(1), lambda body: lichess.games(Reply("u", body, {}), lichess.FORKS["lichess"])),
    "provisional": (
        replies.lichess_game(1, players={side: {"user": {"name": side}, "provisional": True} for side in SIDES}),
        lambda body: lichess.games(Reply("u", body, {}), lichess.FORKS["lichess"]),
    ),
    "chesscom": ({"games": [replies.chesscom_game(1)]}, chesscom.games),
    "ogs": ({"results": [replies.ogs_game(1)]}, lambda body: ogs.games(parse_json(body))),
    "bga": ({"tables": [replies.bga_table(1)]}, lambda body: bga_replies.tables(parse_json(body))),
}


@st.composite
def altered(draw, reply):
    """The reply with another value somewhere."""
    node = reply = copy.deepcopy(reply)
    while True:
        key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not isinstance(node[key], dict | list) or not draw(st.integers(0, 5)):
            node[key] = draw(st.sampled_from(ODD))
            return json.dumps(reply).encode()
        node = node[key]


@st.composite
def torn(draw, text):
    """The text with a stretch replaced by other bytes."""
    start = draw(st.integers(0, len(text)))
    return text[:start].encode() + draw(st.binary(max_size=4)) + text[start + draw(st.integers(0, 99)) :].encode()


@pytest.mark.parametrize("name", READERS)
@given(data=st.data())
def test_games(name, data):
    reply, read = READERS[name]
    with within_time(), contextlib.suppress(IngestError, ShapeError):
        matches = read(data.draw(altered(reply) | torn(json.dumps(reply))))
        assert match_loads("u", matches, GameFilter({"time_control": "blitz"}), "pool", "chess")
        assert all(match.fault or min(side.place for side in match.sides) == 1 for match in matches)


@given(torn(replies.distribution_page([3, 14, 15])))
def test_distribution_pages(page):
    with within_time(), contextlib.suppress(ShapeError):
        players = lichess.frequencies(page)
        assert min(players) >= 0 < sum(players)


@given(
    altered(replies.bga_page(0, 2))
    | torn(json.dumps(replies.bga_page(0, 2)))
    | torn(replies.bga_game_page())
    | torn("id,name,display_name_en\n49,yatzy,Yahtzee\n")
    | torn("game,snapshot,displayed_elo,players\nHex,2024-01,0,7\nHex,2024-01,1,8\n")
)
def test_saved_files(content):
    saved = Saved("hex", None, [])
    with within_time(), tempfile.TemporaryDirectory() as folder, contextlib.suppress(IngestError):
        Path(folder, "saved").write_bytes(content)
        saved.read(Path(folder))
        assert list(saved.loads()) or saved.games
