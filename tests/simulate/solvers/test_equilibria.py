"""Equilibria of hidden games, against published values, OpenSpiel, a linear programme and plain twins."""

import dataclasses
import itertools
import logging
from collections import defaultdict

import numpy as np
import pyspiel
import pytest

from simulate.agents import load_agent
from simulate.core.agent import EXACTLY
from simulate.core.game import BODY, CHANCE, DRAWS, MOVES, NO_MOVE, OVER, TURN, new_state
from simulate.core.position import Position
from simulate.core.rules import NO_TAPE, rules_of
from simulate.errors import SpecError
from simulate.games import kuhn_poker, leduc_poker, load_game, rock_paper_scissors
from simulate.play.head_to_head import head_to_head
from simulate.play.match import Table
from simulate.play.series import PlayConditions
from simulate.solvers import cfr, gains, mccfr
from simulate.solvers.cfr import Solver, equilibrium
from simulate.solvers.gains import exact_gains
from simulate.solvers.infosets import UNSEEN, slot_of, view_key
from simulate.solvers.tree import MOST_NODES, tree_of
from tests.simulate.games.small_games import equilibrium_value, view_of, walk
from tests.simulate.playing import play

KUHN, LEDUC = load_game("kuhn-poker"), load_game("leduc-poker")
PEERS = {KUHN: "kuhn_poker", LEDUC: "leduc_poker"}


def loaded_deck(state, outcome):
    return 1.0 + outcome


def conceal_history_too(state, seat):
    state[leduc_poker.CARD + 1 - seat] = state[leduc_poker.HISTORY] = state[MOVES] = 0


def throw(state, move):
    """Each of three seats shows a sign, unseen by the others."""
    state[BODY + state[TURN]] = move
    state[TURN] = OVER if state[TURN] == 2 else state[TURN] + 1


def conceal_throws(state, seat):
    for other in range(3):
        state[BODY + other] = 0


def lowest_lone_sign_wins(state, out):
    for seat in range(3):
        sign = state[BODY + seat]
        out[seat] = 3 - sign if sign != state[BODY + (seat + 1) % 3] and sign != state[BODY + (seat + 2) % 3] else 0


def throw_on(state, move):
    """Thirteen throws in all, each seat remembering its own."""
    state[BODY + state[TURN]] = 4 * max(state[BODY + state[TURN]], 0) + move + 1
    state[TURN] = OVER if state[MOVES] == 13 else 1 - state[TURN]


LOADED_KUHN = dataclasses.replace(KUHN, weight=loaded_deck, name="loaded-kuhn")
FORGETFUL = dataclasses.replace(LEDUC, conceal=conceal_history_too, name="forgetful")
THREE_SEATS = dataclasses.replace(
    rock_paper_scissors.build(),
    **{"start": new_state(BODY + 3), "apply": throw, "conceal": conceal_throws, "payoffs": lowest_lone_sign_wins},
    seats=3,
    name="lowest-lone-sign",
)


def policy_of(knowledge):
    """The probabilities of a position's moves in the agent's strategy."""

    def shares(position):
        n, first = len(position.legal()), knowledge.keys[slot_of(knowledge.keys, view_key(view_of(position)))]
        return np.full(n, 1 / n) if first == UNSEEN else knowledge.learned[first : first + n]

    return shares


def their_exploitability(game, agent):
    """OpenSpiel's figure for the strategy that the agent plays."""
    peer, shares, table = pyspiel.load_game(PEERS[game]), policy_of(load_agent(agent).knowledge(game)), {}

    def visit(position, state):
        if position.turn >= 0 and state.information_state_string() not in table:
            table[state.information_state_string()] = list(zip(state.legal_actions(), shares(position), strict=True))
        for move, action in zip(position.legal(), state.legal_actions(), strict=True):
            visit(position.after(move), state.child(action))

    visit(Position(game), peer.new_initial_state())
    return pyspiel.exploitability(peer, table)


def odds_of(position):
    weights = np.array([position.game.weight(position.state, move) for move in position.legal()])
    return weights / weights.sum()


@pytest.mark.parametrize(
    ("spec", "value", "sets"),
    [("kuhn-poker", -1 / 18, 12), ("leduc-poker", -0.085606424, 936), ("minipoker", 1 / 18, 6)],
)
def test_published_values(spec, value, sets):
    shares = []
    result = equilibrium(load_game(spec), progress=shares.append)
    assert result.values == pytest.approx((value, -value), abs=1e-6)
    assert result.information_sets == sets and 0 <= result.exploitability <= 1e-5
    assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] == 1


def test_without_amounts_the_value_is_a_score():
    assert equilibrium(load_game("rock-paper-scissors")).values == pytest.approx((0.5, 0.5))


def test_unequal_chances_give_the_value_of_the_linear_programme():
    value = equilibrium_value(LOADED_KUHN)
    assert abs(value + 1 / 18) > 0.01 and equilibrium(LOADED_KUHN).values[0] == pytest.approx(value, abs=2e-5)


@pytest.mark.parametrize(("game", "iterations"), [(KUHN, 1), (KUHN, 40), (LEDUC, 30)])
def test_exploitability_is_openspiels(game, iterations):
    solver = Solver(game)
    solver.iterate(iterations)
    theirs = their_exploitability(game, f"cfr:iterations={iterations}")
    assert solver.result().exploitability == pytest.approx(theirs, rel=1e-9)


def test_three_seats_reach_an_equilibrium():
    result, shares = equilibrium(THREE_SEATS), policy_of(load_agent("cfr").knowledge(THREE_SEATS))
    at = [Position(THREE_SEATS), Position(THREE_SEATS).after(0), Position(THREE_SEATS).after(0).after(0)]
    scores, by_own_sign = np.zeros(3), np.zeros((3, 3))
    for signs in itertools.product(range(3), repeat=3):
        odds = np.array([shares(position)[sign] for position, sign in zip(at, signs, strict=True)])
        payoffs = np.array(at[0].after(signs[0]).after(signs[1]).after(signs[2]).payoffs())
        scores += odds.prod() * (payoffs == payoffs.max()) / (1 if np.ptp(payoffs) else 3)
        for seat, sign in enumerate(signs):
            standing = (np.sign(payoffs[seat] - payoffs).sum() + 2) / 4
            by_own_sign[seat, sign] += np.delete(odds, seat).prod() * standing
    regrets = [row.max() - row @ shares(position) for row, position in zip(by_own_sign, at, strict=True)]
    assert result.values == pytest.approx(scores) and result.exploitability == pytest.approx(
        np.mean(regrets), abs=1e-12
    )
    assert result.exploitability <= 1e-5


def test_a_solver_that_falls_short_says_so(monkeypatch, caplog):
    monkeypatch.setattr(cfr, "MOST_PIECES", 1)
    assert equilibrium(LEDUC).exploitability > 1e-5 and "stopped at its limit" in caplog.text


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (load_game("hearts"), f"limit of {MOST_NODES:,} histories"),
        (load_game("battleship"), "limit of"),
        (dataclasses.replace(load_game("rock-paper-scissors"), apply=throw_on), "limit of"),
        (load_game("tic-tac-toe"), "hides nothing"),
        (FORGETFUL, "forgets"),
    ],
)
def test_refusals(game, reason):
    with pytest.raises(SpecError, match=reason):
        equilibrium(game)
    assert exact_gains(game) is None


def test_a_tree_that_outgrows_the_first_room():
    game = dataclasses.replace(load_game("rock-paper-scissors"), apply=throw_on, cap=9)
    assert len(tree_of(game).nodes.turn) == sum(3**depth for depth in range(10))


@pytest.mark.slow
@pytest.mark.parametrize("game", [KUHN, LEDUC])
def test_sampling_converges_at_least_as_fast_as_openspiels(game):
    """An iteration of theirs is a match for each seat. Errors fall with the square root of the matches."""
    peer = pyspiel.load_game(PEERS[game])
    solver = pyspiel.OutcomeSamplingMCCFRSolver(peer, 0.6, 1)
    for _ in range(50_000):
        solver.run_iteration()
    few, many = (their_exploitability(game, f"cfr:iterations={n},sampled=true") for n in (100_000, 10_000_000))
    assert few < pyspiel.exploitability(peer, solver.average_policy()) and many < few / 5


def test_sampling_gives_the_same_every_time():
    first, second = (mccfr.sample(LEDUC, 3000) for _ in range(2))
    assert first.iterations == 3000 and np.array_equal(
        first.knowledge.learned, second.knowledge.learned, equal_nan=True
    )


def test_a_large_game_is_sampled_with_a_warning(caplog):
    game = load_game("agram:players=3")
    with caplog.at_level(logging.WARNING):
        score = head_to_head(
            game, [load_agent("cfr:iterations=2000"), *[load_agent("random")] * 2], 3000, PlayConditions(1, 1)
        )
    assert "plays 100% of its choices at random" in caplog.text and score.score(0)[0] == pytest.approx(1 / 3, abs=0.035)


def test_a_game_that_forgets_is_sampled(caplog):
    with caplog.at_level(logging.INFO, "simulate"):
        outcomes = play(FORGETFUL, ["cfr:iterations=100000", "random"], 10_000)
    assert "forgets" in caplog.text and outcomes.payoffs[:, 0].mean() > 0.3


def test_the_agent_refuses_an_open_game():
    with pytest.raises(SpecError, match="hides nothing"):
        head_to_head(load_game("tic-tac-toe"), [load_agent("cfr")] * 2, 2, PlayConditions(1))


def test_the_agent_ignores_the_tape_and_the_other_card():
    """In Kuhn poker the first move depends on the seat's own card and stream alone."""
    table, record = Table(KUHN, [load_agent("cfr")], 1, 0, np.zeros(1, int)), np.full(5, NO_MOVE)
    moves, deals = defaultdict(set), set()
    for index, tape in itertools.product(range(20), range(40)):
        table.play([0, 0], np.array([index]), np.array([tape]), record)
        moves[index, record[0]].add(record[2])
        deals.add((record[0], record[1]))
    assert len(deals) == 6 and all(len(made) == 1 for made in moves.values())
    assert set.union(*moves.values()) == {kuhn_poker.PASS, kuhn_poker.BET}


@pytest.mark.parametrize(("agent", "error"), [("cfr", 1e-9), ("cfr:iterations=400000,sampled=true", 0.005)])
def test_told_worths_are_expectations_given_the_view(agent, error):
    """A sampled worth is as noisy as its view is rare."""
    agent = load_agent(agent)
    shares, totals, reaches = policy_of(agent.knowledge(LOADED_KUHN)), defaultdict(float), defaultdict(float)

    def chips(position, reach):
        if position.over:
            return np.array(position.payoffs())
        odds = odds_of(position) if position.turn == CHANCE else shares(position)
        below = np.array([chips(position.after(m), reach * p) for m, p in zip(position.legal(), odds, strict=True)])
        if position.turn != CHANCE:
            totals[view_of(position)] += reach * below[:, position.turn]
            reaches[view_of(position)] += reach
        return odds @ below

    chips(Position(LOADED_KUHN), 1.0)
    player = agent.seated(LOADED_KUHN, agent.compile(), asked=True)
    for view, total in totals.items():
        player.choose(rules_of(LOADED_KUHN), np.array(view), player.mind, NO_TAPE)
        assert player.mind.moves[:2].tolist() == [0, 1]
        assert player.mind.values[:2] == pytest.approx(
            (total / reaches[view] + 2) / 4, abs=error / reaches[view] ** 0.5
        )


def test_minipoker_gains():
    found = np.array(exact_gains(load_game("minipoker")))
    assert found == pytest.approx(np.array([[-1, -4], [1, -1], [4, 2], [5, 2]]) / 18, abs=1e-5)
    beginner, advanced, *fictive = found.mean(axis=1)
    assert (advanced - beginner) / (fictive - beginner) == pytest.approx([5 / 11, 5 / 12], abs=1e-5)


def test_only_the_opponents_randomisation_helps_in_rock_paper_scissors():
    assert np.array(exact_gains(load_game("rock-paper-scissors"))) == pytest.approx(
        np.c_[[0.5, 0.5, 0.5, 1.0]] * [1, 1]
    )


def test_no_gains_for_three_seats():
    assert exact_gains(THREE_SEATS) is None


def test_gains_are_the_same_in_pieces_and_none_beyond_the_limit(monkeypatch):
    whole = exact_gains(KUHN)
    monkeypatch.setattr(gains, "PIECE", 20)
    assert np.array(exact_gains(dataclasses.replace(KUHN, name="in pieces"))) == pytest.approx(np.array(whole))
    monkeypatch.setattr(gains, "MOST_PIECES", 1)
    assert exact_gains(dataclasses.replace(KUHN, name="cut short")) is None


def unfolded(position, shares):
    """The tree as nested tuples: payoffs, or who acts, which number decides, the odds and the children."""
    if position.over:
        return position.payoffs()
    by_chance = position.turn == CHANCE
    odds, number = odds_of(position) if by_chance else shares(position), position.state[DRAWS if by_chance else MOVES]
    children = [unfolded(position.after(move), shares) for move in position.legal()]
    return position.turn, number, odds, np.cumsum(odds)[:-1].tolist(), children


def foreseen(node, seat, tape, stream=None):
    """The plain twin of the fictive player, for games in which all moves are public."""
    if isinstance(node, list):
        return node[seat]
    turn, number, odds, cuts, children = node
    if turn == seat:
        return max(foreseen(child, seat, tape, stream) for child in children)
    if turn != CHANCE and stream is None:
        return odds @ [foreseen(child, seat, tape) for child in children]
    uniform = (tape if turn == CHANCE else stream)[number]
    return foreseen(children[sum(uniform >= cut for cut in cuts)], seat, tape, stream)


def grid(cuts):
    """The middle and the volume of every cell that the cuts of each number make."""
    edges = [np.unique([0, *each, 1]) for each in cuts]
    for cell in itertools.product(*map(itertools.pairwise, edges)):
        yield [(low + high) / 2 for low, high in cell], np.prod([high - low for low, high in cell])


def test_kuhn_gains_match_a_plain_twin():
    shares, cuts = policy_of(load_agent("cfr").knowledge(LOADED_KUHN)), defaultdict(list)
    for position, _, _ in walk(Position(LOADED_KUHN)):
        if position.turn == CHANCE:
            cuts[position.state[DRAWS]].extend(np.cumsum(odds_of(position))[:-1])
        elif not position.over:
            cuts[2 + position.state[MOVES]].append(shares(position)[0])
    root, cells = unfolded(Position(LOADED_KUHN), shares), list(grid(cuts[number] for number in range(5)))
    found = exact_gains(LOADED_KUHN)
    for seat in range(2):
        assert found.borm[seat] == pytest.approx(sum(size * foreseen(root, seat, at) for at, size in cells))
        assert found.dreef[seat] == pytest.approx(sum(size * foreseen(root, seat, at, at[2:]) for at, size in cells))


def test_leduc_gains_match_a_plain_twin():
    root, found = unfolded(Position(LEDUC), policy_of(load_agent("cfr").knowledge(LEDUC))), exact_gains(LEDUC)
    deals = [at for at, _ in grid(np.arange(cards) / cards for cards in (6, 5, 4))]
    streams = np.random.default_rng(0).random((100, len(deals), 8)).tolist()
    for seat in range(2):
        assert found.borm[seat] == pytest.approx(np.mean([foreseen(root, seat, deal) for deal in deals]))
        means = [np.mean([foreseen(root, seat, *pair) for pair in zip(deals, row, strict=True)]) for row in streams]
        assert found.dreef[seat] == pytest.approx(np.mean(means), abs=4 * np.std(means) / 10)


def test_matches_give_the_exact_gains():
    """In minipoker each seat moves once, so the match loop's foresight is the whole best response."""
    game, agent, matches = load_game("minipoker"), load_agent("cfr"), np.arange(200_000)
    players = {
        "beginner": load_agent("random"),
        "advanced": agent,
        "dreef": dataclasses.replace(agent, foresight=EXACTLY),
    }
    for (name, player), seat in itertools.product(players.items(), range(2)):
        table = Table(game, [player, agent], 1, 0, np.zeros(1, int))
        chips = table.play([seat, 1 - seat], matches, matches).payoffs[:, seat]
        assert chips.mean() == pytest.approx(
            getattr(exact_gains(game), name)[seat], abs=4 * chips.std() / len(chips) ** 0.5
        )
