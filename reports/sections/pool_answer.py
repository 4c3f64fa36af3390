"""The answer that opens a report on pools: the verdict, the break-even, and what they are about."""

from collections.abc import Sequence

from reports.document import listing
from reports.report_data import PoolData
from reports.sections.pool_words import MatchWord, game_in_words, pool_size, share_in_words, what_a_match_is

SCALE = "on a scale from 0 for a coin flip to 1 for chess, where 0.5 is the dividing line"
FINDINGS = {
    "skill": "skill predominates over chance",
    "chance": "chance predominates over skill",
    "undecided": "the results do not settle whether skill or chance predominates",
}


def answer(pools: Sequence[PoolData], word: MatchWord, note: str | None) -> list[str]:
    """Write the opening paragraphs. Every figure in them goes by one line, a chess share of one half."""
    contest = word.contest(pools[0].verdict.series)
    if len(pools) == 1:
        paragraphs = [_on_one_pool(pools[0], contest), _break_even(pools[0], word)]
    else:
        break_evens = " ".join(f"{pool.name}: {_break_even(pool, word)}" for pool in pools)
        paragraphs = [_on_several_pools(pools, contest), break_evens]
    paragraphs.append(" ".join(_evidence(pool, word) for pool in pools))
    if note:
        paragraphs.append(f"Note by the author of this report: {note}")
    return paragraphs


def _on_one_pool(pool: PoolData, contest: str) -> str:
    verdict = pool.verdict
    finding = f"In {game_in_words(pool)} as played in the pool {pool.name}, {FINDINGS[verdict.outcome]} in {contest}."
    if verdict.share is None:
        return f"{finding} No figure can be given, for the reason under Cautions."
    return f"{finding} The chess share is {share_in_words(verdict)}, {SCALE}.{_reservation(pool)}"


def _on_several_pools(pools: Sequence[PoolData], contest: str) -> str:
    findings = []
    for outcome, words in FINDINGS.items():
        names = [pool.name for pool in pools if pool.verdict.outcome == outcome]
        if names:
            findings.append(f"{words} in {listing(names)}")
    shares = listing([f"{share_in_words(pool.verdict)} in {pool.name}" for pool in pools], most=len(pools))
    text = f"Judged by {contest}, {'; '.join(findings)}. The chess share is {shares}, {SCALE}."
    if any(pool.verdict.cautions for pool in pools):
        text += " See the cautions below."
    return text


def _reservation(pool: PoolData) -> str:
    """Write the sentence that qualifies a pool's figure, if it needs one."""
    verdict = pool.verdict
    if verdict.withheld:
        return " That figure cannot be relied on, for the reasons under Cautions."
    outcomes = {verdict.outcome, *(alternative.outcome for alternative in pool.alternatives)}
    if verdict.outcome != "undecided" and {"skill", "chance"} <= outcomes:
        return " Some other reasonable choices reverse the finding: see Sensitivity."
    if verdict.cautions:
        return " See the cautions below."
    return ""


def _break_even(pool: PoolData, word: MatchWord) -> str:
    """Say from which length of series the chess share is at least one half, and from which that is sure."""
    break_even = pool.verdict.break_even
    if pool.verdict.share is None:
        return "No break-even can be given."
    if break_even is None:
        text = (
            "There is no break-even: the results do not show for sure that the players differ in skill, so no number "
            f"of {word.many} is known to be enough for skill to predominate."
        )
        still_chance = [verdict.series for verdict in pool.by_length if verdict.outcome == "chance"]
        if still_chance and still_chance[-1] > pool.verdict.series:
            text += f" At {word.counted(still_chance[-1])} the verdict is still chance."
        return text
    if break_even == 1:
        text = f"The break-even is {word.counted(1)}: the estimate of the chess share reaches 0.5 without a series."
    else:
        text = f"The break-even is {word.counted(break_even)}: the shortest series whose chess share reaches 0.5."
    sure = [verdict.series for verdict in pool.by_length if verdict.outcome == "skill"]
    if sure and sure[0] > break_even:
        text += f" At {word.counted(sure[0])} its whole interval is above that line, and the verdict is skill."
    return text


def _evidence(pool: PoolData, word: MatchWord) -> str:
    """Say what a pool holds, and what one of its matches is."""
    text = f"The pool {pool.name} holds {pool_size(pool, word)}{pool.period}."
    description = what_a_match_is(pool)
    if description:
        text += f" {description}"
    return text
