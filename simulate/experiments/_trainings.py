"""Self-play by several trainings of `td`, for intervals that allow for the luck of training.

Two trainings of one length give networks whose seats differ in strength, which can move a seat's score by some points.
More matches do not average that out. So each of several trainings plays itself, and counts as one observation.
"""

import dataclasses
import math

import numpy as np
from numpy.typing import ArrayLike

from simulate.agents import agent_options, load_agent
from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.estimates import mean_amount
from simulate.experiments import Budget
from simulate.play.head_to_head import HeadToHead
from simulate.play.series import PlayConditions, Series, run

USUAL_WORK = 500_000_000
USUAL_PRECISION = 0.03  # that USUAL_WORK is to reach
USUAL_TRAININGS = 10  # on USUAL_WORK. Other work is split evenly between their number and their length
FEWEST_TRAININGS, MOST_TRAININGS = 4, 24
TRAINING_WORK = 0.8  # the share of the work for all the trainings together
PILOT_CHOICES = 3000  # of a training that shows what a choice costs
TRAINING_PROGRESS = 0.9  # its part of the progress bar
MOST_MATCHES_EACH = 4000  # on the way to a precision. More would leave the luck of training as it is


def planned(game: Game, agent: Agent, work: int, precision: float | None) -> tuple[Agent, int]:
    """Return `td` with the length of training that `work` pays for, unless it has one, and how often to train it."""
    from simulate.learning.training import WeightSource  # this compiles a search, which other agents can do without

    paid_for = max(FEWEST_TRAININGS, round(USUAL_TRAININGS * math.sqrt(work / USUAL_WORK)))
    needed = round(USUAL_TRAININGS * (USUAL_PRECISION / precision) ** 2) if precision else 0
    trainings = min(max(paid_for, needed), MOST_TRAININGS)
    options = agent_options(agent.name)
    if options["choices"] or options["matches"]:
        return agent, trainings
    source = load_agent(agent.name, choices=PILOT_CHOICES).knowledge
    assert isinstance(source, WeightSource)
    pilot = source.training(game).stage
    work_each = TRAINING_WORK * work / min(paid_for, MOST_TRAININGS)
    choices = int(float(f"{work_each * pilot.choices / max(pilot.work, 1):.2g}"))
    return load_agent(agent.name, choices=max(choices, 1)), trainings


def self_play(game: Game, agent: Agent, trainings: int, budget: Budget, conditions: PlayConditions) -> HeadToHead:
    """Train `td` so many times, with seeds that follow from that of the matches. They take the matches in turn."""
    roster = []
    for training in range(trainings):
        seed = 2 + (conditions.seed * MOST_TRAININGS + training) % 10**9  # 1 is the seed of the training on trial
        roster.append(load_agent(agent.name, seed=seed))
        roster[-1].knowledge(game)
        conditions.progress(TRAINING_PROGRESS * len(roster) / trainings)
    matches = min(budget.matches, MOST_MATCHES_EACH * trainings) if budget.precision else budget.matches
    lineups = np.repeat(np.arange(trainings)[:, None], game.seats, axis=1)
    series = Series(game, roster, lineups, matches)
    outcomes = run(series, conditions.during(TRAINING_PROGRESS, 1), budget.work)
    by_seat = dataclasses.replace(series, cycle=np.arange(game.seats)[None], matches=budget.matches)
    return HeadToHead(by_seat, outcomes)


def by_training(figures: ArrayLike, trainings: int) -> Floats:
    """Return each training's mean of a figure, given that figure for each match of `self_play`."""
    values = np.asarray(figures, np.float64)
    training = np.arange(len(values)) % trainings
    return np.bincount(training, values) / np.bincount(training)


def half_width(figures: ArrayLike, trainings: int) -> float:
    """Return the half-width of Student's interval for a figure's mean over trainings, or 0 if they all agree."""
    mean, low, _ = mean_amount(by_training(figures, trainings))
    return 0.0 if low is None else mean - low
