"""Made-up pools of amounts, whose true edge is known."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ingest import batches
from ratings.loading.stage import load
from ratings.stats.money.amounts import Amounts


def normal(rng, players):
    """Like each kind of luck here, a function that draws one result of mean 0 for each of some players."""
    return lambda who: rng.normal(size=who.shape)


def heavy(rng, players):
    """Student's t with three degrees of freedom, on a scale that differs by player."""
    risk = rng.lognormal(-0.16, 0.4, players)
    return lambda who: risk[who] * rng.standard_t(3, who.shape) / np.sqrt(3)


def habits(rng, players, rarest=0.02):
    """Some win a little and seldom lose a lot, some do the opposite, and some bet evenly."""
    chance, risk = rng.choice([rarest, 0.1, 0.5, 0.9, 1 - rarest], players), rng.lognormal(-0.16, 0.4, players)
    return lambda who: (
        risk[who] * ((rng.random(who.shape) < chance[who]) - chance[who]) / np.sqrt(chance - chance**2)[who]
    )


def rare_losses(rng, players):
    """A tenth of the players win 1 until they lose 499. The rest bet 1 evenly."""
    chance = np.where(np.arange(players) % 10, 0.5, 0.998)
    return lambda who: np.where(rng.random(who.shape) < chance[who], 1, -chance[who] / (1 - chance[who]))


def prizes(rng, players):
    """As in tournaments: one entry in seven is paid, and a few are paid a great deal."""
    return lambda who: ((rng.random(who.shape) < 1 / 7) * 7 * rng.lognormal(-0.72, 1.2, who.shape) - 1) / 5.3


def pool(
    rng, players, games, edge, luck=normal, *, seats=6, uneven=0.0, rake=0.0, stop=np.inf, skills=None, fixed=False
):
    """Rounds at random tables, or at `fixed` ones, whose results add up to minus `rake` a seat.

    A player's true mean against the whole pool is normal with the spread `edge`, unless `skills` are given. Volumes are
    log-normal around `games`, and a player who is `stop` behind quits. With one seat, the opponent is the house.
    """
    skill, draw = edge * (rng.normal(size=players) if skills is None else skills), luck(rng, players)
    volume, total, rounds = np.minimum(games * rng.lognormal(0, uneven, players), 8 * games), np.zeros(players), []
    playing = np.arange(players)
    while len(playing := playing[(volume[playing] > len(rounds)) & (total[playing] > -stop)]) >= seats:
        who = (playing if fixed else rng.permutation(playing))[: len(playing) // seats * seats].reshape(-1, seats)
        won = skill[who] + draw(who)
        won = (won - won.mean(axis=1, keepdims=True)) * seats / (seats - 1) - rake if seats > 1 else won - rake
        total[who] += won
        rounds.append((who.ravel(), won.ravel()))
    player, amount = map(np.concatenate, zip(*rounds, strict=True))
    return Amounts.of(np.full(len(player) // seats, seats), pd.factorize(player)[0].astype(np.int32), amount)


def store(db, name, amounts, **per_match):
    """Load them as a pool, with such columns as `stake`, `currency` and `played_at`, each one value or an array."""

    def batch(start, end):
        first, last = amounts.log.first_side[[start, end]]
        seats, amount = np.diff(amounts.log.first_side[start : end + 1]), amounts.amount[first:last]
        place = pd.Series(-amount).groupby(np.arange(end - start).repeat(seats)).rank(method="min").to_numpy(int)
        players = {"player": names.take(amounts.log.player[first:last]), "place": place, "amount": amount}
        columns = {key: value[start:end] if np.ndim(value) else value for key, value in per_match.items()}
        return batches.matches(seats, players, match_id=np.arange(start, end) + 1, **columns)

    names, matches = pa.array([f"p{player}" for player in range(amounts.log.players)]), amounts.log.matches
    parts = (batch(start, min(start + 100_000, matches)) for start in range(0, matches, 100_000))
    load(db, [batches.Origin(name, parts)], pool=name, game=name, source="file")
