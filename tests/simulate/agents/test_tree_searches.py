"""The tree searches against plain twins that keep no tables, caches or bounds. They must agree to the last bit."""

import dataclasses
import math

import numpy as np
import pytest

from simulate.agents import ismcts, load_agent, uct
from simulate.core.game import CHANCE, MAX_SEATS, TURN
from simulate.core.rng import below, draw, fraction, number_at
from simulate.core.rules import NO_TAPE, next_number, pick, playout, rules_of, running, settle, step, worth
from simulate.games import load_game
from tests.simulate.agents.test_agents import decisions

EXPLORATION = 0.7


class Twin:
    """What the two plain searches share. Each returns the means of the moves, and counts its work."""

    def __init__(self, game, tape, seed):
        self.rules, self.tape = rules_of(game, plain=True), tape
        self.moves, self.stream, self.work = np.zeros(game.width, np.int64), np.array([seed]), 0

    def legal(self, state):
        return self.moves[: self.rules.legal(state, self.moves)].tolist()

    def outcome(self, state):
        return int(pick(self.rules, state, self.moves, next_number(state, self.stream, self.tape)))

    def worths(self, state):
        payoffs = np.zeros(MAX_SEATS)
        self.work += playout(self.rules, state, self.moves, self.stream, self.tape)
        settle(self.rules, state, payoffs)
        return [worth(self.rules, payoffs, seat) for seat in range(self.rules.seats)]


@dataclasses.dataclass
class Node:
    mover: int
    visits: int = 0
    available: int = 1
    mean: float = 0.0
    untried: list | None = None
    children: dict = dataclasses.field(default_factory=dict)


class PlainUct(Twin):
    def search(self, state, iterations):
        root = Node(CHANCE)
        for _ in range(iterations):
            trial, walk = state.copy(), [root]
            while running(trial) and (walk[-1].visits or walk[-1] is root):
                move = self.outcome(trial) if trial[TURN] == CHANCE else self.select(walk[-1], trial)
                walk.append(walk[-1].children.setdefault(move, Node(trial[TURN])))
                step(self.rules, trial, move)
                self.work += 1
            worths = self.worths(trial)
            for node in walk:
                node.visits += 1
                if node.mover != CHANCE:
                    node.mean += (worths[node.mover] - node.mean) * (1 / node.visits)
        return {move: child.mean for move, child in root.children.items()}

    def select(self, node, state):
        if node.untried is None:
            node.untried = self.legal(state)
        if untried := node.untried:
            chosen = below(draw(self.stream), len(untried))
            untried[0], untried[chosen] = untried[chosen], untried[0]
            return untried.pop(0)
        bonus = EXPLORATION * math.sqrt(math.log(node.visits))
        bounds = {move: child.mean + bonus * math.sqrt(1 / child.visits) for move, child in node.children.items()}
        return max(bounds, key=bounds.get)


class PlainIsmcts(Twin):
    def search(self, state, iterations):
        self.seat, self.salt, self.edges = state[TURN], draw(self.stream), {}
        for _ in range(iterations):
            trial, walk = state.copy(), []
            if self.tape == NO_TAPE:
                self.rules.resample(trial, self.seat, self.stream)
            while running(trial) and (not walk or walk[-1].visits):
                step(self.rules, trial, self.outcome(trial) if trial[TURN] == CHANCE else self.select(trial, walk))
                self.work += ismcts.TREE_STEP
            worths = self.worths(trial)
            for edge in walk:
                edge.visits += 1
                edge.mean += (worths[edge.mover] - edge.mean) / edge.visits
        return {move: self.edges[key].mean for move, key in self.keys(state).items() if key in self.edges}

    def view(self, state, move=None):
        view = state.copy()
        if move is not None:
            step(self.rules, view, move)
        if self.tape == NO_TAPE:
            self.rules.conceal(view, self.seat)
        return view

    def keys(self, state):
        view, node = self.view(state), self.salt
        if state[TURN] != self.seat:
            self.rules.conceal(view, state[TURN])
        for cell in view[: self.rules.identity]:
            node = number_at(node, cell)
        return {move: number_at(node, move) for move in self.legal(state)}

    def bound(self, key):
        if (edge := self.edges.get(key)) is None:
            return ismcts.UNTRIED + fraction(key)
        edge.available += 1
        uncertainty = math.sqrt(math.log(edge.available) / edge.visits)
        return edge.mean + EXPLORATION * uncertainty + ismcts.TIE * fraction(key)

    def select(self, state, walk):
        keys = self.keys(state)
        move = max(keys, key=lambda move: self.bound(keys[move]))
        walk.append(self.edges.setdefault(keys[move], Node(state[TURN])))
        if self.rules.hidden and self.tape == NO_TAPE and state[TURN] != self.seat:
            other = list(keys)[below(draw(self.stream), len(keys))]
            if (self.view(state, move) == self.view(state, other)).all():
                return other
        return move


def told(player, rules, state, tape, seed):
    """The means that a search tells, its work, and where it leaves its stream."""
    mind = player.mind
    mind.stream[0], mind.work[0], mind.moves[:] = seed, 0, -1
    player.choose(rules, state, mind, tape)
    means = {move: value for move, value in zip(mind.moves.tolist(), mind.values, strict=True) if move >= 0}
    return means, mind.work[0], mind.stream[0]


@pytest.mark.parametrize(
    ("name", "spec", "iterations", "tape"),
    [
        ("uct", "tic-tac-toe", 1500, NO_TAPE),  # more visits than the tables of counts hold
        ("uct", "pig:target=12", 200, NO_TAPE),
        ("uct", "hearts", 40, 7),
        ("ismcts", "kuhn-poker", 1200, NO_TAPE),
        ("ismcts", "leduc-poker", 200, NO_TAPE),
        ("ismcts", "leduc-poker", 100, 7),
        ("ismcts", "rock-paper-scissors", 100, NO_TAPE),
        ("ismcts", "hearts", 40, NO_TAPE),
    ],
)
def test_a_search_is_its_plain_twin(name, spec, iterations, tape):
    game, agent = load_game(spec), load_agent(name, iterations=iterations)
    player = agent.seated(game, agent.compile(), asked=True)
    for position in decisions(spec, 3):  # with one player and one seed, so that what a search leaves behind can mislead
        state = position.state.copy()
        if tape == NO_TAPE:
            game.conceal(state, position.turn)
        twin = (PlainUct if name == "uct" else PlainIsmcts)(game, tape, seed=5)
        means = twin.search(state, iterations)
        assert told(player, rules_of(game), state, tape, seed=5) == (means, twin.work, twin.stream[0])


def test_uct_goes_on_when_its_tree_is_full(monkeypatch):
    monkeypatch.setattr(uct, "MOST_NODES", 20)
    (position,), agent = decisions("tic-tac-toe", 1), load_agent("uct:iterations=100")
    player = agent.seated(position.game, agent.choose, asked=True)
    means, _, _ = told(player, rules_of(position.game, plain=True), position.state, NO_TAPE, seed=1)
    assert sorted(means) == sorted(position.legal())
