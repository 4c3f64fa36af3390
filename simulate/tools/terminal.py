"""Matches in which people take seats. They are asked on standard error, and answer on standard input."""

import ast
import dataclasses
import inspect
import itertools
import sys
import textwrap
from collections.abc import Callable, Sequence

import numpy as np

from simulate import specs
from simulate.agents import load_agent
from simulate.compiler.jit import Ints
from simulate.core.agent import Agent
from simulate.core.external_game import ExternalGame
from simulate.core.game import NO_MOVE, Game
from simulate.core.position import Position
from simulate.errors import EngineError
from simulate.play.head_to_head import schedule
from simulate.play.series import PlayConditions, Series
from simulate.play.tally import Tally
from simulate.tools.move_values import analyse
from simulate.tools.narration import MOST_STEPS, actors, result_line, retell
from simulate.tools.views import is_seen, picture_for, view_of

UNSEEN = "?"
WIDTH = 100  # characters in a line
HINTS = "mcts:iterations=5000"  # the agent that gives them
MOST_HINTS = 3
HOW_TO_ANSWER = (
    "Give the number of a move in the list, or its name. Enter alone makes a move that is the only one. "
    "'hint' asks an engine that sees what you see. Ctrl-C stops."
)


def is_human(agent: Agent) -> bool:
    """Return whether the agent stands for a person at the terminal."""
    return specs.split(agent.name)[0] == "human"


def play_with_people(
    game: Game,
    agents: Sequence[Agent],
    matches: int,
    seed: int,
    fixed_seats: bool,
    opening: int,
    show: Callable[[str], object] | None,
) -> Tally:
    """Play a head-to-head one match at a time. `show` is handed each finished match's text, with nothing hidden.

    No tape is played twice, as a person would remember its cards.
    """
    terminal = _Terminal(game)
    seated = []
    for agent in agents:
        if is_human(agent):
            seated.append(dataclasses.replace(agent, external=lambda: terminal, refuses=lambda game: None))
        else:
            seated.append(agent)
    series = schedule(game, seated, matches, PlayConditions(seed), fixed_seats, opening)
    series = dataclasses.replace(series, per_tape=1)
    tally = Tally(series)
    with series.table(seed, np.zeros(1, np.int64)) as table:
        for index in range(matches):
            terminal.begin(series, index)
            tally.add(series.play(table, index, index + 1, terminal.record))
            terminal.end()
            if show:
                for text in retell(series, index, terminal.record):
                    show(text)
    return tally


class _Terminal:
    """The `Program` of every person at a table. It follows the match in `record`, which the table writes."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.record: Ints = np.full(MOST_STEPS, NO_MOVE)
        self._actors: dict[int, str] = {}
        self._told: dict[int, tuple[int, Position]] = {}  # by seat: the steps that it knows of, and where they led

    def begin(self, series: Series, index: int) -> None:
        """Clear the record, and announce match `index`."""
        self.record[:] = NO_MOVE
        self._actors = actors(series, index)
        lineup = series.lineups(index, index + 1)[0]
        people = [seat for seat, agent in enumerate(lineup) if is_human(series.roster[agent])]
        self._told = dict.fromkeys(people, (0, Position(self._game)))
        _say(f"Match {index + 1} of {self._game.name}. Give a move's number or its name, or 'help'. Ctrl-C stops.")
        if self._game.hidden:
            _say(f"{UNSEEN} stands for a step that you cannot see.")

    def new_match(self) -> None:
        """Do nothing, since `begin` has prepared the match."""
        pass

    def choose(self, history: list[str]) -> tuple[str, int]:
        """Ask the person whose turn it is for a move. Return its name, and no work."""
        done, position = max(self._told.values(), key=lambda told: told[0])
        for move in self.record[done : len(history)].tolist():
            position = position.after(move)
        self._catch_up(position.turn)
        return _ask(position, self._actors[position.turn]), 0

    def end(self) -> None:
        """Show every person the end of the match, and its result."""
        positions = [self._catch_up(seat) for seat in self._told]
        _say(f"\n{result_line(positions[-1], self._actors)}")

    def close(self) -> None:
        """Do nothing, since the terminal stays open."""
        pass

    def _catch_up(self, seat: int) -> Position:
        """Tell the seat what has happened since it was last asked, and show it the position."""
        done, position = self._told[seat]
        steps = []
        while done < MOST_STEPS and self.record[done] != NO_MOVE:
            move = int(self.record[done])
            name = _label(self._game, self._game.move_name(position.state, move))
            steps.append((self._actors[position.turn], name if is_seen(position, move, seat) else UNSEEN))
            position = position.after(move)
            done += 1
        self._told[seat] = done, position
        _say("")
        for actor, run in itertools.groupby(steps, key=lambda step: step[0]):
            _say(textwrap.fill(f"{actor}: {', '.join(name for _, name in run)}", WIDTH, break_on_hyphens=False))
        _say(picture_for(position, seat))
        return position


def _label(game: Game, name: str) -> str:
    """Return a move's name as it is shown. A bare number gets a prefix, lest it be taken for one of the list's."""
    return f"move {name}" if game.move_name is Game.move_name else name


def _numbered(labels: Sequence[str]) -> dict[str, str]:
    """Return the labels by their numbers in the list. A numeric label is its own, so no answer has two meanings."""
    free = (number for number in map(str, itertools.count(1)) if number not in labels)
    return {label if label.isdecimal() else next(free): label for label in labels}


def _show_menu(menu: dict[str, str]) -> None:
    """Print the numbered labels in columns."""
    entries = [f"{number:>3}) {label}" if number != label else f"{number:>3}" for number, label in menu.items()]
    size = max(map(len, entries)) + 1
    columns = max(1, WIDTH // size)
    for first in range(0, len(entries), columns):
        _say("".join(entry.ljust(size) for entry in entries[first : first + columns]).rstrip())


def _moves_meant(answer: str, names: dict[str, str]) -> list[str]:
    """Return the moves that an answer may mean. `names` has them by label. An empty answer fits all of them."""
    exact = [name for label, name in names.items() if answer in (label, name)]
    if exact:
        return exact
    return [name for label, name in names.items() if answer.casefold() in (label.casefold(), "")]


def _ask(position: Position, who: str) -> str:
    """List the legal moves, ask until the person chooses one, and return its name."""
    names = {_label(position.game, name): name for name in view_of(position, position.turn).named()}
    menu = _numbered(list(names))
    while True:
        _show_menu(menu)
        answer = _read(who)
        meant = _moves_meant(menu.get(answer, answer), names)
        if len(meant) == 1:
            return meant[0]
        if answer.casefold() in ("help", "h", "?"):
            _say(f"\n{_help(position.game)}")
        elif answer.casefold() == "hint":
            _say(f"\n{_hint(position)}")
        else:
            _say(f"\n{answer!r} is not one of your moves. Give a number or a name from the list, or 'help'.")
        _say(f"\n{picture_for(position, position.turn)}")


def _read(who: str) -> str:
    """Prompt the person, and return the answer without needless spaces."""
    print(f"{who}, your move: ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line:
        _say("")
        raise EngineError(f"the input ended before the match did, with {who} to move.")
    return " ".join(line.split())


def _help(game: Game) -> str:
    """Return the first paragraph of the game's own description, if it has one, and then how to answer."""
    description = None
    if game.text:
        description = ast.get_docstring(ast.parse(game.text))
    elif not isinstance(game, ExternalGame):
        name, _ = specs.split(game.name)
        description = inspect.getdoc(inspect.getmodule(specs.builder("simulate.games", "game", name)))
    paragraphs = [description.partition("\n\n")[0], HOW_TO_ANSWER] if description else [HOW_TO_ANSWER]
    return "\n\n".join(textwrap.fill(paragraph, WIDTH) for paragraph in paragraphs)


def _hint(position: Position) -> str:
    """Say which moves a search likes best. Like any honest agent, it goes by the mover's view alone."""
    found = analyse(position, load_agent(HINTS), seed=0)
    valued = [(name, value) for name, value in found.values.items() if value is not None]
    best = ", ".join(f"{_label(position.game, name)} ({value:.2f})" for name, value in valued[:MOST_HINTS])
    return textwrap.fill(f"A search likes {best}. In brackets: {found.meaning}.", WIDTH)


def _say(text: str) -> None:
    print(text, file=sys.stderr)
