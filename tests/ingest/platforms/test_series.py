"""Many tournaments at once."""

from tests.ingest.platforms.conftest import query, stored
from tests.ingest.platforms.replies import chesscom_game, lichess_game, ndjson
from tests.ingest.platforms.server import Answer


def test_a_teams_tournaments_are_fetched_until_they_are_over(server, attempt, ingest):
    arenas = [{"id": "Soon", "status": 10}, {"id": "Bad", "status": 30}, {"id": "Over", "status": 30}]
    server.on("/api/team/club/arena", ndjson(arenas))
    server.on("/api/team/club/swiss", *(ndjson([{"id": "Now", "status": s}]) for s in ("started", "finished")))
    server.on("/api/tournament/Bad/games", "<html>", ndjson([lichess_game(1)]))
    server.on("/api/tournament/Over/games", ndjson([lichess_game(2)]))
    server.on("/api/swiss/Now/games", ndjson([lichess_game(3)]), ndjson([lichess_game(3), lichess_game(4)]))
    run = attempt("lichess", "team", "club")
    assert run.code == 1 and "tournament/Bad" in run.err and stored("matches") == 2
    assert ingest() == {"lichess/team/club": (3, 2, 1, 0)}
    assert ingest() == {"lichess/team/club": (0, 0, 0, 0)}
    assert int(server.requests[0].query["max"]) > 100 and not server.asked("/api/tournament/Soon/games")
    assert query("SELECT details->>'$.gathered[*].route' FROM pools") == [(["team"],)]


def test_a_series_grows_and_finishes_an_arena_that_has_left_the_list(server, pull, ingest):
    def arenas(started, finished):
        named = [[{"id": key, "fullName": f"Hourly {key[1:]} Arena"} for key in keys] for keys in (started, finished)]
        return {"created": [], "started": named[0], "finished": named[1]}

    server.on("/api/tournament", arenas(["1Blitz"], ["1SuperBlitz"]), arenas([], ["2Blitz"]))
    server.on("/api/tournament/1Blitz/games", ndjson([lichess_game(1)]), ndjson([lichess_game(2), lichess_game(1)]))
    server.on("/api/tournament/2Blitz/games", ndjson([lichess_game(3)]))
    assert pull("lichess", "series", "Hourly Blitz", "--pool", "p") == {"p": (1, 1, 0, 0)}
    assert ingest() == {"p": (3, 2, 1, 0)}


def test_a_chesscom_arena_has_its_games_in_its_round(server, pull):
    server.on("/tournament/arena", {"status": "finished", "rounds": ["https://api.chess.com/pub/tournament/arena/1"]})
    server.on("/tournament/arena/1", {"games": [chesscom_game(1), chesscom_game(2)], "players": [{"username": "ann"}]})
    assert pull("chesscom", "tournament", "arena") == {"chesscom/games": (2, 2, 0, 0)}


def test_a_chesscom_tournament(server, attempt, ingest):
    path, address = "/tournament/open-1", "https://api.chess.com/pub/tournament/open-1"
    going_on = chesscom_game(9) | {"white": "https://api.chess.com/pub/player/ann"}
    server.on(path, {"status": "finished", "rounds": [f"{address}/2"]})
    server.on(f"{path}/1", {"groups": [f"{address}/1/1", f"{address}/1/2"]})
    server.on(f"{path}/2", {"groups": [f"{address}/2/1"]})
    server.on(f"{path}/1/1", Answer(status=404), {"games": [chesscom_game(1)]})
    server.on(f"{path}/1/2", {"games": [chesscom_game(2), going_on]})
    server.on(f"{path}/2/1", {"games": [chesscom_game(3)]})
    run = attempt("chesscom", "tournament", "open-1")
    assert run.code == 1 and "1 (unfinished)" in run.err and stored("matches") == 2
    assert ingest() == {"chesscom/games": (1, 1, 0, 0)}
    server.requests.clear()
    assert ingest() == {"chesscom/games": (0, 0, 0, 0)} and not server.requests
