"""The type by which the engine knows a game that was written as a script."""

from dataclasses import dataclass

from simulate.core.game import Game


@dataclass(frozen=True, eq=False, kw_only=True)
class ScriptedGame(Game):
    """A translated script. Its cells mean nothing to its author, and its hiding was checked when it was loaded."""
