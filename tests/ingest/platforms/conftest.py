"""A loopback server, waits that take no time, and commands that can reach nothing else."""

import json
import shutil
import socket
import threading

import pytest

import ratings
from ingest.web import http
from tests.ingest.platforms.server import Server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that the client would have slept. No test here may look up any host but this one."""
    slept, lookup = [], socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return lookup(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setattr(http, "sleep", slept.append)
    monkeypatch.setenv("no_proxy", "*")
    for name in ("RATINGS_CONTACT", "RATINGS_HTTP_TIMEOUT", "LICHESS_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return slept


@pytest.fixture(autouse=True)
def _copied_database(db, empty_database):
    """Making the tables anew would be most of each test's time."""
    shutil.copy(empty_database, db)


@pytest.fixture
def servers():
    """Starts servers, and stops them after the test."""
    started = []

    def start():
        started.append(Server())
        threading.Thread(target=started[-1].serve_forever, args=(0.01,), daemon=True).start()
        return started[-1]

    yield start
    for server in started:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(servers):
    return servers()


@pytest.fixture
def attempt(cli, server):
    """Runs `ratings ingest ...` against the server."""
    return lambda *arguments: cli("ingest", *arguments, "--base-url", server.url, "--format", "json")


def counts(run):
    """A command's rows as pool: (read, added, duplicates, skipped), without the published tables."""
    found = {row.pop("pool"): tuple(row.values()) for row in json.loads(run.out)}
    return {pool: row for pool, row in found.items() if pool not in ("agt2021", "shepherd2026")}


@pytest.fixture
def pull(ingest, server):
    """Runs `ratings ingest ...` against the server, where it must succeed, and gives its counts."""
    return lambda *arguments: ingest(*arguments, "--base-url", server.url)


@pytest.fixture
def ingest(cli):
    """Runs `ratings ingest ...` as it is given, where it must succeed, and gives its counts."""

    def run(*arguments):
        result = cli("ingest", *arguments, "--format", "json")
        assert result.code == 0, result.err
        return counts(result)

    return run


@pytest.fixture
def samples(shared):
    return shared / "platforms" / "samples"


def query(text):
    """The rows of a query on the test's database, as tuples with None for null."""
    frame = ratings.sql(text).astype(object)
    return [tuple(row) for row in frame.where(frame.notna(), None).itertuples(index=False)]


def stored(table):
    """How many rows a table has."""
    return query(f"SELECT count(*) FROM {table}")[0][0]
