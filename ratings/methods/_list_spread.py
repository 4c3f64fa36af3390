"""`latent` on a rating list: choosing the rule that made the list, by the user's options or else by the list itself."""

import contextlib
import math

import numpy as np

from ratings.common.run import Run
from ratings.errors import UsageError
from ratings.stats.lists import ladder, shelter, spread
from ratings.stats.lists.fit import KnownRule
from ratings.stats.lists.listed import Listed
from ratings.systems import System
from simulate.estimates import Estimate


def estimate(listed: Listed, run: Run, system: str, k: str | float) -> Estimate:
    """Estimate the spread of true skills behind a list. With the default `system` and no `k`, the rule is unknown."""
    rule = System(system, k=None if k == "" else k)
    listed = listed.only(listed.players > 0)
    if listed.is_top:
        return Estimate.undefined(spread.ONLY_THE_TOP, listed.size, "players")
    if listed.size < spread.FEWEST_PLAYERS:
        return Estimate.undefined(spread.TOO_FEW, listed.size, "players")
    if system == "elo" and k == "" and (listed.from_bga or shelter.is_sheltered(listed)):
        rule = System("bga")
    if rule.name == "bga" and rule.options["shelter"]:
        return spread.of_sheltered_list(listed, lambda log: rule(log).ratings, run)
    return spread.of_elo_list(listed, _known_rule(listed, rule, k), run)


def _known_rule(listed: Listed, rule: System, k: str | float) -> KnownRule:
    """Say what the options, or else the list's own column of K, tell about K."""
    if rule.name == "glicko2":
        return KnownRule(k_after=ladder.glicko_k)
    if rule.name in ("bga", "fide"):
        return KnownRule(k_is_known=True, k_after=ladder.falling_k)
    if rule.name != "elo":
        raise UsageError(f"latent reads lists made by elo, fide, glicko2 or bga, and not by {rule.name}.")
    if k != "":
        return KnownRule(one_k(k), k_is_known=True, k_after=ladder.constant_k)
    own = np.empty(0) if listed.k is None else listed.k[listed.k > 0]
    if len(own) == 0:
        return KnownRule()
    if np.ptp(own) == 0:
        return KnownRule(float(own[0]), k_is_known=True, k_after=ladder.constant_k)
    return KnownRule(float(np.quantile(own, 0.25)))  # newcomers have the higher ones


def one_k(k: str | float) -> float:
    """Read the option `k` of a list, which must be one positive number."""
    with contextlib.suppress(ValueError):
        if 0 < float(k) < math.inf:
            return float(k)
    raise UsageError("for a rating list, --k takes the one K that it was made with.")
