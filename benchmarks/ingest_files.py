"""How fast files load, beside python-chess, zstandard and a bare DuckDB import."""

import itertools
import tempfile
import time
from pathlib import Path

import chess.pgn
import duckdb
import numpy as np
import zstandard

import ratings
from benchmarks.harness import Result, peak_memory, seconds

_TAGS = """[Event "Rated Blitz game"]
[Site "https://lichess.org/{0:08x}"]
[Date "2025.05.01"]
[Round "-"]
[White "player{1}"]
[Black "player{2}"]
[Result "{3}"]
[UTCDate "2025.05.01"]
[UTCTime "{4}"]
[WhiteElo "{5}"]
[BlackElo "{6}"]
[WhiteRatingDiff "-5"]
[BlackRatingDiff "+5"]
[ECO "C46"]
[Opening "Three Knights Opening"]
[TimeControl "300+3"]
[Termination "Normal"]

"""


def _write_pgn(path: Path, games: int) -> None:
    """Games laid out as in a Lichess dump, with clocks, and moves random enough to pack like real ones."""
    random = np.random.default_rng(1)
    moves = [f"{piece}{file}{rank}" for piece in ("", "N", "B", "Rx") for file in "abcdefgh" for rank in range(1, 9)]
    plies = [f"{move} {{ [%clk 0:0{tick // 60}:{tick % 60:02}] }}" for move in moves for tick in range(0, 300, 7)]
    with path.open("w") as file:
        for game in range(games):
            white, gap, first, second = random.integers([0, 1, 800, 800], [100_000, 50, 2400, 2400])
            result, tick = ("1-0", "0-1", "1/2-1/2")[game % 3], game // 40 % 86400
            clock = f"{tick // 3600:02}:{tick // 60 % 60:02}:{tick % 60:02}"
            chosen = enumerate(random.integers(len(plies), size=66).tolist())
            text = " ".join(f"{turn // 2 + 1}{'...' if turn % 2 else '.'} {plies[ply]}" for turn, ply in chosen)
            file.write(_TAGS.format(game, white, white + gap, result, clock, first, second) + f"{text} {result}\n\n")


def _write_csv(path: Path, matches: int) -> None:
    with duckdb.connect() as con:
        con.execute(
            f"""COPY (SELECT DATE '2000-01-01' + (i // 2000)::INT AS date, 'p' || hash(i) % 50000 AS player1,
                'q' || hash(i, 1) % 50000 AS player2, hash(i + 1) % 5 AS score1, hash(i + 2) % 5 AS score2
            FROM range({matches}) AS numbers(i)) TO ?""",
            [str(path)],
        )


def run(scale: float = 1.0) -> list[Result]:
    """Measure. At `scale` 1 the PGN has 300,000 games and the largest CSV ten million matches."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        databases = (folder / f"{number}.duckdb" for number in itertools.count())
        pgn, dump, small, large = (folder / file for file in ("a.pgn", "a.pgn.zst", "small.csv", "large.csv"))
        _write_pgn(pgn, round(300_000 * scale))
        with pgn.open("rb") as source, dump.open("wb") as target:
            zstandard.ZstdCompressor().copy_stream(source, target)
        _write_csv(small, round(1_000_000 * scale))
        _write_csv(large, round(10_000_000 * scale))

        def load(path: Path, repeats: int = 2) -> float:
            return seconds(lambda: ratings.ingest_file(path, pool="chess", db=next(databases)), repeats)

        def read_headers() -> None:
            with pgn.open() as file:
                while chess.pgn.read_headers(file):
                    pass

        def decompress() -> None:
            with zstandard.open(dump) as file:
                while file.read(1 << 20):
                    pass

        def bare_import() -> None:
            with duckdb.connect(next(databases)) as con:
                con.execute("CREATE TABLE matches AS FROM read_csv(?)", [str(large)])

        def ratio(name: str, top: float, bottom: float, **target: float) -> Result:
            return Result(name, top / bottom, note=f"{top:.2f} s over {bottom:.2f} s", **target)

        def processor_seconds_for_many() -> float:
            (many := folder / "many").mkdir()
            for number in range(round(10_000 * scale)):
                (many / f"{number}.csv").write_text(f"winner,loser\np{number % 200},q{number % 199}\n")
            start = time.process_time()
            load(many, 1)
            return time.process_time() - start

        peak = peak_memory("ingest", "file", large, "--pool", "p", "--db", next(databases))
        big = load(large, 1)
        return [
            ratio(
                "python-chess reading headers, over loading the PGN", seconds(read_headers, 1), load(pgn), at_least=6.5
            ),
            ratio("loading a .zst dump, over decompressing it", load(dump), seconds(decompress), at_most=6.5),
            ratio("loading a CSV, over a bare read_csv import", big, seconds(bare_import, 1), at_most=5),
            ratio("loading ten times the matches", big, load(small), at_most=12),
            Result("processor time, loading ten thousand small files", processor_seconds_for_many(), "s", at_most=5),
            Result("peak memory, loading the largest CSV", peak, "GB", at_most=2),
        ]
