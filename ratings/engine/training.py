"""Training the agents that learn. Their weights are kept in a file, and nothing goes into the database."""

import contextlib
import os
from pathlib import Path
from typing import Any

import pandas as pd

from ratings.common.arguments import GameSpec, engine_game, one_of
from ratings.common.progress import task
from ratings.common.public import public
from ratings.defaults import MATCHES, SEED, WORK
from ratings.errors import UsageError
from simulate.agents import load_agent
from simulate.core.agent import Agent
from simulate.core.game import Game
from simulate.learning import training
from simulate.learning.deep_cfr import DEEP_CFR, exploitability
from simulate.learning.holdem_cfr import HOLDEM_CFR
from simulate.learning.methods import TrainingMethod
from simulate.learning.td_loop import TD
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions
from simulate.play.td_trial import duel, trial_of, warn_of_failure
from simulate.solvers.tree import NoTree

METHODS = {method.agent: method for method in (TD, HOLDEM_CFR, DEEP_CFR)}

# The agents that a trained one is tested against, by the names of their columns.
TD_RIVALS = {"random": "random", "one_ply": "alphabeta:turns=1"}
CFR_RIVALS = {"random": "random", "always_call": "always-call", "always_raise": "always-raise", "ismcts": "ismcts"}
HANDS = 20_000  # the matches against a rival in a game of amounts, which vary far more than wins do


@public
def train(
    game: GameSpec,
    *,
    agent: str | None = None,
    matches: int | None = None,
    choices: int | None = None,
    out: str | os.PathLike[str] | None = None,
    seed: int = SEED,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Train an agent by self-play, keep its weights for reuse, and test it against simple rivals.

    A run that is stopped goes on where it stopped.

    Args:
        game: A name from `games()`, with any options as in `"pig:target=50"`, or the path of a game file.
        agent: `"td"`, `"cfr"` or `"deep-cfr"`. By default it is `cfr` in hold'em, `deep-cfr` in other games of two
            that hide information, and otherwise `td`. With `choices` it is `td`.
        matches: The matches of self-play. By default there are as many as when the agent trains on its first use.
        choices: For `td`, the choices of self-play: steps with more than one legal move. Training ends at these or
            at `matches`, whichever come first.
        out: A file for the weights, to be used as `AGENT:weights=PATH`. By default they replace the agent's own.
        seed: The seed of the training and of the test matches.
        jobs: The number of threads, by default one for each core. Results do not depend on it.

    Returns:
        One row, with the columns `game, matches, weights`, the results against each rival, and `agent`. A result such
        as `vs_random` comes with `vs_random_low` and `vs_random_high`. It is a score, or in poker a mean amount.
        `deep-cfr` also has its `exploitability`, if the game is small enough. `td` also has `vs_search`,
        `vs_earlier` and whether it has `learned` the game.

    Example:
        ratings.train("backgammon", matches=500_000, out="strong.npz")
    """
    rules = engine_game(game)
    method = _training_method(rules, agent, choices)
    plan = method.plan_for(rules, seed, matches or 0, choices or 0)
    file = None if out is None else Path(out).expanduser()
    with task(f"Training {rules.name}") as progress:
        stage, path = training.train(rules, plan, file, jobs, progress, method)
    trained = load_agent(method.agent, weights=os.fspath(out or ""))
    row: dict[str, Any] = {"game": rules.name, "matches": stage.matches, "weights": str(path) if path else None}
    if method == TD:
        row.update(_results_of_td(rules, trained, seed, jobs))
    else:
        row.update(_results_against_rivals(rules, trained, seed, jobs))
    if method == DEEP_CFR:
        with contextlib.suppress(NoTree), task("Finding the best response"):
            row["exploitability"] = exploitability(rules, stage.weights)
    row["agent"] = method.agent
    return pd.DataFrame([row]).astype({"weights": "str"})


def _training_method(game: Game, agent: str | None, choices: int | None) -> TrainingMethod:
    """Return the way to train the named agent, or if none is named, the agent that suits the game."""
    if agent is not None:
        method = METHODS[one_of("agent to train", agent, METHODS)]
        if choices and method != TD:
            raise UsageError(f"only td counts its training in choices. Give {agent} --matches.")
        return method
    if game.hidden and not choices:
        for method in (HOLDEM_CFR, DEEP_CFR):
            if not method.refuses(game):
                return method
    return TD


def _results_of_td(game: Game, trained: Agent, seed: int, jobs: int | None) -> dict[str, float | bool]:
    """Return the columns `vs_RIVAL...` of `td`, with those of its trial, and warn if it has failed to learn."""
    duels = {}
    for name, spec in TD_RIVALS.items():
        rival = load_agent(spec)
        if not rival.refuses(game):
            with task(f"Playing {spec}") as progress:
                duels[name] = duel(game, trained, rival, MATCHES, PlayConditions(seed, jobs, progress), WORK // 10)
    with task("Testing what it has learned"):
        trial = trial_of(game, trained, jobs)
    warn_of_failure(game, [trained], jobs)
    columns: dict[str, float | bool] = {}
    for name, result in (duels | {"search": trial.against_search, "earlier": trial.against_earlier}).items():
        columns.update({f"vs_{name}": result.score, f"vs_{name}_low": result.low, f"vs_{name}_high": result.high})
    return columns | {"learned": trial.learned}


def _results_against_rivals(game: Game, trained: Agent, seed: int, jobs: int | None) -> dict[str, float | None]:
    """Play the trained agent against each rival that can play the game, and return the columns `vs_RIVAL...`."""
    matches = HANDS if game.amounts else MATCHES
    columns: dict[str, float | None] = {}
    for name, spec in CFR_RIVALS.items():
        rival = load_agent(spec)
        if rival.refuses(game):
            continue
        agents = [trained] + [rival] * (game.seats - 1)
        with task(f"Playing {spec}") as progress:
            played = head_to_head(game, agents, matches, PlayConditions(seed, jobs, progress), work_cap=WORK // 10)
        value, low, high = played.amount(0) if game.amounts else played.score(0)
        columns.update({f"vs_{name}": value, f"vs_{name}_low": low, f"vs_{name}_high": high})
    return columns
