"""`balance`: the first seat's score among equal, strong agents.

Its details say who is favoured, how often a match is drawn and how long it lasts. No match starts with random moves, as
those would give away the very advantage that is measured.
"""

from collections.abc import Iterator
from typing import Any

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Caution, Estimate, mean_amount, mean_score
from simulate.experiments import Budget, Experiment, needs_opponent
from simulate.play.head_to_head import HeadToHead, head_to_head
from simulate.play.match import TRACE
from simulate.play.series import PlayConditions

OFTEN_CAPPED = 0.05  # of the matches
FEW_MATCHES = 100  # if the cap on work leaves fewer, there is a caution


def build() -> Experiment:
    return Experiment(agent=lambda game: "mcts", run=run, unfit=needs_opponent)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    agents = [agent] * game.seats
    played = head_to_head(game, agents, budget.matches, conditions, work_cap=budget.work, fixed_seats=True, opening=0)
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
    return Estimate(scores[0], lows[0], highs[0], played.matches, details).warned(*_cautions(played, agent))


def _payoff_details(played: HeadToHead) -> dict[str, Any]:
    """Return each seat's mean payoff with its interval, if the game is played for amounts."""
    game = played.series.game
    if not game.amounts:
        return {}
    means, lows, highs = zip(*(played.amount(seat) for seat in range(game.seats)), strict=True)
    return {"mean_payoffs": list(means), "payoffs_low": list(lows), "payoffs_high": list(highs)}


def _cautions(played: HeadToHead, agent: Agent) -> Iterator[Caution]:
    summary = played.summary()
    different = len(set(played.outcomes.facts[:, TRACE]))
    if played.series.game.amounts:
        net, _, _ = played.amount(0)
        yield Caution(f"the score counts a small win like a large one. The first seat nets {net:+.3g} a match")
    if summary["capped_share"] > OFTEN_CAPPED:
        yield Caution(f"{summary['capped_share']:.0%} of the matches reached the cap on moves, and count as draws")
    if summary["stopped_at_work_cap"] and played.matches < FEW_MATCHES:
        yield Caution(
            f"the cap on work left room for only {played.matches} of its matches. Raise --work, or give --matches"
        )
    if agent.budget and agent.steady and different < played.matches / 2:
        yield Caution(
            f"{agent.name} keeps repeating itself: only {different} of {played.matches} matches differ. Try mcts"
        )
