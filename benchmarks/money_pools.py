"""Made-up pools of amounts, whose true edge is known."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ingest import batches
from ratings.loading.stage import load
from ratings.stats.money.amounts import Amounts


def normal(rng, players):
    """Return a function that draws one result of mean 0 for each of some players, as each kind of luck here does."""
    return lambda who: rng.normal(size=who.shape)


def heavy(rng, players):
    """Student's t with three degrees of freedom, on a scale that differs by player."""
    risk = rng.lognormal(-0.16, 0.4, players)
    return lambda who: risk[who] * rng.standard_t(3, who.shape) / np.sqrt(3)


def habits(rng, players, rarest=0.02):
    """Some win a little and seldom lose a lot, some do the opposite, and some bet evenly."""
    chance = rng.choice([rarest, 0.1, 0.5, 0.9, 1 - rarest], players)
    risk = rng.lognormal(-0.16, 0.4, players)
    return lambda who: (
        risk[who] * ((rng.random(who.shape) < chance[who]) - chance[who]) / np.sqrt(chance - chance**2)[who]
    )


def rare_losses(rng, players):
    """A tenth of the players win 1 until they lose 499. The rest bet 1 evenly."""
    chance = np.where(np.arange(players) % 10, 0.5, 0.998)
    return lambda who: np.where(rng.random(who.shape) < chance[who], 1, -chance[who] / (1 - chance[who]))


def prizes(rng, players):
    """One entry in seven is paid, as in tournaments, and a few are paid a great deal."""
    return lambda who: ((rng.random(who.shape) < 1 / 7) * 7 * rng.lognormal(-0.72, 1.2, who.shape) - 1) / 5.3


def unmet_losses(rng, players, games, share, losses):
    """Make a fair lottery against the house, in which the pool has met so many rare `losses`.

    A `share` of the players win 1 until they lose 499. The rest bet 1 evenly.
    """
    results = rng.choice([-1.0, 1.0], (games, players))
    takers = round(share * players)
    results[:, :takers] = 1
    results[rng.integers(games, size=losses), rng.integers(takers, size=losses)] = -499
    return Amounts.of(np.ones(results.size, int), np.tile(np.arange(players), games), results.ravel())


def rare_losses_for_all(rng, players):
    """Every player has normal results, and loses a further 250 one time in 500."""
    return lambda who: rng.normal(0.5, 1, who.shape) - 250 * (rng.random(who.shape) < 0.002)


def at_random(rng, playing, skill, total):
    """Return the players of a round in the order in which they fill the tables, as each way of seating here does."""
    return rng.permutation(playing)


def fixed_tables(rng, playing, skill, total):
    """Seat the players in the same order in every round."""
    return playing


def by_skill(blur):
    """Make a seating by true skill, which is misjudged in each round by `blur` standard deviations of the skills."""

    def seating(rng, playing, skill, total):
        return playing[np.argsort(skill[playing] + blur * (skill.std() or 1) * rng.normal(size=len(playing)))]

    return seating


def by_winnings(rng, playing, skill, total):
    """Seat the players by their totals so far, as on a ladder."""
    playing = rng.permutation(playing)
    return playing[np.argsort(total[playing], kind="stable")]


def seasons(rounds):
    """Make a change of standard normal skills, which are drawn afresh after every so many rounds."""
    return lambda rng, skill, played: skill if played % rounds else rng.normal(size=len(skill))


def drift(half_life):
    """Make a steady change of standard normal skills, whose correlation halves in so many rounds."""
    kept = 0.5 ** (1 / half_life)
    return lambda rng, skill, played: kept * skill + np.sqrt(1 - kept**2) * rng.normal(size=len(skill))


def pool(
    rng,
    players,
    games,
    edge,
    luck=normal,
    *,
    seats=6,
    uneven=0.0,
    rake=0.0,
    stop=np.inf,
    skills=None,
    seating=at_random,
    change=None,
    dated=False,
):
    """Play rounds at tables whose results add up to minus `rake` a seat. With one seat, the opponent is the house.

    A player's true mean against the whole pool is `edge` times their skill, which is standard normal unless `skills`
    are given, and follows `change` between the rounds. Volumes are log-normal around `games`, with the deviation
    `uneven`, and a player who is `stop` behind quits. If the pool is `dated`, there is a round a week.
    """
    if skills is None:
        skills = rng.normal(size=players)
    draw_luck = luck(rng, players)
    volume = np.minimum(games * rng.lognormal(0, uneven, players), 8 * games)
    total = np.zeros(players)
    rounds = []
    while len(playing := np.flatnonzero((volume > len(rounds)) & (total > -stop))) >= seats:
        tables = len(playing) // seats
        who = seating(rng, playing, edge * skills, total)[: tables * seats].reshape(tables, seats)
        won = edge * skills[who] + draw_luck(who)
        if seats > 1:
            won = (won - won.mean(axis=1, keepdims=True)) * seats / (seats - 1)
        won -= rake
        total[who] += won
        rounds.append((who.ravel(), won.ravel(), np.full(tables, 7.0 * len(rounds))))
        if change:
            skills = change(rng, skills, len(rounds))
    player, amount, day = map(np.concatenate, zip(*rounds, strict=True))
    numbers = pd.factorize(player)[0].astype(np.int32)
    return Amounts.of(np.full(len(day), seats), numbers, amount, day=day if dated else None)


def store(db, name, amounts, **per_match):
    """Load amounts as a pool, with such columns as `stake`, `currency` and `played_at`, each one value or an array."""

    def batch(start, end):
        first, last = amounts.log.first_side[[start, end]]
        seats = np.diff(amounts.log.first_side[start : end + 1])
        amount = amounts.amount[first:last]
        place = pd.Series(-amount).groupby(np.arange(end - start).repeat(seats)).rank(method="min").to_numpy(int)
        players = {"player": names.take(amounts.log.player[first:last]), "place": place, "amount": amount}
        columns = {key: value[start:end] if np.ndim(value) else value for key, value in per_match.items()}
        return batches.matches(seats, players, match_id=np.arange(start, end) + 1, **columns)

    names = pa.array([f"p{player}" for player in range(amounts.log.players)])
    matches = amounts.log.matches
    parts = (batch(start, min(start + 100_000, matches)) for start in range(0, matches, 100_000))
    load(db, [batches.Origin(name, parts)], pool=name, game=name, source="file")
