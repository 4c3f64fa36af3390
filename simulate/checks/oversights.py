"""Oversights that the text of a game file shows. Its rules compile and play all the same, but are not those meant."""

import ast
import difflib
from collections.abc import Iterator
from typing import NamedTuple

from simulate import specs
from simulate.checks.messages import cell_names, own_part
from simulate.core.error_lines import at_line
from simulate.core.game import Game

LEAST_LIKENESS = 0.8  # of a function's name to the field that it may be meant for

# The optional functions of a `Game` without which its figures would be wrong, and what happens without each.
_NEEDED = {
    "weight": "all outcomes of chance are equally likely",
    "conceal": "it hides nothing",
    "resample": "it deals nothing afresh",
}
_OPTIONAL = ("evaluate", "running_score", "sample", "features", "fold", "picture", "move_name", "parse")
_OUTCOMES = ("outcome", "move")  # the second argument of a `weight`. A helper of that name has another
_SEATS = ("seat", "1 - seat", "state[TURN]")  # what is added to a constant that begins a cell for each seat

_Finding = tuple[int, str, bool]  # the line, what is wrong there, and whether it is surely a mistake


class Oversight(NamedTuple):
    """The message about an oversight, and whether the game's figures are surely wrong for it."""

    message: str
    is_mistake: bool


def oversights(game: Game) -> list[Oversight]:
    """Return the oversights in the file that a game came from. A built-in game has none."""
    if not game.text:
        return []
    path, _ = specs.game_file(game.spec) or (game.name, "")
    nodes = list(ast.walk(ast.parse(game.text)))
    found = [*_unused_rules(game, nodes), *_odd_statements(nodes), *_shared_cells(game, nodes)]
    return [Oversight(at_line(path, line, text), is_mistake) for line, text, is_mistake in sorted(found)]


def _unused_rules(game: Game, nodes: list[ast.AST]) -> Iterator[_Finding]:
    """Yield each function that looks like one of a `Game`, but that the file never hands on."""
    callees = [node.func for node in nodes if isinstance(node, ast.Call)]
    called = {ast.unparse(callee) for callee in callees}
    if "Game" not in {name.rpartition(".")[2] for name in called} or called & {"globals", "locals", "vars"}:
        return  # the text does not show what the game is given
    handed_on = {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node not in callees
    }
    for node in nodes:
        if not isinstance(node, ast.FunctionDef) or node.name in handed_on:
            continue
        field = _field_meant(node, is_called=node.name in called)
        if field is None or own_part(getattr(game, field)):
            continue
        is_mistake = field in _NEEDED and (field != "weight" or game.chance)
        effect = _NEEDED[field] if is_mistake else "it is not used"
        advice = f"Add {field}={node.name} to Game(...), or {'rename' if node.name in called else 'delete'} it."
        text = f"{node.name} is defined, but build does not give it to the Game, so {effect}. {advice}"
        yield node.lineno, text, is_mistake


def _field_meant(function: ast.FunctionDef, is_called: bool) -> str | None:
    """Return the field of `Game` that a function seems to be written for, by its name and its arguments."""
    arguments = [argument.arg for argument in function.args.args]
    takes_outcome = len(arguments) == 2 and arguments[1] in _OUTCOMES
    if is_called:  # it is a helper, unless `legal` asks it which outcomes are possible
        return "weight" if function.name == "weight" and takes_outcome else None
    if arguments[1:] == ["outcome"]:
        return "weight"
    if arguments[1:] == ["seat", "stream"]:
        return "resample"
    alike = difflib.get_close_matches(function.name, [*_NEEDED, *_OPTIONAL], n=1, cutoff=LEAST_LIKENESS)
    return alike[0] if alike else None


def _odd_statements(nodes: list[ast.AST]) -> Iterator[_Finding]:
    """Yield the statements that seem to store a value, and store none or another."""
    for node in nodes:
        match node:
            case ast.Expr(ast.Compare(ops=[ast.Eq()])):
                yield node.lineno, "== only compares, so this line does nothing. Store a value with a single =.", True
            case (
                ast.Assign(targets=[ast.Subscript(ast.Name("state"))], value=value)
                | ast.AugAssign(target=ast.Subscript(ast.Name("state")), value=value)
            ) if _may_be_fraction(value):
                text = "a cell holds a whole number, so a fraction is cut off. Count in halves or tenths, or write //."
                yield node.lineno, text, False


def _may_be_fraction(node: ast.AST) -> bool:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult(), right) | ast.IfExp(_, left, right):
            return _may_be_fraction(left) or _may_be_fraction(right)
        case ast.BinOp(op=ast.Div()):
            return True
        case ast.Constant(float(number)):
            return not number.is_integer()
    return False


def _shared_cells(game: Game, nodes: list[ast.AST]) -> Iterator[_Finding]:
    """Yield each constant that begins a cell for each seat, where another name is used for one of those cells."""
    cells = {name: cell for cell, name in cell_names(game).items()}
    by_seat = set()
    written = set()  # the constants that are the whole index of a cell that is stored to
    for node in nodes:
        match node:
            case ast.Subscript(ast.Name("state"), ast.BinOp(ast.Name(name), ast.Add(), added)):
                if ast.unparse(added) in _SEATS:
                    by_seat.add(name)
            case ast.Subscript(ast.Name("state"), ast.Name(name), ast.Store()):
                written.add(name)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)]) if name in cells and name in written | by_seat:
                for first in by_seat & cells.keys():
                    if 0 < cells[name] - cells[first] < game.seats:
                        text = (
                            f"{name} is the cell of state[{first} + seat] for seat {cells[name] - cells[first]}, so "
                            f"each overwrites the other. Let {first} have {game.seats} cells."
                        )
                        yield node.lineno, text, False
