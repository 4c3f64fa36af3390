"""`always-call`: a yardstick in poker. It checks or calls, whatever its cards."""

from simulate.compiler.jit import Ints
from simulate.core.agent import Agent, Mind
from simulate.core.game import Game
from simulate.core.rules import Rules
from simulate.games.holdem import CALL

GAMES = ("holdem", "leduc-poker")  # both number fold, call and raise in the same way


def build() -> Agent:
    return Agent(choose=choose, refuses=needs_betting)


def needs_betting(game: Game) -> str | None:
    """Say why an agent that knows only how to fold, call and raise cannot play the game, or return None."""
    if game.name in GAMES:
        return None
    return f"it plays only {' and '.join(GAMES)}"


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    return CALL
