"""`balance`: the first seat's score among equal, strong agents.

Unless an agent is named, the score is exact where the game can be solved, and the score under weak play stands beside
it. Its details say who is favoured, how often a match is drawn and how long it lasts. No match starts with random
moves, as those would give away the very advantage that is measured.
"""

import math
from collections.abc import Iterator
from typing import Any

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Caution, Estimate, mean_amount, mean_score
from simulate.experiments import Budget, Experiment, needs_opponent
from simulate.experiments._strong_play import USUAL_WORK, strong_play, weak_play
from simulate.play.head_to_head import HeadToHead, head_to_head
from simulate.play.match import TRACE
from simulate.play.series import PlayConditions

VERSION = "2"
WEAK_SHARE = 0.1  # of the work
OFTEN_CAPPED = 0.05  # of the matches
FEW_MATCHES = 20  # if the cap on work leaves fewer, there is a caution


def build() -> Experiment:
    return Experiment(
        agent=lambda game: "mcts", run=run, own_players=strong_and_weak, unfit=needs_opponent, version=VERSION
    )


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    """Estimate the balance with this agent in every seat."""
    played = _play(game, agent, budget, conditions)
    row = _estimate(played)
    return row.warned(*_on_the_rules(row), *_on_the_sample(played, agent))


def strong_and_weak(game: Game, search: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    """Estimate the balance under the strongest play that the budget allows, and note that under weak play."""
    weak_work = math.ceil(WEAK_SHARE * (budget.work or USUAL_WORK))
    weak = _play(game, weak_play(search), Budget(budget.matches, weak_work), conditions.during(0, WEAK_SHARE))
    strong = strong_play(game, search, budget.work, conditions.during(WEAK_SHARE, 2 * WEAK_SHARE))
    played = _play(game, strong.agent, budget, conditions.during(2 * WEAK_SHARE, 1))
    row = _estimate(played)
    if strong.values and not played.summary()["capped_share"]:  # solvers take no notice of the cap on moves
        row = _with_exact(row, strong.values, game)

    weak_score, weak_low, weak_high = weak.score(0)
    details = {"weak": weak_score, **row.details, "weak_low": weak_low, "weak_high": weak_high}
    row = row._replace(details=details).noting(agent=strong.agent.name)
    return row.warned(*_on_the_rules(row), *_on_the_sample(played, strong.agent))


def _play(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> HeadToHead:
    agents = [agent] * game.seats
    return head_to_head(game, agents, budget.matches, conditions, work_cap=budget.work, fixed_seats=True, opening=0)


def _with_exact(row: Estimate, values: list[float], game: Game) -> Estimate:
    """Put a solver's values in place of the sampled ones. They are amounts if the game is played for those."""
    if game.amounts:
        return row.noting(mean_payoffs=values, payoffs_low=values, payoffs_high=values, exact_payoffs=True)
    exact = Estimate(values[0], values[0], values[0], 0, row.details)
    return exact.noting(seats=values, seats_low=values, seats_high=values, exact=True)


def _estimate(played: HeadToHead) -> Estimate:
    game = played.series.game
    scores, lows, highs = zip(*(played.score(seat) for seat in range(game.seats)), strict=True)
    mean_turns, turns_low, turns_high = mean_amount(played.series.turns(played.outcomes))
    draws, draws_low, draws_high = mean_score(played.drawn)
    details = {
        "unit": "matches",
        "even": float(played.scores.mean()),
        "mean_turns": mean_turns,
        "turns_low": turns_low,
        "turns_high": turns_high,
        "draws": draws,
        "draws_low": draws_low,
        "draws_high": draws_high,
        "seats": list(scores),
        "seats_low": list(lows),
        "seats_high": list(highs),
        **played.summary(),
        **_payoff_details(played),
    }
    return Estimate(scores[0], lows[0], highs[0], played.matches, details)


def _payoff_details(played: HeadToHead) -> dict[str, Any]:
    """Return each seat's mean payoff with its interval, if the game is played for amounts."""
    game = played.series.game
    if not game.amounts:
        return {}
    means, lows, highs = zip(*(played.amount(seat) for seat in range(game.seats)), strict=True)
    return {"mean_payoffs": list(means), "payoffs_low": list(lows), "payoffs_high": list(highs)}


def _on_the_rules(row: Estimate) -> Iterator[Caution]:
    """Yield the cautions that hold however many matches are played."""
    details = row.details
    if "mean_payoffs" in details:
        net = details["mean_payoffs"][0]
        yield Caution(f"the score counts a small win like a large one. The first seat nets {net:+.3g} a match")
    if details["capped_share"] > OFTEN_CAPPED:
        yield Caution(f"{details['capped_share']:.0%} of the matches reached the cap on moves, and count as draws")


def _on_the_sample(played: HeadToHead, agent: Agent) -> Iterator[Caution]:
    """Yield the cautions that the matches are too few, or too much alike."""
    different = len(set(played.outcomes.facts[:, TRACE]))
    if played.summary()["stopped_at_work_cap"] and played.matches < FEW_MATCHES:
        yield Caution(
            f"the cap on work left room for only {played.matches} of its matches. Raise --work, or give --matches"
        )
    if agent.budget and agent.steady and different < played.matches / 2:
        yield Caution(
            f"{agent.name} keeps repeating itself: only {different} of {played.matches} matches differ. Try mcts"
        )
