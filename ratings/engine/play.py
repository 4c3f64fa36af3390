"""Listing the engine's games, counting their moves, and playing them. Nothing here is stored."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from ratings.common.arguments import GameSpec, as_list, engine_game
from ratings.common.progress import task
from ratings.common.public import public
from ratings.defaults import PLAY_MATCHES, SEED
from ratings.errors import UsageError
from simulate import specs
from simulate.agents import load_agent
from simulate.core.position import Position
from simulate.games import game_names, game_options, load_game
from simulate.play.head_to_head import schedule
from simulate.play.series import PlayConditions
from simulate.play.tally import Tally, tallied
from simulate.play.td_trial import warn_of_failure
from simulate.tools import perft as counting
from simulate.tools.narration import narrate
from simulate.tools.terminal import is_human, play_with_people


@public
def games() -> pd.DataFrame:
    """List the engine's built-in games.

    Returns:
        A row for each game at its default options, with the columns `game, players, chance, hidden, options, version`.
        `chance` and `hidden` say whether it has dice or deals, and hidden information. `options` gives each option
        with its default, and `version` rises whenever the game's play changes.

    Example:
        ratings.games().query("chance and not hidden")
    """
    rows = [
        (game.name, game.seats, game.chance, game.hidden, _default_options(game.name), game.version)
        for game in map(load_game, game_names())
    ]
    return pd.DataFrame(rows, columns=["game", "players", "chance", "hidden", "options", "version"])


def _default_options(name: str) -> str:
    """Spell all the options of a game at their defaults, as `key=value,key=value`."""
    options = game_options(name)
    no_defaults = dict.fromkeys(options)  # so that every option counts as changed, and is written
    _, text = specs.split(specs.written(name, options, no_defaults))
    return text


@public
def perft(game: GameSpec, depth: int, *, moves: str | Sequence[str] = (), fen: str | None = None) -> pd.DataFrame:
    """Count the sequences of legal moves of each length, to check a game's rules against published counts.

    Args:
        game: A name from `games()`, with any options as in `"pig:target=50"`, or the path of a game file.
        depth: The length of the longest sequences to count.
        moves: Moves to make before counting, as a list or between spaces or commas.
        fen: In chess, the position from which `moves` are made. By default they are made from the start.

    Returns:
        A row for each length from 1 to `depth`, with the columns `depth` and `nodes`.

    Example:
        ratings.perft("chess", 4, moves="e2e4 e7e5")
    """
    nodes = counting.perft(position_in(game, moves, fen), depth)
    return pd.DataFrame({"depth": range(1, depth + 1), "nodes": nodes})


def position_in(game: GameSpec, moves: str | Sequence[str], fen: str | None) -> Position:
    """Return the position after `moves`, from the start or from `fen`. Moves may stand between spaces or commas."""
    rules = engine_game(game)
    start = Position(rules) if fen is None else Position.parse(rules, fen)
    single_moves = " ".join(as_list(moves)).replace(",", " ").split()
    return start.play(single_moves)


@public
def play(
    game: GameSpec,
    agents: Sequence[str],
    *,
    matches: int = PLAY_MATCHES,
    fixed_seats: bool = False,
    opening: int | None = None,
    show: Callable[[str], object] | None = None,
    seed: int = SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Play matches between agents, and report how each did.

    The agents take turns in the seats on the same tape, that is with the same dice and deals, so that luck cancels.

    Args:
        game: A name from `games()`, with any options as in `"pig:target=50"`, or the path of a game file.
        agents: One agent for each seat, such as `"random"` or `"uct:iterations=500"`. The agent `"human"` reads its
            moves from standard input, so give it `matches=1`.
        matches: The number of matches.
        fixed_seats: Keep each agent in its seat.
        opening: The number of random first moves. By default it is as many as it takes not to repeat one match.
        show: A function, such as `print`, that is given each move with a picture of the position.
        seed: The seed of the matches. The same seed gives the same rows.
        jobs: The number of threads, by default one for each core. Results do not depend on it.
        scheduler: The address of a Dask cluster to play on, such as `"tcp://host:8786"`.

    Returns:
        A row for each agent, with the columns `agent, wins, draws, losses, score, low, high, mean_length, mean_payoff,
        capped_share, opening, mean_turns`. `low` and `high` bound the score's 95% interval. A lone player's score is
        its mean points. Where sides play for amounts, `payoff_low` and `payoff_high` bound the mean payoff.

    Example:
        ratings.play("connect-four", ["uct:iterations=500", "alphabeta"], matches=200)
    """
    rules = engine_game(game)
    roster = [load_agent(agent) for agent in as_list(agents)]
    warn_of_failure(rules, roster, jobs)
    if any(map(is_human, roster)):
        if scheduler is not None:
            raise UsageError("human plays at this terminal, so leave out --scheduler.")
        tally = play_with_people(rules, roster, matches, seed, fixed_seats, opening or 0, show)
    else:
        with task(f"Playing {rules.name}") as progress:
            conditions = PlayConditions(seed, jobs, progress, scheduler=scheduler)
            tally = tallied(schedule(rules, roster, matches, conditions, fixed_seats, opening), conditions)
        if show:
            for match in range(matches):
                for text in narrate(tally.series, seed, match):
                    show(text)
    rows = [{"agent": agent.name, **_agent_figures(tally, index)} for index, agent in enumerate(roster)]
    return pd.DataFrame(rows).astype({"wins": "Int64", "draws": "Int64", "losses": "Int64", "mean_turns": "float64"})


def _agent_figures(tally: Tally, agent: int) -> dict[str, Any]:
    """Return the figures in the row of `play` for the agent with this index."""
    game = tally.series.game
    summary = tally.summary()
    mean_payoff, payoff_low, payoff_high = tally.amount(agent)
    figures: dict[str, Any]
    if game.sides == 1:  # a lone player has nobody to beat, and scores its points
        figures = dict.fromkeys(("wins", "draws", "losses"))
        figures.update(score=mean_payoff, low=payoff_low, high=payoff_high)
    else:
        score, low, high = tally.score(agent)
        figures = {**tally.record(agent), "score": score, "low": low, "high": high}
    figures.update(
        mean_length=summary["mean_length"],
        mean_payoff=mean_payoff,
        capped_share=summary["capped_share"],
        opening=summary["opening"],
        mean_turns=summary["mean_turns"],
    )
    if game.amounts and game.sides > 1:
        figures.update(payoff_low=payoff_low, payoff_high=payoff_high)
    return figures
