"""Remembered sources, files by address, and a bare `ratings ingest`."""

import gzip

import duckdb
import pytest

import ratings
from ingest.errors import IngestError
from ingest.platforms import lichess
from ingest.platforms.url import check_address
from ingest.web import http
from tests.ingest.platforms.conftest import counts, query, stored
from tests.ingest.platforms.replies import lichess_export, lichess_game, lichess_top
from tests.ingest.platforms.server import Answer, tagged

BLITZ, RAPID = "/api/player/top/100/blitz", "/api/player/top/100/rapid"
PAGE = "<html><table><tr><th>Who<th>Elo<tr><td>Ann<td>2,043<tr><td>Bob<td>1,900</table></html>"
RESULTS = "winner,loser\nAnn,Bob\nBob,Cy\n"


def test_one_failing_source_does_not_stop_the_others(server, pull, cli):
    server.on(BLITZ, lichess_top(), Answer(status=500))
    server.on(RAPID, lichess_top("rapid"), lichess_top("rapid", (2000, 1900, 1800)))
    pull("lichess", "leaderboard", "blitz", "rapid")
    run = cli("ingest", "--format", "json")
    assert run.code == 1 and "error: lichess leaderboard blitz:" in run.err and "agt2021" in run.out
    assert counts(run) == {"lichess/leaderboard/rapid": (3, 3, 0, 0)}
    with pytest.raises(ratings.SourceError) as failure:
        ratings.ingest()
    assert list(failure.value.rows.iloc[-1]) == ["lichess/leaderboard/rapid", 3, 0, 3, 0]


def test_no_connection_is_held_while_downloading(server, pull, db, monkeypatch):
    monkeypatch.setattr(lichess, "PAGE", 2)
    db.unlink()
    export, seen = lichess_export([lichess_game(i) for i in range(3)]), []

    def answer(request):
        if db.exists():
            with duckdb.connect(db, config={"threads": 1}) as con:  # refused if the run has it open
                seen.append(con.sql("SELECT count(*) FROM matches").fetchall()[0][0])
        return export(request)

    server.on("/api/games/user/ann", answer)
    pull("lichess", "user", "ann")
    assert seen == [2, 3]


def test_ctrl_c_keeps_whole_pages(server, ingest, monkeypatch):
    def interrupt(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(lichess, "PAGE", 2)
    server.on("/api/games/user/ann", lichess_export([lichess_game(i) for i in range(3)]))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(http, "sleep", interrupt)
        patch.setattr(http.time, "monotonic", lambda: 0.0)
        ratings.ingest_lichess("user", "ann", base_url=server.url)
    assert stored("matches") == 2
    assert ingest() == {"lichess/games": (1, 1, 0, 0)}


def test_sources_are_listed_and_forgotten(server, pull, rows, cli, ingest):
    server.on(BLITZ, lichess_top())
    for _ in range(2):
        pull("lichess", "leaderboard", "blitz")
    (source,) = rows("ingest", "sources")
    assert (source["id"], source["source"], source["pools"]) == (
        1,
        "lichess leaderboard blitz",
        "lichess/leaderboard/blitz",
    )
    assert cli("ingest", "sources", "--forget", 2).code == 2
    assert rows("ingest", "sources", "--forget", 1) == []
    assert ingest() == {} and stored("ratings") == 2


def test_sources_follow_a_renamed_pool_and_go_with_a_dropped_one(server, pull, ingest):
    games = [lichess_game(1)]
    server.on("/api/games/user/ann", lichess_export(games))
    pull("lichess", "user", "ann")
    ratings.rename_pool("lichess/games", "mine")
    games.append(lichess_game(2))
    assert ingest() == {"mine": (1, 1, 0, 0)}
    ratings.drop_pool("mine")
    assert ingest() == {}
    assert pull("lichess", "user", "ann") == {"lichess/games": (2, 2, 0, 0)}


def test_a_pools_aliases_apply_to_pulls(server, pull, tmp_path):
    (tmp_path / "a.csv").write_text("winner,loser\nAnna,Cy\n")
    ratings.ingest_file("a.csv", pool="chess", aliases={"Ann": "Anna"})
    server.on("/api/games/user/ann", lichess_export([lichess_game(1)]))
    pull("lichess", "user", "ann", "--pool", "chess")
    assert query("SELECT DISTINCT player FROM results ORDER BY 1") == [("Anna",), ("Bob",), ("Cy",)]


def test_options_before_the_subcommand_are_refused(server, attempt):
    assert attempt("--db", "other.duckdb", "fide").code == 2 and server.requests == []


def test_a_rating_table_on_a_page(server, ingest):
    server.on("/ladder", tagged(PAGE))
    assert ingest("file", server.url + "/ladder", "--pool", "club", "--column", "player=Who") == {"club": (2, 2, 0, 0)}
    assert ingest() == {"club": (0, 0, 0, 0)}
    server.on("/ladder", tagged(PAGE.replace("2,043", "2,050"), "2"))
    ratings.rename_pool("club", "ladder")
    assert ingest() == {"ladder": (2, 2, 0, 0)}
    assert query("SELECT rating FROM ratings WHERE player = 'Ann' ORDER BY as_of") == [(2043,), (2050,)]
    assert list(ratings.sources()["pools"]) == ["ladder"]


def test_pages_of_one_list_are_refreshed_together(server, ingest):
    server.on("/1", tagged("player,rating\nAnn,2000\n"))
    server.on("/2", tagged("player,rating\nBob,1500\n"))
    assert ingest("file", server.url + "/1", server.url + "/2", "--pool", "club") == {"club": (2, 2, 0, 0)}
    server.on("/2", tagged("player,rating\nBob,1510\n", "2"))
    assert ingest() == {"club": (2, 2, 0, 0)}
    assert query("SELECT count(*) FROM ratings GROUP BY as_of") == [(2,), (2,)]


def test_an_address_that_has_changed_is_named_and_holds_up_no_other(server, ingest, cli):
    for name in ("cut", "grown"):
        server.on(f"/{name}", RESULTS)
        ingest("file", f"{server.url}/{name}", "--pool", name, "--decimal", ".", "--replace")
    server.on("/cut", "".join(RESULTS.splitlines(keepends=True)[:-1]))
    server.on("/grown", RESULTS + "Ann,Bob\n")
    run = cli("ingest")
    assert run.code == 1 and f"ratings ingest file {server.url}/cut --pool cut --decimal ." in run.err
    assert query("SELECT pool, count(*) FROM matches GROUP BY pool ORDER BY pool") == [("cut", 2), ("grown", 3)]


def test_a_growing_file(server, ingest, db):
    db.unlink()
    server.on("/old", Answer(status=301, headers={"Location": "/r.gz"}))
    server.on("/r.gz", *(gzip.compress(text.encode()) for text in (RESULTS, RESULTS, RESULTS + "Ann,Bob\n")))
    ratings.ingest_file(server.url + "/old", pool="club", dry_run=True)
    assert not db.exists()
    assert ingest("file", server.url + "/old", "--pool", "club") == {"club": (2, 2, 0, 0)}
    assert ingest() == {"club": (3, 1, 2, 0)}


@pytest.mark.parametrize(
    "answer",
    [Answer(RESULTS.encode(), cut=21), gzip.compress(RESULTS.encode())[:-6], "<html>Oops</html>", Answer(status=404)],
)
def test_a_bad_download_stores_nothing(server, cli, answer):
    server.on("/r.csv", answer)
    run = cli("ingest", "file", server.url + "/r.csv", "--pool", "club")
    assert run.code == 1 and "/r.csv" in run.err and stored("matches") == stored("sources") == 0


def test_an_endless_download_is_refused(server, cli):
    server.on("/r.gz", gzip.compress(RESULTS.encode()) + gzip.compress(b"a" * 2**20) * 1000)
    run = cli("ingest", "file", server.url + "/r.gz", "--pool", "club")
    assert run.code == 1 and "line longer than" in run.err


def test_an_address_with_a_secret_is_used_but_not_kept(server, cli, db):
    server.on("/r.csv", Answer(status=500), RESULTS)
    run = cli("ingest", "file", server.url.replace("//", "//me:s3cret@") + "/r.csv?token=s3cret", "--pool", "club")
    assert (
        run.code == 0
        and server.requests[-1].query == {"token": "s3cret"}
        and server.requests[-1].headers["Authorization"]
    )
    assert "s3cret" not in run.out + run.err and b"s3cret" not in db.read_bytes() and stored("sources") == 0


def test_no_value_of_an_address_that_is_not_remembered_is_kept(server, cli, db):
    pages = [f"{server.url}/r.csv?token=a&who=private{page}" for page in (1, 2)]
    for added in (4, 0):
        server.on("/r.csv", RESULTS, "winner,loser\nDi,Ann\nCy,Di\n")
        run = cli("ingest", "file", *pages, "--pool", "club")
        assert run.code == 0 and "private" not in run.out + run.err and b"private" not in db.read_bytes()
        assert query("SELECT sum(added) FROM (FROM ingests ORDER BY ingest_id DESC LIMIT 2)") == [(added,)]


def test_an_address_keeps_the_name_that_an_earlier_release_stored(server, cli, monkeypatch):
    server.on("/r.csv", RESULTS)
    address = f"{server.url}/r.csv?token=a&code=private&page=2"
    with monkeypatch.context() as earlier:
        earlier.setattr("ingest.platforms.url.origin_name", lambda *_: address.replace("token=a", "token=***"))
        ratings.ingest_file(address, pool="club")
    run = cli("ingest", "file", address, "--pool", "club")
    assert run.code == 0 and "private" not in run.out + run.err and stored("matches") == 2


def test_board_game_arena_is_no_ordinary_address():
    with pytest.raises(IngestError, match="terms forbid"):
        check_address("https://en.BoardGameArena.com/gamepanel?game=hex")
    assert check_address("https://example.org/boardgamearena.com") is None
