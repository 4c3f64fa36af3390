"""The verdict on a game: where it stands between a coin flip and chess, and whether skill or chance prevails."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import pandas as pd

Outcome = Literal["skill", "chance", "undecided"]
Evidence = Literal["matches", "amounts", "list", "published", "rules"]

# The fields that are stored as details under their own names: the first always, and the others if they are set.
_ALWAYS_STORED = (
    *("unit", "method", "spread", "spread_low", "spread_high"),
    *("horizon", "horizon_low", "horizon_high", "series", "assumed", "evidence", "break_even"),
)
_STORED_IF_SET = (
    *("floor", "half_chess", "curve", "wider_than_chess", "withheld", "reason", "choice"),
    *("skill_share", "chess_skill_share"),
)
_OTHER_KEYS = ("verdict", "warnings", "cautions", "by_lot", "recipe", "command")


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """A game's spread of skills, set against x%-chess. It is stored as a row of the measure `chess-share`."""

    outcome: Outcome
    share: float | None
    """The chess share: the x at which x%-chess has the game's spread. `low` and `high` bound its 95% interval."""
    low: float | None
    high: float | None
    n: int
    unit: str = "players"
    """What `n` counts."""

    evidence: Evidence | None = None
    """The kind of data that the verdict rests on."""
    method: str
    """The measure that gave the game's `spread`."""
    spread: float | None
    spread_low: float | None = None
    spread_high: float | None = None
    spread_details: Mapping[str, Any] = field(default_factory=dict)
    """Further figures that came with the spread, such as the noise of one match in a game of amounts."""

    floor: float | None = None
    """The spread that the same measure gives a pure coin flip."""
    half_chess: float | None = None
    """The spread that the same measure gives 50%-chess, which is the line between the verdicts."""
    curve: Mapping[Any, float] | None = None
    """The spread of x%-chess for several values of x."""
    wider_than_chess: bool | None = None
    assumed: str = ""
    """How x%-chess was played and measured, in words."""

    series: int = 1
    """The number of matches that count as one contest."""
    break_even: int | None = None
    """The shortest series whose chess share is at least one half. It is 1 for a game of skill."""
    horizon: float | None = None
    """The number of matches after which skill explains half the variance of a player's total."""
    horizon_low: float | None = None
    horizon_high: float | None = None
    skill_share: float | None = None
    """Skill's share of the variance of one match, from which a series' chess share and the horizon follow."""
    chess_skill_share: float | None = None
    """Skill's share of the variance of one game of chess."""

    cautions: tuple[str, ...] = ()
    withheld: Outcome | None = None
    """The outcome that the figures pointed to, if a caution ruled it out."""
    reason: str | None = None
    """Why there is no share."""
    no_choices: bool = False
    """Whether the rules show that no choice bears on the result."""
    choice: str | None = None
    """In a test of sensitivity, the choice that was made otherwise for this verdict."""

    @property
    def sentences(self) -> list[str]:
        """The cautions, each with a capital and a full stop."""
        return [f"{text[0].upper()}{text[1:]}." for text in self.cautions]

    def details(self) -> dict[str, Any]:
        """Return all but the share, its interval and `n`, in the form of a measure row's details."""
        details = dict(self.spread_details)
        for name in _ALWAYS_STORED:
            details[name] = getattr(self, name)
        for name in _STORED_IF_SET:
            if getattr(self, name) is not None:
                details[name] = getattr(self, name)
        if self.no_choices:
            details["by_lot"] = True
        return details | {"verdict": self.outcome, "warnings": list(self.cautions), "cautions": self.sentences}

    @classmethod
    def from_row(cls, value: Any, low: Any, high: Any, n: int, details: Mapping[str, Any]) -> Self:
        """Read the columns of a `chess-share` row. A missing figure may be None or NaN."""
        named = {name: details[name] for name in (*_ALWAYS_STORED, *_STORED_IF_SET) if name in details}
        return cls(
            outcome=details["verdict"],
            share=_figure(value),
            low=_figure(low),
            high=_figure(high),
            n=n,
            spread_details={key: item for key, item in details.items() if key not in named and key not in _OTHER_KEYS},
            cautions=tuple(details.get("warnings", ())),
            no_choices=details.get("by_lot", False),
            **named,
        )


def _figure(value: Any) -> float | None:
    return None if pd.isna(value) else float(value)
