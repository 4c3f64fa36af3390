"""A call of each command, as typed and as written in Python, and the made-up files that the calls read.

Every call comes in two sizes. In its text, `{n}` is its own `size` or a hundred times that.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import ratings
from benchmarks import hand_histories, synthetic

GROWTH = 100
MATCHES = 1000  # in the small pool `club`
# These wait for a platform, at the pace that it allows. What they fetch is loaded as by `ingest file`.
ON_THE_WEB = ("ingest lichess", "ingest chesscom", "ingest fide", "ingest ogs", "ingest bga")


class Case(NamedTuple):
    """One call. With a `size` of None it has no input that could grow, and `large` stands in where a size is no count.

    `most` is its bound in seconds, on the small input and with its code compiled. A `lengthy` call is run less often.
    """

    command: str
    python: str
    size: int | None = MATCHES
    unit: str = "matches"
    large: int | None = None
    most: float | None = 2.0
    lengthy: bool = False

    def sized(self, text: str, factor: int) -> str:
        """Fill in the size of the small call, or with the factor `GROWTH` that of the large one."""
        size = self.large if self.large and factor > 1 else (self.size or 0) * factor
        return text.replace("{n}", str(size)).replace("{effort}", str(factor / GROWTH))


CASES = {
    "ingest": Case("ingest", "ingest()", None),
    "ingest sources": Case("ingest sources", "sources()", None),
    "ingest file": Case("ingest file ../club.csv --pool new", "ingest_file('../club.csv', pool='new')"),
    "ingest file, poker": Case(
        "ingest file ../hands.txt --pool new", "ingest_file('../hands.txt', pool='new')", 200, "hands"
    ),
    "ingest figures": Case(
        "ingest figures ../figures.csv --source new", "ingest_figures('../figures.csv', source='new')", 20, "games"
    ),
    "pools": Case("pools", "pools()"),
    "pools rename": Case("pools rename club new", "rename_pool('club', 'new')"),
    "pools drop": Case("pools drop club", "drop_pool('club')"),
    "pools merge": Case("pools merge club", "merge_players('club')"),
    "sql": Case("sql 'FROM standings'", "sql('FROM standings')"),
    "export": Case("export club out.csv", "export('club', 'out.csv')"),
    "rate": Case("rate club", "rate('club')"),
    "history": Case("history club p1 p2", "history('club', ['p1', 'p2'])"),
    "predict": Case("predict club", "predict('club')"),
    "spread": Case("spread club", "spread('club')"),
    "coinflip": Case("coinflip club --skill 0.5", "coinflip('club', 0.5)"),
    "verdict": Case("verdict club", "verdict('club')"),
    "verdict, a list": Case("verdict list", "verdict('list')", 500, "players"),
    "verdict, amounts": Case("verdict poker", "verdict('poker')", MATCHES, "hands"),
    "compare": Case("compare weight rating", "compare(['weight', 'rating'])", 20, "games"),
    "report": Case("report club", "report('club')", most=5),
    "study": Case("study", "study()", most=16, lengthy=True),
    "replicate": Case(
        "replicate --effort {effort}", "replicate(effort={effort})", 1, "% effort", most=None, lengthy=True
    ),
    "games": Case("games", "games()", None),
    "new-game": Case("new-game new.py", "new_game('new.py')", None),
    "check": Case("check ../game.py", "check('../game.py')", None),
    "perft": Case("perft reversi {n}", "perft('reversi', {n})", 8, "plies", large=10),
    "play": Case("play kalah random random --matches {n}", "play('kalah', ['random', 'random'], matches={n})", 10_000),
    "selfplay": Case("selfplay ur --matches {n}", "selfplay('ur', matches={n})", 100),
    "measure": Case("measure ur --method order --matches {n}", "measure('ur', 'order', matches={n})", 100),
    "sweep": Case(
        "sweep pig --vary target=20,40 --method order --matches {n}",
        "sweep('pig', {'target': [20, 40]}, method='order', matches={n})",
        100,
    ),
    "analyse": Case(
        "analyse hex --agent uct:iterations={n}", "analyse('hex', agent='uct:iterations={n}')", 1000, "iterations"
    ),
    # Pig has 1,206 positions to a target of 10, and a hundred times as many to 41.
    "solve": Case("solve pig:target={n}", "solve('pig:target={n}')", 10, "points", large=41),
    "train": Case("train ur --matches {n} --out out.npz", "train('ur', matches={n}, out='out.npz')", 100),
}


def write_inputs(folder: Path, factor: int, seed: int) -> None:
    """Write the files that the cases read, and a database with figures and the pools `club`, `list` and `poker`."""
    folder.mkdir()
    rng = np.random.default_rng([seed, factor])
    schedule = synthetic.pool(rng, 40 * factor, 2 * MATCHES // 40, 0, uneven=True, advantage=1)
    club = synthetic.drifting_pool(rng, schedule, rng.uniform(60, 250), rng.uniform(0.3, 3), threshold=40, advantage=30)
    synthetic.write_duels(folder / "club.csv", club)
    with (folder / "hands.txt").open("w") as file:
        file.writelines(stars for stars, _ in hand_histories.hands(200 * factor))
    games = [f"game {number}" for number in range(20 * factor)]
    figures = pd.DataFrame(
        {"game": games, "weight": rng.uniform(1, 5, len(games)), "rating": rng.normal(7, 1, len(games))}
    )
    figures.to_csv(folder / "figures.csv", index=False)
    ratings.new_game(folder / "game.py")

    listed = pd.DataFrame({"rating": rng.normal(1500, 180, 500 * factor), "games": rng.geometric(0.01, 500 * factor)})
    db = folder / "ratings.duckdb"
    ratings.ingest_file(folder / "club.csv", pool="club", db=db)
    ratings.ingest_file(listed.assign(player=listed.index.map("p{}".format)), pool="list", db=db)
    ratings.ingest_file(_heads_up(rng, 20 * factor, MATCHES * factor), pool="poker", db=db)
    ratings.ingest_figures(folder / "figures.csv", source="mine", db=db)


def _heads_up(rng: np.random.Generator, players: int, hands: int) -> pd.DataFrame:
    """Hands between two, with a row for each player's amount."""
    pairs = synthetic.random_pairs(rng, players, 2 * hands // players)
    won = rng.normal(0, 0.5, players)[pairs] @ [1, -1] + 5 * rng.standard_t(4, len(pairs))
    rows = {
        "hand": np.repeat(np.arange(len(pairs)), 2),
        "player": pairs.ravel(),
        "amount": np.outer(won, [1, -1]).ravel(),
    }
    return pd.DataFrame(rows).assign(player=lambda frame: frame["player"].map("p{}".format)).round(2)
