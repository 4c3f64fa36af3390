"""The commands that use the engine: to look at games, play and solve them, and measure them by self-play."""

import functools
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import ratings
from ratings.cli.options import JOBS, RANDOM_WORK, SEED, Style, describe_measures, option, with_options
from ratings.cli.output import print_measures, print_paragraph, print_rows
from ratings.defaults import MATCHES, PLAY_MATCHES, POOL_WORK, SWEPT, WORK
from ratings.errors import UsageError
from ratings_data.catalogue import Family, measure_names
from simulate import specs

app = typer.Typer()

GAMES = specs.names_in("simulate.games")
AGENTS = specs.names_in("simulate.agents")
MEASURES = measure_names(Family.SELFPLAY)
EXPERIMENTS = specs.names_in("simulate.experiments")  # the measures that a sweep can take

_GAME_FORMS = "a name from 'ratings games', ./my_game.py or openspiel/NAME, with any options as :key=value,key=value."
OneGame = Annotated[str, typer.Argument(help=f"A game: {_GAME_FORMS}", autocompletion=lambda: GAMES)]
SomeGames = Annotated[list[str], typer.Argument(help=f"Games: {_GAME_FORMS}", autocompletion=lambda: GAMES)]
# An option takes one word, so in `--moves e2e4 e7e5` the later moves arrive as arguments.
LaterMoves = Annotated[list[str] | None, typer.Argument(hidden=True)]

FEN = option("fen", str | None, help="The position to start from, in chess.")
AGENT_AND_BUDGET = (
    option("agent", str | None, help="The agent that plays, in place of the method's own."),
    option("matches", int | None, help=f"Matches of each pairing. Default: {MATCHES:,}, as far as --work allows."),
    option(
        "work",
        int | None,
        help=f"The most moves to simulate. Default: {WORK:,}, or no cap with --matches or --precision.",
    ),
    option("precision", float | None, help="Play until the interval is within ± this."),
)


@app.command()
@with_options(database=False)
def games(*, style: Style) -> None:
    """List the engine's games."""
    print_rows(ratings.games(), style)


@app.command()
@with_options(FEN, database=False)
def perft(
    game: OneGame,
    depth: Annotated[int, typer.Argument(help="The length of the longest sequences.")],
    later_moves: LaterMoves = None,
    moves: Annotated[list[str] | None, typer.Option(help="Moves to make first, between spaces or commas.")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Count the move sequences of each length, to check a game's rules.

    Example: ratings perft chess 4 --moves e2e4 e7e5
    """
    all_moves = (moves or []) + (later_moves or [])
    print_rows(ratings.perft(game, depth, moves=all_moves, **options), style)


@app.command()
@with_options(*RANDOM_WORK, database=False)
def play(
    game: OneGame,
    agents: Annotated[
        list[str], typer.Argument(help=f"One per seat: {', '.join(AGENTS)}.", autocompletion=lambda: AGENTS)
    ],
    matches: Annotated[int | None, typer.Option(help=f"Default: {PLAY_MATCHES}, or 1 with --show or human.")] = None,
    fixed_seats: Annotated[bool, typer.Option("--fixed-seats", help="Do not rotate the seats.")] = False,
    opening: Annotated[int | None, typer.Option(help="Random first moves. Default: enough to vary the play.")] = None,
    show: Annotated[bool, typer.Option("--show", help="Print each move, with the position after it.")] = False,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Play matches between agents.

    Example: ratings play connect-four uct:iterations=500 alphabeta --matches 200
    """
    if matches is None:
        has_human = any(specs.split(agent)[0] == "human" for agent in agents)
        matches = 1 if show or has_human else PLAY_MATCHES
    if show:  # only a table shares standard output with the moves
        options["show"] = functools.partial(print, file=sys.stdout if style == Style.table else sys.stderr)
    print_rows(ratings.play(game, agents, matches=matches, fixed_seats=fixed_seats, opening=opening, **options), style)


@app.command()
@with_options(*RANDOM_WORK)
def selfplay(
    games: SomeGames,
    agents: Annotated[
        list[str] | None, typer.Option("--agent", help="One for each strength. Default: a ladder.")
    ] = None,
    players: Annotated[int | None, typer.Option(help="Default: as many as get 33 matches each.")] = None,
    matches: Annotated[int | None, typer.Option(help=f"Default: {MATCHES:,}, as far as --work allows.")] = None,
    work: Annotated[
        int | None, typer.Option(help=f"The most moves to simulate. Default: {POOL_WORK:,}, or no cap with --matches.")
    ] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Play a population of engines into the pool selfplay/GAME.

    Example: ratings selfplay chess reversi --matches 4000
    """
    rows = ratings.selfplay(games, agents=agents or (), players=players, matches=matches, work=work, **options)
    print_rows(rows, style)


@app.command()
@with_options(*AGENT_AND_BUDGET, *RANDOM_WORK)
def measure(
    games: SomeGames,
    method: Annotated[
        list[str],
        typer.Option(
            help=f"The measure. Repeat it for several. {describe_measures(MEASURES)}", autocompletion=lambda: MEASURES
        ),
    ],
    beginner: Annotated[str | None, typer.Option(help="For borm and dreef. Default: random.")] = None,
    opponent: Annotated[str | None, typer.Option(help="For borm and dreef. Default: the agent.")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Measure skill by self-play.

    Example: ratings measure ur backgammon --method borm --precision 0.03
    """
    print_measures(ratings.measure(games, method, beginner=beginner, opponent=opponent, **options), style)


@app.command()
@with_options(database=False)
def new_game(
    path: Annotated[Path, typer.Argument(help="The file to write, ending in .py.")],
    template: Annotated[str, typer.Option(help="The kind of game: dice, cards or board.")] = "dice",
    *,
    style: Style,
) -> None:
    """Write a small working game to edit. Every command takes its path as a game.

    Example: ratings new-game my_game.py --template cards
    """
    print_rows(ratings.new_game(path, template), style)


@app.command()
@with_options(database=False)
def check(game: OneGame, *, style: Style) -> None:
    """Test a game's code for mistakes. This runs by itself on a file's first use, and after each edit.

    Example: ratings check ./my_game.py
    """
    print_rows(ratings.check(game), style)


@app.command()
@with_options(*AGENT_AND_BUDGET, *RANDOM_WORK)
def sweep(
    game: OneGame,
    vary: Annotated[list[str], typer.Option(help="An option and its values. Give one or two.", metavar="KEY=A,B,C")],
    method: Annotated[
        list[str] | None,
        typer.Option(help=f"Measures from self-play. Default: {', '.join(SWEPT)}.", autocompletion=lambda: EXPERIMENTS),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the plot and the rows.", metavar="DIR")] = Path("sweep"),
    *,
    style: Style,
    **options: Any,
) -> None:
    """Measure a game's variants on the same dice, and plot how each differs from the first.

    Example: ratings sweep pig --vary target=25,50,100
    """
    from reports.sweep import sweep_table

    rows = ratings.sweep(game, _values_by_option(vary), method=method or SWEPT, out=out, **options)
    print_rows(rows if style.for_programs else sweep_table(rows), style)
    if style == Style.table:
        print()
        print_paragraph("Differences are from the first variant. * marks those whose 95% interval leaves out 0.")
        if (rows["method"] == "forecast").any():
            print_paragraph("A difference in forecast is the model's. How people's spreads would differ is less sure.")


def _values_by_option(pairs: list[str]) -> dict[str, str]:
    """Read the values of `--vary`, each written as KEY=A,B,C."""
    values_by_option: dict[str, str] = {}
    for pair in pairs:
        key, _, values = pair.partition("=")
        if key.strip() in values_by_option:
            raise UsageError("--vary names an option twice. Give all its values at once, as in --vary target=50,100.")
        values_by_option[key.strip()] = values
    return values_by_option


@app.command()
@with_options(FEN, SEED, database=False)
def analyse(
    game: OneGame,
    later_moves: LaterMoves = None,
    moves: Annotated[
        list[str] | None, typer.Option(help="Moves, dice and dealt cards so far, between spaces or commas.")
    ] = None,
    agent: Annotated[str | None, typer.Option(help="Whose values. Default: a search that suits the game.")] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Value each move in a position, best first: the mover's expected score, place, chips or points.

    Example: ratings analyse tic-tac-toe --moves b2 b1 --agent uct
    """
    all_moves = (moves or []) + (later_moves or [])
    print_rows(ratings.analyse(game, moves=all_moves, agent=agent, **options), style)


@app.command()
@with_options(database=False)
def solve(
    game: OneGame,
    limit: Annotated[int | None, typer.Option(help="The most positions to enumerate. Default: 5,000,000.")] = None,
    *,
    style: Style,
) -> None:
    """Find each seat's value under best play, or at an equilibrium.

    Example: ratings solve tic-tac-toe:skill=0.5
    """
    print_rows(ratings.solve(game, limit=limit), style)


@app.command()
@with_options(SEED, JOBS, database=False)
def train(
    game: OneGame,
    agent: Annotated[
        str | None, typer.Option(help="Default: cfr in holdem, deep-cfr in other hidden games of two, else td.")
    ] = None,
    matches: Annotated[int | None, typer.Option(help="Matches of self-play. Default: as many as on first use.")] = None,
    choices: Annotated[int | None, typer.Option(help="For td: the choices of self-play, in place of matches.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="A file for AGENT:weights=PATH. Default: replace the agent's own.", metavar="PATH"),
    ] = None,
    *,
    style: Style,
    **options: Any,
) -> None:
    """Train td, cfr or deep-cfr by self-play, and keep its weights for reuse.

    Example: ratings train backgammon --matches 500000
    """
    print_rows(ratings.train(game, agent=agent, matches=matches, choices=choices, out=out, **options), style)
