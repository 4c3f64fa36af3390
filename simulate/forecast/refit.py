"""`python -m simulate.forecast.refit`: measure the reference games, fit the model anew and write the shipped tables."""

import argparse
import csv
import dataclasses
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from simulate.agents import load_agent
from simulate.forecast import features, model
from simulate.forecast.reference import (
    GAMES,
    MARGIN,
    MODEL,
    SCALE,
    ReferenceGame,
    accuracy,
    known,
    playable,
    reference_games,
    rows_of,
)
from simulate.games import game_names, load_game
from simulate.play.series import PlayConditions

AS_RATED = {"hearts": "hearts:target=75"}  # where the game's default is not a whole match
SEED, MATCHES = 1, 2000

# How firm a published figure is. Doubts are standard errors, as parts of the figure.
MODEL_DOUBT = 0.25
OTHER_RULES = 0.1  # the doubt where people may have played with more seats, or on another board
GUESSED_BOARDS = ("pente", "trike", "tumbleweed")
FEW_REGULARS = 100  # assumed where their number is not known


def published() -> dict[str, dict[str, str]]:
    """Return the published row of each reference game. That of a game of partnerships is on another scale."""
    return {row["game"]: row for row in rows_of("shepherd2026.csv") if row["partnerships"] == "no"}


def spec_of(name: str) -> str:
    """Return the rules by which people played a game: those of a built-in game, or else of a file in `examples`."""
    if name in game_names():
        return AS_RATED.get(name, name)
    return f"examples/{name.replace('-', '_')}.py"


def weight_of(row: Mapping[str, str]) -> float:
    """Return a published figure's weight in the fit: the model's part of all the doubt about that game."""
    doubt_squared = 1 / (2 * int(row["regulars"] or FEW_REGULARS))
    if row["mixed_players"] == "yes":
        doubt_squared += OTHER_RULES**2
    if row["game"] in GUESSED_BOARDS:
        doubt_squared += OTHER_RULES**2
    return _rounded(MODEL_DOUBT**2 / (MODEL_DOUBT**2 + doubt_squared))


def measured(name: str, jobs: int | None = None) -> ReferenceGame:
    """Measure the features of a reference game. It has no figure from people yet, and no forecast."""
    spec = spec_of(name)
    game = load_game(playable(spec))
    result = features.measure(game, load_agent(features.AGENT), MATCHES, features.WORK, PlayConditions(SEED, jobs))
    values = {feature: _rounded(draws[0]) for feature, draws in result.features.items()}
    return ReferenceGame(name, spec, game.version, people=0, weight=0, forecast=0, low=0, high=0, features=values)


def fitted(games: Sequence[ReferenceGame]) -> tuple[list[ReferenceGame], dict[str, float]]:
    """Return the games with their forecasts, each made without it, and the numbers of the model of them all."""
    table = known(games)
    people = table.people
    forecasts = model.left_out(table)
    with_forecasts = []
    for index, (game, forecast) in enumerate(zip(games, forecasts.tolist(), strict=True)):
        margin = model.margin(np.delete(forecasts, index), np.delete(people, index))
        low, high = model.interval(forecast, margin, (forecast, forecast))
        with_forecasts.append(
            dataclasses.replace(game, forecast=round(forecast, 1), low=round(low, 1), high=round(high, 1))
        )
    whole = model.fit(table)
    numbers = {SCALE: whole.scale, **whole.powers, MARGIN: model.margin(forecasts, people)}
    return with_forecasts, {name: _rounded(value) for name, value in numbers.items()}


def main() -> None:
    """Measure the reference games that the command line asks for, refit the model, and write both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", metavar="GAME", help="measure these alone, and keep the others' features")
    parser.add_argument("--out", type=Path, default=Path("data"), help="the folder of the tables")
    options = parser.parse_args()
    people = published()
    if unknown := set(options.only or ()) - people.keys():
        parser.error(f"no reference game is called {', '.join(sorted(unknown))}")
    kept = {}
    if options.only is not None:
        kept = {game.game: game for game in reference_games() if game.game not in options.only}
    games: list[ReferenceGame] = []
    for name, row in people.items():
        print(f"{len(games) + 1}/{len(people)} {name}", file=sys.stderr)
        game = kept[name] if name in kept else measured(name)
        games.append(dataclasses.replace(game, people=float(row["spread"]), weight=weight_of(row)))
    games, numbers = fitted(games)
    rows = [_row(game) for game in games]
    _write(options.out / GAMES, [rows[0].keys(), *(row.values() for row in rows)])
    _write(options.out / MODEL, [("term", "value"), *numbers.items()])
    for name, value in (numbers | vars(accuracy(games))).items():
        print(f"{name}: {value:.3g}")


def _row(game: ReferenceGame) -> dict[str, object]:
    """Return a game's row of the table, in which each feature has a column."""
    fields = {name: value for name, value in vars(game).items() if name != "features"}
    return fields | game.features


def _rounded(value: float) -> float:
    """Round to four significant digits."""
    return float(f"{value:.4g}")


def _write(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
