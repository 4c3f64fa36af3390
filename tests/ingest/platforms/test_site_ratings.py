"""The scale and the provisional mark of the ratings that come with matches."""

import pytest

from tests.ingest.formats.test_platform_files import duel, pgn
from tests.ingest.loading import put
from tests.ingest.platforms.conftest import query
from tests.ingest.platforms.replies import chesscom_game, lichess_export, lichess_game, ogs_game

RATINGS = "SELECT rating_scale, rating, provisional FROM matches JOIN participants USING (arrival) ORDER BY ALL"


def test_lichess_also_for_a_game_that_a_crawl_holds_back(server, pull):
    game = lichess_game(1, speed="ultraBullet", perf="ultraBullet")
    game["players"]["black"]["provisional"] = True
    server.on("/api/games/user/ann", lichess_export([game]))
    server.on("/api/games/user/bob", "")
    pull("lichess", "--crawl", "ann", "--players", 2)
    assert query(RATINGS) == [("lichess ultrabullet", 1500, True), ("lichess ultrabullet", 1600, False)]


def test_chesscom_without_games_against_its_coach(server, pull):
    coached = chesscom_game(2, rated=False, time_class="daily", pgn='[Event "Play vs Coach"]\n[Site "Chess.com"]\n')
    server.on("/player/ann/games/archives", {"archives": ["https://api.chess.com/pub/player/ann/games/2024/01"]})
    server.on("/player/ann/games/2024/01", {"games": [chesscom_game(1), coached]})
    assert pull("chesscom", "user", "ann") == {"chesscom/games": (2, 1, 0, 1)}
    assert query(RATINGS) == [("chesscom blitz", 1492, None), ("chesscom blitz", 1608, None)]


def test_ogs_without_uploaded_records(server, pull):
    played = ogs_game(1, source="play")
    for side, deviation in (("black", 160), ("white", 70)):
        played["historical_ratings"][side]["ratings"]["overall"]["deviation"] = deviation

    def page(request):
        games = [played, ogs_game(2, source="sgf")]
        results = [game for game in games if request.query.get("source") in (None, game["source"])]
        return {"count": len(results), "next": None, "results": results}

    server.on("/players/7/games/", page)
    pull("ogs", "user", "7")
    assert query(RATINGS) == [("ogs overall", 1650.5, False), ("ogs overall", 1700.5, True)]


def test_pgn_names_scales_as_the_platforms_do():
    lichess = {"Site": "https://lichess.org/", "TimeControl": "180+2"}
    scales = [
        (lichess | {"Event": "Rated Rapid game"}, "lichess rapid"),
        (lichess | {"Variant": "From Position"}, "lichess blitz"),
        (lichess | {"Variant": "King of the Hill"}, "lichess king-of-the-hill"),
        ({"Site": "Chess.com", "TimeControl": "540"}, "chesscom blitz"),
        ({"Site": "Chess.com", "TimeControl": "1/86400", "Variant": "Chess960"}, "chesscom chess960 daily"),
        ({"Site": "Leiden", "TimeControl": "180+2"}, None),
    ]
    put(pgn(*(duel("a", "b", **tags) for tags, _ in scales), duel("a", "b", Event="Play vs Coach")))
    assert query("SELECT rating_scale FROM matches ORDER BY arrival") == [(scale,) for _, scale in scales]


@pytest.mark.parametrize(
    "text",
    [
        pgn(duel("a", "b", WhiteElo="1500?", BlackElo="1620")),
        "(;GM[1]PB[a]PW[b]BR[1500?]WR[1620]HA[3]RE[B+R])",
        "(;GM[6]MI[length:1][game:0][ws:0][bs:0]PB[a]PW[b]BR[1500?]WR[1620.0]RE[B+1])",
    ],
)
def test_a_question_mark_is_a_provisional_rating(text):
    put(text)
    assert query("SELECT player, rating, provisional FROM results ORDER BY 1") == [("a", 1500, True), ("b", 1620, None)]
