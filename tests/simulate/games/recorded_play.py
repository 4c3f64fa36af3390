"""The record that ties each built-in game's play to its `version`.

Stored measures go stale only when a game's version rises, so its play must never change under the same version.
`recorded_play.csv` holds the version and two digests of seeded random matches for each game and its main variants.
The rules run uncompiled here, and `test_conformance.py` checks that compiled code plays the same.

To renew the record of some games, or of all when none is named:

    python -m tests.simulate.games.recorded_play [GAME ...]
"""

import csv
import hashlib
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simulate.core.game import CHANCE, MOVES, TURN
from simulate.core.position import Position
from simulate.core.rng import below, draw, key_for
from simulate.core.rules import pick, rules_of
from simulate.games import game_names, load_game

TABLE = Path(__file__).with_name("recorded_play.csv")
RENEW = "python -m tests.simulate.games.recorded_play"

STEPS = 1000  # matches are played until a game has made this many moves and chance events
LONGEST_MATCH = 2000  # a match is abandoned after this many steps
CLOSE_LOOK = 4  # one position in this many also has its evaluations, views and text recorded
DECIMALS = 8  # the last digits of functions such as tanh differ between machines

VARIANTS = {
    "agram": ["players=2", "players=5"],
    "briscola": ["players=4,target=1"],
    "connect6": ["size=7"],
    "cribbage": ["target=31"],
    "dominoes": ["target=20"],
    "dots-and-boxes": ["rows=2,columns=7"],
    "farkle": ["players=4,target=1000"],
    "gin-rummy": ["target=20,undercut=25,deals=2"],
    "go": ["size=9,komi=7", "size=9,fill_eyes=true"],
    "gomoku": ["size=8,overlines=true"],
    "hearts": ["target=50"],
    "hex": ["size=4", "size=13,swap=false"],
    "jaipur": ["seals=1"],
    "kingdomino": ["players=3", "players=4"],
    "lines-of-action": ["mover_wins=true"],
    "lost-cities": ["rounds=1"],
    "ludo": ["players=4"],
    "ninety-eight": ["players=2"],
    "no-thanks": ["players=6"],
    "pig": ["target=15"],
    "qwinto": ["players=4"],
    "schnapsen": ["target=2"],
    "soluna": ["target=1"],
    "spades": ["target=100,floor=-100"],
    "splendor": ["players=4,target=5"],
    "tic-tac-die": ["size=4,line=4"],
    "tic-tac-toe": ["size=5,line=4,skill=0.5", "size=9,line=4"],
    "tic-tac-toe-3d": ["size=4", "diagonals=false"],
    "tic-tac-toe-misere": ["size=4"],
    "ur": ["pieces=2"],
    "yahtzee": ["players=1", "players=3,forced_joker=false"],
}


class Record(NamedTuple):
    """How one game, with its options set, plays under one version."""

    version: int
    play: str
    """The digest of all that decides matches: moves, weights, payoffs, evaluations, features and redealt views."""
    text: str
    """The digest of pictures and move names, which may change under the same version."""


def specs_of(name):
    """Return the specs that are recorded for a game: its default options, and its main variants."""
    return [name] + [f"{name}:{options}" for options in VARIANTS.get(name, [])]


def read_records(table=TABLE):
    """Read the recorded play, by spec."""
    with table.open(newline="") as file:
        return {row["game"]: Record(int(row["version"]), row["play"], row["text"]) for row in csv.DictReader(file)}


def write_records(records, table=TABLE):
    """Write the recorded play, in the order of the specs."""
    with table.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["game", *Record._fields])
        for spec in sorted(records):
            writer.writerow([spec, *records[spec]])


def record_of(game, steps=STEPS):
    """Play seeded random matches of a game for at least `steps` steps, and digest all that its functions answer."""
    rules = rules_of(game, plain=True)
    stream = np.array([key_for("recorded play")])
    scratch = np.zeros(game.width, np.int64)
    play = [game.seats, game.sides, game.cap, _rounded(game.amounts or ())]
    text = []

    while steps > 0:
        position = Position(game)
        for _ in range(LONGEST_MATCH):
            steps -= 1
            legal = position.legal()
            move = int(pick(rules, position.state, scratch, draw(stream)))
            play.append((position.turn, legal, move))
            if position.turn == CHANCE:
                play.append(_rounded(game.weight(position.state, outcome) for outcome in legal))
            if below(draw(stream), CLOSE_LOOK) == 0:
                _look_closely(position, stream, play, text)
            position = position.after(move)
            if position.over:
                play.append((position.turn, int(position.state[MOVES]), _rounded(position.payoffs())))
                text.append(str(position))
                break
    return Record(game.version, _digest(play), _digest(text))


def _look_closely(position, stream, play, text):
    """Append to `play` what searching agents learn about a position, and to `text` what people are shown of it."""
    game = position.game
    text.append((str(position), list(position.named())))
    play.append(_evaluations(position))
    if game.inputs and not game.hidden and position.turn == CHANCE:
        play.append([_features(position, seat) for seat in range(game.seats)])
    if game.hidden and position.turn != CHANCE:
        seat = position.turn
        view = Position(game, position.state)
        game.conceal(view.state, seat)
        play.append(view.legal())
        text.append(str(view))
        if game.inputs:
            play.append(_features(view, seat))

        game.resample(view.state, seat, stream)
        play.append(_evaluations(view))
        text.append(str(view))
        following = view.after(view.legal()[0])
        play.append((int(following.state[TURN]), following.legal()))


def _evaluations(position):
    return _rounded(position.game.evaluate(position.state, seat) for seat in range(position.game.seats))


def _features(position, seat):
    inputs = np.zeros(position.game.inputs, np.int64)
    amounts = np.zeros(position.game.inputs)
    count = position.game.features(position.state, seat, inputs, amounts)
    return inputs[:count].tolist(), _rounded(amounts[:count])


def _rounded(values):
    return [round(float(value), DECIMALS) + 0.0 for value in values]  # adding 0.0 turns -0.0 into 0.0


def _digest(items):
    return hashlib.sha256(repr(items).encode()).hexdigest()[:16]


def needs_new_version(recorded, current):
    """Tell whether the play has changed without the version rising."""
    return current.play != recorded.play and current.version <= recorded.version


def advice(spec, recorded, current):
    """Say what to do about a difference between a game and its record, or return None where there is none."""
    renew_it = f"run `{RENEW} {spec.partition(':')[0]}`"
    if recorded is None:
        return f"{spec} has no recorded play: {renew_it}."
    if needs_new_version(recorded, current):
        return (
            f"{spec} plays differently, but its version has not risen above {recorded.version}, so stored measures "
            f"would pass for current. Undo the change, or raise the game's version and {renew_it}."
        )
    if current.version != recorded.version:
        return f"{spec} has version {current.version}, but its record is of version {recorded.version}: {renew_it}."
    if current.text != recorded.text:
        return f"{spec} plays the same, but its pictures or move names have changed. If that is meant, {renew_it}."
    return None


def renew(names, table=TABLE):
    """Record the play of the named games. Nothing is written if one plays differently under its recorded version."""
    records = read_records(table)
    for name in names:
        for spec in specs_of(name):
            current = record_of(load_game(spec))
            if spec in records and needs_new_version(records[spec], current):
                raise SystemExit(advice(spec, records[spec], current))
            records[spec] = current
    known = {spec for name in game_names() for spec in specs_of(name)}
    write_records({spec: record for spec, record in records.items() if spec in known}, table)


if __name__ == "__main__":
    renew(sys.argv[1:] or game_names())
