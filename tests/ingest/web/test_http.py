"""The HTTP layer, against every fault that a server can show."""

import contextlib
import email.utils
import time

import pytest
import requests

from ingest.errors import IngestError
from ingest.platforms.registry import SITES
from ingest.web import http
from ingest.web.download import Download
from ingest.web.http import ATTEMPTS, Client, without_secrets
from tests.ingest.platforms.replies import lichess_top
from tests.ingest.platforms.server import HANG_UP, SILENCE, Answer

BODY = bytes(range(256)) * 1000


@pytest.fixture
def client(server):
    with contextlib.closing(Client(SITES["lichess"]._replace(pause=0), server.url)) as client:
        yield client


def test_default_addresses():
    assert {name: site.base for name, site in SITES.items()} == {
        "lichess": "https://lichess.org",
        "lichess-dumps": "https://database.lichess.org",
        "playstrategy": "https://playstrategy.org",
        "lidraughts": "https://lidraughts.org",
        "chesscom": "https://api.chess.com/pub",
        "fide": "https://ratings.fide.com/download",
        "ogs": "https://online-go.com/api/v1",
        "bga": "https://en.boardgamearena.com",
    }


def test_the_user_agent_names_the_program_and_a_contact(server, monkeypatch):
    monkeypatch.setenv("RATINGS_CONTACT", "me@example.org")
    server.on("/a", "ok")
    Client(SITES["chesscom"], server.url).get(server.url + "/a")
    agent = server.requests[0].headers["User-Agent"]
    assert agent.startswith("chance-skill/") and "contact: me@example.org" in agent and "Mozilla" not in agent


def test_requests_are_paced(server, waits):
    server.on("/a", "ok")
    client = Client(SITES["bga"]._replace(pause=1000), server.url)
    for _ in range(3):
        client.get(client.url("/a"))
    assert waits == pytest.approx([1000, 1000], rel=0.1)


@pytest.mark.parametrize(
    "fault",
    [Answer(status=500), Answer(status=503), HANG_UP, SILENCE, Answer(BODY, cut=9), Answer(BODY, cut=9, stall=True)],
)
def test_a_passing_fault_is_retried(server, waits, monkeypatch, fault):
    monkeypatch.setenv("RATINGS_HTTP_TIMEOUT", "0.5")
    server.on("/a", fault, BODY)
    assert Client(SITES["ogs"]._replace(pause=0), server.url).get(server.url + "/a").body == BODY
    assert waits[0] == 1


def test_retries_are_bounded(server, client, waits):
    server.on("/a", Answer(status=502))
    with pytest.raises(IngestError, match=r"/a: HTTP 502, after 4 attempts\. Try again later"):
        client.get(client.url("/a"))
    assert (len(server.requests), waits) == (ATTEMPTS, [1, 2, 4])


@pytest.mark.parametrize(
    ("site", "asked", "wait"),
    [("lichess", None, 60), ("lichess", "5", 60), ("lichess", "90", 90), ("chesscom", None, 10), ("ogs", "soon", 30)],
)
def test_each_platforms_rule_for_429(server, waits, site, asked, wait):
    server.on("/a", Answer(status=429, headers={"Retry-After": asked} if asked else {}), "ok")
    client = Client(SITES[site], server.url)
    assert client.get(client.url("/a")).body == b"ok"
    assert waits[0] == wait and client.pause >= 2 * SITES[site].pause


def test_retry_after_may_be_a_date(server, client, waits):
    server.on("/a", Answer(status=503, headers={"Retry-After": email.utils.formatdate(time.time() + 500)}), "ok")
    client.get(client.url("/a"))
    assert 400 < waits[0] <= 500


def test_a_site_that_wants_a_long_wait_is_left_alone(server, client, waits):
    server.on("/a", Answer(status=429, headers={"Retry-After": "86400"}))
    with pytest.raises(IngestError, match="wait of 86,400 s"):
        client.get(client.url("/a"))
    with pytest.raises(IngestError, match="keeps refusing"):
        client.get(client.url("/b"))
    assert (len(server.requests), waits) == (1, [])


@pytest.mark.parametrize(
    ("status", "advice"),
    [(404, "Check the name"), (403, "RATINGS_CONTACT"), (401, "LICHESS_TOKEN"), (304, "HTTP 304"), (206, "HTTP 206")],
)
def test_a_refusal_is_not_retried(server, client, status, advice):
    server.on("/a", Answer(status=status))
    with pytest.raises(IngestError, match=advice):
        client.get(client.url("/a"))
    assert len(server.requests) == 1


def test_limits_on_redirects_and_size(server, client, monkeypatch):
    server.on("/loop", Answer(status=302, headers={"Location": "/loop"}))
    with pytest.raises(IngestError, match="redirects more than 5"):
        client.get(client.url("/loop"))
    monkeypatch.setattr(http, "MAX_REPLY", 1000)
    server.on("/big", BODY)
    with pytest.raises(IngestError, match="larger than the limit"):
        client.get(client.url("/big"))


def test_a_token_is_sent_but_never_stored_or_printed(server, attempt, monkeypatch, db):
    monkeypatch.setenv("LICHESS_TOKEN", "lip_s3cret")
    server.on("/api/player/top/100/blitz", Answer(status=500), lichess_top())
    server.on("/api/player/top/100/rapid", Answer(status=401))
    run = attempt("lichess", "leaderboard", "blitz", "rapid")
    assert {request.headers["Authorization"] for request in server.requests} == {"Bearer lip_s3cret"}
    assert run.code == 1 and "s3cret" not in run.out + run.err and b"s3cret" not in db.read_bytes()


def test_a_token_goes_to_no_other_site(server, servers, client, monkeypatch):
    monkeypatch.setenv("LICHESS_TOKEN", "lip_s3cret")
    other = servers()
    other.on("/a", "ok")
    server.on("/a", Answer(status=302, headers={"Location": other.url + "/a"}))
    assert client.get(client.url("/a")).body == b"ok"
    assert "Authorization" not in other.requests[0].headers
    for base, sent in (("https://lichess.org", True), ("https://mirror.example", False), ("http://lichess.org", False)):
        unsent = requests.Request("GET", base + "/a").prepare()
        assert ("Authorization" in Client(SITES["lichess"], base)._authorise(unsent).headers) == sent


def test_netrc_never_logs_in_to_a_platform(server, client, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password pw\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    server.on("/a", "ok")
    client.get(client.url("/a"))
    assert "Authorization" not in server.requests[0].headers


def test_secrets_are_cut_from_addresses():
    assert without_secrets("https://me:pw@h/a?gid=1&access_token=x&X-Amz-Signature=y&api_key=z&author=b") == (
        "https://h/a?gid=1&access_token=***&X-Amz-Signature=***&api_key=***&author=b"
    )


def test_a_secret_is_known_by_its_name_or_by_its_looks():
    assert without_secrets(
        "https://h/a?code=1&sid=x&t=eyJhbGciOiJIUzI1NiJ9&file=spring_league_2024.csv&page=2#token=y"
    ) == ("https://h/a?code=***&sid=***&t=***&file=spring_league_2024.csv&page=2#token=***")


def ranged(request, etag='"1"'):
    start = int(request.headers["Range"].removeprefix("bytes=")[:-1])
    return Answer(BODY[start:], 206, {"ETag": etag, "Content-Range": f"bytes {start}-{len(BODY) - 1}/{len(BODY)}"})


def test_a_download_goes_on_where_it_broke(server, client):
    server.on("/a", Answer(BODY, headers={"ETag": '"1"'}, cut=140_000), Answer(status=503), ranged)
    with Download(client, client.url("/a")) as download:
        assert download.read() == BODY
    assert server.requests[-1].headers["Range"] not in (None, "bytes=0-")


def test_a_download_without_ranges_starts_again(server, client):
    server.on("/a", Answer(BODY, cut=140_000), BODY)
    with Download(client, client.url("/a")) as download:
        assert download.read() == BODY


@pytest.mark.parametrize("second", [lambda request: ranged(request, '"2"'), BODY[::-1], BODY[:100]])
def test_parts_of_two_files_are_never_joined(server, client, second):
    server.on("/a", Answer(BODY, headers={"ETag": '"1"'}, cut=140_000), second)
    with Download(client, client.url("/a")) as download:
        for _ in range(2):
            with pytest.raises(IngestError, match="changed while it was read"):
                download.read()
