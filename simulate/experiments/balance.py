"""`balance`: the first seat's score among equal, strong agents. Its details say who is favoured, how often a match is
drawn and how long it lasts.

No match starts with random moves, as those would give away the very advantage that is measured.
"""

from collections.abc import Iterator
from typing import Any

from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Estimate, mean_amount, mean_score
from simulate.experiments import Budget, Experiment, needs_opponent, warned
from simulate.play.head_to_head import HeadToHead, head_to_head
from simulate.play.match import TRACE
from simulate.play.series import PlayConditions

OFTEN_CAPPED = 0.05  # of the matches
FEW_MATCHES = 100


def build() -> Experiment:
    return Experiment(agent=lambda game: "mcts", run=run, unfit=needs_opponent)


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    agents = [agent] * game.seats
    played = head_to_head(game, agents, budget.matches, conditions, work_cap=budget.work, fixed_seats=True, opening=0)
    scores, lows, highs = map(list, zip(*map(played.score, range(game.seats)), strict=True))
    details: dict[str, Any] = {"unit": "matches", "even": float(played.scores.mean())}
    turns = mean_amount(played.series.turns(played.outcomes))
    details["mean_turns"], details["turns_low"], details["turns_high"] = turns
    details["draws"], details["draws_low"], details["draws_high"] = mean_score(played.drawn)
    details |= {"seats": scores, "seats_low": lows, "seats_high": highs, **played.summary()}
    if game.amounts:
        amounts = map(list, zip(*map(played.amount, range(game.seats)), strict=True))
        details |= dict(zip(("mean_payoffs", "payoffs_low", "payoffs_high"), amounts, strict=True))
    return warned(Estimate(scores[0], lows[0], highs[0], played.matches, details), *_cautions(played, agent))


def _cautions(played: HeadToHead, agent: Agent) -> Iterator[str]:
    summary, different = played.summary(), len(set(played.outcomes.facts[:, TRACE]))
    if played.series.game.amounts:
        yield f"the score counts a small win like a large one. The first seat nets {played.amount(0)[0]:+.3g} a match"
    if summary["capped_share"] > OFTEN_CAPPED:
        yield f"{summary['capped_share']:.0%} of the matches reached the cap on moves, and count as draws"
    if summary["stopped_at_work_cap"] and played.matches < FEW_MATCHES:
        yield f"the cap on work left room for only {played.matches} of its matches. Raise --work, or give --matches"
    if agent.budget and agent.steady and different < played.matches / 2:
        yield f"{agent.name} keeps repeating itself: only {different} of {played.matches} matches differ. Try mcts"
