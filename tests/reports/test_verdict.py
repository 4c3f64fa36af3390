"""A verdict survives being stored as a measure row."""

import dataclasses
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.verdict import Verdict

figures = st.none() | st.floats(0, 1000)
verdicts = st.builds(
    Verdict,
    outcome=st.sampled_from(["skill", "chance", "undecided"]),
    n=st.integers(0, 10**6),
    method=st.sampled_from(["latent", "edge"]),
    spread_details=st.just({}) | st.just({"noise": 2.5}),
    cautions=st.lists(st.text(min_size=1), max_size=3).map(tuple),
    withheld=st.none() | st.just("chance"),
    wider_than_chess=st.none() | st.booleans(),
    no_choices=st.booleans(),
    series=st.integers(1, 1000),
    **dict.fromkeys(("share", "low", "high", "spread", "floor", "half_chess", "horizon", "horizon_low"), figures),
)


@given(verdicts)
def test_a_stored_verdict_reads_back_equal(verdict):
    details = json.loads(json.dumps(verdict.details() | {"recipe": {"seed": 1}, "command": "ratings verdict club"}))
    assert Verdict.from_row(verdict.share, verdict.low, verdict.high, verdict.n, details) == verdict


def test_a_verdict_cannot_be_changed():
    verdict = Verdict(outcome="chance", share=0.1, low=0, high=0.2, n=9, method="latent", spread=20)
    with pytest.raises(dataclasses.FrozenInstanceError):
        verdict.outcome = "skill"
