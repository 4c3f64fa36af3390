"""Damaged input gives batches or a clean error: never a traceback, and never a hang."""

import contextlib
import io
import random
import re
import signal

import pyarrow as pa
import pytest

from ingest.aliases import read_aliases, resolved
from ingest.errors import IngestError
from ingest.files import read_stream
from ingest.options import Options
from ingest.values.players import Screen
from tests.ingest.formats.poker import test_phh as phh
from tests.ingest.formats.poker.test_site_text import HANDS
from tests.ingest.formats.test_formats import FIDE, GAME, OTHER, PACKED, SGF, TEXTS, XML
from tests.ingest.formats.test_game_records import H9, RAW, TRF, TRIAL, backgammon

TRIES = 30
MOST_SECONDS = 5  # of processor time for one input; a sound reader takes milliseconds

LICHESS_TAGS = '[Site "https://lichess.org/abcdefgh"]\n[WhiteElo "1500?"]\n[TimeControl "180+2"]\n[Variant "Atomic"]\n'
PHH_TIME = 'year = 2024\ntime = 12:00:00\ntime_zone = "America/Toronto"\n'
TEXT_SAMPLES = {
    **TEXTS,
    "sides": 'date,white,black,result,length\n13/01/2024 10:00,a,"b, c",1-0,5\n3 Feb 2024,b,a,½-½,7\n',
    "players": "match,player,team,seat,score\n1,a,x,1,2.5\n1,b,y,2,3\n",
    "list": "name;rating;games\na;2.043,5;3\nb;1500;4\n",
    "pairs": "a b\nb c\n",
    "xml": '<?xml version="1.0"?><log><game winner="a"><loser>b</loser></game><game winner="b" loser="c"/></log>',
    "pgn": GAME + OTHER.replace("e4", "e4 {a} (1. d4)"),
    "lichess pgn": f'{LICHESS_TAGS}[UTCDate "2024.01.13"]\n[UTCTime "10:00:00"]\n{GAME}',
    "sgf": SGF,
    "playstrategy sgf": "(;GM[2]SZ[8]PC[https://playstrategy.org/abcdefgh]PB[b]PW[w]BR[1500?]HA[2]RE[1-0];B[aa])",
    "backgammon": backgammon(3, (0, 0, "B+1"), (0, 1, "W+4")),
    "fide": FIDE,
    "fide xml": XML,
    "trf": TRF,
    "h9": H9,
    "h9 by grades": re.sub(r"/[bw]\d?", "", H9).replace("h9", "h1"),
    "trial": TRIAL,
    "raw results": RAW,
    "phh": phh.hand() + PHH_TIME,
    "phhs": f"[1]\n{phh.hand(finishing_stacks=[60, 60, 50])}[2]\n{phh.hand(winnings=[60, 60, 0])}",
    **{f"site hand {number}": text for number, text in enumerate(HANDS)},
}
SAMPLES = PACKED | {name: text.encode() for name, text in TEXT_SAMPLES.items()}


def mutated(data, chance):
    """Damage one stretch of some bytes: drop it, cut there, repeat it, or put a sign or an extreme number there."""
    start = chance.randrange(len(data) + 1)
    end = start + chance.choice([0, 1, 2, 7])
    kind = chance.choice(["drop", "cut", "repeat", "sign", "number"])
    if kind == "cut":
        return data[:start]
    if kind == "number" and (numbers := list(re.finditer(rb"\d+", data))):
        start, end = chance.choice(numbers).span()
    replacements = {
        "drop": [b""],
        "repeat": [data[start:end] * 2, data[start:end] * 3000],
        "sign": [bytes([sign]) for sign in b'\n\r"\\[]{}(),;|<>-9 \xff'],
        "number": [b"0" * (end - start), b"9" * (end - start), b"9" * 20, b"9" * 5000, b"-1", b"1e999"],
    }
    return data[:start] + chance.choice(replacements[kind]) + data[end:]


def mutations(data, seed, tries=TRIES):
    chance = random.Random(seed)
    for _ in range(tries):
        damaged = mutated(data, chance)
        yield mutated(damaged, chance) if chance.random() < 0.3 else damaged


@contextlib.contextmanager
def within_time():
    """Fail a block that hangs. Processor time is counted, so a busy machine does not matter."""
    previous = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("the reader hangs"))
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def read(data):
    """Return the records in some bytes, converted to Python's values as a load's messages convert them."""
    records = []
    for item in read_stream(io.BytesIO(data), "sample", Options(players=("a", "b"))):
        if isinstance(item, pa.RecordBatch):
            batches = [kept for kept in Screen({})(item, "line") if isinstance(kept, pa.RecordBatch)]
            records += [record for batch in batches for record in batch.to_pylist()]
    return records


# A table with a row for each player is gathered by DuckDB, which takes long to start.
@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=pytest.mark.slow) if kind == "players" else kind for kind in SAMPLES]
)
def test_a_damaged_file(kind):
    assert read(SAMPLES[kind])
    for data in mutations(SAMPLES[kind], kind):
        with within_time():
            try:
                read(data)
            except IngestError as error:
                assert "sample" in str(error)


def test_a_damaged_list_of_aliases(tmp_path):
    path = tmp_path / "aliases.csv"
    for data in mutations(b'alias,player\na1,b2\nb2,"c, 3"\nd,\n', "aliases"):
        path.write_bytes(data)
        with within_time(), contextlib.suppress(IngestError):
            final = resolved(read_aliases(path))
            assert all(final.get(player, player) == player for player in final.values())


def test_a_long_chain_of_aliases_is_followed_once():
    with within_time():
        assert set(resolved([(f"p{number}", f"p{number + 1}") for number in range(30_000)]).values()) == {"p30000"}
