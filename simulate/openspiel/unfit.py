"""The reasons for which one of OpenSpiel's games cannot be played here."""

from typing import Any

from pyspiel import GameType as Kind

MOST_QUOTED = 300  # characters of one of OpenSpiel's messages


class Unfit(Exception):
    """A game cannot be played. The message is a clause that gives the reason, such as "it has 7 seats"."""


def refuse_kind(kind: Any) -> None:
    """Raise Unfit if a game's declared `GameType` rules it out."""
    if kind.dynamics == Kind.Dynamics.SIMULTANEOUS:
        raise Unfit("its players move at the same time, and only turn-based games are supported")
    if kind.dynamics == Kind.Dynamics.MEAN_FIELD:
        raise Unfit("it is a mean-field game, and only turn-based games are supported")
    if kind.chance_mode == Kind.ChanceMode.SAMPLED_STOCHASTIC:
        raise Unfit("it samples its chance events inside OpenSpiel, so a match cannot be replayed from a seed")


def quote_error(error: Exception) -> str:
    """Return the start of one of OpenSpiel's error messages, on one line."""
    return " ".join(str(error).split())[:MOST_QUOTED]
