"""Whether `td` has learned a game, from duels with its earlier self and with a search.

A learner that has failed plays no better than a beginner, so a measure would find no skill in the game. Whatever takes
`td` for a good player must therefore ask first. No figure here depends on the clock or on the number of threads.

Example:
    agent = load_agent("td", seed=2, choices=500_000)
    trial = trial_of(game, agent)
    if trial.learned and trial.against_search.cost < trial.against_search.rival_cost:
        thinker = load_agent(agent.name, lookahead=True)
        gain = duel(game, thinker, agent, matches=2000).score
"""

import contextlib
import dataclasses
import json
import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simulate import specs
from simulate.agents import agent_options, load_agent
from simulate.atomic_files import atomic_write
from simulate.compiler.jit import Floats
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.errors import OverBudget
from simulate.estimates import Caution, mean_amount, mean_score
from simulate.learning.methods import Plan, Trained
from simulate.play.head_to_head import opening_needed
from simulate.play.match import LENGTH, WAS_CAPPED, WORK
from simulate.play.series import PlayConditions, Series, run

log = logging.getLogger(__name__)

ITERATIONS = 100
SEARCH = f"mcts:iterations={ITERATIONS}"
VERSION = 2  # rises whenever the same weights would get other duels
EARLIER = 16  # the earlier self has had this part of the training
TAPES = 6, 40, 250, 1500  # a duel goes on to the next of these while it is undecided
DUEL_WORK = 60_000_000  # simulated moves, which limit all but the first tapes of a duel
SEARCH_WORK = 300_000_000  # the most that the search may take for those first tapes
COSTED_MATCHES = 10  # from which the cost of a move is found
NEARLY_EVEN = 0.45
OWN_TAPES = 30  # of matches against itself
OFTEN_CAPPED, OFTEN_DRAWN = 0.15, 0.4  # of those

_TRIALS: dict[str, "Trial"] = {}


@dataclass(frozen=True)
class Duel:
    """How an agent did on each side in turn, against a rival on all the other sides."""

    score: float
    """From 0 to 1, where ½ is even for any number of seats: the share of the other sides that it beat, a tie being ½.
    Where payoffs are amounts, it is ½ + ½ of its mean lead over the leads' root mean square, so a large win counts for
    more. A lone player's lead is over its rival on the same tape."""
    low: float
    """The lower end of the score's 95% interval."""
    high: float
    """The upper end."""
    matches: int
    length: float
    """The mean number of moves in a match."""
    capped_share: float
    """The share of the matches that ended at the game's cap on moves."""
    drawn_share: float
    """The share in which all sides tied."""
    cost: float
    """The agent's simulated moves for each move that it makes. One takes roughly 10 to 30 nanoseconds."""
    rival_cost: float
    """The same for the rival."""


@dataclass(frozen=True)
class Trial:
    """What one training of `td` came to."""

    against_earlier: Duel
    """Against the same learner after a sixteenth of the training."""
    against_search: Duel
    """Against `search`."""
    choices: int
    """The choices that it was trained on."""
    work: int
    """The simulated moves of that training, without the fitting, which takes about half as long again."""
    failure: str | None
    """How the learner has failed, in words that follow "it", or None if it has not."""
    search: str = SEARCH
    """The search that it met. Where random playouts are very long, that is a shorter one than `SEARCH`."""

    @property
    def learned(self) -> bool:
        """Whether the learner may be taken for a good player."""
        return self.failure is None


def is_td(agent: Agent) -> bool:
    """Return whether the agent is `td`, with any options."""
    return specs.split(agent.name)[0] == "td"


def dependable(game: Game, agent: Agent, jobs: int | None = None) -> tuple[Agent, Caution | None]:
    """Return the agent itself and None, or for a `td` that has failed to learn, a search and a caution that says so."""
    failure = trial_of(game, agent, jobs).failure if is_td(agent) else None
    if failure is None:
        return agent, None
    search = load_agent(SEARCH, blunder=agent.blunder, clairvoyant=agent.clairvoyant)
    return search, Caution(f"{agent.name} has failed to learn the game: it {failure}. So {search.name} took its place")


def warn_of_failure(game: Game, agents: Iterable[Agent], jobs: int | None = None) -> None:
    """Log a warning for each `td` among the agents that has failed to learn. Use it where none can stand in."""
    for agent in {agent.name: agent for agent in agents if is_td(agent) and not agent.refuses(game)}.values():
        if failure := trial_of(game, agent, jobs).failure:
            log.warning(
                "%s has failed to learn %s: it %s. Train it for longer, or use mcts", agent.name, game.name, failure
            )


def trial_of(game: Game, agent: Agent, jobs: int | None = None) -> Trial:
    """Train `td` if need be, and put its weights to the test. That is done once, and takes a few seconds.

    The weights play by plain habit, whatever the agent's options for looking ahead, foresight and blunders.
    """
    from simulate.learning.training import WeightSource  # this compiles a search, which other agents can do without

    source = agent.knowledge
    assert isinstance(source, WeightSource)
    training = source.training(game)
    options = agent_options(agent.name)
    habit = load_agent("td", **{name: options[name] for name in ("weights", "matches", "choices", "seed", "features")})
    key = repr((VERSION, game.name, game.version, habit.name, habit.full_version(game), load_agent(SEARCH).version))
    if key not in _TRIALS:
        is_kept = training.file is not None and not source.file
        file = training.file.with_suffix(".trial.json") if training.file and is_kept else None
        trial = _read(file, key) if file else None
        if trial is None:
            log.info("Testing whether %s has learned %s", habit.name, game.name)
            earlier = _earlier_self(training.plan, training.stage, source.features)
            trial = _tried(game, habit, earlier, training.stage, jobs)
            if file:
                with contextlib.suppress(OSError), atomic_write(file) as out:
                    out.write(json.dumps({"key": key, **dataclasses.asdict(trial)}).encode())
        _TRIALS[key] = trial
    return _TRIALS[key]


def _tried(game: Game, habit: Agent, earlier: Agent, stage: Trained, jobs: int | None) -> Trial:
    """Play the duels of a trial, and judge them."""
    against_earlier = _until_decided(game, habit, earlier, jobs)
    search = _affordable_search(game, against_earlier.length, jobs)
    against_search = _until_decided(game, habit, search, jobs)
    failure = _weakness(against_earlier, against_search, search.name) or _rut(game, habit, against_search, jobs)
    return Trial(against_earlier, against_search, stage.choices, stage.work, failure, search.name)


def _affordable_search(game: Game, length: float, jobs: int | None) -> Agent:
    """Return `SEARCH`, or a shorter one if its playouts would take too long in matches of that `length`."""
    at_random = Series(game, [load_agent("random")], np.zeros((1, game.seats), np.int64), COSTED_MATCHES)
    playout = run(at_random, PlayConditions(seed=0, jobs=jobs)).facts[:, WORK].mean() / 2  # from the middle of a match
    moves = TAPES[0] * max(1, game.sides - 1) * length  # that the search makes on the first tapes
    iterations = SEARCH_WORK / max(moves * playout, 1)
    return load_agent(SEARCH, iterations=int(min(max(iterations, 2), ITERATIONS)))


def _weakness(against_earlier: Duel, against_search: Duel, search: str) -> str | None:
    """Return how the learner is too weak, or None. A doubt counts against it, since the search is a safe stand-in."""
    if against_search.high < 0.5 or against_search.score < NEARLY_EVEN:
        return f"scores {against_search.score:.0%} against {search}"
    if search != SEARCH and against_search.low <= 0.5:  # so short a search is hardly better than random play
        return f"does not clearly beat even {search}"
    if against_earlier.high < 0.5 and against_earlier.score < NEARLY_EVEN:
        return f"scores {against_earlier.score:.0%} against its earlier self"
    return None


def _rut(game: Game, habit: Agent, against_search: Duel, jobs: int | None) -> str | None:
    """Return how the learner gets nowhere against itself, or None. Such a player may still beat a weak search."""
    own = duel(game, habit, habit, OWN_TAPES * max(2, game.sides), PlayConditions(seed=0, jobs=jobs))
    if own.capped_share > OFTEN_CAPPED:
        return f"goes round in circles in {own.capped_share:.0%} of its matches against itself"
    if game.chance and own.drawn_share > max(OFTEN_DRAWN, 3 * against_search.drawn_share):
        return f"draws {own.drawn_share:.0%} of its matches against itself, in spite of chance"
    return None


def _earlier_self(plan: Plan, stage: Trained, features: bool) -> Agent:
    """Return the same learner after a part of its training. A file from release 0.2 tells only the matches."""
    unit, length = ("choices", stage.choices) if stage.choices else ("matches", stage.matches)
    return load_agent("td", seed=plan.seed, features=features, **{unit: max(1, length // EARLIER)})


def _read(file: Path, key: str) -> Trial | None:
    """Return the trial that a file holds under this key, or None. A damaged file is as good as none."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        kept = json.loads(file.read_bytes())
        if kept.pop("key") == key:
            duels = {name: Duel(**kept[name]) for name in ("against_earlier", "against_search")}
            return Trial(**kept | duels)
    return None


def _until_decided(game: Game, agent: Agent, rival: Agent, jobs: int | None) -> Duel:
    """Play ever longer duels, until one agent is clearly the better or the work is spent."""
    conditions = PlayConditions(seed=0, jobs=jobs)
    per_tape = max(2, game.sides)
    result = duel(game, agent, rival, TAPES[0] * per_tape, conditions)
    for tapes in TAPES[1:]:
        if result.low > 0.5 or result.high < NEARLY_EVEN:
            break
        try:
            longer = duel(game, agent, rival, tapes * per_tape, conditions, DUEL_WORK)
        except OverBudget:
            break
        if longer.matches > result.matches:
            result = longer
        if longer.matches < tapes * per_tape:
            break
    return result


def duel(
    game: Game,
    agent: Agent,
    rival: Agent,
    matches: int,
    conditions: PlayConditions = PlayConditions(seed=1),  # noqa: B008 (it is frozen)
    work: int | None = None,
) -> Duel:
    """Play any two agents against each other. On each tape, `agent` takes all the seats of each side in turn.

    Args:
        game: The game to play.
        agent: The agent whose score is wanted.
        rival: The agent on all other sides.
        matches: The number of matches, which is rounded up to whole tapes.
        conditions: The seed, and how the matches are run.
        work: Stop at the end of the tape on which the simulated moves reach this number.
    """
    per_tape = max(2, game.sides)  # a lone player's rival plays the second match of a tape
    cycle = (np.arange(game.seats) % game.sides != np.arange(per_tape)[:, None]).astype(np.int64)
    opening = opening_needed(game, [agent, *[rival] * (game.seats - 1)], conditions)
    series = Series(game, [agent, rival], cycle, math.ceil(matches / per_tape) * per_tape, per_tape, opening)
    outcomes = run(series, conditions, work)
    score, low, high = _score(game, outcomes.payoffs[:, : game.sides].reshape(-1, per_tape, game.sides))
    played = len(outcomes.facts)
    length = float(outcomes.facts[:, LENGTH].mean())
    capped_share = float(outcomes.facts[:, WAS_CAPPED].mean())
    drawn_share = float(np.mean(np.ptp(outcomes.payoffs, axis=1) == 0)) if game.sides > 1 else 0.0
    few = min(math.ceil(played / 10), COSTED_MATCHES)
    costs = (_cost(game, player, few, conditions) for player in (agent, rival))
    return Duel(score, low, high, played, length, capped_share, drawn_share, *costs)


def _cost(game: Game, agent: Agent, matches: int, conditions: PlayConditions) -> float:
    """Return the agent's simulated moves for each move. It plays itself, as a match adds up all seats' work."""
    series = Series(game, [agent], np.zeros((1, game.seats), np.int64), matches)
    totals = run(series, conditions.aside()).facts.sum(axis=0)
    return float(totals[WORK] / max(totals[LENGTH], 1))


def _score(game: Game, payoffs: Floats) -> tuple[float, float, float]:
    """Return a duel's score with its interval. The axes of `payoffs` are the tape, the agent's side, and each side."""
    if game.sides == 1:
        leads = (payoffs[:, 0] - payoffs[:, 1])[:, :, None]
    else:
        own = np.diagonal(payoffs, axis1=1, axis2=2)
        is_other = ~np.eye(game.sides, dtype=bool)
        leads = (own[:, :, None] - payoffs)[:, is_other].reshape(len(payoffs), game.sides, -1)
    if not game.amounts:
        return mean_score((1 + np.sign(leads).mean(axis=2)).ravel() / 2, per_tape=game.sides)
    by_match = leads.mean(axis=2)
    size = np.sqrt(np.mean(by_match**2)) or 1.0
    score, low, high = mean_amount((1 + by_match.mean(axis=1) / size) / 2)
    if low is None or high is None:  # all tapes went alike
        return mean_score(np.full(len(payoffs), score))
    return score, max(low, 0.0), min(high, 1.0)
