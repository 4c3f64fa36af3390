"""`balance`: the first seat's score among equal, strong agents.

Unless an agent is named, the score is exact where the game can be solved, and the score under weak play stands beside
it. Its details say who is favoured, how often a match is drawn and how long it lasts. No match starts with random
moves, as those would give away the very advantage that is measured.
"""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike

from simulate.agents import agent_options, load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import Caution, Estimate, mean_amount, mean_score
from simulate.experiments import Budget, Experiment, _trainings, needs_opponent
from simulate.experiments._strong_play import StrongPlay, strong_play, weak_play
from simulate.experiments._trainings import USUAL_WORK
from simulate.learning import td_survey
from simulate.play import td_trial
from simulate.play.head_to_head import HeadToHead, head_to_head
from simulate.play.match import TRACE
from simulate.play.series import PlayConditions

VERSION = f"2.{td_survey.VERSION}.{td_trial.VERSION}"
MATCHES = 10_000  # by default, as far as the work allows
WEAK_SHARE = 0.03  # of the work
WEAK_MATCHES = 2000  # at most
FEWEST_WEAK_MATCHES = 100  # that a weak search must be able to afford
OFTEN_CAPPED = 0.05  # of the matches
FEW_MATCHES = 20  # if the cap on work leaves fewer, there is a caution

Interval = tuple[float, float | None, float | None]  # a value, and the ends of its interval


def build() -> Experiment:
    return Experiment(
        agent=lambda game: "mcts",
        run=run,
        own_players=strong_and_weak,
        unfit=needs_opponent,
        matches=MATCHES,
        work=USUAL_WORK,
        version=VERSION,
    )


def run(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> Estimate:
    """Estimate the balance with this agent in every seat. `td` is trained several times, unless it has `weights`."""
    if td_trial.is_td(agent) and not agent_options(agent.name)["weights"]:
        learner, trainings = _trainings.planned(game, agent, budget.work or USUAL_WORK, budget.precision)
        return _measured(game, StrongPlay(learner, trainings=trainings), budget, conditions)
    return _measured(game, StrongPlay(agent), budget, conditions)


def strong_and_weak(
    game: Game, search: Agent, budget: Budget, conditions: PlayConditions, like: str | None = None
) -> Estimate:
    """Estimate the balance under the strongest play that the budget allows, and note that under weak play.

    `like` names the kind of player, "td" or "mcts", to keep to where there is a choice.
    """
    weak = _under_weak_play(game, search, budget, conditions.during(0, 0.1))
    strong = strong_play(game, search, budget, conditions.during(0.1, 0.2), like)
    row = _measured(game, strong, budget, conditions.during(0.2, 1))
    return row._replace(details={"weak": weak["weak"], **row.details, **weak})  # a table shows the first few details


def _under_weak_play(game: Game, search: Agent, budget: Budget, conditions: PlayConditions) -> dict[str, Any]:
    """Return the details on weak play. Where even a short search is too slow for a useful figure, it is random."""
    matches = min(budget.matches, WEAK_MATCHES)
    weak_budget = Budget(matches, math.ceil(WEAK_SHARE * (budget.work or USUAL_WORK)))
    agent = weak_play(search)
    trial_matches = min(matches, FEWEST_WEAK_MATCHES)
    trial = _play(game, agent, Budget(trial_matches, weak_budget.work), dataclasses.replace(conditions.aside(), seed=0))
    if trial.matches < trial_matches:
        agent = load_agent("random")
    score, low, high = _play(game, agent, weak_budget, conditions).score(0)
    return {"weak": score, "weak_low": low, "weak_high": high, "weak_agent": agent.name}


def _measured(game: Game, players: StrongPlay, budget: Budget, conditions: PlayConditions) -> Estimate:
    if budget.work:
        budget = dataclasses.replace(budget, work=math.ceil(players.share * budget.work))
    if players.trainings:
        played = _trainings.self_play(game, players.agent, players.trainings, budget, conditions)
        row = _estimate(played, players.trainings)
        row = row.noting(by_training=_trainings.by_training(played.scores[:, 0], players.trainings).tolist())
    else:
        played = _play(game, players.agent, budget, conditions)
        row = _estimate(played)
    if players.values and not row.details["capped_share"]:  # solvers take no notice of the cap on moves
        row = _with_exact(row, players.values, game)
    if players.failure:
        name = players.agent.name
        caution = Caution(f"td has failed to learn the game in time: it {players.failure}. So {name} took its place")
        row = row.noting(fallback=name).warned(caution)
    return row.noting(agent=players.agent.name).warned(*_on_the_rules(row), *_on_the_sample(played, players.agent))


def _play(game: Game, agent: Agent, budget: Budget, conditions: PlayConditions) -> HeadToHead:
    agents = [agent] * game.seats
    return head_to_head(game, agents, budget.matches, conditions, work_cap=budget.work, fixed_seats=True, opening=0)


def _with_exact(row: Estimate, values: list[float], game: Game) -> Estimate:
    """Put a solver's values in place of the sampled ones. They are amounts if the game is played for those."""
    if game.amounts:
        return row.noting(mean_payoffs=values, payoffs_low=values, payoffs_high=values, exact_payoffs=True)
    exact = Estimate(values[0], values[0], values[0], 0, row.details)
    return exact.noting(seats=values, seats_low=values, seats_high=values, exact=True)


def _estimate(played: HeadToHead, trainings: int = 0) -> Estimate:
    """Work out the figures. If several `trainings` took the matches in turn, each interval allows for their luck."""

    def widened(interval: Interval, figures: ArrayLike, least: float = -math.inf, most: float = math.inf) -> Interval:
        mean, low, high = interval
        if not trainings or low is None or high is None:
            return interval
        half_width = _trainings.half_width(figures, trainings)
        return mean, max(least, min(low, mean - half_width)), min(most, max(high, mean + half_width))

    game = played.series.game
    seats = range(game.seats)
    scores, turns = played.scores, played.series.turns(played.outcomes)
    by_seat, lows, highs = zip(*(widened(played.score(seat), scores[:, seat], 0, 1) for seat in seats), strict=True)
    mean_turns, turns_low, turns_high = widened(mean_amount(turns), turns)
    draws, draws_low, draws_high = widened(mean_score(played.drawn), played.drawn, 0, 1)
    details = {
        "unit": "matches",
        "even": float(scores.mean()),
        "mean_turns": mean_turns,
        "turns_low": turns_low,
        "turns_high": turns_high,
        "draws": draws,
        "draws_low": draws_low,
        "draws_high": draws_high,
        "seats": list(by_seat),
        "seats_low": list(lows),
        "seats_high": list(highs),
        **played.summary(),
    }
    if game.amounts:
        amounts = zip(*(widened(played.amount(seat), played.payoffs[:, seat]) for seat in seats), strict=True)
        details |= dict(zip(("mean_payoffs", "payoffs_low", "payoffs_high"), map(list, amounts), strict=True))
    return Estimate(by_seat[0], lows[0], highs[0], played.matches, details)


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
    is_decided_by_play = not (played.series.game.chance or played.series.game.hidden)
    if is_decided_by_play and agent.budget and agent.steady and different < played.matches / 2:
        yield Caution(
            f"{agent.name} keeps repeating itself: only {different} of {played.matches} matches differ. Try mcts"
        )
