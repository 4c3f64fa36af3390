"""Refusing a game."""

from typing import Any

from pyspiel import GameType as Kind


class Unfit(Exception):
    """Why a game cannot be played, as a clause."""


def refuse_kind(kind: Any) -> None:
    """Raise Unfit for what a game declares of itself."""
    if kind.dynamics == Kind.Dynamics.SIMULTANEOUS:
        raise Unfit("its players move at the same time, and only turn-based games are supported")
    if kind.dynamics == Kind.Dynamics.MEAN_FIELD:
        raise Unfit("it is a mean-field game, and only turn-based games are supported")
    if kind.chance_mode == Kind.ChanceMode.SAMPLED_STOCHASTIC:
        raise Unfit("it samples its chance events inside OpenSpiel, so a match cannot be replayed from a seed")
