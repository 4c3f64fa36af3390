"""`pimc`: perfect-information Monte Carlo, as in Ginsberg's bridge program (2001).

It deals what the seat cannot see `deals` times, has `alphabeta` value every move of each deal as an open game, and
plays the best mean. `nodes`, `depth`, `turns` and `random_replies` are those of each search, which visits 500 nodes
unless one of the first three is given. Where the seat sees everything there is one deal, and so one search.

In a game without an evaluation, a search that stops short of the end can only prove wins and losses. Each other move is
then valued by random playouts, `deals` of them in all.
"""

import numpy as np

from simulate.compiler.jit import Floats, Ints, inlined, kernel
from simulate.core.agent import Agent, Knowledge, Mind, asked, tell
from simulate.core.game import MAX_SEATS, TURN, Game
from simulate.core.rng import shuffle
from simulate.core.rules import NO_TAPE, Rules, copy, playout, settle, step, worth
from simulate.search import alphabeta
from simulate.specs import within

DEALS = -1  # the index of the last setting, which follows those of the search
HAS_EVALUATION = 0  # the cell of `mind.keys` that says whether the game has an evaluation
DEFAULT_NODES = 500
SURE = 0.499  # a value further than this from ½ is a win or a loss that the search has proved

_search = kernel(alphabeta.choose)


def build(
    deals: int = 32,
    nodes: int = 0,
    depth: int = 0,
    turns: int = 0,
    random_replies: float = 0.0,
    clairvoyant: bool = False,
) -> Agent:
    within("deals", deals, 1, 1_000_000)
    if not (nodes or depth or turns):
        nodes = DEFAULT_NODES
    search = alphabeta.build(nodes=nodes, depth=depth, turns=turns, random_replies=random_replies)

    def scratch(game: Game) -> tuple[int, int]:
        ints, floats = search.scratch(game)
        return 3 * game.width + 2 * len(game.start) + ints, 2 * game.width + MAX_SEATS + floats

    return Agent(
        choose=choose,
        scratch=scratch,
        settings=(*search.settings, deals),
        knowledge=_has_evaluation,
        budget="deals",
        clairvoyant=clairvoyant,
        version=2,
    )


def _has_evaluation(game: Game) -> Knowledge:
    return Knowledge(np.array([game.has_evaluation], np.int64), np.zeros(0))


def choose(rules: Rules, state: Ints, mind: Mind, tape: int) -> int:
    """Return the move with the best total value over the deals.

    The ints hold the legal moves, the moves as the search tells them, a deal, a playout's position and moves, and then
    the search's own space. The floats hold the totals, the told values, a playout's payoffs and the search's space.
    """
    width = rules.width
    size = len(state)
    options = mind.ints[:width]
    n = rules.legal(state, options)
    if n == 1 and not asked(mind):
        return options[0]
    told_moves = mind.ints[width : 2 * width]
    deal = mind.ints[2 * width : 2 * width + size]
    ints = mind.ints[3 * width + 2 * size :]
    totals = mind.floats[:width]
    values = mind.floats[width : 2 * width]
    floats = mind.floats[2 * width + MAX_SEATS :]
    searcher = Mind(mind.settings, mind.stream, mind.work, ints, floats, mind.keys, mind.learned, told_moves, values)

    shuffle(options, n, mind.stream)  # breaks ties
    for i in range(n):
        totals[i] = 0.0
    guessing = rules.hidden and tape == NO_TAPE
    deals = int(mind.settings[DEALS]) if guessing else 1
    for _ in range(deals):
        copy(state, deal)
        if guessing:
            rules.resample(deal, state[TURN], mind.stream)
        _search(rules, deal, searcher, tape)
        if not mind.keys[HAS_EVALUATION] and _stopped_short(searcher):
            playouts = int(mind.settings[DEALS]) // deals
            for i in range(n):
                if abs(values[i] - 0.5) < SURE:
                    values[i] = _played_out(rules, deal, told_moves[i], playouts, mind, tape)
        _add_up(searcher, options, n, totals)
    best = 0
    for i in range(n):
        tell(mind, i, options[i], totals[i] / deals)
        if totals[i] > totals[best]:
            best = i
    return options[best]


@inlined
def _stopped_short(searcher: Mind) -> bool:
    """Return whether the last search left any line unfinished, at its limit on depth or on nodes."""
    head = searcher.ints
    return head[alphabeta.GUESSES] > 0 or head[alphabeta.VISITED] > head[alphabeta.LIMIT]


@inlined
def _played_out(rules: Rules, deal: Ints, move: int, playouts: int, mind: Mind, tape: int) -> float:
    """Return the move's mean worth when all play on at random."""
    trial_at = 2 * rules.width + len(deal)
    moves_at = trial_at + len(deal)
    trial = mind.ints[trial_at:moves_at]
    moves = mind.ints[moves_at : moves_at + rules.width]
    payoffs = mind.floats[2 * rules.width : 2 * rules.width + rules.seats]
    total = 0.0
    for _ in range(playouts):
        copy(deal, trial)
        step(rules, trial, move)
        mind.work[0] += 1 + playout(rules, trial, moves, mind.stream, tape)
        settle(rules, trial, payoffs)
        total += worth(rules, payoffs, deal[TURN])
    return total / playouts


@inlined
def _add_up(searcher: Mind, options: Ints, n: int, totals: Floats) -> None:
    """Add each value that the search told, in an order of its own, to its move's total."""
    for told in range(n):
        for i in range(n):
            if options[i] == searcher.moves[told]:
                totals[i] += searcher.values[told]
                break
