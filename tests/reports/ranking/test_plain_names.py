"""Methods and sources in plain words."""

import pytest

from reports.ranking.plain_names import plainly


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("By elo-fit@shepherd2026.", "By Elo spread (Board Game Arena 2026)."),
        (
            "borm:beginner=one-ply@selfplay, latent@club",
            "Borm's skill ratio (beginner=one-ply), spread of skills (club)",
        ),
        ("The ratings of agt2021, in order", "The ratings of study of 2021, in order"),
        ("For agt2021, see 'ratings verdict shepherd2026'", "For study of 2021, see 'ratings verdict shepherd2026'"),
        ("Try --method elo-fit, or cheater", "Try --method elo-fit, or gain from foresight"),
        ("The pool my-elo-fit, and selfplay/chess", "The pool my-elo-fit, and selfplay/chess"),
    ],
)
def test_prose_gets_plain_names_but_commands_and_pools_keep_theirs(text, shown):
    assert plainly(text) == shown
