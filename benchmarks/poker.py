"""How far the trainings for poker get, and in what processor time. It takes about 16 minutes, and keeps no weights."""

import math
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Result
from simulate.agents import load_agent
from simulate.core.game import NO_CAP
from simulate.games import load_game
from simulate.games.holdem import BIG_BLIND
from simulate.learning import training
from simulate.learning.deep_cfr import DEEP_CFR, exploitability
from simulate.learning.holdem_cfr import HOLDEM_CFR
from simulate.learning.methods import Plan
from simulate.play.head_to_head import head_to_head
from simulate.play.series import PlayConditions

HOLDEM, LEDUC = load_game("holdem"), load_game("leduc-poker")
HANDS = {"random": 100_000, "always-call": 100_000, "always-raise": 100_000, "ismcts": 10_000, "cfr": 200_000}
LONG = 490_000  # matches of deep-cfr in hold'em, which take about ten minutes
MOST_SECONDS = 600


def weights_file(folder, game, method, matches):
    return Path(folder) / f"{game.name}-{method.agent}-{matches or 'default'}.npz"


def trained(folder, game, method, matches):
    """As by `ratings train`, with `--matches` if they are given. Returns the weights and their row."""
    plan, begun = Plan(1, matches, NO_CAP) if matches else method.plan, time.process_time()
    stage, _ = training.train(game, plan, weights_file(folder, game, method, matches), 1, method=method)
    name = f"{method.agent} in {game.name}, {stage.matches:,} matches"
    return stage.weights, Result(name, time.process_time() - begun, "s", at_most=None if matches else MOST_SECONDS)


def in_leduc(folder, matches=None):
    weights, row = trained(folder, LEDUC, DEEP_CFR, matches)
    found, most = 1000 * exploitability(LEDUC, weights), None if matches else 150
    return [row, Result(f"{row.name}: exploitability", found, "thousandths of a chip", at_most=most)]


def in_holdem(folder, method, matches=None):
    """The rival `cfr` is that of the default training, which must come first."""
    _, row = trained(folder, HOLDEM, method, matches)
    yield row
    agent = load_agent(method.agent, weights=str(weights_file(folder, HOLDEM, method, matches)))
    default = {"cfr": load_agent("cfr", weights=str(weights_file(folder, HOLDEM, HOLDEM_CFR, None)))}
    is_default = method == HOLDEM_CFR and not matches
    for name, hands in HANDS.items():
        if (rival := default.get(name) or load_agent(name)).name != agent.name:
            played = head_to_head(HOLDEM, [agent, rival], hands, PlayConditions(1, 1))
            mean, low, high = (1000 * chips / BIG_BLIND for chips in played.amount(0))
            least = math.ceil(mean - low) if is_default else None  # so the whole interval must lie above 0
            note = f"{low:.0f} to {high:.0f}, in {hands:,} hands"
            yield Result(f"{row.name}: against {name}", mean, "mbb a hand", least, note=note)


def run():
    with tempfile.TemporaryDirectory() as folder:
        return [
            *(row for matches in (10_000, 100_000, None) for row in in_leduc(folder, matches)),
            *in_holdem(folder, HOLDEM_CFR),
            *(row for matches in (None, LONG) for row in in_holdem(folder, DEEP_CFR, matches)),
        ]
