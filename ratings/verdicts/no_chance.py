"""The games that are known to have no chance, and so can never be games of chance."""

from ratings.common.game_names import game_key, is_known
from simulate import specs
from simulate.errors import SpecError
from simulate.estimates import Caution
from simulate.games import load_game

NO_CHANCE = Caution(
    "the game has no chance, so it is no game of chance. A low figure means that there is little to learn in it, or "
    "that its players are evenly matched",
    rules_out=("chance",),
)

# Games that the engine lacks, with no dice, no shuffle during play and nothing hidden.
_OTHER_GAMES = """
chess960 chess-from-position crazyhouse antichess atomic horde king-of-the-hill racing-kings three-check five-check
monster-chess no-castling-chess bughouse shogi minishogi minixiangqi janggi makruk draughts international-draughts
frisian-draughts russian-draughts brazilian-draughts portuguese-draughts pool-draughts breakthrough-draughts
antidraughts frysk dameo go-9x9 go-13x13 renju pente flipello10 antiflipello octagonflipello oware togyzkumalak
bestemshe abalone grandabalone amazons arimaa blokus breakthrough mini-breakthrough dvonn gipf hive quixo
scrambled-eggs tak twixt yinsh bobail boop mijnlieff qawale trike tumbleweed
"""
_OTHER_KEYS = {game_key(game) for game in _OTHER_GAMES.split()}


def has_no_chance(game: str) -> bool:
    """Test whether a game, by its stored name, is known to have no chance and to hide nothing.

    A built-in game declares that, under whatever options its name holds. No user's file is run to find out.
    """
    if game_key(game) in _OTHER_KEYS:
        return True
    if specs.game_file(game) or not is_known(game.partition(":")[0]):
        return False
    try:
        rules = load_game(game)
    except SpecError:
        return False
    return not (rules.chance or rules.hidden)
