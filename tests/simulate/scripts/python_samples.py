"""Scripts that use each part of Python. Each offers what it has worked out as a move, so that its twin must agree."""

import copy
import itertools
import math
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from ratings.kit import AROUND, Grid

PRICES = {"wood": 1, "stone": 2, "gold": 5}
GOODS = {"wood": {"weight": 3, "uses": ["fire", "hut"]}, "stone": {"weight": 9, "uses": ["hut"]}}
NEIGHBOURS = {0: (1,), 1: (0, 2), 2: (1, 3, 4), 3: (2,), 4: (2,)}
CARDS = [rank + suit for rank in "TJQKA" for suit in "sh"]
TABLE = np.arange(12).reshape(3, 4)
SAFE = {2, 3, 5}
Card = namedtuple("Card", "rank suit")


class Colour(Enum):
    RED = 1
    BLUE = 2


@dataclass(frozen=True)
class Tile:
    cost: int
    name: str = "plain"

    def doubled(self):
        return 2 * self.cost


@dataclass
class Purse:
    coins: int = 3
    bought: list = field(default_factory=list)

    @property
    def worth(self):
        return self.coins + sum(self.bought)


class Animal:
    legs = 4

    def __init__(self, name):
        self.name = name
        self.fed = 0


class Bird(Animal):
    legs = 2

    def __init__(self, name):
        super().__init__(name)
        self.eggs = []


def tell(table, *values):
    table.choose([values])


def numbers(table):
    a, b = table.roll(range(-9, 10)), table.roll([-4, -1, 2, 3, 7])
    tell(table, a + b, a - b, a * b, a // b, a % b, divmod(a, b), -a, ~a, abs(a), a**2, 2 ** abs(b))
    tell(table, a & b, a | b, a ^ b, a << 2, a >> 1, a < b <= 3, not a, a and b, a or b, bool(a), (a > 0) + (b > 0))
    tell(table, int(a / b), round(a / 2), math.floor(a / b), math.ceil(a / b), int(10 * math.sqrt(abs(a))), a / b > 1)
    best = -math.inf
    for number in (a, b):
        best = max(best, number)
    tell(table, int(best), min(a, b, 0), a.bit_count(), math.comb(abs(a), 2), a in range(2, 8, 2), a in SAFE)
    tell(table, TABLE[abs(a) % 3][1], TABLE[abs(a) % 3, b % 4], int(100 * round(a / 7, 2)))
    return [a / 3, b]


def control(table):
    total = 0

    def add(amount=1, *, times=1):
        nonlocal total
        total += amount * times
        return total > 12

    def ask(limit):
        while (face := table.roll(4)) < limit:
            if face == 1:
                continue
            if table.choose([True, False]):
                return face, "early"
        else:
            add()
        return None, "late"

    def evens(limit):
        for number in range(limit, 0, -1):
            if number % 2 == 0:
                yield number

    for attempt in range(4):
        face, when = ask(3)
        if face is not None and add(face, times=attempt):
            break
        tell(table, when, face, list(evens(total)), next((n for n in evens(total) if n < 5), None))
    else:
        tell(table, "no break")
    match move := table.choose(["pass", ("bid", 2), ("bid", total), ("swap", 1, (2, 3))]):
        case "pass" | None:
            tell(table, 0)
        case ("bid", amount) if amount > 2:
            tell(table, amount)
        case ("swap", _, (x, y)):
            tell(table, x, y)
        case _:
            tell(table, move[0], move[-1], len(move), isinstance(move, tuple))
    return [total, 5]


def lists(table):
    items = [table.roll(5) for _ in range(table.roll([3, 4, 6]))]
    same, other = items, items[:]
    same.append(9)
    other.insert(1, 7)
    other += [1, 2]
    tell(table, items, other, items[1:], items[:-2], items[::-1], items[::2], items + other, items * 2, items < other)
    other.remove(7)
    first, *middle, last = other
    tell(table, other.pop(), other.pop(0), other.count(2), items.index(9), 3 in items, first, middle, last)
    del other[0]
    other[:1] = [5, 5]
    other[0], other[-1] = other[-1], other[0]
    items.sort(key=lambda item: item % 3, reverse=True)
    tell(
        table,
        other,
        items,
        sorted(items),
        list(reversed(items)),
        list(enumerate(items, 1)),
        list(zip(items, other, strict=False)),
    )
    tell(table, min(items), max(items, key=lambda item: -item), sum(items, 10), any(n > 4 for n in other), all(other))
    rows = [[n] * n for n in items[:3]]
    rows[0], rows[2] = rows[2], rows[0]
    kept = rows.pop(1)
    kept.reverse()
    tell(
        table,
        rows,
        kept,
        [n for row in rows for n in row if n != 2],
        [list(column) for column in zip(*rows, strict=False)],
    )
    path = ()
    for item in items:
        path += (item,)
    queue = deque(items)
    queue.rotate(1)
    tell(table, path, queue.popleft(), list(map(abs, queue)), max([], default=None), rows[0] + rows[1], sorted(rows))
    return [(len(items), items), (len(other), other)]


def words(table):
    good = table.choose(PRICES)
    card = table.roll(CARDS)
    rank, suit = card
    tell(table, PRICES[good], good.upper(), len(good), good < "stone", "o" in good, f"{good}-{suit}", good + "!")
    tell(table, card[0], "TJQKA".index(rank), CARDS.index(card), card.endswith("s"), sorted([good, card, "m"]))
    if good in GOODS:
        tell(table, GOODS[good]["weight"], GOODS[good]["uses"], "fire" in GOODS[good]["uses"])
    colour = table.choose(Colour)
    tell(table, colour.value, colour.name, colour is Colour.RED, NEIGHBOURS[table.choose(NEIGHBOURS[2])])
    bid = table.choose([f"bid {amount}" for amount in range(1, 1 + len(good))])
    tell(table, int(bid.split()[1]), str(len(good)))
    return [PRICES.get(card, 2), PRICES[good]]


def dicts_and_sets(table):
    stock = dict.fromkeys(PRICES, 0)
    seen, places = set(), defaultdict(list)
    for turn in range(5):
        good = table.roll({"wood": 3, "stone": 2, "gold": 0.5})
        stock[good] += 1
        seen.add(table.roll(6))
        places[good].append(turn)
    counts = Counter(table.dice(4, 3))
    tell(table, list(stock.items()), max(stock, key=stock.get), sorted(seen), sorted(seen & SAFE), seen <= {1, 2, 3})
    tell(table, counts.most_common(2), counts[7], sorted(counts.values()), places["wood"], len(seen - {1}))
    rest, purse = dict(stock), {"coins": len(seen), "keys": []}
    del rest["gold"]
    purse["coins"] += 1
    tell(table, rest.pop("wood"), rest == stock, list(rest), rest.setdefault("tin", 4), purse[table.roll(list(purse))])
    return [stock["wood"], len(seen)]


def objects(table):
    purses = [Purse(), Purse(coins=5)]
    bird = Bird("hen")
    for purse in purses:
        tile = table.choose([Tile(cost) for cost in range(purse.coins)] + [Tile(1, "rare")])
        purse.coins -= tile.cost
        purse.bought.append(tile.doubled())
        card = Card(table.roll(3), suit="clubs")
        bird.eggs.append(card)
        bird.fed += bird.legs
        tell(table, tile.name, purse.worth, card.rank, card == Card(1, "clubs"), bird.fed, max(bird.eggs).rank)
    table.pot = max(purses, key=lambda purse: purse.worth).coins
    tell(table, table.pot)
    return [purse.worth for purse in purses]


@dataclass
class Building:
    name: str
    cost: int


BUILDINGS = [Building("farm", 1), Building("mine", 3)]


def records(table):
    deck, board = table.pile(range(9)), Grid(2, 2, 0)
    players = [{"coins": 3, "hand": table.pile(owner=seat), "built": []} for seat in table.seats]
    for seat, player in enumerate(players):
        deck.deal(player["hand"], 2)
        building = BUILDINGS[table.choose(range(2), seat)]
        player["coins"] -= building.cost
        player["built"] += [building]
        tried = copy.deepcopy(board)
        tried[table.choose(board, seat)] = 1
        tell(table, player["coins"], player["built"][0].name, tried.find(1), board.count(0))
    return {seat: sum(player["hand"]) for seat, player in enumerate(players)}


def combinations(table):
    dice = table.dice(table.roll([2, 4]))
    kept = table.choose(chosen for size in range(len(dice) + 1) for chosen in itertools.combinations(dice, size))
    tell(table, kept, list(itertools.permutations(dice, 2)), list(itertools.product(dice, "ab")))
    tell(
        table, list(itertools.pairwise(dice)), list(itertools.product(dice[:2], repeat=2)), tuple(sorted(kept)) == (1,)
    )
    for turn, seat in enumerate(itertools.cycle(table.seats)):
        if turn == 3:
            break
        tell(table, turn, seat)
    return [sum(kept), 7]


def factorial(number):
    return 1 if number < 2 else number * factorial(number - 1)


def subsets(items):
    if not items:
        return [[]]
    rest = subsets(items[1:])
    return rest + [[items[0], *subset] for subset in rest]


def grids_and_recursion(table):
    board = Grid(4, 3)
    for _ in range(7):
        square = table.choose(board.find(None))
        board[square] = table.seat
        table.next_seat()
    seen = set()

    def area(here):
        if here in seen or board.get(here) != 0:
            return 0
        seen.add(here)
        return 1 + sum(area(near) for near in board.neighbours(here))

    tell(table, area(square), board.lines(3, 0), board.longest_line(square), board.ray(square, (1, 0)))
    tell(table, board.neighbours(square, AROUND), factorial(len(seen)), subsets(table.dice(3)))
    return [len(seen), 2]


def options_that_change_something(table):
    stack = [1, 2, 3, 4]
    first = table.choose([stack.pop(), table.roll(6)])
    second = table.choose(options := [first, len(stack)], seat=1)
    tell(table, stack, options)
    return [first, second]


def piles(table):
    deck, discards = table.pile(CARDS + CARDS[:3]), table.pile(face_up=True)
    hands, row = table.hands(), table.pile(ordered=True)
    for hand in hands:
        deck.deal(hand, 3)
    deck.deal(row, 3)
    row.shuffle()
    for _ in range(6):
        hand = hands[table.seat]
        card = table.choose([card for card in hand if card[1] == "s"] or hand)
        hand.move(card, discards)
        if not deck:
            discards.move_all(deck)
        hand.append(deck.draw())
        tell(table, list(hand), len(deck), hand.count(card), hand[0], list(discards))
        table.next_seat()
    row[1] = deck.draw() if deck else discards.draw()
    row.reveal()
    tell(table, list(row), row.pop(0), row.draw())
    return [max(hand) for hand in hands]
