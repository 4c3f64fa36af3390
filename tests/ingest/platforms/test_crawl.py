"""Crawls and clubs, on a small made-up site."""

import itertools
import json
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ratings
from benchmarks import made_up_site
from ingest.web import failures
from ingest.web.frontier import Frontier
from tests.ingest.platforms import sites
from tests.ingest.platforms.conftest import query, stored
from tests.ingest.platforms.replies import lichess_export, lichess_game
from tests.ingest.platforms.server import SILENCE, Answer

USER = "/api/games/user/"


@pytest.fixture(scope="module")
def world():
    return made_up_site.world(1, players=60, games=30)


def among(games, players):
    return set(games.index[games["white"].isin(players) & games["black"].isin(players)])


def newest(world, players, most):
    """The games that are among the `most` newest of any of the players."""
    games = world.games
    return games.loc[
        list({n for p in players for n in games.index[(games["white"] == p) | (games["black"] == p)][-most:]})
    ]


def numbers():
    """The stored matches, by their numbers in the world."""
    return {number for (number,) in query(r"SELECT regexp_extract(match_id, '\d+$')::INT FROM matches")}


def asked(server):
    return [int(r.path.removeprefix(f"{USER}p")) for r in server.requests if r.path.startswith(USER)]


def test_no_game_that_was_seen_between_fetched_players_is_lost(server, attempt, ingest, world):
    sites.as_lichess(server, world)
    run = attempt("lichess", "--crawl", "P3", "--players", 6, "--limit", 25)
    players = asked(server)
    assert run.code == 0 and players[0] == 3 and len(set(players)) == len(players) == 6
    seen = newest(world, players, 25)
    assert numbers() == among(seen, players) != set()
    assert run.err.index("6 players, with the newest 25 games") < run.err.index("1 of 6 players")
    ((details,),) = query("SELECT details FROM pools")
    assert details["gathered"][0]["outside"] == len(seen) - stored("matches")
    assert ingest() == {"lichess/crawl/p3": (0, 0, 0, 0)} and len(asked(server)) == 6


@pytest.mark.parametrize(
    ("words", "most"),
    [
        (["chesscom"], 10**6),
        (["ogs"], 1000),
        (["lichess", "--site", "playstrategy"], 1000),
        (["lichess", "--site", "lidraughts"], 500),
    ],
)
def test_each_site(server, pull, world, words, most):
    sites.as_lichess(server, world, words[-1]) if len(words) > 1 else getattr(sites, f"as_{words[0]}")(server, world)
    pull(*words, "--crawl", "p3", "--crawl", "p4", "--players", 4)
    shift = words == ["ogs"]
    players = {int(name.strip("P")) - shift for (name,) in query("SELECT DISTINCT player FROM results")}
    assert len(players | {3, 4}) == 4
    assert {number - shift for number in numbers()} == among(newest(world, players, most), players) != set()


def test_a_killed_crawl_goes_on_to_the_same_pool_and_grows_when_asked(server, pull, ingest, world):
    sites.as_lichess(server, world)
    ratings.ingest_lichess(crawl="p3", players=5, base_url=server.url, db="whole.duckdb")
    whole, order = ratings.sql("SELECT match_id FROM matches ORDER BY arrival", db="whole.duckdb"), asked(server)
    script = "from ingest.web import http; http.sleep = id; from ratings.cli.main import main; main()"
    path = f"{USER}p{order[2]}"
    server.on(path, lambda _: (process.kill(), SILENCE)[1], *server.routes[path])
    words = ["ingest", "lichess", "--crawl", "p3", "--players", "4", "--base-url", server.url]
    with subprocess.Popen([sys.executable, "-c", script, *words], stderr=subprocess.DEVNULL) as process:
        assert process.wait() == -9
    server.requests.clear()
    ingest()
    assert asked(server) == order[2:4]
    pull("lichess", "--crawl", "p3", "--players", 5)
    assert asked(server) == order[2:] and stored("sources") == 1
    assert ratings.sql("SELECT match_id FROM matches ORDER BY arrival").equals(whole)


def test_held_games_are_stored_once_and_outlast_a_run(server, pull, world):
    sites.as_lichess(server, world)
    pull("lichess", "--crawl", "p3", "--players", 2, "--limit", 25)
    first = query("FROM journals ORDER BY step")
    pull("lichess", "--crawl", "p3", "--players", 6, "--limit", 25)
    assert numbers() == among(newest(world, asked(server), 25), asked(server))
    assert stored("journals") == 6 and query("FROM journals ORDER BY step")[:2] == first
    assert query("SELECT length(state) < 200 FROM sources") == [(True,)]
    ratings.sources(forget=1)
    assert stored("journals") == 0


def test_further_seeds_span_an_open_arena(server, pull, attempt, world, monkeypatch):
    monkeypatch.setattr("ingest.web.crawl.PLAYERS_PER_SEED", 1)
    sites.as_lichess(server, world)
    arenas = [{"id": "elite", "nbPlayers": 99, "minRating": {"rating": 2200}}, {"id": "open", "nbPlayers": 9}]
    server.on("/api/tournament", {"finished": arenas}, "<html>")
    rows = [{"username": f"P{10 + i}", "rating": 2000 - 100 * i} for i in range(9)]
    server.on("/api/tournament/open/results", "\n".join(map(json.dumps, rows)))
    pull("lichess", "--crawl", "p3", "--players", 3)
    assert asked(server) == [3, 17, 14]
    run = attempt("lichess", "--crawl", "p4", "--players", 2)
    assert run.code == 0 and "no more seeds" in run.err


def game_of(number, white, black, **fields):
    players = {
        "white": {"user": {"name": white}},
        "black": {"user": {"name": black, "title": fields.pop("title", None)}},
    }
    return lichess_game(number, players=players, **fields)


def test_closed_accounts_odd_replies_bots_and_other_games_are_passed_over(server, attempt, ingest):
    opponents = ["Closed"] * 3 + ["Odd"] * 2 + ["Bob"]
    games = [game_of(number, "Ann", name) for number, name in enumerate(opponents)]
    games += [game_of(10 + i, "Ann", "Bot", title="BOT") for i in range(5)]
    games += [game_of(20 + i, "Ann", "Cy", variant="atomic", perf="atomic") for i in range(5)]
    server.on(f"{USER}ann", lichess_export(games))
    server.on(f"{USER}odd", "<html>")
    server.on(f"{USER}bob", "")
    run = attempt("lichess", "--crawl", "Ann", "--players", 2)
    assert json.loads(run.out) == [
        {"pool": "lichess/crawl/ann", "read": 11, "added": 1, "duplicates": 0, "skipped": 10}
    ]
    assert run.code == 0 and "closed is passed over" in run.err and "odd is passed over" in run.err
    ingest()
    assert [r.path.removeprefix(USER) for r in server.requests] == ["ann", "closed", "odd", "bob"]


def test_an_outage_stops_a_crawl_and_costs_no_player(server, attempt, ingest, world, monkeypatch):
    monkeypatch.setattr(failures, "IN_A_ROW", 2)
    sites.as_lichess(server, world)
    sound = dict(server.routes)
    server.routes |= {path: [Answer(status=503)] for path in sound if path != f"{USER}p3"}
    run = attempt("lichess", "--crawl", "p3", "--players", 3)
    assert run.code == 1 and "keeps failing" in run.err and len(players := set(asked(server))) == 3
    server.routes |= sound
    ingest()
    assert numbers() == among(newest(world, players, 1000), players)


def test_a_site_that_gives_404_for_everyone_stops_a_club_and_costs_no_member(server, attempt, pull):
    members = [f"m{number}" for number in range(8)]
    server.on("/api/team/club/users", "\n".join(json.dumps({"id": member}) for member in members))
    run = attempt("lichess", "club", "club")
    assert run.code == 1 and "RATINGS_CONTACT" in run.err and "LICHESS_TOKEN" in run.err
    assert len(server.requests) == 1 + failures.IN_A_ROW
    games = [game_of(number, *pair) for number, pair in enumerate(itertools.combinations(members, 2))]
    for member in members:
        server.on(USER + member, lichess_export([game for game in games if f'"{member}"' in json.dumps(game)]))
    pull("lichess", "club", "club")
    assert stored("matches") == 28


def test_a_member_is_asked_for_again_after_a_404_but_not_after_a_410(server, pull, ingest):
    server.on("/api/team/club/users", "\n".join(json.dumps({"id": member}) for member in ("ann", "bob", "cy")))
    server.on(f"{USER}ann", lichess_export([lichess_game(1)]))
    server.on(f"{USER}bob", Answer(status=404), "")
    server.on(f"{USER}cy", Answer(status=410))
    pull("lichess", "club", "club")
    ingest()
    assert stored("matches") == 1 and len(server.asked(f"{USER}cy")) == 1


def test_a_team_too_large_for_the_sites_list_gets_a_warning(server, attempt):
    server.on("/api/team/club/users", "\n".join(json.dumps({"id": f"m{number}"}) for number in range(5000)))
    server.on(f"{USER}m0", "")
    run = attempt("lichess", "club", "club", "--players", 1)
    assert run.code == 0 and "5,000 members who joined last" in run.err


def test_a_crawl_waits_out_a_429(server, pull, world, waits):
    sites.as_lichess(server, world)
    server.on(f"{USER}p3", Answer(status=429), *server.routes[f"{USER}p3"])
    pull("lichess", "--crawl", "p3", "--players", 3)
    assert waits[0] >= 60 and len(waits) == 4 and len(set(asked(server))) == 3


def test_a_bad_month_of_a_fetched_player_is_made_good(server, attempt, ingest, world):
    sites.as_chesscom(server, world)
    ratings.ingest_chesscom(crawl="p3", players=2, base_url=server.url, db="whole.duckdb")
    path = server.requests[-2].path
    server.on(path, Answer(status=404), *server.routes[path])
    run, whole = (
        attempt("chesscom", "--crawl", "p3", "--players", 2),
        len(ratings.sql("FROM matches", db="whole.duckdb")),
    )
    assert run.code == 1 and path in run.err and 0 < stored("matches") < whole
    ingest()
    assert stored("matches") == whole


@pytest.mark.parametrize("site", ["lichess", "chesscom", "ogs"])
def test_a_misspelt_seed_is_an_error_and_is_not_remembered(server, attempt, site):
    server.on("/players/", {"results": []})
    run = attempt(site, "--crawl", "nobody")
    assert run.code == 1 and "nobody" in run.err and stored("sources") == stored("pools") == 0


def test_a_crawl_that_runs_dry_says_so(server, attempt):
    server.on(f"{USER}ann", lichess_export([lichess_game(1)]))
    server.on(f"{USER}bob", lichess_export([lichess_game(1)]))
    run = attempt("lichess", "--crawl", "ann", "--players", 5)
    assert run.code == 0 and "after 2 of 5 players" in run.err and stored("matches") == 1


@pytest.mark.parametrize("site", ["lichess", "chesscom"])
def test_a_club_is_the_games_among_its_members(server, pull, world, site):
    getattr(sites, f"as_{site}")(server, world)
    assert list(pull(site, "club", "Club")) == [f"{site}/club/club"]
    most = 1000 if site == "lichess" else 10**6
    assert numbers() == among(newest(world, world.members, most), world.members)


@pytest.mark.slow
def test_the_verdict_and_the_report_tell_of_the_crawl(server, pull, world):
    sites.as_lichess(server, world)
    pull("lichess", "--crawl", "p3", "--players", 8, "--rated", "--pool", "p")
    pull("lichess", "team", "club", "--pool", "chess")
    (row,) = ratings.verdict("p", reference="chess", method="elo-fit", min_games=1).itertuples()
    assert row.verdict != "chance" and any("crawl, whose spread errs low" in text for text in row.cautions)
    ratings.report("p", out="out", reference="chess")
    page = Path("out/index.html").read_text()
    assert "How it was gathered: a crawl" in page and "(p3), with --rated. It fetched 8 players" in page


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "say what to pull"),
        (["user", "ann", "--crawl", "bob"], "a source of its own"),
        (["user", "ann", "--players", 5], "--players applies to"),
        (["--crawl", "ann", "--players", 1], "at least 2"),
        (["--crawl", " "], "needs a player's name"),
        (["--crawl", "ann", "--sample", 0.5], "--sample applies to a dump"),
        (["dump", "2024-01", "--sample", 5], "at most 1"),
        (["team", "t", "--site", "lidraughts"], "not known to list"),
    ],
)
def test_bad_usage_asks_nothing(server, attempt, words, message):
    run = attempt("lichess", *words)
    assert (run.code, server.requests) == (2, []) and message in run.err


@pytest.mark.parametrize(("fuzz", "slope"), [(60, 0.9), (10**6, 0)])
def test_the_players_span_the_site_from_a_seed_at_its_edge(fuzz, slope):
    world = made_up_site.world(2, players=1500, games=40, fuzz=fuzz)
    white, black, _, first, second = (world.games[name].to_numpy() for name in world.games.columns[:5])
    frontier, player = Frontier(), str(np.argsort(world.skills)[-100])
    for _ in range(100):
        at, other = white == int(player), black == int(player)
        games = itertools.chain(
            *(
                zip(a[m], b[m].astype(str), c[m], strict=True)
                for a, b, c, m in ((first, black, second, at), (second, white, first, other))
            )
        )
        frontier.add(player, [(float(x), name, float(y)) for x, name, y in games])
        player = frontier.best(())
    assert statistics.stdev(frontier.ratings()) == pytest.approx(300, rel=0.2)
    assert frontier.pairing() == pytest.approx(slope, abs=0.08)
    assert frontier.site_rating_sd() == pytest.approx(300, rel=0.15)


RATING = st.none() | st.integers(0, 3000)


@given(st.lists(st.lists(st.tuples(RATING, st.sampled_from("abcdef"), RATING), max_size=5), max_size=6))
def test_the_next_player_is_an_opponent_who_was_not_fetched(lists):
    frontier, player, met = Frontier(), "seed", set()
    for games in lists:
        frontier.add(player, games)
        met |= {name for _, name, _ in games}
        player = frontier.best({"f"})
        assert player in (met - {"f", *frontier.fetched} or {None})
        if player is None:
            break
