"""Looking at the engine's games, and playing them. Nothing here is stored."""

from collections.abc import Callable, Sequence

import pandas as pd

from ratings.common.arguments import GameSpec, as_list, engine_game
from ratings.common.progress import task
from ratings.common.public import public
from ratings.defaults import SEED
from ratings.errors import UsageError
from simulate.agents import load_agent
from simulate.core.position import Position
from simulate.games import game_names, game_options, load_game
from simulate.play.head_to_head import schedule
from simulate.play.series import PlayConditions
from simulate.play.tally import Tally, tallied
from simulate.specs import written
from simulate.tools import perft as counting
from simulate.tools.narration import narrate
from simulate.tools.terminal import is_human, play_with_people


@public
def games() -> pd.DataFrame:
    """The engine's games at their default options. Rows: `game, players, chance, hidden, options, version`."""
    rows = [
        (game.name, game.seats, game.chance, game.hidden, _options(game.name), game.version)
        for game in map(load_game, game_names())
    ]
    return pd.DataFrame(rows, columns=["game", "players", "chance", "hidden", "options", "version"])


def _options(name: str) -> str:
    options = game_options(name)
    return written(name, options, dict.fromkeys(options)).partition(":")[2]


@public
def perft(game: GameSpec, depth: int, *, moves: str | Sequence[str] = (), fen: str | None = None) -> pd.DataFrame:
    """Count the move sequences of each length up to `depth`, after `moves`. Rows: `depth, nodes`."""
    nodes = counting.perft(position_in(game, moves, fen), depth)
    return pd.DataFrame({"depth": range(1, depth + 1), "nodes": nodes})


def position_in(game: GameSpec, moves: str | Sequence[str], fen: str | None) -> Position:
    """The position after `moves`, which may stand between spaces or commas, from the start or from `fen`."""
    rules = engine_game(game)
    start = Position(rules) if fen is None else Position.parse(rules, fen)
    return start.play(" ".join(as_list(moves)).replace(",", " ").split())


@public
def play(
    game: GameSpec,
    agents: Sequence[str],
    *,
    matches: int = 100,
    fixed_seats: bool = False,
    opening: int | None = None,
    show: Callable[[str], object] | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Play matches with one agent per seat, rotating the seats on each tape unless they are fixed.

    `opening` is the number of random first moves: by default as many as it takes not to repeat one match. `show`, such
    as `print`, is handed each move with a picture. Rows, per agent: `agent, wins, draws, losses, score, low, high,
    mean_length, mean_payoff, capped_share, opening, mean_turns`. A lone player's score is its mean points. Where sides
    play for amounts, `payoff_low, payoff_high` bound the mean payoff.

    The agent `human` reads its moves from standard input, so give it `matches=1`.
    """
    rules, roster = engine_game(game), [load_agent(agent) for agent in as_list(agents)]
    if any(map(is_human, roster)):
        if scheduler is not None:
            raise UsageError("human plays at this terminal, so leave out --scheduler.")
        played = play_with_people(rules, roster, matches, seed, fixed_seats, opening or 0, show)
    else:
        with task(f"Playing {rules.name}") as progress:
            conditions = PlayConditions(seed, jobs, progress, scheduler=scheduler)
            played = tallied(schedule(rules, roster, matches, conditions, fixed_seats, opening), conditions)
        if show:
            for index in range(matches):
                for text in narrate(played.series, seed, index):
                    show(text)
    summary, for_amounts = played.summary(), rules.amounts and rules.sides > 1
    return pd.DataFrame(
        {"agent": agent.name, **_standing(played, index), "mean_length": summary["mean_length"]}
        | {"mean_payoff": played.amount(index)[0]}
        | {name: summary[name] for name in ("capped_share", "opening", "mean_turns")}
        | (dict(zip(("payoff_low", "payoff_high"), played.amount(index)[1:], strict=True)) if for_amounts else {})
        for index, agent in enumerate(roster)
    ).astype(dict.fromkeys(("wins", "draws", "losses"), "Int64") | {"mean_turns": "float64"})


def _standing(played: Tally, agent: int) -> dict[str, float | None]:
    alone = played.series.game.sides == 1
    record = dict.fromkeys(played.record(agent)) if alone else played.record(agent)
    score = played.amount(agent) if alone else played.score(agent)
    return {**record, **dict(zip(("score", "low", "high"), score, strict=True))}
