"""Training the agents that learn. Their weights are kept in a file, and nothing goes into the database."""

import contextlib
import os
from pathlib import Path

import pandas as pd

from ratings.common.arguments import GameSpec, engine_game
from ratings.common.progress import task
from ratings.common.public import public
from ratings.defaults import MATCHES, SEED, WORK
from ratings.errors import UsageError
from simulate.agents import load_agent
from simulate.core.game import NO_CAP, Game
from simulate.errors import unknown
from simulate.learning import training
from simulate.learning.deep_cfr import DEEP_CFR, exploitability
from simulate.learning.holdem_cfr import HOLDEM_CFR
from simulate.learning.methods import Plan, TrainingMethod
from simulate.learning.td_loop import TD
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions
from simulate.solvers.tree import NoTree

METHODS = {method.agent: method for method in (TD, HOLDEM_CFR, DEEP_CFR)}
OPEN_RIVALS = {"random": "random", "one_ply": "alphabeta:turns=1"}
HIDDEN_RIVALS = {"random": "random", "always_call": "always-call", "always_raise": "always-raise", "ismcts": "ismcts"}
HANDS = 20_000  # against a rival in a game of amounts, which vary far more than wins do


@public
def train(
    game: GameSpec,
    *,
    agent: str | None = None,
    matches: int | None = None,
    out: str | os.PathLike[str] | None = None,
    seed: int = SEED,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Train an agent by self-play, and keep its weights for reuse, or write them to `out` for `AGENT:weights=PATH`.

    The `agent` is by default `cfr` in hold'em, `deep-cfr` in other games that hide information, and else `td`. Without
    `matches` it trains as on first use. A stopped run goes on where it stopped. One row: `game, matches, weights`,
    results such as `vs_random`, each with its `_low` and `_high`, and `agent`. They are scores, but mean amounts in
    poker. `deep-cfr` also gets its `exploitability`, where the game is small enough.
    """
    rules = engine_game(game)
    method = _method(rules, agent)
    plan = method.plan._replace(seed=seed) if matches is None else Plan(seed, matches, NO_CAP)
    with task(f"Training {rules.name}") as progress:
        file = None if out is None else Path(out).expanduser()
        stage, path = training.train(rules, plan, file, jobs, progress, method)
    row = {"game": rules.name, "matches": stage.matches, "weights": path and str(path)}
    trained, by_amounts = load_agent(method.agent, weights=os.fspath(out or "")), rules.hidden and rules.amounts
    for name, spec in (HIDDEN_RIVALS if rules.hidden else OPEN_RIVALS).items():
        if (rival := load_agent(spec)).refuses(rules):
            continue
        with task(f"Playing {spec}") as progress:
            agents, conditions = [trained, *[rival] * (rules.seats - 1)], PlayConditions(seed, jobs, progress)
            played = head_to_head(rules, agents, HANDS if by_amounts else MATCHES, conditions, work_cap=WORK // 10)
        result = played.amount(0) if by_amounts else played.score(0)
        row |= zip((f"vs_{name}", f"vs_{name}_low", f"vs_{name}_high"), result, strict=True)
    if method == DEEP_CFR:
        with contextlib.suppress(NoTree), task("Finding the best response"):
            row["exploitability"] = exploitability(rules, stage.weights)
    return pd.DataFrame([row | {"agent": method.agent}]).astype({"weights": "str"})


def _method(game: Game, agent: str | None) -> TrainingMethod:
    if agent is None:
        return TD if not game.hidden else DEEP_CFR if HOLDEM_CFR.refuses(game) else HOLDEM_CFR
    if agent.lower() not in METHODS:
        raise UsageError(unknown("agent to train", agent, METHODS))
    return METHODS[agent.lower()]
