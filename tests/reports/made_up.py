"""A database of made-up measures in the shapes that a study stores, so that no test has to play for them."""

import numpy as np
import pandas as pd

import ratings
from ratings.benchmark.diluted_chess import ChessCurve
from ratings.loading.published import published_measures
from ratings.stats.curves import Curve
from ratings.store.database import writing
from ratings.store.measures import Key, measured, save_measures
from ratings.verdicts.decide import decide
from ratings.verdicts.reference import published_spreads
from ratings.verdicts.rows import verdict_row
from ratings_data.catalogue import Family, Ranks, measure_names
from reports.ranking.method_info import ONE_PLY
from simulate.estimates import Estimate
from simulate.games import game_names

HUMAN = {row.key.game: row.estimate.value for row in published_spreads("shepherd2026")}
NAMES = {"<script>$x^$": "<b>$\\bad$", "=1+1": "50%_&", "'; DROP": "../柯洁-é"}  # of pools, with their games
SKILL = [name for name in measure_names(Family.SELFPLAY, ranks=Ranks.SKILL) if name not in ("forecast", "choice-share")]
CHANCE = measure_names(Family.SELFPLAY, ranks=Ranks.CHANCE)
SHARES = np.linspace(0, 1, 5)
CHESS_CURVE = [4, 38, 85, 150, 249]


def row(game, method, value, half_width=0.0, setting="", **details):
    """Make a measure from self-play."""
    pool, unit = (f"selfplay/{game}", "players") if method == "selfplay-spread" else (None, "matches")
    ends = (None, None) if value is None else (value - half_width, value + half_width)
    command = f"ratings measure {game} --method {method} --seed 1 --matches 2000"
    estimate = Estimate(value, *ends, 64 if pool else 2000, {"unit": unit, **details})
    return measured(Key(game, pool, method, setting, "selfplay"), estimate, {"seed": 1}, command)


def store(db, rows):
    with writing(db) as con:
        save_measures(con, rows)


def verdicts():
    """Yield the verdict on each published game, against a made-up curve of chess."""
    curves = [ChessCurve(Curve(SHARES, np.array(CHESS_CURVE, float)), 0.03, 0.25)]
    for spread in published_spreads("shepherd2026"):
        verdict = decide(spread.key.game, "published", spread.estimate, spread.key.method, curves, [], "made up")
        key = spread.key._replace(method="chess-share")
        yield verdict_row(key, verdict, {"seed": 1}, "ratings verdict shepherd2026")


def load_matches(db, pool, game, players=40, matches=600):
    rng = np.random.default_rng(len(pool))
    skills, pairs = rng.normal(size=players), np.array([rng.choice(players, 2, False) for _ in range(matches)])
    upset = skills[pairs[:, 0]] - skills[pairs[:, 1]] < rng.logistic(size=matches)
    pairs[upset] = pairs[upset, ::-1]
    ratings.ingest_file(pd.DataFrame(pairs, columns=["winner", "loser"]).map("p{}".format), pool=pool, game=game, db=db)


def full_study(db, with_curves=("agram",)):
    """Store a row for every game and method. The games `with_curves` also get a pool, and details to draw."""
    ratings.ingest(db=db)
    rng, rows = np.random.default_rng(0), list(verdicts())
    for game in game_names():
        skill = HUMAN.get(game, rng.uniform(5, 200)) / 300
        for method in (*SKILL, *CHANCE):
            scale = {"selfplay-spread": 500, "ladder": 150}.get(method, 1)
            value = scale * np.clip((1 - skill if method in CHANCE else skill) + rng.normal(0, 0.12), 0.04, 0.95)
            drawn = _curve(method, value) if game in with_curves else {}
            rows.append(row(game, method, value, 0.08 * value + 0.02 * scale, **drawn))
            if method in ("borm", "dreef"):
                rows.append(row(game, method, value / 2, 0.03, ONE_PLY))
        if game in with_curves:
            history = {"winners": [None, *np.linspace(0.5, 1, 19)], "others": [*np.linspace(0.5, 0.1, 19), None]}
            tricks = {"by_trick_position": [3.5, 2.1, 2.2, 2.1]} if game in ("agram", "hearts", "whist") else {}
            rows.append(row(game, "security", 0.8, 0.02, lead_history=history))
            rows.append(row(game, "branching", 7, 0.1, by_move=np.linspace(12, 1, 8 * len(game)), **tricks))
            load_matches(db, f"selfplay/{game}", game)
    for players in range(2, 6):
        game = "agram" if players == 4 else f"agram:players={players}"
        rows.append(row(game, "order", 0.2, 0.02, rate=0.2 + 0.8 / players, baseline=1 / players))
    scores = [key for key, _ in published_measures() if key.method == "cheater"]
    rows += [row(key.game, "cheater", rng.uniform(0.5, 0.95), 0.02, key.setting) for key in scores]
    rows += [row("chess", "selfplay-spread", value, 9, f"skill={skill}") for skill, value in ((0.5, 130), (0, 12))]
    rows += [row("senet", "borm", 0.5, 0.01, saturated=True), row("pasa", "dreef", None, reason="it may be 0/0")]
    store(db, rows)
    with writing(db) as con:
        con.execute("UPDATE pools SET source = 'selfplay' WHERE pool LIKE 'selfplay/%'")


def _curve(method, value):
    rungs = [{"budget": 4 << step, "against": 2 << step, "elo": value * step} for step in range(1, 7)]
    rungs = [rung | {"elo_low": rung["elo"] - 40, "elo_high": rung["elo"] + 50} for rung in rungs]
    return {"curve": rungs} if method == "ladder" else {}
