"""The answer that opens a report on pools, in three plain sentences."""

from collections.abc import Sequence

from reports.document import counted, listing, two_digits
from reports.report_data import PoolData
from reports.verdict import Verdict

SCALE = "On a scale from a coin flip at 0% to chess at 100%, where 50% is the dividing line"
FINDINGS = {
    "skill": "skill predominates over chance",
    "chance": "chance predominates over skill",
    "undecided": "the results do not settle whether skill or chance predominates",
}
ROUNDS_TO_ALL = 0.995  # a share that is written as 100%


def answer(pools: Sequence[PoolData]) -> list[str]:
    """Write the finding, the figure behind it, and the number of matches that skill needs."""
    series = pools[0].verdict.series
    contest = "a single match" if series == 1 else f"a series of {series:,} matches"
    if len(pools) == 1:
        return _on_one_pool(pools[0], contest)
    return _on_several_pools(pools, contest)


def pool_size(pool: PoolData) -> str:
    """Say what a pool holds, as in `1,200 matches among 60 players`."""
    players = counted(pool.players, "player")
    if pool.matches is None:
        return f"the ratings of {players}"
    return f"{pool.matches:,} matches among {players}"


def _on_one_pool(pool: PoolData, contest: str) -> list[str]:
    verdict = pool.verdict
    finding = (
        f"In {pool.game} as played in the pool {pool.name} ({pool_size(pool)}), "
        f"{FINDINGS[verdict.outcome]} in {contest}."
    )
    if verdict.share is None:
        figure = "No figure can be given for it, for the reason under Cautions."
    else:
        figure = f"{SCALE}, it stands at {_share(verdict)}{_reservation(pool)}."
    return [finding, figure, f"Skill outweighs chance in a player's total {_horizon(verdict)}."]


def _on_several_pools(pools: Sequence[PoolData], contest: str) -> list[str]:
    findings = []
    for outcome, words in FINDINGS.items():
        names = [pool.name for pool in pools if pool.verdict.outcome == outcome]
        if names:
            findings.append(f"{words} in {listing(names)}")
    shares = listing([f"{pool.name} is at {_share(pool.verdict)}" for pool in pools], most=len(pools))
    if any(pool.verdict.cautions for pool in pools):
        shares += ", subject to the cautions below"
    horizons = listing([f"in {pool.name} {_horizon(pool.verdict)}" for pool in pools], most=len(pools))
    return [
        f"Judged by {contest}, {'; '.join(findings)}.",
        f"{SCALE}, {shares}.",
        f"Skill outweighs chance in a player's total {horizons}.",
    ]


def _share(verdict: Verdict) -> str:
    if verdict.share is None or verdict.low is None:
        return "no known figure"
    if verdict.low >= ROUNDS_TO_ALL:
        return "100%"
    return f"{verdict.share:.0%} (between {verdict.low:.0%} and {verdict.high:.0%})"


def _reservation(pool: PoolData) -> str:
    """Write the clause that qualifies a pool's figure, if it needs one."""
    verdict = pool.verdict
    if verdict.withheld:
        return ", but that figure cannot be relied on, for the reasons under Cautions"
    outcomes = {verdict.outcome, *(alternative.outcome for alternative in pool.alternatives)}
    if verdict.outcome != "undecided" and {"skill", "chance"} <= outcomes:
        return ", though some other reasonable choices reverse the finding"
    if verdict.cautions:
        return ", subject to the cautions below"
    return ""


def _horizon(verdict: Verdict) -> str:
    """Say after how many matches skill outweighs chance, as far as the interval allows."""
    horizon = verdict.horizon
    low = verdict.horizon_low or 0
    high = verdict.horizon_high

    if horizon is None or (high is None and low > 0):
        if high is not None and high <= 1:
            return "from the first match"
        if low > 0:
            return f"after {_whole_matches(low):,} matches at the soonest, if ever"
        return "after an unknown number of matches"

    matches = _whole_matches(horizon)
    estimate = "after about 1 match" if matches == 1 else f"after about {matches:,} matches"
    fewest = _whole_matches(low)
    if high is None:
        return f"{estimate} ({fewest:,} or more)"
    most = _whole_matches(high)
    if most == 1:
        return "from the first match"
    if fewest == most:
        return estimate
    return f"{estimate} (between {fewest:,} and {most:,})"


def _whole_matches(matches: float) -> int:
    """Round a number of matches to two digits, and to one match at least."""
    return max(1, round(two_digits(matches)))
