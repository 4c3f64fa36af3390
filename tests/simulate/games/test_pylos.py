"""Pylos."""

import itertools

from tests.simulate.games.boards import after, value, walk_beside_twin

SQUARE = "a1.1 d4.1 a2.1 d3.1 b1.1 d2.1 b2.1"


def test_a_square_of_one_colour_takes_back_one_ball_or_two():
    position = after("pylos", SQUARE)
    assert position.turn == 0 and set(position.named()) == {"xa1.1", "xa2.1", "xb1.1", "xb2.1"}
    position = position.play(["xb2.1"])
    assert position.turn == 0 and set(position.named()) == {"xa1.1", "xa2.1", "xb1.1", "stop"}
    one, two = position.play(["stop"]), position.play(["xa1.1"])
    assert one.turn == two.turn == 1 and value(two) > value(one)


def test_a_line_earns_nothing():
    assert after("pylos", "a1.1 d4.1 a2.1 d3.1 a3.1 d2.1 a4.1").turn == 1


def test_a_ball_cannot_be_lifted_onto_itself_or_from_under_another():
    position = after("pylos", "a1.1 a2.1 b1.1 b2.1 d4.1 d1.1")
    assert [name for name in position.named() if "-" in name] == ["d4.1-a1.2"]
    position = position.play(["d4.1-a1.2", "c3.1", "c4.1", "d3.1", "d4.1"])
    assert [name for name in position.named() if "-" in name] == ["d1.1-c3.2"]


def name(level, row, column):
    return f"{'abcd'[column]}{row + 1}.{level + 1}"


RESTS_ON = {
    name(level, row, column): {name(level - 1, row + i, column + j) for i in (0, 1) for j in (0, 1) if level}
    for level in range(4)
    for row, column in itertools.product(range(4 - level), repeat=2)
}


def twin():
    balls = [set(), set()]

    def free():
        return own.difference(*(RESTS_ON[place] for place in balls[0] | balls[1]))

    for seat in itertools.cycle((0, 1)):
        own, taken = balls[seat], balls[0] | balls[1]
        usable = [place for place, below in RESTS_ON.items() if place not in taken and below <= taken]
        lifts = [f"{ball}-{to}" for ball in free() for to in usable if to[-1] > ball[-1] and ball not in RESTS_ON[to]]
        if len(own) == 15 and not lifts:
            return seat
        origin, _, target = (yield seat, lifts + usable * (len(own) < 15)).rpartition("-")
        own.discard(origin)
        own.add(target)
        if target == "a1.4":
            return 1 - seat
        if any(target in square and square <= own for square in RESTS_ON.values()):
            own.remove((yield seat, [f"x{ball}" for ball in free()])[1:])
            if free():
                own.discard((yield seat, ["stop", *(f"x{ball}" for ball in free())])[1:])


def test_agrees_with_plain_rules():
    assert walk_beside_twin("pylos", twin, 150) == {0, 1}
