"""Checks of what a reading would store. Their thresholds are such that real results seldom fail them by chance."""

import dataclasses
import itertools
from collections.abc import Callable

import numpy as np
import pandas as pd

from ingest.errors import IngestError
from ingest.tables import offers, vocabulary
from ingest.tables.reading import (
    ACROSS,
    BINS,
    LIST,
    PLAYER_ROLES,
    PLAYERS,
    RESULT,
    SCORES,
    WIDE,
    Doubt,
    Offer,
    WrongShape,
)
from ingest.tables.reshape.query import sql_name
from ingest.tables.trial import TrialRun

ENOUGH = 20  # matches, from which a share is taken to mean something
RANKING_SIZE = 50  # players, of whom so many do not meet in a match every week
_MOST_PARTS = 30  # columns of numbers, among which a total is looked for by its sum
_MISTYPED = 0.05  # the share of matches in which a total may name another winner by mistake
_DECIDING = ("score1", "score2", "score", "place", "amount")

Check = Callable[[TrialRun], Doubt | None]


def checks_for(trial: TrialRun) -> list[Check]:
    """List the checks that apply to a trial."""
    shape = trial.reading.shape
    if shape in (LIST, BINS):
        return []
    if not trial.size:
        return [has_opponents]
    checks: list[Check] = [names_recur, draws_are_not_most, no_total_disagrees]
    if shape in (RESULT, SCORES):
        checks += [both_sides_win, no_scores_break_ties]
    if shape == WIDE:
        checks += [columns_are_players]
    if shape == PLAYERS or (shape == ACROSS and trial.reading.has("rating") and np.median(trial.runs.sizes) >= 5):
        checks += [is_no_ranking]
    if shape == PLAYERS:
        checks += [amounts_are_no_running_totals, amounts_add_up]
    return checks


def has_opponents(trial: TrialRun) -> Doubt | None:
    """Doubt a reading in which every player is alone in their match."""
    if trial.reading.shape != PLAYERS or trial.skipped("fewer than two players") < max(2, len(trial.sample.cells(0))):
        return None
    return WrongShape(f"{trial.sample.name} would have fewer than two players in every match.", about=["match"])


def names_recur(trial: TrialRun) -> Doubt | None:
    """Doubt players of whom none plays twice, unless their headers say that they are players."""
    sample = trial.sample
    columns = trial.reading.of(*PLAYER_ROLES)
    are_headed = all(sample.words(column) and sample.parsed(column).may_name_players for column in columns)
    if trial.size < ENOUGH or are_headed or trial.reading.join:
        return None
    for column in columns:
        names = [cell for cell in sample.cells(column) if cell]
        others = set().union(*(sample.values(other) for other in columns if other != column))
        if len(set(names)) == len(names) >= ENOUGH and others.isdisjoint(sample.values(column)):
            cause = f"{sample.name}: no name under '{sample.names[column]}' recurs, so they may not be players."
            return WrongShape(cause, about=PLAYER_ROLES)
    return None


def both_sides_win(trial: TrialRun) -> Doubt | None:
    """Doubt two seated sides of which one never loses."""
    sample = trial.sample
    reading = trial.reading
    lost = trial.field("place") > 1
    decided = np.count_nonzero(trial.runs.any(lost))
    losing_seats = trial.field("seat")[lost]
    if decided < ENOUGH or not (losing_seats == losing_seats[0]).all():  # an unknown seat is NaN, and equals none
        return None
    losers = set(trial.field("player")[lost])
    sides = [reading.columns[role] for role in reading.pair]
    winner, loser = sorted(sides, key=lambda side: sum(cell in losers for cell in sample.cells(side[0])))
    if reading.sides != ("white", "black"):  # else the game decides which colour has which seat
        winner, loser = sides if losing_seats[0] == 2 else sides[::-1]
    cause = f"{sample.name}: '{sample.title(winner)}' would never lose, in {trial.size:,} matches."
    about = ("result", "score1") if reading.shape == RESULT else ("score1",)
    if not sample.is_whole or decided < trial.size:
        return Doubt(cause, about=about + reading.pair)
    offer = sample.offer("the winner always stands there", winner=winner, loser=loser, result=[])
    return Doubt(cause, offer, about=about + reading.pair)


def draws_are_not_most(trial: TrialRun) -> Doubt | None:
    """Doubt a pool that is mostly draws, unless the table says of each that it is one."""
    runs = trial.runs
    drawn = runs.all(trial.field("place") == 1) & (runs.sizes > 1)
    inferred = drawn & ~runs.all(trial.field("score") == 0.5)
    if trial.reading.has("result", "winner") or trial.size < ENOUGH or inferred.mean() <= 0.6:
        return None
    deciding = trial.reading.of(*_DECIDING)[:2]
    return Doubt(
        f"{trial.sample.name}: {inferred.sum():,} of {trial.size:,} matches would be draws, since "
        f"'{trial.sample.title(deciding)}' are level.",
        *_tiebreak_offers(trial),
        about=[role for role in _DECIDING if trial.reading.has(role)] or ["buy_in"],
    )


def no_scores_break_ties(trial: TrialRun) -> Doubt | None:
    """Doubt draws at 0 to 0 that are all decided by another pair of scores, as matches in legs are beside sets."""
    if tiebreaks := _tiebreak_offers(trial):
        scores = trial.sample.title(trial.reading.of("score1", "score2"))
        cause = f"{trial.sample.name}: '{scores}' are level at 0 in matches that other columns decide."
        return Doubt(cause, *tiebreaks, about=["score1"])
    return None


def _tiebreak_offers(trial: TrialRun) -> list[Offer]:
    sample = trial.sample
    reading = trial.reading
    sides = reading.of(*reading.pair)
    scores = reading.of("score1", "score2")
    if reading.shape != SCORES or len(scores) != 2 or len(sides) != 2:
        return []
    scoreless = (sample.numbers(scores[0]) == 0) & (sample.numbers(scores[1]) == 0)
    tiebreaks = []
    for pair in offers.score_pairs(sample, sample.others(reading.used())):
        margins = (sample.numbers(pair[0]) - sample.numbers(pair[1]))[scoreless]
        if len(margins) > 1 and (np.abs(margins) > 0).all():
            tiebreaks.append(offers.with_tiebreak(sample, sides, scores, pair))
    return tiebreaks


def no_total_disagrees(trial: TrialRun) -> Doubt | None:
    """Doubt deciding scores if unused totals beside them name other winners."""
    sample = trial.sample
    reading = trial.reading
    if reading.has("place", "result", "winner", "amount", "buy_in") or reading.join or reading.shape == WIDE:
        return None
    for totals in _totals_beside(trial):
        try:
            rival = TrialRun(sample, dataclasses.replace(reading, columns=reading.columns | totals))
        except IngestError:
            continue
        own = trial.winners()
        other = rival.winners() if rival.size else {}
        opposed = [record for record in own if record in other and own[record].isdisjoint(other[record])]
        if len(opposed) > _MISTYPED * len(own):
            columns = [column for group in totals.values() for column in group]
            names = [sample.title(group[:2]) for group in (reading.of(*totals), columns)]
            return Doubt(
                f"{sample.name}: '{names[0]}' and '{names[1]}' disagree about who won, first in "
                f"{sample.grid.unit} {opposed[0]}.",
                sample.offer(f"'{names[1]}' decides", **totals),
                sample.offer(f"'{names[0]}' does", unused=columns),
                about=totals,
            )
    return None


def _totals_beside(trial: TrialRun) -> list[dict[str, list[int]]]:
    """Return each set of unused columns that could take the place of the scores, as their totals."""
    sample = trial.sample
    reading = trial.reading
    roles = [role for role in ("score", "score1", "score2") if reading.has(role)]
    scores = reading.of(*roles)
    if not scores or any(sample.words(column) & vocabulary.TOTALS or sample.parsed(column).part for column in scores):
        return []
    numbers = sample.of_kind("number", sample.others(reading.used()))
    groups: dict[frozenset[str], dict[str, int]] = {}  # by what they hold, and then by side
    for column in numbers:
        header = sample.parsed(column)
        about = frozenset(header.words) - {header.side}
        is_headed = about & vocabulary.TOTALS and about <= {*vocabulary.TOTALS, *vocabulary.SCORING, "player"}
        may_be_sum = reading.shape == PLAYERS and len(numbers) <= _MOST_PARTS
        if is_headed or (may_be_sum and _is_score_and_more(trial, column, numbers)):
            groups.setdefault(about, {})[header.side] = column
    sides = {column: sample.parsed(column).side for column in scores}
    rivals = [
        {role: [group[sides[column]] for column in reading.columns[role]] for role in roles}
        for group in groups.values()
        if group.keys() == set(sides.values())
    ]
    if reading.shape == PLAYERS:
        rivals = [rival for rival in rivals if not _is_running_sum(trial, rival["score"][0])]
    return rivals


def _is_score_and_more(trial: TrialRun, total: int, numbers: list[int]) -> bool:
    """Return whether a column is the score with one of the other columns of `numbers` added or taken away."""
    sample = trial.sample
    score = sample.numbers(trial.reading.of("score")[0])
    if len(score) <= 5 or sample.words(total) & (vocabulary.NOT_A_SCORE | vocabulary.MEASURES):
        return False
    extra = np.abs(sample.numbers(total) - score)
    parts = [column for column in numbers if column < total]
    return any(np.allclose(extra, np.abs(sample.numbers(part))) for part in parts)


def _is_running_sum(trial: TrialRun, total: int) -> bool:
    """Return whether a column mostly grows by each player's score from one of their rows to the next."""
    sample = trial.sample
    reading = trial.reading
    growth = pd.Series(sample.numbers(total)).groupby(sample.cells(reading.of("player")[0])).diff()
    explained = np.isclose(growth, sample.numbers(reading.of("score")[0]))
    return bool(2 * explained.sum() > growth.count())


def _by_player(trial: TrialRun, field: str) -> np.ndarray:
    """Return a field of the stored players, with a row for each match and a column for each player."""
    codes, names = pd.factorize(trial.field("player"))
    table = np.full((trial.size, len(names)), np.nan)
    table[trial.runs.match, codes] = trial.field(field)
    return table


def columns_are_players(trial: TrialRun) -> Doubt | None:
    """Doubt a column per player whose numbers are running totals, ratings, or measures of different things."""
    sample = trial.sample
    if trial.reading.has("result") or not trial.reading.has("score"):
        return None
    scores = _by_player(trial, "score")
    steps = offers.steps(scores)
    lows = np.nanmin(scores, axis=0)
    highs = np.nanmax(scores, axis=0)
    order = np.argsort(lows)
    never_overlap = (lows[order][1:] > highs[order][:-1]).all()
    sizes = np.nanmean(np.abs(scores), axis=0)
    has_own_scales = (
        trial.size > 2 and never_overlap and sizes.max() > 20 * sizes.min() and not trial.reading.has("amount")
    )
    one_always_wins = trial.size >= ENOUGH and (_by_player(trial, "place") == 1).all(axis=0).any()
    if len(steps) > 8 and (steps >= 0).all() and steps.any():
        look = "running totals"
    elif offers.are_ratings_over_time(scores):
        look = "ratings over time"
    elif has_own_scales or one_always_wins:
        look = "measures of different things"
    else:
        return None
    first = sample.names[trial.reading.of("score")[0]]
    cause = (
        f"{sample.name} could have a column per player, such as '{first}', but the columns look like {look}, and not "
        "like the scores of single games."
    )
    names = ", ".join(sql_name(sample.names[column]) for column in trial.reading.of("score"))
    date = sql_name(sample.title(trial.reading.of("date")))
    query = f"SELECT {date} AS date, player, rating FROM (UNPIVOT file ON {names} INTO NAME player VALUE rating)"
    as_lists = [Offer("they are ratings", query=query)] if look == "ratings over time" else []
    return Doubt(cause, *as_lists, about=["score"], shape=WIDE)


def is_no_ranking(trial: TrialRun) -> Doubt | None:
    """Doubt "matches" that only a date makes, if the same players stand in each, or in the order of their ratings."""
    sample = trial.sample
    reading = trial.reading
    runs = trial.runs
    if reading.has("match", "amount", "buy_in"):
        return None
    names = trial.field("player")
    places = trial.field("place")
    orders = [
        dict(zip(names[rows], places[rows], strict=True)) for rows in np.split(np.arange(len(names)), runs.starts[1:])
    ]
    kept = []  # for each match, the share of the last one's players who stay
    agreement = []  # and how alike they finish
    for last, this in itertools.pairwise(orders[:200]):
        both = last.keys() & this.keys()
        kept.append(len(both) / min(len(last), len(this)))
        agreement.append(_correlation([last[name] for name in both], [this[name] for name in both]))
    size = np.median(runs.sizes)
    same_players = bool(kept) and np.median(kept) >= 0.8
    same_order = len(kept) > 1 and size >= 5 and np.median(agreement) > 0.9
    if same_players and (size >= RANKING_SIZE or same_order):
        sign = "the same players stand in it time after time"
    elif reading.has("rating") and _follows_ratings(trial):
        sign = "it has ratings, and its order tells nothing else"
    else:
        return None
    return WrongShape(
        f"{sample.name} seems to be a ranking, which does not say who played whom: {sign}.",
        *offers.as_ratings(sample, reading.of("score")),
        about=("player", "place", "score"),
        shape=LIST,
    )


def _follows_ratings(trial: TrialRun) -> bool:
    """Return whether the players of many "matches" never play again, or finish in the order of their ratings."""
    runs = trial.runs
    names = trial.field("player")
    if len(set(names)) == len(names) and (trial.size > 1 or len(names) >= 10):
        return True
    rises = (np.diff(trial.field("rating")) * np.diff(trial.field("place")) > 0)[np.diff(runs.match) == 0]
    return len(rises) >= 2 and bool(rises.mean() < 0.02) and (len(rises) >= 10 or trial.size == 1)


def _correlation(first: list[float], second: list[float]) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if len(set(first)) > 1 and len(set(second)) > 1 else 0.0


def amounts_are_no_running_totals(trial: TrialRun) -> Doubt | None:
    """Doubt amounts that stay close to each player's last one, as a balance does and the results of nights do not."""
    sample = trial.sample
    reading = trial.reading
    if len(reading.of("amount")) != 1:
        return None
    [column] = reading.of("amount")
    amounts = pd.Series(trial.field("amount"))
    by_player = amounts.groupby(trial.field("player"))
    steps = by_player.diff().dropna()
    # Between independent results, the mean squared step is twice the variance.
    if sample.spelling(column) in vocabulary.BALANCES:
        is_running = len(steps) >= 6 and (steps**2).mean() < (amounts**2).mean()
    else:
        is_running = (
            len(steps) >= 2 * ENOUGH and (steps**2).sum() < 0.7 * ((amounts - by_player.transform("mean")) ** 2).sum()
        )
    if not is_running:
        return None
    name = sql_name(sample.names[column])
    player = sql_name(sample.title(reading.of("player")))
    order = "rowid" if trial.batch["played_at"].null_count or _is_oldest_first(trial) else "rowid DESC"
    net = f"{name} - lag({name}, 1, 0) OVER (PARTITION BY {player} ORDER BY {order})"
    query = f"SELECT * EXCLUDE ({name}), round({net}, 6) AS profit FROM file ORDER BY rowid"
    return Doubt(
        f"{sample.name}: '{sample.names[column]}' looks like a running total, and not like each night's own result.",
        Offer("it is one, and starts from 0", query=query),
        about=["amount"],
    )


def _is_oldest_first(trial: TrialRun) -> bool:
    times = trial.batch["played_at"]
    return bool(times[0].as_py() <= times[-1].as_py())


def amounts_add_up(trial: TrialRun) -> Doubt | None:
    """Doubt a ledger in which nearly every night pays out much more than was paid in."""
    runs = trial.runs
    amounts = trial.field("amount")
    nights = (runs.sizes > 1) & runs.all(~np.isnan(amounts))
    overpaid = nights & (runs.sum(amounts) > 0.1 * runs.sum(np.abs(amounts)))
    if nights.sum() < 5 or overpaid.sum() < 0.9 * nights.sum():
        return None
    sample = trial.sample
    reading = trial.reading
    return Doubt(
        f"{sample.name}: {overpaid.sum():,} of {nights.sum():,} matches pay out more than was paid in, so "
        f"'{sample.title(reading.of('amount', 'cash_out'))}' does not give net results.",
        sample.offer("the places are enough", amount=[]),
        about=["amount"] if reading.has("amount") else ["buy_in", "cash_out"],
    )
