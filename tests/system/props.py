"""The small made-up files that the manual's examples take for granted."""

from pathlib import Path

import numpy as np
import pandas as pd
import zstandard

from benchmarks.made_up_lists import played_list
from tests.ingest.formats.poker.test_site_text import GG
from tests.ingest.formats.test_game_records import RAW, TRIAL

NAMES = ["Spain", "Brazil", "Japan", *(f"Team {letter * 3}" for letter in "ABCDEFGHIJKLM")]
PGN = '[White "Anand,V"]\n[Black "Celo"]\n[Result "1-0"]\n[Date "2024.03.0{}"]\n\n1. e4 1-0\n'
HAND = """variant = "NT"
antes = [0, 0]
blinds_or_straddles = [1, 2]
min_bet = 2
starting_stacks = [{stack}, {stack}]
actions = ["d dh p1 ????", "d dh p2 ????", "p2 f"]
players = {players}
"""


def results():
    """320 dated matches among 16 players of unequal skill."""
    rng = np.random.default_rng(0)
    home, away = np.array([rng.choice(len(NAMES), 2, replace=False) for _ in range(320)]).T
    won = rng.random(320) < 1 / (1 + np.exp((home - away) / 4))
    table = {"Played": pd.date_range("2024-01-01", periods=320), "Home": np.take(NAMES, home)}
    return pd.DataFrame(table | {"Away": np.take(NAMES, away), "Result": np.where(won, "1-0", "0-1")})


def rating_list():
    """The ratings of 300 players of unequal skill, with their games."""
    ladder = played_list(np.random.default_rng(0), 200, players=300, games=40, unevenness=0.5)
    return pd.DataFrame({"Name": [f"Player {n}" for n in range(300)], "Elo": ladder.ratings, "Games": ladder.games})


def write_props(folder: Path):
    rng = np.random.default_rng(0)
    files = {
        "results.csv": results().to_csv(index=False),
        "ladder.csv": rating_list().to_csv(index=False),
        "weights.csv": "Game,Weight,Votes\nGo,3.9,1500\nOthello,2.1,520\nChess,3.7,2500\nYahtzee,1.2,1400\n",
        "spreads.csv": "game,spread,players\nTakeaway,180,900\nRaffle,15,400\n",
        "tally.csv": "player,rival,wins,losses\nAnn,Bob,3,1\n",
        "games/one.pgn": PGN.format(1),
        "2024.pgn.zst": zstandard.compress(PGN.format(2).encode()),
        "results/hex/raw_results.csv": RAW,
        "trials/uct-first/1.trl": TRIAL,
        "ann/hands.txt": GG,
        "bob/hands.txt": GG.replace("Hero", "3c").replace("1a", "Hero").replace("#OM105", "#OM106"),
        **{
            f"hands/{hand}.phh": HAND.format(stack=200 + hand, players=rng.choice(NAMES[:6], 2, False).tolist())
            for hand in range(60)
        },
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
